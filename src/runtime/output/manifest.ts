import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { OutputFile } from "../job.js";

const MANIFEST = ".headroom-files.json";

const manifestSchema = z.object({
  version: z.literal(1),
  files: z.array(z.object({ name: z.string().regex(/^[^./\\][^/\\]*$/), job: z.string(), sha256: z.string() })),
});

type Entry = z.output<typeof manifestSchema>["files"][number];

function digestOf(content: Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Which job wrote which of a folder's files. A file that is not listed, or has changed since, is the user's. */
export class Manifest {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly folder: string) {
    try {
      const { files } = manifestSchema.parse(JSON.parse(readFileSync(join(folder, MANIFEST), "utf8")));
      for (const entry of files) this.entries.set(entry.name, entry);
    } catch {
      // Without a manifest every file is the user's.
    }
  }

  isUnmodified(name: string): boolean {
    const [entry, path] = [this.entries.get(name), join(this.folder, name)];
    try {
      return entry !== undefined && lstatSync(path).isFile() && digestOf(readFileSync(path)) === entry.sha256;
    } catch {
      return false;
    }
  }

  namesBy(job: string): string[] {
    return [...this.entries.values()].filter((entry) => entry.job === job).map(({ name }) => name);
  }

  add(name: string, job: string, sha256: string): void {
    this.entries.set(name, { name, job, sha256 });
  }

  delete(name: string): void {
    this.entries.delete(name);
  }

  file(): OutputFile {
    return {
      name: MANIFEST,
      content: `${JSON.stringify({ version: 1, files: [...this.entries.values()] }, null, 2)}\n`,
    };
  }
}
