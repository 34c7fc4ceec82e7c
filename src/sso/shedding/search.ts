import { maximum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA } from "../modes/mode.js";
import { type Emergency, SLACK } from "./emergency.js";
import { farmsOf, leastBy, type Order, orderFrom, sigmaOf, sortedBy, upTo } from "./orders.js";

/** Orders over several farms are sought among this many, those whose shedding does most. */
const MAX_FARMS = 10;
/** The exhaustive search confirms every order whose estimate is this near to a cure, in 1/s. */
const WIDE_SLACK = 0.5;
/** The first search leaves out a farm whose part in every undamped mode is less than this share of the largest. */
const LEAST_SHARE = 0.02;
const MAX_MOVES = 12;
const MAX_STARTS = 8;
const PARTNERS = 3;
/** Where nothing cures, no turbine is shed for a gain of less than this, in 1/s. */
export const WORTHWHILE = 0.05;

/** Whether an order counts as a cure: by its prediction alone, or by a check. */
type Test = (order: Order) => boolean;

const pairsOf = (farms: readonly number[]): [number, number][] =>
  farms.flatMap((g, k) => farms.slice(0, k).map((f): [number, number] => [f, g]));

const cheapestFirst = (event: Emergency, orders: readonly Order[]): Order[] =>
  sortedBy(orders, (order) => event.cost(order));

const singles = ({ nothing, steps }: Emergency, farms: readonly number[]): Order[] =>
  farms.flatMap((f) => upTo(steps).map((parts) => nothing.with(f, parts)));

/** The farms that take part in the modes above `target`, with at least `least` of the largest participation in one. */
export function candidates(event: Emergency, target: number, least = LEAST_SHARE): number[] {
  const all = farmsOf(event.units);
  const shares = event.states.flatMap((state) =>
    (state.bounds(state.nothing) ?? [])
      .filter(({ sigma }) => sigma > target)
      .map((bound) => state.predictions.participation(bound))
      .map((parts) => {
        const largest = maximum(all.map((f) => parts[f]));
        return parts.map((part) => part / largest);
      }),
  );
  const shareOf = (f: number): number => maximum(shares.map((it) => it[f]));
  const ranked = sortedBy(all, (f) => -shareOf(f));
  const farms =
    least === 0 ? ranked.slice(0, MAX_FARMS * Math.max(1, shares.length)) : ranked.filter((f) => shareOf(f) >= least);
  for (const { predictions } of event.states) predictions.interpolation?.include(farms);
  return farms;
}

/** The candidate farms, those first whose shedding alone comes nearest to a cure. */
function byPromise(event: Emergency, target: number): number[] {
  const { nothing, steps } = event;
  const excess = (f: number, parts: number): number => event.excess(nothing.with(f, parts), target);
  return sortedBy(candidates(event, target, 0), (f) => Math.min(excess(f, steps), excess(f, Math.ceil(steps / 2))));
}

/** Whether shedding farm `f` takes damping from the worst mode, so that less of it may do more. */
const isHarmful = (event: Emergency, f: number): boolean =>
  event.states.some(
    ({ predictions, nothing, steps }) =>
      sigmaOf(predictions.modes(nothing.with(f, steps)) ?? []) > sigmaOf(predictions.tracked) + WORTHWHILE,
  );

/**
 * The cheapest cure that differs from `base` only at farms `f` and `g`, or `best` if none is cheaper. More shedding
 * mostly helps, so only the orders just cheaper than the best so far are tried: a staircase, not the whole square.
 */
function staircase(
  event: Emergency,
  target: number,
  base: Order,
  pair: readonly number[],
  best?: Order,
  cures: Test = (order) => event.cures(order, target),
): Order | undefined {
  // The first farm's shedding rises from none, so that one which can do harm is tried in small amounts.
  const [f, g] = isHarmful(event, pair[1]) ? pair.toReversed() : pair;
  // The most that each farm can shed for less than `best`. If both together do not cure, nothing below them will.
  const others = base.with(f, 0).with(g, 0);
  const budget = best ? event.cost(best) - event.cost(others) : Infinity;
  const most = (h: number): number => {
    let parts = event.steps;
    while (parts > 0 && event.costAt(h, parts) >= budget) parts--;
    return parts;
  };
  const corner = base.with(f, most(f)).with(g, most(g));
  if (!isHarmful(event, f) && !event.mayCure(corner, target + SLACK, true)) return best;
  let found = best;
  for (let a = 0, b = corner[g]; a <= corner[f] && b >= 0; ) {
    const order = base.with(f, a).with(g, b);
    if (!event.allows(order) || (found && event.cost(order) >= event.cost(found))) b--;
    else if (cures(order)) found = order;
    else a++;
  }
  return found;
}

/** The cheapest cure found at the farms of a cure: with fewer parts of any, or with parts moved between two. */
export function trim(
  event: Emergency,
  cure: Order,
  target: number,
  cures: Test = (order) => event.cures(order, target),
): Order {
  for (let best = cure; ; ) {
    const from = best;
    const lighter = farmsOf(from).flatMap((f) => upTo(from[f]).map((parts) => from.with(f, parts - 1)));
    best = cheapestFirst(event, lighter).find(cures) ?? from;
    for (const pair of pairsOf(farmsOf(from))) best = staircase(event, target, best, pair, best, cures) ?? best;
    if (best === from) return best;
  }
}

/** A cure trimmed, or a cheaper one that pairs its largest farm with one of those that help it most. */
export function refine(event: Emergency, cure: Order, target: number): Order {
  const trimmed = trim(event, cure, target);
  const main = leastBy(farmsOf(trimmed), (f) => -event.shed(f, trimmed[f]));
  const half = event.nothing.with(main, trimmed[main] >> 1);
  const others = candidates(event, target).filter((g) => g !== main);
  const partners = sortedBy(others, (g) => event.excess(half.with(g, Math.ceil(event.steps / 2)), target));
  let best = trimmed;
  for (const g of partners.slice(0, PARTNERS)) best = staircase(event, target, event.nothing, [main, g], best) ?? best;
  return best === trimmed ? best : trim(event, best, target);
}

/** `order` with as many more parts at each of its own farms as a cure needs, if the largest loss allows one. */
export function enlarged(event: Emergency, order: Order, target: number): Order | undefined {
  const larger = [0, ...upTo(event.steps)].map((more) =>
    orderFrom(order, (it) => it && Math.min(event.steps, it + more)),
  );
  return larger.find((it) => event.cures(it, target));
}

/** The cheapest cure at one or two farms, by trying them all in order of turbines shed. */
export function exhaustiveCure(event: Emergency, target = DAMPED_SIGMA, slack = WIDE_SLACK): Order | undefined {
  const farms = byPromise(event, target);
  const pairs = pairsOf(farms.slice(0, MAX_FARMS)).flatMap(([f, g]) =>
    singles(event, [f]).flatMap((order) => upTo(event.steps).map((parts) => order.with(g, parts))),
  );
  return cheapestFirst(event, [...singles(event, farms), ...pairs]).find((order) => event.cures(order, target, slack));
}

/** `order` with as few parts fewer at farm `g` as bring it within the largest loss, or else with none there. */
function within(event: Emergency, order: Order, g: number): Order {
  return order[g] === 0 || event.allows(order) ? order : within(event, order.with(g, order[g] - 1), g);
}

/** From `start`, changes one farm at a time while that adds damping. Where the loss limit binds, another farm sheds less. */
function descend(event: Emergency, target: number, farms: readonly number[], start: Order): Order {
  let best = start;
  for (let move = 0; move < MAX_MOVES && !event.cures(best, target); move++) {
    const from = best;
    const moves = farms
      .flatMap((f) => [0, ...upTo(event.steps)].map((parts) => from.with(f, parts)))
      .flatMap((order) => (event.allows(order) ? [order] : farmsOf(from).map((g) => within(event, order, g))));
    // It aims past the target, which the estimate may show as reached when it is not.
    best = leastBy([from, ...moves.filter((it) => event.allows(it))], (it) => event.excess(it, target - WIDE_SLACK));
    if (best === from) break;
  }
  return best;
}

/** Allowed orders that damp most, at any number of farms: from nothing, and from the best sets of whole farms. */
function strongest(event: Emergency, target: number, farms: readonly number[]): Order[] {
  let wholes = [event.nothing];
  for (const f of farms) {
    const larger = wholes.map((order) => within(event, order.with(f, event.steps), f));
    wholes = [...wholes, ...larger.filter((order) => order[f] > 0)];
  }
  const starts = sortedBy(cheapestFirst(event, wholes), (order) => event.excess(order, target - WIDE_SLACK));
  const found = [descend(event, target, farms, event.nothing)];
  for (const start of starts.slice(0, MAX_STARTS)) {
    found.push(descend(event, target, farms, start));
    if (found.some((order) => event.cures(order, target))) break;
  }
  return found;
}

/** Adds the half or whole farm that damps most for its turbines, until that cures. */
function greedy(event: Emergency, target: number, farms: readonly number[], cures: Test): Order | undefined {
  const { steps } = event;
  let order = event.nothing;
  while (!cures(order)) {
    const from = order;
    const excess = (it: Order): number => event.excess(it, target - WIDE_SLACK);
    const moves = farms
      .map((f) => within(event, from.with(f, Math.min(steps, from[f] + Math.ceil(steps / 2))), f))
      .filter((it) => event.cost(it) > event.cost(from) && excess(it) < excess(from));
    if (moves.length === 0) return undefined;
    order = leastBy(moves, (it) => (excess(it) - excess(from)) / (event.cost(it) - event.cost(from)));
  }
  return order;
}

/** The cheapest cure at one or two of `farms`, or `best` if none is cheaper. */
function cheapestPair(
  event: Emergency,
  target: number,
  farms: readonly number[],
  cures: Test,
  known?: Order,
): Order | undefined {
  let best = known;
  for (const f of farms) {
    const sizes = singles(event, [f]).filter((it) => !best || event.cost(it) < event.cost(best));
    if (sizes.length > 0 && event.mayCure(sizes[sizes.length - 1], target + SLACK, true))
      best = sizes.find(cures) ?? best;
  }
  for (const pair of pairsOf(farms.slice(0, MAX_FARMS)))
    best = staircase(event, target, event.nothing, pair, best, cures);
  return best;
}

/**
 * The search runs twice: on predictions alone, and then with checks. The second run starts from the first one's order,
 * so it checks only the few orders that are cheaper and are predicted to come near a cure.
 */
function quickCure(event: Emergency, target: number, farms: readonly number[]): Order | undefined {
  const seems: Test = (order) => event.allows(order) && event.mayCure(order, target);
  const cures: Test = (order) => event.cures(order, target);
  const found = cheapestPair(event, target, farms, seems) ?? greedy(event, target, farms, seems);
  const first = found && trim(event, found, target, seems);
  const larger = first ? farms.filter((f) => first[f] < event.steps).map((f) => first.with(f, first[f] + 1)) : [];
  const known = first && (cures(first) ? first : cheapestFirst(event, larger).find((it) => seems(it) && cures(it)));
  return cheapestPair(event, target, farms, cures, known) ?? greedy(event, target, farms, cures);
}

/** The cheapest confirmed cure that it finds or, if there is none, the allowed order that leaves the least σ. */
export function search(event: Emergency, target: number): Order {
  let best = quickCure(event, target, candidates(event, target));
  if (best) return trim(event, best, target);

  const farms = byPromise(event, target).slice(0, MAX_FARMS);
  const strong = strongest(event, target, farms);
  const cures = strong.filter((order) => event.cures(order, target)).map((order) => trim(event, order, target));
  best = cheapestFirst(event, cures)[0] ?? exhaustiveCure(event, target);
  if (best) return best;
  const nearest = leastBy([event.nothing, ...strong], (order) => event.sigma(order));
  const sigma = event.sigma(nearest);
  return trim(event, nearest, sigma <= DAMPED_SIGMA ? sigma : sigma + WORTHWHILE);
}
