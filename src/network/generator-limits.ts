import { sum } from "../numerics/vectors.js";
import { type Generator, isInService } from "./model.js";
import { DEAD, generatorsByNode, PQ, PV, SLACK } from "./roles.js";
import type { Solver } from "./solver.js";
import type { Violation } from "./violations.js";

/** Files round their limits and set points, so an output may pass a limit by 0.1% of its capability, up to this many MW or Mvar. */
const MAX_TOLERANCE = 0.1;

/** The P or Q of one generator, or of the slack and PV generators on one node together. */
interface Output {
  readonly id: string;
  readonly generators: readonly Generator[];
  readonly node: number;
  /** 0 for P, 1 for Q. */
  readonly part: number;
  readonly min: number;
  readonly max: number;
  /** Whether the power flow determines it. Otherwise it is `scheduled`. */
  readonly isSolved: boolean;
  readonly scheduled: number;
}

const magnitude = (limit: number): number => (Number.isFinite(limit) ? Math.abs(limit) : 0);

function outputOf(generators: readonly Generator[], node: number, part: number, isSolved: boolean): Output {
  return {
    id: generators.map((it) => it.id).join("+"),
    generators,
    node,
    part,
    min: sum(generators.map((it) => (part ? it.minMvar : it.minMw) ?? -Infinity)),
    max: sum(generators.map((it) => (part ? it.maxMvar : it.maxMw) ?? Infinity)),
    isSolved,
    scheduled: sum(generators.map((it) => (part ? (it.qMvar ?? 0) : it.pMw))),
  };
}

/** Checks the solutions of a power flow against its generators' P and Q limits. */
export class GeneratorLimits {
  private readonly outputs: readonly Output[];
  /** The outputs' fields once more, in arrays: N-1 analysis reads all of them after each outage. */
  private readonly nodes: Int32Array;
  private readonly isSolvedMvar: Uint8Array;
  private readonly scheduled: Float64Array;
  private readonly limits: Float64Array;
  /** The present value of each output, twice: a range. */
  private readonly present: Float64Array;

  constructor(private readonly solver: Solver) {
    const { circuit, sources } = solver;
    const byNode = generatorsByNode(sources);
    const fixed = circuit.network.generators.filter(isInService).flatMap((generator) => {
      const node = circuit.node(generator.bus);
      const hidesInSum = generator.control === "voltage" && (byNode.get(node)?.length ?? 0) > 1;
      const parts = generator.control === "power" ? [0, 1] : hidesInSum ? [0] : [];
      return parts.map((part) => outputOf([generator], node, part, false));
    });
    this.outputs = [
      ...[...byNode].flatMap(([node, generators]) => [0, 1].map((part) => outputOf(generators, node, part, true))),
      ...fixed.filter(({ scheduled, min, max }) => scheduled < min || scheduled > max),
    ];
    this.nodes = new Int32Array(this.outputs.map(({ node }) => node));
    this.isSolvedMvar = new Uint8Array(this.outputs.map(({ part, isSolved }) => (isSolved ? part : 0)));
    this.scheduled = new Float64Array(this.outputs.map(({ scheduled }) => scheduled));
    this.limits = new Float64Array(this.outputs.flatMap(({ min, max }) => [min, max]));
    this.present = this.emptyRanges();
  }

  /** The lowest and highest value of each output, for `widen` to fill. */
  emptyRanges(): Float64Array {
    const ranges = new Float64Array(2 * this.outputs.length).fill(Infinity);
    for (let at = 1; at < ranges.length; at += 2) ranges[at] = -Infinity;
    return ranges;
  }

  /** Extends the ranges by the present solution. */
  widen(ranges: Float64Array): Float64Array {
    const present = this.read();
    for (let at = 0; at < present.length; at += 2) {
      if (present[at] < ranges[at]) ranges[at] = present[at];
      if (present[at] > ranges[at + 1]) ranges[at + 1] = present[at];
    }
    return ranges;
  }

  private read(): Float64Array {
    const { nodes, isSolvedMvar, scheduled, present, outputs } = this;
    const { equations, circuit, distributedSlack, dcLines } = this.solver;
    const isPlain = !dcLines.hasLines && distributedSlack.participants.length === 0;
    const { baseMva } = circuit.network;
    // A network with a PV node is always solved by Newton's method, which leaves the nodes' powers behind.
    const { kind, power } = equations;
    for (let k = 0; k < nodes.length; k++) {
      const node = nodes[k];
      if (!isPlain || kind[node] !== PV) present[2 * k] = this.valueOf(this.unblocked(outputs[k]));
      else if (isSolvedMvar[k]) present[2 * k] = (power[2 * node + 1] - equations.injected(node, 1)) * baseMva;
      else present[2 * k] = scheduled[k];
      present[2 * k + 1] = present[2 * k];
    }
    return present;
  }

  /** The limits that the ranges break; by default, that the present solution breaks. */
  violations(ranges: Float64Array = this.read()): Violation[] {
    const { nodes, limits, outputs } = this;
    const { kind: kinds } = this.solver.roles;
    const { hasLines } = this.solver.dcLines;
    const found: Violation[] = [];
    for (let k = 0; k < nodes.length; k++) {
      const lowest = ranges[2 * k];
      const highest = ranges[2 * k + 1];
      const hasOwnLimits = kinds[nodes[k]] !== SLACK && !hasLines;
      if (hasOwnLimits && lowest >= limits[2 * k] && highest <= limits[2 * k + 1]) continue;
      const output = this.unblocked(outputs[k]);
      const { min, max } = this.limitsOf(output);
      const capability = Math.max(magnitude(min), magnitude(max)) || 1;
      const tolerance = Math.min(MAX_TOLERANCE, 0.001 * capability);
      const kind = output.part ? "generatorMvar" : "generatorMw";
      const { id } = output;
      if (lowest < min - tolerance) found.push({ kind, id, value: lowest, limit: min, capability });
      if (highest > max + tolerance) found.push({ kind, id, value: highest, limit: max, capability });
    }
    return found;
  }

  /** Without the converters of blocked DC lines. */
  private unblocked(output: Output): Output {
    const { dcLines } = this.solver;
    if (!dcLines.hasLines) return output;
    const generators = output.generators.filter((it) => !dcLines.isBlocked(it));
    return outputOf(generators, output.node, output.part, output.isSolved);
  }

  /** NaN where it has no supply, or stands at a reactive limit that the solver enforces. */
  private valueOf({ generators, node, part, isSolved, scheduled }: Output): number {
    const { equations, circuit, distributedSlack } = this.solver;
    const kind = equations.kind[node];
    if (kind === DEAD || generators.length === 0) return Number.NaN;
    if (!isSolved) return scheduled;
    if (part === 1) return kind === PQ ? Number.NaN : equations.unscheduled(node, 1) * circuit.network.baseMva;
    let pMw = kind === SLACK ? scheduled + equations.unscheduled(node, 0) * circuit.network.baseMva : scheduled;
    if (distributedSlack.participants.length === 0) return pMw;
    for (const generator of generators) pMw += distributedSlack.shareMw(generator);
    return pMw;
  }

  /** A generator that has to balance an island, and states no P limits, is trusted from zero to its schedule. */
  private limitsOf(output: Output): Pick<Output, "min" | "max"> {
    const { generators, node, part } = output;
    const isIslandSlack =
      part === 0 && this.solver.roles.kind[node] === SLACK && generators.every((it) => it.control === "voltage");
    if (!isIslandSlack) return output;
    return {
      min: sum(generators.map(({ pMw, minMw }) => minMw ?? Math.min(0, pMw))),
      max: sum(generators.map(({ pMw, maxMw }) => maxMw ?? Math.max(0, pMw))),
    };
  }
}
