/**
 * Bisection for the highest value in [`low`, `high`] at which the monotone predicate `holds`; `low` if there is none.
 */
export function bisect(low: number, high: number, iterations: number, holds: (value: number) => boolean): number {
  if (holds(high)) return high;
  let good = low;
  let bad = high;
  for (let i = 0; i < iterations; i++) {
    const middle = (good + bad) / 2;
    if (holds(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
