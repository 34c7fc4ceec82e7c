import { clamp, sum } from "../numerics/vectors.js";
import { KIND_NAMES, kindOf, planKey } from "./measures/kinds.js";
import { pinnedTo } from "./model/limit.js";
import { Decomposition } from "./model/search.js";
import { pause } from "./pause.js";
import type { Planner } from "./planner.js";
import { beamOptions, type SolvedComponents, solveMilp } from "./solvers/milp.js";
import type { Limits } from "./verify.js";

/**
 * The limits as the last AC years had them. A rating that was last read with other units is far from binding there, and so
 * was only estimated. With the present units it is taken from the year without measures instead.
 */
function lastReadings({ baseLimits, limits, lastRead }: Planner): Limits {
  const readings = new Map([...limits, ...lastRead]);
  for (const base of baseLimits.values()) {
    const last = readings.get(base.key) ?? base;
    const [present, others] = [pinnedTo(base, new Map()), pinnedTo(last, new Map(), true)];
    if (last.capacity === base.capacity || !present || !others) continue;
    readings.set(present.key, present).set(base.key, { ...others, key: base.key });
  }
  return readings;
}

/** The relaxation is solved at most so many times, and no further once it is within `CLOSE` of a checked plan's cost. */
const MAX_SOLVES = 12;
const CLOSE = 0.01;
/** HiGHS solves it once more if the beam search leaves a larger gap than this. */
const CLOSE_ENOUGH = 0.003;
/** On a master with more entries than this, HiGHS would take longer than the whole search. */
const EXACT_ENTRIES = 1200;
/** Its MILP may leave this share of the distance to the checked plan's cost as its own gap, within `MILP_GAPS`. */
const MILP_SHARE = 0.2;
const MILP_GAPS = [1e-3, 1e-2] as const;
/** So many of its solutions get an AC year. Within `NEAR` of a checked plan's cost, only the first does. */
const MAX_READINGS = 3;
const NEAR = 0.05;

/**
 * A cost that no plan of the measures on offer undercuts, however they are operated, as long as the linearisation stays
 * within its stated errors. It is the optimum of the master problem with every cut relaxed, to which the dispatch of its
 * own solutions adds further cuts. Null when no plan can hold every limit, or when the network has steps without a
 * solution, in which no limit is known. `known` is the cost of the best plan that has been checked.
 */
export async function lowerBoundOf(planner: Planner, known = Infinity): Promise<number | null> {
  const { study, baseCase, solver, decomposition, givenUp, baseCheck, context } = planner;
  if (
    givenUp.size > 0 ||
    planner.leavesRestoration ||
    baseCheck.states.some(({ outage, failed }) => !outage && failed.length > 0)
  )
    return null;
  const earlier = { multipliers: decomposition.multipliers, conditions: [], ceiling: decomposition.master.ceiling };
  const basis = planner.basisOf(lastReadings(planner));
  const relaxation = new Decomposition({ ...basis, relaxed: true }, solver, earlier);
  const { master } = relaxation;
  // The search's cuts are for one feeder each, so the checked plans give the first that span them.
  if (decomposition.master.zones.length > master.zones.length)
    for (const plan of planner.plansThatHold()) relaxation.costOf(plan);
  const forLosses = sum(KIND_NAMES.map((kind) => kindOf({ kind }).operation?.lossSaving?.({ study, baseCase }) ?? 0));
  const solved: SolvedComponents = new Map();
  const [tried, read] = [new Set<string>(), new Set<string>()];
  const [beam, timeLimit] = [beamOptions(study), study.search.maxSeconds];
  let [best, least] = [-Infinity, Infinity];
  for (let solves = 1; ; solves++) {
    await pause(context, "Bounding the cost", solves - 1, MAX_SOLVES);
    const model = master.model();
    const gap = clamp((MILP_SHARE * (known - best)) / Math.abs(known) || 0, ...MILP_GAPS);
    const { bound, cost, plan: selection } = await solveMilp(model, { ...beam, gap, timeLimit }, solved);
    if (bound === undefined || !Number.isFinite(bound)) return null;
    [best, least] = [Math.max(best, bound), cost];
    const plan = master.planOf(master.optionsAt(model, selection));
    // Where the allowance for losses outweighs the rest of the gap, further cuts would not show.
    const isClose = known - best < forLosses / 4 || best >= known - CLOSE * Math.abs(known);
    if (isClose || solves === MAX_SOLVES) break;
    if (tried.has(planKey(plan))) {
      // Only the allowances let this plan pass, and they vanish in a reading of its own AC year.
      const readings = best >= known - NEAR * Math.abs(known) ? 1 : MAX_READINGS;
      if (planner.verificationOf(plan)?.holds || read.has(planKey(plan)) || read.size >= readings) break;
      read.add(planKey(plan));
      relaxation.addReadings(planner.violatedBy(plan), `reading ${read.size}`);
    }
    tried.add(planKey(plan));
    relaxation.costOf(plan);
  }
  // The beam search's bound is little more than that of an LP relaxation.
  if (beam.beamGap && master.entries() <= EXACT_ENTRIES && least - best > CLOSE_ENOUGH * Math.abs(least))
    best = Math.max(best, (await solveMilp(master.model(), { timeLimit })).bound ?? best);
  return best - forLosses;
}
