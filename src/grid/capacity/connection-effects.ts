import type { Connection, OperatingStates } from "./operating-states.js";

/** Numbers for each branch in `ConnectionEffects.flows`. */
export const FLOW_TERMS = 4;

/**
 * What each of many connections, at its present size, changes in one state with all in service: the AC solution with it
 * less that without. Arrays are by reading, and within that by connection.
 */
export class ConnectionEffects {
  readonly count: number;
  /** The readings without any connection. */
  readonly base: Float64Array;
  readonly readings: Float32Array;
  /** The change of the MW and Mvar into each branch at its from end, then of the MW and Mvar that it consumes. */
  readonly flows: Float32Array;
  /** 1 for a connection whose power flow has no solution, and so no known effects. */
  readonly isUnsolved: Uint8Array;
  /** By constraint: the largest change that any connection has made, and the least room that each has left, rounded down. */
  readonly largest: Float64Array;
  readonly room: Float32Array;
  readonly leastRoom: Float64Array;
  readonly basePowers: Float64Array;
  readonly basePhasors: Float64Array;
  private readonly solved: Float64Array;

  /** `states` has one step, and has just solved it. */
  constructor(
    private readonly states: OperatingStates,
    private readonly connections: readonly Connection[],
  ) {
    const { size, count } = states.constraints;
    this.count = connections.length;
    this.basePowers = states.flow.branchPowers().slice();
    this.basePhasors = states.flow.phasors().slice();
    [this.base, this.solved] = [new Float64Array(size), new Float64Array(size)];
    states.readBase(0, this.base);
    this.readings = new Float32Array(size * this.count);
    this.flows = new Float32Array(this.basePowers.length * this.count);
    this.isUnsolved = new Uint8Array(this.count);
    this.largest = new Float64Array(count);
    this.room = new Float32Array(count * this.count);
    this.leastRoom = new Float64Array(count).fill(Infinity);
  }

  /** The bytes that one connection takes. */
  static bytesEach({ constraints, flow }: OperatingStates): number {
    return 4 * (constraints.size + constraints.count + FLOW_TERMS * flow.branches.length);
  }

  /** Solves connection `n` at `mw`, and keeps its effects in place of any earlier ones. */
  measure(n: number, mw: number): void {
    const { states, base, basePowers, solved, count, readings, flows, room, leastRoom, largest } = this;
    const { constraints } = states;
    const { branchCount, lower, upper } = constraints;
    let powers: Float64Array | undefined;
    states.solve(0, this.connections[n], mw, solved, undefined, (flow) => {
      powers = flow.branchPowers();
    });
    this.isUnsolved[n] = powers ? 0 : 1;
    if (!powers) return;
    for (let i = 0; i < base.length; i++) readings[i * count + n] = solved[i] - base[i];
    for (let at = 0; at < powers.length; at += FLOW_TERMS) {
      const p = powers[at] - basePowers[at];
      const q = powers[at + 1] - basePowers[at + 1];
      flows[at * count + n] = p;
      flows[(at + 1) * count + n] = q;
      flows[(at + 2) * count + n] = p + powers[at + 2] - basePowers[at + 2];
      flows[(at + 3) * count + n] = q + powers[at + 3] - basePowers[at + 3];
    }
    for (let c = 0; c < constraints.count; c++) {
      const value = constraints.value(c, solved);
      const left = c < branchCount ? upper[c] - value : Math.min(upper[c] - value, value - lower[c]);
      room[c * count + n] = left - 1e-6;
      leastRoom[c] = Math.min(leastRoom[c], left - 1e-6);
      largest[c] = Math.max(largest[c], constraints.distance(c, solved, base));
    }
  }
}
