import { DAMPED_SIGMA } from "../modes/mode.js";
import { bestEffort } from "./best-effort.js";
import { type Bypass, bypassOf, type Deadline, deadlineOf, type Timing } from "./deadline.js";
import type { AgentVerdict } from "./decision.js";
import type { Emergency } from "./emergency.js";
import { leastBy, type Order, orderFrom } from "./orders.js";
import { safer } from "./risk.js";
import { enlarged, refine, search } from "./search.js";

/** The order for an emergency, and whether it is enough and in time. */
export interface Plan {
  readonly status: "cured" | "late" | "incurable";
  readonly order: Order;
  readonly deadline: Deadline | null;
  /** Sought when shedding is late or not enough. */
  readonly bypass: Bypass | null;
  /** What became of the proposal, if there was one. */
  readonly verdict?: Extract<AgentVerdict, "confirmed" | "bettered" | "unconfirmed">;
}

export interface PlanOptions {
  /** The agent's order. */
  readonly propose?: () => Order;
  /** Whether the first state is the likeliest and oscillates, and so comes first when no order cures them all. */
  readonly isEstimateFirst?: boolean;
}

/** An order with its deadline. Where a farm's last few turbines could not carry the swing, the whole farm goes. */
function timed(event: Emergency, order: Order, target: number, timing: Timing): Omit<Plan, "bypass"> {
  const deadline = deadlineOf(event, order, timing);
  if (!(event.sigma(order) <= target)) return { status: "incurable", order, deadline };
  if (deadline?.inTime !== false) return { status: "cured", order, deadline };
  const whole = orderFrom(order, (parts) => (2 * parts > event.steps ? event.steps : parts));
  if (event.cost(whole) > event.cost(order) && event.cures(whole, target)) {
    const later = deadlineOf(event, whole, timing);
    if (later?.inTime) return { status: "cured", order: whole, deadline: later };
  }
  return { status: "late", order, deadline };
}

/**
 * Runs searches that track the known modes, in the estimated state and in those alternatives that have defeated an
 * order so far. Only a search's final order gets the full check in every state. If that finds a mode that was not
 * tracked, the search is repeated with full checks.
 */
function confirming(
  event: Emergency,
  target: number,
): (find: (on: Emergency) => Order | undefined) => Order | undefined {
  const binding: Emergency[] = [];
  let quick = event.tracking(binding);
  return (find) => {
    const hardened = (on: Emergency): Order | undefined => {
      const order = find(on);
      return order && on.sigma(order) <= target ? safer(on, order, target) : order;
    };
    for (;;) {
      const order = hardened(quick);
      if (!order || quick.sigma(order) > target || event.sigma(order) <= target) return order;
      const worst = leastBy(event.states, (state) => -state.ownSigma(order));
      if (worst === event || binding.includes(worst)) return hardened(event);
      binding.push(worst);
      quick = event.tracking(binding);
    }
  };
}

/**
 * The search runs first and knows nothing of the proposal, which is taken only if it is as good and sheds no more. So an
 * agent never adds to what is shed.
 */
export function planOrder(event: Emergency, timing: Timing, { propose, isEstimateFirst }: PlanOptions = {}): Plan {
  const target = DAMPED_SIGMA - event.solver.system.shedding.margin;
  const settled = confirming(event, target);
  const searched = (part: Emergency): Order =>
    (part === event ? settled : confirming(part, target))((on) => search(on, target)) ?? event.nothing;
  const joint = searched(event);
  const found = isEstimateFirst && event.sigma(joint) > target ? bestEffort(event, target, searched, joint) : joint;
  let plan = timed(event, found, target, timing);
  const proposal = propose?.();
  const order =
    proposal?.some(Boolean) &&
    settled((on) => {
      const cure = enlarged(on, proposal, target);
      return cure && refine(on, cure, target);
    });
  if (proposal && order) {
    const own = order.join() === plan.order.join() ? plan : timed(event, order, target, timing);
    const isAsGood = own.status === "cured" || plan.status !== "cured";
    const isTaken = plan.status === "incurable" || (isAsGood && event.cost(own.order) <= event.cost(plan.order));
    const isKept = isTaken && order.some((parts, f) => parts > 0 && proposal[f] > 0);
    plan = { ...(isTaken ? own : plan), verdict: isKept ? "confirmed" : "bettered" };
  } else if (proposal) plan = { ...plan, verdict: "unconfirmed" };
  return { ...plan, bypass: plan.status === "cured" ? null : bypassOf(event) };
}
