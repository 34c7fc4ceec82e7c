import { totalOf } from "./costs.js";
import { candidatesOf, KIND_NAMES, kindOf, type Measure } from "./measures/kinds.js";
import { linearise } from "./model/linearise.js";
import type { Found, SearchModel } from "./model/model.js";
import { Decomposition } from "./model/search.js";
import type { TrustRegion } from "./model/trust-region.js";
import { pause } from "./pause.js";
import type { Planner } from "./planner.js";
import type { NotOffered } from "./result.js";
import { beamOptions, type SolvedComponents, solveMilp } from "./solvers/milp.js";
import type { GridStudy } from "./study.js";
import type { Checked } from "./verify.js";

const STAGE = "Estimating the measures that are not on offer";
/** An estimate needs fewer solves of the master than a plan, and rougher ones. */
const ITERATIONS = 12;
const GAP = 0.01;
/** It ends once the saving is known to within this share. */
const ACCURACY = 0.1;

/**
 * The least cost in the model that is linearised around the network without measures, or `present` if that is less. It is
 * infinite if no plan holds, and undefined if the search ended before it knew.
 */
async function estimate(
  planner: Planner,
  study: GridStudy,
  offer: readonly Measure[],
  mustStop: () => boolean,
  present = Infinity,
): Promise<number | undefined> {
  const { baseCase, views, solver, context } = planner;
  await pause(context, STAGE, 0, ITERATIONS);
  const limits = [...linearise(views, offer).values()];
  const decomposition = new Decomposition({ study, baseCase, offer, limits }, solver, {
    multipliers: [],
    conditions: [],
    ceiling: present,
  });
  const solved: SolvedComponents = new Map();
  let [solves, least] = [0, -Infinity];
  const solve = async (model: SearchModel, region?: TrustRegion): Promise<Found> => {
    await pause(context, STAGE, solves++, ITERATIONS);
    const found = await solveMilp(
      model,
      { ...beamOptions(study), region, gap: GAP, timeLimit: study.search.maxSeconds },
      solved,
    );
    if (!region) least = found.bound ?? least;
    return found;
  };
  const { found, isUnfinished } = await decomposition.converge(solve, mustStop, {
    most: ITERATIONS,
    isEnough: (best, { bound = -Infinity }) =>
      bound >= present ||
      (best < Infinity && best - bound <= (present < Infinity ? ACCURACY * (present - best) : GAP * Math.abs(best))),
  });
  if (isUnfinished) return least >= present ? present : undefined;
  return Math.min(present, found.violation > 0 ? Infinity : found.cost);
}

/**
 * For each kind of measure that the study does not offer, what offering it would save. The plan's batteries may stay or
 * go, but are not sized anew, and no AC year checks the outcome. A kind whose estimate does not converge is left out.
 */
export async function notOfferedIn(planner: Planner, { plan, costs, verdict }: Checked): Promise<NotOffered[]> {
  const { study, diagnosis } = planner;
  const kinds = KIND_NAMES.filter((kind) => !kindOf({ kind }).isOffered(study));
  const kept = planner.offer.filter((it) => kindOf(it).operation?.standing !== false || plan.includes(it));
  const isFeasible = verdict.problems.length === 0;
  const found: NotOffered[] = [];
  const mustStop = planner.startClock();
  let present: number | undefined;
  for (const kind of diagnosis.violated.length > 0 ? kinds : []) {
    if (mustStop()) break;
    const assumed = kindOf({ kind }).assume(
      study,
      diagnosis.violated.map(({ limit }) => limit),
    );
    const more = assumed ? candidatesOf(kind, assumed.study, diagnosis) : [];
    // Both sides of a saving come from one linearisation, so that its error cancels.
    if (more.length > 0 && isFeasible && present === undefined) {
      const without = (await estimate(planner, study, kept, mustStop)) ?? Infinity;
      present = without < Infinity ? without : totalOf(costs);
    }
    const cost =
      assumed && more.length > 0
        ? await estimate(planner, assumed.study, [...kept, ...more], mustStop, present)
        : Infinity;
    if (planner.hasTimedOut) break;
    if (cost === undefined) continue;
    found.push({
      kind,
      assumption: more.length > 0 ? (assumed?.assumption ?? null) : null,
      saving: isFeasible ? Math.max(0, (present ?? 0) - cost) : null,
      holdsAt: !isFeasible && cost < Infinity ? cost : null,
    });
  }
  return found;
}
