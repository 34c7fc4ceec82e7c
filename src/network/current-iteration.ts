import code from "#wasm/network";
import { type LoadedFactors, memory, SparseLu } from "../numerics/sparse-lu.js";
import type { Equations } from "./equations.js";
import { PQ } from "./roles.js";

const MAX_ITERATIONS = 16;
/** A solve that takes more iterations than this has drifted far from the factors, which are then renewed. */
const SLOW = 6;

const iterate = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } }).exports.iterate as (
  ...args: number[]
) => number;

/**
 * The current injection method, for networks of slack and PQ buses at constant power. With I(V) = conj(S/V), and D = −∂I/∂V at some earlier
 * solution, it iterates on one factorisation:
 *
 *     (Y + D) V′ = W(V),   W(V) = I(V) + D V
 *
 * D acts on conj(V), which a real 2 × 2 block can express. The current missing at V′ is I(V′) − Y V′ = W(V′) − W(V), so
 * the mismatch is known without a product with Y.
 */
export class CurrentIteration {
  iterations = 0;
  private readonly lu: SparseLu;
  /** D V = d conj(V). */
  private readonly d: Float64Array;
  private loaded: LoadedFactors | undefined;
  private usable = false;

  constructor(
    private readonly equations: Equations,
    private readonly tolerance: number,
  ) {
    this.lu = new SparseLu(equations.circuit.pattern);
    this.d = new Float64Array(equations.voltage.length);
  }

  /** Factorises around the present voltages and powers. */
  linearise(): void {
    const { voltage: v, scheduled: s, kind, circuit } = this.equations;
    const { size, rowStart, slot, admittance: y } = circuit;
    const { d, lu } = this;
    const m = lu.values.fill(0);
    for (let i = 0; i < size; i++) {
      if (kind[i] !== PQ) {
        m[4 * i] = m[4 * i + 3] = 1;
        continue;
      }
      // d = conj(S/V²)
      const re = (v[2 * i] - v[2 * i + 1]) * (v[2 * i] + v[2 * i + 1]);
      const im = 2 * v[2 * i] * v[2 * i + 1];
      d[2 * i] = (s[2 * i] * re + s[2 * i + 1] * im) / (re * re + im * im);
      d[2 * i + 1] = (s[2 * i] * im - s[2 * i + 1] * re) / (re * re + im * im);
      m[4 * i] = d[2 * i];
      m[4 * i + 1] = m[4 * i + 2] = d[2 * i + 1];
      m[4 * i + 3] = -d[2 * i];
      for (let p = rowStart[i]; p < rowStart[i + 1]; p++) {
        m[slot[p]] += y[2 * p];
        m[slot[p] + 1] -= y[2 * p + 1];
        m[slot[p] + 2] += y[2 * p + 1];
        m[slot[p] + 3] += y[2 * p];
      }
    }
    this.usable = lu.factorise();
  }

  /**
   * Iterates from the present voltages, and tells whether it converged. If not, they stay as they were.
   * With `keepsFactors`, slow convergence does not renew the factors.
   */
  solve(keepsFactors: boolean): boolean {
    if (!this.usable) return false;
    const { voltage, scheduled, kind } = this.equations;
    const loaded = this.lu.load();
    const { size, count, values, starts, columns, vectors } = loaded;
    if (loaded !== this.loaded) {
      vectors[2].set(this.d);
      new Uint8Array(memory.buffer, 4 * voltage.byteLength).set(kind);
      this.loaded = loaded;
    }
    vectors[0].set(voltage);
    vectors[1].set(scheduled);
    const iterations = iterate(size, count, values, starts, columns, this.tolerance, MAX_ITERATIONS);
    this.iterations += iterations || MAX_ITERATIONS;
    if (iterations === 0) return false;
    voltage.set(vectors[0]);
    if (iterations > SLOW && !keepsFactors) this.linearise();
    return true;
  }
}
