import { OrderedSet } from "./queues.js";
import { DROP, type SparseVector } from "./sparse-vector.js";

const NONE = -1;

function doubled<Values extends Int32Array | Float64Array>(values: Values): Values {
  const larger = new (values.constructor as new (length: number) => Values)(2 * values.length);
  larger.set(values);
  return larger;
}

/**
 * The inverse of a simplex basis in product form: a sequence of eta matrices, each the identity but for one column.
 * An eta with pivot p in row r and entries a_i does x_r ← x_r / p, and then x_i ← x_i − a_i x_r.
 *
 * The etas and entries of each row are linked, so a solve with a sparse vector visits only the etas that change it.
 * In a program over time those belong to the hours around one step, and a pivot costs the same for a year as for a day.
 */
export class BasisInverse {
  /** The entries visited by sparse solves since the last `reset`. */
  work = 0;
  private etas = 0;
  private entries = 0;

  // By row: its first and last eta, and the latest entry made in it since that last eta.
  private readonly firstEta: Int32Array;
  private readonly lastEta: Int32Array;
  private readonly lastEntry: Int32Array;

  // By eta: its pivot, its entries, its neighbours with the same pivot row, and that row's latest entry before it.
  private pivotRows: Int32Array;
  private pivots: Float64Array;
  private starts: Int32Array;
  private nextEta: Int32Array;
  private previousEta: Int32Array;
  private entryBefore: Int32Array;
  /** What a transposed solve has gathered for each eta that is due. */
  private sums: Float64Array;
  private due: OrderedSet;

  // By entry: its row, value and eta, the row's entry before it, and the next eta that pivots in its row.
  private rows: Int32Array;
  private values: Float64Array;
  private owners: Int32Array;
  private previousEntry: Int32Array;
  private readers: Int32Array;

  constructor(maxRows: number) {
    const integers = (length: number): Int32Array => new Int32Array(length);
    const [etas, entries] = [maxRows + 2, 3 * maxRows + 2];
    this.firstEta = integers(maxRows);
    this.lastEta = integers(maxRows);
    this.lastEntry = integers(maxRows);
    this.pivotRows = integers(etas);
    this.pivots = new Float64Array(etas);
    this.starts = integers(etas);
    this.nextEta = integers(etas);
    this.previousEta = integers(etas);
    this.entryBefore = integers(etas);
    this.sums = new Float64Array(etas);
    this.due = new OrderedSet(etas);
    this.rows = integers(entries);
    this.values = new Float64Array(entries);
    this.owners = integers(entries);
    this.previousEntry = integers(entries);
    this.readers = integers(entries);
  }

  /** Makes it the identity of `size` rows. */
  reset(size: number): void {
    this.work = 0;
    this.etas = 0;
    this.entries = 0;
    this.firstEta.fill(NONE, 0, size);
    this.lastEta.fill(NONE, 0, size);
    this.lastEntry.fill(NONE, 0, size);
  }

  /** Adds an entry to the eta that the next `addPivot` completes. */
  addEntry(row: number, value: number): void {
    const e = this.entries++;
    if (e === this.rows.length) this.growEntries();
    this.rows[e] = row;
    this.values[e] = value;
    this.owners[e] = this.etas;
    this.readers[e] = NONE;
    this.previousEntry[e] = this.lastEntry[row];
    this.lastEntry[row] = e;
  }

  addPivot(row: number, pivot: number): void {
    const k = this.etas++;
    if (this.etas === this.starts.length) this.growEtas();
    const previous = this.lastEta[row];
    this.pivotRows[k] = row;
    this.pivots[k] = pivot;
    this.starts[k + 1] = this.entries;
    this.nextEta[k] = NONE;
    this.previousEta[k] = previous;
    if (previous === NONE) this.firstEta[row] = k;
    else this.nextEta[previous] = k;
    this.lastEta[row] = k;
    this.entryBefore[k] = this.lastEntry[row];
    for (let e = this.lastEntry[row]; e !== NONE; e = this.previousEntry[e]) this.readers[e] = k;
    this.lastEntry[row] = NONE;
  }

  /** Puts a column into the basis at `row`. `solved` is B⁻¹ times that column. */
  replace(row: number, { values, indices, count }: SparseVector): void {
    for (let k = 0; k < count; k++) if (indices[k] !== row) this.addEntry(indices[k], values[indices[k]]);
    this.addPivot(row, values[row]);
  }

  /** x ← B⁻¹ x (FTRAN) */
  solve(x: SparseVector): void {
    const { due, firstEta, pivotRows, pivots, starts, nextEta, rows, values, readers, etas } = this;
    let work = 0;
    for (let k = 0; k < x.count; k++) if (firstEta[x.indices[k]] !== NONE) due.add(firstEta[x.indices[k]]);
    for (let k = due.takeLowest(0, etas); k !== NONE; k = due.takeLowest(k, etas)) {
      const row = pivotRows[k];
      if (nextEta[k] !== NONE) due.add(nextEta[k]);
      const value = x.values[row] / pivots[k];
      x.values[row] = value;
      if (Math.abs(value) < DROP) continue;
      const end = starts[k + 1];
      work += 2 + end - starts[k];
      for (let e = starts[k]; e < end; e++) {
        x.add(rows[e], -values[e] * value);
        if (readers[e] !== NONE) due.add(readers[e]);
      }
    }
    this.work += work;
    x.prune();
  }

  /** y ← B⁻ᵀ e_row (BTRAN). `y` must be zero. */
  solveTransposed(row: number, y: SparseVector): void {
    const { due, sums, pivotRows, pivots, previousEta, entryBefore, values, owners, previousEntry } = this;
    let work = 0;
    let i = row;
    let value = 1;
    let entry = this.lastEntry[row];
    let previous = this.lastEta[row];
    for (let k = this.etas; ; ) {
      // `value` is y_i until the previous eta of row i, and so enters the etas with an entry in that row since then.
      if (Math.abs(value) >= DROP) {
        for (let e = entry; e !== NONE; e = previousEntry[e], work++) {
          sums[owners[e]] -= values[e] * value;
          due.add(owners[e]);
        }
        if (previous === NONE) y.add(i, value);
        else {
          sums[previous] += value;
          due.add(previous);
        }
      }
      k = due.takeHighest(k);
      if (k === NONE) break;
      i = pivotRows[k];
      value = sums[k] / pivots[k];
      sums[k] = 0;
      entry = entryBefore[k];
      previous = previousEta[k];
    }
    this.work += work;
  }

  /** x ← B⁻¹ x, for a dense x. */
  solveDense(x: Float64Array): void {
    const { pivotRows, pivots, starts, rows, values, etas } = this;
    for (let k = 0; k < etas; k++) {
      const row = pivotRows[k];
      if (x[row] === 0) continue;
      const value = x[row] / pivots[k];
      x[row] = value;
      for (let e = starts[k], end = starts[k + 1]; e < end; e++) x[rows[e]] -= values[e] * value;
    }
  }

  /** y ← B⁻ᵀ y, for a dense y. */
  solveTransposedDense(y: Float64Array): void {
    const { pivotRows, pivots, starts, rows, values } = this;
    for (let k = this.etas - 1; k >= 0; k--) {
      let value = y[pivotRows[k]];
      for (let e = starts[k], end = starts[k + 1]; e < end; e++) value -= values[e] * y[rows[e]];
      y[pivotRows[k]] = value / pivots[k];
    }
  }

  private growEtas(): void {
    this.pivotRows = doubled(this.pivotRows);
    this.pivots = doubled(this.pivots);
    this.starts = doubled(this.starts);
    this.nextEta = doubled(this.nextEta);
    this.previousEta = doubled(this.previousEta);
    this.entryBefore = doubled(this.entryBefore);
    this.sums = doubled(this.sums);
    this.due = new OrderedSet(this.starts.length);
  }

  private growEntries(): void {
    this.rows = doubled(this.rows);
    this.values = doubled(this.values);
    this.owners = doubled(this.owners);
    this.previousEntry = doubled(this.previousEntry);
    this.readers = doubled(this.readers);
  }
}
