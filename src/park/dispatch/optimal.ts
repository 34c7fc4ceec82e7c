import { noTick, partOf, type Tick } from "../../core/context.js";
import { clamp, maximum, mean, sum } from "../../numerics/vectors.js";
import { exceeds } from "../assess.js";
import type { Rating, ThermalLimits } from "../rating.js";
import type { Simulator, Trace } from "../simulator.js";
import type { Site } from "../site.js";
import { type ForesightOptions, type ForesightStart, foresightPass, type HeatedPass, type Pass } from "./foresight.js";
import { withRatchets } from "./ratchets.js";
import type { DispatchSolver } from "./solver.js";

const MAX_PASSES = 10;
/** The search for the price of ageing ends when it could save no more than this share of the cost. */
const AGEING_GAP = 2e-5;
/** Steps that age the unit slower than this share of the allowed mean rate are not worth modelling. */
const SLOW_AGEING = 0.5;

/** Marks the steps that are too warm, and the hours before them that warm them up. Returns whether any is new. */
function watch(watched: Uint8Array, isWarm: (t: number) => boolean, leadSteps: number): boolean {
  const fresh = [...watched.keys()].filter((t) => !watched[t] && isWarm(t));
  for (const t of fresh) watched.fill(1, Math.max(0, t - leadSteps), t + 1 + (leadSteps >> 2));
  return fresh.length > 0;
}

/** Finds the price of ageing at which the unit just lasts. Ageing falls about as a power of the price. */
class AgeingPrice {
  private tooLow?: { price: number; ratio: number };
  private enough?: { price: number; ratio: number };

  constructor(public price: number) {}

  /** Takes the ageing that the present price gave, as a share of what is allowed, and moves the price. */
  update(ratio: number): void {
    const point = { price: this.price, ratio };
    if (ratio > 1) this.tooLow = point;
    else this.enough = point;
    const { tooLow, enough } = this;
    if (tooLow && enough) {
      const share = Math.log(tooLow.ratio / 0.998) / Math.log(tooLow.ratio / enough.ratio);
      this.price = tooLow.price * (enough.price / tooLow.price) ** clamp(share, 0.15, 0.85);
    } else this.price *= ratio > 1 ? clamp(ratio ** 3, 2, 30) : clamp(ratio ** 2, 0.1, 0.7);
  }
}

/**
 * Flexes the cheapest schedule until it keeps the thermal limits. Heat is modelled only around the steps that are
 * warm, and ageing is priced rather than bounded, since one row over the whole year would make every pivot dense.
 * The simulator judges each pass.
 */
async function cooled(
  cheapest: Pass,
  limits: ThermalLimits,
  solve: (heated: HeatedPass) => Promise<Pass>,
): Promise<Pass> {
  const { site, rating } = cheapest.simulator;
  const { steps } = site.data;
  const leadSteps = Math.ceil((3 * rating.design.k11 * rating.design.oilMinutes) / site.timeline.stepMinutes);
  const watched = new Uint8Array(steps);
  const limitC = new Float64Array(steps).fill(limits.hotSpotC - 1e-3);
  const ageingRatio = (trace: Trace): number => mean(trace.ageingRate) / limits.ageingYearsPerYear;
  let ageing: AgeingPrice | undefined;
  let best: Pass | undefined;
  let pass = cheapest;

  for (let count = 0; count <= MAX_PASSES; count++) {
    const { trace } = pass.simulator;
    const isTooHot = exceeds(maximum(trace.hotSpotC), limits.hotSpotC);
    const ratio = ageingRatio(trace);
    if (isTooHot && pass.overheats) break;
    if (!isTooHot && ratio <= 1) {
      best = pass;
      const spareHours = (1 - ratio) * limits.ageingYearsPerYear * sum(site.data.hours);
      if (
        !ageing ||
        ageing.price * spareHours <= AGEING_GAP * Math.abs(sum(Object.values(best.simulator.account().costs)))
      )
        break;
    }
    if (count === MAX_PASSES) break;

    // Ageing is priced once the hot spot is known to be holdable, because holding it often cures the ageing too.
    const startsPricing = !ageing && ratio > 1 && (count > 0 || !isTooHot);
    if (startsPricing) ageing = new AgeingPrice((site.priceScale * rating.kva) / 400 / limits.ageingYearsPerYear);
    else ageing?.update(ratio);
    for (let t = 0; t < steps; t++) {
      // The program sees the end of each step; the simulator also sees its middle.
      if (watched[t] && trace.hotSpotC[t] > limits.hotSpotC)
        limitC.fill(limitC[t] - (trace.hotSpotC[t] - limits.hotSpotC) - 0.05, Math.max(0, t - 1), t + 1);
    }
    const isWarm = (t: number): boolean =>
      trace.hotSpotC[t] > limits.hotSpotC - (count === 0 ? 4 : 0) ||
      (startsPricing && trace.ageingRate[t] > SLOW_AGEING * limits.ageingYearsPerYear);
    const isReshaped = watch(watched, isWarm, leadSteps) || startsPricing;
    const terms = { watched, limitC, ageingPrice: ageing?.price, earlier: trace };
    pass = await solve({ terms, cheapest, last: isReshaped ? undefined : pass });
  }
  return best ?? pass;
}

/** The cheapest schedule within all limits, knowing the future; or, where there is none, one that shows what fails. */
export async function optimalDispatch(
  solver: DispatchSolver,
  site: Site,
  rating: Rating,
  options: ForesightOptions = {},
  tick: Tick = noTick,
): Promise<{ simulator: Simulator; start: ForesightStart; integerGap: number }> {
  // The number of passes is not known, so each counts for most of what is left.
  let left = 1;
  const solve = (start?: ForesightStart, heated?: HeatedPass): Promise<Pass> => {
    const [before, share] = [1 - left, 0.85 * left];
    left -= share;
    return foresightPass(solver, site, rating, { ...options, start }, partOf(tick, before, before + share), heated);
  };
  const cheapest = await withRatchets(await solve(options.start), solve);
  const isOverloaded = exceeds(maximum(cheapest.simulator.trace.loading), rating.peakLoading);
  const { simulator, integerGap } =
    rating.thermal && !isOverloaded
      ? await cooled(cheapest, rating.thermal, (heated) => solve(undefined, heated))
      : cheapest;
  const start = { bases: cheapest.bases, assumedKw: cheapest.assumedKw, directions: cheapest.directions };
  return { simulator, start, integerGap: Math.max(integerGap, cheapest.integerGap) };
}
