import { describe, expect, test } from "vitest";
import { readSystem } from "../src/formats/sso/study.js";
import { abs, add, complex, conj, div, mul, sub } from "../src/numerics/complex.js";
import { MatrixFraction } from "../src/numerics/matrix-fraction.js";
import { seededRandom } from "../src/numerics/random.js";
import { detectOscillation } from "../src/sso/detect/detect.js";
import { linearise } from "../src/sso/devices/linearise.js";
import { Characteristic } from "../src/sso/modes/characteristic.js";
import { Contour, stations } from "../src/sso/modes/contour.js";
import { rootOf } from "../src/sso/modes/mode.js";
import { NodalMatrix } from "../src/sso/modes/nodal-matrix.js";
import { capacitorsOf, ModeSolver } from "../src/sso/modes/solver.js";
import { scanImpedance } from "../src/sso/scan.js";
import { simulate } from "../src/sso/simulate.js";
import { respond } from "./support/matrix-fraction.js";
import { dfigAt, example, radialSolver, ringStudy } from "./support/sso.js";

const system = await readSystem(example("study.yaml"));
const solver = new ModeSolver(system);
const tripped = { ...system.normal, linesOut: ["25-26"] };
const distance = (a, b) => abs(sub(rootOf(a), rootOf(b)));
const run = (on, start, plan) =>
  simulate(on, start, { durationS: 1, eventS: 0.1, linesOut: [], limitPu: 0.5, lines: capacitorsOf(start), ...plan });

/** Compares the two methods on random outages, sheddings and winds. Returns how many cases grow. */
function compareMethods(on, count) {
  const { normal, network, catalogue } = on.system;
  const outages = catalogue?.outages ?? network.branches.map(({ id }) => [id]);
  const random = seededRandom(5);
  let growing = 0;
  for (let done = 0; done < count; ) {
    const point = on.solve({
      linesOut: outages[random.index(outages.length)],
      compensation: Object.fromEntries(
        Object.keys(normal.compensation).map((id) => [id, 0.3 + 0.5 * random.uniform()]),
      ),
      turbines: normal.turbines.map((online) => Math.round(online * Math.min(1, random.index(20) / 10))),
      windMs: normal.windMs.map(() => 6 + 6 * random.uniform()),
    });
    if (typeof point === "string") continue;
    const [fast, all] = [on.fastModes(point), on.allModes(point)];
    const full = on.select(point, all);
    for (const mode of fast) expect(Math.min(...all.map((other) => distance(mode, other)))).toBeLessThan(1e-3);
    for (const [k, mode] of full.entries()) if (mode.sigma > -0.5) expect(distance(mode, fast[k])).toBeLessThan(1e-3);
    growing += Number(full[0].sigma > 0);
    done++;
  }
  return growing;
}

describe("the root finder", () => {
  test("agrees with full eigenvalues on the 39-bus system", () => {
    expect(compareMethods(solver, 6)).toBeGreaterThan(0);
  });

  test("agrees on a 50 Hz network with four farms and three capacitors", async () => {
    expect(compareMethods(new ModeSolver(await readSystem(ringStudy())), 80)).toBeGreaterThan(10);
  });

  test("the winding number counts every poorly damped root that is withheld", () => {
    for (const linesOut of [[], ...system.catalogue.outages]) {
      const point = solver.solve({ ...system.normal, linesOut, windMs: system.farms.map(() => 10.5) });
      const modes = solver.fastModes(point);
      const matrix = new NodalMatrix(solver.circuit, solver.deviceNodes, capacitorsOf(point), 120 * Math.PI);
      for (const known of [[], [modes[0]], [modes[1]], modes]) {
        const f = new Characteristic(matrix, solver.loading(point), [], []);
        for (const mode of known) f.deflate(rootOf(mode));
        const withheld = modes.filter((mode) => mode.sigma > -0.5 && !known.includes(mode));
        const corners = [complex(1e-4), complex(-0.5, 3), complex(-0.5, 364), complex(1e-4, 364)];
        expect(new Contour(f, stations(corners, 120 * Math.PI)).missed()).toBe(2 * withheld.length);
      }
    }
  });

  test("no mode of a ringing phase-locked loop is missed, with or without a capacitor", async () => {
    const { uniform } = seededRandom(8);
    const methods = [];
    for (let round = 0; round < 150; round++) {
      const weak = await radialSolver({ Kpp: 60 * uniform() ** 2, Kip: 4000 + 90_000 * uniform(), Kpr: 0.2, Kir: 4 });
      const [compensation, turbines] = [{ line: round % 2 ? 0 : 0.3 }, [1 + Math.floor(60 * uniform() ** 2)]];
      const point = weak.solve({ linesOut: [], compensation, turbines, windMs: [6 + 5 * uniform()] });
      const poorlyDamped = (modes) => modes.filter(({ sigma }) => sigma > -0.5).map(({ sigma }) => sigma);
      const { modes, method } = weak.modes(point);
      const wanted = poorlyDamped(weak.select(point, weak.allModes(point)));
      expect(poorlyDamped(modes)).toEqual(wanted.map((sigma) => expect.closeTo(sigma, 2)));
      methods.push(method);
    }
    expect(new Set(methods)).toEqual(new Set(["fast"]));
  });

  test("the estimate at held voltages, and the farms' sensitivities, follow a fresh power flow", () => {
    const point = solver.solve(tripped);
    const { modes } = solver.modes(point);
    const shares = solver.shares(point, modes[0]);
    expect(shares.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1, 9);
    for (const [f, online] of tripped.turbines.entries()) {
      const [slightly] = solver.estimate(point, tripped.turbines.with(f, 0.999 * online), modes);
      expect(100 * (slightly.sigma - modes[0].sigma)).toBeCloseTo(shares[f].sigmaPerTenthShed, 2);
      const turbines = tripped.turbines.with(f, 0.3 * online);
      const [exact] = solver.modes(solver.solve({ ...tripped, turbines })).modes;
      expect(Math.abs(solver.estimate(point, turbines, modes)[0].sigma - exact.sigma)).toBeLessThan(0.15);
    }
  });
});

test("branch currents are those of the published line model, and zero in an open line", () => {
  const point = solver.solve(tripped);
  const currents = solver.system.network.branches.map((_, k) => solver.branchCurrent(point, k));
  const at = (id) => currents[system.network.branches.findIndex((branch) => branch.id === id)];
  const [v4, v5] = [point.voltages[3], point.voltages[4]];
  const wanted = add(div(sub(v4, v5), complex(0.0008, 0.0128 * 0.4)), mul(complex(0, 0.1342 / 2), v4));
  expect(abs(sub(at("4-5"), wanted))).toBeLessThan(1e-9);
  expect(abs(at("25-26"))).toBe(0);
  // Generator 30's lossless transformer carries its dispatch, which has given way to the wind.
  const wind = point.farmMw.reduce((sum, mw) => sum + mw);
  expect(-100 * mul(point.voltages[1], conj(at("2-30"))).re).toBeCloseTo(250 * (1 - wind / 6297.871), 4);
});

test("a scan of the radial line gives R + j(X·f/f₀ − Xc·f₀/f), and a resonance beside the mode", async () => {
  const radial = await radialSolver({ Kpr: 0.02, Kir: 0.4 });
  const point = radial.solve(radial.system.normal);
  const hertz = Array.from({ length: 220 }, (_, i) => 5 + i / 4);
  const { passive, resonances } = scanImpedance(radial, point, "farm", hertz);
  expect(passive.rPu).toEqual(hertz.map(() => expect.closeTo(0.02, 4)));
  expect(passive.xPu).toEqual(hertz.map((hz) => expect.closeTo((0.56 * hz) / 60 - (0.25 * 60) / hz, 4)));
  expect(Math.abs(resonances[0].fAbcHz - radial.modes(point).modes[0].fAbcHz)).toBeLessThan(0.5);
  expect(resonances[0].rPu).toBeLessThan(0);
});

describe("simulation", () => {
  test("holds its steady state on both networks", async () => {
    for (const on of [solver, new ModeSolver(await readSystem(ringStudy()))]) {
      const point = on.solve(on.system.normal);
      const { channels } = run(on, point, { durationS: 0.1, eventS: 1 }).recording;
      for (const [f, { name }] of on.system.farms.entries()) {
        const { values } = channels.find((channel) => channel.name === `p_${name}`);
        expect(Math.max(...values.map((mw) => Math.abs(mw - point.farmMw[f])))).toBeLessThan(1e-5);
      }
    }
  });

  test.each([["25-26"], ["26-27"], ["6-11"], ["3-4", "13-14"]].map((lines) => [lines]))(
    "a trip of %s shows the predicted mode, also through noise of one per cent",
    (linesOut) => {
      const [predicted] = solver.modes(solver.solve({ ...system.normal, linesOut })).modes;
      const { recording } = run(solver, solver.solve(system.normal), { linesOut });
      const { normal } = seededRandom(1);
      for (const noise of [0, 0.01]) {
        const channels = recording.channels.map(({ values, ...rest }) => {
          const size = noise * Math.max(...values.map(Math.abs));
          return { ...rest, values: values.map((value) => value + size * normal()) };
        });
        const [found] = detectOscillation({ ...recording, channels }).modes;
        expect(Math.abs(found.sigma - predicted.sigma)).toBeLessThan(0.3);
        expect(Math.abs(found.fAbcHz - predicted.fAbcHz)).toBeLessThan(0.1);
      }
    },
  );

  test("a small push grows as the eigenvalue says, behind a phase shifter too", async () => {
    const ring = new ModeSolver(await readSystem(ringStudy()));
    const point = ring.solve({ ...ring.system.normal, linesOut: ["f-a"] });
    const [predicted] = ring.modes(point).modes;
    expect(predicted.sigma).toBeGreaterThan(1);
    const [found] = detectOscillation(run(ring, point, { durationS: 3, limitPu: 0.05 }).recording).modes;
    expect(Math.abs(found.sigma - predicted.sigma)).toBeLessThan(0.05);
    expect(Math.abs(found.fDqHz - predicted.fDqHz)).toBeLessThan(0.02);
  });
});

describe("a vendor's table of the built-in turbine", () => {
  /** The table of the ring's third farm, with some noise. */
  async function table(noise) {
    const own = new ModeSolver(await readSystem(ringStudy()));
    const scenario = { ...own.system.normal, linesOut: ["f-a"] };
    const point = own.solve(scenario);
    const u = complex(abs(point.voltages[own.deviceBuses[2]]));
    const { a, b, c } = linearise(dfigAt(own.system.farms[2].turbine, 100 * Math.PI, 9, u), u);
    const fraction = new MatrixFraction(20).set(a, b, c);
    const [y, { normal }] = [new Float64Array(8), seededRandom(2)];
    const rows = Array.from({ length: 240 }, (_, i) => {
      const hz = i < 200 ? 0.5 + i / 2 : 100 * 1.08 ** (i - 199);
      respond(fraction, 0, 2 * Math.PI * hz, y);
      return [hz, ...y.map((value) => -value * (1 + noise * normal()))].join();
    });
    const header = "f_dq_hz,ydd_re,ydd_im,ydq_re,ydq_im,yqd_re,yqd_im,yqq_re,yqq_im";
    const farms = own.system.farms.map(({ bus, turbine }, f) => ({ bus, turbine, turbines: scenario.turbines[f] }));
    const study = ringStudy(
      { farms: farms.with(2, { ...farms[2], admittance: "y.csv" }) },
      { "y.csv": [header, ...rows].join("\n") },
    );
    return { wanted: own.modes(point).modes, fitted: new ModeSolver(await readSystem(study)), scenario };
  }

  test.each([
    [0, 1e-3, 0.02],
    [0.005, 0.01, 0.3],
  ])("with noise %s gives the turbine's modes, by both methods and in time", async (noise, error, tolerance) => {
    const { wanted, fitted, scenario } = await table(noise);
    expect(fitted.system.farms[2].fitted.quality.rmsError).toBeLessThan(error);
    expect(fitted.system.farms[2].fitted.quality.rmsError).toBeGreaterThan(noise / 2);
    const point = fitted.solve(scenario);
    const [fast] = fitted.fastModes(point);
    expect(distance(fast, wanted[0])).toBeLessThan(tolerance);
    expect(distance(fast, fitted.allModes(point)[0])).toBeLessThan(1e-3);
    const [seen] = detectOscillation(run(fitted, point, { durationS: 3, limitPu: 0.05 }).recording).modes;
    expect(distance(fast, seen)).toBeLessThan(0.15);
  });

  test("a table in the phases, of a plain induction machine, gives the root of its loop impedance", async () => {
    const impedance = (q) => {
      const rotor = add(complex(0.01), mul(complex(0.2), sub(q, complex(0, 0.8))));
      return add(add(complex(0.005), mul(complex(0.14), q)), div(mul(q, rotor), sub(q, complex(0, 0.8))));
    };
    const rows = Array.from({ length: 238 }, (_, i) => [
      0.7 + i / 2,
      ...Object.values(div(complex(1), impedance(complex(0, (0.7 + i / 2) / 60)))),
    ]);
    const farms = [{ bus: "farm", turbines: 50, turbine: { ratedMw: 1.8 }, admittance: "y.csv" }];
    const study = ringStudy(
      { network: example("radial-network.yaml"), compensation: { line: 0.6 }, farms, straySusceptance: 1e-6 },
      { "y.csv": ["f_abc_hz,y_re,y_im", ...rows].join("\n") },
    );
    const radial = new ModeSolver(await readSystem(study));
    const [{ sigma, fAbcHz }] = radial.modes(radial.solve(radial.system.normal)).modes;
    const q = complex(sigma / (120 * Math.PI), fAbcHz / 60);
    expect(abs(add(impedance(q), add(add(complex(0.02), mul(complex(0.56), q)), div(complex(0.3), q))))).toBeLessThan(
      2e-4,
    );
  });
});

test("the steady current of a star winding with a negative reactance is what its load takes", async () => {
  const network = {
    frequencyHz: 50,
    buses: [220, 110, 35].map((kv, id) => ({ id, kv })),
    threeWindingTransformers: [{ id: "T", buses: [0, 1, 2], mva: [100, 100, 50], ukPercent: [10, 6, 18] }],
    loads: [{ bus: 1, pMw: 40, qMvar: 30 }],
    generators: [{ bus: 0, slack: true, ratingMva: 1000 }],
  };
  const changes = { network: "n.yaml", compensation: {}, farms: [{ bus: 2, turbines: 10 }], straySusceptance: 1e-7 };
  const solver = new ModeSolver(await readSystem(ringStudy(changes, { "n.yaml": JSON.stringify(network) })));
  const point = solver.solve(solver.system.normal);
  const size = ({ re, im }) => Math.hypot(re, im);
  expect(size(solver.branchCurrent(point, 1)) * size(point.voltages[1])).toBeCloseTo(0.5, 5);
});
