import { maximum } from "../../numerics/vectors.js";
import { extremesOf } from "../series.js";
import { yearHoursPerStep } from "../study.js";
import type { AreaFlow } from "./area-flow.js";
import { type EarlierArea, earlierArea } from "./earlier-area.js";
import { Recorder } from "./recorder.js";
import { type Reading, State, TOLERANCE } from "./state.js";
import { subnetworksOf } from "./subnetworks.js";
import type { Year } from "./year.js";

/** A current that comes within this share of its limit is monitored, so that a dispatch or growth can be held to it. */
export const MONITORED_FROM = 0.75;

const REPORTED_STEPS = 512;

/** Hears of a further share of some work that has been done. */
export type Advance = (share: number) => void;

export interface IntactYear {
  readonly state: State;
  readonly lossMwh: number;
  readonly lossCost: number;
}

/** The reverse power of the stations in `area` that have a limit on it. It begins as that of an `earlier` year. */
function reverseReadings(state: State, area: AreaFlow, earlier?: EarlierArea): (Reading & { sign: number })[] {
  const { study, elements, steps } = state.year;
  return elements.flatMap((element) => {
    const { maxReverseMw: limit, sign = 1 } = study.stations[element.station ?? -1] ?? {};
    if (limit === undefined || !area.branches.includes(element.branches[0])) return [];
    const key = `reverse ${element.name}`;
    const p = earlier?.state.readings.get(key)?.p.slice() ?? new Float32Array(steps);
    const reading = { kind: "reverse", name: element.name, element, p, limit, sign } as const;
    state.readings.set(key, reading);
    return [reading];
  });
}

/**
 * Solves an area's year, and returns the steps without a solution. A step is taken from the `earlier` year if it has the
 * same injections and starts from the same taps, since it then has the same solution.
 */
function solveSteps(state: State, area: AreaFlow, earlier: EarlierArea | undefined, advance?: Advance): number[] {
  const { year } = state;
  const { outages, everyOutageHour } = year.study.limits;
  const reverse = reverseReadings(state, area, earlier);
  const failed: number[] = [];
  const branchShare = area.branches.length / year.network.branches.length / year.steps;
  area.beginYear(year.steps, outages && !everyOutageHour ? subnetworksOf(area) : [], earlier);
  const recorder = new Recorder(year, area, earlier);
  for (let t = 0, last = -1; t < year.steps; t++) {
    if (t % REPORTED_STEPS === 0) advance?.(branchShare * Math.min(REPORTED_STEPS, year.steps - t));
    if (earlier && !earlier.changed[t] && (last < t - 1 || t === 0 || area.hasTapsOf(earlier.area, t - 1))) continue;
    if (last < t - 1) area.restoreTaps(t - 1);
    last = t;
    if (!area.solve(t)) {
      failed.push(t);
      recorder.carryOver(t);
      area.keepTaps(t);
      area.lossMw[t] = 0;
      continue;
    }
    const loadings = area.flow.loadings();
    recorder.keep(t, loadings);
    area.keepTaps(t);
    area.lossMw[t] = area.flow.lossMw();
    state.readAngles(area, t, loadings);
    if (reverse.length === 0) continue;
    const powers = area.flow.branchPowers();
    for (const { p, sign, element } of reverse)
      p[t] = -(element?.branches ?? []).reduce((total, k) => total + powers[4 * area.placeOf(k) + 1 - sign], 0);
  }
  recorder.end();
  return failed;
}

/** Gives the intact state the extreme loadings and voltages of an area's year. */
function readExtremes(state: State, area: AreaFlow): void {
  const { year } = state;
  for (const k of area.branches) {
    const { ratingMva } = year.network.branches[k];
    if (ratingMva) state.readLoading(k, year.peakMva(k) / ratingMva);
  }
  for (const n of area.live) {
    const [lowest, highest] = extremesOf(year.vm[area.buses[n]]);
    state.minVm = Math.min(state.minVm, lowest);
    state.maxVm = Math.max(state.maxVm, highest);
  }
}

/**
 * Solves every step with all in service. Taps and shunts carry over from step to step. `earlier` are intact states of the
 * same load case under other plans, from which the steps that have not changed are taken.
 */
export function solveIntact(year: Year, earlier: readonly State[] = [], advance?: Advance): IntactYear {
  const { study, steps, elements } = year;
  const state = new State(year);
  const failed = new Set<number>();
  let lossMw = 0;
  let lossCost = 0;
  for (const [a, area] of year.areas.entries()) {
    const unsolved = solveSteps(state, area, earlierArea(year, a, earlier), advance);
    for (const t of unsolved) failed.add(t);
    if (unsolved.length < steps) readExtremes(state, area);
    for (let t = 0; t < steps; t++) {
      lossMw += area.lossMw[t];
      lossCost += area.lossMw[t] * study.pricePerMwh[t];
    }
  }
  state.failed = [...failed].sort((a, b) => a - b);
  elements.forEach(({ station }, e) => {
    if (station !== undefined || year.peaks.normal.use[e] >= MONITORED_FROM) state.monitor(e);
  });
  for (const i of year.live) {
    const [lowest, highest] = extremesOf(year.vm[i]);
    if (lowest < year.minVm[i] - TOLERANCE) state.monitorVoltage(i, true);
    if (highest > year.maxVm[i] + TOLERANCE) state.monitorVoltage(i, false);
  }
  const hours = yearHoursPerStep(study);
  return { state, lossMwh: lossMw * hours, lossCost: lossCost * hours };
}

const deviations = new WeakMap<Float32Array, number>();

function deviationOf(vm: Float32Array): number {
  const known = deviations.get(vm);
  if (known !== undefined) return known;
  let total = 0;
  for (let t = 0; t < vm.length; t++) total += Math.abs(vm[t] - 1);
  deviations.set(vm, total);
  return total;
}

/** The mean and the largest |V − 1| over the buses and steps of a solved year. */
export function voltageDeviation({ live, vm, steps }: Year): { mean: number; max: number } {
  let total = 0;
  for (const i of live) total += deviationOf(vm[i]);
  const max = maximum([0, ...live.flatMap((i) => extremesOf(vm[i]).map((it) => Math.abs(it - 1)))]);
  return { mean: total / (live.length * steps), max };
}
