import { copyFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  compareShedding,
  decideShedding,
  measureScenario,
  openDecider,
  openModeSolver,
  placePmus,
  readPhasors,
  tabulateShedding,
  trainSheddingAgent,
} from "../dist/index.js";
import { chromiumPath, withReport } from "./support/browser.js";
import { headroom, scratch } from "./support/cli.js";
import { example, ringStudy, twoLines } from "./support/sso.js";

const folder = scratch();
const measurement = join(folder, "measurement.csv");
headroom("sso", "measure", "--scenario", example("scenario.yaml"), "--out", folder);
const rows = readFileSync(measurement, "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(","));
const saved = (table, separator = ",") =>
  join(scratch({ "m.csv": table.map((row) => row.join(separator)).join("\r\n") }), "m.csv");
const decide = (file, ...more) => headroom("sso", "decide", "--measurement", file, "--json", ...more);
const decided = (file, study, options) => decideShedding(study, { measurement: file, ...options });
const ORDER = { actions: [{ bus: 27, turbines: 300 }], turbinesShed: 300 };

describe("sso measure", () => {
  test("writes 24 noisy frames of every channel, and nothing of the scenario", async () => {
    const columns = await readPhasors(measurement);
    expect([rows.length, rows[0].length]).toEqual([25, 1 + 2 * 39 + 2 * 46 + 9]);
    expect(rows[0].every((name) => /^(time_s|v[ma]_\d+|i[ma]_\d+-\d+|turbines_\d+)$/.test(name))).toBe(true);
    expect(columns.time_s[23]).toBeCloseTo(23 / 240, 6);
    expect([...columns["im_25-26"]]).toEqual(new Array(24).fill(0));
    const rms = (values, centre) => Math.sqrt(values.reduce((sum, x) => sum + (x - centre) ** 2, 0) / values.length);
    expect(rms(columns.vm_39, 1.03) / 1.03 / 0.0005).toBeCloseTo(1, 0);
    expect(rms(columns.va_31, 0) / 0.03).toBeCloseTo(1, 0);
    expect(readFileSync(join(folder, "result.json"), "utf8")).not.toMatch(/wind|linesOut|compensation/);
  });
});

describe("sso decide", () => {
  test("asks the shipped agent, or searches without it", () => {
    const result = decide(measurement).json();
    expect(result).toMatchObject({ source: "agent", ...ORDER });
    expect(result.mmd).toBeLessThan(result.mmdThreshold);
    expect(result.sigmaAfter).toBeLessThan(-0.5 - result.margin);
    expect(decide(measurement, "--no-model").json()).toMatchObject({ source: "search", mmd: null, ...ORDER });
  });

  test("reads a spreadsheet's file: a title, semicolons, decimal commas, radians and another order", async () => {
    const cell = (text, k, r) => {
      if (!/^[vi]a/.test(rows[0][k])) return text.replace(".", ",");
      return r === 0 ? `${text} (rad)` : ((text * Math.PI) / 180).toFixed(8).replace(".", ",");
    };
    const table = rows.map((row, r) => row.map((text, k) => cell(text, k, r)).reverse());
    expect(await decided(saved([["PMU export"], [], ...table], ";"))).toMatchObject(ORDER);
  });

  test("names a missing channel and gives the order", () => {
    const run = decide(saved(rows.map((row) => row.filter((_, k) => rows[0][k] !== "vm_16"))));
    expect([run.status, run.json()]).toMatchObject([0, { ...ORDER, confident: true }]);
    expect(run.stderr).toContain("Missing: vm_16");
  });

  test.each([
    ["no times", rows.map((row) => row.slice(1)), "no column time_s"],
    ["too few frames", rows.slice(0, 4), "3 frames"],
    ["kilovolts", rows.with(0, rows[0].with(1, "vm_1 (kV)")), "vm_1 is in kV"],
    ["a column twice", rows.with(0, rows[0].with(3, "VM_1")), "Two columns are named vm_1"],
  ])("refuses a file with %s", async (name, table, words) => {
    const [file, message] = [saved(table), new RegExp(`m\\.csv.*${words}`, "s")];
    await expect(decided(file)).rejects.toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
    if (name === "no times")
      expect(decide(file)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  });

  test("says when nothing cures within the study's limit, and refuses a model of another system", () => {
    const own = scratch();
    for (const name of ["study.yaml", "network.yaml", "agent.safetensors"])
      copyFileSync(example(name), join(own, name));
    const study = join(own, "study.yaml");
    const text = readFileSync(study, "utf8");
    writeFileSync(study, text.replace("maxLossMw: 1000", "maxLossMw: 100"));
    const tight = decide(measurement, study);
    expect([tight.status, tight.json().status]).toEqual([3, "incurable"]);
    expect(tight.stderr).toContain("No order within 100 MW");

    writeFileSync(study, text.replace("Kpr: 0.2", "Kpr: 0.21"));
    const refused = decide(measurement, study, "--model", example("agent.safetensors"));
    expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining("another system")]);
    const searched = decide(measurement, study);
    expect([searched.status, searched.json().source]).toEqual([0, "search"]);
    expect(searched.stderr).toContain("another system");
  });

  test("the library decides on a file, or on columns", async () => {
    const [fromFile, fromColumns] = await Promise.all([
      decideShedding(undefined, { measurement }),
      decideShedding(example("study.yaml"), { measurement: await readPhasors(measurement), model: false }),
    ]);
    expect([fromFile, fromColumns]).toMatchObject([
      { source: "agent", ...ORDER },
      { source: "search", ...ORDER },
    ]);
  });

  test("a loaded decider sends an unseen outage to the search", async () => {
    const decider = await openDecider();
    const { measurement } = await measureScenario(undefined, { scenario: { linesOut: ["4-14"] } });
    const decision = decider.decide(JSON.parse(JSON.stringify(measurement)));
    expect(decision).toMatchObject({ status: "cured", source: "search", agent: "unfamiliar" });
  });
});

describe("on a system of the user's own", () => {
  const study = ringStudy({
    catalogue: { outages: [["a-b"], ["f-a"], ["d-e"]], windMs: [8, 10] },
    compensation: { "b-c": 0.3, "e-f": 0.25, "b-e": 0 },
    shedding: { steps: 5, heldOutOutages: [["d-e"]] },
  });
  const budget = { episodes: 4200, pretrainEpisodes: 100, scenarios: 200, workers: 1 };
  const modelIn = (out) => readFileSync(join(out, "agent.safetensors"));

  test("training learns, and goes on from a checkpoint to the same model", async () => {
    const [whole, broken] = [scratch(), scratch()];
    // The folder is copied at the first checkpoint, as an interruption there would have left it.
    let hasCopy = false;
    const copy = ({ stage, done }) => {
      if (stage !== "Training" || done === 0 || hasCopy) return;
      cpSync(whole, broken, { recursive: true });
      hasCopy = true;
    };
    const result = await trainSheddingAgent(study, { ...budget, out: whole, onProgress: copy });
    expect(result.validation.cureRate).toBeGreaterThan(0.95);
    expect(result.curve.at(-1).reward).toBeGreaterThan(result.curve[5].reward);

    const stop = new AbortController();
    const onProgress = ({ stage, done }) => stage === "Training" && done > 0 && stop.abort();
    await expect(
      trainSheddingAgent(study, { ...budget, out: broken, signal: stop.signal, onProgress }),
    ).rejects.toThrow();
    const seen = [];
    await trainSheddingAgent(study, { ...budget, out: broken, workers: 2, onProgress: (it) => seen.push(it.done) });
    expect(seen[0]).toBeGreaterThan(3000);
    expect(seen[0]).toBeLessThan(budget.episodes);
    expect(modelIn(broken).equals(modelIn(whole))).toBe(true);
  });

  test("training from the start gives the same model each time", async () => {
    const folders = [scratch(), scratch()];
    for (const out of folders) await trainSheddingAgent(study, { ...budget, scenarios: 100, episodes: 100, out });
    expect(modelIn(folders[1]).equals(modelIn(folders[0]))).toBe(true);
  });

  test("the table of a remedial action scheme holds at the winds within each band", async () => {
    const out = scratch();
    const { rows } = await tabulateShedding(study, { windsMs: [8, 9], workers: 1, out });
    const solver = await openModeSolver(study);
    const orders = rows.filter(({ status }) => status === "cured" || status === "late");
    expect(orders.length).toBeGreaterThan(0);
    for (const { linesOut, compensation, turbines, actions } of orders) {
      const shed = solver.system.farms.map(({ name }) => actions.find(({ farm }) => farm === name)?.turbines ?? 0);
      const state = {
        linesOut,
        compensation,
        turbines: turbines.map((count, f) => count - shed[f]),
        windMs: [8, 8.3, 8.6, 9],
      };
      expect(solver.allModes(solver.solve(state))[0].sigma).toBeLessThan(-0.5);
    }
    const lines = readFileSync(join(out, "orders.csv"), "utf8").trim().split("\n");
    expect([lines.length, lines[0]]).toEqual([
      rows.length + 1,
      expect.stringMatching(/^lines_out,.*,status,trigger,shed_/),
    ]);
  });

  test("PMUs are added to one that is given until every event is served", async () => {
    const { pmus, events, served } = await placePmus(study, { pmus: ["a"], workers: 1 });
    expect([pmus[0].bus, pmus.length > 1, pmus.length < 8, events > 0, served]).toEqual([
      "a",
      true,
      true,
      true,
      events,
    ]);
    await expect(placePmus(study, { pmus: ["z"] })).rejects.toThrow("no bus z");
  });

  test("the comparison trains its own agent and its rivals", async () => {
    const { learning, sets } = await compareShedding(study, { ...budget, episodes: 100, seeds: 2, tests: 10 });
    expect(learning.learners.map(({ name, runs }) => [name, runs.length, runs[0].curve[0].stage])).toEqual([
      ["transfer", 2, "pretraining"],
      ["noTransfer", 2, "training"],
      ["plain", 2, "training"],
    ]);
    expect(sets[0].methods.chain.cureRate).toBe(1);
  });
});

test("the fewest scenarios that training takes still hold every condition", async () => {
  const result = await trainSheddingAgent(undefined, { scenarios: 100, episodes: 10, workers: 1 });
  expect(result).toMatchObject({ scenarios: 100, conditions: 80, pretrainCondition: 64 });
  expect(result.notAssessed.join()).toContain("outages and turbine counts that training never saw");
});

test("a placement of PMUs counts the events that no order damps", () => {
  const study = twoLines({ shedding: { maxLossMw: 0.1 } });
  const run = headroom("sso", "pmus", study, "--workers", "1", "--json");
  expect([run.status, run.json().events]).toEqual([3, 0]);
  expect(run.json().undamped).toContainEqual(["short"]);
  expect(headroom("sso", "pmus", study, "--workers", "1").stdout).toMatch(/^Shedding damps none of \d oscillating/);
});

test("sso compare shows the shipped agent beside the chain and the baselines", async () => {
  const out = scratch();
  const args = ["--seeds", "0", "--tests", "20", "--seed", "7", "--workers", "1", "--out", out, "--json"];
  const { sets, cases } = headroom("sso", "compare", ...args).json();
  expect(sets.map(({ name }) => name)).toEqual(["winds", "conditions", "outages", "turbines"]);
  for (const { methods } of sets) expect(methods.chain.cureRate).toBe(1);
  expect(sets[0].methods.agent.cureRate).toBeGreaterThanOrEqual(0.95);
  expect(sets[0].methods.agent.ratio).toBeLessThan(1.15);
  expect(cases.map(({ condition, decision }) => [condition, decision.status])).toEqual([
    [64, "cured"],
    [96, "cured"],
  ]);
  expect(existsSync(join(out, "methods.csv"))).toBe(true);
  if (!chromiumPath) return;
  await withReport(join(out, "report.html"), async (page, faults) => {
    expect(await page.locator("body").innerText()).toContain("Condition 96, which training never saw");
    expect(faults).toEqual([]);
  });
});
