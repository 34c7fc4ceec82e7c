import { leastDampedFirst, type Mode } from "../modes/mode.js";

/** For each farm and then each plant, how many of its equal parts are shed. */
export type Order = readonly number[];

/** How much higher than in the model a mode's σ may be, in 1/s. */
export interface Allowance {
  readonly margin: number;
  /** The part of it that is for the parameters: the root sum of squares of their effects at the end of the spread. */
  readonly ofParameters: number;
  /** The largest of those effects, as a share of `ofParameters`. */
  readonly dominance: number;
  /** The part of the margin that is no uncertainty: what the measured growth shows the model to lack. */
  readonly ofMeasurement: number;
}

export const NO_ALLOWANCE: Allowance = { margin: 0, ofParameters: 0, dominance: 0, ofMeasurement: 0 };

/** A mode with its margin added to σ. */
export type Bound = Mode & Allowance;

/** Two modes are the same when their frequencies are this close, in Hz. */
const SAME_HZ = 0.01;

/**
 * An order with `partsOf` each value. Unlike `map`, it always gives a packed array of integers. An order of another
 * layout makes the engine discard the compiled search, which slows the next decisions.
 */
export function orderFrom(values: readonly number[], partsOf: (value: number) => number): Order {
  const order: number[] = [];
  for (const value of values) order.push(partsOf(value) | 0);
  return order;
}

/** Equal for equal orders, and empty for one that sheds nothing. */
export function keyOf(order: Order): string {
  let key = "";
  for (let f = 0; f < order.length; f++) if (order[f] > 0) key += String.fromCharCode(f, order[f]);
  return key;
}

export function farmsOf(order: Order): number[] {
  const farms: number[] = [];
  for (let f = 0; f < order.length; f++) if (order[f] > 0) farms.push(f);
  return farms;
}

export function upTo(count: number): number[] {
  const numbers: number[] = [];
  for (let k = 1; k <= count; k++) numbers.push(k);
  return numbers;
}

/** The items in order of size, which is computed once for each. */
export function sortedBy<T>(items: readonly T[], sizeOf: (item: T) => number): T[] {
  return items
    .map((item) => ({ item, size: sizeOf(item) }))
    .sort((a, b) => a.size - b.size || 0)
    .map(({ item }) => item);
}

export const leastBy = <T>(items: readonly T[], sizeOf: (item: T) => number): T => sortedBy(items, sizeOf)[0];

/** The growth rate of the least damped mode. With no mode in the band, nothing can grow. */
export const sigmaOf = (modes: readonly Mode[]): number => modes[0]?.sigma ?? -Infinity;

export function nearestMode<M extends Mode>(modes: readonly M[], { fDqHz }: Mode): M | undefined {
  let nearest = modes[0];
  for (const mode of modes) if (Math.abs(mode.fDqHz - fDqHz) < Math.abs(nearest.fDqHz - fDqHz)) nearest = mode;
  return nearest;
}

/** `modes`, and those of `more` that are not among them. */
export const mergedModes = (modes: readonly Mode[], more: readonly Mode[]): Mode[] =>
  [...modes, ...more.filter((it) => !modes.some(({ fDqHz }) => Math.abs(fDqHz - it.fDqHz) < SAME_HZ))].sort(
    leastDampedFirst,
  );
