import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { busySite, planSmall, series } from "../../test/support/park.js";
import { parkReport } from "../report/park/plan.js";
import { DispatchSolver, SolverError } from "./dispatch/solver.js";

const unit = (kva, cost = 1000 * kva) => ({ kva, cost, noLoadLossKw: 1e-9, loadLossKw: 0 });
const installed = (kva) => ({ ...unit(kva, 0), id: "as-is", existing: true });
const evening = (peakKw, days = 7) => series(24 * days, (t) => (t % 24 === 18 ? peakKw : 40));
const sun = (peakKw, days) => series(24 * days, (t) => peakKw * Math.max(0, Math.sin((((t % 24) - 6) * Math.PI) / 12)));
const DEFAULTS = { peakLoading: undefined, thermal: true, firm: true };
const QUICK = { controllers: ["static", "rule"] };

async function planned(keys, options = QUICK) {
  const found = await planSmall({ limits: DEFAULTS, ...keys }, options);
  const { answer, summary, sections } = parkReport(found, { name: "site", sources: [] });
  expect(JSON.stringify([summary, sections()])).not.toMatch(/undefined|NaN/);
  return { ...found, answer, texts: summary.flatMap(({ text }) => text ?? []) };
}

describe("the default limits", () => {
  const keys = { series: { load: evening(95) }, candidates: [unit(80), unit(100), unit(125)] };

  test("buy a unit within its nameplate and with 10% room, and say what overload would save", async () => {
    const { plan, run, texts } = await planned(keys);
    expect(plan.candidates.map((_, c) => run("rule", c).brokenLimits)).toEqual([["loading"], ["spareGrowth"], []]);
    expect(plan.spareGrowth.loadGrowth).toBe(0.31);
    expect(plan.overload.recommended.kva).toBe(100);
    // 25,000 × 0.95 × the annuity of 5% over 20 years.
    expect(texts).toContainEqual(expect.stringMatching(/overload to 130%.* save 1,906 a year, with 100 kVA/));
  });

  test.each([
    [{ limits: { peakLoading: 1 } }, 100],
    [{ limits: { peakLoading: 1.3 } }, 80],
    [{ limits: { peakLoading: 1.3, spareGrowth: 0.2 } }, 100],
    [{ limits: { ...DEFAULTS, spareGrowth: 0.05 } }, 100],
    [{ growth: {} }, 100],
    [{ candidates: [installed(100), unit(125)] }, 100],
  ])("give way to %j", async (more, kva) => {
    expect((await planned({ ...keys, ...more })).plan.recommended.kva).toBe(kva);
  });

  test("do not replace an installed unit for a near-tie", async () => {
    const { plan } = await planned({ ...keys, candidates: [installed(100), unit(125, 100)] });
    expect([plan.recommended.id, plan.nearTies[0].kva]).toEqual(["as-is", 125]);
  });

  test("allow 125% in an outage, of a generator too when the battery is larger", async () => {
    const { run } = await planned({
      series: { load: series(96, () => 130) },
      generators: [{ name: "engine", maxKw: 60, costPerKwh: 0.5 }],
      storage: [{ energyKwh: 20, powerKw: 80 }],
      candidates: [unit(100), unit(125)],
      limits: { ...DEFAULTS, thermal: false },
    });
    expect(run("rule").firm).toMatchObject({ outage: "engine", holds: false, peakLoading: expect.closeTo(1.3, 9) });
    expect(run("rule", 1).feasible).toBe(true);
  });
});

test("the headline says when the data is coarse, and the result what is left out", async () => {
  const hourly = await planned({ series: { load: evening(60) }, limits: { thermal: false } });
  expect(hourly.answer).toContain("hourly data hides shorter peaks");
  expect(hourly.plan.notAssessed.join()).toMatch(/N-1.*shorter than 60 minutes.*7 days.*hot spot/);
  expect((await planned({ series: { load: evening(60) }, stepMinutes: 15 })).answer).not.toContain("hides");
});

describe("a battery", () => {
  test("that does not pay is not bought by the baseline", async () => {
    const { plan, run, answer, texts } = await planned({
      series: { load: evening(80) },
      tariff: { energy: 1, demandPerKwMonth: 5 },
      storage: [{ energyKwh: 40, powerKw: 20, cost: 1e5 }],
    });
    expect(run("static").totalCost).toBe(run("static").operatingCost);
    expect(plan.recommended.controller).toBe("static");
    expect(answer).toContain("without buying the battery");
    const less = Math.round(run("rule").totalCost - run("static").totalCost).toLocaleString("en-US");
    expect(texts.join()).toContain(`Without the battery, the site pays ${less} a year less`);
  });

  test.each([1, 30])("saves nothing under a flat tariff by ending %i days emptier", async (days) => {
    const battery = { energyKwh: 200, powerKw: 30, initialSoc: 0.9 };
    const site = { series: { load: evening(60, days) } };
    const { run } = await planned({ ...site, storage: [battery] }, {});
    for (const name of ["rule", "mpc", "optimal"]) expect(run(name).cost).toBeGreaterThan(run("static").cost - 1e-6);
    const { plan } = await planned({ ...site, batteryOptions: [{ ...battery, cost: 100 }] }, {});
    expect(plan.alternatives[0].battery).toBe("none");
    expect(plan.alternatives[1].recommended.totalCost).toBeGreaterThan(plan.recommended.totalCost);
  });
});

describe("a site that exports", () => {
  const keys = { series: { load: series(48, () => 0), pv: sun(200, 2) }, tariff: { energy: 1, exportPrice: 0.1 } };

  test("leads with its spill, and is not firm if it depends on curtailment", async () => {
    const { plan, run, texts } = await planned({ ...keys, limits: { ...DEFAULTS, thermal: false } });
    const spilledKwh = (365 / 2) * keys.series.pv.reduce((total, kw) => total + Math.max(0, kw - 100), 0);
    expect(run("rule").spilledKwh).toBeCloseTo(spilledKwh, 3);
    expect(run("rule").firm).toMatchObject({ outage: "curtailment of renewables", holds: false, peakKw: 200 });
    expect([plan.recommended, texts[0]]).toEqual([null, expect.stringContaining("are spilled")]);
    expect((await planned({ ...keys, limits: { peakLoading: 1 } })).answer).toContain("spilling 34% of the renewables");
  });

  test("is offered a size that is firm even when export is forbidden", async () => {
    const { plan, texts } = await planned({
      ...keys,
      tariff: { energy: 1, export: "forbidden" },
      candidates: undefined,
    });
    expect(plan.recommended.kva).toBeGreaterThanOrEqual(160);
    expect(texts.join()).toContain("export peak of 200 kW");
  });

  test("has no size that overheats by its controller's choice", async () => {
    const site = fc.record({
      days: fc.integer({ min: 1, max: 21 }),
      peakKw: fc.integer({ min: 200, max: 900 }),
      ambientC: fc.integer({ min: 10, max: 45 }),
      cooling: fc.constantFrom("distribution", "ONAN", "dry"),
      ageingYearsPerYear: fc.constantFrom(0.3, 1, 2),
    });
    await fc.assert(
      fc.asyncProperty(site, async ({ days, peakKw, ambientC, cooling, ageingYearsPerYear }) => {
        const { plan } = await planSmall(
          {
            ...keys,
            series: { load: series(24 * days, () => 0), pv: sun(peakKw, days) },
            ambientC,
            candidates: [100, 160, 200, 250, 400].map((kva) => ({ kva, cooling })),
            limits: { thermal: { ageingYearsPerYear } },
          },
          { controllers: ["rule"] },
        );
        expect(plan.candidates.flatMap(({ results }) => results.rule.reasons)).toEqual([]);
      }),
      { numRuns: 25 },
    );
  });
});

test("when no size lasts, the course that lasts longest is costed and proposed", async () => {
  const { plan, answer } = await planned({
    series: { load: series(48, () => 80) },
    tariff: { energy: 0.001 },
    finance: { discountRate: 0.1, years: 20, residualShare: 0 },
    candidates: [installed(100), unit(125, 20_000)],
    growth: { loadPerYear: 0.05, upgradeCost: 30_000 },
    limits: { peakLoading: 1 },
  });
  // 80 × 1.05⁵ = 102 kW in year 6, and 80 × 1.05¹⁰ = 130 kW in year 11.
  expect(answer).toContain("as-is (100 kVA), and an upgrade to 125 kVA in year 6, which lasts to year 10");
  let energy = 0;
  for (let year = 1; year <= 10; year++) energy += (700.8 * 1.05 ** (year - 1)) / 1.1 ** year;
  expect(plan.lifetime.paths.map(({ netPresentCost }) => netPresentCost)).toEqual([
    expect.closeTo(50_000 / 1.1 ** 5 - 15_000 / 1.1 ** 10 + energy, 3),
    expect.closeTo(50_000 - 10_000 / 1.1 ** 10 + energy, 3),
  ]);
});

test("a likely breach in a resampled year is a warning", async () => {
  const { plan } = await planSmall({ series: { load: series(48, () => 129) }, risk: { years: 20 } }, QUICK);
  expect(plan.warnings.join()).toMatch(/breaks a limit in \d+% of the resampled years/);
});

describe("when the solver fails", () => {
  afterEach(() => vi.restoreAllMocks());

  test("every size still gets a verdict, from the next simpler controller", async () => {
    vi.spyOn(DispatchSolver.prototype, "solving").mockImplementation(() => {
      throw new SolverError("stopped");
    });
    const { plan, run } = await planned({ ...busySite(2), candidates: [unit(100), unit(200)] }, {});
    expect(plan.recommended.kva).toBe(200);
    expect(run("optimal", 1)).toMatchObject({ fallback: "rule", totalCost: run("rule", 1).totalCost });
    expect(plan.warnings.join()).toContain("The solver failed for `mpc` at 100 kVA");
  });
});
