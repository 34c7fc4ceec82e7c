import { createRequire } from "node:module";
import { InputError } from "../../core/errors.js";
import { checkCells, checkCount, countOf } from "../series/limits.js";
import { sampleOf, type TextSheet } from "../series/sheet.js";

// Importing a CommonJS module makes Node scan its source first, which takes longer than parsing a year of rows.
const Papa = createRequire(import.meta.url)("papaparse") as typeof import("papaparse");

/** CSV text with line feeds only. A file of one column has no delimiter. */
export interface CsvText {
  readonly file: string;
  readonly text: string;
  readonly delimiter: string;
}

/** A comma is the last choice, because it also marks decimals and thousands. */
function delimiterOf(text: string): string {
  const middle = text.length > 40_000 ? text.slice(text.length / 2, text.length / 2 + 20_000) : text;
  const hasNumbers = /\d/.test(middle);
  const lines = sampleOf(middle.split("\n"), 60)
    .filter((line) => (hasNumbers ? /\d/ : /\S/).test(line))
    .map((line) => line.replace(/"[^"]*"/g, "q"))
    // Some exports pad cells with a tab, so that spreadsheets keep them as text.
    .map((line) => line.replace(/\t(?=,)|(?<=,)\t|^\t|\t$/g, ""));
  const share = (pattern: RegExp): number => lines.filter((line) => pattern.test(line)).length / lines.length;
  const [best] = ["\t", ";", "|"]
    .map((delimiter) => ({ delimiter, share: share(new RegExp(`[${delimiter}]`)) }))
    .sort((a, b) => b.share - a.share);
  if (best.share > 0.5 || (best.share > 0 && best.share >= share(/,/))) return best.delimiter;
  if (share(/^\s*-?[\d.]+(,\d+)?\s*$|^\s*-?\d{1,3}(,\d{3})+\.\d+\s*$/) < 0.9 || share(/,/) === 0) return ",";
  // One column with commas in its numbers, unless the header or a running count shows that there are two.
  const top = text.trimStart().split("\n", 6);
  const counts = top.slice(2).every((line, i) => Number.parseInt(line, 10) === Number.parseInt(top[i + 1], 10) + 1);
  return counts || /\p{L}.*,|,.*\p{L}/u.test(top[0].slice(0, 300)) ? "," : "";
}

/** Normalises line ends, drops the empty rows that a spreadsheet saves under the data, and detects the delimiter. */
export function openCsv(source: string, file: string, maxLineLength: number): CsvText {
  const all = source.includes("\r") ? source.replace(/\r+\n?/g, "\n") : source;
  let end = all.length;
  while (end > 0 && ",;\t\n \0".includes(all[end - 1])) end--;
  const text = all.slice(0, all.indexOf("\n", end) + 1 || undefined);
  for (let start = 0; start + maxLineLength < text.length; ) {
    const next = text.lastIndexOf("\n", start + maxLineLength) + 1;
    if (next <= start) checkCount(Infinity, maxLineLength, "characters on one line", { file });
    start = next;
  }
  return { file, text, delimiter: delimiterOf(text) };
}

/** The line on which a row begins. Quoted cells may span lines. */
export function lineOfRow({ text, delimiter }: CsvText, row: number): number {
  if (row <= 0 || !text.includes('"')) return row + 1;
  const { data } = Papa.parse<string[]>(text, { delimiter: delimiter || ";", newline: "\n", preview: row });
  return data.reduce((line, cells) => line + countOf("\n", cells.join("")), row + 1);
}

/** Parses in chunks, so that a long table need not be held as strings. */
export function forEachRow(csv: CsvText, visit: (cells: string[], row: number) => void): void {
  let count = 0;
  const chunk = ({ data, errors }: import("papaparse").ParseResult<string[]>): void => {
    const broken = [...new Set(errors.map(({ row = 0 }) => row))].find((row) => data[row]?.join().includes("\n"));
    if (broken !== undefined) {
      const place = { file: csv.file, line: lineOfRow(csv, count + broken) };
      throw new InputError("A quotation mark is not closed.", "Close it or remove it.", place);
    }
    for (const cells of data) visit(cells, count++);
  };
  const chunkSize = Math.max(2 ** 16, csv.text.length >> 7);
  // The library's types allow chunks only for files and streams.
  Papa.parse(csv.text, { delimiter: csv.delimiter || ";", newline: "\n", chunkSize, chunk, fastMode: false } as object);
}

export function sheetOf(csv: CsvText, rows: TextSheet["rows"]): TextSheet {
  return { file: csv.file, delimiter: csv.delimiter, rows, assumptions: [], lineOf: (row) => lineOfRow(csv, row) };
}

export function csvSheet(source: string, file: string, maxLineLength: number): TextSheet {
  const csv = openCsv(source, file, maxLineLength);
  // A shorter text cannot reach the limit.
  if (csv.text.length > 5e6) checkCells(countOf("\n", csv.text), countOf(csv.delimiter || ";", csv.text), file);
  const rows: string[][] = [];
  forEachRow(csv, (cells) => rows.push(cells));
  return sheetOf(csv, rows);
}
