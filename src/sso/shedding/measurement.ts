import type { BusId } from "../../network/model.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { abs, arg, type Complex } from "../../numerics/complex.js";
import type { Random } from "../../numerics/random.js";
import { tabulate } from "../../numerics/vectors.js";
import type { OperatingPoint, SteadyState } from "../operating-point.js";
import type { System } from "../system.js";

/**
 * PMU frames, as columns with a number for each frame: `time_s`, `vm_<bus>`, `va_<bus>`, `im_<from>-<to>`,
 * `ia_<from>-<to>`, `turbines_<bus>` and `units_<bus>`, in p.u. and in degrees from any common reference. NaN or null is a gap.
 */
export type Measurement = Readonly<Record<string, ArrayLike<number | null>>>;

export const TIME = "time_s";
export const FRAMES = 24;
export const FRAMES_PER_SECOND = 240;
/** No instrument resolves less, in p.u. */
export const LEAST_NOISE_PU = 2e-4;

/** The two channels of a bus's voltage or a branch's current. */
export interface PhasorChannels {
  readonly magnitude: string;
  readonly angle: string;
  /** False where no instrument can stand, as at the star point within a transformer. */
  readonly isMetered: boolean;
  /** The bus whose PMU measures it. */
  readonly bus: BusId;
}

export interface Channels {
  /** The buses' voltages in the network's order, then the branches' currents. */
  readonly phasors: readonly PhasorChannels[];
  /** The turbines online at each farm, and the units at each plant. */
  readonly turbines: readonly string[];
  readonly units: readonly string[];
}

/** Each item's usual name, or its own where two would share one. */
function distinct(usual: readonly string[], own: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of usual) counts.set(name, (counts.get(name) ?? 0) + 1);
  return usual.map((name, k) => (counts.get(name) === 1 ? name : own[k]));
}

export function channelsOf({ network: { buses, branches }, farms, plants = [] }: System): Channels {
  const hidden = new Set(buses.filter(({ internal }) => internal).map(({ id }) => id));
  const lines = distinct(
    branches.map(({ from, to }) => `${from}-${to}`),
    branches.map(({ id }) => id),
  );
  const counts = (prefix: string, sites: readonly { name: string; bus: BusId }[]): string[] =>
    distinct(
      sites.map(({ bus }) => `${prefix}_${bus}`),
      sites.map(({ name }) => `${prefix}_${name}`),
    );
  return {
    phasors: [
      ...buses.map(({ id }) => ({ magnitude: `vm_${id}`, angle: `va_${id}`, isMetered: !hidden.has(id), bus: id })),
      ...lines.map((id, k) => ({
        magnitude: `im_${id}`,
        angle: `ia_${id}`,
        isMetered: !hidden.has(branches[k].from),
        bus: branches[k].from,
      })),
    ],
    turbines: counts("turbines", farms),
    units: counts("units", plants),
  };
}

/** Phasor `p` of an operating point, in the order of `Channels`. */
export function phasorOf(steady: SteadyState, point: OperatingPoint, p: number): Complex {
  return p < point.voltages.length ? point.voltages[p] : steady.branchCurrent(point, p - point.voltages.length);
}

export function phasorsOf(steady: SteadyState, point: OperatingPoint): Complex[] {
  return point.voltages.concat(steady.system.network.branches.map((_, k) => steady.branchCurrent(point, k)));
}

/** Frames of a steady operating point, with the study's noise times `noise`, from PMUs at `pmus` or at every bus. */
export function measure(
  steady: SteadyState,
  point: OperatingPoint,
  random: Random,
  noise = 1,
  pmus?: ReadonlySet<BusId>,
): Measurement {
  const { magnitude, angleDeg } = steady.system.shedding.noise;
  const channels = channelsOf(steady.system);
  const columns: Record<string, Float64Array> = { [TIME]: tabulate(FRAMES, (t) => t / FRAMES_PER_SECOND) };
  for (const [p, phasor] of phasorsOf(steady, point).entries()) {
    const names = channels.phasors[p];
    if (!names.isMetered || pmus?.has(names.bus) === false) continue;
    const [size, angle] = [abs(phasor), arg(phasor) / RADIANS_PER_DEGREE];
    columns[names.magnitude] = tabulate(FRAMES, () => size * (1 + noise * magnitude * random.normal()));
    columns[names.angle] = tabulate(FRAMES, () => size && angle + noise * angleDeg * random.normal());
  }
  for (const [d, name] of [...channels.turbines, ...channels.units].entries())
    columns[name] = tabulate(FRAMES, () => point.units[d]);
  return columns;
}
