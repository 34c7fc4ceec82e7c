import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inlineContext } from "../src/core/context.js";
import { readGridStudy } from "../src/formats/grid/study.js";
import { checkPlan } from "../src/grid/check/check.js";
import { totalOf } from "../src/grid/costs.js";
import { transformer } from "../src/grid/measures/transformer.js";
import { planStudy } from "../src/grid/plan.js";
import { paretoFront } from "../src/grid/trade-offs.js";
import { priced } from "../src/grid/verify.js";
import { analyseOutages, busIndex, PowerFlow, planGrid, readNetwork, solveSeries } from "../src/index.js";
import { seededRandom } from "../src/numerics/random.js";
import { chromiumPath, withReport } from "./support/browser.js";
import { headroom, scratch } from "./support/cli.js";
import { smallProfiles, smallStudy } from "./support/grid.js";
import { meshProfiles, meshStudy } from "./support/mesh.js";

const folder = scratch({ "profiles.csv": smallProfiles() });
const small = (options) => smallStudy(folder, options);
const plan = (options, more = {}) => planGrid(small(options), { workers: 1, ...more });
const dear = { ...small().storage, costPerKwh: 8000 };

function studyFile(study) {
  const file = join(scratch(), "study.yaml");
  writeFileSync(file, JSON.stringify(study, null, 1));
  return file;
}

function columnsOf(file) {
  const [names, ...rows] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return names.slice(1).map((name, c) => ({ name, values: rows.map((row) => Number(row[c + 1])) }));
}

describe("a plan", () => {
  test("builds nothing where nothing is needed, and says so", () => {
    const file = studyFile(small({ mw: [15, 15] }));
    expect(headroom("grid", "plan", file).stdout).toContain("The network needs nothing");
    const result = headroom("grid", "plan", file, "--json").json();
    expect(result).toMatchObject({
      feasible: true,
      needsReinforcement: false,
      annualCost: 0,
      upgrades: [],
      storage: [],
    });
  });

  test("marks storage that only earns money", async () => {
    const result = await plan({ mw: [15], storage: { ...small().storage, costPerKwh: 200, costPerKw: 100 } });
    expect(result.annualCost).toBeLessThan(0);
    expect(new Set(result.storage.map(({ purpose }) => purpose))).toEqual(new Set(["revenue"]));
  });

  test("exits with 3 and names the station and hours that cannot be cured", () => {
    const run = headroom("grid", "plan", studyFile(small({ mw: [41, 15], storage: undefined })), "--json");
    const overload = run.json().problems.find(({ kind }) => kind === "overload");
    expect(run.status).toBe(3);
    expect(overload).toMatchObject({ at: "bus a-10", hours: 2, steps: ["2025-06-11T18:00", "2025-06-11T19:00"] });
    expect(overload.unservedMwh).toBeGreaterThan(2 * (41 / 0.98 - 1.3 * 31.5));
  });

  test("claims no gap and buys no battery while a limit stays broken", async () => {
    const result = await plan({ mw: [50], transformers: [] });
    expect(result).toMatchObject({ feasible: false, gap: null, lowerBound: null, storage: [] });
  });

  test("counts no unserved energy for a voltage that a generator holds", async () => {
    const { problems } = await plan({ mw: [15], limits: { maxVm: 1.0499 } });
    expect(problems.find(({ at }) => at === "bus grid")).toMatchObject({ kind: "overvoltage", unservedMwh: 0 });
  });

  test("does not call a limit incurable that holds with less than the margin to spare", async () => {
    const options = { mw: [22, 22], lineMva: 39.5, storage: { ...small().storage, maxPowerMw: 3 } };
    const stations = [{ bus: "hub", maxPowerMw: 0 }];
    expect((await plan({ ...options, stations, search: { margin: 0.1 } })).feasible).toBe(true);
  });

  test("a search that runs out of time says so, and calls feasible only what the AC year confirms", async () => {
    const { study } = await readGridStudy(small({ mw: [26, 22, 22], hubMva: 52, search: { maxSeconds: 1e-9 } }));
    const { plan: result, chosen } = await planStudy(study, undefined, inlineContext());
    expect(result.notAssessed[0]).toContain("search.maxSeconds");
    expect(result.feasible).toBe(checkPlan(study, chosen.plan, chosen.schedules).verdict.problems.length === 0);
    expect(result.notOffered).toEqual([]);
  });

  test.each([0.85, 0.98])(
    "a unit that only just holds at power factor %s is chosen, and is not below the bound",
    async (powerFactor) => {
      const unit = { kv: 110, ukPercent: 10, loadLossKw: 100, noLoadKw: 20 };
      const transformers = [25, 40].map((mva) => ({ ...unit, mva, replaceCost: 1e5 * mva }));
      const input = (mw) => ({
        ...small({ mw: [mw], storage: undefined, transformers, limits: { minVm: 0.8 } }),
        loads: [{ bus: "a-10", profile: "evening", mw, powerFactor }],
      });
      const studyAt = async (mw) => (await readGridStudy(input(mw))).study;
      const [smaller] = transformer.candidates(await studyAt(25), undefined);
      let mw = 28;
      for (let n = 0; n < 4; n++) mw *= 1.298 / checkPlan(await studyAt(mw), [smaller], []).verdict.worstLoading;
      const study = await studyAt(mw);
      const { verdict } = checkPlan(study, [smaller], []);
      expect(verdict.problems).toEqual([]);
      const { costs } = priced({ study, baseCheck: checkPlan(study, [], []) }, [smaller], [], verdict);
      const { plan: result } = await planStudy(study, "milp", inlineContext());
      expect(result.lowerBound ?? Infinity).toBeLessThanOrEqual(totalOf(costs));
      expect(result.upgrades).toMatchObject([{ toMva: 50 }]);
    },
  );

  test("prices an upgrade by its annuity and dates it by the growth", async () => {
    // 22 MW grows past what one unit may carry, about 25.5 MW, in the fourth year at 4.3%.
    const result = await plan({ mw: [22], storage: dear, growth: { years: 8, load: 0.043 } });
    expect(result.upgrades).toMatchObject([
      { station: "bus a-10", units: 2, toMva: 63, price: 6e6, firstNeededYear: 2029 },
    ]);
    expect(result.costs.transformers).toBeCloseTo(6e6 * 0.0888274, -1);
    expect(result.costs.losses).toBeLessThan(0);
  });

  test("defers an upgrade for as long as AC plans of later years bear out", async () => {
    const storage = { ...small().storage, maxPowerMw: 3, maxEnergyMwh: 9 };
    const study = (years) => ({ mw: [24], storage, growth: { years, load: 0.03 }, search: { margin: 0 } });
    const [battery] = (await plan({ ...study(3), search: {} })).storage;
    const last = battery.firstNeededYear + battery.deferralYears - 1 - 2025;
    expect(battery.deferralYears).toBeGreaterThan(1);
    expect((await plan({ ...study(last), transformers: [], stations: [{ bus: "hub", maxPowerMw: 0 }] })).feasible).toBe(
      true,
    );
    expect((await plan({ ...study(last + 1), transformers: [] })).feasible).toBe(false);
  });

  test("lets a tap cure a low voltage, and a battery where there is no tap", async () => {
    const site = { mw: [24], transformers: [], km: 100 };
    const options = { ...site, limits: { minVm: (await plan(site)).minVm + 0.003 } };
    const fixed = await plan(options);
    expect(fixed.problemsBefore.map(({ kind }) => kind)).toContain("undervoltage");
    expect(fixed).toMatchObject({ feasible: true, storage: [{ purpose: "reliability" }] });
    const study = small(options);
    Object.assign(study.network.transformers[1], {
      taps: { stepPercent: 1.25, min: -8, max: 8 },
      holds: { minVm: 1.01, maxVm: 1.04 },
    });
    expect(await planGrid(study)).toMatchObject({ needsReinforcement: false, storage: [] });
  });

  test("stores the surplus that would flow back, and holds an angle", async () => {
    const renewables = [{ bus: "a-10", profile: "sun", mw: 14 }];
    const reverse = await plan({ mw: [10], renewables, stations: [{ bus: "a", maxReverseMw: 5 }] });
    expect(reverse.problemsBefore).toMatchObject([{ kind: "reverse", at: "bus a-10", hours: 14 }]);
    expect(reverse).toMatchObject({ feasible: true, storage: [{ station: "bus a-10" }] });
    const angle = await plan({ mw: [22], limits: { maxAngleDeg: 5.5 } });
    expect(angle.problemsBefore[0].kind).toBe("angle");
    expect(angle.feasible).toBe(true);
  });

  test("tolerates short overloads only when asked", async () => {
    const [strict, tolerant] = await Promise.all(
      [false, true].map((shortOverloads) => plan({}, { solver: "upgrade-only", shortOverloads })),
    );
    expect([strict.upgrades.length, tolerant.upgrades.length, tolerant.feasible]).toEqual([1, 0, true]);
    expect(tolerant.worstLoading).toBeGreaterThan(1.3);
  });

  test("relieves one station of a mesh by a bigger bank at the other", async () => {
    const study = small({ mw: [24, 24, 24], hubMva: 17, lineMva: 52, storage: undefined, search: { margin: 0 } });
    study.network.transformers.push({ ...study.network.transformers[0], to: "far" });

    const result = await planGrid(study);
    expect(result).toMatchObject({ feasible: true, upgrades: [{ station: "bus far" }] });
    expect(result.problemsBefore.map(({ at }) => at)).toContain("bus hub");
  });

  test.each(["eql-hg", "q-learning", "pso"])("by %s passes, and a seed reproduces it", async (solver) => {
    const options = { mw: [26, 22, 22], hubMva: 52, search: { episodes: 100 } };
    const [first, second] = [await plan(options, { solver, seed: 3 }), await plan(options, { solver, seed: 3 })];
    expect(first).toMatchObject({
      feasible: true,
      solver,
      searchCost: second.searchCost,
      evaluations: second.evaluations,
    });
    expect(first.searchCost).toBeGreaterThanOrEqual(first.lowerBound - 1e-6);
  });
});

describe("the AC year on random meshes", () => {
  const meshes = scratch({ "profiles.csv": meshProfiles() });
  const check = async (input, limits = input.limits) => {
    const { study } = await readGridStudy({ ...input, limits });
    return checkPlan(study, [], []);
  };

  test.each([false, true])(
    "the screen finds a voltage that only one outage in one step breaks (taps: %s)",
    async (taps) => {
      // In the last three, the worst voltage is not in the step in which the lost branch carries most.
      for (const seed of [1, 2, 3, 95, 119, 127, 143]) {
        const input = meshStudy(meshes, seed, { taps });
        const { minVm, maxVm } = (await check(input, { minVm: 0.5, maxVm: 1.5, everyOutageHour: true })).verdict;
        const { problems } = (await check(input, { minVm: minVm + 1e-3, maxVm: maxVm - 1e-3 })).verdict;
        expect(problems.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["undervoltage", "overvoltage"]));
      }
    },
  );

  test("a check that builds on an earlier one equals one that solves every step", async () => {
    for (let seed = 0; seed < 4; seed++) {
      const { study } = await readGridStudy(meshStudy(meshes, seed, { taps: true }));
      const random = seededRandom(seed);
      const scheduled = () =>
        study.stations.slice(0, 2).map(({ bus }) => ({
          measure: { bus },
          mw: Float64Array.from({ length: 336 }, () => (random.uniform() < 0.05 ? 20 * (random.uniform() - 0.5) : 0)),
        }));
      const [earlier, schedules] = [checkPlan(study, [], scheduled()), scheduled()];
      const [fresh, built] = [[], [earlier.intacts]].map((it) => checkPlan(study, [], schedules, [], it).verdict);
      expect(built.taps).toEqual(fresh.taps);
      expect(built.problems.map(({ steps }) => steps)).toEqual(fresh.problems.map(({ steps }) => steps));
      for (const key of ["lossCost", "worstLoading", "minVm", "maxVm"])
        expect(built[key] / fresh[key]).toBeCloseTo(1, 6);
    }
  });

  test("areas solved apart give the whole network's voltages and losses", async () => {
    const counts = [];
    for (let seed = 0; seed < 12; seed++) {
      const { intact, verdict } = await check(meshStudy(meshes, seed, { taps: true }), { outages: false });
      const { network, series, vm, areas } = intact.year;
      let worst = 0;
      const onStep = (flow, t) => {
        for (const [i, value] of flow.vm().entries()) worst = Math.max(worst, Math.abs(value - vm[i][t]));
      };
      const whole = solveSeries(network, series, { regulate: true, onStep });
      expect(worst).toBeLessThan(1e-6);
      expect(verdict.lossMwh / ((whole.lossMwh * 8760) / 336)).toBeCloseTo(1, 6);
      counts.push(areas.length);
    }
    expect(Math.max(...counts)).toBeGreaterThan(1);
  });
});

test("the files of --out let a plain power flow confirm the plan", async () => {
  const out = scratch();
  const result = await plan({ mw: [26, 22, 22], lineMva: 66 }, { out });
  expect(result.storage.length).toBeGreaterThan(0);
  const network = await readNetwork(join(out, "reinforced.m"));
  const columns = ["injections.csv", "storage-schedules.csv"].flatMap((name) => columnsOf(join(out, name)));
  const numbers = readFileSync(join(out, "bus-numbers.csv"), "utf8").split("\n");
  const numberOf = Object.fromEntries(numbers.map((line) => line.split(",").reverse()));
  const flow = new PowerFlow(network);
  const targets = { load_mw: "loadMw", load_mvar: "loadMvar", storage_mw: "generationMw" };
  let [lossMwh, worst] = [0, 0];
  for (let t = 0; t < 336; t++) {
    for (const { name, values } of columns) {
      const [, bus, what] = /^(.+?)_(.*)$/.exec(name);
      flow.injections[targets[what]][busIndex(network, numberOf[bus])] = values[t];
    }
    expect(flow.solve()).toBe(true);
    // MATPOWER holds iron losses as bus shunts.
    const ironMw = network.shunts.reduce((mw, { bus, gMw }) => mw + gMw * flow.vm()[busIndex(network, bus)] ** 2, 0);
    lossMwh += ((flow.lossMw() + ironMw) * 8760) / 336;
    worst = Math.max(worst, ...analyseOutages(flow).map(({ maxLoading }) => maxLoading));
  }
  expect(worst).toBeLessThanOrEqual(1);
  expect(worst).toBeGreaterThan(0.9);
  expect(lossMwh / result.lossMwh).toBeCloseTo(1, 5);
});

test("the knee is the point farthest below the chord, among those not beaten", () => {
  const points = [
    [0, 10],
    [1, 4],
    [2, 5],
    [5, 2],
    [10, 1],
  ].map(([annualCost, voltageDeviation]) => ({ annualCost, voltageDeviation }));
  expect(paretoFront(points).map(({ annualCost, knee }) => [annualCost, knee])).toEqual([
    [0, false],
    [1, true],
    [5, false],
    [10, false],
  ]);
});

test("compare gives one result on any number of threads, and a report that draws", async () => {
  const file = studyFile(small({ mw: [26, 22, 22], hubMva: 52, search: { episodes: 40 } }));
  const out = scratch();
  const [one, two] = ["1", "2"].map((workers) =>
    headroom("grid", "compare", file, "--runs", "3", "--workers", workers, "--json", "--out", out).json(),
  );
  const untimed = (result) => JSON.stringify(result, (key, value) => (/seconds/i.test(key) ? undefined : value));
  expect(untimed(one)).toBe(untimed(two));
  expect(one.solvers.map(({ runs }) => runs)).toEqual([3, 3, 3, 1, 1]);
  expect(one.front.length).toBeGreaterThan(1);
  const costs = one.sensitivity.storageCost.map(({ annualCost }) => annualCost);
  expect(costs.at(-1)).toBeGreaterThan(costs[0]);
  if (!chromiumPath) return;
  await withReport(join(out, "report.html"), async (page, faults) => {
    expect(await page.locator("figure svg").count()).toBe(7);
    expect(faults).toEqual([]);
  });
}, 60_000);

test("the example of init is planned within 1% of its bound", () => {
  const { study } = headroom("init", "grid", join(scratch(), "new"), "--json").json();
  const result = headroom("grid", "plan", study, "--solver", "eql-hg", "--json").json();
  expect(result).toMatchObject({ feasible: true, needsReinforcement: true, warnings: [] });
  expect(result.stations).toHaveLength(39);
  expect(result.gap ?? 1).toBeLessThan(0.01);
  expect(result.lowerBound).toBeGreaterThan(0.99 * result.annualCost);
  // The AC year of 2025 overloads the stations of buses 26, 27 and 30 by 0.1 to 1.2%.
  const first = result.upgrades.filter(({ firstNeededYear }) => firstNeededYear === 2025).map(({ bus }) => bus);
  expect(first).toEqual(expect.arrayContaining(["26-10", "27-10", "30-10"]));
}, 60_000);

test.each([
  [{ loads: [{ bus: "nowhere", profile: "flat", mw: 1 }] }, /study:\d+: The network has no bus nowhere/],
  [{ loads: [] }, /No load has a profile/],
  [{ profiles: undefined }, /no table to take this column from/],
  [{ transformers: [{ kv: 110, mva: 40, ukPercent: 10 }] }, /has no price/],
  [{ storage: { ...dear, energyStepMwh: 0.001 } }, /over 200 sizes/],
  [{ stations: [{ bus: "far", maxReverseMw: 1 }] }, /has no transformers/],
  [{ growth: { load: 3 } }, /load/],
])("bad input %# is explained", async (change, message) => {
  await expect(plan(change)).rejects.toThrow(message);
});
