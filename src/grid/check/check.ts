import type { RatingKind } from "../../network/branch-flows.js";
import { isInService } from "../../network/model.js";
import { maximum, minimum, sum } from "../../numerics/vectors.js";
import type { Operated, Plan } from "../measures/kinds.js";
import { extremesOf, magnitudesOf, peakOf } from "../series.js";
import { busName, type GridStudy, grownSeries, type LoadCase, loadCasesOf } from "../study.js";
import type { TapSchedule } from "./area-flow.js";
import { faultProblems } from "./fault-levels.js";
import { solveIntact, voltageDeviation } from "./intact.js";
import { solveOutages } from "./outages.js";
import { type Finding, Problems } from "./problems.js";
import { Relief, type ReliefEnergy } from "./relief.js";
import { intolerable } from "./short-overloads.js";
import { magnitude, type Reading, type State, toleranceOf, type Watch, worstStep } from "./state.js";
import { Year } from "./year.js";

export interface Extremes {
  readonly worstLoading: number;
  readonly minVm: number | null;
  readonly maxVm: number | null;
}

/** What the AC year says of a plan, as plain data. Loadings are currents over nameplate ratings. */
export interface Verdict extends Extremes, ReliefEnergy {
  readonly problems: readonly Finding[];
  readonly lossMwh: number;
  readonly lossCost: number;
  readonly voltageDeviation: { readonly mean: number; readonly max: number };
  /** Each station's peak with all in service, and after the worst outage. */
  readonly stations: readonly { readonly normal: number; readonly outage: number }[];
  /** The peak of each rated branch with all in service, and each bus's extreme voltages. */
  readonly branchLoadings: ReadonlyMap<string, number>;
  readonly lowestVm: readonly number[];
  readonly highestVm: readonly number[];
  /** The step in which the stations carry most. */
  readonly peakStep: number;
  /** The extremes in each load case, where there are two. */
  readonly loadCases: readonly (Extremes & { readonly name: LoadCase })[];
  readonly radialOutages: readonly string[];
  readonly restoredOutages: readonly { readonly outage: string; readonly tie: string }[];
  readonly powerFlows: number;
  /** By load case and transformer id: the tap position in each step with all in service. */
  readonly taps: readonly ReadonlyMap<string, TapSchedule>[];
}

export interface Check {
  readonly verdict: Verdict;
  /** Of the first load case. */
  readonly intact: State;
  /** Of each load case. */
  readonly intacts: readonly State[];
  readonly states: readonly State[];
}

function violatedSteps(study: GridStudy, reading: Reading): number[] {
  const steps: number[] = [];
  const most = reading.limit + toleranceOf(reading);
  if (peakOf(magnitudesOf(reading)) < reading.limit) return steps;
  for (let t = 0; t < reading.p.length; t++) if (magnitude(reading, t) > most) steps.push(t);
  const mayPass = study.toleratesOverloads && reading.q && reading.element?.station !== undefined;
  return mayPass ? intolerable(study, steps, (t) => magnitude(reading, t) / reading.limit) : steps;
}

function extremesIn(states: readonly State[]): Extremes {
  const solved = states.filter(({ maxVm }) => maxVm > 0);
  const peaks = states.flatMap(({ outage, year }) => (outage ? [] : Object.values(year.peaks)));
  return {
    worstLoading: maximum([0, ...peaks.flatMap(({ loading }) => [...loading])]),
    minVm: solved.length > 0 ? minimum(solved.map(({ minVm }) => minVm)) : null,
    maxVm: solved.length > 0 ? maximum(solved.map(({ maxVm }) => maxVm)) : null,
  };
}

/** Reports the load at each bus that no source reaches with all in service. */
function addUnsupplied(problems: Problems, relief: Relief, intact: State): void {
  const { study, network, live, steps } = intact.year;
  const loads = grownSeries(study).filter(({ quantity }) => quantity === "loadMw");
  const supplied = new Set(live);
  network.buses.forEach((bus, i) => {
    if (supplied.has(i) || !isInService(bus)) return;
    const own = loads.filter((it) => it.bus === bus.id);
    if (own.length === 0) return;
    const mwAt = (t: number): number => sum(own.map((it) => it.scale * it.values[t]));
    const lost = [...Array(steps).keys()].filter((t) => mwAt(t) > 0);
    if (lost.length > 0) problems.add("unsupplied", busName(study, i), intact, 1, lost, lost.map(mwAt));
    relief.addUnsupplied(sum(lost.map(mwAt)));
  });
}

/**
 * Checks a plan by AC power flow over every step of the planning year, in each load case. Steps that are the same as in
 * an earlier check of the study are taken from its `intacts`. `onShare` hears how far it has come.
 */
export function checkPlan(
  study: GridStudy,
  plan: Plan,
  schedules: readonly Operated[],
  watched: readonly Watch[] = [],
  earlier: readonly (readonly State[])[] = [],
  onShare?: (share: number) => void,
): Check {
  let done = 0;
  const loadCases = loadCasesOf(study);
  // The intact year and the outages each count as half of a load case.
  const advance = (share: number): void => {
    done += share / 2 / loadCases.length;
    onShare?.(done);
  };
  const cases = loadCases.map((it, c) => {
    const solved = solveIntact(
      new Year(it, plan, schedules),
      earlier.map((intacts) => intacts[c]),
      advance,
    );
    for (const { at, isLow, outage } of watched) if (outage === undefined) solved.state.monitorVoltage(at, isLow);
    const outages = solveOutages(solved.state.year, solved.state, watched, advance);
    return { ...solved, name: it.loadCase, outages, states: [solved.state, ...outages.states] };
  });
  const [{ state: intact, lossMwh, lossCost }] = cases;
  const { year } = intact;
  const intacts = cases.map(({ state }) => state);
  const states = cases.flatMap((it) => it.states);
  const problems = new Problems(study);
  const relief = new Relief(study);
  for (const state of intacts) addUnsupplied(problems, relief, state);
  for (const state of states) {
    const { failed } = state;
    if (failed.length > 0)
      problems.add(
        "no-solution",
        "network",
        state,
        1,
        failed,
        failed.map(() => 0),
      );
    for (const reading of state.readings.values()) {
      const steps = violatedSteps(study, reading);
      if (steps.length === 0) continue;
      const use = maximum(steps.map((t) => magnitude(reading, t))) / (reading.limit || 1);
      problems.add(reading.kind, reading.name, state, use, steps, relief.add(state, reading, steps));
    }
  }

  const peak = (kind: RatingKind, e: number): number =>
    maximum(intacts.map((it) => it.year.peaks[kind].loading[e] ?? 0));
  const elementOf = (s: number): number => year.elements.findIndex(({ station }) => station === s);
  const total = (flows: Float32Array[]): Float32Array => intact.estimate(year.units.flat(), flows);
  const verdict: Verdict = {
    ...{ problems: [...problems.list(), ...faultProblems(study, plan)], lossMwh, lossCost, ...relief.total() },
    ...extremesIn(states),
    loadCases: cases.flatMap(({ name, states }) => (name ? [{ name, ...extremesIn(states) }] : [])),
    voltageDeviation: voltageDeviation(year),
    stations: study.stations
      .map((_, s) => elementOf(s))
      .map((e) => ({ normal: peak("normal", e), outage: Math.max(peak("normal", e), peak("emergency", e)) })),
    branchLoadings: new Map(
      year.elements.flatMap(({ branches }, e) => branches.map((k) => [year.network.branches[k].id, peak("normal", e)])),
    ),
    lowestVm: year.vm.map((_, i) => minimum(intacts.map((it) => extremesOf(it.year.vm[i])[0]))),
    highestVm: year.vm.map((_, i) => maximum(intacts.map((it) => extremesOf(it.year.vm[i])[1]))),
    peakStep: worstStep({ p: total(year.p) }),
    restoredOutages: cases[0].states.flatMap(({ outage, restoration }) =>
      outage && restoration ? [{ outage: outage.id, tie: restoration.tie.id }] : [],
    ),
    radialOutages: [...new Set(cases.flatMap(({ outages }) => outages.radial))],
    taps: intacts.map((it) => new Map(it.year.areas.flatMap((area) => area.tapSchedules(year.steps)))),
    powerFlows: sum(cases.map(({ outages }) => year.steps + outages.solves)),
  };
  return { verdict, intact, intacts, states };
}
