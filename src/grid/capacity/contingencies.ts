import { allOutagesOf, type Outage } from "../../network/contingency.js";
import { isInService } from "../../network/model.js";
import type { PowerFlow } from "../../network/power-flow.js";
import { switched, type Tie, tieFinder } from "../../network/restoration.js";
import type { PowerFlowOptions } from "../../network/solver.js";
import type { StudyLimits } from "./constraints.js";
import { confirm, type Pace, screen } from "./firm.js";
import { type Connection, type OperatingCase, OperatingStates } from "./operating-states.js";
import { CapacitySearch, type StepCapacity } from "./search.js";

/** A connection, and the lowest capacity that has been found for it. */
export interface Candidate {
  readonly connection: Connection;
  /** Whether its bus is in an island without a slack when all is in service. */
  readonly isIslanded: boolean;
  firm: StepCapacity & { readonly outage?: string; readonly tie?: string };
}

/** One state that an outage can leave. */
export interface Topology {
  readonly search: CapacitySearch;
  readonly tie?: Tie;
  readonly lostSlack: boolean;
}

/** Whether the slack is a power plant that has been cut off from most buses, which then run on under another plant. */
export function hasLostSlack(flow: PowerFlow): boolean {
  const { buses, generators } = flow.network;
  if (
    flow.islandSlacks().length === 0 ||
    generators.some((it) => it.control === "slack" && isInService(it) && it.maxMw === undefined)
  )
    return false;
  return 2 * buses.filter((_, i) => flow.supplyOf(i) === "island").length > buses.length;
}

function isConnected({ search, lostSlack }: Topology, { connection, isIslanded }: Candidate): boolean {
  const { flow } = search.states;
  const supply = flow.supplyOf(connection.bus);
  return supply === "grid" || (supply === "island" && (isIslanded || lostSlack) && !flow.isSlack(connection.bus));
}

/** A connection's capacity after an outage, up to its capacity so far; `undefined` where the outage disconnects it. */
async function capacityIn(
  topology: Topology,
  candidate: Candidate,
  pace: Pace,
): Promise<Candidate["firm"] | undefined> {
  const { search, tie } = topology;
  const { connection, firm } = candidate;
  if (!isConnected(topology, candidate)) return undefined;
  const found = await confirm(search, connection, screen(search, connection, firm.step, firm.mw), 0, pace);
  return { ...found, ...(tie && { tie: tie.id }) };
}

type Options = PowerFlowOptions & StudyLimits;

/**
 * Lowers the candidates' capacities to what holds after one outage, in the best of the `alternatives` that hold without the
 * connection, or of all if none does. Tells whether one has a solution in every step. If none has, no capacity is left,
 * unless existing violations may be worsened.
 */
export async function applyOutage(
  outage: Outage,
  alternatives: readonly Topology[],
  candidates: readonly Candidate[],
  options: Options,
  pace: Pace,
): Promise<boolean> {
  const solved = alternatives.filter(({ search }) => search.states.failedSteps.length === 0);
  if (solved.length === 0) {
    const [{ search, tie }] = alternatives;
    const binding = { kind: "convergence", alreadyViolated: true } as const;
    const none = { mw: 0, step: search.states.failedSteps[0], binding, outage: outage.id, ...(tie && { tie: tie.id }) };
    for (const it of options.worsening ? [] : candidates)
      if (it.firm.mw > 0 && isConnected(alternatives[0], it)) it.firm = none;
  }
  const secure = solved.filter(({ search }) => search.states.violatedSteps.length === 0);
  const partly = alternatives.filter(({ search: { states } }) => states.failedSteps.length < states.steps);
  const usable = [secure, solved, partly].find((it) => it.length > 0) ?? [];
  for (const candidate of candidates.filter(({ firm }) => firm.mw > 0)) {
    let best: Candidate["firm"] | undefined;
    for (const topology of usable) {
      const found = await capacityIn(topology, candidate, pace);
      if (found && found.mw > (best?.mw ?? -1)) best = found;
      if (best && !best.binding) break;
    }
    if (best?.binding && best.mw < candidate.firm.mw) candidate.firm = { ...best, outage: outage.id };
    await pace(0);
  }
  return solved.length > 0;
}

/**
 * Lowers the candidates' capacities to what holds after each single outage, and with `ties` after restoration too. Returns
 * the ids of the outages that have a step without a solution.
 */
export async function applyOutages(
  base: OperatingCase,
  candidates: readonly Candidate[],
  options: Options & { readonly ties?: readonly Tie[] },
  pace: Pace,
): Promise<string[]> {
  const tiesFor = options.ties && tieFinder(base.network, options.ties);
  const unsolved = new Set<string>();
  const prepare = async (outage: Outage, tie?: Tie): Promise<Topology> => {
    const states = new OperatingStates(
      { ...base, network: switched(base.network, { outage, tie }) },
      options,
      "emergency",
    );
    return { search: new CapacitySearch(await states.solveBase(pace)), tie, lostSlack: hasLostSlack(states.flow) };
  };
  for (const outage of allOutagesOf(base.network)) {
    for (const ties of [[undefined], tiesFor?.(outage) ?? []].filter((it) => it.length > 0)) {
      const alternatives = [];
      for (const tie of ties) alternatives.push(await prepare(outage, tie));
      if (!(await applyOutage(outage, alternatives, candidates, options, pace))) unsolved.add(outage.id);
    }
    await pace(1);
  }
  return [...unsolved];
}
