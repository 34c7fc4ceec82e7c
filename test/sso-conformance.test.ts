import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readComtrade } from "../src/formats/comtrade/read.js";
import { readSystem } from "../src/formats/sso/study.js";
import { complex } from "../src/numerics/complex.js";
import { MatrixFraction } from "../src/numerics/matrix-fraction.js";
import { detectOscillation } from "../src/sso/detect/detect.js";
import { turbineSchema } from "../src/sso/devices/dfig.js";
import { linearise } from "../src/sso/devices/linearise.js";
import { analyseModes } from "../src/sso/modes/analysis.js";
import { ModeSolver } from "../src/sso/modes/solver.js";
import { conditionsOf } from "../src/sso/scenarios.js";
import { reference, referenceData } from "./support/cli.js";
import { respond } from "./support/matrix-fraction.js";
import { dfigAt, example, radialSolver, ringStudy } from "./support/sso.js";

const json = (...path) => JSON.parse(readFileSync(reference("oscillation", ...path), "utf8"));
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

function expectModes(found, wanted) {
  expect(found.map(({ sigma, fDqHz }) => [sigma, fDqHz])).toEqual(
    wanted.map(({ sigma, fDqHz }) => near([sigma, fDqHz], 3)),
  );
}

describe.skipIf(!referenceData)("reference modes", () => {
  test("the turbine's steady state and admittance", () => {
    const { turbine, turbineCheckpoint: wanted } = json("reference-modes.json");
    expect(turbineSchema.parse({})).toMatchObject(turbine);
    const u = complex(...wanted.gridVoltage);
    const unit = dfigAt(turbineSchema.parse({}), 120 * Math.PI, wanted.windMs, u);
    expect([...unit.state, unit.reference.re, unit.reference.im]).toEqual(
      near([...wanted.state, wanted.Pref, wanted.Qref], 5),
    );
    const { a, b, c } = linearise(unit, u);
    const response = new Float64Array(8);
    respond(new MatrixFraction(20).set(a, b, c), ...wanted.s, response);
    expect([...response].map((value) => -value)).toEqual(near(wanted.admittanceDq.flat(2), 5));
  });

  test("the 13 radial cases, with their slow unstable modes", async () => {
    const { radial } = json("reference-modes.json");
    expect(radial).toHaveLength(13);
    for (const { overrides, compensation, turbines, windMs, mode, otherUnstable } of radial) {
      const solver = await radialSolver(overrides);
      const point = solver.solve({
        linesOut: [],
        compensation: { line: compensation },
        turbines: [turbines],
        windMs: [windMs],
      });
      const { analysis } = analyseModes(solver, point);
      if (analysis.modes.length === 1) expect(analysis.method).toBe("both");
      if (otherUnstable.length === 0) expect(solver.modes(point).modes[0].sigma).toBeCloseTo(mode.sigma, 3);
      const [resonances, slow] = [true, false].map((is) => analysis.modes.filter(({ fDqHz }) => fDqHz > 10 === is));
      expectModes(resonances, [mode]);
      expectModes(
        slow.filter(({ sigma }) => sigma > 0),
        otherUnstable,
      );
      expect(analysis.otherUnstable).toEqual([]);
    }
  });

  test("the 25 grid cases, their voltages, condition numbers and cures", async () => {
    const { grid } = json("reference-modes.json");
    expect(grid).toHaveLength(25);
    const system = await readSystem(example("study.yaml"));
    const solver = new ModeSolver(system);
    for (const { linesOut, compensation, turbines, windMs, ...wanted } of grid) {
      const point = solver.solve({ linesOut, compensation, turbines, windMs });
      expect([3, 26].map((bus) => Object.values(point.voltages[bus]))).toEqual([
        near(wanted.voltageBus4, 5),
        near(wanted.voltageBus27, 5),
      ]);
      expectModes(solver.fastModes(point), [wanted.mode, wanted.secondMode]);
      if (wanted.condition)
        expect(conditionsOf(system.catalogue)[wanted.condition - 1]).toEqual({ linesOut, compensation, turbines });
      if (!wanted.cheapestCure) continue;
      const { actions, modeAfter } = wanted.cheapestCure;
      const left = turbines.map(
        (count, f) => count - (actions.find(({ bus }) => bus === system.farms[f].bus)?.turbines ?? 0),
      );
      expectModes(solver.fastModes(solver.solve({ ...point.scenario, turbines: left })).slice(0, 1), [modeAfter]);
    }
  });
});

test.skipIf(!referenceData)("the root finder confirms its modes on the WECC case, with its 45 capacitors", async () => {
  const farms = [30, 108].map((bus) => ({ bus, turbines: 200 }));
  const study = ringStudy({ network: reference("networks", "wecc.raw"), compensation: {}, farms });
  const solver = new ModeSolver(await readSystem(study));
  expect(solver.fastModes(solver.solve(solver.system.normal))).toBeDefined();
});

describe.skipIf(!referenceData)("recorders' files", () => {
  test.each(["real_1999_bin.cfg", "sample_ascii.cfg", "5.cfg"])(
    "%s reads right and shows no oscillation",
    async (name) => {
      const wanted = json("recordings", "expected.json")[name];
      const { recording, warnings } = await readComtrade(reference("oscillation", "recordings", name));
      const { times, channels, gridHz } = recording;
      expect([times.length, gridHz, warnings]).toEqual([wanted.samples_in_dat, wanted.line_hz, []]);
      expect((times.length - 1) / times.at(-1)).toBeCloseTo(wanted.mean_rate_from_timestamps_hz, 1);
      expect(channels.map(({ name, unit, values }) => [name, unit, [...values.subarray(0, 3)]])).toEqual(
        wanted.channels.map(({ name, unit, first_scaled }) => [name, unit, near(first_scaled, 4)]),
      );
      expect(detectOscillation(recording).modes).toEqual([]);
    },
  );
});
