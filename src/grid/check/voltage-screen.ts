import { busIndex } from "../../network/bus-index.js";
import type { Network, VoltageBand } from "../../network/model.js";
import { clamp, maximum } from "../../numerics/vectors.js";
import { extremesOf, peakOf } from "../series.js";
import type { AreaFlow } from "./area-flow.js";
import { TOLERANCE } from "./state.js";
import type { Year } from "./year.js";

/** An outage is taken to move a voltage by up to this many times what the solved steps have shown. */
const SAFETY = 1.5;
/** Taps move voltages whatever the flow, so no step is taken to be milder than this share of the worst. */
const LEAST_SEVERITY = 0.5;
/** A smaller change of voltage, in p.u., is none. */
const FELT = 1e-4;

/** One limit of one bus. */
interface Side {
  /** The bus's place in the area, and its intact voltages. */
  readonly n: number;
  readonly vm: Float32Array;
  /** The room in a step is `sign × (vm − limit)`. */
  readonly sign: number;
  readonly limit: number;
  readonly leastRoom: number;
  /** With this much room, a regulator has the bus in its band, and what moved it there says nothing of other steps. */
  readonly heldRoom: number;
  /** The limit cuts through a regulator's band, so any outage that the bus feels may break it in any step. */
  readonly isInBand: boolean;
}

/** The bands that taps and switched shunts hold, by the place of their bus. */
export function bandsOf(network: Network): Map<number, VoltageBand> {
  const bands = [
    ...network.branches.map((it) => it.tapChanger?.holds),
    ...network.shunts.map((it) => it.switched?.holds),
  ];
  return new Map(bands.flatMap((band) => (band ? [[busIndex(network, band.bus), band]] : [])));
}

/** The largest step of any tap that regulates, in p.u. */
export function tapStepOf({ branches }: Network): number {
  return maximum([0, ...branches.map(({ tapChanger: tap }) => (tap?.holds ? Math.abs(tap.step) : 0))]);
}

/** Chooses the steps in which an outage could take one of an area's voltages beyond a limit. */
export class VoltageScreen {
  /** The steps in which the intact area comes nearest to a lower limit and to an upper one. */
  readonly tightSteps: readonly number[];
  private readonly sides: Side[] = [];
  /** By side: the most room that the outage has taken in a solved step, over that step's severity. */
  private readonly taken: Float64Array;
  private readonly screened: Float64Array;
  private readonly severity: Float32Array;
  private readonly tapStep: number;
  /** The voltages in one step after the outage, before any tap has moved. */
  private readonly atRest: Float64Array;
  private restingStep = -1;

  constructor(
    year: Year,
    private readonly area: AreaFlow,
  ) {
    const bands = bandsOf(area.network);
    this.tightSteps = [1, -1].map((sign) => {
      let tightest = 0;
      let least = Infinity;
      for (const n of area.live) {
        const i = area.buses[n];
        const [vm, limit] = [year.vm[i], (sign > 0 ? year.minVm : year.maxVm)[i]];
        const worst = extremesOf(vm)[sign > 0 ? 0 : 1];
        const leastRoom = sign * (worst - limit);
        const edge = bands.get(n)?.[sign > 0 ? "minVm" : "maxVm"] ?? limit;
        const heldRoom = sign * (edge - limit) > 0 ? sign * (edge - limit) : Infinity;
        this.sides.push({ n, vm, sign, limit, leastRoom, heldRoom, isInBand: bands.has(n) && heldRoom === Infinity });
        if (leastRoom < least) [tightest, least] = [vm.indexOf(worst), leastRoom];
      }
      return tightest;
    });
    this.taken = new Float64Array(this.sides.length);
    this.screened = new Float64Array(this.sides.length);
    this.severity = new Float32Array(year.steps);
    this.tapStep = tapStepOf(area.network);
    this.atRest = new Float64Array(area.network.buses.length);
  }

  /** Turns to an outage whose branch carries `current` in the intact year, or a multiple of it. */
  begin(current: Float32Array): void {
    const peak = peakOf(current);
    this.restingStep = -1;
    this.taken.fill(0);
    this.screened.fill(TOLERANCE);
    for (let t = 0; t < current.length; t++) this.severity[t] = Math.max(LEAST_SEVERITY, current[t] / (peak || 1));
  }

  /** Sees each solution of step `t` in its area's flow on which the regulators decide, and keeps the first. */
  readPass(t: number): void {
    if (this.tapStep === 0 || this.restingStep === t) return;
    this.atRest.set(this.area.flow.vm());
    this.restingStep = t;
  }

  /** Learns from the solution that stands in the flow of `solved`, which has all of its buses. */
  read(t: number, solved: AreaFlow): void {
    const { sides, taken, severity, tapStep } = this;
    const { buses } = this.area;
    const all = solved.flow.vm();
    const after = solved.buses === buses ? all : Float64Array.from(buses, (i) => all[solved.indexOf(i)]);
    const atRest = this.restingStep === t ? this.atRest : after;
    for (let s = 0; s < sides.length; s++) {
      const { n, vm, sign, limit, heldRoom, isInBand } = sides[s];
      if (after[n] === 0 || sign * (after[n] - limit) >= heldRoom) continue;
      // In another step, a regulator upstream may stop a tap short of where it went here.
      const lost = sign * (vm[t] - after[n]) + clamp(sign * (after[n] - atRest[n]), 0, tapStep);
      taken[s] = Math.max(taken[s], isInBand && Math.abs(lost) > FELT ? 1 : lost / severity[t]);
    }
  }

  /** Has `solve` take each step at risk, and again with what those steps show, until they show nothing new. */
  search(solve: (t: number) => unknown): void {
    const { sides, taken, screened, severity } = this;
    for (let isNew = true; isNew; ) {
      isNew = false;
      for (let s = 0; s < sides.length; s++) {
        const { vm, sign, limit, leastRoom } = sides[s];
        const reach = SAFETY * taken[s];
        if (reach <= screened[s] || reach < leastRoom) continue;
        screened[s] = reach;
        isNew = true;
        for (let t = 0; t < vm.length; t++) {
          const room = sign * (vm[t] - limit);
          // What is violated with all in service is not held against an outage.
          if (room >= -TOLERANCE && room < reach * severity[t]) solve(t);
        }
      }
    }
  }
}
