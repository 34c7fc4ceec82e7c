// The markup that the page, its script and the studio share.
import { escapeUTF8 as text } from "entities/escape";
import { captionText, type Row, type Table } from "./document.js";

/** Text in which `backticks` mark a key or a command. */
export function proseHtml(words: string): string {
  return text(words).replace(/`([^`]+)`/g, "<code>$1</code>");
}

/** What a line break must not split in a cell: a bus with its id, a hyphenated id, or a date with its time. */
const UNBROKEN = /\b(?:bus [\w.]+(?:-[\w.]+)*|[\w.]+(?:-[\w.]+)+(?: \d\d:\d\d)?)/g;
const MAX_UNBROKEN_LETTERS = 28;

/** A longer cell keeps a readable width on a narrow screen, and its table scrolls instead. */
const SHORT_CELL_LETTERS = 32;

function cellHtml(cell: string, numeric?: boolean): string {
  const html = proseHtml(cell).replace(UNBROKEN, (id) =>
    id.length > MAX_UNBROKEN_LETTERS ? id : `<span class="unbroken">${id}</span>`,
  );
  return `<td${!numeric && cell.length > SHORT_CELL_LETTERS ? ' class="prose"' : align(numeric)}>${html}</td>`;
}

const align = (numeric?: boolean): string => (numeric ? ' class="number"' : "");

export function rowsHtml({ columns }: Table, rows: readonly Row[]): string {
  const lines = rows.map(({ cells, tone }) => {
    const row = cells.map((cell, i) => cellHtml(cell, columns[i].numeric)).join("");
    return `<tr${tone ? ` class="${tone}"` : ""}>${row}</tr>`;
  });
  return lines.join("\n");
}

export function tableHtml(table: Table): string {
  const head = table.columns.map(({ title, numeric }) => `<th scope="col"${align(numeric)}>${text(title)}</th>`);
  const caption = captionText(table);
  return `<table>${caption && `<caption>${proseHtml(caption)}</caption>`}
<thead><tr>${head.join("")}</tr></thead><tbody>${rowsHtml(table, table.rows.slice(0, table.shown))}</tbody></table>`;
}
