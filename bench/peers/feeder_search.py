"""Searches cables and taps of a radial network by local search, with none of the planner's models.

The input is the JSON of `bench/inputs/radial.js`. A plan is judged by a backward-forward sweep, intact and with each unit
of a parallel corridor out, and by the cheapest curtailment that successive linear programs find. The search runs on
clustered hours, and its best plans are then judged on all hours. It prints the best of those and its curtailment.
"""

import json
import sys

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2
from scipy.optimize import linprog

case = json.load(open(sys.argv[1]))
edges, price, fee = case["edges"], case["pricePerMwh"], case["costPerMwh"]
n = len(edges)
parent = np.array([it["parent"] for it in edges])
below = np.eye(n)  # below[l, i] is 1 if edge l feeds node i. Parents come first.
for i in range(n):
    if parent[i] >= 0:
        below[:, i] += below[:, parent[i]]
root = below.argmax(0)
feeder = np.array([next((l for l in np.flatnonzero(below[:, i]) if edges[l]["isLine"]), i) for i in range(n)])
low, high = (np.array([it[key] for it in edges])[:, None] for key in ("minVm", "maxVm"))
shapes = np.array(case["shapes"])
power, available = (np.array(case["mw"]) + 1j * np.array(case["mvar"])) @ shapes, np.array(case["plants"]) @ shapes
budget = case["maxShare"] * available.sum(1)
options = [it["options"] for it in edges]
OVER_BUDGET, VIOLATION, MARGIN = 60 * fee, 1e7, 2e-5


def sweep(units, s):
    """Voltages, the series currents towards the source, the larger terminal currents, and losses."""
    z, y, e = (np.array([it[key] for it in units]) for key in ("z", "y", "source"))
    z, y, e = z @ [1, 1j], y @ [0.5, 0.5j], e[root][:, None]
    shunt = y + 1j * np.array([it["b"] for it in edges])
    np.add.at(shunt, parent[parent >= 0], y[parent >= 0])
    v = e + 0 * s
    for _ in range(5):
        i = (below @ (np.conj(s / v) - shunt[:, None] * v).view(float)).view(complex)
        v = e + (below.T @ (z[:, None] * i).view(float)).view(complex)
    near = np.where(parent[:, None] >= 0, v[parent], e)
    current = np.maximum(abs(i + y[:, None] * v), abs(i - y[:, None] * near))
    return v, i, current, z.real @ abs(i) ** 2 + y.real @ (abs(v) ** 2 + abs(near) ** 2)


def judge(plan, s, avail, weight, allowed, passes, rows=(), cut=None):
    """The cost with penalties, the curtailment, and a first-order estimate of the cost of every other option."""
    intact = [options[l][o] for l, o in enumerate(plan)]
    states = {(-1, 0): intact}
    for l, it in enumerate(intact):
        states |= {(l, k): [*intact[:l], left, *intact[l + 1 :]] for k, left in enumerate(it["outages"])}
    keys, rows = list(states), {it for it in rows if it[0] in states}
    cut, duals, used, penalty = np.zeros(s.shape) if cut is None else cut, [], [], 0
    limits = np.array([[it["limit"] for it in states[key]] for key in keys])[:, :, None]
    paths = [below.T @ (np.array([it["z"][0] for it in states[key]])[:, None] * below) for key in keys]
    for k in range(passes + 1):
        flows = [sweep(states[key], s - cut) for key in keys]
        vm, currents = abs(np.array([it[0] for it in flows])), np.array([it[2] for it in flows])
        excess = np.array([10 * (vm - high), 10 * (low - vm), currents / limits - 1])
        if k == passes or (k > 1 and excess.max() < 0 and abs(cut - last).sum() < 1e-3 * cut.sum() + 1e-9):
            break
        for kind in range(3):
            worst, state = excess[kind].max(0), excess[kind].argmax(0)
            for f in set(feeder):
                own = np.flatnonzero(feeder == f)
                at = own[worst[own].argmax(0)]
                rows |= {(keys[state[at[t], t]], kind, at[t], t) for t in np.flatnonzero(worst[own].max(0) > 0)}
        if not rows:
            break
        used = sorted(rows)
        state, kind, at, t = np.array([(keys.index(it[0]), *it[1:]) for it in used]).T
        i = np.array([it[1] for it in flows])[state, at, t]
        by_voltage = np.array([10, -10, 0])[kind, None] * np.array(paths)[state, at]
        by_current = ((kind == 2) * i.real / (abs(i) + 1e-9) / limits[state, at, 0])[:, None] * below[at]
        relief = (by_voltage + by_current) / vm[state, :, t] * (avail[:, t].T > 1e-9)
        r, j = np.nonzero(relief > 0.02 * abs(relief).max(1, keepdims=True))
        cells, column = np.unique(j * s.shape[1] + t[r], return_inverse=True)
        bus, hour = divmod(cells, s.shape[1])
        a = sparse.csr_array((relief[r, j], (r, column)), (len(used), len(cells)))
        energy = sparse.csr_array((weight[hour], (bus, np.arange(len(cells)))), (n, len(cells)))
        resistance = np.array([it["z"][0] for it in intact])[:, None]
        saved = 2 * price * below.T @ (resistance * flows[0][1].real) / vm[0]
        cost = np.r_[weight[hour] * np.maximum(1, fee - saved[bus, hour]), np.full(len(used), VIOLATION), np.full(n, OVER_BUDGET)]
        matrix = sparse.block_array([[-a, -sparse.eye_array(len(used)), None], [energy, None, -sparse.eye_array(n)]])
        needed = excess[kind, state, at, t] + MARGIN * 2 ** max(0, k - 5) + (relief * cut[:, t].T).sum(1)
        upper = np.r_[avail[bus, hour], np.full(len(used) + n, np.inf)]
        # Late passes only add curtailment, so that they cannot move it to and fro between nearly equal plants.
        lower = np.r_[np.minimum(cut[bus, hour], upper[: len(cells)]) * (0.999 if k > 5 else 0), np.zeros(len(used) + n)]
        lp = linprog(cost, matrix, np.r_[-needed, allowed], bounds=np.c_[lower, upper], options={"presolve": False})
        last, cut, duals = cut, np.zeros(s.shape), -lp.ineqlin.marginals[: len(used)]
        cut[bus, hour], penalty = lp.x[: len(cells)], cost[len(cells) :] @ lp.x[len(cells) :]
    total = sum(it["cost"] for it in intact) + weight @ (price * flows[0][3] + fee * cut.sum(0)) + penalty
    # By edge, the weighted current that a change of impedance acts on, and the duals of its source and rating.
    drop, source, rating = np.zeros(n, complex), np.zeros(n), np.zeros(n)
    for (key, kind, at, t), dual in zip(used, duals):
        if dual > 0 and kind < 2:
            drop += dual * (10 - 20 * kind) * below[:, at] * flows[0][1][:, t]
            source[root[at]] += dual * (10 - 20 * kind)
        elif dual > 0:
            rating[at] += dual
    heat, peak = price * abs(flows[0][1]) ** 2 @ weight, abs(below @ s).max(1)
    scale = [min(it["limit"] for it in [unit, *unit["outages"]]) for unit in intact]
    own, worst = np.full((2, n, max(map(len, options))), np.inf)
    for l, o in MOVES:
        it = options[l][o]
        pull = [(complex(*unit["z"]) * drop[l]).real for unit in [it, *it["outages"]]]
        room = min(max(peak[l], scale[l]), *(unit["limit"] for unit in [it, *it["outages"]])) / scale[l]
        own[l, o] = it["cost"] + it["z"][0] * heat[l] + pull[0] + it["source"] * source[l] - rating[l] * room
        worst[l, o] = max(pull) - pull[0]
    at = (np.arange(n), list(plan))
    estimate = (total - own[at].sum() - worst[at].max(), own, worst)
    return dict(plan=plan, cost=total, holds=penalty < 1e-3 and excess.max() < 0, cut=cut, rows=rows, estimate=estimate)


def clustered_hours():
    """The extreme hours alone, 90 clusters of the others that are near a limit, and 20 of the rest."""
    bare = [it[0] for it in options]
    v, _, current, _ = sweep(bare, power)
    use = np.array([10 * (abs(v) - high), 10 * (low - abs(v)), current / [[it["limit"]] for it in bare] - 1])
    stress, label = use.max((0, 1)), np.zeros(power.shape[1], int)
    features = np.c_[3 * stress, use[0, :: max(1, n // 12)].T]
    for first, count, some in ((0, 90, stress > 0), (90, 20, stress <= 0)):
        label[some] = first + kmeans2(features[some], min(count, some.sum()), minit="++", seed=1)[1]
    extreme = np.unique(use.argmax(2)[use.max(2) > -0.8])
    label[extreme] = 110 + np.arange(len(extreme))
    members = (label[:, None] == np.unique(label)).astype(float)
    weight = members.sum(0)
    return np.ascontiguousarray(power @ members / weight), available @ members / weight, weight


def descend(plan, allowed, judged, patience):
    """Tries changes of one to three edges, in the order of their estimates, until `patience` in a row fail."""
    best = judged[plan] = judged.get(plan) or judge(plan, *HOURS, allowed, 5)
    recent, failures = [best], 0
    while failures < patience:
        base, own, worst = (np.array(it) for it in zip(*(it["estimate"] for it in [best, *recent[-25:]])))
        # An estimate from a much dearer plan is trusted less.
        base -= 0.15 * np.array([it["cost"] - best["cost"] for it in [best, *recent[-25:]]])

        def estimated(plans):
            at = (slice(None), np.arange(n), plans)
            return (base[:, None] + own[at].sum(2) + worst[at].max(2)).max(0)

        seeds, found = np.array([best["plan"]]), {}
        for _ in range(3):
            plans = np.repeat(seeds, len(MOVES), 0)
            plans[np.arange(len(plans)), np.tile(MOVES[:, 0], len(seeds))] = np.tile(MOVES[:, 1], len(seeds))
            values = estimated(plans)
            order = np.argsort(values)[:60]
            found |= {tuple(plans[k].tolist()): values[k] for k in order}
            # Dropping a cable is estimated to be dear, but may pay together with another change.
            drops = np.flatnonzero((plans != 0).sum(1) < np.count_nonzero(seeds[0]))
            seeds = plans[np.r_[order[:2], random.permutation(drops)[:3], random.integers(len(plans), size=1)].astype(int)]
        untried = [it for it in found if it not in judged and found[it] < best["cost"] + 0.01 * abs(best["cost"] - BEFORE)]
        failures += 1
        if untried:
            plan = min(untried, key=found.get)
            recent.append(judged.setdefault(plan, judge(plan, *HOURS, allowed, 4, best["rows"], best["cut"])))
            if judged[plan]["cost"] < best["cost"] - 1e-6:
                best, failures = judged[plan], 0
    return best


random = np.random.default_rng(1)
MOVES = np.array([(l, o) for l in range(n) for o in range(len(options[l]))])
HOURS, YEAR = clustered_hours(), (power, available, np.ones(power.shape[1]))
BEFORE = price * sweep([it[0] for it in options], power)[3].sum()
starts, allowed, checked = [tuple(it) for it in case["starts"]], budget, {}
for attempt in range(3):
    judged = {}
    for start in starts:
        descend(start, allowed, judged, 25)
    ranked = sorted(judged.values(), key=lambda it: it["cost"])
    for it in ranked[:3]:
        if any(other["holds"] and other["cost"] < it["cost"] for other in checked.values()):
            break
        checked[it["plan"]] = checked.get(it["plan"]) or judge(it["plan"], *YEAR, budget * (1 - 1e-6), 11)
    first, starts = checked[ranked[0]["plan"]], [ranked[0]["plan"]]
    if first["holds"]:
        break
    # Clusters hide some curtailment, so the search goes on with a smaller budget.
    allowed = allowed * 0.985 * min(1, (ranked[0]["cut"] @ HOURS[2]).sum() / first["cut"].sum())
best = min(checked.values(), key=lambda it: (not it["holds"], it["cost"]))
curtailed = {i: row.tolist() for i, row in enumerate(best["cut"]) if row.any()}
print(json.dumps(dict(plan=best["plan"], cost=best["cost"] - BEFORE, holds=bool(best["holds"]), curtailed=curtailed)))
