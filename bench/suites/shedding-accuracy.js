// Orders for fresh events of the example, judged on the true plant: with wrong parameters, few PMUs and other loads.

import { loadDecider } from "../../dist/commands/sso/decide-job.js";
import { inlineContext } from "../../dist/core/context.js";
import { seededRandom } from "../../dist/numerics/random.js";
import { mean } from "../../dist/numerics/vectors.js";
import { ModeSolver } from "../../dist/sso/modes/solver.js";
import { drawScenarios, scenarioOf } from "../../dist/sso/scenarios.js";
import { Decider } from "../../dist/sso/shedding/decider.js";
import { orderOf } from "../../dist/sso/shedding/decision.js";
import { Emergency } from "../../dist/sso/shedding/emergency.js";
import { measure } from "../../dist/sso/shedding/measurement.js";
import { exhaustiveCure, search } from "../../dist/sso/shedding/search.js";

const RATINGS = new Set(["ratedMw", "powerFactor", "ratedWindMs"]);
const PLANTS_AND_CAPACITORS = new Set([4, 5, 7, 8, 16, 17, 18, 26, 27]);
const PLACED = new Set([...PLANTS_AND_CAPACITORS, 2, 10]);

/** The system with each turbine parameter but the ratings drawn within `spread`: for all farms at once, or for each. */
function drawnPlant(system, spread, random, isShared) {
  const draw = (turbine) => {
    const drawn = { ...turbine };
    for (const name in drawn) if (!RATINGS.has(name)) drawn[name] *= 1 + spread * (2 * random.uniform() - 1);
    return drawn;
  };
  const shared = draw(system.farms[0].turbine);
  const farms = system.farms.map((farm) => ({ ...farm, turbine: isShared ? shared : draw(farm.turbine) }));
  return new ModeSolver({ ...system, farms });
}

/** The system at another hour: all load at 80 to 110%, each load 3% off, each generator 10% and its voltage 1%. */
function anotherHour(system, random) {
  const [level, { network }] = [0.8 + 0.3 * random.uniform(), system];
  const off = (spread) => 1 + spread * random.normal();
  const loads = network.loads.map((it) => ({
    ...it,
    pMw: level * off(0.03) * it.pMw,
    qMvar: level * off(0.03) * it.qMvar,
  }));
  const generators = network.generators.map((it) => ({ ...it, pMw: level * off(0.1) * it.pMw, vm: off(0.01) * it.vm }));
  return { ...system, network: { ...network, loads, generators } };
}

/** Events that grow in the true plant. The frames hold no oscillation, so the orders rest on the model and its margins. */
export async function trial({ count, seed, spread, isShared = true, isOtherHour = false, pmus, only = /./ }) {
  const { system, adviser } = (await loadDecider({})).decider;
  const solver = new ModeSolver({ ...system, shedding: { ...system.shedding, parameterSpread: spread } });
  const [chain, searcher, random] = [new Decider(solver, adviser), new Decider(solver), seededRandom(seed)];
  const set = await drawScenarios(system, 2 * count, inlineContext({ seed }));
  const events = [];
  while (events.length < count) {
    const scenario = scenarioOf(set, set.scenarios.splice(random.index(set.scenarios.length), 1)[0]);
    const hour = isOtherHour ? anotherHour(system, random) : system;
    const plant = spread > 0 ? drawnPlant(hour, spread, random, isShared) : solver;
    const point = plant.solve(scenario);
    if (typeof point === "string") continue;
    const truth = new Emergency(plant, point);
    if (truth.sigma(truth.nothing) <= 0) continue;
    const columns = Object.entries(measure(plant, truth.point, random, 1, pmus));
    const measurement = Object.fromEntries(columns.filter(([name]) => only.test(name)));
    const decision = chain.decide(measurement);
    const order = orderOf(truth, decision);
    const fewest = Math.min(
      ...[exhaustiveCure(truth), search(truth, -0.5)].map((it) => (it ? truth.cost(it) : Infinity)),
    );
    const isCured = truth.allows(order) && truth.sigma(order) <= -0.5;
    const isMore = !pmus && decision.turbinesShed > searcher.decide(measurement).turbinesShed;
    events.push({ scenario, decision, isCured, fewest, isMore, sigma: truth.sigma(order) });
  }
  return events;
}

export function summary(events) {
  const share = (test) => `${(100 * mean(events.map((it) => Number(test(it))))).toFixed(1)}%`;
  const cures = events.filter(({ isCured }) => isCured);
  const ratio = mean(cures.map(({ decision, fewest }) => decision.turbinesShed / fewest));
  const total = mean(cures.map(({ decision }) => decision.turbinesShed)) / mean(cures.map(({ fewest }) => fewest));
  return (
    `${share((it) => it.isCured)} damped, ${share((it) => it.sigma > 0)} still grow; ` +
    `${ratio.toFixed(3)}× the fewest turbines (${total.toFixed(3)}× in total); ` +
    `${share((it) => it.decision.status === "late")} late, ${share((it) => it.decision.status === "doubtful")} doubtful; ` +
    `${share((it) => it.isCured && it.decision.status === "cured")} damped and in time; ` +
    `${share((it) => !it.isCured && it.decision.confident)} confident but not damped; ${events.filter((it) => it.isMore).length} shed more than search alone`
  );
}

export const CASES = {
  "parameters within 10%, the same at all farms": { spread: 0.1, count: 500, seeds: [31_415, 27_182, 16_180] },
  "parameters within 10%, drawn for each farm": { spread: 0.1, isShared: false },
  "exact parameters and a spread of 0": { spread: 0 },
  "parameters within 10%, PMUs at the farms and capacitors": { spread: 0.1, pmus: PLANTS_AND_CAPACITORS },
  "the same at another hour": { spread: 0.1, pmus: PLANTS_AND_CAPACITORS, isOtherHour: true, count: 100 },
  "parameters within 10% at another hour, with two more PMUs": {
    spread: 0.1,
    pmus: PLACED,
    isOtherHour: true,
    count: 100,
  },
  "a spread of 0, and only those PMUs' voltages and the capacitors' currents": {
    spread: 0,
    pmus: PLANTS_AND_CAPACITORS,
    only: /^(time|turbines|v)|_(4-5|17-27)$/,
  },
};

export default async function suite() {
  const rows = [];
  for (const [what, { seeds = [31_415], count = 300, ...options }] of Object.entries(CASES)) {
    const events = [];
    for (const seed of seeds) events.push(...(await trial({ ...options, count, seed })));
    rows.push({
      what: `Shedding orders, ${events.length} events: ${what}`,
      ours: summary(events),
      peer: "",
      ratio: "",
    });
  }
  return rows;
}
