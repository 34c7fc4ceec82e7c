import { Dqn, type DqnState, greedyAction, randomQ } from "../../../learn/dqn.js";
import type { Layer } from "../../../learn/layers.js";
import type { ResumableTask } from "../../../learn/resumable.js";
import { type Random, seededRandom, streamSeed } from "../../../numerics/random.js";
import { clamp, mean } from "../../../numerics/vectors.js";
import { ModeSolver } from "../../modes/solver.js";
import { scenarioOf } from "../../scenarios.js";
import type { System } from "../../system.js";
import type { Emergency } from "../emergency.js";
import type { Encoding } from "./encoder.js";
import { SheddingEnvironment } from "./environment.js";
import { type Events, emergencyOf, scenariosOf } from "./events.js";
import { play } from "./play.js";
import type { AgentSettings } from "./settings.js";

export interface TrainingPlan {
  readonly system: System;
  readonly settings: AgentSettings;
  readonly seed: number;
  readonly encoding: Encoding;
  readonly training: Events;
  /** The number of the condition to pretrain on. */
  readonly pretrain: number;
  /** The scenarios on which the learning curve is measured. */
  readonly curveScenarios: Events;
}

/** One point of the learning curve. */
export interface CurvePoint {
  readonly stage: "pretraining" | "training";
  readonly episode: number;
  /** The mean reward of the episodes since the last point, exploration included. */
  readonly reward: number;
  /** With no exploration, on the validation scenarios: the mean reward, and the share that is cured. */
  readonly validationReward: number;
  readonly cureRate: number;
}

export interface TrainingLog {
  readonly curve: readonly CurvePoint[];
  readonly seconds: number;
}

export interface Trained extends TrainingLog {
  readonly layers: readonly Layer[];
  readonly updates: number;
}

type TrainingState = TrainingLog & { readonly agent: DqnState; readonly done: number };

const POINTS = { pretraining: 5, training: 20 } as const;
/** A checkpoint is saved at the first point of the learning curve after this many more episodes. */
const CHECKPOINT_EPISODES = 4000;

/** The exploration rate, learning rate and frozen layers of one episode. */
interface Phase {
  readonly exploration: number;
  readonly rateShare: number;
  readonly headOnly: boolean;
}

/**
 * Transfer learning: the second stage keeps the first one's online network, target network and replay buffer. Exploration
 * restarts, and at first only the output layer is trained.
 */
function phaseOf(settings: AgentSettings, stage: CurvePoint["stage"], progress: number): Phase {
  const {
    exploration: { from, to, share },
    finalRateShare,
    headShare,
  } = settings;
  return {
    exploration: from + (to - from) * Math.min(1, progress / share),
    rateShare: stage === "training" ? 1 + (finalRateShare - 1) * progress : 1,
    headOnly: stage === "training" && progress < headShare,
  };
}

function trainEpisode(
  agent: Dqn,
  environment: SheddingEnvironment,
  plan: TrainingPlan,
  phase: Phase,
  random: Random,
): number {
  const { steps } = plan.system.shedding;
  const state = new Float32Array(environment.state.length);
  let total = 0;
  environment.reset(random);
  while (environment.status === "running") {
    state.set(environment.state);
    let action =
      random.uniform() < phase.exploration
        ? random.index(agent.actions)
        : greedyAction(agent.network, state, agent.actions);
    if (action > 0 && random.uniform() < plan.settings.jitter) {
      const smallest = action - ((action - 1) % steps);
      action = clamp(action + [-2, -1, -1, 1, 1, 2][random.index(6)], smallest, smallest + steps - 1);
    }
    const taken = Float32Array.of(action);
    const reward = environment.step(taken);
    agent.replay.add(state, taken, reward, environment.state, environment.status !== "running");
    if (agent.replay.size >= agent.settings.batchSize) agent.update(random, phase.rateShare, phase.headOnly);
    total += reward;
  }
  return total;
}

export const trainingTask: ResumableTask<TrainingPlan, TrainingState, Trained> = {
  name: "shedding.train",
  run({ plan, state }) {
    const began = performance.now();
    const { system, settings, seed, encoding, training } = plan;
    const solver = new ModeSolver(system);
    const pools = {
      pretraining: training.scenarios.filter(({ condition }) => condition === plan.pretrain),
      training: training.scenarios,
    };
    let stage: CurvePoint["stage"] = "pretraining";
    const draw = (random: Random): Emergency =>
      emergencyOf(solver, scenarioOf(training, pools[stage][random.index(pools[stage].length)]));
    const environment = new SheddingEnvironment(system, encoding, settings.rewards, draw);
    const { states, actions } = environment.spaces;
    const agent = new Dqn(randomQ(states.length, actions.length, settings.dqn, seededRandom(seed)), settings.dqn);
    if (state) agent.restore(state.agent);
    const curveScenarios = scenariosOf(plan.curveScenarios).map((scenario) => emergencyOf(solver, scenario));
    const curve = [...(state?.curve ?? [])];
    const total = settings.pretrainEpisodes + settings.episodes;

    let done = state?.done ?? 0;
    for (const until = Math.min(total, done + CHECKPOINT_EPISODES); done < until; ) {
      stage = done < settings.pretrainEpisodes ? "pretraining" : "training";
      const [first, count] =
        stage === "training"
          ? [done - settings.pretrainEpisodes, settings.episodes]
          : [done, settings.pretrainEpisodes];
      const random = seededRandom(streamSeed(seed, curve.length));
      const rewards = Array.from({ length: Math.min(count - first, Math.ceil(count / POINTS[stage])) }, (_, k) =>
        trainEpisode(agent, environment, plan, phaseOf(settings, stage, (first + k) / count), random),
      );
      const plays = curveScenarios.map((event) => {
        environment.begin(event, { random });
        return play(agent.network, environment);
      });
      done += rewards.length;
      curve.push({
        stage,
        episode: first + rewards.length,
        reward: mean(rewards),
        validationReward: mean(plays.map(({ reward }) => reward)),
        cureRate: mean(plays.map(({ isCured }) => Number(isCured))),
      });
    }
    const log = { curve, seconds: (state?.seconds ?? 0) + (performance.now() - began) / 1000 };
    if (done < total) return { done, state: { ...log, done, agent: agent.save() } };
    return { done, result: { ...log, layers: agent.network.layers(), updates: agent.updates } };
  },
};
