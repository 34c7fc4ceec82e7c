import { maximum, sum } from "../../numerics/vectors.js";
import { kindOf, type Measure, type Plan, planKey, slotOf } from "../measures/kinds.js";
import type { BlockSolver } from "../operation/block-solver.js";
import { affects, type Dispatch, type Dual, dispatch, type Loaded } from "../operation/dispatch.js";
import { peakStepOf, stepsAbove } from "../series.js";
import { type Multipliers, multipliersOf, unitMultipliers, worstRun } from "./cuts.js";
import { borrowExcess, excessOf, type Limit, NEGLIGIBLE } from "./limit.js";
import { type Basis, type Condition, type Cut, Master, totalAt } from "./master.js";
import type { Found, SearchModel } from "./model.js";
import type { TrustRegion } from "./trust-region.js";
import { chosenIn, type Zone } from "./zones.js";

/** A solver's plan, with its cost in the linear model. */
export interface Proposal {
  readonly plan: Plan;
  readonly found: Found;
  /** The search ended before it had a plan that holds or the proof that none does. */
  readonly isUnfinished?: boolean;
}

/** A plan to beat, with its cost in the linear model. */
export interface Incumbent {
  readonly plan: Plan;
  readonly cost: number;
}

interface Convergence {
  /** The most solves of the master. */
  readonly most?: number;
  readonly incumbent?: Incumbent;
  isEnough?(best: number, found: Found): boolean;
}

/** After so many solutions in a row that do not beat the best plan, later ones differ from it in at most `REGION` sites. */
const MAX_FAILURES = 4;
const REGION = 4;
/** The master is solved at most so many times for one proposal. */
const MAX_ITERATIONS = 40;
/** Operating cost that the master underestimates by less than this share of the plan's cost needs no new cut. */
const TOLERANCE = 0.002;
/** So many of a zone's violated limits are tried for a quick cut. */
const QUICK_LIMITS = 12;
/** Two limits are on one feeder if the bus that relieves one the most has this share of that effect on the other. */
const SAME_FEEDER = 0.5;

/** Where a solver's bound is far below its plan, the tolerance is this share of that distance. */
const OF_GAP = 0.03;

/** Whether a solution of the master promises a plan that is noticeably cheaper than `cost`. */
export function undercuts({ cost: offered, bound = offered }: Found, cost: number): boolean {
  return offered + Math.max(TOLERANCE * Math.abs(offered), OF_GAP * (offered - bound)) < cost;
}

/** The first `count` of `sorted`, and the first on each other feeder, so that the iterations do not grow with the feeders. */
function spreadOverFeeders<T extends { limit: Limit }>(sorted: readonly T[], count: number): T[] {
  const picked = sorted.slice(0, count);
  for (const it of sorted.slice(count)) {
    const [bus, most] = [...it.limit.mwRelief].reduce((a, b) => (Math.abs(b[1]) > Math.abs(a[1]) ? b : a), [-1, 0]);
    const isOnSameFeeder = ({ limit }: T): boolean =>
      (limit.mwRelief.get(bus) ?? 0) * most >= SAME_FEEDER * most * most;
    if (!picked.some((other) => other.limit.kind === it.limit.kind && isOnSameFeeder(other))) picked.push(it);
  }
  return picked;
}

/** Whether a plan has a battery that acts on the limits of some `duals`. */
export function hasBattery(plan: Plan, duals: readonly Dual[]): boolean {
  return plan.some((it) => kindOf(it).operation && duals.some(({ limit }) => affects(limit, it)));
}

const dispatched = new WeakMap<
  Limit,
  Pick<Basis, "limits" | "relaxed" | "losses"> & { byPlan: Map<string, Dispatch> }
>();

/** A zone's dispatches by its measures and their ranges. They outlast a new linearisation that has left its limits as they were. */
function dispatchesIn({ limits }: Zone, { relaxed, losses }: Basis): Map<string, Dispatch> {
  const known = dispatched.get(limits[0]);
  const isSame =
    known?.limits.length === limits.length &&
    known.limits.every((it, n) => it === limits[n]) &&
    known.relaxed === relaxed &&
    known.losses === losses;
  const byPlan = isSame ? known.byPlan : new Map();
  dispatched.set(limits[0], { limits, relaxed, losses, byPlan });
  return byPlan;
}

/** Benders decomposition in the linear model: solve the master, dispatch its plan, and add the cuts that this yields. */
export class Decomposition {
  readonly master: Master;
  /** Those that have yielded a cut. They carry over to the next linearisation. */
  readonly multipliers: Multipliers[] = [];
  /** By zone and the measures that bear on it: the cost of dispatch, infinite without a feasible one. */
  private readonly operated = new Map<string, number>();

  constructor(
    basis: Basis,
    private readonly solver: BlockSolver,
    earlier: { multipliers: readonly Multipliers[]; conditions: readonly Condition[]; ceiling: number },
  ) {
    this.master = new Master(basis);
    const { master } = this;
    master.ceiling = earlier.ceiling;
    // Each limit in its worst step rules out most of what cannot work.
    for (const limit of master.zones.flatMap(({ limits }) => limits))
      master.cuts.push(...master.cutsOf(unitMultipliers(limit, [peakStepOf(borrowExcess(limit, new Map()))])));
    for (const it of earlier.multipliers) this.add(it, master.cutsOf(it));
    master.cuts.push(...earlier.conditions.map((it) => master.cutOfCondition(it)));
  }

  private add(multipliers: Multipliers, cuts: readonly Cut[]): void {
    this.multipliers.push(multipliers);
    this.master.cuts.push(...cuts);
  }

  /** Cuts off `options` without a dispatch, by a violated limit's worst step, its worst run of steps, or all of them. */
  private quickCuts(loaded: readonly Loaded[], options: readonly number[], withBattery: boolean): boolean {
    const peaks = loaded
      .map((it) => ({ ...it, step: peakStepOf(it.excess) }))
      .filter((it) => it.excess[it.step] > NEGLIGIBLE);
    let isCut = false;
    const picked = spreadOverFeeders(
      peaks.sort((a, b) => b.excess[b.step] - a.excess[a.step]),
      QUICK_LIMITS,
    );
    // Without batteries a dispatch is quick, and a cut over many steps pays only for the worst limit of each feeder.
    const budgeted = withBattery ? picked : spreadOverFeeders(picked, 1);
    for (const peak of picked) {
      const { limit, excess, step } = peak;
      const hasBudget = budgeted.includes(peak) && this.master.standing.some((it) => limit.mwRelief.has(it.bus));
      const sets = [[step], ...(withBattery ? [worstRun(excess)] : []), ...(hasBudget ? [stepsAbove(excess, 0)] : [])];
      for (const steps of sets) {
        const multipliers = { ...unitMultipliers(limit, steps), isRough: hasBudget && steps === sets.at(-1) };
        if (this.master.totalOf(multipliers, options) <= 0) continue;
        this.add(multipliers, this.master.cutsOf(multipliers, options));
        isCut = true;
        if (steps.length === 1) break;
      }
    }
    return isCut;
  }

  /** The cut of a dispatch's duals, raised so that it is exact for the plan that was dispatched. A relaxation's is not. */
  private addDispatchCut({ duals, cost, shortfall }: Dispatch, options: readonly number[]): void {
    const plan = this.master.planOf(options);
    const rough = hasBattery(plan, duals) ? {} : { isRough: true, chosen: chosenIn(plan) };
    const multipliers = { ...multipliersOf(duals, shortfall === 0), ...rough };
    const cuts = this.master.cutsOf(multipliers, options).map((cut) => {
      const total = totalAt(cut, options);
      const isExact = this.master.basis.relaxed || (shortfall > 0 && total > 0);
      return isExact ? cut : { ...cut, constant: cut.constant + Math.max(0, (shortfall || cost) - total) };
    });
    this.add(multipliers, cuts);
  }

  /** The cost of operating one zone under a plan. Where the master is wrong about it, `underestimated` is the dispatch to cut by. */
  private operate(
    zone: Zone,
    z: number,
    options: readonly number[],
    tolerance: number,
  ): { cost: number; isCut: boolean; underestimated?: Dispatch } {
    const { master } = this;
    const plan = master.planOf(options);
    const slots = new Set(zone.limits.flatMap((limit) => [...limit.slots.keys()]));
    const isInZone = (it: Measure): boolean =>
      kindOf(it).operation ? zone.limits.some((limit) => affects(limit, it)) : slots.has(slotOf(it));
    const own = planKey(plan.filter(isInZone));
    const key = `${z} ${own}`;
    const known = this.operated.get(key);
    if (known !== undefined) return { cost: known, isCut: false };
    const chosen = chosenIn(plan);
    const loaded = zone.limits.map((limit) => ({ limit, excess: excessOf(limit, chosen), margin: 0 }));
    const measures = [...plan, ...master.standing].filter((it) => kindOf(it).operation && isInZone(it));
    if (
      this.quickCuts(
        loaded,
        options,
        measures.some((it) => plan.includes(it)),
      )
    )
      return { cost: Infinity, isCut: true };
    const ranges = new Map(
      master.sites.map((site, s) => [site[options[s]].operated?.measure, site[options[s]].operated?.range]),
    );
    const dispatches = dispatchesIn(zone, master.basis);
    const inRanges = [own, ...measures.map((it) => ranges.get(it)?.id)].join();
    const result = dispatches.get(inRanges) ?? {
      ...dispatch(loaded, measures, (it) => master.settingOf(ranges.get(it)), this.solver, true),
      schedules: [],
    };
    dispatches.set(inRanges, result);
    const expected = maximum([0, ...master.cuts.flatMap((cut) => (cut.zone === z ? totalAt(cut, options) : []))]);
    const isCut = result.duals.length > 0 && (result.shortfall > 0 || result.cost > expected + tolerance);
    this.operated.set(key, result.shortfall > 0 ? Infinity : result.cost);
    return {
      cost: result.shortfall > 0 ? Infinity : result.cost,
      isCut,
      underestimated: isCut ? result : undefined,
    };
  }

  /** A plan's cost in the linear model, and whether the master had to learn something about it. */
  private evaluate(options: readonly number[]): { cost: number; isCut: boolean } {
    const { master } = this;
    const built = sum(master.sites.map((site, s) => site[options[s]].cost));
    const zones = master.zones.map((zone, z) => this.operate(zone, z, options, TOLERANCE * Math.abs(built)));
    const cost = built + sum(zones.map((it) => it.cost));
    master.ceiling = Math.min(master.ceiling, cost + 0.1 * Math.abs(cost));
    for (const { underestimated } of zones) if (underestimated) this.addDispatchCut(underestimated, options);
    return { cost, isCut: zones.some(({ isCut }) => isCut) };
  }

  /** Adds further readings of the limits, whose keys get a `prefix`. */
  addReadings(limits: readonly Limit[], prefix: string): void {
    for (const limit of limits) this.master.addReading(limit, `${prefix}: ${limit.key}`);
    this.operated.clear();
  }

  /** Infinite if the plan does not hold in the linear model. */
  costOf(plan: Plan): number {
    const options = this.master.optionsOfPlan(plan);
    return options ? this.evaluate(options).cost : Infinity;
  }

  /**
   * Has `solve` search the master until its plan needs no further cut, and returns the best plan seen. Among many cables the
   * master's solutions leap between plans that its cuts know little of. Once several in a row have failed, the search ends
   * within a trust region around the best plan, which may be the `incumbent`.
   */
  async converge(
    solve: (model: SearchModel, region?: TrustRegion) => Promise<Found>,
    mustStop: () => boolean,
    { most = MAX_ITERATIONS, isEnough, incumbent }: Convergence = {},
  ): Promise<Proposal> {
    const { master } = this;
    let best: Proposal | undefined;
    const start = incumbent && master.optionsOfPlan(incumbent.plan);
    let centre = start && { options: start, cost: incumbent.cost };
    for (let iteration = 1, failures = 0, isLocal = false; ; iteration++) {
      const model = master.model();
      const found = await solve(model, isLocal && centre ? { options: centre.options, changes: REGION } : undefined);
      const options = master.optionsAt(model, found.plan);
      const plan = master.planOf(options);
      if (found.violation > 0) return best ?? { plan, found };
      const { cost, isCut } = this.evaluate(options);
      if (cost < (best?.found.cost ?? Infinity)) best = { plan, found: { ...found, cost } };
      if (cost < (centre?.cost ?? Infinity)) [centre, failures] = [{ options, cost }, 0];
      else if (centre && found.bound !== undefined && master.basis.study.measures.lines.length > 0) failures++;
      isLocal ||= failures >= MAX_FAILURES;
      const isProven = best && found.bound !== undefined && !undercuts(found, best.found.cost);
      const isOutdone = incumbent && !undercuts(found, incumbent.cost);
      // The model is read anew after the first plan, so that one need not be refined.
      const isDone =
        isProven || isOutdone || (isLocal && !incumbent) || isEnough?.(best?.found.cost ?? Infinity, found);
      if (isCut && !isDone && iteration < most && !mustStop()) continue;
      // A plan that is still cut off has its violation counted, so that nobody takes it for feasible.
      return best ?? { plan, found: { ...found, violation: isCut ? 1 : 0 }, isUnfinished: isCut };
    }
  }
}
