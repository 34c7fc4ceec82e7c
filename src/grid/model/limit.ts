import type { LimitKind, Watch } from "../check/state.js";
import type { Operated } from "../measures/kinds.js";
import type { Schedule } from "../measures/measure.js";
import { combine, type Scaled } from "../series.js";

/** What a measure adds to a limit's excess in step t: `shift + Σ factors[i] × series[i][t]`. */
export interface Effect {
  readonly shift: number;
  readonly factors?: readonly number[];
  /** The thermal rating that it gives the limit's own element. */
  readonly capacity?: number;
  /** The MW that it may take off beyond this estimate, which the lower bound allows for. */
  readonly leeway?: number;
  /** For a second circuit: what the outage of the stronger of the two adds to this effect. */
  readonly outage?: { readonly shift: number; readonly factors: readonly number[] };
}

/** The effects of measures that exclude each other, relative to the one with which the limit was read. */
export interface SlotEffects {
  readonly series: readonly Float32Array[];
  /** By the measure's id, and under `NONE` for taking none. */
  readonly effects: ReadonlyMap<string, Effect>;
  /** The error that the lower bound allows for: a share of each effect, and MW. */
  readonly error: { readonly share: number; readonly mw: number };
}

export const NONE = "";

/** The effect of a measure with which the limit's N-1 state no longer arises. */
export const LIFTED: Effect = { shift: -1e4 };

/**
 * One limit in one state and one direction, linearised around an AC year and scaled to MW. Its excess in step t is
 *
 *     p[t] + offset − √(capacity² − q[t]²) + Σ effects − Σ mwRelief[bus] × MW − Σ mvarRelief[bus] × slope(t) × Mvar,
 *
 * over the plan's measures and injections, and must not be positive. Without `q`, the root is `capacity` itself.
 */
export interface Limit {
  /** The same for the same limit, whichever plan it was read from. */
  readonly key: string;
  /** The same in every outage and load case. */
  readonly place: string;
  readonly kind: LimitKind;
  /** The index of its area, which is the same under every plan. */
  readonly area: number;
  readonly afterOutage: boolean;
  /** In its state, a tie has restored supply. */
  readonly restored: boolean;
  /** Its state was restored by one of several ties, so another plan might avoid it by another tie. */
  readonly avoidable: boolean;
  /** Without the injections of the year that it was read from. */
  readonly p: Float32Array;
  readonly q?: Float32Array;
  /** Kept apart from `p`, which can then be the year's own series. */
  readonly offset: number;
  readonly capacity: number;
  /** MW for one unit of the reading: a p.u. of voltage, a degree or a MW. */
  readonly perUnit: number;
  /** MW for the whole of the limit, of which margins are shares. */
  readonly size: number;
  /** By bus index, where it is not negligible. */
  readonly mwRelief: ReadonlyMap<number, number>;
  readonly mvarRelief: ReadonlyMap<number, number>;
  /** For a current, where Mvar are dispatched: the MW that 1 Mvar takes off by raising the voltage, in any step. */
  readonly voltageRelief?: ReadonlyMap<number, number>;
  /** By `slotOf` its measures. */
  readonly slots: ReadonlyMap<string, SlotEffects>;
  /** For a voltage: its bus and its outage, so that later checks read it again. */
  readonly watch?: Watch;
  /** The schedules of that year that affect it. */
  readonly schedules: readonly Operated[];
  /** The quantity in a year of the network without measures: Σ weight × (a branch's flow, or a bus's voltage). */
  readonly trend: { readonly of: "flow" | "voltage"; readonly weights: readonly (readonly [number, number])[] };
}

/** An excess of up to this many MW is rounding. */
export const NEGLIGIBLE = 2e-5;

function roomBeside(mvar: number, capacity: number): number {
  const square = capacity * capacity - mvar * mvar;
  return square >= 0 ? Math.sqrt(square) : -Math.sqrt(-square);
}

/** The MW that a rating leaves beside the reactive flow of step `t`. */
export function roomAt({ q }: Pick<Limit, "q">, capacity: number, t: number): number {
  return q ? roomBeside(q[t], capacity) : capacity;
}

/** The MW of room that 1 Mvar more of flow takes in step `t`. */
export function slopeAt(limit: Pick<Limit, "q" | "capacity">, t: number): number {
  return limit.q ? limit.q[t] / Math.max(0.3 * limit.capacity, roomAt(limit, limit.capacity, t)) : 1;
}

/** `excessOf`, in an array that the next sum of series writes over. */
export function borrowExcess(limit: Limit, chosen: ReadonlyMap<string, string>): Float32Array {
  const terms: Scaled[] = [[1, limit.p]];
  let capacity = limit.capacity;
  let shift = limit.offset;
  for (const [slot, { series, effects }] of limit.slots) {
    const effect = effects.get(chosen.get(slot) ?? NONE);
    if (!effect) continue;
    capacity = effect.capacity ?? capacity;
    shift += effect.shift;
    for (const [i, factor] of effect.factors?.entries() ?? []) terms.push([factor, series[i]]);
  }
  return combine(limit.p.length, terms, shift, { capacity, q: limit.q });
}

/** The excess in each step before any dispatch. `chosen` gives the id of the measure taken in a slot. */
export function excessOf(limit: Limit, chosen: ReadonlyMap<string, string>): Float32Array {
  return borrowExcess(limit, chosen).slice();
}

/** The share of a change in the dispatch that the lower bound allows for as the error of the sensitivities. */
export const SENSITIVITY_ERROR = 0.03;

/** An effect of `value` MW at the favourable end of its error. `weight` is 1 for one step. */
export function favourable(
  value: number,
  { leeway = 0 }: Pick<Effect, "leeway">,
  { error }: Pick<SlotEffects, "error">,
  weight = 1,
): number {
  return value - error.share * Math.abs(value) - (leeway + (value === 0 ? 0 : error.mw)) * weight;
}

/** `excessOf` with every effect, and the dispatch that takes the excess off, at the favourable end of its error. */
export function leastExcessOf(limit: Limit, chosen: ReadonlyMap<string, string>): Float32Array {
  const asRead = excessOf({ ...limit, slots: new Map() }, chosen);
  const excess = asRead.slice();
  for (const [slot, effects] of limit.slots) {
    const effect = effects.effects.get(chosen.get(slot) ?? NONE);
    if (!effect) continue;
    const changed = borrowExcess({ ...limit, slots: new Map([[slot, effects]]) }, chosen);
    const { leeway } = effect;
    const [allowance, error] = [{ leeway }, { error: effects.error }];
    for (let t = 0; t < excess.length; t++) excess[t] += favourable(changed[t] - asRead[t], allowance, error);
  }
  const left = excess.slice();
  for (const it of limit.schedules) relieve(left, limit, it.measure.bus, it);
  for (let t = 0; t < excess.length; t++) excess[t] -= SENSITIVITY_ERROR * Math.abs(left[t]);
  return excess;
}

export function isPinned({ key }: Limit): boolean {
  return key.startsWith("with ");
}

/**
 * A copy of a rating that binds only with the units that `chosen` gives its element, or with `except` only with others.
 * Undefined if it has no choice.
 */
export function pinnedTo(limit: Limit, chosen: ReadonlyMap<string, string>, except = false): Limit | undefined {
  const owner = [...limit.slots].find(([, { effects }]) => [...effects.values()].some(({ capacity }) => capacity));
  if (!owner) return undefined;
  const [slot, own] = owner;
  const taken = chosen.get(slot) ?? NONE;
  const effects = new Map([...own.effects].map(([id, effect]) => [id, (id === taken) !== except ? effect : LIFTED]));
  return {
    ...limit,
    key: `with ${taken}: ${limit.key}`,
    slots: new Map([...limit.slots, [slot, { ...own, effects }]]),
  };
}

/** The steps in which a schedule injects anything, and its least and largest MW and Mvar. */
interface Support {
  readonly steps: Int32Array;
  readonly mw: readonly [number, number];
  readonly mvar: readonly [number, number];
}

const supports = new WeakMap<Schedule, Support>();

/** Of a finished schedule. */
function supportOf(schedule: Schedule): Support {
  const known = supports.get(schedule);
  if (known) return known;
  const { mw, mvar } = schedule;
  const steps: number[] = [];
  for (let t = 0; t < mw.length; t++) if (mw[t] !== 0 || mvar?.[t]) steps.push(t);
  const rangeOf = (values = mw): [number, number] => {
    let [least, most] = [0, 0];
    for (const t of steps) {
      least = Math.min(least, values[t]);
      most = Math.max(most, values[t]);
    }
    return [least, most];
  };
  const support = { steps: Int32Array.from(steps), mw: rangeOf(mw), mvar: mvar ? rangeOf(mvar) : ([0, 0] as const) };
  supports.set(schedule, support);
  return support;
}

/** The most that a schedule adds to a limit's excess in any step. */
export function harmOf(limit: Limit, schedule: Operated): number {
  const { bus } = schedule.measure;
  const [perMw, perMvar] = [limit.mwRelief.get(bus) ?? 0, limit.mvarRelief.get(bus) ?? 0];
  if (perMw === 0 && perMvar === 0 && !limit.voltageRelief?.has(bus)) return 0;
  const { mw, mvar } = supportOf(schedule);
  // A current's slope by Mvar has either sign, and no bound.
  if (limit.q && (mvar[0] < 0 || mvar[1] > 0)) return Infinity;
  return Math.max(-perMw * mw[0], -perMw * mw[1]) + Math.max(-perMvar * mvar[0], -perMvar * mvar[1]);
}

/** Takes what a schedule at `bus` relieves off `excess`, or with `sign` −1 puts it back. */
export function relieve(
  excess: Float32Array,
  limit: Pick<Limit, "q" | "capacity" | "mwRelief" | "mvarRelief" | "voltageRelief">,
  bus: number,
  schedule: Schedule,
  sign = 1,
): void {
  const perMw = sign * (limit.mwRelief.get(bus) ?? 0);
  const perMvar = sign * (limit.mvarRelief.get(bus) ?? 0);
  const byVoltage = sign * (limit.voltageRelief?.get(bus) ?? 0);
  if (perMw === 0 && perMvar === 0 && byVoltage === 0) return;
  const { mw, mvar } = schedule;
  const { steps, mw: range } = supportOf(schedule);
  if (perMw !== 0 && range[0] !== range[1])
    for (let n = 0; n < steps.length; n++) excess[steps[n]] -= perMw * mw[steps[n]];
  if (!mvar || (perMvar === 0 && byVoltage === 0)) return;
  if (!limit.q) for (let n = 0; n < steps.length; n++) excess[steps[n]] -= perMvar * mvar[steps[n]];
  else for (const t of steps) excess[t] -= (perMvar * slopeAt(limit, t) + byVoltage) * mvar[t];
}
