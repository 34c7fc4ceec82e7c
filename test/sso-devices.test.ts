import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decideShedding, findModes, openModeSolver, scanImpedance, screenOutages, simulateTrip } from "../src/index.js";
import { eigenvalues } from "../src/numerics/eigenvalues.js";
import { fitExponentials } from "../src/numerics/exponentials.js";
import { seededRandom } from "../src/numerics/random.js";
import { modelSection } from "../src/report/sso/basis.js";
import { measure } from "../src/sso/shedding/measurement.js";
import { simulate } from "../src/sso/simulate.js";
import { StateEquations } from "../src/sso/state-equations.js";
import { reference, referenceData, scratch } from "./support/cli.js";
import { randomStudy } from "./support/random-grids.js";
import { example, ringStudy, twoLines } from "./support/sso.js";

const [BENCHMARK, WEAK] = [example("first-benchmark.yaml"), example("weak-grid.yaml")];
const OUT = { linesOut: ["direct"] };
const SOLAR = { bus: "solar", kind: "grid-following", units: 120, unitMva: 2.5, parameters: { vm: 1 } };
const weakGrid = (...plants) =>
  ringStudy({ network: example("weak-grid-network.yaml"), compensation: {}, farms: [], plants });
const distance = (a, b) => Math.hypot(a.sigma - b.sigma, 2 * Math.PI * (a.fDqHz - b.fDqHz));

async function open(study, changes) {
  const solver = await openModeSolver(study);
  return { solver, point: solver.solve({ ...solver.system.normal, ...changes }) };
}

test.skipIf(!referenceData).each(["fast", "full"])(
  "the reference modes of every device, by the %s method",
  async (method) => {
    const file = (name) => reference("oscillation", "devices", name);
    const cases = JSON.parse(readFileSync(file("devices.expected.json"), "utf8"));
    expect(cases).toHaveLength(11);
    for (const { study, modes } of cases) {
      const result = await findModes(file(study), { method });
      expect(result).toMatchObject({ method, otherUnstable: [] });
      expect(result.modes.filter(({ sigma }) => sigma > -20).map(({ sigma, fDqHz }) => [sigma, fDqHz])).toEqual(
        modes.map(({ sigma, fDqHz }) => [expect.closeTo(sigma, 3), expect.closeTo(fDqHz, 3)]),
      );
    }
  },
);

test("on random networks with every device, the root finder gives all the eigenvalues that are due, and no others", async () => {
  const folder = scratch();
  const seen = { cases: 0, growing: 0, unconfirmed: 0 };
  // The last two have a mode that grows slowly within 0.01 Hz of the grid's frequency.
  for (const seed of [...Array(24).keys(), 267, 339]) {
    const random = seededRandom(seed);
    const { solver, point } = await open(randomStudy(random, folder, 2 + random.index(seed < 40 ? 10 : 14)));
    if (typeof point === "string") continue;
    const all = solver.allModes(point);
    const floor = seed % 4 ? -0.5 : -20;
    const found = solver.fastModes(point, floor);
    const isDue = ({ sigma, fDqHz }) =>
      (sigma > 2e-4 && fDqHz < 5000) || (sigma > floor && fDqHz > 0.5 && fDqHz < solver.system.gridHz - 2);
    const lacking = (modes, others) => modes.filter((mode) => !others.some((other) => distance(mode, other) < 2e-3));
    if (found) expect([seed, lacking(all.filter(isDue), found), lacking(found, all)]).toEqual([seed, [], []]);
    seen.cases++;
    seen.growing += Number(all[0].sigma > 0.001);
    seen.unconfirmed += Number(!found);
  }
  expect([seen.cases > 20, seen.growing > 10, seen.unconfirmed <= 1]).toEqual([true, true, true]);
});

test.each([10_161, 10_167])("a mode that grows far from the contour is found, in system %i", async (seed) => {
  const random = seededRandom(seed);
  const { solver, point } = await open(randomStudy(random, scratch(), 2 + random.index(24)));
  expect(distance(solver.fastModes(point)[0], solver.allModes(point)[0])).toBeLessThan(2e-3);
});

test("the rotor modes of many machines are all found, those of identical units at one bus as often as they occur", async () => {
  const buses = Array.from({ length: 9 }, (_, id) => ({ id, kv: 230 }));
  const lines = buses.slice(1).map(({ id }) => ({ from: id >> 1, to: id, xPu: 0.03 + 0.004 * id, rPu: 0.003 }));
  const units = [1, 2, 3, 4, 5, 6, 7, 8, 8, 8, 8].map((bus, k) => ({ id: `G${k}`, bus, pMw: 60, ratingMva: 100 }));
  const generators = [{ bus: 0, slack: true, ratingMva: 5000 }, ...units].map((it) => ({ ...it, vm: 1.02 }));
  const models = Object.fromEntries(units.map(({ id, bus }) => [id, { shaft: { H: [3 + 0.2 * bus] } }]));
  const { solver, point } = await open(
    twoLines({ compensation: {}, farms: [], machines: { models } }, { buses, lines, generators }),
  );
  const rotor = (modes) => modes.filter(({ sigma, fDqHz }) => sigma > -20 && fDqHz > 0.5 && fDqHz < 5);
  const [found, all] = [solver.fastModes(point, -20), solver.allModes(point)].map(rotor);
  expect([found.length, all.length]).toEqual([11, 11]);
  expect(Math.max(...all.map((mode, k) => distance(mode, found[k])))).toBeLessThan(2e-3);
});

test("a device's participation is how far the eigenvalue moves with its states' diagonal entries", async () => {
  const { solver, point } = await open(BENCHMARK);
  const equations = new StateEquations(solver, point);
  const [{ first, unit }] = equations.devices;
  const shifted = equations.matrix();
  for (let i = first; i < first + unit.state.length; i++) shifted[i * (equations.size + 1)] += 1e-3;
  const moved = eigenvalues(shifted, equations.size);
  for (const mode of solver.fastModes(point, -20)) {
    const omega = 2 * Math.PI * mode.fDqHz;
    const near = moved.find(({ re, im }) => Math.hypot(re - mode.sigma, im - omega) < 0.01);
    const [exact] = solver.allModes(point).sort((a, b) => distance(a, mode) - distance(b, mode));
    const [re, im] = [1e3 * (near.re - exact.sigma), 1e3 * (near.im - 2 * Math.PI * exact.fDqHz)];
    const wanted = Math.hypot(re, im) / (Math.hypot(re, im) + Math.hypot(1 - re, im));
    expect(Math.abs(solver.participation(point, mode)[0] - wanted)).toBeLessThan(0.02);
    expect(mode.dampingRatio).toBeCloseTo(-mode.sigma / Math.hypot(mode.sigma, omega), 12);
  }
});

describe("simulation", () => {
  /** The modes in a channel, sampled 120 times a second from 0.1 s on. */
  function modesOf({ channels }, name) {
    const samples = channels.find((it) => it.name === name).values.filter((_, i) => i >= 384 && i % 32 === 0);
    return fitExponentials([samples]).poles.map(({ rate }) => ({
      sigma: 120 * rate.re,
      fDqHz: (60 * Math.abs(rate.im)) / Math.PI,
    }));
  }
  const forming = {
    bus: "solar",
    kind: "grid-forming",
    units: 60,
    unitMva: 2.75,
    pu: 0.5,
    parameters: { Dp: 0.1, wp: 4 },
  };

  test.each([
    ["machine", () => open(BENCHMARK), "t_G_4-5", 2],
    ["grid-following converter", () => open(WEAK, OUT), "p_Solar", 1.5],
    ["grid-forming converter", () => open(weakGrid(forming)), "p_P1", 1.5],
  ])("a small push of a %s decays or grows as its eigenvalue says", async (_, opening, channel, durationS) => {
    const { solver, point } = await opening();
    const [wanted] = solver.allModes(point).filter(({ fDqHz }) => fDqHz > 0.5 && fDqHz < 58);
    const { recording } = simulate(solver, point, { durationS, eventS: 0, linesOut: [], limitPu: 0.5, lines: [] });
    const [found] = modesOf(recording, channel).sort((a, b) => distance(a, wanted) - distance(b, wanted));
    expect([found.sigma, found.fDqHz]).toEqual([expect.closeTo(wanted.sigma, 1), expect.closeTo(wanted.fDqHz, 2)]);
  });

  test("a converter's current limit makes a growing swing level off", async () => {
    const { solver, point } = await open(WEAK, OUT);
    const run = simulate(solver, point, { durationS: 12, eventS: 0, linesOut: [], limitPu: 0.5, lines: [] });
    const [{ values }] = run.recording.channels;
    const swing = (second) => {
      const part = values.subarray(3840 * second, 3840 * (second + 1));
      return Math.max(...part) - Math.min(...part);
    };
    expect([run.protection, swing(11) > 20 * swing(1)]).toEqual([null, true]);
    expect(swing(11) / swing(10)).toBeCloseTo(1, 1);
  });

  test("a capacitor is bypassed at its protective level, which ends the oscillation", async () => {
    const options = { scenario: { linesOut: ["f-a"] }, durationS: 3, limitPu: 5, bypass: 1.5 };
    const { bypassed, predicted, failedAtS } = await simulateTrip(ringStudy(), options);
    expect([failedAtS, bypassed.length > 0]).toEqual([null, true]);
    expect([predicted.afterTrip[0].sigma > 1, predicted.afterBypass.every(({ sigma }) => sigma < 0)]).toEqual([
      true,
      true,
    ]);
  });
});

describe("every command sees an instability that needs no DFIG", () => {
  const decide = async (study, changes) => {
    const { solver, point } = await open(study, changes);
    return decideShedding(study, { measurement: measure(solver, point, seededRandom(1)) });
  };

  test("the First Benchmark's torsional mode", async () => {
    const mode = { sigma: expect.closeTo(0.505, 2), fDqHz: expect.closeTo(20.27, 2) };
    const { modes, notAssessed } = await findModes(BENCHMARK);
    expect(modes[0]).toMatchObject(mode);
    expect(notAssessed.join()).not.toMatch(/torsional/);
    expect((await scanImpedance(BENCHMARK)).stable).toBe(false);
    expect((await screenOutages(BENCHMARK, { workers: 1 })).outages[0].worst).toMatchObject(mode);
    expect(await decide(BENCHMARK)).toMatchObject({ status: "incurable", actions: [] });
  });

  test("a solar plant on a weak grid, at a power that only the phasors tell", async () => {
    const { outages } = await screenOutages(WEAK, { workers: 1 });
    expect(outages.filter(({ unstableSettings }) => unstableSettings).map(({ linesOut }) => linesOut)).toEqual([
      ["direct"],
    ]);
    const { status, actions, estimate, deadline } = await decide(weakGrid({ ...SOLAR, pu: 0.5 }), { ...OUT, pu: [1] });
    expect([status, actions[0].farm, estimate.pu[0]]).toEqual(["late", "P1", expect.closeTo(1, 2)]);
    // In simulation too, protection operates before the order would act.
    const { protection } = await simulateTrip(WEAK, { scenario: { ...OUT, pu: [1] }, durationS: 0.3, tripS: 0.01 });
    expect(protection.atS - 0.01).toBeLessThan(deadline.delayS);
    const { stable } = await findModes(WEAK, {
      scenario: { ...OUT, units: [120 - actions[0].turbines] },
      method: "full",
    });
    expect([stable, (await decide(WEAK, { ...OUT, pu: [0.6] })).status]).toEqual([true, "stable"]);
  });
});

test("a report names the network's file and every parameter, and marks the defaults", async () => {
  const { system } = await openModeSolver(weakGrid({ ...SOLAR, parameters: { vm: 1, Kpp: 45 } }));
  const text = JSON.stringify(modelSection(system));
  for (const key of Object.keys(system.plants[0].parameters)) expect(text).toContain(`${key} `);
  for (const part of ["weak-grid-network.yaml", "Kpp 45,", "Kip 1400*"]) expect(text).toContain(part);
});
