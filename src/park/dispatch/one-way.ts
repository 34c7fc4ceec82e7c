import { partOf, type Tick } from "../../core/context.js";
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
import type { LinearProgram } from "../../numerics/linear-program.js";
import { clusters, Subproblems } from "../../numerics/subproblem.js";
import { extendedBasis } from "../../numerics/warm-start.js";
import type { Window } from "../window.js";
import type { DispatchProblem } from "./problem.js";
import { type DispatchSolver, RELATIVE_GAP, type Solved } from "./solver.js";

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

/** The directions that were chosen for a similar program of so many `variables`, and their cost above its bound. */
export interface Directions {
  readonly closed: readonly ZeroFixing[];
  readonly variables: number;
  readonly gap: number;
}

export interface OneWayOptions {
  /** Whether directions may be chosen by branch and bound. */
  readonly thorough: boolean;
  readonly earlier?: Directions;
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

/** Fixes the `found` choices by rounding, and any that then turn up, on top of those that are `closed` already. */
async function round(
  solver: DispatchSolver,
  lp: LinearProgram,
  pairs: readonly ComplementaryPair[],
  steps: number,
  start: { solved: Solved; found: readonly Choice[]; closed: readonly ZeroFixing[] },
  tick: Tick,
): Promise<Solved & { closed: ZeroFixing[] }> {
  const closed = [...start.closed];
  let { solved, found } = start;
  for (const fixing of closed) fixToZero(lp, fixing);
  do {
    await tick(1);
    for (const pair of pairs) {
      const own = [...new Set(found.flatMap((choice) => (choice.pair === pair ? choice.t : [])))].sort((a, b) => a - b);
      for (const fixing of sumUpRounding(lp, pair, solved.values, own)) {
        fixToZero(lp, fixing);
        closed.push(fixing);
      }
    }
    do solved = await solver.solveLong(lp, solved.basis, partOf(tick, 1, 1));
    while (reverseUnused(lp, closed, solved.values));
    found = violationsIn(pairs, solved.values, 0, steps);
  } while (found.length > 0);
  return { ...solved, closed };
}

/**
 * Makes each battery and the grid run one way at a time. A linear program runs both ways where that pays: a battery
 * wastes energy at a negative price or to avoid spilling, and a site buys and sells at once where export earns more
 * than import costs. Limiting such steps to what taking turns could do gives the bound. Directions are chosen by
 * branch and bound, or by rounding that solution, and the whole problem is solved with them fixed. Branching is
 * skipped where the `earlier` directions come as close to the bound as they did in their own program.
 */
export async function runOneWay(
  solver: DispatchSolver,
  problem: DispatchProblem,
  window: Window,
  solved: Solved,
  { thorough, earlier }: OneWayOptions,
  tick: Tick,
): Promise<OneWay> {
  const { lp } = problem;
  const { steps } = window;
  const pairs = [problem.exchange.exclusive, ...problem.resources.flatMap(({ exclusive }) => exclusive ?? [])];
  const violated = violationsIn(pairs, solved.values, 0, steps);
  if (violated.length === 0) return { ...solved, closed: [], bound: solved.objective };

  const [variables, rows] = [lp.cost.length, lp.rowLower.length];
  for (const { pair, t } of violated) addConvexHull(lp, pair, t);
  const tightened = await solver.solveLong(lp, extendedBasis(solved.basis, lp, []), partOf(tick, 0, 0));
  const bound = tightened.objective;
  lp.truncate(variables, rows);
  const fix = async (from: Solved, found: Choice[], closed: readonly ZeroFixing[], tick: Tick): Promise<OneWay> => ({
    ...(await round(solver, lp, pairs, steps, { solved: from, found, closed }, tick)),
    bound,
  });
  if (!thorough || violated.length > BRANCHED.count + BRANCHED.share * steps) {
    // A step that only its hull row kept one way needs fixing too.
    const found = [...violated, ...violationsIn(pairs, tightened.values, 0, steps)];
    return fix({ ...tightened, basis: solved.basis }, found, [], tick);
  }
  if (earlier?.variables === variables && earlier.closed.length > 0) {
    const [upper, cost] = [lp.upper.slice(), lp.cost.slice()];
    const reused = await fix(solved, [], earlier.closed, partOf(tick, 0, 0));
    if (reused.objective - bound <= earlier.gap + RELATIVE_GAP * Math.abs(bound)) return reused;
    lp.upper.set(upper);
    lp.cost.set(cost);
  }
  return fix(solved, await branch(solver, problem, pairs, window, solved.values, tick), [], tick);
}
