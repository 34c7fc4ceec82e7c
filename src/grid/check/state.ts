import { limitMva } from "../../network/branch-flows.js";
import type { Outage } from "../../network/contingency.js";
import type { Branch, Network } from "../../network/model.js";
import { switched, type Tie } from "../../network/restoration.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { capacityMva } from "../banks.js";
import { combine, magnitudesOf, peakOf, peakStepOf, type Scaled } from "../series.js";
import { busName } from "../study.js";
import type { AreaFlow } from "./area-flow.js";
import { equivalentsOf } from "./equivalent.js";
import { type Gradient, Sensitivities } from "./sensitivities.js";
import type { Element, Peaks, Year } from "./year.js";

export type LimitKind = "overload" | "reverse" | "undervoltage" | "overvoltage" | "angle";

/** One quantity over the year in one state. It breaks its limit where the length of (`p`, `q`) passes `limit`. */
export interface Reading {
  readonly kind: LimitKind;
  readonly name: string;
  readonly element?: Element;
  /** The bus of a voltage, or the branch of an angle. */
  readonly at?: number;
  /** Without `q`, `p` itself is held below `limit`; an undervoltage is negated to that end. */
  readonly p: Float32Array;
  readonly q?: Float32Array;
  readonly limit: number;
}

type Place = Pick<Reading, "kind" | "element" | "at">;

/** A value that stands on its limit, within rounding, keeps it. */
export const TOLERANCE = 2e-6;
/** After one outage, this many buses beyond their limits are monitored, and the worst of each step. */
const MAX_BUSES = 12;

export function magnitude({ p, q }: Pick<Reading, "p" | "q">, t: number): number {
  return q ? Math.sqrt(p[t] * p[t] + q[t] * q[t]) : p[t];
}

export function toleranceOf({ limit, kind }: Reading): number {
  return TOLERANCE * (kind.endsWith("voltage") ? 1 : Math.max(1, Math.abs(limit)));
}

/** The step with the largest magnitude; for a flow, among those in `direction`, or in either without one. */
export function worstStep(reading: Pick<Reading, "p" | "q">, direction = 0): number {
  return peakStepOf(magnitudesOf(reading, direction));
}

/** A voltage limit that a check reads whether or not it is violated. */
export interface Watch {
  readonly at: number;
  readonly isLow: boolean;
  readonly outage?: string;
}

/** The tie, by the whole network's indices, that is closed after an outage, and how many others would reconnect the load. */
export interface Restoration {
  readonly tie: Tie;
  readonly alternatives: number;
}

/** The intact network, or the network after one N-1 outage, over the year. */
export class State {
  readonly readings = new Map<string, Reading>();
  /** After an outage: the voltages that were the farthest beyond their limits in some step. */
  readonly worstReadings = new Set<Reading>();
  private readonly voltages: Reading[] = [];
  private readonly known = new Map<unknown, unknown>();
  /** The steps without a solution. */
  failed: number[] = [];
  /** The highest current of any element over its limit. */
  worstUse = 0;
  private readonly peaks: Peaks;
  minVm = Infinity;
  maxVm = 0;
  private readonly monitored = new Map<number, Reading & Required<Pick<Reading, "element" | "q">>>();
  /** By branch: its rating over its limit. */
  private readonly usePerLoading: Float64Array;
  /** By branch: whether it joins its ends. */
  private readonly joins: Uint8Array;
  private readonly maxTangent: number;

  constructor(
    readonly year: Year,
    readonly outage?: Outage,
    /** The area of the outage. The others do not feel it. */
    readonly area?: AreaFlow,
    readonly lodf?: Float32Array,
    readonly restoration?: Restoration,
  ) {
    const { study } = year;
    this.peaks = year.peaks[outage ? "emergency" : "normal"];
    this.usePerLoading = year.usePerLoading[outage ? "emergency" : "normal"];
    this.joins = year.joins.slice();
    for (const k of restoration?.tie.branches ?? []) this.joins[k] = 1;
    for (const k of outage?.branches ?? []) this.joins[k] = 0;
    this.maxTangent = Math.tan(study.limits.maxAngleDeg * RADIANS_PER_DEGREE);
  }

  /** The current that a branch may carry, as MVA. */
  limitOf(branch: Branch): number {
    return limitMva(branch, this.outage ? "emergency" : "normal");
  }

  /** An element's branches that are in service here. */
  running({ branches }: Element): Branch[] {
    return branches.filter((k) => !this.outage?.branches.includes(k)).map((k) => this.year.network.branches[k]);
  }

  /** The sum over `branches` of a quantity of the intact network, after this state's outage. */
  after(branches: readonly number[], of: (k: number) => number): number {
    const lost = this.outage && this.lodf ? of(this.outage.branches[0]) : 0;
    return branches.reduce((total, k) => total + of(k) + (this.lodf?.[k] ?? 0) * lost, 0);
  }

  /** The same for every step. */
  estimate(branches: readonly number[], flows: readonly Float32Array[]): Float32Array {
    const [{ year }, k] = [this, this.outage?.branches[0] ?? 0];
    const lost: Scaled = [this.lodfOf(branches) * (year.share[k] ?? 0), flows[k]];
    return combine(year.steps, [...year.termsOf(branches, flows), lost]).slice();
  }

  /** The share of the lost branch's flow that `branches` take over. */
  lodfOf(branches: readonly number[]): number {
    return branches.reduce((total, k) => total + (this.lodf?.[k] ?? 0), 0);
  }

  /** The share of what `bus` takes that comes down through station `s`. */
  shareBehind(s: number, bus: number): number {
    const { study, units, factors } = this.year;
    return -study.stations[s].sign * this.after(units[s], (k) => factors.ptdf(bus)[k]);
  }

  private once<T>(key: unknown, compute: () => T): T {
    if (!this.known.has(key)) this.known.set(key, compute());
    return this.known.get(key) as T;
  }

  /** An element's estimated MW and Mvar. */
  flows(element: Element): Float32Array[] {
    const { branches } = element;
    if (Math.abs(this.lodfOf(branches)) < 1e-4) return this.year.flows(element);
    return this.once(element, () => [this.year.p, this.year.q].map((all) => this.estimate(branches, all)));
  }

  /** The area of a limit and its network in this state, with the taps of `step`. */
  private networkOf(place: Place, step: number, area = this.area ?? this.year.areaOf(place)): [AreaFlow, Network] {
    const branches = this.outage?.branches.map((k) => area.placeOf(k)) ?? [];
    return [area, switched(area.networkAt(step), { outage: { id: "", branches } })];
  }

  /** A power flow of a limit's area in this state, with taps and shunts at rest. Limits of one kind share it. */
  resting(place: Place, step: number): AreaFlow {
    return this.once(`flow ${place.kind} ${this.year.areas.indexOf(this.year.areaOf(place))}`, () => {
      const [area, network] = this.networkOf(place, step);
      return area.resting(network);
    });
  }

  /** The sensitivities of a voltage or an angle. Limits of one kind share the step of the first that asks. */
  gradient(place: Place, step: number): Gradient {
    const { kind, at = 0 } = place;
    const own = this.year.areaOf(place);
    const sensitivities = this.once(`${kind} ${this.year.areas.indexOf(own)}`, () => {
      const isElsewhere = this.area !== undefined && this.area.buses !== own.buses;
      return isElsewhere
        ? new Sensitivities(own, own.networkAt(step), step)
        : new Sensitivities(...this.networkOf(place, step), step);
    });
    return kind === "angle" ? sensitivities.angle(own.placeOf(at)) : sensitivities.voltage(own.indexOf(at));
  }

  /** The sensitivities of a weighted sum of an element's MW and Mvar in one step. */
  currentGradient(reading: Reading, step: number, perMw: number, perMvar: number): Gradient {
    const { year, outage, restoration } = this;
    const [whole, branches] = [year.areaOf(reading), reading.element?.branches ?? []];
    const equivalent = (restoration ? [] : equivalentsOf(year, whole)).find((it) =>
      [...branches, ...(outage?.branches ?? [])].every((k) => it.placeOf(k) >= 0),
    );
    const area = equivalent ?? whole;
    const sensitivities = this.once(
      `step ${step} ${area.branches[0]} ${area.branches.length}`,
      () => new Sensitivities(...this.networkOf(reading, step, equivalent), step),
    );
    const gradient = sensitivities.current(
      branches.map((k) => area.placeOf(k)),
      perMw,
      perMvar,
    );
    return equivalent?.inArea(gradient) ?? gradient;
  }

  /** Begins to monitor element `e`. Its steps hold estimates until they are solved. */
  monitor(e: number): Reading {
    const element = this.year.elements[e];
    const known = this.monitored.get(e);
    if (known) return known;
    const { year, outage } = this;
    const [p, q] = outage ? [year.p, year.q].map((all) => this.estimate(element.branches, all)) : year.flows(element);
    const limit = capacityMva(this.running(element), (unit) => this.limitOf(unit));
    const reading = { kind: "overload" as const, name: element.name, element, p, q, limit };
    this.readings.set(`overload ${e}`, reading);
    this.monitored.set(e, reading);
    return reading;
  }

  /** Takes in the solution after this outage that stands in an area's flow. Tells whether an angle is near its limit. */
  read(area: AreaFlow, t: number): boolean {
    const loadings = area.flow.loadings();
    this.readCurrents(area, t, loadings);
    this.readVoltages(area, t);
    return this.readAngles(area, t, loadings);
  }

  /** Takes a loading of branch `k` into its element's peaks. Returns that element if it is overloaded, or else −1. */
  readLoading(k: number, loading: number): number {
    const { peaks } = this;
    const e = this.year.elementOf[k];
    if (e < 0) return -1;
    const use = loading * this.usePerLoading[k];
    if (loading > peaks.loading[e]) peaks.loading[e] = loading;
    if (use > peaks.use[e]) peaks.use[e] = use;
    if (use > this.worstUse) this.worstUse = use;
    return use > 1 + TOLERANCE ? e : -1;
  }

  private readCurrents(area: AreaFlow, t: number, loadings: Float64Array): void {
    const { flow, branches } = area;
    const { usePerLoading } = this;
    for (let n = 0; n < branches.length; n++) {
      const e = this.readLoading(branches[n], loadings[n]);
      if (e >= 0 && this.year.peaks.normal.use[e] <= 1) this.monitor(e);
    }
    if (this.monitored.size === 0) return;
    const powers = flow.branchPowers();
    for (const { element, p, q, limit } of this.monitored.values()) {
      let use = -1;
      let mw = 0;
      let mvar = 0;
      for (const k of element.branches) {
        const n = area.placeOf(k);
        if (n < 0) continue;
        use = Math.max(use, loadings[n] * usePerLoading[k]);
        mw += powers[4 * n];
        mvar += powers[4 * n + 1];
      }
      // An element outside a subnetwork keeps its estimate.
      if (use < 0) continue;
      const scale = (use * limit) / (Math.sqrt(mw * mw + mvar * mvar) || 1);
      p[t] = mw * scale;
      q[t] = mvar * scale;
    }
  }

  /** Tells whether an angle is near its limit. */
  readAngles(area: AreaFlow, t: number, loadings: Float64Array): boolean {
    const { year, joins, maxTangent } = this;
    let v: Float64Array | undefined;
    let isNear = false;
    for (let n = 0; n < area.branches.length; n++) {
      const at = area.branches[n];
      if (!joins[at] || loadings[n] < year.narrowBelow[at]) continue;
      v ??= area.flow.phasors();
      const tangent = Math.abs(area.tangent(v, n));
      if (tangent < 0.8 * maxTangent) continue;
      isNear = true;
      const reading = this.readings.get(`angle ${at}`) ?? {
        ...({ kind: "angle", name: year.network.branches[at].id, at } as const),
        p: new Float32Array(year.steps),
        limit: year.study.limits.maxAngleDeg,
      };
      reading.p[t] = Math.atan(tangent) / RADIANS_PER_DEGREE;
      this.readings.set(`angle ${at}`, reading);
    }
    return isNear;
  }

  private readVoltages(area: AreaFlow, t: number): void {
    const { flow, live, buses } = area;
    const { minVm, maxVm, vm: intact } = this.year;
    const voltages = flow.vm();
    let worst = -1;
    let least = -TOLERANCE;
    for (let n = 0; n < live.length; n++) {
      const i = buses[live[n]];
      const vm = voltages[live[n]];
      if (vm === 0) continue;
      if (vm < this.minVm) this.minVm = vm;
      if (vm > this.maxVm) this.maxVm = vm;
      const room = Math.min(vm - minVm[i], maxVm[i] - vm);
      if (room >= -TOLERANCE) continue;
      if (Math.min(intact[i][t] - minVm[i], maxVm[i] - intact[i][t]) < -TOLERANCE) continue;
      if (room < least) [worst, least] = [live[n], room];
      if (this.voltages.length < MAX_BUSES) this.monitorVoltage(i, vm < minVm[i]);
    }
    if (worst >= 0) this.worstReadings.add(this.monitorVoltage(buses[worst], voltages[worst] < minVm[buses[worst]]));
    for (const { at = 0, p, limit } of this.voltages) {
      const sign = Math.sign(limit);
      const vm = voltages[area.indexOf(at)];
      if (vm > 0 && sign * intact[at][t] <= limit + TOLERANCE) p[t] = sign * vm;
    }
  }

  monitorVoltage(at: number, isLow: boolean): Reading {
    const { study, vm, minVm, maxVm } = this.year;
    const kind = isLow ? "undervoltage" : "overvoltage";
    const known = this.readings.get(`${kind} ${at}`);
    if (known) return known;
    const limit = isLow ? -minVm[at] : maxVm[at];
    // A limit that is violated with all in service is not held against an outage again.
    const p = combine(vm[at].length, [[isLow ? -1 : 1, vm[at]]]).slice();
    if (this.outage && peakOf(p) > limit) for (let t = 0; t < p.length; t++) p[t] = Math.min(p[t], limit);
    const reading = { kind, name: busName(study, at), at, p, limit } as const;
    this.readings.set(`${kind} ${at}`, reading);
    this.voltages.push(reading);
    return reading;
  }
}
