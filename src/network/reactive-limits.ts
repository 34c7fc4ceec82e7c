import { clamp } from "../numerics/vectors.js";
import type { Equations } from "./equations.js";
import type { Network } from "./model.js";
import { PQ, PV, type VoltageSource } from "./roles.js";

/** The network with the scheduled Mvar of each PQ generator clipped to its limits. */
export function withinReactiveLimits(network: Network): Network {
  const generators = network.generators.map((generator) => {
    const { control, qMvar = 0, minMvar = -Infinity, maxMvar = Infinity } = generator;
    const clipped = clamp(qMvar, minMvar, maxMvar);
    return control === "power" && clipped !== qMvar ? { ...generator, qMvar: clipped } : generator;
  });
  return { ...network, generators };
}

/** PV to PQ switching: the combined reactive range of each node's generators, and the nodes at a limit. */
export class ReactiveLimits {
  /** For each node held at a limit, that limit in p.u. */
  readonly held = new Map<number, number>();
  private readonly ranges = new Map<number, readonly [min: number, max: number]>();

  constructor(
    private readonly equations: Equations,
    sources: readonly VoltageSource[],
  ) {
    this.setSources(sources);
  }

  setSources(sources: readonly VoltageSource[]): void {
    const { baseMva } = this.equations.circuit.network;
    this.ranges.clear();
    for (const { node, generator } of sources) {
      const { minMvar = -Infinity, maxMvar = Infinity } = generator;
      const [min, max] = this.ranges.get(node) ?? [0, 0];
      this.ranges.set(node, [min + minMvar / baseMva, max + maxMvar / baseMva]);
    }
  }

  /** Turns every PV node beyond its range into a PQ node at the limit, all at once. Tells whether there was one. */
  enforce(): boolean {
    const { equations, held } = this;
    if (!equations.kind.includes(PV)) return false;
    const before = held.size;
    for (const [node, [min, max]] of this.ranges) {
      if (equations.kind[node] !== PV) continue;
      const output = equations.unscheduled(node, 1);
      if (output > min - 1e-8 && output < max + 1e-8) continue;
      const limit = output > max ? max : min;
      held.set(node, limit);
      equations.kind[node] = PQ;
      equations.scheduled[2 * node + 1] += limit;
    }
    return held.size > before;
  }

  /** Switches every limited node back to PV. Tells whether there was one. */
  release(): boolean {
    if (this.held.size === 0) return false;
    for (const [node, limit] of this.held) {
      this.equations.kind[node] = PV;
      this.equations.scheduled[2 * node + 1] -= limit;
    }
    this.held.clear();
    return true;
  }
}
