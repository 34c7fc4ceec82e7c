export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** The index of the first largest value. */
export function argMax(values: ArrayLike<number>): number {
  let best = 0;
  let most = values[0];
  for (let i = 1; i < values.length; i++) {
    if (!(values[i] > most)) continue;
    most = values[i];
    best = i;
  }
  return best;
}

export function maximum(values: ArrayLike<number>): number {
  return values[argMax(values)];
}

export function minimum(values: ArrayLike<number>): number {
  let least = Infinity;
  for (let i = 0; i < values.length; i++) if (values[i] < least) least = values[i];
  return least;
}

/** `value` limited to [`low`, `high`]; `low` if the bounds cross. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** The vector whose entry `i` is `valueAt(i)`. */
export function tabulate(length: number, valueAt: (i: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = valueAt(i);
  return values;
}
