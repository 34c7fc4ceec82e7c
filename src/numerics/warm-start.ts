import type { Block, LinearProgram } from "./linear-program.js";
import type { Basis } from "./lp-solver.js";

const AT_LOWER = 0;
const BASIC = 1;

/** Every row basic and every variable at its lower bound: always a valid start. */
function slackBasis(lp: LinearProgram): Basis {
  return {
    colStatus: new Int32Array(lp.cost.length).fill(AT_LOWER),
    rowStatus: new Int32Array(lp.rowLower.length).fill(BASIC),
  };
}

function repeatBlocks(from: readonly Block[], statuses: Int32Array, onto: readonly Block[], target: Int32Array): void {
  from.forEach(({ first, count }, b) => {
    const period = statuses.subarray(first, first + count);
    for (let t = 0; t + count <= onto[b].count; t += count) target.set(period, onto[b].first + t);
  });
}

/**
 * A warm start for a long program from the optimal basis of a short one with the same blocks, repeated period after
 * period. Rows look only backwards in time, so the repeats form a block triangular matrix, which is a valid basis as
 * long as no single variable or row outside the blocks is binding in the short program.
 */
export function repeatedBasis(short: LinearProgram, basis: Basis, long: LinearProgram): Basis {
  const start = slackBasis(long);
  repeatBlocks(short.variableBlocks, basis.colStatus, long.variableBlocks, start.colStatus);
  repeatBlocks(short.rowBlocks, basis.rowStatus, long.rowBlocks, start.rowStatus);
  return start;
}

/** A variable whose value an equality row fixes. */
export interface DefinedVariable {
  readonly variable: number;
  readonly row: number;
}

/** A warm start for a program with more variables and rows than `basis`. Each row of `defined` fixes its variable. */
export function extendedBasis(basis: Basis, lp: LinearProgram, defined: readonly DefinedVariable[]): Basis {
  const start = slackBasis(lp);
  start.colStatus.set(basis.colStatus);
  start.rowStatus.set(basis.rowStatus);
  for (const { variable, row } of defined) {
    start.colStatus[variable] = BASIC;
    start.rowStatus[row] = AT_LOWER;
  }
  return start;
}
