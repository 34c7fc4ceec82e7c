import { type Context, counter } from "../../core/context.js";
import { minimum } from "../../numerics/vectors.js";
import type { Candidate } from "../candidates.js";
import { choose, deciding, NEAR_TIE } from "../choice.js";
import type { ControllerName } from "../controllers.js";
import { isRuledOut, judge, type Trial } from "../judge.js";
import type { CandidateResult, Choice, Lifetime, ParkPlan } from "../result.js";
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
  const slackOf = ({ results }: CandidateResult): ControllerName[] =>
    controllers.filter((name) => results[name]?.feasible && results[name].peakLoading < 0.999);
  // A run that costs more than a near-tie with one that stands cannot be chosen, so it needs no checks.
  const cheapest = minimum(
    results.flatMap((own) => slackOf(own).flatMap((name) => own.results[name]?.totalCost ?? [])),
  );
  const costCeiling = growth ? Infinity : cheapest + NEAR_TIE * Math.abs(cheapest);
  const rerun = await Promise.all(
    results.map(async (own, c) => {
      const slack = slackOf(own);
      if (slack.length === controllers.length || minPeakKw > OVERLOAD * own.usableKva) return own;
      if (await isRuledOut(context, relaxed, candidates[c])) return own;
      const results = Object.fromEntries(slack.map((name) => [name, own.results[name]]));
      const known = { candidate: { ...own, results }, traces: {} };
      return (await judge(context, relaxed, [candidates[c]], controllers, undefined, known, costCeiling))[0].candidate;
    }),
  );
  const { nearTies: _, ...selection } = await selectSize(context, relaxed, candidates, rerun, growth);
  return { peakLoading: OVERLOAD, ...selection };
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
