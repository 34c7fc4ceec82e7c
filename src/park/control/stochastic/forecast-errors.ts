import { clamp } from "../../../numerics/vectors.js";
import { LEADS, SLOTS } from "./clock-hours.js";
import { RunningMeans } from "./profile.js";

/** The weight of the latest like day in the spread of the errors. */
const SPREAD_RATE = 0.03;
/** A slot's one-sided mean error is shrunk towards this share of all slots' absolute one, as by this many days. */
const POOLED_SHARE = 0.6;
const POOLED_DAYS = 3;
/** Before any is known, an error is taken to be this share of the largest load, with the weight of this many hours. */
const FIRST_ERROR = 0.08;
const FIRST_HOURS = 12;
/** The spread follows the size of the latest errors, relative to the usual, to this power. */
const VOLATILITY_POWER = 0.3;
const VOLATILITY_RATE = 0.1;
/** Errors are correlated at this lag, in hours, so that hourly noise does not hide an error that lasts all day. */
const CORRELATION_LAG = 4;
const FIRST_CORRELATION = 0.75;
/** σ / E[max(0, e)] for a normal error e. */
const SIGMA_PER_MEAN_EXCESS = Math.sqrt(2 * Math.PI);

/** The distribution of a forecast's out-of-sample errors, by the slot that it is for and its lead. */
export class ForecastErrors {
  /** The largest net load so far, in either direction. */
  largestKw = 0;
  private readonly above = new RunningMeans(SLOTS * LEADS, SPREAD_RATE);
  private readonly below = new RunningMeans(SLOTS * LEADS, SPREAD_RATE);
  private readonly pooled = new RunningMeans(LEADS, 0.005);
  private readonly products = new RunningMeans(LEADS, 0.002);
  private readonly squares = new RunningMeans(LEADS, 0.002);
  /** The standardised errors of the last `LEADS` forecasts, by origin and lead. */
  private readonly scores = new Float64Array(LEADS * LEADS);
  private volatility = 1;
  /** The factor on the spread, and by lead the correlation; NaN until it is asked for again. */
  private factor = 1;
  private readonly correlations = new Float64Array(LEADS).fill(Number.NaN);

  /** Records an error of the forecast from `origin`. Returns its size in mean absolute errors. */
  add(origin: number, slot: number, lead: number, errorKw: number): number {
    const { above, below, scores } = this;
    const cell = slot * LEADS + lead;
    const at = origin * LEADS + lead;
    this.pooled.add(lead, Math.abs(errorKw));
    const priorKw = this.priorKw(lead);
    const usualKw = above.shrunk(cell, priorKw, POOLED_DAYS) + below.shrunk(cell, priorKw, POOLED_DAYS);
    const score = errorKw / (usualKw + 1e-4 * this.largestKw + 1e-9);
    scores[at] = clamp(score, -3, 3);
    if (lead >= CORRELATION_LAG) {
      const earlier = scores[at - CORRELATION_LAG];
      this.products.add(lead, earlier * scores[at]);
      this.squares.add(lead, (earlier * earlier + scores[at] * scores[at]) / 2);
      this.correlations[lead] = Number.NaN;
    }
    if (lead === 1) {
      this.volatility += VOLATILITY_RATE * (Math.min(4, Math.abs(score)) - this.volatility);
      this.factor = this.volatility ** VOLATILITY_POWER;
    }
    above.add(cell, Math.max(0, errorKw));
    below.add(cell, Math.max(0, -errorKw));
    return Math.abs(score);
  }

  /** The usual standard deviation of the errors above the forecast. */
  usualKw(slot: number, lead: number): number {
    return SIGMA_PER_MEAN_EXCESS * this.above.shrunk(slot * LEADS + lead, this.priorKw(lead), POOLED_DAYS);
  }

  /** The present standard deviations of the errors above and below the forecast. */
  upKw(slot: number, lead: number): number {
    return this.factor * this.usualKw(slot, lead);
  }

  downKw(slot: number, lead: number): number {
    return (
      this.factor * SIGMA_PER_MEAN_EXCESS * this.below.shrunk(slot * LEADS + lead, this.priorKw(lead), POOLED_DAYS)
    );
  }

  /** The correlation of the error at `lead` with the next hour's. */
  correlation(lead: number): number {
    const { products, squares, correlations } = this;
    const later = Math.min(LEADS - 1, lead + CORRELATION_LAG);
    if (!(squares.values[later] > 0)) return FIRST_CORRELATION;
    if (Number.isNaN(correlations[later]))
      correlations[later] = clamp(products.values[later] / squares.values[later], 0, 0.96) ** (1 / CORRELATION_LAG);
    return correlations[later];
  }

  private priorKw(lead: number): number {
    // The present hour is known at once in hourly data, so it has no error to assume.
    const pooledKw =
      lead === 0 ? this.pooled.values[0] : this.pooled.shrunk(lead, FIRST_ERROR * this.largestKw, FIRST_HOURS);
    return POOLED_SHARE * pooledKw;
  }
}
