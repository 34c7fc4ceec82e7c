// `grid plan` on the example and on SimBench's rural feeder, replayed by power-grid-model; its growth on one slack; and the
// learner beside the MILP.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inlineContext } from "../../dist/core/context.js";
import { readGridStudy } from "../../dist/formats/grid/study.js";
import { checkPlan } from "../../dist/grid/check/check.js";
import { totalOf } from "../../dist/grid/costs.js";
import { withPlanner } from "../../dist/grid/planner.js";
import { learningOf } from "../../dist/grid/settings.js";
import { beamOptions, solveMilp } from "../../dist/grid/solvers/milp.js";
import { learnPlan } from "../../dist/grid/solvers/q-learning.js";
import { priced } from "../../dist/grid/verify.js";
import { planGrid } from "../../dist/index.js";
import { busIndex } from "../../dist/network/bus-index.js";
import { CABLE, feederProfiles, feederStudy } from "../../test/support/feeder.js";
import { cityOnOneSlack } from "../inputs/city.js";
import { curtailment, FEEDERS, lines } from "../inputs/feeders.js";
import { radialCase } from "../inputs/radial.js";
import { ruralStudy } from "../inputs/rural.js";
import { headroom, peer } from "../measure.js";

const reactive = { powerFactor: 0.95 };

function run(...args) {
  const done = headroom("grid", "plan", ...args, "--workers", "1");
  const { annualCost, lowerBound } = done.output;
  const figures = `${done.seconds.toFixed(1)} s, ${done.peakMb.toFixed(0)} MB`;
  return { ...done, figures: `${figures}; ${annualCost.toFixed(0)} a year, bound ${lowerBound?.toFixed(0)}` };
}

function plan(folder, study, ...options) {
  writeFileSync(join(folder, "study.yaml"), JSON.stringify(study));
  const done = run(join(folder, "study.yaml"), ...options);
  if (!done.output.feasible) throw new Error("The plan does not pass its AC year.");
  return done;
}

export function example() {
  return [[], ["--solver", "eql-hg"]].map((options) => ({
    what: ["grid plan", ...options].join(" "),
    ours: run(...options).figures,
  }));
}

const RURAL = {
  "taps and reactive power": { measures: { reactive } },
  "storage alone, at 1.07 p.u.": { file: "study-107.yaml", measures: { taps: false } },
  "cables and curtailment": { measures: { curtailment, lines } },
  "the same with twice the PV": { pv: 2, measures: { curtailment, lines } },
  "the same with 1.5 times the PV and fixed taps": { pv: 1.5, measures: { curtailment, lines, taps: false } },
};

export async function rural(folder, names = Object.keys(RURAL)) {
  const rows = [];
  for (const name of names) {
    const out = join(folder, `rural-${rows.length}`);
    const { output, figures } = plan(folder, await ruralStudy(folder, RURAL[name]), "--out", out);
    const replay = peer("replay_plan.py", out).output;
    if (replay.beyondVm > 1e-5 || replay.worstUse > 1.0001)
      throw new Error(`The replay violates a limit: ${JSON.stringify(replay)}`);
    const apart = (key) => `${(replay[key] - output[key]).toFixed(3)} MWh`;
    rows.push({
      what: `MV rural, ${name}`,
      ours: figures,
      peer: `power-grid-model: no violation; losses differ by ${apart("lossMwh")}, curtailment by ${apart("curtailedMwh")}`,
    });
  }
  return rows;
}

/**
 * The cost, by our AC year, of the best plan that the independent local search finds, from the network as it stands and
 * from the `measures` of our plan.
 */
export async function bestKnownCost(folder, input, measures) {
  const { study } = await readGridStudy(input);
  const radial = radialCase(study);
  const taken = new Set(
    measures.map((it) => {
      const type = study.measures.lines.findIndex(({ maxA }) => maxA === it.maxA);
      return it.kind === "tap" ? `tap ${it.station} ${it.position}` : `line ${it.line} ${it.action} ${type}`;
    }),
  );
  const ours = radial.edges.map(({ options }) =>
    Math.max(
      0,
      options.findIndex(({ id }) => taken.has(id)),
    ),
  );
  writeFileSync(join(folder, "radial.json"), JSON.stringify({ ...radial, starts: [ours.map(() => 0), ours] }));
  const found = peer("feeder_search.py", join(folder, "radial.json")).output;
  return withPlanner(study, inlineContext(), async (planner) => {
    const offered = (id) => planner.offer.find((it) => it.id === id);
    const plan = radial.edges.flatMap(({ options }, l) =>
      found.plan[l] > 0 ? offered(options[found.plan[l]].id) : [],
    );
    const schedules = Object.entries(found.curtailed).map(([l, mw]) => ({
      measure: offered(`curtailment ${busIndex(study.network, radial.edges[l].id)}`),
      mw: Float64Array.from(mw, (it) => -it),
    }));
    const { verdict } = checkPlan(study, plan, schedules);
    const cost = totalOf(priced(planner, plan, schedules, verdict).costs);
    return { cost, holds: found.holds && verdict.problems.length === 0, plan, found, verdict };
  });
}

export async function feeders(folder, names = Object.keys(FEEDERS)) {
  const rows = [];
  for (const name of names) {
    const study = await FEEDERS[name](folder);
    const { output, figures } = plan(folder, study);
    const { cost, holds } = await bestKnownCost(folder, study, output.measures);
    if (holds && cost < output.lowerBound) throw new Error(`The local search undercuts the bound on ${name}.`);
    rows.push({ what: `Feeder: ${name}`, ours: figures, peer: `local search: ${holds ? cost.toFixed(0) : "no plan"}` });
  }
  return rows;
}

/** No measure on offer holds the restored states. power-grid-model replays those that are reported, in every step. */
export async function restoration(folder) {
  const out = join(folder, "restoration");
  const study = await ruralStudy(folder, { measures: { switching: true, reactive } });
  const start = performance.now();
  await planGrid(study, { workers: 1, out });
  const seconds = (performance.now() - start) / 1000;
  const { outages, restoredOvervoltages, restoredApart } = peer("replay_plan.py", out, "--problems").output;
  return [
    {
      what: "MV rural, restoration",
      ours: `${seconds.toFixed(1)} s`,
      peer: `power-grid-model: ${restoredOvervoltages} overvoltages in ${outages} outages differ by ${restoredApart.toFixed(5)} of the limit`,
    },
  ];
}

/** With cables on offer, a plan holds the restored states. power-grid-model replays every one of them, in every step. */
export async function restoredByCables(folder) {
  const out = join(folder, "restored");
  const study = await ruralStudy(folder, { measures: { switching: true, curtailment, lines } });
  const { figures } = plan(folder, study, "--out", out);
  const { beyondVm, worstUse, outages } = peer("replay_plan.py", out).output;
  if (beyondVm > 1e-5 || worstUse > 1.0001) throw new Error(`The replay violates a limit: ${beyondVm}, ${worstUse}`);
  return [
    {
      what: "MV rural, restoration with cables",
      ours: figures,
      peer: `power-grid-model: no violation in ${outages} outages`,
    },
  ];
}

/** Each network is one area. Each case runs over a full year. */
export async function growth(folder) {
  writeFileSync(join(folder, "profiles.csv"), feederProfiles(8760));
  const cases = {
    "MV rural ten times, 954 buses": async (copies) =>
      plan(folder, await ruralStudy(folder, { copies, measures: { reactive } })),
    "Generated feeders, 1,002 buses": (copies) =>
      plan(
        folder,
        feederStudy(folder, 1, { feeders: 4 * copies, length: 25, measures: { curtailment, lines: [CABLE] } }),
      ),
    "The example ten times, 782 buses": (copies) => run(cityOnOneSlack(join(folder, "city"), copies)),
  };
  const rows = [];
  for (const [what, runWith] of Object.entries(cases)) {
    const [small, large] = [await runWith(1), await runWith(10)];
    rows.push({
      what,
      ours: `${large.figures}; ${(large.seconds / small.seconds).toFixed(1)} times as long as a tenth`,
    });
  }
  return rows;
}

/** Both search the same master problem, and the MILP may take as long as the learner did. */
export async function learner(folder, sizes = [4, 16, 80]) {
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
      await solveMilp(model, { ...beamOptions(study), timeLimit: learned.seconds }),
      await solveMilp(model, { ...beamOptions(study), timeLimit: 20 }),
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
    return [
      ...example(),
      ...(await rural(folder)),
      ...(await feeders(folder)),
      ...(await restoration(folder)),
      ...(await restoredByCables(folder)),
      ...(await growth(folder)),
      ...(await learner(folder)),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
