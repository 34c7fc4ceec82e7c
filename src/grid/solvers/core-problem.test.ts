import { expect, test } from "vitest";
import { LinearProgram } from "../../numerics/linear-program.js";
import { LpSolver, loadHighs } from "../../numerics/lp-solver.js";
import { seededRandom } from "../../numerics/random.js";
import { solveOnCore } from "./core-problem.js";

test("the core of a multiple-choice knapsack has the whole program's optimum, and its bound holds", async () => {
  const highs = await loadHighs();
  const whole = new LpSolver(highs, { mip_rel_gap: 1e-6 });
  for (let seed = 0; seed < 2; seed++) {
    const [random, lp] = [seededRandom(seed), new LinearProgram()];
    const cost = Array.from({ length: 300 }, () => 1 + random.uniform());
    lp.addVariables(300, { upper: 1, cost, integer: true });
    const entries = (first, count, factor) => Array.from({ length: count }, (_, n) => [first + n, factor(first + n)]);
    for (let site = 0; site < 5; site++)
      lp.addRow(
        entries(60 * site, 60, () => 1),
        1,
        1,
      );
    for (let row = 0; row < 2; row++)
      lp.addRow(
        entries(0, 300, (c) => cost[c] * random.uniform()),
        6,
        Infinity,
      );
    const [{ objective }, core] = [whole.solve(lp), solveOnCore(highs, lp, { gap: 1e-4 })];
    expect(core.objective / objective).toBeCloseTo(1, 3);
    expect(core.bound).toBeLessThanOrEqual(objective + 1e-9);
  }
  whole.dispose();
});
