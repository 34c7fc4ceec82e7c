import { busIndex } from "../../network/bus-index.js";
import type { Network } from "../../network/model.js";
import { PQ, PV } from "../../network/roles.js";
import { bindSeries } from "../../network/series.js";
import { Solver } from "../../network/solver.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { SparseLu } from "../../numerics/sparse-lu.js";
import type { AreaFlow } from "./area-flow.js";

/** A quantity's derivative by the MW and the Mvar injected at each of an area's buses. */
export interface Gradient {
  readonly mw: Float64Array;
  readonly mvar: Float64Array;
}

/** Transposes a matrix of 2 × 2 blocks in place. See `SparseLu.values`. */
function transpose(values: Float64Array, size: number): void {
  const count = (values.length - 4 * size) / 2;
  for (let at = 0; at < values.length; at += 4) [values[at + 1], values[at + 2]] = [values[at + 2], values[at + 1]];
  const upper = values.slice(4 * size, 4 * size + count);
  values.copyWithin(4 * size, 4 * size + count);
  values.set(upper, 4 * size + count);
}

/**
 * Voltage, current and angle sensitivities of one AC solution, with taps and shunts at rest. For a quantity c·x of the state
 * x = (θ, ln|V|), one adjoint solve Jᵀ y = c gives its derivative y by every injection.
 */
export class Sensitivities {
  private readonly solver: Solver;
  private readonly lu: SparseLu | undefined;

  /** `network` is the area's in the state of interest. */
  constructor(
    area: AreaFlow,
    private readonly network: Network,
    step: number,
  ) {
    this.solver = new Solver(network, { qLimits: area.options.qLimits });
    bindSeries({ network, injections: this.solver.injections }, area.series)(step);
    if (!this.solver.solve()) return;
    const { equations, circuit } = this.solver;
    this.lu = new SparseLu(circuit.pattern);
    equations.evaluate();
    equations.jacobian(this.lu.values);
    transpose(this.lu.values, circuit.size);
    this.lu.factorise();
  }

  /** Without a solution, every gradient is zero. */
  get isSolved(): boolean {
    return this.lu !== undefined;
  }

  private gradient(weights: readonly (readonly [index: number, weight: number])[]): Gradient {
    const { circuit, equations } = this.solver;
    const y = new Float64Array(2 * circuit.size);
    for (const [index, weight] of weights) y[index] += this.lu ? weight / this.network.baseMva : 0;
    this.lu?.solve(y);
    return {
      mw: Float64Array.from(circuit.nodeOf, (node) => (equations.kind[node] <= PV ? y[2 * node] : 0)),
      mvar: Float64Array.from(circuit.nodeOf, (node) => (equations.kind[node] === PQ ? y[2 * node + 1] : 0)),
    };
  }

  /** Of the voltage at the area's bus `n`, in p.u. */
  voltage(n: number): Gradient {
    const { circuit, equations } = this.solver;
    const node = circuit.nodeOf[n];
    return this.gradient(equations.kind[node] === PQ ? [[2 * node + 1, equations.vm(node)]] : []);
  }

  /**
   * Of (`perMw` P + `perMvar` Q) / |V| into the area's parallel `branches` at their from end. With A = |Vf| conj(Yff) and
   * T = Vf conj(Yft Vt) / |Vf|, that is A + T, whose derivatives are jT by θf, A by ln|Vf|, −jT by θt and T by ln|Vt|.
   */
  current(branches: readonly number[], perMw: number, perMvar: number): Gradient {
    const { circuit, equations } = this.solver;
    const { voltage: v } = equations;
    const weigh = (re: number, im: number): number => this.network.baseMva * (perMw * re + perMvar * im);
    return this.gradient(
      branches.flatMap((n) => {
        const [i, j, y, vm] = [
          2 * circuit.from[n],
          2 * circuit.to[n],
          circuit.twoPorts.subarray(8 * n),
          equations.vm(circuit.from[n]) || 1,
        ];
        const [re, im] = [y[2] * v[j] - y[3] * v[j + 1], y[2] * v[j + 1] + y[3] * v[j]];
        const [tp, tq] = [(v[i] * re + v[i + 1] * im) / vm, (v[i + 1] * re - v[i] * im) / vm];
        const terms = [
          [i, weigh(-tq, tp)],
          [i + 1, weigh(vm * y[0], -vm * y[1])],
          [j, weigh(tq, -tp)],
          [j + 1, weigh(tp, tq)],
        ] as const;
        // An angle is free up to a PV node, and a magnitude only at a PQ node.
        return terms.filter(([index]) => equations.kind[index >> 1] <= (index & 1 ? PQ : PV));
      }),
    );
  }

  /** Of the angle across the area's branch `n`, in degrees and in the direction that it has. */
  angle(n: number): Gradient {
    const { from, to, shiftDeg = 0 } = this.network.branches[n];
    const [i, j] = [from, to].map((bus) => 2 * this.solver.circuit.nodeOf[busIndex(this.network, bus)]);
    const v = this.solver.equations.voltage;
    const across = Math.atan2(v[i + 1], v[i]) - Math.atan2(v[j + 1], v[j]) - shiftDeg * RADIANS_PER_DEGREE;
    const weight = Math.sign(Math.sin(across)) / RADIANS_PER_DEGREE;
    return this.gradient([
      [i, weight],
      [j, -weight],
    ]);
  }
}
