import code from "#wasm/grid/series";
import { kernelMemory, reserve } from "../numerics/kernel-memory.js";

const memory = kernelMemory(4);

const kernels = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } }).exports as {
  addScaled(total: number, values: number, bytes: number, factor: number): void;
  addConstant(total: number, bytes: number, constant: number): void;
  subtractRoom(total: number, q: number, bytes: number, shift: number, capacity: number): void;
  magnitudes(p: number, q: number, bytes: number, direction: number): void;
  peak(values: number, bytes: number, sign: number): number;
};

/** Two series of one length in the kernels' memory. Each takes `bytes`, and the first begins at 0. */
interface Registers {
  readonly result: Float32Array;
  readonly operand: Float32Array;
  readonly bytes: number;
}

let registers: Registers | undefined;

function registersFor(length: number): Registers {
  if (registers?.result.length === length) return registers;
  const bytes = 16 * Math.ceil(length / 4);
  reserve(memory, 2 * bytes);
  const [result, operand] = [0, bytes].map((at) => new Float32Array(memory.buffer, at, length));
  new Float32Array(memory.buffer, bytes, bytes / 4).fill(Number.NaN, length);
  registers = { result, operand, bytes };
  return registers;
}

/** A series with its factor. */
export type Scaled = readonly [factor: number, values: Float32Array];

/** A limit of `capacity`, or with a reactive flow `q` the MW that it leaves: √(capacity² − q²). */
export interface Room {
  readonly capacity: number;
  readonly q?: Float32Array;
}

/** Σ factor × values + `shift` − `room`, in each of `steps`. The next call here writes over the array that it returns. */
export function combine(steps: number, terms: readonly Scaled[], shift = 0, room?: Room): Float32Array {
  const { result, operand, bytes } = registersFor(steps);
  result.fill(0);
  for (const [factor, values] of terms) {
    if (factor === 0) continue;
    operand.set(values);
    kernels.addScaled(0, bytes, bytes, factor);
  }
  if (room?.q) {
    operand.set(room.q);
    kernels.subtractRoom(0, bytes, bytes, shift, room.capacity);
  } else if (room || shift !== 0) kernels.addConstant(0, bytes, shift - (room?.capacity ?? 0));
  return result;
}

/**
 * The length of (`p`, `q`) in each step, or `p` itself without `q`. Where a flow is against `direction`, it is minus the
 * MW. The next call here writes over the array that it returns.
 */
export function magnitudesOf(
  { p, q }: { readonly p: Float32Array; readonly q?: Float32Array },
  direction = 0,
): Float32Array {
  if (!q) return p;
  const { result, operand, bytes } = registersFor(p.length);
  result.set(p);
  operand.set(q);
  kernels.magnitudes(0, bytes, bytes, direction);
  return result;
}

/** The largest of `sign` × values. */
export function peakOf(values: Float32Array, sign = 1): number {
  const { operand, bytes } = registersFor(values.length);
  operand.set(values);
  return kernels.peak(bytes, bytes, sign);
}

/** The first step with the largest value. */
export function peakStepOf(values: Float32Array): number {
  return Math.max(0, values.indexOf(peakOf(values)));
}

const extremes = new WeakMap<Float32Array, readonly [number, number]>();

/** The least and the largest of a finished series. */
export function extremesOf(values: Float32Array): readonly [number, number] {
  const known = extremes.get(values) ?? [-peakOf(values, -1), peakOf(values)];
  extremes.set(values, known);
  return known;
}

export function stepsAbove(values: Float32Array, least: number): number[] {
  const steps: number[] = [];
  if (peakOf(values) > least) for (let t = 0; t < values.length; t++) if (values[t] > least) steps.push(t);
  return steps;
}
