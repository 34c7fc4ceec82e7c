import { expect, test } from "vitest";
import { addStorage } from "../../equipment/storage.js";
import { LinearProgram } from "../linear-program.js";
import { LpSolver, loadHighs } from "../lp-solver.js";
import { seededRandom } from "../random.js";
import { branchAndBound } from "./branch-and-bound.js";
import { DualSimplex } from "./dual-simplex.js";

/** Small whole numbers make it degenerate. Some are infeasible or unbounded. */
function randomProgram(random, n, m) {
  const whole = (from, to) => from + Math.floor((to - from + 1) * random.uniform());
  const lp = new LinearProgram();
  const point = Array.from({ length: n }, () => whole(0, 4));
  const slack = () => (whole(0, 9) === 0 ? Infinity : whole(0, 2));
  for (const value of point) lp.addVariable(value - slack(), value + slack(), whole(-3, 3));
  for (let i = 0; i < m; i++) {
    const entries = [...point.keys()].filter(() => whole(0, 4) === 0).map((j) => [j, whole(-4, 4) / 2]);
    const activity = entries.reduce((total, [j, factor]) => total + factor * point[j], whole(0, 40) === 0 ? 9 : 0);
    lp.addRow(entries, activity - slack(), activity + slack());
  }
  return lp;
}

test("it finds HiGHS's optimum from any basis, even a singular one, and claims none where there is none", async () => {
  const [highs, simplex, random] = [new LpSolver(await loadHighs()), new DualSimplex(), seededRandom(3)];
  const counts = { optimal: 0, solved: 0, without: 0 };
  let basis;
  for (let run = 0; run < 300; run++) {
    const lp = randomProgram(random, 30, 20);
    const expected = highs.solve(lp);
    const found = simplex.solve(lp, run % 3 ? basis : undefined);
    counts[expected.status === "optimal" ? "optimal" : "without"]++;
    if (simplex.isInfeasible) expect(expected.status).toBe("infeasible");
    if (!found) continue;
    counts.solved++;
    expect(expected.status).toBe("optimal");
    expect(found.objective).toBeCloseTo(expected.objective, 6);
    expect(highs.solve(lp, found.basis).objective).toBeCloseTo(found.objective, 6);
    basis = found.basis;
  }
  highs.dispose();
  expect(counts.without).toBeGreaterThan(10);
  expect(counts.solved).toBeGreaterThan(0.95 * counts.optimal);
});

test("branch and bound finds HiGHS's integer optimum, respects a cutoff and leaves the bounds as they were", async () => {
  const [highs, simplex, random] = [
    new LpSolver(await loadHighs(), { mip_rel_gap: 0 }),
    new DualSimplex(),
    seededRandom(4),
  ];
  const limits = { maxNodes: 5000, relativeGap: 0 };
  let branched = 0;
  for (let run = 0; run < 40; run++) {
    const lp = randomProgram(random, 16, 12);
    lp.integers.push(...[...lp.cost.keys()].filter((j) => Number.isFinite(lp.upper[j] - lp.lower[j])));
    const [expected, bounds] = [highs.solve(lp), [lp.lower.slice(), lp.upper.slice()]];
    const { best, isComplete } = branchAndBound(simplex, lp, Infinity, limits);
    expect([lp.lower, lp.upper]).toEqual(bounds);
    expect(Boolean(best)).toBe(expected.status === "optimal");
    if (!best) continue;
    expect(isComplete).toBe(true);
    expect(best.objective).toBeCloseTo(expected.objective, 5);
    expect(branchAndBound(simplex, lp, best.objective - 1e-6, limits)).toEqual({ isComplete: true });
    if (!branchAndBound(simplex, lp, Infinity, { ...limits, maxNodes: 1 }).isComplete) branched++;
  }
  highs.dispose();
  expect(branched).toBeGreaterThan(10);
});

test("an infeasible node is pruned, but one on which the simplex gives up is not", () => {
  const lp = new LinearProgram();
  const x = lp.addVariables(1, { upper: 1, cost: -1, integer: true });
  lp.addRows(1, [{ block: x, factor: 1 }], { upper: 0.25 });
  const [simplex, limits] = [new DualSimplex(), { maxNodes: 10, relativeGap: 0 }];
  expect(branchAndBound(simplex, lp, Infinity, limits).isComplete).toBe(true);
  const givingUp = { isInfeasible: false, solve: (node, start) => (start ? undefined : simplex.solve(node)) };
  expect(branchAndBound(givingUp, lp, Infinity, limits).isComplete).toBe(false);
});

/** Two stores and a ramping generator under one peak, whose dense column leaves a large nucleus to factorise. */
function staircase(random, steps) {
  const lp = new LinearProgram();
  const series = (scale) => Float64Array.from({ length: steps }, () => Math.round(scale * random.uniform()));
  const hours = new Float64Array(steps).fill(1);
  const stores = [0.9, 0.8].map((chargeEfficiency) =>
    addStorage(
      lp,
      { energyKwh: 40, powerKw: 9, chargeEfficiency, dischargeEfficiency: 1, minSoc: 0, maxSoc: 1 },
      hours,
      20,
    ),
  );
  const output = { block: lp.addVariables(steps, { upper: 12, cost: 2.5 }), factor: 1 };
  lp.addRows(steps, [output, { ...output, factor: -1, lag: 1 }], { lower: -3, upper: 3 });
  const grid = lp.addVariables(steps, { cost: series(4) });
  const load = series(50);
  lp.addRows(steps, [output, { block: grid, factor: 1 }, ...stores.flatMap(({ power }) => power)], { lower: load });
  const peak = lp.addVariable(0, Infinity, steps / 4);
  for (let t = 0; t < steps; t++)
    lp.addRow(
      [
        [grid.first + t, 1],
        [peak, -1],
      ],
      -Infinity,
      0,
    );
  return lp;
}

test("it solves long staircase programs as HiGHS does, and its reduced costs have the right signs", async () => {
  const [highs, simplex, random] = [new LpSolver(await loadHighs()), new DualSimplex(), seededRandom(5)];
  let basis;
  for (const steps of [30, 500, 500, 90]) {
    const lp = staircase(random, steps);
    const found = simplex.solve(lp, basis?.rowStatus.length === lp.rowLower.length ? basis : undefined, true);
    expect(found.objective).toBeCloseTo(highs.solve(lp).objective, 5);
    const canImprove = (cost, j) => found.values[j] !== (cost > 0 ? lp.lower : lp.upper)[j] && Math.abs(cost) > 1e-7;
    expect(found.reducedCosts.some(canImprove)).toBe(false);
    basis = found.basis;
  }
  highs.dispose();
});

test("it solves a transportation problem without costs, on which every pivot is dual degenerate", () => {
  const [random, lp] = [seededRandom(7), new LinearProgram()];
  const totals = Array.from({ length: 48 }, () => ({ entries: [], kw: 0 }));
  for (let stay = 0; stay < 30; stay++) {
    const own = { entries: [], kw: 0 };
    for (const total of totals.slice(stay >> 1, (stay >> 1) + 32)) {
      const [entry, kw] = [[lp.addVariable(0, 50, 0), 1], 30 * random.uniform()];
      for (const row of [own, total]) {
        row.entries.push(entry);
        row.kw += kw;
      }
    }
    lp.addRow(own.entries, own.kw, own.kw);
  }
  for (const { entries, kw } of totals) lp.addRow(entries, kw, kw);
  expect(new DualSimplex().solve(lp)?.objective).toBe(0);
});
