// `grid plan` on SimBench's rural feeder, replayed by power-grid-model; its growth on one slack; the learner beside the MILP.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { inlineContext } from "../../dist/core/context.js";
import { readGridStudy } from "../../dist/formats/grid/study.js";
import { withPlanner } from "../../dist/grid/planner.js";
import { learningOf } from "../../dist/grid/settings.js";
import { solveMilp } from "../../dist/grid/solvers/milp.js";
import { learnPlan } from "../../dist/grid/solvers/q-learning.js";
import { CABLE, feederProfiles, feederStudy } from "../../test/support/feeder.js";
import { headroom, peer, reference } from "../measure.js";

const curtailment = { costPerMwh: 80, maxShare: 0.03 };
const lines = [{ kv: 20, rOhmPerKm: 0.061, xOhmPerKm: 0.1, cNfPerKm: 400, maxA: 610, costPerKm: 180_000, years: 40 }];

function plan(folder, study, ...options) {
  writeFileSync(join(folder, "study.yaml"), JSON.stringify(study));
  const run = headroom("grid", "plan", join(folder, "study.yaml"), "--workers", "1", ...options);
  if (!run.output.feasible) throw new Error("The plan does not pass its AC year.");
  return { ...run, figures: `${run.seconds.toFixed(1)} s, ${run.peakMb.toFixed(0)} MB` };
}

export function rural(folder) {
  const source = reference("networks", "mv-rural");
  const cases = [
    ["taps and reactive power", "study.yaml", { reactive: { powerFactor: 0.95 } }],
    ["storage alone, at 1.07 p.u.", "study-107.yaml", { taps: false }],
    ["cables and curtailment", "study.yaml", { curtailment, lines }],
  ];
  return cases.map(([what, file, measures], n) => {
    const files = { network: join(source, "network.json"), profiles: { file: join(source, "profiles.csv") } };
    const out = join(folder, `rural-${n}`);
    const { output, figures } = plan(
      folder,
      { ...parse(readFileSync(join(source, file), "utf8")), ...files, measures },
      "--out",
      out,
    );
    const replay = peer("replay_plan.py", out).output;
    if (replay.beyondVm > 1e-5 || replay.worstUse > 1.0001)
      throw new Error(`The replay violates a limit: ${JSON.stringify(replay)}`);
    const apart = (key) => `${(replay[key] - output[key]).toFixed(3)} MWh`;
    return {
      what: `MV rural, ${what}`,
      ours: `${figures}; ${output.annualCost.toFixed(0)} a year, bound ${output.lowerBound?.toFixed(0)}`,
      peer: `power-grid-model: no violation; losses differ by ${apart("lossMwh")}, curtailment by ${apart("curtailedMwh")}`,
    };
  });
}

/** Feeders of 25 buses behind one transformer, so that all are one area. */
export function growth(folder) {
  writeFileSync(join(folder, "profiles.csv"), feederProfiles(8760));
  const [small, large] = [4, 40].map((feeders) =>
    plan(folder, feederStudy(folder, 1, { feeders, length: 25, measures: { curtailment, lines: [CABLE] } })),
  );
  return [
    {
      what: "Reinforcement, 1,002 buses on one slack",
      ours: `${large.figures}; ${(large.seconds / small.seconds).toFixed(1)} times as long as 102 buses`,
    },
  ];
}

/** Both search the same master problem, and the MILP may take as long as the learner did. */
export async function learner(folder, sizes = [4, 16, 48]) {
  writeFileSync(join(folder, "profiles.csv"), feederProfiles(168));
  const rows = [];
  for (const feeders of sizes) {
    const types = [CABLE, ...lines, { ...CABLE, rOhmPerKm: 0.2, maxA: 320, costPerKm: 90_000 }];
    const { study } = await readGridStudy(
      feederStudy(folder, 2, {
        feeders,
        length: 12,
        generation: 1.5,
        measures: { lines: types },
        limits: { outages: false },
      }),
    );
    const model = await withPlanner(study, inlineContext(), async (planner) => planner.decomposition.master.model());
    const learned = learnPlan(model, learningOf(study.search), 1, true);
    const [timed, full] = [
      await solveMilp(model, { timeLimit: learned.seconds }),
      await solveMilp(model, { timeLimit: 20 }),
    ];
    const cost = (found) => (found.violation > 0 ? "no plan" : found.cost.toFixed(0));
    rows.push({
      what: `eql-hg on ${model.sites.length} sites`,
      ours: `${cost(learned)} in ${learned.seconds.toFixed(2)} s`,
      peer: `MILP: ${cost(timed)} in that time, ${cost(full)} in ${full.seconds.toFixed(2)} s`,
    });
  }
  return rows;
}

export default async function suite() {
  const folder = mkdtempSync(join(tmpdir(), "headroom-bench-"));
  try {
    return [...rural(folder), ...growth(folder), ...(await learner(folder))];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
