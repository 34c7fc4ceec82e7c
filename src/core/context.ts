/** How far a study has come in one stage of its work. */
export interface Progress {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

/** A long task awaits this now and then with the share that it has done. It rejects once the work is aborted. */
export type Tick = (share: number) => Promise<void>;

export const noTick: Tick = async () => {};

/** The tick of a part of a task that runs from the share `from` of the whole to the share `to`. */
export function partOf(tick: Tick, from: number, to: number): Tick {
  return (share) => tick(from + share * (to - from));
}

/**
 * A unit of parallel work: a named function from input to output, both of which survive `structuredClone`.
 * A task never starts another, so a pool cannot deadlock. List it in `commands/tasks.ts` so that workers can find it.
 */
export interface Task<Input, Output> {
  readonly name: string;
  run(input: Input, tick?: Tick): Output | Promise<Output>;
}

/** A place for the latest state of one long piece of work. The value must survive `structuredClone`. */
export interface Checkpoint<T> {
  load(): Promise<T | undefined>;
  save(value: T): Promise<void>;
}

/** All that a study may use of the world around it. */
export interface Context {
  /** Seeds every random draw of the study. */
  readonly seed: number;
  readonly signal?: AbortSignal;
  progress(progress: Progress): void;
  /** The checkpoint of the work that `identity` (plain data and typed arrays) describes in full, if any are kept. */
  checkpoint?<T>(identity: unknown): Checkpoint<T>;
  /** How many tasks can run at once, when they run elsewhere. It may steer scheduling, never a result. */
  lanes?(): number;
  /** Runs a task, on this thread or in a worker: the study cannot tell. `onTick` may hear how far it has come. */
  run<Input, Output>(task: Task<Input, Output>, input: Input, onTick?: (share: number) => void): Promise<Output>;
}

export const DEFAULT_SEED = 2022;

/** A context that runs each task on the calling thread. */
export function inlineContext(options: Partial<Omit<Context, "run">> = {}): Context {
  let last: Promise<unknown> = Promise.resolve();
  return {
    seed: options.seed ?? DEFAULT_SEED,
    signal: options.signal,
    checkpoint: options.checkpoint,
    progress: options.progress ?? ((): void => {}),
    run<Input, Output>(task: Task<Input, Output>, input: Input, onTick?: (share: number) => void): Promise<Output> {
      // The event loop gets a turn, so that an abort is seen.
      const tick: Tick = async (share) => {
        if (share > 0) onTick?.(share);
        await new Promise((resolve) => setImmediate(resolve));
        options.signal?.throwIfAborted();
      };
      const output = last.then(async () => {
        await tick(0);
        // A copy, as a worker would get. Copies also share one hidden class, which keeps hot loops compiled.
        return task.run(structuredClone(input), tick);
      });
      last = output.catch(() => {});
      return output;
    },
  };
}

/** Awaits parallel work and reports each piece as it ends. Results keep the order of `work`. */
export function withProgress<T>(context: Context, stage: string, work: readonly Promise<T>[]): Promise<T[]> {
  let done = 0;
  context.progress({ stage, done, total: work.length });
  return Promise.all(
    work.map(async (piece) => {
      const output = await piece;
      context.progress({ stage, done: ++done, total: work.length });
      return output;
    }),
  );
}

/** Reports each of `total` pieces of work as it ends, or several at once. */
export function counter(context: Context, stage: string, total: number, doneBefore = 0): (pieces?: number) => void {
  let done = doneBefore;
  context.progress({ stage, done, total });
  return (pieces = 1) => {
    done += pieces;
    context.progress({ stage, done, total });
  };
}
