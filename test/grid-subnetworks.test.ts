import { describe, expect, test } from "vitest";
import { readGridStudy } from "../src/formats/grid/study.js";
import { checkPlan } from "../src/grid/check/check.js";
import { equivalentsOf } from "../src/grid/check/equivalent.js";
import { Sensitivities } from "../src/grid/check/sensitivities.js";
import { SENSITIVITY_ERROR } from "../src/grid/model/limit.js";
import { PowerFlow } from "../src/network/power-flow.js";
import { bindSeries } from "../src/network/series.js";
import { scratch } from "./support/cli.js";
import { meshProfiles, meshStudy, tieredStudy } from "./support/mesh.js";

const folder = scratch({ "profiles.csv": meshProfiles() });

async function check(input, limits = {}) {
  const { study } = await readGridStudy({ ...input, limits: { ...input.limits, ...limits } });
  return checkPlan(study, [], []);
}

const violations = ({ verdict }) =>
  verdict.problems.flatMap(({ kind, at, steps }) => Array.from(steps, (t) => `${kind} ${at} ${t}`)).sort();

describe("outages solved on a subnetwork's equivalent", () => {
  // In the second, a tap upstream hides part of an outage's voltage drop in its heaviest step.
  test.each([4, 3079])("violate the same limits in the same steps as on the whole network (%i)", async (seed) => {
    const input = tieredStudy(folder, seed);
    const [local, whole] = [await check(input), await check(input, { everyOutageHour: true })];
    expect(local.intact.year.areas[0].subnetworks.length).toBeGreaterThan(4);
    expect(violations(whole).length).toBeGreaterThan(100);
    expect(violations(local)).toEqual(violations(whole));
    expect(local.verdict.worstLoading).toBeCloseTo(whole.verdict.worstLoading, 3);
  });

  test("find the overvoltage where they make a tap in another station take a step", async () => {
    const withStation = (holds, maxVm) => {
      const input = { ...tieredStudy(folder, 10), limits: {} };
      const { buses, lines, transformers, generators } = input.network;
      // The 220 kV ring is so short that its own outages move nothing, and hangs on one line.
      for (const line of lines) if (typeof line.from === "number") Object.assign(line, { rOhm: 0.001, xOhm: 0.01 });
      lines.push({ from: "grid", to: 0, rOhm: 0.3, xOhm: 3 });
      generators[0].bus = "grid";
      buses.push({ id: "grid", kv: 220 }, { id: "other", kv: 20, maxVm });
      const taps = holds && { holds, taps: { stepPercent: 2.5, min: -8, max: 8 } };
      transformers.push({ from: 2, to: "other", mva: 40, ukPercent: 12, loadLossKw: 150, ...taps });
      return input;
    };
    // The regulator comes to the lower edge of its band, and a step up passes the bus's limit.
    const vm = (await check(withStation())).intact.year.vm.at(-1);
    const [lowest, highest] = [Math.min(...vm), Math.max(...vm)];
    const input = withStation({ minVm: lowest - 1e-5, maxVm: lowest + 0.04 }, highest + 0.002);
    const [local, whole] = [await check(input), await check(input, { everyOutageHour: true })];
    const countThere = (checked) => violations(checked).filter((it) => it.includes("other")).length;
    expect(countThere(whole)).toBeGreaterThan(countThere(await check(input, { outages: false })));
    expect(violations(local)).toEqual(violations(whole));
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

test("each branch's series, by its share, is the current of a power flow of that step", async () => {
  const input = meshStudy(folder, 2);
  const { lines } = input.network;
  input.network.lines = [...lines, lines[0], lines[1], { ...lines[1], xOhm: 2 * lines[1].xOhm }];
  const { year } = (await check(input)).intact;
  const flow = new PowerFlow(year.network);
  bindSeries(flow, year.series)(200);
  flow.solve();
  expect(new Set(year.share)).toEqual(new Set([1, 0.5]));
  for (const [k, { ratingMva }] of year.network.branches.entries())
    expect(year.share[k] * Math.hypot(year.p[k][200], year.q[k][200])).toBeCloseTo(flow.loadings()[k] * ratingMva, 3);
});
