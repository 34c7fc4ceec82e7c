import readSheets from "read-excel-file/universal";
import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { matching } from "./columns.js";
import type { SeriesOptions } from "./options.js";
import { quotedList, type Sheet } from "./sheet.js";
import { findTable, type Table } from "./table.js";
import { checkedArchive } from "./workbook-archive.js";

const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

function cellText(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  if (Number.isNaN(cell.getTime())) return "";
  // Dates are kept as fractions of a day, and come back a few milliseconds off.
  const time = Math.round(cell.getTime() / 1000) * 1000;
  const text = new Date(time).toISOString().slice(0, 19);
  if (time > SPREADSHEET_EPOCH + 2 * 86_400_000) return text;
  return time === SPREADSHEET_EPOCH + 86_400_000 ? "24:00" : text.slice(11);
}

/** The sheets of an XLSX file, by name. */
export async function readWorkbook(bytes: Uint8Array, file: string): Promise<Map<string, Sheet>> {
  const read = async (): ReturnType<typeof readSheets> => readSheets(checkedArchive(bytes, file).buffer as ArrayBuffer);
  const sheets = await read().catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    const remedy = "Open it in a spreadsheet, and save it again as XLSX or CSV.";
    throw new InputError("This is not an XLSX workbook that can be read.", remedy, { file });
  });
  const lineOf = (row: number): number => row + 1;
  return new Map(
    sheets.map(({ sheet, data }) => {
      const assumptions = sheets.length > 1 ? [`The data is on the sheet ${quoted(sheet)}.`] : [];
      return [sheet, { file, rows: data.map((row) => row.map(cellText)), assumptions, lineOf }];
    }),
  );
}

function tableOrNothing(sheet: Sheet): Table[] {
  try {
    return [findTable(sheet)];
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** The sheet that is named, or the only one with interval data. Sheets that carry on one table are joined. */
export function chooseSheet(sheets: ReadonlyMap<string, Sheet>, { file, sheet, column }: SeriesOptions): Sheet {
  const names = [...sheets.keys()];
  const remedy = `Give \`sheet\` as one of ${quotedList(names)}.`;
  if (sheet !== undefined) {
    const [found, another] = matching([...sheets], ([name]) => [name], sheet);
    if (found && !another) return found[1];
    throw new InputError(`The workbook has no sheet ${quoted(sheet)}.`, remedy, { file });
  }
  if (sheets.size === 1) return [...sheets.values()][0];
  let tables = [...sheets.values()].flatMap(tableOrNothing);
  const prefer = (test: (table: Table) => boolean): void => {
    if (tables.some(test)) tables = tables.filter(test);
  };
  const size = ({ sheet, columns }: Table): number => sheet.rows.length * columns.length;
  prefer(({ columns }) => column !== undefined && matching(columns, ({ name }) => [name], column).length > 0);
  const largest = Math.max(...tables.map(size));
  prefer((table) => size(table) > largest / 5);
  if (tables.length === 0) throw new InputError("No sheet has rows of numbers.", "Check the file.", { file });
  if (tables.length === 1) return tables[0].sheet;

  const header = ({ columns }: Table): string => columns.map(({ name }) => name).join();
  const opening = ({ sheet, columns, firstRow }: Table): string =>
    columns.flatMap(({ kind, index }) => (kind.startsWith("date") ? sheet.rows[firstRow][index] : [])).join();
  if (new Set(tables.map(header)).size > 1 || new Set(tables.map(opening)).size < tables.length) {
    throw new InputError("Several sheets have data.", remedy, { file });
  }
  return {
    file,
    rows: tables.flatMap(({ sheet, firstRow }, i) => sheet.rows.slice(i === 0 ? 0 : firstRow)),
    assumptions: [`${tables.length} sheets with the same header were read as one table.`],
    lineOf: (): undefined => undefined,
  };
}
