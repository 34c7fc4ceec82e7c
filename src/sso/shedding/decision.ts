import type { BusId } from "../../network/model.js";
import type { Mode } from "../modes/mode.js";
import type { Scenario, System } from "../system.js";
import type { Bypass, Deadline } from "./deadline.js";
import type { Emergency } from "./emergency.js";
import type { ChannelFault } from "./faults.js";
import type { MeasuredMode } from "./measured-mode.js";
import { type Order, sigmaOf } from "./orders.js";

export interface Action {
  readonly farm: string;
  readonly bus: BusId;
  /** Turbines of a farm, or units of a plant. */
  readonly turbines: number;
  readonly isPlant?: true;
  readonly lostMw: number;
}

/** Turbines to shed at once, and what that does in the model. */
export interface Shedding {
  readonly actions: readonly Action[];
  readonly turbinesShed: number;
  readonly lostMw: number;
  /** The growth rate of the least damped mode afterwards, in 1/s; null when the band has none, or nothing is known. */
  readonly sigmaAfter: number | null;
}

/** What became of the agent. Unless it is `confirmed`, any order is the search's. */
export type AgentVerdict = "confirmed" | "bettered" | "unconfirmed" | "unfamiliar" | "not asked";

export interface Decision extends Shedding {
  /**
   * - `cured`: the order damps the model with its margin, and acts before protection does. See `failureChance`.
   * - `stable`: no mode grows, so there is no order.
   * - `late`: the order would damp the oscillation, but protection may operate first; see `deadline` and `bypass`.
   * - `incurable`: no allowed order that was tried is confirmed; `actions` is the best of them for the estimated state.
   * - `alarm`: the measured oscillation contradicts the model; any order is from the model corrected to it.
   * - `doubtful`: the measurement or a vendor's fitted model cannot be trusted, so there is no order; see `faults` and `provisional`.
   */
  readonly status: "cured" | "stable" | "late" | "incurable" | "alarm" | "doubtful";
  /** Whether the answer is confirmed: true when `cured` or `stable`. */
  readonly confident: boolean;
  /** What asks for the order or raises the alarm. With `model`, the PMUs do not show that mode growing yet. */
  readonly askedBy: "model" | "measurement" | "both" | null;
  readonly source: "agent" | "search" | "none";
  readonly agent: AgentVerdict;
  /** How unlike the agent's training the event is, and the most that its gate lets through. Null without an agent. */
  readonly mmd: number | null;
  readonly mmdThreshold: number | null;
  /** How many turbines fewer than the agent proposed are shed. */
  readonly trimmed: number;
  readonly sigmaBefore: number | null;
  /** The least damped oscillation in the frames themselves. */
  readonly measured: MeasuredMode | null;
  /**
   * The error in the plants' parameters that explains the measured growth, on the scale of `parameterSpread`. It is 0
   * when the model grows as fast, and null when no mode of the model was measured.
   */
  readonly correction: number | null;
  readonly deadline: Deadline | null;
  /** A faster remedy, when shedding is late or not enough. */
  readonly bypass: Bypass | null;
  /** How many orders this event has had, this one included, and the infeed that they lose together. */
  readonly round: number;
  readonly totalLostMw: number;
  readonly modesBefore: readonly Mode[];
  readonly modesAfter: readonly Mode[];
  /** How far below −0.5 /s `sigmaAfter` had to be, for the errors of the parameters and of state estimation. */
  readonly margin: number;
  /**
   * The estimated chance that the order leaves σ above −0.5 /s, if the errors of the parameters are independent and
   * uniform within `parameterSpread`. Null unless the status is `cured` or `late`; and null without a spread, with a
   * `correction` above 0 and after an earlier order, where that assumption does not hold.
   */
  readonly failureChance: number | null;
  readonly maxLossMw: number | null;
  /** The estimated state. `normalisedResidual` is about 1 when the residuals are only noise. */
  readonly estimate: (Scenario & { readonly farmMw: readonly number[]; readonly normalisedResidual: number }) | null;
  /** Other sets of lines out that the PMUs cannot rule out. The order is checked for them too. */
  readonly alternatives: readonly (readonly string[])[];
  readonly faults: readonly ChannelFault[];
  /** When `doubtful`: what the remaining channels point to, for a person to judge. */
  readonly provisional: Shedding | null;
  readonly notAssessed: readonly string[];
  readonly warnings: readonly string[];
  /** From the measurement in memory to this decision. */
  readonly milliseconds: number;
}

/** What the next decision of the same event needs to know of the last. */
export type Previous = Pick<Decision, "round" | "turbinesShed" | "totalLostMw">;

/** A decision before anything is known. */
export function undecided({ shedding }: System, mmdThreshold: number | null = null): Omit<Decision, "milliseconds"> {
  return {
    status: "doubtful",
    confident: false,
    askedBy: null,
    source: "none",
    actions: [],
    turbinesShed: 0,
    lostMw: 0,
    sigmaAfter: null,
    sigmaBefore: null,
    margin: shedding.margin,
    failureChance: null,
    maxLossMw: shedding.maxLossMw ?? null,
    deadline: null,
    bypass: null,
    round: 0,
    totalLostMw: 0,
    agent: "not asked",
    mmd: null,
    mmdThreshold,
    trimmed: 0,
    measured: null,
    correction: null,
    modesBefore: [],
    modesAfter: [],
    estimate: null,
    alternatives: [],
    faults: [],
    provisional: null,
    notAssessed: [],
    warnings: [],
  };
}

export const finiteOrNull = (value: number): number | null => (Number.isFinite(value) ? value : null);

export function sheddingOf(event: Emergency, order: Order): Shedding {
  const actions = event.solver.devices
    .slice(0, order.length)
    .map(({ name, bus }, f) => ({
      farm: name,
      bus,
      turbines: event.shed(f, order[f]),
      ...(f >= event.solver.system.farms.length && { isPlant: true as const }),
      lostMw: event.lostMwAt(f, order[f]),
    }))
    .filter(({ turbines }) => turbines > 0);
  return {
    actions,
    turbinesShed: event.turbinesShed(order),
    lostMw: event.lostMw(order),
    sigmaAfter: finiteOrNull(sigmaOf(event.modes(order) ?? [])),
  };
}

/** The parts of each farm that some actions shed. */
export function orderOf(event: Emergency, { actions }: Pick<Shedding, "actions">): Order {
  return event.solver.devices.slice(0, event.units.length).map(({ name }, f) => {
    const turbines = actions.find(({ farm }) => farm === name)?.turbines ?? 0;
    let parts = 0;
    while (parts < event.steps && event.shed(f, parts) < turbines) parts++;
    return parts;
  });
}
