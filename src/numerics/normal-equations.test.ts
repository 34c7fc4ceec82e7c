import { expect, test } from "vitest";
import { leastSquaresSolver } from "./least-squares.js";
import { normalEquations } from "./normal-equations.js";
import { seededRandom } from "./random.js";

test.each([1, 2, 5, 11])("the normal equations of %i columns of unlike scales agree with Gram-Schmidt", (count) => {
  const random = seededRandom(count);
  const draw = (scale) => Float64Array.from({ length: 30 }, () => scale * random.normal());
  const [columns, target] = [Array.from({ length: count }, (_, k) => draw(10 ** ((k % 5) - 2))), draw(1)];
  const [ours, theirs] = [normalEquations, leastSquaresSolver].map((solverOf) => {
    const solver = solverOf(columns);
    const { solution, residual } = solver(target);
    return [...solution, ...residual, ...solver.leverages(), ...columns.map((_, k) => solver.variance(k))];
  });
  expect(ours).toEqual(theirs.map((it) => expect.closeTo(it, 7)));
});
