import { describe, expect, test } from "vitest";
import { ssoNyquistJob } from "../src/commands/sso/nyquist-job.js";
import { inlineContext } from "../src/core/context.js";
import { findModes, findNyquistMargins, openModeSolver } from "../src/index.js";
import { abs, complex } from "../src/numerics/complex.js";
import { MatrixFraction } from "../src/numerics/matrix-fraction.js";
import { seededRandom } from "../src/numerics/random.js";
import { decisionAnswer } from "../src/report/sso/decision-text.js";
import { linearise } from "../src/sso/devices/linearise.js";
import { grows } from "../src/sso/modes/mode.js";
import { ModeSolver } from "../src/sso/modes/solver.js";
import { Decider } from "../src/sso/shedding/decider.js";
import { measure } from "../src/sso/shedding/measurement.js";
import { rasTask } from "../src/sso/shedding/ras.js";
import { RawLoop, rawDataDissent } from "../src/sso/vendor/nyquist.js";
import { passivityOf } from "../src/sso/vendor/passivity.js";
import { respond } from "./support/matrix-fraction.js";
import { ringStudy, twoLines } from "./support/sso.js";

const OUT = { linesOut: ["short"] };
const HERTZ = Array.from({ length: 90 }, (_, i) => 0.2 * 3000 ** (i / 89));
const HEADER = "f_dq_hz,ydd_re,ydd_im,ydq_re,ydq_im,yqd_re,yqd_im,yqq_re,yqq_im";

/** A scan of device `d` of a study at its operating point: by frequency, the real and imaginary parts of Y in p.u. */
async function scanOf(study, changes, d = 0) {
  const solver = await openModeSolver(study);
  const point = solver.solve({ ...solver.system.normal, ...changes });
  const aligned = { ...point, voltages: point.voltages.map((u) => complex(abs(u))) };
  const { order, a, b, c } = linearise(solver.unit(aligned, d), aligned.voltages[solver.deviceBuses[d]]);
  const [fraction, y] = [new MatrixFraction(order).set(a, b, c), new Float64Array(8)];
  return HERTZ.map((hz) => {
    respond(fraction, 0, 2 * Math.PI * hz, y);
    return Array.from(y, (value) => -value);
  });
}

const csv = (rows, header = HEADER) => [header, ...rows.map((row, i) => [HERTZ[i], ...row].join())].join("\n");
const scaled = (rows, factor, cross = 1) =>
  rows.map((row) => row.map((y, k) => y * factor * (k >= 2 && k < 6 ? cross : 1)));
const numpy = (re, im) => ` (${re.toExponential(12)}${im < 0 ? "" : "+"}${im.toExponential(12)}j)`;
const zTool = (rows, header = "f\tWTG-1_d\tWTG-1_q") =>
  [
    header,
    ...rows.map((y, i) => [numpy(HERTZ[i], 0), ...[0, 2, 4, 6].map((k) => numpy(y[k], y[k + 1]))].join("\t")),
  ].join("\r\n");
const withTable = (files, farm = {}, study = {}) =>
  twoLines({ ...study, farms: [{ bus: "farm", turbines: 60, admittance: "y", ...farm }] }, {}, files);
const sigmaOf = async (study, changes) => (await findModes(study, { scenario: { ...OUT, ...changes } })).modes[0].sigma;

describe("a scan as it comes", async () => {
  const rows = await scanOf(twoLines(), OUT);
  const siemens = 100 / 33 ** 2;
  const scan = { kv: 33, ratingMva: 100 };

  test.each([
    ["siemens", csv(scaled(rows, siemens), HEADER.replace(/_(re|im)/g, "_$1 (S)")), { scan }],
    ["millisiemens", csv(scaled(rows, 1000 * siemens), HEADER.replace(/_(re|im)/g, "_$1_mS")), { scan }],
    ["p.u. on another base", csv(scaled(rows, 2.5)), { scan: { baseMva: 100, ratingMva: 250 } }],
    ["Z-tool's layout", zTool(scaled(rows, siemens, -1)), { scan }],
    ["Z-tool's layout with q leading", zTool(scaled(rows, siemens), "f\tdd\tdq\tqd\tqq"), { scan }],
  ])("in %s gives the turbine's own mode", async (_, y, farm) => {
    expect(await sigmaOf(withTable({ y }, farm))).toBeCloseTo(await sigmaOf(twoLines()), 2);
  });

  test.each([
    [zTool(rows), {}, /in siemens or ohms/],
    [zTool(scaled(rows, siemens, -1)), { scan: { kv: 0.69, ratingMva: 100 } }, /Check the voltage/],
    [zTool(scaled(rows, siemens)), { scan }, /set `qAxis: leads`/],
    [csv(scaled(rows, -1)), { qAxis: "lags" }, /counted out of the equipment/],
    [csv(scaled(rows, 300 / 220 ** 2)), {}, /If it is in siemens or ohms, add/],
    [zTool(rows, "f\tpp\tpn\tnp\tnn"), { scan }, /not of the d and q axes/],
    [`${zTool(rows)}\n(1+0j)\t(nan+nanj)`, { scan }, /:92: This row is not/],
  ])("is refused where its base, axes or rows are in doubt (%#)", async (y, farm, message) => {
    await expect(findModes(withTable({ y }, farm))).rejects.toThrow(message);
  });

  test("at several winds follows the turbine between them", async () => {
    const winds = [11, 7, 9];
    const scans = await Promise.all(
      winds.map(async (wind) => [`y${wind}`, csv(await scanOf(twoLines(), { ...OUT, windMs: [wind] }))]),
    );
    const study = withTable(Object.fromEntries(scans), {
      admittance: winds.map((windMs) => ({ file: `y${windMs}`, windMs })),
    });
    const own = async (windMs) => sigmaOf(twoLines(), { windMs });
    expect(await sigmaOf(study, { windMs: 7 })).toBeCloseTo(await own(7), 1);
    expect(Math.abs((await sigmaOf(study, { windMs: 10 })) - (await own(10)))).toBeLessThan(
      0.2 * Math.abs((await own(11)) - (await own(9))),
    );
  });

  test.each([55, 75])("of a solar plant of %i units gives its weak-grid mode", async (units) => {
    const plant = { bus: "farm", kind: "grid-following", units, unitMva: 2.5, parameters: { vm: 1 } };
    const of = (more, files) => twoLines({ compensation: {}, farms: [], plants: [{ ...plant, ...more }] }, {}, files);
    const study = of({ admittance: "y", qAxis: "leads" }, { y: csv(await scanOf(of(), OUT)) });
    const [{ modes, nyquist }, sigma] = [await findModes(study, { scenario: OUT }), await sigmaOf(of())];
    expect([modes[0].sigma, nyquist.stable]).toEqual([expect.closeTo(sigma, 1), units === 55]);
  });
});

describe("the generalised Nyquist criterion on raw tables", () => {
  test("counts the growing modes of the models that were scanned, with two tables among modelled farms", async () => {
    const own = await openModeSolver(ringStudy());
    const files = { y0: csv(await scanOf(ringStudy(), {}, 0)), y2: csv(await scanOf(ringStudy(), {}, 2)) };
    const farms = own.system.farms.map(({ bus, turbine }, f) => ({
      bus,
      turbine,
      turbines: own.system.normal.turbines[f],
      ...(f % 2 === 0 && { admittance: `y${f}` }),
    }));
    const solver = await openModeSolver(ringStudy({ farms }, files));
    const { uniform, index } = seededRandom(3);
    const counts = new Set();
    for (let k = 0; k < 24; k++) {
      const compensation = { "b-c": 0.8 * uniform(), "e-f": 0.8 * uniform() };
      const scenario = { ...own.system.normal, compensation, linesOut: [own.system.network.branches[index(8)].id] };
      const { modes } = own.modes(own.solve(scenario));
      if (modes.some(({ sigma }) => Math.abs(sigma) < 0.3)) continue;
      const loop = new RawLoop(solver, solver.solve(scenario));
      expect(loop.crossings() + loop.openLoopModes(), JSON.stringify(scenario)).toBe(modes.filter(grows).length);
      counts.add(modes.filter(grows).length);
    }
    expect(counts.size).toBeGreaterThan(1);
  });

  test("the gain margin is the factor on the farm's size at which a mode starts to grow", async () => {
    const scenario = { ...OUT, compensation: { long: 0.1 } };
    const study = withTable({ y: csv(await scanOf(twoLines(), scenario)) });
    const { gain } = (await findNyquistMargins(study, { scenario })).sites[0].margins;
    const solver = await openModeSolver(twoLines());
    const [mode] = solver.modes({
      ...solver.solve({ ...solver.system.normal, ...scenario }),
      units: [60 * gain.value],
    }).modes;
    expect(mode).toMatchObject({ sigma: expect.closeTo(0, 1), fDqHz: expect.closeTo(gain.fDqHz, 1) });
  });

  test("the report of an unstable loop names its cause, and says where a locus passes left of −1", async () => {
    const request = { study: withTable({ y: csv(await scanOf(twoLines(), OUT)) }), scenario: OUT };
    const { result, report } = await ssoNyquistJob(request, inlineContext());
    const { summary, sections } = await report();
    expect(summary[1].text).toMatch(/^Without WF1, at the same voltages, no mode grows/);
    const [, gain, hz] = /left of −1 at −([\d.]+) \(([\d.]+) Hz\)/.exec(sections()[0].parts[0].caption).map(Number);
    const solver = await openModeSolver(twoLines());
    const [mode] = solver.modes({ ...solver.solve({ ...solver.system.normal, ...OUT }), units: [60 / gain] }).modes;
    expect(mode).toMatchObject({ sigma: expect.closeTo(0, 0), fDqHz: expect.closeTo(hz, 0) });
    expect(result.notAssessed.join()).toContain("stable on a stiff bus");
  });

  test("overrules a fit that has lost the growing mode, and needs no fit", async () => {
    const rows = await scanOf(twoLines(), OUT);
    const { system } = await openModeSolver(withTable({ y: csv(rows) }));
    const [farm] = system.farms;
    const solver = new ModeSolver({
      ...system,
      farms: [{ ...farm, fitted: { ...farm.fitted, c: farm.fitted.c.map(() => 0) } }],
    });
    const point = solver.solve({ ...system.normal, ...OUT });
    expect([solver.modes(point).modes.some(grows), rawDataDissent(solver, point)]).toEqual([false, true]);
    const decision = new Decider(solver).decide(measure(solver, point, seededRandom(1)));
    expect([decision.status, decisionAnswer(decision)]).toEqual(["doubtful", expect.stringMatching(/raw tables show/)]);
    const states = [{ ...point.scenario, windMs: [9, 9] }];
    expect(rasTask.run({ system: solver.system, states, delayS: 0.1 })[0].status).toBe("unsolved");
    const rough = withTable({
      y: csv(rows.map((row, i) => (HERTZ[i] < 3 ? row.map((y) => y * (i % 2 ? 0.5 : 1.2)) : row))),
    });
    await expect(findModes(rough)).rejects.toThrow(/`sso nyquist` needs no fit/);
    expect(await findNyquistMargins(rough, { scenario: OUT })).toMatchObject({ stable: false, encirclements: 1 });
  });
});

test("the passivity index is the least eigenvalue of the Hermitian part", () => {
  // [[2, k], [k, 2]] has the eigenvalues 2 ± k, and a skew part stores no energy.
  const entries = (values) => values.map((re) => complex(re));
  const responses = [
    entries([2, 2, 2]),
    entries([1 + 5, 3 + 5, 1 + 5]),
    entries([1 - 5, 3 - 5, 1 - 5]),
    entries([2, 2, 2]),
  ];
  expect(passivityOf({ frame: "dq", frequenciesHz: [10, 20, 30], responses })).toMatchObject({
    index: [1, -1, 1],
    nonPassiveHz: [[15, 25]],
  });
});
