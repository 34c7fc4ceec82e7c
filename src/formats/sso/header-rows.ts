import { isQuantityWord, unitFactor } from "../../sso/detect/quantities.js";
import type { Cells } from "../series/sheet.js";
import { isUnitRow, withPlainBrackets } from "../series/table.js";
import type { NumberColumn, NumberTable } from "../table/number-table.js";

// PMU exports describe a column in several rows. In the IEEE layout those are the place (`Sub:2:Ln:4`), the quantity
// (T, F, VM, VA, IM or IA), the unit and a description.

const unquoted = (cell = ""): string => cell.trim().replace(/^['"]|['"]$/g, "");

/** A row in which an empty cell repeats the one on its left, as merged cells are saved. */
function filledRight(cells: Cells): string[] {
  let last = "";
  return cells.map((cell) => {
    last = cell || last;
    return last;
  });
}

/** The table with each column named by its place and quantity, where the header gives those in separate rows. */
export function withHeaderRows<T extends NumberTable>(table: T): T {
  const rows = table.headerRows.map((cells) => cells.map(unquoted).map(withPlainBrackets));
  const mostly = (test: (cell: string) => boolean) => (cells: Cells) =>
    table.columns.filter(({ index }) => test(cells[index] ?? "")).length >= Math.max(1, (table.columns.length - 1) / 2);
  const isUnit = (cell: string): boolean => unitFactor(cell.replace(/[()[\]]/g, "")) !== undefined;
  const units = rows.findLast(
    (cells) => mostly(isUnit)(cells) || (isUnitRow(cells) && mostly((cell) => /^p\.?u/i.test(cell))(cells)),
  );
  const texts = rows.filter((cells) => cells !== units);
  const at = texts.findIndex(mostly(isQuantityWord));
  const isWide = (cells: Cells | undefined): cells is Cells => (cells?.length ?? 0) >= table.columns.length;
  const places = [texts[at - 1], texts[at + 1]].find((cells) => isWide(cells) && cells.slice(1).some(Boolean));
  if (at < 0 || !places) return table;
  const placeOf = filledRight(places);
  const renamed = (column: NumberColumn): NumberColumn => {
    const [, quantity, written] = /^(.*?)(?: ?[([](.*)[)\]])?$/s.exec(texts[at][column.index] ?? "") ?? [];
    const isTime = column.content === "clock" || /^t(ime)?$/i.test(quantity);
    const unit = (written ?? units?.[column.index] ?? "").replace(/[()[\]]/g, "");
    return { ...column, name: isTime ? "Time" : `${placeOf[column.index] ?? ""} ${quantity}`.trim(), unit };
  };
  return { ...table, columns: table.columns.map(renamed) };
}
