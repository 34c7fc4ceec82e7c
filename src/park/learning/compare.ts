import { type Context, counter } from "../../core/context.js";
import { runResumable } from "../../learn/resumable.js";
import { type Candidate, candidatesOf, ratingOf } from "../candidates.js";
import { checkContingency } from "../checks.js";
import { contingenciesOf } from "../contingencies.js";
import { type Judged, judge } from "../judge.js";
import type { ControllerResult } from "../result.js";
import { minPeakTask } from "../tasks.js";
import type { DaySteps } from "../window.js";
import { type Experiment, experimentTask, hardestDay } from "./experiment.js";
import { type Expansion, Learner, type StudiedSite } from "./learner.js";
import { type LearningOptions, MECHANISMS, METHODS, type Variant, variantName } from "./methods.js";
import { settingsOf } from "./settings.js";
import { checkFlexes, needsExpansion } from "./train.js";

export interface CompareOptions extends LearningOptions {
  /** Compare only at these ratings. */
  readonly kva?: readonly number[];
  /** How many seeds, counting up from the run's own. By default 5. */
  readonly seeds?: number;
}

/** One way of training at one size, with a run for each seed. */
export interface Arm {
  readonly name: string;
  readonly variant: Variant;
  readonly episodes: number;
  readonly runs: Experiment[];
}

export interface ComparedSize extends Judged {
  readonly optimal: ControllerResult;
  /** Whether the rule holds its limits in each outage that the study asks for. A policy hands over to the rule in one. */
  readonly survives: boolean;
  readonly arms: readonly Arm[];
}

/** Every run of a comparison. */
export interface Compared extends StudiedSite {
  readonly learner: Learner;
  readonly seeds: readonly number[];
  readonly sizes: readonly ComparedSize[];
  /** The smallest size that `optimal` keeps within its limits, where the transformer matters most. It has the ablations. */
  readonly tightest: ComparedSize;
  /** The steps of the day with the highest net load. */
  readonly day: DaySteps;
}

/** Random weights behind the same correction: what the correction achieves with no learning. */
const UNTRAINED = "untrained";

async function baselines(
  context: Context,
  { study, site }: StudiedSite,
  candidates: readonly Candidate[],
): Promise<Judged[]> {
  const { limits, finance } = study;
  const checkpoint = context.checkpoint?.<Judged[]>({ baselines: candidates, site, limits, finance });
  const kept = await checkpoint?.load();
  if (kept) return kept;
  const controllers = ["rule", "mpc", "optimal"] as const;
  const advanced = counter(context, "Running the controllers to compare with", candidates.length * controllers.length);
  const trial = { site, limits, finance, spareGrowth: 0, minPeakKw: context.run(minPeakTask, site) };
  const [judged] = await Promise.all([judge(context, trial, candidates, controllers, advanced), trial.minPeakKw]);
  await checkpoint?.save(judged);
  return judged;
}

/** The paper's experiments: each method for each size and seed, on the same budget, and one ablation a mechanism. */
export async function compareMethods(
  context: Context,
  own: StudiedSite,
  expansion: Expansion | undefined,
  options: CompareOptions & { readonly seeds: number },
): Promise<Compared> {
  const { study, site } = own;
  if (!expansion) throw needsExpansion("A comparison");
  checkFlexes(site);
  const learner = new Learner(settingsOf(options), own, expansion);
  const { episodes, evaluateEvery } = learner.settings;
  const count = options.seeds;
  const seeds = Array.from({ length: count }, (_, i) => context.seed + i);
  const candidates = candidatesOf(study, site, options.kva);
  const judged = await baselines(context, own, candidates);

  const optima = judged.map(({ candidate }) => candidate.results.optimal as ControllerResult);
  const working = optima.findIndex(({ feasible }) => feasible);
  const tightest = working < 0 ? optima.length - 1 : working;
  const survives = await Promise.all(
    candidates.map(async (candidate) => {
      const contingencies = contingenciesOf(site, candidate, study.limits, true);
      const checked = await Promise.all(contingencies.map((each) => checkContingency(context, each, "rule")));
      return checked.every(({ breaches }) => breaches.length === 0);
    }),
  );
  const arm = (variant: Variant): Arm => ({ name: variantName(variant), variant, episodes, runs: [] });
  const sizes = judged.map((size, c) => ({
    ...size,
    optimal: optima[c],
    survives: survives[c],
    arms: [
      { ...arm({ method: "scratch", without: [] }), name: UNTRAINED, episodes: 0 },
      ...METHODS.map((method) => arm({ method, without: [] })),
      ...(c === tightest ? MECHANISMS : []).map((mechanism) => arm({ method: "dtrl", without: [mechanism] })),
    ],
  }));

  const pretrained = counter(context, "Pretraining on the existing site", count * learner.pretrainEpisodes);
  const pretrainings = await Promise.all(seeds.map((seed) => learner.pretrain(context, seed, pretrained)));
  const total = count * sizes.flatMap(({ arms }) => arms).reduce((sum, each) => sum + each.episodes, 0);
  const advanced = counter(context, "Training each method", total);
  const day = hardestDay(site);
  // A seed at a time, so that the runs in progress, each with its replay buffer, stay few.
  for (const [s, seed] of seeds.entries()) {
    const work = sizes.flatMap(({ arms, optimal }, c) =>
      arms.map(async ({ name, variant, episodes, runs }) => {
        const training = learner.plan(ratingOf(candidates[c], study.limits), variant, seed, pretrainings[s]);
        const plan = {
          training: { ...training, episodes },
          test: site,
          meanLoading: study.limits.meanLoading,
          optimalCost: optimal.operatingCost,
          evaluateEvery,
          day,
          sensitivity: name === "dtrl",
        };
        runs[s] = await runResumable(context, experimentTask, plan, advanced, plan.training.episodes);
      }),
    );
    await Promise.all(work);
  }
  return { ...own, learner, seeds, sizes, tightest: sizes[tightest], day };
}
