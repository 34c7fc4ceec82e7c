import { clamp } from "../../numerics/vectors.js";
import type { StorageProblem } from "./storage-dispatch.js";

const BISECTIONS = 6;

/**
 * Spreads a battery's power over each run of steps that have one price and in which it only charges or only discharges.
 * The run's energy stays the same, and the stored energy is monotonic within it, so the schedule stays feasible. Losses
 * are Σ (`lossFactor` × MW + `resistance` × MW²), which is least where the marginal loss is equal in all steps.
 */
export function level(
  { mw, state }: { mw: Float64Array; state: Float64Array },
  { powerMw, storedPerMw, drawnPerMw, range }: StorageProblem,
  pricePerMwh: Float64Array,
  lossFactor: Float32Array,
  resistance: number,
): void {
  for (let first = 0, end = 0; first < mw.length; first = end) {
    let total = 0;
    for (; end < mw.length && pricePerMwh[end] === pricePerMwh[first] && total * mw[end] >= 0; end++) total += mw[end];
    if (total === 0 || end - first < 2 || !(pricePerMwh[first] * resistance > 0)) continue;
    const powerAt = (t: number, marginal: number): number => {
      const least = Math.min(mw[t], Math.max(total > 0 ? 0 : -powerMw, range?.least[t] ?? -Infinity));
      const most = Math.max(mw[t], Math.min(total > 0 ? powerMw : 0, range?.most[t] ?? Infinity));
      return clamp((marginal - lossFactor[t]) / (2 * resistance), least, most);
    };
    const totalAt = (marginal: number): number => {
      let sum = 0;
      for (let t = first; t < end; t++) sum += powerAt(t, marginal);
      return sum;
    };
    let [low, high] = [Infinity, -Infinity];
    for (let t = first; t < end; t++) {
      low = Math.min(low, lossFactor[t] - 2 * resistance * powerMw);
      high = Math.max(high, lossFactor[t] + 2 * resistance * powerMw);
    }
    for (let n = 0; n < BISECTIONS; n++) {
      if (totalAt((low + high) / 2) < total) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    // The mix of the two ends has the run's energy exactly.
    const share = clamp((total - totalAt(low)) / (totalAt(high) - totalAt(low) || 1), 0, 1);
    for (let t = first; t < end; t++) {
      mw[t] = (1 - share) * powerAt(t, low) + share * powerAt(t, high);
      if (t + 1 < end) state[t + 1] = state[t] - mw[t] * (total > 0 ? drawnPerMw : storedPerMw);
    }
  }
}
