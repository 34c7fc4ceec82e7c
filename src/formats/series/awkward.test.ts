import { gzipSync, strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { lines, pairs, read, site, truth } from "../../../test/support/meter.js";
import { fuzz } from "../../../test/support/mutate.js";
import { regularTimeline } from "../../core/timeline.js";
import { sum } from "../../numerics/vectors.js";
import { withFiles } from "../files.js";
import { SeriesReader } from "./read.js";

const h = site({ step: 60 });
const kw = h.map((r) => r.kw);
const table = (header, cells) =>
  lines(
    header,
    h.map((r) => `${r.start.iso},${cells(r)}`),
  );
const clean = table("time,kW", (r) => r.kw);
const isDay = (r) => r.start.h >= 7 && r.start.h < 22;
const bare = { start: "2022-01-13", intervalMinutes: 60 };

describe("a series among others", () => {
  const labelled = (...labels) =>
    lines(
      "time,channel,kW",
      h.map((r) => labels.map((label, k) => `${r.start.iso},${label},${r.kw / (k + 1)}`)),
    );

  test("is not passed over because its label ends in C, F or K", async () => {
    expect(pairs(await read(labelled("Feeder (C)", "Export")))).toEqual(truth(h));
    await expect(read(labelled("Feeder (B)", "Feeder (C)"))).rejects.toThrow("several meters or channels");
    expect(pairs(await read(labelled("Feeder (B)", "Air (°C)")))).toEqual(truth(h));
  });

  test("is never the export for want of another channel in kW", async () => {
    const file = labelled("Import (kVA)", "Export");
    await expect(read(file)).rejects.toThrow('several meters or channels: "Import (kVA)", "Export"');
    expect((await read(file, { channel: "Export" })).series.values[0]).toBe(kw[0] / 2);
  });

  test("is not one whose number only begins with the one asked for", async () => {
    const file = table("time,PV10 (kW),PV2kW", (r) => `1,${r.kw}`);
    await expect(read(file, { column: "PV1" })).rejects.toThrow('There is no column "PV1"');
    expect(pairs(await read(file, { column: "PV2" }))).toEqual(truth(h));
    const both = table("time,PV3kW,PV10andPV1kW", (r) => `1,${r.kw}`);
    expect(pairs(await read(both, { column: "PV1" }))).toEqual(truth(h));
  });

  test("is the temperature of a weather file, unless there are two", async () => {
    const weather = (last) => table(`time,Humidity (%),Temperature (°C),${last}`, (r) => `80,${r.i / 4},3`);
    const { series } = await read(weather("Wind speed (m/s)"), {}, "temperature");
    expect([...series.values]).toEqual(h.map((r) => r.i / 4));
    await expect(read(weather("Dew point (°C)"), {}, "temperature")).rejects.toThrow("Several columns");
  });

  test.each([
    ["p", "P: PV system power (W)"],
    ["P", "P:\u00a0PV system power (W)"],
    ["P", "p: inverter rating (kW)\nP: PV system power (W)"],
  ])("headed %j takes its unit from the legend %j", async (name, legend) => {
    expect(pairs(await read(`${table(`time,${name}`, (r) => 1000 * r.kw)}\n${legend}\n`))).toEqual(truth(h));
  });
});

test.each([
  ["1 529,331", "987", "W", 1.529331],
  ["1 529,331", "987", "kW", 1529.331],
  ["1'529.331", "987", "kW", 1529.331],
  ["12,34,567", "987", "W", 1234.567],
])("%j beside %j in %s has one kind of thousands separator", async (first, rest, unit, value) => {
  const file = lines(
    `time;${unit}`,
    h.map((r) => `${r.start.iso};${r.i === 0 ? first : rest}`),
  );
  expect((await read(file)).series.values[0]).toBeCloseTo(value, 9);
});

const SHEET = "xl/worksheets/sheet1.xml";
const stamp = (r) => ({ value: new Date(r.utc), type: Date, format: "yyyy-mm-dd hh:mm" });
const parts = unzipSync(await writeWorkbook([["time", "kW"], ...h.map((r) => [stamp(r), r.kw])]).toBuffer());
const xml = strFromU8(parts[SHEET]);
const book = (sheet, more = {}) => zipSync({ ...parts, [SHEET]: strToU8(sheet), ...more });
const formulas = (result) => xml.replace(/(<c r="B(?!1")\d+"[^>]*>)<v>([\d.]+)<\/v>/g, `$1<f>$2</f>${result}`);
const asksToCalculate = {
  "xl/workbook.xml": strToU8(
    strFromU8(parts["xl/workbook.xml"]).replace("</sheets>", '$&<calcPr fullCalcOnLoad="1"/>'),
  ),
};

const nem12 = (...suffixes) =>
  lines(
    "100,NEM12",
    suffixes.map((suffix) => [
      `200,1,E1,E1,${suffix},N1,1,KWH,60,`,
      [0, 1].map(
        (day) => `300,2022011${3 + day},${kw.slice(24 * day, 24 * day + 24).map((it) => it / suffixes.length)},A,,,`,
      ),
    ]),
    "900",
  );
const greenButton = (type = "") =>
  lines(
    `<feed><entry><content><ReadingType>${type}<uom>72</uom></ReadingType></content></entry>`,
    "<entry><content><LocalTimeParameters><tzOffset>0</tzOffset></LocalTimeParameters></content></entry>",
    '<entry><link rel="self" href="a/1"/><content><IntervalBlock>',
    h.map(
      (r) =>
        `<IntervalReading><duration>3600</duration><start>${r.utc / 1000}</start><value>${1000 * r.kw}</value></IntervalReading>`,
    ),
    "</IntervalBlock></content></entry></feed>",
  );

test.each([
  [
    "day and night columns with zeros",
    table("time,Day kW,Night MW", (r) => (isDay(r) ? [r.kw, 0] : [0, r.kw / 1000])),
    { column: "Day + Night" },
  ],
  [
    "day and night columns with blanks",
    table("time,HT kW,NT kW", (r) => (isDay(r) ? [r.kw, ""] : ["", r.kw])),
    { column: "2 + 3" },
  ],
  ["a header with a plus", table("time,A + B,A,B", (r) => [r.kw, 1, 1]), { column: "A + B", unit: "kW" }],
  ["two NEM12 circuits", nem12("E1", "E2"), { column: "E1 + E2" }],
  ["NEM12 under a title, with empty lines", `Export\n${nem12("E1")}`.replaceAll("\n", "\n\n\n")],
  ["a cell in another unit than its header", table("time,kW", (r) => (r.i === 9 ? `${r.kw / 1000} MW` : r.kw))],
  ["percentages", table("time,load", (r) => `${r.kw / 4}%`), { unit: "pu", scale: 400 }],
  ["percentages by the header", table("time,load (%)", (r) => r.kw / 4), { unit: "pu", scale: 400 }],
  ["fractions under a header with %", table("time,load (%)", (r) => r.kw / 400), { unit: "pu", scale: 400 }],
  ["a multiplier, once it is settled", table("time,kW,Multiplier", (r) => [r.kw / 80, 80]), { scale: 80 }],
  ["negative consumption, once it is settled", table("time,kW", (r) => -r.kw), { scale: -1 }],
  ["bare values over their total", lines("kW", kw, "", sum(kw)), bare],
  ["bare values with the header repeated", lines("kW", kw.slice(0, 24), "kW", kw.slice(24)), bare],
  ["bare values under an empty line", lines("kW", "", kw), bare],
  ["each line in one cell", clean.replace(/.+/g, '"$&"')],
  ["empty rows far down the sheet", clean.replaceAll(",", ";") + ";\n".repeat(100_000)],
  ["a title in angle brackets", `<Meter 12>\n${clean}`],
  ["formulas with their results", book(formulas("<v>$2</v>"), asksToCalculate)],
  [
    "a formatted cell in the sheet's last corner",
    book(xml.replace("</sheetData>", '<row r="99999"><c r="XFD99999" s="0"/></row>$&')),
  ],
  ["Green Button without links", greenButton()],
])("reads %s", async (_, content, options = {}) => {
  expect(pairs(await read(content, options))).toEqual(truth(h));
});

test.each(["n/a", "NaN", "#DIV/0!", ""])("bare values keep their places when the first is %j", async (gap) => {
  expect(pairs(await read(lines("kW", gap, kw.slice(1)), bare))).toEqual(truth(h.slice(1)));
});

test("a damaged first row is not taken for the header", async () => {
  const rows = h.map((r) => [r.start.m, r.start.d, r.start.h, r.i === 0 ? "about 160" : r.kw].join());
  await expect(read(lines("Month,Day,Hour,kW", rows))).rejects.toThrow(/:2: "about 160"/);
});

test("a value missing from one of two added columns is a gap", async () => {
  const text = table("time,A kW,B kW", (r) => [5, r.i === 9 ? "" : 7]);
  const { series, filledIntervals } = await read(text, { column: "A + B" });
  expect([...new Set(series.values), filledIntervals]).toEqual([12, 1]);
});

test("a year without dates is refused beside a load that begins in July", async () => {
  const load = regularTimeline("2022-07-01T00:00", 60, 8760);
  await expect(read(lines("kW", Array(8760).fill(1)), {}, "power", load)).rejects.toThrow(
    /1 January, or with the load/,
  );
});

test.each([
  ["a multiplier that may be included", table("time,kW,Multiplier", (r) => [r.kw, 80]), /multiplier as "80".*`scale`/],
  [
    "a register whose multiplier changes",
    table("time,Register kWh,Multiplier", (r) => [r.i, r.i < 40 ? 80 : 100]),
    /"80", "100"/,
  ],
  ["negative consumption", table("time,kW", (r) => -r.kw), /negative.*`scale`/],
  ["percentages as kW", table("time,kW", () => "5%"), /:2: .*percentage/],
  ["a number that a spreadsheet made a date", table("time,kW", (r) => (r.i === 3 ? "12. Mai" : 1.5)), /:5: "12. Mai"/],
  ["a stamp without the others' offset", clean.replace(/(?<!13T03):00,/g, ":00Z,"), /:5: .*no offset/],
  ["a mistyped year", clean.replace("2022-01-13T03", "2102-01-13T03"), /:5: .*2102.*long after/],
  ["power added to energy", table("time,A kW,B kWh", () => [1, 2]), /cannot be added/, { column: "A + B" }],
  ["formulas without results", book(formulas("")), /formulas/],
  ["formulas with 0 for their results", book(formulas("<v>0</v>"), asksToCalculate), /formulas/],
  ["gas in Wh", greenButton("<commodity>7</commodity>"), /no Green Button readings of electricity/],
  ["a multiplier in words", greenButton("<powerOfTenMultiplier>kilo</powerOfTenMultiplier>"), /powerOfTenMultiplier/],
  ["a PDF", "%PDF-1.4\n0 6\n", /PDF/],
  ["a ZIP archive", zipSync({ "a.csv": strToU8(clean) }), /ZIP archive/],
  ["a gzip file", gzipSync(strToU8(clean)), /packed/],
  ["a web page", "<html><table><tr><td>1<br>", /web page/],
  ["JSON", '[{"kw": 1}]', /JSON/],
  ["UTF-16 without its mark", Buffer.from(clean, "utf16le"), /utf-16le/],
])("refuses %s", async (_, content, message, options = {}) => {
  await expect(read(content, options)).rejects.toThrow(message);
});

function withClaimedSize(archive, bytes) {
  const copy = Buffer.from(archive);
  copy.writeUInt32LE(bytes, copy.lastIndexOf(SHEET) - 22);
  return copy;
}

test.each([
  ["MB when unpacked", () => withClaimedSize(zipSync(parts, { level: 0 }), 251 * 2 ** 20)],
  ["25,000,000 cells", () => book(xml.replace("</sheetData>", '<row r="99999"><c r="XFD99999"><v>1</v></c></row>$&'))],
  ["rows on a sheet", () => book(xml.replace("</sheetData>", '<row r="999999999"/>$&'))],
  ["25,000,000 cells", () => `${"1\n".repeat(6_300_000)}`],
  ["2,000 columns", () => table("time,kW", () => Array(2000).fill(1))],
  ["characters on one line", () => `${clean}${"x".repeat(200_001)}\n`],
  ["levels deep", () => "<a>".repeat(100_000)],
  [
    "3,200,000 intervals",
    () =>
      lines(
        "time,kW",
        site().map((r) => `${r.start.iso},1`),
        "2199-01-01T00:00,1",
      ),
  ],
])("refuses a file past its limit of %s", async (limit, content) => {
  await expect(read(content())).rejects.toThrow(limit);
});

describe("a damaged file gives finite values or an input error", () => {
  const autumn = site({ zone: "Europe/Berlin", from: "2022-10-29T20:00Z", days: 0, hours: 9, step: 30 });
  const rows = (header, row) => lines(header, autumn.map(row));
  const days = [0, 24].map((t) => `${h[t].start.date},${kw.slice(t, t + 24)}`);
  test.each([
    ["CSV", clean],
    [
      "a register",
      rows(
        ["Titel", "Datum;Zeit;Zählerstand kWh;Wandlerfaktor"],
        (r) => `${r.start.german};${r.start.time};${r.i},5;20`,
      ),
    ],
    ["offsets", rows("time,kW", (r) => `${r.start.iso}${r.offset},${r.kw}`)],
    [
      "channels",
      rows("meter,time,value,unit", (r) =>
        ["import", "export"].map((name) => `${name},${r.start.american} ${r.start.twelve},${r.kw},kW`),
      ),
    ],
    [
      "date parts",
      lines(
        "Month,Day,Hour,A (W),B (W)",
        h.map((r) => `${r.start.m},${r.start.d},${r.start.h},${r.kw},1`),
      ),
      { column: "A + B" },
    ],
    ["a row a day", lines(`Date,${kw.slice(24).map((_, i) => `kWh ${i + 1}`)}`, days)],
    ["bare values", lines("kW", kw), bare],
    ["NEM12", nem12("E1").replace("900", "400,1,2,N,,\n900")],
    ["Green Button", greenButton("<powerOfTenMultiplier>1</powerOfTenMultiplier>")],
    ["a workbook's bytes", book(xml)],
    ["a workbook's sheet", xml, {}, book],
  ])("%s", async (_, content, options = {}, pack = (it) => it) => {
    const file = "/meter";
    const counts = await fuzz(
      content,
      (damaged) =>
        withFiles(new Map([[file, Buffer.from(pack(damaged))]]), async () => {
          const { series } = await new SeriesReader().read({ file, ...options }, "power");
          expect(series.values.length).toBeGreaterThan(0);
          return series;
        }),
      { runs: 60 },
    );
    expect(counts.read).toBeGreaterThan(0);
  });
});
