import { SparseLu } from "../numerics/sparse-lu.js";
import type { Equations } from "./equations.js";
import type { ZipLoads } from "./injections.js";
import { PQ, PV } from "./roles.js";

/** The relative step in a set point from which its mismatches are differenced. */
const STEP = 1e-7;

/**
 * The first-order response of a solution's voltages to changes of power and set points, from one factorisation of its
 * Jacobian. Add some changes and `solve`, as often as needed. Buses go by their place in the network.
 */
export class VoltageResponse {
  private readonly lu: SparseLu;
  /** By node: the change in P and Q, and then in θ and ln|V|. */
  private readonly changes: Float64Array;
  private readonly mismatch: Float64Array;
  /** The nodes whose set points change, each with the relative change. */
  private readonly setPoints: [node: number, by: number][] = [];
  private readonly out: Float64Array;

  constructor(
    private readonly equations: Equations,
    private readonly zipLoads: ZipLoads | undefined,
  ) {
    const { pattern, size, nodeOf } = equations.circuit;
    this.lu = new SparseLu(pattern);
    this.changes = new Float64Array(2 * size);
    this.mismatch = new Float64Array(2 * size);
    this.out = new Float64Array(2 * nodeOf.length);
  }

  /** Takes the present solution, which must stay as it is while the response is in use. */
  linearise(): this {
    const { equations, lu } = this;
    equations.evaluate();
    this.mismatch.set(equations.mismatch);
    equations.jacobian(lu.values);
    lu.factorise();
    return this;
  }

  addGeneration(bus: number, mw: number, mvar: number): void {
    const { circuit, kind } = this.equations;
    const node = circuit.nodeOf[bus];
    if (kind[node] <= PV) this.changes[2 * node] += mw / circuit.network.baseMva;
    if (kind[node] === PQ) this.changes[2 * node + 1] += mvar / circuit.network.baseMva;
  }

  /** At nominal voltage. It depends on the voltage as the bus's load does. */
  addLoad(bus: number, mw: number, mvar: number): void {
    const { equations, zipLoads } = this;
    const vm = equations.vm(equations.circuit.nodeOf[bus]);
    const factor = (at: number): number =>
      zipLoads ? 1 + zipLoads.shares[at] * (vm - 1) + zipLoads.shares[at + 2] * (vm * vm - 1) : 1;
    this.addGeneration(bus, -mw * factor(4 * bus), -mvar * factor(4 * bus + 1));
  }

  /** In p.u. It does nothing where no generator holds the voltage, as at a reactive limit. */
  addSetPoint(bus: number, by: number): void {
    const { equations, changes, mismatch } = this;
    const { voltage, kind, circuit } = equations;
    const node = circuit.nodeOf[bus];
    const [re, im, vm] = [voltage[2 * node], voltage[2 * node + 1], equations.vm(node)];
    if (kind[node] === PQ || vm === 0) return;
    voltage[2 * node] *= 1 + STEP;
    voltage[2 * node + 1] *= 1 + STEP;
    equations.evaluate();
    for (let i = 0; i < changes.length; i++) changes[i] += ((equations.mismatch[i] - mismatch[i]) * by) / (STEP * vm);
    voltage[2 * node] = re;
    voltage[2 * node + 1] = im;
    equations.evaluate();
    this.setPoints.push([node, by / vm]);
  }

  /** The change of each bus's voltage, as real and imaginary parts, for what was added since the last call. */
  solve(): Float64Array {
    const { changes, out } = this;
    const { voltage, circuit } = this.equations;
    this.lu.solve(changes);
    for (const [node, by] of this.setPoints) changes[2 * node + 1] += by;
    for (let i = 0; i < circuit.nodeOf.length; i++) {
      const at = 2 * circuit.nodeOf[i];
      out[2 * i] = voltage[at] * changes[at + 1] - voltage[at + 1] * changes[at];
      out[2 * i + 1] = voltage[at + 1] * changes[at + 1] + voltage[at] * changes[at];
    }
    changes.fill(0);
    this.setPoints.length = 0;
    return out;
  }
}
