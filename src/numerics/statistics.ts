import { bisect } from "./bisect.js";
import { mean, tabulate } from "./vectors.js";

/** A mean and its two-sided confidence interval. */
export interface ConfidenceInterval {
  readonly mean: number;
  readonly low: number;
  readonly high: number;
}

/** The sample standard deviation; 0 for a single value. */
export function standardDeviation(values: ArrayLike<number>): number {
  const centre = mean(values);
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (values[i] - centre) ** 2;
  return Math.sqrt(squares / Math.max(1, values.length - 1));
}

/** P(|T| < √ν tan θ) for Student's t with ν whole degrees of freedom: a finite series in cos θ. */
function coverage(theta: number, freedom: number): number {
  const odd = freedom % 2;
  let term = odd ? Math.cos(theta) : 1;
  let series = 0;
  for (let power = odd; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(theta) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (theta + Math.sin(theta) * series) : Math.sin(theta) * series;
}

/** The two-sided critical value of Student's t distribution, for a whole number of degrees of freedom. */
export function studentT(freedom: number, confidence = 0.95): number {
  const theta = bisect(0, Math.PI / 2, 52, (angle) => coverage(angle, freedom) < confidence);
  return Math.sqrt(freedom) * Math.tan(theta);
}

/** The mean of independent runs with its 95% Student-t interval. A single run has an interval of zero width. */
export function meanInterval(values: ArrayLike<number>): ConfidenceInterval {
  const { length } = values;
  const centre = mean(values);
  const half = length < 2 ? 0 : (studentT(length - 1) * standardDeviation(values)) / Math.sqrt(length);
  return { mean: centre, low: centre - half, high: centre + half };
}

/** The values below which the given shares of `values` lie, interpolated linearly between neighbours. */
export function quantiles(values: ArrayLike<number>, shares: readonly number[]): number[] {
  const sorted = new Float64Array(values).sort();
  return shares.map((share) => {
    const at = share * (sorted.length - 1);
    const below = sorted[Math.floor(at)];
    return below + (at % 1) * (sorted[Math.ceil(at)] - below);
  });
}

/** For each value, the mean of the last `window` values up to it, or of all so far. */
export function movingAverage(values: ArrayLike<number>, window: number): Float64Array {
  let total = 0;
  return tabulate(values.length, (i) => {
    total += values[i] - (i >= window ? values[i - window] : 0);
    return total / Math.min(i + 1, window);
  });
}
