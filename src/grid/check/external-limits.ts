import { limitMva } from "../../network/branch-flows.js";
import { busIndex } from "../../network/bus-index.js";
import type { Network, VoltageBand } from "../../network/model.js";
import { perUnit } from "../../network/two-port.js";
import { extremesOf, peakOf } from "../series.js";
import type { AreaFlow } from "./area-flow.js";
import { magnitude, type State, TOLERANCE } from "./state.js";
import type { Year } from "./year.js";

/** The network outside a subnetwork is taken to move by up to this many times what its sensitivities say. */
export const SAFETY = 1.5;
/** A regulator is on the way to a bus if it carries this share of its supply. */
export const FEEDING = 0.01;

/** A voltage, or a flow as a share of its limit, with its distance from a threshold in the intact year. */
export interface Threshold {
  /** The bus whose voltage moves it, by its place in the area. */
  readonly n: number;
  /** For a current or an angle, its branch and its limit as MVA. For the edge of a band, the branch that regulates. */
  readonly branch?: number;
  readonly mva?: number;
  /** No step has less room. */
  readonly leastRoom: number;
  /** The steps in which it counts, if not all. */
  readonly steps?: readonly number[];
  /** Negative in a step that is beyond it anyway. */
  roomAt(step: number): number;
}

/** The limits that hold after an outage, for each of an area's buses and branches. */
function limitsOf({ year, readings }: State, area: AreaFlow): Threshold[] {
  const voltages = Array.from(area.live).flatMap((n) =>
    [1, -1].map((sign): Threshold => {
      const i = area.buses[n];
      const [vm, limit] = [year.vm[i], (sign > 0 ? year.minVm : year.maxVm)[i] - sign * TOLERANCE];
      return { n, leastRoom: sign * (extremesOf(vm)[sign > 0 ? 0 : 1] - limit), roomAt: (t) => sign * (vm[t] - limit) };
    }),
  );
  const currents = area.network.branches.flatMap((it, place): Threshold[] => {
    const [branch, mva] = [area.branches[place], limitMva(it, "emergency")];
    const [flows, share] = [{ p: year.p[branch], q: year.q[branch] }, year.share[branch]];
    const roomBeside = (current: number): number => 1 + TOLERANCE - current / mva;
    const [n, leastRoom] = [busIndex(area.network, it.to), roomBeside(year.peakMva(branch))];
    return mva > 0 ? [{ n, branch, mva, leastRoom, roomAt: (t) => roomBeside(share * magnitude(flows, t)) }] : [];
  });
  // An angle is read only in the steps in which it comes near its limit, and grows with its branch's flow.
  const angles = [...readings.values()].flatMap(({ kind, at: branch = 0, p, limit }): Threshold[] => {
    if (kind !== "angle" || area.placeOf(branch) < 0) return [];
    const [n, share] = [busIndex(area.network, year.network.branches[branch].to), peakOf(p) / limit];
    return [{ n, branch, mva: year.peakMva(branch) / share, leastRoom: 1 - share, roomAt: (t) => 1 - p[t] / limit }];
  });
  return [...voltages, ...currents, ...angles];
}

/** A tap that regulates, by the places of its branch and of the bus that it holds. Line-drop compensation leaves no `band`. */
export interface RegulatingTap {
  readonly place: number;
  readonly n: number;
  readonly band?: VoltageBand;
}

export function regulatingTapsOf(network: Network): RegulatingTap[] {
  return network.branches.flatMap(({ tapChanger: tap }, place) =>
    tap?.holds ? { place, n: busIndex(network, tap.holds.bus), band: tap.lineDrop ? undefined : tap.holds } : [],
  );
}

/** How far a voltage is from the nearer edge of a band. Without a band, it may be on one. */
export function distanceToEdge(vm: number, band?: VoltageBand): number {
  return band ? Math.min(Math.abs(vm - band.minVm), Math.abs(vm - band.maxVm)) : 0;
}

/** How near each of an area's regulators is to taking a step. */
function bandEdgesOf(year: Year, area: AreaFlow): Threshold[] {
  return regulatingTapsOf(area.network).map(({ place, n, band }) => {
    const vm = year.vm[area.buses[n]];
    return { n, branch: area.branches[place], leastRoom: 0, roomAt: (t) => distanceToEdge(vm[t], band) };
  });
}

/** A regulator's `edge`, in the steps in which one step of its tap could take something beyond one of the `limits`. */
function whereTapDecides(year: Year, area: AreaFlow, edge: Threshold, limits: readonly Threshold[]): Threshold[] {
  const { network, factors } = year;
  const { branch: k = 0 } = edge;
  const step = Math.abs(network.branches[k].tapChanger?.step ?? 0);
  const { r, x } = perUnit(network, network.branches[k]);
  // A step drives a circulating current through the loops that the transformer is in.
  const [loops, drivenMva] = [factors.transfer(k), (step * network.baseMva) / Math.hypot(r, x)];
  const isNear = new Uint8Array(year.steps);
  for (const { n, branch, mva, leastRoom, roomAt } of limits) {
    const circulating = branch === undefined ? 0 : Math.abs(loops[branch] - Number(branch === k)) * drivenMva;
    const byCurrent = SAFETY * (mva ? circulating / mva : 0);
    if (leastRoom >= byCurrent + SAFETY * step) continue;
    const reach = byCurrent + (Math.abs(factors.ptdf(area.buses[n])[k]) > FEEDING ? SAFETY * step : 0);
    if (reach <= Math.max(leastRoom, TOLERANCE)) continue;
    for (let t = 0; t < year.steps; t++) {
      const room = roomAt(t);
      if (room >= 0 && room < reach) isNear[t] = 1;
    }
  }
  const steps: number[] = [];
  for (let t = isNear.indexOf(1); t >= 0; t = isNear.indexOf(1, t + 1)) steps.push(t);
  return steps.length > 0 ? [{ ...edge, steps }] : [];
}

export interface Thresholds {
  /** An area's limits, and the edges of its regulators' bands in the steps in which a tap could break one of those. */
  readonly limits: readonly Threshold[];
  /** Those edges in every step. */
  readonly bandEdges: readonly Threshold[];
}

export function thresholdsOf(intact: State, area: AreaFlow): Thresholds {
  const { year } = intact;
  const [limits, bandEdges] = [limitsOf(intact, area), bandEdgesOf(year, area)];
  return { limits: [...limits, ...bandEdges.flatMap((it) => whereTapDecides(year, area, it, limits))], bandEdges };
}

/** By how many MVA the power that a subnetwork draws may change before the network outside it crosses a threshold. */
export class ExternalRoom {
  /** By step. It takes in only the thresholds that some step has within `reach`, and is undefined while there are none. */
  private mva: Float32Array | undefined;
  private reach = -Infinity;

  /** `perMva` is how far 1 MVA moves each of the `thresholds`, at most. */
  constructor(
    private readonly steps: number,
    private readonly thresholds: readonly Threshold[],
    private readonly perMva: (threshold: Threshold) => number,
  ) {}

  private within(mva: number): Float32Array | undefined {
    if (mva <= this.reach) return this.mva;
    const known = this.reach;
    this.reach = 2 * mva;
    for (const it of this.thresholds) {
      const perMva = this.perMva(it);
      const least = Math.max(0, it.leastRoom) / perMva;
      if (!(least > known && least <= this.reach)) continue;
      this.mva ??= new Float32Array(this.steps).fill(Infinity);
      for (let n = 0; n < (it.steps?.length ?? this.steps); n++) {
        const t = it.steps ? it.steps[n] : n;
        const room = it.roomAt(t) / perMva;
        if (room >= 0 && room < this.mva[t]) this.mva[t] = room;
      }
    }
    return this.mva;
  }

  allows(mva: number, step: number): boolean {
    return (this.within(mva)?.[step] ?? Infinity) > mva;
  }

  /** The steps that do not allow so many MVA. */
  stepsShortOf(mva: number): number[] {
    const [room, steps] = [this.within(mva), [] as number[]];
    for (let t = 0; room && t < room.length; t++) if (room[t] <= mva) steps.push(t);
    return steps;
  }
}
