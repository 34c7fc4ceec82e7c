import { expect, test } from "vitest";
import { planSmall, series } from "../../../test/support/park.js";
import { highestHeld } from "./spare-growth.js";

const unit = (kva, cost) => ({ kva, cost, noLoadLossKw: 1e-9, loadLossKw: 0 });
const steady = { load: series(24 * 14, () => 100) };

test("the room to grow is what takes the peak to the limit, with what flexing adds", async () => {
  expect((await planSmall({ series: { load: series(48, () => 90) } })).plan.spareGrowth).toEqual({
    loadGrowth: 0.44,
    controller: "rule",
    limitedBy: ["loading"],
  });
  const flexed = await planSmall({ series: steady, generators: [{ maxKw: 25.5, costPerKwh: 2 }] });
  expect(flexed.plan.spareGrowth.loadGrowth).toBe(0.55);
});

test("each size runs out in the year that growth takes it past its limit, and the cheaper course is recommended", async () => {
  const finance = { discountRate: 0.1, years: 10, residualShare: 0 };
  const keys = {
    series: steady,
    tariff: { energy: 0.001 },
    finance,
    candidates: [unit(100, 10_000), unit(125, 15_000), unit(160, 19_000)],
  };
  const { plan } = await planSmall({ ...keys, growth: { loadPerYear: 0.06, pricePerYear: 0.02 } });
  // 1.06⁵ = 1.34 passes 130%, in year 6; 1.06⁹ = 1.69 passes 162.5%, in year 10.
  expect(plan.lifetime.runsOut.map(({ year }) => year)).toEqual([6, 10, null]);
  let energy = 0;
  for (let year = 1; year <= 10; year++) energy += (876 * (1.06 * 1.02) ** (year - 1)) / 1.1 ** year;
  const later = 10_000 + 19_000 / 1.1 ** 5 - (0.5 * 19_000) / 1.1 ** 10;
  expect(plan.lifetime.paths.find(({ first }) => first === 160).netPresentCost).toBeCloseTo(19_000 + energy, 3);
  expect(plan.lifetime.paths.find(({ first }) => first === 100)).toEqual({
    first: 100,
    upgrade: { to: 160, year: 6 },
    netPresentCost: expect.closeTo(later + energy, 3),
  });
  expect(plan.recommended.kva).toBe(125);
  const disruptive = await planSmall({ ...keys, growth: { loadPerYear: 0.06, upgradeCost: 10_000 } });
  expect(disruptive.plan.recommended.kva).toBe(160);
});

test("the risk is the chance that the year's level passes the limit", async () => {
  // 130 kW is one standard deviation above the load, which a normal variable passes in 15.9% of years.
  const load = series(48, () => 130 / 1.05);
  const { plan } = await planSmall({
    series: { load },
    candidates: [unit(100, 1), unit(160, 2)],
    risk: { years: 1000, loadSpread: 0.05 },
  });
  expect(plan.risk[0].interval[0]).toBeLessThan(0.1587);
  expect(plan.risk[0].interval[1]).toBeGreaterThan(0.1587);
  expect(plan.risk[1]).toMatchObject({ chance: 0, interval: [expect.closeTo(0, 9), expect.closeTo(0.00383, 5)] });
});

test("resampling finds the dull day that a peak happened to miss", async () => {
  // Each of two Mondays draws the peak, and the dull sky, with one chance in two: 1 − (3/4)² of years break the limit.
  const load = series(24 * 14, (t) => (t === 12 ? 150 : 50));
  const pv = series(24 * 14, (t) => (t === 12 ? 40 : 0));
  const { plan } = await planSmall({ series: { load, pv }, risk: { years: 600, loadSpread: 0 } });
  expect(plan.recommended.kva).toBe(100);
  expect(Math.abs(plan.risk[0].chance - 7 / 16)).toBeLessThan(0.05);
});

test("a battery is bought when it saves more transformer than its wear costs", async () => {
  const load = series(24 * 28, (t) => (t % 24 === 18 ? 150 : 100));
  const battery = {
    name: "small",
    energyKwh: 40,
    powerKw: 25,
    minSoc: 0,
    maxSoc: 1,
    initialSoc: 1,
    chargeEfficiency: 1,
    dischargeEfficiency: 1,
    cycleLife: 1000,
    depthExponent: 2,
    calendarYears: 10,
  };
  const keys = {
    series: { load },
    finance: { discountRate: 0, years: 20, residualShare: 0 },
    candidates: [unit(100, 0), unit(125, 40_000)],
  };
  const { plan, run } = await planSmall({
    ...keys,
    batteryOptions: [
      { ...battery, cost: 5000 },
      { ...battery, name: "dear", cost: 20_000 },
    ],
  });
  expect(plan.alternatives.map((row) => row.battery)).toEqual(["small", "none", "dear"]);
  expect(plan.alternatives.slice(0, 2).map((row) => row.recommended.kva)).toEqual([100, 125]);
  // One cycle of half its energy a day wears it as a quarter of a full one. The data ends before the last recharge.
  const [wear] = run("rule").batteries;
  const cycles = (27.5 / 28) * (365 / 4);
  const life = 1 / (cycles / 1000 + 1 / 10);
  expect(wear).toEqual({
    name: "small",
    cyclesPerYear: expect.closeTo(cycles, 4),
    lifeYears: expect.closeTo(life, 5),
    replacedInYears: [6, 11, 16],
    annualisedCost: expect.closeTo(5000 / life, 3),
  });
  expect(run("rule").totalCost - run("rule").operatingCost).toBeCloseTo(5000 / life, 3);
});

test("the search for room to grow finds the last percentage that holds, whatever the loading suggests", async () => {
  const guides = {
    proportional: (percent, limit) => (100 + percent) / (100.5 + limit),
    clipped: (percent, limit) => (percent > limit ? 1 + (percent - limit) / 150 : Math.min(1, 0.6 + percent / 50)),
    "another limit binds": (percent) => (100 + percent) / 1500,
    none: () => 0,
  };
  for (const [name, use] of Object.entries(guides)) {
    for (const [limit, ceiling] of [[10], [11, 10], [37, 37], [37, 80], [233], [900]]) {
      let runs = 0;
      const run = async (percent) => {
        runs++;
        return { holds: percent <= limit, use: use(percent, limit) };
      };
      expect(await highestHeld(10, run, [], ceiling)).toBe(limit);
      expect(runs).toBeLessThanOrEqual(name === "proportional" ? 3 : 17);
    }
  }
});
