import type { BlockChange } from "../numerics/sparse-lu.js";
import { Circuit } from "./circuit.js";
import {
  type ContinuousControl,
  continuousRegulators,
  DistributedSlack,
  remoteRegulators,
  solveControls,
} from "./continuous-controls.js";
import { CurrentIteration } from "./current-iteration.js";
import { DcLines } from "./dc-lines.js";
import { Equations } from "./equations.js";
import { type Injections, injectionsOf, type ZipLoads, zipLoadsOf } from "./injections.js";
import { hasDetour } from "./islands.js";
import type { Branch, Network, Shunt } from "./model.js";
import { Newton } from "./newton.js";
import { ReactiveLimits, withinReactiveLimits } from "./reactive-limits.js";
import { Regulators } from "./regulation.js";
import { PQ, PV, type Roles, SLACK, sourcesOf, type VoltageSource } from "./roles.js";
import { holdSetPoints, startFlat, startFromEstimate, startFromFile } from "./start.js";
import { VoltageResponse } from "./voltage-response.js";

export interface PowerFlowOptions {
  /** Enforce generators' reactive limits by PV to PQ switching. Slacks are never limited. */
  readonly qLimits?: boolean;
  /** Let tap changers and switched shunts move to hold their bands. */
  readonly regulate?: boolean;
  /** The largest power mismatch at any bus, in p.u. The default is 1e-8. */
  readonly tolerance?: number;
}

/** A solution with a voltage below this may be on the lower branch of the PV curve, so other initial guesses are tried. */
const LOW_VOLTAGE_SOLUTION = 0.5;

/** With fewer nodes, a whole factorisation costs no more than an update. */
const MIN_NODES_TO_UPDATE = 300;

/** A diagonal block that outweighs any admittance, and so holds its node's voltage. */
const FIXING_BLOCK = [1e16, 0, 0, 1e16];
/** An update that fixes more nodes than this costs as much as a whole factorisation. */
const MAX_FIXED = 50;

/** The changes to a Jacobian for the nodes that have become slacks or lost supply; `undefined` if others changed kind. */
function newlyFixed(before: Uint8Array, after: Uint8Array): BlockChange[] | undefined {
  const changes: BlockChange[] = [];
  if (Buffer.compare(before, after) === 0) return changes;
  for (let node = 0; node < after.length; node++) {
    if (before[node] === after[node]) continue;
    if (after[node] < SLACK || changes.length === MAX_FIXED) return undefined;
    changes.push({ row: node, column: node, block: FIXING_BLOCK });
  }
  return changes;
}

/** Chooses the initial guess and the method, and runs the outer loops for reactive limits and voltage regulation. */
export class Solver {
  readonly circuit: Circuit;
  readonly equations: Equations;
  readonly injections: Injections;
  readonly sources: readonly VoltageSource[];
  readonly limits: ReactiveLimits | undefined;
  private readonly regulators: Regulators | undefined;
  roles: Roles;
  /** After a failure: the mismatches of the iterate that came closest. */
  readonly closest: Float64Array;
  readonly distributedSlack: DistributedSlack;
  readonly dcLines: DcLines;
  private readonly zipLoads: ZipLoads | undefined;
  private readonly remoteRegulators: readonly ContinuousControl[];
  private readonly continuousRegulators: readonly ContinuousControl[];
  private readonly newton: Newton;
  private readonly currents: CurrentIteration;
  private readonly lastSolution: Float64Array;
  private hasSolution = false;
  private isGuessed = false;
  private response: VoltageResponse | undefined;
  /** By node, set points that replace those of the generators. */
  private readonly setPoints = new Map<number, number>();
  /** Gives the next solve its first factors. */
  private seedFactors: (() => void) | undefined;
  /** What has changed since the last solve. */
  private changed: "nothing" | "admittances" | "topology" = "nothing";
  /** What the current iteration is ready for. */
  private currentIterationIs: "inapplicable" | "stale" | "ready" = "inapplicable";

  constructor(network: Network, { qLimits = network.qLimits, regulate, tolerance = 1e-8 }: PowerFlowOptions) {
    this.circuit = new Circuit(qLimits ? withinReactiveLimits(network) : network);
    this.injections = injectionsOf(this.circuit.network);
    this.zipLoads = zipLoadsOf(network, this.injections);
    this.equations = new Equations(this.circuit, this.zipLoads !== undefined);
    this.sources = sourcesOf(this.circuit);
    this.dcLines = new DcLines(this.equations, regulate);
    this.roles = this.dcLines.assignRoles(this.sources);
    this.equations.kind.set(this.roles.kind);
    this.limits = qLimits ? new ReactiveLimits(this.equations, this.dcLines.unblocked(this.sources)) : undefined;
    this.regulators = regulate ? new Regulators(this.equations) : undefined;
    this.continuousRegulators = regulate ? continuousRegulators(this.equations) : [];
    this.remoteRegulators = remoteRegulators(this);
    this.distributedSlack = new DistributedSlack(this);
    this.newton = new Newton(this.equations, tolerance);
    this.currents = new CurrentIteration(this.equations, tolerance);
    this.lastSolution = new Float64Array(2 * this.circuit.size);
    this.closest = new Float64Array(2 * this.circuit.size);
    this.invalidateFactors();
  }

  get iterations(): number {
    return this.newton.iterations + this.currents.iterations;
  }

  setBranch(k: number, branch: Branch): void {
    const joined = this.circuit.joins[k];
    this.circuit.replaceBranch(k, branch);
    if (this.changed === "topology") return;
    this.changed = joined === this.circuit.joins[k] || this.keepsRoles(k) ? "admittances" : "topology";
  }

  setTap(k: number, position: number): void {
    this.circuit.setTap(k, position);
    if (this.changed === "nothing") this.changed = "admittances";
  }

  /** Whether the roles still hold now that branch `k` has opened or closed. Remote regulation moves their set points. */
  private keepsRoles(k: number): boolean {
    const { circuit, roles } = this;
    if (this.remoteRegulators.length > 0) return false;
    return circuit.joins[k] ? roles.island[circuit.from[k]] === roles.island[circuit.to[k]] : hasDetour(circuit, k);
  }

  setDcLine(id: string, inService: boolean): void {
    if (inService) this.dcLines.outages.delete(id);
    else this.dcLines.outages.add(id);
    this.changed = "topology";
  }

  setShunt(k: number, shunt: Shunt): void {
    this.circuit.replaceShunt(k, shunt);
    if (this.changed === "nothing") this.changed = "admittances";
  }

  setVoltage(node: number, vm: number): void {
    this.setPoints.set(node, vm);
    if (this.changed === "nothing") this.changed = "admittances";
  }

  /** The next solve starts from these node voltages, which an earlier one found. */
  startFrom(voltage: Float64Array): void {
    this.lastSolution.set(voltage);
    this.equations.voltage.set(voltage);
    this.hasSolution = true;
    if (this.changed === "nothing") this.changed = "admittances";
  }

  /** The next solve tries these node voltages first, and keeps its factors. Those of slacks must be as they were. */
  guess(voltage: Float64Array): void {
    this.isGuessed = true;
    this.equations.voltage.set(voltage);
    if (this.currentIterationIs === "inapplicable") holdSetPoints(this.equations, this.roles);
  }

  /**
   * Factorises the present solution's Jacobian. The function that it returns is called when that solution has been
   * restored, before branches are taken out of it. The next solve then updates those factors instead of factorising anew.
   */
  prepareOutages(): (branches: readonly number[]) => void {
    if (this.currentIterationIs !== "inapplicable" || this.circuit.size < MIN_NODES_TO_UPDATE) return () => {};
    const [factors, kind] = [this.newton.presentFactors(), this.equations.kind.slice()];
    const roles = this.remoteRegulators.length > 0 || this.dcLines.hasLines ? undefined : this.roles;
    return (branches) => {
      if (roles) [this.roles, this.changed] = [roles, "admittances"];
      const changes = branches.flatMap((k) => (this.circuit.joins[k] ? this.equations.jacobianChange(k, kind) : []));
      this.seedFactors = () => {
        const fixed = newlyFixed(kind, this.equations.kind);
        if (fixed) this.newton.takeFactors(factors, [...changes, ...fixed]);
      };
    };
  }

  solve(holdSteps = false, onPass?: () => void): boolean {
    this.newton.iterations = this.currents.iterations = 0;
    this.schedule();
    if (!this.solveWithLimits()) return false;
    if (holdSteps || !this.regulators) return true;
    onPass?.();
    return this.regulators.regulate(() => {
      this.changed = "admittances";
      const converged = this.solveWithLimits();
      if (converged) onPass?.();
      return converged;
    });
  }

  /** Sums the buses' injections into their nodes. */
  private schedule(): void {
    const { scheduled, dependent } = this.equations;
    const { loadMw, loadMvar, generationMw, generationMvar } = this.injections;
    const { nodeOf, network } = this.circuit;
    const { zipLoads } = this;
    const perMva = 1 / network.baseMva;
    if (this.limits?.release()) this.changed = this.changed === "nothing" ? "admittances" : this.changed;
    scheduled.fill(0);
    this.distributedSlack.reset();
    this.dcLines.reset();
    for (let i = 0; i < nodeOf.length; i++) {
      const at = nodeOf[i] << 1;
      scheduled[at] += (generationMw[i] - loadMw[i]) * perMva;
      scheduled[at | 1] += (generationMvar[i] - loadMvar[i]) * perMva;
    }
    if (!dependent || !zipLoads) return;
    const { shares, fixed } = zipLoads;
    dependent.fill(0);
    for (let at = 0; at < shares.length; at++) {
      dependent[4 * nodeOf[at >> 2] + (at & 3)] +=
        (fixed[at] + shares[at] * (at & 1 ? loadMvar : loadMw)[at >> 2]) * perMva;
    }
  }

  private invalidateFactors(): void {
    this.newton.hasFactors = false;
    this.currentIterationIs = this.zipLoads || this.roles.kind.includes(PV) ? "inapplicable" : "stale";
  }

  private solveWithLimits(): boolean {
    const { equations, limits } = this;
    if (this.changed !== "nothing") {
      limits?.release();
      this.circuit.assemble();
      if (this.changed === "topology") this.roles = this.dcLines.assignRoles(this.sources);
      if (this.dcLines.hasLines) limits?.setSources(this.dcLines.unblocked(this.sources));
      for (const [node, vm] of this.setPoints) this.roles.vm[node] = vm;
      equations.kind.set(this.roles.kind);
      this.changed = "nothing";
      this.invalidateFactors();
      this.seedFactors?.();
      this.seedFactors = undefined;
      this.hasSolution &&= holdSetPoints(equations, this.roles);
      this.lastSolution.set(equations.voltage);
    }
    this.dcLines.applyBlocking();
    let converged = this.solveWithControls();
    while (converged && limits?.enforce()) {
      this.invalidateFactors();
      converged = this.solveWithControls();
    }
    return converged;
  }

  private get hasControls(): boolean {
    const { remoteRegulators, continuousRegulators, distributedSlack, dcLines } = this;
    const count = remoteRegulators.length + continuousRegulators.length + distributedSlack.participants.length;
    return count > 0 || dcLines.hasLines;
  }

  /** The response of the present solution, with taps and shunts at rest. There is none where continuous controls act too. */
  voltageResponse(): VoltageResponse | undefined {
    if (this.hasControls) return undefined;
    this.response ??= new VoltageResponse(this.equations, this.zipLoads);
    return this.response.linearise();
  }

  private solveWithControls(): boolean {
    if (!this.solveOnce()) return false;
    if (!this.hasControls) return true;
    const { remoteRegulators, continuousRegulators, distributedSlack, dcLines } = this;
    const controls = [
      ...remoteRegulators,
      ...continuousRegulators,
      ...distributedSlack.controls(),
      ...dcLines.controls(),
    ];
    return solveControls(controls, () => {
      if (continuousRegulators.length > 0) {
        this.circuit.assemble();
        this.invalidateFactors();
      }
      holdSetPoints(this.equations, this.roles);
      return this.solveOnce();
    });
  }

  private solveOnce(): boolean {
    const { voltage } = this.equations;
    const converged = (this.hasSolution && this.solveWarm()) || this.solveCold();
    if (converged) this.lastSolution.set(voltage);
    else voltage.set(this.lastSolution);
    this.hasSolution ||= converged;
    return converged;
  }

  private solveWarm(): boolean {
    const { isGuessed } = this;
    this.isGuessed = false;
    if (this.currentIterationIs !== "inapplicable") {
      if (this.currentIterationIs === "stale") this.currents.linearise();
      this.currentIterationIs = "ready";
      if (this.currents.solve(isGuessed) && this.isHighVoltageSolution()) return true;
      this.currentIterationIs = "stale";
      this.equations.voltage.set(this.lastSolution);
    }
    return this.newton.solve(true) && this.isHighVoltageSolution();
  }

  private solveCold(): boolean {
    const { equations, roles } = this;
    let least = Infinity;
    const keepClosest = (worst: number, mismatch: Float64Array): void => {
      if (worst < least) this.closest.set(mismatch);
      least = Math.min(least, worst);
    };
    let lowVoltage: Float64Array | undefined;
    for (const start of [startFromFile, startFromEstimate, startFlat]) {
      if (!start(equations, roles) || !this.newton.solve(false, keepClosest)) continue;
      if (this.isHighVoltageSolution()) return true;
      lowVoltage ??= equations.voltage.slice();
    }
    if (!lowVoltage) return false;
    equations.voltage.set(lowVoltage);
    equations.evaluate();
    return true;
  }

  private isHighVoltageSolution(): boolean {
    const { voltage: v, kind } = this.equations;
    for (let i = 0; i < kind.length; i++) {
      if (
        v[2 * i] * v[2 * i] + v[2 * i + 1] * v[2 * i + 1] < LOW_VOLTAGE_SOLUTION * LOW_VOLTAGE_SOLUTION &&
        kind[i] === PQ
      )
        return false;
    }
    return true;
  }
}
