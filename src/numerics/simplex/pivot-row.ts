import { SparseVector } from "./sparse-vector.js";
import { type StandardForm, TOLERANCE } from "./standard-form.js";

export const LEAST_PIVOT = 1e-8;
/** Ratios that differ by less are tied. */
const TIE = 1e-11;

/** A row of the simplex tableau over the nonbasic variables that can move, and the dual ratio test on it. */
export class PivotRow {
  readonly alpha: SparseVector;
  /** The variables that may enter, with their ratios. */
  private readonly candidates: Int32Array;
  private readonly ratios: Float64Array;

  constructor(
    private readonly form: StandardForm,
    private readonly reduced: Float64Array,
  ) {
    this.alpha = new SparseVector(reduced.length);
    this.candidates = new Int32Array(reduced.length);
    this.ratios = new Float64Array(reduced.length);
  }

  /** Sets `alpha` to `sign` × rhoᵀ [A I], where `rho` is a row of B⁻¹. */
  price(rho: SparseVector, sign: number): void {
    const { alpha } = this;
    const { n, status, byRow } = this.form;
    const { starts, columns, factors } = byRow;
    alpha.clear();
    for (let k = 0; k < rho.count; k++) {
      const i = rho.indices[k];
      const weight = sign * rho.values[i];
      // The statuses of variables that can move are odd.
      if (status[n + i] & 1) alpha.add(n + i, weight);
      for (let e = starts[i], end = starts[i + 1]; e < end; e++)
        if (status[columns[e]] & 1) alpha.add(columns[e], weight * factors[e]);
    }
  }

  /**
   * The bound-flipping ratio test: the entering variable, or −1 if the row cannot be satisfied. Variables that cannot
   * make up `excess` over their whole range flip to their other bound, and `flips` sums the change of their columns.
   * Variables with equal ratios flip all together or not at all, since flipping some of them stalls on degenerate programs.
   */
  entering(excess: number, flips: SparseVector): number {
    const { form, candidates } = this;
    const { status, lower, upper } = form;
    const alpha = this.alpha.values;
    let left = excess;
    for (let count = this.gather(excess); count > 0; ) {
      const rest = this.moveLowestLast(count);
      // The largest pivot is the most stable.
      let best = candidates[rest];
      for (let k = rest; k < count; k++) {
        const j = candidates[k];
        left -= Math.abs(alpha[j]) * (upper[j] - lower[j]);
        if (Math.abs(alpha[j]) > Math.abs(alpha[best])) best = j;
      }
      if (left <= TOLERANCE) return best;
      for (; count > rest; count--) {
        const j = candidates[count - 1];
        form.addColumn(flips, j, status[j] * (upper[j] - lower[j]));
        status[j] = -status[j];
      }
    }
    return -1;
  }

  /** Takes the dual step that makes the reduced cost of `entering` zero, and returns its length. */
  step(entering: number): number {
    const { reduced } = this;
    const { values, indices, count } = this.alpha;
    const ratio = Math.max(0, reduced[entering] / values[entering]);
    if (ratio > 0) for (let k = 0; k < count; k++) reduced[indices[k]] -= ratio * values[indices[k]];
    return ratio;
  }

  /** Lists the candidates and returns their number. None is needed beyond one that can make up `excess` alone. */
  private gather(excess: number): number {
    const { candidates, ratios, reduced } = this;
    const { status, lower, upper } = this.form;
    const { values, indices, count } = this.alpha;
    let found = 0;
    let limit = Infinity;
    for (let k = 0; k < count; k++) {
      const j = indices[k];
      const slope = status[j] * values[j];
      if (slope <= LEAST_PIVOT) continue;
      const ratio = Math.max(0, reduced[j] / values[j]);
      if (ratio > limit) continue;
      if (slope * (upper[j] - lower[j]) >= excess) limit = ratio + TIE;
      candidates[found] = j;
      ratios[found++] = ratio;
    }
    return found;
  }

  /** Moves the candidates that are tied for the lowest ratio to the end of the list, and returns the number of others. */
  private moveLowestLast(count: number): number {
    const { candidates, ratios } = this;
    let lowest = Infinity;
    for (let k = 0; k < count; k++) if (ratios[k] < lowest) lowest = ratios[k];
    let rest = count;
    for (let k = count - 1; k >= 0; k--) {
      if (ratios[k] > lowest + TIE) continue;
      const j = candidates[k];
      candidates[k] = candidates[--rest];
      ratios[k] = ratios[rest];
      candidates[rest] = j;
    }
    return rest;
  }
}
