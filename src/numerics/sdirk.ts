import { minimumDegree } from "./ordering.js";
import { SparseLu } from "./sparse-lu.js";

/** dx/dt = f(x). Neighbouring states are factorised in pairs. */
export interface StiffEquations {
  readonly size: number;
  derivatives(x: Float64Array, dx: Float64Array): void;
  /** Entries at one place add up. Later calls may leave out places that the first gave, but add none. */
  jacobian(x: Float64Array, add: (row: number, column: number, value: number) => void): void;
}

const GAMMA = 1 - Math.SQRT1_2;
const TOLERANCE = 1e-7;
/** Newton's method refactorises the Jacobian after this many iterations of a stage. */
const REFACTORISE_EVERY = 6;
const MAX_ITERATIONS = 30;

/**
 * Alexander's two-stage diagonally implicit Runge-Kutta method (SDIRK), at a fixed step. It is of second order and
 * L-stable: modes too fast for the step are damped, where the trapezoidal rule would oscillate numerically.
 */
export class SdirkIntegrator {
  private readonly lu: SparseLu;
  /** The position of each state in the elimination order. */
  private readonly placeOf: Int32Array;
  private readonly known: Float64Array;
  private readonly rates: Float64Array;
  private readonly slope: Float64Array;
  private readonly correction: Float64Array;

  constructor(
    private readonly equations: StiffEquations,
    /** The state, which each step advances in place. */
    readonly x: Float64Array,
    private readonly step: number,
  ) {
    const edges: [number, number][] = [];
    equations.jacobian(x, (row, column) => edges.push([row >> 1, column >> 1]));
    const pattern = minimumDegree(Math.ceil(x.length / 2), edges);
    if (!pattern) throw new RangeError("The equations are too dense to factorise.");
    this.lu = new SparseLu(pattern);
    this.placeOf = Int32Array.from(
      { length: x.length + (x.length % 2) },
      (_, i) => 2 * pattern.placeOf[i >> 1] + (i & 1),
    );
    [this.known, this.rates, this.slope] = [0, 1, 2].map(() => new Float64Array(x.length));
    this.correction = new Float64Array(this.placeOf.length);
    this.factorise();
  }

  /** Factorises I − γh·J at the present state. Call it after the equations have changed. */
  factorise(): void {
    const { lu, placeOf } = this;
    const add = (row: number, column: number, value: number): void => {
      lu.values[lu.slot(placeOf[row] >> 1, placeOf[column] >> 1) + 2 * (row & 1) + (column & 1)] += value;
    };
    lu.values.fill(0);
    for (let i = 0; i < placeOf.length; i++) add(i, i, 1);
    this.equations.jacobian(this.x, (row, column, value) => add(row, column, -GAMMA * this.step * value));
    lu.factorise();
  }

  /** Takes one step, and returns whether Newton's method converged. */
  advance(): boolean {
    const { x, known, slope, step } = this;
    known.set(x);
    if (!this.solveStage()) return false;
    for (let i = 0; i < x.length; i++) known[i] += (1 - GAMMA) * step * slope[i];
    return this.solveStage();
  }

  /** Solves x = known + γh·f(x), starting from the last slope, and leaves f(x) in `slope`. */
  private solveStage(): boolean {
    const { x, known, rates, slope, correction, placeOf } = this;
    const weight = GAMMA * this.step;
    for (let i = 0; i < x.length; i++) x[i] = known[i] + weight * slope[i];
    for (let iteration = 1; iteration <= MAX_ITERATIONS; iteration++) {
      this.equations.derivatives(x, rates);
      for (let i = 0; i < x.length; i++) correction[placeOf[i]] = known[i] + weight * rates[i] - x[i];
      this.lu.solve(correction);
      let hasConverged = true;
      for (let i = 0; i < x.length; i++) {
        const change = correction[placeOf[i]];
        x[i] += change;
        if (!(Math.abs(change) < TOLERANCE)) hasConverged = false;
      }
      if (hasConverged) {
        for (let i = 0; i < x.length; i++) slope[i] = (x[i] - known[i]) / weight;
        return true;
      }
      if (iteration % REFACTORISE_EVERY === 0) this.factorise();
    }
    return false;
  }
}
