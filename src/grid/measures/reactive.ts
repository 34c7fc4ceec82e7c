import { amount } from "../../core/text.js";
import type { BusId } from "../../network/model.js";
import { maximum, sum } from "../../numerics/vectors.js";
import { type Limit, slopeAt } from "../model/limit.js";
import { plantAt, plantsOf, reactiveRatio, reactiveRoom } from "../plants.js";
import { yearHoursPerStep } from "../study.js";
import type { Candidate, MeasureKind, Operation } from "./measure.js";

export interface ReactiveMeasure extends Candidate {
  readonly kind: "reactive";
}

export interface ReactiveDescription {
  readonly summary: string;
  readonly bus: BusId;
  /** In a year, beyond the plant's own power factor. */
  readonly absorbedMvarh: number;
  readonly suppliedMvarh: number;
  readonly hours: number;
  readonly peakMvar: number;
}

/** A first dispatch takes the most effective plants that could cover a step's excess this many times. */
const COVERAGE = 3;
/** A current with a smaller ratio of Mvar to MW is not worth compensating. */
const LEAST_SLOPE = 0.1;
/** The share of the losses that Mvar could save by raising voltages. */
const VOLTAGE_GAIN = 0.03;

const operation: Operation<ReactiveMeasure> = {
  standing: true,
  reach: ({ bus }, study) => ({ up: 0, down: 0, mvar: reactiveRatio(study) * plantAt(study, bus).peakMw }),
  lossSaving: ({ study, baseCase }) =>
    reactiveRatio(study) > 0 ? baseCase.reactiveLossCost() + VOLTAGE_GAIN * Math.abs(sum(baseCase.year.lossCosts)) : 0,
  value({ bus }, { study }, { steps, mvar }) {
    const [plant, ratio] = [plantAt(study, bus), reactiveRatio(study)];
    let value = 0;
    for (let n = 0; n < steps.length; n++) {
      const t = steps[n];
      if (mvar[n] !== 0) value -= Math.abs(mvar[n]) * plant.mw[t] * reactiveRoom(ratio, plant, t, -Math.sign(mvar[n]));
    }
    return value;
  },
  /** |Mvar| ≤ tan φ × (available − curtailed). A Mvar costs the mean loss over its range, so it is used only for a limit. */
  addTo(problem, measures) {
    const { study, baseCase, levelled, forCuts } = problem.settingOf(measures[0]);
    const ratio = reactiveRatio(study);
    const ranked = new Map<Limit, ReactiveMeasure[]>();
    const rank = (limit: Limit): ReactiveMeasure[] => {
      const relief = ({ bus }: ReactiveMeasure): number => Math.abs(limit.mvarRelief.get(bus) ?? 0);
      if (!ranked.has(limit))
        ranked.set(
          limit,
          measures.filter(relief).sort((a, b) => relief(b) - relief(a)),
        );
      return ranked.get(limit) ?? [];
    };
    const byId = new Map(measures.map((it) => [it.id, it]));
    for (const [t, rows] of problem.rows) {
      const added = new Set<number>();
      /** Offers up to `most` Mvar in one direction, unless the step has that variable. Returns what the plant can give. */
      const offer = (measure: ReactiveMeasure, direction: number, most = Infinity): number => {
        const { bus } = measure;
        const plant = plantAt(study, bus);
        const room = reactiveRoom(ratio, plant, t, direction) * (1 - 1e-6);
        const upper = Math.min(room * plant.mw[t], most);
        if (upper < 1e-6 || added.size === added.add(direction * (bus + 1)).size) return upper;
        const perMvar = 1e-4 + baseCase.resistance(bus) * ratio * plant.peakMw;
        const cost = Math.max(1e-3, Math.abs(baseCase.stepCost[t])) * perMvar;
        const column = problem.inject(measure, t, { upper, cost }, 0, direction);
        const lost = problem.lostOutput.get(t)?.get(bus);
        if (lost === undefined) return upper;
        // Most rows of the program would be these. A cut does without them: curtailment takes its share of the Mvar along.
        if (forCuts && !added.has(-direction * (bus + 1))) {
          if (upper < most) problem.addMvar(t, lost, -direction * room);
          return upper;
        }
        problem.lp.addEntry(column, 1);
        problem.lp.addEntry(lost, room);
        problem.lp.endRow(-Infinity, room * plant.mw[t]);
        return upper;
      };
      // A current that was read with its Mvar compensated shows no need for that, so those Mvar stay on offer.
      for (const limit of new Set(rows.flatMap(({ limit }) => (limit.q ? limit : [])))) {
        for (const { measure, mvar } of limit.schedules) {
          const own = mvar?.[t] && byId.get(measure.id);
          if (own) offer(own, Math.sign(mvar[t]), levelled ? Infinity : Math.abs(mvar[t]));
        }
      }
      for (const { limit, excess, margin } of rows) {
        const slope = slopeAt(limit, t);
        // Compensating a current gains no more than its reactive part takes.
        let wanted = limit.q
          ? Math.abs(slope * limit.q[t]) / 2
          : problem.isComplete
            ? Infinity
            : COVERAGE * (excess + margin);
        for (const measure of Math.abs(slope) < LEAST_SLOPE ? [] : rank(limit)) {
          if (wanted <= 0) break;
          const relief = slope * (limit.mvarRelief.get(measure.bus) ?? 0);
          wanted -=
            Math.abs(relief) * offer(measure, Math.sign(relief), limit.q ? wanted / Math.abs(relief) : Infinity);
        }
      }
    }
  },
};

/** Has the renewables at a bus give or take Mvar within a power factor. Batteries do so in `storage.ts`. */
export const reactive: MeasureKind<ReactiveMeasure, ReactiveDescription> = {
  title: "reactive power",
  candidates: (study) =>
    reactiveRatio(study) > 0
      ? [...plantsOf(study).keys()].map((bus) => ({ kind: "reactive", id: `reactive ${bus}`, site: `${bus}`, bus }))
      : [],
  isOffered: ({ measures }) => measures.reactive !== undefined,
  assume(study, violated) {
    const helps = ({ mvarRelief }: Limit): boolean => [...plantsOf(study).keys()].some((bus) => mvarRelief.has(bus));
    if (!violated.some(helps)) return;
    return {
      study: { ...study, measures: { ...study.measures, reactive: { powerFactor: 0.95 } } },
      assumption: "a power factor of 0.95",
    };
  },
  account: () => ({ price: 0, costs: {} }),
  describe({ bus: i }, study, schedule) {
    const [bus, hoursPerStep] = [study.network.buses[i].id, yearHoursPerStep(study)];
    const mvar = schedule?.mvar ?? new Float64Array(1);
    const [suppliedMvarh, absorbedMvarh] = [1, -1].map(
      (sign) => sum(mvar.map((it) => Math.max(0, sign * it))) * hoursPerStep,
    );
    const [hours, peakMvar] = [mvar.filter(Boolean).length * hoursPerStep, maximum(mvar.map(Math.abs))];
    const verb = absorbedMvarh > suppliedMvarh ? "Absorb" : "Supply";
    return {
      summary: `${verb} up to ${amount(peakMvar, 2)} Mvar at bus ${bus} in ${amount(hours)} hours a year`,
      ...{ bus, absorbedMvarh, suppliedMvarh, hours, peakMvar },
    };
  },
  operation,
};
