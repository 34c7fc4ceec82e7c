import code from "#wasm/numerics";
import { type KernelMemory, kernelMemory, reserve } from "./kernel-memory.js";
import { type Elimination, entryIndex } from "./ordering.js";

const VECTORS = 5;

/** Factors in the kernels' memory: byte offsets, and views of the blocks and of the first three vectors. */
export interface LoadedFactors extends Readonly<Record<"size" | "count" | "values" | "columns" | "starts", number>> {
  readonly lu: SparseLu;
  readonly blocks: Float64Array;
  readonly vectors: readonly Float64Array[];
}

/** What is added to one block of a matrix, by rows. */
export interface BlockChange {
  readonly row: number;
  readonly column: number;
  readonly block: readonly number[];
}

/** All matrices share one memory. It holds room for `VECTORS` vectors, then the factors that were used last. */
export const memory: KernelMemory = kernelMemory();
const kernels = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } }).exports as Record<
  "solve" | "factorise" | "restore",
  (...args: number[]) => number
>;
let loaded: LoadedFactors | undefined;

/**
 * LU factors of a sparse matrix of real 2 × 2 blocks with a symmetric pattern, whose rows are already in elimination
 * order. The pattern is analysed once; fill `values`, `factorise` and `solve` as often as needed, with no allocation.
 */
export class SparseLu {
  /** Blocks by rows, four numbers each: the diagonal, then the upper triangle, then the lower. */
  readonly values: Float64Array;
  private readonly size: number;
  private readonly start: Int32Array;
  private readonly column: Int32Array;
  /** After `update`: the factors that it began with, and the pivots in which `values` differs from them. */
  private updated: { readonly factors: Float64Array; readonly path: Int32Array } | undefined;

  constructor({ start, column }: Elimination) {
    this.size = start.length - 1;
    this.start = start;
    this.column = column;
    this.values = new Float64Array(4 * (this.size + 2 * column.length));
  }

  /** Where in `values` the block at row `i` and column `j` begins. It must be in the pattern. */
  slot(i: number, j: number): number {
    return 4 * entryIndex(this.start, this.column, i, j);
  }

  /**
   * Replaces `values` by the factors of `matrix`, which has its layout.
   * There is no pivoting, so a vanishing pivot is perturbed. The factors are then
   * those of a nearby matrix, good enough to iterate with, and the result is false.
   */
  factorise(matrix: Float64Array = this.values): boolean {
    this.updated = undefined;
    const { size, count, values, starts, columns, blocks } = this.place(matrix);
    const isExact = kernels.factorise(size, count, values, starts, columns, 0, size) === 1;
    this.values.set(blocks);
    return isExact;
  }

  /**
   * Replaces `values` by the factors of a matrix that differs by `changes` from the one whose `factors` are given. Only
   * the pivots on the paths from the changed rows to the root of the elimination tree are undone and eliminated again.
   */
  update(factors: Float64Array, changes: readonly BlockChange[]): boolean {
    const earlier = this.updated?.factors === factors ? this.updated.path : undefined;
    if (earlier) this.copyPivots(earlier, factors, this.values);
    else this.values.set(factors);
    if (earlier && loaded?.lu === this) this.copyPivots(earlier, factors, loaded.blocks);
    else this.place(factors);
    const { size, count, values, starts, columns, blocks } = this.load();
    const affected = new Set<number>();
    for (const { row, column } of changes) {
      for (
        let k = Math.min(row, column);
        !affected.has(k);
        k = this.start[k] < this.start[k + 1] ? this.column[this.start[k]] : k
      )
        affected.add(k);
    }
    const path = Int32Array.from(affected).sort();
    for (let n = path.length - 1; n >= 0; n--) kernels.restore(size, count, values, starts, columns, path[n]);
    for (const { row, column, block } of changes) {
      const at = this.slot(row, column);
      for (let n = 0; n < 4; n++) blocks[at + n] += block[n];
    }
    let isExact = true;
    for (const k of path) if (kernels.factorise(size, count, values, starts, columns, k, k + 1) !== 1) isExact = false;
    this.copyPivots(path, blocks, this.values);
    this.updated = { factors, path };
    return isExact;
  }

  /** Copies these pivots, each with its row of U and its column of L. */
  private copyPivots(pivots: Int32Array, source: Float64Array, target: Float64Array): void {
    const { size, start } = this;
    const lower = 4 * this.column.length;
    for (let n = 0; n < pivots.length; n++) {
      const k = pivots[n];
      for (let at = 4 * k; at < 4 * k + 4; at++) target[at] = source[at];
      for (let at = 4 * (size + start[k]), end = 4 * (size + start[k + 1]); at < end; at++) {
        target[at] = source[at];
        target[at + lower] = source[at + lower];
      }
    }
  }

  /** Puts the factors into the kernels' memory. The result is the same object for as long as they stay there. */
  load(): LoadedFactors {
    return loaded?.lu === this ? loaded : this.place(this.values);
  }

  private place(matrix: Float64Array): LoadedFactors {
    loaded = loaded?.lu === this ? { ...loaded } : this.placePattern();
    loaded.blocks.set(matrix);
    return loaded;
  }

  private placePattern(): LoadedFactors {
    const { size, column, start } = this;
    const values = 16 * size * VECTORS;
    const columns = values + this.values.byteLength;
    const starts = columns + column.byteLength;
    reserve(memory, starts + start.byteLength);
    new Int32Array(memory.buffer, columns).set(column);
    new Int32Array(memory.buffer, starts).set(start);
    const vectors = [0, 1, 2].map((k) => new Float64Array(memory.buffer, 16 * size * k, 2 * size));
    const blocks = new Float64Array(memory.buffer, values, this.values.length);
    return { lu: this, size, count: column.length, values, columns, starts, vectors, blocks };
  }

  /** Replaces the right-hand side `x`, two numbers a row, by the solution. */
  solve(x: Float64Array): void {
    const { size, count, values, starts, columns, vectors } = this.load();
    vectors[0].set(x);
    kernels.solve(size, count, values, starts, columns, 0);
    x.set(vectors[0]);
  }
}
