import type { Context } from "../core/context.js";
import { localStamp, type Timeline } from "../core/timeline.js";
import { maximum, minimum, sum } from "../numerics/vectors.js";
import { type BusinessCase, businessCaseOf } from "./business/business-case.js";
import { ratingOf } from "./candidates.js";
import { bestOf, choose, deciding, proxyController } from "./choice.js";
import { resourceOutages } from "./contingencies.js";
import { forecastValueOf } from "./control/saving.js";
import type { ControllerName } from "./controllers.js";
import { type Evaluation, evaluateAlternatives, netPresentCostOf } from "./evaluation.js";
import type { Judged } from "./judge.js";
import type { Expansion } from "./learning/learner.js";
import type { Learned } from "./learning/train.js";
import { planOmissions } from "./not-assessed.js";
import { riskOf } from "./outlook/risk.js";
import { overloadOf, sensitivityOf } from "./outlook/selection.js";
import { spareGrowth } from "./outlook/spare-growth.js";
import { remediesFor } from "./remedies.js";
import { uncontrolledNetKw } from "./resources/uncontrolled.js";
import type { ControllerResult, Coverage, ParkPlan } from "./result.js";
import { reportingRuns } from "./run-progress.js";
import type { Trace } from "./simulator.js";
import type { Site } from "./site.js";
import type { ParkStudy } from "./study.js";
import { minPeakTask } from "./tasks.js";
import { warningsOf } from "./warnings.js";

/** The usual work after a size is chosen, in runs under `rule`: room to grow, overload and the value of a forecast. */
const USUAL_CHECKING_RUNS = 16;

export interface PlanOptions {
  /** By default all, and `dtrl` only when the study describes an expansion. */
  readonly controllers?: readonly ControllerName[];
  /** Assess only these ratings. */
  readonly kva?: readonly number[];
  /** Also make the choice under each allowed peak loading from 100% to 150%. */
  readonly sensitivity?: boolean;
}

/** A plan with its inputs and schedules, for reports. `study` and `site` include the equipment that it buys. */
export interface PlannedPark {
  readonly plan: ParkPlan;
  readonly study: ParkStudy;
  readonly site: Site;
  /** In the order of `plan.candidates`. */
  readonly traces: readonly Judged["traces"][];
  /** When `dtrl` ran. */
  readonly learned?: Learned;
}

function coverageOf({ timeline, years }: Site): Coverage {
  const { localMinutes, ...intervals } = timeline;
  const [from, to] = [localMinutes[0], localMinutes[localMinutes.length - 1] + timeline.stepMinutes].map(localStamp);
  return { from, to, ...intervals, years, partial: years < 1 };
}

async function businessCaseFor(context: Context, written: ParkStudy, best: Evaluation): Promise<BusinessCase | null> {
  const { trial, candidates, judged, recommended, sizing } = best;
  if (!recommended) return null;
  const { id, controller } = recommended;
  const c = candidates.findIndex((candidate) => candidate.id === id);
  const result = judged[c].candidate.results[controller] as ControllerResult;
  const trace = judged[c].traces[controller] as Trace;
  const run = {
    trial,
    candidate: candidates[c],
    controller,
    result,
    trace,
    start: judged[c].start,
    pvKw: sizing?.pvKw ?? 0,
  };
  return businessCaseOf(context, written, candidates, run);
}

/** Chooses the transformer and any other equipment on offer for a site. All the study's series lie on `timeline`. */
export async function planSite(
  written: ParkStudy,
  timeline: Timeline,
  options: PlanOptions,
  context: Context,
  expansion?: () => Promise<Expansion>,
): Promise<PlannedPark> {
  const tried = await evaluateAlternatives(context, { ...options, written, timeline, expansion });
  const [
    { study, trial, candidates, controllers, judged, eligible, lifetime, learned, sizing, recommended, nearTies },
  ] = tried;
  const { site } = trial;
  const { data } = site;
  const { limits } = study;
  const results = judged.map(({ candidate }) => candidate);
  const chosen = candidates.findIndex(({ id }) => id === recommended?.id);
  const outage = limits.firm ? resourceOutages(site).at(0) : undefined;
  const canGrow = recommended?.bound === false && maximum(data.loadKw) > 0;
  const checking = reportingRuns(context, "Checking the choice", USUAL_CHECKING_RUNS);
  const [firm, spare, overload, businessCase, forecastValue] = await Promise.all([
    outage &&
      checking
        .run(minPeakTask, outage.site)
        .then((minPeakKw) => ({ resource: outage.resource, kw: outage.kw, minPeakKw })),
    canGrow &&
      spareGrowth(
        checking,
        trial,
        candidates[chosen],
        proxyController(eligible[chosen]),
        bestOf(eligible[chosen]).result.peakLoading,
      ),
    limits.peakLoading === 1 && overloadOf(checking, trial, candidates, eligible, study.growth, recommended),
    businessCaseFor(checking, written, tried[0]),
    chosen >= 0 && forecastValueOf(checking, site, ratingOf(candidates[chosen], limits), results[chosen]),
  ]);
  const alternatives = tried.map((each) => ({
    ...each.alternative,
    recommended: each.recommended,
    ...(each.lifetime?.paths[0] && { netPresentCost: netPresentCostOf(each), years: each.lifetime.years }),
  }));
  const netKw = uncontrolledNetKw(site);
  const found = {
    version: 1 as const,
    currency: study.currency ?? null,
    recommended,
    ...(sizing && { sizing }),
    purchases: trial.purchases ?? [],
    businessCase,
    notAssessed: planOmissions(study, site, written),
    nearTies,
    remedies: recommended ? [] : await remediesFor(checking, study, trial, candidates, results),
    netPeakKw: maximum(netKw),
    exportPeakKw: Math.max(0, -minimum(netKw)),
    renewableKwh: (sum(data.renewableKw.map((kw) => Math.max(0, kw))) * data.hours[0]) / site.years,
    minPeakKw: await trial.minPeakKw,
    firm: firm ?? null,
    coverage: coverageOf(site),
    ...(spare && { spareGrowth: spare }),
    ...(forecastValue && { forecastValue }),
    ...(overload && { overload }),
    ...(tried.length > 1 && { alternatives }),
    ...(lifetime && { lifetime }),
    ...(study.risk && { risk: await riskOf(context, trial, candidates, eligible, study.risk) }),
    ...(options.sensitivity && {
      sensitivity: await sensitivityOf(context, trial, candidates, deciding(controllers), choose(eligible).recommended),
    }),
    candidates: results,
  };
  const plan = {
    ...found,
    warnings: [...warningsOf(found, written), ...(learned?.warnings ?? [])],
  };
  return { plan, study, site, traces: judged.map(({ traces }) => traces), learned };
}
