import code from "#wasm/sso/modes";
import { kernelMemory, reserve } from "../../numerics/kernel-memory.js";
import { MAX_TERMS } from "../../numerics/matrix-fraction.js";

// The kernels of `assembly` share one memory a thread. It starts with 64 bytes of their own, one block and one device's
// coefficients. The nodal matrix that was used last follows, and after it the space in which factors are compared.

export const BLOCK_BYTES = 64;
export const SPARE_BLOCK = BLOCK_BYTES;
export const SPARE_COEFFICIENTS = 2 * BLOCK_BYTES;
export const MATRIX_START = SPARE_COEFFICIENTS + BLOCK_BYTES * MAX_TERMS;

type Name = "eliminate" | "solve" | "compare" | `stamp${"Shunts" | "Grounded" | "Links" | "Device" | "Devices"}`;

const memory = kernelMemory();
export const kernels = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } })
  .exports as Record<Name, (...args: number[]) => number>;

/** The memory as numbers and as integers. Growth replaces both. */
export let heap = new Float64Array(memory.buffer);
export let integers = new Int32Array(memory.buffer);
/** Where the space for comparisons begins, counted in numbers. */
export let spare = MATRIX_START / 8;

/** Makes room for a matrix that ends at byte `end`, and for `count` numbers after it. */
export function claim(end: number, count: number): void {
  spare = end / 8;
  if (spare + count <= heap.length) return;
  reserve(memory, end + 8 * count);
  [heap, integers] = [new Float64Array(memory.buffer), new Int32Array(memory.buffer)];
}

/** Where a block keeps the parts of Y₊₊, Y₊₋, Y₋₊ and Y₋₋, counted in numbers. */
export const SEQUENCE_PLACES = [0, 2, 4, 6, 5, 7, 1, 3] as const;
