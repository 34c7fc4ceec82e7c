import type { PowerFlow } from "../../network/power-flow.js";
import type { Connection } from "./operating-states.js";

/** Voltage phasors that are further than this from the base case, in p.u., may lead Newton's method to another solution. */
export const MAX_CHANGE = 0.5;

/**
 * Starts each power flow of a search from predicted voltages: those on the parabola through the base case and the last two
 * solutions at the same bus, over the size of the connection.
 */
export class WarmStart {
  private readonly base: Float64Array;
  private readonly guess: Float64Array;
  private earlier: Float64Array;
  private later: Float64Array;
  /** The MW that were injected in those solutions; 0 for none. */
  private earlierMw = 0;
  private laterMw = 0;
  private connection: Connection | undefined;

  /** The flow's present solution is the base case. */
  constructor(private readonly flow: PowerFlow) {
    [this.base, this.guess, this.earlier, this.later] = [0, 1, 2, 3].map(() => flow.voltage().slice());
  }

  /** To be called before a solve with `sizeMw` of this connection. */
  prepare(connection: Connection, sizeMw: number): void {
    const { base, guess, earlier, later, connection: last } = this;
    // At unity power factor a load is negative generation, and both lie on one curve.
    if (last?.bus !== connection.bus || last.mvar * last.mw !== connection.mvar * connection.mw)
      this.earlierMw = this.laterMw = 0;
    this.connection = connection;
    const { earlierMw: a, laterMw: b } = this;
    if (b === 0 || connection.mw === 0) {
      this.flow.guess(base);
      return;
    }
    const mw = connection.mw * sizeMw;
    const ofEarlier = a === 0 ? 0 : (mw * (mw - b)) / (a * (a - b));
    const ofLater = a === 0 ? mw / b : (mw * (mw - a)) / (b * (b - a));
    // As differences, which leave a slack's voltage exact however large the weights are.
    for (let i = 0; i < guess.length; i++)
      guess[i] = base[i] + ofEarlier * (earlier[i] - base[i]) + ofLater * (later[i] - base[i]);
    const at = 2 * this.flow.nodeOf(connection.bus);
    const isNear = Math.abs(guess[at] - base[at]) + Math.abs(guess[at + 1] - base[at + 1]) < MAX_CHANGE;
    this.flow.guess(isNear ? guess : base);
  }

  /** To be called when that solve has converged to a solution that is a safe start. */
  record(connection: Connection, sizeMw: number): void {
    const mw = connection.mw * sizeMw;
    if (mw === 0 || mw === this.laterMw) return;
    const oldest = this.earlier;
    oldest.set(this.flow.voltage());
    this.earlier = this.later;
    this.later = oldest;
    this.earlierMw = this.laterMw;
    this.laterMw = mw;
  }
}
