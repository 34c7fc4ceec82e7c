import PQueue from "p-queue";
import type { Context } from "./context.js";

/**
 * A context whose tasks leave one lane free until `foreground` ends, so that they fill idle workers without delaying a
 * chain of tasks that must run one after the other. With a single lane they wait.
 */
export function behind(context: Context, foreground: Promise<unknown>): Context {
  const spare = (context.lanes?.() ?? 1) - 1;
  const queue = new PQueue({ concurrency: Math.max(1, spare), autoStart: spare > 0 });
  foreground.then(
    () => {
      queue.concurrency = Infinity;
      queue.start();
    },
    // The study fails with the foreground's error, and needs none of these tasks.
    () => queue.pause(),
  );
  return { ...context, run: (task, input, onTick) => queue.add(() => context.run(task, input, onTick)) };
}
