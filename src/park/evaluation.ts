import { behind } from "../core/background.js";
import { type Context, counter } from "../core/context.js";
import type { Timeline } from "../core/timeline.js";
import { type Alternative, alternativesOf } from "./alternatives.js";
import { buildSite } from "./build-site.js";
import { type Candidate, candidatesOf } from "./candidates.js";
import { deciding } from "./choice.js";
import { CONTROLLERS, type ControllerName } from "./controllers.js";
import { type Judged, judge, type Trial, trialOf } from "./judge.js";
import type { Expansion } from "./learning/learner.js";
import type { Policy } from "./learning/policy.js";
import { type Learned, learnFor } from "./learning/train.js";
import { type SizeSelection, selectSize } from "./outlook/selection.js";
import type { Proposal } from "./purchases.js";
import type { CandidateResult } from "./result.js";
import { type Sizing, sizeEquipment } from "./sizing/confirm.js";
import { withSizes } from "./sizing/equipment.js";
import type { ParkStudy } from "./study.js";
import { StudyError } from "./study-error.js";
import { minPeakTask } from "./tasks.js";

export interface EvaluationInput {
  /** The study as the user wrote it. */
  readonly written: ParkStudy;
  readonly timeline: Timeline;
  readonly controllers?: readonly ControllerName[];
  readonly kva?: readonly number[];
  expansion?(): Promise<Expansion>;
}

/** Every transformer size, assessed for one alternative. */
export interface Evaluation extends SizeSelection {
  readonly alternative: Alternative;
  /** The study with the alternative's equipment. */
  readonly study: ParkStudy;
  readonly trial: Trial;
  readonly candidates: readonly Candidate[];
  readonly controllers: readonly ControllerName[];
  judged: readonly Judged[];
  /** The results among which the size was chosen. */
  readonly eligible: readonly CandidateResult[];
  readonly sizing?: Sizing;
  readonly learned?: Learned;
}

async function evaluate(
  context: Context,
  input: EvaluationInput,
  version: Proposal & { alternative: Alternative },
  stage: string,
): Promise<Evaluation> {
  const { written, timeline, expansion } = input;
  const controllers = CONTROLLERS.filter((name) => input.controllers?.includes(name) ?? (name !== "dtrl" || expansion));
  const sized =
    written.sizing &&
    (await sizeEquipment(context, version, buildSite(version.study, timeline), controllers, input.kva));
  const proposal = sized ? withSizes(version, sized.sizing) : version;
  const { study } = proposal;
  const base = trialOf(proposal, timeline);
  const { site } = base;
  const candidates = sized?.candidates ?? candidatesOf(study, site, input.kva);
  // Without flexible resources there is nothing to learn, and `dtrl` is the rule.
  const learns = controllers.includes("dtrl") && (site.resources.length > 0 || !expansion);
  const learning = learns ? learnFor(context, study, site, candidates, await expansion?.()) : undefined;
  // The other controllers run on the workers that training leaves idle. Their stage is shown once training ends.
  const others = learning ? behind(context, learning) : context;
  const policyOf = async ({ id }: Candidate): Promise<Policy | undefined> => (await learning)?.policies.get(id);
  const trial = { ...base, minPeakKw: others.run(minPeakTask, site), policyOf };
  let unshown = 0;
  let onRun = (share = 1): void => {
    unshown += share;
  };
  const trained = Promise.resolve(learning).then((learned) => {
    onRun = counter(context, stage, candidates.length * controllers.length, unshown);
    return learned;
  });
  const [learned, judged] = await Promise.all([
    trained,
    judge(others, trial, candidates, controllers, (share) => onRun(share), sized?.judged),
    trial.minPeakKw,
  ]);
  // `static` buys no battery, so it belongs to the alternative without one.
  const buysBattery = study.storage.length > written.storage.length;
  const dropsStatic = buysBattery && (deciding(controllers).length > 1 || Boolean(sized));
  const eligible = judged.map(({ candidate }) => {
    const { static: _, ...controlled } = candidate.results;
    return dropsStatic ? { ...candidate, results: controlled } : candidate;
  });
  const selection = await selectSize(context, trial, candidates, eligible, study.growth);
  const { alternative } = version;
  return {
    alternative,
    study,
    trial,
    candidates,
    controllers,
    judged,
    eligible,
    learned,
    sizing: sized?.sizing,
    ...selection,
  };
}

export function netPresentCostOf({ lifetime, recommended }: SizeSelection): number | undefined {
  return lifetime?.paths.find(({ first }) => first === recommended?.id)?.netPresentCost;
}

/** Feasible alternatives come first; among them the one that lasts longest, and then the cheapest. */
function byMerit(a: Evaluation, b: Evaluation): number {
  const cost = (each: Evaluation): number => netPresentCostOf(each) ?? each.recommended?.totalCost ?? Infinity;
  return (b.lifetime?.years ?? 0) - (a.lifetime?.years ?? 0) || cost(a) - cost(b) || 0;
}

/** Evaluates each of the study's alternatives, and returns them best first. Only the best keeps its schedules. */
export async function evaluateAlternatives(context: Context, input: EvaluationInput): Promise<Evaluation[]> {
  const { sizing, batteryOptions } = input.written;
  if (sizing?.battery && batteryOptions.length > 0) {
    throw new StudyError(
      ["batteryOptions"],
      "`batteryOptions` and `sizing.battery` both choose the battery.",
      "Keep one of them.",
    );
  }
  const versions = alternativesOf(input.written);
  const evaluations: Evaluation[] = [];
  for (const [i, version] of versions.entries()) {
    const stage = `Simulating each size${versions.length > 1 ? ` (alternative ${i + 1} of ${versions.length})` : ""}`;
    evaluations.push(await evaluate(context, input, version, stage));
    for (const worse of evaluations.sort(byMerit).slice(1)) worse.judged = [];
  }
  return evaluations;
}
