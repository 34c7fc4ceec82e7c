import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { scratch } from "../../../test/support/cli.js";
import { lines, site } from "../../../test/support/meter.js";
import { fuzz, mutateNumber } from "../../../test/support/mutate.js";
import { inlineContext } from "../../core/context.js";
import { buildSite } from "../../park/build-site.js";
import { planSite } from "../../park/plan.js";
import { withFiles } from "../files.js";
import { readParkStudy } from "./study.js";

const hours = site({ step: 60 });
const meter = (header, stamp) =>
  lines(
    `${header},load_kw,pv_kw`,
    hours.map((r) => `${stamp(r.start)},${r.kw},${r.i % 24}`),
  );
const METER = meter("time", (at) => at.iso);
const STUDY = `kind: park
name: "2024"
series:
  load: { file: data/meter.csv, column: load_kw }
  pv:
    file: data/meter.csv
    column: "3"
    scale: 2
powerFactor: 0.92
ambientC: -5
tariff:
  energy:
    - { price: 0.21, tiers: [{ above: 900, price: 0.3 }] }
    - hours: "23:00-07:00"
      days: [weekday, sat]
      months: [1]
      price: 0.125
  exportShare: 0.5
  exportLimitKw: 50
  demandPerKwMonth: 8.5
  capacityPerKvaMonth: 3
  minimumPerMonth: 100
  demand: [{ price: 4, ratchet: { share: 0.8, lookBackMonths: 3 } }]
generators:
  - { minKw: 5, maxKw: 40, rampKwPerHour: 15, costPerKwh: 0.7 }
storage:
  - energyKwh: 1200
    powerKw: 30
    minSoc: 0.2
    chargeEfficiency: 0.9
    cost: 9000
    cycleLife: 5000
batteryOptions: []
shiftableLoads: [{ maxKw: 10, costPerKwh: 0.05 }]
curtailableLoads: [{ maxShare: 0.05, costPerKwh: 2, maxKwhPerYear: 900 }]
spillCostPerKwh: 0.1
candidates:
  - { kva: 400, cost: 12500, cooling: ONAN, impedancePercent: 6, noLoadLossKw: 0.5, loadLossKw: 4, oilRiseK: 50, gradientK: 20 }
finance: { discountRate: 0.06, years: 25 }
growth: { loadPerYear: 0.02, pricePerYear: 0.01, upgradeCost: 500 }
risk: { years: 10, loadSpread: 0.03 }
limits:
  thermal: true
  firm: false
  peakLoading: 1.2
`;

const read = (study, data = METER) => {
  const files = Object.entries({ "/study.yaml": study, "/data/meter.csv": data });
  return withFiles(new Map(files.map(([name, text]) => [name, Buffer.from(text)])), () => readParkStudy("/study.yaml"));
};
function meaning({ name, study, timeline }) {
  const { data, resources } = buildSite(study, timeline);
  return [name, data, resources, study.tariff.demandPerKwMonth, study.candidates, study.limits];
}
const clean = meaning(await read(STUDY));

test.each([
  ["8.5", "8,5"],
  ["1200", "1 200"],
  ["1200", "1\u00a0200"],
  ["1200", '"1200"'],
  ["-5", "−5"],
  ["minSoc: 0.2", "minSoc: 20%"],
  ["Percent: 6", "Percent: 6 %"],
  ["true", "yes"],
  ["false", "Off"],
  ["23:00-07:00", "23.00 — 7.00"],
  ["23:00-07:00", "23:00 to 06:59"],
  ["[weekday, sat]", "[Weekdays, Saturday]"],
  ["[1]", "1"],
  ["ONAN", "onan"],
  ["kind: park", "Kind: Park"],
  ["energyKwh", "energy_kWh"],
  ["powerKw", "\u200bpowerKw"],
  ["batteryOptions: []", "batteryOptions:"],
  ["  - energyKwh", "  – energyKwh"],
  [/"(\d+)"/g, "$1"],
  [/"(.*)"/g, "“$1”"],
  [/ /g, "\u00a0"],
  [/\n/g, "\r"],
  [/^/, "---\n$schema: park.json\n"],
  [/$/, "---\n"],
  [/.*/s, "```yaml\n$&```\n"],
  ["scale: 2", "scale: 2\n    from: 2022/01/13"],
  ["- { price: 0.21,", "- { <<: { Price: 0.21 },"],
])("%s may be written as %j", async (from, to) => {
  expect(meaning(await read(STUDY.replace(from, to)))).toEqual(clean);
});

test("a series may be a bare path, and a path may be written as on Windows", async () => {
  const study = "kind: park\nseries: { load: data\\meter.csv }\ntariff: { energy: 1 }";
  const folder = scratch({ "study.yaml": study, "data/meter.csv": METER });
  expect([...(await readParkStudy(join(folder, "study.yaml"))).study.series.load]).toEqual(hours.map((r) => r.kw));
});

test("an anchor may be used any number of times", async () => {
  const study = STUDY.replace(/- (\{ price: 0.21.*)/, `- &usual $1${"\n    - *usual".repeat(300)}`);
  expect((await read(study)).study.tariff.energy).toHaveLength(302);
});

const doubling = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`);
test.each([
  ["1200", "1.200", /:27: .*Write 1200 or 1.2/],
  ["1200", "1,200", /:27: .*"1,200".*must be a number/],
  ["noLoadLossKw: 0.5", "noLoadLossKw: 1e-320", /:38: .*above 0/],
  ["powerKw: 30", "powerKw: 30%", /:28: .*must be a number/],
  ["[1]", "1,2", /:16: .*must be a list/],
  ["powerKw: 30", "powerKw:30", /:28: .*space after/],
  ["powerKw: 30", "powerKw: 30\n    powerkw: 40", /:29: .*not a known key/],
  ["powerKw: 30", "powerKw: 30\n    powerKw: 40", /:29: .*comes twice/],
  ["exportShare: 0.5", "exportShare: 0.5\n  netMetering: true", /:19: .*no price of its own/],
  ["exportShare: 0.5", "exportPrice: [{ price: 1, tiers: [{ above: 1, price: 2 }] }]", /:18: .*tiers/],
  ["file: data/meter.csv\n", "file: ~/meter.csv\n", /home folder/],
  ["file: data/meter.csv\n", "file: C:\\data\\meter.csv\n", /drive letters/],
  ["file: data/meter.csv\n", 'file: "C:\\Users\\meter.csv"\n', /:6: .*forward slashes/],
  [/$/, "---\nkind: park", /:46: A second document/],
  [/$/, `x: ${"[".repeat(1e5)}`, /64 levels/],
  [/$/, "x: &x [*x]", /64 levels/],
  [/$/, lines("a0: &a0 1", doubling), /500,000 values/],
  [/$/, "x: [1,,,2]", /:46: This is not valid YAML/],
])("%s is refused in another form (%#)", async (from, to, message) => {
  await expect(read(STUDY.replace(from, to))).rejects.toThrow(message);
});

test("a tariff by the hour needs the site's clock, and one by the weekday needs the year", async () => {
  const [utc, yearless] = [meter("time", (at) => `${at.iso}Z`), meter("Month,Day,Hour", (at) => [at.m, at.d, at.h])];
  const given = (key) =>
    STUDY.replace("load_kw", `$&, ${key}`).replace("scale: 2", `$&\n    ${key}`).replace('"3"', "pv");
  await expect(read(STUDY, utc)).rejects.toThrow(/:4: .*`timeZone`/);
  await expect(read(STUDY, yearless)).rejects.toThrow(/:4: .*`start`/);
  expect(meaning(await read(given("timeZone: UTC"), utc))).toEqual(clean);
  expect(meaning(await read(given("start: 2022-01-01"), yearless))).toEqual(clean);
});

test.each([
  ["YAML", STUDY],
  ["JSON", JSON.stringify(parse(STUDY), null, 1)],
])("damaged %s is read with finite numbers or refused", async (_, text) => {
  const counts = await fuzz(text, async (damaged) => (await read(damaged)).study, { runs: 60 });
  expect(counts.read).toBeGreaterThan(0);
});

test("extreme numbers that pass the schema give a finite plan", async () => {
  const plan = async (text) => {
    const { study, timeline } = await read(text);
    return (await planSite(study, timeline, { controllers: ["static", "rule", "optimal"] }, inlineContext())).plan;
  };
  expect((await fuzz(STUDY, plan, { runs: 30, damage: mutateNumber })).read).toBeGreaterThan(0);
});
