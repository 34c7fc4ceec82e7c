import { expect, test } from "vitest";
import { ringStudy } from "../../../test/support/sso.js";
import { readSystem } from "../../formats/sso/study.js";
import { seededRandom } from "../../numerics/random.js";
import { ModeSolver } from "../modes/solver.js";
import { Decider } from "./decider.js";
import { departuresOf, freedomsOf } from "./departures.js";
import { phasorSlopes } from "./jacobian.js";
import { measure, phasorsOf } from "./measurement.js";

const plant = { kind: "grid-following", units: 20, unitMva: 2.5, pu: 0.6 };
const plants = [
  { ...plant, name: "Solar", bus: "d" },
  { ...plant, name: "Holder", bus: "f", parameters: { vm: 1.01 } },
];
const ring = await readSystem(ringStudy({ plants }));
const changed = (changes) => ({ ...ring, network: { ...ring.network, ...changes } });
const { loads, generators } = ring.network;
const zip = { constantCurrent: { pMw: 50, qMvar: -5 }, constantImpedance: { pMw: 40, qMvar: 10 } };
const limited = generators.map((it) => (it.bus === "g" ? { ...it, minMvar: 1, maxMvar: 2 } : it));

test.each([
  ["all lines in", ring, []],
  ["a compensated line out", ring, ["b-c"]],
  ["voltage-dependent loads", changed({ loads: loads.map((it) => ({ ...it, ...zip })) }), []],
  ["a generator at its reactive limit", changed({ generators: limited, qLimits: true }), []],
  ["no generation left to give way", changed({ generators: generators.map((it) => ({ ...it, pMw: 20 })) }), []],
])("the measurement Jacobian is that of central differences, with %s", (_, system, linesOut) => {
  const [solver, freedoms, capacitors] = [new ModeSolver(system), freedomsOf(system), ["b-c", "e-f"]];
  const pointAt = (x) =>
    solver.solve({
      linesOut,
      turbines: x.slice(0, 4),
      windMs: system.farms.map(({ turbine }) => turbine.ratedWindMs),
      compensation: { "b-c": x[4], "e-f": x[5] },
      pu: x.slice(6, 8),
      departures: departuresOf(system, freedoms, x.slice(8)),
    });
  const partsAt = (x) => phasorsOf(solver, pointAt(x)).flatMap(({ re, im }) => [re, im]);
  const x = [60, 20, 70, 30, 0.55, 0.45, 0.6, 0.4, ...freedoms.map(() => 0.1)];
  const [point, { length }] = [pointAt(x), partsAt(x)];
  const fitted = Array.from({ length: length / 2 }, (_, p) => p);
  const columns = phasorSlopes(solver, point, { capacitors, freedoms }, fitted, length);
  expect(columns).toHaveLength(x.length);
  for (const [j, column] of columns.entries()) {
    const step = j < 4 ? 0.5 : 0.004;
    const [above, below] = [step, -step].map((by) => partsAt(x.with(j, x[j] + by)));
    expect([...column]).toEqual(above.map((it, i) => expect.closeTo((it - below[i]) / (2 * step), 3)));
  }
});

test("with remote regulation there is none, and state estimation still finds the powers", () => {
  const remote = { bus: "d", vm: 1 };
  const solver = new ModeSolver(
    changed({ generators: generators.map((it) => (it.bus === "g" ? { ...it, remote } : it)) }),
  );
  const point = solver.solve({ ...ring.normal, windMs: [9, 9, 8, 10] });
  expect(phasorSlopes(solver, point, { capacitors: [], freedoms: [] }, [0], 2)).toBeUndefined();
  const { estimate } = new Decider(solver).decide(measure(solver, point, seededRandom(1)));
  expect([estimate.windMs[3], estimate.pu[0]]).toEqual([expect.closeTo(10, 1), expect.closeTo(0.6, 1)]);
  expect(estimate.normalisedResidual).toBeLessThan(1.5);
});

test("generators on coupled buses share one set point, whichever was changed last", () => {
  const pair = ["c", "c2"].map((bus) => ({ id: bus, bus, control: "voltage", pMw: 50, vm: 1 }));
  const system = changed({ generators: [...generators, ...pair] });
  const [solver, freedoms] = [new ModeSolver(system), freedomsOf(system).filter(([[quantity]]) => quantity === "vm")];
  const vmAt = (...amounts) => {
    const departures = departuresOf(system, freedoms.slice(-2), amounts);
    const { re, im } = solver.solve({ ...system.normal, departures }).voltages[solver.deviceBuses[0]];
    return Math.hypot(re, im);
  };
  // The Jacobian has the two departures add up, at 0.03 p.u. each.
  expect([vmAt(0.2, 0.3), vmAt(0.5, 0.3), vmAt(0.5, 0), vmAt(0, 0)]).toEqual(
    [1.015, 1.024, 1.015, 1].map((it) => expect.closeTo(it, 6)),
  );
});
