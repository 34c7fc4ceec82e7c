import { clamp } from "../../../numerics/vectors.js";
import type { HourForecast } from "./load-model.js";

/** The forecast error takes these values, in standard deviations. The upper tail sets the peak, so it reaches further. */
const SCORES = [-1.5, -0.6, 0, 0.6, 1.3, 2.2, 3.4, 5.2];
export const NODES = SCORES.length;
export const NODE = { low: 1, mean: 2, high: 4, rare: 5, worst: 7 };
/** Scores above 1 are stretched by this times the square of their excess. */
const TAIL = 0.1;
/** Each new plan learns more than the chain foresees, so the errors above the mean are taken a little smaller. */
const UPPER_SHARE = 0.9;
const STRETCHED = SCORES.map((z) => (z < 0 ? z : (z + TAIL * Math.max(0, z - 1) ** 2) * UPPER_SHARE));
/** The growth of the swing for each standard deviation above the mean. */
const SWING_PER_SCORE = 0.2;
/** The scale of a logistic distribution with unit variance. */
const LOGISTIC_SCALE = Math.sqrt(3) / Math.PI;

/** Beyond this score the logistic distribution is taken as 0 or 1. */
const LOGISTIC_RANGE = 12;

function logistic(score: number): number {
  return Math.abs(score) > LOGISTIC_RANGE ? Number(score > 0) : 1 / (1 + Math.exp(-score / LOGISTIC_SCALE));
}

/** Adds `weight` × logistic(`first` + i × `step`) to each entry i. The exponentials form a geometric series. */
export function addLogistic(table: Float64Array, weight: number, first: number, step: number): void {
  const ratio = Math.exp(-step / LOGISTIC_SCALE);
  let i = Math.max(0, Math.ceil((-LOGISTIC_RANGE - first) / step));
  let odds = Math.exp(-(first + i * step) / LOGISTIC_SCALE);
  for (; i < table.length; i++, odds *= ratio)
    table[i] += first + i * step > LOGISTIC_RANGE ? weight : weight / (1 + odds);
}

/** The hour's mean load at each node, less `lessKw`. */
export function nodeLoadsKw({ meanKw, upKw, downKw }: HourForecast, lessKw: number): number[] {
  const loadsKw = SCORES.slice();
  for (let node = 0; node < NODES; node++)
    loadsKw[node] = meanKw - lessKw + STRETCHED[node] * (SCORES[node] < 0 ? downKw : upKw);
  return loadsKw;
}

/** The swing within the hour, when its mean is `score` standard deviations high. High hours also swing more. */
export function swingAtKw({ swingKw, noiseKw }: HourForecast, score: number): number {
  return swingKw + noiseKw * SWING_PER_SCORE * Math.max(0, score);
}

export function nodeSwingsKw(forecast: HourForecast): number[] {
  const swingsKw = SCORES.slice();
  for (let node = 0; node < NODES; node++) swingsKw[node] = swingAtKw(forecast, SCORES[node]);
  return swingsKw;
}

const CORRELATION_STEPS = 50;
const matrices: Float64Array[] = [];

/** The transition matrix, by rows, of z' = ρ z + √(1 − ρ²) ε with a logistic ε. */
export function transitions(correlation: number): Float64Array {
  const index = clamp(Math.round(correlation * CORRELATION_STEPS), 0, CORRELATION_STEPS - 1);
  const rho = index / CORRELATION_STEPS;
  const below = (from: number, to: number): number =>
    to < 0
      ? 0
      : to === NODES - 1
        ? 1
        : logistic(((SCORES[to] + SCORES[to + 1]) / 2 - rho * SCORES[from]) / Math.sqrt(1 - rho ** 2));
  matrices[index] ??= Float64Array.from({ length: NODES * NODES }, (_, i) => {
    const [from, to] = [Math.floor(i / NODES), i % NODES];
    return below(from, to) - below(from, to - 1);
  });
  return matrices[index];
}

/** The fractional index of `value` on an ascending `grid`, limited to its ends. */
export function position(grid: ArrayLike<number>, value: number): number {
  if (value <= grid[0]) return 0;
  for (let i = 1; i < grid.length; i++) {
    if (value < grid[i]) return i - 1 + (value - grid[i - 1]) / (grid[i] - grid[i - 1]);
  }
  return grid.length - 1;
}
