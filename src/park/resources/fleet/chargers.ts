import { clamp } from "../../../numerics/vectors.js";
import { overlap, type Stay } from "./stays.js";

/** A stay that has begun, with the energy that it still needs. `id` is its index among the fleet's stays. */
export interface PluggedIn extends Stay {
  readonly id: number;
}

// A fleet's state: minus the energy owed to the vehicles that are plugged in, the most and the least that they can
// draw in the present step, their number, and whether measurements report them. A slot for each of them follows.
export const [OWED, MOST_KW, LEAST_KW, COUNT, IS_MEASURED, HEADER] = [0, 1, 2, 3, 4, 5];
const [FROM, TO, KWH, KW, ID] = [0, 1, 2, 3, 4];
export const SLOT = 5;

/** Less energy than this is rounding. */
const ROUNDING_KWH = 1e-9;

export function pluggedIn(state: Float64Array): PluggedIn[] {
  const stays: PluggedIn[] = [];
  for (let i = 0, at = HEADER; i < state[COUNT]; i++, at += SLOT)
    stays.push({
      from: state[at + FROM],
      to: state[at + TO],
      kwh: state[at + KWH],
      kw: state[at + KW],
      id: state[at + ID],
    });
  return stays;
}

/** Visits the same stays without allocating them. The visitor must not keep its argument. */
export function forEachPluggedIn(state: Float64Array, visit: (stay: Stay) => void): void {
  const stay = { from: Number.NaN, to: Number.NaN, kwh: Number.NaN, kw: Number.NaN };
  for (let i = 0, at = HEADER; i < state[COUNT]; i++, at += SLOT) {
    stay.from = state[at + FROM];
    stay.to = state[at + TO];
    stay.kwh = state[at + KWH];
    stay.kw = state[at + KW];
    visit(stay);
  }
}

/** When the last of them leaves, or `t` if that is later. */
export function lastDeparture(state: Float64Array, t: number): number {
  let last = t;
  for (let i = 0, at = HEADER; i < state[COUNT]; i++, at += SLOT) last = Math.max(last, state[at + TO]);
  return last;
}

export function plugIn(state: Float64Array, { from, to, kwh, kw }: Stay, id: number): void {
  if (kwh > ROUNDING_KWH) state.set([from, to, kwh, kw, id], HEADER + SLOT * state[COUNT]++);
}

/** Works out the header for step `t`, which lasts `hours`. */
export function updateRange(state: Float64Array, t: number, hours: number, capKw: number): void {
  let owedKwh = 0;
  let mostKw = 0;
  let leastKw = 0;
  for (let i = 0, at = HEADER; i < state[COUNT]; i++, at += SLOT) {
    const to = state[at + TO];
    const kwh = state[at + KWH];
    const kw = state[at + KW];
    const ownKw = Math.min(kwh / hours, kw * (Math.min(to, t + 1) - Math.max(state[at + FROM], t)));
    owedKwh += kwh;
    mostKw += ownKw;
    leastKw += clamp(kwh / hours - kw * Math.max(0, to - t - 1), 0, ownKw);
  }
  state[OWED] = -owedKwh;
  state[MOST_KW] = Math.min(capKw, mostKw);
  state[LEAST_KW] = Math.min(capKw, leastKw);
}

/**
 * Shares `totalKw` among the vehicles in step `t` by least laxity first. Laxity is the time for which a vehicle could
 * still wait; the lowest laxities are raised to one level, which a safeguarded Newton iteration finds.
 */
export function leastLaxityFirst(stays: readonly Stay[], totalKw: number, t: number, hours: number): number[] {
  const mostKw = stays.map((stay) => Math.min(stay.kwh / hours, stay.kw * overlap(stay, t, t + 1)));
  const laxities = stays.map(({ to, kwh, kw }) => Math.max(0, to - t - 1) - kwh / (kw * hours));
  let low = Infinity;
  let high = -Infinity;
  let allKw = 0;
  for (let i = 0; i < stays.length; i++) {
    low = Math.min(low, laxities[i]);
    high = Math.max(high, laxities[i] + 1);
    allKw += mostKw[i];
  }
  if (totalKw >= allKw - 1e-9) return mostKw;
  let level = low;
  for (let iteration = 0; iteration < 100; iteration++) {
    let excessKw = -totalKw;
    let slope = 0;
    for (let i = 0; i < stays.length; i++) {
      const kw = (level - laxities[i]) * stays[i].kw;
      excessKw += clamp(kw, 0, mostKw[i]);
      if (kw >= 0 && kw < mostKw[i]) slope += stays[i].kw;
    }
    if (Math.abs(excessKw) <= 1e-12 * (1 + totalKw)) break;
    if (excessKw < 0) low = level;
    else high = level;
    const next = level - excessKw / slope;
    level = next > low && next < high ? next : (low + high) / 2;
  }
  return stays.map(({ kw }, i) => clamp((level - laxities[i]) * kw, 0, mostKw[i]));
}

/** Charges each vehicle through step `t`, and frees the slots of those that are full or leave. */
export function charge(
  state: Float64Array,
  sharesKw: readonly number[] | undefined,
  t: number,
  hours: number,
  onShort: (id: number, kwh: number) => void,
): void {
  const count = state[COUNT];
  state[COUNT] = 0;
  for (let i = 0, at = HEADER; i < count; i++, at += SLOT) {
    if (sharesKw) state[at + KWH] -= sharesKw[i] * hours;
    if (state[at + KWH] <= ROUNDING_KWH) continue;
    if (state[at + TO] <= t + 1) {
      onShort(state[at + ID], state[at + KWH]);
      continue;
    }
    const kept = HEADER + SLOT * state[COUNT]++;
    if (kept < at) state.copyWithin(kept, at, at + SLOT);
  }
}
