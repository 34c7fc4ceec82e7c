import { dot, leastSquares } from "../../numerics/least-squares.js";
import { pooledVector } from "../../numerics/pool.js";
import { quantiles } from "../../numerics/statistics.js";
import { mean, sum } from "../../numerics/vectors.js";

// Each channel is a constant plus a few damped cosines, whose rates all channels share. Differences between frames lose
// the constant. The filter that best predicts those differences, over all channels at once, therefore removes the
// cosines and, scaled to pass a constant, leaves the steady part. It needs to know no frequency.

/** One channel without its oscillation. Spreads are standard deviations in the channel's own unit. */
export interface SteadyPart {
  /** The filter's output wherever it spans no gap. */
  readonly frames: Float64Array;
  readonly value: number;
  /** The error of `value` for each unit of noise in a frame. */
  readonly gain: number;
  /** The spread of the frames as they came, and the noise in a frame that would explain what the filter leaves. */
  readonly swing: number;
  readonly scatter: number;
}

/** Enough for two modes and a harmonic; then, for a channel with gaps, for one mode. */
const ORDERS = [6, 2];
const LEAST_OUTPUTS = 4;
/** A filter that nearly removes a constant too, as that of a drift does, amplifies the noise too much. */
const MAX_NOISE_GAIN = 10;

function spread(values: Float64Array): number {
  const centre = mean(values);
  let squares = 0;
  for (let t = 0; t < values.length; t++) squares += (values[t] - centre) ** 2;
  return Math.sqrt(squares / Math.max(1, values.length - 1));
}

function predictingFilter(signals: readonly Float64Array[], weights: readonly number[], order: number): Float64Array {
  const lagged = Array.from({ length: order + 1 }, () => new Float64Array(signals.length * signals[0].length));
  let rows = 0;
  for (let c = 0; c < signals.length; c++) {
    const x = signals[c];
    for (let t = order + 1; t < x.length; t++) {
      let total = 0;
      for (let lag = 0; lag <= order; lag++) {
        const difference = weights[c] * (x[t - lag] - x[t - lag - 1]);
        lagged[lag][rows] = difference;
        total += difference;
      }
      if (!Number.isNaN(total)) rows++;
    }
  }
  const [now, ...before] = lagged.map((column) => column.subarray(0, rows));
  const taps = Float64Array.of(1, ...leastSquares(before, now).solution.map((weight) => -weight));
  const passed = sum(taps);
  return taps.map((tap) => tap / passed);
}

function filtered(x: Float64Array, taps: Float64Array, swing: number): SteadyPart | undefined {
  const outputs = pooledVector(x.length);
  const weights = pooledVector(x.length);
  let count = 0;
  for (let t = taps.length - 1; t < x.length; t++) {
    let total = 0;
    for (let lag = 0; lag < taps.length; lag++) total += taps[lag] * x[t - lag];
    if (Number.isNaN(total)) continue;
    outputs[count++] = total;
    for (let lag = 0; lag < taps.length; lag++) weights[t - lag] += taps[lag];
  }
  if (count < LEAST_OUTPUTS && taps.length > 1) return undefined;
  const frames = outputs.subarray(0, count);
  const [gain, scatter] = [Math.sqrt(dot(weights, weights)) / count, spread(frames) / Math.sqrt(dot(taps, taps))];
  return { frames, value: mean(frames), gain, swing, scatter };
}

/** The steady part of each signal. They are equally long, may hold NaN, and have the noise `noises` in each frame. */
export function steadyParts(signals: readonly Float64Array[], noises: readonly number[]): SteadyPart[] {
  if (signals.length === 0) return [];
  const swings = signals.map((x) => spread(x.includes(Number.NaN) ? x.filter(Number.isFinite) : x));
  // No channel counts for more than those at the upper quartile, so that an erratic one cannot dominate the fit.
  const [loud] = quantiles(
    swings.map((swing, c) => swing / noises[c]),
    [0.75],
  );
  const weights = swings.map((swing, c) => 1 / Math.max(swing, Math.max(1, loud) * noises[c]));
  const filters: Float64Array[] = [];
  return signals.map((x, c) => {
    for (const order of ORDERS) {
      filters[order] ??= predictingFilter(signals, weights, order);
      const taps = filters[order];
      const part = dot(taps, taps) < MAX_NOISE_GAIN ** 2 && filtered(x, taps, swings[c]);
      if (part) return part;
    }
    return filtered(x, Float64Array.of(1), swings[c]) as SteadyPart;
  });
}
