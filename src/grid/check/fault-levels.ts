import { groupBy } from "../../core/group-by.js";
import { busIndex } from "../../network/bus-index.js";
import { faultLevels } from "../../network/short-circuit/fault-levels.js";
import { kindOf, type Measure, type Plan, reinforced, slotOf } from "../measures/kinds.js";
import type { Condition } from "../model/master.js";
import { busName, type GridStudy } from "../study.js";
import { type Finding, stampOf } from "./problems.js";

export function hasFaultRatings({ network }: GridStudy): boolean {
  return network.buses.some(({ maxFaultKa }) => maxFaultKa !== undefined);
}

/** By the name of each rated bus: IEC 60909's maximum current over its rating, with every source in service. */
function faultUse(study: GridStudy, plan: Plan): Map<string, number> {
  if (!hasFaultRatings(study)) return new Map();
  const network = reinforced({ ...study, loadCase: undefined }, plan);
  const loads = [...network.loads, ...plan.flatMap((it) => kindOf(it).faultSource?.(it, study) ?? [])];
  const rated = faultLevels({ ...network, loads }).buses.filter(({ maxFaultKa }) => maxFaultKa);
  return new Map(
    rated.map(({ id, ikssKa, maxFaultKa = 1 }) => [busName(study, busIndex(network, id)), (ikssKa ?? 0) / maxFaultKa]),
  );
}

export function faultProblems(study: GridStudy, plan: Plan): Finding[] {
  const timeless = {
    outage: null,
    restoredBy: null,
    loadCase: null,
    worstAt: stampOf(study, 0),
    hours: 0,
    unservedMwh: 0,
  };
  return [...faultUse(study, plan)]
    .filter(([, use]) => use > 1)
    .map(([at, shareOfLimit]) => ({ kind: "short-circuit", at, ...timeless, shareOfLimit, steps: new Int32Array() }));
}

/**
 * For each rating that a plan exceeds, the condition that the changes of its fault current, one slot at a time, bring it
 * back. It covers the plan's own slots, and all stations' where the rating is exceeded without any measure.
 */
export function faultConditions(study: GridStudy, plan: Plan, offer: readonly Measure[]): Condition[] {
  const exceeded = [...faultUse(study, plan)].filter(([, use]) => use > 1);
  if (exceeded.length === 0) return [];
  const baseUse = faultUse(study, []);
  const isExceededAlready = exceeded.some(([name]) => (baseUse.get(name) ?? 0) > 1);
  const taken = new Set(plan.map(slotOf));
  const varied = offer.filter(
    (it) => taken.has(slotOf(it)) || (isExceededAlready && kindOf(it).network && it.site.startsWith("station")),
  );
  const slots = [...groupBy(varied, slotOf)].map(([slot, candidates]) => {
    const rest = plan.filter((it) => slotOf(it) !== slot);
    return {
      none: faultUse(study, rest),
      each: candidates.map((it) => [it.id, faultUse(study, [...rest, it])] as const),
    };
  });
  return exceeded.map(([name, use]) => {
    const at = (uses: Map<string, number>): number => uses.get(name) ?? 0;
    return {
      place: `short-circuit ${name}`,
      constant: slots.reduce((total, { none }) => total + at(none) - use, use - 1),
      values: new Map(slots.flatMap(({ none, each }) => each.map(([id, uses]) => [id, at(uses) - at(none)] as const))),
    };
  });
}
