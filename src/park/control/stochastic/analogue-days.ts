import { LEADS } from "./clock-hours.js";

const DAYS = 120;
const RING = 24 * (DAYS + 1);
const MIN_DAYS = 3;
/** Days are compared over this many hours, each of which counts this share of the one after it. */
const COMPARED_HOURS = 12;
const HOUR_WEIGHT = 0.8;
/** A day's distance doubles at this age in days, and if only one of the two days is a weekday. */
const DOUBLING_AGE = 60;
/** Its factor between a Saturday and a Sunday. */
const WEEKEND_FACTOR = 4 / 3;
/** Days are weighted by the fourth power of their closeness relative to the nearest, and left out below this. */
const LEAST_CLOSENESS = 0.35;
/** This share of today's lead over a day is carried forward, and fades by the factor each hour. */
const CARRIED_SHARE = 0.5;
const FADING = 0.85;
/** The kind of day is that of the hour this far ahead, so that an evening looks to the next day. */
export const KIND_LEAD = 3;

/**
 * A nearest-neighbour forecast of the hourly net load: what followed on the past days whose last hours were most like
 * today's. It covers what a profile cannot, such as holidays and a second shift.
 */
export class AnalogueDays {
  /** By lead, from the last `search` that succeeded. */
  readonly forecastKw = new Float64Array(LEADS);
  /** Rings by wall-clock hour, each stored twice so that a run of hours never wraps. */
  private readonly loadsKw = new Float64Array(2 * RING);
  private readonly kinds = new Uint8Array(2 * RING);
  private readonly distances = new Float64Array(DAYS + 1);
  /** The wall-clock hours since the first midnight, and the number of them that lay before the first load. */
  private next = 0;
  private first = -1;

  /** Takes in a completed hour. One that the clock repeats replaces the last, and skipped ones take its load. */
  add(slot: number, loadKw: number): void {
    if (this.first < 0) this.next = this.first = slot % 24;
    const last = this.positionOf(slot);
    for (let at = Math.min(this.next, last); at <= last; at++) {
      this.loadsKw[at % RING] = this.loadsKw[(at % RING) + RING] = loadKw;
      this.kinds[at % RING] = this.kinds[(at % RING) + RING] = slot / 24;
    }
    this.next = last + 1;
  }

  /** Forecasts from the hour in `slot`, which begins at `nowKw`. Returns false while there are too few days. */
  search(slot: number, kind: number, nowKw: number): boolean {
    const { loadsKw, kinds, distances, forecastKw } = this;
    const days = Math.min(DAYS, Math.floor((this.next - this.first - COMPARED_HOURS) / 24));
    if (days < MIN_DAYS || this.positionOf(slot) !== this.next) return false;
    const now = (this.next % RING) + RING;
    let nearest = Infinity;
    for (let day = 1, then = now - 24; day <= days; day++, then -= 24) {
      let distance = Math.abs(nowKw - loadsKw[then]) + 1e-9;
      for (let back = 1, weight = 1; back <= COMPARED_HOURS; back++, weight *= HOUR_WEIGHT)
        distance += weight * Math.abs(loadsKw[now - back] - loadsKw[then - back]);
      const theirs = kinds[then + KIND_LEAD];
      distances[day] =
        distance * (1 + day / DOUBLING_AGE) * (theirs === kind ? 1 : theirs && kind ? WEEKEND_FACTOR : 2);
      nearest = Math.min(nearest, distances[day]);
    }
    forecastKw.fill(0);
    let [total, aheadKw] = [0, 0];
    for (let day = 1, then = now - 24; day <= days; day++, then -= 24) {
      const closeness = nearest / distances[day];
      if (closeness < LEAST_CLOSENESS) continue;
      const weight = closeness * closeness * closeness * closeness;
      total += weight;
      aheadKw += (weight * (loadsKw[now - 1] - loadsKw[then - 1] + nowKw - loadsKw[then])) / 2;
      for (let lead = 0; lead < LEADS; lead++) forecastKw[lead] += weight * loadsKw[then + lead];
    }
    for (let lead = 0, carriedKw = CARRIED_SHARE * aheadKw; lead < LEADS; lead++, carriedKw *= FADING)
      forecastKw[lead] = (forecastKw[lead] + carriedKw) / total;
    return true;
  }

  private positionOf(slot: number): number {
    const ahead = (slot + 24 - (this.next % 24)) % 24;
    return this.next + (ahead === 23 && this.next > this.first ? -1 : ahead);
  }
}
