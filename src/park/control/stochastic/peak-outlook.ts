import { argMax } from "../../../numerics/vectors.js";
import { resourcesOf } from "../../resources/kinds.js";
import type { Resource } from "../../resources/resource.js";
import type { Simulator } from "../../simulator.js";
import type { Site } from "../../site.js";
import { dayAround, netLoadKw } from "../../window.js";
import type { BatteryPool } from "./battery-pool.js";
import { ClockHours } from "./clock-hours.js";
import { LoadModel } from "./load-model.js";
import type { OtherResources } from "./other-resources.js";
import { PeakCost } from "./peak-cost.js";

/** A controller is expected to miss the level that hindsight allows by its forecast error, up to this share of the cut. */
const MISSED_SHARE = 0.2;
/** The lead of that error, in hours. */
const DECISION_LEAD = 4;
const WARM_UP_DAYS = 56;

/** The steps of a site that come before another run, for a controller to learn from. */
export interface History {
  readonly site: Site;
  /** The history ends before this step. */
  readonly end: number;
}

/** A year of data stands for every year, so its last weeks also precede its first. Shorter data has no history. */
export function ownHistory(site: Site): History | undefined {
  return site.years >= 1 ? { site, end: Math.round(site.data.steps / site.years) * Math.floor(site.years) } : undefined;
}

/** Whether `mpc` plans the site's batteries by stochastic dynamic programming, which is what learns from a history. */
export function plansStochastically(site: Site, resources: readonly Resource[] = resourcesOf(site)): boolean {
  return site.demandScale > 0 && resources.some(({ storage }) => storage);
}

/** The demand charges in groups that count the same steps, and so share one peak. */
function chargeGroups({ billing, data }: Site): number[][] {
  const masks = [...new Set(data.demandMask)];
  const groups = new Map<string, number[]>();
  for (const c of billing.demand.keys()) {
    const key = masks.map((mask) => (mask >> c) & 1).join("");
    groups.set(key, [...(groups.get(key) ?? []), c]);
  }
  return [...groups.values()];
}

/** What is learned from the load: its forecast for the next day, and the cost of each peak over its billing period. */
export class PeakOutlook {
  readonly hours: ClockHours;
  readonly model: LoadModel;
  readonly peaks: readonly PeakCost[];

  constructor(
    private readonly simulator: Simulator,
    private readonly pool: BatteryPool,
    private readonly others: OtherResources,
    history?: History,
  ) {
    const { memo } = simulator;
    this.hours = new ClockHours(simulator.site);
    this.model = new LoadModel({ records: Boolean(memo), replayed: memo?.forecasts });
    this.peaks = chargeGroups(simulator.site).map((charges) => new PeakCost(simulator, charges));
    if (history) this.warmUp(history);
  }

  /** Takes in the present step. Returns whether it begins a day. */
  observe(): boolean {
    const { site, memo, t } = this.simulator;
    if (t > 0) this.complete(this.hours, t - 1);
    this.model.observe(this.hours, t);
    if (memo && t + 1 === site.data.steps) memo.forecasts ??= this.model.record;
    if (t > 0 && site.data.hoursLeftInDay[t - 1] > 0) return false;
    for (const peak of this.peaks) peak.update(this.pool.powerKw);
    return true;
  }

  /** Takes in changes to the user's forecasts and to earlier months' peaks. */
  revise(): void {
    this.model.issue(this.hours, this.hours.of[this.simulator.t]);
    for (const peak of this.peaks) peak.update(this.pool.powerKw);
  }

  /** The import below which demand charge `charge` costs nothing more. */
  levelKw(charge: number): number {
    return this.peaks.find(({ charges }) => charges.includes(charge))?.levelKw ?? 0;
  }

  /** Whether a peak has a price and counts any of hour `h`. */
  counts({ charges, pricePerKw }: PeakCost, h: number): boolean {
    const { edges, site } = this.hours;
    const mask = site.data.demandMask[edges[h]] | site.data.demandMask[edges[h + 1] - 1];
    return pricePerKw > 0 && ((mask >> charges[0]) & 1) === 1;
  }

  private warmUp({ site, end }: History): void {
    const hours = site === this.simulator.site ? this.hours : new ClockHours(site);
    const last = hours.of[Math.min(end, site.data.steps) - 1] + 1;
    for (let t = hours.edges[Math.max(0, last - 24 * WARM_UP_DAYS)]; t < hours.edges[last]; t++) {
      this.model.observe(hours, t);
      this.complete(hours, t);
    }
  }

  private complete(hours: ClockHours, t: number): void {
    const { data, timeline } = hours.site;
    this.model.complete(hours, t);
    if (data.hoursLeftInDay[t] > 0) return;
    const [from, to] = dayAround(data, t);
    for (const peak of this.peaks) {
      const loadsKw = Array.from({ length: to - from }, (_, i) =>
        (data.demandMask[from + i] >> peak.charges[0]) & 1
          ? netLoadKw(data, from + i) - this.others.reliefKw(hours.site, from + i)
          : -Infinity,
      );
      const top = argMax(loadsKw);
      const lowestKw = this.pool.lowestLevelKw(loadsKw, data.hours[t]);
      const errorKw = this.model.errors.usualKw(hours.slots[hours.of[from + top]], DECISION_LEAD);
      const missedKw = Math.min(MISSED_SHARE * (loadsKw[top] - lowestKw), errorKw) || 0;
      peak.addDay(lowestKw + missedKw, timeline.localMinutes[t]);
    }
  }
}
