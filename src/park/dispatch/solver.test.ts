import { afterEach, expect, test, vi } from "vitest";
import { busySite, smallSite, smallStudy } from "../../../test/support/park.js";
import { LpSolver } from "../../numerics/lp-solver.js";
import { DualSimplex } from "../../numerics/simplex/dual-simplex.js";
import { candidatesOf, ratingOf } from "../candidates.js";
import { operateTask } from "../tasks.js";

afterEach(() => vi.restoreAllMocks());

function run(keys) {
  const [site, { study }] = [smallSite(keys), smallStudy(keys)];
  const rating = ratingOf(candidatesOf(study, site)[0], study.limits);
  return operateTask.run({ site, rating, controller: "optimal" });
}

/** Leaves every program to HiGHS, whose first `count` answers are called optimal but miss their rows. */
function missRows(count) {
  const { resume } = LpSolver.prototype;
  let answers = 0;
  vi.spyOn(DualSimplex.prototype, "solve").mockReturnValue(undefined);
  vi.spyOn(LpSolver.prototype, "resume").mockImplementation(function (lp) {
    const solution = resume.call(this, lp);
    return answers++ < count ? { ...solution, values: solution.values.map((x) => 1.01 * x + 0.1) } : solution;
  });
}

test.each([1, 2])("HiGHS solves again after %i answers that miss a row", async (count) => {
  const { operation } = await run(busySite(1));
  missRows(count);
  const retried = await run(busySite(1));
  expect(retried.fallback).toBeUndefined();
  expect(retried.operation.operatingCost / operation.operatingCost).toBeCloseTo(1, 6);
});

test("if every answer misses a row, a simpler controller runs", async () => {
  missRows(Infinity);
  expect((await run(busySite(1))).fallback).toBe("rule");
});
