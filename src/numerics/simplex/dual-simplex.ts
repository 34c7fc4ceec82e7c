import type { LinearProgram } from "../linear-program.js";
import type { Basis } from "../lp-solver.js";
import { BasisInverse } from "./basis-inverse.js";
import { BasisFactoriser } from "./factoriser.js";
import { LEAST_PIVOT, PivotRow } from "./pivot-row.js";
import { IndexedHeap } from "./queues.js";
import { SparseVector } from "./sparse-vector.js";
import { AT_LOWER, AT_UPPER, BASIC, type Capacity, FAR, FIXED, StandardForm, TOLERANCE } from "./standard-form.js";

/** The basis is factorised afresh once sparse solves have visited this many entries for each variable and row. */
const WORK_PER_FACTORISATION = 8;
const MAX_FACTORISATIONS = 100;
/** It gives up after this many factorisations between which a pivot visited over `DENSE_WORK` entries on average. */
const MAX_DENSE_ROUNDS = 3;
const DENSE_WORK = 5000;
/** The pivot as FTRAN and as BTRAN find it may differ by this share, or the factors have lost their accuracy. */
const PIVOT_AGREEMENT = 1e-6;

export interface SimplexSolution {
  readonly objective: number;
  readonly values: Float64Array;
  readonly basis: Basis;
  readonly reducedCosts?: Float64Array;
  /** The multiplier of each row. It comes with the reduced costs. */
  readonly duals?: Float64Array;
}

/** The method's state, in arrays of a fixed capacity. */
class Tableau {
  readonly form: StandardForm;
  readonly reduced: Float64Array;
  /** By row: the basic variable, its value and its Devex weight. */
  private readonly head: Int32Array;
  private readonly x: Float64Array;
  private readonly weights: Float64Array;
  /** The rows outside their bounds, by a merit that may have fallen since. */
  private readonly infeasible: IndexedHeap;
  private readonly inverse: BasisInverse;
  private readonly factoriser: BasisFactoriser;
  private readonly pivotRow: PivotRow;
  private readonly vector: SparseVector;
  readonly duals: Float64Array;

  constructor(readonly capacity: Capacity) {
    const { rows, columns } = capacity;
    this.form = new StandardForm(capacity);
    this.reduced = new Float64Array(columns + rows);
    this.head = new Int32Array(rows);
    this.x = new Float64Array(rows);
    this.weights = new Float64Array(rows);
    this.infeasible = new IndexedHeap(rows);
    this.inverse = new BasisInverse(rows);
    this.factoriser = new BasisFactoriser(this.form, this.inverse, this.head);
    this.pivotRow = new PivotRow(this.form, this.reduced);
    this.vector = new SparseVector(rows);
    this.duals = new Float64Array(rows);
  }

  /** Pivots until a basis is primal and dual feasible, by values that are computed afresh. */
  optimise(factorisations: number): "optimal" | "infeasible" | "interrupted" | "dense" | "failed" {
    const { form, inverse } = this;
    for (let round = 0, dense = 0; round < factorisations; round++) {
      this.factoriser.factorise();
      this.weights.fill(1, 0, form.m);
      const isAccurate = this.recompute();
      let row = this.leavingRow();
      if (row < 0) return isAccurate ? "optimal" : "failed";
      const before = inverse.work;
      const budget = before + WORK_PER_FACTORISATION * (form.n + form.m);
      let pivots = 0;
      for (; row >= 0 && inverse.work < budget; row = this.leavingRow(), pivots++) {
        const outcome = this.pivot(row);
        if (outcome === "pivoted") continue;
        // Only fresh factors are trusted to show that no pivot exists.
        if (pivots === 0) return outcome;
        break;
      }
      if (row < 0 && this.recompute() && this.leavingRow() < 0) return "optimal";
      if (inverse.work - before > DENSE_WORK * pivots && ++dense === MAX_DENSE_ROUNDS) return "dense";
    }
    return "interrupted";
  }

  /** The present point, if it meets the program's own rows and rests on no stand-in bound. */
  solution(): SimplexSolution | undefined {
    const { form, head, x } = this;
    const { n, m, cost } = form;
    const values = new Float64Array(n + m);
    for (let j = 0; j < n + m; j++) values[j] = form.boundOf(j);
    for (let i = 0; i < m; i++) values[head[i]] = x[i];
    const objective = objectiveAt(cost, values);
    if (!Number.isFinite(objective) || !meetsRows(form, values)) return undefined;
    return { objective, values: values.subarray(0, n), basis: form.basis() };
  }

  /** Computes the dual and then the primal solution of the basis. Returns whether the dual one is accurate. */
  private recompute(): boolean {
    const { form, head, duals, x, inverse } = this;
    for (let i = 0; i < form.m; i++) duals[i] = form.cost[head[i]];
    inverse.solveTransposedDense(duals);
    const areSlacksAccurate = this.priceSlacks();
    const areColumnsAccurate = this.priceColumns();
    inverse.solveDense(x);
    this.listInfeasible();
    return areSlacksAccurate && areColumnsAccurate;
  }

  /** Starts the right-hand side `x` from the nonbasic slacks. */
  private priceSlacks(): boolean {
    const { form, duals, x } = this;
    const { n, m, status } = form;
    let isAccurate = true;
    for (let i = 0; i < m; i++) {
      x[i] = 0;
      if (status[n + i] !== BASIC) x[i] = -this.place(n + i, -duals[i]);
      else if (!(Math.abs(duals[i]) <= TOLERANCE)) isAccurate = false;
    }
    return isAccurate;
  }

  /** Takes the nonbasic columns from the right-hand side `x`. */
  private priceColumns(): boolean {
    const { duals, x, reduced } = this;
    const { n, status, cost, starts, rows, values } = this.form;
    let isAccurate = true;
    for (let j = 0; j < n; j++) {
      const end = starts[j + 1];
      let slope = cost[j];
      for (let e = starts[j]; e < end; e++) slope -= values[e] * duals[rows[e]];
      if (status[j] === BASIC) {
        reduced[j] = 0;
        if (!(Math.abs(slope) <= TOLERANCE)) isAccurate = false;
        continue;
      }
      const value = this.place(j, slope);
      if (value !== 0) for (let e = starts[j]; e < end; e++) x[rows[e]] -= value * values[e];
    }
    return isAccurate;
  }

  /** Puts a nonbasic variable at the bound that its reduced cost calls for, and returns that bound. */
  private place(j: number, reducedCost: number): number {
    const { status, lower, upper } = this.form;
    this.reduced[j] = reducedCost;
    if (status[j] === FIXED) return lower[j];
    const isAtUpper =
      Math.abs(reducedCost) > TOLERANCE
        ? reducedCost < 0
        : upper[j] < FAR && (status[j] === AT_UPPER || lower[j] === -FAR);
    status[j] = isAtUpper ? AT_UPPER : AT_LOWER;
    return isAtUpper ? upper[j] : lower[j];
  }

  /** The squared violation of its bounds by the variable of row `i`, over its weight; 0 within the tolerance. */
  private merit(i: number): number {
    const j = this.head[i];
    const below = this.form.lower[j] - this.x[i];
    const excess = below > 0 ? below : this.x[i] - this.form.upper[j];
    return excess > TOLERANCE ? (excess * excess) / this.weights[i] : 0;
  }

  private offer(i: number): void {
    const merit = this.merit(i);
    if (merit > 0) this.infeasible.raise(i, merit);
  }

  private listInfeasible(): void {
    this.infeasible.clear();
    for (let i = 0; i < this.form.m; i++) this.offer(i);
  }

  /** The row of the highest merit; −1 if all are feasible. */
  private leavingRow(): number {
    const { infeasible } = this;
    while (infeasible.size > 0) {
      const row = infeasible.top;
      if (this.merit(row) >= infeasible.topKey) return row;
      infeasible.pop();
      this.offer(row);
    }
    return -1;
  }

  /** Takes the variable of `row` to the bound that it violates. It fails if the pivot is inaccurate. */
  private pivot(row: number): "pivoted" | "infeasible" | "failed" {
    const { form, head, x, vector, inverse, pivotRow } = this;
    const leaving = head[row];
    const sign = x[row] > form.upper[leaving] ? 1 : -1;
    const bound = sign > 0 ? form.upper[leaving] : form.lower[leaving];
    vector.clear();
    inverse.solveTransposed(row, vector);
    pivotRow.price(vector, sign);
    // The steepest-edge weight of this row comes free, and the Devex update spreads it.
    this.weights[row] = vector.squaredNorm();
    vector.clear();
    const entering = pivotRow.entering(sign * (x[row] - bound), vector);
    if (entering < 0) return "infeasible";
    if (vector.count > 0) {
      inverse.solve(vector);
      this.move(1, 0);
      vector.clear();
    }

    form.addColumn(vector, entering, 1);
    inverse.solve(vector);
    const pivot = vector.values[row];
    const disagreement = Math.abs(sign * pivot - pivotRow.alpha.values[entering]);
    if (!(disagreement <= PIVOT_AGREEMENT * Math.abs(pivot) && Math.abs(pivot) > LEAST_PIVOT / 2)) return "failed";
    this.reduced[leaving] = -sign * pivotRow.step(entering);
    const step = (x[row] - bound) / pivot;
    const weight = this.weights[row] / (pivot * pivot);
    this.move(step, weight);
    inverse.replace(row, vector);
    head[row] = entering;
    x[row] = form.boundOf(entering) + step;
    this.weights[row] = Math.max(1, weight);
    form.status[entering] = BASIC;
    form.status[leaving] = form.nonbasic(leaving, -sign);
    this.offer(row);
    return "pivoted";
  }

  /** x ← x − step × `vector`, with the Devex update for an entering variable of the given `weight`. */
  private move(step: number, weight: number): void {
    const { x, weights } = this;
    const { values, indices, count } = this.vector;
    for (let k = 0; k < count; k++) {
      const i = indices[k];
      x[i] -= step * values[i];
      const least = weight * values[i] * values[i];
      if (least > weights[i]) weights[i] = least;
      this.offer(i);
    }
  }
}

/** NaN if a value lies at a stand-in bound. */
function objectiveAt(cost: Float64Array, values: Float64Array): number {
  let objective = 0;
  for (let j = 0; j < values.length; j++) objective += Math.abs(values[j]) < FAR ? cost[j] * values[j] : Number.NaN;
  return objective;
}

function meetsRows({ n, m, byRow: { starts, columns, factors } }: StandardForm, values: Float64Array): boolean {
  for (let i = 0; i < m; i++) {
    let residual = values[n + i];
    for (let e = starts[i], end = starts[i + 1]; e < end; e++) residual += factors[e] * values[columns[e]];
    if (Math.abs(residual) > TOLERANCE) return false;
  }
  return true;
}

/**
 * The bounded dual simplex method with bound flipping and Devex pricing, for sparse programs that start from a good
 * basis. Every step of a pivot is hypersparse: its cost follows the entries that change, not the size of the program.
 * It keeps its memory from one solve to the next, and nothing else.
 */
export class DualSimplex {
  /** The basis that the last solve had reached, if it gave up on a program that is too dense or takes too many pivots. */
  unfinished?: Basis;
  /** Whether the last solve showed that no solution lies within the stand-in bounds, as opposed to giving up. */
  isInfeasible = false;
  /** Whether the last solve only ran out of factorisations, so that another can go on from `unfinished`. */
  isInterrupted = false;
  private tableau = new Tableau({ rows: 0, columns: 0, entries: 0 });

  /** An optimum whose rows, bounds and reduced costs have been checked; undefined if it finds none. Integers are relaxed. */
  solve(
    lp: LinearProgram,
    start?: Basis,
    withReducedCosts = false,
    factorisations = MAX_FACTORISATIONS,
  ): SimplexSolution | undefined {
    const tableau = this.fit(lp.rowLower.length, lp.cost.length, lp.matrix.columns.length);
    const outcome = tableau.form.load(lp, start) ? tableau.optimise(factorisations) : "infeasible";
    this.isInfeasible = outcome === "infeasible";
    this.isInterrupted = outcome === "interrupted";
    this.unfinished = this.isInterrupted || outcome === "dense" ? tableau.form.basis() : undefined;
    const solution = outcome === "optimal" ? tableau.solution() : undefined;
    if (!solution || !withReducedCosts) return solution;
    const duals = tableau.duals.slice(0, lp.rowLower.length);
    return { ...solution, reducedCosts: tableau.reduced.slice(0, lp.cost.length), duals };
  }

  private fit(rows: number, columns: number, entries: number): Tableau {
    const { capacity } = this.tableau;
    const room = (needed: number, held: number): number => Math.max(held, Math.ceil(1.25 * needed));
    if (rows > capacity.rows || columns > capacity.columns || entries > capacity.entries) {
      this.tableau = new Tableau({
        rows: room(rows, capacity.rows),
        columns: room(columns, capacity.columns),
        entries: room(entries, capacity.entries),
      });
    }
    return this.tableau;
  }
}
