import { expect, test, vi } from "vitest";
import { example, ringStudy } from "../../../test/support/sso.js";
import { readSystem } from "../../formats/sso/study.js";
import { seededRandom } from "../../numerics/random.js";
import { ModeSolver } from "./solver.js";

test("the modes of an operating point do not depend on which points were asked for before it", async () => {
  const system = await readSystem(example("study.yaml"));
  const solver = new ModeSolver(system);
  const points = [7, 9, 11].map((wind) =>
    solver.solve({ ...system.normal, linesOut: ["25-26"], windMs: system.normal.windMs.map(() => wind) }),
  );
  const fresh = points.map((point) => new ModeSolver(system).modes(point));
  for (const k of [0, 1, 0, 1, 1, 2, 0, 2, 1]) expect(solver.modes(points[k])).toEqual(fresh[k]);
});

test("interpolated admittances give the modes and participations of linearised ones", async () => {
  const plants = [
    { name: "Solar", bus: "d", kind: "grid-following", units: 20, unitMva: 2.5, pu: 0.6 },
    { name: "Battery", bus: "b", kind: "grid-forming", units: 10, unitMva: 2.5, pu: 0.2, parameters: { vm: 1.01 } },
  ];
  const system = await readSystem(ringStudy({ plants }));
  const [exact, interpolating] = [new ModeSolver(system), new ModeSolver(system, { repeatsInputs: true })];
  const linearise = vi.spyOn(interpolating, "unit");
  const random = seededRandom(2);
  let cheapest = Infinity;
  for (let k = 0; k < 80; k++) {
    const point = exact.solve({
      ...system.normal,
      linesOut: [[], ["a-b"], ["d-e"]][k % 3],
      turbines: system.normal.turbines.map((count) => Math.ceil(count * random.uniform())),
      windMs: system.farms.map(() => (k % 2 ? 6 : 11)),
    });
    linearise.mockClear();
    const [wanted, found] = [exact, interpolating].map((solver) => solver.modes(point).modes);
    cheapest = Math.min(cheapest, linearise.mock.calls.length);
    const near = (values, digits = 5) => values.map((it) => expect.closeTo(it, digits));
    const roots = (modes) => modes.flatMap(({ sigma, fDqHz }) => [sigma, fDqHz]);
    expect(roots(found)).toEqual(near(roots(wanted)));
    if (k % 10 === 9)
      expect(interpolating.participation(point, wanted[0])).toEqual(near(exact.participation(point, wanted[0]), 4));
  }
  expect(cheapest).toBeLessThanOrEqual(plants.length);
});
