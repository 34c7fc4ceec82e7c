import { argMax } from "../../numerics/vectors.js";

/** Steps, the mean of each limit's excess over them, and the limit whose excess varies most, with its sum of squares. */
interface Cluster {
  readonly steps: readonly number[];
  readonly means: Float64Array;
  readonly widest: number;
  readonly spread: number;
}

/** This share of the sample goes to the worst steps, which stand for themselves alone. */
const SINGLE = 1 / 8;

/** Steps by their worst excess, the largest first. */
export function ranked(steps: readonly number[], excesses: readonly Float32Array[]): number[] {
  const worst = new Float32Array(excesses[0].length).fill(-Infinity);
  for (const values of excesses) for (const t of steps) if (values[t] > worst[t]) worst[t] = values[t];
  return steps.toSorted((a, b) => worst[b] - worst[a]);
}

function clusterOf(steps: readonly number[], excesses: readonly Float32Array[]): Cluster {
  const [means, spreads] = [new Float64Array(excesses.length), new Float64Array(excesses.length)];
  excesses.forEach((values, n) => {
    let [total, squares] = [0, 0];
    for (let k = 0; k < steps.length; k++) {
      const value = values[steps[k]];
      if (value <= 0) continue;
      total += value;
      squares += value * value;
    }
    means[n] = total / steps.length;
    spreads[n] = squares - total * means[n];
  });
  const widest = argMax(spreads);
  return { steps, means, widest, spread: steps.length > 1 ? spreads[widest] : 0 };
}

function nearestToMean({ steps, means }: Cluster, excesses: readonly Float32Array[]): number {
  const nearness = new Float64Array(steps.length);
  excesses.forEach((values, n) => {
    for (let k = 0; means[n] > 0 && k < steps.length; k++)
      nearness[k] -= (Math.max(0, values[steps[k]]) - means[n]) ** 2;
  });
  return steps[argMax(nearness)];
}

/**
 * Groups `steps` into about `count` clusters in which the same limits are violated by about as much, by splitting the
 * widest cluster at its mean. By the step that stands for a cluster: its members.
 */
export function sampled(
  steps: readonly number[],
  excesses: readonly Float32Array[],
  count: number,
): Map<number, readonly number[]> {
  const order = ranked(steps, excesses);
  const singles = order.splice(0, SINGLE * count);
  const clusters = [clusterOf(order, excesses)];
  while (singles.length + clusters.length < count) {
    const n = argMax(clusters.map(({ spread }) => spread));
    const { steps: members, means, widest, spread } = clusters[n];
    if (spread < 1e-12) break;
    const halves = [true, false].map((isAbove) =>
      members.filter((t) => excesses[widest][t] > means[widest] === isAbove),
    );
    clusters.splice(n, 1, ...halves.flatMap((half) => (half.length > 0 ? clusterOf(half, excesses) : [])));
    if (halves.some((half) => half.length === 0)) clusters[n] = { ...clusters[n], spread: 0 };
  }
  return new Map([
    ...singles.map((t) => [t, [t]] as const),
    ...clusters.map((it) => [nearestToMean(it, excesses), it.steps] as const),
  ]);
}
