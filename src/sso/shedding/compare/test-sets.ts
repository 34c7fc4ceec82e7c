import type { Context } from "../../../core/context.js";
import { seededRandom } from "../../../numerics/random.js";
import { catalogueOf, conditionsOf } from "../../scenarios.js";
import type { Catalogue, Scenario, System } from "../../system.js";
import { drawEvents, familiarConditions, scenariosOf } from "../agent/events.js";

/** What a test set has that training did not: new winds only, or also new conditions, outages or turbine counts. */
export type SetName = "winds" | "conditions" | "outages" | "turbines";

export interface TestSet {
  readonly name: SetName;
  readonly scenarios: readonly Scenario[];
}

/** The size of each set relative to the first. */
const SHARES = { conditions: 0.05, outages: 0.3, turbines: 0.2 } as const;
/** In the new patterns each farm's turbine count is within this fraction of the study's. */
const TURBINE_SPREAD = 0.4;
const PATTERNS = 8;

/** Scenarios that neither training nor validation has seen. Sets that the study does not provide for are left out. */
export async function drawTestSets(context: Context, system: System, count: number): Promise<TestSet[]> {
  const catalogue = catalogueOf(system);
  const { familiar } = familiarConditions(system);
  const { heldOutConditions, heldOutOutages } = system.shedding;
  const sizeOf = (name: keyof typeof SHARES): number => Math.ceil(SHARES[name] * count);
  const of = (changes: Partial<Catalogue>): System => ({ ...system, catalogue: { ...catalogue, ...changes } });
  const conditions = conditionsOf(catalogue);
  const random = seededRandom(context.seed);
  const patterns = Array.from({ length: PATTERNS }, () =>
    system.normal.turbines.map((usual) => Math.round(usual * (1 + TURBINE_SPREAD * (2 * random.uniform() - 1)))),
  );
  const outages = [...new Set(familiar.map((number) => conditions[number - 1].linesOut))];
  const drawn = {
    winds: await drawEvents(context, system, "winds", count, familiar),
    conditions:
      heldOutConditions.length > 0 &&
      (await drawEvents(context, system, "conditions", sizeOf("conditions"), heldOutConditions)),
    outages:
      heldOutOutages.length > 0 &&
      (await drawEvents(context, of({ outages: heldOutOutages }), "outages", sizeOf("outages"))),
    turbines: await drawEvents(context, of({ outages, turbines: patterns }), "turbines", sizeOf("turbines")),
  };
  return Object.entries(drawn).flatMap(([name, events]) =>
    events && events.scenarios.length > 0 ? [{ name: name as SetName, scenarios: scenariosOf(events) }] : [],
  );
}
