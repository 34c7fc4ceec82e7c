import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { byDay, lines, pairs, read, site, truth } from "../../../test/support/meter.js";
import { sum } from "../../numerics/vectors.js";

const q = site();
const energy = ({ series }) => (sum(series.values) * series.timeline.stepMinutes) / 60;
const peak = ({ series }) => Math.max(...series.values);

describe("Green Button", () => {
  const tags = (fields) =>
    Object.entries(fields)
      .map(([name, value]) => `<${name}>${value}</${name}>`)
      .join("");
  const entry = (content, more = "") => `<entry>${more}<content>${content}</content></entry>`;
  const reading = ({ utc, kwh, minutes = 15, more = {} }) =>
    tags({
      IntervalReading: tags({
        ...more,
        timePeriod: tags({ duration: 60 * minutes, start: utc / 1000 }),
        value: 1000 * kwh,
      }),
    });
  const block = (data, more) => entry(tags({ IntervalBlock: data.map(reading).join("") }), more);
  const meter = (type, ...blocks) => [
    entry("<MeterReading/>"),
    entry(tags({ ReadingType: tags({ uom: 72, ...type }) })),
    blocks,
  ];
  const feed = (...parts) => lines("<feed>", parts, "</feed>");

  test("readings of any mix of durations keep their energy and their power", async () => {
    const durations = fc.array(fc.constantFrom([60], [30, 30], [15, 15, 30], [15, 15, 15, 15], [5, 10, 15, 30]), {
      minLength: 3,
      maxLength: 20,
    });
    const property = fc.asyncProperty(durations, async (hours) => {
      const all = hours.flat();
      const data = all.map((minutes, i) => ({
        minutes,
        utc: q[0].utc + 60_000 * sum(all.slice(0, i)),
        kwh: (minutes * (120 + 6 * (i % 5))) / 60,
      }));
      const found = await read(feed(meter({}, block(data))));
      expect(energy(found)).toBeCloseTo(sum(data.map(({ kwh }) => kwh)), 6);
      expect(peak(found)).toBeCloseTo(120 + 6 * Math.min(4, all.length - 1), 6);
      expect([found.filledIntervals, found.longestIntervalMinutes]).toEqual([0, Math.max(...all)]);
    });
    await fc.assert(property, { numRuns: 40, seed: 1 });
  });

  const untimed = (day, duration = 86_400) =>
    tags({
      IntervalBlock:
        tags({ interval: tags({ duration, start: day[0].utc / 1000 }) }) +
        day.map(({ kwh }) => tags({ IntervalReading: tags({ value: 1000 * kwh }) })).join(""),
    });
  const updated = (date) => tags({ updated: `${date}T00:00:00Z` });
  const small = q.map((r) => ({ ...r, kwh: 1 }));
  const service = (kind) => entry(tags({ UsagePoint: tags({ ServiceCategory: tags({ kind }) }) }));
  const days = byDay(q).map((day) => untimed(day));
  test.each([
    ["transmission metering", feed(meter({ commodity: 26 }, block(q)))],
    ["no time periods", feed(meter({ intervalLength: 900 }, entry(days.join(""))))],
    ["neither time periods nor an interval length", feed(meter({}, entry(days.join(""))))],
    ["hourly totals beside the quarters", feed(meter({}, block(q), block([{ ...q[4], minutes: 60, kwh: 999 }])))],
    [
      "an older version after the newer",
      feed(meter({}, block(q, updated("2022-02-02")), block([{ ...q[3], kwh: 999 }], updated("2022-02-01")))),
    ],
    ["exports as quadrants 2 and 3", feed(meter({ flowDirection: 10 }, block(small)), meter({}, block(q)))],
    ["minima beside the means", feed(meter({ dataQualifier: 9 }, block(small)), meter({}, block(q)))],
    ["gas known only by its usage point", feed(service(1), meter({}, block(small)), service(0), meter({}, block(q)))],
  ])("reads %s", async (_, text) => {
    expect(pairs(await read(text, { stamps: "end" }))).toEqual(truth(q));
  });

  test("`accumulationBehaviour` says whether values are a register", async () => {
    const rising = q.map((r) => ({ ...r, kwh: 100 + r.i }));
    expect(peak(await read(feed(meter({ accumulationBehaviour: 4 }, block(rising)))))).toBe(4 * 291);
    expect(peak(await read(feed(meter({ accumulationBehaviour: 1 }, block(rising.slice(0, 9))))))).toBeCloseTo(4, 9);
  });

  test.each([
    ["estimates", { defaultQuality: 8 }, /192 readings .* estimated/],
    ["exports alone", { flowDirection: 19 }, /not named as consumption/],
    ["one phase", { phase: 128 }, /one phase/],
  ])("warns of %s", async (_, type, warning) => {
    expect((await read(feed(meter(type, block(q))))).warnings.join()).toMatch(warning);
  });

  test.each([
    ["minima alone", feed(meter({ dataQualifier: 9 }, block(q))), /no Green Button readings/],
    ["no unit", feed(meter({ uom: "" }, block(q))), /`unit`/],
    [
      "an interval length that overruns the block",
      feed(meter({ intervalLength: 3600 }, entry(days[0]))),
      /more readings/,
    ],
  ])("refuses %s", async (_, text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});

describe("NEM12", () => {
  const [first, second] = byDay(site({ step: 30 }));
  const stream = (unit = "kWh", step = 30, suffix = "E1") => `200,NMI1,E1,1,${suffix},N1,7,${unit},${step},`;
  const day = (data, factor = 1, quality = "A", updated = "20220201120000") =>
    `300,${data[0].start.date.replaceAll("-", "")},${data.map(({ kwh }) => kwh * factor)},${quality},,,${updated},`;
  const file = (...records) => lines("100,NEM12", records, "900");

  test.each([
    ["units and suffixes in other cases", file(stream("KWH"), day(first), stream("kwh", 30, "e1"), day(second))],
    [
      "decimal commas",
      file(stream(), day(first), stream("Wh"), day(second, 1000)).replaceAll(",", ";").replaceAll(".", ","),
    ],
    ["a change of unit", file(stream(), day(first), stream("WH"), day(second, 1000))],
    ["the latest update first", file(stream(), day(first), day(second), day(first, 9, "S14", "20220115000000"))],
    ["the latest update last", file(stream(), day(first, 9, "A", "202201150000"), day(second), day(first))],
    ["an actual and an estimate of one time", file(stream(), day(first), day(second), day(first, 9, "E52"))],
    ["a later null day", file(stream(), day(first), day(second), day(first, 0, "N", "20230101000000"))],
    [
      "a replaced day with another interval and null intervals",
      file(
        stream(),
        day(first),
        day(second),
        stream("kWh", 15),
        day(q.slice(0, 96), 9, "V", "20220115"),
        "400,1,96,N,,",
      ),
    ],
    ["a stream without days first", file(stream("kWh", 30, "B1"), stream(), day(first), day(second))],
  ])("reads %s", async (_, text) => {
    expect(pairs(await read(text))).toEqual(truth([...first, ...second]));
  });

  test("a change of interval keeps the energy, beside a channel with another interval", async () => {
    const later = q.slice(96);
    const found = await read(
      file(stream(), day(first), stream("kWh", 15), day(later), stream("kWh", 15, "B1"), day(q.slice(0, 96))),
    );
    expect(energy(found)).toBeCloseTo(sum([...first, ...later].map(({ kwh }) => kwh)), 6);
    expect([found.filledIntervals, found.longestIntervalMinutes]).toEqual([0, 30]);
  });

  test("undated versions give the higher, and substitutes and a missing end are reported", async () => {
    const found = await read(lines(stream(), day(first, 2, "V", ""), "400,1,10,S14,,", day(first, 1, "V", "")));
    expect(peak(found)).toBe(2 * Math.max(...first.map(({ kw }) => kw)));
    expect(found.warnings.join()).toMatch(/10 readings .* substituted.*higher peak.*truncated/);
  });

  test.each([
    ["a change to another quantity", file(stream(), day(first), stream("kVArh"), day(second)), /:4: "E1.* goes on in/],
    ["a change to no unit", file(stream(), day(first), stream(""), day(second)), /:4: "E1.* goes on in/],
    ["a short day", file(stream(), day(first.slice(3))), /:3: .*number of intervals/],
    ["NEM13", lines("100,NEM13", "250,NMI1,11,1,11,11,7,E,100,20220101,A,,,200,20220401,A,,,100,kWh", "900"), /NEM13/],
  ])("refuses %s", async (_, text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});

describe("XLSX", () => {
  const relations = (...targets) =>
    `<Relationships>${targets.map(([type, target], i) => `<Relationship Id="rId${i}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const book = (rows, properties = "") =>
    zipSync(
      Object.fromEntries(
        Object.entries({
          "[Content_Types].xml": "<Types/>",
          "_rels/.rels": relations(["officeDocument", "xl/workbook.xml"]),
          "xl/workbook.xml": `<workbook>${properties}<sheets><sheet name="A" sheetId="1" r:id="rId0"/></sheets></workbook>`,
          "xl/_rels/workbook.xml.rels": relations(["worksheet", "sheet.xml"], ["styles", "styles.xml"]),
          "xl/styles.xml":
            '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="20"/></cellXfs></styleSheet>',
          "xl/sheet.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
        }).map(([name, xml]) => [name, strToU8(xml)]),
      ),
    );
  const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const rows = (epoch = 25_569, kw = (r) => `<v>${r.kw}</v>`) =>
    `<row>${["Date", "Time", "", "kW"].map(text).join("")}</row>${q
      .map(
        (r) =>
          `<row><c s="1"><v>${Math.floor(r.utc / 864e5) + epoch}</v></c><c s="2"><v>${(r.i % 96) / 96}</v></c><c/><c>${kw(r)}</c></row>`,
      )
      .join("")}`;
  const referenced = () => {
    let row = 0;
    return rows().replace(/<row>.*?<\/row>/g, (cells) => {
      let column = 0;
      row++;
      return cells.replace(/<c\b/g, () => `<c r="${"ABCD"[column++]}${row}"`);
    });
  };
  const empty = (cell) =>
    Array.from({ length: 3000 }, (_, i) => `<row r="${1_045_000 + i}">${cell(1_045_000 + i)}</row>`).join("");

  test.each([
    ["no cell references", () => book(rows())],
    ["the 1904 date system", () => book(rows(24_107), '<workbookPr date1904="1"/>')],
    ["prefixed tags", () => book(rows().replace(/<(\/?)/g, "<$1x:"))],
    ["formatted empty rows", () => book(referenced() + empty(() => ""))],
    ["formatted empty cells", () => book(referenced() + empty((row) => `<c r="XFD${row}" s="1"></c>`))],
  ])("reads %s", async (_, content) => {
    expect(pairs(await read(content()))).toEqual(truth(q));
  });

  test("shared formulas without results are refused", async () => {
    await expect(read(book(rows(25_569, () => '<f t="shared" si="0"/>')))).rejects.toThrow(/never calculated/);
  });

  test("a short last sheet is part of the table", async () => {
    const sheet = (name, data) => ({ sheet: name, data: [["time", "kW"], ...data.map((r) => [r.start.iso, r.kw])] });
    const content = await writeWorkbook([sheet("A", q.slice(0, 180)), sheet("B", q.slice(180))]).toBuffer();
    expect(pairs(await read(content))).toEqual(truth(q));
  });
});
