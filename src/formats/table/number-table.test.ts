import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/cli.js";
import { clockSeconds } from "./clock-seconds.js";
import { readNumberTable } from "./number-table.js";

const file = join(scratch(), "t.csv");

test("a long table gives the numbers that were written, with or without a quoted cell", async () => {
  const number = fc.oneof(
    fc.integer({ min: -80_000, max: 1e9 }).map((it) => (it / 1e3).toFixed(4)),
    fc.double({ min: -80, max: 1e12, noNaN: true }).map((it) => String(it + 0)),
  );
  const rows = fc.array(fc.tuple(number, fc.oneof(number, fc.constant(""))), { minLength: 70, maxLength: 90 });
  const style = fc.constantFrom([",", "."], [";", ","], ["\t", "."], ["\t", ","]);
  const property = fc.asyncProperty(rows, style, fc.constantFrom("\n", "\r\n"), async (cells, [between, mark], end) => {
    const lines = cells.map((row, i) => [`row ${i}`, "0.25", ...row].map((it) => it.replace(".", mark)).join(between));
    for (const last of [lines.at(-1), lines.at(-1).replace(/row \d+/, '"$&"')]) {
      writeFileSync(
        file,
        ["Title", ["n", "k", "a (MW)", "b"].join(between), ...lines.with(-1, last), "", "The end"].join(end),
      );
      const { columns, placeOf } = await readNumberTable(file, { maxBytes: 1e6, maxRows: 100 });
      expect([columns[2].name, columns[2].unit, placeOf(69).line]).toEqual(["a", "MW", 72]);
      for (const k of [0, 1])
        expect([...columns[2 + k].values]).toEqual(cells.map((row) => Number(row[k] || Number.NaN)));
    }
  });
  await fc.assert(property, { numRuns: 60, seed: 1 });
});

test.each([
  [["2024-12-31T23:59:59.75Z", "2025-01-01T00:00:00.25Z"], 0.5],
  [["01/02/2024 11:59:59.75 PM", "01/03/2024 12:00:00.25 AM"], 0.5],
  [["01.02.2024 23:59:59,75", "02.02.2024 00:00:00,25"], 0.5],
  [["01-Feb-2024 10:00:00:000", "03-Feb-2024 10:00:00:500"], 172_800.5],
  [["23:59:59.75", "00:00:00.25"], 0.5],
  [["59:59.8", "00:00.3"], 0.5],
])("clock times %j are %d s apart", (cells, seconds) => {
  expect([...clockSeconds(cells)]).toEqual([0, seconds]);
  expect([...clockSeconds(cells.toReversed())]).toEqual([seconds, 0]);
});

const table = async (text) => {
  writeFileSync(file, text);
  return readNumberTable(file, { maxBytes: 1e7, maxRows: 1e5 });
};
const rows = (count, row) => Array.from({ length: count }, (_, i) => row(i)).join("\n");

test("quoted line breaks across chunks keep every value and line number", async () => {
  const { columns, placeOf } = await table(`t,x,note\n${rows(9000, (i) => `${i},${i / 8},"a ""b""\nc, d"`)}`);
  expect(columns[1].values).toEqual(Float64Array.from({ length: 9000 }, (_, i) => i / 8));
  expect(placeOf(8999).line).toBe(18_000);
  await expect(table(`t,x\n${rows(20_000, (i) => `${i},${i === 15_000 ? '"' : ""}1`)}`)).rejects.toThrow(
    /:15002: .*quot/,
  );
});

test.each([
  ["gaps", (i) => (i < 200 ? "NaN" : "1,5"), Number.NaN, 1.5],
  ["integers", (i) => (i < 200 ? "2" : "1,25"), 2, 1.25],
  ["values below a thousand", (i) => (i < 200 ? "987" : "1,234"), 987, 1234],
  ["gap markers", (i) => (i < 200 ? "-9999" : "3"), Number.NaN, 3],
])("a column that begins with %s is read to its end", async (_, cell, first, last) => {
  const { columns } = await table(`4800;1\nt;x\n${rows(300, (i) => `${i};${cell(i)}`)}`);
  expect([columns[1].name, columns[1].values[0], columns[1].values[299]]).toEqual(["x", first, last]);
});

test("a damaged first row is not taken for the header", async () => {
  await expect(table(`t,x\n0,about 5\n${rows(99, (i) => `${i + 1},1`)}`)).rejects.toThrow(/:2: "about 5"/);
  await expect(table(`t,x\nabout 0,5\n${rows(99, (i) => `${i + 1},1`)}`)).rejects.toThrow(/:2: "about 0"/);
});

test.each(["t（ms）,电压（A相）,电流（kA）", "t,电压（A相）,电流\n（ms）,,【kA】"])(
  "a unit in full-width brackets is a unit, and a name in them is not: %j",
  async (head) => {
    writeFileSync(file, `${head}\n0,1.5,2\n20,1.6,3\n`);
    const { columns } = await readNumberTable(file, { maxBytes: 1e6, maxRows: 100 });
    expect(columns.map(({ name, unit }) => [name, unit])).toEqual([
      ["t", "ms"],
      ["电压（A相）", ""],
      ["电流", "kA"],
    ]);
  },
);
