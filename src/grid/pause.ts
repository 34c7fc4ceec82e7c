import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Context } from "../core/context.js";

/** The bytes in arrays from which garbage is collected at each pause. The year of 1,000 buses alone takes 100 MB. */
const LARGE = 250e6;

let collect: (() => void) | undefined;

/**
 * Lets the event loop draw progress and see an abort. On a large network it also collects garbage: V8 paces that by its own
 * heap, and would leave several AC years of dead arrays outside it.
 */
export async function pause(context: Context, stage: string, done: number, total: number): Promise<void> {
  context.progress({ stage, done, total });
  if (process.memoryUsage().arrayBuffers > LARGE) {
    setFlagsFromString("--expose-gc");
    collect ??= runInNewContext("gc") as () => void;
    collect();
  }
  await new Promise((resolve) => setImmediate(resolve));
  context.signal?.throwIfAborted();
}
