import { maximum, mean, sum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA, grows, leastDampedFirst, type Mode } from "../modes/mode.js";
import type { ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { withUnits } from "../system.js";
import {
  type Allowance,
  type Bound,
  keyOf,
  mergedModes,
  NO_ALLOWANCE,
  type Order,
  orderFrom,
  sigmaOf,
} from "./orders.js";
import { Predictions } from "./predictions.js";

/** The change of voltages after an order, which predictions leave out, seldom moves σ by more than this, in 1/s. */
export const SLACK = 0.15;

/** What an order must allow for. */
export interface Caution {
  /** The margin of a mode with `units` online at `point`. */
  readonly marginOf?: (point: OperatingPoint, mode: Mode, units: readonly number[]) => Allowance;
  /** Other states that the grid may be in. An order must cure them too. */
  readonly alternatives?: readonly Emergency[];
  /** The solver's modes before any order, if they are known. */
  readonly listed?: readonly Mode[];
  /** Modes that the solver may not list, but that an order must damp. */
  readonly followed?: readonly Mode[];
  /** The same emergency, checked in full. With it, orders are judged by tracking its modes, which could miss a new one. */
  readonly tracking?: Emergency;
  /** The emergency that this one is a part of. An order's loss must be allowed in all the states of that. */
  readonly whole?: Emergency;
}

/** The modes after an order as the model has them, and with their margins added to σ. */
interface Outcome {
  readonly modes: readonly Mode[];
  readonly bounds: readonly Bound[];
}

/** One operating point, and what each order would do to it. Modes are computed on demand, once for each order. */
export class Emergency {
  readonly nothing: Order;
  readonly steps: number;
  /** The units online of each farm and plant. */
  readonly units: readonly number[];
  /** This state and its alternatives. */
  readonly states: readonly Emergency[];
  /** What one unit of each farm and plant counts for, in turbines. */
  private readonly weights: readonly number[];
  private readonly confirmed = new Map<string, Outcome | undefined>();
  private readonly points: Map<string, OperatingPoint | undefined>;
  private predicted: Predictions | undefined;

  constructor(
    readonly solver: ModeSolver,
    readonly point: OperatingPoint,
    readonly maxLossMw = solver.system.shedding.maxLossMw ?? Infinity,
    readonly caution: Caution = {},
  ) {
    const { farms, plants = [] } = solver.system;
    this.units = point.units.slice(0, farms.length + plants.length);
    this.nothing = orderFrom(this.units, () => 0);
    this.steps = solver.system.shedding.steps;
    this.points = (caution.tracking ?? caution.whole)?.points ?? new Map();
    this.states = [this, ...(caution.alternatives ?? [])];
    const turbineMva = mean(solver.devices.slice(0, farms.length).map(({ unitMva }) => unitMva)) || 1;
    this.weights = [...farms.map(() => 1), ...plants.map(({ unitMva }) => unitMva / turbineMva)];
  }

  /** The turbines that `parts` of farm `f` hold. */
  shed(f: number, parts: number): number {
    return Math.round((this.units[f] * parts) / this.steps);
  }

  turbinesShed(order: Order): number {
    let total = 0;
    for (let f = 0; f < order.length; f++) total += order[f] && this.shed(f, order[f]);
    return total;
  }

  costAt(f: number, parts: number): number {
    return parts && this.weights[f] * this.shed(f, parts);
  }

  /** What the search minimises: the turbines shed, with a plant's units counted by their rating. */
  cost(order: Order): number {
    let total = 0;
    for (let f = 0; f < order.length; f++) total += this.costAt(f, order[f]);
    return total;
  }

  lostMwAt(f: number, parts: number): number {
    return parts && Math.max(0, this.point.powers[f].re) * this.solver.devices[f].unitMva * this.shed(f, parts);
  }

  lostMw(order: Order): number {
    let total = 0;
    for (let f = 0; f < order.length; f++) total += this.lostMwAt(f, order[f]);
    return total;
  }

  allows(order: Order): boolean {
    const { whole, tracking } = this.caution;
    return (whole ?? tracking ?? this).states.every((state) => state.lostMw(order) <= this.maxLossMw);
  }

  online(order: Order): number[] {
    return this.units.map((count, f) => (order[f] ? count - this.shed(f, order[f]) : count));
  }

  /** The operating point after an order, by a fresh power flow. */
  after(order: Order): OperatingPoint | undefined {
    const key = keyOf(order);
    if (!this.points.has(key)) {
      const point = key ? this.solver.solve(withUnits(this.point.scenario, this.online(order))) : this.point;
      this.points.set(key, typeof point === "string" ? undefined : point);
    }
    return this.points.get(key);
  }

  /**
   * The modes that an order has to damp. Machines' torsional and rotor modes are lightly damped whatever is shed, so they
   * count only while they may grow.
   */
  outcome(point: OperatingPoint, found: readonly Mode[], units = point.units): Outcome {
    const ofMachines = (mode: Mode): number =>
      sum(this.solver.participation(point, mode, units).slice(this.units.length));
    const pairs = found
      .map((mode): [Mode, Bound] => {
        const allowance = this.caution.marginOf?.(point, mode, units) ?? NO_ALLOWANCE;
        return [mode, { ...mode, ...allowance, sigma: mode.sigma + allowance.margin }];
      })
      .filter(([mode, bound]) => !this.solver.system.machines.models || grows(bound) || ofMachines(mode) < 0.5);
    return { modes: pairs.map(([mode]) => mode), bounds: pairs.map(([, bound]) => bound).sort(leastDampedFirst) };
  }

  /** The tracked modes at `after`, the operating point that an order leaves. */
  private moved(order: Order, after: OperatingPoint): Mode[] | undefined {
    const { interpolation, tracked } = this.predictions;
    return this.solver.estimate(after, after.units, interpolation?.modes(this.online(order)) ?? tracked);
  }

  /** The solver lists every mode above −0.5 /s. A margin can lift one from below that, so those are tracked. */
  private allModes(order: Order, after: OperatingPoint): readonly Mode[] {
    const { listed: before, followed = [], marginOf } = this.caution;
    if (after === this.point) return mergedModes(before ?? this.solver.modes(after).modes, followed);
    const listed = this.solver.modes(after).modes;
    if (!marginOf) return listed;
    const { tracked } = this.predictions;
    const isListed = (mode: Mode): boolean => listed.some(({ fDqHz }) => Math.abs(fDqHz - mode.fDqHz) < 0.1 * fDqHz);
    const isComplete = listed.length >= tracked.length && tracked.every(isListed);
    return isComplete ? listed : mergedModes(listed, this.moved(order, after) ?? []);
  }

  private checked(order: Order): Outcome | undefined {
    const key = keyOf(order);
    const { tracking } = this.caution;
    if (!this.confirmed.has(key)) {
      const after = this.after(order);
      const modes = after && (tracking ? key && this.moved(order, after) : this.allModes(order, after));
      this.confirmed.set(key, after && modes ? this.outcome(after, modes) : tracking?.checked(order));
    }
    return this.confirmed.get(key);
  }

  /** This emergency and some of its alternatives with a quicker check, whose verdict has to be confirmed here. */
  tracking(others: readonly Emergency[]): Emergency {
    const alternatives = others.map((it) => it.tracking([]));
    return new Emergency(this.solver, this.point, this.maxLossMw, { ...this.caution, alternatives, tracking: this });
  }

  /** This state without its alternatives. A margin is at most `cap` above what the measured growth shows, in 1/s. */
  alone(cap = Infinity): Emergency {
    const { marginOf, listed, followed } = this.caution;
    const capped: Caution["marginOf"] = (point, mode, units) => {
      const full = marginOf?.(point, mode, units) ?? NO_ALLOWANCE;
      const margin = Math.min(full.margin, full.ofMeasurement + cap);
      return { ...full, margin, ofParameters: Math.min(full.ofParameters, cap) };
    };
    return new Emergency(this.solver, this.point, this.maxLossMw, { marginOf: capped, listed, followed, whole: this });
  }

  get predictions(): Predictions {
    this.predicted ??= this.caution.tracking?.predictions ?? new Predictions(this);
    return this.predicted;
  }

  /** The checked modes after an order. Without a power flow there are none. */
  modes(order: Order): readonly Mode[] | undefined {
    return this.checked(order)?.modes;
  }

  /** The same with the margins added to σ. */
  bounds(order: Order): readonly Bound[] | undefined {
    return this.checked(order)?.bounds;
  }

  /** The highest checked σ after an order, with its margin. It is infinite where the power flow fails. */
  ownSigma(order: Order): number {
    const bounds = this.bounds(order);
    return bounds ? sigmaOf(bounds) : Infinity;
  }

  /** The same in the worst of the states. */
  sigma(order: Order): number {
    return maximum(this.states.map((state) => state.ownSigma(order)));
  }

  /** The highest checked σ of this state after an order, corrected to the measured growth but with no other margin. */
  expectedSigma(order: Order): number {
    return Math.max(...(this.bounds(order)?.map((it) => it.sigma - it.margin + it.ofMeasurement) ?? [Infinity]));
  }

  /** By how much the predicted modes together are above `target`. */
  excess(order: Order, target: number): number {
    let total = 0;
    for (const { predictions } of this.states) {
      const sigmas = predictions.sigmas(order);
      if (!sigmas) return Infinity;
      for (const sigma of sigmas) total += Math.max(0, sigma - target);
    }
    return total;
  }

  /** Whether an order, allowed or not, is predicted to leave σ at `limit` or below. See `Predictions.isBelow`. */
  mayCure(order: Order, limit: number, isRough = false): boolean {
    return this.states.every(({ predictions }) => predictions.isBelow(order, limit, isRough));
  }

  /** Whether an order is allowed and is checked to leave `sigma` at `target` or below. A prediction past `slack` rules it out. */
  cures(order: Order, target = DAMPED_SIGMA, slack = SLACK): boolean {
    return this.allows(order) && this.mayCure(order, target + slack) && this.sigma(order) <= target;
  }
}
