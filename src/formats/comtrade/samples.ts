import { InputError } from "../../core/errors.js";
import { counted, quoted } from "../../core/text.js";
import { decodeText } from "../files.js";
import { checkCount, countOf } from "../series/limits.js";
import type { Configuration } from "./configuration.js";

/** A data file's numbers as stored. NaN marks what is missing. */
export interface Samples {
  readonly stamps: Float64Array;
  readonly columns: readonly Float64Array[];
  /** Whether the file ends part of the way through a sample. */
  readonly cutShort: boolean;
}

const MAX_SAMPLES = 10_000_000;
const MAX_VALUES = 100_000_000;
/** A 32-bit recorder marks a gap with its largest number, just above this. */
const LARGEST = 3e38;
const ASCII_MISSING = [99_999, 999_999];
const REMEDY = "Check that the .dat and the .cfg file belong together and are whole.";

/** Room for the timestamps and for each channel. */
function reserve(samples: number, channels: number, file: string): Float64Array[] {
  checkCount(samples, MAX_SAMPLES, "samples", { file });
  checkCount(samples * channels, MAX_VALUES, "values", { file });
  return Array.from({ length: channels + 1 }, () => new Float64Array(samples));
}

function asciiSamples(bytes: Uint8Array, { analogue, digitalCount }: Configuration, file: string): Samples {
  // Old recorders pad the last block with end-of-file marks or zeros.
  const isPadding = (byte: number): boolean => byte <= 0x20 || byte === 0xff;
  let end = bytes.length;
  while (end > 0 && isPadding(bytes[end - 1])) end--;
  const text = decodeText(bytes[0] === 0xff ? bytes : bytes.subarray(0, end)).trimEnd();
  const width = 2 + analogue.length;
  const lineBreak = text.includes("\n") ? "\n" : "\r";
  const lines = countOf(lineBreak, text) + 1;
  // Each sample needs a comma a field, which bounds what a wrong header can make us reserve.
  const [stamps, ...columns] = reserve(Math.min(lines, Math.ceil(text.length / (width - 1))), analogue.length, file);
  let count = 0;
  let cutShort = false;
  for (let [line, at] = [1, 0]; at < text.length; line++) {
    const from = at;
    at = text.indexOf(lineBreak, from) + 1 || text.length;
    const row = text.slice(from, at);
    if (!/[^\s,]/.test(row)) continue;
    const fields = row.split(",", width + 1);
    cutShort = at === text.length && fields.length < width + Math.min(digitalCount, 1);
    if (cutShort && count > 0) break;
    if (fields.length < width) {
      const problem = `This line has ${counted(fields.length, "field")} between commas, but needs ${width + digitalCount}.`;
      throw new InputError(problem, REMEDY, { file, line });
    }
    if (fields.length > width && digitalCount === 0 && fields[width].trim()) {
      throw new InputError(`This line has more than the ${width} fields that it needs.`, REMEDY, { file, line });
    }
    for (let k = 0; k < width; k++) {
      let value = Number(fields[k]);
      if (!(Math.abs(value) < LARGEST)) {
        throw new InputError(`${quoted(fields[k])} is not a number that can be used.`, REMEDY, { file, line });
      }
      if (value === 0 && !fields[k].trim()) value = Number.NaN;
      if (k === 1) stamps[count] = value;
      else if (k > 1) {
        columns[k - 2][count] = ASCII_MISSING.includes(value) && !(value < analogue[k - 2].most) ? Number.NaN : value;
      }
    }
    count++;
  }
  return { stamps: stamps.subarray(0, count), columns: columns.map((column) => column.subarray(0, count)), cutShort };
}

function binarySamples(bytes: Uint8Array, { analogue, digitalCount, dataType }: Configuration, file: string): Samples {
  const size = dataType === "BINARY" ? 2 : 4;
  const record = 8 + size * analogue.length + 2 * Math.ceil(digitalCount / 16);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isPadding = (from: number, to: number): boolean =>
    bytes.subarray(from, to).every((byte) => [0, 0x0a, 0x0d, 0x1a, 0x20, 0xff].includes(byte));
  let count = Math.floor(bytes.length / record);
  const cutShort = !isPadding(count * record, bytes.length);
  const numberOf = (i: number): number => view.getUint32(i * record, true);
  while (
    count > 1 &&
    numberOf(count - 1) !== numberOf(count - 2) + 1 &&
    isPadding((count - 1) * record, count * record)
  ) {
    count--;
  }
  // Samples are numbered in turn (or all alike), which shows whether the header gives the right length of one.
  for (let i = 1; i < Math.min(count, 4); i++) {
    if (numberOf(i) === numberOf(i - 1) + 1 || numberOf(i) === numberOf(0)) continue;
    throw new InputError(`The file does not hold ${dataType} samples of ${record} bytes.`, REMEDY, { file });
  }

  const missing = -(2 ** (8 * size - 1));
  const [stamps, ...columns] = reserve(count, analogue.length, file);
  for (let i = 0; i < count; i++) {
    const stamp = view.getUint32(i * record + 4, true);
    stamps[i] = stamp === 0xffff_ffff ? Number.NaN : stamp;
    for (let k = 0, at = i * record + 8; k < columns.length; k++, at += size) {
      const value =
        size === 2
          ? view.getInt16(at, true)
          : dataType === "FLOAT32"
            ? view.getFloat32(at, true)
            : view.getInt32(at, true);
      columns[k][i] = value === missing || !(Math.abs(value) < LARGEST) ? Number.NaN : value;
    }
  }
  return { stamps, columns, cutShort };
}

export function parseSamples(bytes: Uint8Array, configuration: Configuration, file: string): Samples {
  return (configuration.dataType === "ASCII" ? asciiSamples : binarySamples)(bytes, configuration, file);
}

/** Seconds from the first sample: by the stated rates where there are any, else by the timestamps. */
export function sampleTimes(
  stamps: Float64Array,
  { rates, secondsPerStamp }: Configuration,
  file: string,
): Float64Array {
  const times = new Float64Array(stamps.length);
  const hasRates = rates.length > 0 && rates.every(({ hz }) => hz > 0);
  for (let i = 1, section = 0; i < times.length; i++) {
    while (section < rates.length - 1 && i >= rates[section].lastSample) section++;
    times[i] = hasRates ? times[i - 1] + 1 / rates[section].hz : (stamps[i] - stamps[0]) * secondsPerStamp;
    if (times[i] > times[i - 1] + 1e-10 && times[i] < 1e10) continue;
    throw new InputError(
      `The .cfg file gives no usable sample rate, and the timestamp of sample ${i + 1} is empty or does not rise.`,
      "Enter the sample rate in the .cfg file.",
      { file },
    );
  }
  return times;
}
