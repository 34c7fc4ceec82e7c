import { InputError } from "../../core/errors.js";
import { typical } from "../../sso/detect/bad-data.js";
import { isAngle, labelsOf, type Quantity, unitFactor } from "../../sso/detect/quantities.js";
import type { Channel } from "../../sso/detect/recording.js";
import { someOf } from "../../sso/names.js";
import { isComtrade, type RecordingReading, readComtrade } from "../comtrade/read.js";
import { MEGABYTE } from "../files.js";
import { readColumns, timeColumn } from "../table/named-columns.js";
import type { NumberColumn, NumberTable } from "../table/number-table.js";
import { withHeaderRows } from "./header-rows.js";
import { secondsOf } from "./seconds.js";

const LIMITS = { maxBytes: 200 * MEGABYTE, maxRows: 5_000_000 };

/** A voltage magnitude above this, without a unit, can only be in volts. */
const HIGHEST_KV = 1200;
const PMU_UNITS: Partial<Record<Quantity, string>> = { voltage: "V", current: "A", frequency: "Hz" };

/** A phasor data concentrator exports no units. Its magnitudes are in volts and amperes, as IEEE C37.118 has them. */
function withPmuUnits(channels: readonly Channel[]): readonly Channel[] {
  const quantities = labelsOf(channels).map(({ quantity }) => quantity);
  const isInVolts = ({ unit, values }: Channel, c: number): boolean =>
    !unit && quantities[c] === "voltage" && typical(values) > HIGHEST_KV;
  if (!quantities.some(isAngle) || !channels.some(isInVolts)) return channels;
  return channels.map((it, c) => ({ ...it, unit: it.unit || (PMU_UNITS[quantities[c]] ?? "") }));
}

/** The column that is named as the time, or else the first, unless its unit or its values show it to be a channel. */
function timesIn(table: NumberTable): NumberColumn {
  const named = timeColumn(table);
  if (named) return named;
  const [first] = table.columns;
  const { name, unit, values } = first;
  const rises = values.filter((value, row) => value > values[row - 1]).length;
  const falls = values.filter((value, row) => value < values[row - 1]).length;
  const isChannel = unitFactor(unit) !== undefined || Math.min(rises, falls) > Math.max(1, values.length / 20);
  if (!isChannel && rises + falls > 0) return first;
  throw new InputError(
    `The file has no column of times. The first${name ? `, ${name},` : ""} holds a measurement.`,
    "Add a column headed `time`, with each sample's seconds or clock time.",
    table.header,
  );
}

async function readCsvRecording(file: string, encoding?: string): Promise<RecordingReading> {
  const table = withHeaderRows(await readColumns(file, { ...LIMITS, encoding }));
  const { columns, placeOf } = table;
  const time = timesIn(table);
  const rest = columns.filter((column) => column !== time && column.content === "numbers");
  const seconds = secondsOf(table, time);
  const isReversed = seconds[0] > seconds[seconds.length - 1];
  const inOrder = (values: Float64Array): Float64Array => (isReversed ? values.reverse() : values);
  const times = inOrder(seconds);
  const stall = times.findIndex((t, i) => i > 0 && !(t > times[i - 1]));
  if (stall > 0) {
    throw new InputError(
      `Times must increase, but this row has ${times[isReversed ? stall - 1 : stall]} s, and the one before it ${times[isReversed ? stall : stall - 1]} s.`,
      "Give seconds or clock times, in order, with enough decimals to tell the samples apart.",
      placeOf(isReversed ? times.length - stall : stall),
    );
  }
  if (times[times.length - 1] - times[0] > (times.length - 1) / 3) {
    const remedy = "Put seconds in the first column, or name its unit in the header, as in `time (ms)`.";
    throw new InputError("The samples are too far apart to show an oscillation.", remedy, placeOf(1));
  }
  const channels = withPmuUnits(
    rest.map(({ name, unit, values }, k) => ({ name: name || `column ${k + 2}`, unit, values: inOrder(values) })),
  );
  if (channels.length === 0) throw new InputError("The file has only times.", "Add a column a channel.", { file });
  const ignored = table.ignored.flatMap(({ name }) => name || []);
  const notAssessed = ignored.length > 0 ? [`${someOf(ignored)}, with no numbers`] : [];
  return { recording: { times, channels }, warnings: [], notAssessed };
}

/** Reads a recording: COMTRADE by its file's ending, and otherwise CSV with seconds or clock times. */
export async function readRecording(file: string, encoding?: string): Promise<RecordingReading> {
  const { recording, warnings, notAssessed } = await (isComtrade(file) ? readComtrade : readCsvRecording)(
    file,
    encoding,
  );
  const notes = [...warnings];
  if (recording.channels.some(({ name }) => name.includes("\uFFFD"))) {
    notes.push("Some channel names are in another code page: give it as `encoding`, such as windows-1251 or gbk.");
  }
  const gappy = recording.channels.filter(({ values }) => values.includes(Number.NaN)).map(({ name }) => name);
  if (gappy.length > 0) notes.push(`Values are missing in ${someOf(gappy)}. Short gaps are interpolated.`);
  return { recording, warnings: notes, notAssessed };
}
