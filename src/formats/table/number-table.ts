import { InputError, type Place } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { decodeText, readInput } from "../files.js";
import { checkCount, countOf, MAX_CELLS } from "../series/limits.js";
import {
  blankSentinels,
  type DecimalMark,
  detectDecimalMark,
  isNumber,
  parseNumbers,
  simpleNumber,
} from "../series/numbers.js";
import { type Cells, filled, isBlank, placeOf, sampleOf, type TextSheet } from "../series/sheet.js";
import { detectTable, isSummary, isUnitRow, withPlainBrackets } from "../series/table.js";
import { clockSeconds, isClock } from "./clock-seconds.js";
import { forEachRow, openCsv, sheetOf } from "./csv.js";

export interface NumberColumn {
  /** Its position in the file, from 0. */
  readonly index: number;
  /** The header's cell, and the same without its unit. Both are empty where there is none. */
  readonly title: string;
  readonly name: string;
  /** From brackets in the header, from a row of units, or from behind the numbers. */
  readonly unit: string;
  readonly content: "numbers" | "clock" | "text" | "nothing";
  /** NaN where a cell holds no number. A clock gives seconds from its earliest time. */
  readonly values: Float64Array;
  /** Describes a cell that gave NaN, for a message. */
  describe(row: number): string;
}

export interface NumberTable {
  readonly columns: readonly NumberColumn[];
  readonly rows: number;
  readonly header: Place;
  /** The rows above the data that are not blank. */
  readonly headerRows: readonly Cells[];
  placeOf(row: number): Place;
}

export interface NumberTableOptions {
  readonly maxBytes: number;
  readonly maxRows: number;
  /** For a table whose header may be numbers: its row, and which rows are data and not notes. */
  readonly shape?: { headerOf(sheet: TextSheet): number; isData(cells: Cells): boolean };
  readonly encoding?: string;
}

const MAX_COLUMNS = 50_000;
const MAX_LINE_LENGTH = 2_000_000;
/** The layout is detected once this many consecutive rows have a number and the same width. */
const ROWS_TO_DETECT = 60;

function hasValues(cells: Cells): boolean {
  const present = cells.filter((cell) => cell.trim());
  const isValue = (cell: string): boolean => isClock(cell) || isNumber(cell);
  return (
    present.length > 1 && (isValue(present[0]) || present.filter(isValue).length >= Math.max(2, present.length / 2))
  );
}

/** Collects a table's rows into columns. Simple numbers are converted at once, and other cells kept until the end. */
class ColumnCollector {
  private readonly header: number;
  private readonly titles: Cells;
  private readonly units: Cells;
  private readonly firstRow: number;
  private readonly mark?: DecimalMark;
  private readonly values: Float64Array[];
  private readonly others: { indices: number[]; cells: string[] }[];
  /** The sheet's row for each collected one. Those from `count` on are notes below the data. */
  private readonly rows: number[] = [];
  private count = 0;
  private overlong = Infinity;

  /** `top` holds the first rows of a file of `lines` lines. */
  constructor(
    private readonly top: TextSheet,
    private readonly kind: NumberTableOptions,
    lines: number,
  ) {
    const { rows, file } = top;
    const found = kind.shape ? undefined : detectTable(top);
    this.header = kind.shape?.headerOf(top) ?? (found && filled(rows[found.header] ?? []) > 1 ? found.header : -1);
    this.titles = rows[this.header] ?? [];
    const below = rows.findIndex((cells, row) => row > this.header && !isBlank(cells));
    this.units = this.header >= 0 && below >= 0 && isUnitRow(rows[below]) ? rows[below].map(withPlainBrackets) : [];
    this.firstRow = Math.max(found?.firstRow ?? 0, (this.units.length > 0 ? below : this.header) + 1);
    const width = this.titles.length || (rows[this.firstRow]?.length ?? 0);
    checkCount(width, MAX_COLUMNS, "columns", { file });
    checkCount((lines - this.firstRow - ROWS_TO_DETECT) * width, MAX_CELLS, "cells", { file });
    this.mark = detectDecimalMark(this.sample()) ?? (top.delimiter === "," ? "point" : undefined);
    this.values = Array.from({ length: width }, () => new Float64Array(Math.max(0, lines - this.firstRow)));
    this.others = this.values.map(() => ({ indices: [], cells: [] }));
    for (const [row, cells] of rows.entries()) if (row >= this.firstRow) this.add(cells, row);
  }

  private sample(): string[] {
    return this.top.rows.slice(this.firstRow, this.firstRow + ROWS_TO_DETECT).flatMap((cells) => sampleOf(cells, 50));
  }

  /** Blank rows, totals, repeated headers and comments. */
  private isSkipped(cells: Cells): boolean {
    const isHeader = cells.length === this.titles.length && cells.every((cell, k) => cell === this.titles[k]);
    return (
      isHeader ||
      isBlank(cells) ||
      isSummary(cells) ||
      (/^\s*(#(?![A-Z])|%|\/\/)/.test(cells[0]) && filled(cells) === 1)
    );
  }

  add(cells: Cells, row: number): void {
    const { values, others, mark } = this;
    if (Number.isNaN(simpleNumber(cells[0], mark)) && this.isSkipped(cells)) return;
    const i = this.rows.push(row) - 1;
    let numbers = 0;
    for (let k = 0; k < values.length; k++) {
      const cell = cells[k] ?? "";
      const value = simpleNumber(cell, mark);
      values[k][i] = value;
      if (!Number.isNaN(value)) numbers++;
      else if (cell.trim()) {
        others[k].indices.push(i);
        others[k].cells.push(cell);
      }
    }
    if (cells.length > values.length && !isBlank(cells.slice(values.length)))
      this.overlong = Math.min(this.overlong, i);
    if ((numbers > 1 && 2 * numbers >= cells.length) || (this.kind.shape?.isData ?? hasValues)(cells))
      this.count = i + 1;
  }

  private placeOf(i: number): Place {
    return placeOf(this.top, this.rows[i]);
  }

  private column(k: number): NumberColumn {
    // NumPy and MATLAB write the header as a comment.
    const title = (this.titles[k] ?? "").trim().replace(/^[#%]\s*(?=\w)/, k === 0 ? "" : "$&");
    const [, name = title, written = this.units[k] ?? ""] =
      /^(.{1,200}?) ?[([]([^()[\]]{1,16})[)\]]$/.exec(withPlainBrackets(title)) ?? [];
    let unit = written
      .replace(/[()[\]]/g, "")
      .trim()
      .replace(/^-$/, "");
    const values = this.values[k].subarray(0, this.count);
    const indices = this.others[k].indices.filter((i) => i < this.count);
    const cells = this.others[k].cells.slice(0, indices.length);
    const content = contentOf(values, cells);
    const describe = (i: number): string => (indices.includes(i) ? quoted(cells[indices.indexOf(i)]) : "nothing");
    if (content !== "numbers") values.fill(Number.NaN);
    if (content === "clock") for (const [j, seconds] of clockSeconds(cells).entries()) values[indices[j]] = seconds;
    if (content === "numbers" && cells.length > 0) {
      // The column's simple numbers are evidence for its decimal mark.
      const mark = values.some((value) => value % 1) ? this.mark : undefined;
      const evidence = values.find((value) => value >= 100 && value < 1000)?.toString() ?? "";
      const source = { sheet: this.top, cells: [...cells, evidence], rowOf: (j: number) => this.rows[indices[j]] };
      const parsed = parseNumbers({ ...source, neighbours: () => this.sample(), dottedDates: false }, mark);
      indices.forEach((i, j) => {
        const suffix = parsed.suffixes[j];
        const isPercent = suffix === "%" && unit !== "%";
        values[i] = parsed.values[j] / (isPercent ? 100 : 1);
        if (suffix === undefined || isPercent) return;
        unit ||= suffix;
        if (suffix.toLowerCase() === unit.toLowerCase()) return;
        const problem = `${quoted(cells[j])} is in another unit than its column, which is in ${unit}.`;
        throw new InputError(problem, "Convert it.", this.placeOf(i));
      });
    }
    blankSentinels(values);
    return { index: k, title, name, unit, content, values, describe };
  }

  table(): NumberTable {
    checkCount(this.count, this.kind.maxRows, "rows", { file: this.top.file });
    if (this.overlong < this.count) {
      const remedy = "Name every column; with decimal commas, separate the cells by semicolons.";
      throw new InputError("This row has more cells than the table has columns.", remedy, this.placeOf(this.overlong));
    }
    const columns = this.values.map((_, k) => this.column(k));
    return {
      columns,
      rows: this.count,
      header: placeOf(this.top, Math.max(0, this.header)),
      headerRows: this.top.rows.slice(0, this.firstRow).filter((cells) => !isBlank(cells)),
      placeOf: (i) => this.placeOf(i),
    };
  }
}

/** What most cells with a digit hold, given a column's simple numbers and its other cells. */
function contentOf(values: Float64Array, others: Cells): NumberColumn["content"] {
  if (others.length === 0) return values.some(Number.isFinite) ? "numbers" : "nothing";
  const simple = values.reduce((count, value) => count + Number(Number.isFinite(value)), 0);
  const withDigits = others.filter((cell) => /\d/.test(cell));
  const sample = sampleOf(withDigits, 20);
  const count = (test: (cell: string) => boolean): number =>
    (sample.filter(test).length * withDigits.length) / (sample.length || 1);
  const half = Math.max(1, simple + withDigits.length) / 2;
  return simple + count(isNumber) >= half ? "numbers" : count(isClock) >= half ? "clock" : "text";
}

/** Reads a CSV file of numbers under one header, with or without a row of units, titles above and notes below. */
export async function readNumberTable(file: string, kind: NumberTableOptions): Promise<NumberTable> {
  let csv = openCsv(decodeText(await readInput(file, kind.maxBytes), kind.encoding, file), file, MAX_LINE_LENGTH);
  // Under a header such as `2,3` the comma separates two columns, though `1,1` below it could be one number.
  if (!csv.delimiter && /^ *-?\d.*/m.exec(csv.text)?.[0].includes(",")) csv = { ...csv, delimiter: "," };
  const lines = countOf("\n", csv.text) + 1;
  checkCount(lines - ROWS_TO_DETECT, kind.maxRows, "rows", { file });
  const top: Cells[] = [];
  const start = (): ColumnCollector => new ColumnCollector(sheetOf(csv, top), kind, lines);
  let collector: ColumnCollector | undefined;
  let alike = 0;
  forEachRow(csv, (cells, row) => {
    if (collector) return collector.add(cells, row);
    if (!isBlank(cells)) alike = cells.some(isNumber) && cells.length === top.findLast(filled)?.length ? alike + 1 : 0;
    top.push(cells);
    if (alike === ROWS_TO_DETECT || top.length === 100 * ROWS_TO_DETECT) collector = start();
  });
  return (collector ?? start()).table();
}
