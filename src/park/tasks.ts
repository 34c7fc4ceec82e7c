import { noTick, type Task, type Tick } from "../core/context.js";
import { loadHighs } from "../numerics/lp-solver.js";
import { assess, type Operation } from "./assess.js";
import { guardedController } from "./control/create.js";
import { decideStatic } from "./control/static.js";
import { ownHistory } from "./control/stochastic/peak-outlook.js";
import type { ControllerName } from "./controllers.js";
import type { ForesightOptions, ForesightStart } from "./dispatch/foresight.js";
import { minPeakKw } from "./dispatch/min-peak.js";
import { optimalDispatch } from "./dispatch/optimal.js";
import { SolverError, withSolver } from "./dispatch/solver.js";
import { type Corrections, type Policy, runPolicy } from "./learning/policy.js";
import type { Rating } from "./rating.js";
import { type Controller, Simulator, type Trace } from "./simulator.js";
import type { Site } from "./site.js";
import { memoOf } from "./site-memo.js";

export interface OperateInput extends ForesightOptions {
  readonly site: Site;
  readonly rating: Rating;
  readonly controller: ControllerName;
  readonly meanLoading?: readonly [number, number];
  /** For `dtrl`. */
  readonly policy?: Policy;
}

export interface OperateOutput {
  readonly operation: Operation;
  readonly trace: Trace;
  /** From `optimal`: a start for other sizes. */
  readonly start?: ForesightStart;
  /** From `optimal`: by how much a year's cost may exceed the optimum, because of integer choices. */
  readonly integerGap?: number;
  /** From `dtrl`. */
  readonly corrections?: Corrections;
  /** The controller that ran instead, because the solver failed. */
  readonly fallback?: ControllerName;
}

/** Progress is reported, and an abort seen, after this many steps. */
const STEPS_PER_TICK = 500;

async function simulate(simulator: Simulator, controller: Controller, tick: Tick): Promise<void> {
  const { steps } = simulator.site.data;
  while (simulator.t < steps) {
    simulator.run(controller, Math.min(steps, simulator.t + STEPS_PER_TICK));
    await tick(simulator.t / steps);
  }
}

async function dispatch(
  input: OperateInput,
  tick: Tick,
): Promise<{ simulator: Simulator } & Pick<OperateOutput, "start" | "integerGap" | "corrections">> {
  const { site, rating, controller, policy } = input;
  if (policy) return runPolicy(site, rating, policy);
  const hasChoices = site.resources.length > 0 || site.data.renewableKw.some((kw) => kw > 0);
  if (controller === "optimal" && hasChoices) {
    const found = await withSolver(await loadHighs(), (solver) => optimalDispatch(solver, site, rating, input, tick));
    return { ...found, integerGap: found.integerGap / site.years };
  }
  const plansPeaks = controller !== "static" && site.demandScale > 0 && site.resources.length > 0;
  const simulator = new Simulator(site, rating, plansPeaks ? memoOf(site) : undefined);
  if (controller === "static") simulator.run({ decide: (action) => decideStatic(simulator, action) });
  else if (controller === "mpc") {
    const history = ownHistory(site);
    await withSolver(await loadHighs(), (solver) =>
      simulate(simulator, guardedController(simulator, { controller, solver, history }), tick),
    );
  } else await simulate(simulator, guardedController(simulator, { controller: "rule" }), tick);
  return { simulator };
}

/** Runs one size under one controller through all the data. */
export const operateTask: Task<OperateInput, OperateOutput> = {
  name: "park.operate",
  async run(input, tick = noTick) {
    try {
      const { simulator, ...more } = await dispatch(input, tick);
      return { operation: assess(simulator, input.meanLoading), trace: simulator.trace, ...more };
    } catch (error) {
      if (!(error instanceof SolverError)) throw error;
      const fallback = input.controller === "optimal" ? "mpc" : "rule";
      return { fallback, ...(await operateTask.run({ ...input, controller: fallback }, tick)) };
    }
  },
};

export const minPeakTask: Task<Site, number | null> = {
  name: "park.minPeak",
  async run(site, tick = noTick) {
    try {
      return await withSolver(await loadHighs(), (solver) => minPeakKw(solver, site, tick));
    } catch (error) {
      if (error instanceof SolverError) return null;
      throw error;
    }
  },
};

export const tasks = [operateTask, minPeakTask];
