import { type Context, counter } from "../../core/context.js";
import { listed } from "../../core/text.js";
import { runResumable } from "../../learn/resumable.js";
import { seededRandom, streamSeed } from "../../numerics/random.js";
import { sum } from "../../numerics/vectors.js";
import { type Candidate, ratingOf } from "../candidates.js";
import type { Rating } from "../rating.js";
import { KINDS, resourcesOf } from "../resources/kinds.js";
import type { Site } from "../site.js";
import type { ParkStudy } from "../study.js";
import { StudyError } from "../study-error.js";
import { operateTask } from "../tasks.js";
import { drawDays } from "./augmentation.js";
import { siteOver } from "./days.js";
import { imitationTask } from "./imitation.js";
import { type Expansion, Learner } from "./learner.js";
import type { LearningOptions, Variant } from "./methods.js";
import { learnPeakShaving, suitsPeakShaving } from "./peak/learn.js";
import { PEAK_UPDATES } from "./peak/training.js";
import type { ActorPolicy, Policy } from "./policy.js";
import { settingsOf } from "./settings.js";
import { trainTask } from "./tasks.js";
import type { TrainingLog } from "./training.js";

/** A policy for each size, with the training logs. */
export interface Learned {
  readonly learner: Learner;
  readonly variant: Variant;
  /** The peak-shaving policy's direct policy gradient, or the paper's DDPG. */
  readonly algorithm: "policy-gradient" | "ddpg";
  readonly warnings: readonly string[];
  readonly seed: number;
  readonly candidates: readonly Candidate[];
  readonly policies: ReadonlyMap<Candidate["id"], Policy>;
  readonly pretraining?: TrainingLog;
  /** In the order of `candidates`. */
  readonly logs: readonly TrainingLog[];
  /** For each of them, whether imitation of the optimum improved the policy and was kept. */
  readonly imitated: readonly boolean[];
}

const MAX_IMITATION_DAYS = 120;
const IMITATION_STREAM = -3;
const DDPG_ONLY = "A peak-shaving policy has no pretraining and a fixed batch size, so those options are not used.";

export function needsExpansion(what: string): StudyError {
  const problem = `${what} needs a study that describes an expansion.`;
  return new StudyError(["existing"], problem, "Add `existing` and `typicalDay`: see docs/learned-dispatch.md.");
}

export function checkFlexes(site: Site): void {
  if (site.resources.length > 0) return;
  const keys = KINDS.map(([, { key }]) => `\`${key}\``);
  const remedy = `Add ${listed(keys, "or")}.`;
  throw new StudyError([], "This site has no flexible resource, so there is no dispatch to learn.", remedy);
}

/** Solves the optimum on newly drawn training days and fits `policy` to it. Undefined if that is no improvement. */
async function imitate(
  context: Context,
  { domain, settings }: Learner,
  policy: ActorPolicy,
  rating: Rating,
  onTick: (share: number) => void,
): Promise<ActorPolicy | undefined> {
  const seed = streamSeed(context.seed, IMITATION_STREAM);
  const random = seededRandom(seed);
  const days = Math.min(settings.episodes, MAX_IMITATION_DAYS);
  const [site, validation] = [0, 1].map(() =>
    siteOver(domain.terms, drawDays(domain, settings.augmentation, days, random)),
  );
  const { trace } = await context.run(operateTask, { site, rating, controller: "optimal" });
  return context.run(imitationTask, { policy, rating, seed, site, optimalKw: trace.resourceKw, validation }, onTick);
}

/** Learns a policy for each of `candidates`. DDPG pretrains once, and then fine-tunes for the sizes in parallel. */
export async function learnFor(
  context: Context,
  study: ParkStudy,
  site: Site,
  candidates: readonly Candidate[],
  expansion?: Expansion,
  options: LearningOptions & Partial<Variant> = {},
): Promise<Learned> {
  const variant = { method: options.method ?? "dtrl", without: options.without ?? [] };
  const isFresh = variant.method === "scratch";
  if (!expansion && !isFresh) throw needsExpansion(`\`${variant.method}\``);
  // The other methods, the ablations and the paper's preset are experiments on DDPG alone.
  const isDefault =
    options.preset !== "paper" && variant.without.length === 0 && variant.method === (expansion ? "dtrl" : "scratch");
  // With unit commitment the optimum is a MILP, which costs more than the episodes that it would save.
  const imitates = isDefault && resourcesOf(site).every(({ switching }) => !switching);
  const learner = new Learner(settingsOf(options, imitates), { study, site }, expansion);
  const { seed } = context;
  const learned = { learner, variant, seed, candidates };
  if (isDefault && suitsPeakShaving(site)) {
    const history = expansion?.history ?? { study, site };
    const rating = ratingOf(candidates[0], study.limits);
    const { policy, log } = await learnPeakShaving(context, learner, history, rating, options.episodes ?? PEAK_UPDATES);
    const hasUnused = options.batchSize !== undefined || options.pretrainEpisodes !== undefined;
    return {
      ...learned,
      algorithm: "policy-gradient",
      warnings: [...(expansion?.warnings ?? []), ...(hasUnused ? [DDPG_ONLY] : [])],
      policies: new Map(candidates.map(({ id }) => [id, policy])),
      logs: candidates.map(() => log),
      imitated: candidates.map(() => false),
    };
  }

  const pretrained = isFresh
    ? undefined
    : counter(context, "Pretraining on the existing site", learner.pretrainEpisodes);
  const pretraining = pretrained && (await learner.pretrain(context, seed, pretrained));

  const stage = isFresh ? "Training" : "Fine-tuning on the expanded site";
  const advanced = counter(context, stage, candidates.length * learner.settings.episodes);
  const trained = await Promise.all(
    candidates.map((candidate) => {
      const plan = learner.plan(ratingOf(candidate, study.limits), variant, seed, pretraining);
      return runResumable(context, trainTask, plan, advanced, plan.episodes);
    }),
  );
  const actors = trained.map(({ actor }) => ({ states: learner.states, actor: actor.weights }));
  const shares = candidates.map(() => 0);
  const reach = (c: number, share: number): void => {
    shares[c] = share;
    context.progress({ stage: "Imitating the optimum", done: sum(shares), total: candidates.length });
  };
  if (imitates) reach(0, 0);
  const imitations = await Promise.all(
    candidates.map((candidate, c) =>
      imitates
        ? imitate(context, learner, actors[c], ratingOf(candidate, study.limits), (share) => reach(c, share)).finally(
            () => reach(c, 1),
          )
        : undefined,
    ),
  );
  const policies = new Map(candidates.map(({ id }, c) => [id, imitations[c] ?? actors[c]]));
  const imitated = imitations.map(Boolean);
  const logs = trained.map(({ log }) => log);
  return {
    ...learned,
    algorithm: "ddpg",
    warnings: learner.warnings,
    policies,
    pretraining: pretraining?.log,
    logs,
    imitated,
  };
}
