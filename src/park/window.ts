import { scratchZeros } from "../numerics/scratch.js";

/** The period of a dispatch problem: measured data for the whole study, or a forecast. One entry a step. */
export interface Window {
  readonly steps: number;
  /** Step `k` spans the site's steps `edges[k]` to `edges[k + 1]`. */
  readonly edges: Int32Array;
  /** The last of the site's steps whose events are known: the present one in a forecast. */
  readonly knownUntil: number;
  /** False while curtailment of renewables is out of service. */
  readonly canSpill: boolean;
  readonly hours: Float64Array;
  /** From the end of the step to the end of its local calendar day, or of the data. */
  readonly hoursLeftInDay: Float64Array;
  /** The billing month, counted from the study's first. */
  readonly month: Int32Array;
  /** The part of a year that is left, after the step, of the study's present year. */
  readonly yearLeft: Float64Array;
  /** Bit `c` is set where demand charge `c` counts the import. */
  readonly demandMask: Int32Array;
  readonly loadKw: Float64Array;
  readonly renewableKw: Float64Array;
  /** Reactive power through the transformer, which dispatch does not change. */
  readonly kvar: Float64Array;
  readonly ambientC: Float64Array;
  readonly buyPrice: Float64Array;
  readonly sellPrice: Float64Array;
}

/** Steps `from` to `to` (exclusive) of a window, in the same memory. */
export function sliceWindow(
  { steps: _, canSpill, knownUntil, edges, ...series }: Window,
  from: number,
  to: number,
): Window {
  const sliced = Object.fromEntries(Object.entries(series).map(([key, values]) => [key, values.subarray(from, to)]));
  return { ...(sliced as typeof series), steps: to - from, canSpill, knownUntil, edges: edges.subarray(from, to + 1) };
}

/** The mean of a series of the site's steps between each two `edges`. */
export function meansOver(edges: Int32Array, series: Float64Array): Float64Array {
  const means = scratchZeros(edges.length - 1);
  for (let k = 0; k < means.length; k++) {
    let total = 0;
    for (let t = edges[k]; t < edges[k + 1]; t++) total += series[t];
    means[k] = total / (edges[k + 1] - edges[k]);
  }
  return means;
}

/** Load less renewables, without control. */
export function netLoadKw(window: Window, t: number): number {
  return window.loadKw[t] - window.renewableKw[t];
}

export function netLoadOf({ loadKw, renewableKw }: Window): Float64Array {
  return loadKw.map((kw, t) => kw - renewableKw[t]);
}

/** The most that can be spilled. A plant that draws power at night has none to spill. */
export function spillableKw(window: Window, t: number): number {
  return window.canSpill ? Math.max(0, window.renewableKw[t]) : 0;
}

/** `values` × each step's length: a price per kWh becomes a price per kW of that step. */
export function perStep(window: Window, value: number): Float64Array {
  const values = scratchZeros(window.steps);
  for (let t = 0; t < values.length; t++) values[t] = window.hours[t] * value;
  return values;
}

/** The step after the last of step `t`'s local day, or the end of the window if that comes first. */
export function dayEnd(window: Window, t: number): number {
  return window.hoursLeftInDay.indexOf(0, t) + 1 || window.steps;
}

export type DaySteps = readonly [from: number, to: number];

/** A schedule over one day. */
export type DayDispatch = Readonly<Record<"gridKw" | "spillKw", number[]> & { resourceKw: number[][] }>;

/** The steps of the local day that holds step `t`. */
export function dayAround(window: Window, t: number): DaySteps {
  return [window.hoursLeftInDay.subarray(0, t).lastIndexOf(0) + 1, dayEnd(window, t)];
}
