import { InputError } from "../../core/errors.js";
import { counted } from "../../core/text.js";
import { MINUTES_PER_DAY, minuteOfDay } from "../../core/timeline.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import { detectDecimalMark, isNumber, simpleNumber } from "./numbers.js";
import { type IntervalRecords, inOrder, pick, type StampPosition, wallTimesOf } from "./records.js";
import type { SheetTable } from "./table.js";

/** This many consecutive rows at another spacing mean a changed interval, not missing rows. */
const MIN_ROWS_OF_NEW_STEP = 12;

/** Rounds to the minute, or below that to the second: timestamps may be a few seconds off. */
export function roundSpacing(minutes: number): number {
  return minutes < 0.75 ? Math.round(minutes * 60) / 60 : Math.round(minutes);
}

/** The most common spacing in minutes; the shorter in a tie. */
function modalStep(stamps: Float64Array): number | undefined {
  const sorted = inOrder(stamps);
  const counts = new Map<number, number>();
  for (let from = 1, to = 1; from < sorted.length; from = to) {
    const gap = sorted[from] - sorted[from - 1];
    for (to = from + 1; sorted[to] - sorted[to - 1] === gap; ) to++;
    if (roundSpacing(gap) > 0) counts.set(roundSpacing(gap), (counts.get(roundSpacing(gap)) ?? 0) + to - from);
  }
  return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0]?.[0];
}

/** The indices of the values, where a column has its own longer step and leaves the rows between empty. */
export function sparseIndices(records: IntervalRecords, values: Float64Array): Int32Array | undefined {
  if (records.stepMinutes || !values.includes(Number.NaN)) return undefined;
  const { wallTimes } = wallTimesOf(records);
  const indices = Int32Array.from(values.keys()).filter((i) => !Number.isNaN(values[i]));
  const [own = 0, all = 0] = [modalStep(pick(wallTimes, indices)), modalStep(wallTimes)];
  return indices.length > 3 && own > all ? indices : undefined;
}

export function stepOf(records: IntervalRecords, file: string): number {
  const { wallTimes, evenStep } = wallTimesOf(records);
  const step = records.stepMinutes ?? evenStep ?? modalStep(wallTimes);
  if (step !== undefined && step <= 60 && (step < 5 || 60 % step === 0)) return step;
  const problem =
    step === undefined ? "The file has only one time stamp." : `The rows are ${counted(step, "minute")} apart.`;
  throw new InputError(problem, "Export the data in steps of an hour, or of a whole fraction of an hour.", { file });
}

/** Whether any column has a value in the first record, registers and counters aside, which never fall. */
function opensWithValue({ sheet, columns }: SheetTable, { rows, timeColumns }: IntervalRecords): boolean {
  return columns.some(({ index, kind }) => {
    if (kind !== "number" || timeColumns.has(index)) return false;
    const cells = Array.from(rows, (row) => sheet.rows[row][index] ?? "");
    const mark = detectDecimalMark(cells);
    const values = cells.map((cell) => simpleNumber(cell, mark));
    return isNumber(cells[0]) && values.some((value, i) => value < values[i - 1]);
  });
}

/** Infers which end of its interval a timestamp marks, assuming that data begins and ends at midnight. */
export function inferStampPosition(
  table: SheetTable,
  records: IntervalRecords,
  values: Float64Array,
  step: number,
): StampPosition {
  const { wallTimes, evenStep } = wallTimesOf(records);
  if (records.minutes.includes(MINUTES_PER_DAY)) return { side: "end", reason: "days end with 24:00" };
  const ends = evenStep ? [wallTimes[0], wallTimes[wallTimes.length - 1]] : [minimum(wallTimes), maximum(wallTimes)];
  const [first, last] = ends.map((wall) => minuteOfDay(Math.round(wall)));
  const lacksFirst = Number.isNaN(values[0]) && !Number.isNaN(values[1] + values[values.length - 1]);
  // One missing cell must not shift its column against the others.
  if (first === 0 && last === 0 && lacksFirst && !opensWithValue(table, records)) {
    return { side: "end", reason: "the last midnight has a value, and the first has none" };
  }
  if (step >= 1 && first !== 0 && last !== MINUTES_PER_DAY - step) {
    if (last === 0) return { side: "end", reason: "the last is at midnight, and the first is not" };
    if (first === step) return { side: "end", reason: "the first is one step after midnight" };
  }
  if (step >= 5 && first % 60 === step && last % 60 === 0)
    return { side: "end", reason: "the last is on the hour, and the first one step past it" };
  if (step >= 5 && first === step - 1) return { side: "end", reason: "each is its interval's last minute" };
  if (first === 0) return { side: "start", reason: "the first is at midnight" };
  return { side: "start", reason: "this is the default, which `stamps` overrides" };
}

/**
 * The duration of the interval of each of the sorted `stamps`: the `stated` one, cut where the next interval begins,
 * or else `step`, except where the meter's interval changed.
 */
export function durations(stamps: Float64Array, step: number, endStamps: boolean, stated?: Float64Array): Float64Array {
  const lengths = new Float64Array(stamps.length).fill(step);
  for (let from = 0, to = 1; to < stamps.length; from = to++) {
    const gap = roundSpacing(stamps[to] - stamps[from]);
    if (gap === step) continue;
    while (to + 1 < stamps.length && roundSpacing(stamps[to + 1] - stamps[to]) === gap) to++;
    if (to - from < MIN_ROWS_OF_NEW_STEP || gap < 5 || 60 % gap !== 0) continue;
    if (endStamps) lengths.fill(gap, from === 0 ? 0 : from + 1, to + 1);
    else lengths.fill(gap, from, to === stamps.length - 1 ? to + 1 : to);
  }
  stated?.forEach((minutes, k) => {
    const room = roundSpacing(endStamps ? stamps[k] - stamps[k - 1] : stamps[k + 1] - stamps[k]);
    if (minutes > 0) lengths[k] = room > 0 && room < minutes ? room : minutes;
  });
  return lengths;
}
