"""Replays the files of `grid plan --out FOLDER` with power-grid-model, intact and in every N-1 state that was judged.

It prints the extremes, the losses and the curtailed energy. It takes lines, two-winding transformers tapped on their
high-voltage side, and bus couplers. After an outage the taps stay where the schedule has them. With
--problems it replays only the outages of the problems that the plan reports.
"""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from power_grid_model import PowerGridModel, initialize_array

folder = Path(sys.argv[1])
net = json.loads((folder / "reinforced.json").read_text())["_object"]
plan = json.loads((folder / "result.json").read_text())
ids = iter(range(10**6, 10**7))


def rows(name):
    frame = json.loads(net[name]["_object"]) if name in net else {"index": [], "data": []}
    return [dict(zip(frame["columns"], cells), index=index) for index, cells in zip(frame["index"], frame["data"])]


def columns(name):
    header, *lines = csv.reader((folder / name).open(encoding="utf-8-sig"))
    return dict(zip(header[1:], np.array([line[1:] for line in lines], dtype=float).T))


def table(kind, entries):
    array = initialize_array("input", kind, len(entries))
    array["id"] = [next(ids) for _ in entries]
    for key in entries[0] if entries else []:
        array[key] = [entry[key] for entry in entries]
    return array


buses, lines, trafos, switches = map(rows, ["bus", "line", "trafo", "switch"])
node = {bus["index"]: bus["index"] for bus in buses}
for it in switches:
    if it["et"] == "b" and it["closed"]:
        node = {bus: node[it["bus"]] if at == node[it["element"]] else at for bus, at in node.items()}
opened = {(it["et"], it["element"], it["bus"]) for it in switches if not it["closed"]}
nodes = [bus for bus in buses if node[bus["index"]] == bus["index"]]


def ends(it, et, first, second):
    status = [int(it["in_service"] and (et, it["index"], it[end]) not in opened) for end in (first, second)]
    return dict(from_node=node[it[first]], to_node=node[it[second]], from_status=status[0], to_status=status[1])


def line(it):
    km = it["length_km"]
    section = dict(r1=it["r_ohm_per_km"] * km, x1=it["x_ohm_per_km"] * km, c1=it["c_nf_per_km"] * km * 1e-9, tan1=0)
    return dict(**ends(it, "l", "from_bus", "to_bus"), **section, i_n=it["max_i_ka"] * 1e3)


def trafo(it):
    sn, u1 = it["sn_mva"] * 1e6, it["vn_hv_kv"] * 1e3
    plate = dict(u1=u1, u2=it["vn_lv_kv"] * 1e3, sn=sn, uk=it["vk_percent"] / 100, pk=it["vkr_percent"] / 100 * sn)
    iron = dict(i0=it["i0_percent"] / 100 * (1 + 1e-9), p0=it["pfe_kw"] * 1e3, winding_from=0, winding_to=0, clock=0)
    taps = {f"tap_{key}": int(it[f"tap_{own}"] or 0) for key, own in dict(pos="pos", min="min", max="max", nom="neutral").items()}
    return dict(**ends(it, "t", "hv_bus", "lv_bus"), **plate, **iron, **taps, tap_side=0, tap_size=(it["tap_step_percent"] or 0) / 100 * u1)


data = {
    "node": table("node", [dict(id=bus["index"], u_rated=bus["vn_kv"] * 1e3) for bus in nodes]),
    "line": table("line", [line(it) for it in lines]),
    "transformer": table("transformer", [trafo(it) for it in trafos]),
    "source": table("source", [dict(node=node[it["bus"]], status=1, u_ref=it["vm_pu"], sk=1e30) for it in rows("ext_grid")]),
    "sym_load": table("sym_load", [dict(node=node[bus["index"]], status=1, type=0, p_specified=0, q_specified=0) for bus in buses]),
}

schedules = {kind: columns(f"{kind}-schedules.csv") for kind in ["storage", "curtailment", "reactive"]}
series = {name: values for some in [columns("injections.csv"), *schedules.values()] for name, values in some.items()}
steps = len(next(iter(series.values())))
load = initialize_array("update", "sym_load", (steps, len(buses)))
load["id"] = data["sym_load"]["id"]
for unit, key in dict(mw="p_specified", mvar="q_specified").items():
    for i, bus in enumerate(buses):
        given = sum(series.get(f"{bus['id']}_{kind}_{unit}", 0) for kind in ["generation", *schedules])
        load[key][:, i] = 1e6 * (series.get(f"{bus['id']}_load_{unit}", 0) - given)
tap = initialize_array("update", "transformer", (steps, len(trafos)))
tap["id"] = data["transformer"]["id"]
positions = columns("tap-schedules.csv")
for k, it in enumerate(trafos):
    tap["tap_pos"][:, k] = positions.get(it["id"], 0)


def replay(outage=None, tie=None):
    own = {kind: array.copy() for kind, array in data.items()}
    closing = {(it["et"], it["element"]) for it in switches if it["name"] == tie}
    for kind, branches in dict(line=lines, transformer=trafos).items():
        for k, it in enumerate(branches):
            if it["id"] == outage or it["id"] == tie or (kind[0], it["index"]) in closing:
                own[kind]["from_status"][k] = own[kind]["to_status"][k] = int(it["id"] != outage)
    result = PowerGridModel(own).calculate_power_flow(
        update_data={"sym_load": load, "transformer": tap}, output_component_types=["node", "line", "transformer"], threading=-1
    )
    vm, cables, units = result["node"]["u_pu"], result["line"], result["transformer"]
    limit = "max_loading_percent" if outage is None else "max_loading_percent_nminus1"
    rated = [np.array([it["sn_mva"] * 1e3 / 3**0.5 / it[side] for it in trafos]) for side in ("vn_hv_kv", "vn_lv_kv")]
    currents = np.maximum(units["i_from"] / rated[0], units["i_to"] / rated[1])
    use = [(cables["loading"], lines), (currents, trafos)]
    low, high = (np.array([bus[key] or default for bus in nodes]) for key, default in (("min_vm_pu", 0.9), ("max_vm_pu", 1.1)))
    return {
        "beyondVm": float(np.maximum(low - vm, vm - high).max()),
        "highest": {f"bus {bus['id']}": float(vm[:, i].max() / high[i]) for i, bus in enumerate(nodes)},
        "worstUse": float(max((values * 100 / [it[limit] for it in branches]).max() for values, branches in use)),
        "lossMwh": float(sum((it["p_from"] + it["p_to"]).sum() for it in (cables, units)) / 1e6 * 8760 / steps),
    }


ties = {it["outage"]: it["tie"] for it in plan["restoredOutages"]}
closed = [it["id"] for kind, some in dict(line=lines, transformer=trafos).items() for it, row in zip(some, data[kind]) if row["from_status"] and row["to_status"]]
outages = [it for it in closed if it not in plan["radialOutages"]] if "--intact" not in sys.argv else []
if "--problems" in sys.argv:
    outages = sorted({it["outage"] for it in plan["problems"] if it["outage"]})
states = [replay(), *(replay(it, ties.get(it)) for it in outages)]
curtailed = -sum(values.sum() for name, values in schedules["curtailment"].items() if name.endswith("_mw")) * 8760 / steps
extremes = {key: max(it[key] for it in states) for key in ["beyondVm", "worstUse"]}
# How far each reported overvoltage after restoration is from the replay of its state, as a share of its limit.
byOutage = dict(zip(outages, states[1:]))
restored = [it for it in plan["problems"] if it["kind"] == "overvoltage" and it["restoredBy"] and it["at"] in states[0]["highest"]]
apart = [abs(it["shareOfLimit"] - byOutage[it["outage"]]["highest"][it["at"]]) for it in restored]
extremes |= {"restoredOvervoltages": len(restored), "restoredApart": max(apart, default=0), "maxShare": max(max(it["highest"].values()) for it in states)}
print(json.dumps({**extremes, "lossMwh": states[0]["lossMwh"], "curtailedMwh": curtailed, "outages": len(outages)}))
