import { clamp } from "../../../numerics/vectors.js";
import type { Action, Simulator } from "../../simulator.js";
import { netLoadKw } from "../../window.js";
import { surplusPrice } from "../rule.js";
import { BatteryPool } from "./battery-pool.js";
import { EXTENSIONS, type Horizon, horizonFrom, type Planning } from "./horizon.js";
import { position } from "./lattice.js";
import type { OtherResources } from "./other-resources.js";
import type { PeakCost } from "./peak-cost.js";
import { type History, PeakOutlook } from "./peak-outlook.js";
import type { Stage } from "./stage.js";
import { LEVELS, ValueFunction } from "./value-function.js";

/** A plan is followed for at most this long. */
const MAX_PLAN_HOURS = 6;
/** The backup is tried in this many equal parts. */
const BACKUP_PARTS = 4;

/** A step's load is logistic about its expectation, with this scale for each kW of the hour's unexplained swing. */
const SPIKE_SCALE = 0.9;
/** Steps in a row are alike, so each counts as this much of an independent one. */
const SPIKE_WEIGHT = 0.5;

/** The expected cost of one coming step's raising a peak, when its import is expected to be `importKw` at best. */
function spikeCost(peak: PeakCost, importKw: number, noiseKw: number): number {
  const { levelKw } = peak;
  const scaleKw = SPIKE_SCALE * noiseKw;
  const score = (importKw - levelKw) / scaleKw;
  if (scaleKw === 0 || score < -20) return 0;
  const pricePerKw = (peak.costAt(levelKw + 2 * scaleKw) - peak.costAt(levelKw)) / (2 * scaleKw);
  return SPIKE_WEIGHT * pricePerKw * scaleKw * (score > 20 ? score : Math.log1p(Math.exp(score)));
}

/** Dispatches a site's batteries under demand charges, by stochastic dynamic programming over the next day. */
export class BatteryPlanner implements Planning {
  readonly pool: BatteryPool;
  readonly outlook: PeakOutlook;
  private readonly value: ValueFunction;
  private plan?: Horizon;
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

  /** Sets the batteries' power in `action`, given the others' and the import `limitKw`. Returns the import to hold. */
  decide(action: Action, limitKw: number): number {
    const { simulator, pool, outlook, others, value } = this;
    const { site, t } = simulator;
    const { data } = site;
    const h = outlook.hours.of[t];
    const [first, end] = [outlook.hours.edges[h], outlook.hours.edges[h + 1]];
    if (!this.plan || (t === first && this.isStale(this.plan, h))) {
      this.plan = horizonFrom(this, h, limitKw);
      value.solve(this.plan.stages, this.plan.axes, this.plan.endPrice);
    }
    const { from, stages, peaks, axes } = this.plan;
    const node = this.nodeAt(stages[h - from], h);

    for (const r of pool.members) action.resourceKw[r] = 0;
    const loadKw = action.resourceKw.reduce((kw, given) => kw - given, netLoadKw(data, t));
    const counted = outlook.peaks.filter((peak) => peak.pricePerKw > 0 && (data.demandMask[t] >> peak.charges[0]) & 1);
    const freeKw = Math.min(...counted.map(({ levelKw }) => levelKw));
    const backupKw = others.backupKw(t, data.loadKw[t]);
    const premium = Math.max(0, others.backupCostPerKwh - data.buyPrice[t]);
    const { storedKwh, highKw: mostKw } = pool;
    const hours = data.hours[t];
    const sellPrice = surplusPrice(site, data.sellPrice[t]);
    const reachedKw = peaks.map(({ levelKw }) => levelKw);
    const peaksKw = [...reachedKw];
    const forecast = outlook.model.forecast(outlook.hours, h, 0);
    const nextKw = loadKw + (forecast.meanKw - netLoadKw(data, t)) / 2 - backupKw;
    const costOf = (kw: number, backedKw: number): number => {
      const gridKw = loadKw - kw;
      let cost =
        hours *
        (gridKw * (gridKw > 0 ? data.buyPrice[t] : sellPrice) + pool.costPerKwh * Math.abs(kw) + premium * backedKw);
      for (const peak of counted) {
        const d = peaks.indexOf(peak);
        if (d >= 0) peaksKw[d] = Math.max(reachedKw[d], gridKw - backedKw);
        const topKw = d >= 0 ? axes[d].gridKw[axes[d].gridKw.length - 1] : peak.levelKw;
        // The risk restrains only discharging beyond what holds the peak. It is no reason to let the peak rise.
        const heldKw = Math.max(kw, Math.min(mostKw, loadKw - peak.levelKw));
        const atHandKw = Math.min(pool.powerKw, pool.kwToChange(-storedKwh - pool.changeKwh(heldKw, hours), hours));
        cost += (end - t) * spikeCost(peak, nextKw - atHandKw, forecast.noiseKw);
        if (gridKw - backedKw > topKw) cost += peak.costAt(gridKw - backedKw) - peak.costAt(topKw);
      }
      return (
        cost + value.at(h - from, (t + 1 - first) / (end - first), node, storedKwh + pool.changeKwh(kw, hours), peaksKw)
      );
    };

    const lowKw = Math.max(pool.lowKw, Math.min(0, loadKw - Math.min(freeKw, limitKw)));
    const highKw = clamp(loadKw + site.exportLimitKw, 0, mostKw);
    const best = { kw: 0, levelKw: loadKw, cost: costOf(0, 0) };
    const consider = (wantedKw: number): void => {
      const kw = clamp(wantedKw, lowKw, highKw);
      const mostBackedKw = clamp(loadKw - kw - freeKw, 0, backupKw);
      for (let part = 0; part <= (mostBackedKw > 0 ? BACKUP_PARTS : 0); part++) {
        const cost = costOf(kw, (mostBackedKw * part) / BACKUP_PARTS);
        if (cost < best.cost - 1e-9)
          Object.assign(best, { kw, levelKw: loadKw - kw - (mostBackedKw * part) / BACKUP_PARTS, cost });
      }
    };
    // The cost is piecewise linear, so the best power lies at a limit or at a kink.
    const kinks = [0, loadKw, loadKw - freeKw - backupKw, ...counted.map(({ levelKw }) => loadKw - levelKw)];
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

  /** The hour's node, from its steps so far and, for the rest, the latest step and the forecast. */
  private nodeAt({ loadsKw }: Stage, h: number): number {
    const { site, t } = this.simulator;
    const { hours, model } = this.outlook;
    const [first, end] = [hours.edges[h], hours.edges[h + 1]];
    const { meanKw } = model.forecast(hours, h, 0);
    let totalKw = ((end - t - 1) * (netLoadKw(site.data, t) + meanKw)) / 2;
    for (let past = first; past <= t; past++) totalKw += netLoadKw(site.data, past);
    return position(loadsKw, (t === first ? meanKw : totalKw / (end - first)) - this.others.plannedKw(first));
  }

  /** A plan is renewed every few hours, when its horizon extends, and hourly while the load may soon set a peak. */
  private isStale({ from, stages }: Horizon, h: number): boolean {
    const { hours, model, peaks } = this.outlook;
    if (h - from >= Math.min(MAX_PLAN_HOURS, stages.length) || Object.values(EXTENSIONS).includes(hours.slots[h] % 24))
      return true;
    for (let lead = 0; lead < 3 && h + lead < hours.count; lead++) {
      const { meanKw, upKw, swingKw } = model.forecast(hours, h, lead);
      const t = hours.edges[h + lead];
      const highKw = meanKw + 2 * upKw + swingKw - this.others.plannedKw(t);
      if (peaks.some((peak) => this.outlook.counts(peak, h + lead) && highKw > peak.levelKw)) return true;
    }
    return false;
  }
}
