import type { Context } from "../../core/context.js";
import { pacer } from "../../core/pace.js";
import { counted } from "../../core/text.js";
import { busIndex } from "../../network/bus-index.js";
import { allOutagesOf } from "../../network/contingency.js";
import { type BusId, isInService, type Network } from "../../network/model.js";
import { notAssessedIn, someIds } from "../../network/not-assessed.js";
import { tiesOf } from "../../network/restoration.js";
import { sum } from "../../numerics/vectors.js";
import { applyOutages } from "./contingencies.js";
import { CURTAILED_SHARES } from "./flexible.js";
import { type Intact, intactCapacities, type Sized } from "./intact.js";
import { type OperatingCase, stepsIn } from "./operating-states.js";
import type { CapacityOptions } from "./options.js";
import { partsOf } from "./parts.js";
import type { BusCapacity, CapacityLimit, HostingCapacity } from "./result.js";
import { applyScreenedOutages, isScreened } from "./screened-outages.js";

function busCapacity(id: BusId, [load, generation]: readonly Sized[], { timeOf }: CapacityOptions): BusCapacity {
  const limitOf = ({ firm: { binding, step, outage, tie } }: Sized): CapacityLimit =>
    binding
      ? { ...binding, ...(outage && { outage }), ...(tie && { tie }), ...(timeOf && { at: timeOf(step) }) }
      : { kind: "none" };
  const [loadMw, generationMw] = [load, generation].map(({ firm }) => (firm.binding ? firm.mw : null));
  const flexible = load.flexibleMw?.map((mw, n) => ({
    share: CURTAILED_SHARES[n],
    loadMw: mw,
    generationMw: generation.flexibleMw?.[n] ?? 0,
  }));
  return {
    id,
    loadMw,
    generationMw,
    loadLimit: limitOf(load),
    generationLimit: limitOf(generation),
    ...(flexible && { flexible }),
  };
}

function notAssessed(
  network: Network,
  options: CapacityOptions,
  failedSteps: readonly number[],
  unsolved: readonly string[],
  screened: boolean,
): string[] {
  const { n1, restore, qLimits, spell = String } = options;
  const running = network.generators.filter(isInService);
  const balancing = running.filter(({ control }) => control === "slack");
  return [
    !n1 && `outages, which need ${spell("n1")}`,
    n1 && !restore && tiesOf(network).length > 0 && `the network after restoration, which needs ${spell("restore")}`,
    screened && `the outages that ${spell("screenOutages")} ruled out by an estimate, which may bind sooner`,
    unsolved.length > 0 && `${counted(unsolved.length, "outage")} without a solution (${someIds(unsolved, 4)})`,
    ...notAssessedIn(network, { ...options, spell, failedSteps, outages: n1 ? [] : undefined }),
    balancing.some((it) => (it.maxMw ?? it.minMw ?? it.maxMvar ?? it.minMvar) !== undefined) &&
      "the slack's power limits",
    !qLimits &&
      running.some((it) => it.control === "voltage" && (it.maxMvar ?? it.minMvar) !== undefined) &&
      `generators' reactive limits, which need ${spell("qLimits")}`,
    "fault levels, voltage steps and power quality",
  ].filter((phrase) => typeof phrase === "string");
}

/** The most load and the most generation that can connect at each bus, in every step of every one of `cases`. */
export async function hostingCapacity(
  cases: readonly OperatingCase[],
  options: CapacityOptions,
  context: Context,
): Promise<HostingCapacity> {
  const [{ network }] = cases;
  const { n1 = false, powerFactor = 1 } = options;
  const asked =
    options.buses?.map((id) => network.buses[busIndex(network, id)]) ?? network.buses.filter((it) => !it.internal);
  const ids = asked.map(({ id }) => id);
  const ties = options.restore ? tiesOf(network, options.ties) : undefined;
  const parts = partsOf(cases, ids, options.reverse, Boolean(ties));
  const pace = pacer(context, "Finding each bus's capacity", ids.length);
  const intact: Intact[] = [];
  for (const part of parts) intact.push(await intactCapacities(part, options, pace));
  const failedSteps = [...new Set(intact.flatMap((it) => it.failedSteps))];
  const violatedSteps = new Set(intact.flatMap((it) => it.violatedSteps)).size;
  const summary = { converged: failedSteps.length === 0, steps: stepsIn(cases[0]), n1, powerFactor, violatedSteps };
  if (intact.some((it) => it.buses.size === 0)) return { ...summary, buses: [], notAssessed: [] };

  const unsolved = new Set<string>();
  let screened = false;
  if (n1) {
    const total = sum(parts.flatMap((part) => part.cases.map((it) => allOutagesOf(it.network).length)));
    const paceOutages = pacer(context, "Checking each outage", total);
    for (const [p, { cases: own, reverse }] of parts.entries()) {
      for (const it of own) {
        const { candidates } = intact[p];
        const screens = isScreened(it, candidates.length, options);
        const ids = screens
          ? await applyScreenedOutages(it, candidates, { ...options, reverse }, paceOutages)
          : await applyOutages(it, candidates, { ...options, reverse, ties }, paceOutages);
        for (const id of ids) unsolved.add(id);
        screened ||= screens;
      }
    }
  }
  const found = new Map(intact.flatMap((it) => [...it.buses]));
  const buses = ids.map((id): BusCapacity => {
    const pair = found.get(id);
    if (typeof pair === "object") return busCapacity(id, pair, options);
    const [mw, limit] = pair === "slack" ? [null, { kind: "none" } as const] : [0, { kind: "unsupplied" } as const];
    return { id, loadMw: mw, generationMw: mw, loadLimit: limit, generationLimit: limit };
  });
  return { ...summary, buses, notAssessed: notAssessed(network, options, failedSteps, [...unsolved], screened) };
}
