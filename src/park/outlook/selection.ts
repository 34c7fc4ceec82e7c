import { type Context, counter } from "../../core/context.js";
import type { Candidate } from "../candidates.js";
import { uncontrolledBreach } from "../checks.js";
import { choose, deciding } from "../choice.js";
import type { ControllerName } from "../controllers.js";
import { isRuledOut, judge, probe, type Trial } from "../judge.js";
import type { CandidateResult, Choice, Lifetime, ParkPlan, SpareGrowth } from "../result.js";
import type { ParkStudy } from "../study.js";
import { lifetimeOf } from "./lifetime.js";

/** The overload that the park paper allows, and that IEC 60076-7 permits any unit in normal cyclic loading. */
const OVERLOAD = 1.3;

export interface SizeSelection {
  readonly recommended: Choice | null;
  readonly nearTies: readonly Choice[];
  readonly lifetime?: Lifetime;
}

/** Chooses among the assessed sizes: by a year's cost or, under `growth`, by net present cost. */
export async function selectSize(
  context: Context,
  trial: Trial,
  candidates: readonly Candidate[],
  results: readonly CandidateResult[],
  growth: ParkStudy["growth"],
): Promise<SizeSelection> {
  if (!growth) return choose(results);
  const lifetime = await lifetimeOf(context, trial, candidates, results, growth);
  return { ...choose(results, new Map(lifetime.paths.map((path) => [path.first, path.netPresentCost]))), lifetime };
}

/** The choice if overload were allowed. Only the runs in which the nameplate limit is binding are repeated. */
export async function overloadOf(
  context: Context,
  trial: Trial,
  candidates: readonly Candidate[],
  results: readonly CandidateResult[],
  growth: ParkStudy["growth"],
  recommended: Choice | null,
): Promise<ParkPlan["overload"]> {
  const relaxed = { ...trial, limits: { ...trial.limits, peakLoading: OVERLOAD } };
  const ran = deciding(Object.keys(results[0].results) as ControllerName[]);
  const quick = ran.filter((name) => name === "static" || name === "rule" || name === recommended?.controller);
  const controllers = quick.length > 0 ? quick : ran;
  const minPeakKw = (await trial.minPeakKw) ?? 0;
  const rerun = await Promise.all(
    results.map(async (own, c) => {
      const slack = controllers.filter((name) => own.results[name]?.feasible && own.results[name].peakLoading < 0.999);
      if (slack.length === controllers.length || minPeakKw > OVERLOAD * own.usableKva) return own;
      if (await isRuledOut(context, relaxed, candidates[c])) return own;
      const results = Object.fromEntries(slack.map((name) => [name, own.results[name]]));
      const known = { candidate: { ...own, results }, traces: {} };
      return (await judge(context, relaxed, [candidates[c]], controllers, undefined, known))[0].candidate;
    }),
  );
  const { nearTies: _, ...selection } = await selectSize(context, relaxed, candidates, rerun, growth);
  return { peakLoading: OVERLOAD, ...selection };
}

const MAX_GROWTH_PERCENT = 900;

/** The highest whole percentage from `good` on that `holds`, by doubling and bisection. `guesses` are tried first. */
async function highestHeld(
  good: number,
  holds: (percent: number) => Promise<boolean>,
  guesses: readonly number[] = [],
): Promise<number> {
  let [low, high] = [good, Infinity];
  while (high - low > 1 && low < MAX_GROWTH_PERCENT) {
    const percent =
      guesses.find((guess) => guess > low && guess < high && guess <= MAX_GROWTH_PERCENT) ??
      (high < Infinity ? (low + high) >> 1 : Math.min(MAX_GROWTH_PERCENT, Math.max(16, 2 * low)));
    if (await holds(percent)) low = percent;
    else high = percent;
  }
  return low;
}

/** The largest load growth that a size holds, in whole percentages. `peakLoading` is its loading today. */
export async function spareGrowth(
  context: Context,
  trial: Trial,
  candidate: Candidate,
  controller: ControllerName,
  peakLoading: number,
): Promise<SpareGrowth> {
  // A unit that is bought has passed the check at the required growth, but that check leaves the connection out.
  const good = candidate.existing || trial.site.connection ? 0 : Math.floor(100 * trial.spareGrowth + 1e-9);
  // The outage that leaves nothing to control is quick to run, and is usually what limits the growth.
  const firm = await highestHeld(
    good,
    async (percent) => !(await uncontrolledBreach(context, trial, candidate, 1 + percent / 100)),
  );
  let limitedBy: SpareGrowth["limitedBy"] = [];
  const holds = async (percent: number): Promise<boolean> => {
    const { feasible, brokenLimits } = await probe(context, trial, candidate, controller, 1 + percent / 100);
    if (!feasible) limitedBy = brokenLimits;
    return feasible;
  };
  // Otherwise the answer is usually near the growth that takes today's peak to the limit.
  const near = [0.92, 1.04].map((share) => Math.round(100 * ((share * trial.limits.peakLoading) / peakLoading - 1)));
  const atOutage = firm < MAX_GROWTH_PERCENT ? [firm, firm + 1] : [];
  const guesses = firm < near[1] ? [...atOutage, ...near] : [...near, ...atOutage];
  const held = await highestHeld(good, holds, guesses);
  return { loadGrowth: held / 100, controller, limitedBy };
}

/** The choice for today's load under each allowed peak loading. `own` is the one under the study's. */
export async function sensitivityOf(
  context: Context,
  trial: Trial,
  candidates: readonly Candidate[],
  controllers: readonly ControllerName[],
  own: Choice | null,
): Promise<ParkPlan["sensitivity"]> {
  const { limits } = trial;
  const others = [1, 1.1, 1.2, 1.3, 1.4, 1.5].filter((loading) => loading !== limits.peakLoading);
  const onRun = counter(
    context,
    "Varying the allowed peak loading",
    others.length * candidates.length * controllers.length,
  );
  const rows = others.map(async (peakLoading) => {
    const judged = await judge(
      context,
      { ...trial, limits: { ...limits, peakLoading } },
      candidates,
      controllers,
      onRun,
    );
    return { peakLoading, recommended: choose(judged.map(({ candidate }) => candidate)).recommended };
  });
  const all = [...(await Promise.all(rows)), { peakLoading: limits.peakLoading, recommended: own }];
  return all.sort((a, b) => a.peakLoading - b.peakLoading);
}
