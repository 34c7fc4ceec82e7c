/** Smaller entries are rounding. */
export const DROP = 1e-13;
/** Marks an entry that has cancelled to zero but is still listed in `indices`. */
const CANCELLED = 1e-100;

/** A vector in full storage, with the indices of its nonzero entries. */
export class SparseVector {
  readonly values: Float64Array;
  readonly indices: Int32Array;
  count = 0;

  constructor(size: number) {
    this.values = new Float64Array(size);
    this.indices = new Int32Array(size);
  }

  add(i: number, value: number): void {
    const before = this.values[i];
    if (before === 0) this.indices[this.count++] = i;
    const sum = before + value;
    this.values[i] = sum === 0 ? CANCELLED : sum;
  }

  /** Removes the entries that are only rounding. */
  prune(): void {
    const { values, indices, count } = this;
    let kept = 0;
    for (let k = 0; k < count; k++) {
      const i = indices[k];
      if (Math.abs(values[i]) < DROP) values[i] = 0;
      else indices[kept++] = i;
    }
    this.count = kept;
  }

  squaredNorm(): number {
    const { values, indices, count } = this;
    let total = 0;
    for (let k = 0; k < count; k++) total += values[indices[k]] * values[indices[k]];
    return total;
  }

  clear(): void {
    const { values, indices, count } = this;
    for (let k = 0; k < count; k++) values[indices[k]] = 0;
    this.count = 0;
  }
}
