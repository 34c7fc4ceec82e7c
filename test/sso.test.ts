import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { detectOscillation, findModes, InputError, openModeSolver, screenOutages } from "../src/index.js";
import { scenarioOf } from "../src/sso/scenarios.js";
import { chromiumPath, withReport } from "./support/browser.js";
import { headroom, scratch } from "./support/cli.js";
import { example, ringStudy } from "./support/sso.js";

const SCENARIO = ["--scenario", example("scenario.yaml")];
const out = scratch();
const sso = (command, ...args) => headroom("sso", command, ...args, "--json", "--out", join(out, command));
const scenarioFile = (text) => ["--scenario", join(scratch({ "s.yaml": text }), "s.yaml")];

test("modes: the copy that init writes gives the example's modes, with shares, checked by full eigenvalues", () => {
  const { study } = headroom("init", "sso", join(out, "copy"), "--json").json();
  const result = sso("modes", study, ...SCENARIO).json();
  expect(result).toMatchObject({ stable: false, method: "both", states: 410, otherUnstable: [] });
  expect(result.modes).toMatchObject([
    { sigma: expect.closeTo(7.137, 2), fDqHz: expect.closeTo(38.787, 2), fAbcHz: expect.closeTo(21.213, 2) },
    { sigma: expect.closeTo(-3.981, 2) },
  ]);
  expect(result.modes[0].farms.toSorted((a, b) => b.share - a.share)[0].bus).toBe(27);
});

test.each([
  [undefined, "modes"],
  [[10, 58], "otherUnstable"],
])("modes: a slow control mode makes a system unstable, with the band %j", async (bandHz, list) => {
  const study = ringStudy({
    network: example("radial-network.yaml"),
    compensation: { line: 0.25 },
    farms: [{ bus: "farm", turbines: 50, turbine: { ratedMw: 1.8, RT: 0, Kpr: 0.02, Kir: 0.4 } }],
    bandHz,
  });
  const result = await findModes(study);
  expect(result.stable).toBe(false);
  expect(result[list][0]).toMatchObject({ sigma: expect.closeTo(0.36, 1), fDqHz: expect.closeTo(2.46, 1) });
});

describe("a bad scenario gets a clear error", () => {
  test.each([
    ["windMs: 9\nlinesOut: [25-99]", /s\.yaml:2: The network has no line 25-99.*25-26/],
    ["turbines: [400, 300]", /s\.yaml:1: `turbines` has 2 numbers, but the study has 9 farms/],
    ["compensation: { 4-5: 60 }", /must be below 1.*fraction/],
    ["linesOut: [16-19]", /the grid splits/],
  ])("%s", (text, message) => {
    const { status, stderr, stdout } = headroom("sso", "modes", ...scenarioFile(text), "--json");
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(message);
  });

  test("a power flow that fails exits with 3 and claims no modes", () => {
    const run = headroom("sso", "modes", ...scenarioFile("turbines: [0, 0, 0, 0, 0, 0, 0, 90000, 0]"), "--json");
    expect([run.status, run.json()]).toEqual([
      3,
      { converged: false, error: expect.stringMatching(/does not converge/) },
    ]);
    expect(run.stderr).toMatch(/power flow does not converge/);
  });

  test.each([
    [{ farms: [{ bus: "z", turbines: 1 }] }, /no bus z/],
    [{ farms: [{ bus: "spare", turbines: 1 }] }, /No generator supplies bus spare/],
    [{ catalogue: { outages: Array(400).fill(["a-b"]), compensation: Array(30).fill({}) } }, /12,000 conditions/],
    [{ frequencyHz: 60 }, /is for 50 Hz/],
    [{ machines: { ratingsMva: { q: 5 } } }, /no generator q/],
  ])("and so does a bad study (%#)", async (changes, message) => {
    const error = await findModes(ringStudy(changes)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });
});

test("screen ranks the 35 outages, and lists the 11 that split the grid", () => {
  const { outages, splitting, cases } = sso("screen", "--wind", "9").json();
  expect([outages.length, splitting.length]).toEqual([36, 11]);
  expect(cases).toBe(outages.reduce((sum, { sweep }) => sum + sweep.cases, 108));
  expect(outages[0]).toMatchObject({ linesOut: ["26-27"], worst: { sigma: expect.closeTo(17.499, 2) } });
  expect(outages.find(({ linesOut }) => linesOut.length === 0).unstableSettings).toBe(0);
  expect(readFileSync(join(out, "screen/screen.csv"), "utf8")).toContain("16-19,,,");
});

test("screen takes pairs of outages, and agrees with each solved alone", async () => {
  const study = ringStudy();
  const { outages, splitting } = await screenOutages(study, { depth: 2, windsMs: [8], workers: 1 });
  expect(outages.length + splitting.length).toBe(1 + 10 + 45);
  for (const { linesOut, worst } of outages.filter((it) => it.worst?.sigma > 0).slice(0, 3)) {
    const { modes } = await findModes(study, { scenario: { linesOut, windMs: 8 }, method: "full" });
    expect(worst.sigma).toBeCloseTo(modes[0].sigma, 3);
  }
});

test("screen names the lines that its scenario has out already", () => {
  const { stdout } = headroom("sso", "screen", ...SCENARIO, "--wind", "9");
  expect(stdout).toMatch(/can oscillate with 25-26 out\..*The worst case is 25-26 and \d+-\d+ out/);
});

test("scan picks the bus that matters, and finds negative resistance at its resonance", () => {
  const { bus, resonances } = sso("scan", ...SCENARIO).json();
  expect([bus, resonances[0].rPu < 0, Math.abs(resonances[0].fAbcHz - 21.2) < 1.5]).toEqual([27, true, true]);
});

test("simulate stops where protection would operate; with shedding it decays, as detect reads from both files", async () => {
  const unchecked = headroom("sso", "simulate", ...SCENARIO, "--json");
  expect(unchecked.json().protection).toMatchObject({ farm: "WF9" });
  expect(unchecked.stderr).toContain("protection would have operated");

  const { protection, predicted } = sso("simulate", ...SCENARIO, "--shed", "27:270").json();
  expect(protection).toBeNull();
  const { modes } = sso("detect", join(out, "simulate/waveforms.cfg"), "--channel", "P_17-27").json();
  expect(modes.slice(0, 2)).toMatchObject([
    { frequencyHz: expect.closeTo(predicted.afterTrip[0].fDqHz, 1), envelope: { verdict: "growing" } },
    { sigma: expect.closeTo(predicted.afterShedding[0].sigma, 1), envelope: { verdict: "decaying" } },
  ]);
  const fromCsv = await detectOscillation(join(out, "simulate/waveforms.csv"), { channel: "ia_17-27", fromS: 0.35 });
  expect(fromCsv.modes[0]).toMatchObject({
    frame: "abc",
    frequencyHz: expect.closeTo(predicted.afterShedding[0].fAbcHz, 1),
  });
  expect(headroom("sso", "detect", join(out, "simulate/waveforms.cfg"), "--channel", "x").stderr).toMatch(
    /no channel "x".*p_4-5/,
  );
});

test("detect names an unknown code page", async () => {
  const file = join(scratch({ "r.csv": "t,x\n0,1\n0.001,2\n" }), "r.csv");
  await expect(detectOscillation(file, { encoding: "nope" })).rejects.toThrow(/"nope" is not a known encoding/);
});

test("detect reads CSV as a spreadsheet saves it", async () => {
  const cells = (t) =>
    [1000 * t, 50 + 2 * Math.exp(3 * t) * Math.sin(2 * Math.PI * 31 * t)].map((v) => v.toFixed(4).replace(".", ","));
  const rows = Array.from({ length: 600 }, (_, i) => cells(i / 800).join(";"));
  const file = join(
    scratch({ "r.csv": ["\uFEFFFeeder 7", "", "Zeit;Leistung", "ms;MW", ...rows, ""].join("\r\n") }),
    "r.csv",
  );
  expect(await detectOscillation(file)).toMatchObject({
    samples: 600,
    channels: [{ name: "Leistung", unit: "MW" }],
    modes: [{ frequencyHz: expect.closeTo(31, 3), sigma: expect.closeTo(3, 2) }],
  });
});

test("scenarios are the same on any number of threads, and hold what they claim", async () => {
  expect(sso("scenarios", "--count", "600", "--workers", "2").json()).toMatchObject({
    count: 600,
    conditions: 99,
    barren: [],
  });
  headroom("sso", "scenarios", "--count", "120", "--workers", "1", "--out", join(out, "few"));
  const solver = await openModeSolver();
  const [many, few] = ["scenarios", "few"].map((it) =>
    JSON.parse(readFileSync(join(out, it, "scenarios.json"), "utf8")),
  );
  expect(few.scenarios).toEqual(many.scenarios.slice(0, 120));
  for (const [i, drawn] of few.scenarios.entries()) {
    const scenario = scenarioOf(few, drawn);
    const [after, before] = [scenario, { ...scenario, linesOut: [] }].map(
      (it) => solver.modes(solver.solve(it)).modes[0].sigma,
    );
    expect([drawn.condition, drawn.sigma, after > 0.2, before < -0.2]).toEqual([
      (i % 99) + 1,
      expect.closeTo(after, 2),
      true,
      true,
    ]);
  }
});

test.skipIf(!chromiumPath)("every report draws its charts offline", async () => {
  await withReport(join(out, "modes/report.html"), async (page, faults) => {
    for (const command of ["modes", "screen", "scan", "simulate", "detect", "scenarios"]) {
      await page.goto(new URL(`../${command}/report.html`, page.url()).href);
      const [charts, drawn] = await Promise.all(
        [".chart", ".chart svg"].map((selector) => page.locator(selector).count()),
      );
      expect([command, charts > 0, drawn]).toEqual([command, true, charts]);
      expect(await page.locator("body").innerText()).not.toMatch(/NaN|undefined|Infinity/);
    }
    expect(faults).toEqual([]);
  });
});
