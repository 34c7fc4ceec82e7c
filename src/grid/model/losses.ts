import { groupBy } from "../../core/group-by.js";
import type { Check } from "../check/check.js";
import { solveIntact } from "../check/intact.js";
import { Year } from "../check/year.js";
import { type Measure, type Plan, slotOf } from "../measures/kinds.js";
import { BaseCase } from "../operation/base-case.js";

/** What measures do to the losses near one plan. Estimates from the network without measures count a saving twice. */
export interface LossesNear {
  /** The plan's own year, for the marginal loss factors. */
  readonly baseCase: BaseCase;
  /** The change in the yearly cost of losses, given its `estimate` for the network without measures. */
  costOf(measure: Measure, estimate: number): number;
}

/** Taps and open points are solved anew only while their number times the buses stays below this. */
const MAX_WORK = 30_000;

/** Σ price × I² of the line that has branch `k`. */
function heatOf({ year, stepCost }: BaseCase, k: number): number {
  const [mw, mvar] = year.flows(year.elements[year.elementOf[k]] ?? { name: "", branches: [k] });
  let total = 0;
  for (let t = 0; t < stepCost.length; t++) total += stepCost[t] * (mw[t] * mw[t] + mvar[t] * mvar[t]);
  return total;
}

/** The cost of losses under any plan, by AC power flow in the sampled steps of a year and with its schedules. */
function sampledLosses({ year: { study, schedules }, samples }: BaseCase): (plan: Plan) => number {
  const pick = (values: Float64Array): Float64Array => Float64Array.from(samples, (t) => values[t]);
  const sample = {
    ...study,
    timeline: { ...study.timeline, localMinutes: Int32Array.from(samples, (t) => study.timeline.localMinutes[t]) },
    series: study.series.map((it) => ({ ...it, values: pick(it.values) })),
    pricePerMwh: pick(study.pricePerMwh),
  };
  const operated = schedules.map(({ measure, mw, mvar }) => ({ measure, mw: pick(mw), mvar: mvar && pick(mvar) }));
  return (plan) => {
    const { state, lossCost } = solveIntact(new Year(sample, plan, operated));
    return state.failed.length > 0 ? Number.NaN : lossCost;
  };
}

/** A line's estimate is scaled to the currents of the checked year. Each tap setting and open point is solved in its plan. */
export function lossesNear(check: Check, withoutMeasures: BaseCase, offer: readonly Measure[]): LossesNear {
  const baseCase = new BaseCase(check);
  const { plan, network } = baseCase.year;
  const settings = offer.filter((it) => it.kind === "tap" || it.kind === "openPoint");
  const solved = new Map<string, number>();
  if (settings.length > 0 && settings.length * network.buses.length <= MAX_WORK) {
    const lossesOf = sampledLosses(baseCase);
    const scale = check.verdict.lossCost / lossesOf(plan);
    for (const [slot, some] of groupBy(settings, slotOf)) {
      const others = plan.filter((it) => slotOf(it) !== slot);
      const without = lossesOf(others);
      for (const it of some) solved.set(it.id, scale * (lossesOf([...others, it]) - without));
    }
  }
  const heat = (of: BaseCase, k: number): number => of.once(`heat ${k}`, () => heatOf(of, k));
  return {
    baseCase,
    costOf(it, estimate) {
      const cost =
        it.kind === "line"
          ? (estimate * heat(baseCase, it.branches[0])) / heat(withoutMeasures, it.branches[0])
          : solved.get(it.id);
      return cost !== undefined && Number.isFinite(cost) ? cost : estimate;
    },
  };
}
