import fc from "fast-check";
import { expect, test } from "vitest";
import { LinearProgram } from "../../numerics/linear-program.js";
import { LpSolver, loadHighs } from "../../numerics/lp-solver.js";
import { StorageDispatch } from "./storage-dispatch.js";

const battery = { powerMw: 2, usableMwh: 5, storedPerMw: 0.9, drawnPerMw: 1 / 0.85, boundary: { mwh: 2 }, first: 0 };

function byLinearProgram(solver, { buy, sell, range }) {
  const lp = new LinearProgram();
  let before;
  buy.forEach((price, t) => {
    const [charge, discharge] = [lp.addVariable(0, 2, price), lp.addVariable(0, 2, -sell[t])];
    const stored = t === buy.length - 1 ? lp.addVariable(2, 2, 0) : lp.addVariable(0, 5, 0);
    const balance = [[stored, 1], [charge, -0.9], [discharge, 1 / 0.85], ...(t > 0 ? [[before, -1]] : [])];
    lp.addRow(balance, t > 0 ? 0 : 2, t > 0 ? 0 : 2);
    lp.upper[charge] = Math.max(0, -range.least[t]);
    lp.upper[discharge] = Math.max(0, range.most[t]);
    lp.addRow(
      [
        [discharge, 1],
        [charge, -1],
      ],
      range.least[t],
      range.most[t],
    );
    before = stored;
  });
  return solver.solve(lp).objective;
}

test("dynamic programming equals the linear program, and its schedule keeps the storage equations", async () => {
  const solver = new LpSolver(await loadHighs());
  const step = fc.tuple(
    fc.integer({ min: 1, max: 9 }),
    fc.constantFrom([-2, 2], [-2, 2], [-2, 2], [0.5, 2], [-2, -1], [-0.25, 1]),
  );
  let feasible = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 4, maxLength: 30 }), (steps) => {
      const buy = Float64Array.from(steps, ([price]) => price);
      const [least, most] = [0, 1].map((end) => Float32Array.from(steps, ([, bounds]) => bounds[end]));
      const problem = { ...battery, buy, sell: buy.map((it) => it - 0.5), range: { least, most }, end: steps.length };
      const dispatch = new StorageDispatch();
      const cost = dispatch.solve(problem);
      if (cost === Infinity) return;
      feasible++;
      expect(cost).toBeCloseTo(byLinearProgram(solver, problem), 5);
      const [mw, stored] = [new Float64Array(steps.length), new Float64Array(steps.length + 1)];
      dispatch.trace(problem, mw, stored);
      expect(mw.reduce((total, p, t) => total - p * (p > 0 ? problem.sell[t] : buy[t]), 0)).toBeCloseTo(cost, 5);
      expect(
        mw.every((p, t) => p > least[t] - 1e-6 && p < most[t] + 1e-6 && stored[t] > -1e-6 && stored[t] < 5 + 1e-6),
      ).toBe(true);
    }),
    { seed: 3, numRuns: 60 },
  );
  solver.dispose();
  expect(feasible).toBeGreaterThan(30);
});

test("only the relaxation wastes energy at a negative price", () => {
  const buy = new Float64Array(1).fill(-10);
  const costs = [false, true].map((relaxed) =>
    new StorageDispatch().solve({ ...battery, buy, sell: buy, end: 1, relaxed }),
  );
  expect(costs[0]).toBeCloseTo(0, 9);
  // It charges for a share s of the step and discharges for the rest, with 0.9 s = (1 − s) / 0.85.
  const share = 1 / (1 + 0.9 * 0.85);
  expect(costs[1]).toBeCloseTo(-20 * (2 * share - 1), 9);
});

/** The relaxation as a linear program: a step is shared between charging and discharging. */
function byTimeSharing(solver, { buy, sell, boundary }) {
  const lp = new LinearProgram();
  const { mwh, worth = 0 } = boundary;
  const energy = (cost) => lp.addVariable(mwh ?? 0, mwh ?? 5, cost);
  let before = energy(worth);
  buy.forEach((price, t) => {
    const [charge, discharge] = [lp.addVariable(0, 2, price), lp.addVariable(0, 2, -sell[t])];
    const stored = t === buy.length - 1 ? energy(-worth) : lp.addVariable(0, 5, 0);
    lp.addRow(
      [
        [stored, 1],
        [before, -1],
        [charge, -0.9],
        [discharge, 1 / 0.85],
      ],
      0,
      0,
    );
    lp.addRow(
      [
        [charge, 1],
        [discharge, 1],
      ],
      0,
      2,
    );
    before = stored;
  });
  return solver.solve(lp).objective;
}

test("the relaxation equals its linear program and bounds the dispatch, also from an empty or full battery", async () => {
  const solver = new LpSolver(await loadHighs());
  // A negative spread arises where a limit's price rewards the Mvar that come with the MW.
  const step = fc.tuple(fc.integer({ min: -9, max: 9 }), fc.constantFrom(0.5, 0, -2));
  const boundary = fc.constantFrom({ mwh: 0 }, { mwh: 2 }, { mwh: 5 }, { worth: 0 }, { worth: 4 });
  const dispatch = new StorageDispatch();
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 12 }), boundary, (steps, boundary) => {
      const buy = Float64Array.from(steps, ([price]) => price);
      const sell = Float64Array.from(steps, ([price, spread]) => price - spread);
      const problem = { ...battery, buy, sell, boundary, end: steps.length };
      const bound = dispatch.solve({ ...problem, relaxed: true });
      expect(bound).toBeLessThanOrEqual(dispatch.solve(problem) + 1e-9);
      expect(bound).toBeCloseTo(byTimeSharing(solver, problem), 5);
    }),
    { seed: 4, numRuns: 40 },
  );
  solver.dispose();
});
