/** The result of a linear fit. */
export interface LinearFit {
  readonly solution: Float64Array;
  /** The sum of the squared residuals. */
  readonly squares: number;
  /** The variance of entry `k` of the solution, for unit noise on the target. */
  variance(k: number): number;
  /** The diagonal of the hat matrix. */
  leverages(): Float64Array;
}

/** Relative length below which a column counts as linearly dependent on earlier ones. */
const DEPENDENT = 1e-12;

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/**
 * The factor R of the QR factorisation, by modified Gram-Schmidt, as columns. A linearly dependent column
 * gets a zero on the diagonal. The columns of Q are added to `basis`.
 */
export function triangularFactor(columns: readonly Float64Array[], basis: Float64Array[] = []): Float64Array[] {
  return columns.map((column, k) => {
    const rest = column.slice();
    const r = new Float64Array(columns.length);
    for (let j = 0; j < k; j++) {
      const unit = basis[j];
      const projection = dot(unit, rest);
      for (let i = 0; i < rest.length; i++) rest[i] -= projection * unit[i];
      r[j] = projection;
    }
    const length = Math.sqrt(dot(rest, rest));
    r[k] = length > DEPENDENT * Math.sqrt(dot(column, column)) ? length : 0;
    for (let i = 0, unit = r[k] && 1 / length; i < rest.length; i++) rest[i] *= unit;
    basis.push(rest);
    return r;
  });
}

/** Solves R·x = `values` in place. */
export function backSubstitute(r: readonly Float64Array[], values: Float64Array): Float64Array {
  for (let k = values.length - 1; k >= 0; k--) {
    values[k] = r[k][k] && values[k] / r[k][k];
    for (let j = 0; j < k; j++) values[j] -= r[k][j] * values[k];
  }
  return values;
}

/** A fit of one target, with the statistics that all targets share. */
export type LeastSquaresSolver = Pick<LinearFit, "variance" | "leverages"> &
  ((target: Float64Array) => { solution: Float64Array; residual: Float64Array });

/** Entry `k` of the diagonal of (RᵀR)⁻¹. */
export function varianceOf(r: readonly Float64Array[], n: number, k: number): number {
  const row = new Float64Array(n);
  for (let j = k; j < n; j++) row[j] = r[j][j] && ((j === k ? 1 : 0) - dot(row, r[j])) / r[j][j];
  return r[k][k] ? dot(row, row) : Infinity;
}

function leveragesOf(basis: readonly Float64Array[], rows: number): Float64Array {
  const leverages = new Float64Array(rows);
  for (const unit of basis) for (let i = 0; i < rows; i++) leverages[i] += unit[i] * unit[i];
  return leverages;
}

/** Least squares for many targets on the same `columns`, which are factorised once. */
export function leastSquaresSolver(columns: readonly Float64Array[]): LeastSquaresSolver {
  const basis: Float64Array[] = [];
  const r = triangularFactor(columns, basis);
  const solve = (target: Float64Array): ReturnType<LeastSquaresSolver> => {
    const residual = target.slice();
    const projections = Float64Array.from(basis, (unit) => {
      const projection = dot(unit, residual);
      for (let i = 0; i < residual.length; i++) residual[i] -= projection * unit[i];
      return projection;
    });
    return { solution: backSubstitute(r, projections), residual };
  };
  return Object.assign(solve, {
    variance: (k: number) => varianceOf(r, columns.length, k),
    leverages: () => leveragesOf(basis, columns[0]?.length ?? 0),
  });
}

/** The linear least-squares coefficients of `columns` for `target`. A linearly dependent column gets zero. */
export function leastSquares(columns: readonly Float64Array[], target: Float64Array): LinearFit {
  const n = columns.length;
  const basis: Float64Array[] = [];
  const r = triangularFactor([...columns, target], basis);
  const solution = backSubstitute(r, r[n].slice(0, n));
  return {
    solution,
    squares: r[n][n] ** 2,
    variance: (k) => varianceOf(r, n, k),
    leverages: () => leveragesOf(basis.slice(0, n), target.length),
  };
}
