import { describe, expect, test } from "vitest";
import { PowerFlow, solvePowerFlow } from "../../network/power-flow.js";
import { studyState } from "../../network/study.js";
import { networkFrom } from "./build-network.js";
import { parseMatpower } from "./matpower.js";
import { matpowerBusNumbers, matpowerText } from "./matpower-writer.js";
import { parsePandapower } from "./pandapower.js";
import { parseRaw } from "./raw.js";

const vms = (network, options) => solvePowerFlow(network, options).buses.map(({ vm }) => vm);
const regulate = { regulate: true };
/** The voltage of a load P + jQ behind R + jX from a source E, all in p.u. */
const exactVm = (p, q, r, x, e = 1) => {
  const half = e ** 2 / 2 - p * r - q * x;
  return Math.sqrt(half + Math.sqrt(half ** 2 - (p * p + q * q) * (r * r + x * x)));
};

describe("RAW", () => {
  // biome-ignore format: a list of names
  const SECTIONS = ["bus", "load", "shunt", "gen", "line", "trafo", "area", "dc", "vsc", "tables", "mtdc", "groups", "zones", "transfers", "owners", "facts", "switched", "gne"];
  const SLACK = "1,'1',0,0,999,-999,1";
  const raw = ({ head = "0,100,33,0,1,50", ...given }) => {
    const all = { bus: "1,'A',110,3\n2,'B',110,1", load: "2,'1',1,1,1,70,25", gen: SLACK, ...given };
    return parseRaw(`${head}\n\n\n${SECTIONS.map((it) => (all[it] ? `${all[it]}\n0` : "0")).join("\n")}\nQ`, "a.raw");
  };
  const LINE = "1,2,'1',0,0.2";
  const trafo = (to, x, winding = "1") => `1,${to},0,'1'\n0,${x}\n${winding}\n1`;
  const oltc = (bus, rest = "") => `1,0,0,0,0,0,1,${bus},1.2,0.8,1.005,0.995,81,0${rest}`;

  test("a generator keeps its source impedance and its type", () => {
    const gen = `1,'1',0,0,9,-9,1,0,250,0.01,0.18,0.002,0.12\n1,'2',5${",".repeat(24)}1`;
    expect(raw({ gen }).generators).toMatchObject([
      {
        ratingMva: 250,
        sourceImpedance: { r: 0.01, x: 0.18 },
        stepUpImpedance: { r: 0.002, x: 0.12 },
        converter: false,
      },
      { ratingMva: 100, sourceImpedance: undefined, converter: true },
    ]);
  });

  test("the sign of CONT gives the side of a remote bus, and is ignored for the transformer's own", () => {
    const bus = "1,'A',110,3\n2,'B',110,1\n3,'C',110,1\n4,'D',110,1";
    const line = "1,2,'1',0,0.9\n3,4,'1',0,0.01\n4,2,'1',0,0.01";
    const at = (controlled) => vms(raw({ bus, line, trafo: trafo(3, 0.1, oltc(controlled)) }), regulate);
    expect(Math.abs(at(2)[1] - 1)).toBeLessThan(0.005);
    expect(at(-2)[1]).toBeLessThan(0.9);
    expect(at(-3)).toEqual(at(3));
  });

  test("line-drop compensation holds the far end of a line with that impedance", () => {
    const bus = "1,'A',110,3\n2,'B',110,1\n3,'C',110,1";
    const network = raw({ bus, line: "3,2,'1',0.04,0.09", trafo: trafo(3, 0.1, oltc(3, ",0.04,0.09")) });
    expect(Math.abs(vms(network, regulate)[1] - 1)).toBeLessThan(0.005);
  });

  test("a continuous shunt meets its target, or stops at the end of its range", () => {
    const solve = (mvar) =>
      solvePowerFlow(raw({ line: LINE, switched: `2,2,0,1,1,1,0,100,'',0,1,-50,1,${mvar}` }), regulate);
    // With both ends at 1 p.u. the line takes (1 − cos δ)/X from each.
    expect(solve(200).shunts[0].bMvar).toBeCloseTo(25 + (100 * (1 - Math.sqrt(1 - 0.14 ** 2))) / 0.2, 2);
    expect(solve(10).shunts[0].bMvar).toBeCloseTo(10, 9);
  });

  test.each([0, 100])("a shunt that hunts from %d Mvar stops at the level nearer its band", (initial) => {
    const level = (vm) =>
      solvePowerFlow(raw({ line: LINE, switched: `2,1,0,1,${vm},${vm},0,100,'',${initial},1,100` }), regulate).shunts[0]
        .bMvar;
    expect([level(0.98), level(1.12)]).toEqual([0, 100]);
  });

  test("ADJM 1 switches blocks in any combination", () => {
    const levels = (adjm) =>
      raw({ switched: `2,1,${adjm},1,1,1,0,100,'',0,1,-5,1,20,1,10` }).shunts[0].switched.levelsMvar;
    expect(levels(0)).toEqual([-5, 0, 20, 30]);
    expect(levels(1)).toEqual([-5, 0, 5, 10, 15, 20, 25, 30]);
  });

  test("EVLO applies after an outage", async () => {
    const secure = async (evlo) => {
      const network = raw({
        bus: `1,'A',110,3\n2,'B',110,1,1,1,1,1,0,1.05,0.96,1.1,${evlo}`,
        line: `${LINE}\n1,2,'2',0,0.2`,
      });
      return (await studyState(network, { n1: true }, {})).outages[0].secure;
    };
    const after = exactVm(0.7, 0.25, 0, 0.2);
    expect([await secure(after - 0.002), await secure(after + 0.002)]).toEqual([true, false]);
  });

  test.each([
    ["0,1", [1, 0]],
    ["1,0", [0, 1]],
  ])("XFRRAT and NXFRAT of %s rate in MVA or in current", (units, isCurrent) => {
    const head = `0,100,33,${units},50`;
    const loading = (branch) =>
      solvePowerFlow(raw({ head, gen: "1,'1',0,0,99,-99,0.9", ...branch })).branches[0].loading;
    const current = Math.hypot(0.7, 0.25) / exactVm(0.7, 0.25, 0, 0.2, 0.9);
    expect([loading({ line: `${LINE},0,100` }), loading({ trafo: trafo(2, 0.2, "1,0,0,100") })]).toEqual(
      isCurrent.map((it) => expect.closeTo(it ? current : 0.9 * current, 6)),
    );
  });

  describe("IREG", () => {
    const plant = (ireg, qt = 999) => ({
      bus: "1,'A',110,3\n2,'B',110,1\n3,'G',110,2",
      gen: `${SLACK}\n3,'1',10,0,${qt},-999,1.02,${ireg}`,
      line: `${LINE}\n2,3,'1',0.01,0.15`,
    });

    test("holds a load bus at VS, also after a change of load, until the reactive limit", () => {
      const flow = new PowerFlow(raw(plant(2)));
      for (const pMw of [70, 120, 5]) {
        flow.injections.loadMw[1] = pMw;
        expect(flow.solve()).toBe(true);
        expect(flow.vm()[1]).toBeCloseTo(1.02, 5);
      }
      const limited = solvePowerFlow(raw(plant(2, 8)), { qLimits: true });
      expect(limited.generators[1]).toMatchObject({ qMvar: 8, atLimit: true });
    });

    test.each([1, 3, 99])("of %d, which is no other load or generator bus, holds the terminal", (ireg) => {
      expect(vms(raw(plant(ireg)))[2]).toBeCloseTo(1.02, 9);
    });
  });

  test("a load whose parts add up to zero still follows the voltage", () => {
    const asShunt = raw({ line: LINE, shunt: "2,'1',1,0,25" });
    expect(vms(raw({ line: LINE, load: "2,'1',1,1,1,70,25,0,0,0,25" }))[1]).toBeCloseTo(vms(asShunt)[1], 8);
  });

  test("devices out of service are skipped, and controls that are not applied are listed", () => {
    const network = raw({
      trafo: `${trafo(2, 0.1, oltc(77))}\n1,2,0,'2'\n0,0.1\n1,0,5,0,0,0,3,0,30,-30,50,40\n1`,
      area: "1,1,100",
      mtdc: "'M',1,2,1,0\n1,2\n1,1\n2,2\n1,2",
      switched: "2,3,0,1,0.6,0.4,1,100,'',5,1,5",
      gne: "'G','MODEL',1,2,1,0,0\n0,1,2\n0",
    });
    expect(network.notAssessed).toEqual([
      "tap control without a valid bus or range (1-2#1)",
      "phase-shifter control of active power flow (1-2#2)",
      "area interchange control (area 1)",
      "switched shunts that follow another device's output (bus 2)",
    ]);
    expect(() => raw({ mtdc: "'M',0,0,0,1" })).toThrow(/multi-terminal DC line M/);
  });
});

describe("pandapower", () => {
  const frame = (rows) => ({
    _class: "DataFrame",
    _object: JSON.stringify({ columns: Object.keys(rows[0]), index: [...rows.keys()], data: rows.map(Object.values) }),
  });
  const TAPS = { tap_side: "hv", tap_neutral: 0, tap_min: -12, tap_max: 12, tap_step_percent: 1, tap_pos: 0 };
  // biome-ignore format: one row
  const TRAFO = { hv_bus: 0, lv_bus: 1, sn_mva: 50, vn_hv_kv: 110, vn_lv_kv: 20, vk_percent: 12, vkr_percent: 0, ...TAPS };
  // biome-ignore format: one row
  const TRAFO3W = { hv_bus: 0, mv_bus: 1, lv_bus: 2, sn_hv_mva: 50, sn_mv_mva: 50, sn_lv_mva: 50, vn_hv_kv: 110, vn_mv_kv: 20, vn_lv_kv: 20, vk_hv_percent: 12, vk_mv_percent: 8, vk_lv_percent: 14, vkr_hv_percent: 0, vkr_mv_percent: 0, vkr_lv_percent: 0, ...TAPS };
  const LINE = { from_bus: 1, to_bus: 2, length_km: 2, r_ohm_per_km: 0.2, x_ohm_per_km: 0.1, max_i_ka: 1 };
  const read = (tables, options = {}) => {
    const all = {
      bus: [110, 20, 20].map((vn_kv) => ({ vn_kv })),
      ext_grid: [{ bus: 0, vm_pu: 1 }],
      load: [{ bus: 1, p_mw: 30, q_mvar: 15 }],
      ...(!tables.trafo3w && { trafo: [TRAFO], line: [LINE] }),
      ...tables,
    };
    const frames = Object.fromEntries(Object.entries(all).map(([name, rows]) => [name, frame(rows)]));
    return parsePandapower(JSON.stringify({ _object: { f_hz: 50, user_pf_options: options, ...frames } }), "a.json");
  };
  const controller = (_class, attributes) => [
    { object: { _class, _object: JSON.stringify(attributes) }, in_service: true },
  ];
  const band = { vm_lower_pu: 1.01, vm_upper_pu: 1.03 };
  const array = (...items) => ({ _class: "array", _object: items.map((_object) => ({ _class: "int64", _object })) });

  test("a characteristic table gives a transformer's ratio, shift and impedance, also as its tap moves", () => {
    const steps = Array.from({ length: 25 }, (_, n) => n - 12).map((step) => ({
      ...{ id_characteristic: 4, step, voltage_ratio: 1 + 0.0125 * step, angle_deg: 3 },
      ...{ vk_percent: 12 + step / 4, vkr_percent: 0.3, vk_hv_percent: 11, vk_mv_percent: 7, vk_lv_percent: 15 },
      ...{ vkr_hv_percent: 0, vkr_mv_percent: 0, vkr_lv_percent: 0 },
    }));
    const tabular = (row, tap_pos) => [{ ...row, tap_pos, tap_dependency_table: true, id_characteristic_table: 4 }];
    const stated = (tap_pos) => ({ tap_pos, tap_step_percent: 1.25, vk_percent: 12 + tap_pos / 4, vkr_percent: 0.3 });
    const tables = { trafo_characteristic_table: steps, trafo: tabular(TRAFO, 2) };
    const voltages = (network, options) =>
      solvePowerFlow(network, options).buses.flatMap(({ vm, vaDeg }) => [vm, vaDeg]);
    const plain = (position) => voltages(read({ trafo: [{ ...TRAFO, ...stated(position), shift_degree: 3 }] }));
    const near = (values) => values.map((it) => expect.closeTo(it, 6));
    expect(voltages(read(tables))).toEqual(near(plain(2)));
    const regulated = read({ ...tables, controller: controller("DiscreteTapControl", { element_index: 0, ...band }) });
    const { tapPosition } = solvePowerFlow(regulated, regulate).branches[1];
    expect(tapPosition).toBeLessThan(-2);
    expect(voltages(regulated, regulate)).toEqual(near(plain(tapPosition)));
    const pairs = { vk_hv_percent: 11, vk_mv_percent: 7, vk_lv_percent: 15 };
    expect(vms(read({ trafo_characteristic_table: steps, trafo3w: tabular(TRAFO3W, -3) }))).toEqual(
      near(vms(read({ trafo3w: [{ ...TRAFO3W, ...pairs, tap_pos: -3, tap_step_percent: 1.25 }] }))),
    );
    expect(() => read({ ...tables, trafo: tabular(TRAFO, 13) })).toThrow("has no step 13");
  });

  test("a shunt's table gives the power of all its steps together", () => {
    const { shunts } = read({
      shunt: [{ bus: 1, q_mvar: -9, vn_kv: 10, step: 2, step_dependency_table: true, id_characteristic_table: 0 }],
      shunt_characteristic_table: [1, 2].map((step) => ({
        id_characteristic: 0,
        step,
        q_mvar: -step - 0.5,
        p_mw: 0.1,
      })),
    });
    expect(shunts).toMatchObject([{ bMvar: 10, gMw: 0.4 }]);
  });

  test("asymmetric loads and plants count with all three phases, and their unbalance is not assessed", () => {
    const { loads, generators, notAssessed } = read({
      asymmetric_load: [{ bus: 2, p_a_mw: 1, p_b_mw: 2, p_c_mw: 0, q_a_mvar: 0.5, scaling: 2 }],
      asymmetric_sgen: [{ bus: 2, p_a_mw: 1, p_b_mw: 1, p_c_mw: 1 }],
    });
    expect([loads[1], generators[1]]).toMatchObject([{ pMw: 6, qMvar: 1 }, { pMw: 3 }]);
    expect(notAssessed).toEqual([expect.stringMatching(/^unbalance.*\(asymmetric_load 0\)$/)]);
  });

  test("a controller that never ran, or that has a list of transformers, regulates", () => {
    const one = read({
      controller: controller("DiscreteTapControl", { element_index: 0, trafobus: null, side: "lv", ...band }),
    });
    expect(Math.abs(vms(one, regulate)[1] - 1.02)).toBeLessThan(0.01);
    const two = read({
      trafo: [TRAFO, TRAFO],
      controller: controller("DiscreteTapControl", {
        tid: array(0, 1),
        trafotable: "trafo",
        vm_lower_pu: [1, 1.01],
        vm_upper_pu: 1.03,
      }),
    });
    expect(two.branches.slice(1).map((it) => it.tapChanger.holds.minVm)).toEqual([1, 1.01]);
  });

  test.each(["hv", "mv"].flatMap((side) => [false, true].map((star) => [side, star])))(
    "a three-winding transformer tapped on %s (at the star point: %s) ends as one saved at that tap",
    (tap_side, tap_at_star_point) => {
      const row = { ...TRAFO3W, tap_side, tap_at_star_point };
      const control = controller("DiscreteTapControl", { element: "trafo3w", element_index: 0, side: "mv", ...band });
      const { buses, branches } = solvePowerFlow(read({ trafo3w: [row], controller: control }), regulate);
      expect(Math.abs(buses[1].vm - 1.02)).toBeLessThan(0.01);
      const tap_pos = branches.find((it) => it.tapPosition).tapPosition;
      expect(vms(read({ trafo3w: [{ ...row, tap_pos }] }))[1]).toBeCloseTo(buses[1].vm, 7);
    },
  );

  test("continuous tap control and shunt control run, and other controllers are listed", () => {
    const continuous = read({ controller: controller("ContinuousTapControl", { element_index: 0, vm_set_pu: 1.013 }) });
    expect(vms(continuous, regulate)[1]).toBeCloseTo(1.013, 5);
    const stepped = read({
      shunt: [{ bus: 1, q_mvar: -3, step: 0, max_step: 9 }],
      controller: controller("DiscreteShuntController", {
        shunt_index: 0,
        controlled_bus: 1,
        vm_set_pu: 1,
        tol: 0.004,
      }),
    });
    expect(solvePowerFlow(stepped, regulate).shunts[0].bMvar).toBe(15);
    expect(
      read({ controller: controller("ConstControl", { element: "load", element_index: [0] }) }).notAssessed,
    ).toEqual(["controllers that Headroom does not run (ConstControl 0)"]);
  });

  test("a capability curve limits Mvar at the scheduled MW, also where the file saves enforce_q_lims", () => {
    const machine = {
      bus: 1,
      p_mw: 15,
      max_q_mvar: 50,
      reactive_capability_curve: true,
      id_q_capability_characteristic: 4,
    };
    const q_capability_curve_table = [0, 20].map((p_mw) => ({
      id_q_capability_curve: 4,
      p_mw,
      q_min_mvar: -9,
      q_max_mvar: 10 - p_mw * 0.4,
    }));
    const network = read(
      { gen: [{ ...machine, vm_pu: 1.05 }], sgen: [{ ...machine, p_mw: 25, q_mvar: 7 }], q_capability_curve_table },
      { enforce_q_lims: true },
    );
    expect(
      solvePowerFlow(network)
        .generators.slice(1)
        .map(({ qMvar }) => qMvar),
    ).toEqual([4, 2].map((it) => expect.closeTo(it, 9)));
  });

  test("a distributed slack shares load and losses by weight", () => {
    const network = read(
      { ext_grid: [{ bus: 0, vm_pu: 1, slack_weight: 1 }], gen: [{ bus: 2, p_mw: 6, vm_pu: 1, slack_weight: 3 }] },
      { distributed_slack: true },
    );
    const { generators, lossMw } = solvePowerFlow(network);
    const imbalance = 30 + lossMw - 6;
    expect(generators.map(({ pMw }) => pMw)).toEqual(
      [imbalance / 4, 6 + 0.75 * imbalance].map((it) => expect.closeTo(it, 4)),
    );
  });

  test("saved options change the model", () => {
    const warm = [{ ...LINE, temperature_degree_celsius: 70, alpha: 0.004 }];
    expect(read({ line: warm }).branches[0].rOhm).toBeCloseTo(0.4, 12);
    expect(read({ line: warm }, { consider_line_temperature: true }).branches[0].rOhm).toBeCloseTo(0.48, 12);
    const load = [{ bus: 1, p_mw: 30, q_mvar: 15, const_z_percent: 100 }];
    expect(vms(read({ load }, { voltage_depend_loads: false }))[1]).toBeCloseTo(exactVm(0.6, 0.3, 0, 0.12), 7);
    const { pFromMw, qFromMvar, loading } = solvePowerFlow(
      read({ ext_grid: [{ bus: 0, vm_pu: 1.05 }] }, { trafo_loading: "power" }),
    ).branches[1];
    expect(loading).toBeCloseTo(Math.hypot(pFromMw, qFromMvar) / 50, 9);
    expect(read({ trafo: [{ ...TRAFO, i0_percent: 9 }] }, { trafo_model: "pi" }).branches[1].xOhm).toBeCloseTo(
      0.96,
      12,
    );
    expect(
      read({ trafo: [{ ...TRAFO, shift_degree: 150 }] }, { calculate_voltage_angles: false }).branches[1].shiftDeg,
    ).toBe(0);
    const legs = read({ trafo3w: [{ ...TRAFO3W, pfe_kw: 30 }] }, { trafo3w_losses: "lv" }).branches;
    expect(legs.map(({ gSiemens }) => gSiemens > 0)).toEqual([false, false, true]);
    expect(() => read({}, { tdpf: true })).toThrow(/`tdpf`/);
  });

  test("an extended Ward is a source behind its impedance, and no outage", async () => {
    const xward = [{ bus: 2, ps_mw: 1, qs_mvar: 0, pz_mw: 0, qz_mvar: 0, r_ohm: 0, x_ohm: 2, vm_pu: 1.02 }];
    const { buses, branches, outages, notAssessed } = await studyState(read({ xward }), { n1: true }, {});
    expect(branches.at(-1).qFromMvar).toBeCloseTo((400 * buses[2].vm * (buses[2].vm - 1.02)) / 2, 5);
    expect(outages.map(({ id, unsupplied }) => [id, unsupplied])).toEqual([
      ["trafo 0", [1, 2]],
      ["line 0", [2]],
    ]);
    expect(notAssessed.join()).not.toMatch(/rating/);
  });

  test.each([10, -10])("a DC line of %d MW loses its share and its constant loss on the way", (p_mw) => {
    const dcline = [{ from_bus: 0, to_bus: 2, p_mw, loss_percent: 2, loss_mw: 0.3, vm_from_pu: 1, vm_to_pu: 0.99 }];
    const { buses, generators } = solvePowerFlow(read({ dcline }));
    expect(generators.slice(1).map(({ pMw }) => pMw)).toEqual(p_mw > 0 ? [-10, 9.5] : [9.5, -10]);
    expect(buses[2].vm).toBeCloseTo(0.99, 9);
  });

  test("limits: a line's own loading, and none where max_vm_pu is the filler 2", () => {
    const network = read({
      bus: [110, 20, 20].map((vn_kv, i) => ({ vn_kv, max_vm_pu: i ? 2 : 1.05 })),
      line: [{ ...LINE, max_loading_percent: 60, max_loading_percent_nminus1: 120 }],
    });
    expect(network.buses.map(({ maxVm }) => maxVm)).toEqual([1.05, undefined, undefined]);
    expect(network.branches[0]).toMatchObject({ maxLoading: 0.6, emergencyMva: expect.closeTo(24 * Math.sqrt(3), 9) });
  });
});

test("MATPOWER: PMIN, the capability curve and angle limits are not dropped", () => {
  const network = parseMatpower(
    `mpc.baseMVA = 100;
    mpc.bus = [1 3 0 0 0 0 1 1 0 20; 2 1 5 0 0 0 1 1 0 20];
    mpc.gen = [1 75 0 60 -60 1 100 1 100 10 0 100 -60 60 -20 20];
    mpc.branch = [1 2 0 0.1 0 0 0 0 0 0 1 -30 30];`,
    "a.m",
  );
  expect(network.generators[0]).toMatchObject({ minMw: 10, minMvar: -30, maxMvar: 30 });
  expect(network.notAssessed).toEqual(["limits on the angle across a branch (1-2)"]);
});

test("MATPOWER: a DC line delivers PF less its losses, holds its voltages, and is checked against PMAX", async () => {
  const network = parseMatpower(
    `mpc.baseMVA = 100;
    mpc.bus = [1 3 0 0 0 0 1 1 0 20; 2 1 50 0 0 0 1 1 0 20];
    mpc.gen = [1 0 0 99 -99 1 100 1];
    mpc.branch = [1 2 0 0.1 0 0 0 0 0 0 1];
    mpc.dcline = [1 2 1 30 0 0 0 1 1.01 0 25 -50 50 -50 50 1 0.1];`,
    "a.m",
  );
  const { buses, branches, violations } = await studyState(network, {}, {});
  expect([buses[1].vm, branches[0].pFromMw]).toEqual([1.01, 24].map((it) => expect.closeTo(it, 5)));
  expect(violations).toMatchObject([{ id: "dcline 1-2 at 1", value: -30, limit: -25 }]);
});

test("the MATPOWER writer keeps a bus id written as text, and a branch's own limit", () => {
  const network = networkFrom({
    buses: ["a", "2", 1].map((id) => ({ id, kv: 20 })),
    lines: [{ from: 1, to: 2, xOhm: 1, ratingMva: 10, maxLoading: 0.6 }],
  });
  expect(matpowerBusNumbers(network)).toEqual([3, 2, 1]);
  expect(parseMatpower(matpowerText(network), "a.m").branches[0].ratingMva).toBe(6);
});

test("our format: a source impedance needs its base", () => {
  const own = (generator) => networkFrom({ buses: [{ id: 1, kv: 20 }], generators: [{ bus: 1, ...generator }] });
  expect(own({ ratingMva: 5, xPu: 0.2 }).generators[0].sourceImpedance).toEqual({ r: 0, x: 0.2 });
  expect(() => own({ xPu: 0.2 })).toThrow(/needs `xPu` and `ratingMva`/);
});
