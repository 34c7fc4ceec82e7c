import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { planGrid } from "../src/index.js";
import { reference, referenceData } from "./support/cli.js";
import { simbenchStudy } from "./support/grid.js";

describe.skipIf(!referenceData)("SimBench HV-urban", () => {
  const folder = reference("networks", "simbench-hv-urban");

  test("needs nothing today, and has the reference year's losses and voltages", async () => {
    const expected = JSON.parse(readFileSync(`${folder}/year.expected.json`, "utf8"));
    const result = await planGrid({ ...simbenchStudy(folder, 0), stations: [], limits: { outages: false } });
    expect(result).toMatchObject({ needsReinforcement: false, upgrades: [], storage: [] });
    const hours = readFileSync(`${folder}/profiles.csv`, "utf8").trim().split("\n").length - 1;
    expect((result.lossMwh * hours) / 8760).toBeCloseTo(expected.lossMwh, 1);
    expect(result.maxVm).toBeCloseTo(expected.maxVm, 6);
  }, 60_000);

  test("is planned within 1% of the bound after decades of growth", async () => {
    const result = await planGrid(simbenchStudy(folder), { solver: "eql-hg" });
    expect(result).toMatchObject({ feasible: true, needsReinforcement: true });
    expect(result.gap).toBeLessThan(0.01);
  }, 60_000);
});

describe.skipIf(!referenceData)("SimBench MV rural", () => {
  const folder = reference("networks", "mv-rural");
  const plan = (name, measures) => {
    const study = parse(readFileSync(`${folder}/${name}`, "utf8"));
    const files = { network: `${folder}/network.json`, profiles: { file: `${folder}/profiles.csv` } };
    return planGrid({ ...study, ...files, measures }, { solver: "milp", workers: 1 });
  };

  test("holds by taps and reactive power for less than the fixed power factor that power-grid-model confirms", async () => {
    const result = await plan("study.yaml", { reactive: { powerFactor: 0.95 } });
    expect(result).toMatchObject({ feasible: true, investment: 0 });
    expect(result.annualCost).toBeLessThan(6307);
  }, 60_000);

  test("gets the 20 MWh battery under the wider limit, with a bound below the confirmed plan", async () => {
    const result = await plan("study-107.yaml", { taps: false });
    expect(result).toMatchObject({ feasible: true, storage: [{ powerMw: 1.5, energyMwh: 20 }] });
    expect(result.annualCost).toBeLessThan(622_000);
    expect(result.lowerBound ?? Infinity).toBeLessThan(616_319);
  }, 60_000);
});
