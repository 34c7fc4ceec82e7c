import { createHash } from "node:crypto";
import { appendFileSync, lstatSync, mkdtempSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { onDisk } from "../disk.js";
import { discard, type LockOptions, lockFolder } from "../folder-lock.js";
import type { OutputFile } from "../job.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const STAGING = /^\.writing-\d+-\w{6}$/;
/** Every report is larger. */
const PROBE_BYTES = 256 * 1024;

/** The temporary paths of this process. Signals are caught only while there are any, so that a solve stops at once. */
const open = new Set<string>();

function discardAll(): void {
  open.forEach(discard);
}

function onSignal(signal: NodeJS.Signals): void {
  // A program that listens for the signal itself decides whether to end.
  if (process.listenerCount(signal) > 1) return;
  discardAll();
  process.off(signal, onSignal).kill(process.pid, signal);
}

/** Runs `work`, and removes `path` when it ends, also if a signal ends the process first. */
async function withTemporary(path: string, work: () => Promise<void>): Promise<void> {
  if (open.add(path).size === 1) {
    for (const signal of SIGNALS) process.prependListener(signal, onSignal);
    process.on("exit", discardAll);
  }
  try {
    await work();
  } finally {
    discard(path);
    // A pending signal is lost if its listener is removed before the event loop has polled again.
    await nextTurn();
    await nextTurn();
    open.delete(path);
    if (open.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
    if (open.size === 0) process.off("exit", discardAll);
  }
}

export function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** A change to a folder's files that happens in full or not at all. */
export class Staging {
  private readonly outgoing: [string, string][] = [];
  private readonly incoming: [string, string][] = [];

  private constructor(
    private readonly folder: string,
    private readonly own: string,
  ) {}

  /** Makes the change that `prepare` describes, under the folder's lock. An error, abort or signal changes nothing. */
  static async change(
    folder: string,
    prepare: (staging: Staging) => Promise<void>,
    options: LockOptions = {},
  ): Promise<void> {
    const lock = await lockFolder(folder, options);
    const change = (): Promise<void> => {
      // Under the lock, any other staging folder is a killed process's.
      for (const name of readdirSync(folder)) if (STAGING.test(name)) discard(join(folder, name));
      const staging = new Staging(
        folder,
        onDisk(folder, () => mkdtempSync(join(folder, `.writing-${process.pid}-`))),
      );
      return withTemporary(staging.own, async () => {
        await prepare(staging);
        options.signal?.throwIfAborted();
        onDisk(folder, () => staging.commit());
      });
    };
    await withTemporary(lock.file, async () => change()).finally(lock.release);
  }

  /** Writes a file that will take the place of any of its name, and returns its SHA-256. */
  async put({ name, content }: OutputFile): Promise<string> {
    const path = join(this.folder, name);
    const isDuplicate = this.incoming.some(([, other]) => other.toLowerCase() === path.toLowerCase());
    if (name !== basename(name) || isDuplicate) throw new RangeError(`"${name}" is not a plain, unique file name.`);
    const staged = join(this.own, `new-${this.incoming.length}`);
    const hash = createHash("sha256");
    for (const piece of typeof content === "string" || content instanceof Uint8Array ? [content] : content) {
      hash.update(piece);
      onDisk(this.folder, () => appendFileSync(staged, piece, { flush: true }));
      await nextTurn();
    }
    this.incoming.push([staged, path]);
    return hash.digest("hex");
  }

  /** Writes a throwaway file, to test whether the disk has room. */
  async probe(): Promise<void> {
    onDisk(this.folder, () => writeFileSync(join(this.own, "probe"), new Uint8Array(PROBE_BYTES)));
  }

  /** Deletes a file, or renames it to `keepAs`. */
  remove(name: string, keepAs?: string): void {
    const to = keepAs ? join(this.folder, keepAs) : join(this.own, `old-${this.outgoing.length}`);
    this.outgoing.push([join(this.folder, name), to]);
  }

  /**
   * All in one turn of the event loop, so no signal comes between. The old files all move out first, so that
   * not even a crash leaves the files of two runs side by side.
   */
  private commit(): void {
    const replaced = this.incoming.map(([staged, path]) => [path, `${staged}-old`] as const).reverse();
    const isFile = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
    const named = new Set(this.outgoing.map(([path]) => path));
    const moves = [
      ...replaced.filter(([path]) => !named.has(path) && isFile(path)),
      ...this.outgoing.filter(([path]) => isTaken(path)),
      ...this.incoming,
    ];
    let done = 0;
    try {
      for (; done < moves.length; done++) renameSync(moves[done][0], moves[done][1]);
    } catch (error) {
      for (const [from, to] of moves.slice(0, done).reverse()) renameSync(to, from);
      throw error;
    }
  }
}
