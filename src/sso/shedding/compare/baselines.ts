import type { Task } from "../../../core/context.js";
import { argMax, sum } from "../../../numerics/vectors.js";
import { DAMPED_SIGMA, rootOf } from "../../modes/mode.js";
import { ModeSolver } from "../../modes/solver.js";
import type { Condition } from "../../scenarios.js";
import type { Scenario, System } from "../../system.js";
import { outageKey } from "../agent/events.js";
import { Emergency } from "../emergency.js";
import type { Order } from "../orders.js";
import { exhaustiveCure } from "../search.js";

/** A condition with its cheapest cure at the study's usual wind. */
export type TableEntry = Condition & { readonly order: Order };

export const tableTask: Task<{ system: System; conditions: readonly Condition[] }, TableEntry[]> = {
  name: "shedding.table",
  run({ system, conditions }): TableEntry[] {
    const solver = new ModeSolver(system);
    return conditions.flatMap((condition) => {
      const point = solver.solve({ ...condition, windMs: system.normal.windMs });
      const order = typeof point === "string" ? undefined : exhaustiveCure(new Emergency(solver, point));
      return order ? [{ ...condition, order }] : [];
    });
  },
};

/** The order of the entry for the same outage whose compensation and turbines are nearest, if there is one. */
export function lookUp(
  table: readonly TableEntry[],
  { linesOut, compensation, turbines }: Scenario,
): Order | undefined {
  const entries = table.filter((entry) => outageKey(entry.linesOut) === outageKey(linesOut));
  const distance = (entry: TableEntry): number =>
    sum(Object.entries(entry.compensation).map(([id, share]) => Math.abs(share - (compensation[id] ?? 0)))) +
    sum(entry.turbines.map((count, f) => Math.abs(count - turbines[f]))) / sum(turbines);
  return entries[argMax(entries.map((entry) => -distance(entry)))]?.order;
}

/** `order` with more parts shed at the highest-scoring farm that still has turbines online, within the largest loss of infeed. */
function shedAtBest(event: Emergency, order: Order, scores: readonly number[], parts: number): Order | undefined {
  return [...order.keys()]
    .sort((f, g) => scores[g] - scores[f])
    .map((f) => order.with(f, Math.min(event.steps, order[f] + parts)))
    .find((next) => event.turbinesShed(next) > event.turbinesShed(order) && event.allows(next));
}

/**
 * Impedance ranking, in one round. A mode is a zero of the grid's aggregate impedance, so farms are ranked by how far
 * one turbine's removal moves that zero to the left. One part of the first farm is shed and the ranking is repeated, until the
 * model is damped.
 */
export function byImpedance(event: Emergency, target: number): Order {
  for (let order = event.nothing; ; ) {
    const point = event.after(order);
    const mode = point && event.modes(order)?.[0];
    if (!point || !mode || mode.sigma <= target) return order;
    const gains = event.solver
      .shares(point, mode)
      .map(({ sigmaPerTenthShed }, f) => -sigmaPerTenthShed / (point.scenario.turbines[f] || 1));
    const next = shedAtBest(event, order, gains, 1);
    if (!next) return order;
    order = next;
  }
}

/**
 * Wide-area measurement: each round sheds half of the farm that exports the most sub-synchronous power, and measures
 * again. That power is −Re Y·|v|² at the mode, and a farm's share in the mode is proportional to |Y|·|v|².
 */
export function byWideArea(event: Emergency): { order: Order; rounds: number } {
  const { solver } = event;
  let [order, rounds] = [event.nothing, 0];
  for (; rounds < solver.system.shedding.rounds; rounds++) {
    const point = event.after(order);
    const mode = point && event.modes(order)?.[0];
    if (!point || !mode || mode.sigma <= DAMPED_SIGMA) break;
    const powers = solver
      .shares(point, mode)
      .slice(0, solver.system.farms.length)
      .map(({ share }, f) => {
        const admittance = solver.loading(point).admittances[f];
        admittance.evaluate(rootOf(mode));
        const [conductance, susceptance] = admittance.sequences.subarray(6);
        return (-share * conductance) / Math.hypot(conductance, susceptance);
      });
    const next = shedAtBest(event, order, powers, Math.ceil(event.steps / 2));
    if (!next) break;
    order = next;
  }
  return { order, rounds };
}
