import type { Context } from "../core/context.js";
import { percent } from "../core/text.js";
import type { Timeline } from "../core/timeline.js";
import { buildSite } from "./build-site.js";
import { type Candidate, ratingOf } from "./candidates.js";
import {
  type Checked,
  checkContingency,
  checkFade,
  checkFaultCurrent,
  checkUncontrolled,
  isOverloaded,
} from "./checks.js";
import { type Contingency, contingenciesOf } from "./contingencies.js";
import { withCaptured } from "./control/saving.js";
import type { ControllerName } from "./controllers.js";
import { isBeyondReach } from "./dispatch/peak-bounds.js";
import { atEndOfLife } from "./fade.js";
import type { Policy } from "./learning/policy.js";
import { annualisedPurchases, type Proposal } from "./purchases.js";
import { resourcesOf } from "./resources/kinds.js";
import type { CandidateResult, ContingencyCheck, ControllerResult } from "./result.js";
import type { Trace } from "./simulator.js";
import { type Site, withLoad } from "./site.js";
import { type ParkStudy, requiredGrowth } from "./study.js";
import { type OperateInput, type OperateOutput, operateTask } from "./tasks.js";

/** The site, limits and finance under which transformer sizes are assessed. */
export interface Trial extends Partial<Pick<Proposal, "purchases" | "newPvKw">> {
  readonly site: Site;
  readonly limits: ParkStudy["limits"];
  readonly finance: ParkStudy["finance"];
  /** The load growth that a unit must hold to be bought. */
  readonly spareGrowth: number;
  readonly minPeakKw: Promise<number | null>;
  /** For `dtrl`: a size's policy, once it is trained. */
  readonly policyOf?: (candidate: Candidate) => Promise<Policy | undefined>;
}

export function trialOf({ study, ...bought }: Proposal, timeline: Timeline): Trial {
  const { limits, finance } = study;
  const site = buildSite(study, timeline);
  return { site, limits, finance, ...bought, spareGrowth: requiredGrowth(study), minPeakKw: Promise.resolve(null) };
}

export interface Judged {
  readonly candidate: CandidateResult;
  readonly traces: Readonly<Partial<Record<ControllerName, Trace>>>;
  /** From `optimal`: a warm start for a similar run. */
  readonly start?: OperateOutput["start"];
}

/** Less spill than this in a year is the solver's rounding. */
const ROUNDING_KWH = 1e-3;
/** A verdict advances in binary fractions, which add up exactly. Most of them are for the run in normal operation. */
const [NORMAL_RUN_TICKS, TICKS] = [56, 64];

/** Assesses one size, with all its contingencies, at `scale` times today's load. */
export async function probe(
  context: Context,
  trial: Trial,
  candidate: Candidate,
  controller: ControllerName,
  scale: number,
): Promise<ControllerResult> {
  const grown = { ...trial, spareGrowth: 0, site: withLoad(trial.site, (kw) => kw * scale) };
  const [judged] = await judge(context, grown, [candidate], [controller]);
  return judged.candidate.results[controller] as ControllerResult;
}

/** The trial on which room to grow is checked. It is required of the transformer that is bought, not of the connection. */
function forGrowth(trial: Trial): Trial {
  return {
    ...trial,
    site: { ...trial.site, connection: undefined },
    limits: { ...trial.limits, meanLoading: undefined },
  };
}

/** Whether a size fails under every controller, by a bound or in an outage that leaves nothing to control. It is quick. */
export async function isRuledOut(context: Context, trial: Trial, candidate: Candidate): Promise<boolean> {
  const fails = async (each: Trial, scale: number): Promise<boolean> =>
    isOverloaded(each, candidate, scale) ||
    (await checkUncontrolled(context, each, candidate, scale)).breaches.length > 0;
  if (await fails(trial, 1)) return true;
  return trial.spareGrowth > 0 && !candidate.existing && fails(forGrowth(trial), 1 + trial.spareGrowth);
}

async function checkGrowth(
  context: Context,
  trial: Trial,
  candidate: Candidate,
  controller: ControllerName,
): Promise<Checked> {
  const { spareGrowth } = trial;
  const [grown, scale] = [forGrowth(trial), 1 + spareGrowth];
  const isSlow = controller === "mpc" || controller === "optimal";
  const breach = isSlow ? (await checkUncontrolled(context, grown, candidate, scale)).breaches.at(0) : undefined;
  // Where no controller can hold the load, the quickest shows why.
  const isHopeless = (): boolean =>
    isBeyondReach(
      withLoad(grown.site, (kw) => kw * scale),
      ratingOf(candidate, grown.limits),
    );
  const by = isSlow && !breach && isHopeless() ? "rule" : controller;
  const cause = breach?.reason ?? (await probe(context, grown, candidate, by, scale)).reasons.at(0);
  const lead = by === controller ? "At that load" : "No schedule holds that load. Under `rule`";
  const reason = `It lacks ${percent(spareGrowth, 0)} room to grow (\`limits.spareGrowth\`). ${lead}: ${cause}`;
  return { breaches: cause ? [{ limit: "spareGrowth", reason }] : [] };
}

/**
 * Runs every size under every controller, in parallel, and calls `onRun` as the runs advance. Results in `known` are
 * reused. Where only the choice is wanted, a run whose total cost exceeds `costCeiling` counts as infeasible unchecked.
 */
export function judge(
  context: Context,
  trial: Trial,
  candidates: readonly Candidate[],
  controllers: readonly ControllerName[],
  onRun: (share?: number) => void = () => {},
  known?: Judged,
  costCeiling = Infinity,
): Promise<Judged[]> {
  const { site, limits, finance, minPeakKw, policyOf, purchases = [] } = trial;
  const faded = atEndOfLife(site);
  const reported = new Map<string, number>();
  function advance({ id }: Candidate, controller: ControllerName, share: number): void {
    const before = reported.get(`${id} ${controller}`) ?? 0;
    reported.set(`${id} ${controller}`, Math.max(before, share));
    if (share > before) onRun(share - before);
  }
  const operate = async (
    candidate: Candidate,
    controller: ControllerName,
    more: Partial<OperateInput> = {},
  ): Promise<OperateOutput> => {
    const rating = ratingOf(candidate, limits);
    const policy = controller === "dtrl" ? await policyOf?.(candidate) : undefined;
    const input = { site, rating, controller, meanLoading: limits.meanLoading, policy, ...more };
    return context.run(operateTask, input, (share) =>
      advance(candidate, controller, Math.floor(NORMAL_RUN_TICKS * share) / TICKS),
    );
  };
  // Optima are not unique, so every size starts from the largest one's basis, whatever the order in which they run.
  const largest = candidates[candidates.length - 1];
  let reference: Promise<OperateOutput> | undefined;

  async function run(candidate: Candidate, controller: ControllerName): Promise<OperateOutput> {
    if (controller !== "optimal") return operate(candidate, controller);
    reference ??= operate(largest, "optimal");
    if (candidate === largest) return reference;
    const [{ start }, peakKw] = await Promise.all([reference, minPeakKw]);
    return operate(candidate, controller, { start, minPeakKw: peakKw ?? undefined });
  }

  const underMpc = new Map<Candidate, Promise<unknown>>();
  const checks = new Map<string, Promise<Checked>>();
  /**
   * Runs a check under `rule`, to which any controller can fall back, and repeats it under `controller` if it fails.
   * `optimal` can also do whatever `mpc` does, so it takes over a check that `mpc` has to run and passes.
   */
  async function withFallback(
    candidate: Candidate,
    name: string,
    controller: ControllerName,
    check: (by: ControllerName) => Promise<Checked>,
    isUncontrolled = site.resources.length === 0,
  ): Promise<Checked> {
    const key = `${candidate.id} ${name}`;
    const once = (by: ControllerName): Promise<Checked> => {
      const pending = checks.get(`${key} ${by}`) ?? check(by);
      checks.set(`${key} ${by}`, pending);
      return pending;
    };
    if (controller === "static") return check(controller);
    const checked = await once("rule");
    if (checked.breaches.length === 0 || isUncontrolled || (controller !== "mpc" && controller !== "optimal"))
      return checked;
    if (controller === "optimal") await underMpc.get(candidate);
    const byMpc = await checks.get(`${key} mpc`);
    return byMpc?.breaches.length === 0 ? byMpc : once(controller);
  }

  async function verdict(
    candidate: Candidate,
    controller: ControllerName,
  ): Promise<{ result: ControllerResult; trace: Trace } & Pick<Judged, "start">> {
    const reused = known?.candidate.id === candidate.id && known.candidate.results[controller];
    if (reused) {
      advance(candidate, controller, 1);
      return { result: reused, trace: known.traces[controller] as Trace, start: known.start };
    }
    const { operation, trace, start, corrections, fallback, integerGap } = await run(candidate, controller);
    const { breaches: own, ...figures } = operation;
    // `static` is the site without flexibility, which buys no battery.
    const batteries =
      controller === "static"
        ? []
        : resourcesOf(site).flatMap(({ wear }, r) => wear?.(trace.resourceKw[r], finance) ?? []);
    const totalCost = batteries.reduce(
      (total, { annualisedCost }) => total + annualisedCost,
      figures.operatingCost + candidate.annualisedInvestment + annualisedPurchases(purchases, controller),
    );
    const isOutpriced = totalCost > costCeiling;
    const holdsNormally = own.every(({ limit }) => limit === "meanLoading");
    const contingencies =
      holdsNormally && !isOutpriced
        ? contingenciesOf(site, candidate, limits, figures.spilledKwh > ROUNDING_KWH, trial.newPvKw)
        : [];
    const checked = await Promise.all(
      contingencies.map((each) =>
        withFallback(
          candidate,
          `${each.limit} ${each.outage}`,
          controller,
          (by) => checkContingency(context, each, by),
          each.isUncontrolled,
        ),
      ),
    );
    const worst = (limit: Contingency["limit"]): ContingencyCheck | undefined =>
      checked
        .flatMap(({ check }, i) => (check && contingencies[i].limit === limit ? check : []))
        .sort((a, b) => Number(a.holds) - Number(b.holds) || b.peakLoading - a.peakLoading)[0];
    const [firm, redundancy] = [worst("firm"), worst("redundancy")];
    const breaches = [...own, ...checked.flatMap((each) => each.breaches), ...checkFaultCurrent(site, candidate)];
    const holdsSoFar = (): boolean => !isOutpriced && breaches.every(({ limit }) => limit === "meanLoading");
    if (faded && controller !== "static" && holdsSoFar()) {
      const rating = ratingOf(candidate, limits);
      const worn = await withFallback(candidate, "fade", controller, (by) => checkFade(context, faded, rating, by));
      breaches.push(...worn.breaches);
    }
    if (trial.spareGrowth > 0 && !candidate.existing && holdsSoFar()) {
      const grown = await withFallback(candidate, "growth", controller, (by) =>
        checkGrowth(context, trial, candidate, by),
      );
      breaches.push(...grown.breaches);
    }
    advance(candidate, controller, 1);
    const result = {
      feasible: breaches.length === 0 && !isOutpriced,
      reasons: breaches.map(({ reason }) => reason),
      brokenLimits: [...new Set(breaches.map(({ limit }) => limit))],
      totalCost,
      ...figures,
      batteries,
      ...(firm && { firm }),
      ...(redundancy && { redundancy }),
      ...(corrections && { corrections }),
      ...(integerGap !== undefined && { integerGap }),
      ...(fallback && { fallback }),
    };
    return { result, trace, start };
  }

  return Promise.all(
    candidates.map(async (candidate) => {
      const pending = controllers.map((controller) => verdict(candidate, controller));
      underMpc.set(candidate, pending[controllers.indexOf("mpc")]);
      const verdicts = await Promise.all(pending);
      const byController = <K extends "result" | "trace">(key: K): Record<string, (typeof verdicts)[number][K]> =>
        Object.fromEntries(controllers.map((controller, i) => [controller, verdicts[i][key]]));
      return {
        candidate: {
          ...candidate,
          units: candidate.units.map(({ kva }) => kva),
          results: withCaptured(byController("result")),
        },
        traces: byController("trace"),
        start: verdicts.find(({ start }) => start)?.start,
      };
    }),
  );
}
