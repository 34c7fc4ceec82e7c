import { backSubstitute, dot, type LeastSquaresSolver, varianceOf } from "./least-squares.js";

// Least squares by the Cholesky factor R of JᵀJ. It takes a fraction of the time of Gram-Schmidt but squares the
// condition number, so it suits problems that pseudo-measurements keep well posed, such as state estimation.

/** A column is linearly dependent on earlier ones when they leave less than this share of its squared length. */
const DEPENDENT = 1e-14;

/** JᵀJ on and above its diagonal, as columns. Blocks of two by four entries share their loads. */
function gramMatrix(columns: readonly Float64Array[]): Float64Array[] {
  const n = columns.length;
  const gram = Array.from({ length: n + 1 }, () => new Float64Array(n + 3));
  const at = (k: number): Float64Array => columns[Math.min(k, n - 1)];
  for (let k = 0; k < n; k += 2) {
    for (let j = 0; j <= k; j += 4) {
      const [x, y, a, b, c, d] = [at(k), at(k + 1), at(j), at(j + 1), at(j + 2), at(j + 3)];
      let [xa, xb, xc, xd, ya, yb, yc, yd] = [0, 0, 0, 0, 0, 0, 0, 0];
      for (let i = 0; i < x.length; i++) {
        xa += x[i] * a[i];
        xb += x[i] * b[i];
        xc += x[i] * c[i];
        xd += x[i] * d[i];
        ya += y[i] * a[i];
        yb += y[i] * b[i];
        yc += y[i] * c[i];
        yd += y[i] * d[i];
      }
      gram[k].set([xa, xb, xc, xd], j);
      gram[k + 1].set([ya, yb, yc, yd], j);
    }
  }
  return gram.slice(0, n);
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
    const products = Float64Array.from(columns, (column) => dot(column, target));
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
