import { groupBy } from "../../core/group-by.js";
import { mapOutages, type Outage, outagesOf } from "../../network/contingency.js";
import { sum } from "../../numerics/vectors.js";
import { capacityMva } from "../banks.js";
import { extremesOf, magnitudesOf, peakStepOf, stepsAbove } from "../series.js";
import { type AreaFlow, sameness } from "./area-flow.js";
import { equivalentsOf } from "./equivalent.js";
import { thresholdsOf } from "./external-limits.js";
import { type Advance, MONITORED_FROM } from "./intact.js";
import { LocalOutages } from "./local-outages.js";
import { Restorer, type Separation } from "./restoration.js";
import { RestoredVoltages } from "./restored-voltages.js";
import { magnitude, type Reading, State, toleranceOf, type Watch } from "./state.js";
import { VoltageScreen } from "./voltage-screen.js";
import type { Year } from "./year.js";

/** A step is solved when its estimate comes within this share of a limit. */
const SOLVED_FROM = 0.96;
/** The search down the lost branch's steps ends after this many in a row with a solution and no wide angle. */
const PATIENCE = 48;
/** A restored state that has violated a limit in this many solved steps keeps the estimates of its other steps. */
const ENOUGH = 100;

export interface OutageYears {
  readonly states: readonly State[];
  /** Outages that cut off a part of the network that no tie restores. They are not judged. */
  readonly radial: readonly string[];
  readonly solves: number;
}

/** The intact year, its branches' highest currents, the voltages to read in any case, and whom to tell of progress. */
interface OutageInputs {
  readonly intact: State;
  readonly peaks: readonly number[];
  readonly watched: readonly Watch[];
  readonly advance?: Advance;
}

/** One outage of each set of equal branches in parallel, by the area's own places. */
function distinctOutages({ network }: AreaFlow): Outage[] {
  const seen = new Set<string>();
  return outagesOf(network).filter(({ branches }) => {
    const key = branches.map((k) => sameness(network.branches[k])).join();
    return seen.size < seen.add(key).size;
  });
}

function renumbered({ id, branches }: Outage, placeOf: (branch: number) => number): Outage {
  return { id, branches: branches.map(placeOf) };
}

/** The steps in which branch `k` carries the most MW and the most Mvar, each way. */
function extremeSteps({ p, q }: Year, k: number): number[] {
  return [p[k], q[k]].flatMap((values) => extremesOf(values).map((it) => values.indexOf(it)));
}

/** Monitors the elements that the outage could bring near their limits, and returns those that it loads the most. */
function monitorAffected(state: State, peaks: readonly number[]): Reading[] {
  const { year, lodf, outage } = state;
  if (!lodf || !outage) return [];
  const hit = state.area?.branches.filter((k) => Math.abs(lodf[k]) >= 0.01) ?? [];
  return [...new Set(Array.from(hit, (k) => year.elementOf[k]))]
    .sort((a, b) => a - b)
    .flatMap((e) => {
      const element = year.elements[e];
      if (!element) return [];
      const running = state.running(element);
      if (running.length === 0) return [];
      const share = Math.abs(element.branches.reduce((total, k) => total + lodf[k], 0));
      const most = element.branches.reduce((total, k) => total + peaks[k], share * peaks[outage.branches[0]]);
      const limit = capacityMva(running, (unit) => state.limitOf(unit));
      return running.length < element.branches.length || most >= MONITORED_FROM * limit ? [state.monitor(e)] : [];
    });
}

/**
 * Judges each outage over the year. Currents are estimated for every step from the intact solution by LODFs, and solved wherever
 * they come near a limit. Voltages have `VoltageScreen`. Angles are solved from the lost branch's heaviest step down.
 */
export function solveOutages(year: Year, intact: State, watched: readonly Watch[], advance?: Advance): OutageYears {
  const unsolved = new Set(intact.failed);
  const solvedStep = [...Array(year.steps).keys()].find((t) => !unsolved.has(t));
  if (!year.study.limits.outages || solvedStep === undefined) return { states: [], radial: [], solves: 0 };
  const peaks = year.p.map((_, k) => year.peakMva(k));
  const all = year.areas.map((area) => solveArea(area, solvedStep, { intact, peaks, watched, advance }));
  return {
    states: all
      .flatMap(({ states }) => states)
      .sort((a, b) => (a.outage?.branches[0] ?? 0) - (b.outage?.branches[0] ?? 0)),
    radial: all.flatMap(({ radial }) => radial),
    solves: sum(all.map(({ solves }) => solves)),
  };
}

/** Solves one outage, which stands in the flow of `area` or of `local`, in the steps that screening selects. Returns their number. */
function solveOutage(
  state: State,
  area: AreaFlow,
  screen: VoltageScreen,
  { intact, peaks, watched, advance }: OutageInputs,
  local?: LocalOutages,
): number {
  const { year } = intact;
  const { steps, study } = year;
  const [k] = state.outage?.branches ?? [];
  const current = magnitudesOf({ p: year.p[k], q: year.q[k] }).slice();
  screen.begin(current);
  for (const { at, isLow, outage } of watched) if (outage === state.outage?.id) state.monitorVoltage(at, isLow);
  /** By step: 1 once it is solved, and 2 if it has no solution or a wide angle. */
  const outcome = new Uint8Array(steps);
  for (const t of intact.failed) outcome[t] = 1;
  const restored = state.restoration && !study.limits.everyOutageHour ? new RestoredVoltages(state, area) : undefined;
  let solves = 0;
  let violated = 0;
  const solve = (t: number): boolean => {
    if (outcome[t] === 0) {
      solves++;
      const onPass = restored ? undefined : (): void => screen.readPass(t);
      const solved = local ? local.solve(state, t, onPass) : area.solveFromKeptTaps(t, onPass) && area;
      if (solved) (restored ?? screen).read(t, solved);
      else state.failed.push(t);
      outcome[t] = !solved || state.read(solved, t) ? 2 : 1;
      if (restored && [...state.readings.values()].some((it) => magnitude(it, t) > it.limit + toleranceOf(it)))
        violated++;
    }
    return outcome[t] === 2;
  };
  const monitored = monitorAffected(state, peaks);
  for (const t of restored?.seeds ?? []) solve(t);
  for (const reading of monitored) {
    const estimates = magnitudesOf(reading).slice();
    const worst = peakStepOf(estimates);
    solve(worst);
    const from = (SOLVED_FROM * reading.limit) / Math.max(1, magnitude(reading, worst) / estimates[worst]);
    const near = stepsAbove(estimates, from);
    for (const t of restored ? near.sort((a, b) => estimates[b] - estimates[a]) : near) if (violated < ENOUGH) solve(t);
  }
  if (solve(peakStepOf(current))) {
    let quietSteps = 0;
    for (const t of [...current.keys()].sort((a, b) => current[b] - current[a])) {
      quietSteps = solve(t) ? 0 : quietSteps + 1;
      if (quietSteps >= PATIENCE) break;
    }
  }
  for (const t of [...extremeSteps(year, k), ...screen.tightSteps]) solve(t);
  // Each solved step improves the fit, which may put others at risk.
  for (let pass = 0, known = -1; restored && pass < 2 && solves > known; pass++) {
    const risky = restored.atRisk((t) => outcome[t] > 0);
    known = solves;
    for (const t of risky) if (violated < ENOUGH) solve(t);
  }
  if (!restored) screen.search(solve);
  for (const t of local?.stepsAtRisk() ?? []) solve(t);
  if (study.limits.everyOutageHour || !state.lodf) for (let t = 0; t < steps; t++) solve(t);
  state.failed.sort((a, b) => a - b);
  advance?.(1 / peaks.length);
  return solves;
}

/**
 * Judges `outages`, which are by the places of `part`: the area, or the equivalent of one of its subnetworks. Its flow must
 * be solved. Those that cut something off are returned by the area's places.
 */
function judgeOutages(
  area: AreaFlow,
  outages: readonly Outage[],
  screen: VoltageScreen,
  inputs: OutageInputs,
  local?: LocalOutages,
): Pick<OutageYears, "states" | "solves"> & { readonly separating: readonly Separation[] } {
  const { year } = inputs.intact;
  const part = local?.equivalent ?? area;
  const { flow } = part;
  const [dead, islands] = [flow.unsupplied().buses, flow.islandSlacks().length];
  const separating: Separation[] = [];
  let solves = 0;
  const states = mapOutages(flow, outages, (own) => {
    const [outage, lost] = [renumbered(own, (n) => part.branches[n]), flow.unsupplied().buses];
    if (lost.length > dead.length || flow.islandSlacks().length > islands) {
      const buses = lost.filter((bus) => !dead.includes(bus));
      separating.push({ outage: renumbered(outage, (k) => area.placeOf(k)), buses });
      return [];
    }
    const state = new State(year, outage, area, year.factors.lodf(outage));
    solves += solveOutage(state, area, screen, inputs, local);
    local?.end();
    return [state];
  }).flat();
  return { states, solves, separating };
}

/** `solvedStep` is a step with a solution. */
function solveArea(area: AreaFlow, solvedStep: number, inputs: OutageInputs): OutageYears {
  const { intact } = inputs;
  const { year } = intact;
  const { flow } = area;
  if (!area.solve(solvedStep)) {
    intact.failed.push(solvedStep);
    return { states: [], radial: [], solves: 0 };
  }
  const screen = new VoltageScreen(year, area);
  const [dead, islands] = [flow.unsupplied().buses.length, flow.islandSlacks().length];
  const equivalents = equivalentsOf(year, area).filter((it) => it.solveFromKeptTaps(solvedStep));
  const equivalentOf = new Map(equivalents.flatMap((it) => Array.from(it.branches, (k) => [area.placeOf(k), it])));
  const outages = groupBy(distinctOutages(area), ({ branches }) => equivalentOf.get(branches[0]));
  const thresholds = equivalents.length > 0 && thresholdsOf(intact, area);
  const judged = [
    judgeOutages(area, outages.get(undefined) ?? [], screen, inputs),
    ...equivalents.flatMap((it) => {
      if (!thresholds) return [];
      const own = (outages.get(it) ?? []).map((outage) => renumbered(outage, (n) => it.placeOf(area.branches[n])));
      return judgeOutages(area, own, new VoltageScreen(year, it), inputs, new LocalOutages(year, it, thresholds));
    }),
  ];
  const states = judged.flatMap((it) => it.states);
  let solves = sum(judged.map((it) => it.solves));
  const separating = judged.flatMap((it) => it.separating).sort((a, b) => a.outage.branches[0] - b.outage.branches[0]);
  const restorer = year.study.measures.switching ? new Restorer(year, area, dead, islands) : undefined;
  const radial = separating.flatMap((separation) => {
    const outage = renumbered(separation.outage, (n) => area.branches[n]);
    const steps = restorer ? [...extremeSteps(year, outage.branches[0]), ...screen.tightSteps] : [];
    const isJudged = restorer?.restore(separation, steps, (restored, lodf, restoration) => {
      const state = new State(year, outage, restored, lodf, restoration);
      solves += solveOutage(state, restored, screen, inputs);
      states.push(state);
    });
    return isJudged ? [] : [outage.id];
  });
  return { states, radial, solves };
}
