import { z } from "zod";
import type { Complex } from "../../numerics/complex.js";
import { pooledVector } from "../../numerics/pool.js";

// Devices are per unit on their own rating, in the dq frame that turns at ω₀, with q leading d.

/** The steady state in which a device starts. */
export interface Terminal {
  /** The bus voltage, and the current towards the grid. */
  readonly u: Complex;
  readonly i: Complex;
  readonly omega0: number;
  /** What the scenario sets for the device, such as a DFIG's wind speed or a plant's power. */
  readonly input: number;
}

/** One unit of a device, with its references set to hold a steady state. */
export interface Unit {
  readonly state: Float64Array;
  /** Writes into `out` the derivatives of `x` at the bus voltage `ud` + j`uq`, and then the current's d and q parts. */
  derivatives(x: Float64Array, ud: number, uq: number, out: Float64Array): void;
  /** The torque in each section of its shaft, from the state. */
  readonly torques?: readonly ((x: Float64Array) => number)[];
}

/** A quantity that follows the input between limits, such as a DFIG's rotor speed. */
export interface Schedule<P> {
  /** These parameters act only through the quantity, and scaling them all scales it alike. */
  readonly parameters: readonly string[];
  value(parameters: P, input: number): number;
}

/** A kind of device with the parameters `P`. */
export interface DeviceKind<P> {
  readonly title: string;
  /** A rotating machine: its shaft resonates with weak coupling, it bears overcurrent, and it has no gain to tune. */
  readonly isMachine?: boolean;
  /** It stands for a battery, so it may also draw power. */
  readonly charges?: boolean;
  /** The parameters that a study may set, with their illustrative defaults. */
  readonly schema: z.ZodObject;
  states(parameters: P): readonly string[];
  /** The active power that it delivers for an input. */
  power(parameters: P, input: number): number;
  /** Inputs that span its operating range. */
  inputs(parameters: P): readonly number[];
  /** The dq frequencies at which the model holds, if not at all of them. */
  rangeHz?(parameters: P, gridHz: number): [low: number, high: number];
  readonly schedule?: Schedule<P>;
  start(parameters: P, terminal: Terminal): Unit;
}

/** A state vector's names and offsets. Space vectors come first, each as its d and then its q part. */
export function stateLayout<Name extends string>(
  vectors: readonly Name[],
  scalars: readonly Name[],
): { names: string[]; at: Record<Name, number>; pack(values: Record<Name, Complex | number>): Float64Array } {
  const names = [...vectors.flatMap((name) => [`${name}.d`, `${name}.q`]), ...scalars];
  const offsets = [...vectors.map((name, k) => [name, 2 * k]), ...scalars.map((name) => [name, names.indexOf(name)])];
  const pack = (values: Record<Name, Complex | number>): Float64Array => {
    const x = pooledVector(names.length);
    let at = 0;
    for (const name of vectors) {
      x[at++] = (values[name] as Complex).re;
      x[at++] = (values[name] as Complex).im;
    }
    for (const name of scalars) x[at++] = values[name] as number;
    return x;
  };
  return { names, at: Object.fromEntries(offsets), pack };
}

export const positive = (value: number, meaning: string): z.ZodDefault<z.ZodNumber> =>
  z.number().min(1e-6).max(1e4).describe(meaning).default(value);
export const orZero = (value: number, meaning: string): z.ZodDefault<z.ZodNumber> =>
  z.number().min(0).max(1e6).describe(meaning).default(value);
