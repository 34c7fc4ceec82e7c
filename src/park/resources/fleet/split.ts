import { FlowNetwork } from "../../../numerics/max-flow.js";
import type { PluggedIn } from "./chargers.js";
import { overlap } from "./stays.js";

/** Stays that overlap no others, and the steps from `from` to `to` in which they lie. */
export interface Cluster {
  readonly stays: PluggedIn[];
  readonly from: number;
  to: number;
}

/** Groups `stays`, which are in order of arrival, within the steps from `start` to `end`. */
export function clustersOf(stays: readonly PluggedIn[], start: number, end: number): Cluster[] {
  const clusters: Cluster[] = [];
  for (const stay of stays) {
    const [from, to] = [Math.max(start, Math.floor(stay.from)), Math.min(end, Math.ceil(stay.to))];
    if (from >= (clusters.at(-1)?.to ?? start)) clusters.push({ stays: [], from, to });
    const cluster = clusters[clusters.length - 1];
    cluster.stays.push(stay);
    cluster.to = Math.max(cluster.to, to);
  }
  return clusters;
}

/** A schedule that misses a split by no more than this many kW in all is splittable but for the solver's rounding. */
const ROUNDING_KW = 1e-5;

/**
 * Splits a cluster's total power among its stays, as a maximum flow from stays to steps. A stay that outlasts the
 * cluster may also use its remaining time, which is one more step. With `roomKwAt`, the same energy may be moved to any
 * steps that have room for it. `kwOf` gives a stay's power in a step.
 */
export function splitCluster(
  { stays, from, to }: Cluster,
  totalKwAt: (t: number) => number,
  hours: number,
  roomKwAt = totalKwAt,
): { isExact: boolean; kwOf(id: number, t: number): number } {
  const [source, sink, later, firstStep, firstStay] = [0, 1, 2, 3, 3 + to - from];
  const network = new FlowNetwork(firstStay + stays.length);
  const edges = new Map<number, { firstEdge: number; first: number; end: number }>();
  let [neededKw, scheduledKw] = [0, 0];
  for (const [i, stay] of stays.entries()) {
    const first = Math.max(from, Math.floor(stay.from));
    const end = Math.min(to, Math.ceil(stay.to));
    network.addEdge(source, firstStay + i, stay.kwh / hours);
    const firstEdge = network.addEdge(firstStay + i, later, stay.kw * overlap(stay, to, Infinity)) + 2;
    for (let t = first; t < end; t++)
      network.addEdge(firstStay + i, firstStep + t - from, stay.kw * overlap(stay, t, t + 1));
    edges.set(stay.id, { firstEdge, first, end });
    neededKw += stay.kwh / hours;
  }
  for (let t = from; t < to; t++) {
    network.addEdge(firstStep + t - from, sink, roomKwAt(t));
    scheduledKw += totalKwAt(t);
  }
  network.addEdge(later, sink, Math.max(0, neededKw - scheduledKw));
  return {
    isExact: network.maximise(source, sink) >= neededKw - ROUNDING_KW,
    kwOf(id, t) {
      const own = edges.get(id);
      return own && t >= own.first && t < own.end ? network.flow(own.firstEdge + 2 * (t - own.first)) : 0;
    },
  };
}
