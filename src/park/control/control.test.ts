import fc from "fast-check";
import { expect, test } from "vitest";
import { busySite, planSmall, series, smallStudy, THREE_RATES } from "../../../test/support/park.js";
import { replay } from "../../../test/support/replay.js";
import { inlineContext } from "../../core/context.js";
import { localStamp } from "../../core/timeline.js";
import { seededRandom } from "../../numerics/random.js";
import { controlParts } from "../../report/park/control.js";
import { focusOf } from "../../report/park/focus.js";
import { buildSite } from "../build-site.js";
import { candidatesOf, ratingOf } from "../candidates.js";
import { planSite } from "../plan.js";
import { operateTask } from "../tasks.js";

test.each([60, 15])("a spike in the future leaves earlier decisions unchanged, at %i minutes", async (stepMinutes) => {
  const site = { ...busySite(12, 1, stepMinutes), limits: { thermal: true }, powerFactor: 0.95 };
  site.tariff.demandPerKwMonth = 20;
  const at = (9 * 24 + 14) * (60 / stepMinutes);
  const changed = (values, change) => values.map((value, t) => (t >= at ? change(value) : value));
  const ambientC = series(site.series.load.length, () => 25);
  const spiked = { load: changed(site.series.load, (kw) => kw + 60), pv: changed(site.series.pv, () => 0) };
  const both = async (controllers, keys) => [
    await planSmall({ ...site, ambientC, ...keys }, { controllers }),
    await planSmall({ ...site, series: spiked, ambientC: changed(ambientC, () => 40), ...keys }, { controllers }),
  ];
  const [calm, rough] = await both(["rule", "mpc"]);
  const before = (planned, controller) => planned.run(controller).trace.resourceKw.map((kw) => [...kw.slice(0, at)]);
  expect(before(rough, "mpc")).toEqual(before(calm, "mpc"));
  expect(before(rough, "rule")).toEqual(before(calm, "rule"));
  // Foresight does notice the spike. Thermal limits would only make that slow to show.
  const [calmBound, roughBound] = await both(["optimal"], { limits: {} });
  expect(before(roughBound, "optimal")).not.toEqual(before(calmBound, "optimal"));
});

test("mpc lies between the bound and the rule, and all three hold a limit that static breaks", async () => {
  const { run } = await planSmall(busySite(60));
  expect(["static", "rule", "mpc", "optimal"].map((name) => run(name).feasible)).toEqual([false, true, true, true]);
  expect(run("optimal").cost).toBeLessThan(run("mpc").cost);
  expect(run("mpc").cost).toBeLessThan(run("rule").cost);
  expect(run("rule").cost).toBeLessThan(run("static").cost);
});

test("a battery is kept for a peak that comes on some days only, though selling it would pay every day", async () => {
  const load = series(24 * 40, (t) => (t % 24 === 22 && Math.floor(t / 24) % 5 === 2 ? 155 : 85));
  const { tariff } = busySite(1);
  const { run } = await planSmall({ series: { load }, tariff, storage: [{ energyKwh: 60, powerKw: 30 }] });
  expect([run("rule").reasons, run("mpc").reasons]).toEqual([[], []]);
});

test("every controller flexes to keep the thermal limits that the cheapest schedule breaks", async () => {
  const site = { ...busySite(60), ambientC: 45 };
  const free = (await planSmall(site, { controllers: ["optimal"] })).run("optimal");
  expect(free.peakHotSpotC).toBeGreaterThan(120);
  expect(free.ageingYearsPerYear).toBeGreaterThan(1);
  const { run } = await planSmall({ ...site, limits: { thermal: true } });
  for (const controller of ["rule", "mpc", "optimal"]) {
    expect(run(controller).reasons).toEqual([]);
    expect(run(controller).cost).toBeGreaterThanOrEqual(run("optimal").cost);
  }
});

test("where export is forbidden, a slow generator stays low enough for the load to fall away", async () => {
  const load = series(24 * 20, (t) => (t % 24 >= 8 && t % 24 < 12 + (t % 7) ? 100 : 20));
  const generators = [{ maxKw: 80, rampKwPerHour: 15, costPerKwh: 0.2 }];
  const { run } = await planSmall({ series: { load }, tariff: { energy: 1, export: "forbidden" }, generators });
  expect([run("rule").reasons, run("mpc").reasons]).toEqual([[], []]);
  expect(run("mpc").cost).toBeLessThan(run("static").cost);
});

test("on random sites, every schedule keeps the equipment's limits, costs what is reported and is no cheaper than the bound", async () => {
  const site = fc.record({
    seed: fc.integer({ min: 1, max: 1e6 }),
    stepMinutes: fc.constantFrom(20, 30, 60),
    without: fc.subarray(["generators", "storage", "shiftableLoads", "curtailableLoads"]),
    kva: fc.constantFrom(63, 125, 200),
    pvScale: fc.constantFrom(0, 1, 5),
    demandPerKwMonth: fc.constantFrom(0, 30),
    exportLimitKw: fc.constantFrom(0, 20, undefined),
    thermal: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(site, async ({ seed, stepMinutes, without, kva, pvScale, thermal, ...tariff }) => {
      const keys = {
        ...busySite(4, seed, stepMinutes),
        start: "2022-01-30T00:00",
        powerFactor: 0.9,
        limits: { thermal },
      };
      keys.series.pv = keys.series.pv.map((kw) => kw * pvScale);
      Object.assign(keys.tariff, tariff);
      keys.candidates[0].kva = kva;
      for (const kind of without) keys[kind] = [];
      const {
        run,
        study,
        site: { data, timeline, resources, months },
      } = await planSmall(keys);
      const written = { ...study, storage: study.storage.map((battery) => ({ ...battery, initialSoc: 0.5 })) };
      for (const controller of ["static", "rule", "mpc", "optimal"]) {
        const { trace, cost, feasible } = run(controller);
        const rows = Array.from(timeline.localMinutes, (minute, t) => ({
          timestamp: localStamp(minute),
          load: data.loadKw[t],
          renewable: data.renewableKw[t],
          price: data.buyPrice[t],
          grid_kw: trace.gridKw[t],
          spill_kw: trace.spillKw[t],
          ...Object.fromEntries(resources.map(({ name }, r) => [`${name}_kw`, trace.resourceKw[r][t]])),
        }));
        const replayed = replay(written, study.candidates[0], rows, stepMinutes / 60);
        const demand = replayed.monthPeaks.reduce(
          (total, kw, m) => total + kw * months[m].weight * tariff.demandPerKwMonth,
          0,
        );
        expect(replayed.cost + demand).toBeCloseTo(cost, 4);
        if (!feasible) continue;
        expect(run("optimal").reasons).toEqual([]);
        expect(cost).toBeGreaterThan(run("optimal").cost - 1e-4 * Math.abs(cost));
      }
    }),
    { numRuns: 50 },
  );
});

/** A month of a building whose afternoons follow the weather, with a battery under a demand charge. */
function building() {
  const random = seededRandom(5);
  let weather = 0;
  const days = Array.from({ length: 31 }, () => (weather = 0.6 * weather + 30 * (random.uniform() - 0.5)));
  const shape = (t) => Math.max(0, Math.sin((((t % 24) - 7) * Math.PI) / 14));
  const load = series(24 * 31, (t) => 40 + (50 + days[Math.floor(t / 24)]) * shape(t) + 4 * random.uniform());
  const tariff = { energy: [{ price: 0.1 }, { hours: "09:00-20:00", price: 0.14 }], demandPerKwMonth: 20 };
  return { start: "2022-01-01T00:00", series: { load }, tariff, storage: [{ energyKwh: 50, powerKw: 25 }] };
}

test("mpc captures more of the saving than the rule, and more still with a forecast, which the plan values", async () => {
  const site = building();
  const planned = await planSmall(site);
  const { run, plan } = planned;
  const captured = ["static", "rule", "mpc", "optimal"].map((name) => run(name).captured);
  expect(captured[2]).toBeCloseTo(
    (run("static").cost - run("mpc").cost) / (run("static").cost - run("optimal").cost),
    9,
  );
  expect([captured[0], captured[3]]).toEqual([0, 1]);
  const saysWarmUp = (years) =>
    /last eight weeks/.test(controlParts({ ...planned, site: { ...planned.site, years } }, focusOf(planned))[0].text);
  expect([0.9, 1].map(saysWarmUp)).toEqual([false, true]);
  expect(captured[2]).toBeGreaterThan(captured[1]);
  const told = await planSmall(
    { ...site, series: { ...site.series, loadForecast: site.series.load } },
    { controllers: ["mpc"] },
  );
  expect(told.run("mpc").captured).toBeUndefined();
  expect(plan.forecastValue.saving).toBeCloseTo(run("mpc").operatingCost - told.run("mpc").operatingCost, 3);
  expect(plan.forecastValue.captured).toBeGreaterThan(captured[2]);
});

test("told a load of short spikes, mpc keeps the batteries ready for them", async () => {
  const random = seededRandom(3);
  let noise = 0;
  const load = series(96 * 28, (t) => {
    noise = 0.55 * noise + 3.5 * (random.uniform() - 0.5);
    return t % 96 >= 30 && t % 96 < 68 ? 58 + 12 * noise : 4;
  });
  const { run } = await planSmall(
    {
      start: "2022-02-01T00:00",
      stepMinutes: 15,
      series: { load, loadForecast: load },
      candidates: [{ kva: 1000 }],
      tariff: { energy: 0.1, demandPerKwMonth: 20 },
      storage: [{ energyKwh: 46, powerKw: 23, costPerKwh: 0.012 }],
    },
    { controllers: ["static", "mpc", "optimal"] },
  );
  expect(run("mpc").captured).toBeGreaterThan(0.85);
});

test("a size that fails when its only resource does is not run under mpc again, for any check", async () => {
  const site = { ...building(), candidates: [{ kva: 70 }, { kva: 160 }], limits: { peakLoading: 1, firm: true } };
  const { study, timeline } = smallStudy(site);
  const context = inlineContext();
  const sizes = [];
  const run = (task, input, onTick) => {
    if (input.controller === "mpc") sizes.push(input.rating.kva);
    return context.run(task, input, onTick);
  };
  const { plan } = await planSite(study, timeline, { controllers: ["rule", "mpc"] }, { ...context, run });
  expect([sizes, plan.recommended.kva, plan.overload.recommended.kva]).toEqual([[70, 160], 160, 160]);
  const peakKw = Math.max(...site.series.load);
  expect(plan.spareGrowth.loadGrowth).toBeLessThanOrEqual((1.25 * 160) / peakKw - 1);
  expect(plan.spareGrowth.loadGrowth).toBeGreaterThan(160 / peakKw - 1);
});

test("two halves of a battery do what the whole does", async () => {
  const site = building();
  const halves = [0, 1].map(() => ({ energyKwh: 25, powerKw: 12.5 }));
  const [whole, split] = await Promise.all(
    [site, { ...site, storage: halves }].map((keys) => planSmall(keys, { controllers: ["mpc"] })),
  );
  expect(split.run("mpc").cost / whole.run("mpc").cost).toBeCloseTo(1, 3);
});

test("no controller charges to a new billed peak while it is learning a transformer that is large enough", async () => {
  const load = series(24 * 6, (t) => (t % 24 >= 8 && t % 24 < 18 ? 90 + (t % 7) : 30));
  const keys = {
    series: { load },
    tariff: { energy: THREE_RATES, demandPerKwMonth: 50 },
    storage: [{ energyKwh: 70, powerKw: 35 }],
  };
  const { run } = await planSmall(keys, { controllers: ["rule", "mpc"] });
  for (const controller of ["rule", "mpc"]) expect(run(controller).peakKw).toBeLessThanOrEqual(96 + 1e-6);
});

/** Runs one controller on an office that works at `level` on each day, with a battery under a demand charge. */
async function office(days, levelOn, controller = "mpc") {
  const random = seededRandom(2);
  const load = series(24 * days, (t) => levelOn(t / 24) * (t % 24 >= 8 && t % 24 < 18 ? 1 : 0.5) + random.uniform());
  const { study, timeline } = smallStudy({
    start: "2022-01-01T00:00",
    series: { load },
    candidates: [{ kva: 1000 }],
    tariff: { energy: THREE_RATES, demandPerKwMonth: 50 },
    storage: [{ energyKwh: 70, powerKw: 35 }],
  });
  const site = buildSite(study, timeline);
  const rating = ratingOf(candidatesOf(study, site)[0], study.limits);
  return { load, ...(await operateTask.run({ site, rating, controller })) };
}

test("in a year, only the eight weeks that mpc warms up on can change an earlier decision", async () => {
  const at = 365 - 56 - 7;
  const calm = await office(365, () => 100);
  const rough = await office(365, (day) => (day >= at && day < at + 7 ? 160 : 100));
  const [before, after] = [calm, rough].map(({ trace }) => [...trace.resourceKw[0]]);
  expect(after.slice(0, 24 * at)).toEqual(before.slice(0, 24 * at));
  expect(after).not.toEqual(before);
});

test("charging does not set the peak of a month that begins in a shutdown", async () => {
  const { load, operation } = await office(66, (day) => (day < 50 ? 100 : 10));
  expect(operation.bills[2].peakKw).toBeLessThanOrEqual(Math.max(...load.slice(24 * 59)));
});

test.each(["rule", "mpc"])("one weekday of a shutdown stops %s from charging to the old peak", async (controller) => {
  const { load, operation } = await office(33, (day) => (day < 30 ? 100 : 10), controller);
  expect(operation.bills[1].peakKw).toBeLessThanOrEqual(Math.max(...load.slice(24 * 30)) + 1e-9);
});

test("a forecast of one renewable plant needs the plant, and the other's forecast", async () => {
  const [load, pv] = [50, 10].map((kw) => series(48, () => kw));
  await expect(planSmall({ series: { load, pvForecast: pv } })).rejects.toThrow(/without `pv`/);
  await expect(planSmall({ series: { load, pv, wind: pv, pvForecast: pv } })).rejects.toThrow(/windForecast/);
});

test.each([
  [0, 60],
  [2, 0],
])("at a negative price, with %d paid for export, controllers curtail %d kW of PV", async (exportPrice, spillKw) => {
  const pv = series(24 * 10, (t) => (t % 24 >= 11 && t % 24 < 14 ? 60 : 0));
  const tariff = { energy: [{ price: 0.2 }, { hours: "11:00-14:00", price: -0.1 }], exportPrice };
  for (const generators of [[], [{ maxKw: 10, costPerKwh: 3 }]]) {
    const site = { series: { load: series(24 * 10, () => 40), pv }, tariff, generators };
    const { run } = await planSmall(site, { controllers: ["rule", "mpc"] });
    for (const name of ["rule", "mpc"]) expect(run(name).trace.spillKw[24 * 8 + 12], name).toBeCloseTo(spillKw, 3);
  }
});
