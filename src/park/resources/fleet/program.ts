import type { Block, LinearProgram } from "../../../numerics/linear-program.js";
import { scratch } from "../../../numerics/scratch.js";
import { meansOver, perStep, type Window } from "../../window.js";
import type { ResourceBlock } from "../resource.js";
import type { PluggedIn } from "./chargers.js";
import type { FleetEnvelope } from "./envelope.js";
import { type Cluster, clustersOf, splitCluster } from "./split.js";
import { overlap } from "./stays.js";

export interface FleetTerms {
  readonly capKw: number;
  readonly costPerKwh: number;
  /** Undefined while charging cannot be held back. */
  readonly unservedPrice?: number;
}

export interface FleetBlock extends ResourceBlock {
  readonly charging: Block;
  readonly unserved: Block;
}

/**
 * The fleet as a whole, whatever its number of vehicles. With P the charging and U the charging that is left out,
 * the energy that it has taken, Σ (P + U) Δt, stays between charging on arrival and charging as late as possible.
 * This is a relaxation: not every such schedule can be split among the sessions.
 */
export function addAggregate(
  lp: LinearProgram,
  window: Window,
  { maxKw, dueKwh, earliestKwh, arrivedKwh }: FleetEnvelope,
  { capKw, costPerKwh, unservedPrice }: FleetTerms,
): FleetBlock {
  const { steps } = window;
  const edges = window.edges.map((edge) => edge - window.edges[0]);
  const pluggedKw = meansOver(edges, maxKw);
  const charging = lp.addVariables(steps, {
    upper: scratch(steps, (k) => Math.min(capKw, pluggedKw[k])),
    cost: perStep(window, costPerKwh),
  });
  const unserved = lp.addVariables(steps, {
    upper: unservedPrice === undefined ? 0 : pluggedKw,
    cost: perStep(window, unservedPrice ?? 0),
  });
  // The state at the end of a step counts the arrivals of the next one.
  const arrived = scratch(steps, (k) => arrivedKwh[Math.min(arrivedKwh.length - 1, edges[k + 1])]);
  const state = lp.addVariables(steps, {
    lower: scratch(steps, (k) => dueKwh[edges[k + 1] - 1] - arrived[k]),
    upper: scratch(steps, (k) => earliestKwh[edges[k + 1] - 1] - arrived[k]),
  });
  const change = scratch(steps, (k) => (arrived[k - 1] ?? 0) - arrived[k]);
  const taken = [charging, unserved].map((block) => ({ block, factor: perStep(window, -1) }));
  const balance = [{ block: state, factor: 1 }, { block: state, factor: -1, lag: 1 }, ...taken];
  lp.addRows(steps, balance, { lower: change, upper: change });
  return { power: [{ block: charging, factor: -1 }], state, charging, unserved };
}

/** One variable for each stay and step: each stay gets its energy, and together they make up P + U. */
function addSessions(
  lp: LinearProgram,
  { charging, unserved }: FleetBlock,
  start: number,
  cluster: Cluster,
  hours: number,
): void {
  const { stays, from, to } = cluster;
  const totals = Array.from({ length: to - from }, (_, k) =>
    [charging, unserved].map(({ first }): [number, number] => [first + from - start + k, -1]),
  );
  for (const stay of stays) {
    const own: [number, number][] = [];
    for (let t = Math.max(from, Math.floor(stay.from)); t < Math.min(to, stay.to); t++) {
      own.push([lp.addVariable(0, stay.kw * overlap(stay, t, t + 1), 0), 1]);
      totals[t - from].push(own[own.length - 1]);
    }
    lp.addRow(own, stay.kwh / hours - stay.kw * overlap(stay, to, Infinity), stay.kwh / hours);
  }
  for (const entries of totals) lp.addRow(entries, 0, 0);
}

/**
 * Makes the aggregate exact over a window of the site's own steps: a cluster of stays whose schedule cannot be split is
 * modelled session by session, as a lazy constraint.
 */
export class SessionSplit {
  /** Set where only the peak matters. Moving a cluster's power below it is far quicker than solving again. */
  peak?: { readonly grid: Block; readonly variable: number };
  private readonly start: number;
  private readonly hours: number;
  private readonly clusters: readonly Cluster[];
  private last?: { values: Float64Array; cluster: Cluster; kwOf(id: number, t: number): number };

  constructor(
    lp: LinearProgram,
    window: Window,
    private readonly block: FleetBlock,
    private readonly capKw: number,
    stays: readonly PluggedIn[],
  ) {
    [this.start] = window.edges;
    [this.hours] = window.hours;
    this.clusters = clustersOf(stays, this.start, window.edges[window.steps]);
    for (const cluster of this.clusters) {
      lp.lazyConstraints.push({
        isViolated: (values) => !this.move(values, cluster) && !this.split(values, cluster).isExact,
        add: () => addSessions(lp, block, this.start, cluster, this.hours),
      });
    }
  }

  private kwAt(values: Float64Array, { first }: Block, t: number): number {
    return Math.max(0, values[first + t - this.start]);
  }

  private split(
    values: Float64Array,
    cluster: Cluster,
    roomKwAt?: (t: number) => number,
  ): ReturnType<typeof splitCluster> {
    const { charging, unserved } = this.block;
    const totalKwAt = (t: number): number => this.kwAt(values, charging, t) + this.kwAt(values, unserved, t);
    return splitCluster(cluster, totalKwAt, this.hours, roomKwAt);
  }

  /** Replaces the cluster's schedule in `values` by a splittable one with the same peak, if there is one. */
  private move(values: Float64Array, cluster: Cluster): boolean {
    const { peak, start, block } = this;
    if (!peak) return false;
    const [grid, charging] = [peak.grid.first - start, block.charging.first - start];
    const roomKwAt = (t: number): number =>
      Math.min(this.capKw, values[charging + t] + values[peak.variable] - values[grid + t]);
    const { isExact, kwOf } = this.split(values, cluster, roomKwAt);
    if (!isExact) return false;
    for (let t = cluster.from; t < cluster.to; t++) {
      values[grid + t] -= values[charging + t];
      values[charging + t] = 0;
      values[block.unserved.first - start + t] = 0;
    }
    for (const { id, from, to } of cluster.stays) {
      for (let t = Math.max(cluster.from, Math.floor(from)); t < Math.min(cluster.to, to); t++) {
        const kw = kwOf(id, t);
        values[charging + t] += kw;
        values[grid + t] += kw;
      }
    }
    return true;
  }

  /** Each stay's power in step `t` of a solution, by its id. Undefined when nothing charges. */
  sharesAt(values: Float64Array, t: number): ((id: number) => number) | undefined {
    const chargingKw = this.kwAt(values, this.block.charging, t);
    const cluster = chargingKw > 0 ? this.clusters.find(({ from, to }) => from <= t && t < to) : undefined;
    if (!cluster) return undefined;
    if (this.last?.values !== values || this.last.cluster !== cluster)
      this.last = { values, cluster, ...this.split(values, cluster) };
    const { kwOf } = this.last;
    const served = chargingKw / (chargingKw + this.kwAt(values, this.block.unserved, t));
    return (id) => served * kwOf(id, t);
  }
}
