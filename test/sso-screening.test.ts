import { describe, expect, test } from "vitest";
import { ssoRemediesJob } from "../src/commands/sso/remedies-job.js";
import { ssoScreenJob } from "../src/commands/sso/screen-job.js";
import { inlineContext } from "../src/core/context.js";
import { findModes, findRemedies, openModeSolver, screenOutages } from "../src/index.js";
import { complex } from "../src/numerics/complex.js";
import { lineIndex } from "../src/sso/lines.js";
import { ExposureModel } from "../src/sso/screening/exposure.js";
import { OutageSets } from "../src/sso/screening/outage-sets.js";
import { ShortCircuitNetwork } from "../src/sso/screening/short-circuit.js";
import { example, GRID, ringStudy, twoLines } from "./support/sso.js";

const ONE = { workers: 1 };
const line = (id, from, to, xPu) => ({ id, from, to, xPu, rPu: xPu / 12 });
const busesOf = (...ids) => ids.map((id) => ({ id, kv: 220 }));
const solar = (units, more) => ({ bus: "farm", kind: "grid-following", units, unitMva: 2.5, ...more });
const screenJob = (request) => ssoScreenJob({ depth: 1, ...request }, inlineContext());

describe("deep screening", () => {
  const ties = [1, 2, 3, 4].map((k) => line(`tie${k}`, "farm", "hub", 0.1));
  const others = [1, 2, 3, 4, 5, 6, 7, 8].map((k) => line(`far${k}`, "hub", "grid", 0.05));
  const lines = [{ ...line("long", "farm", "grid", 0.45), rPu: 0.018 }, ...others, ...ties];
  const hidden = twoLines({}, { buses: busesOf("farm", "hub", "grid"), lines });

  test("finds an oscillation that needs four outages, from five sets at each depth, and claims no more", async () => {
    const { result, report } = await screenJob({ study: hidden, depth: 4, sets: 5, windsMs: [9] });
    const cut = ties.map(({ id }) => id);
    expect(result.sites[0].radial).toEqual({ capacitor: "long", linesOut: cut });
    expect(result.outages[0]).toMatchObject({ linesOut: cut, isMinimal: true });
    const { modes } = await findModes(hidden, { scenario: result.outages[0].worst.scenario, method: "full" });
    expect(modes[0].sigma).toBeCloseTo(result.outages[0].worst.sigma, 3);
    expect((await report()).answer).toMatch(/first found at N-4.*all to N-1, the rest chosen by graph search/);
    expect(result.notAssessed).toContain("the sets of 2 to 4 outages that the search did not pick");
  });

  test("a fifth of the pairs of the 39-bus example hold every smallest set that oscillates", async () => {
    const minimal = async (sets) => {
      const { outages } = await screenOutages(undefined, { depth: 2, sets, windsMs: [9], scenario: {}, ...ONE });
      return outages.flatMap(({ isMinimal, linesOut }) => (isMinimal ? [linesOut.join()] : [])).sort();
    };
    const all = await minimal(undefined);
    expect(all.length).toBeGreaterThan(15);
    expect(await minimal(112)).toEqual(all);
  });

  test("the report has no heat map of one setting, and says what a row without a mode means", async () => {
    const { summary, sections } = await (await screenJob({ study: example("weak-grid.yaml") })).report();
    expect(sections().map(({ title }) => title)).not.toContain("Heat map");
    expect(summary[0].caption).toMatch(/Where a row has no σ, no mode of the band has σ above .0.5/);
  });

  test("rank-one updates give the Thevenin reactance of a fresh factorisation", async () => {
    const solver = await openModeSolver(ringStudy());
    const [network, node] = [new ShortCircuitNetwork(solver), solver.deviceNodes[2]];
    const { extensions } = new ExposureModel(solver, [], [solver.system.normal.compensation]).after([6])(2);
    expect(extensions.length).toBeGreaterThan(3);
    const { x } = network.values(solver.system.normal);
    for (const { line: opened, x: thevenin } of extensions.filter((it) => it.line !== 8)) {
      network.factorise((k) => (k === 6 || k === opened ? undefined : complex(0, x[k])), { isLossless: true });
      expect(thevenin).toBeCloseTo(network.response([[node, 1]])(node).im, 7);
    }
  });

  test("the short-circuit ratio is the short-circuit MVA over the MW at the bus", async () => {
    const { outages } = await screenOutages(twoLines({ plants: [solar(4)] }), { windsMs: [9], ...ONE });
    const scr = 100 / Math.hypot(0.018, 0.6 * 0.45) / (60 * 1.5 + 10);
    const found = outages.find(({ linesOut }) => linesOut[0] === "short").scr;
    expect(found).toEqual([expect.closeTo(scr, 2), expect.closeTo(scr, 2)]);
  });

  test("sweeps a plant up to its full power, unless the powers are given", async () => {
    const study = twoLines({ compensation: {}, farms: [], plants: [solar(75, { pu: 0.3, parameters: { vm: 1 } })] });
    const [{ linesOut, worst }] = (await screenOutages(study, ONE)).outages;
    expect([linesOut, worst.scenario.pu, worst.sigma > 0]).toEqual([["short"], [1], true]);
    expect((await screenOutages(study, { powersPu: [0.2, 0.4], ...ONE })).unstableCases).toBe(0);
  });

  test("does not count the growth of a few units that hold a voltage beyond their rating", async () => {
    const study = twoLines({ compensation: {}, farms: [], plants: [solar(40, { parameters: { vm: 1.1 } })] });
    const { unstableCases, notAssessed } = await screenOutages(study, ONE);
    expect(unstableCases).toBe(0);
    expect(notAssessed).toEqual(
      [/too few units online to hold/, /^2 or more outages/, /^faults/].map((it) => expect.stringMatching(it)),
    );
  });

  test("says where a whole plant grows only beyond its rating", async () => {
    const study = twoLines({ compensation: {}, farms: [], plants: [solar(2, { parameters: { vm: 0.9 } })] });
    const { result, warnings } = await screenJob({ study });
    const { devices } = await findModes(study, { scenario: result.outages[0].worst.scenario });
    expect(result.outages[0].overloaded.reactivePu).toBeCloseTo(Math.abs(devices[0].mvar) / 5, 1);
    expect(warnings.join()).toMatch(/the growth may not be real/);
  });

  test.each([undefined, 2])("a three-winding transformer is among the pairs, with sets of %s", async (sets) => {
    const auto = { id: "auto", buses: ["hub", "farm", "tertiary"], mva: [300, 300, 50], ukPercent: [15, 30, 40] };
    const network = {
      buses: busesOf("farm", "hub", "grid", "tertiary"),
      lines: [lines[0], ties[0], ...others.slice(0, 3)],
      threeWindingTransformers: [auto],
    };
    const { outages } = await screenOutages(twoLines({}, network), { depth: 2, sets, windsMs: [9], ...ONE });
    expect(outages[0].linesOut).toEqual(["tie1", expect.stringMatching(/^auto/)]);
    expect(outages[0].worst.sigma).toBeGreaterThan(1);
  });

  test("a line that moves only a shaft's mode is paired, beside a farm's far larger effects", async () => {
    const solver = await openModeSolver();
    const { normal, network } = solver.system;
    const singles = network.branches.map((_, k) => [k]);
    const sets = new OutageSets(solver, { base: normal, compensations: [normal.compensation] }, singles);
    const [a, b, c] = ["1-39", "21-22", "25-26"].map((id) => lineIndex(network, id));
    const sigmas = { [a]: -0.03, [b]: -0.06, [c]: 15 };
    sets.record(sets.all(1).map((out) => ({ lines: out, sigma: sigmas[out] ?? -0.08 })));
    expect(await sets.search(2, 12)).toContainEqual([a, b]);
  });

  test.each([
    ["the farm is curtailed", { farms: [{ bus: "farm", turbines: 200 }] }, [], 1],
    ["the load is cut", {}, [{ bus: "farm", pMw: 330, qMvar: 30 }], 0.2],
  ])("a case without a power flow is answered after %s", async (_, changes, loads, load) => {
    const study = twoLines({ compensation: { long: 0.02 }, ...changes }, { loads });
    const { result, report } = await screenJob({ study, windsMs: [12] });
    const { redispatch, unsolved, worst } = result.outages.find(({ linesOut }) => linesOut[0] === "short");
    expect([unsolved, redispatch.settings, redispatch.load]).toEqual([[], [0], load]);
    expect((await findModes(study, { scenario: worst.scenario })).modes[0].sigma).toBeCloseTo(worst.sigma, 3);
    expect((await report()).answer).not.toMatch(/^None/);
  });

  test("the loss of a generator is solved as the grid without it", async () => {
    const long = { id: "long", from: "farm", to: "grid", rPu: 0.018, xPu: 0.45 };
    const study = twoLines(
      {},
      {
        buses: busesOf("farm", "grid", "unit"),
        lines: [long, line("step-up", "unit", "farm", 0.02)],
        generators: [GRID, { id: "G", bus: "unit", pMw: 20, vm: 1.03, ratingMva: 900 }],
      },
    );
    const { result, report } = await screenJob({ study, windsMs: [9] });
    const { modes } = await findModes(twoLines({}, { lines: [long] }));
    expect(result.separated[0]).toMatchObject({
      lostBuses: ["unit"],
      modes: [{ sigma: expect.closeTo(modes[0].sigma, 3) }],
    });
    expect((await report()).answer).toMatch(/the rest can oscillate, with step-up out/);
  });
});

describe("remedies", () => {
  const scenario = { linesOut: ["short"] };
  const sigmaOf = async (study, changes) =>
    (await findModes(study, { scenario: { ...scenario, ...changes }, method: "full" })).modes[0]?.sigma ?? -Infinity;

  test("each damps the case when a user enters it, and a slightly smaller one does not", async () => {
    const { remedies } = await findRemedies(twoLines(), { scenario, ...ONE });
    const [bypass, less, gain, battery, shedding] = ["bypass", "compensation", "gain", "battery", "shedding"].map(
      (kind) => remedies.find((it) => it.kind === kind),
    );
    expect(remedies[0]).toBe(bypass);
    expect(bypass.recoversFromTrip).toBe(true);
    const withBattery = (unitMva) =>
      twoLines({ plants: [{ bus: "farm", kind: "grid-forming", units: 1, unitMva, pu: 0 }] });
    const entered = [
      await sigmaOf(twoLines(), { compensation: { long: 0 } }),
      await sigmaOf(twoLines(), { compensation: { long: 0.4 * less.kept } }),
      await sigmaOf(twoLines({ turbine: { [gain.parameter]: gain.devices[0].to } })),
      await sigmaOf(withBattery(battery.mva)),
      await sigmaOf(twoLines(), { turbines: [60 - shedding.actions[0].units] }),
    ];
    for (const [k, { outcome, after }] of [bypass, less, gain, battery].entries()) {
      expect([outcome, after?.sigma ?? -Infinity]).toEqual(["damped", expect.closeTo(entered[k], 3)]);
    }
    expect(Math.max(...entered)).toBeLessThanOrEqual(-0.5);
    expect(await sigmaOf(withBattery(battery.mva - 0.1))).toBeGreaterThan(-0.5);
    expect(await sigmaOf(twoLines(), { compensation: { long: 0.4 * (less.kept + 0.01) } })).toBeGreaterThan(-0.5);
  });

  test("a capacitor that is a branch of the network's file is bypassed or reduced like any other", async () => {
    const lines = [
      { id: "long", from: "farm", to: "mid", rPu: 0.018, xPu: 0.45 },
      { id: "bank", from: "mid", to: "grid", rPu: 0, xPu: -0.18 },
    ];
    const study = twoLines({ compensation: {} }, { buses: busesOf("farm", "mid", "grid"), lines });
    const [own, plain] = [await findRemedies(study, ONE), await findRemedies(twoLines(), { scenario, ...ONE })];
    const kept = ({ remedies }) => remedies.find(({ kind }) => kind === "compensation").kept;
    expect(own.remedies[0]).toMatchObject({
      kind: "bypass",
      lines: ["bank"],
      outcome: "damped",
      recoversFromTrip: null,
    });
    expect(kept(own)).toBeCloseTo(kept(plain), 2);
  });

  test("one that is damped but fails the simulated trip is named as such", async () => {
    const request = { study: example("weak-grid.yaml"), scenario: { linesOut: ["direct"] } };
    const { result, report } = await ssoRemediesJob(request, inlineContext());
    const outcomes = Object.fromEntries(result.remedies.map((it) => [it.parameter ?? it.kind, it.recoversFromTrip]));
    // The lower Kio diverges within 0.4 s, and the lower Kip and the battery leave a limit cycle of about 50 MW.
    expect(outcomes).toMatchObject({ Kio: false, Kip: false, battery: false, shedding: true, Kpp: null });
    expect((await report()).answer).toMatch(/lower Kio.*does not recover.*does is to shed 12 units .* before the trip/);
  });

  test("none is sought for a stable case", async () => {
    expect(await findRemedies(example("study.yaml"), ONE)).toMatchObject({ growing: [], remedies: [] });
  });
});
