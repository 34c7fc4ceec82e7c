import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes the folder that holds the tests' temporary files, and removes it after the run. */
export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "headroom-"));
  project.provide("scratchRoot", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
