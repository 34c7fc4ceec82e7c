import { groupBy } from "../../core/group-by.js";
import { limitMva, type RatingKind } from "../../network/branch-flows.js";
import { isInService, type Network } from "../../network/model.js";
import { tiesOf } from "../../network/restoration.js";
import type { BusSeries } from "../../network/series.js";
import { perUnit, RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { voltageLimits } from "../../network/violations.js";
import { parallelLines } from "../banks.js";
import { type Operated, type Plan, reinforced } from "../measures/kinds.js";
import { combine, magnitudesOf, peakOf, type Scaled } from "../series.js";
import { type GridStudy, grownSeries, stepsOf } from "../study.js";
import { AreaFlow } from "./area-flow.js";
import { areasOf } from "./areas.js";
import { ShiftFactors } from "./shift-factors.js";
import type { Reading } from "./state.js";

/** What has a thermal limit: a station's units or a line's circuits together, or any other rated branch. */
export interface Element {
  readonly name: string;
  readonly branches: readonly number[];
  readonly station?: number;
}

/** By element: its highest current over its rating, and over its limit. */
export interface Peaks {
  readonly loading: Float64Array;
  readonly use: Float64Array;
}

/** The planning year's loads and renewables, and a plan's schedules, as series for a power flow. */
export function seriesOf(study: GridStudy, schedules: readonly Operated[]): BusSeries[] {
  const operated = schedules.flatMap(({ measure, mw, mvar }): BusSeries[] => {
    const bus = study.network.buses[measure.bus].id;
    return [
      { bus, quantity: "generationMw", values: mw },
      ...(mvar ? [{ bus, quantity: "generationMvar" as const, values: mvar }] : []),
    ];
  });
  return [...grownSeries(study), ...operated];
}

const highest = new WeakMap<Float32Array, number>();

/** A plan's network in the planning year, ready to solve any step. It keeps the intact network's year. */
export class Year {
  readonly network: Network;
  /** The places of each station's units. */
  readonly units: readonly (readonly number[])[];
  readonly elements: readonly Element[];
  /** By branch: the place of its element or −1, and the loading below which the angle across it is surely narrow. */
  readonly elementOf: Int32Array;
  readonly narrowBelow: Float64Array;
  /** By branch: 1 if it joins its ends, and for those of an element its rating over its limit. */
  readonly joins: Uint8Array;
  readonly usePerLoading: Readonly<Record<RatingKind, Float64Array>>;
  /** With all in service, and after any outage. */
  readonly peaks: Readonly<Record<RatingKind, Peaks>>;
  readonly factors: ShiftFactors;
  /** The loads, renewables and schedules. */
  readonly series: readonly BusSeries[];
  readonly areas: readonly AreaFlow[];
  /** A slack's bus is in several areas, and this has one of them. */
  readonly areaOfBus: AreaFlow[] = [];
  private readonly areaOfBranch: AreaFlow[] = [];
  readonly steps: number;
  /** The buses with supply, and every bus's voltage limits. */
  readonly live: readonly number[];
  readonly minVm: Float64Array;
  readonly maxVm: Float64Array;
  /**
   * By branch and step: the current, as MW and Mvar at rated voltage, from `from` to `to`. Equal branches in parallel have
   * one series, which is of their total, and each carries its `share` of it.
   */
  readonly p: Float32Array[];
  readonly q: Float32Array[];
  readonly share: Float64Array;
  /** By bus and step. */
  readonly vm: Float32Array[];
  /** By branch: the yearly cost of its losses. It is complete only in a year that reuses no earlier one. */
  readonly lossCosts: Float64Array;
  private readonly totals = new Map<Element, Float32Array[]>();

  constructor(
    readonly study: GridStudy,
    readonly plan: Plan,
    readonly schedules: readonly Operated[],
  ) {
    const network = reinforced(study, plan);
    const { buses, branches } = network;
    const added = [...branches.keys()]
      .slice(study.network.branches.length)
      .filter((k) => branches[k].kind === "transformer");
    const units = study.stations.map(({ branches: own }) => {
      const { from, to } = branches[own[0]] ?? {};
      return [...own, ...added.filter((k) => branches[k].from === from && branches[k].to === to)];
    });
    this.network = network;
    this.units = units;
    this.steps = stepsOf(study);
    const lines = parallelLines(network).filter(([k]) => branches[k].ratingMva);
    const grouped = new Set([...units, ...lines].flat());
    const others = [...branches.keys()].filter(
      (k) => branches[k].ratingMva && isInService(branches[k]) && !grouped.has(k),
    );
    this.elements = [
      ...study.stations.flatMap(({ name }, s) =>
        units[s].length > 0 ? [{ name, branches: units[s], station: s }] : [],
      ),
      ...[...lines, ...others.map((k) => [k])].map((some) => ({ name: branches[some[0]].id, branches: some })),
    ];
    this.lossCosts = new Float64Array(branches.length);
    this.elementOf = new Int32Array(branches.length).fill(-1);
    for (const [e, element] of this.elements.entries()) for (const k of element.branches) this.elementOf[k] = e;
    this.joins = new Uint8Array(branches.map((it) => Number(isInService(it) && !it.openAt)));
    const [normal, emergency] = (["normal", "emergency"] as const).map(
      (kind) =>
        new Float64Array(
          branches.map((it, k) => (this.elementOf[k] < 0 ? 0 : (it.ratingMva ?? 0) / limitMva(it, kind))),
        ),
    );
    this.usePerLoading = { normal, emergency };
    const { length } = this.elements;
    const noPeaks = (): Peaks => ({ loading: new Float64Array(length), use: new Float64Array(length) });
    this.peaks = { normal: noPeaks(), emergency: noPeaks() };
    // The sine of the angle is at most Z I / V, and V is taken to be no less than a half.
    const sine = 0.4 * Math.sin(study.limits.maxAngleDeg * RADIANS_PER_DEGREE);
    this.narrowBelow = Float64Array.from(branches, (branch) => {
      const { r, x, xc } = perUnit(network, branch);
      return branch.ratingMva ? (sine * network.baseMva) / (Math.hypot(r, x - xc) * branch.ratingMva) : 0;
    });
    this.factors = new ShiftFactors(network);
    this.series = seriesOf(study, schedules);
    this.areas = areasOf(network, study.measures.switching ? tiesOf(network) : []).map(
      (area) => new AreaFlow(area, this.series, { regulate: true, qLimits: study.limits.generatorMvar }),
    );
    this.share = new Float64Array(branches.length).fill(1);
    for (const area of this.areas) {
      for (const equals of groupBy([...area.branches], (k) => area.firstEqual[area.placeOf(k)]).values())
        for (const k of equals) this.share[k] = 1 / equals.length;
      for (const i of area.buses) this.areaOfBus[i] = area;
      for (const k of area.branches) this.areaOfBranch[k] = area;
    }
    const live = new Set(this.areas.flatMap((area) => Array.from(area.live, (n) => area.buses[n])));
    this.live = [...buses.keys()].filter((i) => live.has(i));
    this.minVm = Float64Array.from(buses, (bus) => voltageLimits(bus)[0]);
    this.maxVm = Float64Array.from(buses, (bus) => voltageLimits(bus)[1]);
    const zeros = new Float32Array(this.steps);
    [this.p, this.q, this.vm] = [branches, branches, buses].map((all) => all.map(() => zeros));
  }

  /** The area in which a limit lies. */
  areaOf({ kind, element, at = 0 }: Pick<Reading, "kind" | "element" | "at">): AreaFlow {
    return kind.endsWith("voltage") ? this.areaOfBus[at] : this.areaOfBranch[element?.branches[0] ?? at];
  }

  /** The highest current of branch `k` in the solved year, as MVA. */
  peakMva(k: number): number {
    const peak = highest.get(this.p[k]) ?? peakOf(magnitudesOf({ p: this.p[k], q: this.q[k] }));
    highest.set(this.p[k], peak);
    return this.share[k] * peak;
  }

  /** The total of `p` or `q` over some branches, as terms to `combine`. */
  termsOf(branches: readonly number[], flows: readonly Float32Array[]): Scaled[] {
    return branches.map((k) => [this.share[k], flows[k]]);
  }

  /** An element's MW and Mvar in the solved year. */
  flows(element: Element): Float32Array[] {
    const { branches } = element;
    const total = (all: readonly Float32Array[]): Float32Array =>
      branches.every((k) => all[k] === all[branches[0]] && this.share[k] === 1 / branches.length)
        ? all[branches[0]]
        : combine(this.steps, this.termsOf(branches, all)).slice();
    const flows = this.totals.get(element) ?? [total(this.p), total(this.q)];
    this.totals.set(element, flows);
    return flows;
  }
}
