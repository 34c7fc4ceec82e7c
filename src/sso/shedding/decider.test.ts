import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { example, GRID, radialSolver, ringStudy, twoLines } from "../../../test/support/sso.js";
import { readSystem } from "../../formats/sso/study.js";
import { seededRandom } from "../../numerics/random.js";
import { ModeSolver } from "../modes/solver.js";
import { Decider } from "./decider.js";
import { Emergency } from "./emergency.js";
import { estimateScenario } from "./estimate.js";
import { measure } from "./measurement.js";
import { ReturnDifference } from "./return-difference.js";
import { exhaustiveCure, search, trim } from "./search.js";

const study = await readSystem(example("study.yaml"));
// These events are drawn from the model itself. `margins.test.ts` has those of plants that differ from it.
const system = { ...study, shedding: { ...study.shedding, parameterSpread: 0 } };
const solver = new ModeSolver(system);
const decider = new Decider(solver);
const TRIP = { ...system.normal, linesOut: ["25-26"] };
const DEGREE = Math.PI / 180;

const measured = (scenario = TRIP, seed = 1, on = solver) => measure(on, on.solve(scenario), seededRandom(seed));
const withRules = (rules, adviser) =>
  new Decider(new ModeSolver({ ...system, shedding: { ...system.shedding, ...rules } }), adviser);
const mapped = (columns, pattern, change) =>
  Object.fromEntries(
    Object.entries(columns).map(([name, values]) => [name, pattern.test(name) ? values.map(change) : values]),
  );

function pointAfter(scenario, { actions }, on = solver) {
  const shed = (f) => actions.find(({ farm }) => farm === on.system.farms[f].name)?.turbines ?? 0;
  return on.solve({ ...scenario, turbines: scenario.turbines.map((count, f) => count - shed(f)) });
}
const sigmaAfter = (scenario, decision, on = solver) => on.modes(pointAfter(scenario, decision, on)).modes[0].sigma;

const between = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((it) => it / 100);
const nine = (item) => fc.array(item, { minLength: 9, maxLength: 9 });
const anyScenario = fc.record({
  linesOut: fc.constantFrom(...system.catalogue.outages, ["10-13"], ["3-18"], ["5-6"], ["4-5", "26-27"]),
  compensation: fc.record({ "4-5": between(0.5, 0.7), "17-27": between(0.4, 0.5) }),
  turbines: nine(fc.integer({ min: 180, max: 420 })),
  windMs: nine(between(6, 12)),
});

describe("from a sound measurement", () => {
  test("the scenario is worked out, and the order cures the true one with few more turbines than the optimum", () => {
    const ratios = [];
    const property = fc.property(anyScenario, fc.nat(), (scenario, seed) => {
      const point = solver.solve(scenario);
      fc.pre(typeof point !== "string");
      const decision = decider.decide(measured(scenario, seed));
      expect([...decision.estimate.linesOut].sort()).toEqual([...scenario.linesOut].sort());
      for (const [f, mw] of point.farmMw.entries()) expect(Math.abs(decision.estimate.farmMw[f] - mw)).toBeLessThan(2);
      const truth = new Emergency(solver, point);
      if (decision.status === "stable") return void expect(truth.sigma(truth.nothing)).toBeLessThan(0);
      expect(decision.status).toBe(decision.deadline.inTime ? "cured" : "late");
      expect(sigmaAfter(scenario, decision)).toBeLessThanOrEqual(-0.5);
      expect(decision.lostMw).toBeLessThanOrEqual(1000);
      const best = exhaustiveCure(truth);
      if (best) ratios.push(decision.turbinesShed / truth.turbinesShed(best));
    });
    fc.assert(property, { numRuns: 25, seed: 1 });
    expect(ratios.length).toBeGreaterThan(15);
    expect(ratios.reduce((a, b) => a + b) / ratios.length).toBeLessThan(1.05);
  });

  test("all eigenvalues bear the order out, and it states the power lost", () => {
    const decision = decider.decide(measured());
    const point = pointAfter(TRIP, decision);
    expect(solver.allModes(point)[0].sigma).toBeCloseTo(decision.sigmaAfter, 1);
    expect(decision.actions).toMatchObject([{ bus: 27, turbines: 270 }]);
    expect(decision.lostMw).toBeCloseTo(270 * 1.5 * (9 / 11.5) ** 3, 0);
  });

  test("no sound channel is taken for bad data, also where a capacitor carries little current", () => {
    const random = seededRandom(5);
    for (let k = 0; k < 40; k++) {
      const windMs = TRIP.windMs.map(() => 9.7 + 2 * random.uniform());
      const reading = decider.read(measured({ ...TRIP, linesOut: [k % 2 ? "26-27" : "4-14"], windMs }, k));
      expect(estimateScenario(solver, decider.channels, reading).faults).toEqual([]);
    }
  });

  test("a stable system gets no order", () => {
    expect(decider.decide(measured(system.normal))).toMatchObject({
      status: "stable",
      source: "none",
      actions: [],
      confident: true,
    });
  });

  test("a bypassed capacitor, one on another line, an empty farm and a calm are all seen", () => {
    const scenario = {
      ...TRIP,
      compensation: { "17-27": 0.5, "16-19": 0.4 },
      turbines: TRIP.turbines.with(2, 0),
      windMs: TRIP.windMs.with(4, 0).with(0, 15),
    };
    const decision = decider.decide(measured(scenario));
    expect(Object.keys(decision.estimate.compensation).sort()).toEqual(["16-19", "17-27"]);
    expect(decision.estimate.compensation["16-19"]).toBeCloseTo(0.4, 2);
    expect(decision.status).toBe("cured");
    expect(sigmaAfter(scenario, decision)).toBeLessThanOrEqual(-0.5);
  });

  test("within a tight loss of infeed nothing cures, and the best allowed order is given", () => {
    const decision = withRules({ maxLossMw: 100 }).decide(measured());
    expect(decision).toMatchObject({ status: "incurable", confident: false, source: "search" });
    expect(decision.lostMw).toBeLessThanOrEqual(100);
    const rival = sigmaAfter(TRIP, { actions: [{ farm: "WF9", turbines: 120 }] });
    expect(sigmaAfter(TRIP, decision)).toBeLessThan(rival + 0.06);
  });

  test("noisier frames widen the margin", () => {
    const noisy = decider.decide(measure(solver, solver.solve(TRIP), seededRandom(1), 8));
    expect(noisy.margin).toBeGreaterThan(4 * decider.decide(measured()).margin);
    expect(sigmaAfter(TRIP, noisy)).toBeLessThanOrEqual(-0.5);
  });

  test("other systems are decided too: a ring with two farms at one node, and a radial line", async () => {
    const ring = new ModeSolver(await readSystem(ringStudy()));
    for (const [on, linesOut] of [
      [ring, ["d-e"]],
      [ring, ["f-a"]],
      [await radialSolver(), []],
    ]) {
      const scenario = { ...on.system.normal, linesOut };
      const decision = new Decider(on).decide(measured(scenario, 1, on));
      expect(decision).toMatchObject({ status: "cured", estimate: { linesOut } });
      expect(on.modes(pointAfter(scenario, decision, on)).modes.every(({ sigma }) => sigma <= -0.5)).toBe(true);
    }
  });
});

describe("with loads and generators unlike the study's", () => {
  const random = seededRandom(5);
  const off = (spread) => 1 + spread * random.normal();
  const { network } = system;
  const hour = new ModeSolver({
    ...system,
    network: {
      ...network,
      loads: network.loads.map((it) => ({ ...it, pMw: 0.85 * off(0.03) * it.pMw, qMvar: 0.85 * off(0.03) * it.qMvar })),
      generators: network.generators.map((it) => ({ ...it, pMw: 0.85 * off(0.1) * it.pMw, vm: off(0.01) * it.vm })),
    },
  });

  test.each(system.catalogue.outages.slice(0, 5))("the order for %s cures the grid as it is", (line) => {
    const scenario = { ...TRIP, linesOut: [line] };
    const decision = decider.decide(measured(scenario, 1, hour));
    expect(decision).toMatchObject({ status: line === "26-27" ? "late" : "cured", faults: [] });
    expect(sigmaAfter(scenario, decision, hour)).toBeLessThanOrEqual(-0.5);
    expect(Math.abs(sigmaAfter(scenario, decision, hour) - decision.sigmaAfter)).toBeLessThan(decision.margin);
  });

  test("a bad channel is still named, and the next decision starts from the study again", () => {
    const columns = mapped(measured(TRIP, 1, hour), /^im_16-19$/, (x) => 1.1 * x);
    expect(decider.decide(columns).faults).toEqual([{ channel: "im_16-19", problem: "inconsistent" }]);
    const fresh = new ModeSolver(system);
    expect(solver.modes(solver.solve(TRIP)).modes[0].sigma).toBeCloseTo(
      fresh.modes(fresh.solve(TRIP)).modes[0].sigma,
      4,
    );
  });
});

describe("the same order comes", () => {
  const columns = measured();
  const wave = (t) => Math.exp((7 * t) / 240) * Math.sin((2 * Math.PI * 38.8 * t) / 240 + 1);
  const rotating = () => {
    const random = seededRandom(4);
    const ridden = { ...columns };
    for (const name of Object.keys(columns).filter((it) => /^[vi]m/.test(it) && columns[it][0] > 0)) {
      const [angle, size, phase] = [name.replace("m_", "a_"), name[0] === "v" ? 0.01 : 0.2, 7 * random.uniform()];
      const axis = (f) => (m, t) =>
        m * f(columns[angle][t] * DEGREE) + size * Math.exp(t / 34) * f(phase - (2 * Math.PI * 38.8 * t) / 240);
      const [re, im] = [Math.cos, Math.sin].map((f) => columns[name].map(axis(f)));
      ridden[name] = re.map((x, t) => Math.hypot(x, im[t]));
      ridden[angle] = re.map((x, t) => Math.atan2(im[t], x) / DEGREE);
    }
    return ridden;
  };
  test.each(
    Object.entries({
      "with a growing oscillation on the magnitudes": () =>
        mapped(columns, /^[vi]m/, (x, t) => x * (1 + 0.02 * wave(t))),
      "with one that turns about each phasor": rotating,
      "from a reference that turns through ±180°": () =>
        mapped(columns, /^[vi]a/, (x, t) => ((x + 530 + t) % 360) - 180),
      "from one bus as the reference": () => mapped(columns, /^[vi]a/, (x, t) => x - columns.va_31[t]),
      "with four decimals": () => mapped(columns, /./, (x) => Number(x.toFixed(4))),
      "with no noise": () => measure(solver, solver.solve(TRIP), seededRandom(1), 0),
      "with a frame dropped": () => mapped(columns, /^[vi]/, (x, t) => (t === 9 ? Number.NaN : x)),
      "with no angle on the open line": () => mapped(columns, /^ia_25-26/, () => Number.NaN),
      "with capitals, and rows and columns reversed": () =>
        Object.fromEntries(
          Object.entries(columns)
            .map(([name, values]) => [name.toUpperCase(), [...values].reverse()])
            .reverse(),
        ),
    }),
  )("%s", (name, make) => {
    expect(decider.decide(make())).toMatchObject({
      // These two swings are already so large that protection is about to operate.
      ...(/growing|about each/.test(name)
        ? { status: "late", askedBy: "both" }
        : { status: "cured", askedBy: "model" }),
      faults: [],
      actions: [{ bus: 27, turbines: 270 }],
    });
  });
});

describe("a bad channel is named", () => {
  const columns = measured();
  const random = seededRandom(2);
  test.each([
    ["vm_16", "missing", () => Number.NaN],
    ["im_25-26", "missing", () => Number.NaN],
    ["turbines_27", "missing", () => Number.NaN],
    ["va_16", "frozen", () => columns.va_16[0]],
    ["im_17-27", "frozen", (x, t) => (t < 10 ? x : columns["im_17-27"][10])],
  ])("%s %s still gives the order", (channel, problem, change) => {
    const decision = decider.decide(mapped(columns, new RegExp(`^${channel}$`), change));
    expect(decision).toMatchObject({
      status: "cured",
      faults: [{ channel, problem }],
      estimate: { linesOut: ["25-26"] },
    });
    expect(decision.actions).toMatchObject([{ bus: 27 }]);
    expect(decision.turbinesShed).toBeGreaterThanOrEqual(270);
  });

  test.each([
    ["vm_4", "inconsistent", (x) => 1.01 * x],
    ["vm_4", "inconsistent", () => 0],
    ["im_3-4", "inconsistent", () => 0],
    ["ia_16-19", "inconsistent", (x) => x + 180],
    ["im_16-19", "inconsistent", (x) => x * (1 + 0.2 * random.normal())],
    ["turbines_5", "inconsistent", () => 100],
    ["turbines_5", "inconsistent", () => -3],
  ])("%s %s gives none", (channel, problem, change) => {
    const decision = decider.decide(mapped(columns, new RegExp(`^${channel}$`), change));
    expect(decision).toMatchObject({ status: "doubtful", confident: false, source: "none", actions: [] });
    expect(decision.faults).toEqual([{ channel, problem }]);
    expect(decision.warnings[0]).toContain(channel);
    expect(decision.provisional.actions).toMatchObject([{ bus: 27 }]);
  });

  test("a dead channel is not taken for an outage that would split the grid", () => {
    const dead = mapped(measured({ ...TRIP, linesOut: ["6-11"] }), /^i._13-14/, () => 0);
    expect(decider.decide(dead)).toMatchObject({ faults: [{ channel: "im_13-14" }], estimate: { linesOut: ["6-11"] } });
  });

  test("a frozen feed, or angles in radians, give no order", () => {
    const still = Object.entries(columns).map(([name, x]) => [name, name === "time_s" ? x : x.map(() => x[0])]);
    const frozen = decider.decide(Object.fromEntries(still));
    expect(frozen.faults).toContainEqual({ channel: "vm_1", problem: "frozen" });
    const radians = decider.decide(mapped(columns, /^[vi]a/, (x) => x * DEGREE));
    for (const decision of [frozen, radians]) expect(decision).toMatchObject({ status: "doubtful", actions: [] });
  });

  test("no damage gives a crash, a NaN or a confident order that fails", () => {
    const names = Object.keys(columns).slice(1);
    const value = fc.oneof(fc.double(), fc.constantFrom(0, -1, 1e8, Number.NaN));
    const damage = fc.tuple(fc.constantFrom(...names), fc.nat(23), fc.nat(24), value);
    const property = fc.property(fc.array(damage, { minLength: 1, maxLength: 4 }), (damages) => {
      const damaged = { ...columns };
      for (const [name, from, count, x] of damages) damaged[name] = damaged[name].slice().fill(x, from, from + count);
      const decision = decider.decide(damaged);
      expect(JSON.parse(JSON.stringify(decision))).toEqual(decision);
      if (decision.confident) expect(sigmaAfter(TRIP, decision)).toBeLessThanOrEqual(-0.5);
    });
    fc.assert(property, { numRuns: 30, seed: 3 });
  });
});

describe("an agent's order", () => {
  const adviser = (mmd, parts) => ({ threshold: 0.2, mmd: () => mmd, propose: () => parts });
  const order = (changes) => Object.assign(new Array(9).fill(0), changes);
  test.each([
    ["is trimmed", 0.1, order({ 0: 3, 8: 10 }), { source: "agent", agent: "confirmed", trimmed: 150 }],
    ["is moved where that saves turbines", 0.1, order({ 5: 10, 7: 10, 8: 7 }), { agent: "confirmed" }],
    ["gives way when it fails", 0.1, order({ 0: 10 }), { source: "search", agent: "unconfirmed" }],
    ["gives way when it loses too much", 0.1, new Array(9).fill(10), { source: "search", agent: "unconfirmed" }],
    ["is not asked for past the gate", 0.3, order({ 8: 9 }), { source: "search", agent: "unfamiliar" }],
  ])("%s", (_, mmd, parts, expected) => {
    const decision = withRules({}, adviser(mmd, parts)).decide(measured());
    expect(decision).toMatchObject({ ...expected, mmd, actions: [{ bus: 27, turbines: 270 }] });
  });
});

describe("with one PMU", () => {
  test.each([
    ["farm", /./, 0.5, 8],
    ["farm", /^(time|turbines|i)/, 0.5, 8],
    ["end", /./, 0.7, 6],
  ])("at %s, with channels %s, a radial line gets its order", async (bus, kept, line, wind) => {
    const radial = new ModeSolver(await readSystem(example("radial.yaml")));
    const point = radial.solve({ ...radial.system.normal, compensation: { line }, windMs: [wind] });
    const columns = Object.entries(measure(radial, point, seededRandom(1), 1, new Set([bus])));
    const decision = new Decider(radial).decide(Object.fromEntries(columns.filter(([name]) => kept.test(name))));
    expect(decision).toMatchObject({ status: "cured", turbinesShed: 50 });
    expect(decision.estimate.windMs[0]).toBeCloseTo(wind, 0);
    expect(decision.estimate.compensation.line).toBeCloseTo(line, 1);
  });

  test("far from a plant, the outage that makes it oscillate is kept among more than can be fitted", async () => {
    const line = (id, from, xPu) => ({ id, from, to: "grid", xPu, rPu: xPu / 10 });
    const remote = Array.from({ length: 30 }, (_, k) => line(`remote ${k}`, "town", 0.3));
    const network = {
      buses: ["solar", "grid", "town", "end"].map((id) => ({ id, kv: 230 })),
      lines: [...remote, line("spur", "end", 0.1), line("detour", "solar", 0.28), line("direct", "solar", 0.15)],
      loads: [{ bus: "end", pMw: 20, qMvar: 5 }],
      generators: [{ ...GRID, vm: 1 }],
    };
    const plants = [{ bus: "solar", kind: "grid-following", units: 120, unitMva: 2.5, pu: 1, parameters: { vm: 1 } }];
    const weak = new ModeSolver(await readSystem(twoLines({ compensation: {}, farms: [], plants }, network)));
    const point = weak.solve({ ...weak.system.normal, linesOut: ["direct"] });
    expect(weak.modes(point).modes[0].sigma).toBeGreaterThan(0);
    for (const seed of [1, 2, 3]) {
      const decision = new Decider(weak).decide(measure(weak, point, seededRandom(seed), 1, new Set(["end"])));
      expect(decision).toMatchObject({ status: "doubtful", alternatives: expect.arrayContaining([["direct"]]) });
    }
  });
});

describe("the search", () => {
  test("predicts the modes that all eigenvalues give at the same voltages", () => {
    const point = solver.solve({ ...TRIP, linesOut: ["6-11"] });
    const predictor = new ReturnDifference(solver, point, solver.modes(point).modes);
    for (const changes of [{ 1: 0 }, { 0: 120, 8: 30 }, { 1: 0, 2: 60, 3: 150, 7: 0 }]) {
      const units = Object.assign([...point.units], changes);
      const all = solver.allModes({ ...point, units });
      for (const { sigma, fDqHz } of predictor.modes(units))
        expect(Math.min(...all.map((it) => Math.hypot(it.sigma - sigma, it.fDqHz - fDqHz)))).toBeLessThan(0.01);
    }
  });

  test("finds what confirming every order in turn finds", () => {
    const quick = new ModeSolver(system, { repeatsInputs: true });
    for (const linesOut of [["6-11"], ["5-6", "6-7"], ["3-4", "13-14"]]) {
      const event = new Emergency(quick, quick.solve({ ...TRIP, linesOut }));
      const best = exhaustiveCure(event, -0.5, Infinity);
      expect(exhaustiveCure(event)).toEqual(best);
      expect(trim(event, best, -0.5)).toEqual(best);
      expect(event.turbinesShed(search(event, -0.5))).toBe(event.turbinesShed(best));
    }
  });

  test("goes to more farms where two are not enough", () => {
    const event = new Emergency(
      solver,
      solver.solve({ ...TRIP, turbines: system.catalogue.turbines[1], linesOut: ["6-11", "25-26"] }),
    );
    expect(exhaustiveCure(event)).toBeUndefined();
    const order = search(event, -0.5);
    expect(event.allows(order)).toBe(true);
    expect(event.sigma(order)).toBeLessThanOrEqual(-0.5);
  });
});
