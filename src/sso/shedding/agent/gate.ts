import { quantiles } from "../../../numerics/statistics.js";
import { mean, tabulate } from "../../../numerics/vectors.js";

type Point = ArrayLike<number>;

/** An event is compared with this many nearest training scenarios. Its MMD from the whole training set is always large. */
const NEIGHBOURS = 12;
const WIDTH_PAIRS = 2000;

/** The sum stops once it reaches `enough`. */
function squaredDistance(a: Point, b: Point, enough = Infinity): number {
  let total = 0;
  for (let i = 0; i < a.length && total < enough; i++) total += (a[i] - b[i]) * (a[i] - b[i]);
  return total;
}

/**
 * The maximum mean discrepancy between two samples (Gretton et al., 2012), with k(x, y) = exp(−|x − y|²/2`width`²):
 * MMD² = mean k(x, x′) + mean k(y, y′) − 2 mean k(x, y), over distinct pairs. That estimate can fall below zero.
 */
export function mmd(xs: readonly Point[], ys: readonly Point[], width: number): number {
  const meanKernel = (left: readonly Point[], right: readonly Point[], isSame: boolean): number => {
    let [total, pairs] = [0, 0];
    for (let i = 0; i < left.length; i++) {
      for (let j = isSame ? i + 1 : 0; j < right.length; j++, pairs++) {
        total += Math.exp(-squaredDistance(left[i], right[j]) / (2 * width * width));
      }
    }
    return pairs > 0 ? total / pairs : 1;
  };
  return Math.sqrt(Math.max(0, meanKernel(xs, xs, true) + meanKernel(ys, ys, true) - 2 * meanKernel(xs, ys, false)));
}

/** The kernel's bandwidth by the median heuristic: the median distance between points. */
export function medianDistance(points: readonly Point[]): number {
  const { length } = points;
  const distances = tabulate(WIDTH_PAIRS, (k) =>
    Math.sqrt(squaredDistance(points[k % length], points[(k + 1 + ((k * 7919) % (length - 1))) % length])),
  );
  return quantiles(distances, [0.5])[0] || 1;
}

/** The MMD between the frames of an event and the `references` that are nearest to their mean. */
export function mmdToNearest(frames: readonly Point[], references: readonly Point[], width: number): number {
  const centre = tabulate(frames[0].length, (i) => mean(frames.map((frame) => frame[i])));
  const nearest: { point: Point; distance: number }[] = [];
  for (const point of references) {
    const isFull = nearest.length === NEIGHBOURS;
    const farthest = isFull ? nearest[NEIGHBOURS - 1].distance : Infinity;
    const distance = squaredDistance(centre, point, farthest);
    if (isFull && distance >= farthest) continue;
    nearest.splice(nearest.findLastIndex((it) => it.distance <= distance) + 1, 0, { point, distance });
    nearest.length = Math.min(nearest.length, NEIGHBOURS);
  }
  return mmd(
    frames,
    nearest.map(({ point }) => point),
    width,
  );
}

/** The agent's cure rate on the events whose MMD is above `from` and at most `to`. */
export interface MmdBand {
  readonly from: number;
  readonly to: number;
  readonly events: number;
  readonly cureRate: number;
}

/** The cure rate against MMD, in bins that end at multiples of the threshold. Empty bands are left out. */
export function mmdBands(events: readonly { mmd: number; isCured: boolean }[], threshold: number): MmdBand[] {
  const edges = [
    ...[0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5].map((it) => it * threshold).filter((it) => it < Math.SQRT2),
    Math.SQRT2,
  ];
  return edges.flatMap((to, k) => {
    const within = events.filter((it) => it.mmd <= to && (k === 0 || it.mmd > edges[k - 1]));
    const cureRate = mean(within.map(({ isCured }) => Number(isCured)));
    return within.length > 0 ? [{ from: edges[k - 1] ?? 0, to, events: within.length, cureRate }] : [];
  });
}
