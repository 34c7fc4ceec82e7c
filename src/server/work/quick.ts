// What the server's general threads do while a request waits.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { inlineContext } from "../../core/context.js";
import { decodeText } from "../../formats/files.js";
import { reportOf } from "../../runtime/job.js";
import { type CommandRequest, runOnStudy } from "../commands.js";
import type { Kind, ReportData, Run } from "../records.js";
import type { Body } from "../request-pool.js";
import type { ViewRequest } from "../routes/files.js";
import { answer, reportData } from "./answer.js";
import { checkStudy } from "./check.js";

export interface Preview<Result = unknown> {
  readonly result: Result;
  readonly solved: boolean;
  readonly warnings: readonly string[];
  readonly report: ReportData;
  readonly files: Readonly<Record<string, string>>;
}

interface PreviewOrder extends CommandRequest {
  readonly folder: string;
  /** The job's tables to send along, as text. */
  readonly files?: readonly string[];
}

export function check({ kind, folder }: { kind: Kind; folder: string }): Promise<Body> {
  return answer(folder, () => checkStudy(kind, folder));
}

export function roles({ folder }: { folder: string }): Promise<Body> {
  return answer(folder, async () => (await import("./roles.js")).rolesIn(folder));
}

export function view({ folder, ...request }: ViewRequest & { folder: string }): Promise<Body> {
  return answer(folder, async () => (await import("./view.js")).viewOf(request, folder));
}

export function preview({ folder, files: wanted = [], ...request }: PreviewOrder): Promise<Body> {
  return answer(folder, async (): Promise<Preview> => {
    const outcome = await runOnStudy(request, folder, inlineContext({ seed: request.seed }));
    const files: Record<string, string> = {};
    for await (const { name, content } of (wanted.length > 0 && outcome.files?.()) || []) {
      if (wanted.includes(name))
        files[name] = content instanceof Uint8Array ? decodeText(content) : [...content].join("");
    }
    const { result, solved, warnings } = outcome;
    return { result, solved, warnings, report: reportData(await reportOf(outcome)), files };
  });
}

/** A run's files and its command line, as a ZIP. */
export async function archive({ folder, run }: { folder: string; run: Run }): Promise<Body> {
  const { zipSync } = await import("fflate");
  const note = `To repeat this run with Headroom ${run.headroom}, run this in the folder study:\n\n${run.commandLine}\n`;
  const entries: Record<string, Uint8Array> = { "README.txt": Buffer.from(note) };
  for (const name of await readdir(folder)) entries[`study/${name}`] = await readFile(join(folder, name));
  return zipSync(entries, { level: 1 });
}
