import { escapeUTF8 } from "entities/escape";
import { zipSync } from "fflate";

/** A date's UTC fields are what the cell shows. */
export type Cell = string | number | Date | null;

export interface Sheet {
  /** At most 31 characters, and none of \ / ? * [ ] : */
  readonly name: string;
  readonly header: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/** Style 1 is bold, and 2 a date and time. */
const STYLES = `<styleSheet ${MAIN}>
<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd\\ hh:mm"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>
<cellXfs count="3"><xf/><xf fontId="1" applyFont="1"/><xf numFmtId="164" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;

const MAX_CELL_LENGTH = 32_767;
/** A spreadsheet's number for 1970-01-01. */
const EPOCH_DAY = 25_569;

/** XML cannot hold control characters, even escaped. */
function xml(text: string): string {
  return escapeUTF8(text.slice(0, MAX_CELL_LENGTH).replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, ""));
}

function columnName(i: number): string {
  return (i < 26 ? "" : columnName(Math.floor(i / 26) - 1)) + String.fromCharCode(65 + (i % 26));
}

function cellXml(cell: Cell, at: string, isHeader: boolean): string {
  if (typeof cell === "number") return Number.isFinite(cell) ? `<c r="${at}"><v>${cell}</v></c>` : "";
  if (cell instanceof Date) return `<c r="${at}" s="2"><v>${EPOCH_DAY + cell.getTime() / 864e5}</v></c>`;
  if (!cell) return "";
  return `<c r="${at}" s="${Number(isHeader)}" t="inlineStr"><is><t xml:space="preserve">${xml(cell)}</t></is></c>`;
}

function sheetXml({ header, rows }: Sheet): Buffer {
  const names = header.map((_, i) => columnName(i));
  const lengthOf = (cell: Cell): number => (typeof cell === "string" ? cell.length : cell instanceof Date ? 16 : 12);
  const columns = header.map((title, i) => {
    const longest = Math.max(title.length, ...rows.slice(0, 100).map((row) => lengthOf(row[i])));
    return `<col min="${i + 1}" max="${i + 1}" width="${Math.min(80, longest + 2)}" customWidth="1"/>`;
  });
  const lines = [header, ...rows].map((row, r) => {
    let cells = "";
    for (let i = 0; i < row.length; i++) cells += cellXml(row[i], `${names[i]}${r + 1}`, r === 0);
    return Buffer.from(`<row r="${r + 1}">${cells}</row>`);
  });
  const frozen = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  const view = `<sheetViews><sheetView workbookViewId="0">${frozen}</sheetView></sheetViews>`;
  const head = `<worksheet ${MAIN}>${view}<cols>${columns.join("")}</cols><sheetData>`;
  return Buffer.concat([Buffer.from(head), ...lines, Buffer.from("</sheetData></worksheet>")]);
}

function relationsXml(targets: readonly (readonly [type: string, path: string])[]): string {
  const items = targets.map(
    ([type, path], n) => `<Relationship Id="rId${n + 1}" Type="${RELATIONS}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join("")}</Relationships>`;
}

/**
 * Sheets as an XLSX file, in which text is never read as a formula. The XML is written here because a library's object
 * for each cell makes a year's schedule the slowest file of a plan.
 */
export async function workbookBytes(sheets: readonly Sheet[]): Promise<Uint8Array> {
  const paths = sheets.map((_, n) => `worksheets/sheet${n + 1}.xml`);
  const parts = [...paths.map((path) => ["worksheet", path] as const), ["styles", "styles.xml"] as const];
  const types = [...parts, ["sheet.main", "workbook.xml"]].map(
    ([type, path]) => `<Override PartName="/xl/${path}" ContentType="${TYPE}.${type}+xml"/>`,
  );
  const list = sheets.map(({ name }, n) => `<sheet name="${xml(name)}" sheetId="${n + 1}" r:id="rId${n + 1}"/>`);
  const files = {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>${types.join("")}</Types>`,
    "_rels/.rels": relationsXml([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}">
<bookViews><workbookView/></bookViews><sheets>${list.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationsXml(parts),
    "xl/styles.xml": STYLES,
    ...Object.fromEntries(sheets.map((sheet, n) => [`xl/${paths[n]}`, sheetXml(sheet)])),
  };
  const declaration = Buffer.from('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n');
  const entries = Object.entries(files).map(([path, body]) => [path, Buffer.concat([declaration, Buffer.from(body)])]);
  return zipSync(Object.fromEntries(entries), { level: 1 });
}
