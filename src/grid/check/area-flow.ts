import { busIndex, findBus } from "../../network/bus-index.js";
import { type Branch, isInService, type Network } from "../../network/model.js";
import { PowerFlow } from "../../network/power-flow.js";
import { switched, type Tie } from "../../network/restoration.js";
import { type BusSeries, bindSeries } from "../../network/series.js";
import type { PowerFlowOptions } from "../../network/solver.js";
import { withTap } from "../../network/taps.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import type { Area } from "./areas.js";
import { type EarlierArea, inherited } from "./earlier-area.js";
import type { Subnetwork } from "./subnetworks.js";

/** A tap's position in each step. Every checked plan keeps these, so they take a byte each where that is exact. */
export type TapSchedule = Int8Array | Float32Array;

function emptySchedule({ tapChanger: tap }: Branch, steps: number): TapSchedule {
  const isByte = (position: number): boolean => Number.isInteger(position) && Math.abs(position) <= 127;
  const fits = tap && !tap.continuous && [tap.position, tap.minPosition, tap.maxPosition].every(isByte);
  return fits ? new Int8Array(steps) : new Float32Array(steps);
}

function firstEquals(branches: readonly Branch[]): Int32Array {
  const firsts = new Map<string, number>();
  return Int32Array.from(branches, (branch, n) => {
    // Continuous taps are solved one after another, so equal ones may settle apart.
    const key = branch.tapChanger?.continuous ? `${n}` : sameness(branch);
    if (!firsts.has(key)) firsts.set(key, n);
    return firsts.get(key) ?? n;
  });
}

/** The same for equal branches between the same buses. */
export function sameness(branch: Branch): string {
  return JSON.stringify({ ...branch, id: "", name: "" });
}

/** A subnetwork with the power that it draws from its boundary bus in each step, with all in service. */
export interface SubnetworkYear extends Subnetwork {
  readonly drawn: { readonly mw: Float32Array; readonly mvar: Float32Array };
}

/** An area's power flow, ready to solve any step. Its own indices of buses and branches are written `n`. */
export class AreaFlow implements Area {
  readonly network: Network;
  readonly buses: Int32Array;
  readonly branches: Int32Array;
  readonly flow: PowerFlow;
  readonly series: readonly BusSeries[];
  private readonly members: ReadonlyMap<number, number>;
  private readonly places: ReadonlyMap<number, number>;
  /** Its own places of the buses with supply. */
  readonly live: Int32Array;
  /** By branch: the first of its equals in parallel. They carry the same flows on the same taps, and share their series. */
  readonly firstEqual: Int32Array;
  /** Its own places of the transformers that regulate, and for each its tap by step with all in service. */
  private readonly tapped: number[];
  private taps: readonly TapSchedule[] = [];
  /** By step, with all in service. */
  lossMw = new Float64Array();
  subnetworks: readonly SubnetworkYear[] = [];
  private readonly setStep: (step: number) => void;
  private readonly ends: Int32Array;
  private readonly shifts: Float64Array;

  constructor(
    { network, buses, branches }: Area,
    series: readonly BusSeries[],
    readonly options: PowerFlowOptions,
  ) {
    this.series = series.filter(({ bus }) => findBus(network, bus) !== undefined);
    this.members = new Map(Array.from(buses, (i, n) => [i, n]));
    this.places = new Map(Array.from(branches, (k, n) => [k, n]));
    this.network = network;
    this.buses = buses;
    this.branches = branches;
    this.flow = new PowerFlow(network, options);
    this.setStep = bindSeries(this.flow, this.series);
    const dead = new Set(this.flow.unsupplied().buses);
    this.live = Int32Array.from(buses.keys()).filter((n) => {
      const bus = network.buses[n];
      return isInService(bus) && !bus.internal && !dead.has(bus.id);
    });
    this.firstEqual = firstEquals(network.branches);
    this.tapped = [...branches.keys()].filter((n) => network.branches[n].tapChanger?.holds);
    const turn = ({ shiftDeg = 0 }: Branch): number => shiftDeg * RADIANS_PER_DEGREE;
    this.ends = new Int32Array(
      network.branches.flatMap((it) => [busIndex(network, it.from), busIndex(network, it.to)]),
    );
    this.shifts = new Float64Array(network.branches.flatMap((it) => [Math.cos(turn(it)), Math.sin(turn(it))]));
  }

  /** Whether the whole network's bus `i` is in it. */
  has(i: number): boolean {
    return this.members.has(i);
  }

  /** Its own index of that bus, or −1. */
  indexOf(i: number): number {
    return this.members.get(i) ?? -1;
  }

  /** Its own index of the whole network's branch `k`, or −1. */
  placeOf(k: number): number {
    return this.places.get(k) ?? -1;
  }

  /** Has its taps start where they were noted in `area`, which has all of its branches. */
  protected takeTapsOf(area: AreaFlow): void {
    this.taps = this.tapped.map((n) => area.taps[area.tapped.indexOf(area.placeOf(this.branches[n]))]);
  }

  /** The same area as `network` has it, with taps and shunts at rest. */
  resting(network: Network): AreaFlow {
    return new AreaFlow({ network, buses: this.buses, branches: this.branches }, this.series, {
      ...this.options,
      regulate: false,
    });
  }

  /** The same area with a tie closed. Its taps start where this one's were noted. */
  withTie(tie: Tie): AreaFlow {
    const { buses, branches } = this;
    const area = new AreaFlow({ network: switched(this.network, { tie }), buses, branches }, this.series, this.options);
    area.taps = this.taps;
    return area;
  }

  /** The position of each tap changer in every step, by the id of its transformer. */
  tapSchedules(steps: number): [string, TapSchedule][] {
    const { tapped, taps } = this;
    const fixed = new Map<number, Float32Array>();
    return this.network.branches.flatMap(({ id, tapChanger }, n): [string, TapSchedule][] => {
      if (!tapChanger) return [];
      const { position } = tapChanger;
      if (taps[tapped.indexOf(n)]) return [[id, taps[tapped.indexOf(n)]]];
      if (!fixed.has(position)) fixed.set(position, new Float32Array(steps).fill(position));
      return [[id, fixed.get(position) as Float32Array]];
    });
  }

  /** Its network with the taps that were noted in `step`. */
  networkAt(step: number): Network {
    const { tapped, taps, network } = this;
    const branches = [...network.branches];
    for (const [r, n] of tapped.entries()) branches[n] = withTap(branches[n], taps[r]?.[step] ?? 0);
    return { ...network, branches };
  }

  /** `onPass` sees each solution on which the regulators decide. */
  solve(step: number, onPass?: () => void): boolean {
    this.setStep(step);
    return this.flow.solve(false, onPass);
  }

  /** Makes room for a year's taps and losses, and the power of its `subnetworks`. They begin as in the `earlier` area. */
  beginYear(steps: number, subnetworks: readonly Subnetwork[], earlier?: EarlierArea): void {
    const area = earlier?.area;
    const schedules: TapSchedule[] = [];
    this.taps = this.tapped.map((n, r) => {
      const first = this.firstEqual[n];
      schedules[first] ??= inherited(earlier, area?.taps[r]) ?? emptySchedule(this.network.branches[n], steps);
      return schedules[first];
    });
    this.lossMw = inherited(earlier, area?.lossMw) ?? new Float64Array(steps);
    const own = (values?: Float32Array): Float32Array => inherited(earlier, values) ?? new Float32Array(steps);
    this.subnetworks = subnetworks.map((it, s) => {
      const { mw, mvar } = area?.subnetworks[s].drawn ?? {};
      return { ...it, drawn: { mw: own(mw), mvar: own(mvar) } };
    });
  }

  /** Notes what each subnetwork draws in `step`, by the `branchPowers` of its solution. */
  keepDrawn(step: number, powers: Float64Array): void {
    for (const { feeds, drawn } of this.subnetworks) {
      let mw = 0;
      let mvar = 0;
      for (let n = 0; n < feeds.length; n++) {
        mw += powers[feeds[n]];
        mvar += powers[feeds[n] + 1];
      }
      drawn.mw[step] = mw;
      drawn.mvar[step] = mvar;
    }
  }

  /** Whether the same taps were noted here and in `other` for `step`. */
  hasTapsOf(other: AreaFlow, step: number): boolean {
    return this.taps.every((positions, r) => positions[step] === other.taps[r][step]);
  }

  /** Notes where the taps stand in `step` with all in service. */
  keepTaps(step: number): void {
    const { tapped, taps } = this;
    const { tapPositions } = this.flow;
    for (let r = 0; r < tapped.length; r++) taps[r][step] = tapPositions[tapped[r]];
  }

  /** Solves `step` with the taps starting where they were noted, as they would when an outage strikes in that step. */
  solveFromKeptTaps(step: number, onPass?: () => void): boolean {
    this.restoreTaps(step);
    return this.solve(step, onPass);
  }

  /** Puts the taps where they were noted in `step`. */
  restoreTaps(step: number): void {
    const { tapped, taps, flow } = this;
    const { tapPositions, branches } = flow;
    for (let r = 0; r < tapped.length; r++) {
      const position = taps[r][step];
      if (tapPositions[tapped[r]] !== position && isInService(branches[tapped[r]])) flow.setTap(tapped[r], position);
    }
  }

  /** The tangent of the angle across branch `n`, net of its shift; very large from 90° on. */
  tangent(v: Float64Array, n: number): number {
    const i = 2 * this.ends[2 * n];
    const j = 2 * this.ends[2 * n + 1];
    const re = v[i] * v[j] + v[i + 1] * v[j + 1];
    const im = v[i + 1] * v[j] - v[i] * v[j + 1];
    const cos = this.shifts[2 * n];
    const sin = this.shifts[2 * n + 1];
    return (im * cos - re * sin) / Math.max(1e-9, re * cos + im * sin);
  }
}
