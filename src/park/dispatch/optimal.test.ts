import fc from "fast-check";
import { expect, test } from "vitest";
import { busySite, planSmall, series, smallSite, smallStudy } from "../../../test/support/park.js";
import { seededRandom } from "../../numerics/random.js";
import { candidatesOf, ratingOf } from "../candidates.js";
import { operateTask } from "../tasks.js";

const optimal = async (keys) => {
  const planned = await planSmall(keys, { controllers: ["optimal"] });
  return { ...planned.run("optimal"), plan: planned.plan };
};
const ideal = { chargeEfficiency: 1, dischargeEfficiency: 1, minSoc: 0, maxSoc: 1 };
const flat = (steps, kw) => series(steps, () => kw);

test("a battery buys cheap and sells dear, through both efficiencies", async () => {
  const storage = [
    {
      energyKwh: 9,
      powerKw: 20,
      minSoc: 0,
      maxSoc: 1,
      initialSoc: 0,
      chargeEfficiency: 0.9,
      dischargeEfficiency: 0.8,
      costPerKwh: 0.1,
    },
  ];
  const { cost } = await optimal({ series: { load: flat(2, 50) }, tariff: { energy: Float64Array.of(1, 3) }, storage });
  expect(cost).toBeCloseTo(60 * 1 + (50 - 7.2) * 3 + 0.1 * (10 + 7.2), 6);
});

test("a generator ramps up ahead of a dear hour, with no ramp limit into the first step", async () => {
  const generators = [{ maxKw: 30, rampKwPerHour: 10, costPerKwh: 1 }];
  const { trace } = await optimal({
    series: { load: flat(6, 50) },
    tariff: { energy: Float64Array.of(9, 0.9, 0.9, 0.9, 0.9, 9) },
    generators,
  });
  expect([...trace.resourceKw[0]].map(Math.round)).toEqual([30, 20, 10, 10, 20, 30]);
});

test("shifted load nets to zero on each calendar day and never drops more than there is", async () => {
  const keys = {
    start: "2022-01-03T22:00",
    shiftableLoads: [{ maxKw: 10 }],
    tariff: { energy: Float64Array.of(1, 2, 5, 4), exportShare: 1 },
  };
  const { trace } = await optimal({ ...keys, series: { load: Float64Array.of(50, 50, 4, 50) } });
  expect([...trace.resourceKw[0]]).toEqual([-10, 10, 4, -4]);
});

test("a demand charge is shaved as far as the battery's energy reaches", async () => {
  const load = series(24, (t) => (t === 10 || t === 11 ? 100 : 50));
  const { peakKw, plan } = await optimal({
    series: { load },
    tariff: { energy: 1, demandPerKwMonth: 50 },
    storage: [{ ...ideal, energyKwh: 30, powerKw: 40 }],
  });
  expect(peakKw).toBeCloseTo(85, 5);
  expect(plan.minPeakKw).toBeCloseTo(85, 5);
});

test("forbidden export is spilled, and a generator's minimum that cannot be is a reason", async () => {
  const keys = {
    series: { load: flat(3, 20), pv: Float64Array.of(0, 50, 0) },
    tariff: { energy: 1, export: "forbidden" },
    spillCostPerKwh: 0.1,
  };
  expect((await optimal(keys)).cost).toBeCloseTo(40 + 3, 6);
  const stuck = await optimal({ ...keys, generators: [{ minKw: 25, maxKw: 30, costPerKwh: 0.1 }] });
  expect(stuck.reasons).toEqual([
    "Export reaches 5.0 kW at 2022-01-03 00:00 and is over the limit of 0.0 kW for 3 hours.",
  ]);
  expect(stuck.plan.remedies.join()).toContain("No size holds the export");
});

test("at negative prices and with export dearer than import, it equals an exhaustive search over one-way schedules", async () => {
  // Charging 2 kW stores 1 kWh and discharging 1 kW draws 1 kWh, so every corner of the problem lies on whole kWh.
  const storage = [
    {
      energyKwh: 3,
      powerKw: 4,
      minSoc: 0,
      maxSoc: 1,
      initialSoc: 1 / 3,
      chargeEfficiency: 0.5,
      dischargeEfficiency: 1,
    },
  ];
  const step = fc.record({
    buy: fc.integer({ min: -5, max: 5 }),
    sell: fc.integer({ min: -5, max: 5 }),
    load: fc.constantFrom(0, 2, 4),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 6 }), async (steps) => {
      const meanPrice = steps.reduce((total, { buy }) => total + buy, 0) / steps.length;
      const cheapest = (t, stored) => {
        if (t === steps.length) return stored === 0 ? 2 * Math.max(0, meanPrice) : 0;
        const options = [0, 1, 2, 3]
          .filter((next) => next - stored <= 2)
          .map((next) => {
            const grid = steps[t].load + (next > stored ? 2 : 1) * (next - stored);
            return grid * (grid > 0 ? steps[t].buy : steps[t].sell) + cheapest(t + 1, next);
          });
        return Math.min(...options);
      };
      const column = (key) => Float64Array.from(steps, (each) => each[key]);
      const { cost } = await optimal({
        series: { load: column("load") },
        tariff: { energy: column("buy"), exportPrice: column("sell") },
        storage,
      });
      expect(cost).toBeCloseTo(cheapest(0, 1), 4);
    }),
    { numRuns: 60 },
  );
});

test("reactive power does not vanish when a generator runs, unless the study says so", async () => {
  const keys = {
    series: { load: flat(2, 80) },
    powerFactor: 0.8,
    generators: [{ minKw: 80, maxKw: 80, costPerKwh: 0 }],
  };
  expect((await optimal(keys)).peakLoading).toBeCloseTo(0.6, 9);
  expect((await optimal({ ...keys, reactivePower: "proportional" })).peakLoading).toBeCloseTo(0, 9);
  expect((await optimal({ ...keys, series: { ...keys.series, reactive: flat(2, 25) } })).peakLoading).toBeCloseTo(
    0.25,
    9,
  );
});

test("a size that cannot hold its limit is shown at the lowest peak there is", async () => {
  const load = series(24, (t) => (t >= 10 && t < 13 ? 160 : 50));
  const { peakLoading, reasons } = await optimal({
    series: { load },
    storage: [{ ...ideal, energyKwh: 30, powerKw: 40 }],
    candidates: [{ kva: 100 }, { kva: 200 }],
  });
  expect(peakLoading).toBeCloseTo(1.5, 4);
  expect(reasons[0]).toMatch(
    /^Loading reaches 150.0% at 2022-01-03 1\d:00 and is over the limit of 130.0% for 3 hours/,
  );
});

test("under a steady load, it flexes exactly down to the loading that ages a year a year", async () => {
  // With the standard's example rises, rated load at 20 °C gives 98 °C.
  const generators = [{ maxKw: 60, costPerKwh: 1.5 }];
  const candidates = [{ kva: 100, noLoadLossKw: 0.01, loadLossKw: 0.05, cost: 0 }];
  const { meanLoading, ageingYearsPerYear, feasible } = await optimal({
    series: { load: flat(240, 125) },
    ambientC: 20,
    generators,
    candidates,
    limits: { thermal: true },
  });
  expect(feasible).toBe(true);
  expect(ageingYearsPerYear).toBeGreaterThan(0.95);
  expect(meanLoading).toBeGreaterThan(0.99);
  expect(meanLoading).toBeLessThan(1.01);
});

test("cutting long data into spans costs under 0.001% against solving it whole", async () => {
  const { generators, ...site } = busySite(120);
  const repeated = (values) => series(4 * values.length, (t) => values[t >> 2]);
  const fine = { ...site, stepMinutes: 15, series: { load: repeated(site.series.load), pv: repeated(site.series.pv) } };
  const [whole, cut] = [await optimal(site), await optimal(fine)];
  expect(Math.abs(cut.cost / whole.cost - 1)).toBeLessThan(1e-5);
  expect(cut.plan.minPeakKw).toBeCloseTo(whole.plan.minPeakKw, 2);
});

test.each([
  ["a yearly peak that a battery sets", { share: 1, lookBackMonths: 11 }, 6, []],
  [
    "a yearly peak at which a generator stops paying",
    { share: 1, lookBackMonths: 11 },
    6,
    [{ maxKw: 60, costPerKwh: 1.2 }],
  ],
  ["a ratchet of 90%", { share: 0.9, lookBackMonths: 2 }, 20, [{ maxKw: 60, costPerKwh: 1.5 }]],
])("months that are solved apart cost what one program does, under %s", async (_, ratchet, price, generators) => {
  const {
    series: { load },
    tariff,
    storage,
  } = busySite(180);
  const seasonal = load.map((kw, t) => kw * (1 + 0.15 * Math.sin(t / 900)));
  const site = smallSite({
    start: "2022-01-01T00:00",
    series: { load: seasonal },
    tariff: { ...tariff, demand: [{ price, ratchet }] },
    storage,
    generators,
    candidates: [{ kva: 400 }],
  });
  const rating = ratingOf(candidatesOf(smallStudy({ series: { load }, candidates: [{ kva: 400 }] }).study, site)[0], {
    peakLoading: 1,
  });
  const [whole, apart] = await Promise.all(
    [false, true].map((inSpans) => operateTask.run({ site, rating, controller: "optimal", inSpans })),
  );
  expect(apart.start.bases.length).toBeGreaterThan(whole.start.bases.length);
  expect(Math.abs(apart.operation.operatingCost / whole.operation.operatingCost - 1)).toBeLessThan(1e-4);
});

test("at a price that is always negative, rounding comes within its stated gap of taking turns", async () => {
  const storage = [
    { energyKwh: 100, powerKw: 10, chargeEfficiency: 0.8, dischargeEfficiency: 1, minSoc: 0, maxSoc: 1, initialSoc: 1 },
  ];
  const { run, site } = await planSmall(
    { series: { load: series(900, () => 50) }, tariff: { energy: -1 }, storage },
    { controllers: ["optimal"] },
  );
  // Five hours of charging and four of discharging waste 10 kWh.
  const best = -900 * 50 - 100 * 10;
  const { cost, integerGap } = run("optimal");
  expect(cost - integerGap * site.years).toBeLessThanOrEqual(best + 1e-3);
  expect(cost).toBeLessThan(best + 0.1 * 1000);
});

test("rounding does not start a generator to export at a loss, where export pays more than import costs", async () => {
  const { cost } = await optimal({
    series: { load: flat(24 * 7, 50) },
    tariff: { energy: 0.1, exportPrice: 0.45 },
    generators: [{ minKw: 20, maxKw: 100, costPerKwh: 1, switching: {} }],
    storage: [{ energyKwh: 1, powerKw: 60, costPerKwh: 0.01 }],
  });
  // The battery is too small to reach export and the generator too dear, so the load is simply bought.
  expect(cost).toBeCloseTo(24 * 7 * 50 * 0.1, 0);
});

test("overheating that the simulator does not confirm does not end the search", async () => {
  const random = seededRandom(4);
  const { feasible, cost } = await optimal({
    stepMinutes: 5,
    series: { load: series(288, (t) => (t > 84 && t < 216 ? 108 : 55) + 20 * random.uniform()) },
    ambientC: 38,
    tariff: { energy: [{ price: 0.2 }, { hours: "12:00-15:00", price: -0.1 }, { hours: "22:00-06:00", price: 0.1 }] },
    storage: [{ energyKwh: 150, powerKw: 40 }],
    generators: [{ maxKw: 40, costPerKwh: 0.3 }],
    curtailableLoads: [{ maxShare: 0.1, costPerKwh: 20 }],
    candidates: [{ kva: 80, cooling: "dry" }],
    limits: { peakLoading: 1.5, thermal: true, spareGrowth: 0 },
  });
  // Ending it there leaves a schedule that costs 400.
  expect(feasible).toBe(true);
  expect(cost).toBeLessThan(345);
});
