import { dayNumber } from "../../core/timeline.js";
import { powerToReach, type Storage, storedAfter } from "../../equipment/storage.js";
import { clamp, maximum, minimum } from "../../numerics/vectors.js";
import { type Battery, type GridStudy, stepHours, stepsOf } from "../study.js";

/** The least and the most that a battery may discharge in each step, in MW. A `least` above zero is a duty. */
export interface Range {
  readonly least: Float64Array;
  readonly most: Float64Array;
}

/** What its own station demands of a battery, and what limits that it shares with others ask of it. */
export interface Duties {
  readonly own: Range;
  readonly shared: Range;
  /** For each step, the last step up to it with a duty, or −1. */
  readonly lastDuty: Int32Array;
  /** The largest own and shared duty in MW. Without any, the own one is the least room, negated. */
  readonly ownPeak: number;
  readonly sharedPeak: number;
}

/** 1 in each day's dear steps and −1 in its cheap ones: the outer thirds of its prices, if their spread pays. */
function tradingSignal({ pricePerMwh: price, timeline, storage }: GridStudy): Int8Array {
  const signal = new Int8Array(price.length);
  const roundTrip = storage ? storage.chargeEfficiency * storage.dischargeEfficiency : 0;
  const day = (t: number): number => dayNumber(timeline.localMinutes[t]);
  for (let first = 0, end = 0; first < price.length; first = end) {
    while (end < price.length && day(end) === day(first)) end++;
    const [low, high] = [minimum, maximum].map((extreme) => extreme(price.subarray(first, end)));
    const [cheap, dear] = [low + (high - low) / 3, high - (high - low) / 3];
    for (let t = first; t < end && high > low; t++) {
      if (price[t] <= cheap && price[t] < high * roundTrip) signal[t] = -1;
      else if (price[t] >= dear && price[t] * roundTrip > low) signal[t] = 1;
    }
  }
  return signal;
}

/** The share of the shared duties that stands for: take no heed of them at all. */
const OWN_ONLY = -1;
const SLACK = 1e-9;

/**
 * Makes a battery's schedule for the year. A pass backwards in time finds the energy that must be held back for coming
 * duties, and the room that must be kept for them; a pass forwards trades with the rest. The year wraps around, so the
 * battery ends it with at least what it began with. The storage equations hold in any unit, here MW and MWh.
 */
export class Scheduler {
  /** The last schedule, in MW of discharge. */
  readonly mw: Float64Array;
  private readonly floor: Float64Array;
  private readonly ceiling: Float64Array;
  private readonly signal: Int8Array;
  private readonly hours: number;

  constructor(private readonly study: GridStudy) {
    this.mw = new Float64Array(stepsOf(study));
    this.floor = new Float64Array(this.mw.length + 1);
    this.ceiling = new Float64Array(this.mw.length + 1);
    this.signal = tradingSignal(study);
    this.hours = stepHours(study);
  }

  /** Writes `mw`. The battery takes on the largest share of the shared duties that it can keep up beside its own. */
  run({ powerMw, energyMwh }: Battery, duties: Duties): Float64Array {
    if (!this.study.storage || powerMw === 0) return this.mw.fill(0);
    const { chargeEfficiency, dischargeEfficiency, minSoc, maxSoc } = this.study.storage;
    const store = { powerKw: powerMw, energyKwh: energyMwh, chargeEfficiency, dischargeEfficiency, minSoc, maxSoc };
    let share = Math.min(1, powerMw / (duties.sharedPeak || powerMw));
    if (!this.holdBack(store, duties, share)) {
      let beyond = share;
      share = this.holdBack(store, duties, 0) ? 0 : OWN_ONLY;
      for (let halving = 0; halving < 8 && share !== OWN_ONLY; halving++) {
        const middle = (share + beyond) / 2;
        if (this.holdBack(store, duties, middle)) share = middle;
        else beyond = middle;
      }
    }
    this.floor.fill(minSoc * energyMwh);
    this.ceiling.fill(maxSoc * energyMwh);
    const isSound = this.holdBack(store, duties, share, true);
    this.trade(store, duties, share, isSound);
    return this.mw;
  }

  /** Tells whether the duties can all be done. With `keep`, it writes the bounds on the stored energy. */
  private holdBack(store: Storage, { own, shared, lastDuty }: Duties, share: number, keep = false): boolean {
    const { hours, floor, ceiling } = this;
    const power = store.powerKw;
    const empty = store.minSoc * store.energyKwh;
    const full = store.maxSoc * store.energyKwh;
    let low = empty;
    let high = full;
    let isSound = true;
    for (let lap = 0; lap < 3; lap++) {
      const endLow = low;
      const endHigh = high;
      for (let t = lastDuty.length - 1; t >= 0; t--) {
        if (low === empty && high === full) t = lastDuty[t];
        if (t < 0) break;
        if (keep) floor[t + 1] = low;
        if (keep) ceiling[t + 1] = high;
        const least = leastAt(own, shared, share, t);
        const most = mostAt(own, shared, share, t);
        low = Math.max(empty, low - storedAfter(store, 0, clamp(least, -power, power), hours));
        high = Math.min(full, high - storedAfter(store, 0, clamp(most, -power, power), hours));
        if (least <= power + SLACK && most >= -power - SLACK && low <= high + SLACK) continue;
        if (!keep) return false;
        isSound = false;
        low = Math.min(low, full);
        high = Math.max(high, low);
      }
      floor[0] = low;
      ceiling[0] = high;
      if (low <= endLow + SLACK && high >= endHigh - SLACK) return isSound;
    }
    return false;
  }

  private trade(store: Storage, { own, shared }: Duties, share: number, isSound: boolean): void {
    const { mw, hours, floor, ceiling, signal } = this;
    const power = store.powerKw;
    const empty = store.minSoc * store.energyKwh;
    const full = store.maxSoc * store.energyKwh;
    // A battery that cannot keep up with its duties gets no charge for free.
    let stored = isSound ? floor[0] : empty;
    for (let t = 0; t < mw.length; t++) {
      let p = clamp(signal[t] * power, Math.min(0, shared.least[t]), Math.max(0, shared.most[t]));
      p = clamp(p, leastAt(own, shared, share, t), mostAt(own, shared, share, t));
      let next = storedAfter(store, stored, p, hours);
      if (next < floor[t + 1] || next > ceiling[t + 1]) {
        p = powerToReach(store, stored, clamp(next, floor[t + 1], ceiling[t + 1]), hours);
        if (!isSound) p = clamp(p, own.least[t], own.most[t]);
      }
      p = clamp(p, -power, power);
      next = storedAfter(store, stored, p, hours);
      if (next < empty || next > full) {
        next = clamp(next, empty, full);
        p = powerToReach(store, stored, next, hours);
      }
      mw[t] = p;
      stored = next;
    }
  }
}

function leastAt(own: Range, shared: Range, share: number, t: number): number {
  if (share === OWN_ONLY) return own.least[t];
  const asked = shared.least[t];
  return Math.max(own.least[t], Math.min(asked > 0 ? share * asked : asked, own.most[t]));
}

function mostAt(own: Range, shared: Range, share: number, t: number): number {
  if (share === OWN_ONLY) return own.most[t];
  const asked = shared.most[t];
  return Math.min(own.most[t], Math.max(asked < 0 ? share * asked : asked, own.least[t]));
}
