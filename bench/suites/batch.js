// Whole processes on 100 sites, each with an hourly year of its own, a solar roof, a battery and three sizes.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeSites } from "../inputs/sites.js";
import { headroom } from "../measure.js";

const seconds = (run) => `${run.seconds.toFixed(1)} s`;
const memory = (run) => `${run.peakMb.toFixed(0)} MB`;

/** A shared machine's speed drifts from minute to minute, so the two take turns, each going first as often as last. */
const ROUNDS = [
  [1, 2],
  [2, 1],
  [1, 2],
  [2, 1],
];

export default function* batch() {
  const folder = mkdtempSync(join(tmpdir(), "headroom-bench-"));
  const run = (sites, workers, out, ...options) =>
    headroom("batch", sites, ...options, "--workers", String(workers), "--out", join(folder, `${out}-${workers}`));
  const onBoth = (what, sites, out, ...options) => {
    const rounds = ROUNDS.map((order, r) =>
      Object.fromEntries(order.map((workers) => [workers, run(sites, workers, `${out}-${r}`, ...options)])),
    );
    const [first, ...rest] = rounds.flatMap(Object.values).map(({ output }) => output);
    if (!rest.every((output) => isDeepStrictEqual(output, first))) throw new Error("The runs differ.");
    if (first.studies.some(({ status }) => status !== "done")) throw new Error("A study failed.");
    const [one, two] = [1, 2].map((workers) => {
      const mean = (key) => rounds.reduce((total, round) => total + round[workers][key], 0) / rounds.length;
      return { seconds: mean("seconds"), peakMb: mean("peakMb") };
    });
    const times = (slow, fast) => (slow.seconds / fast.seconds).toFixed(2);
    const ratio = `${times(one, two)}× faster (rounds: ${rounds.map((round) => times(round[1], round[2])).join(", ")})`;
    return { two, row: { what, ours: seconds(two), peer: `one worker: ${seconds(one)}`, ratio } };
  };
  try {
    const [all, quarter] = [100, 25].map((count) => writeSites(join(folder, String(count)), count));
    const { two, row } = onBoth("`batch`, 100 hourly years on two workers", all, "full");
    yield row;
    const few = run(quarter, 2, "few");
    const ratio = `${(two.peakMb / few.peakMb).toFixed(2)}× as much`;
    yield { what: "The same: peak memory", ours: memory(two), peer: `25 sites: ${memory(few)}`, ratio };
    const again = run(all, 2, "full-0");
    if (again.output.skipped !== 100) throw new Error("A finished study ran again.");
    yield { what: "The same, run again with nothing changed", ours: seconds(again) };
    yield onBoth("The same with `static,rule` alone", all, "light", "--controllers", "static,rule").row;
    yield onBoth("The same with eight weeks a site", writeSites(join(folder, "short"), 100, 8 * 168), "weeks").row;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
