import { GrowableArray } from "./growable-array.js";

/** A number that is the same for a whole block, or one for each of its members. */
export type PerMember = number | ArrayLike<number>;

/** Consecutive variables or rows, usually one for each step of time. Member `t` has the index `first + t`. */
export interface Block {
  readonly first: number;
  readonly count: number;
}

/** In row `t`: `factor` × member `t − lag` of `block`. Rows before the lag omit the term. */
export interface Term {
  readonly block: Block;
  readonly factor: PerMember;
  readonly lag?: number;
}

export interface Bounds {
  readonly lower?: PerMember;
  readonly upper?: PerMember;
}

function member(value: PerMember, t: number): number {
  return typeof value === "number" ? value : value[t];
}

/** The rows of a sparse matrix: row `i` holds the entries from `starts[i]` to `starts[i + 1]`. */
export interface SparseRows {
  readonly starts: Int32Array;
  readonly columns: Int32Array;
  readonly factors: Float64Array;
}

/** Variables and rows that belong to a program, but are added only once a solution without them violates them. */
export interface LazyConstraint {
  isViolated(values: Float64Array): boolean;
  add(): void;
}

/** Minimise cost · x subject to rowLower ≤ A x ≤ rowUpper and lower ≤ x ≤ upper. Costs and bounds may be edited. */
export class LinearProgram {
  readonly integers: number[] = [];
  /** The blocks in the order in which they were added. Single variables and rows are in none. */
  readonly variableBlocks: Block[] = [];
  readonly rowBlocks: Block[] = [];
  readonly lazyConstraints: LazyConstraint[] = [];
  private readonly costs = new GrowableArray(Float64Array);
  private readonly lowers = new GrowableArray(Float64Array);
  private readonly uppers = new GrowableArray(Float64Array);
  private readonly rowLowers = new GrowableArray(Float64Array);
  private readonly rowUppers = new GrowableArray(Float64Array);
  private readonly starts = new GrowableArray(Int32Array);
  private readonly columns = new GrowableArray(Int32Array);
  private readonly factors = new GrowableArray(Float64Array);

  constructor() {
    this.clear();
  }

  /** Removes every variable and row, and keeps their memory for reuse. */
  clear(): void {
    const { integers, variableBlocks, rowBlocks, costs, lowers, uppers, rowLowers, rowUppers, starts } = this;
    for (const list of [integers, variableBlocks, rowBlocks, this.lazyConstraints]) list.length = 0;
    for (const array of [costs, lowers, uppers, rowLowers, rowUppers, starts, this.columns, this.factors])
      array.length = 0;
    starts.push(0);
  }

  /** Removes the variables and rows after the first ones, which must not be in blocks. */
  truncate(variables: number, rows: number): void {
    for (const array of [this.costs, this.lowers, this.uppers]) array.length = variables;
    for (const array of [this.rowLowers, this.rowUppers]) array.length = rows;
    this.starts.length = rows + 1;
    for (const array of [this.columns, this.factors]) array.length = this.starts.data[rows];
  }

  get cost(): Float64Array {
    return this.costs.values;
  }

  get lower(): Float64Array {
    return this.lowers.values;
  }

  get upper(): Float64Array {
    return this.uppers.values;
  }

  get rowLower(): Float64Array {
    return this.rowLowers.values;
  }

  get rowUpper(): Float64Array {
    return this.rowUppers.values;
  }

  get matrix(): SparseRows {
    return { starts: this.starts.values, columns: this.columns.values, factors: this.factors.values };
  }

  /** Adds variables, by default from 0 to infinity at no cost. */
  addVariables(count: number, options: Bounds & { cost?: PerMember; integer?: boolean } = {}): Block {
    const block = { first: this.costs.length, count };
    this.costs.append(count, options.cost ?? 0);
    this.lowers.append(count, options.lower ?? 0);
    this.uppers.append(count, options.upper ?? Infinity);
    if (options.integer) for (let t = 0; t < count; t++) this.integers.push(block.first + t);
    this.variableBlocks.push(block);
    return block;
  }

  /** Adds one variable that belongs to no step, such as a peak, and returns its index. */
  addVariable(lower: number, upper: number, cost: number): number {
    this.lowers.push(lower);
    this.uppers.push(upper);
    this.costs.push(cost);
    return this.costs.length - 1;
  }

  /** Adds `count` rows, each lower ≤ Σ terms ≤ upper. A bound left out is infinite. */
  addRows(count: number, terms: readonly Term[], bounds: Bounds): Block {
    const block = { first: this.rowLowers.length, count };
    const { starts, columns, factors } = this;
    starts.reserve(count);
    columns.reserve(count * terms.length);
    factors.reserve(count * terms.length);
    // Each term is written to its own slot of every row, and the slots that hold a zero are then closed up.
    for (let i = 0; i < terms.length; i++) this.writeTerm(terms[i], count, columns.length + i, terms.length);
    this.closeUp(count, terms.length);
    this.rowLowers.append(count, bounds.lower ?? -Infinity);
    this.rowUppers.append(count, bounds.upper ?? Infinity);
    this.rowBlocks.push(block);
    return block;
  }

  private writeTerm({ block, factor, lag = 0 }: Term, count: number, firstSlot: number, stride: number): void {
    const columns = this.columns.data;
    const factors = this.factors.data;
    for (let t = 0, slot = firstSlot, { first } = block; t < count; t++, slot += stride) {
      columns[slot] = first + t - lag;
      factors[slot] = t < lag ? 0 : member(factor, t);
    }
  }

  private closeUp(count: number, stride: number): void {
    const { starts } = this;
    const columns = this.columns.data;
    const factors = this.factors.data;
    let entries = this.columns.length;
    for (let t = 0, slot = entries; t < count; t++) {
      for (const end = slot + stride; slot < end; slot++) {
        if (factors[slot] === 0) continue;
        columns[entries] = columns[slot];
        factors[entries++] = factors[slot];
      }
      starts.data[starts.length++] = entries;
    }
    this.columns.length = entries;
    this.factors.length = entries;
  }

  /** Adds one row from pairs of variable index and factor, and returns its index. No variable may come twice. */
  addRow(entries: Iterable<readonly [number, number]>, lower: number, upper: number): number {
    for (const [column, factor] of entries) this.addEntry(column, factor);
    return this.endRow(lower, upper);
  }

  /** Adds an entry to the row that the next `endRow` ends. */
  addEntry(column: number, factor: number): void {
    if (factor === 0) return;
    this.columns.push(column);
    this.factors.push(factor);
  }

  /** Makes a row of the entries since the last one, and returns its index. */
  endRow(lower: number, upper: number): number {
    this.starts.push(this.columns.length);
    this.rowLowers.push(lower);
    this.rowUppers.push(upper);
    return this.rowLowers.length - 1;
  }
}

/** The most by which `values` violate a row of `lp`. */
export function rowViolation({ matrix, rowLower, rowUpper }: LinearProgram, values: Float64Array): number {
  const { starts, columns, factors } = matrix;
  let most = 0;
  for (let i = 0; i < rowLower.length; i++) {
    let total = 0;
    for (let e = starts[i]; e < starts[i + 1]; e++) total += factors[e] * values[columns[e]];
    most = Math.max(most, rowLower[i] - total, total - rowUpper[i]);
  }
  return most;
}

/** Σ terms in row `t`, at the solution `values`. */
export function evaluate(terms: readonly Term[], values: ArrayLike<number>, t: number): number {
  let total = 0;
  for (const { block, factor, lag = 0 } of terms) {
    if (t >= lag) total += member(factor, t) * values[block.first + t - lag];
  }
  return total;
}
