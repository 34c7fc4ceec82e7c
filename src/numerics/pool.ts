/**
 * Makes vectors of zeros that share buffers of `bufferLength` numbers, since a buffer costs more to allocate and collect
 * than a short vector does to fill. One that is longer than `longest` gets its own. No part of a buffer is reused.
 */
export function vectorPool(bufferLength: number, longest: number): (length: number) => Float64Array {
  let buffer = new ArrayBuffer(0);
  let used = bufferLength;
  return (length) => {
    if (length > longest) return new Float64Array(length);
    if (used + length >= bufferLength) [buffer, used] = [new ArrayBuffer(8 * bufferLength), 0];
    used += length;
    return new Float64Array(buffer, 8 * (used - length), length);
  };
}

/** A new vector of zeros. It keeps a large buffer alive, so use it for temporary values that stay in this thread. */
export const pooledVector = vectorPool(16_384, 2048);
