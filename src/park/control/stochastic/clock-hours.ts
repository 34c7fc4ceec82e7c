import { minuteOfDay, weekday } from "../../../core/timeline.js";
import type { Site } from "../../site.js";

/** A site's steps grouped by clock hour, which are the stages of the stochastic plan. */
export class ClockHours {
  /** Hour `h` spans the steps `edges[h]` to `edges[h + 1]`. */
  readonly edges: Int32Array;
  readonly count: number;
  /** The hour of each step. */
  readonly of: Int32Array;
  /** For each hour: 24 × its kind of day + its hour of the day. */
  readonly slots: Uint8Array;

  constructor(readonly site: Site) {
    const { localMinutes } = site.timeline;
    const starts: number[] = [];
    this.of = localMinutes.map((minute, t) => {
      const before = localMinutes[t - 1];
      if (t === 0 || minute <= before || Math.floor(minute / 60) !== Math.floor(before / 60)) starts.push(t);
      return starts.length - 1;
    });
    this.count = starts.length;
    this.edges = Int32Array.from([...starts, localMinutes.length]);
    this.slots = Uint8Array.from(
      starts,
      (t) => 24 * kindOfDay(localMinutes[t]) + Math.floor(minuteOfDay(localMinutes[t]) / 60),
    );
  }

  mean(series: Float64Array, h: number): number {
    let total = 0;
    for (let t = this.edges[h]; t < this.edges[h + 1]; t++) total += series[t];
    return total / (this.edges[h + 1] - this.edges[h]);
  }

  /** By how much the highest of the hour's values exceeds their mean. */
  swing(valueAt: (t: number) => number, h: number): number {
    let highest = -Infinity;
    let total = 0;
    for (let t = this.edges[h]; t < this.edges[h + 1]; t++) {
      const value = valueAt(t);
      highest = Math.max(highest, value);
      total += value;
    }
    return Math.max(0, highest - total / (this.edges[h + 1] - this.edges[h]));
  }
}

/** A slot is an hour of the day on a weekday, a Saturday or a Sunday. */
export const SLOTS = 3 * 24;
/** A forecast covers the present clock hour and the next 23. */
export const LEADS = 24;

/** 0 for Monday to Friday, 1 for Saturday, 2 for Sunday. */
export function kindOfDay(localMinute: number): number {
  return Math.max(0, weekday(localMinute) - 4);
}
