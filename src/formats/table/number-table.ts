import { InputError, type Place } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { decodeText, readInput } from "../files.js";
import { checkCount } from "../series/limits.js";
import { isNumber, parseNumbers } from "../series/numbers.js";
import { csvSheet, placeOf, type Sheet } from "../series/sheet.js";
import { clockSeconds } from "./clock-seconds.js";
import { type Content, contentOf, filled, type Layout, layoutOf, NAMED_COLUMNS, type TableShape } from "./layout.js";
import { type Lines, linesOf, notesBelow, TOP_LINES } from "./lines.js";
import { plainRows } from "./plain-rows.js";

export interface NumberColumn {
  /** The header's cell, and the same without its unit. Both are empty where there is none. */
  readonly title: string;
  readonly name: string;
  /** From brackets in the header, from a row of units, or from behind the numbers. */
  readonly unit: string;
  readonly content: Content;
  /** NaN where a cell holds no number. A clock gives seconds from its earliest time. */
  readonly values: Float64Array;
  /** A cell that gave NaN, in words for a message. */
  describe(row: number): string;
}

export interface NumberTable {
  readonly columns: readonly NumberColumn[];
  readonly rows: number;
  readonly header: Place;
  placeOf(row: number): Place;
}

export interface TableKind {
  readonly maxBytes: number;
  readonly maxRows: number;
  readonly shape?: TableShape;
  readonly encoding?: string;
}

const MAX_CELLS = 25_000_000;
const MAX_COLUMNS = 50_000;

function sheetOf(text: string, file: string): Sheet {
  const sheet = csvSheet(text, file);
  // Under a header such as `2,3` the comma parts two columns, though `1,1` below it could be one number.
  const hasList = sheet.delimiter === "" && sheet.rows.find(([cell]) => isNumber(cell))?.[0].includes(",");
  return hasList ? { ...sheet, delimiter: ",", rows: sheet.rows.map(([cell]) => cell.split(",")) } : sheet;
}

function checkSize(file: string, rows: number, columns: number, maxRows: number): void {
  checkCount(rows, maxRows, "rows", { file });
  checkCount(columns, MAX_COLUMNS, "columns", { file });
  checkCount(rows * columns, MAX_CELLS, "cells", { file });
}

function headingOf({ titles, units }: Layout, k: number): Pick<NumberColumn, "title" | "name" | "unit"> {
  // NumPy and MATLAB write the header as a comment.
  const title = (titles[k] ?? "").trim().replace(/^[#%]\s*(?=\w)/, k === 0 ? "" : "$&");
  const [, name = title, unit = units[k] ?? ""] = /^(.{1,200}?) ?[([]([^()[\]]{1,16})[)\]]$/.exec(title) ?? [];
  return {
    title,
    name,
    unit: unit
      .replace(/[()[\]]/g, "")
      .trim()
      .replace(/^-$/, ""),
  };
}

function generalTable(sheet: Sheet, layout: Layout): NumberTable {
  const { rows } = sheet;
  const { body, width } = layout;
  const placeOfRow = (row: number): Place => placeOf(sheet, body[row]);
  const long = body.findIndex((row) => rows[row].length > width && filled(rows[row].slice(width)) > 0);
  if (long >= 0) {
    const remedy = "Name every column; with decimal commas, part the cells by semicolons.";
    throw new InputError("This row has more cells than the table has columns.", remedy, placeOfRow(long));
  }
  let near: string[] | undefined;
  const neighbours = (): string[] => (near ??= body.slice(0, Math.ceil(2000 / width) + 2).flatMap((row) => rows[row]));
  const columns = Array.from({ length: width }, (_, k): NumberColumn => {
    const cells = body.map((row) => rows[row][k] ?? "");
    const [heading, content] = [headingOf(layout, k), contentOf(cells)];
    const describe = (row: number): string => (cells[row].trim() ? quoted(cells[row]) : "nothing");
    if (content !== "numbers") return { ...heading, content, describe, values: otherValues(content, cells) };
    const { values, suffixes } = parseNumbers({ sheet, cells, rowOf: (i) => body[i], neighbours, dottedDates: false });
    let { unit } = heading;
    suffixes.forEach((suffix = "", row) => {
      if (suffix === "%" && unit !== "%") values[row] /= 100;
      else if (!unit) unit = suffix;
      else if (suffix.toLowerCase() !== unit.toLowerCase()) {
        const problem = `${quoted(cells[row])} is in another unit than its column, which is in ${unit}.`;
        throw new InputError(problem, "Convert it.", placeOfRow(row));
      }
    });
    return { ...heading, unit, content, describe, values };
  });
  return { columns, rows: body.length, header: placeOf(sheet, Math.max(0, layout.header)), placeOf: placeOfRow };
}

function otherValues(content: Content, cells: readonly string[], count = cells.length): Float64Array {
  return content === "clock" ? clockSeconds(cells) : new Float64Array(count).fill(Number.NaN);
}

function quickTable({ text, starts, count }: Lines, file: string, kind: Required<TableKind>): NumberTable | undefined {
  const top = sheetOf(text.slice(0, starts[TOP_LINES] - 1).replace(/\r$/, ""), file);
  if (top.rows.length !== TOP_LINES) return undefined;
  const layout = layoutOf(top, kind.shape);
  const { body, width } = layout;
  if (body.length < TOP_LINES / 2) return undefined;
  const delimiter = top.delimiter || ";";
  const rows = count - body[0] - notesBelow(text, delimiter, kind.shape);
  checkSize(file, rows, width, kind.maxRows);
  const contents = Array.from({ length: width }, (_, k) => contentOf(body.map((row) => top.rows[row][k] ?? "")));
  const shown = body
    .slice(-3)
    .flatMap((row) => top.rows[row].filter((_, k) => contents[k] === "numbers"))
    .find((cell) => /^ *-?0[.,]\d|[.,](\d\d?|\d{4,})([eE ]|$)/.test(cell));
  const mark = delimiter === "," ? "." : (shown?.match(/[.,](?=[^.,]*$)/)?.[0] ?? "");
  const found = plainRows(text, starts[body[0]], rows, { delimiter, mark, contents });
  const columns = found?.map((cells, k): NumberColumn => {
    const isNumeric = cells instanceof Float64Array && cells.some(Number.isFinite);
    const values = isNumeric ? cells : otherValues(contents[k], Array.isArray(cells) ? cells : [], rows);
    const describe = (): string => (contents[k] === "numbers" ? "nothing" : "no usable value");
    return { ...headingOf(layout, k), content: isNumeric ? "numbers" : contents[k], values, describe };
  });
  const header = placeOf(top, Math.max(0, layout.header));
  return columns && { columns, rows, header, placeOf: (row) => ({ file, line: body[0] + row + 1 }) };
}

/** Reads a CSV file of numbers under one header, with or without a row of units, titles above and notes below. */
export async function readNumberTable(file: string, given: TableKind): Promise<NumberTable> {
  const kind = { shape: NAMED_COLUMNS, ...given, encoding: given.encoding ?? "utf-8" };
  const lines = linesOf(decodeText(await readInput(file, kind.maxBytes), kind.encoding, file), file);
  if (lines.count > kind.maxRows + TOP_LINES) checkSize(file, lines.count, 1, kind.maxRows);
  const quick = lines.count > TOP_LINES && quickTable(lines, file, kind);
  if (quick) return quick;
  const sheet = sheetOf(lines.text, file);
  const layout = layoutOf(sheet, kind.shape);
  checkSize(file, layout.body.length, layout.width, kind.maxRows);
  return generalTable(sheet, layout);
}
