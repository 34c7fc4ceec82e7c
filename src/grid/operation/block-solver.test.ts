import { expect, test } from "vitest";
import { dot } from "../../numerics/least-squares.js";
import { LinearProgram } from "../../numerics/linear-program.js";
import { LpSolver, loadHighs } from "../../numerics/lp-solver.js";
import { seededRandom } from "../../numerics/random.js";
import { BlockSolver } from "./block-solver.js";

test("interleaved blocks give HiGHS's optimum and duals, also when some are known", async () => {
  const whole = new LpSolver(await loadHighs());
  const solver = new BlockSolver(whole);
  const [random, lp] = [seededRandom(1), new LinearProgram()];
  for (let c = 0; c < 400; c++) lp.addVariable(0, 1, 1 + random.uniform());
  for (let r = 0; r < 40; r++)
    lp.addRow(
      Array.from({ length: 80 }, (_, n) => [5 * n + (r % 5), random.uniform()]),
      10,
      Infinity,
    );
  for (const need of [10, 12]) {
    lp.rowLower[0] = need;
    const [exact, { values, duals }] = [whole.solve(lp), solver.solve(lp)];
    expect(dot(lp.cost, values)).toBeCloseTo(exact.objective, 6);
    for (const [r, dual] of exact.duals.entries()) expect(duals[r]).toBeCloseTo(dual, 6);
  }
  whole.dispose();
});
