import { inBatches, runBatches } from "../../core/batches.js";
import type { Context, Task } from "../../core/context.js";
import { counted } from "../../core/text.js";
import type { BusId } from "../../network/model.js";
import { seededRandom, streamSeed } from "../../numerics/random.js";
import { argMax } from "../../numerics/vectors.js";
import { lineIndex, singleOutages } from "../lines.js";
import { DAMPED_SIGMA, grows } from "../modes/mode.js";
import { ModeSolver } from "../modes/solver.js";
import type { Scenario, System } from "../system.js";
import { Decider } from "./decider.js";
import { orderOf } from "./decision.js";
import { departuresOf, freedomsOf } from "./departures.js";
import { Emergency } from "./emergency.js";
import { measure } from "./measurement.js";
import { windEdges } from "./ras.js";

// Where shedding needs PMUs. A placement is judged by what it is for: the orders that the decider gives from it.

/** What the decider made of one event. */
interface Result {
  readonly oscillates: boolean;
  readonly isDamped: boolean;
  readonly turbinesShed: number;
  /** The lines whose status it got wrong, or could not tell. */
  readonly unclear: readonly string[];
}

export interface Pmu {
  readonly bus: BusId;
  readonly reason: string;
  /** The events that are no longer served when this PMU alone is lost. */
  readonly eventsLostWithout: number;
}

export interface PmuPlacement {
  readonly pmus: readonly Pmu[];
  /** Events that grow, and that an order from PMUs at every bus damps. */
  readonly events: number;
  /** Those that this placement damps too, without shedding much more. */
  readonly served: number;
  readonly unserved: readonly { readonly linesOut: readonly string[]; readonly isDamped: boolean }[];
  /** The outages of events that grow, and that no order from PMUs at every bus damps. They are not among `events`. */
  readonly undamped: readonly (readonly string[])[];
  /** Turbines shed over all events, as a multiple of those with PMUs at every bus. */
  readonly sheddingRatio: number | null;
}

interface Batch {
  readonly system: System;
  readonly pmus?: readonly BusId[];
  readonly events: readonly { readonly scenario: Scenario; readonly seed: number }[];
}

/** An event is served when its order sheds at most this multiple of the fully observed one, and one part of a farm more. */
export const MOST_SHEDDING = 1.2;
/** Loads and generators are drawn with this share of the standard deviations that state estimation allows them. */
const DEPARTURE = 0.3;
const MOST_VARIED = 150;
const MAX_ADDED = 20;
const EVENTS_PER_TASK = 12;

export const placementTask: Task<Batch, Result[]> = {
  name: "shedding.placement",
  run({ system, pmus, events }): Result[] {
    const solver = new ModeSolver(system);
    const decider = new Decider(solver);
    return events.map(({ scenario, seed }) => {
      const point = solver.solve(scenario);
      if (typeof point === "string" || !solver.tryModes(point)?.some(grows))
        return { oscillates: false, isDamped: false, turbinesShed: 0, unclear: [] };
      const decision = decider.decide(measure(solver, point, seededRandom(seed), 1, pmus && new Set(pmus)));
      const truth = new Emergency(solver, point);
      const real = [...point.topology.out].map((k) => system.network.branches[k].id);
      const unclear = [decision.estimate?.linesOut ?? [], ...decision.alternatives].flatMap((lines) => [
        ...lines.filter((id) => !real.includes(id)),
        ...real.filter((id) => !lines.includes(id)),
      ]);
      const isDamped = truth.sigma(orderOf(truth, decision)) <= DAMPED_SIGMA;
      return { oscillates: true, isDamped, turbinesShed: decision.turbinesShed, unclear };
    });
  },
};

/** Whether the events' loads and generators differ from the study's. In a larger grid, estimating them takes too long. */
export const variesLoads = (system: System): boolean => freedomsOf(system).length <= MOST_VARIED;

/**
 * Normal operation, every single outage and the catalogue's, each at a low and a high wind. Loads and generators differ
 * from the study's where `variesLoads`, since an outage without a PMU is then much harder to find.
 */
function eventsOf(system: System, seed: number): Batch["events"] {
  const { catalogue, network, normal } = system;
  const outages = new Map(
    [[], ...(catalogue?.outages ?? []), ...singleOutages(network)].map((it) => [[...it].sort().join(), it]),
  );
  const [edges, random] = [windEdges(system), seededRandom(seed)];
  const freedoms = variesLoads(system) ? freedomsOf(system) : [];
  const scenarios = [...outages.values()].flatMap((linesOut) =>
    [...new Set([edges[0], edges[edges.length - 1]])].map((wind) => {
      const windMs = normal.windMs.map(() =>
        Math.max(0, wind + (catalogue?.windSpreadMs ?? 1) * (2 * random.uniform() - 1)),
      );
      const amounts = freedoms.map(() => DEPARTURE * random.normal());
      return { ...normal, linesOut, windMs, departures: departuresOf(system, freedoms, amounts) };
    }),
  );
  return scenarios.map((scenario, k) => ({ scenario, seed: streamSeed(seed, k) }));
}

/** The buses of the farms and plants, and the from end of each series capacitor's line. */
function firstPmus({ farms, plants = [], network, normal }: System): Map<BusId, string> {
  const compensated = new Set(Object.keys(normal.compensation).map((name) => lineIndex(network, name)));
  const capacitors = network.branches.filter(
    ({ kind, capacitorOhm, xOhm }, k) => compensated.has(k) || capacitorOhm || (kind !== "transformer" && xOhm < 0),
  );
  const pmus = new Map<BusId, string>();
  for (const [bus, reason] of [
    ...[...farms, ...plants].map((it) => [it.bus, it.name] as const),
    ...capacitors.map((it) => [it.from, `series capacitor on ${it.id}`] as const),
  ])
    pmus.set(bus, pmus.has(bus) ? `${pmus.get(bus)}, ${reason}` : reason);
  return pmus;
}

/** Starts from `existing`, or from the plants and capacitors, and adds a PMU where outages are mistaken most, until none is. */
export async function placePmus(context: Context, system: System, existing?: readonly BusId[]): Promise<PmuPlacement> {
  const { network, normal, shedding } = system;
  const size = Math.ceil(EVENTS_PER_TASK / Math.ceil(network.buses.length / 50));
  const batchesOf = (some: Batch["events"], pmus?: readonly BusId[]): Batch[] =>
    inBatches(some, size).map((it) => ({ system, pmus, events: it }));
  const all = eventsOf(system, context.seed);
  const observed = await runBatches(context, "Deciding with every PMU", placementTask, batchesOf(all));
  const [events, best] = [all.filter((_, k) => observed[k].isDamped), observed.filter(({ isDamped }) => isDamped)];
  const part = Math.max(...normal.turbines, ...(normal.units ?? []), 0) / shedding.steps;
  const isServed = ({ isDamped, turbinesShed }: Result, k: number): boolean =>
    isDamped && turbinesShed <= MOST_SHEDDING * best[k % best.length].turbinesShed + part;

  const wanted = firstPmus(system);
  const pmus = existing ? new Map(existing.map((bus) => [bus, "Given"])) : new Map(wanted);
  let results: Result[] = [];
  for (let added = 0; ; added++) {
    results = await runBatches(
      context,
      `Deciding with ${counted(pmus.size, "PMU")}`,
      placementTask,
      batchesOf(events, [...pmus.keys()]),
    );
    const failed = results.filter((it, k) => !isServed(it, k));
    const lines = failed.flatMap(({ unclear }) => unclear).map((id) => network.branches[lineIndex(network, id)]);
    const open = lines.filter(({ from }) => !pmus.has(from));
    const line = open[argMax(open.map(({ from }) => open.filter((it) => it.from === from).length))];
    // With the topology clear, the margin is wide because a farm's power is poorly observed.
    const feeder = network.branches.find(({ from, to }) => wanted.has(to) && !pmus.has(from));
    const next =
      [...wanted].find(([bus]) => !pmus.has(bus)) ??
      (line && ([line.from, `Shows whether ${line.id} is open`] as const)) ??
      (feeder && ([feeder.from, `Measures the flow into bus ${feeder.to}`] as const));
    if (failed.length === 0 || !next || added === MAX_ADDED + wanted.size) break;
    pmus.set(next[0], next[1]);
  }

  const buses = [...pmus.keys()];
  const losses = buses.flatMap((_, k) => batchesOf(events, buses.toSpliced(k, 1)));
  const without = await runBatches(context, "Deciding without each PMU", placementTask, losses);
  const isLost = (it: Result, k: number): boolean => isServed(results[k], k) && !isServed(it, k);
  const total = (some: readonly Result[]): number =>
    some.reduce((sum, it, k) => sum + (results[k].isDamped ? it.turbinesShed : 0), 0);
  return {
    pmus: [...pmus].map(([bus, reason], k) => ({
      bus,
      reason,
      eventsLostWithout: without.slice(k * events.length, (k + 1) * events.length).filter(isLost).length,
    })),
    events: events.length,
    served: results.filter(isServed).length,
    unserved: results.flatMap((it, k) =>
      isServed(it, k) ? [] : { linesOut: events[k].scenario.linesOut, isDamped: it.isDamped },
    ),
    undamped: all.flatMap(({ scenario }, k) =>
      observed[k].oscillates && !observed[k].isDamped ? [scenario.linesOut] : [],
    ),
    sheddingRatio: total(best) > 0 ? total(results) / total(best) : null,
  };
}
