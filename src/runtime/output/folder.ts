import { mkdirSync, rmdirSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { onDisk } from "../disk.js";
import type { LockOptions } from "../folder-lock.js";
import type { OutputFile } from "../job.js";
import { isTaken, Staging } from "./staging.js";

/** Throws `InputError` unless a file can be written into `folder`. It leaves nothing, not even the folder. */
export async function checkWritable(folder: string, options: LockOptions): Promise<void> {
  const made = onDisk(folder, () => mkdirSync(resolve(folder), { recursive: true }));
  try {
    await Staging.change(folder, (staging) => staging.probe(), options);
  } finally {
    try {
      for (let path = resolve(folder); made && path.length >= made.length; path = dirname(path)) rmdirSync(path);
    } catch {
      // Another run has begun to use it.
    }
  }
}

export interface WriteOptions {
  /** Names the job. Files that an earlier run of it left, and this one does not write, are removed. */
  readonly job: string;
  /** The files that it names are never touched. */
  readonly request: unknown;
  readonly signal?: AbortSignal;
  readonly onNotice?: (notice: string) => void;
}

/** `a.csv` as `a.TAG.csv`, `a.TAG-2.csv` and so on: the first that `isFree`. */
function tagged(file: string, tag: string, isFree: (name: string) => boolean): string {
  const { name, ext } = parse(file);
  for (let n = 1; ; n++) {
    const candidate = `${name}.${tag}${n > 1 ? `-${n}` : ""}${ext}`;
    if (isFree(candidate)) return candidate;
  }
}

/** Writes `files` in the place of those of the job's earlier run. The user's files stay. */
export async function replaceFiles(
  folder: string,
  files: AsyncIterable<OutputFile> | Iterable<OutputFile>,
  options: WriteOptions,
): Promise<void> {
  const { job, request, signal, onNotice } = options;
  const { Manifest } = await import("./manifest.js");
  const exists = (name: string): boolean => onDisk(folder, () => isTaken(join(folder, name)));
  let inputs: ((path: string) => boolean) | undefined;
  const isInput = async (name: string): Promise<boolean> => {
    if (!exists(name)) return false;
    inputs ??= await (await import("./inputs.js")).inputsOf(request);
    return inputs(join(folder, name));
  };
  const notices: string[] = [];
  const prepare = async (staging: Staging): Promise<void> => {
    const manifest = new Manifest(folder);
    const stale = new Set(manifest.namesBy(job));
    for await (const { name: wanted, content } of files) {
      signal?.throwIfAborted();
      let name = wanted;
      while (await isInput(name)) name = tagged(name, "new", () => true);
      if (name !== wanted) notices.push(`${join(folder, wanted)} is an input, so the new one is ${name}.`);
      if (exists(name) && !manifest.isUnmodified(name)) {
        const kept = tagged(name, "kept", (other) => !exists(other));
        staging.remove(name, kept);
        notices.push(`${join(folder, name)} was not as Headroom wrote it, and is now ${kept}.`);
      }
      stale.delete(name);
      manifest.add(name, job, await staging.put({ name, content }));
    }
    for (const name of stale) {
      if (manifest.isUnmodified(name) && !(await isInput(name))) staging.remove(name);
      manifest.delete(name);
    }
    await staging.put(manifest.file());
  };
  await Staging.change(folder, prepare, options);
  for (const notice of notices) onNotice?.(notice);
}
