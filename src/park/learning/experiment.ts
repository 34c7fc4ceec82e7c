import type { Layer } from "../../learn/layers.js";
import type { ResumableTask } from "../../learn/resumable.js";
import { argMax } from "../../numerics/vectors.js";
import { assess, type Operation } from "../assess.js";
import type { Trace } from "../simulator.js";
import type { Site } from "../site.js";
import { type DayDispatch, type DaySteps, dayAround, netLoadOf } from "../window.js";
import { type Corrections, runPolicy } from "./policy.js";
import { type TrainingLog, type TrainingPlan, type TrainingState, trainChunk } from "./training.js";

/** A policy has come near the optimum when its operating cost is within this share of it. */
export const NEAR_GAP = 0.03;
/** The allowed peak loadings of the paper's Table 10. */
export const PEAK_LOADINGS = [1.2, 1.25, 1.3, 1.4, 1.5];
/** The spacing of the tests grows after each so many, which keeps it at about 4% of the episodes played. */
const EVALUATIONS_PER_INTERVAL = 25;

/** One run of a comparison: training, and tests on a site that only ever receives its actor. */
export interface ExperimentPlan {
  readonly training: TrainingPlan;
  readonly test: Site;
  readonly meanLoading?: readonly [number, number];
  readonly optimalCost: number;
  readonly evaluateEvery: number;
  /** The steps of the test site whose dispatch is kept. */
  readonly day: DaySteps;
  /** Whether to run the policy under each of `PEAK_LOADINGS` too. */
  readonly sensitivity: boolean;
}

/** A policy on the test site. */
export interface Tested {
  readonly operation: Operation;
  readonly corrections: Corrections;
  readonly day: DayDispatch;
}

export interface Experiment {
  readonly log: TrainingLog;
  /** The episodes after which a test first came within `NEAR_GAP`; null if none did. */
  readonly episodesToNear: number | null;
  readonly corrected: Tested;
  readonly uncorrected: Tested;
  readonly sensitivity?: readonly Operation[];
}

export interface ExperimentState {
  readonly training: TrainingState;
  readonly episodesToNear: number | null;
}

/** By how much `cost` is above `optimalCost`, as a share of it. */
export function gapOf(cost: number, optimalCost: number): number {
  return (cost - optimalCost) / (Math.abs(optimalCost) || 1);
}

export function fallbackWarnings({ fallback }: { readonly fallback?: string }): string[] {
  return fallback ? [`The solver failed for \`optimal\`, so gaps are measured against \`${fallback}\`.`] : [];
}

/** The steps of the day with the highest net load. */
export function hardestDay({ data }: Site): DaySteps {
  return dayAround(data, argMax(netLoadOf(data)));
}

export function dayOf({ gridKw, spillKw, resourceKw }: Trace, day: DaySteps): DayDispatch {
  const onDay = (kw: Float64Array): number[] => [...kw.subarray(...day)];
  return { gridKw: onDay(gridKw), spillKw: onDay(spillKw), resourceKw: resourceKw.map(onDay) };
}

function tested(plan: ExperimentPlan, actor: readonly Layer[], corrected: boolean, peakLoading?: number): Tested {
  const { rating, states } = plan.training.problem;
  const limited = { ...rating, peakLoading: peakLoading ?? rating.peakLoading };
  const { simulator, corrections } = runPolicy(plan.test, limited, { states, actor }, corrected);
  return { operation: assess(simulator, plan.meanLoading), corrections, day: dayOf(simulator.trace, plan.day) };
}

export const experimentTask: ResumableTask<ExperimentPlan, ExperimentState, Experiment> = {
  name: "learning.experiment",
  async run({ plan, state }, tick) {
    let episodesToNear = state?.episodesToNear ?? null;
    const progress = await trainChunk(plan.training, state?.training, tick, (episodes, actor) => {
      const spacing =
        plan.evaluateEvery * Math.max(1, Math.ceil(episodes / (EVALUATIONS_PER_INTERVAL * plan.evaluateEvery)));
      if (episodesToNear !== null || (episodes % spacing !== 0 && episodes < plan.training.episodes)) return;
      const { operatingCost } = tested(plan, actor(), true).operation;
      if (gapOf(operatingCost, plan.optimalCost) <= NEAR_GAP) episodesToNear = episodes;
    });
    const { done } = progress;
    if ("state" in progress) return { done, state: { training: progress.state, episodesToNear } };

    const { actor, log } = progress.result;
    const under = (peakLoading: number): Operation => tested(plan, actor.weights, true, peakLoading).operation;
    const result = {
      log,
      episodesToNear,
      corrected: tested(plan, actor.weights, true),
      uncorrected: tested(plan, actor.weights, false),
      sensitivity: plan.sensitivity ? PEAK_LOADINGS.map(under) : undefined,
    };
    return { done, result };
  },
};
