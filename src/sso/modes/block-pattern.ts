import { entryIndex, minimumDegree } from "../../numerics/ordering.js";
import { BLOCK_BYTES, MATRIX_START } from "./kernels.js";

/** The most block products in one elimination; each needs an entry in `targets`. */
const MAX_WORK = 1e7;

/**
 * Where the blocks of a sparse matrix lie in the kernels' memory: the diagonal in the order of elimination, then the
 * upper triangle row by row, then the lower column by column. In each row the diagonal blocks come before the coupled ones.
 */
export class BlockPattern {
  /** The position of each unknown in the order of elimination. */
  readonly placeOf: Int32Array;
  /** The elimination tree: for each position the next one that depends on it, or the count of unknowns if none does. */
  readonly parents: Int32Array;
  /** For each row, the addresses of its first block and of its first coupled one. The second is 0 if its pivot is diagonal. */
  readonly rows: Int32Array;
  /** The column of each block of the upper triangle. */
  readonly columns: Int32Array;
  /** The address of each product's destination, in the order of computation. */
  readonly targets: Int32Array;
  /** The bytes from an upper block to its lower one, and the address after the last block. */
  readonly lower: number;
  readonly end: number;
  private readonly start: Int32Array;

  /** The sequences are coupled at the unknowns `coupled`. `delayOf` postpones an unknown, as in `minimumDegree`. */
  constructor(
    size: number,
    edges: readonly (readonly [number, number])[],
    coupled: readonly number[],
    delayOf: (unknown: number) => number,
  ) {
    const pattern = minimumDegree(size, edges, MAX_WORK, delayOf);
    if (!pattern) throw new RangeError("The matrix is too dense to eliminate.");
    const { start, column, placeOf } = pattern;
    [this.start, this.columns, this.placeOf] = [start, column, placeOf];
    this.lower = BLOCK_BYTES * column.length;
    this.end = this.upper(0) + 2 * this.lower;
    this.parents = new Int32Array(size).map((_, k) => (start[k] < start[k + 1] ? column[start[k]] : size));
    this.rows = new Int32Array(2 * size + 1).fill(this.upper(column.length));
    const full = new Set(coupled.map((unknown) => placeOf[unknown] * (size + 1)));
    const rowOf = (k: number): Int32Array => column.subarray(start[k], start[k + 1]);
    for (let k = 0; k < size; k++) {
      const isFull = (j: number): number => Number(full.has(k * size + j));
      const later = rowOf(k).sort((a, b) => isFull(a) - isFull(b) || a - b);
      this.rows[2 * k] = this.upper(start[k]);
      this.rows[2 * k + 1] = isFull(k) && this.upper(later.reduce((first, j) => first - isFull(j), start[k + 1]));
      if (isFull(k)) for (const i of later) for (const j of later) full.add(i * size + j);
    }
    const targets: number[] = [];
    for (let k = 0; k < size; k++) {
      const later = rowOf(k);
      for (const i of later) for (const j of later) targets.push(this.addressAt(i, j));
    }
    this.targets = Int32Array.from(targets);
  }

  private upper(index: number): number {
    return MATRIX_START + BLOCK_BYTES * (this.placeOf.length + index);
  }

  private addressAt(i: number, j: number): number {
    return MATRIX_START + BLOCK_BYTES * entryIndex(this.start, this.columns, i, j);
  }

  /** The address of the block of two unknowns. */
  address(row: number, column: number): number {
    return this.addressAt(this.placeOf[row], this.placeOf[column]);
  }
}
