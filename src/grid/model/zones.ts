import { groupBy } from "../../core/group-by.js";
import { groups } from "../../network/circuit.js";
import { maximum, minimum, sum } from "../../numerics/vectors.js";
import { kindOf, type Measure, type Plan, slotOf } from "../measures/kinds.js";
import { affects, type Loaded, reachOf } from "../operation/dispatch.js";
import type { Range } from "../operation/storage-dispatch.js";
import { extremesOf, peakOf } from "../series.js";
import { type GridStudy, stepsOf } from "../study.js";
import { digest } from "./digest.js";
import { borrowExcess, type Limit, type SlotEffects } from "./limit.js";

/** Limits and the operated measures that they tie together. Each zone is dispatched alone. */
export interface Zone {
  readonly limits: readonly Limit[];
  readonly operated: readonly Measure[];
}

export function chosenIn(plan: Plan): Map<string, string> {
  return new Map(plan.map((it) => [slotOf(it), it.id]));
}

/** Bounds on what any measure of a slot takes off a limit, and on what it adds. */
function slotReach(limit: Limit, { series, effects }: SlotEffects): { relief: number; harm: number } {
  const ranges = series.map(extremesOf);
  let [relief, harm] = [0, 0];
  for (const { shift, factors = [], capacity = limit.capacity } of effects.values()) {
    const ends = factors.map((factor, i) => ranges[i].map((it) => factor * it));
    // Beside a reactive flow, room changes faster than the rating.
    const gained = 1.5 * (capacity - limit.capacity);
    relief = Math.max(relief, Math.max(0, gained) - shift - sum(ends.map(minimum)));
    harm = Math.max(harm, Math.max(0, -gained) + shift + sum(ends.map(maximum)));
  }
  return { relief, harm };
}

/** How far the measures on offer can move one limit. */
export class Reach {
  /** The most that each slot can take off it. */
  readonly reliefs = new Map<string, number>();
  /** The most that each slot can add, the sum of the reliefs, and the peak excess as it was read. */
  readonly harms = new Map<string, number>();
  readonly relief: number;
  readonly peak: number;
  readonly canBind: boolean;

  /** `operated` has the largest measure of each slot. */
  constructor(
    study: GridStudy,
    readonly limit: Limit,
    operated: readonly Measure[],
  ) {
    const all = [
      ...[...limit.slots].map(([slot, it]) => ({ slot, ...slotReach(limit, it) })),
      ...operated
        .filter((it) => affects(limit, it))
        .map((it) => ({ slot: slotOf(it), ...reachOf(limit, it, { study }) })),
    ];
    for (const { slot, relief, harm } of all) {
      this.reliefs.set(slot, relief);
      this.harms.set(slot, harm);
    }
    this.relief = sum(all.map(({ relief }) => relief));
    this.peak = peakOf(borrowExcess({ ...limit, slots: new Map() }, new Map()));
    this.canBind = this.peak + sum(all.map(({ harm }) => harm)) > 0;
  }
}

/** Of each slot's operated measures, the one that reaches farthest. */
export function largestOperated(study: GridStudy, offer: readonly Measure[]): Measure[] {
  const size = (it: Measure): number => sum(Object.values(kindOf(it).operation?.reach(it, study) ?? {}));
  const slots = groupBy(
    offer.filter((it) => kindOf(it).operation),
    slotOf,
  );
  return [...slots.values()].map((some) => some.reduce((a, b) => (size(b) > size(a) ? b : a)));
}

/** Splits limits and operated measures into zones. A limit that nothing operated affects is a zone of its own. */
export function zonesAround(limits: readonly Limit[], operated: readonly Measure[]): Zone[] {
  const links = limits.flatMap((limit, n) =>
    operated.flatMap((it, m) => (affects(limit, it) ? [[n, limits.length + m] as const] : [])),
  );
  const { of, count } = groups(limits.length + operated.length, links);
  const zones = Array.from({ length: count }, () => ({ limits: [] as Limit[], operated: [] as Measure[] }));
  for (const [n, limit] of limits.entries()) zones[of[n]].limits.push(limit);
  for (const [m, measure] of operated.entries()) zones[of[limits.length + m]].operated.push(measure);
  return zones;
}

/**
 * The power that `measure` must keep to, if each limit's excess is lowered by `margin` (negative for what others can take
 * off at most). Undefined if that never restricts it.
 */
export function rangeOf(study: GridStudy, measure: Measure, loaded: readonly Loaded[]): Range | undefined {
  const { up, down, mvar } = kindOf(measure).operation?.reach(measure, study) ?? { up: 0, down: 0, mvar: 0 };
  let bounds: Float32Array | undefined;
  const steps = stepsOf(study);
  for (const { limit, excess, margin } of loaded) {
    const relief = limit.mwRelief.get(measure.bus) ?? 0;
    const offset = margin - mvar * Math.abs(limit.mvarRelief.get(measure.bus) ?? 0);
    if (relief === 0 || peakOf(excess) + offset <= -Math.abs(relief) * Math.max(up, down)) continue;
    bounds ??= new Float32Array(2 * steps).fill(-down, 0, steps).fill(up, steps);
    for (let t = 0; t < steps; t++) {
      const mw = (excess[t] + offset) / relief;
      if (relief > 0 && mw > bounds[t]) bounds[t] = mw;
      if (relief < 0 && mw < bounds[steps + t]) bounds[steps + t] = mw;
    }
  }
  if (!bounds) return undefined;
  const [least, most] = [bounds.subarray(0, steps), bounds.subarray(steps)];
  const id = digest(bounds);
  return { id, least, most, duty: Math.max(peakOf(least), peakOf(most, -1)) };
}
