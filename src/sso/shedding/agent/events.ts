import type { Context } from "../../../core/context.js";
import { InputError } from "../../../core/errors.js";
import { counted } from "../../../core/text.js";
import { streamSeed } from "../../../numerics/random.js";
import type { ModeSolver } from "../../modes/solver.js";
import {
  type Condition,
  catalogueOf,
  conditionsOf,
  type DrawnScenario,
  drawScenarios,
  scenarioOf,
} from "../../scenarios.js";
import type { Scenario, System } from "../../system.js";
import { Emergency } from "../emergency.js";

/** Scenarios, and the conditions to which their condition numbers refer. */
export interface Events {
  readonly conditions: readonly Condition[];
  readonly scenarios: readonly DrawnScenario[];
}

/** Each data set has its own random stream, so that no two share a scenario. */
const STREAMS = { training: 1, validation: 2, winds: 3, conditions: 4, outages: 5, turbines: 6 } as const;

export const outageKey = (lines: readonly string[]): string => [...lines].sort().join();

/** The numbers of the conditions that are not held out, and that of the pretraining condition. */
export function familiarConditions(system: System): { familiar: number[]; pretrain: number } {
  const { heldOutConditions, heldOutOutages, pretrainCondition } = system.shedding;
  const conditions = conditionsOf(catalogueOf(system));
  const unknown = [...heldOutConditions, pretrainCondition ?? 1].find((number) => number > conditions.length);
  if (unknown) {
    throw new InputError(
      `The study's \`shedding\` names condition ${unknown}, but its catalogue has ${conditions.length}.`,
      "Correct `pretrainCondition` or `heldOutConditions`.",
    );
  }
  const unseen = new Set(heldOutOutages.map(outageKey));
  const familiar = conditions.flatMap(({ linesOut }, k) =>
    unseen.has(outageKey(linesOut)) || heldOutConditions.includes(k + 1) ? [] : [k + 1],
  );
  const pretrain = pretrainCondition ?? familiar[0];
  if (familiar.includes(pretrain)) return { familiar, pretrain };
  const what = familiar.length > 0 ? `Condition ${pretrain}, which is for pretraining,` : "Every condition";
  throw new InputError(`${what} is held out.`, "Hold out less under `shedding`.");
}

/** `count` scenarios of the conditions `wanted` (all by default), or fewer where those do not oscillate. */
export async function drawEvents(
  context: Context,
  system: System,
  stream: keyof typeof STREAMS,
  count: number,
  wanted?: readonly number[],
): Promise<Events> {
  const cycle = wanted?.length ?? conditionsOf(catalogueOf(system)).length;
  const total = cycle * Math.ceil(count / cycle);
  const seed = streamSeed(context.seed, STREAMS[stream]);
  const inOrder = wanted && [...new Set(wanted)].sort((a, b) => a - b);
  const { conditions, scenarios } = await drawScenarios(system, total, { ...context, seed }, inOrder);
  // The surplus scenarios are dropped evenly over the catalogue. Training needs every condition, so it keeps the whole
  // first cycle when one condition could otherwise be dropped from every cycle.
  const whole = stream === "training" && total - count >= total / cycle ? cycle : 0;
  const share = (k: number): number => Math.floor(((k - whole) * (count - whole)) / (total - whole));
  return { conditions, scenarios: scenarios.filter((_, k) => k < whole || share(k + 1) > share(k)) };
}

/** For a result's `notAssessed`: the conditions that are not held out, yet gave training no scenario. */
export function untrainedConditions(system: System, { conditions, scenarios }: Events): string[] {
  const trained = new Set(scenarios.map(({ condition }) => condition));
  const untrained = familiarConditions(system).familiar.filter((number) => !trained.has(number));
  if (untrained.length === 0) return [];
  return [
    `${untrained.length} of ${counted(conditions.length, "condition")}, which no wind made stable before the outage and unstable after it`,
  ];
}

export const scenariosOf = (events: Events): Scenario[] => events.scenarios.map((it) => scenarioOf(events, it));

/** The emergency of a scenario that is known to have a power flow. */
export function emergencyOf(solver: ModeSolver, scenario: Scenario): Emergency {
  const point = solver.solve(scenario);
  if (typeof point === "string") throw new Error(`A drawn scenario ${point}.`);
  return new Emergency(solver, point);
}
