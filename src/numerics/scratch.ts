const SLAB_LENGTH = 4096;
const MAX_SHARED_LENGTH = 256;

let slab = new ArrayBuffer(0);
let used = SLAB_LENGTH;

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
export function scratchZeros(length: number): Float64Array {
  return length > MAX_SHARED_LENGTH ? new Float64Array(length) : allocate(length);
}

/** The same, of integers. */
export function scratchIntegers(length: number): Int32Array {
  const { buffer, byteOffset } = scratchZeros(Math.ceil(length / 2));
  return new Int32Array(buffer, byteOffset, length);
}

function allocate(length: number): Float64Array {
  if (used + length >= SLAB_LENGTH) {
    slab = new ArrayBuffer(Float64Array.BYTES_PER_ELEMENT * SLAB_LENGTH);
    used = 0;
  }
  const values = new Float64Array(slab, Float64Array.BYTES_PER_ELEMENT * used, length);
  used += length;
  return values;
}
