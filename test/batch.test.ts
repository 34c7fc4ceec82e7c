import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { InputError, planGrid, planPark, runBatch, screenOutages } from "../dist/index.js";
import { findStudies } from "../src/commands/batch/find.js";
import { combinations, parseSweep, withParameters } from "../src/commands/batch/sweep.js";
import { meterText, oscillation, sites, studyText } from "./support/batch.js";
import { chromiumPath, withReport } from "./support/browser.js";
import { headroom, scratch } from "./support/cli.js";
import { smallProfiles, smallStudy } from "./support/grid.js";

const quick = { workers: 1, controllers: ["static", "rule"] };

test("each study of a folder gets what its own command gives, and a bad one fails alone", async () => {
  const folder = scratch({
    ...sites(2),
    ...oscillation,
    "=bad-key.yaml": studyText("data/0.csv").replace("energyKwh", "enrgyKwh"),
    "broken.yml": "kind: park\nseries: [",
    "kindless.yaml": studyText("data/0.csv").replace("kind: park\n", ""),
    "no-data.yaml": studyText("data/none.csv"),
    "small.json": JSON.stringify({ ...parse(studyText("data/0.csv")), candidates: [{ kva: 50 }] }),
    "package.json": '{ "about": { "kind": "park" } }',
    ".hidden/study.yaml": "kind: park",
  });
  const out = scratch();
  const run = headroom("batch", folder, "--json", "--workers", "2", "--out", out);
  const { studies } = run.json();
  expect(studies.map(({ file, status, solved, error }) => [file, status, error ?? solved])).toEqual([
    ["=bad-key.yaml", "failed", expect.stringMatching(/^=bad-key.yaml:7: .*energyKwh/)],
    ["broken.yml", "failed", expect.stringMatching(/^broken.yml:2: This is not valid YAML/)],
    ["kindless.yaml", "failed", expect.stringMatching(/^kindless.yaml:1: .*`kind`/)],
    ["no-data.yaml", "failed", expect.stringMatching(/^data.none.csv: There is no such file/)],
    ["site-0.yaml", "done", true],
    ["site-1.yaml", "done", true],
    ["small.json", "done", false],
    ["wind/radial.yaml", "done", true],
  ]);
  expect([run.status, run.stderr]).toEqual([2, expect.stringMatching(/no-data.yaml: data.none.csv: There is no/)]);
  expect(studies[5].result).toEqual(await planPark(join(folder, "site-1.yaml"), { workers: 1 }));
  expect(studies[7].result).toEqual(await screenOutages(join(folder, "wind/radial.yaml"), { workers: 1 }));
  expect(await runBatch(folder, { workers: 1 })).toEqual(run.json());

  const rows = Papa.parse(readFileSync(join(out, "summary.csv"), "utf8").trim(), { header: true }).data;
  expect(rows.map(({ status }) => status)).toEqual(studies.map(({ status }) => status));
  expect(rows[0].file).toBe("'=bad-key.yaml");
  expect(Number(rows[4].total_cost)).toBeCloseTo(studies[4].result.recommended.totalCost, 5);
  expect(Number(rows[7].cases)).toBe(studies[7].result.cases);
});

test("a grid study in a batch gives its own command's plan, under the solver that was asked for", async () => {
  const study = JSON.stringify(smallStudy("."));
  const folder = scratch({ "a.json": study, "b.json": study, "profiles.csv": smallProfiles() });
  const out = scratch();
  const { studies } = headroom("batch", folder, "--solver=milp", "--workers=2", "--json", "--out", out).json();
  const plan = await planGrid(join(folder, "a.json"), { solver: "milp", workers: 1 });
  const untimed = (it) => JSON.stringify(it, (key, value) => (key === "searchSeconds" ? 0 : value));
  expect(studies.map(({ result }) => untimed(result))).toEqual([untimed(plan), untimed(plan)]);
  const [row] = Papa.parse(readFileSync(join(out, "summary.csv"), "utf8"), { header: true }).data;
  expect([Number(row.annual_cost), row.solver]).toEqual([expect.closeTo(plan.annualCost, 5), "milp"]);
});

test("a second run skips only what is unchanged: study, data, seed and options", async () => {
  const folder = scratch(sites(3));
  const again = (options = {}) => runBatch(folder, { ...quick, out: join(folder, "out"), ...options });
  const first = await again();
  expect(first.skipped).toBe(0);
  expect(await again()).toEqual({ ...first, skipped: 3 });

  // One digit, so that the size stays.
  writeFileSync(join(folder, "data/1.csv"), meterText(2).replace(/,\d(?=\d\.)/, ",1"));
  writeFileSync(join(folder, "site-2.yaml"), studyText("data/2.csv").replace("0.5", "0.6"));
  const changed = await again();
  expect(changed).toEqual({ ...(await runBatch(folder, quick)), skipped: 1 });
  expect(changed.studies[1]).not.toEqual(first.studies[1]);

  expect((await again({ seed: 1 })).skipped).toBe(0);
  expect((await again({ seed: 1, kva: [200] })).skipped).toBe(0);
  rmSync(join(folder, "data/0.csv"));
  expect(await again({ seed: 1, kva: [200] })).toMatchObject({ skipped: 2, studies: [{ status: "failed" }, {}, {}] });
});

test("an interrupted batch goes on from what it had finished", async () => {
  const [folder, out, stop] = [scratch(sites(3)), scratch(), new AbortController()];
  const onProgress = ({ done }) => done === 2 && stop.abort();
  await expect(runBatch(folder, { ...quick, out, signal: stop.signal, onProgress })).rejects.toThrow(/abort/);
  expect((await runBatch(folder, { ...quick, out })).skipped).toBe(2);
});

test("a study's own report is written when asked for, and never outlives its study", async () => {
  const [folder, out] = [scratch(sites(1)), scratch()];
  const again = (reports) => runBatch(folder, { ...quick, out, reports });
  await again(false);
  const [{ report, result }] = (await again(true)).studies;
  expect(report).toBe("studies/site-0/report.html");
  expect(JSON.parse(readFileSync(join(out, "studies/site-0/result.json"), "utf8"))).toEqual(result);
  expect((await again(true)).skipped).toBe(1);
  writeFileSync(join(folder, "data/0.csv"), meterText(9));
  const stop = new AbortController();
  const stopped = { ...quick, out, reports: true, signal: stop.signal, onProgress: () => stop.abort() };
  await expect(runBatch(folder, stopped)).rejects.toThrow("abort");
  expect(existsSync(join(out, report)), "an interrupted run leaves the earlier report").toBe(true);
  await again(false);
  expect(existsSync(join(out, report))).toBe(false);
});

test("a missing or empty folder, or a bad option, is refused as a whole", async () => {
  await expect(runBatch(join(scratch(), "none"))).rejects.toThrow("no such folder");
  await expect(runBatch(scratch({ "meter.csv": "1" }))).rejects.toThrow("no study in this folder");
  await expect(runBatch(scratch(sites(1)), { controllers: ["magic"] })).rejects.toBeInstanceOf(InputError);
});

describe("a sweep", () => {
  test("takes a study as a word processor and Windows leave it", async () => {
    const clean = studyText("data/0.csv");
    const typed = clean.replace("data/0.csv", "“data\\0.csv”").replace("kind: park", "Kind:\u00a0Park");
    const folder = scratch({ ...sites(1), "typed.yaml": typed });
    const { studies } = await runBatch(folder, { ...quick, sweep: { powerFactor: [0.9] } });
    expect(studies.map(({ error }) => error)).toEqual([null, null]);
    expect(studies[1].result).toEqual(studies[0].result);
  });

  test("gives what editing the study by hand gives", async () => {
    const folder = scratch({
      ...sites(1),
      "edited.yaml": `${studyText("data/0.csv").replace("energyKwh: 80", "energyKwh: 200")}powerFactor: 0.9\n`,
    });
    const sweeps = ["--sweep", "storage.battery.energyKwh=100:200:100", "--sweep", "powerFactor=0.9,7"];
    const { studies } = headroom("batch", join(folder, "site-0.yaml"), ...sweeps, "--json", "--workers", "1").json();
    expect(studies.map(({ parameters, status }) => [...Object.values(parameters), status].join())).toEqual([
      "100,0.9,done",
      "100,7,failed",
      "200,0.9,done",
      "200,7,failed",
    ]);
    expect(studies[2].result).toEqual(await planPark(join(folder, "edited.yaml"), { workers: 1 }));
  });

  test.each([
    ["a=0.1:0.3:0.1", [0.1, 0.2, 0.3]],
    ["a=0.3:-0.1:-0.1", [0.3, 0.2, 0.1, 0, -0.1]],
    [" a = 1, 2.5e3 ,TRUE, b.csv,", [1, 2500, true, "b.csv"]],
    ["a=07:00-23:00", ["07:00-23:00"]],
  ])("reads %s", (text, a) => expect(parseSweep([text])).toEqual({ a }));

  test.each(["a", "=1", "a=", "a=1:2:0", "a=2:1:1", "a=0:1e9:1"])("refuses %s", (text) => {
    expect(() => combinations(parseSweep([text]))).toThrow(/Write it as|limit is 10,000/);
  });

  test("sets the key that is meant, or says why not", () => {
    const text = "ratings: { 39: 5 }\nlist: [&a { name: x, kw: 1 }, *a]\nflat: 1\nempty:\n";
    const set = (key, value = 2) => parse(withParameters(text, { [key]: value }, "study"));
    expect(set("ratings.39").ratings).toEqual({ 39: 2 });
    expect(set("list[0].kw")).toEqual(set("list.x.kw"));
    expect(set("new.deep").new).toEqual({ deep: 2 });
    for (const key of ["list.y.kw", "list[2]", "list[1].kw", "flat.deep", "."])
      expect(() => set(key)).toThrow("cannot be swept");
    const value = fc.oneof(fc.string(), fc.boolean(), fc.double({ noNaN: true }));
    fc.assert(fc.property(value, (it) => void expect(set("flat", it).flat).toBe(it)));
  });
});

test.skipIf(!chromiumPath)("the report of a sweep draws, and a file's name stays text", async () => {
  const [folder, out] = [scratch({ "a&amp;b.yaml": studyText("m.csv"), "m.csv": meterText(1) }), scratch()];
  await runBatch(folder, { ...quick, out, sweep: { "tariff.energy": [0.2, 0.4] } });
  await withReport(join(out, "report.html"), async (page, faults) => {
    expect(await page.textContent("h1")).toBe("2 of 2 runs gave an answer.");
    expect(await page.textContent("td")).toBe("a&amp;b.yaml");
    await page.locator(".chart svg, .chart canvas").first().waitFor();
    expect(faults).toEqual([]);
  });
});

test("a JSON study is found in any spelling of its kind that its own command reads", async () => {
  const { kind: _, ...study } = parse(studyText("data/0.csv"));
  const folder = scratch({
    ...sites(1),
    "a.json": JSON.stringify({ Kind: "Park", ...study }),
    "b.json": JSON.stringify({ kind: " park ", ...study }),
    "c.json": JSON.stringify({ kind: "ｐａｒｋ", ...study }),
  });
  expect((await findStudies(folder, undefined)).files).toEqual(expect.arrayContaining(["a.json", "b.json", "c.json"]));
  const { studies } = await runBatch(folder, quick);
  expect(studies.map(({ status }) => status)).toEqual(["done", "done", "done", "done"]);
});
