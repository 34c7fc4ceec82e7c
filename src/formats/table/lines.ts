import { withoutEmptyEnd } from "../empty-end.js";
import { checkCount } from "../series/limits.js";
import { isSummary, type TableShape } from "./layout.js";

const MAX_LINE = 2_000_000;
/** A longer file is first tried the quick way, with the layout that these lines show. */
export const TOP_LINES = 60;

export interface Lines {
  /** It ends with one line break. */
  readonly text: string;
  /** Where each of the top lines begins. */
  readonly starts: readonly number[];
  readonly count: number;
}

export function linesOf(source: string, file: string): Lines {
  const filled = withoutEmptyEnd(source.includes("\n") ? source : source.replaceAll("\r", "\n"));
  const text = filled.endsWith("\n") ? filled : `${filled}\n`;
  const starts = [0];
  let count = 0;
  for (let start = 0; start < text.length; ) {
    const next = text.indexOf("\n", start) + 1;
    if (++count <= TOP_LINES) starts.push(next);
    if (next - start > MAX_LINE) checkCount(next - start, MAX_LINE, "characters in a line", { file, line: count });
    start = next;
  }
  return { text, starts, count };
}

/** How many lines at the end of a text are notes, totals or blank. */
export function notesBelow(text: string, delimiter: string, { isData }: TableShape): number {
  let notes = 0;
  for (let end = text.length - 1; notes < TOP_LINES / 4; notes++) {
    const start = text.lastIndexOf("\n", end - 1);
    const line = text.slice(start + 1, end).trimEnd();
    const cells = line.split(delimiter);
    if (line.includes('"') || (isData(cells) && !isSummary(cells[0]))) break;
    end = start;
  }
  return notes;
}
