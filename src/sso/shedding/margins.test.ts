import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { example } from "../../../test/support/sso.js";
import { readMeasurement } from "../../formats/sso/measurement.js";
import { readSystem } from "../../formats/sso/study.js";
import { seededRandom } from "../../numerics/random.js";
import { decisionAnswer } from "../../report/sso/decision-text.js";
import { ModeSolver } from "../modes/solver.js";
import { simulate } from "../simulate.js";
import { deadlineOf } from "./deadline.js";
import { Decider } from "./decider.js";
import { orderOf } from "./decision.js";
import { Emergency } from "./emergency.js";
import { measure } from "./measurement.js";
import { chanceBeyond } from "./risk.js";
import { NO_ERRORS, Sensitivity } from "./sensitivity.js";

const system = await readSystem(example("study.yaml"));
const solver = new ModeSolver(system);
const decider = new Decider(solver);
const trip = (...linesOut) => ({ ...system.normal, linesOut });
const plantWith = (changes) =>
  new ModeSolver({ ...system, farms: system.farms.map((it) => ({ ...it, turbine: { ...it.turbine, ...changes } })) });
const worst = (on, scenario) => on.modes(on.solve(scenario)).modes[0];
const frames = (on, scenario, pmus) => measure(on, on.solve(scenario), seededRandom(1), 1, pmus);

/** The true state after a decision's order, and its σ. */
function outcome(on, scenario, decision) {
  const truth = new Emergency(on, on.solve(scenario));
  const order = orderOf(truth, decision);
  return { sigma: truth.sigma(order), scenario: { ...scenario, turbines: truth.online(order) } };
}

/** Frames whose magnitudes swing as the least damped mode does. */
function swinging(on, scenario, pmus) {
  const { sigma, fDqHz } = worst(on, scenario);
  const wave = (t, k) => 0.002 * Math.exp(sigma * t) * Math.cos(2 * Math.PI * fDqHz * t + k);
  return Object.fromEntries(
    Object.entries(frames(on, scenario, pmus)).map(([name, values], k) => [
      name,
      /^[vi]m/.test(name) ? values.map((x, t) => x * (1 + (name[0] === "i" ? 10 : 1) * wave(t / 240, k))) : values,
    ]),
  );
}

describe("a plant that differs from the model", () => {
  test("moves σ as the sensitivities say", () => {
    const point = solver.solve(trip("25-26"));
    const [mode] = solver.modes(point).modes;
    const errors = {
      inputs: system.farms.map(() => 0),
      capacitors: new Map([...point.topology.compensation.keys()].map((k) => [k, 0.001])),
    };
    const of = (given) =>
      new Sensitivity(solver, point, given, true).of(solver.shape(point, mode), point, solver.sizes(point));
    const { turbine } = system.farms[0];
    const slopes = ["XT", "Xls", "Xlr", "Kpr", "Kir", "Xm", "speedPerMs", "RT", "Kpo", "Kio"].map(
      (name) => (worst(plantWith({ [name]: 1.01 * turbine[name] }), trip("25-26")).sigma - mode.sigma) / 0.01,
    );
    expect(of(NO_ERRORS).perSpread / Math.hypot(...slopes)).toBeCloseTo(1, 1);
    const moved = worst(solver, { ...trip("25-26"), compensation: { "4-5": 0.6, "17-27": 0.5005 } });
    expect(of(errors).standardError / Math.abs(moved.sigma - mode.sigma)).toBeCloseTo(1, 0);
  });

  test("is cured with any one parameter at the end of the spread", () => {
    const plants = [{ XT: 0.126 }, { Kpr: 0.22 }, { Xlr: 0.0896 }].map(plantWith);
    for (const linesOut of system.catalogue.outages.slice(2)) {
      const decision = decider.decide(frames(solver, trip(...linesOut)));
      for (const plant of plants) expect(outcome(plant, trip(...linesOut), decision).sigma).toBeLessThanOrEqual(-0.5);
    }
  });

  test.each([
    ["speedPerMs", ["6-11"], 0.7, [6.64, 6.37, 6.8, 8.03, 7.28, 7.79, 7.83, 7.83, 6.99]],
    ["minSpeed", ["5-6", "7-8"], 0.65, [7.2, 7.3, 8.25, 6.28, 6.91, 7.47, 7.61, 6.63, 8.13]],
  ])("is allowed for in %s when only some farms are at their lowest speed", (name, linesOut, share, windMs) => {
    const scenario = { ...trip(...linesOut), compensation: { "4-5": share, "17-27": 1.1 - share }, windMs };
    const decision = decider.decide(frames(solver, scenario));
    const { sigma } = outcome(plantWith({ [name]: 1.1 * system.farms[0].turbine[name] }), scenario, decision);
    expect(sigma - decision.sigmaAfter).toBeGreaterThan(0.5);
    expect(sigma - decision.sigmaAfter).toBeLessThan(decision.margin);
  });

  test("in several parameters at once may not be cured, and the decision states the chance", () => {
    const decision = decider.decide(frames(solver, trip("25-26")));
    expect(decision.failureChance).toBeGreaterThan(0);
    expect(decision.failureChance).toBeLessThan(0.05);
    expect(decisionAnswer(decision)).toMatch(/in the model\..*needs a second order is (about|under) [\d.]+%/);
    expect(decision.notAssessed).toContainEqual(expect.stringContaining("several parameters"));

    const random = seededRandom(5);
    for (const effects of [new Array(12).fill(1), [3, 1, 1, 1, 1, 1, 1, 1, 1]]) {
      const ofParameters = Math.hypot(...effects);
      let beyond = 0;
      for (let k = 0; k < 40_000; k++)
        if (effects.reduce((rise, it) => rise + it * (2 * random.uniform() - 1), 0) > ofParameters) beyond++;
      const chance = chanceBeyond({ margin: ofParameters, ofParameters, dominance: effects[0] / ofParameters }, 0);
      expect(chance / (beyond / 40_000)).toBeCloseTo(1, 0.6);
    }
  });

  test("by more than that is cured once its growth is measured", () => {
    const [plant, scenario] = [plantWith({ XT: 0.1, Kpr: 0.24 }), { ...trip("2-3"), windMs: new Array(9).fill(11) }];
    const [quiet, seen] = [frames(plant, scenario), swinging(plant, scenario)].map((it) => decider.decide(it));
    expect([quiet.askedBy, seen.askedBy]).toEqual(["model", "both"]);
    expect(decisionAnswer(quiet)).toContain("The model alone asks for it");
    expect(outcome(plant, scenario, quiet).sigma).toBeGreaterThan(-0.5);
    expect(outcome(plant, scenario, seen).sigma).toBeLessThanOrEqual(-0.5);
    expect(seen.correction).toBeGreaterThan(system.shedding.parameterSpread);
    expect(seen.failureChance).toBeNull();
  });

  test("gets no chance of failure that the measurement or an earlier order has overtaken, or that no spread stands behind", () => {
    const scenario = trip("25-26");
    const measurement = frames(solver, scenario);
    const exact = new Decider(new ModeSolver({ ...system, shedding: { ...system.shedding, parameterSpread: 0 } }));
    for (const decision of [
      decider.decide(swinging(plantWith({ XT: 0.126, Kpr: 0.21 }), scenario)),
      decider.decide(measurement, { previous: { round: 1, turbinesShed: 10, totalLostMw: 5 } }),
      exact.decide(measurement),
    ]) {
      expect(decision).toMatchObject({ status: "cured", failureChance: null });
      expect(decisionAnswer(decision)).not.toContain("chance");
    }
  });

  test("overrules a stable model, and an oscillation that persists gets a larger order", () => {
    const [plant, scenario] = [plantWith({ XT: 0.1, Kpr: 0.24 }), { ...trip(), windMs: new Array(9).fill(11) }];
    expect([solver, plant].map((on) => worst(on, scenario).sigma > 0)).toEqual([false, true]);
    const first = decider.decide(swinging(plant, scenario));
    expect(first).toMatchObject({ status: "alarm", askedBy: "measurement", round: 1 });
    expect(outcome(plant, scenario, first).sigma).toBeLessThanOrEqual(-0.5);
    const later = [1, 3].map((round) => decider.decide(swinging(plant, scenario), { previous: { ...first, round } }));
    expect(later[0].totalLostMw).toBeCloseTo(first.lostMw + later[0].lostMw);
    expect(later[0].turbinesShed).toBeGreaterThan(first.turbinesShed);
    expect(later[1].turbinesShed).toBeGreaterThan(later[0].turbinesShed);
  });
});

describe("the deadline", () => {
  const run = (scenario, durationS, shedding) => {
    const plan = { durationS, eventS: 0.001, linesOut: scenario.linesOut, limitPu: 0.5, lines: [], shedding };
    return simulate(solver, solver.solve({ ...scenario, linesOut: [] }), plan).protection;
  };

  test.each([
    [["26-27"], "late"],
    [["5-6", "7-8"], "cured"],
  ])("of %s is that of the simulation", (linesOut, status) => {
    const scenario = trip(...linesOut);
    const decision = decider.decide(frames(solver, scenario));
    const { protectionS, latestS } = decision.deadline;
    expect([decision.status, decision.confident]).toEqual([status, status === "cured"]);
    expect(protectionS / run(scenario, 0.4).atS).toBeCloseTo(1, 1);
    expect(
      run(scenario, latestS + 0.1, { atS: latestS, turbines: outcome(solver, scenario, decision).scenario.turbines }),
    ).toBeNull();
  });

  test("is that of the worst state, and unknown where nothing gives the swing's size", () => {
    const at = (wind) => solver.solve({ ...trip("26-27"), windMs: new Array(9).fill(wind) });
    const of = (wind, ...others) => {
      const alternatives = others.map((other) => new Emergency(solver, at(other)));
      return new Emergency(solver, at(wind), Infinity, { alternatives });
    };
    const { nothing } = of(7);
    const protectionS = (event) => deadlineOf(event, nothing, { delayS: 0.1 }).protectionS;
    const earliest = Math.min(protectionS(of(7)), protectionS(of(11)));
    expect([of(7, 11), of(11, 7)].map(protectionS)).toEqual([earliest, earliest].map((it) => expect.closeTo(it, 6)));
    const [mode] = of(7).modes(nothing);
    const measured = { mode, sigma: mode.sigma, voltages: [], isFollowUp: true };
    expect(deadlineOf(of(7), nothing, { delayS: 0.1, measured })).toBeNull();
  });

  test("names a bypass that damps a late event, and a shorter delay is in time", () => {
    const late = decider.decide(frames(solver, trip("26-27")));
    expect(decisionAnswer(late)).toMatch(/^Too late.*bypass the series capacitor on 17-27/);
    expect(solver.allModes(solver.solve({ ...trip("26-27"), compensation: { "4-5": 0.6 } }))[0].sigma).toBeLessThan(
      -0.5,
    );
    expect(decider.decide(frames(solver, trip("26-27")), { delayS: 0.06 }).status).toBe("cured");
  });
});

test("PMUs at the farms alone find the outage, also one that the catalogue lacks", () => {
  const pmus = new Set(system.farms.map(({ bus }) => bus));
  for (const linesOut of [["25-26"], ["5-6", "6-7"], ["16-17", "2-3"], ["10-13"]]) {
    const decision = decider.decide(frames(solver, trip(...linesOut), pmus));
    expect([decision.estimate.linesOut, ...decision.alternatives].map((it) => [...it].sort())).toContainEqual(linesOut);
    expect(outcome(solver, trip(...linesOut), decision).sigma).toBeLessThanOrEqual(-0.5);
  }
  expect(decider.decide(frames(solver, system.normal, pmus)).status).toBe("stable");
  expect(decider.decide(frames(solver, trip("25-26"), new Set([4]))).confident).toBe(false);
});

test("where the PMUs cannot tell an outage from none, a measured oscillation does", () => {
  const { network } = system;
  const random = seededRandom(3);
  const loads = network.loads.map((it) => {
    const share = 0.9 + 0.03 * random.normal();
    return { ...it, pMw: share * it.pMw, qMvar: share * it.qMvar };
  });
  const [hour, scenario] = [new ModeSolver({ ...system, network: { ...network, loads } }), trip("13-14")];
  const pmus = new Set(system.farms.map(({ bus }) => bus));
  expect(decider.decide(frames(hour, scenario, pmus))).toMatchObject({ status: "doubtful", actions: [] });
  const decision = decider.decide(swinging(hour, scenario, pmus));
  expect(decision).toMatchObject({ status: "cured", askedBy: "both" });
  expect([decision.estimate.linesOut, ...decision.alternatives]).toContainEqual(["13-14"]);
  expect(outcome(hour, scenario, decision).sigma).toBeLessThanOrEqual(-0.5);
});

const data = process.env.HEADROOM_REFERENCE_DATA;

describe.skipIf(!data)("conformance", () => {
  test.each([
    ["growing-but-stable", { status: "alarm", askedBy: "measurement", confident: false }],
    ["quiet-but-sheds", { status: "cured", askedBy: "model" }],
    ["one-pmu-lost", { status: "cured", actions: [{ bus: 27 }] }],
  ])("%s", async (name, expected) => {
    expect(decider.decide(await readMeasurement(join(data, `faults/sso/decide-${name}.csv`)))).toMatchObject(expected);
  });

  test.each(["five-bus", "following-compensated", "following-scr1.2", "forming-cure", "fbm-371"])(
    "on %s the verdict is that of all eigenvalues",
    async (name) => {
      const on = new ModeSolver(await readSystem(join(data, `oscillation/devices/${name}.yaml`)));
      const truth = new Emergency(on, on.solve(on.system.normal));
      const decision = new Decider(on).decide(measure(on, truth.point, seededRandom(1)));
      const grows = (point) => on.allModes(point)[0].sigma > 1e-4;
      expect(decision.status === "stable").toBe(!grows(truth.point));
      expect(decision.status).not.toBe("doubtful");
      if (decision.status === "cured") expect(grows(truth.after(orderOf(truth, decision)))).toBe(false);
    },
  );
});
