import type { Tick } from "../../core/context.js";
import {
  addConvexHull,
  type ComplementaryPair,
  enforceComplementarity,
  fixToZero,
  reverseUnused,
  sumUpRounding,
  violatesComplementarity,
  type ZeroFixing,
} from "../../numerics/complementarity.js";
import { clusters, Subproblems } from "../../numerics/subproblem.js";
import { extendedBasis } from "../../numerics/warm-start.js";
import type { Window } from "../window.js";
import type { DispatchProblem } from "./problem.js";
import type { DispatchSolver, Solved } from "./solver.js";

/** Violations this close together are resolved as one, and the schedule may change this far around them. */
const NEIGHBOURHOOD_HOURS = 6;
/** Branch and bound is used for up to this many violations, plus this share of the steps. More are only rounded. */
const BRANCHED = { count: 100, share: 0.15 };

interface Choice {
  readonly pair: ComplementaryPair;
  readonly t: number;
}

/** A solution in which nothing runs both ways, with the sides that were closed and a lower bound on its objective. */
export interface OneWay extends Solved {
  readonly closed: ZeroFixing[];
  readonly bound: number;
}

function violationsIn(pairs: readonly ComplementaryPair[], values: Float64Array, from: number, to: number): Choice[] {
  const found: Choice[] = [];
  for (let t = from; t < to; t++)
    for (const pair of pairs) if (violatesComplementarity(pair, values, t)) found.push({ pair, t });
  return found;
}

/** Resolves each cluster of violations by branch and bound, in `values`, and returns every choice that was made. */
async function branch(
  solver: DispatchSolver,
  { lp }: DispatchProblem,
  pairs: ComplementaryPair[],
  window: Window,
  values: Float64Array,
  tick: Tick,
): Promise<Choice[]> {
  const reach = Math.ceil(NEIGHBOURHOOD_HOURS / window.hours[0]);
  const subproblems = new Subproblems(lp, window.steps);
  const all: Choice[] = [];
  for (const { marks, range } of clusters(violationsIn(pairs, values, 0, window.steps), reach, window.steps)) {
    const [first, last] = [marks[0].t, marks[marks.length - 1].t];

    // Closing one side can cause another violation nearby, which then gets a binary too.
    const choices: Choice[] = [];
    let open = violationsIn(pairs, values, first, last + 1);
    for (let round = 0; round < 3 && open.length > 0; round++) {
      await tick(first / window.steps);
      choices.push(...open);
      if (!enforceComplementarity(solver.solveMilp, subproblems, values, range, choices)) break;
      open = violationsIn(pairs, values, range.from, last + 1);
    }
    all.push(...choices);
  }
  return all;
}

/**
 * Makes each battery and the grid run one way at a time. A linear program runs both ways where that pays: a battery
 * wastes energy at a negative price or to avoid spilling, and a site buys and sells at once where export earns more
 * than import costs. Limiting such steps to what taking turns could do gives the bound. Directions are chosen by
 * branch and bound, or by rounding that solution, and the whole problem is solved with them fixed.
 */
export async function runOneWay(
  solver: DispatchSolver,
  problem: DispatchProblem,
  window: Window,
  solved: Solved,
  thorough: boolean,
  tick: Tick,
): Promise<OneWay> {
  const { lp } = problem;
  const pairs = [problem.exchange.exclusive, ...problem.resources.flatMap(({ exclusive }) => exclusive ?? [])];
  const closed: ZeroFixing[] = [];
  let found = violationsIn(pairs, solved.values, 0, window.steps);
  if (found.length === 0) return { ...solved, closed, bound: solved.objective };

  const [variables, rows] = [lp.cost.length, lp.rowLower.length];
  for (const { pair, t } of found) addConvexHull(lp, pair, t);
  const tightened = solver.solve(lp, extendedBasis(solved.basis, lp, []));
  lp.truncate(variables, rows);
  const branches = thorough && found.length <= BRANCHED.count + BRANCHED.share * window.steps;
  let latest = branches ? solved : { ...tightened, basis: solved.basis };
  if (branches) found = await branch(solver, problem, pairs, window, latest.values, tick);
  // A step that only its hull row kept one way needs fixing too.
  else found = [...found, ...violationsIn(pairs, latest.values, 0, window.steps)];
  while (found.length > 0) {
    await tick(1);
    for (const pair of pairs) {
      const steps = new Set(found.flatMap((choice) => (choice.pair === pair ? choice.t : [])));
      for (const fixing of sumUpRounding(
        lp,
        pair,
        latest.values,
        [...steps].sort((a, b) => a - b),
      )) {
        fixToZero(lp, fixing);
        closed.push(fixing);
      }
    }
    do latest = solver.solve(lp, latest.basis);
    while (reverseUnused(lp, closed, latest.values));
    found = violationsIn(pairs, latest.values, 0, window.steps);
  }
  return { ...latest, closed, bound: tightened.objective };
}
