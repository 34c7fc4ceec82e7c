import fc from "fast-check";
import { expect, test } from "vitest";
import { comma, lines, pairs, read, site, truth } from "../../../test/support/meter.js";
import { regularTimeline } from "../../core/timeline.js";
import { sum } from "../../numerics/vectors.js";

const q = site();
const csv = (data, header = "time,kW", cell = (r) => r.kw) =>
  lines(
    header,
    data.map((r) => `${r.start.iso},${cell(r)}`),
  );
const energy = ({ series }) => (sum(series.values) * series.timeline.stepMinutes) / 60;

test.each([5, 10, 15, 20, 30, 60])("kWh in %i minutes becomes mean kW, and keeps its energy", async (step) => {
  const reading = await read(csv(site({ step, days: 1 }), "time,kWh", () => 3));
  expect(reading.series.values[0]).toBeCloseTo(180 / step, 9);
  expect(energy(reading)).toBeCloseTo((3 * 1440) / step, 6);
});

test.each([
  ["Load (MW)", "power", 2000],
  ["energy_wh", "power", 0.008],
  ["UsageKWH", "power", 8],
  ["KWH/hh (per half hour)", "power", 8],
  ["电量(万千瓦时)", "power", 80_000],
  ["PV Gen (kW/rated kW)", "power", 2],
  ["Lagging_kVarh", "reactive", 8],
  ["Price [EUR/MWh]", "price", 0.002],
  ["Preis (ct/kWh)", "price", 0.02],
  ["price_per_kwh", "price", 2],
  ["Air (°F)", "temperature", -50 / 3],
  ["ambient_c", "temperature", 2],
])("2 under %s", async (header, quantity, expected) => {
  const reading = await read(
    csv(q, `time,${header}`, () => 2),
    {},
    quantity,
  );
  expect(reading.series.values[0]).toBeCloseTo(expected, 9);
});

test("`unit` and `stamps` overrule the file, with a warning for the unit", async () => {
  const reading = await read(csv(q), { unit: "kWh", stamps: "end" });
  expect(pairs(reading)[0]).toEqual(["2022-01-12T23:45", 4 * q[0].kw]);
  expect(reading.warnings.join()).toContain("the file says kW");
});

test("finer data is averaged up, and a changed interval is split", async () => {
  const fine = await read(csv(site({ step: 1, days: 1 }), "time,kW", (r) => r.i % 5));
  expect([...new Set(pairs(fine).map(([, kw]) => kw)), fine.series.timeline.stepMinutes]).toEqual([2, 5]);
  const data = [...site({ step: 60, days: 1 }), ...site({ from: "2022-01-14T00:00Z", step: 30 })];
  for (const side of ["start", "end"]) {
    const reading = await read(
      lines(
        "time,kWh",
        data.map((r) => `${r[side].iso},${r.kwh}`),
      ),
      { stamps: side },
    );
    expect(energy(reading)).toBeCloseTo(sum(data.map(({ kwh }) => kwh)), 6);
    expect([reading.series.values.length, reading.filledIntervals]).toEqual([144, 0]);
  }
});

test("short gaps are bridged, longer ones copied from another day, and all counted", async () => {
  const shape = (r) => 10 + (r.i % 96);
  const holes = { 10: "", 11: "n/a", 12: "-9999" };
  const data = q.filter(({ i }) => i < 120 || i >= 136);
  const reading = await read(csv(data, "time,kW", (r) => holes[r.i] ?? shape(r)));
  expect(Array.from(reading.series.values)).toEqual(q.map(shape));
  expect(reading.filledIntervals).toBe(19);
});

test("a register loses no energy to missing readings or a dip to zero", async () => {
  const reading = await read(
    csv(q, "time,Meter reading (kWh)", (r) => ({ 5: "", 6: "", 50: 0 })[r.i] ?? 700 + 2 * r.i),
  );
  expect([...new Set(reading.series.values), reading.filledIntervals]).toEqual([8, 5]);
});

test("a counter that starts again each day is a register", async () => {
  const reading = await read(csv(q, "time,Yield today (kWh)", (r) => Math.min(40, Math.max(0, (r.i % 96) - 30))));
  expect(energy(reading)).toBeCloseTo(80, 9);
});

test("a load that rises all day is not a register", async () => {
  expect(energy(await read(csv(site({ step: 60, days: 1 }), "time,kWh", (r) => 10 + r.i)))).toBe(240 + 276);
});

test("`from` and `to` cut out faults, and `to` is exclusive", async () => {
  const data = site({ days: 5 });
  const text = `${csv(data.filter(({ i }) => i < 10 || i > 90))}2022-01-17T12:00,1\n`;
  expect(pairs(await read(text, { from: "2022-01-14", to: "2022-01-16" }))).toEqual(truth(data.slice(96, 288)));
});

test("day or month first is settled by which keeps the days together", async () => {
  const data = site({ from: "2024-02-01T00:00Z", days: 3, step: 60 });
  for (const form of ["british", "american"]) {
    const text = lines(
      "time,kW",
      data.map((r) => `${r.start[form]} ${r.start.time},${r.kw}`),
    );
    expect(pairs(await read(text))).toEqual(truth(data));
  }
});

test("a typical year's months come from different years", async () => {
  const year = site({ from: "2001-01-01T00:00Z", days: 365, step: 60 });
  const text = lines(
    "time,kW",
    year.map((r) => `${2005 + ((r.start.m * 5) % 12)}${r.start.iso.slice(4)},${r.kw}`),
  );
  expect(pairs(await read(text))).toEqual(truth(year));
});

test("values without stamps are placed by `start`, or beside the load", async () => {
  const year = lines(Array.from({ length: 8760 }, (_, i) => comma((i % 10) / 10)));
  expect(pairs(await read(year, { unit: "kW", start: "2019-01-01" })).at(-1)).toEqual(["2019-12-31T23:00", 0.9]);
  const beside = await read(year, { scale: 50 }, "power", regularTimeline("2024-01-01T00:00", 15, 35_136));
  expect([beside.calendar, beside.series.values[3]]).toEqual(["yearless", 15]);
  const week = regularTimeline("2024-05-06T00:00", 60, 168);
  expect((await read(lines("kW", Array(168).fill(1)), {}, "power", week)).series.timeline).toEqual(week);
});

const oneDay = site({ from: "2024-02-01T00:00Z", days: 1 });
test.each([
  ["no unit", csv(q, "time,value"), /`unit`/],
  ["kVA", csv(q, "time,kVA"), /in kVA.*`column`/],
  ["two likely columns", csv(q, "time,A (kW),B (kW)", () => "1,2"), /"A \(kW\)", "B \(kW\)".*`column`/],
  [
    "two meters",
    lines(
      "meter,time,kW",
      q.map((r) => [`north,${r.start.iso},1`, `south,${r.start.iso},2`]),
    ),
    /"north", "south".*`channel`/,
  ],
  [
    "one unclear date",
    lines(
      "time,kW",
      oneDay.map((r) => `${r.start.british} ${r.start.time},1`),
    ),
    /`dateOrder`/,
  ],
  [
    "unclear thousands",
    lines(
      "time;kW",
      q.map((r) => `${r.start.iso};1.${100 + r.i}`),
    ),
    /:2: .*`decimal`/,
  ],
  ["a long gap", csv(q.filter(({ i }) => i < 40 || i >= 80)), /:41: .*10 hours from 2022-01-13T10:00.*`from`/],
  ["a stamp twice", `${csv(q)}2022-01-13T01:00,1\n`, /:194: .*twice.*line 6/],
  ["a damaged stamp", csv(q).replace("2022-01-13T01:00", "2022-01-33T01:00"), /:6: "2022-01-33T01:00"/],
  ["a damaged number", csv(q, "time,kW", (r) => (r.i === 3 ? "1.2.3" : 1.5)), /:5: "1.2.3"/],
  ["a stamp between steps", csv(q).replace("T01:00", "T01:07"), /:6: .*between/],
  ["commas in and between numbers", csv(q, "time,kW", (r) => comma(r.kw + 0.5)), /:2: .*more cells/],
  ["daily totals", lines("date,kWh", "2022-01-13,5", "2022-01-14,6", "2022-01-15,4"), /no times of day/],
  ["steps of two hours", csv(site({ step: 120 })), /120 minutes apart/],
  ["no stamps", lines("kW", Array(8760).fill(1)), /`start`/],
  ["an open quotation", csv(q).replace(",160", ',"160'), /:2: .*quotation/],
  [
    "garbled numbers",
    Buffer.from(
      csv(q, "time,kW", () => "1\u00a0234"),
      "latin1",
    ),
    /`encoding`/,
  ],
  ["nothing", "", /empty/],
])("refuses %s, and says what settles it", async (_, text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("the order of the rows does not matter", async () => {
  const rows = fc.shuffledSubarray(q, { minLength: q.length });
  await fc.assert(
    fc.asyncProperty(rows, async (data) => {
      expect(pairs(await read(csv(data)))).toEqual(truth(q));
    }),
    { numRuns: 30 },
  );
});
