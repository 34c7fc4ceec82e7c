import { type BlockChange, SparseLu } from "../numerics/sparse-lu.js";
import type { Equations } from "./equations.js";
import { kernels } from "./mismatch/kernel.js";

const MAX_ITERATIONS = 30;
/** The chord method keeps its factors while each iteration cuts the mismatch to this fraction. */
const CHORD_CONTRACTION = 0.15;
/** In p.u. */
const SMALL_MISMATCH = 0.01;
/** It counts as diverged after this many iterations without a new lowest mismatch. */
const MAX_STALLED = 6;

/** Newton–Raphson in polar form, with a limit on the step. */
export class Newton {
  iterations = 0;
  /** Whether the factors belong to the present circuit and node kinds, at some earlier voltages. */
  hasFactors = false;
  private readonly lu: SparseLu;

  constructor(
    private readonly equations: Equations,
    private readonly tolerance: number,
  ) {
    this.lu = new SparseLu(equations.circuit.pattern);
  }

  /**
   * Iterates from the present voltages, and tells whether it converged; if not, they stay as they were. With `reuse` it keeps the factors of an earlier
   * Jacobian while they work (the chord method). `onImproved` is called at each new lowest mismatch.
   */
  solve(reuse: boolean, onImproved?: (worst: number, mismatch: Float64Array) => void): boolean {
    const { equations, lu } = this;
    const { voltage, power, mismatch, blocks } = equations.loaded();
    const hasDependent = Number(equations.dependent !== undefined);
    let before = Infinity;
    let least = Infinity;
    for (let iteration = 0, stalled = 0; ; iteration++) {
      const worst = kernels.evaluate(hasDependent);
      if (worst < this.tolerance) {
        equations.voltage.set(voltage);
        equations.power.set(power);
        return true;
      }
      stalled = worst < least ? 0 : stalled + 1;
      if (worst < least) onImproved?.(worst, mismatch);
      least = Math.min(least, worst);
      if (iteration === MAX_ITERATIONS || stalled === MAX_STALLED || worst === Infinity) {
        this.hasFactors = false;
        return false;
      }
      const keepsFactors = reuse && this.hasFactors && worst < CHORD_CONTRACTION * before;
      if (!keepsFactors) {
        kernels.jacobian(hasDependent);
        lu.factorise(blocks);
        this.hasFactors = true;
      }
      before = worst;
      lu.solve(mismatch);
      // A step that follows a contraction on the same factors is shorter than the one before, and needs no limit.
      kernels.advance(Number(!keepsFactors || iteration === 0 || worst > SMALL_MISMATCH));
      this.iterations++;
    }
  }

  /** The factors of the Jacobian at the present voltages. */
  presentFactors(): Float64Array {
    this.equations.evaluate();
    this.equations.jacobian(this.lu.values);
    this.lu.factorise();
    this.hasFactors = true;
    return this.lu.values.slice();
  }

  /** Takes the factors of an earlier Jacobian, with `changes` to it. */
  takeFactors(factors: Float64Array, changes: readonly BlockChange[]): void {
    this.hasFactors = this.lu.update(factors, changes);
  }
}
