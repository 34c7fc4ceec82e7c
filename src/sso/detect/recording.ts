import { tabulate } from "../../numerics/vectors.js";

export interface Channel {
  readonly name: string;
  readonly unit: string;
  /** NaN where the recorder has no value. */
  readonly values: Float64Array;
  /** The smallest change that the recorder can show, in the channel's unit. */
  readonly resolution?: number;
}

/** Analogue channels over one rising time axis, in seconds. */
export interface Recording {
  readonly times: Float64Array;
  readonly channels: readonly Channel[];
  /** The grid's nominal frequency, where the file states it. */
  readonly gridHz?: number;
}

/** A part of a recording at one even rate, low enough to analyse quickly. */
export interface Stretch {
  readonly startS: number;
  readonly stepS: number;
  /** The rate that the recorder used here. */
  readonly recordedHz: number;
  /** Samples on either side over which the filter spreads a sudden change. */
  readonly spread: number;
  readonly signals: readonly Float64Array[];
}

/** Six samples a cycle keep everything up to twice the grid's frequency. */
const ANALYSIS_HZ = 360;
/** Samples at least this close follow the wave well enough to interpolate across a change of rate. */
const FINE_STEP_S = 1 / 590;
const FILTER_HALF_WIDTH = 4;

function isEven(times: Float64Array): boolean {
  const step = (times[times.length - 1] - times[0]) / (times.length - 1);
  // Stamps that were rounded stray a little; a missing sample shows as a double step.
  return times.every((t, i) => Math.abs(t - times[0] - i * step) < 0.5 * step);
}

/** The ranges of samples between gaps and changes of rate. */
function runsOf(times: Float64Array): [from: number, to: number][] {
  if (isEven(times)) return [[0, times.length]];
  const step = (i: number): number => Math.max(times[i + 1] - times[i], FINE_STEP_S);
  const runs: [number, number][] = [];
  for (let from = 0; from < times.length - 1; ) {
    const isUsual = (i: number): boolean => Math.abs(Math.log(step(i) / step(from))) < 0.3;
    const isDropout = (i: number): boolean => step(i) < 3.5 * step(from) && isUsual(i + 1);
    let last = from + 1;
    while (last < times.length - 1 && (isUsual(last) || isDropout(last))) last++;
    runs.push([from, last + 1]);
    from = last;
  }
  return runs;
}

/** Cubic interpolation through the values that are present, at `count` even steps from the first time. */
function resampled(allTimes: Float64Array, allValues: Float64Array, step: number, count: number): Float64Array {
  const times = allTimes.filter((_, i) => !Number.isNaN(allValues[i]));
  const values = allValues.filter((value) => !Number.isNaN(value));
  if (values.length < 4) return new Float64Array(count);
  let first = 0;
  return tabulate(count, (i) => {
    const t = Math.max(times[0], Math.min(times[times.length - 1], allTimes[0] + i * step));
    while (first < times.length - 4 && times[first + 2] <= t) first++;
    let value = 0;
    for (let j = first; j < first + 4; j++) {
      let weight = 1;
      for (let k = first; k < first + 4; k++) if (k !== j) weight *= (t - times[k]) / (times[j] - times[k]);
      value += weight * values[j];
    }
    return value;
  });
}

/** Every `factor`th value after a low-pass filter. A finite filter leaves frequency and growth rate as they are. */
function decimated(values: Float64Array, factor: number): Float64Array {
  if (factor === 1) return values;
  const half = FILTER_HALF_WIDTH * factor;
  if (values.length <= 2 * half) return new Float64Array(0);
  const taps = tabulate(2 * half + 1, (i) => {
    const x = (Math.PI * (i - half)) / factor;
    return ((x === 0 ? 1 : Math.sin(x) / x) * (0.54 + 0.46 * Math.cos(x / FILTER_HALF_WIDTH))) / factor;
  });
  return tabulate(Math.ceil((values.length - 2 * half) / factor), (i) => {
    let total = 0;
    for (let j = 0, at = i * factor; j < taps.length; j++) total += taps[j] * values[at++];
    return total;
  });
}

/** The recording as stretches of even rate, with missing values filled in. */
export function stretchesOf({ times: all, channels }: Recording): Stretch[] {
  return runsOf(all).map(([from, to]) => {
    const times = all.subarray(from, to);
    const span = times[times.length - 1] - times[0];
    const even = isEven(times);
    const first = times[1] - times[0];
    const count = even || first <= FINE_STEP_S ? times.length : Math.round(span / first) + 1;
    const step = span / (count - 1);
    const factor = Math.max(1, Math.floor(1.001 / (step * ANALYSIS_HZ)));
    const signals = channels.map((channel) => {
      const values = channel.values.subarray(from, to);
      return decimated(even && !values.includes(Number.NaN) ? values : resampled(times, values, step, count), factor);
    });
    const spread = factor === 1 ? 0 : FILTER_HALF_WIDTH;
    return { startS: times[0] + spread * factor * step, stepS: factor * step, recordedHz: 1 / step, spread, signals };
  });
}
