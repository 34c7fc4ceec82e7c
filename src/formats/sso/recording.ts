import { InputError } from "../../core/errors.js";
import { isComtrade, type RecordingReading, readComtrade } from "../comtrade/read.js";
import { MEGABYTE } from "../files.js";
import { factorOf, readColumns, timeColumn, type Units, wholeColumn } from "../table/named-columns.js";

const LIMITS = { maxBytes: 200 * MEGABYTE, maxRows: 5_000_000 };
const SECONDS: Units = [
  ["s", /^(s|se[ck]\.?|secs|seconds?|sekunden)$/i, 1],
  ["ms", /^(ms|m(illi)?sec(ond)?s?)$/i, 1e-3],
  ["µs", /^([uµμ\uFFFD]s|([uµμ]|micro)sec(ond)?s?)$/i, 1e-6],
  ["ns", /^(ns|n(ano)?sec(ond)?s?)$/i, 1e-9],
];

async function readCsvRecording(file: string, encoding?: string): Promise<RecordingReading> {
  const table = await readColumns(file, { ...LIMITS, encoding });
  const { columns, placeOf } = table;
  const time = timeColumn(table) ?? columns[0];
  const rest = columns.filter((column) => column !== time && column.content === "numbers");
  // The unit may also end the name, as in `time_ms`, `t/ms` and `TimeMs`.
  const lastWord =
    /[A-Z]?[^\sA-Z_/]*$/.exec(time.name.slice(-30).replace(/[A-Z]{2,}/g, (it) => it.toLowerCase()))?.[0] ?? "";
  const unit = time.unit || (SECONDS.some(([, spelling]) => spelling.test(lastWord)) ? lastWord : "");
  const seconds = time.content === "clock" ? 1 : factorOf(table, { ...time, unit }, SECONDS);
  wholeColumn(table, time);
  const isReversed = time.values[0] > time.values[time.values.length - 1];
  const inOrder = (values: Float64Array): Float64Array => (isReversed ? values.reverse() : values);
  const times = inOrder(time.values).map((t) => t * seconds);
  const stall = times.findIndex((t, i) => i > 0 && !(t > times[i - 1]));
  if (stall > 0) {
    throw new InputError(
      "The time does not move on here.",
      "Give seconds or clock times, in order, with enough decimals to tell the samples apart.",
      placeOf(isReversed ? times.length - stall : stall),
    );
  }
  if (times[times.length - 1] - times[0] > (times.length - 1) / 3) {
    const remedy = "Put seconds in the first column, or name its unit in the header, as in `time (ms)`.";
    throw new InputError("The samples are too far apart to show an oscillation.", remedy, placeOf(1));
  }
  const channels = rest.map(({ name, unit, values }, k) => ({
    name: name || `column ${k + 2}`,
    unit,
    values: inOrder(values),
  }));
  if (channels.length === 0) throw new InputError("The file has only times.", "Add a column a channel.", { file });
  return { recording: { times, channels }, warnings: [] };
}

/** Reads a recording: COMTRADE by its file's ending, and otherwise CSV with seconds or clock times. */
export async function readRecording(file: string, encoding?: string): Promise<RecordingReading> {
  const { recording, warnings } = await (isComtrade(file) ? readComtrade : readCsvRecording)(file, encoding);
  const notes = [...warnings];
  if (recording.channels.some(({ name }) => name.includes("\uFFFD"))) {
    notes.push("Some channel names are in another code page: give it as --encoding, such as windows-1251 or gbk.");
  }
  const gappy = recording.channels.filter(({ values }) => values.includes(Number.NaN)).map(({ name }) => name);
  if (gappy.length > 0) notes.push(`Missing values are interpolated in ${gappy.slice(0, 8).join(", ")}.`);
  return { recording, warnings: notes };
}
