import { type Context, withProgress } from "../core/context.js";
import { LpSolver, loadHighs } from "../numerics/lp-solver.js";
import { type Check, checkPlan } from "./check/check.js";
import { faultConditions } from "./check/fault-levels.js";
import { CheckedAreas } from "./checked-areas.js";
import { kindOf, type Measure, offerOf, type Plan, planKey, slotOf } from "./measures/kinds.js";
import type { Diagnosis } from "./measures/measure.js";
import { multipliersOf } from "./model/cuts.js";
import { excessOf, type Limit, pinnedTo } from "./model/limit.js";
import { type LimitView, linearise, viewsOf } from "./model/linearise.js";
import type { LossesNear } from "./model/losses.js";
import { type Basis, type Condition, scopeOf } from "./model/master.js";
import type { Found, SearchModel } from "./model/model.js";
import { Decomposition, hasBattery, type Incumbent, type Proposal } from "./model/search.js";
import {
  nearsCircuitOutage,
  needsSecondCircuit,
  secondCircuitsIn,
  withCircuitOutages,
} from "./model/second-circuits.js";
import type { TrustRegion } from "./model/trust-region.js";
import { conflictsIn, leastOverloaded } from "./model/unreachable.js";
import { chosenIn } from "./model/zones.js";
import { BaseCase } from "./operation/base-case.js";
import { BlockSolver } from "./operation/block-solver.js";
import { pause, progressIn } from "./pause.js";
import { learningOf } from "./settings.js";
import { beamOptions, type SolvedComponents } from "./solvers/milp.js";
import type { GridStudy } from "./study.js";
import { type Checked, dispatched, type Limits, priced, type Verification, type Verifier, verify } from "./verify.js";
import { checkTask, runSearch, type Search, searchTask } from "./work.js";

const FIRST_STAGE = "Solving the year as the network stands";
/** One search solves the master at most so many times. Unlike a time, that gives the same plan on every machine. */
const MAX_SOLVES = 160;
/** The share of a limit that the search keeps free once a plan has failed on it, and its growth with each failure. */
const FIRST_SEARCH_MARGIN = 0.001;
const MARGIN_GROWTH = 4;
/** The time for a MILP once a search has timed out. */
const LAST_SECONDS = 10;
/** A dispatch that takes more pivots than this counts as failed. */
const MAX_PIVOTS = 500_000;
/** A rating that the model predicts to within this share stays as it was linearised. */
const ACCURATE_WITHIN = 0.025;

export interface Attempt extends Checked {
  readonly search: Search;
  readonly found: Found;
}

export function atRiskMwh({ verdict }: Checked): number {
  return verdict.unservedMwh + verdict.curtailmentNeededMwh;
}

/** Searches a study's linear model, checks each plan by AC power flow, and linearises anew around what it has checked. */
export class Planner implements Verifier {
  readonly baseCheck: Check;
  readonly baseCase: BaseCase;
  /** The limits of the network without measures. */
  readonly views: readonly LimitView[];
  readonly baseLimits: Limits;
  readonly diagnosis: Diagnosis;
  readonly offer: readonly Measure[];
  /** As read from an AC year that differed from the model. The search's own may be raised where a dispatch failed. */
  limits: Limits;
  /** As read from the last AC year that had them, however little it differed. The lower bound rests on these. */
  readonly lastRead = new Map<string, Limit>();
  decomposition: Decomposition;
  /** The places, or their N-1 states, that no plan can hold. */
  readonly givenUp = new Set<string>();
  needsStorage = false;
  leavesRestoration = false;
  rounds = 0;
  /** A search has run out of solves or of time. Each later one solves the master once, and checks that plan. */
  hasTimedOut = false;
  private readonly areas: CheckedAreas;
  solves = 0;
  /** The cost of the last solution of the master. */
  lastSolutionCost = Infinity;
  private searched: Limits;
  /** The second circuits for which the search's allowance for their outages is exact. At first it makes none. */
  private circuits: Plan | undefined;
  /** A plan with second circuits that lost to one without, before either had an AC check. */
  runnerUp: Incumbent | undefined;
  private losses: LossesNear | undefined;
  private solved: SolvedComponents = new Map();
  private readonly margins = new Map<string, number>();
  private readonly conditions: Condition[] = [];
  private readonly verified = new Map<string, Verification>();

  constructor(
    readonly study: GridStudy,
    readonly context: Context,
    readonly solver: BlockSolver,
  ) {
    this.baseCheck = checkPlan(study, [], [], [], [], progressIn(context, FIRST_STAGE, 0, 1));
    this.areas = new CheckedAreas(study, this.baseCheck);
    this.baseCase = new BaseCase(this.baseCheck);
    this.views = viewsOf(this.baseCheck);
    this.diagnosis = { check: this.baseCheck, violated: this.views.filter(({ isViolated }) => isViolated) };
    this.offer = offerOf(study, this.diagnosis);
    this.baseLimits = this.limits = this.searched = linearise(this.views, this.offer);
    this.decomposition = new Decomposition(this.basisOf(this.searched), solver, {
      multipliers: [],
      conditions: [],
      ceiling: Infinity,
    });
  }

  isGivenUp = (limit: Limit): boolean => this.givenUp.has(limit.place) || this.givenUp.has(scopeOf(limit));

  plansThatHold(): Plan[] {
    return [...this.verified.values()].flatMap(({ holds, plan }) => (holds ? [plan] : []));
  }

  /** Undefined if the plan has had no AC check. */
  verificationOf(plan: Plan): Verification | undefined {
    return this.verified.get(planKey(plan));
  }

  /** The limits that a plan violates in its AC year, as read from that year, after one dispatch on the model. */
  violatedBy(plan: Plan): Limit[] {
    const { schedules } = dispatched(this, this.areas, plan, this.searched);
    const watched = [...this.searched.values()].flatMap(({ watch }) => watch ?? []);
    const views = viewsOf(this.areas.check(plan, schedules, watched), this.searched);
    return [
      ...linearise(
        views.filter(({ isViolated }) => isViolated),
        this.offer,
      ).values(),
    ];
  }

  basisOf(limits: Limits): Basis {
    const { study, baseCase, offer } = this;
    return { study, baseCase, offer, limits: [...limits.values()].filter((it) => !this.isGivenUp(it)) };
  }

  private rebuild(): void {
    const { multipliers, master } = this.decomposition;
    const unreachable = leastOverloaded([...this.searched.values()].filter(this.isGivenUp));
    const conditions = [...this.conditions, ...unreachable].filter(({ place }) => !this.givenUp.has(place));
    const { circuits } = this;
    const basis = this.basisOf(this.searched);
    const limits = circuits ? basis.limits.map((it) => withCircuitOutages(it, circuits)) : basis.limits;
    this.decomposition = new Decomposition({ ...basis, limits, losses: this.losses }, this.solver, {
      multipliers,
      conditions,
      ceiling: master.ceiling,
    });
    this.solved = new Map();
  }

  private impose(conditions: readonly Condition[]): void {
    const { master } = this.decomposition;
    this.conditions.push(...conditions);
    master.cuts.push(...conditions.map((it) => master.cutOfCondition(it)));
  }

  /** Starts the count and the clock of one search. The function that it returns tells whether the search must end. */
  startClock(): () => boolean {
    const end = performance.now() + 1000 * (this.study.search.maxSeconds ?? Infinity);
    const last = this.solves + MAX_SOLVES;
    return () => {
      this.hasTimedOut ||= this.solves >= last || performance.now() >= end;
      return this.hasTimedOut;
    };
  }

  nearsCircuitOutage(plan: Plan): boolean {
    return nearsCircuitOutage(plan, this.searched.values());
  }

  /** Makes the allowance for outages of second circuits exact for `plan`, or drops it. Tells whether that changed it. */
  allowFor(plan: Plan | undefined): boolean {
    const circuits = plan && secondCircuitsIn(plan, this.searched.values());
    if ((circuits && planKey(circuits)) === (this.circuits && planKey(this.circuits))) return false;
    this.circuits = circuits;
    this.rebuild();
    return true;
  }

  /**
   * The best plan that a solver finds in the linear model. It stops when it has none that undercuts the `incumbent`.
   * The first plan with second circuits sets the allowance for their outages. That favours plans like it, so the allowance
   * of a plan without any is tried too.
   */
  async propose(search: Search, mustStop = this.startClock(), incumbent?: Incumbent): Promise<Proposal> {
    const first = await this.search(search, mustStop, incumbent);
    if (search.solver === "upgrade-only" && !incumbent) this.needsStorage = first.found.violation > 0;
    if (this.circuits || first.found.violation > 0 || !this.nearsCircuitOutage(first.plan)) return first;
    this.allowFor(first.plan);
    const doubled = await this.search(search, mustStop, incumbent);
    const cost = doubled.found.violation > 0 ? Infinity : doubled.found.cost;
    this.allowFor([]);
    const single = await this.search(search, mustStop, cost < Infinity ? { plan: doubled.plan, cost } : incumbent);
    if (single.found.violation === 0 && single.found.cost < cost) {
      this.runnerUp = { plan: doubled.plan, cost };
      return single;
    }
    this.allowFor(doubled.plan);
    return doubled;
  }

  /** One run of the decomposition, within the short-circuit ratings. */
  private async search(search: Search, mustStop: () => boolean, incumbent?: Incumbent): Promise<Proposal> {
    const learning = learningOf(this.study.search);
    let solves = 0;
    const solve = async (model: SearchModel, region?: TrustRegion): Promise<Found> => {
      await pause(this.context, `Searching with ${search.solver}`, solves++, solves + 1);
      const { maxSeconds } = this.study.search;
      const timeLimit = maxSeconds && this.hasTimedOut ? LAST_SECONDS : maxSeconds;
      this.solves++;
      const found = await runSearch(
        { ...beamOptions(this.study), ...search, model, region, learning, timeLimit },
        search.maxDeviation === undefined ? this.solved : undefined,
      );
      this.lastSolutionCost = found.violation > 0 ? Infinity : found.cost;
      return found;
    };
    for (;;) {
      const proposal = await this.decomposition.converge(solve, mustStop, { incumbent });
      const faults = proposal.found.violation > 0 ? [] : faultConditions(this.study, proposal.plan, this.offer);
      const open = faults.filter(({ place }) => !this.givenUp.has(place));
      if (open.length === 0 || mustStop()) return proposal;
      this.impose(open);
    }
  }

  /** Whether a limit as the model has it still describes what an AC year showed of it under `plan`. */
  private isStillAccurate(limit: Limit, plan: Plan): boolean {
    const known = this.searched.get(limit.key);
    const { standing } = this.decomposition.master;
    if (!known || !limit.q || standing.some(({ bus }) => limit.mwRelief.has(bus))) return false;
    const [shown, predicted] = [limit, known].map((it) => excessOf(it, chosenIn(plan)));
    const error = ACCURATE_WITHIN * limit.size;
    for (let t = 0; t < shown.length; t++)
      if (Math.abs(shown[t] - predicted[t]) > error && Math.max(shown[t], predicted[t]) >= -4 * error) return false;
    return true;
  }

  /** Checks a plan, and takes what its AC year shows into the model. Tells whether the model has changed. */
  async check({ plan, found }: Proposal, updatesModel: boolean): Promise<[Verification, boolean]> {
    this.rounds++;
    const checked = await verify(this, this.areas, plan, this.searched, found.violation > 0);
    // The readings are as large as the model, so they are not kept with each plan.
    const { read, raised, conflicts, losses, ...verification } = checked;
    this.verified.set(planKey(plan), verification);
    if (!updatesModel || checked.isPersistent) return [verification, false];
    const isSame = plan.length + checked.schedules.length === 0 && checked.holds;
    const held = this.areas.heldUnder(plan);
    const holdsAt = (limit: Limit): boolean => checked.holds || this.areas.partsOf(limit).every((part) => held[part]);
    const renewed = (isSame ? [] : [...read]).flatMap(([key, it]): [string, Limit][] => {
      if (holdsAt(it)) return this.isStillAccurate(it, plan) || needsSecondCircuit(it) ? [] : [[key, it]];
      const limit = raised.get(key) as Limit;
      return needsSecondCircuit(limit) && !checked.violated.has(key) ? [] : [[key, limit]];
    });
    this.limits = new Map([...this.limits, ...renewed.map(([key]) => [key, read.get(key) as Limit] as const)]);
    if (!isSame) for (const [key, limit] of read) this.lastRead.set(key, limit);
    // A limit on which a plan fails outlasts later readings: first as a copy for those units, then as a growing margin.
    const failedOn = checked.isInfeasible
      ? []
      : [...checked.violated].filter((key) => !holdsAt(read.get(key) as Limit));
    const conflicting = new Set(conflicts.flat().map(({ limit }) => limit.key));
    const pinned: [string, Limit][] = [];
    for (const key of failedOn) {
      const limit = pinnedTo(raised.get(key) as Limit, chosenIn(plan));
      const grown = Math.max(FIRST_SEARCH_MARGIN, MARGIN_GROWTH * (this.margins.get(key) ?? 0));
      if (limit && !this.searched.has(limit.key)) pinned.push([limit.key, limit]);
      else if (conflicting.size === 0 || conflicting.has(key) || this.margins.has(key))
        this.margins.set(key, Math.min(this.study.search.margin, grown));
      // Where a conflict elsewhere ended the check, a limit might yet have held. It gets that benefit once.
      if (!this.margins.has(key)) this.margins.set(key, 0);
    }
    const exact = failedOn.flatMap((key) => pinnedTo(read.get(key) as Limit, chosenIn(plan)) ?? []);
    this.limits = new Map([...this.limits, ...exact.map((it) => [it.key, it] as const)]);
    const withMargin = ([key, limit]: [string, Limit]): [string, Limit] => {
      const mw = (this.margins.get(key) ?? 0) * limit.size;
      return [key, mw > 0 ? { ...limit, offset: limit.offset + mw } : limit];
    };
    this.searched = new Map([...this.searched, ...renewed.map(withMargin), ...pinned]);
    this.losses = losses ?? this.losses;
    const circuits = secondCircuitsIn(plan, this.searched.values());
    if (this.circuits || circuits.length > 0) this.circuits = circuits;
    // The search's own dispatch is of the worst steps only, and may overlook what the full one has met.
    for (const duals of conflicts)
      if (hasBattery(plan, duals)) this.decomposition.multipliers.push(multipliersOf(duals, false));
    if (renewed.length > 0) this.rebuild();
    return [verification, renewed.length > 0];
  }

  /** Rules out a plan that fails its AC year although the model, read from that year, says that it holds. */
  exclude(plan: Plan): void {
    const taken = new Set(plan.map(({ id }) => id));
    const relevant = new Set([...this.searched.values()].flatMap(({ slots }) => [...slots.keys()]));
    const others = this.offer.filter(
      (it) => taken.has(it.id) || relevant.has(slotOf(it)) || kindOf(it).operation?.standing === false,
    );
    const values = new Map(others.map(({ id }) => [id, taken.has(id) ? 1 : -1]));
    this.impose([{ place: `plan ${this.conditions.length}`, constant: 1 - plan.length, values }]);
  }

  /** Gives up the limits that make the model infeasible. Tells whether there were any. */
  giveUp({ plan }: Proposal): boolean {
    const places = conflictsIn(this.decomposition, plan).filter((place) => !this.givenUp.has(place));
    for (const place of places) this.givenUp.add(place);
    this.verified.clear();
    this.rebuild();
    return places.length > 0;
  }

  /** Drops the limits of restored states from the model. */
  leaveRestoration(): void {
    const rest = (limits: Limits): Limits => new Map([...limits].filter(([, it]) => !it.restored));
    [this.limits, this.searched, this.leavesRestoration] = [rest(this.limits), rest(this.searched), true];
    this.verified.clear();
    this.rebuild();
  }

  /** Runs each search once on the model as it stands, in parallel, and checks its plan. */
  attempt(searches: readonly Search[], stage: string): Promise<Attempt[]> {
    const { study, context, searched } = this;
    const { master } = this.decomposition;
    const shared = { model: master.model(), learning: learningOf(study.search) };
    const checks = new Map<string, Promise<Checked>>([...this.verified].map(([key, it]) => [key, Promise.resolve(it)]));
    const check = async (plan: Plan): Promise<Checked> => {
      // The checks end in any order, so none may build on another.
      const areas = new CheckedAreas(study, this.baseCheck);
      const verifier = { ...this, solver: new BlockSolver(this.solver.solver) };
      const { schedules, shortfall } = dispatched(verifier, areas, plan, searched);
      const verdict = await context.run(checkTask, { study, plan, schedules });
      const isFinal =
        verdict.problems.length === 0 ||
        schedules.length === 0 ||
        shortfall > 0 ||
        this.givenUp.size > 0 ||
        this.leavesRestoration;
      return isFinal ? priced(this, plan, schedules, verdict) : verify(verifier, areas, plan, searched, false);
    };
    const work = searches.map(async (search) => {
      const found = await context.run(searchTask, { ...search, ...shared });
      const plan = master.planOf(master.optionsAt(shared.model, found.plan));
      if (!checks.has(planKey(plan))) checks.set(planKey(plan), check(plan));
      const { schedules, verdict, costs, investment } = await (checks.get(planKey(plan)) as Promise<Checked>);
      return { search, found, plan, schedules, verdict, costs, investment };
    });
    return withProgress(context, stage, work);
  }
}

/** Has `use` work with a planner, whose solver is released afterwards. */
export async function withPlanner<T>(
  study: GridStudy,
  context: Context,
  use: (planner: Planner) => Promise<T>,
): Promise<T> {
  const solver = new LpSolver(await loadHighs(), {
    simplex_iteration_limit: MAX_PIVOTS,
    ...(study.search.maxSeconds && { time_limit: study.search.maxSeconds }),
  });
  try {
    await pause(context, FIRST_STAGE, 0, 1);
    return await use(new Planner(study, context, new BlockSolver(solver)));
  } finally {
    solver.dispose();
  }
}
