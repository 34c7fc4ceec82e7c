import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inlineContext } from "../src/core/context.js";
import { readGridStudy } from "../src/formats/grid/study.js";
import { parsePandapower } from "../src/formats/network/pandapower.js";
import { pandapowerText } from "../src/formats/network/pandapower-writer.js";
import { checkPlan } from "../src/grid/check/check.js";
import { CheckedAreas } from "../src/grid/checked-areas.js";
import { reinforced } from "../src/grid/measures/kinds.js";
import { planStudy } from "../src/grid/plan.js";
import { grownSeries } from "../src/grid/study.js";
import { PowerFlow, planGrid, readNetwork, solvePowerFlow } from "../src/index.js";
import { analyseRestoration } from "../src/network/restoration.js";
import { bindSeries } from "../src/network/series.js";
import { faultLevels } from "../src/network/short-circuit/fault-levels.js";
import { scratch } from "./support/cli.js";
import { enumeratedCosts } from "./support/enumerate-plans.js";
import { CABLE, feederProfiles, feederStudy } from "./support/feeder.js";
import { smallProfiles, smallStudy } from "./support/grid.js";

const folder = scratch({ "profiles.csv": feederProfiles() });
const curtailment = { costPerMwh: 80, maxShare: 0.03 };
const THIN = { ...CABLE, rOhmPerKm: 0.44, xOhmPerKm: 0.13, maxA: 220, costPerKm: 50_000 };
const MEDIUM = { ...CABLE, rOhmPerKm: 0.25, maxA: 300, costPerKm: 80_000 };
const storage = {
  costPerKwh: 250,
  costPerKw: 100,
  powerStepMw: 1,
  energyStepMwh: 4,
  maxPowerMw: 4,
  maxEnergyMwh: 32,
  maxHours: 16,
};
const read = async (seed, options) => (await readGridStudy(feederStudy(folder, seed, options))).study;
const planned = (study, solver = "milp") => planStudy(study, solver, inlineContext());
const kindsOf = ({ measures }) => [...new Set(measures.map(({ kind }) => kind))];

test("no enumerated plan of a random feeder is below the bound, or 2% below the plan", async () => {
  const seen = new Set();
  for (let seed = 0; seed < 12; seed++) {
    const measures = {
      lines: [CABLE],
      curtailment,
      taps: seed % 2 === 0,
      ...(seed % 3 === 0 && { reactive: { powerFactor: 0.95 } }),
    };
    const study = await read(seed, { measures, limits: { outages: false } });
    const least = Math.min(...enumeratedCosts(study));
    const { plan } = await planned(study, seed % 4 === 1 ? "eql-hg" : "milp");
    if (least === Infinity || !plan.needsReinforcement) continue;
    expect(plan.feasible).toBe(true);
    expect(plan.lowerBound).not.toBeNull();
    expect(plan.lowerBound).toBeLessThanOrEqual(least);
    expect(plan.annualCost).toBeLessThanOrEqual(least + 0.02 * Math.abs(least));
    for (const kind of kindsOf(plan)) seen.add(kind);
  }
  expect([...seen].sort()).toEqual(["curtailment", "line", "reactive", "tap"]);
});

test("under N-1, second circuits are planned with their own outages", async () => {
  const options = { length: 8, generation: 1.6, measures: { lines: [CABLE], curtailment, taps: false } };
  const { plan } = await planned(await read(4, options));
  expect(plan).toMatchObject({ feasible: true, needsReinforcement: true });
  expect(plan.rounds).toBeLessThanOrEqual(3);
  // A cable like the present one helps only beside it.
  const same = { ...CABLE, rOhmPerKm: 0.44, xOhmPerKm: 0.13, maxA: 220 };
  const doubled = await planned(
    await read(4, { ...options, generation: 1.4, measures: { lines: [same], taps: false } }),
  );
  expect(doubled.plan).toMatchObject({ feasible: true, needsReinforcement: true });
  expect(doubled.plan.measures.length).toBeGreaterThan(1);
  expect(doubled.plan.measures.every(({ action }) => action === "parallel")).toBe(true);
});

test.each([
  ["a second circuit that needs another", 127, { length: 4, generation: 0.6, load: 2.88 }, THIN, true],
  ["second circuits that first look dearer", 154, { length: 5, generation: 1.72 }, MEDIUM, true],
  ["a cable that saves losses behind it", 176, { length: 5, generation: 0.6, load: 3.03 }, CABLE, false],
])("the plan and the bound agree with enumeration for %s", async (_, seed, options, type, outages) => {
  const days = scratch({ "profiles.csv": feederProfiles(48) });
  const measures = { lines: [type], taps: false };
  const { study } = await readGridStudy(feederStudy(days, seed, { ...options, measures, limits: { outages } }));
  const least = Math.min(...enumeratedCosts(study, ["replace", "parallel"]));
  const { plan } = await planned(study);
  expect(plan.feasible).toBe(true);
  expect(plan.annualCost).toBeCloseTo(least, 0);
  expect(plan.lowerBound ?? Infinity).toBeLessThanOrEqual(least);
});

test("no enumerated plan with a battery is below the bound, or 5% below the plan", async () => {
  const terms = { ...storage, powerStepMw: 0.5, maxPowerMw: 1.5, energyStepMwh: 3, maxEnergyMwh: 12, maxHours: 24 };
  const stations = [{ bus: "mv", maxPowerMw: 0 }, { bus: "f0-2" }];
  let built = 0;
  for (let seed = 0; seed < 14; seed++) {
    const measures = {
      taps: false,
      ...(seed % 2 === 1 && { curtailment: { costPerMwh: 300, maxShare: 0.005 } }),
      ...(seed % 3 === 2 && { reactive: { powerFactor: 0.995 } }),
    };
    const options = { measures, storage: { ...terms, proposeSites: false }, stations, limits: { outages: false } };
    const study = await read(seed, options);
    const least = Math.min(...enumeratedCosts(study));
    if (least === Infinity) continue;
    const { plan } = await planned(study, seed % 4 === 1 ? "eql-hg" : "milp");
    expect(plan.feasible).toBe(true);
    expect(plan.lowerBound ?? Infinity).toBeLessThanOrEqual(least + 1e-6);
    expect(plan.annualCost).toBeLessThanOrEqual(least + 0.05 * Math.abs(least) + 1e-6);
    built += plan.storage.length;
  }
  expect(built).toBeGreaterThanOrEqual(3);
});

test("an area that held and then fails a check is dispatched anew", async () => {
  const study = await read(0, { limits: { outages: false } });
  const areas = new CheckedAreas(study, checkPlan(study, [], []));
  areas.keep([], [], new Set());
  expect(areas.heldUnder([])).toEqual([[]]);
  areas.keep([], [], new Set([0]));
  expect(areas.heldUnder([])).toEqual([undefined]);
});

test("the exported files replay a plan within every limit, budget and power factor, at its cost", async () => {
  const out = scratch();
  const measures = { lines: [CABLE], curtailment, reactive: { powerFactor: 0.97 } };
  const plan = await planGrid(feederStudy(folder, 2, { measures, generation: 1.5 }), {
    solver: "milp",
    workers: 1,
    out,
  });
  expect(kindsOf(plan)).toEqual(["tap", "curtailment", "reactive"]);
  const columns = new Map(
    ["injections", "curtailment-schedules", "reactive-schedules"].flatMap((name) => {
      const [names, ...rows] = readFileSync(join(out, `${name}.csv`), "utf8")
        .trim()
        .split("\n")
        .map((line) => line.split(","));
      return names.map((column, c) => [column, rows.map((row) => Number(row[c]))]);
    }),
  );
  const network = await readNetwork(join(out, "reinforced.json"));
  const flow = new PowerFlow(network);
  const total = (name) => (columns.get(name) ?? []).reduce((a, b) => a + b, 0);
  let lossMw = 0;
  for (let t = 0; t < 96; t++) {
    network.buses.forEach(({ name }, i) => {
      const at = (what) => columns.get(`${name}_${what}`)?.[t] ?? 0;
      const [mw, mvar] = [at("generation_mw") + at("curtailment_mw"), at("reactive_mvar")];
      expect(Math.abs(mvar)).toBeLessThanOrEqual(Math.tan(Math.acos(0.97)) * mw + 2e-6);
      for (const [key, value] of Object.entries({
        loadMw: at("load_mw"),
        loadMvar: at("load_mvar"),
        generationMw: mw,
        generationMvar: mvar,
      }))
        flow.injections[key][i] = value;
    });
    flow.solve();
    expect(Math.max(...flow.loadings())).toBeLessThanOrEqual(1);
    expect(Math.max(...flow.vm())).toBeLessThanOrEqual(1.05 + 2e-6);
    lossMw += flow.lossMw();
  }
  const names = network.buses.map(({ name }) => name);
  for (const name of names)
    expect(-total(`${name}_curtailment_mw`)).toBeLessThanOrEqual(0.03 * total(`${name}_generation_mw`) + 1e-4);
  expect((lossMw * 8760) / 96 / plan.lossMwh).toBeCloseTo(1, 5);
  expect((-80 * names.reduce((mw, name) => mw + total(`${name}_curtailment_mw`), 0) * 8760) / 96).toBeCloseTo(
    plan.costs.curtailment,
    0,
  );
});

test("pandapower's JSON gives back a network's voltages, loadings and taps", async () => {
  for (const file of ["examples/grid/network.yaml", "examples/networks/town.yaml"]) {
    const network = await readNetwork(join(import.meta.dirname, "..", file));
    const [own, written] = [network, parsePandapower(pandapowerText(network), "written.json")].map((it) =>
      solvePowerFlow(it),
    );
    own.buses.forEach(({ vm }, i) => {
      expect(written.buses[i].vm).toBeCloseTo(vm, 8);
    });
    const loadings = ({ branches }) => branches.map(({ loading }) => Number((loading ?? 0).toFixed(5))).sort();
    expect(loadings(written)).toEqual(loadings(own));
  }
});

test("a battery is proposed where the voltage is highest, keeps its energy, and other kinds are priced", async () => {
  const { plan, chosen } = await planned(await read(4, { storage, generation: 1.1, measures: { taps: false } }));
  expect(plan).toMatchObject({ feasible: true, storage: [{ proposed: true, bus: "f0-2" }] });
  const [{ mw, measure }] = chosen.schedules;
  const stored = [0];
  for (const p of mw) stored.push(stored.at(-1) - (p > 0 ? p / 0.9 : p * 0.9));
  expect(Math.max(...stored) - Math.min(...stored)).toBeLessThanOrEqual(0.85 * measure.energyMwh + 1e-5);
  expect(stored.at(-1)).toBeCloseTo(0, 5);
  const withTaps = await planned(await read(4, { storage, generation: 1.1 }));
  const { saving } = plan.notOffered.find(({ kind }) => kind === "tap");
  // The estimate does not size the battery anew, and no AC year checks it.
  expect(Math.abs(saving / (plan.annualCost - withTaps.plan.annualCost) - 1)).toBeLessThan(0.1);
});

test("a band is set anew where the regulator holds the busbar too high", async () => {
  const input = feederStudy(folder, 4, { generation: 0.7 });
  Object.assign(input.network.transformers[0], {
    taps: { stepPercent: 1, min: -8, max: 8 },
    holds: { minVm: 1.025, maxVm: 1.045 },
  });
  const { plan } = await planned((await readGridStudy(input)).study);
  expect(plan).toMatchObject({ feasible: true, needsReinforcement: true, measures: [{ kind: "tap" }] });
  expect(plan.measures[0].maxVm).toBeLessThan(1.045);
});

describe("with switching", () => {
  test("each outage is judged as restoration judges it in every step", async () => {
    const study = await read(1, {
      feeders: 2,
      generation: 0,
      load: 1,
      measures: { switching: true },
      limits: { minVm: 0.95 },
    });
    const { verdict, states } = checkPlan(study, [], []);
    const flow = new PowerFlow(study.network);
    const setStep = bindSeries(flow, grownSeries(study));
    const failing = new Set();
    for (let t = 0; t < 96; t++) {
      setStep(t);
      flow.solve();
      for (const { id, restoration } of analyseRestoration(flow)) if (restoration === "violations") failing.add(id);
    }
    const violated = states
      .filter((it) => it.outage && (it.minVm < 0.95 || it.worstUse > 1))
      .map(({ outage }) => outage.id);
    expect([verdict.restoredOutages.length, verdict.radialOutages]).toEqual([6, ["T"]]);
    expect(violated.sort()).toEqual([...failing].sort());
    expect(failing.size).toBeGreaterThan(0);
    const { plan } = await planned({
      ...study,
      measures: { ...study.measures, taps: false, lines: [{ ...CABLE, upkeepShare: 0 }] },
    });
    expect([plan.feasible, kindsOf(plan).includes("line")]).toEqual([true, true]);
  });

  test("an open point moves load to the lighter feeder", async () => {
    const input = feederStudy(folder, 1, {
      feeders: 2,
      generation: 0,
      measures: { switching: true, taps: false },
      limits: { outages: false, minVm: 0.9 },
    });
    input.network.loads.forEach((load, n) => {
      load.pMw = n < 3 ? 2.7 : 0.3;
    });
    const { plan, study, chosen } = await planned((await readGridStudy(input)).study);
    expect(plan).toMatchObject({ feasible: true, needsReinforcement: true, measures: [{ kind: "openPoint" }] });
    expect(
      reinforced(study, chosen.plan)
        .branches.filter(({ openAt }) => openAt)
        .map(({ id }) => id),
    ).toEqual([plan.measures[0].open]);
  });
});

describe("at a station", () => {
  const station = scratch({ "profiles.csv": smallProfiles() });
  const plan = (input) => planGrid(input, { solver: "milp", workers: 1 });

  test("a battery is charged for the upgrade that it defers", async () => {
    const input = smallStudy(station, { mw: [24], growth: { years: 3, load: 0.03 } });
    const { storage, staging, costs } = await plan({
      ...input,
      storage: { ...input.storage, maxPowerMw: 3, maxEnergyMwh: 9 },
    });
    const [first, second] = staging.stages;
    expect([first.measures[0].kind, second.measures[0].kind, second.followOn]).toEqual([
      "storage",
      "transformer",
      true,
    ]);
    expect(second.year).toBe(storage[0].firstNeededYear + storage[0].deferralYears);
    const from = (year) =>
      Array.from({ length: staging.horizonYear + 1 - year }, (_, n) => 1.08 ** (2025 - year - n)).reduce(
        (a, b) => a + b,
      );
    const stages = staging.stages.flatMap(({ year, measures }) => measures.map((it) => it.annualCost * from(year)));
    expect(staging.presentValue).toBeCloseTo(stages.reduce((a, b) => a + b) + costs.losses * from(first.year), 2);
  });

  test("a short-circuit rating rules out the cheaper, stiffer transformer", async () => {
    const offer = { kv: 110, mva: 40, loadLossKw: 100, noLoadKw: 20 };
    const transformers = [
      { ...offer, name: "stiff", ukPercent: 10, replaceCost: 3e6 },
      { ...offer, name: "soft", ukPercent: 19, replaceCost: 4e6 },
    ];
    const input = smallStudy(station, { mw: [27], transformers, storage: undefined });
    input.network.generators[0].shortCircuit = { kind: "feeder", mva: 8000, rToX: 0.1 };
    const today = faultLevels((await readGridStudy(input)).study.network).buses.at(-1).ikssKa;
    const rated = (maxKa) => plan({ ...input, limits: { shortCircuit: [{ kv: 10, maxKa }] } });
    expect((await plan(input)).upgrades).toMatchObject([{ type: "stiff" }]);
    expect(await rated(1.2 * today)).toMatchObject({ feasible: true, upgrades: [{ type: "soft" }] });
    expect((await rated(0.5 * today)).problems).toMatchObject([{ kind: "short-circuit", at: "bus a-10" }]);
  });
});

describe("profiles", () => {
  const scales = ({ series }, quantity) =>
    series.filter((it) => it.quantity === quantity).map((it) => [it.bus, it.scale * it.values[12]]);

  test("by name or type equal those by bus, and the first entry that fits wins", async () => {
    const input = feederStudy(folder, 3);
    const byBus = input.network.loads.map(({ bus, pMw }, n) => ({ bus, profile: n === 0 ? "wind" : "home", mw: pMw }));
    input.network.loads[0].name = "Pump North";
    const chosen = [
      { name: "pump*", profile: "wind" },
      { type: "home", profile: "{type}" },
    ];
    const [one, other] = await Promise.all(
      [byBus, chosen].map(async (loads) => (await readGridStudy({ ...input, loads })).study),
    );
    expect(scales(other, "loadMw")).toEqual(scales(one, "loadMw"));
    await expect(readGridStudy({ ...input, loads: [{ type: "shop", profile: "home" }] })).rejects.toThrow(
      /has this type.*home/s,
    );
  });

  test("come from SimBench's tables, whose clock changes in March", async () => {
    const times = Array.from({ length: 192 }, (_, n) => n + (n >= 104 ? 4 : 0)).map((n) =>
      new Date(Date.UTC(2016, 2, 26, 0, 15 * n)).toISOString().replace(/(\d+)-(\d+)-(\d+)T(.{5}).*/, "$3.$2.$1 $4"),
    );
    const table = (header, values) => `${[`time;${header}`, ...times.map((time) => `${time};${values}`)].join("\n")}\n`;
    const simbench = scratch({
      "LoadProfile.csv": table("home_qload;home_pload", "-0.25;0.5"),
      "RESProfile.csv": table("sun;wind", "0.1;0.1"),
    });
    const { loads, renewables, profiles, ...input } = feederStudy(folder, 3);
    const { study } = await readGridStudy({ ...input, simbench });
    const [{ pMw, qMvar }] = study.network.loads;
    expect([scales(study, "loadMw")[0][1], scales(study, "loadMvar")[0][1]]).toEqual([0.5 * pMw, -0.25 * qMvar]);
    expect([study.timeline.localMinutes.length, study.loadCase]).toEqual([192, undefined]);
  });
});
