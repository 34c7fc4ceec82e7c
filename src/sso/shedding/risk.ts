import { clamp, maximum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA } from "../modes/mode.js";
import type { Emergency } from "./emergency.js";
import { type Allowance, farmsOf, type Order, sortedBy } from "./orders.js";
import { candidates } from "./search.js";

// The cheapest order that meets its margins can still fail on a plant whose errors add up. A little more shedding often
// removes most of that chance, and sometimes it takes much more. So the order minimises ln(turbines) + PRICE × chance.

/** One percentage point less chance of failure is worth this many percent more turbines. */
const PRICE = 3;
const MAX_MOVES = 3;
const MOST_PARTS = 3;
/** Of the moves that are predicted to gain, this many are checked. */
const CHECKED = 2;

/** E[max(0, Z − z)] of a standard normal Z, for z ≥ 0, with Börjesson and Sundberg's approximation of its tail. */
const normalLoss = (z: number): number =>
  (Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI)) * (1 - z / (0.661 * z + 0.339 * Math.sqrt(z * z + 5.51)));

/**
 * The chance that independent, uniform errors in the parameters raise σ by `room` more than its margin for them. The
 * dominant parameter's effect is kept uniform, since it cannot pass the end of the spread. The others' sum is taken as normal.
 */
export function chanceBeyond({ ofParameters, dominance }: Allowance, room: number): number {
  if (!(ofParameters > 0)) return 0;
  const uniform = clamp(dominance, 0.05, 0.999);
  const deviation = Math.sqrt((1 - uniform * uniform) / 3);
  const rise = 1 + Math.max(0, room) / ofParameters;
  const [near, far] = [normalLoss((rise - uniform) / deviation), normalLoss((rise + uniform) / deviation)];
  return (deviation * (near - far)) / (2 * uniform);
}

/** The chance that the errors in the parameters leave a mode above −0.5 /s after a cure, if every σ were `shift` higher. */
export function failureChance(event: Emergency, cure: Order, shift = 0): number {
  let worst = 0;
  for (const state of event.states) {
    let chance = 0;
    for (const bound of state.bounds(cure) ?? []) chance += chanceBeyond(bound, DAMPED_SIGMA - bound.sigma - shift);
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
