import { type ConfidenceInterval, quantiles } from "../../../numerics/statistics.js";
import { mean } from "../../../numerics/vectors.js";
import type { MmdBand } from "../agent/gate.js";
import type { Preset } from "../agent/presets.js";
import type { CurvePoint } from "../agent/training.js";
import type { SetName } from "./test-sets.js";
import { type Attempt, METHODS, type Method, type Trial } from "./trials.js";
import type { WorkedCase } from "./worked-cases.js";

/** One method over a set of scenarios. */
export interface Score {
  readonly cureRate: number;
  /** The share that is cured in one round. */
  readonly firstRoundRate: number;
  /** The means over the scenarios that it cured; null if there are none. `ratio` is of turbines to the optimum's. */
  readonly turbinesShed: number | null;
  readonly ratio: number | null;
  readonly rounds: number | null;
  /** Computing time, without the wait between rounds. */
  readonly medianMs: number;
  readonly p99Ms: number;
}

/** The gate's confusion matrix against the agent's own result, in counts of events. */
export interface GateCounts {
  readonly admitted: number;
  readonly refused: number;
  /** Admitted, although the agent fails. The check by the mode solver catches these. */
  readonly wronglyAdmitted: number;
  /** Refused, although the agent cures. These cost nothing, since the search always runs. */
  readonly wronglyRefused: number;
}

export interface SetResult {
  readonly name: SetName;
  readonly scenarios: number;
  /** Those that any method cured. */
  readonly curable: number;
  readonly methods: Readonly<Record<Method, Score>>;
  /** The share of the chain's orders that were the agent's. */
  readonly agentShare: number;
  readonly gate: GateCounts;
}

export const LEARNERS = {
  transfer: [],
  noTransfer: ["transfer"],
  plain: ["transfer", "double", "dueling", "dropout"],
} as const;
export type Learner = keyof typeof LEARNERS;

/** One learner, over all seeds. Scores are on the set `winds`. */
export interface LearnerResult {
  readonly name: Learner;
  readonly runs: readonly { readonly seed: number; readonly score: Score; readonly curve: readonly CurvePoint[] }[];
  readonly cureRate: ConfidenceInterval;
  readonly ratio: ConfidenceInterval | null;
  /** The validation reward, averaged over the learning curve: higher when learning is quicker. */
  readonly curveMean: ConfidenceInterval;
}

export interface SheddingComparison {
  readonly version: 1;
  readonly seed: number;
  readonly threshold: number;
  readonly sets: readonly SetResult[];
  /** The agent's cure rate against MMD, over all sets. */
  readonly mmdBands: readonly MmdBand[];
  readonly learning: {
    readonly preset: Preset;
    readonly episodes: number;
    readonly pretrainEpisodes: number;
    readonly learners: readonly LearnerResult[];
    /** The paired difference, by seed, between training with and without transfer. */
    readonly transferGain: Readonly<Record<"cureRate" | "curveMean", ConfidenceInterval>>;
  } | null;
  readonly cases: readonly WorkedCase[];
  readonly notAssessed: readonly string[];
}

const meanOrNull = (values: readonly number[]): number | null => (values.length > 0 ? mean(values) : null);

export function scoreOf(attempts: readonly Attempt[], trials: readonly Trial[]): Score {
  const cured = attempts.filter(({ isCured }) => isCured);
  const ratios = attempts.flatMap(({ isCured, turbinesShed }, k) => {
    const { optimum } = trials[k].attempts;
    return isCured && optimum.isCured ? [turbinesShed / optimum.turbinesShed] : [];
  });
  const [medianMs, p99Ms] = quantiles(
    attempts.map(({ milliseconds }) => milliseconds),
    [0.5, 0.99],
  );
  return {
    cureRate: cured.length / attempts.length,
    firstRoundRate: cured.filter(({ rounds }) => rounds === 1).length / attempts.length,
    turbinesShed: meanOrNull(cured.map(({ turbinesShed }) => turbinesShed)),
    ratio: meanOrNull(ratios),
    rounds: meanOrNull(cured.map(({ rounds }) => rounds)),
    medianMs,
    p99Ms,
  };
}

export function setResult(name: SetName, trials: readonly Trial[], threshold: number): SetResult {
  const count = (holds: (trial: Trial) => boolean): number => trials.filter(holds).length;
  const scores = METHODS.map((method) => [
    method,
    scoreOf(
      trials.map(({ attempts }) => attempts[method]),
      trials,
    ),
  ]);
  return {
    name,
    scenarios: trials.length,
    curable: count(({ attempts }) => METHODS.some((method) => attempts[method].isCured)),
    methods: Object.fromEntries(scores),
    agentShare: count(({ source }) => source === "agent") / trials.length,
    gate: {
      admitted: count(({ mmd }) => mmd <= threshold),
      refused: count(({ mmd }) => mmd > threshold),
      wronglyAdmitted: count(({ mmd, attempts }) => mmd <= threshold && !attempts.agent.isCured),
      wronglyRefused: count(({ mmd, attempts }) => mmd > threshold && attempts.agent.isCured),
    },
  };
}
