import { argMax, maximum, sum } from "../numerics/vectors.js";
import { totalOf } from "./costs.js";
import { kindOf, type Measure, type Plan, slotOf } from "./measures/kinds.js";
import { type Limit, NEGLIGIBLE } from "./model/limit.js";
import { affects } from "./operation/dispatch.js";
import type { Planner } from "./planner.js";
import { GrowthProjection } from "./projection.js";
import { type Checked, scheduleOf } from "./verify.js";

/** How far past the planning year a plan is followed. */
export const YEARS_AHEAD = 10;

/** When a plan's measures are needed, and what follows them. Years count from the base year. */
export interface Sequence {
  /** Null for a measure that is built for its earnings alone. */
  readonly needed: ReadonlyMap<Measure, number | null>;
  /** The first year in which the stages so far leave a violation that a standing measure acts on. */
  readonly dispatchedFrom: number;
  readonly followOn: readonly { readonly measure: Measure; readonly year: number }[];
  /** For a battery: the year in which the limits that it serves are violated in spite of it, or null if none is. */
  readonly outgrown: ReadonlyMap<Measure, number | null>;
  /** The first year past the planning year that no measure on offer holds. */
  readonly failsIn: number | null;
  /** The last year that is counted. */
  readonly horizon: number;
  readonly presentValue: number;
}

function bearsOn(limit: Limit, measure: Measure): boolean {
  return kindOf(measure).operation ? affects(limit, measure) : limit.slots.has(slotOf(measure));
}

/** The limits that a measure bears on, and those that tie in through the plan's batteries. */
function limitsAround(limits: readonly Limit[], plan: Plan, own: readonly Limit[]): Limit[] {
  const operated = plan.filter((it) => kindOf(it).operation && own.some((limit) => affects(limit, it)));
  return limits.filter((limit) => own.includes(limit) || operated.some((it) => affects(limit, it)));
}

/** Going back from the planning year, drops each measure, the dearest first, for as long as the rest hold the limits. */
function yearsNeeded(
  projection: GrowthProjection,
  limits: readonly Limit[],
  costs: ReadonlyMap<Measure, number>,
  years: number,
): Map<Measure, number | null> {
  let left = [...costs.keys()].sort((a, b) => (costs.get(b) ?? 0) - (costs.get(a) ?? 0));
  const needed = new Map<Measure, number | null>(left.map((it) => [it, 0]));
  for (let year = years; year >= (projection.grows ? 0 : years); year--) {
    // A measure that costs money is there for a limit, if only for one that the other measures bring near.
    for (const measure of left.filter((it) => year < years || (costs.get(it) ?? 0) < 0)) {
      const rest = left.filter((it) => it !== measure);
      const own = limits.filter((limit) => bearsOn(limit, measure));
      if (!projection.holds(limitsAround(limits, rest, own), rest, year)) continue;
      needed.set(measure, year === years ? null : year + 1);
      left = rest;
    }
  }
  return needed;
}

/** The change of the network that takes most off a limit's peak at the horizon for its cost. */
function nextMeasure(
  planner: Planner,
  projection: GrowthProjection,
  limit: Limit,
  plan: Plan,
  horizon: number,
): Measure | undefined {
  const peakWith = (some: Plan): number => projection.peak(limit, some, horizon);
  const before = peakWith(plan);
  const candidates = planner.offer.filter(
    (it) => kindOf(it).network && limit.slots.get(slotOf(it))?.effects.has(it.id),
  );
  const merits = candidates.map((it) => {
    const { price, costs } = kindOf(it).account(it, planner.study);
    // A setting that costs nothing has been chosen for the planning year, against limits on its other side too.
    return price > 0
      ? (before - peakWith([...plan.filter((old) => slotOf(old) !== slotOf(it)), it])) / totalOf(costs)
      : 0;
  });
  return maximum(merits) > 1e-12 ? candidates[argMax(merits)] : undefined;
}

/** Follows a plan through the years, and prices it with the upgrades that it only defers. */
function sequenceOf(
  planner: Planner,
  projection: GrowthProjection,
  { plan, schedules, costs: total }: Checked,
): Sequence {
  const { study } = planner;
  const horizon = study.years + (projection.grows ? YEARS_AHEAD : 0);
  const isEverViolated = (limit: Limit): boolean =>
    [horizon, 0].some((year) =>
      [[], ...(plan.some((it) => limit.slots.has(slotOf(it))) ? [plan] : [])].some(
        (some) => projection.peak(limit, some, year) > 0,
      ),
    );
  const limits = planner.basisOf(planner.limits).limits.filter(isEverViolated);
  const costOf = (it: Measure): number => totalOf(kindOf(it).account(it, study, scheduleOf(schedules, it)).costs);
  const needed = yearsNeeded(projection, limits, new Map(plan.map((it) => [it, costOf(it)])), study.years);

  const batteries = plan.filter((it) => kindOf(it).operation && needed.get(it) !== null);
  const served = batteries.map((it) =>
    limits.filter((limit) => affects(limit, it) && projection.peak(limit, plan, study.years) > 0),
  );
  const outgrown = new Map<Measure, number | null>(batteries.map((it) => [it, null]));
  const followOn: { measure: Measure; year: number }[] = [];
  let [present, open, failsIn] = [plan, limits, null as number | null];
  for (let year = study.years + 1; year <= horizon; year++) {
    const violated = open.filter((limit) => projection.peak(limit, present, year) > NEGLIGIBLE);
    // Limits with fewer measures behind them come first, since a limit above them depends on how they are held.
    for (const limit of violated.sort((a, b) => a.mwRelief.size - b.mwRelief.size)) {
      const among = (): Limit[] =>
        limitsAround(open, present, [limit]).filter((it) => it.mwRelief.size <= limit.mwRelief.size);
      while (!projection.holds(among(), present, year)) {
        for (const [b, it] of batteries.entries())
          if (served[b].includes(limit)) outgrown.set(it, outgrown.get(it) ?? year);
        const measure = nextMeasure(planner, projection, limit, present, horizon);
        if (!measure) {
          failsIn ??= year;
          open = open.filter((it) => it !== limit);
          break;
        }
        present = [...present.filter((it) => slotOf(it) !== slotOf(measure)), measure];
        // Two steps at one site in one year are built as the larger.
        const same = followOn.findIndex((it) => it.year === year && slotOf(it.measure) === slotOf(measure));
        followOn.splice(same < 0 ? followOn.length : same, 1, { measure, year });
      }
    }
  }
  const from = (year: number): number =>
    sum(Array.from({ length: horizon + 1 - year }, (_, n) => (1 + study.economics.discountRate) ** -(year + n)));
  const first = Math.min(study.years, ...[...needed.values()].map((year) => year ?? 0));
  const presentValue = sum([
    ...plan.map((it) => costOf(it) * from(needed.get(it) ?? 0)),
    ...followOn.map(({ measure, year }) => costOf(measure) * from(year)),
    (totalOf(total) - sum(plan.map(costOf))) * from(first),
  ]);
  const { standing } = planner.decomposition.master;
  const dispatchable = limits.filter((limit) => standing.some((it) => affects(limit, it)));
  const isDispatched = (year: number): boolean => {
    const built = plan.filter((it) => (needed.get(it) ?? 0) <= year);
    return dispatchable.some((limit) => projection.peak(limit, built, year) > NEGLIGIBLE);
  };
  const dispatchedFrom = [...Array(study.years).keys()].find(isDispatched) ?? study.years;
  return { needed, dispatchedFrom, followOn, outgrown, failsIn, horizon, presentValue };
}

/** The sequences of several plans, along one projection of the growth. */
export function sequencesOf(planner: Planner, plans: readonly Checked[]): Sequence[] {
  const projection = new GrowthProjection(planner);
  return plans.map((it) => sequenceOf(planner, projection, it));
}
