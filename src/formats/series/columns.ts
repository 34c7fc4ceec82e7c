import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { isNumber } from "./numbers.js";
import type { SeriesRequest } from "./records.js";
import { quotedList } from "./sheet.js";
import { headerPlace, type SheetColumn, type SheetTable } from "./table.js";
import { unitAlone, unitIn } from "./units.js";
import * as words from "./words.js";

export function titleOf({ name, index }: SheetColumn): string {
  return name || `column ${index + 1}`;
}

function comparisonKey(text: string): string {
  return words.plain(text).replaceAll(" ", "");
}

/** Whether `part` is in `text` without splitting a number: `pv1` is no part of `pv10`. */
function hasPart(text: string, part: string): boolean {
  const splitsNumber = (at: number): boolean => /^\d\d$/.test(text.slice(at - 1, at + 1));
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1))
    if (!splitsNumber(at) && !splitsNumber(at + part.length)) return true;
  return false;
}

/** The items that `wanted` names, by the strictest of several comparisons that finds any. */
export function matching<T>(items: readonly T[], namesOf: (item: T) => readonly string[], wanted: string): T[] {
  const key = comparisonKey(wanted);
  const ascii = (text: string): string => comparisonKey(text.replace(/[^ -~]/g, ""));
  const comparisons: ((name: string) => boolean)[] = [
    (name) => name === wanted.trim(),
    (name) => key !== "" && comparisonKey(name) === key,
    (name) => key !== "" && comparisonKey(name.replace(/[([（].*/, "")) === key,
    (name) => key !== "" && ` ${words.plain(name)} `.includes(` ${words.plain(wanted)} `),
    (name) => /\D/.test(key) && hasPart(comparisonKey(name), key),
    // A header in another encoding keeps only its ASCII letters.
    (name) => name.includes("\uFFFD") && /[^ -~]/.test(wanted) && ascii(name) === ascii(wanted),
  ];
  for (const matches of comparisons) {
    const found = items.filter((item) => namesOf(item).some(matches));
    if (found.length > 0) return found;
  }
  return [];
}

function countsRows({ sheet, firstRow }: SheetTable, { index }: SheetColumn): boolean {
  const values = sheet.rows.slice(firstRow, firstRow + 20).map((row) => Number(row[index] || Number.NaN));
  return (
    values[0] <= 1 && values.filter((value, i) => value === values[0] + i).length >= Math.max(3, values.length - 2)
  );
}

/** The candidates when no column is named: the numeric ones that fit the quantity and the unit. */
function likelyColumns({ table, options: { unit }, quantity }: SeriesRequest, numeric: SheetColumn[]): SheetColumn[] {
  const unitOf = (column: SheetColumn): ReturnType<typeof unitIn> =>
    unitIn(column.name) ?? unitAlone(column.captions[0] ?? "");
  const isLabel = (column: SheetColumn): boolean =>
    [words.IDENTIFIER, words.METADATA, words.MULTIPLIER].some((pattern) => pattern.test(column.words));
  const given = unit === undefined ? undefined : unitIn(unit);
  const tests: ((column: SheetColumn) => boolean)[] = [
    (column) => unitOf(column) !== undefined || !(isLabel(column) || countsRows(table, column)),
    (column) => (unitOf(column)?.quantity ?? quantity) === quantity,
    (column) => quantity === "temperature" || !/\btemp/.test(column.words),
    (column) => quantity !== "temperature" || !words.OTHER_WEATHER.test(column.words),
    (column) => quantity === "price" || !/cost|price|kosten|preis|\b(eur|usd|gbp)\b|电费/.test(column.words),
  ];
  const narrow = (columns: SheetColumn[], test: (column: SheetColumn) => boolean): SheetColumn[] =>
    columns.some(test) ? columns.filter(test) : columns;
  const left = tests.reduce(narrow, numeric);
  const [only, ...alternatives] = narrow(left, (column) => given !== undefined && unitOf(column)?.name === given.name);
  if (alternatives.length === 0 && left.every(unitOf)) return only ? [only] : [];
  const drawn = left.filter((column) => !words.NOT_IMPORT.test(column.words) && !words.NET.test(column.words));
  return quantity === "power" && drawn.length === 1 && words.IMPORT.test(drawn[0].words) ? drawn : left;
}

/** Columns with one name may be one series at several resolutions. The finest shows the peak best. */
function finestOf({ sample }: SheetTable, columns: SheetColumn[]): SheetColumn[] {
  if (columns.length < 2 || columns.some(({ name }) => name !== columns[0].name)) return columns;
  const counts = columns.map(({ index }) => sample.filter((row) => isNumber(row[index])).length);
  return columns.filter((_, i) => counts[i] > 0.7 * Math.max(...counts));
}

export interface ColumnChoice {
  readonly column: SheetColumn;
  /** `column` named no header, so it may name a channel in the rows. */
  readonly unmatched?: string;
  /** The column was chosen automatically among several. */
  readonly guessed: boolean;
}

export function unknownColumn(table: SheetTable, wanted: string): InputError {
  const names = table.columns.filter(({ kind }) => kind === "number").map(titleOf);
  const remedy = `Give \`column\` as one of ${quotedList(names)}.`;
  return new InputError(`There is no column ${quoted(wanted)}.`, remedy, headerPlace(table));
}

/** For a load, a column named as consumption is preferred. */
export function chooseColumn(request: SeriesRequest): ColumnChoice {
  const { table, records, options, quantity, isLoad } = request;
  const { sheet, columns } = table;
  const wanted = options.column;
  if (records.cells) return { column: columns[records.cells[0]], unmatched: wanted, guessed: false };
  const free = columns.filter(({ index }) => !records.timeColumns.has(index));
  const hasNumbers = ({ kind, index }: SheetColumn): boolean =>
    kind === "number" || records.rows.some((row) => isNumber(sheet.rows[row][index]));
  const numeric = free.filter(({ kind }) => kind === "number");
  let found: SheetColumn[] = [];
  if (wanted !== undefined) {
    found = matching(free, ({ name }) => [name], wanted);
    const inFull = ({ name, captions }: SheetColumn): string[] =>
      captions.flatMap((c) => [c, `${name} ${c}`, `${c} ${name}`]);
    if (found.length === 0) found = matching(numeric, inFull, wanted);
    if (found.length === 0 && /^\d+$/.test(wanted)) found = free.filter(({ index }) => index + 1 === Number(wanted));
    if (found.length > 1 && found.some(hasNumbers)) found = found.filter(hasNumbers);
    if (found.length > 1 && options.unit !== undefined) found = likelyColumns(request, found);
  }
  const isNamed = found.length > 0;
  if (!isNamed) found = likelyColumns(request, numeric);
  if (!isNamed && !isLoad && quantity === "power" && numeric.length > 1 && words.IMPORT.test(found[0].words))
    found = numeric;
  found = finestOf(table, found);
  if (found.length === 1)
    return { column: found[0], unmatched: isNamed ? undefined : wanted, guessed: !isNamed && numeric.length > 1 };
  if (wanted !== undefined && !isNamed) throw unknownColumn(table, wanted);
  const place = headerPlace(table);
  if (found.length === 0)
    throw new InputError("The file has times but no column of numbers.", "Check the file.", place);
  throw new InputError(
    `Several columns could be the series: ${quotedList(found.map(titleOf))}.`,
    `Name one with \`column\`, give its position, such as ${found[0].index + 1}, or add them up, as in "${found[0].index + 1} + ${found[1].index + 1}".`,
    place,
  );
}
