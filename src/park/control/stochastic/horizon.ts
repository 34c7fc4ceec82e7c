import { maximum, minimum } from "../../../numerics/vectors.js";
import type { Simulator } from "../../simulator.js";
import type { Guard } from "../guard.js";
import { surplusPrice } from "../rule.js";
import type { BatteryPool } from "./battery-pool.js";
import { LEADS } from "./clock-hours.js";
import { NODE, nodeLoadsKw, nodeSwingsKw, transitions } from "./lattice.js";
import type { OtherResources } from "./other-resources.js";
import type { PeakCost } from "./peak-cost.js";
import type { PeakOutlook } from "./peak-outlook.js";
import type { Stage } from "./stage.js";
import type { PeakAxis } from "./value-function.js";

/** Day-ahead prices for tomorrow are known from 13:00. Before then a plan ends at midnight, and until 20:00 at 08:00. */
export const EXTENSIONS = { night: 13, nextDay: 20 };
/** The most points on each peak's grid, by the number of peaks in the state. */
const PEAK_POINTS = [0, 11, 5, 4, 3];
/** The points of a peak's grid are no closer than this share of the batteries' power. */
const FINEST_SPACING = 0.04;
/**
 * An hour is calm if a rare load leaves this share of the batteries' power to the peak and does not turn to export.
 * After so many of them, the forecast's error is taken as forgotten.
 */
const CALM_MARGIN = 0.2;
const CALM_HOURS = 3;
/** The chance in each hour of a spike that the forecast's nodes do not hold. Its size is exponentially distributed. */
const SPIKE_CHANCE = 0.004;
/** Its mean is this many of the next hour's standard deviations, and at least this share of the batteries' power. */
const SPIKE_SCORE = 2.2;
const LEAST_SPIKE = 0.15;

/** What the batteries' plan draws on. */
export interface Planning {
  readonly simulator: Simulator;
  readonly pool: BatteryPool;
  readonly outlook: PeakOutlook;
  readonly others: OtherResources;
}

/** The problem that a plan solves. */
export interface Horizon {
  /** The clock hour of its first stage. */
  readonly from: number;
  readonly stages: readonly Stage[];
  /** The peaks that are part of its state: the dearest of those that the load may raise. */
  readonly peaks: readonly PeakCost[];
  readonly axes: readonly PeakAxis[];
  /** The value of a kWh that is left at its end. */
  readonly endPrice: number;
}

/** A grid from the peak's present level, finest where the day is likely to end, up to the worst case. */
function axisOf(
  peak: PeakCost,
  points: number,
  powerKw: number,
  [lowKw, highKw, worstKw]: readonly number[],
): PeakAxis {
  const fromKw = Math.max(peak.levelKw, lowKw);
  const toKw = Math.max(fromKw, highKw);
  const length = Math.min(points - 2, Math.ceil((toKw - fromKw) / (FINEST_SPACING * powerKw)));
  const fine = Array.from({ length }, (_, i) => fromKw + (toKw - fromKw) * (i / length) ** 1.3);
  const gridKw = [...new Set([peak.levelKw, ...fine, toKw, Math.max(toKw, worstKw)])];
  return { gridKw, costs: gridKw.map((kw) => peak.costAt(kw)) };
}

/** Energy is worth just under what storing it costs in the cheapest step of the last day or the plan. */
function endPriceOf({ simulator, pool, outlook: { hours } }: Planning, from: number, to: number): number {
  if (to === hours.count) return simulator.rechargePrice(pool.members[0]);
  const price = minimum(hours.site.data.buyPrice.subarray(hours.edges[Math.max(0, from - 24)], hours.edges[to]));
  return Math.max(0, (0.99 * (price + pool.costPerKwh)) / pool.chargeEfficiency);
}

/** The horizon from clock hour `from`, within the guard's import limit and reserve. */
export function horizonFrom(planning: Planning, from: number, { easyKw, limitReserve }: Guard): Horizon {
  const { pool, others, outlook } = planning;
  const { hours, model } = outlook;
  const { site } = hours;
  const { data } = site;
  const hour = hours.slots[from] % 24;
  const wanted = hour < EXTENSIONS.night ? 24 - hour : hour < EXTENSIONS.nextDay ? 32 - hour : LEADS;
  const forecasts = Array.from({ length: Math.min(hours.count - from, wanted) }, (_, k) => {
    const forecast = model.forecast(hours, from, k);
    const loadsKw = nodeLoadsKw(forecast, others.plannedKw(hours.edges[from + k]));
    return { forecast, loadsKw, swingsKw: nodeSwingsKw(forecast) };
  });
  const countedKw = (peak: PeakCost, node: number, swings: number): number[] =>
    forecasts.map(({ loadsKw, swingsKw }, k) =>
      outlook.counts(peak, from + k) ? loadsKw[node] + swings * swingsKw[node] : -Infinity,
    );
  const peaks = outlook.peaks
    .filter((peak) => maximum(countedKw(peak, NODE.worst, 1)) > peak.levelKw)
    .sort((a, b) => b.pricePerKw - a.pricePerKw)
    .slice(0, PEAK_POINTS.length - 1);

  let calmHours = CALM_HOURS;
  const stages = forecasts.map(({ forecast, loadsKw, swingsKw }, k): Stage => {
    const h = from + k;
    const buyPrice = hours.mean(data.buyPrice, h);
    const sellPrice = surplusPrice(site, hours.mean(data.sellPrice, h));
    // Where export earns more than import costs, the stage gets the price of its expected side, to stay convex.
    const onePrice = sellPrice > buyPrice ? (loadsKw[NODE.mean] < 0 ? sellPrice : buyPrice) : undefined;
    let levelKw = Infinity;
    let chargeLimitKw = easyKw;
    let pricePerKw = 0;
    let counted = 0;
    for (const peak of outlook.peaks) {
      if (!outlook.counts(peak, h)) continue;
      levelKw = Math.min(levelKw, peak.levelKw);
      pricePerKw += peak.pricePerKw;
      if (peaks.includes(peak)) counted |= 1 << peaks.indexOf(peak);
      else chargeLimitKw = Math.min(chargeLimitKw, peak.levelKw);
    }
    const isCalm =
      loadsKw[NODE.rare] + swingsKw[NODE.rare] + CALM_MARGIN * pool.powerKw < levelKw &&
      loadsKw[0] * loadsKw[NODE.high] > 0;
    calmHours = isCalm ? calmHours + 1 : 0;
    const isQuiet = calmHours >= CALM_HOURS;
    const stepErrorKw = Math.hypot(model.errors.usualKw(hours.slots[h], 1), forecast.noiseKw);
    const spikeKw = Math.max(LEAST_SPIKE * pool.powerKw, SPIKE_SCORE * stepErrorKw);
    return {
      hours: (hours.edges[h + 1] - hours.edges[h]) * data.hours[0],
      loadsKw,
      swingsKw,
      transitions: transitions(forecast.upKw > 1e-6 && !isQuiet ? forecast.correlation : 0),
      isQuiet,
      buyPrice: onePrice ?? buyPrice,
      sellPrice: onePrice ?? sellPrice,
      exportLimitKw: site.exportLimitKw,
      chargeLimitKw,
      peaks: counted,
      backupKw: others.backupKw(hours.edges[h], forecast.meanKw),
      backupPremium: Math.max(0, others.backupCostPerKwh - buyPrice),
      reserveKwh: pool.reservedKwh(limitReserve, hours.slots[h] % 24),
      levelKw,
      spikeKw,
      spikeCost: SPIKE_CHANCE * pricePerKw * spikeKw,
    };
  });
  const axes = peaks.map((peak) =>
    axisOf(peak, PEAK_POINTS[peaks.length], pool.powerKw, [
      pool.lowestLevelKw(countedKw(peak, NODE.low, 0), 1) - stages[0].backupKw,
      maximum(countedKw(peak, NODE.high, 1)),
      maximum(countedKw(peak, NODE.worst, 1)),
    ]),
  );
  return { from, stages, peaks, axes, endPrice: endPriceOf(planning, from, from + stages.length) };
}
