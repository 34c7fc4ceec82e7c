import type { Task } from "../../core/context.js";
import type { BusId } from "../../network/model.js";
import { argMax, mean } from "../../numerics/vectors.js";
import { ModeSolver } from "../modes/solver.js";
import { type Scenario, type System, sitesOf, unitsOnline, withUnits } from "../system.js";
import { rawDataDissent } from "../vendor/nyquist.js";
import { remainderOf } from "./islands.js";
import { Redispatch } from "./redispatch.js";
import type { ScreenedOutage, Setting } from "./result.js";
import { ShortCircuitNetwork } from "./short-circuit.js";
import { isGrowing, leastDamped, overloadedPlants, type SolvedCase, sweep } from "./sweep.js";

/** The cases that are solved after each outage. */
export interface CasePlan {
  /** What every case shares: its units online, the plants' power, and any lines that are out already. */
  readonly base: Scenario;
  readonly windsMs: readonly number[];
  readonly compensations: readonly Scenario["compensation"][];
  /** The plants' powers that the sweep tries, each with a value for every plant. */
  readonly powers: readonly (readonly number[])[];
  /** The dispatches from which the sweep starts. */
  readonly sweepFrom: readonly Pick<Scenario, "windMs" | "pu">[];
}

export interface OutageBatch {
  readonly system: System;
  readonly plan: CasePlan;
  /** A brief sweep ends early where σ is well below zero. */
  readonly outages: readonly { readonly linesOut: readonly string[]; readonly isBrief: boolean }[];
  /** Whether an outage that splits the grid is solved on the part that remains. */
  readonly solvesRemainder: boolean;
}

/** With `lostBuses`, the outage splits the grid. Null for one that splits it and is not solved. */
export type OutageAnswer = (ScreenedOutage & { readonly lostBuses?: readonly BusId[] }) | null;

export const settingsOf = ({ compensations, windsMs }: CasePlan): Setting[] =>
  compensations.flatMap((compensation) => windsMs.map((windMs) => ({ windMs, compensation })));

/** Whether a vendor's raw table shows growth in a case that its fitted model calls stable. */
function isDisputed(solver: ModeSolver, { scenario }: SolvedCase): boolean {
  const point = sitesOf(solver.system).some(({ fitted }) => fitted) ? solver.solve(scenario) : "diverges";
  return typeof point !== "string" && rawDataDissent(solver, point);
}

/** The plant that needs the most reactive power in a case, if that is more than its rating. */
function overloadIn(solver: ModeSolver, { scenario }: SolvedCase): ScreenedOutage["overloaded"] {
  const point = solver.solve(scenario);
  if (typeof point === "string") return undefined;
  const reactive = unitsOnline(scenario).map((_, d) => Math.abs(point.powers[d].im));
  const d = argMax(reactive);
  return reactive[d] > 1 ? { name: solver.devices[d].name, reactivePu: Number(reactive[d].toPrecision(3)) } : undefined;
}

function screenOutage(
  solver: ModeSolver,
  strength: ShortCircuitNetwork,
  from: Scenario,
  plan: CasePlan,
  isBrief: boolean,
): Omit<ScreenedOutage, "linesOut"> {
  const redispatch = new Redispatch(solver);
  let skipped = 0;
  const solve = (scenario: Scenario, solved = redispatch.solve(scenario)): SolvedCase => {
    if (!solved) return { scenario, mode: undefined, isRedispatched: false };
    const modes = solver.tryModes(solved.point);
    return {
      scenario: solved.point.scenario,
      mode: modes && (modes[0] ?? null),
      isRedispatched: solved.isRedispatched,
    };
  };
  const solveIfFeasible = (scenario: Scenario): SolvedCase | undefined => {
    const solved = redispatch.solve(scenario);
    const overloaded = solved ? overloadedPlants(solved.point, from) : [];
    if (overloaded.length === 0) return solve(scenario, solved);
    skipped++;
    // The other sites are still varied, with those plants at their full size.
    const full = unitsOnline(from);
    const online = unitsOnline(scenario).map((units, d) => (overloaded.includes(d) ? full[d] : units));
    return online.join() === full.join() ? undefined : solveIfFeasible(withUnits(scenario, online));
  };
  const known = settingsOf(plan).map(({ windMs, compensation }) =>
    solve({ ...from, compensation, windMs: from.windMs.map(() => windMs) }),
  );
  const starts = plan.compensations.flatMap((compensation) =>
    plan.sweepFrom.map((dispatch) => ({ ...from, compensation, ...dispatch })),
  );
  const swept = known.some(isGrowing) ? [] : sweep(solver, solveIfFeasible, known, { ...plan, starts, isBrief });
  const nearest = leastDamped([...known, ...swept]) ?? known[0];
  if (!isGrowing(nearest) && isDisputed(solver, nearest)) {
    for (const cases of [known, swept])
      if (cases.includes(nearest)) cases[cases.indexOf(nearest)] = { ...nearest, mode: undefined };
  }
  const all = [...known, ...swept];
  const worst = leastDamped(all);
  const ratios = plan.compensations.map((compensation) => strength.ratios({ ...from, compensation }));
  const isUnsolved = ({ mode }: SolvedCase): boolean => mode === undefined;
  const redispatched = all.filter(({ isRedispatched }) => isRedispatched).length;
  const overloaded = worst && isGrowing(worst) && overloadIn(solver, worst);
  return {
    ...(overloaded && { overloaded }),
    modes: known.map(({ mode }) => mode ?? null),
    unsolved: [...known.keys()].filter((k) => isUnsolved(known[k])),
    sweep: {
      cases: swept.length,
      unsolved: swept.filter(isUnsolved).length,
      unstable: swept.filter(isGrowing).length,
      ...(skipped > 0 && { skipped }),
    },
    unstableSettings: all.filter(isGrowing).length,
    worst: worst?.mode
      ? {
          ...worst.mode,
          windMs: Number(mean(worst.scenario.windMs).toPrecision(12)) || 0,
          compensation: worst.scenario.compensation,
          scenario: worst.scenario,
        }
      : null,
    scr: ratios[0].map((ratio, d) => ratio && Number(Math.min(...ratios.map((it) => Number(it[d]))).toPrecision(4))),
    ...(redispatched > 0 && {
      redispatch: {
        settings: [...known.keys()].filter((k) => known[k].isRedispatched),
        cases: redispatched,
        load: Number(redispatch.load),
        limitMw: redispatch.limitMw ?? null,
      },
    }),
  };
}

export const screenTask: Task<OutageBatch, OutageAnswer[]> = {
  name: "sso.screen",
  run(batch: OutageBatch): OutageAnswer[] {
    const { base } = batch.plan;
    const solver = new ModeSolver(batch.system, { repeatsInputs: true });
    const strength = new ShortCircuitNetwork(solver);
    return batch.outages.map(({ linesOut, isBrief }) => {
      const from = { ...base, linesOut: [...base.linesOut, ...linesOut] };
      if (!solver.circuit.splits(solver.topologyOf(from))) {
        return { linesOut, ...screenOutage(solver, strength, from, batch.plan, isBrief) };
      }
      const rest = batch.solvesRemainder && remainderOf(solver, from);
      if (!rest) return null;
      const own = new ModeSolver(rest.system, { repeatsInputs: true });
      const screened = screenOutage(own, new ShortCircuitNetwork(own), rest.scenario, batch.plan, isBrief);
      return { linesOut, ...screened, lostBuses: rest.lostBuses };
    });
  },
};
