import { groupBy } from "../core/group-by.js";
import { busIndex } from "../network/bus-index.js";
import { sum } from "../numerics/vectors.js";
import { type GridStudy, type GrowingSeries, grownSeries, stepsOf } from "./study.js";

/** The generation with a profile at one bus, in the study's planning year. */
export interface Plant {
  readonly bus: number;
  /** Its available power in each step, never negative. */
  readonly mw: Float32Array;
  readonly peakMw: number;
  /** The sum of `mw` over the steps. */
  readonly totalMw: number;
  /** False at unity power factor. */
  readonly hasMvar: boolean;
  /** The Mvar that it gives for each MW at its own power factor. */
  mvarPerMw(t: number): number;
}

/** By a study's series, which its variants with other measures share, and by its year and load case. */
const known = new WeakMap<GridStudy["series"], Map<string, Map<number, Plant>>>();
const ofStudy = new WeakMap<GridStudy, Map<number, Plant>>();

/** By bus index. Generators that hold a voltage are left out, since they set their own Mvar. */
export function plantsOf(study: GridStudy): ReadonlyMap<number, Plant> {
  const cached = ofStudy.get(study);
  if (cached) return cached;
  const [byCase, key] = [known.get(study.series) ?? new Map(), `${study.years} ${study.loadCase}`];
  known.set(study.series, byCase);
  if (!byCase.has(key)) byCase.set(key, findPlants(study));
  ofStudy.set(study, byCase.get(key));
  return byCase.get(key);
}

function findPlants(study: GridStudy): Map<number, Plant> {
  const plants = new Map<number, Plant>();
  const profiled = grownSeries(study).filter((it) => it.quantity.startsWith("generation") && !it.unprofiled);
  for (const [bus, series] of groupBy(profiled, (it) => busIndex(study.network, it.bus))) {
    const [active, reactive] = ["generationMw", "generationMvar"].map((it) =>
      series.filter(({ quantity, scale }) => quantity === it && scale !== 0),
    );
    const mw = new Float32Array(stepsOf(study));
    for (const { values, scale } of active) for (let t = 0; t < mw.length; t++) mw[t] += Math.max(0, scale * values[t]);
    const at = (some: readonly GrowingSeries[], t: number): number => sum(some.map((it) => it.scale * it.values[t]));
    const mvarPerMw = (t: number): number => (reactive.length > 0 && mw[t] > 0 ? at(reactive, t) / mw[t] : 0);
    let peakMw = 0;
    let totalMw = 0;
    for (let t = 0; t < mw.length; t++) {
      peakMw = Math.max(peakMw, mw[t]);
      totalMw += mw[t];
    }
    if (peakMw > 0) plants.set(bus, { bus, mw, peakMw, totalMw, hasMvar: reactive.length > 0, mvarPerMw });
  }
  return plants;
}

export function plantAt(study: GridStudy, bus: number): Plant {
  return plantsOf(study).get(bus) as Plant;
}

/** tan φ of the power factor within which converters may give or take Mvar; 0 when they may not. */
export function reactiveRatio({ measures: { reactive } }: GridStudy): number {
  return reactive ? Math.tan(Math.acos(reactive.powerFactor)) : 0;
}

/** The Mvar for each MW of output that a plant may add (`direction` 1) or take off (−1) in step `t`. */
export function reactiveRoom(ratio: number, plant: Plant, t: number, direction: number): number {
  return ratio > 0 ? Math.max(0, ratio - direction * plant.mvarPerMw(t)) : 0;
}
