import { MINUTES_PER_DAY } from "../../../core/timeline.js";
import { clamp, maximum, sum } from "../../../numerics/vectors.js";
import type { Simulator } from "../../simulator.js";
import { billedKw, lookBackMonths } from "../../tariff/billing.js";
import { kindOfDay } from "./clock-hours.js";
import { addLogistic } from "./lattice.js";

const POINTS = 64;
const HISTORY_DAYS = 56;
/** A day's weight falls by a factor of e in this time. */
const MEMORY_DAYS = 10;
/** The kernel's width, as a share of the distance from the median day to the 85th percentile. */
const BANDWIDTH = 0.25;
/** Days in a row share their weather, so each counts as this much of an independent one. */
const DAY_WEIGHT = 0.6;
/** However sure a higher peak seems, a kW costs at least this share of its price. */
const LEAST_CHANCE = 0.05;
/** A level that the month stays below with less than this chance counts as reached. */
const NEGLIGIBLE_CHANCE = 0.05;
/** A three-point Gauss-Hermite rule for the drift of the load's level. */
const DRIFT = [
  { score: -Math.sqrt(3), weight: 1 / 6 },
  { score: 0, weight: 2 / 3 },
  { score: Math.sqrt(3), weight: 1 / 6 },
];

/** A month's charge that this month's peak may set. */
interface Exposure {
  readonly pricePerKw: number;
  /** The peak below which the charge is already set by something else. */
  readonly fromKw: number;
  /** The ratchet's share, where the peak competes with a later month's own. */
  readonly share: number;
  /** The days after today whose peaks may set the charge instead. */
  readonly days: number;
}

function interpolate(table: Float64Array, at: number): number {
  const i = clamp(Math.floor(at), 0, table.length - 2);
  return table[i] + (at - i) * (table[i + 1] - table[i]);
}

/**
 * The expected cost of the month's peak under the demand charges that count the same steps. One more kW costs each
 * charge that it sets, times the chance that no later day exceeds it. That chance comes from the levels at which
 * recent days could have been held.
 */
export class PeakCost {
  /** A level that the billed demand has reached or is all but certain to reach. Import below it is free. */
  freeKw = 0;
  /** The cost of a kW that is certain to set every charge. */
  pricePerKw = 0;
  private readonly days: { levelKw: number; isWeekend: boolean }[] = [];
  private table: Float64Array = new Float64Array(POINTS);
  private firstKw = 0;
  private spacingKw = 1;

  constructor(
    private readonly simulator: Simulator,
    readonly charges: readonly number[],
  ) {}

  /** The month's peak so far, or `freeKw` if that is higher. */
  get levelKw(): number {
    const { site, peaksKw, t } = this.simulator;
    let reachedKw = Infinity;
    for (const c of this.charges) reachedKw = Math.min(reachedKw, peaksKw[c][site.data.month[t]]);
    return Math.max(this.freeKw, reachedKw);
  }

  costAt(peakKw: number): number {
    return interpolate(this.table, Math.max(0, (peakKw - this.firstKw) / this.spacingKw));
  }

  /** Records the level at which a day could have been held; −∞ if the charges counted none of its steps. */
  addDay(levelKw: number, localMinute: number): void {
    if (this.days.push({ levelKw, isWeekend: kindOfDay(localMinute) > 0 }) > HISTORY_DAYS) this.days.shift();
  }

  /** Tabulates the cost for the day that holds the present step. `scaleKw` is the power that can be flexed. */
  update(scaleKw: number): void {
    const { site, t } = this.simulator;
    const today = site.timeline.localMinutes[t];
    const exposures = this.exposures();
    this.pricePerKw = sum(exposures.map(({ pricePerKw }) => pricePerKw));
    if (exposures.length === 0) return;
    const driftKw = this.weeklyDriftKw() + 0.02 * scaleKw;
    const highestKw = Math.max(0, ...this.days.map(({ levelKw }) => levelKw)) + 4 * driftKw + 0.2 * scaleKw;
    this.firstKw = Math.min(...exposures.map(({ fromKw }) => fromKw));
    this.spacingKw = Math.max(highestKw - this.firstKw, scaleKw) / (POINTS - 2);
    const step = (highestKw + 1e-9) / (2 * POINTS - 1);
    const logCdfs = [false, true].map((isWeekend) => this.logCdf(isWeekend, step, scaleKw));
    const slopes = new Float64Array(POINTS);
    let freeKw = Infinity;
    for (const { pricePerKw, fromKw, share, days } of exposures) {
      let weekend = 2 * Math.floor(Math.max(0, days) / 7);
      for (let day = 1; day <= days % 7; day++) weekend += Number(kindOfDay(today + day * MINUTES_PER_DAY) > 0);
      const spreadKw = driftKw * Math.sqrt(days / 14);
      const chanceBelow = (kw: number): number => {
        let chance = 0;
        for (const { score, weight } of DRIFT) {
          const at = clamp((kw - score * spreadKw) / step, 0, 2 * POINTS - 1);
          const log = (days - weekend) * interpolate(logCdfs[0], at) + weekend * interpolate(logCdfs[1], at);
          chance += weight * Math.exp(DAY_WEIGHT * log);
        }
        return chance;
      };
      let sureKw = fromKw;
      for (let i = 1; i < POINTS; i++) {
        const kw = this.firstKw + i * this.spacingKw;
        if (kw <= fromKw) continue;
        const chance = i === POINTS - 1 ? 1 : chanceBelow(share * (kw - this.spacingKw / 2));
        slopes[i] += pricePerKw * Math.max(LEAST_CHANCE, chance) * clamp((kw - fromKw) / this.spacingKw, 0, 1);
        if (chance < NEGLIGIBLE_CHANCE && days <= 31 && this.days.length >= 7) sureKw = Math.max(sureKw, kw);
      }
      freeKw = Math.min(freeKw, sureKw);
    }
    // A site that has shut down for a week may stay so, and then charging alone would set its peak.
    this.freeKw = Math.min(freeKw, Math.max(this.firstKw, ...this.days.slice(-7).map(({ levelKw }) => levelKw)));
    for (let i = 1; i < POINTS; i++) slopes[i] = slopes[i - 1] + slopes[i] * this.spacingKw;
    this.table = slopes;
  }

  private exposures(): Exposure[] {
    const { site, peaksKw, t } = this.simulator;
    const { months, data, billing } = site;
    const m = data.month[t];
    const daysLeft = Math.round(((data.month.lastIndexOf(m) - t) * data.hours[t] - data.hoursLeftInDay[t]) / 24);
    return this.charges.flatMap((c) => {
      const { spec, pricePerKw } = billing.demand[c];
      const { ratchet } = spec;
      return months.flatMap(({ weight }, k) => {
        const sources =
          ratchet && Math.abs(k - m) <= Math.max(12, ratchet.lookBackMonths) ? lookBackMonths(months, ratchet, k) : [];
        // An earlier month stands in for the same month of the next year, unless the data has that one too.
        const isStandIn = k < m && !ratchet?.sameYear && k + 12 < months.length;
        if (pricePerKw[k] <= 0 || (k !== m && (!sources.includes(m) || isStandIn))) return [];
        const share = k === m ? 1 : (ratchet?.share ?? 1);
        const laterMonths = (k === m && (ratchet?.share ?? 0) < 1 ? [] : [k, ...sources]).filter((each) => each > m);
        return {
          pricePerKw: share * pricePerKw[k] * weight,
          fromKw: billedKw(months, spec, peaksKw[c], k) / share,
          share: k > m ? share : 1,
          days: daysLeft + 30 * laterMonths.length,
        };
      });
    });
  }

  /** The mean change of the highest level from one week to the next. */
  private weeklyDriftKw(): number {
    const weekly: number[] = [];
    for (let end = this.days.length; end >= 7; end -= 7)
      weekly.push(maximum(this.days.slice(end - 7, end).map(({ levelKw }) => Math.max(0, levelKw))));
    return sum(weekly.slice(1).map((kw, i) => Math.abs(kw - weekly[i]))) / Math.max(1, weekly.length - 1);
  }

  /** The logarithm of a kernel estimate of the chance that a day is held below each multiple of `stepKw`. */
  private logCdf(isWeekend: boolean, stepKw: number, scaleKw: number): Float64Array {
    const days = this.days
      .map(({ levelKw, isWeekend }, i) => ({
        levelKw,
        isWeekend,
        weight: Math.exp((i - this.days.length) / MEMORY_DAYS),
      }))
      .filter((day) => day.isWeekend === isWeekend);
    const total = sum(days.map(({ weight }) => weight));
    if (total === 0) return new Float64Array(2 * POINTS).fill(Math.log(0.9));
    const levels = days.map(({ levelKw }) => Math.max(0, levelKw)).sort((a, b) => a - b);
    const quantile = (share: number): number => levels[Math.round(share * (levels.length - 1))];
    const bandwidthKw = BANDWIDTH * (quantile(0.85) - quantile(0.5)) + 0.02 * scaleKw;
    const chances = new Float64Array(2 * POINTS).fill(1e-9);
    for (const { levelKw, weight } of days)
      addLogistic(chances, weight / total, -levelKw / bandwidthKw, stepKw / bandwidthKw);
    for (let i = 0; i < chances.length; i++) chances[i] = Math.log(chances[i]);
    return chances;
  }
}
