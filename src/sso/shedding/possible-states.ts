import { DAMPED_SIGMA, grows, type Mode } from "../modes/mode.js";
import type { ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { Emergency } from "./emergency.js";
import type { Estimate } from "./estimate.js";
import { Margins, matches, STANDARD_ERRORS } from "./margins.js";
import { leastSigma, type MeasuredMode } from "./measured-mode.js";
import { leastBy } from "./orders.js";

/** One state that the phasors allow, with its modes. */
export interface PossibleState {
  readonly point: OperatingPoint;
  readonly margins: Margins;
  /** The state without margins. */
  readonly model: Emergency;
  readonly modes: readonly Mode[];
  /** Whether a mode grows, or could within the errors of state estimation. */
  readonly mayGrow: boolean;
  /** Whether such a mode is also more than a standard error away from being damped. */
  readonly grows: boolean;
}

/** An order must cure every other topology that may oscillate, and this many of the likeliest whether they may or not. */
const LIKELIEST = 8;

/**
 * The estimated state and then the other topologies that an order must cure, or none without a power flow. Where the
 * estimate is stable and the frames are not, the topology that best explains the measured oscillation leads.
 */
export function possibleStates(
  solver: ModeSolver,
  estimate: Estimate,
  measured: MeasuredMode | null,
  stepS: number,
): PossibleState[] {
  const states: PossibleState[] = [];
  for (const { scenario, errors: stateErrors } of [estimate, ...estimate.alternatives]) {
    const point = solver.solve(scenario);
    if (typeof point === "string" && states.length === 0) return [];
    if (typeof point === "string") continue;
    const margins = new Margins(solver, point, stateErrors, measured !== null);
    const model = new Emergency(solver, point, undefined, { listed: margins.listed });
    const modes = model.modes(model.nothing) ?? [];
    const errors = modes.map((mode) => margins.standardError(mode));
    const unstable = [...modes.keys()].filter(
      (m) => grows(modes[m]) || modes[m].sigma + STANDARD_ERRORS * errors[m] >= 0,
    );
    const isGrowing = unstable.some((m) => modes[m].sigma - errors[m] > DAMPED_SIGMA);
    if (states.length <= LIKELIEST || unstable.length > 0)
      states.push({ point, margins, model, modes, grows: isGrowing, mayGrow: unstable.length > 0 });
  }
  if (states[0].grows || !measured || leastSigma(measured) <= 0) return states;
  const explanations = states.flatMap((state) =>
    state.modes.filter((it) => grows(it) && matches(it, measured, stepS)).map(({ sigma }) => ({ state, sigma })),
  );
  const best = leastBy(explanations, ({ sigma }) => Math.abs(sigma - measured.sigma))?.state;
  return best ? [best, ...states.filter((it) => it !== best)] : states;
}
