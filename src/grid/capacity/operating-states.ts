import type { RatingKind } from "../../network/branch-flows.js";
import { type Outage, takeOut } from "../../network/contingency.js";
import { type Branch, isInService, type Network, type Shunt } from "../../network/model.js";
import { PowerFlow } from "../../network/power-flow.js";
import { type BusSeries, bindSeries } from "../../network/series.js";
import type { PowerFlowOptions } from "../../network/solver.js";
import { clamp, minimum } from "../../numerics/vectors.js";
import { Constraints, type StudyLimits } from "./constraints.js";
import { MAX_CHANGE, WarmStart } from "./warm-start.js";

/** A network with its injections over time. Without series it has one step: the state in its file. */
export interface OperatingCase {
  readonly network: Network;
  readonly series: readonly BusSeries[];
  /** By default the length of the series. */
  readonly steps?: number;
}

export function stepsIn({ series, steps }: OperatingCase): number {
  return steps ?? series[0]?.values.length ?? 1;
}

/** A new load or generator. */
export interface Connection {
  /** An index into `network.buses`. */
  readonly bus: number;
  /** What it injects for each MW of its size. */
  readonly mw: number;
  readonly mvar: number;
  /** A size that is small for this bus, with which the sensitivities are taken. */
  readonly probeMw: number;
}

/** The branches with regulating taps, and the switched shunts, as they stand. */
export interface Positions {
  readonly branches: readonly Branch[];
  readonly shunts: readonly Shunt[];
}

/** Whether all that regulates in steps stands alike. */
export function isSamePosition(a: Positions, b: Positions): boolean {
  return (
    a.branches.every(
      ({ tapChanger: tap }, n) => tap?.continuous || tap?.position === b.branches[n].tapChanger?.position,
    ) && a.shunts.every(({ switched, bMvar }, n) => switched?.continuous || bMvar === b.shunts[n].bMvar)
  );
}

/** After a solution with a voltage below this, the next solve might follow the lower branch of the PV curve. */
const LOW_VM = 0.8;

/** A mismatch of 1e-7 of the smallest rating, in p.u.: far below what a capacity resolves, whatever the base. */
function toleranceFor({ branches, baseMva }: Network): number | undefined {
  const smallest = minimum(branches.map(({ ratingMva }) => ratingMva || Infinity));
  return smallest < Infinity ? clamp((1e-7 * smallest) / baseMva, 1e-10, 1e-6) : undefined;
}

/** One topology's base case in every step, and its power flow with a connection added in any step. */
export class OperatingStates {
  readonly flow: PowerFlow;
  readonly constraints: Constraints;
  readonly steps: number;
  /** By reading and step, without any connection; NaN in a step without a solution. */
  readonly base: Float32Array[];
  /** Each constraint's lowest and highest value over the steps. */
  readonly least: Float64Array;
  readonly most: Float64Array;
  readonly failedSteps: number[] = [];
  /** The steps that violate a limit without any connection. */
  readonly violatedSteps: number[] = [];
  /** Whether a tap changer or a switched shunt can move. */
  readonly regulates: boolean;
  /** The largest change of voltage that one step of a regulating tap changer makes, in p.u. */
  readonly tapStep: number;
  /** Makes the next solve start from a base-case solution. */
  restart = (): void => {};
  /** The node voltages of that solution. */
  private restartVoltage = new Float64Array();
  /** Only for a single state in which no tap or shunt moves. */
  private warmStart: WarmStart | undefined;
  private readonly setStep: (step: number) => void;
  private readonly tapped: readonly number[];
  private readonly switched: readonly number[];
  /** By step, where regulation left the taps and shunts in the base case. */
  readonly positions: Positions[] = [];
  /** The same for the last solution with a connection. */
  reached: Positions = { branches: [], shunts: [] };

  constructor(operating: OperatingCase, options: PowerFlowOptions & StudyLimits, rating: RatingKind) {
    const { network, series } = operating;
    const { branches, shunts } = network;
    this.flow = new PowerFlow(network, { ...options, tolerance: toleranceFor(network) });
    this.constraints = new Constraints(this.flow, rating, options);
    this.setStep = bindSeries(this.flow, series);
    this.steps = stepsIn(operating);
    const { size, count } = this.constraints;
    const all = new Float32Array(size * this.steps).fill(Number.NaN);
    this.base = Array.from({ length: size }, (_, i) => all.subarray(i * this.steps, (i + 1) * this.steps));
    this.least = new Float64Array(count).fill(Infinity);
    this.most = new Float64Array(count).fill(-Infinity);
    this.tapped = options.regulate ? [...branches.keys()].filter((k) => branches[k].tapChanger?.holds) : [];
    this.switched = options.regulate ? [...shunts.keys()].filter((k) => shunts[k].switched) : [];
    this.regulates = this.tapped.length + this.switched.length > 0;
    this.tapStep = Math.max(0, ...this.tapped.map((k) => Math.abs(branches[k].tapChanger?.step ?? 0)));
  }

  /** Solves and stores the base case, in the order of the steps. `pace` is awaited after each. */
  async solveBase(pace: (pieces: number) => unknown): Promise<this> {
    const { flow, constraints, base, least, most } = this;
    const x = new Float64Array(constraints.size);
    for (let step = 0; step < this.steps; step++) {
      this.setStep(step);
      if (!flow.solve()) {
        this.failedSteps.push(step);
        this.restart();
        await pace(0);
        continue;
      }
      if (this.failedSteps.length === step)
        [this.restart, this.restartVoltage] = [flow.checkpoint(), flow.voltage().slice()];
      if (this.steps === 1 && !this.regulates) this.warmStart = new WarmStart(flow);
      constraints.read(x);
      for (let i = 0; i < x.length; i++) base[i][step] = x[i] = Math.fround(x[i]);
      let isViolated = false;
      for (let c = 0; c < constraints.count; c++) {
        const value = constraints.value(c, x);
        if (value < least[c]) least[c] = value;
        if (value > most[c]) most[c] = value;
        isViolated ||= value > constraints.upper[c] || value < constraints.lower[c];
      }
      if (isViolated) this.violatedSteps.push(step);
      if (this.regulates) this.positions[step] = this.presentPositions();
      if (step % 16 === 0) await pace(0);
    }
    return this;
  }

  /**
   * For a single step that has been solved with all in service. The function that it returns makes the base case that
   * after an outage, in place of any earlier one, which is much quicker than preparing another network.
   */
  prepareOutages(): (outage: Outage) => Promise<this> {
    const { flow, restart: intact } = this;
    const announce = flow.prepareOutages();
    let last: Outage | undefined;
    return (outage) => {
      if (last?.dcLine) flow.setDcLine(last.id, true);
      intact();
      announce(outage.branches);
      takeOut(flow, outage);
      last = outage;
      this.failedSteps.length = this.violatedSteps.length = 0;
      this.base[0][0] = Number.NaN;
      this.restart = (): void => {};
      return this.solveBase(() => {});
    };
  }

  isSolved(step: number): boolean {
    return !Number.isNaN(this.base[0][step]);
  }

  /** Writes the base case's readings in `step` into `x`. */
  readBase(step: number, x: Float64Array): void {
    for (let i = 0; i < x.length; i++) x[i] = this.base[i][step];
  }

  /**
   * Solves `step` with a connection of `sizeMw`, and on convergence writes the readings into `x`. Taps and shunts regulate
   * from the base case's positions, or else stay at `held`.
   */
  solve(
    step: number,
    connection: Connection,
    sizeMw: number,
    x: Float64Array,
    held?: Positions,
    onSolved?: (flow: PowerFlow) => void,
  ): boolean {
    const { bus, mw, mvar } = connection;
    const { flow } = this;
    const { generationMw, generationMvar } = flow.injections;
    this.setStep(step);
    if (this.regulates) this.setPositions(held ?? this.positions[step]);
    const [ownMw, ownMvar] = [generationMw[bus], generationMvar[bus]];
    generationMw[bus] += mw * sizeMw;
    generationMvar[bus] += mvar * sizeMw;
    const { warmStart } = this;
    warmStart?.prepare(connection, sizeMw);
    const converged = flow.solve(held !== undefined);
    if (converged) {
      this.constraints.read(x);
      onSolved?.(flow);
    }
    const isSafeStart = converged && this.isSafeStart();
    if (isSafeStart) warmStart?.record(connection, sizeMw);
    if (this.regulates) this.reached = this.presentPositions();
    generationMw[bus] = ownMw;
    generationMvar[bus] = ownMvar;
    if (!isSafeStart) this.restart();
    return converged;
  }

  /** Whether the next solve may start from the present solution and its factors. Near the nose of the PV curve it may not. */
  private isSafeStart(): boolean {
    const [voltage, base] = [this.flow.voltage(), this.restartVoltage];
    for (let i = 0; i < base.length; i++) if (Math.abs(voltage[i] - base[i]) > MAX_CHANGE) return false;
    return this.constraints.lowestVm >= LOW_VM;
  }

  private presentPositions(): Positions {
    const { branches, shunts } = this.flow;
    return { branches: this.tapped.map((k) => branches[k]), shunts: this.switched.map((k) => shunts[k]) };
  }

  private setPositions({ branches, shunts }: Positions): void {
    const { flow } = this;
    this.tapped.forEach((k, n) => {
      const position = branches[n].tapChanger?.position ?? 0;
      if (flow.branches[k].tapChanger?.position !== position && isInService(flow.branches[k])) flow.setTap(k, position);
    });
    this.switched.forEach((k, n) => {
      if (flow.shunts[k].bMvar !== shunts[n].bMvar) flow.setShunt(k, shunts[n]);
    });
  }
}
