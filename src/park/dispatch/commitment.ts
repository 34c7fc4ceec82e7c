import { isDeepStrictEqual } from "node:util";
import type { Tick } from "../../core/context.js";
import { clusters, fixAndOptimise, Subproblems } from "../../numerics/subproblem.js";
import type { Commitment } from "../resources/resource.js";
import type { Window } from "../window.js";
import type { DispatchProblem } from "./problem.js";
import type { DispatchSolver, Solved } from "./solver.js";

const WHOLE = 1e-6;
/**
 * A unit runs where the relaxation has it on by more than a threshold. The first keeps all its power and the second is
 * thriftier; a single rounding goes between them.
 */
const THRESHOLDS = { once: [0.25], twice: [WHOLE, 0.5] };
const NEIGHBOURHOOD_HOURS = 8;

function unitsOf({ resources }: DispatchProblem): Commitment[] {
  return resources.flatMap(({ commitment }) => commitment ?? []);
}

function statusIn(values: Float64Array, { on }: Commitment): Float64Array {
  return values.subarray(on.first, on.first + on.count);
}

function fixStatuses(problem: DispatchProblem, statusOf: (unit: Commitment) => ArrayLike<number>): void {
  const { lower, upper } = problem.lp;
  for (const unit of unitsOf(problem)) {
    const status = statusOf(unit);
    for (const bounds of [lower, upper]) bounds.set(status, unit.on.first);
  }
}

function fixAt(problem: DispatchProblem, values: Float64Array): void {
  fixStatuses(problem, (unit) => statusIn(values, unit).map(Math.round));
}

function fractionalSteps(units: readonly Commitment[], window: Window, values: Float64Array): number[] {
  const isFractional = (variable: number): boolean => Math.abs(values[variable] - 0.5) < 0.5 - WHOLE;
  return [...window.hours.keys()].filter((t) => units.some(({ on }) => isFractional(on.first + t)));
}

/**
 * Decides when each generator that may switch off is on, and fixes that in the program. The linear relaxation leaves
 * most steps whole. The rest are rounded with the minimum times kept, `once` or as the cheaper of two roundings.
 */
export function commit(
  solver: DispatchSolver,
  problem: DispatchProblem,
  window: Window,
  relaxed: Solved,
  roundings: keyof typeof THRESHOLDS,
): Solved {
  const units = unitsOf(problem);
  if (units.length === 0) return relaxed;
  const isWhole = fractionalSteps(units, window, relaxed.values).length === 0;
  let best = relaxed;
  let last: ArrayLike<number>[] = [];
  for (const threshold of isWhole ? [] : THRESHOLDS[roundings]) {
    const statuses = units.map((unit) =>
      unit.repair(Array.from(statusIn(relaxed.values, unit), (on) => on > threshold)),
    );
    if (isDeepStrictEqual(statuses, last)) break;
    last = statuses;
    fixStatuses(problem, (unit) => statuses[units.indexOf(unit)]);
    const rounded = solver.solve(problem.lp, relaxed.basis);
    if (best === relaxed || rounded.objective < best.objective) best = rounded;
  }
  fixAt(problem, best.values);
  return best;
}

/** The cheaper of two roundings, improved by branch and bound around each fractional step. */
export async function commitByBranching(
  solver: DispatchSolver,
  problem: DispatchProblem,
  window: Window,
  relaxed: Solved,
  tick: Tick,
): Promise<Solved> {
  const { lp } = problem;
  const units = unitsOf(problem);
  if (units.length === 0) return relaxed;
  const [lower, upper] = [lp.lower.slice(), lp.upper.slice()];
  const best = commit(solver, problem, window, relaxed, "twice");
  if (best === relaxed) return best;

  lp.lower.set(lower);
  lp.upper.set(upper);
  const reach = Math.ceil(NEIGHBOURHOOD_HOURS / window.hours[0]);
  const marks = fractionalSteps(units, window, relaxed.values).map((t) => ({ t }));
  const integers = units.map(({ on }) => on);
  const subproblems = new Subproblems(lp, window.steps);
  for (const { range } of clusters(marks, reach, window.steps)) {
    await tick(range.from / window.steps);
    fixAndOptimise(solver.solveMilp, subproblems, best.values, range, integers);
  }
  fixAt(problem, best.values);
  return solver.solve(lp, best.basis);
}
