export const PRESETS = ["default", "paper"] as const;
export type Preset = (typeof PRESETS)[number];

/** The mechanisms that an ablation can switch off. */
export const MECHANISMS = ["transfer", "double", "dueling", "dropout"] as const;
export type Mechanism = (typeof MECHANISMS)[number];

/** The training options. */
export interface AgentOptions {
  readonly preset?: Preset;
  readonly without?: readonly Mechanism[];
  /** Episodes on the training scenarios, and before that on the one condition. */
  readonly episodes?: number;
  readonly pretrainEpisodes?: number;
  /** How many scenarios to train on. */
  readonly scenarios?: number;
}
