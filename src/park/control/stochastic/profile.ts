import { clamp } from "../../../numerics/vectors.js";
import { SLOTS } from "./clock-hours.js";

/** The weight of the latest like day in the usual profile. */
const PROFILE_RATE = 0.15;

/** Exponentially weighted means, which are plain means while their samples are few. */
export class RunningMeans {
  readonly values: Float64Array;
  readonly counts: Float64Array;

  constructor(
    size: number,
    private readonly rate: number,
  ) {
    this.values = new Float64Array(size);
    this.counts = new Float64Array(size);
  }

  add(i: number, value: number): void {
    this.values[i] += Math.max(this.rate, 1 / ++this.counts[i]) * (value - this.values[i]);
  }

  /** Mean `i`, shrunk towards a `prior` that counts as `samples` samples. */
  shrunk(i: number, prior: number, samples: number): number {
    return (this.counts[i] * this.values[i] + samples * prior) / (this.counts[i] + samples);
  }
}

/** The usual value in each slot. An outlier such as a holiday moves it no more than an ordinary departure. */
export class Profile {
  /** The last 24 cells are for all kinds of day, and stand in until a kind has been seen. */
  private readonly usual = new RunningMeans(SLOTS + 24, PROFILE_RATE);
  private readonly departure = new RunningMeans(SLOTS + 24, PROFILE_RATE);

  at(slot: number, otherwise: number): number {
    const { values, counts } = this.usual;
    return counts[slot] ? values[slot] : counts[SLOTS + (slot % 24)] ? values[SLOTS + (slot % 24)] : otherwise;
  }

  add(slot: number, value: number): void {
    for (const cell of [slot, SLOTS + (slot % 24)]) {
      const usual = this.usual.values[cell];
      const limit = this.usual.counts[cell] < 4 ? Infinity : 2 * this.departure.values[cell];
      if (this.usual.counts[cell]) this.departure.add(cell, Math.abs(value - usual));
      this.usual.add(cell, clamp(value, usual - limit, usual + limit));
    }
  }
}
