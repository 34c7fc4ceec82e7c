import { BranchFlows, type RatingKind } from "./branch-flows.js";
import { GeneratorLimits } from "./generator-limits.js";
import type { Injections } from "./injections.js";
import { type Branch, type BusId, type Generator, isInService, type Network, type Shunt } from "./model.js";
import { branchResults, type GeneratorResult, generatorResults, type PowerFlowResult, worstBuses } from "./results.js";
import { DEAD, SLACK } from "./roles.js";
import { type PowerFlowOptions, Solver } from "./solver.js";
import { RADIANS_PER_DEGREE } from "./two-port.js";
import type { VoltageResponse } from "./voltage-response.js";

/**
 * A network prepared for many solves. Write into `injections` or replace a branch, `solve`, and read what is needed.
 * Each solve starts from the last solution and reuses its LU factors while they converge well.
 *
 * Arrays follow the order of `network.buses` or `network.branches`, and each call writes over the one that it returned
 * before. Reading them without a solution is an error.
 */
export class PowerFlow {
  /** The power at each bus, to be changed in place. It begins as the network's own. */
  readonly injections: Injections;
  private readonly solver: Solver;
  private converged = false;
  /** Whether `flows.loss` belongs to the present solution. */
  private hasLoss = false;
  private readonly flows: BranchFlows;
  private limits: GeneratorLimits | undefined;
  private readonly out: Readonly<Record<"vm" | "vaDeg" | "phasors" | "loadings" | "powers", Float64Array>>;

  constructor(
    readonly network: Network,
    readonly options: PowerFlowOptions = {},
  ) {
    const { buses, branches } = network;
    this.solver = new Solver(network, options);
    this.injections = this.solver.injections;
    this.flows = new BranchFlows(this.solver.circuit);
    this.out = {
      vm: new Float64Array(buses.length),
      vaDeg: new Float64Array(buses.length),
      phasors: new Float64Array(2 * buses.length),
      loadings: new Float64Array(branches.length),
      powers: new Float64Array(4 * branches.length),
    };
  }

  /** The branches and shunts in their present state, with their taps and steps after regulation. */
  get branches(): readonly Branch[] {
    return this.solver.circuit.branches;
  }

  /** By branch: the present position of its tap, or 0. */
  get tapPositions(): ArrayLike<number> {
    return this.solver.circuit.tapPositions;
  }

  get shunts(): readonly Shunt[] {
    return this.solver.circuit.shunts;
  }

  /**
   * Replaces branch `k` by another between the same buses: one out of service, with another tap or impedance, or the
   * first again. A branch that was open at the start cannot be closed; prepare a new `PowerFlow` for that.
   */
  setBranch(k: number, branch: Branch): void {
    this.solver.setBranch(k, branch);
    this.converged = false;
    this.flows.rerate(k);
  }

  /** Moves the tap of transformer `k`, which must be in service. */
  setTap(k: number, position: number): void {
    this.solver.setTap(k, position);
    this.converged = false;
  }

  /** Blocks a DC line, or puts it back. */
  setDcLine(id: string, inService: boolean): void {
    this.solver.setDcLine(id, inService);
    this.converged = false;
  }

  /** Replaces shunt `k` by another at the same bus. */
  setShunt(k: number, shunt: Shunt): void {
    this.solver.setShunt(k, shunt);
    this.converged = false;
  }

  /** Gives the generators that hold the voltage of the bus in place `i` another set point, in p.u. */
  setVoltage(i: number, vm: number): void {
    this.solver.setVoltage(this.solver.circuit.nodeOf[i], vm);
    this.converged = false;
  }

  /** Saves the present solution, branches and shunts. The function that it returns restores them for the next solve. */
  checkpoint(): () => void {
    const [voltage, branches, shunts] = [this.voltage().slice(), [...this.branches], [...this.shunts]];
    const { circuit } = this.solver;
    const replaced = [...circuit.replaced.keys()];
    return () => {
      for (const k of [...replaced, ...circuit.replaced.keys()])
        if (branches[k] !== circuit.branches[k]) this.setBranch(k, branches[k]);
      if (circuit.hasReplacedShunts)
        for (let k = 0; k < shunts.length; k++) if (shunts[k] !== circuit.shunts[k]) this.setShunt(k, shunts[k]);
      this.solver.startFrom(voltage);
      this.converged = false;
    };
  }

  /** See `Solver.prepareOutages`. */
  prepareOutages(): (branches: readonly number[]) => void {
    return this.solver.prepareOutages();
  }

  /**
   * Tells whether it converged. With `holdSteps`, taps and shunts that regulate in steps stay where they are. Otherwise
   * `onPass` may read the voltages of each solution on which they decide.
   */
  solve(holdSteps = false, onPass?: () => void): boolean {
    this.hasLoss = false;
    // `onPass` reads solutions before the solve has ended.
    this.converged = true;
    this.converged = this.solver.solve(holdSteps, onPass);
    return this.converged;
  }

  /** See `Solver.guess`. The voltages are in the order of `voltage`. */
  guess(voltage: Float64Array): void {
    this.solver.guess(voltage);
    this.converged = false;
  }

  /** The solver's own array of node voltages in p.u., two numbers a node: see `nodeOf`. Do not change it. */
  voltage(): Float64Array {
    if (!this.converged) throw new Error("The power flow has no solution to read.");
    return this.solver.equations.voltage;
  }

  /** See `Solver.voltageResponse`. */
  voltageResponse(): VoltageResponse | undefined {
    this.voltage();
    return this.solver.voltageResponse();
  }

  /** Voltage magnitudes in p.u.; 0 at a bus without supply. */
  vm(): Float64Array {
    const v = this.voltage();
    const { nodeOf } = this.solver.circuit;
    const { vm } = this.out;
    for (let i = 0; i < vm.length; i++) {
      const at = 2 * nodeOf[i];
      vm[i] = Math.sqrt(v[at] * v[at] + v[at + 1] * v[at + 1]);
    }
    return vm;
  }

  /** Voltages in p.u., two numbers a bus: the real part, then the imaginary. */
  phasors(): Float64Array {
    const v = this.voltage();
    const { nodeOf } = this.solver.circuit;
    const { phasors } = this.out;
    for (let at = 0; at < phasors.length; at++) phasors[at] = v[2 * nodeOf[at >> 1] + (at & 1)];
    return phasors;
  }

  /** Voltage angles, from −180° to 180°. */
  vaDeg(): Float64Array {
    const v = this.voltage();
    const { nodeOf } = this.solver.circuit;
    const { vaDeg } = this.out;
    for (let i = 0; i < vaDeg.length; i++) {
      const at = 2 * nodeOf[i];
      vaDeg[i] = v[at] || v[at + 1] ? Math.atan2(v[at + 1], v[at]) / RADIANS_PER_DEGREE : 0;
    }
    return vaDeg;
  }

  /** Current over rated current, or MVA over rated MVA, at each branch's more loaded end; 0 without a rating. */
  loadings(kind: RatingKind = "normal"): Float64Array {
    this.out.loadings.set(this.flows.loadings(this.voltage(), kind));
    this.hasLoss = true;
    return this.out.loadings;
  }

  /**
   * Each loading at the angle of the power at the branch's from end, two numbers a branch. Unlike the loading, this is
   * nearly linear in the injections. The array lasts until any flow is next solved or read.
   */
  loadingPhasors(kind: RatingKind): Float64Array {
    return this.flows.loadings(this.voltage(), kind, true);
  }

  /** The power into each branch, four numbers a branch: MW and Mvar at its from end, then at its to end. */
  branchPowers(): Float64Array {
    this.out.powers.set(this.flows.powers(this.voltage()));
    return this.out.powers;
  }

  /** The loss in all branches, iron loss included. */
  lossMw(): number {
    const voltage = this.voltage();
    if (!this.hasLoss) this.flows.loadings(voltage, "normal");
    this.hasLoss = true;
    return this.flows.loss * this.network.baseMva;
  }

  /** The buses in service that no source reached in the last solve, and the load that they lose. */
  unsupplied(): { buses: BusId[]; loadMw: number } {
    const { circuit, roles } = this.solver;
    const lost = { buses: [] as BusId[], loadMw: 0 };
    if (!roles.kind.includes(DEAD)) return lost;
    const { buses } = this.network;
    const { kind } = roles;
    const { nodeOf } = circuit;
    for (let i = 0; i < nodeOf.length; i++) {
      if (kind[nodeOf[i]] !== DEAD || !isInService(buses[i]) || buses[i].internal) continue;
      lost.buses.push(buses[i].id);
      lost.loadMw += Math.max(0, this.injections.loadMw[i]);
    }
    return lost;
  }

  /** The node of bus `i`. Buses that closed switches join share one. */
  nodeOf(i: number): number {
    return this.solver.circuit.nodeOf[i];
  }

  /** Whether bus `i` is the slack of its island, or joined to it by closed switches. */
  isSlack(i: number): boolean {
    return this.solver.roles.kind[this.nodeOf(i)] === SLACK;
  }

  /** What supplies bus `i`: a slack of the network, a generator that balances an island without one, or nothing. */
  supplyOf(i: number): "grid" | "island" | "none" {
    const { roles, circuit } = this.solver;
    const node = this.nodeOf(i);
    if (roles.kind[node] === DEAD) return "none";
    return roles.islandSlacks.some(({ bus }) => roles.island[circuit.node(bus)] === roles.island[node])
      ? "island"
      : "grid";
  }

  /** The generators that balanced an island without a slack in the last solve. */
  islandGenerators(): readonly Generator[] {
    return this.solver.roles.islandSlacks;
  }

  /** Their ids. */
  islandSlacks(): string[] {
    return this.islandGenerators().map(({ id }) => id);
  }

  /** The output of each of the network's generators, or of some of them. */
  generators(some = this.solver.circuit.network.generators): GeneratorResult[] {
    this.voltage();
    return generatorResults(this.solver, some);
  }

  /** The generators' P and Q limits, for checking the present solution against. */
  get generatorLimits(): GeneratorLimits {
    this.limits ??= new GeneratorLimits(this.solver);
    return this.limits;
  }

  /** The last solution, as plain data. */
  result(): PowerFlowResult {
    const { solver, converged } = this;
    const lost = this.unsupplied();
    const status = { converged, iterations: solver.iterations };
    const supply = { unsupplied: lost.buses, unsuppliedMw: lost.loadMw, islandSlacks: this.islandSlacks() };
    if (!converged) {
      const nothing = { buses: [], branches: [], generators: [], shunts: [], lossMw: null };
      return { ...status, ...nothing, ...supply, worstBuses: worstBuses(solver) };
    }
    const [vm, vaDeg] = [this.vm(), this.vaDeg()];
    return {
      ...status,
      buses: this.network.buses.flatMap(({ id, internal }, i) =>
        internal ? [] : [{ id, vm: vm[i], vaDeg: vaDeg[i], supplied: vm[i] > 0 }],
      ),
      branches: branchResults(solver, this.branchPowers(), this.loadings()),
      generators: this.generators(),
      shunts: this.shunts.map((shunt) => ({
        id: shunt.id,
        bus: shunt.bus,
        bMvar: isInService(shunt) ? shunt.bMvar : 0,
      })),
      lossMw: this.lossMw(),
      ...supply,
      worstBuses: [],
    };
  }
}

/** Solves one state of a network. It never throws for want of convergence: see `converged`. */
export function solvePowerFlow(network: Network, options: PowerFlowOptions = {}): PowerFlowResult {
  const flow = new PowerFlow(network, options);
  flow.solve();
  return flow.result();
}
