import type { Context, Task } from "../core/context.js";

/** The progress of a long run: `done` units of work, and either the state to resume from or the result. */
export type RunProgress<State, Result> = { readonly done: number } & (
  | { readonly state: State }
  | { readonly result: Result }
);

/** A task that advances a run by one chunk of work. Where it stops must not change the result. */
export type ResumableTask<Plan, State, Result> = Task<
  { readonly plan: Plan; readonly state?: State },
  RunProgress<State, Result>
>;

/**
 * Runs `plan` to completion in chunks, with a checkpoint after each. After an interruption, the same plan resumes from
 * its checkpoint. `onProgress` receives the units of work done since its last call: after each chunk and, if the run's
 * `total` is given and the task's ticks are shares of it, within one.
 */
export async function runResumable<Plan, State, Result>(
  context: Context,
  task: ResumableTask<Plan, State, Result>,
  plan: Plan,
  onProgress: (units: number) => void = (): void => {},
  total = 0,
): Promise<Result> {
  const checkpoint = context.checkpoint?.<RunProgress<State, Result>>({ task: task.name, plan });
  let progress = await checkpoint?.load();
  let reported = progress?.done ?? 0;
  const reach = (done: number): void => {
    if (done > reported) onProgress(done - reported);
    reported = Math.max(reported, done);
  };
  onProgress(reported);
  while (!progress || "state" in progress) {
    progress = await context.run(task, { plan, state: progress?.state }, (share) => reach(Math.round(share * total)));
    await checkpoint?.save(progress);
    reach(progress.done);
  }
  return progress.result;
}
