import { InputError } from "../core/errors.js";
import { counted } from "../core/text.js";
import { busIndex } from "../network/bus-index.js";
import { type Injections, injectionsOf, type ZipLoads, zipLoadsOf } from "../network/injections.js";
import { type Generator, isInService } from "../network/model.js";
import { PowerFlow } from "../network/power-flow.js";
import type { VoltageResponse } from "../network/voltage-response.js";
import { type Complex, complex, conj, div, mul, scale, sub } from "../numerics/complex.js";
import { sum, tabulate } from "../numerics/vectors.js";
import { type CircuitValues, DynamicCircuit, GROUND, type Topology } from "./circuit.js";
import type { Unit } from "./devices/device.js";
import { type Device, devicesOf } from "./devices/kinds.js";
import { lineIndex } from "./lines.js";
import { type Departures, omegaOf, type Scenario, type System } from "./system.js";

/** A scenario with its power flow solved. Later solves leave it as it is. */
export interface OperatingPoint {
  readonly scenario: Scenario;
  readonly topology: Topology;
  /** The voltage of each of the network's buses, in p.u. */
  readonly voltages: readonly Complex[];
  /** For each device: its units online, what the scenario sets for it, and its power in p.u. of their rating. */
  readonly units: readonly number[];
  readonly inputs: readonly number[];
  readonly powers: readonly Complex[];
  /** What each farm delivers. */
  readonly farmMw: readonly number[];
  /** The loads of each node, as the admittance `loadG` − j`loadB` at its voltage. */
  readonly loadG: readonly number[];
  readonly loadB: readonly number[];
  readonly values: CircuitValues;
}

/** Why a scenario has no operating point. */
export type Failure = "splits" | "diverges";

/** Below this voltage a solution is the power flow's second one, at which no grid runs. */
const COLLAPSED_VM = 0.5;
/** The fraction of a bypassed capacitor's reactance that stays, as an inductance, since a branch needs some. */
const BYPASSED = 1e-4;
const ZERO = complex(0);

/** A load at the squared voltage `square`. Its constant-current part is at `at` in `zip`, and its impedance part two later. */
function loadAt(zip: ZipLoads | undefined, at: number, load: number, square: number): number {
  if (!zip) return load;
  const dependent = (i: number): number => zip.fixed[i] + zip.shares[i] * load;
  return load + (dependent(at) * (Math.sqrt(square) - 1) + dependent(at + 2) * (square - 1));
}

/** The steady states of one system. Each solve starts from the last, so similar scenarios in a row are quickest. */
export class SteadyState {
  readonly circuit: DynamicCircuit;
  readonly devices: readonly Device[];
  /** The index of each device's bus in the network, and its node in the circuit. */
  readonly deviceBuses: readonly number[];
  readonly deviceNodes: readonly number[];
  /** The index of the bus at each branch's from end. */
  private readonly fromBuses: readonly number[];
  private flow: PowerFlow;
  /** The plants that hold their bus voltage in `flow`. */
  private holders: readonly number[] = [];
  /** The network's own loads and generation. */
  readonly planned: Injections;
  /** The point at which `flow` stands. */
  private solved: OperatingPoint | undefined;
  private departures: Departures | undefined;
  private load = 1;
  private readonly zipLoads: ZipLoads | undefined;
  private topology: Topology = { out: new Set(), compensation: new Map() };

  constructor(readonly system: System) {
    const { network } = system;
    this.circuit = new DynamicCircuit(system);
    this.devices = devicesOf(system);
    this.deviceBuses = this.devices.map(({ bus }) => busIndex(network, bus));
    this.deviceNodes = this.deviceBuses.map((bus) => this.circuit.nodeOf[bus]);
    this.fromBuses = network.branches.map(({ from }) => busIndex(network, from));
    const stranded = this.devices[this.deviceNodes.indexOf(GROUND)];
    if (stranded) {
      throw new InputError(
        `No generator supplies bus ${stranded.bus}, where ${stranded.name} is.`,
        "Connect the bus, or choose another.",
      );
    }
    this.holders = this.holdersAt(system.normal.units ?? []);
    this.flow = this.newFlow();
    this.planned = injectionsOf(network);
    this.zipLoads = zipLoadsOf(network, this.planned);
  }

  /** The plants with a set point that are online. Only the first plant or generator at a node holds its voltage. */
  private holdersAt(units: readonly number[]): number[] {
    const { plants = [], farms, network } = this.system;
    const wanting = [...plants.keys()].filter((p) => plants[p].parameters.vm !== undefined && units[p] > 0);
    if (wanting.length === 0) return wanting;
    const sources = network.generators.filter((it) => isInService(it) && it.control !== "power");
    const held = new Set(sources.map(({ bus }) => this.circuit.nodeOf[busIndex(network, bus)]));
    return wanting.filter((p) => held.size < held.add(this.deviceNodes[farms.length + p]).size);
  }

  /** A power flow with all lines in, the stray capacitance, and a generator of reactive power for each holder. */
  private newFlow(): PowerFlow {
    const { network, plants = [], straySusceptance } = this.system;
    const bMvar = straySusceptance * network.baseMva;
    const stray = this.circuit.busOf.map((i) => ({ id: `stray ${i}`, bus: network.buses[i].id, gMw: 0, bMvar }));
    const holders = this.holders.map((p): Generator => {
      const { name, bus, parameters } = plants[p];
      return { id: `plant ${name}`, bus, control: "voltage", pMw: 0, maxMw: -Infinity, vm: parameters.vm };
    });
    this.topology = { out: new Set(), compensation: new Map() };
    this.departures = undefined;
    this.load = 1;
    const [shunts, generators] = [network.shunts.concat(stray), network.generators.concat(holders)];
    return new PowerFlow({ ...network, shunts, generators });
  }

  topologyOf({ linesOut, compensation }: Pick<Scenario, "linesOut" | "compensation">): Topology {
    const index = (name: string): number => lineIndex(this.system.network, name);
    return {
      out: new Set(linesOut.map(index)),
      compensation: new Map(Object.keys(compensation).map((name) => [index(name), compensation[name]])),
    };
  }

  /** Brings the power flow's branches to `next`, unless that splits the grid. */
  private switchTo(next: Topology): boolean {
    const before = this.topology;
    const changed = [...before.out, ...next.out, ...before.compensation.keys(), ...next.compensation.keys()].filter(
      (k) => before.out.has(k) !== next.out.has(k) || before.compensation.get(k) !== next.compensation.get(k),
    );
    if ([...next.out].some((k) => !before.out.has(k)) && this.circuit.splits(next)) return false;
    for (const k of new Set(changed)) {
      const branch = this.system.network.branches[k];
      const share = next.compensation.get(k);
      const capacitorOhm = share === undefined ? branch.capacitorOhm : share * branch.xOhm;
      // A branch of negative reactance is a capacitor, and a share of 0 bypasses it.
      const xOhm = share === 0 && branch.xOhm < 0 ? -BYPASSED * branch.xOhm : branch.xOhm;
      this.flow.setBranch(k, { ...branch, xOhm, capacitorOhm, inService: next.out.has(k) ? false : branch.inService });
    }
    this.topology = next;
    return true;
  }

  /** By node. Buses that a closed switch joins have one set point, so their departures add up. */
  private setPointShifts(departures: Departures | undefined): Map<number, number> {
    const { nodeOf } = this.circuit;
    const shifts = new Map<number, number>();
    departures?.vm.forEach((shift, i) => {
      if (shift) shifts.set(nodeOf[i], (shifts.get(nodeOf[i]) ?? 0) + shift);
    });
    return shifts;
  }

  /** Brings the power flow's loads, reactive generation and set points to `next`. */
  private depart(next: Departures | undefined, load: number): void {
    const { flow, planned, departures: before } = this;
    const { network } = this.system;
    if (next === before && load === this.load) return;
    for (const key of ["loadMw", "loadMvar", "generationMvar"] as const) {
      for (let i = 0; i < planned[key].length; i++)
        flow.injections[key][i] = load * planned[key][i] + (next?.[key][i] ?? 0);
    }
    const [shifts, earlier] = [this.setPointShifts(next), this.setPointShifts(before)];
    for (const { bus, control, vm = 1 } of network.generators.filter(isInService)) {
      const i = busIndex(network, bus);
      const node = this.circuit.nodeOf[i];
      if (control !== "power" && shifts.get(node) !== earlier.get(node))
        flow.setVoltage(i, vm + (shifts.get(node) ?? 0));
    }
    this.departures = next;
    this.load = load;
  }

  /** Solves the power flow. Every generator gives way in proportion to the farms and plants. */
  solve(scenario: Scenario): OperatingPoint | Failure {
    const { system, circuit, zipLoads, devices } = this;
    const { farms, plants = [], network, normal } = system;
    if (scenario.turbines.length !== farms.length || scenario.windMs.length !== farms.length) {
      throw new InputError(`The system has ${counted(farms.length, "farm")}.`, "Give turbines and wind for each.");
    }
    const { units: online = normal.units ?? [], pu = normal.pu ?? [] } = scenario;
    if (online.length !== plants.length || pu.length !== plants.length) {
      throw new InputError(`The system has ${counted(plants.length, "plant")}.`, "Give `units` and `pu` for each.");
    }
    this.solved = undefined;
    const holders = this.holdersAt(online);
    if (holders.join() !== this.holders.join()) {
      this.holders = holders;
      this.flow = this.newFlow();
    }
    const { flow } = this;
    const topology = this.topologyOf(scenario);
    if (!this.switchTo(topology)) return "splits";
    const units = scenario.turbines.concat(online);
    const inputs = scenario.windMs.concat(pu);
    const powers = inputs.map((input, d) => complex(devices[d].power(input)));
    const mw = powers.map(({ re }, d) => units[d] * devices[d].unitMva * re);
    const { generationMw, loadMw, loadMvar } = flow.injections;
    const { load: level = 1 } = scenario;
    this.depart(scenario.departures, level);
    const total = sum(this.planned.generationMw);
    const share = total > 0 ? Math.max(0, level - sum(mw) / total) : level;
    for (let i = 0; i < generationMw.length; i++) {
      generationMw[i] = share * this.planned.generationMw[i] + (scenario.departures?.generationMw[i] ?? 0);
    }
    for (let d = 0; d < mw.length; d++) generationMw[this.deviceBuses[d]] += mw[d];
    if (!flow.solve()) return "diverges";

    const phasors = flow.phasors();
    const voltages: Complex[] = [];
    const loadG = new Array<number>(circuit.size).fill(0);
    const loadB = loadG.slice();
    for (let i = 0; i < loadMw.length; i++) {
      voltages.push(complex(phasors[2 * i], phasors[2 * i + 1]));
      if (circuit.nodeOf[i] === GROUND) continue;
      const square = phasors[2 * i] ** 2 + phasors[2 * i + 1] ** 2;
      if (square < COLLAPSED_VM ** 2) return "diverges";
      loadG[circuit.nodeOf[i]] += loadAt(zipLoads, 4 * i, loadMw[i], square) / (square * network.baseMva);
      loadB[circuit.nodeOf[i]] += loadAt(zipLoads, 4 * i + 1, loadMvar[i], square) / (square * network.baseMva);
    }
    const outputs = holders.length > 0 || devices.length > mw.length ? flow.generators() : [];
    for (const [k, p] of holders.entries()) {
      const d = farms.length + p;
      powers[d] = complex(powers[d].re, outputs[network.generators.length + k].qMvar / (units[d] * devices[d].unitMva));
    }
    for (const { generator: k } of system.machines.models ?? []) {
      const [d, { bus, pMw }] = [powers.length, network.generators[k]];
      const beside = (): number => network.generators.filter((it) => it.bus === bus && isInService(it)).length;
      const departure = scenario.departures ? scenario.departures.generationMw[this.deviceBuses[d]] / beside() : 0;
      const power = complex(outputs[k].pMw - (1 - share) * pMw + departure, outputs[k].qMvar);
      powers.push(scale(power, 1 / devices[d].unitMva));
      inputs.push(powers[d].re);
      units.push(1);
    }
    const [values, farmMw] = [circuit.values(topology, loadG, loadB), mw.slice(0, farms.length)];
    this.solved = { scenario, topology, voltages, units, inputs, powers, farmMw, loadG, loadB, values };
    return this.solved;
  }

  /** See `PowerFlow.voltageResponse`. It serves until the next solve. */
  voltageResponse(point: OperatingPoint): VoltageResponse | undefined {
    if (point !== this.solved) this.solve(point.scenario);
    return this.solved && this.flow.voltageResponse();
  }

  /** One unit of device `d` in its steady state. */
  unit({ voltages, inputs, powers }: OperatingPoint, d: number): Unit {
    const u = voltages[this.deviceBuses[d]];
    return this.devices[d].start({ u, i: conj(div(powers[d], u)), omega0: omegaOf(this.system), input: inputs[d] });
  }

  /**
   * Each device's rating over the network's base, which turns one unit's current into the device's. `units` replaces
   * the units online of the first devices.
   */
  sizes(point: OperatingPoint, units = point.units): Float64Array {
    const { devices, system } = this;
    const online = (d: number): number => (d < units.length ? units[d] : point.units[d]);
    return tabulate(devices.length, (d) => (online(d) * devices[d].unitMva) / system.network.baseMva);
  }

  /** The admittance of element `k`, which is in service, at the nominal frequency. */
  seriesAdmittance({ values: { r, x, xc } }: OperatingPoint, k: number): Complex {
    const reactance = x[k] - xc[k] + (this.circuit.omittedX[k] ?? 0);
    const perSquare = 1 / (r[k] * r[k] + reactance * reactance);
    return complex(r[k] * perSquare, -reactance * perSquare);
  }

  /** The steady current through element `k`, between the ideal transformers at its ends. */
  seriesCurrent(point: OperatingPoint, k: number): Complex {
    if (point.values.x[k] === 0) return complex(0);
    const { from, to, fromWeight, toWeight } = this.circuit.elements[k];
    const u = from === GROUND ? ZERO : point.voltages[this.circuit.busOf[from]];
    const v = to === GROUND ? ZERO : point.voltages[this.circuit.busOf[to]];
    return mul(sub(mul(fromWeight, u), scale(v, toWeight)), this.seriesAdmittance(point, k));
  }

  /** The current that enters branch `k` at its from end, charging included, given the series current and that end's voltage. */
  enteringCurrent(k: number, series: Complex, voltage: Complex): Complex {
    const weight = this.circuit.elements[k].fromWeight;
    const shunt = this.circuit.fromShunts[k];
    return complex(
      weight.re * series.re + weight.im * series.im + (shunt.re * voltage.re - shunt.im * voltage.im),
      weight.re * series.im - weight.im * series.re + (shunt.re * voltage.im + shunt.im * voltage.re),
    );
  }

  /** The current that enters branch `k` at its from end, in p.u. An open branch carries none. */
  branchCurrent(point: OperatingPoint, k: number): Complex {
    if (point.values.x[k] === 0) return complex(0);
    return this.enteringCurrent(k, this.seriesCurrent(point, k), point.voltages[this.fromBuses[k]]);
  }
}
