import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { ssoSimulateJob } from "../src/commands/sso/simulate-job.js";
import { inlineContext } from "../src/core/context.js";
import { readSystem } from "../src/formats/sso/study.js";
import { findModes, openModeSolver, scanImpedance, screenOutages, simulateTrip } from "../src/index.js";
import { complex } from "../src/numerics/complex.js";
import { MatrixFraction } from "../src/numerics/matrix-fraction.js";
import { seededRandom } from "../src/numerics/random.js";
import { SdirkIntegrator } from "../src/numerics/sdirk.js";
import { turbineSchema } from "../src/sso/devices/dfig.js";
import { linearise } from "../src/sso/devices/linearise.js";
import { analyseModes } from "../src/sso/modes/analysis.js";
import { ModeSolver } from "../src/sso/modes/solver.js";
import { conditionsOf } from "../src/sso/scenarios.js";
import { scratch } from "./support/cli.js";
import { respond } from "./support/matrix-fraction.js";
import { dfigAt, example, GRID, radialSolver, ringStudy, twoLines } from "./support/sso.js";

const ONE = { workers: 1 };

const SLOW = { compensation: { long: 0.1 }, turbine: { RT: 0, Kpr: 0.01, Kir: 0.3 } };
const OUT = { scenario: { linesOut: ["short"] } };

describe("a growing mode is found wherever it lies", () => {
  test.each([[undefined], [[15, 55]]])("a slow control mode, by every command, with the band %j", async (bandHz) => {
    const study = twoLines({ ...SLOW, bandHz });
    const solver = await openModeSolver(study);
    const [wanted] = solver.allModes(solver.solve({ ...solver.system.normal, linesOut: ["short"] }));
    expect([wanted.sigma > 0.1, wanted.fDqHz < 5]).toEqual([true, true]);
    const sigma = expect.closeTo(wanted.sigma, 3);
    expect(await findModes(study, { ...OUT, method: "fast" })).toMatchObject({ stable: false });
    expect(await scanImpedance(study, OUT)).toMatchObject({ stable: false });
    expect((await simulateTrip(study, { ...OUT, durationS: 0.15 })).predicted.afterTrip[0]).toMatchObject({ sigma });
    const { outages } = await screenOutages(study, { windsMs: [9], ...ONE });
    expect(outages.find(({ linesOut }) => linesOut[0] === "short").worst).toMatchObject({ sigma });
  });

  test("the root finder never vouches for a case with an unlisted poorly damped or growing eigenvalue", async () => {
    const { uniform } = seededRandom(3);
    const { system } = await radialSolver();
    const seen = { real: 0, slow: 0, high: 0, confirmed: 0 };
    for (let round = 0; round < 500; round++) {
      const gains = Object.entries(system.farms[0].turbine).filter(([key]) => key[0] === "K" && uniform() < 0.6);
      const changes = Object.fromEntries(gains.map(([key, gain]) => [key, gain * 10 ** (3 * uniform() - 1.4)]));
      const solver = new ModeSolver({
        ...system,
        farms: [{ ...system.farms[0], turbine: { ...system.farms[0].turbine, ...changes } }],
      });
      const compensation = { line: round % 3 ? 0.9 * uniform() ** 2 : 0 };
      const point = solver.solve({
        linesOut: [],
        compensation,
        turbines: [1 + Math.floor(90 * uniform())],
        windMs: [5 + 8 * uniform()],
      });
      if (typeof point === "string") continue;
      const wanted = solver
        .allModes(point)
        .filter(({ sigma, fDqHz }) => sigma > (fDqHz > 0.5 && fDqHz < 58 ? -0.5 : 0.002));
      const { modes, method } = solver.modes(point);
      expect(modes).toEqual(
        expect.arrayContaining(wanted.map(({ sigma }) => expect.objectContaining({ sigma: expect.closeTo(sigma, 2) }))),
      );
      seen.confirmed += Number(method === "fast");
      for (const { fDqHz } of wanted) seen[fDqHz === 0 ? "real" : fDqHz > 58 ? "high" : "slow"]++;
    }
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
    expect(seen.confirmed).toBeGreaterThan(400);
  });
});

describe("screen", () => {
  test("finds an outage that oscillates only with part of the farm online", async () => {
    const study = twoLines({
      compensation: { long: 0.15 },
      farms: [{ bus: "farm", turbines: 110 }],
      turbine: { Kpr: 0.05, Kir: 0.1, Kio: 1 },
    });
    const { outages, unstableCases } = await screenOutages(study, { windsMs: [7, 8], ...ONE });
    const [{ linesOut, modes, worst }] = outages;
    expect([linesOut, modes.every(({ sigma }) => sigma < 0), unstableCases > 0]).toEqual([["short"], true, true]);
    expect(worst.scenario.turbines[0]).toBeLessThan(80);
    const alone = await findModes(study, { scenario: worst.scenario, method: "full" });
    expect([alone.stable, alone.modes[0].sigma]).toEqual([false, expect.closeTo(worst.sigma, 3)]);
  });

  test("includes the study's own wind and compensation, and no capacitor that only the catalogue has", async () => {
    const catalogue = { outages: [["a-b"], ["f-a"]], compensation: [{ "b-c": 0.2, "e-f": 0.2 }, { "d-e": 0.7 }] };
    const study = ringStudy({ windMs: 6.2, catalogue });
    const { settings } = await screenOutages(study, ONE);
    expect(settings).toContainEqual({ windMs: 6.2, compensation: { "b-c": 0.55, "e-f": 0.45 } });
    expect(settings.filter(({ compensation }) => "d-e" in compensation)).toEqual([]);
    expect((await readSystem(study)).notes).toEqual([expect.stringMatching(/compensates d-e, where the study has no/)]);
  });

  test("says which cases it left out", async () => {
    const study = twoLines({ compensation: {}, farms: [{ bus: "farm", turbines: 200 }] });
    const { notAssessed } = await screenOutages(study, { windsMs: [12], ...ONE });
    expect(notAssessed).toEqual([/own wind/, /^2 or more outages/, /^faults/].map((it) => expect.stringMatching(it)));
  });
});

test("the study's own system follows the catalogue's conditions, whose numbers stay", async () => {
  const outages = [["a-b"], ["f-a"]];
  const { catalogue, normal } = await readSystem(ringStudy({ catalogue: { outages, compensation: [{ "b-c": 0.2 }] } }));
  expect(conditionsOf(catalogue).map(({ linesOut, compensation }) => [linesOut, compensation])).toEqual([
    ...outages.map((lines) => [lines, { "b-c": 0.2 }]),
    ...outages.map((lines) => [lines, normal.compensation]),
  ]);
});

describe("generators", () => {
  const machine = { id: "G1", bus: "farm", pMw: 20, vm: 1.03, ratingMva: 100 };
  const withMachine = (changes, study) =>
    findModes(twoLines(study, { generators: [GRID, { ...machine, ...changes }] }), OUT);

  test("torsional modes are not assessed where a machine faces a capacitor, and only there", async () => {
    expect((await withMachine()).notAssessed).toEqual([
      "torsional modes of generator G1, which faces a series capacitor",
    ]);
    expect((await withMachine({}, { compensation: {} })).notAssessed).toEqual([]);
    expect((await findModes(twoLines())).notAssessed).toEqual([]);
  });

  const raw = (zx, xt, wmod) =>
    [
      "0, 100, 33, 0, 0, 60\n\n",
      "1,'GRID',220,3,1,1,1,1.03,0\n2,'FARM',220,2,1,1,1,1.03,0\n0\n0\n0",
      "1,'1',0,0,9999,-9999,1.03,0,1e7,0.005,0.25,0,0,1,1,100,9999,0,1,1",
      `2,'1',20,0,999,-999,1.03,0,100,0.005,${zx},0,${xt},1,1,100,30,0,1,1,0,1,0,1,0,1,${wmod},1\n0`,
      "2,1,'1',0.018,0.45,0,0,0,0,0,0,0,0,1\n0\n0\nQ\n",
    ].join("\n");
  const fromRaw = (...fields) =>
    findModes(
      twoLines(
        { network: "n.raw", compensation: { "2-1": 0.4 }, farms: [{ bus: 2, turbines: 60 }] },
        {},
        { "n.raw": raw(...fields) },
      ),
    );

  test.each([
    ["ZX", [0.6, 0, 0], { xPu: 0.6, rPu: 0.005 }, {}],
    ["ZX and XT", [0.2, 0.15, 0], { xPu: 0.35, rPu: 0.005 }, {}],
    ["WMOD", [0.6, 0, 1], {}, { machines: { ratingsMva: { G1: 0 } } }],
  ])("a RAW file's %s is used", async (name, fields, changes, study) => {
    const [read, wanted, typical] = [await fromRaw(...fields), await withMachine(changes, study), await withMachine()];
    expect(read.modes[0].sigma).toBeCloseTo(wanted.modes[0].sigma, 3);
    expect(Math.abs(read.modes[0].sigma - typical.modes[0].sigma)).toBeGreaterThan(0.5);
    expect(read.notAssessed).toEqual([expect.stringMatching(name === "WMOD" ? /constant current/ : /torsional/)]);
  });

  test("a source reactance equals the same value in the study, which overrides it", async () => {
    const [own, stated] = [
      await withMachine({ xPu: 0.6, rPu: 0.005 }),
      await withMachine({ xPu: 0.1, rPu: 0.005 }, { machines: { reactance: 0.6 } }),
    ];
    expect(own.modes[0].sigma).toBeCloseTo(stated.modes[0].sigma, 3);
  });
});

describe("a vendor's table", () => {
  function tableStudy({ from = 0.2, to = 900, sign = 1, noise = 0, qAxis, study = {} }) {
    const u = complex(1.03);
    const { a, b, c } = linearise(dfigAt(turbineSchema.parse(study.turbine ?? {}), 120 * Math.PI, 9, u), u);
    const [fraction, y, { normal }] = [new MatrixFraction(20).set(a, b, c), new Float64Array(8), seededRandom(4)];
    const rows = Array.from({ length: 70 }, (_, i) => {
      const hz = from * (to / from) ** (i / 69);
      respond(fraction, 0, 2 * Math.PI * hz, y);
      return [hz, ...y.map((value, k) => -value * (k >= 2 && k < 6 ? sign : 1) * (1 + noise * normal()))].join();
    });
    const csv = ["f_dq_hz,ydd_re,ydd_im,ydq_re,ydq_im,yqd_re,yqd_im,yqq_re,yqq_im", ...rows].join("\n");
    return twoLines(
      { ...study, farms: [{ bus: "farm", turbines: 60, admittance: "y.csv", qAxis }] },
      {},
      { "y.csv": csv },
    );
  }

  test("with a lagging q axis gives the turbine's mode if the study says so, and is refused otherwise", async () => {
    const [{ sigma }] = (await findModes(twoLines(), OUT)).modes;
    const { modes } = await findModes(tableStudy({ sign: -1, qAxis: "lags" }), OUT);
    expect(Math.abs(modes[0].sigma - sigma)).toBeLessThan(0.3);
    await expect(findModes(tableStudy({ sign: -1, noise: 0.01 }))).rejects.toThrow(/set `qAxis: lags`/);
    await expect(findModes(tableStudy({ sign: -1, to: 58 }))).rejects.toThrow(/set `qAxis: lags`/);
    await expect(findModes(tableStudy({ qAxis: "lags" }))).rejects.toThrow(/set `qAxis: leads`/);
  });

  test("gives no verdict from growth that only its extrapolation has", async () => {
    const study = tableStudy({ to: 200, noise: 0.01, study: { compensation: {} } });
    const { system } = await openModeSolver(study);
    // A fitted model that is a negative conductance at kilohertz frequencies, beside a fast pole.
    const [farm] = system.farms;
    const diagonal = (value) => Float64Array.of(value, 0, 0, value);
    const fitted = { ...farm.fitted, order: 2, a: diagonal(-1e6), b: diagonal(1e6), c: diagonal(1e-3) };
    const solver = new ModeSolver({ ...system, farms: [{ ...farm, fitted }] });
    const point = solver.solve(system.normal);
    expect(solver.allModes(point)[0]).toSatisfy(({ sigma, fDqHz }) => sigma > 1 && fDqHz > 1000);
    expect(analyseModes(solver, point).analysis).toMatchObject({ stable: true, otherUnstable: [] });
    expect((await findModes(study)).notAssessed).toEqual(["modes above 200 Hz in dq, beyond the table of WF1"]);
  });

  test("is refused where the resonance lies beyond it, and leaves such a case without an answer in a screen", async () => {
    const study = tableStudy({ to: 38, study: { compensation: { long: 0.15 } } });
    await expect(findModes(study, OUT)).rejects.toThrow(/table of WF1 covers only 0.2 to 38 Hz/);
    const { outages } = await screenOutages(study, { windsMs: [9], ...ONE });
    expect(outages.find(({ linesOut }) => linesOut[0] === "short").unsolved).toEqual([0]);
  });
});

describe("simulate", () => {
  test("reports an integrator that fails as such", async () => {
    vi.spyOn(SdirkIntegrator.prototype, "advance").mockReturnValueOnce(true).mockReturnValueOnce(false);
    const { result, solved, report } = await ssoSimulateJob(
      {
        study: twoLines(),
        durationS: 1,
        tripS: 0.1,
        delayS: 0.2,
        limitPu: 0.5,
      },
      inlineContext(),
    );
    vi.restoreAllMocks();
    expect([solved, result.protection, result.failedAtS]).toEqual([false, null, 1 / 3840]);
    expect((await report()).answer).toMatch(/^No verdict: the integrator/);
  });

  test("names the switching transient when protection operates as a loaded line opens", async () => {
    const request = {
      study: example("weak-grid.yaml"),
      scenario: { linesOut: ["direct"] },
      durationS: 1,
      tripS: 0.0101,
    };
    const answerAt = async (limitPu) =>
      (await (await ssoSimulateJob({ ...request, limitPu }, inlineContext())).report()).answer;
    expect(await answerAt(0.5)).toMatch(/within 1 ms of the event\. That is the switching transient/);
    expect(await answerAt(3)).toMatch(/\d\d ms after the event\.$/);
  });

  test("does not call a limit cycle damped because the modes are", async () => {
    const plant = {
      bus: "solar",
      kind: "grid-following",
      units: 120,
      unitMva: 2.5,
      pu: 1,
      parameters: { vm: 1, Kip: 316 },
    };
    const study = ringStudy({
      network: example("weak-grid-network.yaml"),
      compensation: {},
      farms: [],
      plants: [plant],
    });
    const answerAt = async (pu) => {
      const request = { study, scenario: { linesOut: ["direct"], pu }, durationS: 3, tripS: 0.1, limitPu: 3 };
      return (await (await ssoSimulateJob(request, inlineContext())).report()).answer;
    };
    expect(await answerAt([1])).toMatch(/^Not settled: .* still swings over 5\d(\.\d)? MW/);
    expect(await answerAt([0.9])).toMatch(/^The system runs .* halves/);
  });

  test("runs to its end when all turbines are shed, with no power from them", async () => {
    const out = scratch();
    const shed = [{ bus: "farm", turbines: 60 }];
    const result = await simulateTrip(twoLines(SLOW), { ...OUT, shed, delayS: 0.02, durationS: 0.6, out });
    expect(result).toMatchObject({ protection: null, failedAtS: null, simulatedS: 0.6 });
    expect(Number(readFileSync(join(out, "waveforms.csv"), "utf8").trim().split(",").at(-1))).toBe(0);
  });
});
