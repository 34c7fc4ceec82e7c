import type { DdpgSettings } from "../../learn/ddpg.js";
import { PLAIN_TRANSFER, type TransferSettings } from "../../learn/transfer.js";
import type { Augmentation } from "./augmentation.js";
import type { LearningOptions, Mechanism, Preset, Variant } from "./methods.js";

export interface Settings {
  readonly preset: Preset;
  readonly episodes: number;
  readonly pretrainEpisodes: number;
  readonly ddpg: DdpgSettings;
  /** The learning rates on the expanded site, as a share of those in pretraining. */
  readonly targetRateShare: number;
  /** By the last episode the learning rates and the noise have fallen, in a straight line, to these shares. */
  readonly finalShare: { readonly rate: number; readonly noise: number };
  readonly transfer: TransferSettings;
  readonly augmentation: Augmentation;
  readonly reward: "shaped" | "plain";
  /** Whether the states go beyond equation 22, to the coming prices and the import headroom. */
  readonly outlook: boolean;
  /** Episodes between two evaluations of the policy, when a comparison looks for the first that comes near the optimum. */
  readonly evaluateEvery: number;
}

const CONSOLIDATION = { start: 0.5, decay: 0.99, least: 0.01 };

const SETTINGS: Readonly<Record<Preset, Omit<Settings, "preset">>> = {
  default: {
    episodes: 600,
    pretrainEpisodes: 400,
    ddpg: {
      hiddenLayers: [64, 64],
      batchSize: 64,
      replayCapacity: 100_000,
      actorRate: 3e-4,
      criticRate: 5e-3,
      discount: 0.92,
      tau: 0.02,
      noise: 0.4,
      saturationPenalty: 1e-3,
    },
    targetRateShare: 1,
    finalShare: { rate: 0.05, noise: 0.5 },
    transfer: { headGain: 0.1, frozenEpisodes: 5, newActionGain: 5, consolidation: CONSOLIDATION },
    augmentation: "deviations",
    reward: "shaped",
    outlook: true,
    evaluateEvery: 1,
  },
  // The paper states neither γ, nor the head's gain, nor the number of episodes.
  paper: {
    episodes: 365,
    pretrainEpisodes: 365,
    ddpg: {
      hiddenLayers: [256, 256, 256],
      batchSize: 128,
      replayCapacity: 100_000,
      actorRate: 1e-4,
      criticRate: 1e-4,
      discount: 0.95,
      tau: 0.005,
      noise: 0.1,
      saturationPenalty: 0,
    },
    targetRateShare: 0.5,
    finalShare: { rate: 1, noise: 1 },
    transfer: { headGain: 1, frozenEpisodes: 50, newActionGain: 5, consolidation: CONSOLIDATION },
    augmentation: "noise",
    reward: "plain",
    outlook: false,
    evaluateEvery: 25,
  },
};

/** DDPG needs far fewer episodes when imitation of the optimum follows it. */
const BEFORE_IMITATION = { episodes: 120, pretrainEpisodes: 100 };

export function settingsOf(options: LearningOptions, imitates = false): Settings {
  const { preset = "default" } = options;
  const usual = { ...SETTINGS[preset], ...(imitates && BEFORE_IMITATION) };
  const episodes = options.episodes ?? usual.episodes;
  const { pretrainEpisodes = Math.min(episodes, usual.pretrainEpisodes), batchSize = usual.ddpg.batchSize } = options;
  // However small the budget, the actor gets two thirds of it.
  const frozenEpisodes = Math.min(usual.transfer.frozenEpisodes, Math.floor(episodes / 3));
  return {
    ...usual,
    preset,
    episodes,
    pretrainEpisodes,
    ddpg: { ...usual.ddpg, batchSize },
    transfer: { ...usual.transfer, frozenEpisodes },
  };
}

/** The mechanisms that a variant keeps. */
export function transferOf({ transfer }: Settings, { method, without }: Variant): TransferSettings {
  if (method === "finetune") return PLAIN_TRANSFER;
  const source = (mechanism: Mechanism): TransferSettings => (without.includes(mechanism) ? PLAIN_TRANSFER : transfer);
  return {
    headGain: source("head-reset").headGain,
    frozenEpisodes: source("freeze").frozenEpisodes,
    newActionGain: source("gain").newActionGain,
    consolidation: source("ewc").consolidation,
  };
}
