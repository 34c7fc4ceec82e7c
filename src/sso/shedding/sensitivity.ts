import { abs, add, type Complex, complex, conj, div, mul } from "../../numerics/complex.js";
import { dot } from "../../numerics/least-squares.js";
import { maximum, sum } from "../../numerics/vectors.js";
import { DeviceAdmittance } from "../modes/admittance.js";
import { admittanceSensitivity, entryOf, type ModeShape, sigmaChange } from "../modes/mode-shape.js";
import type { ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { omegaOf } from "../system.js";

// First-order sensitivities of a mode's σ to the parameters of farms and plants, and to the errors of state estimation.

/** The standard errors of an estimated state. */
export interface StateErrors {
  /** Of each farm's wind and each plant's power, signed so that the input plus its error is valid. */
  readonly inputs: readonly number[];
  /** By branch, of its series capacitor's reactance, as a fraction of it. */
  readonly capacitors: ReadonlyMap<number, number>;
}

export const NO_ERRORS: StateErrors = { inputs: [], capacitors: new Map() };

/** In 1/s. */
export interface Uncertainty {
  /**
   * The rise of σ that a `parameterSpread` of 1 would allow for. It is the root sum of squares of what each parameter
   * does at the end of the spread, so it covers any one of them there, but not several together.
   */
  readonly perSpread: number;
  /** The largest effect of one parameter that is common to the farms, as a share of `perSpread`. */
  readonly dominance: number;
  /** An upper bound on the standard error of σ from state estimation. */
  readonly standardError: number;
  /** The farms and plants that take part in the mode, the largest part first. */
  readonly devices: readonly number[];
}

/** Ratings and set points are taken as the study states them. Limits do not act on a small signal. */
const EXACT = new Set(["ratedMw", "powerFactor", "ratedWindMs", "vm", "Imax", "Vrmax"]);
/** The relative step of the finite differences. */
const STEP = 0.01;
/** A device with a smaller share of the largest participation is left out. */
const NEGLIGIBLE = 0.01;
/** So is a parameter that does less than this share of what the strongest does, at frequencies within this fraction. */
const MINOR = 0.1;
const SAME_BAND = 0.12;

/** The parameters of a device's `Schedule` are varied together, under this name. */
const SCHEDULE = "schedule";

/** One unit's admittance with each of its uncertain quantities changed in turn. */
interface Variants {
  readonly names: readonly string[];
  readonly changed: readonly object[];
  /** The unit as modelled, with its input changed, and with each parameter of `names` changed. */
  readonly admittances: readonly DeviceAdmittance[];
  /** For each of them, the `Sensitivity` at whose operating point it stands. */
  readonly owners: (Sensitivity | undefined)[];
}

/** The changes of σ with one parameter, over the devices: their sums as it rises and as it falls, and the squares of the worse. */
type Totals = Record<"up" | "down" | "squares", number>;

/** The relative change of a scheduled quantity with one parameter at each end of the spread, over that spread. */
interface Secant {
  readonly name: string;
  readonly up: number;
  readonly down: number;
}

/** Assignment keeps the hidden class of the parameters, and so the device's compiled code. */
function scaled(parameters: object, names: readonly string[], factor: number): object {
  const copy = { ...parameters } as Record<string, number>;
  for (const name of names) copy[name] *= factor;
  return copy;
}

const pools = new WeakMap<ModeSolver, Variants[]>();

/** The sensitivities around one operating point. They also serve after an order, which changes the voltages little. */
export class Sensitivity {
  private readonly pool: Variants[];
  /** By kind of device and mode, the parameters that do not matter, as found on the device with the largest participation. */
  private readonly minor: { kind: string; omega: number; names: ReadonlySet<string> }[] = [];
  private readonly secants: (readonly Secant[])[] = [];

  constructor(
    private readonly solver: ModeSolver,
    private readonly point: OperatingPoint,
    private readonly errors: StateErrors,
    /** Without them, `perSpread` is 0, and much quicker to find. */
    private readonly withParameters: boolean,
  ) {
    this.pool = pools.get(solver) ?? [];
    pools.set(solver, this.pool);
  }

  private variants(d: number): Variants {
    if (this.pool[d]) return this.pool[d];
    const { kind, states, schedule } = this.solver.devices[d];
    const parameters = this.solver.devices[d].parameters as Record<string, number>;
    const isVaried = (name: string): boolean =>
      kind !== "table" && parameters[name] > 0 && !EXACT.has(name) && !schedule?.parameters.includes(name);
    const names = Object.keys(parameters).filter(isVaried);
    const changed = names.map((name) => scaled(parameters, [name], 1 + STEP));
    if (schedule) {
      names.push(SCHEDULE);
      changed.push(scaled(parameters, schedule.parameters, 1 + STEP));
    }
    const admittances = Array.from({ length: names.length + 2 }, () => new DeviceAdmittance(states.length));
    this.pool[d] = { names, changed, admittances, owners: [] };
    return this.pool[d];
  }

  /** Variant `k` of device `d`'s admittance, at `s`. */
  private admittance(d: number, k: number, s: Complex): Float64Array {
    const { solver, point } = this;
    const { changed, admittances, owners } = this.variants(d);
    if (owners[k] !== this) {
      const [device, u] = [solver.devices[d], point.voltages[solver.deviceBuses[d]]];
      const input = point.inputs[d] + (k === 1 ? (this.errors.inputs[d] ?? 0) : 0);
      const i = conj(div(complex(device.power(input), point.powers[d].im), u));
      admittances[k].set(
        device.start({ u, i, omega0: omegaOf(solver.system), input }, k > 1 ? changed[k - 2] : undefined),
        u,
      );
      owners[k] = this;
    }
    admittances[k].evaluate(s);
    return admittances[k].sequences;
  }

  /**
   * A derivative would not do for these parameters: a limit that does not bind in the model may bind within the spread,
   * and one that binds hides the others.
   */
  private secantsOf(d: number): readonly Secant[] {
    const { schedule, parameters } = this.solver.devices[d];
    if (!schedule || this.secants[d]) return this.secants[d] ?? [];
    const spread = Math.max(STEP, this.solver.system.shedding.parameterSpread);
    const valueWith = (name: string, factor: number): number =>
      schedule.value(scaled(parameters, [name], factor), this.point.inputs[d]);
    this.secants[d] = schedule.parameters.map((name) => {
      const [up, down] = [1 + spread, 1 - spread].map((it) => (valueWith(name, it) / valueWith(name, 1) - 1) / spread);
      return { name, up, down };
    });
    return this.secants[d];
  }

  /** For a mode of `point` with the devices' `sizes`. An error in a parameter may be common to the farms, or each one's own. */
  of(shape: ModeShape, point: OperatingPoint, sizes: Float64Array, withParameters = this.withParameters): Uncertainty {
    const { deviceNodes, devices, system } = this.solver;
    const { root } = shape;
    const count = system.farms.length + (system.plants?.length ?? 0);
    const sensitivities = deviceNodes.slice(0, count).map((node) => admittanceSensitivity(shape, node));
    const weights = sensitivities.map((it, d) => sizes[d] * Math.sqrt(dot(it, it)));
    const least = NEGLIGIBLE * maximum(weights);
    const byParameter = new Map<string, Totals>();
    const include = (name: string, up: number, down = -up): void => {
      const total = byParameter.get(name) ?? { up: 0, down: 0, squares: 0 };
      total.up += up;
      total.down += down;
      total.squares += Math.max(0, up, down) ** 2;
      byParameter.set(name, total);
    };
    let standardError = this.capacitorError(shape, point);
    const involved = [...weights.keys()].filter((it) => weights[it] > least).sort((a, b) => weights[b] - weights[a]);
    for (const d of involved) {
      const effect = (k: number): number => sizes[d] * sigmaChange(sensitivities[d], this.admittance(d, k, root));
      const base = effect(0);
      standardError += Math.abs(effect(1) - base);
      if (!withParameters) continue;
      const [{ kind }, { names }] = [devices[d], this.variants(d)];
      if (kind === "table") {
        // A vendor's table has no parameters, so its conductances and its susceptances stand for them.
        const conductances = this.admittance(d, 0, root).map((part, i) => (i % 2 === 0 ? sizes[d] * part : 0));
        include("conductance", sigmaChange(sensitivities[d], conductances));
        include("susceptance", base - sigmaChange(sensitivities[d], conductances));
        continue;
      }
      const minor = this.minor.find((it) => it.kind === kind && Math.abs(it.omega - root.im) < SAME_BAND * root.im);
      const changes = names.map((name, k) => (minor?.names.has(name) ? 0 : (effect(2 + k) - base) / STEP));
      for (let k = 0; k < names.length; k++) {
        if (names[k] === SCHEDULE)
          for (const { name, up, down } of this.secantsOf(d)) include(name, up * changes[k], down * changes[k]);
        else if (changes[k]) include(names[k], changes[k]);
      }
      if (minor) continue;
      const floor = MINOR * maximum(changes.map(Math.abs));
      const dropped = new Set(names.filter((name, k) => name !== SCHEDULE && !(Math.abs(changes[k]) >= floor)));
      this.minor.push({ kind, omega: root.im, names: dropped });
    }
    const totals = [...byParameter.values()];
    const common = totals.map(({ up, down }) => Math.max(0, up, down));
    const perSpread = Math.sqrt(sum(totals.map(({ squares }, k) => Math.max(common[k] ** 2, squares))));
    return { perSpread, dominance: perSpread && maximum(common) / perSpread, standardError, devices: involved };
  }

  /** A capacitor's admittance is q/xc in each sequence. */
  private capacitorError({ root, left, right, capacitors }: ModeShape, { values }: OperatingPoint): number {
    const { circuit, system } = this.solver;
    const omega0 = omegaOf(system);
    let total = 0;
    for (const [c, k] of capacitors.entries()) {
      const [plus, minus] = [0, 1].map((sequence) =>
        mul(
          mul(entryOf(left, circuit.size + c, sequence), entryOf(right, circuit.size + c, sequence)),
          complex(root.re / omega0, root.im / omega0 + 1 - 2 * sequence),
        ),
      );
      total += (Math.abs(add(plus, minus).re) * (this.errors.capacitors.get(k) ?? 0)) / values.xc[k];
    }
    return total;
  }
}

/** How far a mode moves, to first order and in 1/s, if all of a device is shed. */
export function participationIn(solver: ModeSolver, point: OperatingPoint, shape: ModeShape): number[] {
  const { admittances, sizes } = solver.loading(point);
  return solver.deviceNodes.map((node, d) => {
    if (sizes[d] === 0) return 0;
    admittances[d].evaluate(shape.root);
    const [moves, y] = [admittanceSensitivity(shape, node), admittances[d].sequences];
    const entries = [0, 2, 4, 6].map((i) => mul(complex(moves[i], moves[i + 1]), complex(y[i], y[i + 1])));
    return sizes[d] * abs(entries.reduce(add));
  });
}
