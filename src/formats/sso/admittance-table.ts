import { InputError, type Place } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { type Complex, complex, norm, polar } from "../../numerics/complex.js";
import { type AdmittanceTable, inverse } from "../../sso/vendor/table.js";
import { decodeText, MEGABYTE, readInput } from "../files.js";
import { DEGREES, factorOf, PER_UNIT, readColumns, type Units, wholeColumn } from "../table/named-columns.js";
import type { NumberColumn, NumberTable } from "../table/number-table.js";
import { isZTool, parseZTool } from "./z-tool.js";

/** A table as its file has it, with the unit and the q axis if the file shows them. Z-tool writes siemens unmarked. */
export interface TableFile extends AdmittanceTable {
  readonly unit?: "pu" | "siemens" | "z-tool";
  readonly qAxis?: "leads" | "lags";
}

/** The same in the file's order of rows. */
export interface TableRows extends Omit<TableFile, "frequenciesHz"> {
  readonly hertz: readonly number[];
  placeOf(row: number): Place;
}

const LIMITS = { maxBytes: 2 * MEGABYTE, maxRows: 2000 };
const LEAST_ROWS = 8;
const ENTRIES = { dq: ["dd", "dq", "qd", "qq"], abc: [""] };
const SUFFIX = "(pu|[mu]?s|siemens|mho|k?ohms?)?";
const SIEMENS: Units = [
  ["S", /^(s|siemens|mho|a\/v|ka\/kv)$/i, 1],
  ["mS", /^ms$/i, 1e-3],
  ["µS", /^[uµμ]s$/i, 1e-6],
];
const OHMS: Units = [
  ["ohm", /^(ohms?|[\u03A9\u2126])$/i, 1],
  ["kohm", /^k(ohms?|[\u03A9\u2126])$/i, 1000],
];
const HERTZ: Units = [
  ["Hz", /^hz$/i, 1],
  ["kHz", /^khz$/i, 1000],
  ["rad/s", /^rad.?s(ec)?$/i, 1 / (2 * Math.PI)],
];

const REMEDY =
  "Head the columns f_dq_hz, then ydd_re, ydd_im, ydq_re, ydq_im, yqd_re, yqd_im, yqq_re and yqq_im; or f_abc_hz, " +
  "y_re and y_im. For magnitude and angle, write _mag and _deg.";

const key = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

/** A column's unit, from its brackets or from the end of its name. */
const unitOf = ({ name, unit }: NumberColumn): string =>
  unit || (new RegExp(`(?:re(?:al)?|im(?:ag)?|mag|abs)${SUFFIX}$`).exec(key(name))?.[1] ?? "");

/** The one column whose name, with or without its unit, fits `pattern`. */
function columnLike({ columns, header }: NumberTable, pattern: RegExp): NumberColumn | undefined {
  const [found, another] = columns.filter(
    ({ name, unit }) => pattern.test(key(name)) || pattern.test(key(name + unit)),
  );
  if (!another) return found;
  throw new InputError(`Columns ${found.title} and ${another.title} hold the same quantity.`, "Remove one.", header);
}

function valuesIn(table: NumberTable, column: NumberColumn, units: Units, unit = column.unit): Float64Array {
  const factor = factorOf(table, { ...column, unit }, units);
  return wholeColumn(table, column).map((value) => factor * value);
}

function responseOf(table: NumberTable, entry: string, units: Units): Complex[] {
  const [re, im, size, angle] = [
    `re(al)?${SUFFIX}`,
    `im(ag)?${SUFFIX}`,
    `(mag|abs)${SUFFIX}|(mag)?db`,
    "(phase|angle)?(deg|rad)",
  ].map((part) => columnLike(table, new RegExp(`^${entry}(${part})$`)));
  if (re && im) {
    const [x, y] = [re, im].map((column) => valuesIn(table, column, units, unitOf(column)));
    return Array.from(x, (_, row) => complex(x[row], y[row]));
  }
  if (!size || !angle) {
    const lacking = re ? "im" : size ? "deg" : angle ? "mag" : "re";
    throw new InputError(`The table lacks ${entry}_${lacking}.`, REMEDY, table.header);
  }
  const sizes = key(size.name + size.unit).endsWith("db")
    ? wholeColumn(table, size).map((decibels) => 10 ** (decibels / 20))
    : valuesIn(table, size, units, unitOf(size));
  const negative = sizes.findIndex((value) => value < 0);
  if (negative >= 0) {
    throw new InputError("This magnitude is negative.", "If it is in decibels, head it (dB).", table.placeOf(negative));
  }
  const degrees = valuesIn(table, angle, DEGREES, angle.unit || key(angle.name).slice(-3));
  return Array.from(sizes, (value, row) => polar(value, degrees[row] * RADIANS_PER_DEGREE));
}

/** The admittances of a CSV table, which may hold impedances instead. */
function admittancesOf(table: NumberTable, frame: "dq" | "abc"): Pick<TableRows, "responses" | "unit"> {
  const has = (letter: string): boolean => table.columns.some(({ name }) => key(name).startsWith(letter));
  const [letter, physical] = has("z") && !has("y") ? ["z", OHMS] : ["y", SIEMENS];
  const stated = table.columns.filter(({ name }) => key(name).startsWith(letter)).map(unitOf);
  const isIn = (units: Units): boolean => stated.some((it) => units.some(([, spelling]) => spelling.test(it)));
  const unit = isIn(physical) ? "siemens" : isIn(PER_UNIT) ? "pu" : undefined;
  const read = ENTRIES[frame].map((entry) =>
    responseOf(table, letter + entry, unit === "siemens" ? physical : PER_UNIT),
  );
  const inverted = letter === "z" && read[0].map((_, row) => inverse(read.map((it) => it[row])));
  return { responses: inverted ? read.map((_, k) => inverted.map((row) => row[k])) : read, ...(unit && { unit }) };
}

async function readCsv(file: string): Promise<TableRows> {
  const table = await readColumns(file, LIMITS);
  const { columns, header, placeOf } = table;
  const frame = columns.some(({ name }) => /^[yz]dd/.test(key(name))) ? "dq" : "abc";
  const named = columns.filter(
    ({ name, unit }) => /^(f($|req|dq|abc)|omega|w($|dq|abc|rad))|hz$/.test(key(name)) || /hz$/i.test(unit),
  );
  const otherFrame = frame === "dq" ? "abc" : "dq";
  const frequency = named.find(({ title }) => !key(title).includes(otherFrame));
  if (!frequency) {
    const problem =
      named.length > 0
        ? `The frequencies are in the ${otherFrame} frame, but the admittances are not.`
        : "No column is named as the frequency.";
    throw new InputError(problem, REMEDY, header);
  }
  const byName =
    /khz$|rads$/.exec(key(frequency.name))?.[0] ?? (/^(omega|w)|rad$/.test(key(frequency.name)) ? "rad/s" : "");
  const hertz = valuesIn(table, frequency, HERTZ, frequency.unit.replace(/^(dq|abc)$/i, "") || byName);
  return { frame, hertz: [...hertz], ...admittancesOf(table, frame), placeOf };
}

/** Reads a vendor's table of admittance or impedance, as CSV or in Z-tool's layout. */
export async function readAdmittanceTable(file: string): Promise<TableFile> {
  const text = decodeText(await readInput(file, LIMITS.maxBytes), undefined, file);
  const { hertz, placeOf, ...read } = isZTool(text) ? parseZTool(text, file) : await readCsv(file);
  if (hertz.length < LEAST_ROWS || hertz.length > LIMITS.maxRows) {
    const remedy = `Give from ${LEAST_ROWS} to ${amount(LIMITS.maxRows)} frequencies.`;
    throw new InputError(`The table has ${hertz.length} rows.`, remedy, { file });
  }
  const rows = [...hertz.keys()].sort((a, b) => hertz[a] - hertz[b]);
  const responses = read.responses.map((all) => rows.map((row) => all[row]));
  for (const [i, row] of rows.entries()) {
    if (!(hertz[row] > (i > 0 ? hertz[rows[i - 1]] : 0))) {
      throw new InputError("This frequency comes twice, or is not above zero.", "Remove the row.", placeOf(row));
    }
    const size = Math.sqrt(responses.reduce((sum, response) => sum + norm(response[i]), 0));
    if (!(size > 1e-12 && size < 1e6)) {
      throw new InputError("This row has only zeros, or a huge admittance.", "Correct or remove it.", placeOf(row));
    }
  }
  return { ...read, frequenciesHz: rows.map((row) => hertz[row]), responses };
}
