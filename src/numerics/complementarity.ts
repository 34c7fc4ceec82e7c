import type { Block, LinearProgram } from "./linear-program.js";
import type { MilpSolver, StepRange, Subproblems } from "./subproblem.js";

/** A complementarity constraint: in each step, only one of two sets of variables may be positive. */
export interface ComplementaryPair {
  readonly either: readonly Block[];
  readonly or: readonly Block[];
  /** If given, a side is driven to zero by this cost instead of a bound, so that the program stays feasible. */
  readonly penalty?: number;
}

const ZERO = 1e-6;

function total(blocks: readonly Block[], values: ArrayLike<number>, t: number): number {
  let sum = 0;
  for (const { first } of blocks) sum += values[first + t];
  return sum;
}

/** Whether both sides are positive in step `t`. */
export function violatesComplementarity(
  { either, or }: ComplementaryPair,
  values: ArrayLike<number>,
  t: number,
): boolean {
  return total(either, values, t) > ZERO && total(or, values, t) > ZERO;
}

/** The variables of one side of a pair that are fixed to zero in one step. */
export interface ZeroFixing {
  readonly variables: readonly number[];
  readonly penalty?: number;
  /** The other side's, while the choice may still be reversed. */
  readonly open?: readonly number[];
}

/** Adds Σ either / its limit + Σ or / its limit ≤ 1 in step `t`: the convex hull of the pair's two sides. */
export function addConvexHull(lp: LinearProgram, { either, or }: ComplementaryPair, t: number): void {
  const entries = [either, or].flatMap((side) => {
    const limit = total(side, lp.upper, t);
    return side.map(({ first }) => [first + t, 1 / limit] as const);
  });
  lp.addRow(entries, -Infinity, 1);
}

/**
 * The side to close in each of the ascending `steps`. Through a run of steps that use both sides, the sides take turns
 * in proportion to their use, so that the rounding errors do not add up.
 */
export function sumUpRounding(
  lp: LinearProgram,
  { either, or, penalty }: ComplementaryPair,
  values: ArrayLike<number>,
  steps: readonly number[],
): ZeroFixing[] {
  let owed = 0;
  return steps.map((t, i) => {
    const [first, second] = [either, or].map((side) => total(side, values, t) / (total(side, lp.upper, t) || 1));
    const isMixed = violatesComplementarity({ either, or }, values, t);
    if (steps[i - 1] !== t - 1) owed = 0;
    if (isMixed) owed += first / (first + second);
    const keepsEither = isMixed ? owed >= 0.5 : first >= second;
    if (isMixed && keepsEither) owed--;
    const [open, variables] = (keepsEither ? [either, or] : [or, either]).map((side) =>
      side.map((block) => block.first + t),
    );
    return { variables, penalty, open };
  });
}

export function fixToZero(lp: LinearProgram, { variables, penalty }: ZeroFixing): void {
  for (const variable of variables) {
    if (penalty === undefined) lp.upper[variable] = 0;
    else lp.cost[variable] += penalty;
  }
}

/**
 * Reverses, once each, the penalised `fixings` whose open side the solution does not use, as where rounding chose a side
 * that is out of reach. The solution then costs no more than before. Returns whether there were any.
 */
export function reverseUnused(lp: LinearProgram, fixings: ZeroFixing[], values: ArrayLike<number>): boolean {
  let hasReversed = false;
  for (const [i, { variables, penalty, open }] of fixings.entries()) {
    if (penalty === undefined || !open || open.some((j) => values[j] > ZERO)) continue;
    fixToZero(lp, { variables, penalty: -penalty });
    fixings[i] = { variables: open, penalty };
    fixToZero(lp, fixings[i]);
    hasReversed = true;
  }
  return hasReversed;
}

/**
 * Re-solves a range of steps of a solution with a binary for each pair and step in `choices`, and writes the answer into
 * `values`. Returns false, and changes nothing, if the solver finds none.
 */
export function enforceComplementarity(
  solve: MilpSolver,
  subproblems: Subproblems,
  values: Float64Array,
  range: StepRange,
  choices: readonly { pair: ComplementaryPair; t: number }[],
): boolean {
  const { part, local } = subproblems.over(range, values);
  for (const { pair, t } of choices) {
    const isEither = part.addVariables(1, { upper: 1, integer: true }).first;
    // x ≤ upper × isEither on one side, and x ≤ upper × (1 − isEither) on the other.
    for (const block of [...pair.either, ...pair.or]) {
      const upper = subproblems.lp.upper[block.first + t];
      const [factor, bound] = pair.either.includes(block) ? [-upper, 0] : [upper, upper];
      part.addRow(
        [
          [local.get(block.first + t) ?? 0, 1],
          [isEither, factor],
        ],
        -Infinity,
        bound,
      );
    }
  }
  const solution = solve(part, Infinity);
  if (!solution) return false;
  for (const [column, index] of local) values[column] = solution[index];
  return true;
}
