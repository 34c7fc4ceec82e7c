import fc from "fast-check";
import { expect, test } from "vitest";
import { LinearProgram } from "./linear-program.js";
import { scratch } from "./scratch.js";

test("scratch vectors keep their values, whatever is made during and after them", () => {
  const lengths = fc.array(fc.integer({ min: 0, max: 300 }), { minLength: 60, maxLength: 120 });
  fc.assert(
    fc.property(lengths, (all) => {
      const made = all.map((length, v) => scratch(length, (i) => scratch(2, () => 1000 * v)[1] + i));
      return made.every((values, v) => values.length === all[v] && values.every((value, i) => value === 1000 * v + i));
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("a cleared program keeps nothing of the last", () => {
  const build = (lp, steps) => {
    const block = lp.addVariables(steps, { cost: steps, lower: -steps, upper: steps, integer: steps > 100 });
    lp.addRows(steps, [{ block, factor: steps }], { lower: 1, upper: steps });
    lp.addRow([[lp.addVariable(0, 1, 2), 3]], 0, steps);
    const { cost, lower, upper, rowLower, rowUpper, matrix, integers, variableBlocks, rowBlocks } = lp;
    return { cost, lower, upper, rowLower, rowUpper, matrix, integers, variableBlocks, rowBlocks };
  };
  const used = new LinearProgram();
  for (const steps of [400, 3, 3, 900, 24]) {
    used.clear();
    expect(build(used, steps)).toEqual(build(new LinearProgram(), steps));
  }
});
