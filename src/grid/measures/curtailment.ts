import { amount, percent } from "../../core/text.js";
import type { BusId } from "../../network/model.js";
import { maximum, mean, sum } from "../../numerics/vectors.js";
import type { Limit } from "../model/limit.js";
import { plantAt, plantsOf, reactiveRatio, reactiveRoom } from "../plants.js";
import { type GridStudy, yearHoursPerStep } from "../study.js";
import type { Candidate, MeasureKind, Operation, Setting } from "./measure.js";

export interface CurtailmentMeasure extends Candidate {
  readonly kind: "curtailment";
}

export interface CurtailmentDescription {
  readonly summary: string;
  readonly bus: BusId;
  /** In a year, and as a share of the energy available at the bus. */
  readonly curtailedMwh: number;
  readonly share: number;
  readonly hours: number;
  readonly peakMw: number;
}

/** A first dispatch curtails only where that is at least this share as effective as at the best bus. */
const EFFECTIVE = 0.3;

/** The MW, summed over the steps, that may be curtailed at a bus. */
function budgetAt(study: GridStudy, bus: number): number {
  return (study.measures.curtailment?.maxShare ?? 0) * plantAt(study, bus).totalMw;
}

/** The cost of curtailing 1 MW in each step: the compensation, less the losses that it avoids. */
function stepCosts({ study, baseCase, marginal = baseCase }: Setting, bus: number): (t: number) => number {
  const compensation = (study.measures.curtailment?.costPerMwh ?? 0) * yearHoursPerStep(study);
  const lossFactor = marginal.lossFactor(bus);
  // Nothing is curtailed for the losses alone.
  return (t) => Math.max(1e-3 * Math.abs(baseCase.stepCost[t]), compensation - baseCase.stepCost[t] * lossFactor[t]);
}

/** The gain at which the sizes of `items`, the best first, fill `budget`. It is found by quickselect. */
function marginalGain(
  items: readonly number[],
  gains: Float64Array,
  sizeOf: (n: number) => number,
  budget: number,
): number {
  for (let [rest, left] = [items, budget]; rest.length > 0; ) {
    const pivot = gains[rest[rest.length >> 1]];
    let [above, equal] = [0, 0];
    for (const n of rest) {
      if (gains[n] > pivot) above += sizeOf(n);
      else if (gains[n] === pivot) equal += sizeOf(n);
    }
    if (above <= left && above + equal >= left) return pivot;
    const isHigher = above > left;
    rest = rest.filter((n) => (isHigher ? gains[n] > pivot : gains[n] < pivot));
    if (!isHigher) left -= above + equal;
  }
  return 0;
}

const operation: Operation<CurtailmentMeasure> = {
  standing: true,
  reach: ({ bus }, study) => ({ up: 0, down: plantAt(study, bus).peakMw, mvar: 0 }),
  lossSaving({ study, baseCase }) {
    const compensation = (study.measures.curtailment?.costPerMwh ?? Infinity) * yearHoursPerStep(study);
    const { stepCost } = baseCase;
    const gainAt = (bus: number): number => {
      const lossFactor = baseCase.lossFactor(bus);
      let gain = -Infinity;
      for (let t = 0; t < lossFactor.length; t++)
        if (lossFactor[t] * stepCost[t] > gain) gain = lossFactor[t] * stepCost[t];
      return gain - compensation;
    };
    const buses = study.measures.curtailment ? [...plantsOf(study).keys()] : [];
    return sum(buses.map((bus) => budgetAt(study, bus) * Math.max(0, gainAt(bus))));
  },
  /** A fractional knapsack: the budget goes to the steps that gain most. Curtailed output also loses its Mvar. */
  value({ bus }, setting, { steps, mw, mvar, withCosts }) {
    const { study } = setting;
    const [plant, ratio] = [plantAt(study, bus), reactiveRatio(study)];
    const costAt = withCosts ? stepCosts(setting, bus) : (): number => 0;
    const gains = new Float64Array(steps.length);
    const hasMvar = plant.hasMvar || ratio > 0;
    const gaining: number[] = [];
    let wanted = 0;
    for (let n = 0; n < steps.length; n++) {
      const t = steps[n];
      if (plant.mw[t] === 0) continue;
      let gain = mw[n];
      if (hasMvar)
        gain += mvar[n] * plant.mvarPerMw(t) - Math.abs(mvar[n]) * reactiveRoom(ratio, plant, t, -Math.sign(mvar[n]));
      if (withCosts && gain > 0) gain -= costAt(t);
      if (gain <= 0) continue;
      gains[n] = gain;
      gaining.push(n);
      wanted += plant.mw[t];
    }
    const budget = budgetAt(study, bus);
    // By duality, the best use of the budget is its price plus what each step gains beyond that price.
    const price = wanted > budget ? marginalGain(gaining, gains, (n) => plant.mw[steps[n]], budget) : 0;
    let value = -price * budget;
    for (const n of gaining) if (gains[n] > price) value -= (gains[n] - price) * plant.mw[steps[n]];
    return value;
  },
  /** 0 ≤ curtailed[t] ≤ available[t], and Σ curtailed ≤ maxShare × Σ available. */
  addTo(problem, measures) {
    const reliefOf = (limit: Limit, bus: number): number => -(limit.mwRelief.get(bus) ?? 0);
    const limits = new Set([...problem.rows.values()].flat().map(({ limit }) => limit));
    const best = new Map([...limits].map((limit) => [limit, maximum(measures.map(({ bus }) => reliefOf(limit, bus)))]));
    for (const measure of measures) {
      const { bus } = measure;
      const isUseful = (limit: Limit): boolean =>
        reliefOf(limit, bus) > (problem.isComplete ? 0 : Math.max(0, EFFECTIVE * (best.get(limit) ?? 0)));
      const useful = new Set([...limits].filter(isUseful));
      if (useful.size === 0) continue;
      const setting = problem.settingOf(measure);
      const [plant, costAt] = [plantAt(setting.study, bus), stepCosts(setting, bus)];
      const curtailed: [number, number][] = [];
      for (const [t, rows] of problem.rows) {
        if (plant.mw[t] < 1e-6 || !rows.some(({ limit }) => useful.has(limit))) continue;
        // Float32 rounding must not take the output below zero.
        const bounds = { upper: plant.mw[t] * (1 - 1e-7), cost: costAt(t) };
        const column = problem.inject(measure, t, bounds, -1, -plant.mvarPerMw(t));
        curtailed.push([column, problem.weightOf(t)]);
        problem.lostOutput.set(t, (problem.lostOutput.get(t) ?? new Map()).set(bus, column));
      }
      problem.lp.addRow(curtailed, -Infinity, budgetAt(setting.study, bus) * (1 - 1e-6));
    }
  },
};

/** Curtails the renewables at a bus for a price, by at most a share of their yearly energy. */
export const curtailment: MeasureKind<CurtailmentMeasure, CurtailmentDescription> = {
  title: "curtailment",
  candidates: (study) =>
    study.measures.curtailment
      ? [...plantsOf(study).values()].map(({ bus, hasMvar }) => ({
          kind: "curtailment",
          id: `curtailment ${bus}`,
          site: `${bus}`,
          bus,
          activeOnly: !hasMvar,
        }))
      : [],
  isOffered: ({ measures }) => measures.curtailment !== undefined,
  assume(study, violated) {
    const helps = ({ mwRelief }: Limit): boolean =>
      [...plantsOf(study).keys()].some((bus) => (mwRelief.get(bus) ?? 0) < 0);
    if (!violated.some(helps)) return;
    const terms = { costPerMwh: Math.abs(mean(study.pricePerMwh)), maxShare: 0.03 };
    return {
      study: { ...study, measures: { ...study.measures, curtailment: terms } },
      assumption: `up to 3% of the energy at each bus, at ${amount(terms.costPerMwh)} per MWh`,
    };
  },
  account(_, study, schedule) {
    const mwh = -sum(schedule?.mw ?? []) * yearHoursPerStep(study);
    return { price: 0, costs: { curtailment: mwh * (study.measures.curtailment?.costPerMwh ?? 0) } };
  },
  describe({ bus: i }, study, { mw } = { mw: new Float64Array() }) {
    const [bus, hoursPerStep] = [study.network.buses[i].id, yearHoursPerStep(study)];
    const [curtailedMwh, share] = [-sum(mw) * hoursPerStep, -sum(mw) / plantAt(study, i).totalMw];
    return {
      summary: `Curtail ${amount(curtailedMwh, 1)} MWh a year (${percent(share)}) at bus ${bus}`,
      ...{ bus, curtailedMwh, share },
      hours: mw.filter(Boolean).length * hoursPerStep,
      peakMw: maximum(mw.map(Math.abs)),
    };
  },
  operation,
};
