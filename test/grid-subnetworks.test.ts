import { describe, expect, test } from "vitest";
import { readGridStudy } from "../src/formats/grid/study.js";
import { checkPlan } from "../src/grid/check/check.js";
import { equivalentsOf } from "../src/grid/check/equivalent.js";
import { Sensitivities } from "../src/grid/check/sensitivities.js";
import { SENSITIVITY_ERROR } from "../src/grid/model/limit.js";
import { scratch } from "./support/cli.js";
import { meshProfiles, tieredStudy } from "./support/mesh.js";

const folder = scratch({ "profiles.csv": meshProfiles() });

async function check(input, limits = {}) {
  const { study } = await readGridStudy({ ...input, limits: { ...input.limits, ...limits } });
  return checkPlan(study, [], []);
}

const violations = ({ verdict }) =>
  verdict.problems.flatMap(({ kind, at, steps }) => Array.from(steps, (t) => `${kind} ${at} ${t}`)).sort();

describe("outages solved on a subnetwork's equivalent", () => {
  test.each([4, 7])("violate the same limits in the same steps as on the whole network (%i)", async (seed) => {
    const input = tieredStudy(folder, seed);
    const [local, whole] = [await check(input), await check(input, { everyOutageHour: true })];
    expect(local.intact.year.areas[0].subnetworks.length).toBeGreaterThan(4);
    expect(violations(whole).length).toBeGreaterThan(100);
    expect(violations(local)).toEqual(violations(whole));
    expect(local.verdict.worstLoading).toBeCloseTo(whole.verdict.worstLoading, 3);
  });

  test("start from the whole network's solution, and have its sensitivities", async () => {
    const { year } = (await check(tieredStudy(folder, 3))).intact;
    const [area] = year.areas;
    const step = 115;
    const whole = new Sensitivities(area, area.networkAt(step), step);
    for (const part of equivalentsOf(year, area)) {
      expect(part.solveFromKeptTaps(step)).toBe(true);
      expect(part.changedMva()).toBeLessThan(1e-3);
      for (const [n, i] of part.buses.entries()) expect(part.flow.vm()[n]).toBeCloseTo(year.vm[i][step], 6);
      const own = part.inArea(new Sensitivities(part, part.networkAt(step), step).current([0], 1, 0.3));
      const exact = whole.current([area.placeOf(part.branches[0])], 1, 0.3);
      for (const key of ["mw", "mvar"])
        for (const n of area.buses.keys())
          expect(Math.abs(own[key][n] - exact[key][n])).toBeLessThan(SENSITIVITY_ERROR / 10);
    }
  });
});
