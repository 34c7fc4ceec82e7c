import type { Context } from "../core/context.js";
import { sum } from "../numerics/vectors.js";
import type { Check, Verdict } from "./check/check.js";
import { type CheckedAreas, KEPT_BRANCH_STEPS } from "./checked-areas.js";
import { added, type Costs, NO_COSTS, totalOf } from "./costs.js";
import { kindOf, type Measure, type Operated, type Plan } from "./measures/kinds.js";
import { excessOf, isPinned, type Limit, relieve } from "./model/limit.js";
import { linearise, viewsOf } from "./model/linearise.js";
import { type LossesNear, lossesNear } from "./model/losses.js";
import { chosenIn } from "./model/zones.js";
import { affects, type Dual, type Loaded } from "./operation/dispatch.js";
import { type Operating, operate } from "./operation/operate.js";
import { pause, progressIn } from "./pause.js";
import { peakOf } from "./series.js";
import { type GridStudy, stepsOf } from "./study.js";

/** A plan with its schedules and its AC check, and its costs by that check. */
export interface Checked {
  readonly plan: Plan;
  readonly schedules: readonly Operated[];
  readonly verdict: Verdict;
  readonly costs: Costs;
  readonly investment: number;
}

export type Limits = ReadonlyMap<string, Limit>;

export interface Verification extends Checked {
  /** It holds every limit that has not been given up. */
  readonly holds: boolean;
  /** The model had it violate a limit, so it was dispatched only once, and roughly. */
  readonly isInfeasible: boolean;
  /** The keys of the limits that any of its AC years violated. */
  readonly violated: ReadonlySet<string>;
  /** After restoration it violates a limit for so long that its batteries came nowhere near holding it. */
  readonly isPersistent: boolean;
}

/** The limits that a plan's last AC year was read into, and the same with the worst of all its AC years in each step. */
export interface Readings {
  readonly read: Limits;
  readonly raised: Limits;
  /** By zone: the duals of the limits that no dispatch could hold, if that ended the check. */
  readonly conflicts: readonly (readonly Dual[])[];
  /** By that last year, where lines are on offer and the year is small enough to keep. */
  readonly losses?: LossesNear;
}

/** An AC year's verdict, the limits as read from it, and those that it violates. */
interface SolvedYear {
  readonly verdict: Verdict;
  readonly renewed: Limits;
  readonly failing: readonly Limit[];
}

export interface Verifier extends Omit<Operating, "measures"> {
  readonly baseCheck: Check;
  readonly offer: readonly Measure[];
  readonly context: Context;
  /** In the model, no plan without storage holds the limits. */
  readonly needsStorage: boolean;
  /** The limits of restored states are checked and reported, but no measure is sought for them. */
  readonly leavesRestoration: boolean;
  isGivenUp(limit: Limit): boolean;
}

const STAGE = "Checking a plan by AC power flow";
/** A plan is dispatched and checked at most so many times. */
const MAX_PASSES = 7;
/** Without regulating taps, so many more passes come before the margins grow. */
const SETTLING_PASSES = 2;
/** The share of a limit that the first passes keep free. Each later one keeps three times as much. */
const FIRST_MARGIN = 4e-4;
/** Once a plan holds, a dispatch that is paid for is tried once more on its own AC year, with this margin. */
const LAST_MARGIN = 1e-4;
/** A tap step changes a current by about this share, so batteries keep it free where taps regulate. */
const TAP_MARGIN = 0.012;

/** A violation in more than this share of the steps is persistent. */
const PERSISTENT = 0.1;

export function scheduleOf(schedules: readonly Operated[], { id }: Measure): Operated | undefined {
  return schedules.find(({ measure }) => measure.id === id);
}

/** The measures of a plan, and the standing ones that its schedules use. */
export function measuresOf({ plan, schedules }: Pick<Checked, "plan" | "schedules">): Measure[] {
  return [...plan, ...schedules.map(({ measure }) => measure).filter((it) => kindOf(it).operation?.standing)];
}

export function priced(
  { study, baseCheck }: Pick<Verifier, "study" | "baseCheck">,
  plan: Plan,
  schedules: readonly Operated[],
  verdict: Verdict,
): Checked {
  const accounts = measuresOf({ plan, schedules }).map((it) =>
    kindOf(it).account(it, study, scheduleOf(schedules, it)),
  );
  const losses = { ...NO_COSTS, losses: verdict.lossCost - baseCheck.verdict.lossCost };
  const costs = accounts.reduce((total, it) => added(total, it.costs), losses);
  return { plan, schedules, verdict, costs, investment: sum(accounts.map(({ price }) => price)) };
}

/**
 * Dispatches a plan against `limits`, keeping `share` of each free. Parts that are known to hold keep their schedules,
 * unless a limit that they share with another part is violated beside those schedules.
 */
export function dispatched(
  verifier: Verifier,
  areas: CheckedAreas,
  plan: Plan,
  limits: Limits,
  share = FIRST_MARGIN,
  isEstimate = false,
): ReturnType<typeof operate> {
  const held = areas.heldUnder(plan);
  const { study, offer } = verifier;
  const standing = offer.filter((it) => kindOf(it).operation?.standing);
  const regulates = hasRegulators(study);
  const chosen = chosenIn(plan);
  const all = [...limits.values()].flatMap((limit) =>
    verifier.isGivenUp(limit) ? [] : { limit, parts: areas.partsOf(limit) },
  );
  const excessBeside = ({ limit, parts }: (typeof all)[number]): Float32Array => {
    const excess = excessOf(limit, chosen);
    for (const it of parts.flatMap((part) => held[part] ?? [])) relieve(excess, limit, it.measure.bus, it);
    return excess;
  };
  const isShared = ({ parts }: (typeof all)[number]): boolean =>
    parts.some((part) => held[part]) && parts.some((part) => !held[part]);
  for (let isSettled = false; !isSettled; ) {
    const violated = all.filter((it) => isShared(it) && peakOf(excessBeside(it)) > 0);
    for (const { parts } of violated) for (const part of parts) held[part] = undefined;
    isSettled = violated.length === 0;
  }
  const loaded = all.flatMap((it): Loaded[] => {
    const { limit, parts } = it;
    if (parts.every((part) => held[part])) return [];
    const isCheap = regulates && limit.q && !standing.some((it) => affects(limit, it));
    const margin = limit.size * Math.max(share, isCheap ? Math.min(TAP_MARGIN, study.search.margin) : 0);
    return [{ limit, excess: excessBeside(it), margin }];
  });
  const measures = [...plan, ...standing].filter(({ bus }) => !held[areas.partOf(bus)]);
  const { schedules, ...missed } = operate({ ...verifier, measures }, loaded, isEstimate);
  return { ...missed, schedules: [...held.flatMap((it) => it ?? []), ...schedules] };
}

/** The standing measures whose schedules cost money. */
function paidFor({ study }: Verifier, { schedules }: Checked): Measure[] {
  const costOf = (it: Operated): number => totalOf(kindOf(it.measure).account(it.measure, study, it).costs);
  return schedules.flatMap((it) => (kindOf(it.measure).operation?.standing && costOf(it) > 0 ? it.measure : []));
}

/** A limit whose excess under `plan` is at least `earlier`'s in every step. */
function raisedTo(limit: Limit, earlier: Limit | undefined, plan: Plan): Limit {
  if (!earlier) return limit;
  const [now, before] = [limit, earlier].map((it) => excessOf(it, chosenIn(plan)));
  return { ...limit, p: limit.p.map((mw, t) => mw + Math.max(0, before[t] - now[t])) };
}

function hasRegulators({ network }: GridStudy): boolean {
  return network.branches.some(({ tapChanger }) => tapChanger?.holds);
}

/** Whether a problem is a lack of supply or of a solution that the network without measures does not have. */
function isNew({ baseCheck }: Verifier, { kind, at }: Verdict["problems"][number]): boolean {
  const isKnown = baseCheck.verdict.problems.some((it) => it.kind === kind && it.at === at);
  return (kind === "no-solution" || kind === "unsupplied") && !isKnown;
}

/**
 * Dispatches a plan, checks it by AC power flow, and reads the limits anew from that year until the dispatch holds. The
 * first year's sensitivities are kept, so that the dispatch settles instead of moving between nearly equal plants. If it
 * does not, margins grow and each step keeps the worst excess that it has shown. Regulating taps make the year
 * discontinuous, so with them that begins at once.
 */
export async function verify(
  verifier: Verifier,
  areas: CheckedAreas,
  plan: Plan,
  known: Limits,
  isInfeasible: boolean,
): Promise<Verification & Readings> {
  const { study, offer, context } = verifier;
  const [read, raised] = [new Map<string, Limit>(), new Map<string, Limit>()];
  const isOperated = [...plan, ...offer.filter((it) => kindOf(it).operation?.standing)].some(
    (it) => kindOf(it).operation,
  );
  const settling = hasRegulators(study) ? 0 : SETTLING_PASSES;
  const violated = new Set<string>();
  let conflicts: Readings["conflicts"] = [];
  let [isPersistent, wasTight] = [false, false];
  const keepsYear =
    study.measures.lines.length > 0 && study.network.branches.length * stepsOf(study) <= KEPT_BRANCH_STEPS;
  let lastCheck: Check | undefined;
  // A function of its own, since the loop's variables would keep one AC year in memory while the next is solved.
  const solveYear = (schedules: readonly Operated[], limits: Limits, pass: number): SolvedYear => {
    const watched = [...limits.values()].flatMap(({ watch }) => watch ?? []);
    const check = areas.check(plan, schedules, watched, progressIn(context, STAGE, pass, MAX_PASSES + settling));
    const views = viewsOf(check, limits, pass > 0 && settling > 0).filter(
      ({ limit }) => !(limit.restored && verifier.leavesRestoration),
    );
    if (keepsYear) lastCheck = check;
    const failing = views.flatMap(({ limit, isViolated }) => (isViolated ? limit : []));
    return { verdict: check.verdict, renewed: linearise(views, offer), failing };
  };
  let [best, last]: (Checked | undefined)[] = [];
  for (let pass = 0; pass < MAX_PASSES + settling; pass++) {
    await pause(context, STAGE, pass, MAX_PASSES + settling);
    const hasHeld = best !== undefined;
    const isTight: boolean = best !== undefined && best === last && !wasTight && paidFor(verifier, best).length > 0;
    wasTight ||= isTight;
    // The plan's own AC years supersede the copies that were read from other plans.
    const limits = new Map([...known, ...(isTight ? read : raised)].filter(([, it]) => pass === 0 || !isPinned(it)));
    const grown = FIRST_MARGIN * 3 ** Math.max(0, pass - 1 - settling);
    const share = isTight ? LAST_MARGIN : Math.min(grown, Math.max(FIRST_MARGIN, study.search.margin));
    const { schedules, ...missed } = dispatched(verifier, areas, plan, limits, share, isInfeasible);
    if (missed.shortfall > 0 && pass > 0) {
      conflicts = missed.conflicts;
      break;
    }
    await pause(context, STAGE, pass, MAX_PASSES + settling);
    const { verdict, renewed, failing } = solveYear(schedules, limits, pass);
    const held = areas.heldUnder(plan);
    const failingParts = new Set(failing.flatMap((it) => areas.partsOf(it)));
    for (const [key, limit] of renewed) {
      const isOpen = pass > settling && areas.partsOf(limit).some((part) => !held[part] || failingParts.has(part));
      raised.set(key, isOpen ? raisedTo(limit, raised.get(key), plan) : limit);
      read.set(key, limit);
    }
    for (const { key } of failing) violated.add(key);
    last = priced(verifier, plan, schedules, verdict);
    const { problems } = verdict;
    isPersistent =
      missed.shortfall > 0 &&
      !isInfeasible &&
      verifier.needsStorage &&
      !verifier.leavesRestoration &&
      problems.some((it) => it.restoredBy && it.steps.length > PERSISTENT * stepsOf(study));
    const isSound = !problems.some((it) => isNew(verifier, it));
    const holds = problems.length === 0 || (isSound && failing.every(verifier.isGivenUp));
    if (holds && (!best || totalOf(last.costs) < totalOf(best.costs))) best = last;
    // A first dispatch on borrowed sensitivities may hold, and yet curtail more than it must.
    const standing = pass === 0 ? measuresOf(last).slice(plan.length) : hasHeld ? [] : paidFor(verifier, last);
    const improvable = standing.map(({ bus }) => areas.partOf(bus)).filter((part) => !held[part]);
    if (!isInfeasible && isSound) areas.keep(plan, schedules, new Set([...failingParts, ...improvable]));
    const isDone = holds ? improvable.length === 0 : hasHeld && pass > 1 + Number(wasTight);
    if (isDone || !isOperated || isInfeasible || isPersistent) break;
  }
  const outcome = { holds: best !== undefined, isInfeasible, isPersistent };
  const losses = lastCheck && !isInfeasible ? lossesNear(lastCheck, verifier.baseCase, offer) : undefined;
  return { ...((best ?? last) as Checked), ...outcome, read, raised, losses, violated, conflicts };
}
