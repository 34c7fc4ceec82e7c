import { limitMva } from "../../network/branch-flows.js";
import { busIndex } from "../../network/bus-index.js";
import { extremesOf } from "../series.js";
import type { AreaFlow } from "./area-flow.js";
import { magnitude, TOLERANCE } from "./state.js";
import type { Year } from "./year.js";

/** A voltage, or a current as a share of its limit, with its distance from a threshold in the intact year. */
export interface Threshold {
  /** The bus whose voltage moves it, by its place in the area. */
  readonly n: number;
  /** For a current, its branch and its limit as MVA. For the edge of a band, the branch that regulates. */
  readonly branch?: number;
  readonly mva?: number;
  /** No step has less room. */
  readonly leastRoom: number;
  /** Negative in a step that is beyond it anyway. */
  roomAt(step: number): number;
}

/** The limits that hold after an outage, for each of an area's buses and branches. */
export function limitsOf(year: Year, area: AreaFlow): Threshold[] {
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
  return [...voltages, ...currents];
}

/** How near each of an area's regulators is to taking a step. With line-drop compensation that is not known. */
export function bandEdgesOf(year: Year, area: AreaFlow): Threshold[] {
  return area.network.branches.flatMap(({ tapChanger: tap }, place): Threshold[] => {
    if (!tap?.holds) return [];
    const { bus, minVm, maxVm } = tap.holds;
    const n = busIndex(area.network, bus);
    const vm = year.vm[area.buses[n]];
    const roomAt = (t: number): number =>
      tap.lineDrop ? 0 : Math.min(Math.abs(vm[t] - minVm), Math.abs(vm[t] - maxVm));
    return [{ n, branch: area.branches[place], leastRoom: 0, roomAt }];
  });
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
      for (let t = 0; t < this.steps; t++) {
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
