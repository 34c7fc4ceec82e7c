import { expect, test } from "vitest";
import { example } from "../../../test/support/sso.js";
import { readSystem } from "../../formats/sso/study.js";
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
