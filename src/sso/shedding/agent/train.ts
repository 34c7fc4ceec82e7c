import type { Context } from "../../../core/context.js";
import { runResumable } from "../../../learn/resumable.js";
import { seededRandom } from "../../../numerics/random.js";
import { quantiles } from "../../../numerics/statistics.js";
import { ModeSolver } from "../../modes/solver.js";
import type { System } from "../../system.js";
import { Decider } from "../decider.js";
import { measure, phasorsOf } from "../measurement.js";
import { Agent, type AgentData } from "./agent.js";
import { Encoder, project } from "./encoder.js";
import { emergencyOf, scenariosOf } from "./events.js";
import { type MmdBand, medianDistance } from "./gate.js";
import type { Play } from "./play.js";
import type { TrainingData } from "./prepare.js";
import type { AgentSettings } from "./settings.js";
import { type Trained, trainingTask } from "./training.js";

export interface Run {
  readonly settings: AgentSettings;
  readonly seed: number;
}

/** The result of `sso train`. `updates` and `trainSeconds` count pretraining too. */
export interface AgentTraining {
  readonly version: 1;
  readonly preset: AgentSettings["preset"];
  readonly without: AgentSettings["without"];
  readonly seed: number;
  readonly scenarios: number;
  readonly conditions: number;
  readonly pretrainCondition: number | null;
  readonly pretrainEpisodes: number;
  readonly episodes: number;
  readonly updates: number;
  readonly trainSeconds: number;
  readonly hiddenLayers: readonly number[];
  readonly batchSize: number;
  /** The largest MMD that the gate admits. */
  readonly threshold: number;
  /** The agent alone, on other winds of the same conditions. Turbines and rounds are means. */
  readonly validation: {
    readonly scenarios: number;
    readonly cureRate: number;
    readonly turbinesShed: number;
    readonly rounds: number;
    readonly mmdBands: readonly MmdBand[];
  };
  readonly curve: Trained["curve"];
  readonly notAssessed: readonly string[];
}

/** The agent on one validation scenario. */
export type Validated = Play & { readonly mmd: number; readonly turbinesShed: number };

/** The gate keeps this many training scenarios, and admits this share of the validation scenarios. */
const REFERENCES = 2400;
const ADMITTED_SHARE = 0.99;

/** Trains the runs in parallel, with checkpoints. */
export function trainRuns(
  context: Context,
  system: System,
  prepared: TrainingData,
  runs: readonly Run[],
): Promise<Trained[]> {
  const { training, curveScenarios, pretrain, encoding } = prepared;
  const total = runs.reduce((sum, { settings }) => sum + settings.pretrainEpisodes + settings.episodes, 0);
  let done = 0;
  const advanced = (episodes: number): void => {
    done += episodes;
    context.progress({ stage: "Training", done, total });
  };
  return Promise.all(
    runs.map((run) =>
      runResumable(context, trainingTask, { ...run, system, training, curveScenarios, pretrain, encoding }, advanced),
    ),
  );
}

/** Builds the gate of a trained network, with the threshold calibrated on noisy measurements of the validation scenarios. */
export function calibrate(
  system: System,
  { training, validation, encoding }: TrainingData,
  { settings, seed }: Run,
  { layers }: Trained,
): { data: AgentData; validated: Validated[] } {
  const [solver, encoder, random] = [new ModeSolver(system), new Encoder(system), seededRandom(seed)];
  const scenarios = scenariosOf(training);
  const projections = scenarios.slice(0, REFERENCES).map((scenario) => {
    const phasors = phasorsOf(solver, emergencyOf(solver, scenario).point);
    return project(
      encoding,
      encoder.features((p) => phasors[p], scenario.turbines),
    );
  });
  const ungated: AgentData = {
    layers,
    encoding,
    rewards: settings.rewards,
    references: Float32Array.from(projections.flatMap((projection) => [...projection])),
    width: medianDistance(projections),
    threshold: 0,
    outages: [...new Map(scenarios.map(({ linesOut }) => [linesOut.join(), linesOut])).values()],
  };
  const [agent, reader] = [new Agent(system, ungated), new Decider(solver)];
  const validated = scenariosOf(validation).map((scenario) => {
    const event = emergencyOf(solver, scenario);
    const reading = reader.read(measure(solver, event.point, random));
    const played = agent.play(event, reading, { random });
    return { ...played, mmd: agent.mmd(reading), turbinesShed: event.turbinesShed(played.order) };
  });
  const threshold =
    settings.threshold ??
    quantiles(
      validated.map(({ mmd }) => mmd),
      [ADMITTED_SHARE],
    )[0];
  return { data: { ...ungated, threshold }, validated };
}
