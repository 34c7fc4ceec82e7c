import { InputError } from "../../core/errors.js";
import { counted, quoted } from "../../core/text.js";
import { MINUTES_PER_DAY } from "../../core/timeline.js";
import { maximum } from "../../numerics/vectors.js";
import { channelSheet, type IntervalReading } from "./channel-sheet.js";
import { checkCount, MAX_COLUMNS } from "./limits.js";
import { placeOf, type TextSheet } from "./sheet.js";
import { numericStamp } from "./stamps.js";
import { unitIn } from "./units.js";

/** The National Electricity Market keeps Australian Eastern Standard Time all year. */
const MARKET_OFFSET = 600;
/** By the first letter of the NMI suffix: average, master and check meters. */
const DIRECTIONS = { " export": /^[ABC]/, " consumption": /^[DE]/, " net": /^N/ };
/** Quality flags from worst to best: null, forward estimate, substitute, variable, final substitute, actual. */
const QUALITIES = "NESVFA";

/** A 300 record: one day of one data stream. */
interface DayRecord {
  /** In the unit of the stream's first 200 record. */
  readonly values: string[];
  /** A quality flag for each interval. */
  readonly flags: string[];
  readonly quality: number;
  /** `UpdateDateTime` as the number YYYYMMDDhhmmss, or 0. */
  readonly updated: number;
  readonly line: number;
}

interface DataStream {
  readonly name: string;
  /** What its first unit measures, and that unit's factor. */
  readonly measures: string;
  readonly factor: number;
  /** Every version of each day. */
  readonly days: Map<number, DayRecord[]>;
}

const code = (cell = ""): string => cell.trim().toUpperCase().replace(/\.0+$/, "");

/** Whether a sheet is in AEMO's Meter Data File Format. */
export function isNem12({ rows }: TextSheet): boolean {
  const top = rows.slice(0, 60);
  const has = (type: string, width: number): boolean => top.some((row) => code(row[0]) === type && row.length > width);
  const hasHeader = top.some((row) => code(row[0]) === "100" && /^NEM1[23]$/.test(code(row[1])));
  return hasHeader || (has("200", 8) && has("300", 25) && top.some((row) => /^(19|20)\d{6}$/.test(code(row[1]))));
}

/** The version of a day that counts: the latest update, then the best quality, then the highest peak. */
function currentVersion(versions: readonly DayRecord[]): { record: DayRecord; isTie: boolean } {
  const peak = ({ values }: DayRecord): number => values.length * maximum(values.map((value) => Number(value) || 0));
  const byAge = (a: DayRecord, b: DayRecord): number =>
    Math.sign(b.quality) - Math.sign(a.quality) || b.updated - a.updated || b.quality - a.quality;
  const [record, next] = versions.toSorted((a, b) => byAge(a, b) || peak(b) - peak(a));
  return { record, isTie: next !== undefined && byAge(record, next) === 0 && `${record.values}` !== `${next.values}` };
}

function readStreams(sheet: TextSheet): DataStream[] {
  const meters = new Set(sheet.rows.filter(([type]) => code(type) === "200").map((cells) => code(cells[1])));
  const streams = new Map<string, DataStream>();
  let open: { stream: DataStream; count: number; scale: number } | undefined;
  let record: DayRecord | undefined;
  sheet.rows.forEach((cells, row) => {
    const type = code(cells[0]);
    if (type === "200") {
      const [meter, suffix, written] = [code(cells[1]), code(cells[4]), cells[7]?.trim() ?? ""];
      const unit = unitIn(written);
      const key = `${meter},${suffix}`;
      const measures = unit ? `${unit.quantity},${unit.isEnergy}` : code(written);
      const [direction = ""] = Object.entries(DIRECTIONS).find(([, letters]) => letters.test(suffix)) ?? [];
      const name = `${meters.size > 1 ? `${meter} ` : ""}${suffix}${direction} (${written})`;
      const stream = streams.get(key) ?? { name, measures, factor: unit?.factor ?? 1, days: new Map() };
      if (stream.measures !== measures) {
        const problem = `${quoted(stream.name)} goes on in ${quoted(written)}, which cannot be converted.`;
        throw new InputError(problem, "Correct the unit, or export the file again.", placeOf(sheet, row));
      }
      checkCount(streams.set(key, stream).size, MAX_COLUMNS, "channels", { file: sheet.file });
      open = { stream, count: MINUTES_PER_DAY / Number(cells[8]), scale: (unit?.factor ?? 1) / stream.factor };
      record = undefined;
    } else if (type === "400" && record) {
      const [from, to] = [cells[1], cells[2]].map((cell) => Number.parseInt(cell, 10));
      if (from <= to) record.flags.fill(code(cells[3]).charAt(0), Math.max(0, from - 1), Math.max(0, to));
    } else if (type === "300") {
      const day = numericStamp(code(cells[1])).date?.ymd;
      const count = open?.count ?? 0;
      const flag = code(cells[count + 2]).charAt(0);
      const isWhole = Number.isInteger(count) && count >= 24 && MINUTES_PER_DAY % count === 0;
      const values = isWhole ? cells.slice(2, count + 2).map((cell) => cell.replace(",", ".")) : [];
      const hasFlagInValues = values.some((value) => /^[AEFNSV]\d*$/.test(value));
      if (!open || day === undefined || values.length < (count || 1) || hasFlagInValues || !QUALITIES.includes(flag)) {
        const problem = "This NEM12 record lacks a date, or the number of intervals that its 200 record states.";
        throw new InputError(problem, "Export the file again.", placeOf(sheet, row));
      }
      const { stream, scale } = open;
      const scaled = (value: string): string => (/\d/.test(value) && +value ? `${+value * scale}` : value);
      const stamp = code(cells[count + 5]);
      record = {
        values: scale === 1 ? values : values.map(scaled),
        flags: Array(count).fill(flag),
        quality: QUALITIES.indexOf(flag || "A"),
        updated: /^\d{8,14}$/.test(stamp) ? Number(stamp.padEnd(14, "0")) : Number(stamp) || 0,
        line: row + 1,
      };
      if (!stream.days.get(day)?.push(record)) stream.days.set(day, [record]);
    }
  });
  return [...streams.values()].filter(({ days }) => days.size > 0);
}

/** NEM12: a 200 record opens a data stream, each 300 record is a day of it, and 400 records flag its intervals. */
export function nem12Sheet(sheet: TextSheet): TextSheet {
  const { file } = sheet;
  const streams = readStreams(sheet);
  if (streams.length === 0) {
    const problem = "The file has no interval data (300 records). A NEM13 file holds only accumulated readings.";
    throw new InputError(problem, "Ask the retailer for the interval data as NEM12.", { file });
  }
  let [revised, ties] = [0, 0];
  const readingsOf = ([day, versions]: [number, DayRecord[]]): IntervalReading[] => {
    const { record, isTie } = currentVersion(versions);
    if (isTie) ties++;
    else if (versions.length > 1) revised++;
    const minutes = MINUTES_PER_DAY / record.values.length;
    return record.values.map((value, i) => ({
      utc: day * MINUTES_PER_DAY + i * minutes - MARKET_OFFSET,
      minutes,
      value: record.flags[i] === "N" ? "" : value,
      isEstimate: /[ESF]/.test(record.flags[i]),
      line: record.line,
    }));
  };
  const channels = new Map(streams.map(({ name, days }) => [name, [...days].flatMap(readingsOf)]));
  const assumptions = ["The file is NEM12, in market time (UTC+10)."];
  if (revised > 0) assumptions.push(`The latest update was read for ${counted(revised, "day")} with several records.`);
  const warnings: string[] = [];
  if (ties > 0)
    warnings.push(`The higher peak was read for ${counted(ties, "day")} with two records of the same update time.`);
  if (!sheet.rows.slice(-60).some(([type]) => code(type) === "900"))
    warnings.push("The file has no end record (900), so it may be truncated.");
  return channelSheet(channels, () => MARKET_OFFSET, { file, assumptions, warnings });
}
