import { MINUTES_PER_DAY, minuteOfDay, weekday } from "../../core/timeline.js";
import { scratchIntegers, scratchZeros } from "../../numerics/scratch.js";
import { clamp } from "../../numerics/vectors.js";
import type { Site } from "../site.js";
import { meansOver, type Window } from "../window.js";

/** How much the latest like day counts in the usual profile. */
const NEW_DAY_WEIGHT = 0.12;

/**
 * Forecasts one quantity as a baseline plus the present departure from it, fading as fast as past departures have.
 * The baseline is the user's forecast, or else the usual value at that time on that kind of day.
 */
class Channel {
  private readonly usual: Float64Array;
  private readonly seen: Uint32Array;
  private readonly pastDepartures: Float64Array;
  private count = 0;
  private latest = 0;
  private departure = 0;
  private covariance = 0;
  private variance = 0;

  constructor(
    private readonly slots: number,
    stepsPerHour: number,
    private readonly given?: Float64Array,
  ) {
    // One profile for each kind of day, and one for all days that stands in until a kind has been seen.
    this.usual = new Float64Array(4 * slots);
    this.seen = new Uint32Array(4 * slots);
    this.pastDepartures = new Float64Array(stepsPerHour);
  }

  private baselineAt(cell: number, t: number): number {
    if (this.given && !Number.isNaN(this.given[t])) return this.given[t];
    const anyDay = cell % this.slots;
    return this.seen[cell] ? this.usual[cell] : this.seen[anyDay] ? this.usual[anyDay] : this.latest;
  }

  private learn(cell: number, value: number): void {
    this.usual[cell] += Math.max(NEW_DAY_WEIGHT, 1 / ++this.seen[cell]) * (value - this.usual[cell]);
  }

  observe(cell: number, t: number, value: number): void {
    this.latest = value;
    this.departure = value - this.baselineAt(cell, t);
    const ring = this.count++ % this.pastDepartures.length;
    const hourAgo = this.pastDepartures[ring];
    this.covariance += hourAgo * this.departure;
    this.variance += hourAgo * hourAgo;
    this.pastDepartures[ring] = this.departure;
    this.learn(cell, value);
    this.learn(cell % this.slots, value);
  }

  /** The mean over `cells[from]` to `cells[to − 1]`, which lie `leadHours` ahead. */
  predict(cells: Int32Array, from: number, to: number, leadHours: number): number {
    if (leadHours === 0) return this.latest;
    let usual = 0;
    for (let i = from; i < to; i++) usual += this.baselineAt(cells[i], i);
    const persistence = this.variance > 0 ? clamp(this.covariance / this.variance, 0, 1) : 0;
    return usual / (to - from) + (this.departure === 0 ? 0 : this.departure * persistence ** leadHours);
  }
}

/** What a controller without foresight expects: the calendar and the tariff are known, all else is learnt from the past. */
export class Forecast {
  private readonly cells: Int32Array;
  private readonly channels: Readonly<Record<"loadKw" | "renewableKw" | "kvar", Channel>>;

  constructor(private readonly site: Site) {
    const { stepMinutes, localMinutes } = site.timeline;
    const slots = Math.ceil(MINUTES_PER_DAY / stepMinutes);
    const kindOfDay = (minute: number): number => Math.max(1, weekday(minute) - 3);
    this.cells = localMinutes.map(
      (minute) => kindOfDay(minute) * slots + Math.floor(minuteOfDay(minute) / stepMinutes),
    );
    const channel = (given?: Float64Array): Channel => new Channel(slots, Math.round(60 / stepMinutes), given);
    this.channels = {
      loadKw: channel(site.forecasts?.loadKw),
      renewableKw: channel(site.forecasts?.renewableKw),
      kvar: channel(),
    };
  }

  /** Takes in step `t`, which must follow the last one. */
  observe(t: number): void {
    const { data } = this.site;
    this.channels.loadKw.observe(this.cells[t], t, data.loadKw[t]);
    this.channels.renewableKw.observe(this.cells[t], t, data.renewableKw[t]);
    this.channels.kvar.observe(this.cells[t], t, data.kvar[t]);
  }

  /** The expected window whose step `k` joins the study's steps `edges[k]` to `edges[k + 1]`. The first is the present. */
  window(edges: Int32Array): Window {
    const { data } = this.site;
    const steps = edges.length - 1;
    const now = edges[0];
    const [hours, hoursLeftInDay, yearLeft] = [scratchZeros(steps), scratchZeros(steps), scratchZeros(steps)];
    const [month, demandMask] = [scratchIntegers(steps), scratchIntegers(steps)];
    for (let k = 0; k < steps; k++) {
      const last = edges[k + 1] - 1;
      hours[k] = (edges[k + 1] - edges[k]) * data.hours[now];
      hoursLeftInDay[k] = data.hoursLeftInDay[last];
      yearLeft[k] = data.yearLeft[last];
      month[k] = data.month[edges[k]];
      demandMask[k] = data.demandMask[edges[k]] | data.demandMask[last];
    }
    const expected = (channel: Channel, least: number): Float64Array => {
      const values = scratchZeros(steps);
      for (let k = 0; k < steps; k++) {
        const value = channel.predict(this.cells, edges[k], edges[k + 1], (edges[k] - now) * data.hours[now]);
        values[k] = k === 0 ? value : Math.max(least, value);
      }
      return values;
    };
    return {
      steps,
      edges,
      knownUntil: now,
      canSpill: data.canSpill,
      hours,
      hoursLeftInDay,
      month,
      yearLeft,
      demandMask,
      loadKw: expected(this.channels.loadKw, Math.min(0, data.loadKw[now])),
      renewableKw: expected(this.channels.renewableKw, 0),
      kvar: expected(this.channels.kvar, -Infinity),
      ambientC: scratchZeros(steps).fill(data.ambientC[now]),
      buyPrice: meansOver(edges, data.buyPrice),
      sellPrice: meansOver(edges, data.sellPrice),
    };
  }
}
