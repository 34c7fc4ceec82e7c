import { scratch } from "../../numerics/scratch.js";
import { clamp } from "../../numerics/vectors.js";
import { dayEnd, perStep, type Window } from "../window.js";
import type { Resource } from "./resource.js";

export interface ShiftableLoadSpec {
  readonly kind: "shiftable";
  readonly name: string;
  readonly maxKw: number;
  readonly costPerKwh: number;
  /** The ranges of local time in which it may shift. By default, all day. */
  readonly hours?: string | string[];
  /** The share of the site's load that is this resource's to move, so that no load is taken away twice. */
  readonly loadShare: number;
}

/**
 * Load that moves within its local calendar day: |P| ≤ max and Σ P Δt = 0 on each day. It drops no more load than
 * there is, unless the day's sum leaves no other way. Its state is the energy used ahead of time today, in kWh.
 */
export function shiftableLoad({ name, maxKw, costPerKwh, loadShare }: ShiftableLoadSpec): Resource {
  const mostKw = (loadKw: number): number => clamp(loadShare * loadKw, 0, maxKw);
  const openShare = (window: Window, t: number): number => window.shifting[name]?.share[t] ?? 1;
  /** The most that can still be moved on the day of step `t`, after it. */
  const movableKwh = (window: Window, t: number): number =>
    maxKw * (window.shifting[name]?.hoursLeft ?? window.hoursLeftInDay)[t];
  const lowKw = (aheadKwh: number, window: Window, t: number): number => {
    const openKw = maxKw * openShare(window, t);
    return clamp((aheadKwh - movableKwh(window, t)) / window.hours[t], -openKw, openKw);
  };
  return {
    name,
    kind: "shiftable",
    costPerKwh,
    initialState: 0,
    idleKw: 0,
    leastKw: -maxKw,
    mostKw,
    rampKwPerHour: Infinity,
    reservoir: {
      leastState: (hoursLeftInDay) => -maxKw * hoursLeftInDay,
      mostState: (hoursLeftInDay) => maxKw * hoursLeftInDay,
      kwToReach: (aheadKwh, targetKwh, hours) => (aheadKwh - targetKwh) / hours,
    },
    lowKw,
    highKw: (aheadKwh, window, t) =>
      clamp(
        (aheadKwh + movableKwh(window, t)) / window.hours[t],
        lowKw(aheadKwh, window, t),
        mostKw(window.loadKw[t]) * openShare(window, t),
      ),
    next: (aheadKwh, kw, hours) => aheadKwh - kw * hours,
    addTo(lp, window, aheadKwh) {
      const { steps, hours, loadKw } = window;
      const openKw = scratch(steps, (t) => maxKw * openShare(window, t));
      const droppable = scratch(steps, (t) => mostKw(loadKw[t]) * openShare(window, t));
      // What was used ahead must be given back today, also when less load comes than was expected.
      let unplacedKwh = aheadKwh;
      const today = dayEnd(window, 0);
      for (let t = 0; t < today; t++) unplacedKwh -= droppable[t] * hours[t];
      for (let t = today - 1; t >= 0 && unplacedKwh > 0; t--) {
        const extraKw = Math.min(openKw[t] - droppable[t], unplacedKwh / hours[t]);
        droppable[t] += extraKw;
        unplacedKwh -= extraKw * hours[t];
      }

      const cost = perStep(window, costPerKwh);
      const dropped = lp.addVariables(steps, { upper: droppable, cost });
      const added = lp.addVariables(steps, { upper: openKw, cost });
      const upper = scratch(steps, (t) => movableKwh(window, t));
      const ahead = lp.addVariables(steps, { lower: upper.map((kwh) => -kwh), upper });
      const carriedIn = scratch(steps, (t) => (t === 0 ? aheadKwh : 0));
      const balance = [
        { block: ahead, factor: 1 },
        { block: ahead, factor: -1, lag: 1 },
        { block: dropped, factor: hours },
        { block: added, factor: perStep(window, -1) },
      ];
      lp.addRows(steps, balance, { lower: carriedIn, upper: carriedIn });
      const power = [
        { block: dropped, factor: 1 },
        { block: added, factor: -1 },
      ];
      return { power, state: ahead };
    },
    // The day's cheapest step trades with its dearest, the second cheapest with the second dearest, and so on.
    followPrice({ buy, sorted, rank }) {
      const spread = buy - sorted[sorted.length - 1 - rank];
      return Math.abs(spread) > 2 * costPerKwh ? Math.sign(spread) * maxKw : 0;
    },
  };
}
