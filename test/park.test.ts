import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError, planPark } from "../dist/index.js";
import { localStamp } from "../src/core/timeline.js";
import { chromiumPath, withReport } from "./support/browser.js";
import { headroom, scratch } from "./support/cli.js";
import { busySite } from "./support/park.js";

const { load, pv } = busySite(21).series;
const meter = [
  "time,load_kw,pv_kw",
  ...Array.from(load, (kw, t) => `${localStamp(27_352_800 + 60 * t)},${kw.toFixed(2)},${pv[t].toFixed(2)}`),
].join("\n");
const STUDY = `kind: park
series:
  load: { file: meter.csv, column: load_kw }
  pv: { file: meter.csv, column: pv_kw }
tariff:
  energy:
    - { hours: "07:00-23:00", price: 0.9 }
    - { hours: "23:00-07:00", price: 0.3 }
storage:
  - { name: battery, energyKwh: 80, powerKw: 25 }
candidates:
  - { kva: 100 }
  - { kva: 160 }
  - { kva: 200 }
`;
const studyFile = (text = STUDY) => join(scratch({ "study.yaml": text, "meter.csv": meter }), "study.yaml");

test("the result is the same on one thread, on three, and through the library", async () => {
  const file = studyFile();
  const [one, three] = ["1", "3"].map((workers) => headroom("park", "plan", file, "--json", "--workers", workers));
  expect(one.status).toBe(0);
  expect(three.stdout).toBe(one.stdout);
  expect(await planPark(file, { workers: 1 })).toEqual(one.json());
  expect(one.stderr).toContain("only 21.0 days");
});

test("the library takes a study as an object and throws InputError", async () => {
  const file = join(scratch({ "meter.csv": meter }), "meter.csv");
  const study = { kind: "park", series: { load: { file, column: "load_kw" } }, tariff: { energy: 0.2 } };
  expect((await planPark(study, { workers: 1 })).netPeakKw).toBeCloseTo(Math.max(...load), 2);
  await expect(planPark({ ...study, powerFactor: 95 })).rejects.toBeInstanceOf(InputError);
});

test("when no size works, it exits with 3 and still prints the result", () => {
  const run = headroom("park", "plan", studyFile(), "--kva", "100", "--json", "--workers", "1");
  expect(run.status).toBe(3);
  expect(run.json()).toMatchObject({ recommended: null, remedies: [expect.stringContaining("kVA would keep")] });
});

describe("a faulty study gets file, line, cause and remedy", () => {
  test.each([
    ["energyKwh", "enrgyKwh", /study.yaml:10: .*enrgyKwh.* not a known key.*Did you mean `energyKwh`/],
    ["powerKw: 25", "powerKw: 25 kW", /study.yaml:10: .*must be a number.*bare number.*in kW/],
    ["powerKw: 25", "powerKw: 25, minSoc: 20", /study.yaml:10: .*minSoc.*at most 1.*fraction/],
    ["powerKw: 25", "powerKw: 25, initialSoc: 0.95", /study.yaml:10: .*initialSoc.* outside/],
    ["price: 0.3", "price: 0,3", /study.yaml:8: .*decimal point/],
    ["23:00-07:00", "23:00-06:00", /study.yaml:6: No period gives a price for 06:00/],
    ["23:00-07:00", "11pm-7am", /study.yaml:8: .*not a range/],
    ["kva: 160", "kva: 160, loadLossKw: 2350", /study.yaml:13: .*in kW/],
    ["kva: 160", "kva: 100", /study.yaml:13: Two candidates/],
    ["name: battery", "name: grid", /study.yaml:10: .*taken/],
    ["kind: park", "kind: grid", /study.yaml:1: `kind`.*must be park.*which `grid plan`/],
    ["  pv:", "\tpv:", /study.yaml:4: This is not valid YAML/],
    ["meter.csv, column: pv", "other.csv, column: pv", /other.csv: There is no such file/],
    [/tariff:[\s\S]*0\.3 }\n/, "", /`tariff` is missing/],
  ])("%s written as %s", (from, to, message) => {
    const run = headroom("park", "plan", studyFile(STUDY.replace(from, to)));
    expect(run.stderr).toMatch(message);
    expect(run.stderr).not.toMatch(/^\s+at /m);
    expect(run.status).toBe(2);
  });
});

test("an unwritable folder is refused before the run", () => {
  const file = studyFile();
  const run = headroom("park", "plan", file, "--out", join(file, "results"));
  expect([run.status, run.stderr]).toEqual([2, expect.stringMatching(/^error: .*cannot be written/)]);
});

test("init writes an example with its schema, and overwrites nothing", () => {
  const folder = join(scratch(), "site");
  expect(headroom("init", "park", folder).status).toBe(0);
  expect(JSON.parse(readFileSync(join(folder, "park.schema.json"), "utf8")).required).toEqual([
    "kind",
    "series",
    "tariff",
  ]);
  expect(
    headroom("park", "plan", join(folder, "study.yaml"), "--controllers", "rule", "--json").json().recommended
      .controller,
  ).toBe("rule");
  expect(headroom("init", "park", folder).status).toBe(2);
});

test.skipIf(!chromiumPath)("the report draws offline, and names from the study stay text", async () => {
  const hostile = "=</script><img src=x onerror=alert(1)>";
  const file = studyFile(
    `name: "${hostile}"\n${STUDY.replace("name: battery", `name: "${hostile}"`).replace("kva: 200", 'id: "../x", kva: 200')}`,
  );
  const out = join(file, "../out");
  expect(headroom("park", "plan", file, "--out", out, "--workers", "1").status).toBe(0);
  expect(readdirSync(out)).toContain("schedule-.._x-mpc.csv");
  expect(readFileSync(join(out, "schedule-160-mpc.csv"), "utf8")).toContain(`spill_kw,"'${hostile}_kw"\n`);
  await withReport(join(out, "report.html"), async (page, faults) => {
    expect(await page.textContent("h1")).toMatch(/^Recommended transformer: .*provisional/);
    expect(await page.textContent(".subject")).toContain(hostile);
    expect(await page.locator("img").count()).toBe(0);
    expect(await page.locator(".chart svg").count()).toBe(await page.locator(".chart").count());
    expect(faults).toEqual([]);
  });
});
