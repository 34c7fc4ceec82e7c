import { noTick } from "../../core/context.js";
import {
  type ActorCritic,
  Ddpg,
  type DdpgSettings,
  type DdpgState,
  type EpisodeSchedule,
  randomInit,
} from "../../learn/ddpg.js";
import { trainEpisode } from "../../learn/episode.js";
import type { EwcAnchor } from "../../learn/ewc.js";
import type { Layer } from "../../learn/layers.js";
import type { RunProgress } from "../../learn/resumable.js";
import { type Pretrained, type TransferSettings, transferInit, transferSchedule } from "../../learn/transfer.js";
import { seededRandom, streamSeed } from "../../numerics/random.js";
import { type Augmentation, type Domain, drawDays } from "./augmentation.js";
import { HOURS, siteOver } from "./days.js";
import { ParkEnvironment, type Problem, spacesOf } from "./environment.js";
import type { Settings } from "./settings.js";

/** Episodes run in chunks of this many, each on a simulator of its own. A checkpoint follows each. */
const CHUNK_EPISODES = 50;
/** Before each chunk the guard warms up for this many days, so that its reserves have settled. */
const WARM_UP_DAYS = 40;
const FISHER_SAMPLES = 2048;

/** All that one run of training depends on. */
export interface TrainingPlan {
  readonly seed: number;
  readonly episodes: number;
  readonly domain: Domain;
  readonly augmentation: Augmentation;
  readonly problem: Problem;
  readonly ddpg: DdpgSettings;
  readonly finalShare: Settings["finalShare"];
  /** Without it, the networks start from random weights. */
  readonly source?: { readonly agent: Pretrained; readonly transfer: TransferSettings };
}

export interface TrainingLog {
  /** Each episode's reward, exploration included. */
  readonly rewards: readonly number[];
  /** For each episode, the energy by which each resource deviated from idle. */
  readonly flexedKwh: readonly (readonly number[])[];
  /** Updates of the critic, and those of them in which the actor was not frozen. */
  readonly updates: number;
  readonly actorUpdates: number;
  readonly seconds: number;
}

export interface TrainingState {
  readonly agent: DdpgState;
  readonly log: TrainingLog;
}

export interface Trained extends ActorCritic<EwcAnchor> {
  readonly log: TrainingLog;
}

/** Is called before the first episode and after each. */
export type EpisodeCallback = (episodes: number, actor: () => Layer[]) => void;

function scheduleOf({ episodes, finalShare, source }: TrainingPlan, episode: number): EpisodeSchedule {
  const fallen = (share: number): number => 1 - ((1 - share) * episode) / episodes;
  const rate = fallen(finalShare.rate);
  const stage = { rates: { actor: rate, critic: rate }, noise: fallen(finalShare.noise), beta: 0 };
  return source ? transferSchedule(stage, source.transfer, episode) : stage;
}

function agentOf({ seed, problem, domain, ddpg, source }: TrainingPlan): Ddpg {
  const spaces = spacesOf(problem.states, domain.terms);
  const random = seededRandom(seed);
  const initial = source
    ? transferInit(source.agent, spaces, source.transfer, random)
    : randomInit(spaces, ddpg.hiddenLayers, random);
  return new Ddpg(initial, ddpg);
}

function lastDayFlexedKwh({ simulator }: ParkEnvironment): number[] {
  const { resources, trace, t } = simulator;
  return resources.map(({ idleKw }, r) =>
    trace.resourceKw[r].subarray(t - HOURS, t).reduce((kwh, kw) => kwh + Math.abs(kw - idleKw), 0),
  );
}

/** Trains for one chunk, and ticks with the share of all episodes. Every method sees the same days in the same order for the same seed. */
export async function trainChunk(
  plan: TrainingPlan,
  state?: TrainingState,
  tick = noTick,
  watch?: EpisodeCallback,
): Promise<RunProgress<TrainingState, Trained>> {
  let started = performance.now();
  const agent = agentOf(plan);
  if (state) agent.restore(state.agent);
  const rewards = [...(state?.log.rewards ?? [])];
  const flexedKwh = [...(state?.log.flexedKwh ?? [])];
  let { updates = 0, actorUpdates = 0 } = state?.log ?? {};
  const first = rewards.length;
  const done = Math.min(plan.episodes, first + CHUNK_EPISODES);
  const tell = async (): Promise<void> => {
    const paused = performance.now();
    watch?.(rewards.length, () => agent.actor.layers());
    await tick(rewards.length / plan.episodes);
    started += performance.now() - paused;
  };

  const random = seededRandom(streamSeed(plan.seed, first));
  const days = drawDays(plan.domain, plan.augmentation, WARM_UP_DAYS + CHUNK_EPISODES + 1, random);
  const environment = new ParkEnvironment(siteOver(plan.domain.terms, days, first % 365), plan.problem);
  const idle = new Float32Array(environment.spaces.actions.length);
  while (environment.simulator.t < WARM_UP_DAYS * HOURS) environment.step(idle);

  if (first === 0) await tell();
  for (let episode = first; episode < done; episode++) {
    const stage = scheduleOf(plan, episode);
    const played = trainEpisode(agent, environment, stage, random);
    rewards.push(played.reward);
    flexedKwh.push(lastDayFlexedKwh(environment));
    updates += played.updates;
    if (stage.rates.actor > 0) actorUpdates += played.updates;
    await tell();
  }

  const seconds = (state?.log.seconds ?? 0) + (performance.now() - started) / 1000;
  const log = { rewards, flexedKwh, updates, actorUpdates, seconds };
  if (done < plan.episodes) return { done, state: { agent: agent.save(), log } };
  return { done, result: { ...agent.ewcAnchors(FISHER_SAMPLES, random), log } };
}
