import { busIndex } from "../../network/bus-index.js";
import type { BusId, Network } from "../../network/model.js";
import { sum } from "../../numerics/vectors.js";
import type { Candidate } from "./contingencies.js";
import { confirm, type Pace, screen } from "./firm.js";
import { CURTAILED_SHARES, calibrate, flexibleMw } from "./flexible.js";
import { type Connection, OperatingStates } from "./operating-states.js";
import type { CapacityOptions } from "./options.js";
import type { Part } from "./parts.js";
import { CapacitySearch, type StepCapacity } from "./search.js";

export type Sized = Candidate & { readonly flexibleMw?: readonly number[] };

/** A hundredth of the smallest rating at each bus, or else of the network's load. */
export function probeSizes(network: Network): Float64Array {
  const total = sum(network.loads.map(({ pMw }) => Math.abs(pMw))) || network.baseMva;
  const sizes = new Float64Array(network.buses.length).fill(total / 100);
  for (const { from, to, ratingMva } of network.branches) {
    for (const i of [from, to].map((bus) => busIndex(network, bus)))
      sizes[i] = Math.min(sizes[i], (ratingMva || Infinity) / 100);
  }
  return sizes;
}

/** A connection's firm and flexible capacity with all in service, in every operating case at once. */
async function sizeIntact(
  searches: readonly CapacitySearch[],
  connection: Connection,
  expectedStep: number,
  profile: Float64Array | undefined,
  pace: Pace,
): Promise<Sized> {
  let firm: StepCapacity | undefined;
  let byStep: Float64Array | undefined;
  for (const search of searches) {
    const screened = screen(search, connection, expectedStep);
    const calibrated = profile && (await calibrate(search, connection, screened.estimates, profile, pace));
    const found = await confirm(search, connection, screened, calibrated?.error ?? 0, pace);
    if (!firm || found.mw < firm.mw) firm = found;
    byStep = calibrated?.capacities.map((mw, t) => Math.min(mw, byStep?.[t] ?? mw));
  }
  const [failed] = searches.flatMap(({ states }) => states.failedSteps);
  if (failed !== undefined) firm = { mw: 0, step: failed, binding: { kind: "convergence", alreadyViolated: true } };
  const { mw } = firm as StepCapacity;
  return {
    connection,
    isIslanded: searches[0].states.flow.supplyOf(connection.bus) === "island",
    firm: firm as StepCapacity,
    flexibleMw:
      profile && CURTAILED_SHARES.map((share) => Math.max(mw, flexibleMw(byStep as Float64Array, profile, share))),
  };
}

/** A part's capacities with all in service. */
export interface Intact {
  /** By bus: its load and its generation, or why it has neither. Empty if a case has no step with a solution. */
  readonly buses: ReadonlyMap<BusId, readonly Sized[] | "slack" | "unsupplied">;
  /** Each of those connections once: buses that closed switches join share theirs. */
  readonly candidates: readonly Sized[];
  readonly failedSteps: readonly number[];
  readonly violatedSteps: readonly number[];
}

export async function intactCapacities(part: Part, options: CapacityOptions, pace: Pace): Promise<Intact> {
  const searches: CapacitySearch[] = [];
  for (const it of part.cases) {
    const states = new OperatingStates(it, { ...options, reverse: part.reverse }, "normal");
    searches.push(new CapacitySearch(await states.solveBase(pace)));
  }
  const { flow, steps } = searches[0].states;
  const isSolved = searches.every(({ states }) => states.failedSteps.length < steps);
  const [probes, mvar] = [probeSizes(flow.network), -Math.tan(Math.acos(options.powerFactor ?? 1))];
  const constant = steps > 1 ? new Float64Array(steps).fill(1) : undefined;
  const profiles = [options.loadProfile ?? constant, options.generationProfile ?? constant];
  const buses = new Map<BusId, readonly Sized[] | "slack" | "unsupplied">();
  const byNode = new Map<number, Sized[]>();
  let last: Sized[] = [];
  for (const id of isSolved ? part.buses : []) {
    const bus = busIndex(flow.network, id);
    if (!byNode.has(flow.nodeOf(bus)) && flow.supplyOf(bus) !== "none" && !flow.isSlack(bus)) {
      const pair = [];
      for (const [n, mw] of ([-1, 1] as const).entries()) {
        const connection = { bus, mw, mvar, probeMw: probes[bus] };
        pair.push(await sizeIntact(searches, connection, last[n]?.firm.step ?? 0, profiles[n], pace));
      }
      byNode.set(flow.nodeOf(bus), pair);
      last = pair;
    }
    buses.set(id, byNode.get(flow.nodeOf(bus)) ?? (flow.isSlack(bus) ? "slack" : "unsupplied"));
    await pace(1);
  }
  return {
    buses,
    candidates: [...byNode.values()].flat(),
    failedSteps: searches.flatMap(({ states }) => states.failedSteps),
    violatedSteps: searches.flatMap(({ states }) => states.violatedSteps),
  };
}
