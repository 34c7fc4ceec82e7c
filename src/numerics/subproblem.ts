import { type Block, LinearProgram } from "./linear-program.js";

/** Steps `from` to `to`, exclusive. */
export interface StepRange {
  readonly from: number;
  readonly to: number;
}

const MAX_CLUSTER_STEPS = 96;

/**
 * Groups `marks` (sorted by step) that lie within `reach` of each other, each group with the range of steps around it.
 */
export function clusters<Mark extends { readonly t: number }>(
  marks: readonly Mark[],
  reach: number,
  steps: number,
): { marks: Mark[]; range: StepRange }[] {
  const runs: Mark[][] = [];
  for (const mark of marks) {
    const run = runs.at(-1);
    if (run && mark.t - run[run.length - 1].t <= reach && mark.t - run[0].t < MAX_CLUSTER_STEPS) run.push(mark);
    else runs.push([mark]);
  }
  return runs.map((run) => ({
    marks: run,
    range: { from: Math.max(0, run[0].t - reach), to: Math.min(steps, run[run.length - 1].t + reach + 1) },
  }));
}

/** Solves a small MILP: the values of its best solution below `cutoff`, or undefined if it finds none. */
export type MilpSolver = (lp: LinearProgram, cutoff: number) => Float64Array | undefined;

/** Cuts subproblems over ranges of steps from a program, whose rows must not change meanwhile. */
export class Subproblems {
  private readonly blocks: readonly Block[];
  /** For each row, the first and the last step among its variables. */
  private readonly firstStep: Int32Array;
  private readonly lastStep: Int32Array;

  constructor(
    readonly lp: LinearProgram,
    steps: number,
  ) {
    const { starts, columns } = lp.matrix;
    const stepOf = new Int32Array(lp.cost.length).fill(-1);
    this.blocks = lp.variableBlocks.filter(({ count }) => count === steps);
    for (const { first } of this.blocks) for (let t = 0; t < steps; t++) stepOf[first + t] = t;
    this.firstStep = new Int32Array(starts.length - 1).fill(steps);
    this.lastStep = new Int32Array(starts.length - 1).fill(-1);
    for (let row = 0; row < starts.length - 1; row++) {
      for (let k = starts[row]; k < starts[row + 1]; k++) {
        const t = stepOf[columns[k]];
        if (t >= 0 && t < this.firstStep[row]) this.firstStep[row] = t;
        if (t > this.lastStep[row]) this.lastStep[row] = t;
      }
    }
  }

  /** The subproblem over a range, with all other variables fixed at `values`. `local` gives its variables' new indices. */
  over({ from, to }: StepRange, values: Float64Array): { part: LinearProgram; local: Map<number, number> } {
    const { lp, firstStep, lastStep } = this;
    const part = new LinearProgram();
    const local = new Map<number, number>();
    for (const { first } of this.blocks)
      for (let j = first + from; j < first + to; j++)
        local.set(j, part.addVariable(lp.lower[j], lp.upper[j], lp.cost[j]));
    const { starts, columns, factors } = lp.matrix;
    for (let row = 0; row < firstStep.length; row++) {
      if (firstStep[row] >= to || lastStep[row] < from) continue;
      const entries: [number, number][] = [];
      let fixed = 0;
      for (let k = starts[row]; k < starts[row + 1]; k++) {
        const index = local.get(columns[k]);
        if (index === undefined) fixed += factors[k] * values[columns[k]];
        else entries.push([index, factors[k]]);
      }
      if (entries.length > 0) part.addRow(entries, lp.rowLower[row] - fixed, lp.rowUpper[row] - fixed);
    }
    return { part, local };
  }
}

/** Fix-and-optimise: re-solves a range of steps with `integers` integral, and updates `values` if that is cheaper. */
export function fixAndOptimise(
  solve: MilpSolver,
  subproblems: Subproblems,
  values: Float64Array,
  range: StepRange,
  integers: readonly Block[],
): void {
  const { part, local } = subproblems.over(range, values);
  for (const { first } of integers)
    for (let t = range.from; t < range.to; t++) part.integers.push(local.get(first + t) ?? 0);
  let before = 0;
  for (const [column, index] of local) before += part.cost[index] * values[column];
  const better = solve(part, before);
  if (better) for (const [column, index] of local) values[column] = better[index];
}
