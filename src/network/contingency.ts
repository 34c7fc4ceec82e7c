import { argMax, sum } from "../numerics/vectors.js";
import { busIndex } from "./bus-index.js";
import { dcLinesOf } from "./dc-lines.js";
import { type BusId, type Generator, isInService, type Network } from "./model.js";
import type { PowerFlow } from "./power-flow.js";
import { excess, type Violation, violationFinder, worstFirst } from "./violations.js";

/** A single contingency: the loss of one piece of equipment. */
export interface Outage {
  readonly id: string;
  /** Indices into `network.branches`. */
  readonly branches: readonly number[];
  /** True where `id` is that of a DC line. */
  readonly dcLine?: boolean;
}

export interface OutageResult {
  readonly id: string;
  readonly converged: boolean;
  /** It converges, cuts off no more load, and neither causes a violation nor worsens an existing one. */
  readonly secure: boolean;
  /** Against emergency ratings. */
  readonly maxLoading: number | null;
  readonly maxLoadingAt: string | null;
  readonly minVm: number | null;
  readonly maxVm: number | null;
  /** What this outage cuts off. */
  readonly unsupplied: readonly BusId[];
  readonly unsuppliedMw: number;
  /** Generators that it leaves to balance an island. */
  readonly islandSlacks: readonly string[];
  /** The violations that it causes or worsens: how many, and the worst ten. */
  readonly violationCount: number;
  readonly violations: readonly Violation[];
}

const LISTED_VIOLATIONS = 10;
/** A base-case violation counts against an outage when it grows by this fraction of its limit. */
const WORSENING = 0.01;
export const NEGLIGIBLE_MW = 1e-6;
const KINDS: readonly Violation["kind"][] = ["overload", "undervoltage", "overvoltage", "generatorMw", "generatorMvar"];
const NOTHING = new Float64Array();

/** Every line, capacitor and transformer unit in service; with `openEnded`, also those energised from one end only. */
export function outagesOf({ branches }: Network, { openEnded = false } = {}): Outage[] {
  const units = new Map<string, number[]>();
  branches.forEach((branch, k) => {
    const id = branch.equipment ?? branch.id;
    if (isInService(branch) && (openEnded || !branch.openAt) && !branch.equivalent)
      units.set(id, [...(units.get(id) ?? []), k]);
  });
  return [...units].map(([id, members]) => ({ id, branches: members }));
}

/** The outages of `outagesOf`, and that of each DC line. */
export function allOutagesOf(network: Network, options: { openEnded?: boolean } = {}): Outage[] {
  return [
    ...outagesOf(network, options),
    ...[...dcLinesOf(network).keys()].map((id) => ({ id, branches: [], dcLine: true })),
  ];
}

/** Switches off the equipment of an outage. */
export function takeOut(flow: PowerFlow, outage: Outage): void {
  for (const k of outage.branches) flow.setBranch(k, { ...flow.branches[k], inService: false });
  if (outage.dcLine) flow.setDcLine(outage.id, false);
}

/** `mapOutages`, one outage at a time. */
export function* solveOutages<T>(
  flow: PowerFlow,
  outages: readonly Outage[],
  read: (outage: Outage, converged: boolean) => T,
): Iterable<T> {
  const restore = flow.checkpoint();
  const announce = flow.prepareOutages();
  for (const outage of outages) {
    try {
      announce(outage.branches);
      takeOut(flow, outage);
      yield read(outage, flow.solve());
    } finally {
      if (outage.dcLine) flow.setDcLine(outage.id, true);
      restore();
    }
  }
}

/**
 * Solves each outage from the flow's present solution and hands the flow to `read`. Afterwards the flow has its branches
 * and taps back, and is ready to solve again.
 */
export function mapOutages<T>(
  flow: PowerFlow,
  outages: readonly Outage[],
  read: (outage: Outage, converged: boolean) => T,
): T[] {
  return [...solveOutages(flow, outages, read)];
}

/**
 * Takes a solved flow as the base case. The function that it returns assesses a post-contingency state against it: that
 * of the same flow, or of another on the same buses and branches.
 */
export function outageAssessor(base: PowerFlow): (flow: PowerFlow, id: string, converged: boolean) => OutageResult {
  const { network } = base;
  const find = violationFinder(network, "emergency");
  const shown = Int32Array.from([...network.buses.keys()].filter((i) => !network.buses[i].internal));
  const sideOf = ({ kind, value, limit }: Violation): number => 2 * KINDS.indexOf(kind) + Number(value > limit);
  const violations = (flow: PowerFlow, vm: Float64Array, loadings: Float64Array): Violation[] => [
    ...find(vm, loadings),
    ...flow.generatorLimits.violations(),
  ];
  const tolerated = Array.from({ length: 2 * KINDS.length }, () => new Map<BusId, number>());
  for (const it of violations(base, base.vm(), base.loadings("emergency")))
    tolerated[sideOf(it)].set(it.id, excess(it) + WORSENING);
  const lostBefore = base.unsupplied();
  const [deadBefore, slacksBefore] = [new Set(lostBefore.buses), new Set(base.islandSlacks())];
  return (flow, id, converged) => {
    const lost = flow.unsupplied();
    const unsupplied = lost.buses.filter((bus) => !deadBefore.has(bus));
    const lostMw = sum(unsupplied.map((bus) => Math.max(0, flow.injections.loadMw[busIndex(network, bus)])));
    const balancing = flow.islandGenerators().filter(({ id }) => !slacksBefore.has(id));
    const islandSlacks = balancing.map(({ id }) => id);
    const unsuppliedMw = lostMw + (converged && islandSlacks.length > 0 ? shortfallMw(flow, balancing) : 0);
    const [vm, loadings] = converged ? [flow.vm(), flow.loadings("emergency")] : [NOTHING, NOTHING];
    const all = converged ? violations(flow, vm, loadings) : [];
    const caused = worstFirst(all.filter((it) => excess(it) > (tolerated[sideOf(it)].get(it.id) ?? 0)));
    const worst = argMax(loadings);
    return {
      id,
      converged,
      secure: converged && caused.length === 0 && unsuppliedMw < NEGLIGIBLE_MW,
      maxLoading: loadings[worst] || null,
      maxLoadingAt: loadings[worst] ? network.branches[worst].id : null,
      ...suppliedRange(vm, shown),
      unsupplied,
      unsuppliedMw,
      islandSlacks,
      violationCount: caused.length,
      violations: caused.slice(0, LISTED_VIOLATIONS),
    };
  };
}

/** N-1 analysis of a solved flow: one result an outage, in their order. */
export function analyseOutages(flow: PowerFlow, outages: readonly Outage[] = outagesOf(flow.network)): OutageResult[] {
  const assess = outageAssessor(flow);
  return mapOutages(flow, outages, ({ id }, converged) => assess(flow, id, converged));
}

/** The lowest and the highest voltage among those of the `buses` that have one. */
function suppliedRange(vm: Float64Array, buses: Int32Array): Pick<OutageResult, "minVm" | "maxVm"> {
  let minVm = Infinity;
  let maxVm = 0;
  for (let n = 0; n < buses.length; n++) {
    const value = vm[buses[n]];
    if (value > 0 && value < minVm) minVm = value;
    if (value > maxVm) maxVm = value;
  }
  return maxVm > 0 ? { minVm, maxVm } : { minVm: null, maxVm: null };
}

/** What these generators would have to give beyond `maxMw`, or beyond their schedule where they state none. */
function shortfallMw(flow: PowerFlow, generators: readonly Generator[]): number {
  const outputs = flow.generators(generators);
  return sum(generators.map(({ pMw, maxMw = pMw }, g) => Math.max(0, outputs[g].pMw - maxMw)));
}
