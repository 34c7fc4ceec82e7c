import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import type { SeriesOptions } from "./options.js";
import { placeOf, type TextSheet } from "./sheet.js";

export type DecimalMark = NonNullable<SeriesOptions["decimal"]>;

const PLAIN = /^-?\d+(?:\.\d+)?$/;
const FORMATTED =
  /^[\s"'=]*(\()?([-+−–])?\s?[$€£¥]?\s?(-)?([.,]?\d[\d.,'’\s]*?)([eE][-+]?\d+)?(-)?\s?([a-zA-Z°℃℉%$€£¥*][a-zA-Z/]{0,8})?\)?[\s"]*$/;
/** A number has one kind of thousands separator, so the comma of `1 234,567` is decimal. */
const WELL_FORMED: Readonly<Record<DecimalMark, RegExp>> = {
  point: /^(\d*|[1-9]\d{0,2}([,'’\s])(\d{2,3}\2)*\d{3})(\.\d*)?$/,
  comma: /^(\d*|[1-9]\d{0,2}([.'’\s])(\d{3}\2)*\d{3})(,\d*)?$/,
};
/** A suffix that changes the value, as in `12k`, or in `12. Mai`, a spreadsheet's misreading of 12.5. */
const AMBIGUOUS_SUFFIX =
  /^([kM]|(?:[Jj]an|[Ff]eb|[Mm](?:ar|rz|a[iy])|[Aa](?:pr|ug)|[Jj]u[nl]|[Ss]ep|[Oo][ck]t|[Nn]ov|[Dd]e[cz])[a-z]*)$/;
const LARGEST = 1e15;

/** With up to 15 digits, an integer divided by a power of ten is the nearest double. */
const POWERS = Array.from({ length: 16 }, (_, k) => Number(`1e${k}`));
const SCIENTIFIC = { point: /^ *[-+]?\d+(\.\d*)?(e[-+]?\d+)? *$/i, comma: /^ *[-+]?\d+(,\d*)?(e[-+]?\d+)? *$/i };

/** A number without grouping or unit, or else NaN. Without a `mark`, only integers. Much faster than `Number`. */
export function simpleNumber(cell: string, mark?: DecimalMark): number {
  const markCode = mark === "point" ? 46 : mark === "comma" ? 44 : -1;
  const start = cell.charCodeAt(0) === 45 ? 1 : 0;
  let whole = 0;
  let point = -1;
  let at = start;
  for (; at < cell.length; at++) {
    const code = cell.charCodeAt(at);
    if (code >= 48 && code <= 57) whole = 10 * whole + (code - 48);
    else if (code === markCode && point < 0 && at > start) point = at;
    else break;
  }
  if (at === cell.length && at > start && at <= 15)
    return (start ? -whole : whole) / POWERS[point < 0 ? 0 : at - point - 1];
  const value = mark && SCIENTIFIC[mark].test(cell) ? Number(cell.replace(",", ".")) : Number.NaN;
  return Math.abs(value) <= LARGEST ? value : Number.NaN;
}

function formattedParts(cell: string): RegExpExecArray | null {
  return cell.length > 60 ? null : FORMATTED.exec(cell.normalize("NFKC"));
}

export function isNumber(cell: string | undefined): boolean {
  if (!cell) return false;
  const digits = PLAIN.test(cell) ? cell.replace("-", "") : formattedParts(cell)?.[4];
  return digits !== undefined && (WELL_FORMED.point.test(digits) || WELL_FORMED.comma.test(digits));
}

/** The decimal mark that most unambiguous cells use. */
export function detectDecimalMark(cells: readonly string[]): DecimalMark | undefined {
  const votes = { point: 0, comma: 0 };
  for (const cell of cells) {
    const digits = cell.includes(".") || cell.includes(",") ? formattedParts(cell)?.[4] : undefined;
    if (digits === undefined) continue;
    const [point, comma] = [WELL_FORMED.point.test(digits), WELL_FORMED.comma.test(digits)];
    if (point !== comma && ++votes[point ? "point" : "comma"] > 20) break;
  }
  if (votes.point + votes.comma === 0) return undefined;
  return votes.point >= votes.comma ? "point" : "comma";
}

export interface NumberSource {
  readonly sheet: TextSheet;
  readonly cells: readonly string[];
  rowOf(index: number): number;
  /** Cells of the file's other columns of numbers. */
  neighbours(): readonly string[];
  readonly dottedDates: boolean;
}

/** For a column in which every number with a mark looks like `1.234` or `1,234`. */
function inferDecimalMark({ sheet, cells, rowOf, neighbours, dottedDates }: NumberSource): DecimalMark {
  const first = cells.findIndex((cell) => /\d[.,]\d/.test(cell) && isNumber(cell));
  if (first < 0) return "point";
  const [seen, other]: DecimalMark[] = cells[first].includes(",") ? ["comma", "point"] : ["point", "comma"];
  if (seen === "point" && (sheet.delimiter === "," || sheet.delimiter === undefined)) return seen;
  // Beside `987`, `1,234` has a thousands separator: a writer that drops `,000` would also write `1,23`.
  if (cells.some((cell) => /^\s*-?[1-9]\d\d\s*$/.test(cell))) return other;
  const shown = detectDecimalMark(neighbours());
  if (shown) return shown;
  if (seen === "comma" ? sheet.delimiter === ";" || dottedDates : sheet.delimiter !== ";" && !dottedDates) return seen;
  throw new InputError(
    `${quoted(cells[first])} may have decimals or thousands, and no other number in the file shows which.`,
    "Give `decimal` as point or comma.",
    placeOf(sheet, rowOf(first)),
  );
}

export interface ParsedNumbers {
  /** NaN where a cell is empty or has a word such as `n/a`. */
  readonly values: Float64Array;
  readonly mark: DecimalMark;
  /** The first cell such as `1,234` whose mark was taken as decimal from the file's separator alone, or -1. */
  readonly doubtful: number;
  /** What follows each number in its cell, where anything does. */
  readonly suffixes: readonly (string | undefined)[];
}

/** Loggers write -999 or -9999 for a missing value. Among other negative values they may be real. */
export function blankSentinels(values: Float64Array): void {
  let hasLow = false;
  for (let i = 0; i < values.length; i++) if (values[i] <= -999) hasLow = true;
  if (!hasLow) return;
  const negative = values.filter((value) => value < -90);
  if (negative.length === 0 || !negative.every((value) => /^-9{3,}(\.9+)?$/.test(String(value)))) return;
  for (let i = 0; i < values.length; i++) if (values[i] < -90) values[i] = Number.NaN;
}

export function parseNumbers(source: NumberSource, given?: DecimalMark): ParsedNumbers {
  const { sheet, cells, rowOf } = source;
  const shown = given ?? detectDecimalMark(cells);
  const mark = shown ?? inferDecimalMark(source);
  const isDoubtful = !shown && (mark === "comma" || (sheet.delimiter ?? ",") !== ",");
  const doubtful = isDoubtful ? cells.findIndex((cell) => cell.includes(mark === "comma" ? "," : ".")) : -1;
  const values = new Float64Array(cells.length);
  const suffixes: (string | undefined)[] = [];
  const parse = (cell: string, i: number): number => {
    const parts = formattedParts(cell);
    if (!/\p{Nd}/u.test(cell) || cell.trim().startsWith("#")) return Number.NaN;
    if (!parts || !WELL_FORMED[mark].test(parts[4]) || AMBIGUOUS_SUFFIX.test(parts[7] ?? "")) return Infinity;
    const [, bracket, sign, innerMinus, digits, exponent = "", trailingMinus, suffix] = parts;
    if (suffix) suffixes[i] = suffix;
    const text = mark === "point" ? digits.replace(/[^\d.]/g, "") : digits.replace(/[^\d,]/g, "").replace(",", ".");
    return (bracket || innerMinus || trailingMinus || (sign && sign !== "+") ? -1 : 1) * Number(text + exponent);
  };
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    const simple = simpleNumber(cell, mark);
    const value = Number.isNaN(simple) ? parse(cell, i) : simple;
    if (value > LARGEST || value < -LARGEST) {
      throw new InputError(
        `${quoted(cells[i])} is not a usable number with a decimal ${mark}, as the rest of its column has.`,
        "Correct it, or empty the cell so that it counts as a gap.",
        placeOf(sheet, rowOf(i)),
      );
    }
    values[i] = value;
  }
  return { values, mark, doubtful, suffixes };
}
