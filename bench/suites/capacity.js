// Hosting capacity of MV Oberrhein, fault levels of 2,869 buses, and N-1 on those and on 9,241.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inlineContext } from "../../dist/core/context.js";
import { hostingCapacity } from "../../dist/grid/capacity/capacity.js";
import { readNetwork } from "../../dist/index.js";
import { joinedCase } from "../inputs/joined-case.js";
import { headroom, medianRun, peer, reference } from "../measure.js";

const OBERRHEIN = ["networks", "mv_oberrhein.json"];
const whole = ({ seconds, peakMb }) => `${seconds.toFixed(2)} s, ${peakMb.toFixed(0)} MB`;

/** Both sides are timed within their process, without reading the file, and the fastest run counts. */
async function besideBisection(network, folder) {
  const runs = [];
  for (let run = 0; run < 30; run++) {
    const start = performance.now();
    const { buses } = await hostingCapacity([{ network, series: [] }], {}, inlineContext());
    runs.push({ seconds: (performance.now() - start) / 1000, buses });
  }
  const seconds = Math.min(...runs.map((it) => it.seconds));
  writeFileSync(join(folder, "network.json"), JSON.stringify(network));
  const theirs = peer("hosting_capacity.py", join(folder, "network.json")).output;
  const ours = runs[0].buses.flatMap((it) => (it.loadMw === null ? [] : [it.loadMw, it.generationMw]));
  if (ours.some((mw, n) => Math.abs(mw / theirs.mw[n] - 1) > 0.002)) throw new Error("The peer's capacities differ.");
  return {
    what: "Hosting capacity of Oberrhein, one state",
    ours: `${(1000 * seconds).toFixed(0)} ms`,
    peer: `batched bisection on power-grid-model (${theirs.method}), ${(1000 * theirs.seconds).toFixed(0)} ms`,
    ratio: `${(theirs.seconds / seconds).toFixed(1)}×`,
  };
}

/** Oberrhein's loads and plants, on the profiles of SimBench's rural feeder. */
function yearStudy({ loads, generators }, folder) {
  const plants = generators.filter(({ control }) => control === "power");
  const study = {
    ...{ kind: "grid", network: reference(...OBERRHEIN), pricePerMwh: 80 },
    profiles: { file: reference("networks", "mv-rural", "profiles.csv"), unit: "pu" },
    loads: loads.map(({ bus }, n) => ({ bus, profile: n % 3 ? "rural" : "comm" })),
    renewables: plants.map(({ bus, ratingMva }, n) => ({
      bus,
      profile: ["pvA", "pvB", "windA"][n % 3],
      mw: ratingMva,
    })),
  };
  writeFileSync(join(folder, "study.json"), JSON.stringify(study));
  return join(folder, "study.json");
}

export default async function suite() {
  const folder = mkdtempSync(join(tmpdir(), "headroom-bench-"));
  const command = (runs, ...args) => whole(medianRun(runs, () => headroom("grid", ...args, "--workers", "1")));
  try {
    const network = await readNetwork(reference(...OBERRHEIN));
    const pegase = reference("networks", "case2869pegase.m");
    return [
      await besideBisection(network, folder),
      { what: "`grid capacity`, Oberrhein, one state", ours: command(3, "capacity", reference(...OBERRHEIN)) },
      { what: "`grid capacity`, Oberrhein, an hourly year", ours: command(1, "capacity", yearStudy(network, folder)) },
      {
        what: "`grid short-circuit`, case2869pegase",
        ours: command(3, "short-circuit", pegase, "--xdss", "0.2", "--cos-phi", "0.85"),
      },
      { what: "`grid flow --n-1`, case2869pegase", ours: command(1, "flow", pegase, "--n-1") },
      { what: "`grid flow --n-1`, 9,241 buses", ours: command(1, "flow", await joinedCase(folder), "--n-1") },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
