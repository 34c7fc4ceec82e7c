import { maximum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA } from "../modes/mode.js";
import type { Emergency } from "./emergency.js";
import type { Order } from "./orders.js";
import { WORTHWHILE } from "./search.js";

// A search that finds no cure minimises the highest σ with its margin, over all topologies. That may belong to a mode
// which no PMU sees and no order can fix, with a margin of tens of 1/s, and it then hides the mode that really grows.

/** The cheapest cure of an emergency or, if there is none, the order that comes nearest. */
type Search = (event: Emergency) => Order;

/** The margins are capped at each of these in turn, in 1/s, for as long as the allowed loss gives a cure. */
const MARGIN_CAPS = [0, 1, 3, 9];

/** The order that damps the estimated state most. `known` is taken if the searches find nothing better. */
function mostDamping(event: Emergency, target: number, search: Search, known: Order): Order {
  const model = event.alone(0);
  let best = known;
  for (const cap of MARGIN_CAPS) {
    const capped = cap === 0 ? model : event.alone(cap);
    const order = search(capped);
    const isCure = capped.sigma(order) <= target;
    if (isCure ? capped.sigma(best) > target : model.sigma(order) < model.sigma(best)) best = order;
    if (!isCure) break;
  }
  return best;
}

/**
 * The order to give when `joint`, the search's order for all the states with their margins, is no cure. The estimated
 * state comes first: it is cured with its margins if it can be, and otherwise damped as far as the allowed loss permits.
 */
export function bestEffort(event: Emergency, target: number, search: Search, joint: Order): Order {
  if (event.states.length === 1) return mostDamping(event, target, search, joint);
  const estimated = event.alone();
  const own = search(estimated);
  const order = estimated.sigma(own) <= target ? own : mostDamping(event, target, search, own);
  // `joint` stays if it does more for another topology, and either cures the estimated one or damps them all.
  const worst = (it: Order): number => maximum(event.states.map((state) => state.expectedSigma(it)));
  const isSound = estimated.sigma(joint) <= target || worst(joint) <= DAMPED_SIGMA;
  return isSound && worst(order) > Math.max(DAMPED_SIGMA, worst(joint) + WORTHWHILE) ? joint : order;
}
