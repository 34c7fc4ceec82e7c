import type { LinearProgram, SparseRows } from "../linear-program.js";
import type { Basis } from "../lp-solver.js";
import type { SparseVector } from "./sparse-vector.js";

/** On bounds, rows and reduced costs, as in HiGHS. */
export const TOLERANCE = 1e-7;
/** Stands in for an infinite bound, so that any basis can be made dual feasible. No solution may rest on it. */
export const FAR = 1e8;

/** The status of a variable. A nonbasic one that can move has the sign of its move. */
export const AT_LOWER = 1;
export const AT_UPPER = -1;
export const FIXED = 0;
export const BASIC = 2;

/** HiGHS's codes for the status of a variable or row. */
const LOWER_CODE = 0;
const BASIC_CODE = 1;
const UPPER_CODE = 2;

/** The largest program that a solver's arrays hold. */
export interface Capacity {
  readonly rows: number;
  readonly columns: number;
  readonly entries: number;
}

/**
 * A program as A x + s = 0 with finite bounds on all variables, and the status of each. The slack variable of row `i`
 * is variable `n + i`.
 */
export class StandardForm {
  n = 0;
  m = 0;
  byRow: SparseRows = { starts: new Int32Array(1), columns: new Int32Array(0), factors: new Float64Array(0) };
  /** A by column: column `j` holds the entries from `starts[j]` to `starts[j + 1]`. */
  readonly starts: Int32Array;
  readonly rows: Int32Array;
  readonly values: Float64Array;
  readonly cost: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  readonly status: Int8Array;

  constructor({ rows, columns, entries }: Capacity) {
    this.starts = new Int32Array(columns + 2);
    this.rows = new Int32Array(entries);
    this.values = new Float64Array(entries);
    this.cost = new Float64Array(columns + rows);
    this.lower = new Float64Array(columns + rows);
    this.upper = new Float64Array(columns + rows);
    this.status = new Int8Array(columns + rows);
  }

  /** Returns false if the bounds of a variable or row contradict each other. Without `start`, the slacks are basic. */
  load(lp: LinearProgram, start?: Basis): boolean {
    this.n = lp.cost.length;
    this.m = lp.rowLower.length;
    this.byRow = lp.matrix;
    this.countColumns();
    this.transpose();
    this.cost.set(lp.cost);
    this.cost.fill(0, this.n, this.n + this.m);
    return (
      this.loadColumns(lp.lower, lp.upper, start?.colStatus) &&
      this.loadRows(lp.rowLower, lp.rowUpper, start?.rowStatus)
    );
  }

  /** The status of variable `j` when it is nonbasic on the given side. */
  nonbasic(j: number, side: number): number {
    return this.upper[j] > this.lower[j] ? side : FIXED;
  }

  /** The value of the nonbasic variable `j`. */
  boundOf(j: number): number {
    return this.status[j] === AT_UPPER ? this.upper[j] : this.lower[j];
  }

  /** Adds `factor` × variable `j`'s column to `vector`. */
  addColumn(vector: SparseVector, j: number, factor: number): void {
    const { starts, rows, values, n } = this;
    if (j >= n) vector.add(j - n, factor);
    else for (let e = starts[j], end = starts[j + 1]; e < end; e++) vector.add(rows[e], factor * values[e]);
  }

  /** The statuses in HiGHS's codes. A slack is at its upper bound when its row is at its lower one. */
  basis(): Basis {
    const { n, m, status } = this;
    const codes = new Int32Array(n + m);
    for (let j = 0; j < n + m; j++) {
      if (status[j] === BASIC) codes[j] = BASIC_CODE;
      else if (status[j] === (j < n ? AT_UPPER : AT_LOWER)) codes[j] = UPPER_CODE;
    }
    return { colStatus: codes.subarray(0, n), rowStatus: codes.subarray(n) };
  }

  private loadColumns(lower: Float64Array, upper: Float64Array, codes?: Int32Array): boolean {
    for (let j = 0; j < lower.length; j++) {
      const code = codes === undefined ? LOWER_CODE : codes[j];
      if (!this.loadVariable(j, lower[j], upper[j], code, UPPER_CODE)) return false;
    }
    return true;
  }

  private loadRows(lower: Float64Array, upper: Float64Array, codes?: Int32Array): boolean {
    for (let i = 0; i < lower.length; i++) {
      const code = codes === undefined ? BASIC_CODE : codes[i];
      if (!this.loadVariable(this.n + i, -upper[i], -lower[i], code, LOWER_CODE)) return false;
    }
    return true;
  }

  private loadVariable(j: number, lower: number, upper: number, code: number, upperCode: number): boolean {
    const least = Math.max(lower, -FAR);
    const most = Math.min(upper, FAR);
    this.lower[j] = least;
    this.upper[j] = most;
    this.status[j] = code === BASIC_CODE ? BASIC : most <= least ? FIXED : code === upperCode ? AT_UPPER : AT_LOWER;
    return least <= most + TOLERANCE;
  }

  /** Sets `starts[j + 1]` to the start of column `j`, which `transpose` advances to its end. */
  private countColumns(): void {
    const { n, starts } = this;
    const { columns } = this.byRow;
    starts.fill(0, 0, n + 2);
    for (let e = 0; e < columns.length; e++) starts[columns[e] + 2]++;
    for (let j = 2; j < n + 2; j++) starts[j] += starts[j - 1];
  }

  private transpose(): void {
    const { m, starts, rows, values } = this;
    const { starts: rowStarts, columns, factors } = this.byRow;
    for (let i = 0; i < m; i++) {
      for (let e = rowStarts[i], end = rowStarts[i + 1]; e < end; e++) {
        const at = starts[columns[e] + 1]++;
        rows[at] = i;
        values[at] = factors[e];
      }
    }
  }
}
