import { vectorPool } from "./pool.js";

/**
 * The vector whose entry `i` is `valueAt(i)`, for code that allocates millions of short-lived ones. Short ones share a
 * buffer, since allocating one each costs more than filling it. No part of the buffer is reused.
 * Keep them out of results: a clone of one copies the whole buffer.
 */
export function scratch(length: number, valueAt: (i: number) => number): Float64Array {
  const values = scratchZeros(length);
  for (let i = 0; i < length; i++) values[i] = valueAt(i);
  return values;
}

/** The same, filled with zeros. */
export const scratchZeros = vectorPool(4096, 256);

/** The same, of integers. */
export function scratchIntegers(length: number): Int32Array {
  const { buffer, byteOffset } = scratchZeros(Math.ceil(length / 2));
  return new Int32Array(buffer, byteOffset, length);
}
