import { clamp, sum } from "../numerics/vectors.js";
import { type Branch, type BusId, type Generator, isInService } from "./model.js";
import { DEAD, generatorsByNode, SLACK } from "./roles.js";
import type { Solver } from "./solver.js";

export interface BusResult {
  readonly id: BusId;
  /** In p.u.; 0 at a bus without supply. */
  readonly vm: number;
  readonly vaDeg: number;
  readonly supplied: boolean;
}

/** Powers flow into the branch at each end. */
export interface BranchResult {
  readonly id: string;
  readonly kind: Branch["kind"];
  readonly from: BusId;
  readonly to: BusId;
  readonly inService: boolean;
  readonly pFromMw: number;
  readonly qFromMvar: number;
  readonly pToMw: number;
  readonly qToMvar: number;
  readonly lossMw: number;
  /** Current over rated current, or MVA over rated MVA, at the more loaded end; null without a rating. */
  readonly loading: number | null;
  readonly tapPosition?: number;
}

export interface GeneratorResult {
  readonly id: string;
  readonly bus: BusId;
  readonly pMw: number;
  readonly qMvar: number;
  /** It is at a reactive limit, and has been switched from PV to PQ. */
  readonly atLimit: boolean;
}

/** The power mismatch at a bus, at the iterate that came closest to a solution. */
export interface BusMismatch {
  readonly id: BusId;
  readonly pMw: number;
  readonly qMvar: number;
}

/** Lists keep the network's order. Without convergence they are empty, and `worstBuses` says where it failed. */
export interface PowerFlowResult {
  readonly converged: boolean;
  readonly iterations: number;
  readonly buses: readonly BusResult[];
  readonly branches: readonly BranchResult[];
  readonly generators: readonly GeneratorResult[];
  readonly shunts: readonly { readonly id: string; readonly bus: BusId; readonly bMvar: number }[];
  /** In the branches, iron loss included; null without convergence. */
  readonly lossMw: number | null;
  /** Buses in service that no source reaches, and the load that they lose. */
  readonly unsupplied: readonly BusId[];
  readonly unsuppliedMw: number;
  /** Generators that balance an island that has no slack. */
  readonly islandSlacks: readonly string[];
  readonly worstBuses: readonly BusMismatch[];
}

const WORST_BUSES = 5;

export function worstBuses({ circuit, closest }: Solver): BusMismatch[] {
  const { network, nodeOf } = circuit;
  const size = ({ pMw, qMvar }: BusMismatch): number => Math.hypot(pMw, qMvar);
  return network.buses
    .map(({ id }, i) => ({
      id,
      pMw: closest[2 * nodeOf[i]] * network.baseMva,
      qMvar: closest[2 * nodeOf[i] + 1] * network.baseMva,
    }))
    .filter((bus) => size(bus) > 0)
    .sort((a, b) => size(b) - size(a))
    .slice(0, WORST_BUSES);
}

/** Each generator takes the same share of its range. If one is unlimited, they take equal parts as far as they can. */
function shareReactive(totalMvar: number, generators: readonly Generator[]): number[] {
  const lows = generators.map(({ minMvar = -Infinity }) => minMvar);
  const highs = generators.map(({ maxMvar = Infinity }) => maxMvar);
  const [low, range] = [sum(lows), sum(highs) - sum(lows)];
  if (range > 0 && range < Infinity) return lows.map((min, k) => min + ((totalMvar - low) * (highs[k] - min)) / range);
  const parts = lows.map((min, k) => clamp(totalMvar / lows.length, min, highs[k]));
  const rest = totalMvar - sum(parts);
  const unlimited = (rest > 0 ? highs : lows).findIndex((limit) => !Number.isFinite(limit));
  parts[Math.max(0, unlimited)] += rest;
  return parts;
}

/**
 * The output of each of these generators. Where a bus's generation was changed, the change counts as an injection of its own, not as
 * any generator's.
 */
export function generatorResults(solver: Solver, generators: readonly Generator[]): GeneratorResult[] {
  const { circuit, equations, limits, distributedSlack, dcLines } = solver;
  const nodes = new Set(generators.map(({ bus }) => circuit.node(bus)));
  const sources = dcLines.unblocked(solver.sources.filter(({ node }) => nodes.has(node)));
  const { baseMva } = circuit.network;
  const outputs = new Map<Generator, GeneratorResult>();
  for (const [node, group] of generatorsByNode(sources)) {
    const extra = (part: number): number => equations.unscheduled(node, part);
    const held = limits?.held.get(node);
    const reactive = shareReactive((held ?? extra(1)) * baseMva, group);
    const balancing = group.find(({ control }) => control === "slack") ?? group[0];
    group.forEach((generator, k) => {
      const { id, bus } = generator;
      const pMw = generator.pMw + distributedSlack.shareMw(generator);
      const balance = generator === balancing && equations.kind[node] === SLACK ? extra(0) * baseMva : 0;
      outputs.set(generator, { id, bus, pMw: pMw + balance, qMvar: reactive[k], atLimit: held !== undefined });
    });
  }
  return generators.map((generator) => {
    const output = outputs.get(generator);
    if (output) return output;
    const { id, bus } = generator;
    const { pMw, qMvar = 0 } = dcLines.injectionOf(generator) ?? generator;
    const runs = isInService(generator) && equations.kind[circuit.node(bus)] !== DEAD;
    return { id, bus, pMw: runs ? pMw : 0, qMvar: runs ? qMvar : 0, atLimit: false };
  });
}

export function branchResults(solver: Solver, powers: Float64Array, loadings: Float64Array): BranchResult[] {
  return solver.circuit.branches.map((branch, k) => ({
    id: branch.id,
    kind: branch.kind,
    from: branch.from,
    to: branch.to,
    inService: isInService(branch),
    pFromMw: powers[4 * k],
    qFromMvar: powers[4 * k + 1],
    pToMw: powers[4 * k + 2],
    qToMvar: powers[4 * k + 3],
    lossMw: powers[4 * k] + powers[4 * k + 2],
    loading: branch.ratingMva ? loadings[k] : null,
    ...(branch.tapChanger && { tapPosition: branch.tapChanger.position }),
  }));
}
