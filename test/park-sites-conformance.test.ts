import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { planPark } from "../dist/index.js";
import { reference, referenceData } from "./support/cli.js";

describe.skipIf(!referenceData)("real sites under demand charges", () => {
  test.each([
    ["steel", 0.75],
    ["factory-spot", 0.75],
  ])("on %s, optimal matches the independent optimum and mpc captures most of it", async (name, least) => {
    const { idle, optimal } = JSON.parse(readFileSync(reference("park", "sites", `${name}.expected.json`), "utf8"));
    const plan = await planPark(reference("park", "sites", `${name}.yaml`), {
      controllers: ["mpc", "optimal"],
      workers: 1,
    });
    const { results } = plan.candidates[0];
    expect(Math.abs(results.optimal.operatingCost / optimal - 1)).toBeLessThan(1e-4);
    expect((idle - results.mpc.operatingCost) / (idle - optimal)).toBeGreaterThan(least);
  });

  test("no controller raises the first month's peak above the uncontrolled one", async () => {
    const options = { controllers: ["static", "rule", "mpc"], kva: [800], workers: 1 };
    const { results } = (await planPark(reference("faults", "park", "first-week.yaml"), options)).candidates[0];
    expect(Math.max(results.rule.peakKw, results.mpc.peakKw)).toBeLessThanOrEqual(results.static.peakKw + 1e-6);
  });
});
