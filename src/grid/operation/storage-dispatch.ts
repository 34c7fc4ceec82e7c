/** The least and the most that may be injected in each step, in MW. */
export interface Range {
  /** The same for ranges with the same values. */
  readonly id: string;
  readonly least: Float32Array;
  readonly most: Float32Array;
  /** The largest power that some step demands. Where none does, minus the least room either way. */
  readonly duty: number;
}

/** One battery against prices, over the steps from `first` up to `end`. */
export interface StorageProblem {
  readonly powerMw: number;
  readonly usableMwh: number;
  /** The MWh that a step at 1 MW stores when charging, and draws when discharging. */
  readonly storedPerMw: number;
  readonly drawnPerMw: number;
  /** The cost of charging and the revenue of discharging at 1 MW, by step. */
  readonly buy: Float64Array;
  readonly sell: Float64Array;
  readonly range?: Range;
  readonly first: number;
  readonly end: number;
  /** The energy at both ends is free and worth `worth` a MWh, or fixed at `mwh`. */
  readonly boundary: { readonly worth: number } | { readonly mwh: number };
  /** Where wasting energy pays, allow charging and discharging within one step. Otherwise only one is allowed. */
  readonly relaxed?: boolean;
}

const SLACK = 1e-6;

/**
 * Exact dispatch of one battery by dynamic programming. The least cost of reaching a stored energy is convex and
 * piecewise linear, so it is a list of segments sorted by slope. A step inserts two, for discharging less and for
 * charging more, and the list is cut to the battery's size. Where they were inserted gives the schedule back.
 */
export class StorageDispatch {
  /** Whether the last problem had no step in which `relaxed` matters. */
  wasConvex = true;
  private slopes = new Float64Array();
  private lengths = new Float64Array();
  /** By step: the least change of energy, then the position and length of each inserted segment. */
  private trail = new Float64Array();
  private head = 0;
  private tail = 0;
  private finalMwh = 0;

  /** Inserts a segment before (`after` false) or after those of equal slope, and returns the length before it. */
  private insert(slope: number, length: number, after: boolean): number {
    const { slopes, lengths, tail } = this;
    let at = this.head;
    let position = 0;
    while (at < tail && slopes[at] < slope) position += lengths[at++];
    if (at < tail && slopes[at] === slope) {
      if (after) position += lengths[at];
      lengths[at] += length;
      return position;
    }
    for (let i = tail; i > at; i--) {
      slopes[i] = slopes[i - 1];
      lengths[i] = lengths[i - 1];
    }
    slopes[at] = slope;
    lengths[at] = length;
    this.tail++;
    return position;
  }

  /** Takes `length` off the cheap end of the list, and returns its cost. */
  private takeCheapest(length: number): number {
    const { slopes, lengths } = this;
    let cost = 0;
    for (let left = length; left > 0 && this.head < this.tail; ) {
      const part = Math.min(left, lengths[this.head]);
      cost += part * slopes[this.head];
      left -= part;
      lengths[this.head] -= part;
      if (lengths[this.head] <= 0) this.head++;
    }
    return cost;
  }

  private dropDearest(length: number): void {
    const { lengths } = this;
    for (let left = length; left > 0 && this.head < this.tail; ) {
      const part = Math.min(left, lengths[this.tail - 1]);
      left -= part;
      lengths[this.tail - 1] -= part;
      if (lengths[this.tail - 1] <= 0) this.tail--;
    }
  }

  /** The least cost; infinite when the range cannot be kept. */
  solve(problem: StorageProblem): number {
    const { powerMw, usableMwh, storedPerMw, drawnPerMw, buy, sell, range, first, end, boundary, relaxed } = problem;
    if (this.trail.length < 5 * end) {
      [this.slopes, this.lengths] = [new Float64Array(2 * end + 2), new Float64Array(2 * end + 2)];
      this.trail = new Float64Array(5 * end);
    }
    const { trail, slopes } = this;
    this.head = this.tail = 0;
    this.wasConvex = true;
    let low = "mwh" in boundary ? boundary.mwh : 0;
    let high = "mwh" in boundary ? low : usableMwh;
    let cost = 0;
    if ("worth" in boundary) this.insert(boundary.worth, usableMwh, true);
    for (let t = first; t < end; t++) {
      let least = range && range.least[t] > -powerMw ? range.least[t] : -powerMw;
      let most = range && range.most[t] < powerMw ? range.most[t] : powerMw;
      if (least > most + SLACK) return Infinity;
      let sellSlope = sell[t] / drawnPerMw;
      let buySlope = buy[t] / storedPerMw;
      const isConcave = sellSlope > buySlope && least < 0 && most > 0;
      if (isConcave) {
        this.wasConvex = false;
        if (relaxed)
          sellSlope = buySlope = (sell[t] * most - buy[t] * least) / (drawnPerMw * most - storedPerMw * least);
        else if (sell[t] + buy[t] < 0) most = 0;
        else least = 0;
      }
      // A segment beyond either end of a full list would be cut off again at once. The relaxation's chord earns
      // something even at zero power, so its segment must go through the list.
      if (!isConcave && low === 0 && least <= 0 && most > 0 && sellSlope <= slopes[this.head]) most = 0;
      if (high === usableMwh && least < 0 && most >= 0 && buySlope >= slopes[this.tail - 1]) least = 0;
      const change = -most * (most > 0 ? drawnPerMw : storedPerMw);
      const selling = most > 0 ? (least > 0 ? most - least : most) * drawnPerMw : 0;
      const buying = least < 0 ? (most < 0 ? most - least : -least) * storedPerMw : 0;
      cost -= most * (most > 0 ? sell[t] : buy[t]);
      low += change;
      high += change + selling + buying;
      trail[5 * t] = change;
      trail[5 * t + 1] = selling > 0 ? low + this.insert(sellSlope, selling, false) : 0;
      trail[5 * t + 2] = selling;
      trail[5 * t + 3] = buying > 0 ? low + this.insert(buySlope, buying, true) : 0;
      trail[5 * t + 4] = buying;
      if (high < -SLACK || low > usableMwh + SLACK) return Infinity;
      if (low < 0) {
        cost += this.takeCheapest(-low);
        low = 0;
      }
      if (high > usableMwh) {
        this.dropDearest(high - usableMwh);
        high = usableMwh;
      }
    }
    if ("mwh" in boundary) {
      this.finalMwh = boundary.mwh;
      return boundary.mwh < low - SLACK || boundary.mwh > high + SLACK
        ? Infinity
        : cost + this.takeCheapest(boundary.mwh - low);
    }
    this.finalMwh = low;
    for (let at = this.head; at < this.tail && this.slopes[at] < boundary.worth; at++)
      this.finalMwh += this.lengths[at];
    return cost + this.takeCheapest(this.finalMwh - low) - boundary.worth * this.finalMwh;
  }

  /** Writes the last solution: the discharge in each step, and the energy at its start. */
  trace({ first, end, storedPerMw, drawnPerMw }: StorageProblem, mw: Float64Array, stored: Float64Array): void {
    const { trail } = this;
    let energy = this.finalMwh;
    stored[end] = energy;
    for (let t = end - 1; t >= first; t--) {
      const sold = Math.max(0, Math.min(trail[5 * t + 2], energy - trail[5 * t + 1]));
      const bought = Math.max(0, Math.min(trail[5 * t + 4], energy - trail[5 * t + 3]));
      const change = trail[5 * t] + sold + bought;
      mw[t] = Math.abs(change) < 1e-10 ? 0 : -change / (change > 0 ? storedPerMw : drawnPerMw);
      energy -= change;
      stored[t] = energy;
    }
  }
}
