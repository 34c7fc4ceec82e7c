import { InputError, type Place } from "../../core/errors.js";
import { checkCount, MAX_COLUMNS } from "./limits.js";
import { isNumber } from "./numbers.js";
import { type Cells, filled, isBlank, placeOf, sampleOf, type TextSheet } from "./sheet.js";
import { type ParsedStamp, stampParser } from "./stamps.js";
import { unitAlone } from "./units.js";
import { plain, TIME_TITLE } from "./words.js";

export type CellKind = "empty" | "number" | "datetime" | "date" | "time" | "text";

export interface SheetColumn {
  readonly index: number;
  /** What most of its cells hold. */
  readonly kind: CellKind;
  /** Its header, or empty. */
  readonly name: string;
  /** The header normalised by `plain`. */
  readonly words: string;
  /** Its cells in the other header rows, such as a unit under the name or a meter's number over it. */
  readonly captions: readonly string[];
}

/** The block of data in a sheet, detected from the contents of its cells. */
export interface SheetTable {
  readonly sheet: TextSheet;
  readonly columns: readonly SheetColumn[];
  /** The row of column names, or -1. */
  readonly header: number;
  readonly firstRow: number;
  /** Data rows sampled from the whole block. */
  readonly sample: readonly Cells[];
  stampOf(cell: string | undefined): ParsedStamp;
}

const MAX_HEADER_ROWS = 12;
const LONGEST_NAME = 300;
/** Markers of a missing value. */
const NO_VALUE = /^\s*(-?(nan|inf(inity)?)|n\/?a|n\.a\.|null|none|missing|error|-+|#[\w/]+[!?]?|#+)\s*$/i;

const UNIT =
  /^[([]?(|[mkMµμun]?(s|S|V|A|W|var|VA|Hz)|\w*sec\w*|p\.?u\.?|deg\w*\.?|rad\w*|rad\/s|dB|°|%|-|\S{0,10}:ss\S*)[)\]]?$/i;
const SUMMARY = /^\s*(grand )?(total|sum|mean|average|avg|max(imum)?|min(imum)?)\b\D*$/i;

/** A heading with its unit in plain brackets, where a Chinese or Japanese keyboard gave full-width ones. */
export const withPlainBrackets = (heading: string): string =>
  heading.replace(/[（［【]([a-zµμΩ°%./ -]{1,16})[）］】]\s*$/i, "($1)");

export const isUnitRow = (row: Cells): boolean =>
  row.every((cell) => cell.length < 30 && UNIT.test(withPlainBrackets(cell).trim()));
export const isSummary = (row: Cells): boolean => SUMMARY.test(row[0] ?? "");

function isStampKind(kind: CellKind): boolean {
  return kind === "datetime" || kind === "date" || kind === "time";
}

/** The mode; in a tie, the first item to reach the count. */
export function mostCommon<T>(items: Iterable<T>): T | undefined {
  const counts = new Map<T, number>();
  let best: T | undefined;
  let most = 0;
  for (const item of items) {
    const count = (counts.get(item) ?? 0) + 1;
    counts.set(item, count);
    if (count > most) [best, most] = [item, count];
  }
  return best;
}

function kindOf(cell: string | undefined, stampOf: SheetTable["stampOf"]): CellKind {
  if (!cell?.trim()) return "empty";
  if (isNumber(cell) && !/\d\s?([ap]m|h)\s*$/i.test(cell)) return "number";
  const { date, time } = stampOf(cell);
  if (date) return time ? "datetime" : "date";
  return time ? "time" : "text";
}

/** The kinds of the columns, from the rows that look most like data. */
function inferColumnKinds(
  rows: readonly Cells[],
  stampOf: SheetTable["stampOf"],
): { kinds: CellKind[]; sample: Cells[] } {
  // A date may be written only in the first row of its day.
  const opensDay = (row: Cells): boolean =>
    [row[0], row[1]].map((cell) => kindOf(cell, stampOf)).join() === "date,time" && row.some(isNumber);
  const seen = [...new Set([...rows.slice(0, 20).filter(opensDay).slice(0, 1), ...sampleOf(rows, 80)])]
    .map((row) => ({ row, kinds: row.slice(0, MAX_COLUMNS).map((cell) => kindOf(cell, stampOf)) }))
    .filter(({ kinds }) => kinds.some((kind) => kind === "number" || isStampKind(kind)));
  const stamped = seen.filter(({ kinds }) => kinds.some(isStampKind));
  const full = stamped.filter(({ kinds }) => kinds.includes("number"));
  const data = [full, stamped].find((some) => some.length >= Math.max(2, seen.length / 5)) ?? seen;
  const width = Math.max(0, ...data.map(({ kinds }) => kinds.length));
  const kinds = Array.from({ length: width }, (_, index): CellKind => {
    const cells = data.map(({ kinds }) => kinds[index]).filter((kind) => kind && kind !== "empty");
    if (cells.filter((kind) => kind === "number").length > cells.length / 4) return "number";
    const kind = mostCommon(cells) ?? "empty";
    return kind === "date" && cells.filter((other) => other === "datetime").length > 1 ? "datetime" : kind;
  });
  return { kinds, sample: data.map(({ row }) => row) };
}

/** The header row above `firstRow`, or -1. A row of units may lie between it and the data. */
function headerRow(rows: readonly Cells[], firstRow: number, kinds: readonly CellKind[]): number {
  const valueColumns = kinds.flatMap((kind, index) => (kind === "number" ? [index] : []));
  const candidates: number[] = [];
  for (let row = firstRow - 1; row >= Math.max(0, firstRow - MAX_HEADER_ROWS); row--) {
    const named = valueColumns.filter((index) => rows[row][index]?.trim());
    if (named.length >= Math.max(1, valueColumns.length / 2)) candidates.push(row);
  }
  const hasUnits = (row: number): boolean => valueColumns.some((index) => unitAlone(rows[row][index] ?? ""));
  const namesTime = (row: number): boolean =>
    kinds.some((kind, index) => isStampKind(kind) && /^[^([]{3}/.test(rows[row][index]?.trim() ?? ""));
  const [nearest = -1, next] = candidates;
  const titlesTime = (row: number): boolean =>
    kinds.some((kind, index) => isStampKind(kind) && TIME_TITLE.test(plain(rows[row][index] ?? "")));
  const hasTextNames = (row: number): boolean => valueColumns.every((index) => !/^\s*\d/.test(rows[row][index] ?? ""));
  if (next !== undefined && !titlesTime(nearest) && hasTextNames(nearest)) {
    const titled = candidates.slice(1, 3).find((row) => nearest - row <= 2 && titlesTime(row) && hasTextNames(row));
    if (titled !== undefined) return titled;
  }
  const isUnits =
    next !== undefined && (isUnitRow(rows[nearest]) || (hasUnits(nearest) && !namesTime(nearest) && !hasUnits(next)));
  return isUnits && rows[next].length >= kinds.length ? next : nearest;
}

/** Finds the header and the first row of data in any table, or nothing if there are no rows of numbers. */
export function detectTable(sheet: TextSheet): SheetTable | undefined {
  const { rows } = sheet;
  const stampOf = stampParser();
  const { kinds, sample } = inferColumnKinds(rows, stampOf);
  const stamps = kinds.flatMap((kind, index) => (isStampKind(kind) ? [index] : []));
  const numbers = kinds.flatMap((kind, index) => (kind === "number" ? [index] : []));
  const hasStamps = (row: Cells): boolean =>
    stamps.filter((index) => isStampKind(kindOf(row[index], stampOf))).length > stamps.length / 2;
  const isData = (row: Cells): boolean => {
    const count = numbers.filter((index) => isNumber(row[index])).length;
    if (stamps.length > 0) return count > 0 && hasStamps(row);
    return count > numbers.length / 2 && numbers.every((index) => isNumber(row[index]) || !row[index]?.trim());
  };
  // A line of settings may look like data, but the header that follows it does not.
  const isHeader = (row: Cells = []): boolean =>
    numbers.every((index) => /^\W*\p{L}/u.test(row[index] ?? "") && !NO_VALUE.test(row[index])) &&
    !hasStamps(row) &&
    !isSummary(row);
  let firstRow = rows.findIndex(
    (row, i) => isData(row) && !(isHeader(rows[i + 1]) && rows.slice(i + 2, i + 5).some(isData)),
  );
  if (firstRow < 0) return undefined;
  // The first rows may lack values. Without timestamps they must be kept, since position gives the time.
  const isGap = (row: Cells, above: Cells = []): boolean => {
    if (stamps.length > 0) return hasStamps(row);
    const cells = numbers.map((index) => row[index] ?? "").filter((cell) => cell.trim());
    const others = cells.filter((cell) => !isNumber(cell));
    const isUnderHeader = others.length < cells.length && filled(above) >= Math.max(2, filled(row));
    if (isUnderHeader && numbers[0] === 0 && isNumber(row[0])) return true;
    const isMalformed = (cell: string): boolean =>
      (isUnderHeader || others.length < cells.length / 3) && /\d/.test(cell);
    return cells.length > 0 && others.every((cell) => NO_VALUE.test(cell) || isMalformed(cell));
  };
  for (let row = firstRow - 1; row >= 0 && (isBlank(rows[row]) || isGap(rows[row], rows[row - 1])); row--) {
    if (!isBlank(rows[row])) firstRow = row;
  }

  const header = headerRow(rows, firstRow, kinds);
  const names = rows[header] ?? [];
  const above = rows.slice(Math.max(0, firstRow - MAX_HEADER_ROWS), firstRow).filter((row) => row !== names);
  const width = Math.min(MAX_COLUMNS, Math.max(kinds.length, names.length));
  const columns = Array.from({ length: width }, (_, index): SheetColumn => {
    const name = (names[index] ?? "")
      .slice(0, LONGEST_NAME)
      .replace(/\s+/g, " ")
      .replace(/^[ "]+|[ "]+$/g, "");
    const captions = above.flatMap((row) => row[index]?.trim().slice(0, LONGEST_NAME) || []).reverse();
    return { index, kind: kinds[index] ?? "empty", name, words: plain(name), captions };
  });
  return { sheet, columns, header, firstRow, sample: sample.filter((row) => row !== names), stampOf };
}

/** The table of a meter file. */
export function findTable(sheet: TextSheet): SheetTable {
  const { file } = sheet;
  const table = detectTable(sheet);
  if (!table) {
    const remedy =
      "Give interval data as XLSX, NEM12, Green Button, or CSV separated by commas, semicolons, tabs or bars.";
    throw new InputError("The file has no rows of numbers that can be read.", remedy, { file });
  }
  for (const row of table.sample)
    checkCount(row.findLastIndex((cell) => cell.trim()) + 1, MAX_COLUMNS, "columns", { file });
  return table;
}

/** Refuses a row in which an unquoted comma inside a number has shifted the cells. */
export function checkWidths({ sheet, columns }: SheetTable, rows: Int32Array): void {
  const width = columns.findLastIndex(({ name }) => name !== "") + 1;
  if (sheet.delimiter !== "," || width === 0) return;
  const overflows = (row: number): boolean =>
    sheet.rows[row].length > width && /^\d[\d.]*$/.test(sheet.rows[row][width]);
  const row = rows.find(overflows);
  if (row === undefined) return;
  throw new InputError(
    "This row has more cells than the header, as when commas are both the delimiter and the decimal mark.",
    "Save the file with semicolons between the cells, or name every column.",
    placeOf(sheet, row),
  );
}

export const headerPlace = ({ sheet, firstRow }: SheetTable): Place => placeOf(sheet, Math.max(0, firstRow - 1));

/** For each label above the data that matches `pattern`: the label, the cell beside it and the cell under it. */
export function fieldsAbove({ sheet, firstRow }: SheetTable, pattern: RegExp, skipRow = -1): string[][] {
  const top = sheet.rows.slice(0, Math.min(firstRow, 60));
  return top.flatMap((cells, row) =>
    cells
      .slice(0, row === skipRow ? 0 : 50)
      .flatMap((cell, k) =>
        pattern.test(plain(cell.slice(0, 200)))
          ? [[cell.slice(0, 300), cells[k + 1] ?? "", top[row + 1]?.[k] ?? ""]]
          : [],
      ),
  );
}

/** The text above the data. */
export function preamble({ sheet, firstRow }: SheetTable): string[] {
  return sheet.rows.slice(0, Math.min(firstRow, 60)).map((row) => row.join(" ").slice(0, 2000).trim());
}
