import { backSubstitute, dot, type LeastSquaresSolver, varianceOf } from "./least-squares.js";
import { pooledVector } from "./pool.js";
import { tabulate } from "./vectors.js";

// Least squares by the Cholesky factor R of JᵀJ. It takes a fraction of the time of Gram-Schmidt but squares the
// condition number, so it suits problems that pseudo-measurements keep well posed, such as state estimation.

/** A column is linearly dependent on earlier ones when they leave less than this share of its squared length. */
const DEPENDENT = 1e-14;

/** How many rows of a column remain without its trailing zeros. */
function extentOf(column: Float64Array): number {
  let end = column.length;
  while (end > 0 && column[end - 1] === 0) end--;
  return end;
}

/**
 * JᵀJ on and above its diagonal, as columns. Blocks of two by four entries share their loads. Trailing zeros are
 * skipped, such as those that follow each unknown's own pseudo-measurement.
 */
function gramMatrix(columns: readonly Float64Array[]): Float64Array[] {
  const n = columns.length;
  const gram = Array.from({ length: n + 1 }, () => pooledVector(n + 3));
  const padded = columns.concat(columns.slice(-1), columns.slice(-1), columns.slice(-1));
  const ends = padded.map(extentOf);
  for (let k = 0; k < n; k += 2) {
    const x = padded[k];
    const y = padded[k + 1];
    for (let j = 0; j <= k; j += 4) {
      const a = padded[j];
      const b = padded[j + 1];
      const c = padded[j + 2];
      const d = padded[j + 3];
      const end = Math.min(Math.max(ends[k], ends[k + 1]), Math.max(ends[j], ends[j + 1], ends[j + 2], ends[j + 3]));
      let [xa, xb, xc, xd, ya, yb, yc, yd] = [0, 0, 0, 0, 0, 0, 0, 0];
      for (let i = 0; i < end; i++) {
        const xi = x[i];
        const yi = y[i];
        const ai = a[i];
        const bi = b[i];
        const ci = c[i];
        const di = d[i];
        xa += xi * ai;
        xb += xi * bi;
        xc += xi * ci;
        xd += xi * di;
        ya += yi * ai;
        yb += yi * bi;
        yc += yi * ci;
        yd += yi * di;
      }
      setFour(gram[k], j, xa, xb, xc, xd);
      setFour(gram[k + 1], j, ya, yb, yc, yd);
    }
  }
  return gram.slice(0, n);
}

function setFour(target: Float64Array, at: number, a: number, b: number, c: number, d: number): void {
  target[at] = a;
  target[at + 1] = b;
  target[at + 2] = c;
  target[at + 3] = d;
}

/** `target` less the first `count` columns times their `weights`, in place. */
function subtractColumns(
  target: Float64Array,
  columns: readonly Float64Array[],
  weights: Float64Array,
  count: number,
): Float64Array {
  const column = (j: number): Float64Array => columns[Math.min(j, count - 1)];
  const weight = (j: number): number => (j < count ? weights[j] : 0);
  for (let j = 0; j < count; j += 4) {
    const a = column(j);
    const b = column(j + 1);
    const c = column(j + 2);
    const d = column(j + 3);
    const p = weight(j);
    const q = weight(j + 1);
    const r = weight(j + 2);
    const s = weight(j + 3);
    for (let i = 0; i < target.length; i++) target[i] -= p * a[i] + q * b[i] + (r * c[i] + s * d[i]);
  }
  return target;
}

/** Solves Rᵀ·x = `values` in place, for the first `count` entries. */
function forwardSubstitute(r: readonly Float64Array[], values: Float64Array, count: number): Float64Array {
  for (let j = 0; j < count; j++) {
    const column = r[j];
    let rest = values[j];
    for (let i = 0; i < j; i++) rest -= column[i] * values[i];
    values[j] = column[j] && rest / column[j];
  }
  return values;
}

/** Least squares for many targets on the same `columns`. A linearly dependent column gets zero. */
export function normalEquations(columns: readonly Float64Array[]): LeastSquaresSolver {
  const n = columns.length;
  const r = gramMatrix(columns);
  for (const [k, column] of r.entries()) {
    const squares = column[k];
    forwardSubstitute(r, column, k).fill(0, k);
    const rest = squares - dot(column, column);
    column[k] = rest > DEPENDENT * squares ? Math.sqrt(rest) : 0;
  }
  const solve = (target: Float64Array): ReturnType<LeastSquaresSolver> => {
    const products = tabulate(n, (k) => dot(columns[k], target));
    const solution = backSubstitute(r, forwardSubstitute(r, products, n));
    return { solution, residual: subtractColumns(target.slice(), columns, solution, n) };
  };
  const leverages = (): Float64Array => {
    const [basis, totals] = [[] as Float64Array[], new Float64Array(columns[0].length)];
    for (const [k, column] of columns.entries()) {
      const [unit, scale] = [subtractColumns(column.slice(), basis, r[k], k), r[k][k] && 1 / r[k][k]];
      for (let i = 0; i < unit.length; i++) {
        unit[i] *= scale;
        totals[i] += unit[i] * unit[i];
      }
      basis.push(unit);
    }
    return totals;
  };
  return Object.assign(solve, { variance: (k: number) => varianceOf(r, n, k), leverages });
}
