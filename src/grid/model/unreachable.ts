import { groupBy } from "../../core/group-by.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import { magnitude, worstStep } from "../check/state.js";
import type { Plan } from "../measures/kinds.js";
import { type Limit, NONE } from "./limit.js";
import { type Condition, totalAt } from "./master.js";
import type { Decomposition } from "./search.js";

/** The places whose cuts no plan meets. If each can be met alone, those that `plan`, the nearest to all, leaves violated. */
export function conflictsIn({ master }: Decomposition, plan: Plan): string[] {
  const hard = master.cuts.filter(({ zone }) => zone === undefined);
  const unreachable = hard.filter((cut) => master.extentOf(cut)[0] > 0);
  const options = master.optionsOfPlan(plan);
  const violated = unreachable.length > 0 || !options ? unreachable : hard.filter((cut) => totalAt(cut, options) > 0);
  return [...new Set(violated.map(({ place }) => place))];
}

/** For each overload that cannot be cured, the condition that its element gets the units that are overloaded least. */
export function leastOverloaded(unreachable: readonly Limit[]): Condition[] {
  const overloads = groupBy(
    unreachable.filter(({ q }) => q),
    ({ place }) => place,
  );
  return [...overloads].flatMap(([place, limits]) => {
    const uses = new Map<string, number>();
    for (const limit of limits) {
      const peak = magnitude(limit, worstStep(limit));
      for (const [id, { capacity }] of [...limit.slots.values()].flatMap(({ effects }) => [...effects]))
        if (capacity) uses.set(id, maximum([1, peak / capacity, uses.get(id) ?? 0]));
    }
    const least = 1.001 * minimum([...uses.values()]);
    if (!((uses.get(NONE) ?? 0) > least)) return [];
    return [
      {
        place: `largest ${place}`,
        constant: 1,
        values: new Map([...uses].flatMap(([id, use]) => (use <= least ? [[id, -1] as const] : []))),
      },
    ];
  });
}
