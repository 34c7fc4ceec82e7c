import type { Context } from "../../core/context.js";
import type { ScaledQuantity } from "../../learn/model.js";
import { runResumable } from "../../learn/resumable.js";
import type { Pretrained } from "../../learn/transfer.js";
import { seededRandom, streamSeed } from "../../numerics/random.js";
import { mean } from "../../numerics/vectors.js";
import { candidatesOf, ratingOf } from "../candidates.js";
import type { Rating } from "../rating.js";
import type { Site } from "../site.js";
import type { ParkStudy } from "../study.js";
import { StudyError } from "../study-error.js";
import { type Domain, drawDays } from "./augmentation.js";
import { type Days, daysOf, type Profiles, referencePriceOf, siteOver, trainingTerms, withoutSpikes } from "./days.js";
import { type Problem, spacesOf } from "./environment.js";
import type { Variant } from "./methods.js";
import { statesOf } from "./observation.js";
import { type Settings, transferOf } from "./settings.js";
import { trainTask } from "./tasks.js";
import type { TrainingLog, TrainingPlan } from "./training.js";

export interface StudiedSite {
  readonly study: ParkStudy;
  readonly site: Site;
}

/** All that training may know of an expansion. The expanded site's `series` is not part of it. */
export interface Expansion {
  readonly existing: StudiedSite;
  /** The expanded site's tariff over the existing site's series. */
  readonly history: StudiedSite;
  readonly typicalDay: Profiles;
  readonly warnings: readonly string[];
}

export interface Pretraining {
  readonly agent: Pretrained;
  readonly log: TrainingLog;
}

const SAMPLE_DAYS = 365;
const PRETRAINING_STREAM = -2;

function domainOf(of: ParkStudy, { site, study }: StudiedSite, typicalDay?: Profiles): Domain {
  return { terms: trainingTerms(of), history: withoutSpikes(daysOf(site, study.series)), typicalDay };
}

/** Turns a study into plans for training. Without an expansion, it trains on the days of `own`. */
export class Learner {
  readonly domain: Domain;
  /** A year of training days. */
  readonly sample: Days;
  readonly states: readonly ScaledQuantity[];
  readonly warnings: readonly string[];
  /** Absent when there is nothing to pretrain. */
  private readonly existing?: StudiedSite;

  constructor(
    readonly settings: Settings,
    own: StudiedSite,
    expansion?: Expansion,
  ) {
    this.domain = domainOf(own.study, expansion?.history ?? own, expansion?.typicalDay);
    if (this.domain.history.load.length === 0) {
      throw new StudyError(["series", "load"], "The load has no whole day to train on.", "Give a longer series.");
    }
    this.sample = drawDays(this.domain, settings.augmentation, SAMPLE_DAYS, seededRandom(0));
    this.states = this.statesIn(this.domain);
    this.existing = expansion?.existing.site.resources.length ? expansion.existing : undefined;
    const nothing =
      "The existing site has no flexible resource, so there is no pretraining: every method starts from scratch.";
    this.warnings = [...(expansion?.warnings ?? []), ...(expansion && !this.existing ? [nothing] : [])];
  }

  get pretrainEpisodes(): number {
    return this.existing ? this.settings.pretrainEpisodes : 0;
  }

  /** Pretrains on the existing site, behind its own transformer if the study gives one, or the median standard size. */
  async pretrain(
    context: Context,
    seed: number,
    advanced: (episodes: number) => void,
  ): Promise<Pretraining | undefined> {
    if (!this.existing) return undefined;
    const { study, site } = this.existing;
    const { ddpg, finalShare, pretrainEpisodes } = this.settings;
    const domain = domainOf(study, this.existing);
    const sizes = candidatesOf(study, site);
    const problem = this.problem(ratingOf(sizes[(sizes.length - 1) >> 1], study.limits), this.statesIn(domain));
    const plan: TrainingPlan = {
      seed: streamSeed(seed, PRETRAINING_STREAM),
      episodes: pretrainEpisodes,
      domain,
      augmentation: "none",
      problem,
      ddpg,
      finalShare,
    };
    const { log, ...knowledge } = await runResumable(context, trainTask, plan, advanced, plan.episodes);
    return { agent: { ...knowledge, spaces: spacesOf(problem.states, site) }, log };
  }

  /** Training on the expanded site behind `rating`. */
  plan(rating: Rating, variant: Variant, seed: number, pretraining?: Pretraining): TrainingPlan {
    const { settings } = this;
    const { ddpg, episodes, finalShare, targetRateShare } = settings;
    const inherits = pretraining && variant.method !== "scratch";
    return {
      seed,
      episodes,
      domain: this.domain,
      augmentation: variant.method === "no-augmentation" ? "none" : settings.augmentation,
      problem: this.problem(rating, this.states),
      ddpg: { ...ddpg, actorRate: targetRateShare * ddpg.actorRate, criticRate: targetRateShare * ddpg.criticRate },
      finalShare,
      source: inherits ? { agent: pretraining.agent, transfer: transferOf(settings, variant) } : undefined,
    };
  }

  /** Both sites scale what they share in the same way, so that inherited weights keep their meaning. */
  private statesIn({ terms }: Domain): ScaledQuantity[] {
    return statesOf(siteOver({ ...this.domain.terms, resources: terms.resources }, this.sample), this.settings.outlook);
  }

  private problem(rating: Rating, states: readonly ScaledQuantity[]): Problem {
    const meanLoadKw = mean(this.sample.load.map(Math.abs)) || 1;
    const referencePrice = referencePriceOf(siteOver(this.domain.terms, this.sample));
    return { rating, states, meanLoadKw, referencePrice, reward: this.settings.reward };
  }
}
