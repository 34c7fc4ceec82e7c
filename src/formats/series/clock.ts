import { dayNumber, MINUTES_PER_DAY, minuteOfDay, wallClock, weekday } from "../../core/timeline.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import { inOrder, wallsOf } from "./records.js";
import { type Change, COMMON_RULES, loadZone, offsetAt, STEADY, type Zone, zoneOfStamps } from "./zones.js";

/** Values with their stamps as written, the oldest first as far as the file keeps an order. */
export interface Written {
  readonly days: Float64Array;
  readonly minutes: Float64Array;
  readonly offsets?: Float64Array;
  readonly values: Float64Array;
  readonly counted: boolean;
  readonly endStamps: boolean;
  readonly step: number;
}

/** Stamps on a clock that never changes, and the local clock that goes with it. */
export interface Timed {
  /** NaN for a row that only holds the place of a skipped hour. */
  readonly instants: Float64Array;
  readonly zone: Zone;
  readonly inUtc: boolean;
  readonly assumption?: string;
}

/** How well stamps fit a zone, when each is read `lag` minutes earlier. */
interface Fit {
  readonly zone: Zone;
  readonly lag: number;
  readonly walls: Float64Array;
  readonly evidence: number;
}

/** The local times that a change skips or repeats. */
function window({ utc, before, after }: Change): [number, number] {
  return [utc + Math.min(before, after), utc + Math.max(before, after)];
}

/** The rows with a value on each day. */
function rowsByDay({ days, values }: Written): Map<number, number[]> {
  const byDay = new Map<number, number[]>();
  let rows: number[] = [];
  for (let i = 0; i < days.length; i++) {
    if (days[i] !== days[i - 1]) {
      rows = byDay.get(days[i]) ?? [];
      byDay.set(days[i], rows);
    }
    if (!Number.isNaN(values[i])) rows.push(i);
  }
  return byDay;
}

/** `walls` are the stamps less `lag`. Those of a day that counts its periods are moved to the clock. */
function fitTo(
  written: Written,
  near: ReadonlyMap<number, number[]>,
  { zone, lag, walls }: Omit<Fit, "evidence">,
): Fit {
  const { values, step } = written;
  let [skips, repeats, zeros, clashes] = [0, 0, 0, 0];
  for (const change of zone.changes) {
    const [from, to] = window(change);
    const rows = near.get(dayNumber(from)) ?? [];
    const gain = change.after - change.before;
    const dayEnd = maximum(rows.map((i) => walls[i])) + step - dayNumber(from) * MINUTES_PER_DAY;
    // A short day may be made up to its usual length with zeros.
    const tail = rows.filter((i) => walls[i] >= (dayNumber(from) + 1) * MINUTES_PER_DAY - gain);
    const isPadded =
      tail.length > 0 && tail.every((i) => values[i] === 0) && rows.some((i) => walls[i] === from && values[i] !== 0);
    if (written.counted && isPadded) {
      for (const i of tail) walls[i] = Number.NaN;
      zeros++;
    }
    if (written.counted && (isPadded || dayEnd === MINUTES_PER_DAY - gain)) {
      for (const i of rows) if (walls[i] >= change.utc + change.before) walls[i] += gain;
    }
    const inside = rows.filter((i) => walls[i] >= from && walls[i] < to);
    if (gain < 0) repeats += inside.length - new Set(inside.map((i) => walls[i])).size;
    else if (inside.some((i) => values[i] !== 0)) clashes++;
    else if (inside.length > 0) zeros++;
    else if (rows.some((i) => walls[i] >= to && walls[i] < to + step)) skips++;
  }
  const fits = clashes === 0 && (zeros === 0 || repeats > 0);
  return { zone, lag, walls, evidence: fits ? skips + repeats : 0 };
}

/** Of two rows with the same local time in a repeated hour, the first is taken as the earlier. */
function instantsOf({ zone, lag, walls }: Fit, values: Float64Array): Float64Array {
  // The same changes, at the local times from which the new offset is the only one.
  const byWall: Zone = { ...zone, changes: zone.changes.map((change) => ({ ...change, utc: window(change)[1] })) };
  const seen = new Map<number, number>();
  return walls.map((wall, i) => {
    const [offset, soon] = [offsetAt(byWall, wall), offsetAt(byWall, wall + 60)];
    const isInside = soon !== offset && offsetAt(byWall, wall + Math.abs(soon - offset)) === soon;
    if (!isInside) return wall - offset + lag;
    if (soon > offset || Number.isNaN(values[i])) return Number.NaN;
    seen.set(wall, (seen.get(wall) ?? 0) + 1);
    return wall - ((seen.get(wall) ?? 0) % 2 === 1 ? offset : soon) + lag;
  });
}

/** Whether a row is missing or repeated in the night before or after a Sunday, in the months when clocks change. */
function hintsAtChanges(walls: Float64Array, { values, step }: Written): boolean {
  const sorted = inOrder(values.includes(Number.NaN) ? walls.filter((_, i) => !Number.isNaN(values[i])) : walls);
  for (let i = 1; i < sorted.length; i++) {
    const gap = sorted[i] - sorted[i - 1];
    if (gap > 0 && gap < step + 30) continue;
    const isNight = minuteOfDay(sorted[i]) <= 300 && [6, 0].includes(weekday(sorted[i]));
    if (isNight && [2, 3, 8, 9, 10].includes(wallClock(sorted[i]).getUTCMonth())) return true;
  }
  return false;
}

/**
 * Puts stamps on a steady clock. Without offsets they are local time, and follow the clock changes of `timeZone`, or of
 * a common rule, only if they show them. An end stamp may be on the clock of its interval's start or of its end.
 */
export async function settleClock(written: Written, timeZone: string | undefined, file: string): Promise<Timed> {
  const { offsets } = written;
  const { walls, evenStep } = wallsOf(written);
  let span: [number, number] | undefined;
  const zoneNamed = (name: string): Promise<Zone> => {
    span ??= [minimum(walls), maximum(walls)];
    return loadZone(name, ...span, file);
  };
  const given = timeZone === undefined ? undefined : await zoneNamed(timeZone);
  if (offsets) {
    const instants = walls.map((wall, i) => wall - offsets[i]);
    if (given) return { instants, zone: given, inUtc: false, assumption: `Times were converted to ${timeZone}.` };
    const inUtc = offsets.every((offset) => offset === 0);
    const assumption = inUtc ? undefined : "Local time follows the file's own offsets from UTC.";
    return { instants, zone: zoneOfStamps(instants, offsets), inUtc, assumption };
  }

  let best: (Fit & { readonly rule: string }) | undefined;
  let near: Map<number, number[]> | undefined;
  const lagged = new Map<number, Float64Array>();
  const tryZone = (zone: Zone, rule: string): void => {
    near ??= rowsByDay(written);
    // Some exports repeat or skip the hour after the right one.
    for (const lag of [...(written.endStamps ? [written.step, 0] : [0]), ...(given ? [60] : [])]) {
      const earlier = lagged.get(lag) ?? walls.map((wall) => Math.round(60 * (wall - lag)) / 60);
      lagged.set(lag, earlier);
      const candidate = fitTo(written, near, { zone, lag, walls: written.counted ? earlier.slice() : earlier });
      if (candidate.evidence > (best?.evidence ?? 0)) best = { ...candidate, rule };
    }
  };
  if (given) tryZone(given, `${timeZone}`);
  else if ((!evenStep || written.values.includes(Number.NaN)) && hintsAtChanges(walls, written)) {
    for (const [name, rule] of Object.entries(COMMON_RULES)) tryZone(await zoneNamed(name), rule);
  }
  if (best) {
    const assumption = `The stamps skip or repeat an hour when the clocks change in ${best.rule}, and were read so.`;
    return { instants: instantsOf(best, written.values), zone: best.zone, inUtc: false, assumption };
  }
  const assumption = given?.changes.length
    ? `The stamps do not show the clock changes of ${timeZone}, so they were taken as they stand.`
    : undefined;
  return { instants: walls, zone: STEADY, inUtc: false, assumption };
}
