import type { Context } from "../core/context.js";
import { pacer } from "../core/pace.js";
import type { Simulation } from "./simulate.js";

/** Runs a `simulation` to its end, reporting its progress in percent as `stage` and answering the abort signal. */
export async function followSimulation(
  run: Generator<number, Simulation>,
  context: Context,
  stage: string,
): Promise<Simulation> {
  const pace = pacer(context, stage, 100);
  for (let step = run.next(), reported = 0; ; step = run.next()) {
    if (step.done) return step.value;
    const percent = Math.round(100 * step.value);
    await pace(percent - reported);
    reported = percent;
  }
}
