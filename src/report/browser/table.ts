import { amount } from "../../core/text.js";
import { cellValue } from "../cell-value.js";
import { captionText, LONG_TABLE_ROWS, type Row, type Table } from "../document.js";
import { proseHtml, rowsHtml, tableHtml } from "../markup.js";
import { locatorOf } from "./locate.js";

/** More rows than this in the page make it slow. The rest are reached by sorting and filtering. */
const MORE_ROWS = 1000;

const collator = new Intl.Collator("en", { numeric: true });

/** Rows by one column. Cells without a number come last in a numeric column, in either direction. */
function sorted({ rows, columns }: Table, column: number, direction: 1 | -1): Row[] {
  const keyed = rows.map((row) => {
    const text = row.cells[column] ?? "";
    return { row, text, value: columns[column].numeric ? cellValue(text)?.value : undefined };
  });
  keyed.sort((a, b) => {
    if (a.value !== undefined && b.value !== undefined) return direction * (a.value - b.value);
    if (a.value !== b.value) return a.value === undefined ? 1 : -1;
    return direction * collator.compare(a.text, b.text);
  });
  return keyed.map(({ row }) => row);
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

/** Turns each cell that names a bus or a branch of a diagram into a button that shows it there. */
function linkPlaces(body: HTMLTableSectionElement, { columns }: Table): void {
  for (const row of body.rows) {
    for (const [i, cell] of [...row.cells].entries()) {
      const onclick = columns[i].numeric ? undefined : locatorOf(columns[i].title, cell.textContent ?? "", body);
      const title = "Show on the diagram";
      if (onclick)
        cell.replaceChildren(element("button", { className: "place", title, innerHTML: cell.innerHTML, onclick }));
    }
  }
}

/** Draws a table in `holder`, after the page's diagrams. A long one sorts by its headings and has a filter. */
export function drawTable(holder: HTMLElement, table: Table): void {
  holder.innerHTML = tableHtml(table);
  const drawn = holder.firstElementChild as HTMLTableElement;
  const [body] = drawn.tBodies;
  linkPlaces(body, table);
  if (table.rows.length <= LONG_TABLE_ROWS) return;

  let ordered = table.rows;
  let most = table.shown ?? table.rows.length;
  const filter = element("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const more = element("button", { className: "more" });
  const redraw = (): void => {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = ordered.filter(({ cells }) => {
      const text = cells.join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const shown = Math.min(most, matching.length);
    body.innerHTML = rowsHtml(table, matching.slice(0, shown));
    linkPlaces(body, table);
    drawn.createCaption().innerHTML = proseHtml(captionText({ ...table, shown }));
    more.hidden = shown === matching.length;
    more.textContent = `Show ${amount(Math.min(MORE_ROWS, matching.length - shown))} more`;
  };
  filter.oninput = redraw;
  more.onclick = (): void => {
    most += MORE_ROWS;
    redraw();
  };
  const headings = [...drawn.querySelectorAll("th")];
  for (const [column, heading] of headings.entries()) {
    const onclick = (): void => {
      // A numeric column starts with its largest value.
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : Boolean(table.columns[column].numeric);
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = descending ? "descending" : "ascending";
      ordered = sorted(table, column, descending ? -1 : 1);
      redraw();
    };
    heading.replaceChildren(element("button", { textContent: heading.textContent, onclick }));
  }
  const scroller = element("div", { className: "scroller" });
  scroller.append(drawn);
  holder.append(filter, scroller, more);
  redraw();
}
