import { sum } from "../../numerics/vectors.js";
import type { Limit } from "../check/limits.js";
import { intolerable } from "../check/short-overloads.js";
import { magnitude } from "../check/state.js";
import { type GridStudy, stepsOf } from "../study.js";
import type { Duties, Range } from "./schedule.js";

/** A battery takes on duties only for limits that it relieves by this much for each MW. It keeps clear of all. */
const USEFUL_RELIEF = 0.2;

/** Whether only its owner can do anything about a limit. */
export function isOwn({ owner, relief, bankRelief }: Limit): boolean {
  return owner !== undefined && bankRelief.size === 0 && [...relief.keys()].every((s) => s === owner);
}

/** The MW by which a limit is passed in each step with one of its owner's banks; negative where there is room. */
export function excessOf(study: GridStudy, limit: Limit, bank: number): Float32Array {
  const { p, q, margin } = limit;
  const capacity = limit.capacity[bank];
  const usable = capacity - Math.abs(capacity) * margin.share - margin.mw;
  const excess = new Float32Array(p.length);
  let broken: number[] = [];
  for (let t = 0; t < p.length; t++) {
    const square = q ? usable * usable - q[t] * q[t] : 0;
    excess[t] = p[t] - (q ? Math.sign(square) * Math.sqrt(Math.abs(square)) : usable);
    if (excess[t] > 0 && magnitude(limit, t) > capacity) broken.push(t);
  }
  if (study.toleratesOverloads && q && limit.owner !== undefined) {
    broken = intolerable(study, broken, (t) => magnitude(limit, t) / capacity);
  }
  // Nothing is built for the margin alone.
  if (broken.length === 0) for (let t = 0; t < p.length; t++) if (excess[t] > 0) excess[t] = 0;
  return excess;
}

/** Whether an excess is above `mw` in any step. */
export function passes(excess: Float32Array, mw: number): boolean {
  for (let t = 0; t < excess.length; t++) if (excess[t] > mw) return true;
  return false;
}

function openRange(steps: number): Range {
  return { least: new Float64Array(steps).fill(-1e9), most: new Float64Array(steps).fill(1e9) };
}

/** Narrows `range` by a limit. Room is divided among all the batteries that could use it up. */
function narrow({ least, most }: Range, limit: Limit, excess: Float32Array, s: number): void {
  const relief = limit.relief.get(s) ?? 0;
  const perRoom = 1 / sum([...limit.relief.values()].map(Math.abs));
  const perDuty = Math.abs(relief) >= USEFUL_RELIEF ? 1 / Math.abs(relief) : 0;
  for (let t = 0; t < excess.length; t++) {
    const mw = excess[t] * (excess[t] > 0 ? perDuty : perRoom);
    if (relief > 0 && mw > least[t]) least[t] = mw;
    if (relief < 0 && -mw < most[t]) most[t] = -mw;
  }
}

/** The duties of a battery at station `s`, with each of the station's banks. `excessAt` is `excessOf`, or a cache of it. */
export function dutiesAt(
  study: GridStudy,
  limits: readonly Limit[],
  s: number,
  excessAt: (limit: Limit, bank: number) => Float32Array,
): (bank: number) => Duties {
  const steps = stepsOf(study);
  const foreign = openRange(steps);
  for (const limit of limits) {
    if (limit.owner === s || !limit.relief.has(s)) continue;
    narrow(foreign, limit, excessAt(limit, limit.capacity.findIndex(Number.isFinite)), s);
  }
  return (bank) => {
    const own = openRange(steps);
    const shared = { least: foreign.least.slice(), most: foreign.most.slice() };
    for (const limit of limits) {
      if (limit.owner !== s || !Number.isFinite(limit.capacity[bank])) continue;
      narrow(isOwn(limit) ? own : shared, limit, excessAt(limit, bank), s);
    }
    const lastDuty = new Int32Array(steps);
    let last = -1;
    let sharedPeak = 0;
    let ownPeak = -Infinity;
    for (let t = 0; t < steps; t++) {
      // Where two shared limits pull against each other, the battery must worsen neither.
      if (shared.least[t] > shared.most[t]) {
        const asked = shared.least[t];
        shared.least[t] = Math.min(asked, Math.max(0, shared.most[t]));
        shared.most[t] = Math.max(shared.most[t], Math.min(0, asked));
      }
      const duty = Math.max(shared.least[t], -shared.most[t]);
      if (duty > sharedPeak) sharedPeak = duty;
      ownPeak = Math.max(ownPeak, own.least[t], -own.most[t]);
      if (duty > 0 || own.least[t] > 0 || own.most[t] < 0) last = t;
      lastDuty[t] = last;
    }
    return { own, shared, lastDuty, sharedPeak, ownPeak };
  };
}

/** Whether two sets of duties are alike to a battery of this power, which is too small to fill the room that they leave. */
export function isSameFor(powerMw: number, a: Duties, b: Duties): boolean {
  if (a.ownPeak > -powerMw || b.ownPeak > -powerMw) return false;
  const [first, second] = [a.shared, b.shared];
  for (let t = 0; t < first.least.length; t++) {
    if (Math.max(-powerMw, first.least[t]) !== Math.max(-powerMw, second.least[t])) return false;
    if (Math.min(powerMw, first.most[t]) !== Math.min(powerMw, second.most[t])) return false;
  }
  return true;
}

/** The MW, summed over the steps, by which a schedule misses its own station's duties. */
export function shortfallOf({ own }: Duties, mw: Float64Array): number {
  let total = 0;
  for (let t = 0; t < mw.length; t++) {
    const missed = Math.max(own.least[t] - mw[t], mw[t] - own.most[t]);
    if (missed > 1e-6) total += missed;
  }
  return total;
}
