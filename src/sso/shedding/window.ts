import { InputError } from "../../core/errors.js";
import { counted, listed } from "../../core/text.js";
import { pooledVector } from "../../numerics/pool.js";
import { quantiles } from "../../numerics/statistics.js";
import type { Recording } from "../detect/recording.js";
import { type Channels, FRAMES, LEAST_NOISE_PU, type Measurement, TIME } from "./measurement.js";

/** The latest frames of a measurement, evenly spaced, with NaN in every gap. */
export interface PhasorWindow {
  readonly frames: number;
  readonly stepS: number;
  /** The magnitudes over the last `seconds`, if the measurement has many more frames than the window. */
  history(seconds: number): Recording | undefined;
  has(name: string): boolean;
  /** All NaN for a channel that is absent. */
  column(name: string): Float64Array;
  /** Columns that look like channels, but of no bus, branch or farm of the system. */
  readonly strangers: readonly string[];
}

const LEAST_FRAMES = 8;
/** Past this size a value is a recorder's mark for a gap. */
const LARGEST_VALUE = 1e9;

const keyOf = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s_–-]+/g, "_");

const numberOf = (value: unknown): number =>
  typeof value === "number" && Math.abs(value) < LARGEST_VALUE ? value : Number.NaN;

type Differ = (row: number, other: number) => boolean;

/** Where times have lost their last digits, so that different frames share one, the order of the rows is used. */
function rowsAsGiven(times: readonly number[], differ: Differ): number[] {
  const timed = [...times.keys()].filter((row) => Number.isFinite(times[row]));
  const rows = times[timed[0]] > times[timed[timed.length - 1]] ? timed.toReversed() : timed;
  const rises =
    times[rows[0]] < times[rows[rows.length - 1]] && rows.every((row, k) => !(times[row] > times[rows[k + 1]]));
  if (rises) return rows.filter((row, k) => k === 0 || differ(row, rows[k - 1])).slice(-FRAMES);
  throw new InputError(
    "Different frames have the same time, and their order cannot be told.",
    "Give the times with enough decimals to tell the frames apart.",
  );
}

const rowsByTime = (times: readonly number[]): number[] =>
  [...times.keys()].filter((row) => Number.isFinite(times[row])).sort((a, b) => times[a] - times[b]);

/** One row for each time, in order. */
const distinctRows = (times: readonly number[], rows = rowsByTime(times)): number[] =>
  rows.filter((row, k) => times[row] !== times[rows[k + 1]]);

/** The last rows in order of time, with −1 where a frame was dropped. */
function spacedRows(times: readonly number[], differ: Differ): number[] {
  const rows = rowsByTime(times);
  const latest = distinctRows(times, rows).slice(-FRAMES);
  const clashes = (row: number, k: number): boolean =>
    times[row] >= times[latest[0]] && times[row] === times[rows[k + 1]] && differ(row, rows[k + 1]);
  if (rows.some(clashes)) return rowsAsGiven(times, differ);
  const gaps = latest.slice(1).map((row, k) => times[row] - times[latest[k]]);
  const [usual] = gaps.length > 0 ? quantiles(gaps, [0.5]) : [1];
  return latest.flatMap((row, k) => {
    const dropped = k === 0 ? 0 : Math.min(FRAMES, Math.max(0, Math.round(gaps[k - 1] / usual) - 1));
    return [...new Array<number>(dropped).fill(-1), row];
  });
}

/** For each frame of the window, its row of the measurement, or −1. */
function rowsOf(times: readonly number[], differ: Differ): number[] {
  const window = spacedRows(times, differ).slice(-FRAMES);
  const present = window.filter((row) => row >= 0).length;
  if (present >= LEAST_FRAMES) return window.slice(window.findIndex((row) => row >= 0));
  throw new InputError(
    `The measurement ends with ${counted(present, "frame")} of different times in a row.`,
    `Give at least ${LEAST_FRAMES}, and ${FRAMES} if there are that many.`,
  );
}

/** Finds a system's channels in measurements, whatever the order and letter case of their names. */
export class WindowReader {
  private readonly keys: ReadonlyMap<string, string>;

  constructor({ phasors, turbines, units }: Channels) {
    const names = [TIME, ...phasors.flatMap(({ magnitude, angle }) => [magnitude, angle]), ...turbines, ...units];
    this.keys = new Map([
      ...names.map((name) => [keyOf(name), name] as const),
      ...names.map((it) => [it, it] as const),
    ]);
  }

  read(measurement: Measurement): PhasorWindow {
    const columns = new Map<string, Measurement[string]>();
    const strangers: string[] = [];
    for (const given of Object.keys(measurement)) {
      const name = this.keys.get(given) ?? this.keys.get(keyOf(given)) ?? (keyOf(given) === "time" ? TIME : undefined);
      if (name && columns.has(name)) throw new InputError(`Two columns are named ${name}.`, "Remove one.");
      if (name) columns.set(name, measurement[given]);
      else if (/^([vi][ma]|turbines|units)_/.test(keyOf(given))) strangers.push(given);
    }
    const times = columns.get(TIME);
    if (!times) throw new InputError(`The measurement has no column ${TIME}.`, "Add each frame's time in seconds.");
    if (columns.size - 1 <= strangers.length) {
      const some = [...new Set(this.keys.values())].slice(1, 4);
      throw new InputError(
        "The measurement's columns are not this system's.",
        `Give the study that it is of, or name the columns as \`sso measure\` does: ${listed([...some, "so on"])}.`,
      );
    }
    const differ = (row: number, other: number): boolean =>
      [...columns.values()].some((values) => Math.abs(numberOf(values[row]) - numberOf(values[other])) > 0);
    const seconds = Array.from(times, (time) => time ?? Number.NaN);
    const rows = rowsOf(seconds, differ);
    const endS = seconds[rows[rows.length - 1]];
    return {
      frames: rows.length,
      stepS: (endS - seconds[rows[0]]) / (rows.length - 1),
      history(lastS: number): Recording | undefined {
        const recent = distinctRows(seconds).filter((row) => seconds[row] >= endS - lastS);
        if (recent.length < 2 * FRAMES) return undefined;
        const channels = [...columns]
          .filter(([name]) => /^[vi]m_/.test(name))
          .map(([name, values]) => ({
            name,
            unit: "p.u.",
            values: Float64Array.from(recent, (row) => numberOf(values[row])),
            resolution: LEAST_NOISE_PU,
          }));
        return { times: Float64Array.from(recent, (row) => seconds[row]), channels };
      },
      strangers,
      has: (name) => columns.has(name),
      column(name: string): Float64Array {
        const values = columns.get(name);
        const column = pooledVector(rows.length);
        for (let t = 0; t < rows.length; t++) column[t] = rows[t] < 0 ? Number.NaN : numberOf(values?.[rows[t]]);
        return column;
      },
    };
  }
}
