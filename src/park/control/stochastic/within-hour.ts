import { netLoadKw } from "../../window.js";
import { type ClockHours, SLOTS } from "./clock-hours.js";
import { RunningMeans } from "./profile.js";

const SWING_RATE = 0.1;
const SHAPE_RATE = 0.07;
/** A step's usual offset is shrunk towards zero with the weight of this many days. */
const SHAPE_PRIOR_DAYS = 3;
const MAX_STEPS = 60;

/** A series' excess in step `t` over its hour's mean; 0 unless it covers the whole hour. */
function offsetIn(hours: ClockHours, series: Float64Array | undefined, t: number): number {
  return (series && series[t] - hours.mean(series, hours.of[t])) || 0;
}

/** The excess of step `t`'s net load over its hour's mean, as far as the user has forecast it. */
function givenOffsetKw(hours: ClockHours, t: number): number {
  const { forecasts } = hours.site;
  return forecasts ? offsetIn(hours, forecasts.loadKw, t) - offsetIn(hours, forecasts.renewableKw, t) : 0;
}

function givenSwingKw(hours: ClockHours, h: number): number {
  return hours.site.forecasts ? hours.swing((t) => givenOffsetKw(hours, t), h) : 0;
}

function cellOf({ slots, edges, of }: ClockHours, t: number): number {
  return slots[of[t]] * MAX_STEPS + ((t - edges[of[t]]) % MAX_STEPS);
}

/** How the net load's steps lie about their hour's mean: as the user's forecast says, plus what is usual beyond it. */
export class WithinHour {
  private readonly swing = new RunningMeans(SLOTS, SWING_RATE);
  private readonly noise = new RunningMeans(SLOTS, SWING_RATE);
  private readonly shape = new RunningMeans(SLOTS * MAX_STEPS, SHAPE_RATE);

  /** Takes in the completed hour `h`, whose mean net load was `meanKw`. */
  add(hours: ClockHours, h: number, meanKw: number): void {
    const { site, slots, edges } = hours;
    const netKw = (t: number): number => netLoadKw(site.data, t);
    const swingKw = hours.swing(netKw, h);
    this.swing.add(slots[h], swingKw - givenSwingKw(hours, h));
    this.noise.add(slots[h], site.forecasts ? hours.swing((t) => netKw(t) - givenOffsetKw(hours, t), h) : swingKw);
    for (let t = edges[h]; t < edges[h + 1]; t++)
      this.shape.add(cellOf(hours, t), netKw(t) - meanKw - givenOffsetKw(hours, t));
  }

  /** The expected excess of step `t` over its hour's mean. */
  offsetKw(hours: ClockHours, t: number): number {
    return this.shape.shrunk(cellOf(hours, t), 0, SHAPE_PRIOR_DAYS) + givenOffsetKw(hours, t);
  }

  /** The expected excess of hour `h`'s highest step over its mean. */
  swingKw(hours: ClockHours, h: number): number {
    return Math.max(0, this.swing.values[hours.slots[h]] + givenSwingKw(hours, h));
  }

  /** The part of a slot's swing which the user's forecast does not explain. */
  noiseKw(slot: number): number {
    return this.noise.values[slot];
  }
}
