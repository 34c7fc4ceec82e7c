import { GrowableArray } from "../growable-array.js";
import type { BasisInverse } from "./basis-inverse.js";
import { SparseVector } from "./sparse-vector.js";
import { AT_LOWER, BASIC, type StandardForm } from "./standard-form.js";

/** A smaller pivot makes a basis singular. */
const LEAST_PIVOT = 1e-9;
/** Threshold pivoting: a pivot is at least this share of the largest one on offer in its column. */
const PIVOT_THRESHOLD = 0.1;
const FREE = -1;

/**
 * Factorises bases. Row singletons are pivoted without fill-in, which is most of a staircase program. The nucleus that
 * remains gets a left-looking LU factorisation, shortest columns first.
 */
export class BasisFactoriser {
  /** For each row, the number of unpivoted columns in it, and the XOR of their indices, which names the last one. */
  private readonly counts: Int32Array;
  private readonly names: Int32Array;
  private readonly queue: Int32Array;
  private readonly column: SparseVector;
  private readonly columns = new GrowableArray(Int32Array);
  /** The columns of U, one after the other, each beginning with its pivot. */
  private readonly upperStarts = new GrowableArray(Int32Array);
  private readonly upperRows = new GrowableArray(Int32Array);
  private readonly upperValues = new GrowableArray(Float64Array);
  private readonly isPivoted: Uint8Array;

  /** `head` receives the basic variable of each row. */
  constructor(
    private readonly form: StandardForm,
    private readonly inverse: BasisInverse,
    private readonly head: Int32Array,
  ) {
    this.counts = new Int32Array(head.length);
    this.names = new Int32Array(head.length);
    this.queue = new Int32Array(head.length);
    this.column = new SparseVector(head.length);
    this.isPivoted = new Uint8Array(form.starts.length);
  }

  /** Factorises the basis that the statuses mark. Dependent columns leave it, and slacks fill it up. */
  factorise(): void {
    this.inverse.reset(this.form.m);
    this.placeSlacks();
    this.countRows();
    this.pivotSingletons();
    this.pivotNucleus();
    this.fillWithSlacks();
  }

  private placeSlacks(): void {
    const { head, counts, names } = this;
    const { n, m, status } = this.form;
    for (let i = 0; i < m; i++) {
      head[i] = status[n + i] === BASIC ? n + i : FREE;
      counts[i] = 0;
      names[i] = 0;
    }
  }

  private countRows(): void {
    const { counts, names, columns, isPivoted } = this;
    const { n, status, starts, rows } = this.form;
    columns.length = 0;
    for (let j = 0; j < n; j++) {
      if (status[j] !== BASIC) continue;
      columns.push(j);
      isPivoted[j] = 0;
      for (let e = starts[j], end = starts[j + 1]; e < end; e++) {
        counts[rows[e]]++;
        names[rows[e]] ^= j;
      }
    }
  }

  private pivotSingletons(): void {
    const { counts, head, queue } = this;
    for (let i = 0; i < this.form.m; i++) {
      queue[0] = i;
      for (let queued = 1; queued > 0; ) {
        const row = queue[--queued];
        if (head[row] === FREE && counts[row] === 1) queued = this.pivotSingleton(row, queued);
      }
    }
  }

  /** Queues the rows that become singletons, and returns the new length of the queue. */
  private pivotSingleton(row: number, queued: number): number {
    const { counts, names, head, queue, inverse } = this;
    const { starts, rows, values } = this.form;
    const j = names[row];
    let pivot = 0;
    let length = queued;
    head[row] = j;
    this.isPivoted[j] = 1;
    for (let e = starts[j], end = starts[j + 1]; e < end; e++) {
      const i = rows[e];
      if (i === row) pivot = values[e];
      else inverse.addEntry(i, values[e]);
      names[i] ^= j;
      if (--counts[i] === 1 && head[i] === FREE) queue[length++] = i;
    }
    inverse.addPivot(row, pivot);
    return length;
  }

  private pivotNucleus(): void {
    const { form, inverse, upperStarts, upperRows, upperValues, columns, isPivoted } = this;
    const { starts } = form;
    const nucleus: number[] = [];
    for (let k = 0; k < columns.length; k++) if (!isPivoted[columns.data[k]]) nucleus.push(columns.data[k]);
    nucleus.sort((a, b) => starts[a + 1] - starts[a] - (starts[b + 1] - starts[b]));
    upperStarts.length = upperRows.length = upperValues.length = 0;
    for (const j of nucleus) this.eliminate(j);
    for (let k = upperStarts.length - 1, end = upperRows.length; k >= 0; k--) {
      const start = upperStarts.data[k];
      for (let e = start + 1; e < end; e++) inverse.addEntry(upperRows.data[e], upperValues.data[e]);
      inverse.addPivot(upperRows.data[start], upperValues.data[start]);
      end = start;
    }
  }

  /** Splits L⁻¹ times column `j` into an eta of L, for the free rows, and a column of U. */
  private eliminate(j: number): void {
    const { form, inverse, column, head, counts, upperRows, upperValues } = this;
    const { values, indices } = column;
    column.clear();
    form.addColumn(column, j, 1);
    inverse.solve(column);
    const row = this.pivotRow();
    if (row === FREE) {
      form.status[j] = form.nonbasic(j, AT_LOWER);
      return;
    }
    this.upperStarts.push(upperRows.length);
    upperRows.push(row);
    upperValues.push(values[row]);
    let hasMultipliers = false;
    for (let k = 0; k < column.count; k++) {
      const i = indices[k];
      if (head[i] !== FREE) {
        upperRows.push(i);
        upperValues.push(values[i]);
      } else if (i !== row) {
        inverse.addEntry(i, values[i] / values[row]);
        hasMultipliers = true;
        // An estimate: the row takes on the pivot row's other entries.
        counts[i] = Math.min(form.m, counts[i] + counts[row] - 2);
      }
    }
    if (hasMultipliers) inverse.addPivot(row, 1);
    head[row] = j;
  }

  /** The shortest free row among those in which `column` is large enough. */
  private pivotRow(): number {
    const { head, counts } = this;
    const { values, indices, count } = this.column;
    let largest = 0;
    for (let k = 0; k < count; k++)
      if (head[indices[k]] === FREE) largest = Math.max(largest, Math.abs(values[indices[k]]));
    const least = Math.max(LEAST_PIVOT, PIVOT_THRESHOLD * largest);
    let row = FREE;
    for (let k = 0; k < count; k++) {
      const i = indices[k];
      if (head[i] === FREE && Math.abs(values[i]) >= least && (row === FREE || counts[i] < counts[row])) row = i;
    }
    return row;
  }

  private fillWithSlacks(): void {
    const { head } = this;
    const { n, m, status } = this.form;
    for (let i = 0; i < m; i++) {
      if (head[i] !== FREE) continue;
      head[i] = n + i;
      status[n + i] = BASIC;
    }
  }
}
