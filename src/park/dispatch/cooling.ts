import { ageingRate } from "../../equipment/thermal.js";
import { clamp, maximum, mean, sum } from "../../numerics/vectors.js";
import { exceeds } from "../assess.js";
import type { ThermalLimits } from "../rating.js";
import { type AgeingTerms, ageingModelOf } from "./ageing-block.js";
import { costOf, type HeatedPass, type Pass } from "./foresight.js";

const MAX_PASSES = 25;
/** After this many passes of which none holds, the margin below the ageing limit doubles with each, up to the most. */
const PATIENT_PASSES = 12;
const MAX_MARGIN = 0.02;
/** The search for the price of ageing ends when it could save no more than this share of the cost. */
const AGEING_GAP = 5e-5;
/**
 * The width of the ageing cost's finest pieces, as a share of the rating. It shrinks from pass to pass, but stays in
 * proportion to the step in the logarithm of the price.
 */
const WIDTHS = { first: 0.04, least: 0.004, shrinking: 0.7, perStep: 0.1 };
/** Until ageing is within this factor of its limit, it is lowered before the hot spot is modelled. */
const FAR_TOO_FAST = 2;

/** Marks the steps that are too warm, and the hours before them that warm them up. Returns whether any is new. */
function watch(watched: Uint8Array, isWarm: (t: number) => boolean, leadSteps: number): boolean {
  const fresh = [...watched.keys()].filter((t) => !watched[t] && isWarm(t));
  for (const t of fresh) watched.fill(1, Math.max(0, t - leadSteps), t + 1 + (leadSteps >> 2));
  return fresh.length > 0;
}

/** Finds the price of ageing at which the unit just lasts. Ageing falls about as a power of the price. */
class AgeingPrice {
  price: number;
  /** The last change of the price's logarithm. */
  step = Math.LN10;
  /** That change for each unit of `error`, the logarithm of ageing over its aim. */
  private gain = 1.6;
  private error = 0;

  constructor(private readonly first: number) {
    this.price = first;
  }

  /** Whether ageing still exceeds its aim, and hardly falls, at a price that outweighs every ordinary cost. */
  isOutOfReach(ratio: number): boolean {
    return this.price > 3000 * this.first && Math.log(ratio) > Math.max(0, 0.8 * this.error);
  }

  /** Moves the price. No pass has converged, so a secant would mislead: the gain only grows on a stall and falls on an overshoot. */
  update(ratio: number, aim: number): void {
    const error = Math.log(ratio / aim);
    const left = this.error === 0 ? 0 : error / this.error;
    this.gain *= left > 0.6 && left < 1.05 ? 1.5 : left < -0.3 ? 0.6 : 1;
    this.error = error;
    this.step = clamp(this.gain * error, -Math.LN10, Math.LN10);
    this.price *= Math.exp(this.step);
  }
}

/**
 * Flexes the cheapest schedule until it keeps the thermal limits. Ageing is priced around each pass's schedule rather
 * than bounded, and the hot spot is modelled only around the steps that are too warm, since the thermal lags make every
 * pivot dense. The simulator judges each pass.
 */
export async function cooled(
  cheapest: Pass,
  limits: ThermalLimits,
  solve: (heated: HeatedPass) => Promise<Pass>,
): Promise<Pass> {
  const { site, rating } = cheapest.simulator;
  const { steps } = site.data;
  const leadSteps = Math.ceil((3 * rating.design.k11 * rating.design.oilMinutes) / site.timeline.stepMinutes);
  const watched = new Uint8Array(steps);
  const limitC = new Float64Array(steps).fill(limits.hotSpotC - 1e-3);
  const allowedHours = limits.ageingYearsPerYear * sum(site.data.hours);
  const topRate = ageingRate(rating.design.insulation, limits.hotSpotC);
  let search: AgeingPrice | undefined;
  let ageing: AgeingTerms | undefined;
  let width = WIDTHS.first;
  let best: Pass | undefined;
  let pass = cheapest;
  let unwatched = cheapest;
  let before = { cost: Infinity, ratio: 0 };

  for (let count = 0; count <= MAX_PASSES; count++) {
    const { trace } = pass.simulator;
    const isTooHot = exceeds(maximum(trace.hotSpotC), limits.hotSpotC);
    const ratio = mean(trace.ageingRate) / limits.ageingYearsPerYear;
    const holds = !isTooHot && ratio <= 1;
    if (holds && !ageing) return pass;
    // Watched steps start from an earlier schedule's temperatures, so the simulator must confirm the program's failure.
    if (pass.overheated.some((t) => exceeds(trace.hotSpotC[t], limits.hotSpotC))) break;
    const cost = costOf(pass);
    // The price of all the allowed ageing, and by how much the last pass lowered the cost with ageing at its price.
    const worth = (ageing?.price ?? 0) * allowedHours;
    const gain = before.cost - cost + worth * (before.ratio - ratio);
    const tolerance = AGEING_GAP * Math.abs(cost);
    if (holds && (!best || cost < costOf(best))) best = pass;
    if (holds && worth * (1 - ratio) <= tolerance && gain <= tolerance) break;
    if (count === MAX_PASSES || search?.isOutOfReach(ratio)) break;
    before = { cost, ratio };

    // Holding the hot spot often cures the ageing too, so it comes first unless ageing is far too fast even then.
    const heldRatio = mean(trace.ageingRate.map((rate) => Math.min(rate, topRate))) / limits.ageingYearsPerYear;
    const isWatching = watched.includes(1);
    const waits = !isWatching && heldRatio > FAR_TOO_FAST;
    const startsPricing = !search && ratio > 1 && (count > 0 || !isTooHot || waits);
    const caution = best ? 1 : 2 ** Math.max(0, count - PATIENT_PASSES);
    if (startsPricing) search = new AgeingPrice((site.priceScale * rating.kva) / 400 / limits.ageingYearsPerYear);
    else search?.update(ratio, 1 - Math.min(MAX_MARGIN, (caution * tolerance) / 2 / worth));
    if (search) {
      width = clamp(
        Math.max(WIDTHS.shrinking * width, WIDTHS.perStep * Math.abs(search.step)),
        WIDTHS.least,
        WIDTHS.first,
      );
      ageing = { ...ageingModelOf(pass.simulator), price: search.price, widthKw: width * rating.kva };
    }
    for (let t = 0; t < steps; t++) {
      // The program sees the end of each step; the simulator also sees its middle.
      if (watched[t] && trace.hotSpotC[t] > limits.hotSpotC)
        limitC.fill(limitC[t] - (trace.hotSpotC[t] - limits.hotSpotC) - 0.05, Math.max(0, t - 1), t + 1);
    }
    const warmC = limits.hotSpotC - (isWatching ? 0 : 4);
    const watchesMore = isTooHot && !waits && watch(watched, (t) => trace.hotSpotC[t] > warmC, leadSteps);
    const heat = { watched, limitC, earlier: trace };
    const last = watchesMore || startsPricing ? undefined : pass;
    pass = await solve({ heat, ageing, cheapest, unwatched, last });
    if (!watched.includes(1)) unwatched = pass;
  }
  return best ?? pass;
}
