// Whole processes on 100 sites, each with an hourly year of its own, a solar roof, a battery and three sizes.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeSites } from "../inputs/sites.js";
import { headroom } from "../measure.js";

export default function batch() {
  const folder = mkdtempSync(join(tmpdir(), "headroom-bench-"));
  const [all, quarter] = [100, 25].map((count) => writeSites(join(folder, String(count)), count));
  const run = (sites, workers, out) =>
    headroom("batch", sites, "--controllers", "static,rule", "--workers", String(workers), "--out", join(folder, out));
  const [one, two, few, again] = [run(all, 1, "one"), run(all, 2, "two"), run(quarter, 2, "few"), run(all, 2, "two")];
  const short = writeSites(join(folder, "short"), 100, 8 * 168);
  const [fullOne, fullTwo] = [1, 2].map((workers) => headroom("batch", short, "--workers", String(workers)));
  rmSync(folder, { recursive: true });
  if (!isDeepStrictEqual(one.output, two.output) || again.output.skipped !== 100) throw new Error("The runs differ.");

  const seconds = (it) => `${it.seconds.toFixed(2)} s`;
  const memory = (it) => `${it.peakMb.toFixed(0)} MB`;
  return [
    {
      what: "`batch`, 100 hourly years, `static,rule`: two workers",
      ours: seconds(two),
      peer: `one worker: ${seconds(one)}`,
      ratio: `${(one.seconds / two.seconds).toFixed(2)}× faster`,
    },
    {
      what: "The same: peak memory",
      ours: memory(two),
      peer: `25 sites: ${memory(few)}`,
      ratio: `${(two.peakMb / few.peakMb).toFixed(2)}× as much`,
    },
    { what: "The same, run again with nothing changed", ours: seconds(again) },
    {
      what: "`batch`, 100 sites of eight weeks, default controllers: two workers",
      ours: seconds(fullTwo),
      peer: `one worker: ${seconds(fullOne)}`,
      ratio: `${(fullOne.seconds / fullTwo.seconds).toFixed(2)}× faster`,
    },
  ];
}
