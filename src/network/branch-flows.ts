import type { Circuit } from "./circuit.js";
import { type EquationsKernel, kernelFor, kernels } from "./mismatch/kernel.js";
import type { Branch } from "./model.js";

/** Which of a branch's ratings a loading refers to. */
export type RatingKind = "normal" | "emergency";

/** The rating in MVA; 0 when unlimited. */
export function ratingOf({ ratingMva, emergencyMva }: Branch, kind: RatingKind): number {
  return (kind === "emergency" && emergencyMva) || ratingMva || 0;
}

/** The highest permitted loading against `ratingOf(branch, kind)`. An emergency rating may be used in full. */
export function loadingLimit({ emergencyMva, maxLoading = 1 }: Branch, kind: RatingKind = "normal"): number {
  return kind === "emergency" && emergencyMva ? 1 : maxLoading;
}

/** The current that a branch may carry, as MVA. */
export function limitMva(branch: Branch, kind: RatingKind): number {
  return ratingOf(branch, kind) * loadingLimit(branch, kind);
}

/** The squared loading that 1 p.u. of current causes at the from and the to end of a branch. */
export function loadingWeights(branch: Branch, kind: RatingKind, baseMva: number): number[] {
  const rating = ratingOf(branch, kind);
  return ((!branch.ratedByPower && branch.ratedVm) || [1, 1]).map((vm) =>
    rating > 0 ? ((vm * baseMva) / rating) ** 2 : 0,
  );
}

/** The loadings, powers and loss of a circuit's branches. Each array lasts until any circuit is next solved or read. */
export class BranchFlows {
  /** The loss in p.u. at the voltages of the last `loadings`. */
  loss = 0;
  private readonly weights: Partial<Record<RatingKind, Float64Array>> = {};
  /** 1 for each branch that is rated by apparent power: each end's current counts at that end's actual voltage. */
  private readonly byPower: Uint8Array;

  constructor(private readonly circuit: Circuit) {
    this.byPower = new Uint8Array(circuit.branches.map(({ ratedByPower }) => (ratedByPower ? 1 : 0)));
  }

  /** Takes the ratings of branch `k` anew, after it has been replaced. */
  rerate(k: number): void {
    const { branches, network } = this.circuit;
    this.byPower[k] = branches[k].ratedByPower ? 1 : 0;
    for (const kind of ["normal", "emergency"] as const)
      this.weights[kind]?.set(loadingWeights(branches[k], kind, network.baseMva), 2 * k);
  }

  loadings(voltage: Float64Array, kind: RatingKind, asPhasors = false): Float64Array {
    const kernel = this.at(voltage);
    kernel.weights.set(this.weights[kind] ?? this.weigh(kind));
    kernel.byPower.set(this.byPower);
    this.loss = kernels.loadings(asPhasors ? 1 : 0);
    return asPhasors ? kernel.loadingPhasors : kernel.loadings;
  }

  powers(voltage: Float64Array): Float64Array {
    const kernel = this.at(voltage);
    kernels.powers(this.circuit.network.baseMva);
    return kernel.powers;
  }

  private weigh(kind: RatingKind): Float64Array {
    const { branches, network } = this.circuit;
    const weights = new Float64Array(2 * branches.length);
    for (let k = 0; k < branches.length; k++)
      [weights[2 * k], weights[2 * k + 1]] = loadingWeights(branches[k], kind, network.baseMva);
    this.weights[kind] = weights;
    return weights;
  }

  private at(voltage: Float64Array): EquationsKernel {
    const kernel = kernelFor(this.circuit);
    kernel.voltage.set(voltage);
    return kernel;
  }
}
