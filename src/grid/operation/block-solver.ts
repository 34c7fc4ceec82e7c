import { groupBy } from "../../core/group-by.js";
import { groups } from "../../network/islands.js";
import { LinearProgram } from "../../numerics/linear-program.js";
import type { LpSolution, LpSolver } from "../../numerics/lp-solver.js";
import { DualSimplex } from "../../numerics/simplex/dual-simplex.js";
import { digest } from "../model/digest.js";

/** Variables and rows of a program that no row ties to any others. */
interface Block {
  readonly columns: number[];
  readonly rows: number[];
}

type Solution = Pick<LpSolution, "values" | "duals">;

/** Smaller blocks are solved together until they have this many variables, since each solve has a fixed cost. */
const BATCH = 1500;
/** The solution of a block with fewer variables is not kept. */
const KEPT_FROM = 60;
/** The kept solutions are dropped once they hold this many numbers. */
const MAX_KEPT = 2e6;
/** A block with more variables than this is not solved. */
const MAX_VARIABLES = 250_000;

const simplex = new DualSimplex();

function* linksOf({ matrix: { starts, columns } }: LinearProgram): Generator<[number, number]> {
  for (let r = 0; r + 1 < starts.length; r++)
    for (let at = starts[r] + 1; at < starts[r + 1]; at++) yield [columns[starts[r]], columns[at]];
}

function blocksOf(lp: LinearProgram): Block[] {
  const { starts, columns } = lp.matrix;
  const { of, count } = groups(lp.cost.length, linksOf(lp));
  const blocks = Array.from({ length: count }, (): Block => ({ columns: [], rows: [] }));
  for (let c = 0; c < of.length; c++) blocks[of[c]].columns.push(c);
  // A row without entries is a budget that nothing draws on.
  for (let r = 0; r + 1 < starts.length; r++)
    if (starts[r + 1] > starts[r]) blocks[of[columns[starts[r]]]].rows.push(r);
  return blocks;
}

/** Writes some `blocks` of `lp` into `part`, one after another. `placeOf` is scratch, by column. */
function extract(lp: LinearProgram, blocks: readonly Block[], part: LinearProgram, placeOf: Int32Array): void {
  const { cost, lower, upper, rowLower, rowUpper } = lp;
  const { starts, columns, factors } = lp.matrix;
  part.clear();
  for (const block of blocks) {
    for (const c of block.columns) placeOf[c] = part.addVariable(lower[c], upper[c], cost[c]);
    for (const r of block.rows) {
      for (let at = starts[r]; at < starts[r + 1]; at++) part.addEntry(placeOf[columns[at]], factors[at]);
      part.endRow(rowLower[r], rowUpper[r]);
    }
  }
}

function keyOf({ cost, lower, upper, rowLower, rowUpper, matrix }: LinearProgram): string {
  return digest(cost, lower, upper, rowLower, rowUpper, matrix.starts, matrix.columns, matrix.factors);
}

/**
 * Solves a dispatch program block by block. Feeders, and runs of critical hours, are mostly independent. So the time grows
 * in proportion to their number, and a block that an earlier program had is not solved again.
 */
export class BlockSolver {
  private readonly known = new Map<string, Solution>();
  private readonly part = new LinearProgram();
  private kept = 0;

  constructor(readonly solver: LpSolver) {}

  /** HiGHS takes the programs on which the faster method gives up. */
  private solvePart(): Solution & Pick<LpSolution, "status"> {
    const { values, duals } = simplex.solve(this.part, undefined, true) ?? {};
    return values && duals ? { status: "optimal", values, duals } : this.solver.solve(this.part);
  }

  /** The optimum, or else all zeros: a point at which the solver stopped must not be added to a schedule. */
  solve(lp: LinearProgram): Solution & Pick<LpSolution, "status"> {
    const { known, part } = this;
    const zeros = (): Solution => ({
      values: new Float64Array(lp.cost.length),
      duals: new Float64Array(lp.rowLower.length),
    });
    const whole = zeros();
    const placeOf = new Int32Array(lp.cost.length);
    const write = ({ columns, rows }: Block, { values, duals }: Solution): void => {
      for (let n = 0; n < columns.length; n++) whole.values[columns[n]] = values[n];
      for (let n = 0; n < rows.length; n++) whole.duals[rows[n]] = duals[n];
    };
    if (this.kept > MAX_KEPT) {
      known.clear();
      this.kept = 0;
    }
    let size = 0;
    const open = blocksOf(lp).flatMap((block) => {
      const isLarge = block.columns.length >= KEPT_FROM;
      if (isLarge) extract(lp, [block], part, placeOf);
      const key = isLarge ? keyOf(part) : "";
      const solution = known.get(key);
      if (solution) write(block, solution);
      else size += block.columns.length;
      return solution ? [] : [{ ...block, key, batch: Math.floor(size / BATCH) }];
    });
    for (const batch of groupBy(open, (it) => it.batch).values()) {
      extract(lp, batch, part, placeOf);
      if (part.cost.length > MAX_VARIABLES) return { ...zeros(), status: "stopped" };
      const { status, values, duals } = this.solvePart();
      if (status !== "optimal") return { ...zeros(), status };
      let [column, row] = [0, 0];
      for (const block of batch) {
        const [from, first] = [column, row];
        [column, row] = [column + block.columns.length, row + block.rows.length];
        const solution = { values: values.slice(from, column), duals: duals.slice(first, row) };
        write(block, solution);
        if (!block.key) continue;
        known.set(block.key, solution);
        this.kept += column - from + row - first;
      }
    }
    return { ...whole, status: "optimal" };
  }
}
