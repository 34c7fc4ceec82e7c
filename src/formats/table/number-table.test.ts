import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/cli.js";
import { clockSeconds } from "./clock-seconds.js";
import { readNumberTable } from "./number-table.js";

const file = join(scratch(), "t.csv");

test("a long table gives the numbers that were written, with or without a quoted cell that stops the quick way", async () => {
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
