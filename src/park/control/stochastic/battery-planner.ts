import { clamp } from "../../../numerics/vectors.js";
import type { Action, Simulator } from "../../simulator.js";
import { netLoadKw } from "../../window.js";
import type { Guard } from "../guard.js";
import { spillPays, surplusPrice } from "../rule.js";
import { BatteryPool } from "./battery-pool.js";
import { EXTENSIONS, type Horizon, horizonFrom, type Planning } from "./horizon.js";
import type { OtherResources } from "./other-resources.js";
import type { PeakCost } from "./peak-cost.js";
import { type History, PeakOutlook } from "./peak-outlook.js";
import { restOfHour } from "./rest-of-hour.js";
import { LEVELS, ValueFunction } from "./value-function.js";

/** A plan is followed for at most this long. */
const MAX_PLAN_HOURS = 6;
/** While a peak is possible it is followed for this long, and while one is likely for an hour. */
const WATCHED_PLAN_HOURS = 3;
const POSSIBLE_SCORE = 2;
const LIKELY_SCORE = 0.5;
/** The backup is tried in this many equal parts. */
const BACKUP_PARTS = 4;

/** A peak that counts the present step. `d` is its axis in the plan, or −1, and `topKw` the most that the plan prices. */
interface CountedPeak {
  readonly peak: PeakCost;
  readonly d: number;
  readonly levelKw: number;
  readonly topKw: number;
}

/** Dispatches a site's batteries under demand charges, by stochastic dynamic programming over the next day. */
export class BatteryPlanner implements Planning {
  readonly pool: BatteryPool;
  readonly outlook: PeakOutlook;
  private readonly value: ValueFunction;
  private plan?: Horizon;
  /** The plan whose value function is at hand. */
  private solved?: Horizon;
  private isRevised = false;

  constructor(
    readonly simulator: Simulator,
    readonly others: OtherResources,
    history?: History,
  ) {
    this.pool = new BatteryPool(simulator);
    this.outlook = new PeakOutlook(simulator, this.pool, others, history);
    this.value = new ValueFunction(this.pool);
  }

  observe(): void {
    if (this.outlook.observe() || this.isRevised) this.plan = undefined;
    if (this.isRevised) this.outlook.revise();
    this.isRevised = false;
  }

  /** Renews the plan at the next step, because prices, forecasts or earlier peaks have changed. */
  revise(): void {
    this.isRevised = true;
  }

  /** Sets the batteries' power in `action`, given the others' and the guard's limits. Returns the import to hold. */
  decide(action: Action, guard: Guard): number {
    const { simulator, pool, outlook, others, value } = this;
    const { site, t } = simulator;
    const { data } = site;
    const h = outlook.hours.of[t];
    if (!this.plan || (t === outlook.hours.edges[h] && this.isStale(this.plan, h)))
      this.plan = horizonFrom(this, h, guard);
    // Behind a small transformer the reserve leaves no choice for most of the year, and such a plan is never solved.
    if (others.members.length === 0 && !spillPays(site, t) && guard.leavesNoChoice()) return Infinity;
    const { from, stages, peaks, axes, endPrice } = this.plan;
    if (this.solved !== this.plan) value.solve(stages, axes, endPrice);
    this.solved = this.plan;
    value.enter(h - from, restOfHour(this, stages[h - from]));

    for (const r of pool.members) action.resourceKw[r] = 0;
    const loadKw = action.resourceKw.reduce((kw, given) => kw - given, netLoadKw(data, t));
    const counted: CountedPeak[] = [];
    let freeKw = Infinity;
    for (const peak of outlook.peaks) {
      if (!(peak.pricePerKw > 0 && (data.demandMask[t] >> peak.charges[0]) & 1)) continue;
      const { levelKw } = peak;
      const d = peaks.indexOf(peak);
      counted.push({ peak, d, levelKw, topKw: d >= 0 ? axes[d].gridKw[axes[d].gridKw.length - 1] : levelKw });
      freeKw = Math.min(freeKw, levelKw);
    }
    const backupKw = others.backupKw(t, data.loadKw[t]);
    const premium = Math.max(0, others.backupCostPerKwh - data.buyPrice[t]);
    const { storedKwh, highKw: mostKw } = pool;
    const hours = data.hours[t];
    const sellPrice = surplusPrice(site, data.sellPrice[t]);
    for (let d = 0; d < peaks.length; d++) value.setPeak(d, peaks[d].levelKw);
    const costOf = (kw: number, backedKw: number): number => {
      const gridKw = loadKw - kw;
      let cost =
        hours *
        (gridKw * (gridKw > 0 ? data.buyPrice[t] : sellPrice) + pool.costPerKwh * Math.abs(kw) + premium * backedKw);
      for (const { peak, d, levelKw, topKw } of counted) {
        if (d >= 0) value.setPeak(d, Math.max(levelKw, gridKw - backedKw));
        if (gridKw - backedKw > topKw) cost += peak.costAt(gridKw - backedKw) - peak.costAt(topKw);
      }
      return cost + value.at(storedKwh + pool.changeKwh(kw, hours));
    };

    const lowKw = Math.max(pool.lowKw, Math.min(0, loadKw - Math.min(freeKw, guard.easyKw)));
    const highKw = clamp(loadKw + site.exportLimitKw, 0, mostKw);
    const best = { kw: 0, levelKw: loadKw, cost: costOf(0, 0) };
    const consider = (wantedKw: number): void => {
      const kw = clamp(wantedKw, lowKw, highKw);
      const mostBackedKw = clamp(loadKw - kw - freeKw, 0, backupKw);
      for (let part = 0; part <= (mostBackedKw > 0 ? BACKUP_PARTS : 0); part++) {
        const cost = costOf(kw, (mostBackedKw * part) / BACKUP_PARTS);
        if (!(cost < best.cost - 1e-9)) continue;
        best.kw = kw;
        best.levelKw = loadKw - kw - (mostBackedKw * part) / BACKUP_PARTS;
        best.cost = cost;
      }
    };
    // The cost is piecewise linear, so the best power lies at a limit or at a kink.
    const kinks = [0, loadKw, loadKw - freeKw - backupKw];
    for (const { levelKw } of counted) kinks.push(loadKw - levelKw);
    for (let e = 0; e < LEVELS; e++)
      kinks.push(pool.kwToChange((e * pool.capacityKwh) / (LEVELS - 1) - storedKwh, hours));
    if (loadKw > freeKw)
      for (const { gridKw } of axes) for (const kw of gridKw) kinks.push(loadKw - kw, loadKw - kw - backupKw);
    consider(lowKw);
    consider(highKw);
    for (const kw of kinks) if (kw >= lowKw && kw < highKw) consider(kw);
    pool.share(best.kw, action);
    return Math.max(freeKw, best.levelKw);
  }

  /** Whether the load may exceed a peak's level in one of the next `count` hours, at `score` standard deviations. */
  private threatens(h: number, count: number, score: number): boolean {
    const { hours, model, peaks } = this.outlook;
    for (let lead = 0; lead < count && h + lead < hours.count; lead++) {
      const { meanKw, upKw, swingKw } = model.forecast(hours, h, lead);
      const highKw = meanKw + score * upKw + swingKw - this.others.plannedKw(hours.edges[h + lead]);
      if (peaks.some((peak) => this.outlook.counts(peak, h + lead) && highKw > peak.levelKw)) return true;
    }
    return false;
  }

  /** A plan is renewed when its horizon extends, and the more often the likelier the load is to set a peak soon. */
  private isStale({ from, stages }: Horizon, h: number): boolean {
    const age = h - from;
    if (
      age >= Math.min(MAX_PLAN_HOURS, stages.length) ||
      Object.values(EXTENSIONS).includes(this.outlook.hours.slots[h] % 24)
    )
      return true;
    return age >= WATCHED_PLAN_HOURS ? this.threatens(h, 3, POSSIBLE_SCORE) : this.threatens(h, 2, LIKELY_SCORE);
  }
}
