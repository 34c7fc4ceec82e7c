import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { abs, add, type Complex, complex, div, mul, sub } from "../../numerics/complex.js";
import { eigenvalues } from "../../numerics/eigenvalues.js";
import { sum } from "../../numerics/vectors.js";
import { type OperatingPoint, SteadyState } from "../operating-point.js";
import { StateEquations } from "../state-equations.js";
import { omegaOf, type System } from "../system.js";
import { Contour } from "./contour.js";
import { FarmAdmittance } from "./farm-admittance.js";
import { DAMPED_SIGMA, leastDampedFirst, type Mode, modeAt, rootOf } from "./mode.js";
import { nextRoot } from "./muller.js";
import { type Loading, NodalMatrix } from "./nodal-matrix.js";
import { RootFunction } from "./root-function.js";

/** The modes of the sub-synchronous band, least damped first: one for each capacitor, and any other that is poorly damped. */
export interface Modes {
  readonly modes: readonly Mode[];
  /** `full` when the root finder could not vouch for its answer, and all eigenvalues were computed instead. */
  readonly method: "fast" | "full";
}

/** What one farm has to do with a mode. */
export interface FarmShare {
  /** Its part of how far the mode moves when each farm in turn changes size by the same fraction. The shares add up to 1. */
  readonly share: number;
  /** The change of σ, in 1/s, for each 10% of its turbines shed, to first order. Below zero shedding helps. */
  readonly sigmaPerTenthShed: number;
}

/** Full eigenvalues take time as the cube of this: about half a minute. */
export const MAX_STATES = 2000;
/** The winds at which each turbine's own modes are first looked at, as shares of its rated wind. */
const SURVEY_WINDS = [0.5, 0.75, 0.9, 1.2];
const MAX_CACHED_MATRICES = 64;
/** Roots further left than this, in 1/s, are no resonance. */
const OVERDAMPED_SIGMA = -150;

/** Power flow and modes of one system, prepared for many scenarios. It keeps working arrays, so use one a thread. */
export class ModeSolver extends SteadyState {
  private readonly omega0: number;
  private readonly band: readonly [number, number];
  private readonly matrices = new Map<string, { matrix: NodalMatrix; spare: Float64Array[] }>();
  private readonly admittances: readonly FarmAdmittance[];
  private linearised: OperatingPoint | undefined;

  constructor(system: System) {
    super(system);
    this.omega0 = omegaOf(system);
    this.band = [2 * Math.PI * system.bandHz[0], 2 * Math.PI * system.bandHz[1]];
    this.admittances = system.farms.map(({ turbine }, f) => {
      const survey = SURVEY_WINDS.map((share) => this.unit(f, share * turbine.ratedWindMs, complex(1)));
      return new FarmAdmittance(survey, this.band);
    });
  }

  /** The circuit and the farms' admittances at `point`. They serve until another point is asked for. */
  loading(point: OperatingPoint, turbines = point.scenario.turbines): Loading {
    for (let f = 0; point !== this.linearised && f < turbines.length; f++) {
      const u = point.voltages[this.farmBuses[f]];
      this.admittances[f].set(this.unit(f, point.scenario.windMs[f], u), u);
    }
    this.linearised = point;
    return { values: point.values, farms: this.admittances, sizes: this.sizes(turbines) };
  }

  private matrixFor(point: OperatingPoint): { matrix: NodalMatrix; spare: Float64Array[] } {
    const capacitors = capacitorsOf(point);
    const key = capacitors.join();
    let cached = this.matrices.get(key);
    if (!cached) {
      if (this.matrices.size === MAX_CACHED_MATRICES) this.matrices.clear();
      cached = { matrix: new NodalMatrix(this.circuit, this.farmNodes, capacitors, this.omega0), spare: [] };
      this.matrices.set(key, cached);
    }
    return cached;
  }

  private inBand({ re, im }: Complex): boolean {
    return im >= this.band[0] && im <= this.band[1] && re > OVERDAMPED_SIGMA;
  }

  private asModes(roots: readonly Complex[]): Mode[] {
    return roots.map((root) => modeAt(root, this.system.gridHz)).sort(leastDampedFirst);
  }

  /** The modes by the root finder, or `undefined` when the winding number does not confirm that none is missing. */
  fastModes(point: OperatingPoint): Mode[] | undefined {
    const loading = this.loading(point);
    const poles = loading.farms.flatMap((farm, f) => (loading.sizes[f] > 0 ? farm.ringing(this.band) : []));
    if (poles.some(({ re }) => re >= DAMPED_SIGMA)) return undefined;
    const { matrix, spare } = this.matrixFor(point);
    const g = new RootFunction(matrix, loading, this.omega0);
    const contour = new Contour(g, this.band, poles, spare);
    const wanted = matrix.capacitors.length;
    const found: Complex[] = [];
    for (let tries = 0; found.length < wanted && tries < 2 * wanted; tries++) {
      const root = nextRoot(g);
      if (!root) break;
      g.deflate(root);
      if (this.inBand(root)) found.push(root);
    }
    for (let tries = 0; contour.missed() !== 0; tries++) {
      const root = tries < wanted ? (nextRoot(g, contour.suspect) ?? nextRoot(g)) : undefined;
      if (!root) return undefined;
      g.deflate(root);
      if (this.inBand(root)) found.push(root);
    }
    return this.asModes(found);
  }

  /** The modes of the band. None with σ above −0.5 /s is missed. */
  modes(point: OperatingPoint): Modes {
    const modes = this.fastModes(point);
    return modes ? { modes, method: "fast" } : { modes: this.inBandOf(point, this.allModes(point)), method: "full" };
  }

  /** The same for one case of many: `undefined`, not an error, where full eigenvalues are needed but out of reach. */
  tryModes(point: OperatingPoint): readonly Mode[] | undefined {
    const modes = this.fastModes(point);
    if (modes || new StateEquations(this, point).size > MAX_STATES) return modes;
    return this.inBandOf(point, this.allModes(point));
  }

  /**
   * A quick estimate, unchecked, of where the modes `near` move when `turbines` stay online at the voltages of `point`.
   * It is for ranking sheddings: confirm the chosen one with `solve` and `modes`. Calls on one point share its linearisation.
   * A mode whose σ is well above `clearOf` is found only roughly, and so sooner.
   */
  estimate(
    point: OperatingPoint,
    turbines: readonly number[],
    near: readonly Mode[],
    clearOf?: number,
  ): Mode[] | undefined {
    const g = new RootFunction(this.matrixFor(point).matrix, this.loading(point, turbines), this.omega0);
    for (const mode of near) {
      const root = nextRoot(g, rootOf(mode), clearOf);
      if (!root || !this.inBand(root)) return undefined;
      g.deflate(root);
    }
    return this.asModes(g.roots);
  }

  /** Every mode of the state matrix, least damped first, with each conjugate pair once. */
  allModes(point: OperatingPoint): Mode[] {
    const equations = new StateEquations(this, point);
    if (equations.size > MAX_STATES) {
      throw new InputError(
        `This scenario needs full eigenvalues, but has ${amount(equations.size)} states, and their limit is ${amount(MAX_STATES)}.`,
        "Reduce the network to the area around the farms and capacitors.",
      );
    }
    return this.asModes(eigenvalues(equations.matrix(), equations.size).filter(({ im }) => im >= 0));
  }

  /** What `modes` gives, picked from `allModes`. */
  inBandOf(point: OperatingPoint, all: readonly Mode[]): Mode[] {
    const wanted = capacitorsOf(point).length;
    return all.filter((mode) => this.inBand(rootOf(mode))).filter(({ sigma }, k) => k < wanted || sigma > DAMPED_SIGMA);
  }

  /** Each farm's share in a mode of `point`, from how the mode moves with the farm's size. */
  shares(point: OperatingPoint, mode: Mode): FarmShare[] {
    // Beside a root the determinant is in proportion to the distance from it, so its change tells the root's.
    const [beside, growth] = [complex(0.02), 1e-6];
    const { matrix } = this.matrixFor(point);
    const loading = this.loading(point);
    const s = add(rootOf(mode), beside);
    const before = matrix.eliminate(s, loading).slice(0, 2 * matrix.pivots.size);
    const moves = Array.from(loading.sizes, (size, f) => {
      const after = matrix.eliminate(s, { ...loading, sizes: loading.sizes.with(f, size * (1 + growth)) });
      let ratio = complex(1);
      for (let i = 0; i < before.length; i += 2) {
        ratio = mul(ratio, div(complex(after[i], after[i + 1]), complex(before[i], before[i + 1])));
      }
      return size === 0 ? complex(0) : mul(beside, sub(complex(1), ratio));
    });
    const total = sum(moves.map(abs));
    return moves.map((move) => ({
      share: total && abs(move) / total,
      sigmaPerTenthShed: (-0.1 * move.re) / growth || 0,
    }));
  }
}

/** The elements whose series capacitor is in service. */
export function capacitorsOf({ values: { xc } }: OperatingPoint): number[] {
  const capacitors: number[] = [];
  for (let k = 0; k < xc.length; k++) if (xc[k] > 0) capacitors.push(k);
  return capacitors;
}
