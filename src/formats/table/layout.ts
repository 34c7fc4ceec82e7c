import { isNumber } from "../series/numbers.js";
import { type Sheet, sampleOf } from "../series/sheet.js";
import { isClock } from "./clock-seconds.js";

export type Cells = readonly string[];

/** What most cells of a column hold. */
export type Content = "numbers" | "clock" | "text" | "nothing";

/** How one kind of table is told from the titles above it and the notes below. */
export interface TableShape {
  /** The row of names, or −1 for none. */
  headerOf(sheet: Sheet): number;
  isData(cells: Cells): boolean;
}

/** Where the table stands in a sheet. */
export interface Layout {
  readonly header: number;
  readonly titles: Cells;
  readonly units: Cells;
  /** The rows of data. */
  readonly body: readonly number[];
  readonly width: number;
}

const UNIT =
  /^[([]?(|[mkMµμun]?(s|S|V|A|W|var|VA|Hz)|\w*sec\w*|p\.?u\.?|deg\w*\.?|rad\w*|rad\/s|dB|°|%|-|\S{0,10}:ss\S*)[)\]]?$/i;
const SUMMARY = /^\s*(grand )?(total|sum|mean|average|avg|max(imum)?|min(imum)?)\b\D*$/i;

export const filled = (cells: Cells): number => cells.reduce((count, cell) => count + (cell.trim() ? 1 : 0), 0);
export const isSummary = (label: string): boolean => SUMMARY.test(label);
const isValue = (cell: string): boolean => isNumber(cell) || isClock(cell);
const isUnitRow = (cells: Cells): boolean => cells.every((cell) => cell.length < 30 && UNIT.test(cell.trim()));

function nextFilled(rows: readonly Cells[], row: number): number {
  let next = row + 1;
  while (next < rows.length && filled(rows[next]) === 0) next++;
  return next;
}

function isData(cells: Cells): boolean {
  const present = cells.filter((cell) => cell.trim());
  return (
    present.length > 1 && (isValue(present[0]) || present.filter(isValue).length >= Math.max(2, present.length / 2))
  );
}

/** Two or more columns of numbers, under names that are not numbers or under none. */
export const NAMED_COLUMNS: TableShape = {
  isData,
  headerOf({ rows }: Sheet): number {
    // A line of settings may look like data, but the header that follows it does not.
    const first = rows.findIndex((cells, row) => isData(cells) && rows[nextFilled(rows, row)]?.some(isValue));
    if (first < 0) return -1;
    const named = (below: number): number => rows.findLastIndex((cells, row) => row < below && filled(cells) > 1);
    const nearest = named(first);
    if (nearest >= 0) return isUnitRow(rows[nearest]) && named(nearest) >= 0 ? named(nearest) : nearest;
    // Channels may go by numbers, as in `time,1,2`.
    return /^\s*\p{L}\D*$/u.test(rows[first][0]) && isValue(rows[nextFilled(rows, first)][0]) ? first : -1;
  },
};

export function layoutOf(sheet: Sheet, shape: TableShape): Layout {
  const { rows } = sheet;
  const header = shape.headerOf(sheet);
  const titles = rows[header] ?? [];
  const below = nextFilled(rows, header);
  const units = header >= 0 && rows[below] && isUnitRow(rows[below]) ? rows[below] : [];
  const isHeader = (cells: Cells): boolean =>
    /\p{L}/u.test(cells[0]) && cells.length === titles.length && cells.every((cell, k) => cell === titles[k]);
  const isRemark = (cells: Cells): boolean => filled(cells) === 1 && /^\s*(#(?![A-Z])|%|\/\/)/.test(cells[0]);
  const first = header < 0 ? rows.findIndex(shape.isData) : units.length > 0 ? below + 1 : below;
  const last = rows.findLastIndex((cells) => shape.isData(cells) && !isSummary(cells[0]));
  const body: number[] = [];
  for (let row = Math.max(0, first); row <= last; row++) {
    const cells = rows[row];
    if (cells.some((cell) => cell.trim()) && !isSummary(cells[0]) && !isHeader(cells) && !isRemark(cells))
      body.push(row);
  }
  return { header, titles, units, body, width: titles.length || (rows[body[0]]?.length ?? 0) };
}

export function contentOf(cells: Cells): Content {
  const withDigits = cells.filter((cell) => /\d/.test(cell));
  if (withDigits.length === 0) return cells.some((cell) => cell.trim()) ? "text" : "nothing";
  const sample = sampleOf(withDigits, 20);
  const isMost = (test: (cell: string) => boolean): boolean => 2 * sample.filter(test).length >= sample.length;
  return isMost(isNumber) ? "numbers" : isMost(isClock) ? "clock" : "text";
}
