import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { type Complex, complex, conj, div } from "../../numerics/complex.js";
import { eigenvalues } from "../../numerics/eigenvalues.js";
import { minimum } from "../../numerics/vectors.js";
import { withinTables } from "../coverage.js";
import { type OperatingPoint, SteadyState } from "../operating-point.js";
import { StateEquations } from "../state-equations.js";
import { omegaOf, type System } from "../system.js";
import { DeviceAdmittance, type Survey } from "./admittance.js";
import { Characteristic } from "./characteristic.js";
import { stations } from "./contour.js";
import { InterpolatedUnit } from "./interpolated-units.js";
import {
  DAMPED_SIGMA,
  GROWING_SIGMA,
  grows,
  LOWEST_HZ,
  leastDampedFirst,
  type Mode,
  modeAt,
  OVERDAMPED_SIGMA,
  rootOf,
} from "./mode.js";
import { type ModeShape, modeShape } from "./mode-shape.js";
import { rootNear } from "./muller.js";
import { type Loading, NodalMatrix } from "./nodal-matrix.js";
import { type DeviceShare, participations, sizeShares } from "./participation.js";
import { RootSearch } from "./search.js";

/** Least damped first: every mode that grows, every poorly damped one of the band, and some that are better damped. */
export interface Modes {
  readonly modes: readonly Mode[];
  /** `full` when the root finder could not confirm its answer, and all eigenvalues were computed instead. */
  readonly method: "fast" | "full";
}

/** Full eigenvalues take time as the cube of this: about half a minute. */
export const MAX_STATES = 2000;
const MAX_CACHED_MATRICES = 64;
/** Above this frequency, in Hz, no averaged converter model holds, and only full eigenvalues look for growth. */
const HIGHEST_HZ = 5000;
/**
 * The contour passes jω₀ at this distance or more, in 1/s, since lossless branches have their poles there. Their
 * admittance 1/(q·x) would drown the capacitors' q·b in rounding error unless q²·x stays above the second value.
 */
const LEAST_INDENT = 1e-3;
const ROUNDING = 4e-15;
/** A device's poles left of this, in 1/s, are too far from any contour to matter. */
const DISTANT_SIGMA = -60;
/** The bus voltages and reactive powers, in p.u., at which a device is surveyed. */
const SURVEYED = [
  [0.95, 0.3],
  [1.05, -0.3],
];

/** Power flow and modes of one system, prepared for many scenarios. It keeps working arrays, so use one a thread. */
export class ModeSolver extends SteadyState {
  private readonly omega0: number;
  /** The angular frequencies between which poorly damped modes are sought. A narrower `bandHz` only lists fewer. */
  private readonly band: readonly [number, number];
  private readonly matrices = new Map<string, { matrix: NodalMatrix; pool: Float64Array[] }>();
  private readonly paths = new Map<string, readonly Complex[]>();
  readonly admittances: readonly DeviceAdmittance[];
  private readonly surveys: readonly Survey[];

  private readonly interpolated: readonly (InterpolatedUnit | undefined)[];

  /** With `repeatsInputs`, most cases share a few winds and powers, so the units' admittances are worth interpolating. */
  constructor(system: System, { repeatsInputs = false } = {}) {
    super(system);
    const omega0 = omegaOf(system);
    this.omega0 = omega0;
    this.band = [2 * Math.PI * LOWEST_HZ, 2 * Math.PI * Math.max(system.bandHz[1], system.gridHz - 2)];
    this.admittances = this.devices.map(({ states }) => new DeviceAdmittance(states.length));
    const surveys = new Map<string, Survey>();
    const keys = this.devices.map(({ kind, parameters }) => kind + JSON.stringify(parameters));
    this.surveys = this.devices.map((device, d) => {
      const key = keys[d];
      const cases = (): Parameters<DeviceAdmittance["survey"]>[0] =>
        device.inputs.flatMap((input) =>
          SURVEYED.map(([vm, q]) => {
            const [u, power] = [complex(vm), complex(device.power(input), d < system.farms.length ? 0 : q)];
            return { u, unit: device.start({ u, i: conj(div(power, u)), omega0, input }) };
          }),
        );
      const survey = surveys.get(key) ?? this.admittances[d].survey(cases(), this.band, this.limitOf(d));
      surveys.set(key, survey);
      return survey;
    });
    const units = new Map<string, InterpolatedUnit>();
    this.interpolated = this.devices.map((device, d) => {
      // A unit that rings needs its poles in every case, and so its linearisation.
      if (!repeatsInputs || device.isMachine || this.surveys[d].rings) return undefined;
      if (!units.has(keys[d])) units.set(keys[d], new InterpolatedUnit(device, omega0));
      return units.get(keys[d]);
    });
  }

  private limitOf(d: number): number {
    return 2 * Math.PI * Math.min(HIGHEST_HZ, this.devices[d].rangeHz[1]);
  }

  /**
   * The circuit and the devices' admittances at `point`. They serve until another point is asked for. `units` replaces
   * the units online of the first devices.
   */
  loading(point: OperatingPoint, units = point.units): Loading {
    const sizes = this.sizes(point, units);
    for (let d = 0; d < sizes.length; d++) {
      if (sizes[d] === 0 || this.admittances[d].recall(point)) continue;
      const [admittance, u] = [this.admittances[d], point.voltages[this.deviceBuses[d]]];
      if (point.powers[d].im === 0 && this.interpolated[d]?.write(admittance.fraction, point.inputs[d], u))
        admittance.adopt(() => ({ unit: this.unit(point, d), u }), point);
      else admittance.set(this.unit(point, d), u, point);
    }
    return { values: point.values, admittances: this.admittances, sizes };
  }

  private matrixFor(point: OperatingPoint): { matrix: NodalMatrix; pool: Float64Array[] } {
    const capacitors = capacitorsOf(point);
    const key = capacitors.join();
    let cached = this.matrices.get(key);
    if (!cached) {
      if (this.matrices.size === MAX_CACHED_MATRICES) this.matrices.clear();
      const matrix = new NodalMatrix(this.circuit, this.deviceNodes, capacitors, this.omega0);
      // Outages of one network need about as many samples, of nearly the same size, so they could only fill the memory.
      for (const other of this.matrices.values()) if (other.pool.length > 64) other.pool.length = 0;
      cached = { matrix, pool: [] };
      this.matrices.set(key, cached);
    }
    return cached;
  }

  /** The characteristic function, with the poles of the devices that have lightly damped ones, or of all. */
  private characteristic(point: OperatingPoint, units = point.units, allPoles = false): Characteristic {
    const loading = this.loading(point, units);
    const poles: Complex[] = [];
    for (const [d, admittance] of this.admittances.entries()) {
      if (loading.sizes[d] === 0 || !(allPoles || this.surveys[d].rings || !admittance.isDamped())) continue;
      poles.push(...admittance.poles().filter(({ re }) => re > DISTANT_SIGMA));
    }
    const { matrix, pool } = this.matrixFor(point);
    return new Characteristic(matrix, loading, poles, pool);
  }

  /**
   * The upper half of the contour. It follows σ = `left` through the band and the imaginary axis outside it. The network
   * is passive, so it can end where every device is passive too. Failing that, it closes round a square.
   */
  private path({ loading: { sizes, values }, poles }: Characteristic, left: number): readonly Complex[] {
    const { omega0, band } = this;
    const [low, high] = band;
    let [top, limit] = [high, high];
    const online = [...sizes.keys()].filter((d) => sizes[d] !== 0);
    for (const d of online) top = Math.max(top, this.surveys[d].activeOmega);
    for (const d of online) limit = Math.max(limit, this.limitOf(d));
    for (const { re, im } of poles) if (re > GROWING_SIGMA) top = Math.max(top, 2 * Math.hypot(re, im));
    const isActive = (d: number): boolean => !this.admittances[d].isPassive(complex(GROWING_SIGMA, top));
    while (online.some((d) => top < this.limitOf(d) && isActive(d))) top = Math.min(limit, 1.5 * top);
    if (top > high) top = Math.max(top, 1.05 * omega0);
    const isOpen = !online.some((d) => top >= this.limitOf(d) && isActive(d));
    const leastX = top > high ? minimum(values.x.filter(Boolean)) : Infinity;
    const indent = Math.max(LEAST_INDENT, omega0 * Math.sqrt(ROUNDING / leastX));
    const key = top > high || !isOpen || left !== DAMPED_SIGMA ? `${left} ${top} ${isOpen} ${indent}` : "";
    let path = this.paths.get(key);
    if (path) return path;
    const onAxis = (omega: number): Complex => complex(GROWING_SIGMA, omega);
    const corners = [onAxis(0), complex(DAMPED_SIGMA, low)];
    if (left < DAMPED_SIGMA) corners.push(complex(left, low));
    corners.push(complex(left, high), onAxis(high));
    if (top > high)
      corners.push(onAxis(omega0 - indent), complex(indent, omega0), onAxis(omega0 + indent), onAxis(top));
    if (!isOpen) corners.push(complex(top, top), complex(top));
    path = stations(corners, omega0);
    if (this.paths.size < MAX_CACHED_MATRICES) this.paths.set(key, path);
    return path;
  }

  private inBand({ re, im }: Complex): boolean {
    return im >= this.band[0] && im <= this.band[1] && re > OVERDAMPED_SIGMA;
  }

  private asModes(roots: readonly Complex[]): Mode[] {
    return roots.map((root) => modeAt(root, this.system.gridHz)).sort(leastDampedFirst);
  }

  /**
   * By the root finder: the growing modes, and those of the band with σ above `floor`, and perhaps more. It gives
   * `undefined` unless winding numbers confirm that there are no others.
   */
  fastModes(point: OperatingPoint, floor = DAMPED_SIGMA): Mode[] | undefined {
    const isDeep = floor < DAMPED_SIGMA;
    const f = this.characteristic(point, point.units, isDeep);
    const search = new RootSearch(f, this.band);
    if (!search.complete(this.path(f, DAMPED_SIGMA), DAMPED_SIGMA)) return undefined;
    if (isDeep && !search.complete(this.path(f, floor), floor)) return undefined;
    const hasLeast = f.roots.some((it) => this.inBand(it) && (f.matrix.trailing > 0 || it.re > floor));
    if (!hasLeast) search.findNearest();
    return this.asModes(f.roots).filter((mode) => grows(mode) || this.inBand(rootOf(mode)));
  }

  /** No mode of the band with σ above −0.5 /s is missed. It throws where the verdict would come from beyond a table. */
  modes(point: OperatingPoint): Modes {
    const fast = this.fastModes(point);
    const modes = this.listed(point, fast ?? this.select(point, this.allModes(point)));
    return { modes, method: fast ? "fast" : "full" };
  }

  /** The same for one case of many: `undefined`, not an error, where there is no verdict. */
  tryModes(point: OperatingPoint): readonly Mode[] | undefined {
    try {
      return this.modes(point).modes;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  /** Of the modes found, those that grow or lie in the study's band, and that the vendors' tables cover. */
  listed(point: OperatingPoint, found: readonly Mode[]): Mode[] {
    const [low, high] = this.system.bandHz;
    const wanted = found.filter((mode) => grows(mode) || (mode.fDqHz >= low && mode.fDqHz <= high));
    const tables = this.devices.filter(({ rangeHz }, d) => rangeHz[1] < Infinity && point.units[d] > 0);
    return withinTables(this.system, tables, wanted);
  }

  /**
   * A quick estimate, unchecked, of where the modes `near` move when `units` stay online at the voltages of `point`.
   * It is for ranking sheddings: confirm the chosen one with `solve` and `modes`. Calls on one point share its linearisation.
   */
  estimate(point: OperatingPoint, units: readonly number[], near: readonly Mode[]): Mode[] | undefined {
    const f = this.characteristic(point, units);
    for (const mode of near) {
      const root = rootNear(f, rootOf(mode), f.poles.length > 0 ? 0.01 : 0.3);
      if (!root || !this.inBand(root)) return undefined;
      f.deflate(root);
    }
    return this.asModes(f.roots);
  }

  /** Every mode of the state matrix, least damped first, with each conjugate pair once. */
  allModes(point: OperatingPoint): Mode[] {
    const equations = new StateEquations(this, point);
    if (equations.size > MAX_STATES) {
      throw new InputError(
        `This scenario needs full eigenvalues, but has ${amount(equations.size)} states, and their limit is ${amount(MAX_STATES)}.`,
        "Reduce the network to the area around the plants and capacitors.",
      );
    }
    return this.asModes(eigenvalues(equations.matrix(), equations.size).filter(({ im }) => im >= 0));
  }

  /** From `allModes`: those that grow, those of the band above `floor`, and a series resonance for each capacitor. */
  select(point: OperatingPoint, all: readonly Mode[], floor = DAMPED_SIGMA): Mode[] {
    const inBand = new Set(all.filter((mode) => this.inBand(rootOf(mode))));
    // Series resonances lie above a sixth of the grid's frequency in dq. Slower modes belong to the controls.
    const resonances = [...inBand].filter(({ fDqHz }) => fDqHz >= this.system.gridHz / 6);
    const wanted = new Set(resonances.slice(0, capacitorsOf(point).length));
    return all.filter((mode) => wanted.has(mode) || grows(mode) || (mode.sigma > floor && inBand.has(mode)));
  }

  /** Each device's share in a mode of `point`, from how the mode moves with the device's size. */
  shares(point: OperatingPoint, mode: Mode): DeviceShare[] {
    return sizeShares(this.matrixFor(point).matrix, this.loading(point), rootOf(mode));
  }

  /** The nodal matrix of the network at `point`, to be built with `loading`. */
  matrixOf(point: OperatingPoint): NodalMatrix {
    return this.matrixFor(point).matrix;
  }

  /** The voltages of a mode of `point`, and its adjoint, which gives its sensitivities. */
  shape(point: OperatingPoint, mode: Mode, units = point.units): ModeShape {
    return modeShape(this.matrixFor(point).matrix, this.loading(point, units), rootOf(mode));
  }

  /** Each device's participation in a mode of `point`. What is left of 1 is the network's. */
  participation(point: OperatingPoint, mode: Mode, units = point.units): number[] {
    const loading = this.loading(point, units);
    const poles = this.admittances.map((it, d) => (loading.sizes[d] === 0 ? [] : it.poles()));
    return participations(this.matrixFor(point).matrix, loading, poles, rootOf(mode));
  }
}

/** The elements whose series capacitor is in service. */
export function capacitorsOf({ values: { xc } }: OperatingPoint): number[] {
  const capacitors: number[] = [];
  for (let k = 0; k < xc.length; k++) if (xc[k] > 0) capacitors.push(k);
  return capacitors;
}
