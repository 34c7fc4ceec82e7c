import { OnlineRidges } from "../../../numerics/online-ridge.js";
import { netLoadKw } from "../../window.js";
import { AnalogueDays, KIND_LEAD } from "./analogue-days.js";
import { type ClockHours, LEADS, SLOTS } from "./clock-hours.js";
import { ForecastErrors } from "./forecast-errors.js";
import { Profile } from "./profile.js";
import { WithinHour } from "./within-hour.js";

const FEATURES = 11;
const WEEK = 168;
/** The regression of all hours is pulled towards the prior with the weight of this many hours. */
const POOLED = { penalty: 25, retention: 0.9995 };
/** After four weeks it has samples enough, and takes one hour in this many. */
const POOLED_STRIDE = 5;
/** Each hour's regression is pulled towards that of all hours with the weight of this many days. */
const BY_HOUR = { penalty: 16, retention: 0.99 };
/** Each lead has a regression for each hour of the day, one that only holds its prior, and one for all hours. */
const [FIRST_PRIOR, FIRST_POOLED, REGRESSIONS] = [24 * LEADS, 25 * LEADS, 26 * LEADS];
/** An error beyond this many mean absolute errors gets less weight. */
const HUBER_LIMIT = 2;
/** This share of the day's highest renewable output damps its relative error around dawn and dusk. */
const DAWN_SHARE = 0.3;

/** By lead, the coefficients before anything is learned: a residual fades, and gives way to the last day's. */
const PRIORS = Array.from({ length: LEADS }, (_, lead) => {
  const [fast, medium, slow] = [0.8, 0.85, 0.9].map((rate) => rate ** lead);
  const [daily, likeDay] = [0.8, 0.7].map((rate) => 0.2 * (1 - rate ** (lead + 1)));
  return Float64Array.of(0.7 * fast, 0.15 * medium, 0.1 * slow, daily, likeDay, 0, 0, 0, 0, 0.7 * slow, 0.2);
});

/** The distribution of one hour's net load. */
export interface HourForecast {
  readonly meanKw: number;
  /** The standard deviations of the errors above and below the mean. */
  readonly upKw: number;
  readonly downKw: number;
  /** The usual excess of the hour's highest step over its mean. */
  readonly swingKw: number;
  /** The part of that swing which the user's forecast does not explain. */
  readonly noiseKw: number;
  /** The correlation of its error with the next hour's. */
  readonly correlation: number;
}

function regressions(): OnlineRidges {
  const ridges = new OnlineRidges(REGRESSIONS, FEATURES);
  for (let i = 0; i < REGRESSIONS; i++) ridges.coefficients.set(PRIORS[i % LEADS], ridges.firstOf(i));
  return ridges;
}

/** The mean of the user's forecast in hour `h`, where there is one. */
function givenKw(hours: ClockHours, series: Float64Array | undefined, h: number, otherwise: number): number {
  const kw = series ? hours.mean(series, h) : Number.NaN;
  return Number.isNaN(kw) ? otherwise : kw;
}

/**
 * A probabilistic forecast of the hourly net load, issued at the first step of each hour. The baseline is the user's
 * forecast, or else the usual profile. A ridge regression for each hour of the day and lead corrects it by the load's
 * recent residuals, the analogue days and the renewables' relative error.
 */
export class LoadModel {
  readonly errors = new ForecastErrors();
  readonly withinHour = new WithinHour();
  private readonly load = new Profile();
  private readonly renewable = new Profile();
  private readonly analogues = new AnalogueDays();
  private readonly ridges = regressions();
  /** The last week's hours: the residuals of the load and the renewables, and the renewables' baseline. */
  private readonly residuals = new Float64Array(WEEK);
  private readonly renewableResiduals = new Float64Array(WEEK);
  private readonly renewableBaselines = new Float64Array(WEEK);
  private readonly lastResidual = new Float64Array(SLOTS);
  /** The forecasts of the last `LEADS` hours, by origin and lead, until they are scored. */
  private readonly issued = {
    hour: new Uint8Array(LEADS),
    features: new Float64Array(LEADS * LEADS * FEATURES),
    correctionKw: new Float64Array(LEADS * LEADS).fill(Number.NaN),
    baselineKw: new Float64Array(LEADS * LEADS),
  };
  /** The renewables' baseline in the present hour. */
  private renewableKw = 0;
  /** The number of completed hours. */
  private seen = 0;
  /** If it `records`, the baselines and corrections of each hour's forecast. */
  readonly record: Float64Array[] = [];

  /** With the `replayed` record of a model that took in the same steps, it does not have to learn the means again. */
  constructor(
    private readonly options: { readonly records?: boolean; readonly replayed?: readonly Float64Array[] } = {},
  ) {}

  /** Takes in step `t`. Steps must come in order, but may pass from one site's hours to another's. */
  observe(hours: ClockHours, t: number): void {
    const h = hours.of[t];
    this.errors.largestKw = Math.max(this.errors.largestKw, Math.abs(netLoadKw(hours.site.data, t)));
    if (t !== hours.edges[h]) return;
    const { records, replayed } = this.options;
    const { baselineKw, correctionKw } = this.issued;
    const first = (this.seen % LEADS) * LEADS;
    if (replayed) {
      const kw = replayed[this.seen];
      for (let lead = 0; lead < LEADS; lead++) {
        baselineKw[first + lead] = kw[lead];
        correctionKw[first + lead] = kw[LEADS + lead];
      }
      return;
    }
    this.issue(hours, h);
    if (!records) return;
    // The record outlives the run, so it must not hold on to the shared buffers of `scratch`.
    const kw = new Float64Array(2 * LEADS);
    kw.set(baselineKw.subarray(first, first + LEADS));
    kw.set(correctionKw.subarray(first, first + LEADS), LEADS);
    this.record.push(kw);
  }

  /** Scores the forecasts of the hour that step `t` ends, if it ends one. */
  complete(hours: ClockHours, t: number): void {
    const h = hours.of[t];
    if (t + 1 < hours.edges[h + 1]) return;
    const { data } = hours.site;
    const slot = hours.slots[h];
    const [loadKw, renewableKw] = [hours.mean(data.loadKw, h), hours.mean(data.renewableKw, h)];
    // On the first day there is no profile yet, so its errors say nothing of later ones.
    for (let lead = 0; lead < (this.seen < 24 ? 1 : LEADS); lead++) this.score(slot, lead, loadKw - renewableKw);
    const ring = this.seen % WEEK;
    this.residuals[ring] = loadKw - this.renewableKw - this.issued.baselineKw[(this.seen % LEADS) * LEADS];
    this.renewableResiduals[ring] = renewableKw - this.renewableKw;
    this.renewableBaselines[ring] = this.renewableKw;
    this.lastResidual[slot] = this.residuals[ring];
    this.seen++;
    this.withinHour.add(hours, h, loadKw - renewableKw);
    if (this.options.replayed) return;
    this.analogues.add(slot, loadKw - renewableKw);
    this.load.add(slot, loadKw);
    this.renewable.add(slot, renewableKw);
  }

  /** The latest forecast, which was issued in hour `h`, for the hour `lead` later. */
  forecast(hours: ClockHours, h: number, lead: number): HourForecast {
    const { issued, errors, withinHour } = this;
    const at = (this.seen % LEADS) * LEADS + lead;
    const slot = hours.slots[h + lead];
    return {
      meanKw: issued.baselineKw[at] + issued.correctionKw[at],
      upKw: errors.upKw(slot, lead),
      downKw: errors.downKw(slot, lead),
      swingKw: withinHour.swingKw(hours, h + lead),
      noiseKw: withinHour.noiseKw(slot),
      correlation: errors.correlation(lead),
    };
  }

  /** Issues the forecast of hour `h`, also again after the user's forecast has changed. */
  issue(hours: ClockHours, h: number): void {
    const { data, forecasts } = hours.site;
    const { issued, ridges, residuals, analogues, lastResidual, seen } = this;
    const t = hours.edges[h];
    const [origin, now] = [seen % LEADS, hours.slots[h]];
    const [lastHour, lastHours, lastDay] = [1, 5, 24].map((count) => this.recent(residuals, count));
    const kind = Math.floor(hours.slots[Math.min(hours.count - 1, h + KIND_LEAD)] / 24);
    const hasAnalogues = analogues.search(now, kind, netLoadKw(data, t));
    this.renewableKw = givenKw(hours, forecasts?.renewableKw, h, this.renewable.at(now, data.renewableKw[t]));
    const [renewableNow, renewableDay] = this.renewableErrors(data.renewableKw[t]);
    const x = issued.features;
    issued.hour[origin] = now % 24;
    issued.correctionKw.fill(Number.NaN, origin * LEADS, (origin + 1) * LEADS);
    let latest = 0;
    for (let lead = 0; lead < LEADS && h + lead < hours.count; lead++) {
      const slot = hours.slots[h + lead];
      const at = origin * LEADS + lead;
      const usualLoadKw = this.load.at(slot, data.loadKw[t]);
      const usualRenewableKw = this.renewable.at(slot, data.renewableKw[t]);
      const renewableKw = givenKw(hours, forecasts?.renewableKw, h + lead, usualRenewableKw);
      const baselineKw = givenKw(hours, forecasts?.loadKw, h + lead, usualLoadKw) - renewableKw;
      if (lead === 0) latest = data.loadKw[t] - renewableKw - baselineKw - this.withinHour.offsetKw(hours, t);
      const first = at * FEATURES;
      x[first] = latest;
      x[first + 1] = lastHour;
      x[first + 2] = lastHours;
      x[first + 3] = lastDay;
      x[first + 4] = lastResidual[slot];
      x[first + 5] = residuals[(seen + lead) % WEEK];
      x[first + 6] = usualLoadKw - usualRenewableKw - baselineKw;
      x[first + 7] = lastResidual[now];
      x[first + 8] = hasAnalogues ? analogues.forecastKw[lead] - baselineKw : 0;
      x[first + 9] = -renewableNow * renewableKw;
      x[first + 10] = -renewableDay * renewableKw;
      const own = ridges.firstOf((now % 24) * LEADS + lead);
      let correctionKw = 0;
      for (let i = 0; i < FEATURES; i++) correctionKw += ridges.coefficients[own + i] * x[first + i];
      issued.baselineKw[at] = baselineKw;
      issued.correctionKw[at] =
        lead === 0 && hours.edges[h + 1] === t + 1 ? netLoadKw(data, t) - baselineKw : correctionKw;
    }
  }

  private recent(ring: Float64Array, count: number): number {
    let total = 0;
    for (let back = 1; back <= count; back++) total += ring[(this.seen + WEEK - back) % WEEK];
    return total / count;
  }

  /** The renewables' error as a share of their baseline: in the present step and the last hour, and over the last day. */
  private renewableErrors(nowKw: number): [number, number] {
    const { renewableResiduals: residuals, renewableBaselines: baselines, renewableKw } = this;
    let topKw = renewableKw;
    for (let slot = 0; slot < 24; slot++) topKw = Math.max(topKw, this.renewable.at(slot, 0));
    const share = (errorKw: number, baselineKw: number, floor: number): number =>
      topKw > 0 ? errorKw / (Math.abs(baselineKw) + floor * topKw) : 0;
    return [
      share(
        nowKw - renewableKw + 2 * this.recent(residuals, 1),
        renewableKw + 2 * this.recent(baselines, 1),
        DAWN_SHARE,
      ),
      share(this.recent(residuals, 24), this.recent(baselines, 24), 0.05),
    ];
  }

  private score(slot: number, lead: number, netKw: number): void {
    const { issued, ridges } = this;
    const origin = (this.seen - lead) % LEADS;
    const at = origin * LEADS + lead;
    const residualKw = netKw - issued.baselineKw[at];
    const errorKw = residualKw - issued.correctionKw[at];
    if (Number.isNaN(errorKw)) return;
    // Huber weights keep holidays and outages from setting the coefficients.
    const weight = Math.min(1, HUBER_LIMIT / this.errors.add(origin, slot, lead, errorKw));
    if (this.seen - lead < 24 || this.options.replayed) return;
    ridges.setFeatures(issued.features, at * FEATURES);
    if (this.seen < 4 * WEEK || (this.seen + lead) % POOLED_STRIDE === 0)
      ridges.add(FIRST_POOLED + lead, FIRST_PRIOR + lead, residualKw, weight, POOLED);
    ridges.add(issued.hour[origin] * LEADS + lead, FIRST_POOLED + lead, residualKw, weight, BY_HOUR);
  }
}
