import { amount } from "../../core/text.js";
import type { BusId } from "../../network/model.js";
import { clamp } from "../../numerics/vectors.js";
import { excessOf } from "../model/limit.js";
import { batteryAccount, pricesAt, problemAt, storageDispatch, termsOf, throughputOf } from "../operation/battery.js";
import { level } from "../operation/levelling.js";
import type { DispatchProblem, LimitRow } from "../operation/problem.js";
import { reactiveRatio } from "../plants.js";
import { peakOf } from "../series.js";
import { storageSchema } from "../settings.js";
import { type Battery, placeholderPrice, stepHours, stepsOf } from "../study.js";
import type { Candidate, MeasureKind, NodalPrices, Setting, StandAlone } from "./measure.js";
import { appraise } from "./storage-appraisal.js";
import { storageSites } from "./storage-sites.js";

export interface StorageMeasure extends Candidate, Battery {
  readonly kind: "storage";
  readonly station: string;
  readonly proposed: boolean;
}

export interface StorageDescription extends Battery {
  readonly summary: string;
  readonly station: string;
  readonly bus: BusId;
  /** Its site was found by sensitivity, and is not one of the study's stations. */
  readonly proposed: boolean;
  readonly cyclesPerYear: number;
  readonly lifeYears: number;
}

/** The placeholder prices of 1 kWh and 1 kW, in MWh of energy. */
const MWH_PER_KWH = 3;
const MWH_PER_KW = 1.25;

/** The year wraps around, so the battery ends it as it began. */
function alone(measure: StorageMeasure, setting: Setting): StandAlone | undefined {
  const problem = problemAt(measure, setting);
  const [mw, state] = [new Float64Array(problem.end), new Float64Array(problem.end + 1)];
  if (pricesAt(setting, measure.bus).isIdle && (setting.range?.duty ?? 0) <= 0)
    return { mw, state: state.fill(problem.usableMwh / 2), cost: 0 };
  if (storageDispatch.solve(problem) === Infinity) return undefined;
  storageDispatch.trace(problem, mw, state);
  const [first, last] = [state[0], state[problem.end]].map((mwh) => clamp(mwh, 0, problem.usableMwh));
  for (const mwh of [first, last, (first + last) / 2]) {
    const cost = storageDispatch.solve({ ...problem, boundary: { mwh } });
    if (cost === Infinity) continue;
    storageDispatch.trace(problem, mw, state);
    const { study, baseCase, levelled } = setting;
    if (levelled)
      level(
        { mw, state },
        problem,
        study.pricePerMwh,
        baseCase.lossFactor(measure.bus),
        baseCase.resistance(measure.bus),
      );
    return { mw, state, cost };
  }
  return undefined;
}

function solveAt(measure: StorageMeasure, setting: Setting, prices: NodalPrices): { perMw: number; isConvex: boolean } {
  const { steps, mw, mvar, withCosts } = prices;
  const problem = problemAt(measure, setting);
  const [buy, sell] = setting.baseCase.once("shadow prices", () => [0, 1].map(() => new Float64Array(problem.end)));
  const [first, end] = withCosts ? [0, problem.end] : [steps[0], steps[steps.length - 1] + 1];
  for (const [to, from] of [
    [buy, problem.buy],
    [sell, problem.sell],
  ]) {
    if (withCosts) to.set(from);
    else to.fill(0, first, end);
  }
  const ratio = reactiveRatio(setting.study);
  for (let n = 0; n < steps.length; n++) {
    buy[steps[n]] -= mw[n] + ratio * Math.abs(mvar[n]);
    sell[steps[n]] -= mw[n] - ratio * Math.abs(mvar[n]);
  }
  const cost = storageDispatch.solve({
    ...problem,
    buy,
    sell,
    first,
    end,
    boundary: withCosts ? problem.boundary : { worth: 0 },
  });
  return { perMw: cost / measure.powerMw, isConvex: storageDispatch.wasConvex };
}

function value(measure: StorageMeasure, setting: Setting, prices: NodalPrices): number {
  const { study, baseCase, range, relaxed } = setting;
  const { bus, powerMw, energyMwh } = measure;
  const key = `value ${bus} ${prices.id} ${reactiveRatio(study)} ${range ? `${range.id} ${powerMw}` : ""} ${energyMwh / powerMw}`;
  const exact = baseCase.once(key, () => solveAt(measure, { ...setting, relaxed: false }, prices));
  const { perMw } =
    relaxed && !exact.isConvex ? baseCase.once(`relaxed ${key}`, () => solveAt(measure, setting, prices)) : exact;
  return perMw * powerMw;
}

/** Whether charging at `bus` relieves a violated limit, and discharging relieves none. */
function needsChargeOnly(rows: readonly LimitRow[], bus: number): boolean {
  let isNeeded = false;
  for (const { limit, excess } of rows) {
    const relief = excess > 0 ? (limit.mwRelief.get(bus) ?? 0) : 0;
    if (relief > 0) return false;
    isNeeded ||= relief < -0.2;
  }
  return isNeeded;
}

/**
 * stored[t] = stored[t − 1] + η charge[t] − discharge[t] / η, from and to the stand-alone state at the ends of each run
 * of steps, and |Mvar| ≤ tan φ × |MW|.
 */
function addBattery(problem: DispatchProblem, measure: StorageMeasure): void {
  const { lp, steps, rows } = problem;
  const setting = problem.settingOf(measure);
  const { powerMw, usableMwh, storedPerMw, drawnPerMw, buy, sell, end } = problemAt(measure, setting);
  const base = problem.alone.get(measure) as StandAlone;
  const ratio = reactiveRatio(setting.study);
  const chosen = problem.chosen.get(measure);
  const isInside = (n: number, offset: number): boolean =>
    steps[(n + offset + steps.length) % steps.length] === (steps[n] + offset + end) % end;
  const stored = steps.map((t, n) => {
    const level = clamp(base.state[t + 1], 0, usableMwh);
    return isInside(n, 1) ? lp.addVariable(0, usableMwh, 0) : lp.addVariable(level, level, 0);
  });
  steps.forEach((t, n) => {
    // Charging and discharging at once would waste energy, which no converter does. A violation says which one is wanted.
    const only = chosen?.get(t) ?? (needsChargeOnly(rows.get(t) ?? [], measure.bus) ? 0 : undefined);
    // The range is implied by the limits. It is kept as far as the stand-alone schedule keeps it.
    const least = Math.min(base.mw[t], Math.max(-powerMw, setting.range?.least[t] ?? -Infinity));
    const most = Math.max(base.mw[t], Math.min(powerMw, setting.range?.most[t] ?? Infinity));
    const mustCharge = Math.max(0, -most);
    const mustDischarge = Math.max(0, least);
    const charge = problem.inject(
      measure,
      t,
      { lower: mustCharge, upper: Math.max(mustCharge, only === 1 ? 0 : -least), cost: buy[t] },
      -1,
    );
    const discharge = problem.inject(
      measure,
      t,
      { lower: mustDischarge, upper: Math.max(mustDischarge, only === 0 ? 0 : most), cost: -sell[t] },
      1,
    );
    problem.exclusive.push({ measure, step: t, columns: [charge, discharge] });
    problem.replacedCost -= base.mw[t] * (base.mw[t] > 0 ? sell[t] : buy[t]);
    lp.addEntry(stored[n], 1);
    lp.addEntry(charge, -storedPerMw);
    lp.addEntry(discharge, drawnPerMw);
    const carried = isInside(n, -1) ? 0 : base.state[t];
    if (isInside(n, -1)) lp.addEntry(stored.at(n - 1) as number, -1);
    lp.endRow(carried, carried);
    if (ratio === 0 || !rows.has(t)) return;
    const cost =
      Math.abs(setting.baseCase.stepCost[t]) * (1e-4 + setting.baseCase.resistance(measure.bus) * ratio * powerMw);
    const reactive = [1, -1].map((way): [number, number] => [
      problem.inject(measure, t, { upper: Infinity, cost }, 0, way),
      1,
    ]);
    lp.addRow([...reactive, [charge, -ratio], [discharge, -ratio]], -Infinity, 0);
  });
}

/** A battery of the catalogue at a station, or at a bus that sensitivity proposes. */
export const storage: MeasureKind<StorageMeasure, StorageDescription> = {
  title: "storage",
  listedIn: "storage",
  candidates: (study, { violated }) =>
    storageSites(study, violated).flatMap(({ name, bus, batteries, proposed }) =>
      batteries.map((size) => ({
        ...({
          kind: "storage",
          id: `storage ${name} ${size.powerMw} ${size.energyMwh}`,
          site: `station ${name}`,
        } as const),
        ...{ ...size, station: name, bus, proposed },
      })),
    ),
  isOffered: (study) => study.storage !== undefined,
  assume(study, violated) {
    if (violated.length === 0) return;
    const peakMw = Math.max(1e-3, ...violated.map((limit) => peakOf(excessOf(limit, new Map()))));
    const powers = [0.15, 0.3, 0.6, 1.2].map((share) => Number((share * peakMw).toPrecision(2)));
    const sizes = powers.flatMap((powerMw) => [2, 4, 8].map((hours) => ({ powerMw, energyMwh: hours * powerMw })));
    const batteries = [{ powerMw: 0, energyMwh: 0 }, ...sizes];
    const [costPerKwh, costPerKw] = [MWH_PER_KWH, MWH_PER_KW].map((mwh) => placeholderPrice(study, mwh));
    const terms = storageSchema.parse({
      costPerKwh,
      costPerKw,
      powerStepMw: 1,
      energyStepMwh: 1,
      maxPowerMw: 1,
      maxEnergyMwh: 1,
    });
    const isUseful = (bus: number): boolean => violated.some(({ mwRelief }) => Math.abs(mwRelief.get(bus) ?? 0) > 0.5);
    const stations = study.stations.map((it) => (isUseful(it.bus) ? { ...it, batteries } : it));
    return {
      study: { ...study, storage: terms, batteries, stations },
      assumption: `2 to 8 hours, at placeholder prices of ${amount(costPerKwh)} per kWh and ${amount(costPerKw)} per kW`,
    };
  },
  account: (measure, study, schedule) => batteryAccount(study, measure, throughputOf(study, schedule?.mw ?? [])),
  describe(measure, study, schedule) {
    const { station, proposed, powerMw, energyMwh } = measure;
    const { cyclesPerYear, lifeYears } = batteryAccount(study, measure, throughputOf(study, schedule?.mw ?? []));
    return {
      summary: `Build a battery of ${powerMw} MW and ${energyMwh} MWh at ${station}`,
      ...{ station, bus: study.network.buses[measure.bus].id, proposed, powerMw, energyMwh, cyclesPerYear, lifeYears },
    };
  },
  faultSource: ({ id, bus, powerMw }, study) => ({
    ...{ id, bus: study.network.buses[bus].id, pMw: 0, qMvar: 0, storage: true },
    shortCircuit: {
      kind: "converter",
      ratedMva: powerMw * Math.hypot(1, reactiveRatio(study)),
      currentRatio: termsOf(study).faultCurrentRatio,
    },
  }),
  operation: {
    standing: false,
    reach: ({ powerMw }, study) => ({ up: powerMw, down: powerMw, mvar: reactiveRatio(study) * powerMw }),
    memory: ({ powerMw, energyMwh }, study) =>
      Math.min(stepsOf(study), Math.ceil((12 + (2 * energyMwh) / powerMw) / stepHours(study))),
    addTo(problem, measures) {
      for (const measure of measures) addBattery(problem, measure);
    },
    value,
    alone,
    appraise,
  },
};
