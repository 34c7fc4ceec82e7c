import { groupBy } from "../../core/group-by.js";
import { groups } from "../../network/islands.js";
import { maximum } from "../../numerics/vectors.js";
import { affects } from "../operation/dispatch.js";
import { stepsAbove } from "../series.js";
import { borrowExcess, type Limit, relieve } from "./limit.js";
import type { Zone } from "./zones.js";

/** A measure is on a limit's feeder if it has this share of the largest effect on that limit. */
const ON_FEEDER = 0.25;
/** A limit that spans feeders joins them only if it is violated without measures in this share of the steps. */
const JOINING = 0.02;

/** A limit with the dispatch at some `buses` fixed, as it was in the year that the limit was read from. */
function withFixed(limit: Limit, buses: ReadonlySet<number>): Limit {
  if (![...buses].some((bus) => limit.mwRelief.has(bus) || limit.mvarRelief.has(bus))) return limit;
  const p = limit.p.slice();
  for (const it of limit.schedules) if (buses.has(it.measure.bus)) relieve(p, limit, it.measure.bus, it);
  const rest = (reliefs: Limit["mwRelief"]): Limit["mwRelief"] =>
    new Map([...reliefs].filter(([bus]) => !buses.has(bus)));
  return { ...limit, p, mwRelief: rest(limit.mwRelief), mvarRelief: rest(limit.mvarRelief) };
}

/**
 * Splits a zone into its feeders, each with an operating cost of its own in the master. Under one cost, the cuts needed
 * grow with the product of the feeders' choices, and not with their sum. For each feeder, the dispatch of the others stays
 * as it was in the last AC year.
 */
export function feedersOf({ limits, operated }: Zone): Zone[] {
  const members = limits.map(({ mwRelief }) => {
    const reliefs = operated.map(({ bus }) => Math.abs(mwRelief.get(bus) ?? 0));
    const least = ON_FEEDER * maximum(reliefs);
    return [...reliefs.keys()].filter((m) => reliefs[m] > least).map((m) => limits.length + m);
  });
  const joinedBy = (some: readonly number[]): ArrayLike<number> =>
    groups(
      limits.length + operated.length,
      some.flatMap((n) => members[n].map((m) => [n, m] as const)),
    ).of;
  const isJoining = (limit: Limit): boolean =>
    stepsAbove(borrowExcess(limit, new Map()), 0).length > JOINING * limit.p.length;
  const joining = [...limits.keys()].filter((n) => isJoining(limits[n]));
  const first = joinedBy(joining);
  const loaded = new Set(joining.map((n) => first[n]));
  const spans = (n: number): boolean =>
    new Set(members[n].map((m) => first[m]).filter((it) => loaded.has(it))).size > 1;
  const of = joinedBy([...limits.keys()].filter((n) => !spans(n)));
  const feeders = new Set(joining.map((n) => of[n]));
  return [...groupBy(limits.keys(), (n) => of[n])].map(([feeder, some]) => {
    const isElsewhere = (m: number): boolean => of[m] !== feeder && feeders.has(of[m]) && feeders.has(feeder);
    const fixed = new Set(operated.filter((_, m) => isElsewhere(limits.length + m)).map(({ bus }) => bus));
    const own = some.map((n) => withFixed(limits[n], fixed));
    return { limits: own, operated: operated.filter((it) => own.some((limit) => affects(limit, it))) };
  });
}
