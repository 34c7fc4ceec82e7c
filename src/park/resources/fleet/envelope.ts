import { scratchZeros } from "../../../numerics/scratch.js";
import type { Envelope } from "../resource.js";
import type { Stay } from "./stays.js";

export interface FleetEnvelope extends Envelope {
  /** The energy of all the stays that have begun by the end of each step. */
  readonly arrivedKwh: Float64Array;
}

/** Sums stays into their envelope, in time that does not depend on their lengths. */
export class EnvelopeBuilder {
  /** For each step, the changes in the power that is plugged in, drawn on arrival, and drawn as late as possible. */
  private readonly changes: readonly Float64Array[];
  private readonly arrivals: Float64Array;

  /** With `isRolling`, a stay that outlasts the `steps` from `start` is due its share of them by their end. */
  constructor(
    private readonly start: number,
    private readonly steps: number,
    private readonly stepHours: number,
    private readonly isRolling: boolean,
  ) {
    this.changes = [scratchZeros(steps), scratchZeros(steps), scratchZeros(steps)];
    this.arrivals = scratchZeros(steps);
  }

  /** A builder with the same stays, to which others can be added. */
  copy(): EnvelopeBuilder {
    const copy = new EnvelopeBuilder(this.start, this.steps, this.stepHours, this.isRolling);
    for (let curve = 0; curve < 3; curve++) copy.changes[curve].set(this.changes[curve]);
    copy.arrivals.set(this.arrivals);
    return copy;
  }

  private change(curve: number, time: number, kw: number): void {
    if (time >= this.steps) return;
    const step = Math.floor(time);
    this.changes[curve][step] += kw * (step + 1 - time);
    if (step + 1 < this.steps) this.changes[curve][step + 1] += kw * (time - step);
  }

  /** Adds a stay, `weight` times and `lag` steps later. */
  add(stay: Stay, weight = 1, lag = 0): void {
    const from = Math.max(0, stay.from + lag - this.start);
    let to = stay.to + lag - this.start;
    if (stay.kwh <= 0 || to <= from || from >= this.steps) return;
    const kw = weight * stay.kw;
    const charging = Math.min(to - from, stay.kwh / (stay.kw * this.stepHours));
    this.arrivals[Math.floor(from)] += kw * charging * this.stepHours;
    this.change(0, from, kw);
    this.change(0, to, -kw);
    this.change(1, from, kw);
    this.change(1, from + charging, -kw);
    let due = charging;
    if (this.isRolling && to > this.steps) {
      due *= (this.steps - from) / (to - from);
      to = this.steps;
    }
    this.change(2, Math.max(from, to - due), kw);
    this.change(2, to, -kw);
  }

  /** No stay can be added afterwards. */
  build(): FleetEnvelope {
    const { steps, stepHours, arrivals } = this;
    // Each curve is summed in place.
    const [maxKw, earliestKwh, dueKwh] = this.changes;
    let pluggedKw = 0;
    let earlyKw = 0;
    let lateKw = 0;
    let early = 0;
    let late = 0;
    for (let k = 0; k < steps; k++) {
      pluggedKw += maxKw[k];
      earlyKw += earliestKwh[k];
      lateKw += dueKwh[k];
      // Rounding errors must not add up through the hours in which nothing is plugged in.
      if (pluggedKw < 1e-7) {
        pluggedKw = 0;
        earlyKw = 0;
        lateKw = 0;
      }
      early += earlyKw * stepHours;
      late += lateKw * stepHours;
      maxKw[k] = pluggedKw;
      earliestKwh[k] = early;
      dueKwh[k] = Math.min(late, early);
      if (k > 0) arrivals[k] += arrivals[k - 1];
    }
    return { maxKw, earliestKwh, dueKwh, arrivedKwh: arrivals };
  }
}
