import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Context } from "../core/context.js";

/** The bytes in use below which no garbage is collected. The year of 1,000 buses alone takes 100 MB. */
const LARGE = 300e6;
/** Garbage is collected once they have grown by this many since the last time. */
const GROWTH = 60e6;

let collect: (() => void) | undefined;
let least = 0;

function bytesInUse(): number {
  const { arrayBuffers, heapUsed } = process.memoryUsage();
  return arrayBuffers + heapUsed;
}

/** V8's collector. The flag gives it to contexts that are made while it is set, so the host's own never see it. */
function collector(): () => void {
  if (globalThis.gc) return globalThis.gc;
  setFlagsFromString("--expose-gc");
  const gc = runInNewContext("gc") as () => void;
  setFlagsFromString("--no-expose-gc");
  return gc;
}

/**
 * Lets the event loop draw progress and see an abort. On a large network it also collects garbage: V8 paces that by its own
 * heap, and would leave several AC years of dead arrays outside it.
 */
export async function pause(context: Context, stage: string, done: number, total: number): Promise<void> {
  context.progress({ stage, done, total });
  const bytes = bytesInUse();
  least = Math.min(least, bytes);
  if (bytes > Math.max(LARGE, least + GROWTH)) {
    collect ??= collector();
    collect();
    least = bytesInUse();
  }
  await new Promise((resolve) => setImmediate(resolve));
  context.signal?.throwIfAborted();
}

const REPORT_EVERY_MS = 250;

/** Reports, now and then, the share that is done of one long piece of a stage. */
export function progressIn(context: Context, stage: string, done: number, total: number): (share: number) => void {
  let last = performance.now();
  return (share) => {
    if (performance.now() - last < REPORT_EVERY_MS) return;
    last = performance.now();
    context.progress({ stage, done: done + Math.min(1, share), total });
    context.signal?.throwIfAborted();
  };
}
