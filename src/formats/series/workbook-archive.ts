import { unzipSync, zipSync } from "fflate";
import { InputError } from "../../core/errors.js";
import { MEGABYTE } from "../files.js";
import { checkCells, checkCount, MAX_UNPACKED_BYTES } from "./limits.js";

const MAX_ROWS = 1_048_576;
const MAX_PARTS = 2000;
/** Fewer are totals, or gaps that can be filled. */
const MANY_FORMULAS = 24;

const NEEDED = /^xl\/(?!calcChain|pivot|drawings|charts\/|theme|externalLinks).*\.(xml|rels)$/;

/** The reader fills in every cell up to the last row and the last column that hold anything. */
function extentOf(xml: string, file: string): { rows: number; cells: number } {
  let [rows, letters] = [0, ""];
  const address = /\sr\s*=\s*["']([^"'\d]*)([^"']*)["'][^<>]*>/g;
  for (let found = address.exec(xml); found; found = address.exec(xml)) {
    const [tag, column, row] = found;
    checkCount(Number(row), MAX_ROWS, "rows on a sheet", { file });
    if (column === "" || tag.endsWith("/>")) continue;
    rows = Math.max(rows, Number(row) || 0);
    if (column.length > letters.length || (column.length === letters.length && column > letters)) letters = column;
  }
  const columns = [...letters].reduce((count, letter) => 26 * count + letter.charCodeAt(0) - 64, 0);
  return { rows, cells: rows * columns };
}

/** Programs that write formulas leave their results out, or write nothing or 0 and ask for a calculation on opening. */
function lacksResults(xml: string, asksToCalculate: boolean): boolean {
  const count = (pattern: RegExp): number => xml.match(pattern)?.length ?? 0;
  if (count(/<\/f>\s*<\/c>/g) >= MANY_FORMULAS) return true;
  const blank = asksToCalculate ? count(/<\/f>\s*(<v\s*\/>|<v>0?<\/v>)/g) : 0;
  return blank >= MANY_FORMULAS && blank === count(/<\/f>/g);
}

/** The parts of a workbook that hold its cells, unpacked within the limits, as an archive without compression. */
export function checkedArchive(bytes: Uint8Array, file: string): Uint8Array {
  let [count, size] = [0, 0];
  const parts = unzipSync(bytes, {
    filter({ name, originalSize, size: packedSize }) {
      if (!NEEDED.test(name)) return false;
      size += Math.max(originalSize, packedSize);
      checkCount(++count, MAX_PARTS, "parts", { file });
      checkCount(size / MEGABYTE, MAX_UNPACKED_BYTES / MEGABYTE, "MB when unpacked", { file });
      return true;
    },
  });
  if (!parts["xl/workbook.xml"]) {
    const remedy = "Unpack it, or if it is another kind of spreadsheet, save it as XLSX or CSV.";
    throw new InputError("This is a ZIP archive, but not an XLSX workbook.", remedy, { file });
  }
  const texts = Object.values(parts).map((part) =>
    Buffer.from(part.buffer, part.byteOffset, part.length).toString("latin1"),
  );
  const asksToCalculate = texts.some((xml) => /fullCalcOnLoad="(1|true)"/.test(xml));
  let [rows, cells] = [0, 0];
  for (const xml of texts.filter((text) => text.includes("sheetData"))) {
    const extent = extentOf(xml, file);
    [rows, cells] = [rows + extent.rows, cells + extent.cells];
    checkCells(rows, cells, file);
    if (lacksResults(xml, asksToCalculate)) {
      const remedy = "Open it in a spreadsheet, and save it.";
      throw new InputError("The workbook has formulas whose results were never worked out.", remedy, { file });
    }
  }
  return zipSync(parts, { level: 0 });
}
