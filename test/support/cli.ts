import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inject } from "vitest";

export const root = resolve(import.meta.dirname, "../..");

/** The folder of reference data, or undefined when the conformance suite is off. */
export const referenceData = process.env.HEADROOM_REFERENCE_DATA && resolve(process.env.HEADROOM_REFERENCE_DATA);

export const reference = (...path) => join(referenceData ?? "", ...path);

/** Runs the built command. `json` parses what it printed. */
export function headroom(...args) {
  const run = spawnSync(process.execPath, [join(root, "dist/cli/main.js"), ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  return {
    status: run.status,
    stdout: run.stdout,
    stderr: withoutTimes(run.stderr),
    json: () => JSON.parse(run.stdout),
  };
}

/** A temporary folder that holds `files` (name to content) and is removed after the run. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(inject("scratchRoot"), "headroom-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Drops the lines of progress, whose number depends on the machine's speed. */
export function withoutTimes(stderr) {
  return stderr.replace(/^.* so far(, about .* left)?\n/gm, "");
}
