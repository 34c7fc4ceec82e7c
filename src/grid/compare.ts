import type { Context } from "../core/context.js";
import { groupBy } from "../core/group-by.js";
import { streamSeed } from "../numerics/random.js";
import { type ConfidenceInterval, meanInterval } from "../numerics/statistics.js";
import { maximum, mean } from "../numerics/vectors.js";
import { lowerBoundOf } from "./bound.js";
import { totalOf } from "./costs.js";
import {
  alternativeOf,
  confirmedBound,
  describePlan,
  exactPlan,
  type PlannedGrid,
  planWithoutStorage,
} from "./plan.js";
import { type Attempt, withPlanner } from "./planner.js";
import type { GridPlan, TradeOffs } from "./result.js";
import type { SolverName } from "./solver-names.js";
import { solveMilp } from "./solvers/milp.js";
import type { GridStudy } from "./study.js";
import { tradeOffsOf } from "./trade-offs.js";
import type { Search } from "./work.js";

/** The gap that counts as having arrived. */
const NEAR = 0.01;

/** One solver over its seeded runs: means with 95% intervals. */
export interface SolverSummary {
  readonly solver: SolverName;
  readonly runs: number;
  /** Those that pass the AC year, and those that came within 1% of the search model's optimum. */
  readonly feasibleRuns: number;
  readonly runsWithinOnePercent: number;
  readonly annualCost: ConfidenceInterval;
  /** To the lower bound, over the runs that pass the AC year; null when none has a gap. */
  readonly gap: ConfidenceInterval | null;
  readonly worstGap: number | null;
  /** The mean over the stations of their peak loading after the worst outage. */
  readonly meanPeakLoading: ConfidenceInterval;
  readonly voltageDeviation: ConfidenceInterval;
  readonly evaluations: ConfidenceInterval;
  readonly searchSeconds: ConfidenceInterval;
  /** A run that never came within 1% counts with all that it used, so these are then lower bounds. */
  readonly evaluationsToOnePercent: ConfidenceInterval;
  readonly secondsToOnePercent: ConfidenceInterval;
}

/** The result of `headroom grid compare`. */
export interface GridComparison extends Partial<TradeOffs> {
  readonly plan: GridPlan;
  readonly notAssessed: readonly string[];
  readonly solvers: readonly SolverSummary[];
  /** Upgrading alone where short overloads are tolerated. */
  readonly shortOverloads: { readonly feasible: boolean; readonly annualCost: number; readonly worstLoading: number };
}

export interface CompareOptions {
  /** Seeded runs of each heuristic solver. */
  readonly runs: number;
  /** False leaves out the Pareto front and the sensitivity. */
  readonly tradeOffs: boolean;
}

function summaryOf(runs: readonly Attempt[], gapOf: (run: Attempt) => number | null, optimum: number): SolverSummary {
  const over = (value: (run: Attempt) => number): ConfidenceInterval => meanInterval(runs.map(value));
  const target = optimum + NEAR * Math.abs(optimum) + 1e-6;
  const arrival = ({ found }: Attempt): { evaluations: number; seconds: number } | undefined =>
    found.trace.find(({ cost }) => cost <= target);
  const gaps = runs.flatMap((run) => gapOf(run) ?? []);
  return {
    solver: runs[0].search.solver,
    runs: runs.length,
    feasibleRuns: runs.filter(({ verdict }) => verdict.problems.length === 0).length,
    runsWithinOnePercent: runs.filter(arrival).length,
    annualCost: over(({ costs }) => totalOf(costs)),
    gap: gaps.length > 0 ? meanInterval(gaps) : null,
    worstGap: gaps.length > 0 ? maximum(gaps) : null,
    meanPeakLoading: over(({ verdict }) => mean(verdict.stations.flatMap(({ outage }) => outage || [])) || 0),
    voltageDeviation: over(({ verdict }) => verdict.voltageDeviation.mean),
    evaluations: over(({ found }) => found.evaluations),
    searchSeconds: over(({ found }) => found.seconds),
    evaluationsToOnePercent: over((run) => (arrival(run) ?? run.found).evaluations),
    secondsToOnePercent: over((run) => (arrival(run) ?? run.found).seconds),
  };
}

/** Runs every solver on one search model with the same seeds and budget, and checks every plan by AC power flow. */
export async function compareSolvers(
  study: GridStudy,
  { runs, tradeOffs }: CompareOptions,
  context: Context,
): Promise<{ comparison: GridComparison; planned: PlannedGrid }> {
  const seeded = (solver: SolverName): Search[] =>
    Array.from({ length: runs }, (_, run) => ({ solver, seed: streamSeed(context.seed, run) }));
  const tolerant = await withPlanner({ ...study, toleratesOverloads: true }, context, (planner) =>
    planWithoutStorage(planner, []),
  );
  return withPlanner(study, context, async (planner) => {
    // The exact solver settles the model first, so that all runs search the same cuts.
    const milp = [await exactPlan(planner)];
    const relaxed = await lowerBoundOf(planner, totalOf(milp[0].costs));
    const heuristics = await planner.attempt(
      [...seeded("eql-hg"), ...seeded("q-learning"), ...seeded("pso")],
      "Seeded runs",
    );
    const optimum = (await solveMilp(planner.decomposition.master.model())).cost;
    const tradeOffResults = tradeOffs && (await tradeOffsOf(planner, context));
    const attempts = [...heuristics, ...milp, await planWithoutStorage(planner, milp)];
    const bySolver = [...groupBy(attempts, ({ search }) => search.solver).values()];
    const bound = confirmedBound(relaxed, attempts);
    const planned = await describePlan(
      planner,
      bySolver.map(([first]) => first),
      ["eql-hg", "milp", "upgrade-only"],
      bound,
    );
    const comparison = {
      solvers: bySolver.map((some) => summaryOf(some, (run) => alternativeOf(run, bound, attempts).gap, optimum)),
      shortOverloads: {
        feasible: tolerant.verdict.problems.length === 0,
        annualCost: totalOf(tolerant.costs),
        worstLoading: tolerant.verdict.worstLoading,
      },
      ...tradeOffResults,
      plan: planned.plan,
      notAssessed: planned.plan.notAssessed,
    };
    return { comparison, planned };
  });
}
