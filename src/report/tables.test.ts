import fc from "fast-check";
import Papa from "papaparse";
import readExcelFile from "read-excel-file/node";
import { expect, test } from "vitest";
import { csvPieces, csvText } from "./csv.js";
import { tableOf } from "./document.js";
import { rowsHtml } from "./markup.js";
import { reportText } from "./terminal.js";
import { workbookBytes } from "./workbook.js";

const NAMES = ["=1+1", "=1\n+1", "@a", "-2+3", "a,b", 'say "x"', "<b>&amp;</b>", "变压器 é", "$& $1"];

test("a number in a CSV file reads back as the rounded number", () => {
  const number = fc.oneof(
    fc.double(),
    fc.double({ min: -3e9, max: 3e9 }),
    fc.integer().map((n) => n / 1e4),
  );
  fc.assert(
    fc.property(fc.array(number), fc.nat(12), (values, decimals) => {
      const lines = csvText([{ name: "x", values }], decimals)
        .split("\n")
        .slice(1, -1);
      expect(lines.map(Number)).toEqual(values.map((it) => Math.round(it * 10 ** decimals) / 10 ** decimals + 0));
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(csvText([{ name: "x", values: [0, -1e-9, -0.05, 10, 1200.5] }])).toBe("x\n0\n0\n-0.05\n10\n1200.5\n");
});

test("names stay text in a CSV file", () => {
  const { data } = Papa.parse(csvText(NAMES.map((name) => ({ name, values: [name] }))), { skipEmptyLines: true });
  const expected = NAMES.map((name, n) => (n < 4 ? `'${name}` : name));
  expect(data).toEqual([expected, expected]);
});

test("a workbook reads back with names as text and numbers as numbers", async () => {
  const rows = [
    NAMES,
    NAMES.map((_, n) => n - 1.5),
    ["bell\u0007", Number.NaN, null, 1, new Date("2025-03-01T10:15Z")],
  ];
  const [{ data }] = await readExcelFile(Buffer.from(await workbookBytes([{ name: "A", header: NAMES, rows }])));
  expect(data.slice(0, 3)).toEqual([NAMES, ...rows.slice(0, 2)]);
  expect(data[3].slice(0, 4)).toEqual(["bell", null, null, 1]);
  expect(Math.abs(data[3][4] - rows[2][4])).toBeLessThanOrEqual(1);
});

test("a name cannot steer the terminal", () => {
  const name = "a\u001b[2Jb";
  const table = { kind: "table", caption: name, columns: [{ title: name }], rows: [{ cells: [name] }] };
  expect(reportText({ answer: name, summary: [table] })).not.toContain("\u001b");
});

test("a table leaves out its empty columns, and keeps ids and dates on one line", () => {
  const cells = ["at bus 10-10, 2025-08-09 19:00", "", "<a-b>"];
  const [table] = tableOf("", ["Where", "Name", "Line"], 3, [cells], 1, (it) => ({ cells: it }));
  expect(table.columns.map(({ title }) => title)).toEqual(["Where", "Line"]);
  expect(rowsHtml(table, table.rows).replace(/<span class="unbroken">(.*?)<\/span>/g, "[$1]")).toBe(
    "<tr><td>at [bus 10-10], [2025-08-09 19:00]</td><td>&lt;[a-b]&gt;</td></tr>",
  );
});

test("a large table comes in pieces of whole rows, and loses none", () => {
  const values = Array.from({ length: 2500 }, (_, row) => row);
  const pieces = [...csvPieces(Array.from({ length: 500 }, (_, n) => ({ name: `c${n}`, values, scale: 2 })))];
  expect(pieces).toHaveLength(2);
  const rows = pieces.flatMap((piece) => piece.split("\n").slice(0, -1)).slice(1);
  expect(rows).toEqual(values.map((row) => `${2 * row},`.repeat(500).slice(0, -1)));
});
