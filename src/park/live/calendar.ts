import { localStamp, MINUTES_PER_DAY, type Timeline, wallClock } from "../../core/timeline.js";
import { maximum, tabulate } from "../../numerics/vectors.js";
import { buildSite } from "../build-site.js";
import { type History, ownHistory } from "../control/stochastic/peak-outlook.js";
import type { StudiedSite } from "../learning/learner.js";
import type { Site } from "../site.js";
import type { ParkStudy } from "../study.js";

/** 52 weeks, which keep both the season and the weekday. */
const YEAR_MINUTES = 364 * MINUTES_PER_DAY;
const WEEK_MINUTES = 7 * MINUTES_PER_DAY;

/** The site that a live run steps through. Its load is a placeholder until each step is measured. */
export interface LiveCalendar {
  readonly site: Site;
  /** The study with its series on the site's timeline. */
  readonly study: ParkStudy;
  /** What the controller learns from before the first step. */
  readonly history?: History;
  /** 1 for a step that the study's series cover on its real date. */
  readonly isDated: Uint8Array;
}

/** The step that holds a local minute, at or after step `from` if a repeated hour leaves a choice; −1 outside. */
export function stepAt({ localMinutes, stepMinutes }: Timeline, minute: number, from = 0): number {
  const holds = (t: number): boolean => minute >= localMinutes[t] && minute < localMinutes[t] + stepMinutes;
  const nominal = Math.floor((minute - localMinutes[0]) / stepMinutes);
  const reach = Math.ceil(120 / stepMinutes);
  let found = -1;
  for (let t = Math.max(0, nominal - reach); t <= nominal + reach && found < from; t++) if (holds(t)) found = t;
  return found;
}

/** The study's step at the same time of the year and week as `minute`, or failing that of the week. */
function similarStep(timeline: Timeline, minute: number): number {
  const { localMinutes, stepMinutes } = timeline;
  const span = localMinutes.length * stepMinutes;
  const period = [YEAR_MINUTES, WEEK_MINUTES, MINUTES_PER_DAY].find((minutes) => minutes <= span) ?? span;
  // The latest whole period of the data is the most relevant.
  const first = localMinutes[0] + span - period;
  const shifted = first + ((((minute - first) % period) + period) % period);
  const t = stepAt(timeline, shifted);
  return t >= 0 ? t : Math.min(localMinutes.length - 1, Math.floor((shifted - localMinutes[0]) / stepMinutes));
}

/** A copy of `value` in which each series of `steps` values is read at `sources`. */
function resampled<T>(value: T, steps: number, sources: Int32Array): T {
  if (value instanceof Float64Array && value.length === steps)
    return tabulate(sources.length, (t) => value[sources[t]]) as T;
  if (Array.isArray(value)) return value.map((item) => resampled(item, steps, sources)) as T;
  if (Object(value).constructor !== Object || value == null) return value;
  // A resource with a timeline of its own replays its data itself.
  if (Object.hasOwn(value, "timeline")) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resampled(item, steps, sources)])) as T;
}

/** The most months for which a peak stays on the bill after its own. */
export function longestLookBack({ billing }: Site): number {
  return Math.max(0, ...billing.demand.map(({ spec }) => spec.ratchet?.lookBackMonths ?? 0));
}

/** `site` with whole billing months, in billing years that begin in the same month as the study's and cover its ratchets' look-back. */
function withBillingYears(site: Site, studied: Site): Site {
  const [first, anniversary] = [site, studied].map(({ timeline }) => wallClock(timeline.localMinutes[0]));
  const lead =
    ((first.getUTCMonth() - anniversary.getUTCMonth() + 12) % 12) + 12 * Math.ceil(longestLookBack(site) / 12);
  const earlier = Array.from({ length: lead }, (_, m) =>
    localStamp(Date.UTC(first.getUTCFullYear(), first.getUTCMonth() - lead + m) / 60_000).slice(0, 7),
  );
  const demand = site.billing.demand.map((charge) => ({
    ...charge,
    pricePerKw: Float64Array.of(...earlier.map(() => 0), ...charge.pricePerKw),
  }));
  return {
    ...site,
    months: [...earlier, ...site.months.map(({ label }) => label)].map((label) => ({ label, share: 1, weight: 1 })),
    data: { ...site.data, month: site.data.month.map((m) => m + lead) },
    billing: { ...site.billing, demand },
  };
}

function withForecasts(site: Site, isKept: (t: number) => boolean): Site {
  const kept = (given?: Float64Array): Float64Array =>
    tabulate(site.data.steps, (t) => (given && isKept(t) ? given[t] : Number.NaN));
  return {
    ...site,
    forecasts: { loadKw: kept(site.forecasts?.loadKw), renewableKw: kept(site.forecasts?.renewableKw) },
  };
}

/** The study's own calendar, on which a live run repeats the plan. */
export function studyCalendar(own: StudiedSite): LiveCalendar {
  const site = withForecasts({ ...own.site, data: structuredClone(own.site.data) }, () => true);
  return { site, study: own.study, history: ownHistory(own.site), isDated: new Uint8Array(site.data.steps).fill(1) };
}

/** The study's site on other dates. Its series stand in for what is not measured, and as the weeks before the start. */
export function calendarOn({ study, site: studied }: StudiedSite, timeline: Timeline): LiveCalendar {
  const dated = timeline.localMinutes.map((minute) => stepAt(studied.timeline, minute));
  const sources = dated.map((t, i) => (t >= 0 ? t : similarStep(studied.timeline, timeline.localMinutes[i])));
  const moved = { ...resampled(study, studied.data.steps, sources), ambientC: maximum(studied.data.ambientC) };
  const site = withForecasts(withBillingYears(buildSite(moved, timeline), studied), (t) => dated[t] >= 0);
  const isSeasonal = (dated[0] >= 0 || studied.years >= 1) && sources[0] * timeline.stepMinutes >= 4 * WEEK_MINUTES;
  const history = { site: studied, end: isSeasonal ? sources[0] : studied.data.steps };
  return { site, study: moved, history, isDated: Uint8Array.from(dated, (t) => Number(t >= 0)) };
}
