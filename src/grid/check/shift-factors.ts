import { busIndex } from "../../network/bus-index.js";
import type { Outage } from "../../network/contingency.js";
import type { Network } from "../../network/model.js";
import { PowerFlow } from "../../network/power-flow.js";

/** PTDFs and LODFs, from the network without load, losses or ratios. */
export class ShiftFactors {
  private readonly flow: PowerFlow;
  private readonly byBus: Float32Array[] = [];

  constructor(private readonly network: Network) {
    const branches = network.branches.map(({ id, kind, from, to, inService, openAt, rOhm, xOhm, capacitorOhm }) => ({
      ...{ id, kind, from, to, inService, openAt, capacitorOhm },
      rOhm: 0,
      xOhm: xOhm || (capacitorOhm ? 0 : rOhm),
    }));
    this.flow = new PowerFlow({
      ...network,
      buses: network.buses.map(({ vm, vaDeg, ...bus }) => bus),
      branches,
      loads: [],
      shunts: [],
      generators: network.generators.map((it) => ({ ...it, pMw: 0, qMvar: 0, vm: 1, vaDeg: 0 })),
    });
  }

  /** Each branch's MW from `from` to `to` per MW injected at a bus. */
  ptdf(bus: number): Float32Array {
    if (this.byBus[bus]) return this.byBus[bus];
    const { flow, network } = this;
    const mw = network.baseMva / 200;
    const factors = new Float32Array(network.branches.length);
    flow.injections.generationMw[bus] = mw;
    if (flow.solve()) {
      const powers = flow.branchPowers();
      for (let k = 0; k < factors.length; k++) factors[k] = powers[4 * k] / mw;
    }
    flow.injections.generationMw[bus] = 0;
    this.byBus[bus] = factors;
    return factors;
  }

  /** The same for each MW sent from one end of branch `k` to its other. */
  transfer(k: number): Float32Array {
    const { from, to } = this.network.branches[k];
    return this.between(busIndex(this.network, from), busIndex(this.network, to));
  }

  /** The same for each MW sent from bus `i` to bus `j`. */
  between(i: number, j: number): Float32Array {
    const [factors, taken] = [this.ptdf(i).slice(), this.ptdf(j)];
    for (let m = 0; m < factors.length; m++) factors[m] -= taken[m];
    return factors;
  }

  /** The LODFs of a radial branch whose flow goes round through a tie between buses `ends`, which is branch `tie` if any. */
  lodfThrough(lost: number, ends: readonly number[], tie?: number): Float32Array | undefined {
    const ring = this.between(ends[0], ends[1]);
    return Math.abs(ring[lost]) < 0.5 ? undefined : ring.map((factor, m) => (m === tie ? 1 : -factor) / ring[lost]);
  }

  /** Undefined for an outage of several branches, or one that islands the network. */
  lodf({ branches }: Outage): Float32Array | undefined {
    const [k] = branches;
    const factors = this.transfer(k);
    const rest = 1 - factors[k];
    if (branches.length > 1 || Math.abs(rest) < 1e-4) return undefined;
    for (let m = 0; m < factors.length; m++) factors[m] /= rest;
    factors[k] = -1;
    return factors;
  }
}
