import type { Context } from "../../../core/context.js";
import { InputError } from "../../../core/errors.js";
import { amount } from "../../../core/text.js";
import { seededRandom } from "../../../numerics/random.js";
import { ModeSolver } from "../../modes/solver.js";
import { scenarioOf } from "../../scenarios.js";
import type { System } from "../../system.js";
import { phasorsOf } from "../measurement.js";
import { Encoder, type Encoding, fitEncoding, MAX_FEATURES } from "./encoder.js";
import { drawEvents, type Events, emergencyOf, familiarConditions } from "./events.js";
import type { AgentSettings } from "./settings.js";

/** The scenarios and the encoding that all training runs on one system share. */
export interface TrainingData {
  readonly training: Events;
  readonly validation: Events;
  /** The first few of the validation scenarios, for learning curves. */
  readonly curveScenarios: Events;
  readonly pretrain: number;
  readonly encoding: Encoding;
}

const ENCODING_SAMPLES = 3000;
/** Training scenarios per validation scenario. */
const TRAINING_PER_VALIDATION = 25;
const LEAST_VALIDATION = 50;
const CURVE_SCENARIOS = 160;

/** Fits the components to training scenarios, half of them after a random order. */
function encodingOf(system: System, training: Events, components: number, seed: number): Encoding {
  const [solver, encoder, random] = [new ModeSolver(system), new Encoder(system), seededRandom(seed)];
  const samples = Array.from({ length: Math.min(ENCODING_SAMPLES, 2 * training.scenarios.length) }, (_, k) => {
    const event = emergencyOf(
      solver,
      scenarioOf(training, training.scenarios[random.index(training.scenarios.length)]),
    );
    const order = event.nothing.with(random.index(event.nothing.length), 1 + random.index(event.steps));
    const point = (k % 2 === 1 && event.after(order)) || event.point;
    const phasors = phasorsOf(solver, point);
    return encoder.features((p) => phasors[p], point.scenario.turbines);
  });
  return fitEncoding(samples, components);
}

export async function prepareTraining(
  context: Context,
  system: System,
  settings: AgentSettings,
): Promise<TrainingData> {
  const { size } = new Encoder(system);
  if (size > MAX_FEATURES) {
    throw new InputError(
      `The PMUs at the farms have ${amount(size)} channels, and an agent can learn from ${amount(MAX_FEATURES)}.`,
      "Reduce the network to the area around the capacitors, or decide by search alone.",
    );
  }
  const { familiar, pretrain: named } = familiarConditions(system);
  const { scenarios: count, components } = settings;
  const checkpoint = context.checkpoint?.<TrainingData>({
    task: "shedding.prepare",
    system,
    count,
    components,
    seed: context.seed,
  });
  const kept = await checkpoint?.load();
  if (kept) return kept;

  const training = await drawEvents(context, system, "training", Math.max(count, familiar.length), familiar);
  if (training.scenarios.length === 0) {
    throw new InputError(
      "No wind that was tried makes any condition stable before its outage and unstable after it.",
      "Find outages that oscillate with `headroom sso screen`, and correct the `catalogue`.",
    );
  }
  const { condition: pretrain } = training.scenarios.find((it) => it.condition === named) ?? training.scenarios[0];
  const held = Math.max(LEAST_VALIDATION, Math.ceil(count / TRAINING_PER_VALIDATION));
  const validation = await drawEvents(context, system, "validation", held, familiar);
  const curveScenarios = { ...validation, scenarios: validation.scenarios.slice(0, CURVE_SCENARIOS) };
  const prepared = {
    training,
    validation,
    curveScenarios,
    pretrain,
    encoding: encodingOf(system, training, components, context.seed),
  };
  await checkpoint?.save(prepared);
  return prepared;
}
