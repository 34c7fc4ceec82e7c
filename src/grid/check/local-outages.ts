import type { Outage } from "../../network/contingency.js";
import type { Branch } from "../../network/model.js";
import type { AreaFlow } from "./area-flow.js";
import type { Equivalent } from "./equivalent.js";
import {
  distanceToEdge,
  ExternalRoom,
  FEEDING,
  type RegulatingTap,
  regulatingTapsOf,
  SAFETY,
  type Threshold,
  type Thresholds,
} from "./external-limits.js";
import type { State } from "./state.js";
import { tapStepOf } from "./voltage-screen.js";
import type { Year } from "./year.js";

/** The equivalent is taken to miss the boundary's voltage by this share of its change, and by this many p.u. besides. */
const ERROR_SHARE = 0.05;
const LEAST_ERROR = 1e-5;

/**
 * Solves the outages within one subnetwork on its equivalent. A step is solved again on the whole area wherever the
 * equivalent's error, or the change outside it, could decide whether a limit holds.
 */
export class LocalOutages {
  private readonly limits: ExternalRoom;
  private readonly regulators: ExternalRoom;
  private readonly ownTaps: readonly RegulatingTap[];
  private readonly tapStep: number;
  /** The error of the boundary's voltage for each MVA of change, and the largest change at which it has been measured. */
  private errorPerMva: number;
  private measuredMva = 0;
  /** The largest change of power in the steps of the present outage. */
  private mostMva = 0;
  /** How near a regulator came to an edge of its band in the last solve. */
  private nearestEdge = Infinity;
  /** The branches that are out of the whole area's flow, by their places there. */
  private readonly takenOut = new Map<number, Branch>();

  constructor(
    private readonly year: Year,
    readonly equivalent: Equivalent,
    { limits, bandEdges }: Thresholds,
  ) {
    const { area, response, network, buses, boundary } = equivalent;
    const ptdf = year.factors.ptdf(buses[boundary]);
    const isInside = ({ n, branch }: Threshold): boolean =>
      branch === undefined ? equivalent.has(area.buses[n]) : equivalent.placeOf(branch) >= 0;
    // By reciprocity, a MVA at the boundary moves a bus as far as a MVA at that bus moves the boundary.
    const perMva = (it: Threshold): number => {
      const { n, branch = 0, mva } = it;
      const byVoltage = Math.sqrt(response.mw[n] ** 2 + response.mvar[n] ** 2);
      return isInside(it) ? 0 : SAFETY * (byVoltage + (mva ? Math.abs(ptdf[branch]) / mva : 0));
    };
    const feeding = bandEdges.filter(({ branch = 0 }) => Math.abs(ptdf[branch]) > FEEDING);
    this.limits = new ExternalRoom(year.steps, limits, perMva);
    this.regulators = new ExternalRoom(year.steps, feeding, perMva);
    this.ownTaps = regulatingTapsOf(network);
    this.tapStep = tapStepOf(network);
    this.errorPerMva = ERROR_SHARE * equivalent.impedance;
  }

  private noteEdges(): void {
    const vm = this.equivalent.flow.vm();
    for (const { n, band } of this.ownTaps) this.nearestEdge = Math.min(this.nearestEdge, distanceToEdge(vm[n], band));
  }

  /** Whether a voltage or a current of the present solution is within `reach` of its limit, on either side. */
  private isNearLimit(loadings: Float64Array, reach: number): boolean {
    const { flow, live, buses, branches } = this.equivalent;
    const { minVm, maxVm, usePerLoading } = this.year;
    const vm = flow.vm();
    for (const n of live)
      if (Math.abs(vm[n] - minVm[buses[n]]) < reach || Math.abs(vm[n] - maxVm[buses[n]]) < reach) return true;
    for (let n = 0; n < branches.length; n++)
      if (Math.abs(loadings[n] * usePerLoading.emergency[branches[n]] - 1) < reach) return true;
    return false;
  }

  private solveWhole(outage: Outage | undefined, step: number): AreaFlow | undefined {
    const { area } = this.equivalent;
    for (const k of outage?.branches ?? []) {
      const n = area.placeOf(k);
      if (this.takenOut.has(n)) continue;
      this.takenOut.set(n, area.flow.branches[n]);
      area.flow.setBranch(n, { ...area.flow.branches[n], inService: false });
    }
    return area.solveFromKeptTaps(step) ? area : undefined;
  }

  /** Solves a step of the outage of `state`, which stands in the equivalent's flow. Returns the flow with the solution. */
  solve(state: State, step: number, onPass?: () => void): AreaFlow | undefined {
    const { equivalent } = this;
    const { outage } = state;
    const { flow, area, buses, boundary } = equivalent;
    this.nearestEdge = Infinity;
    const isSolved = equivalent.solveFromKeptTaps(step, () => {
      this.noteEdges();
      onPass?.();
    });
    if (!isSolved) return this.solveWhole(outage, step);
    const mva = equivalent.changedMva();
    this.mostMva = Math.max(this.mostMva, mva);
    if (!this.regulators.allows(mva, step)) return this.solveWhole(outage, step);
    if (mva > 2 * this.measuredMva) {
      const whole = this.solveWhole(outage, step);
      if (!whole) return undefined;
      const error = Math.abs(area.flow.vm()[area.indexOf(buses[boundary])] - flow.vm()[boundary]);
      this.errorPerMva = Math.max(this.errorPerMva, (2 * (error - LEAST_ERROR)) / mva);
      this.measuredMva = mva;
      return whole;
    }
    const error = LEAST_ERROR + this.errorPerMva * mva;
    // Within the error of an edge, a regulator might have taken a step more or less.
    const reach = SAFETY * (error + (this.nearestEdge < SAFETY * error ? this.tapStep : 0));
    const loadings = flow.loadings();
    const isClear =
      this.limits.allows(mva, step) &&
      !this.isNearLimit(loadings, reach) &&
      !state.readAngles(equivalent, step, loadings);
    return isClear ? equivalent : this.solveWhole(outage, step);
  }

  /** The steps in which the change that the present outage has shown could take something outside beyond its limit. */
  stepsAtRisk(): number[] {
    return this.limits.stepsShortOf(this.mostMva);
  }

  /** Ends the present outage. */
  end(): void {
    for (const [n, branch] of this.takenOut) this.equivalent.area.flow.setBranch(n, branch);
    this.takenOut.clear();
    this.mostMva = 0;
  }
}
