import type { Context } from "../../core/context.js";
import { SteadyState } from "../operating-point.js";
import { remainingSwings, type Swing } from "../settling.js";
import { simulation } from "../simulate.js";
import { followSimulation } from "../simulation-progress.js";
import { unitsOnline } from "../system.js";
import type { Trial } from "./remedy.js";

/** The longer run is made only if the shorter leaves a swing. */
const DURATIONS_S = [1.5, 4.5];
/** A swing of a unit's current this large, in p.u., is far beyond its current limit. */
const DIVERGED_PU = 3;

/**
 * Whether the farms and plants recover from the trip of the scenario's lines, with the change already in place. `sigma`
 * is that of the least damped mode afterwards. Null without a line out, a power flow before the trip, or an integration
 * that converges.
 */
export async function recoversFromTrip(
  { system, scenario }: Trial,
  sigma: number,
  context: Context,
  stage: string,
): Promise<boolean | null> {
  const { linesOut } = scenario;
  if (linesOut.length === 0) return null;
  const steady = new SteadyState(system);
  const start = steady.solve({ ...scenario, linesOut: [] });
  if (typeof start === "string") return null;
  let swings: Swing[] = [];
  for (const durationS of DURATIONS_S) {
    const run = simulation(steady, start, { durationS, eventS: 0, linesOut, limitPu: DIVERGED_PU, lines: [] });
    const simulated = await followSimulation(run, context, stage);
    if (simulated.failedAtS !== null) return null;
    if (simulated.protection) return false;
    swings = remainingSwings(system, unitsOnline(scenario), simulated, 0, sigma);
    if (swings.length === 0) break;
  }
  return swings.every(({ decays }) => decays);
}
