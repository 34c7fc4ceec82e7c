import type { DqnSettings } from "../../../learn/dqn.js";
import type { Rewards } from "./environment.js";
import { type AgentOptions, MECHANISMS, type Mechanism, type Preset } from "./presets.js";

/** The hyperparameters of training. */
export interface AgentSettings {
  readonly preset: Preset;
  readonly without: readonly Mechanism[];
  readonly scenarios: number;
  /** Principal components of the phasors in the network's input. */
  readonly components: number;
  readonly dqn: DqnSettings;
  readonly rewards: Rewards;
  readonly pretrainEpisodes: number;
  readonly episodes: number;
  /** After the transfer, only the output layer learns for this share of the episodes. */
  readonly headShare: number;
  /** In each stage, the chance of a random action falls from `from` to `to` over this share of the episodes. */
  readonly exploration: { readonly from: number; readonly to: number; readonly share: number };
  /** The chance that an action is moved to a neighbouring size at the same farm. */
  readonly jitter: number;
  /** The final learning rate, as a fraction of the initial one. */
  readonly finalRateShare: number;
  /** A fixed threshold for the gate, in place of the calibrated one. */
  readonly threshold?: number;
}

type Hyperparameters = Omit<AgentSettings, "preset" | "without">;

const DEFAULT: Hyperparameters = {
  scenarios: 15_000,
  components: 54,
  dqn: {
    hiddenLayers: [128, 128],
    batchSize: 64,
    replayCapacity: 60_000,
    rate: 1e-3,
    discount: 1,
    targetEvery: 250,
    double: true,
    dueling: true,
    dropout: 0.01,
    huberDelta: 0.3,
  },
  rewards: { cure: 1, failure: 1, turbines: 1, round: 0.04 },
  pretrainEpisodes: 1500,
  episodes: 80_000,
  headShare: 0.01,
  exploration: { from: 0.8, to: 0.05, share: 0.4 },
  jitter: 0.25,
  finalRateShare: 0.03,
};

/** The paper's network, rate, discount, exploration and threshold. It states no other hyperparameter. */
const PAPER: Hyperparameters = {
  ...DEFAULT,
  dqn: { ...DEFAULT.dqn, hiddenLayers: [256, 256, 256], rate: 5e-4, discount: 0.9, dropout: 0.1, huberDelta: 1e6 },
  pretrainEpisodes: 4000,
  episodes: 15_000,
  exploration: { from: 1, to: 0.01, share: 0.75 },
  jitter: 0,
  finalRateShare: 1,
  threshold: 0.15,
};

export function agentSettings(options: AgentOptions): AgentSettings {
  const { preset = "default", without = [] } = options;
  const recipe = preset === "paper" ? PAPER : DEFAULT;
  const uses = (mechanism: Mechanism): boolean => !without.includes(mechanism);
  const episodes = options.episodes ?? recipe.episodes;
  const pretraining = options.pretrainEpisodes ?? Math.min(recipe.pretrainEpisodes, episodes);
  return {
    ...recipe,
    preset,
    without: MECHANISMS.filter((mechanism) => !uses(mechanism)),
    scenarios: options.scenarios ?? recipe.scenarios,
    dqn: {
      ...recipe.dqn,
      double: uses("double"),
      dueling: uses("dueling"),
      dropout: uses("dropout") ? recipe.dqn.dropout : 0,
    },
    episodes,
    pretrainEpisodes: uses("transfer") ? pretraining : 0,
    headShare: uses("transfer") ? recipe.headShare : 0,
  };
}
