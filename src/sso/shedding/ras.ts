import { inBatches, runBatches } from "../../core/batches.js";
import type { Context, Task } from "../../core/context.js";
import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { maximum } from "../../numerics/vectors.js";
import { singleOutages } from "../lines.js";
import { grows } from "../modes/mode.js";
import { ModeSolver } from "../modes/solver.js";
import { type Condition, conditionsOf } from "../scenarios.js";
import { type System, sitesOf } from "../system.js";
import { rawDataDissent } from "../vendor/nyquist.js";
import type { Bypass, Deadline } from "./deadline.js";
import { finiteOrNull, type Shedding, sheddingOf } from "./decision.js";
import { Margins } from "./margins.js";
import { sigmaOf } from "./orders.js";
import { type Plan, planOrder } from "./plan.js";
import { NO_ERRORS } from "./sensitivity.js";

// The look-up table of a remedial action scheme (RAS): an order for each outage and state, worked out ahead.

export interface RasRow extends Condition, Shedding {
  /** The order holds with this wind at every farm. */
  readonly windMs: readonly [from: number, to: number];
  /** `unsolved` when there is no power flow, no verdict on the modes, or growth in a vendor's raw table alone. */
  readonly status: Plan["status"] | "stable" | "unsolved";
  /** `outage` when the model grows. `oscillation` when only a plant within the spread does: shed once it is detected. */
  readonly trigger: "outage" | "oscillation" | null;
  readonly sigmaBefore: number | null;
  readonly deadline: Deadline | null;
  readonly bypass: Bypass | null;
}

type State = Condition & Pick<RasRow, "windMs">;

const MAX_ROWS = 100_000;
const ROWS_PER_TASK = 20;
const USUAL_WINDS = [7, 11] as const;

function rowOf(solver: ModeSolver, state: State, delayS: number): RasRow {
  const { farms, shedding } = solver.system;
  const none = { actions: [], turbinesShed: 0, lostMw: 0, sigmaAfter: null, deadline: null, bypass: null };
  const unsolved: RasRow = { ...state, status: "unsolved", trigger: null, sigmaBefore: null, ...none };
  const [low, high] = state.windMs.map((wind) => solver.solve({ ...state, windMs: farms.map(() => wind) }));
  if (typeof low === "string" || typeof high === "string" || !solver.tryModes(low) || !solver.tryModes(high))
    return unsolved;
  const event = new Margins(solver, low, NO_ERRORS).emergency([high], shedding.maxLossMw ?? Infinity);
  const { nothing, states } = event;
  const worst = (order: typeof nothing): number | null =>
    finiteOrNull(maximum(states.map((it) => sigmaOf(it.modes(order) ?? []))));
  const sigmaBefore = worst(nothing);
  const isDisputed = (order: typeof nothing): boolean =>
    sitesOf(solver.system).some(({ fitted }) => fitted) &&
    states.map((it) => it.after(order)).some((point) => point && rawDataDissent(solver, point));
  if (!states.some((it) => it.bounds(nothing)?.some(grows)))
    return isDisputed(nothing) ? unsolved : { ...unsolved, status: "stable", sigmaBefore, sigmaAfter: sigmaBefore };
  const { order, ...plan } = planOrder(event, { delayS });
  if (plan.status !== "incurable" && isDisputed(order)) return unsolved;
  const trigger = states.some((it) => it.modes(nothing)?.some(grows)) ? "outage" : "oscillation";
  // The loss is largest at the higher wind.
  return { ...state, ...plan, trigger, sigmaBefore, ...sheddingOf(states[1], order), sigmaAfter: worst(order) };
}

export const rasTask: Task<{ system: System; states: readonly State[]; delayS: number }, RasRow[]> = {
  name: "shedding.ras",
  run({ system, states, delayS }): RasRow[] {
    const solver = new ModeSolver(system);
    return states.map((state) => rowOf(solver, state, delayS));
  },
};

/** The edges of the wind bands: the catalogue's range in steps of about 1 m/s. */
export function windEdges({ catalogue, farms }: System): number[] {
  if (farms.length === 0) return [0];
  const [low, high] = catalogue?.windMs ?? USUAL_WINDS;
  const bands = Math.max(1, Math.round(high - low));
  return Array.from({ length: bands + 1 }, (_, k) => Math.round(100 * (low + (k * (high - low)) / bands)) / 100);
}

/** A row for each of the catalogue's conditions, or else each single outage that leaves the grid whole, and each wind band. */
export function rasTable(
  context: Context,
  solver: ModeSolver,
  winds: readonly number[],
  delayS: number,
): Promise<RasRow[]> {
  const { system } = solver;
  const { catalogue, network, normal } = system;
  const { compensation, turbines } = normal;
  const conditions = catalogue
    ? conditionsOf(catalogue)
    : [[], ...singleOutages(network)]
        .map((linesOut) => ({ linesOut, compensation, turbines }))
        .filter((it) => !solver.circuit.splits(solver.topologyOf(it)));
  const edges = [...new Set(winds)].sort((a, b) => a - b);
  const bands =
    edges.length > 1 ? edges.slice(1).map((to, k) => [edges[k], to] as const) : [[edges[0], edges[0]] as const];
  if (conditions.length * bands.length > MAX_ROWS) {
    throw new InputError(
      `The table would have ${amount(conditions.length * bands.length)} rows, and the limit is ${amount(MAX_ROWS)}.`,
      "Take fewer wind bands, or shorten the catalogue.",
    );
  }
  const states = conditions.flatMap((condition) => bands.map((windMs) => ({ ...condition, windMs })));
  const size = Math.ceil(ROWS_PER_TASK / Math.ceil(network.buses.length / 50));
  const batches = inBatches(states, size).map((some) => ({ system, states: some, delayS }));
  return runBatches(context, "Working out orders", rasTask, batches);
}
