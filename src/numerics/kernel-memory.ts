export const PAGE_BYTES = 65_536;

/** A `WebAssembly.Memory`, in terms that compile without the DOM's types. */
export interface KernelMemory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

/**
 * A memory that few inputs outgrow, and that takes room only as it is used. Growing detaches a buffer, and from the first
 * such on V8 checks for that at every access to any typed array, which slows all loops over them by half or more.
 */
export function kernelMemory(megabytes = 16): KernelMemory {
  return new WebAssembly.Memory({ initial: (megabytes * 2 ** 20) / PAGE_BYTES });
}

/** Grows a kernel's memory to hold `bytes`. If it grows, earlier views of it are detached. */
export function reserve(memory: KernelMemory, bytes: number): void {
  const missing = bytes - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
}
