import type { Context } from "../core/context.js";
import type { Report } from "../report/document.js";

/** A file that a job leaves in its output folder. */
export interface OutputFile {
  readonly name: string;
  /** A large text may come in pieces, which are read once. */
  readonly content: string | Uint8Array | Iterable<string>;
}

/** What a job gives back. Reports and tables are built only when asked for. */
export interface Outcome<Result> {
  /** Plain JSON: what `--json` prints. */
  readonly result: Result;
  /** False when there is no feasible answer or no convergence. The result still says what was found. */
  readonly solved: boolean;
  /** The exit status, where `solved` does not settle it. */
  readonly exitStatus?: number;
  /** What the user must not miss. The report's summary says it too. */
  readonly warnings: readonly string[];
  report(): Promise<Report>;
  /** The job's own tables, one at a time, so that they need not all be in memory. */
  files?(): AsyncIterable<OutputFile>;
  /** Why a file that the job writes itself is missing. It is thrown once the outcome has been shown and written. */
  readonly writeError?: Error;
}

/** An outcome's report, with what its result lists as `notAssessed`. */
export async function reportOf(outcome: Outcome<unknown>): Promise<Report> {
  return { ...(await outcome.report()), notAssessed: Object(outcome.result).notAssessed };
}

/** Files in, outcome out. The command line and the library call the same jobs. */
export interface Job<Request, Result> {
  (request: Request, context: Context): Promise<Outcome<Result>>;
  /** Its tasks are long and may fail alone, so they run in a worker process even on one worker. */
  hasLongTasks?: boolean;
  /** It writes to the output folder while it runs, so two such jobs in one folder take turns. */
  writesAsItRuns?: boolean;
}
