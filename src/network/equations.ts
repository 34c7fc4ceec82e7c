import type { BlockChange } from "../numerics/sparse-lu.js";
import type { Circuit } from "./circuit.js";
import { type EquationsKernel, kernelFor, kernels } from "./mismatch/kernel.js";
import { PQ, PV } from "./roles.js";

/**
 * The power-flow equations of a circuit, and the voltages at which they stand. At each node, in p.u.,
 *
 *     V conj(Y V) = S − Si (|V| − 1) − Sz (|V|² − 1)
 *
 * where S is generation less load at nominal voltage, and Si and Sz are the load at constant current and impedance.
 */
export class Equations {
  readonly voltage: Float64Array;
  /** S. */
  readonly scheduled: Float64Array;
  /** Si and Sz, four numbers a node, when any load depends on voltage. */
  readonly dependent: Float64Array | undefined;
  readonly kind: Uint8Array;
  /** V conj(Y V), after `evaluate` or a solution by Newton's method. */
  readonly power: Float64Array;
  /** After `evaluate`: the right side less the left, where the node holds that power. */
  readonly mismatch: Float64Array;

  constructor(
    readonly circuit: Circuit,
    hasDependentLoad: boolean,
  ) {
    [this.voltage, this.scheduled, this.power, this.mismatch] = [0, 1, 2, 3].map(
      () => new Float64Array(2 * circuit.size),
    );
    this.dependent = hasDependentLoad ? new Float64Array(4 * circuit.size) : undefined;
    this.kind = new Uint8Array(circuit.size);
  }

  vm(node: number): number {
    return Math.sqrt(this.voltage[2 * node] ** 2 + this.voltage[2 * node + 1] ** 2);
  }

  /** The right side at a node: its real (`part` 0) or imaginary (1) part. */
  injected(node: number, part: number): number {
    const { scheduled, dependent } = this;
    if (!dependent) return scheduled[2 * node + part];
    const vm = this.vm(node);
    const at = 4 * node + part;
    return scheduled[2 * node + part] - dependent[at] * (vm - 1) - dependent[at + 2] * (vm * vm - 1);
  }

  /** What a node's slack or PV generators give beyond their schedule, at the present voltages: P (`part` 0) or Q (1). */
  unscheduled(node: number, part: number): number {
    const { voltage: v } = this;
    const { rowStart, column, admittance: y } = this.circuit;
    let re = 0;
    let im = 0;
    for (let p = rowStart[node]; p < rowStart[node + 1]; p++) {
      const j = 2 * column[p];
      re += y[2 * p] * v[j] - y[2 * p + 1] * v[j + 1];
      im += y[2 * p] * v[j + 1] + y[2 * p + 1] * v[j];
    }
    const power = part === 0 ? v[2 * node] * re + v[2 * node + 1] * im : v[2 * node + 1] * re - v[2 * node] * im;
    return power - this.injected(node, part);
  }

  /** Fills `power` and `mismatch`. Returns the largest mismatch, less what rounding alone causes at its node. */
  evaluate(): number {
    const kernel = this.loaded();
    const worst = kernels.evaluate(Number(this.dependent !== undefined));
    this.power.set(kernel.power);
    this.mismatch.set(kernel.mismatch);
    return worst;
  }

  /**
   * Writes the Jacobian at the evaluated voltages into the `values` of a `SparseLu`, in blocks ∂(P, Q)/∂(θ, ln|V|).
   * With T = Vi conj(Yij Vj), ∂Si/∂θj = −jT and ∂Si/∂ln|Vj| = T; the diagonal gains jSi and Si. A quantity that a node
   * does not hold gets a row of the identity, so that the pattern never changes.
   */
  jacobian(m: Float64Array): void {
    const kernel = this.loaded();
    kernel.power.set(this.power);
    kernels.jacobian(Number(this.dependent !== undefined));
    m.set(kernel.blocks);
  }

  /** What the Jacobian at the present voltages, with nodes of these kinds, gains when branch `k` is taken out. */
  jacobianChange(k: number, kind: Uint8Array): BlockChange[] {
    const { voltage: v, circuit } = this;
    const ends = [circuit.from[k], circuit.to[k]];
    return ends.flatMap((i, end) => {
      const [toFrom, toTo] = ends.map((j, other) => {
        const at = 8 * k + 4 * end + 2 * other;
        const [g, b] = [circuit.twoPorts[at], circuit.twoPorts[at + 1]];
        const [re, im] = [g * v[2 * j] - b * v[2 * j + 1], g * v[2 * j + 1] + b * v[2 * j]];
        return [v[2 * i] * re + v[2 * i + 1] * im, v[2 * i + 1] * re - v[2 * i] * im];
      });
      const [[ownP, ownQ], [p, q]] = end === 0 ? [toFrom, toTo] : [toTo, toFrom];
      const [hasP, hasQ] = [Number(kind[i] <= PV), Number(kind[i] === PQ)];
      return [
        { row: i, column: ends[1 - end], block: [-hasP * q, -hasP * p, hasQ * p, -hasQ * q] },
        { row: i, column: i, block: [hasP * q, -hasQ * (2 * ownP + p), -hasQ * p, -hasQ * (2 * ownQ + q)] },
      ];
    });
  }

  /** The kernel with these equations in it, until any others are used. */
  loaded(): EquationsKernel {
    const kernel = kernelFor(this.circuit);
    kernel.voltage.set(this.voltage);
    kernel.scheduled.set(this.scheduled);
    kernel.kind.set(this.kind);
    if (this.dependent) kernel.dependent.set(this.dependent);
    return kernel;
  }
}
