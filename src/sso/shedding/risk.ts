import { maximum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA } from "../modes/mode.js";
import type { Emergency } from "./emergency.js";
import { farmsOf, type Order, sortedBy } from "./orders.js";
import { candidates } from "./search.js";
import { DEVIATIONS } from "./sensitivity.js";

// The cheapest order that meets its margins can still fail on a plant whose errors add up. A little more shedding often
// removes most of that chance, and sometimes it takes much more. So the order minimises ln(turbines) + PRICE × chance.

/** One percentage point less chance of failure is worth this many percent more turbines. */
const PRICE = 3;
const MAX_MOVES = 3;
const MOST_PARTS = 3;
/** Of the moves that are predicted to gain, this many are checked. */
const CHECKED = 2;

/** The upper tail of the normal distribution, by Birnbaum's bound, which is within 3% of it from z = 1.7 on. */
const tail = (z: number): number => (Math.sqrt(2 / Math.PI) * Math.exp((-z * z) / 2)) / (z + Math.sqrt(z * z + 4));

/** The chance that the errors in the parameters leave a mode above −0.5 /s, if every σ were `shift` higher. */
function failureChance(event: Emergency, order: Order, shift = 0): number {
  let worst = 0;
  for (const state of event.states) {
    let chance = 0;
    for (const { sigma, deviation } of state.bounds(order) ?? [])
      if (deviation > 0) chance += tail(Math.max(0, DEVIATIONS + (DAMPED_SIGMA - sigma - shift) / deviation));
    worst = Math.max(worst, chance);
  }
  return worst;
}

/** Orders with a few more parts at one farm, and with as many or fewer at one other. */
function neighbours({ steps }: Emergency, order: Order, farms: readonly number[]): Order[] {
  const lighter = farmsOf(order).flatMap((g) =>
    [...new Set([0, 1, 2].map((less) => (less === 0 ? 0 : Math.max(0, order[g] - less))))].map((it) =>
      order.with(g, it),
    ),
  );
  const orders: Order[] = [];
  for (const base of [order, ...lighter]) {
    for (const f of farms.filter((it) => base[it] === order[it])) {
      const most = Math.min(steps, base[f] + MOST_PARTS);
      for (let parts = base[f] + 1; parts <= most; parts++) orders.push(base.with(f, parts));
    }
  }
  return orders;
}

/** A cure near `cure` that is enough safer to be worth its turbines, or else `cure` itself. */
export function safer(event: Emergency, cure: Order, target: number): Order {
  const scoreOf = (order: Order, chance: number): number => Math.log(event.cost(order)) + PRICE * chance;
  const predicted = (order: Order): number => maximum(event.states.map((it) => it.predictions.sigma(order)));
  let best = cure;
  for (let move = 0; move < MAX_MOVES && failureChance(event, best) > 0; move++) {
    const [from, score, before] = [best, scoreOf(best, failureChance(event, best)), predicted(best)];
    const gainOf = (order: Order): number => {
      const shift = scoreOf(order, 0) < score && event.allows(order) ? predicted(order) - before : 0;
      return shift < 0 ? score - scoreOf(order, failureChance(event, from, shift)) : 0;
    };
    const promising = neighbours(event, from, candidates(event, target))
      .map((order) => ({ order, gain: gainOf(order) }))
      .filter(({ gain }) => gain > 0);
    const isBetter = (it: Order): boolean => event.cures(it, target) && scoreOf(it, failureChance(event, it)) < score;
    best =
      sortedBy(promising, ({ gain }) => -gain)
        .slice(0, CHECKED)
        .find(({ order }) => isBetter(order))?.order ?? from;
    if (best === from) break;
  }
  return best;
}
