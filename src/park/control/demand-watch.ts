import { weekday } from "../../core/timeline.js";
import type { Simulator } from "../simulator.js";
import { billedKw } from "../tariff/billing.js";
import { dayAround } from "../window.js";
import { deferrableLevelKw } from "./deferrable-level.js";
import { certainPeakKw, demandLevelKw } from "./demand-level.js";
import { hourOfDay } from "./stress.js";

const RENEWAL_DAYS = 5;

/** A controller's own estimate, for each demand charge, of the import below which it costs nothing more. */
export interface PeakLevels {
  levelKw(charge: number): number;
}

/** For each demand charge, the import at which this month's bill is expected to be set. */
export class DemandWatch {
  /** The level below which the past weeks, or a ratchet, make peak shaving pointless. */
  private readonly aimsKw: Float64Array;
  /** The level that the billed demand is all but certain to reach. */
  private readonly certainKw: Float64Array;
  /** The demand that a ratchet bills this month in any case. */
  private readonly ratchetsKw: Float64Array;
  /** The highest import, less the batteries' part, since the last weekday began; infinite until one has passed. */
  private readonly recentKw: Float64Array;

  constructor(
    private readonly simulator: Simulator,
    private readonly levels?: PeakLevels,
  ) {
    this.aimsKw = new Float64Array(simulator.site.billing.demand.length);
    this.certainKw = this.aimsKw.slice();
    this.ratchetsKw = this.aimsKw.slice();
    this.recentKw = this.aimsKw.map(() => Infinity);
  }

  /** Renews the aims as a month begins and every few days, or daily while the past is short. */
  observe(): void {
    const { site, resources, memo, t } = this.simulator;
    if (t === 0 || site.data.hoursLeftInDay[t - 1] > 0) return;
    this.readRatchets();
    this.recordDay();
    if (this.levels && resources.every(({ storage }) => storage)) return;
    const day = Math.round((t * site.data.hours[t]) / 24);
    if (day > RENEWAL_DAYS && day % RENEWAL_DAYS > 0 && site.data.month[t] === site.data.month[t - 1]) return;
    for (const c of site.billing.demand.keys()) {
      const levelKw = (name: string, find: typeof demandLevelKw): number =>
        memo?.number(`${name} ${c} ${t}`, () => find(site, resources, c, t)) ?? find(site, resources, c, t);
      const aimKw = levelKw("aim", demandLevelKw);
      this.aimsKw[c] = Math.max(aimKw, levelKw("deferrable", deferrableLevelKw));
      if (!this.levels) this.certainKw[c] = Math.min(aimKw, levelKw("certain", certainPeakKw));
    }
  }

  /** Takes in the peaks of earlier months. */
  readRatchets(): void {
    const { site, peaksKw, t } = this.simulator;
    for (const [c, { spec }] of site.billing.demand.entries())
      this.ratchetsKw[c] = billedKw(site.months, spec, peaksKw[c], site.data.month[t]);
  }

  private recordDay(): void {
    const { site, resources, trace, t: now } = this.simulator;
    const [from] = dayAround(site.data, now - 1);
    const isWeekday = weekday(site.timeline.localMinutes[from]) < 5;
    const batteriesKw = trace.resourceKw.filter((_, r) => resources[r].storage);
    for (const c of this.recentKw.keys()) {
      let peakKw = -Infinity;
      for (let t = from; t < now; t++) {
        if (!((site.data.demandMask[t] >> c) & 1)) continue;
        let importKw = trace.gridKw[t];
        for (const series of batteriesKw) importKw += series[t];
        peakKw = Math.max(peakKw, importKw);
      }
      if (peakKw > -Infinity) this.recentKw[c] = isWeekday ? peakKw : Math.max(this.recentKw[c], peakKw);
    }
  }

  /** The demand on which the month is billed if import rises no further. */
  billedKw(charge: number, t = this.simulator.t): number {
    const { site, peaksKw } = this.simulator;
    return Math.max(this.ratchetsKw[charge], peaksKw[charge][site.data.month[t]]);
  }

  levelKw(charge: number, t = this.simulator.t): number {
    return Math.max(this.billedKw(charge, t), this.aimsKw[charge], this.levels?.levelKw(charge) ?? 0);
  }

  /** The lowest level among the charges that apply in step `t`; infinite if none does. */
  ceilingKw(t: number): number {
    return this.lowest(t, (c) => this.levelKw(c, t));
  }

  /**
   * The import up to which batteries may charge in step `t` without raising the bill. A site that has shut down may
   * stay so, and an expected peak therefore counts only as far as the last weekday reached it.
   */
  chargingCeilingKw(t: number): number {
    return this.lowest(t, (c) =>
      Math.max(this.billedKw(c, t), Math.min(this.recentKw[c], this.levels?.levelKw(c) ?? this.certainKw[c])),
    );
  }

  private lowest(t: number, levelKw: (charge: number) => number): number {
    const { data, billing } = this.simulator.site;
    let lowestKw = Infinity;
    for (let c = 0; c < billing.demand.length; c++) {
      const applies = (data.demandMask[t] >> c) & 1 && billing.demand[c].pricePerKw[data.month[t]] > 0;
      if (applies) lowestKw = Math.min(lowestKw, levelKw(c));
    }
    return lowestKw;
  }

  /** Whether step `t` has the same ceiling as the one before, because the same charges and month apply. */
  private isAsBefore(t: number): boolean {
    const { demandMask, month } = this.simulator.site.data;
    return demandMask[t] === demandMask[t - 1] && month[t] === month[t - 1];
  }

  /** The ceiling at each hour of the day, over the next 24 hours. */
  ceilingsByHour(): Float64Array {
    const { site, t: now } = this.simulator;
    const ceilingsKw = new Float64Array(24).fill(Infinity);
    const end = Math.min(site.data.steps, now + 24 / site.data.hours[now]);
    for (let t = now, ceilingKw = 0; t < end; t++) {
      if (t === now || !this.isAsBefore(t)) ceilingKw = this.ceilingKw(t);
      const hour = hourOfDay(site, t);
      ceilingsKw[hour] = Math.min(ceilingsKw[hour], ceilingKw);
    }
    return ceilingsKw;
  }
}
