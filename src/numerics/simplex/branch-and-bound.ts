import type { LinearProgram } from "../linear-program.js";
import type { Basis } from "../lp-solver.js";
import type { DualSimplex, SimplexSolution } from "./dual-simplex.js";

/** A value this close to an integer is one. */
const INTEGRAL = 1e-9;

export interface BranchingLimits {
  readonly maxNodes: number;
  /** A node must promise this share less than the best objective. */
  readonly relativeGap: number;
}

function mostFractional({ integers, lower, upper }: LinearProgram, values: Float64Array): number | undefined {
  let found: number | undefined;
  let most = INTEGRAL;
  for (const j of integers) {
    const distance = Math.abs(values[j] - Math.round(values[j]));
    // A value may lie outside its bounds by the simplex's tolerance, and branching on that would change nothing.
    if (distance <= most || values[j] < lower[j] || values[j] > upper[j]) continue;
    found = j;
    most = distance;
  }
  return found;
}

/**
 * Depth-first branch and bound, for small programs with a tight relaxation: on those a MILP solver's presolve and cuts
 * take longer than the whole tree. `best` is the best solution below `cutoff` that it finds, and `isComplete` says
 * that the tree was searched to its end. The search ends at a node on which the simplex gives up.
 */
export function branchAndBound(
  simplex: DualSimplex,
  lp: LinearProgram,
  cutoff: number,
  { maxNodes, relativeGap }: BranchingLimits,
): { best?: SimplexSolution; isComplete: boolean } {
  const { lower, upper } = lp;
  let best: SimplexSolution | undefined;
  let nodes = 0;
  const visit = (start?: Basis): boolean => {
    if (++nodes > maxNodes) return false;
    const solution = simplex.solve(lp, start);
    if (!solution) return start !== undefined && simplex.isInfeasible;
    const isPromising = (): boolean =>
      solution.objective + relativeGap * Math.abs(solution.objective) < (best?.objective ?? cutoff);
    if (!isPromising()) return true;
    const j = mostFractional(lp, solution.values);
    if (j === undefined) {
      best = solution;
      return true;
    }
    const value = solution.values[j];
    const within = (bounds: Float64Array, bound: number): boolean => {
      const before = bounds[j];
      bounds[j] = bound;
      const isComplete = !isPromising() || visit(solution.basis);
      bounds[j] = before;
      return isComplete;
    };
    const down = (): boolean => within(upper, Math.floor(value));
    const up = (): boolean => within(lower, Math.ceil(value));
    return Math.round(value) > value ? up() && down() : down() && up();
  };
  const isComplete = visit();
  return { best, isComplete };
}
