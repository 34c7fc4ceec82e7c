import { amount } from "../core/text.js";
import type { Chart } from "./chart.js";

/** How a value should strike the reader. It is never the only sign: the words say it too. */
export type Tone = "good" | "warning" | "bad";

export interface Column {
  readonly title: string;
  /** Numbers are set flush right. */
  readonly numeric?: boolean;
}

export interface Row {
  readonly cells: readonly string[];
  readonly tone?: Tone;
}

export interface Table {
  readonly kind: "table";
  readonly caption?: string;
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  /** How many rows are in view at first, and in print. The page's filter and the workbook have them all. */
  readonly shown?: number;
}

/** A table with more rows than this can be sorted and filtered. */
export const LONG_TABLE_ROWS = 15;

export interface Figure {
  readonly label: string;
  readonly value: string;
  readonly note?: string;
}

/** A piece of a report. Every string is plain text, never markup. */
export type Part =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "notice"; readonly tone: Tone; readonly text: string }
  | { readonly kind: "list"; readonly items: readonly string[] }
  | { readonly kind: "figures"; readonly figures: readonly Figure[] }
  | { readonly kind: "chart"; readonly caption: string; readonly chart: Chart }
  | Table;

export interface Section {
  readonly title: string;
  readonly parts: readonly Part[];
}

/** What a study tells its reader, as plain data. The terminal shows `answer` and `summary`; the page shows all. */
export interface Report {
  /** What was studied. */
  readonly title: string;
  /** The kind of study. */
  readonly subject: string;
  /** The result in one sentence. */
  readonly answer: string;
  /** What the answer leaves out. It is shown wherever the answer is, and `reportOf` takes it from the result. */
  readonly notAssessed?: readonly string[];
  /** Client, author, date and revision. The runtime adds it. */
  readonly titleBlock?: readonly Figure[];
  readonly summary: readonly Part[];
  /** Built only when the page is wanted. */
  sections(): readonly Section[];
}

/** The sentence that stands under an answer, or nothing when nothing was left out. */
export function notAssessedText({ notAssessed = [] }: Pick<Report, "notAssessed">): string {
  return notAssessed.length > 0 ? `Not assessed: ${notAssessed.join("; ")}.` : "";
}

/** The caption, with the count where only `shown` rows are in view. */
export function captionText({ caption = "", rows, shown = rows.length }: Table): string {
  return shown < rows.length ? `${caption} (${amount(shown)} of ${amount(rows.length)})`.trim() : caption;
}

/** A table whose first column names the row and whose others are set flush right. */
export function figuresTable(caption: string, [first, ...titles]: readonly string[], rows: readonly string[][]): Table {
  const columns = [{ title: first }, ...titles.map((title) => ({ title, numeric: true }))];
  return { kind: "table", caption, columns, rows: rows.map((cells) => ({ cells })) };
}

export function withoutEmptyColumns(table: Table): Table {
  const isFilled = table.columns.map((_, k) => table.rows.some(({ cells }) => cells[k]));
  const filled = <T>(all: readonly T[]): T[] => all.filter((_, k) => isFilled[k]);
  return {
    ...table,
    columns: filled(table.columns),
    rows: table.rows.map((it) => ({ ...it, cells: filled(it.cells) })),
  };
}

/** A table that shows the first `most` items, or nothing when there are none. Columns after the first `texts` are numbers. */
export function tableOf<T>(
  caption: string,
  titles: readonly string[],
  texts: number,
  items: readonly T[],
  most: number,
  rowOf: (item: T) => Row,
): Table[] {
  if (items.length === 0) return [];
  const columns = titles.map((title, i) => ({ title, numeric: i >= texts }));
  return [
    withoutEmptyColumns({
      kind: "table",
      caption,
      columns,
      rows: items.map(rowOf),
      shown: Math.min(most, items.length),
    }),
  ];
}

export function notices(texts: readonly string[], tone: Tone = "warning"): Part[] {
  return texts.map((text) => ({ kind: "notice", tone, text }));
}
