import type { Constraint } from "./constraints.js";
import { type Connection, isSamePosition, type OperatingStates, type Positions } from "./operating-states.js";

/** What binds: a constraint, or the power flow's having no solution beyond. */
export type Binding = (Constraint | { readonly kind: "convergence" }) & {
  /** The limit is violated without the connection too. */
  readonly alreadyViolated?: true;
};

/** The largest connection in one step. Without `binding` it reached the ceiling of the search. */
export interface StepCapacity {
  readonly mw: number;
  readonly step: number;
  readonly binding?: Binding;
}

/** A capacity is within this fraction below the exact one, or this many MW. */
export const PRECISION = 5e-4;
const PRECISION_MW = 1e-6;
/** One trial is at most this many times the last that held. */
const MAX_GROWTH = 400;
/** After this many trials the secant steps give way to bisection. */
const SECANT_TRIALS = 8;
/** No network carries this much, so a search that reaches it has found no limit. */
export const MAX_MW = 1e7;

/** Where a search starts: a size that holds, its readings, and the positions at which taps and shunts stay, if they do. */
interface Start {
  readonly mw: number;
  readonly readings: Float64Array;
  readonly held?: Positions;
}

/** A size, and where regulation leaves taps and shunts with it. */
interface Regulated {
  readonly mw: number;
  readonly held: Positions;
}

/** The capacity that the sensitivities predict, and its constraint. */
interface Tangent {
  readonly mw: number;
  readonly c: number;
}

/**
 * The size at the limit, where the tangent at 0 meets it at `tangentMw` and the chord to `mw` at `chordMw`. Power is voltage
 * times current, and each is nearly linear in the other, so the size is nearly a parabola in the limited quantity.
 */
function parabolaMw(tangentMw: number, mw: number, chordMw: number): number {
  const predicted = tangentMw + ((chordMw - tangentMw) * chordMw) / mw;
  return predicted > chordMw / 2 && predicted < 2 * chordMw ? predicted : chordMw;
}

/** Finds the hosting capacity in single steps of one topology. Every capacity that it returns has held in an AC solution. */
export class CapacitySearch {
  /** With several steps, after `capacity` or `takeSlope`: the change of each reading for each MW, from the base case to the last AC solution. */
  readonly slope: Float64Array;
  private readonly base: Float64Array;
  private baseStep = -1;
  private previous: Float64Array;
  private latest: Float64Array;
  /** The readings with the last small trial connection, and what that was. */
  private readonly probe: Float64Array;
  private probed: (Pick<Connection, "bus" | "mw"> & { readonly step: number }) | undefined;

  constructor(readonly states: OperatingStates) {
    [this.slope, this.base, this.previous, this.latest, this.probe] = [0, 1, 2, 3, 4].map(
      () => new Float64Array(states.constraints.size),
    );
  }

  /** One AC solution at `mw`: whether it holds, and the capacity that the chord from the base case predicts. */
  trial(step: number, connection: Connection, mw: number, held?: Positions): { holds: boolean; predictedMw: number } {
    const { states, base, latest } = this;
    if (!states.solve(step, connection, mw, latest, held)) return { holds: false, predictedMw: mw };
    this.readBase(step);
    const { s, holds } = states.constraints.firstBound(base, base, latest, 1);
    return { holds, predictedMw: s * mw };
  }

  /** Whether a tap or a shunt moved in the last `trial`. Then a smaller connection may break a limit that it holds. */
  hasMoved(step: number): boolean {
    const { regulates, reached, positions } = this.states;
    return regulates && !isSamePosition(reached, positions[step]);
  }

  /**
   * The capacity in `step`, up to `ceilingMw`. A tap that moves can bring a larger connection back within the limits, so
   * the search goes from position to position: it finds the limit with taps and shunts held, and goes on only if they
   * would have moved by then.
   */
  capacity(step: number, connection: Connection, firstMw = connection.probeMw, ceilingMw = MAX_MW): StepCapacity {
    const { states, base } = this;
    this.readBase(step);
    if (!states.regulates) return this.searchFrom({ mw: 0, readings: base }, step, connection, firstMw, ceilingMw);
    for (let start = { mw: 0, readings: base, held: states.positions[step] }; ; ) {
      const found = this.searchFrom(
        start,
        step,
        connection,
        Math.max(firstMw, start.mw + connection.probeMw),
        ceilingMw,
      );
      const mw = Math.min(ceilingMw, found.mw * (1 + 2 * PRECISION) + 2 * PRECISION_MW);
      const { holds } = this.trial(step, connection, mw);
      if (isSamePosition(states.reached, start.held)) return found;
      const next = { mw, readings: this.latest.slice(), held: states.reached };
      const failing = holds ? this.failingBetween(step, connection, start, next) : mw;
      if (failing !== undefined)
        return this.searchFrom({ ...start, held: undefined }, step, connection, failing, failing);
      if (mw === ceilingMw) return { mw, step };
      start = next;
    }
  }

  /**
   * A size between two that hold at which a tap's move itself breaks a limit. There is none if the later positions hold
   * at the smaller size too.
   */
  private failingBetween(step: number, connection: Connection, a: Regulated, b: Regulated): number | undefined {
    if (isSamePosition(a.held, b.held) || b.mw - a.mw <= PRECISION * b.mw + PRECISION_MW) return undefined;
    if (this.trial(step, connection, a.mw, b.held).holds) return undefined;
    const mw = (a.mw + b.mw) / 2;
    if (!this.trial(step, connection, mw).holds) return mw;
    const middle = { mw, held: this.states.reached };
    return this.failingBetween(step, connection, a, middle) ?? this.failingBetween(step, connection, middle, b);
  }

  /** The first limit by the sensitivities of the last search, if that was for the opposite connection. */
  private mirroredTangent(step: number, { bus, mw, mvar, probeMw }: Connection): Tangent | undefined {
    const { states, base, latest, probe, probed } = this;
    if (
      probed?.step !== step ||
      probed.bus !== bus ||
      probed.mw !== -mw ||
      mvar !== 0 ||
      states.violatedSteps.length > 0
    )
      return undefined;
    for (let i = 0; i < base.length; i++) latest[i] = 2 * base[i] - probe[i];
    const { s, c } = states.constraints.firstBound(base, base, latest, 1);
    return s > 1 && s < MAX_GROWTH ? { mw: s * probeMw, c } : undefined;
  }

  /**
   * The first trial, by default a small one, gives the sensitivities. The second goes where they meet the first limit,
   * the third where a parabola does, and each later one where the secant through the last two solutions meets the first limit, within the bracket so far.
   */
  private searchFrom(
    start: Start,
    step: number,
    connection: Connection,
    firstMw: number,
    ceilingMw: number,
  ): StepCapacity {
    const { states, base } = this;
    this.previous.set(start.readings);
    const isProbing = start.mw === 0 && firstMw === connection.probeMw && firstMw < ceilingMw;
    let tangent = isProbing ? this.mirroredTangent(step, connection) : undefined;
    let [low, high, previousMw, mw] = [start.mw, Infinity, start.mw, Math.min(tangent?.mw ?? firstMw, ceilingMw)];
    let bound: { c: number; isUpper: boolean } | undefined;
    /** The bound that the trial at `high` crossed; none if it had no solution. */
    let crossed: typeof bound;
    for (let trials = tangent ? 2 : 1; ; trials++) {
      let predicted = Number.NaN;
      if (states.solve(step, connection, mw, this.latest, start.held)) {
        const first = states.constraints.firstBound(base, this.previous, this.latest, Math.sign(mw - previousMw));
        const { s, holds } = first;
        predicted = previousMw + s * (mw - previousMw);
        if (trials === 2 && tangent?.c === first.c && predicted > 0) predicted = parabolaMw(tangent.mw, mw, predicted);
        if (trials === 1 && isProbing && holds) {
          tangent = { mw: predicted, c: first.c };
          this.probe.set(this.latest);
          this.probed = { step, bus: connection.bus, mw: connection.mw };
        }
        bound = first;
        if (holds) low = mw;
        // A step below the solver's tolerance changes no reading, and then names no constraint.
        else [high, crossed] = [mw, first.c < 0 ? crossed : first];
        [this.previous, this.latest, previousMw] = [this.latest, this.previous, mw];
        if (holds && mw >= ceilingMw) return this.found(step, mw, previousMw);
        if (holds && trials > 1 && predicted - mw <= PRECISION * mw && predicted >= mw) break;
      } else [high, crossed] = [mw, undefined];
      if (high - low <= PRECISION * low + PRECISION_MW) {
        bound = crossed;
        break;
      }
      const aim = Math.min(predicted * (1 - PRECISION / 2), ceilingMw, MAX_GROWTH * mw);
      const isInside = aim > low * (1 + PRECISION / 8) && aim < high && (trials < SECANT_TRIALS || high === Infinity);
      const justAbove = Math.min(ceilingMw, low * (1 + PRECISION) + PRECISION_MW / 2);
      const isAtLow = trials < SECANT_TRIALS && predicted >= low && aim < justAbove;
      mw = isInside ? aim : isAtLow ? justAbove : Math.min(ceilingMw, high < Infinity ? (low + high) / 2 : 2 * low);
    }
    if (!bound) states.restart();
    const alreadyViolated = bound && states.constraints.isViolated(bound.c, base) && { alreadyViolated: true as const };
    const binding: Binding = bound
      ? { ...states.constraints.describe(bound.c, bound.isUpper), ...alreadyViolated }
      : { kind: "convergence" };
    return { ...this.found(step, low, previousMw), binding };
  }

  /** Sets `slope` to the sensitivities in `step`, by a small connection. */
  takeSlope(step: number, connection: Connection): void {
    this.readBase(step);
    const converged = this.states.solve(step, connection, connection.probeMw, this.previous);
    this.found(step, 0, converged ? connection.probeMw : 0);
  }

  private readBase(step: number): void {
    if (step !== this.baseStep) this.states.readBase(step, this.base);
    this.baseStep = step;
  }

  private found(step: number, mw: number, solvedMw: number): StepCapacity {
    const { slope, previous, base } = this;
    const perMw = solvedMw ? 1 / solvedMw : 0;
    if (this.states.steps > 1) for (let i = 0; i < slope.length; i++) slope[i] = (previous[i] - base[i]) * perMw;
    return { mw, step };
  }
}
