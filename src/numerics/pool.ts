/** The numbers in one shared buffer. A longer vector than an eighth of this gets its own. */
const POOL_LENGTH = 16384;
let buffer = new ArrayBuffer(0);
let used = POOL_LENGTH;

/**
 * A new vector of zeros that shares its buffer with others, since a buffer costs more to allocate and collect than a
 * short vector does to fill. It keeps the whole buffer alive, so use it for temporary values that stay in this thread.
 */
export function pooledVector(length: number): Float64Array {
  if (length > POOL_LENGTH / 8) return new Float64Array(length);
  if (used + length > POOL_LENGTH) [buffer, used] = [new ArrayBuffer(8 * POOL_LENGTH), 0];
  used += length;
  return new Float64Array(buffer, 8 * (used - length), length);
}
