import type { Context } from "../core/context.js";

/** What a task counts for, by its controller. A run under `rule` is 1. */
const WEIGHTS: Readonly<Record<string, number>> = { static: 0.2, mpc: 6, optimal: 2 };
/** The bar stays short of its end by this much, since more runs may follow. */
const LEAST_LEFT = 2;

/**
 * A context that reports all its tasks as one `stage`, in percent, for searches whose number of runs is not known in
 * advance. `usualRuns` is the expected work, in runs under `rule`.
 */
export function reportingRuns(context: Context, stage: string, usualRuns: number): Context {
  let [started, finished, shown] = [0, 0, 0];
  return {
    ...context,
    progress: (): void => {},
    async run(task, input, onTick) {
      const weight = WEIGHTS[(input as { controller?: string }).controller ?? ""] ?? 1;
      let counted = 0;
      const advance = (share: number): void => {
        const step = weight * Math.max(0, share - counted);
        // Each step takes its share of the work that is expected to be left, so that the count never goes back.
        shown += ((100 - shown) * step) / (Math.max(usualRuns, started + LEAST_LEFT) - finished);
        finished += step;
        counted = Math.max(counted, share);
        context.progress({ stage, done: shown, total: 100 });
      };
      started += weight;
      advance(0);
      const output = await context.run(task, input, (share) => {
        advance(share);
        onTick?.(share);
      });
      advance(1);
      return output;
    },
  };
}
