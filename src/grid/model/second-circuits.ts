import { sum } from "../../numerics/vectors.js";
import type { Plan } from "../measures/kinds.js";
import { peakOf, peakStepOf } from "../series.js";
import { borrowExcess, type Effect, LIFTED, type Limit, NONE, type SlotEffects } from "./limit.js";
import { chosenIn } from "./zones.js";

/** A limit with less room than this share of its size bears on the choice of second circuits. */
const NEAR = 0.1;

/** Whether a limit's state arises only with a second circuit, and the limit is not that corridor's own rating. */
export function needsSecondCircuit({ slots }: Limit): boolean {
  return [...slots.values()].some(
    ({ effects }) => effects.get(NONE) === LIFTED && ![...effects.values()].some(({ capacity }) => capacity),
  );
}

/** What the outage of a second circuit adds to the excess in step `t`. */
function riseAt({ series }: SlotEffects, { outage }: Effect, t: number): number {
  return outage ? outage.shift + sum(outage.factors.map((factor, i) => factor * series[i][t])) : 0;
}

/**
 * An intact voltage limit that also covers the worst outage among a plan's second circuits. For any θ ≥ 0, the largest
 * of their rises δ is at most θ + Σ max(0, δ − θ), which is linear in the plan (Bertsimas and Sim's robust counterpart).
 * θ lies between the two largest rises of the `reference` plan, for which that sum is then exact. With one rise, θ is that
 * rise, so that further circuits whose outages are milder add nothing.
 */
export function withCircuitOutages(limit: Limit, reference: Plan): Limit {
  if (![...limit.slots.values()].some(({ effects }) => [...effects.values()].some(({ outage }) => outage)))
    return limit;
  const step = peakStepOf(limit.p);
  const [worst, second] = [...chosenIn(reference)]
    .flatMap(([slot, id]) => {
      const own = limit.slots.get(slot);
      const effect = own?.effects.get(id);
      return own && effect ? { own, effect, rise: riseAt(own, effect, step) } : [];
    })
    .filter(({ rise }) => rise > 0)
    .sort((a, b) => b.rise - a.rise);
  const threshold = second ? (worst.rise + second.rise) / 2 : (worst?.rise ?? 0);
  const withExcessRise = (own: SlotEffects, effect: Effect): Effect => {
    const { shift, factors = [], outage } = effect;
    const rise = riseAt(own, effect, step);
    if (!outage || rise <= threshold) return effect;
    const share = 1 - threshold / rise;
    return { shift: shift + share * outage.shift, factors: factors.map((it, i) => it + share * outage.factors[i]) };
  };
  const slots = [...limit.slots].map(([slot, own]): [string, SlotEffects] => [
    slot,
    { ...own, effects: new Map([...own.effects].map(([id, effect]) => [id, withExcessRise(own, effect)])) },
  ]);
  const p = worst ? limit.p.slice() : limit.p;
  if (worst) {
    const { shift = 0, factors: [perMw = 0, perMvar = 0] = [] } = worst.effect.outage ?? {};
    const [[mw, mvar], share] = [worst.own.series, threshold / worst.rise];
    for (let t = 0; t < p.length; t++) p[t] += share * (shift + perMw * mw[t] + perMvar * mvar[t]);
  }
  return { ...limit, p, slots: new Map(slots) };
}

/** Whether the outage of one of a plan's second circuits brings one of the `limits` near binding, before any dispatch. */
export function nearsCircuitOutage(plan: Plan, limits: Iterable<Limit>): boolean {
  return [...limits].some(
    (limit) =>
      secondCircuitsIn(plan, [limit]).length > 0 &&
      peakOf(borrowExcess(withCircuitOutages(limit, plan), chosenIn(plan))) > -NEAR * limit.size,
  );
}

/** The measures of `plan` whose outage bears on one of the `limits`. */
export function secondCircuitsIn(plan: Plan, limits: Iterable<Limit>): Plan {
  const slots = [...limits].flatMap((limit) => [...limit.slots.values()]);
  return plan.filter(({ id }) => slots.some(({ effects }) => effects.get(id)?.outage));
}
