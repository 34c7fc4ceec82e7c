import { groupBy } from "../../core/group-by.js";
import { dot } from "../../numerics/least-squares.js";
import { clamp, maximum, minimum, sum } from "../../numerics/vectors.js";
import { inRegistryOrder, kindOf, type Measure, type Operated } from "../measures/kinds.js";
import type { Operation, Setting, StandAlone } from "../measures/measure.js";
import { harmOf, type Limit, NEGLIGIBLE, relieve } from "../model/limit.js";
import { extremesOf, stepsAbove } from "../series.js";
import type { BlockSolver } from "./block-solver.js";
import { tangentRows } from "./curvature.js";
import { DispatchProblem, type LimitRow } from "./problem.js";
import { ranked, sampled } from "./sampling.js";

/** A limit with its excess under a plan before any dispatch, and the MW to keep free if that is possible. */
export interface Loaded {
  readonly limit: Limit;
  readonly excess: Float32Array;
  readonly margin: number;
}

/** The multiplier of one limit in one step. */
export interface Dual {
  readonly limit: Limit;
  readonly step: number;
  readonly value: number;
}

export interface Dispatch {
  readonly schedules: readonly Operated[];
  /** What holding the limits adds to the cost of the stand-alone schedules. */
  readonly cost: number;
  /** The MW, summed over limits and steps, that could not be taken off. */
  readonly shortfall: number;
  /** With a shortfall these certify it, and are at most 1. */
  readonly duals: readonly Dual[];
}

/** A MW of shortfall costs this many times the dearest MW of energy or curtailment. */
const PENALTY = 1e4;
/** Limits join the program when a solution violates them, in at most so many solves. */
const MAX_SOLVES = 10;
/** Further tangents of ratings join after the first so many. The AC years correct what curvature is left. */
const TANGENT_SOLVES = 2;
/** Limits whose sensitivities have a larger cosine than this join it one at a time in each step. */
const PARALLEL_FROM = 0.85;

export function operationOf(measure: Measure): Operation<Measure> {
  return kindOf(measure).operation as Operation<Measure>;
}

export function affects(
  { mwRelief, mvarRelief, voltageRelief }: Limit,
  { bus, activeOnly }: Pick<Measure, "bus" | "activeOnly">,
): boolean {
  return mwRelief.has(bus) || (!activeOnly && (mvarRelief.has(bus) || Boolean(voltageRelief?.has(bus))));
}

/** The most MW that a measure can take off a limit, and the most that it can add. */
export function reachOf(
  limit: Limit,
  measure: Measure,
  { study }: Pick<Setting, "study">,
): { relief: number; harm: number } {
  const perMw = limit.mwRelief.get(measure.bus) ?? 0;
  const { up, down, mvar } = operationOf(measure).reach(measure, study);
  // Within a rating, a Mvar of flow seldom takes more room than a MW.
  const reactive =
    (Math.abs(limit.mvarRelief.get(measure.bus) ?? 0) + Math.abs(limit.voltageRelief?.get(measure.bus) ?? 0)) * mvar;
  return {
    relief: Math.max(perMw * up, -perMw * down) + reactive,
    harm: Math.max(perMw * down, -perMw * up) + reactive,
  };
}

/** The steps within `pad` of a marked one. The year wraps around. */
function padded(marked: Iterable<number>, steps: number, pad: number): number[] {
  if (2 * pad >= steps) return [...Array(steps).keys()];
  const mask = new Uint8Array(steps);
  for (const t of marked) {
    mask.fill(1, Math.max(0, t - pad), t + pad + 1);
    if (t < pad) mask.fill(1, steps + t - pad);
    if (t + pad >= steps) mask.fill(1, 0, t + pad + 1 - steps);
  }
  const kept: number[] = [];
  for (let t = 0; t < steps; t++) if (mask[t]) kept.push(t);
  return kept;
}

/** An estimate dispatches about so many steps. */
const SAMPLED_STEPS = 150;
/** It takes fewer, down to `LEAST_SAMPLED`, where steps times violated limits times measures would pass this. */
const SAMPLED_ENTRIES = 200_000;
const LEAST_SAMPLED = 40;

/** An estimate with batteries keeps the worst steps, as far as their windows hold this many states of charge. */
const ESTIMATED_STATES = 12_000;

/** Dispatches the operated measures of one zone, by adding violated limits to a linear program until none is left. */
class Dispatcher {
  private readonly alone = new Map<Measure, StandAlone>();
  private readonly rows = new Map<number, LimitRow[]>();
  private groups = new Map<number, readonly number[]>();
  private readonly chosen = new Map<Measure, Map<number, number>>();
  private readonly settingOf: (measure: Measure) => Setting;
  /** The arrays of the schedules, by measure and quantity. Each solve writes over those of the one before. */
  private readonly buffers = new Map<string, Float64Array>();
  private readonly left: Float32Array[] = [];
  private readonly cosines = new Map<Limit, Map<Limit, number>>();

  constructor(
    private readonly loaded: readonly Loaded[],
    private readonly measures: readonly Measure[],
    settingOf: (measure: Measure) => Setting,
    private readonly solver: BlockSolver,
  ) {
    const unranged = new Set<Measure>();
    for (const measure of measures) {
      const { alone } = operationOf(measure);
      const setting = settingOf(measure);
      const inRange = alone?.(measure, setting);
      if (alone && !inRange) unranged.add(measure);
      const schedule = inRange ?? alone?.(measure, { ...setting, range: undefined });
      if (schedule) this.alone.set(measure, schedule);
    }
    this.settingOf = (it) => (unranged.has(it) ? { ...settingOf(it), range: undefined } : settingOf(it));
  }

  private zeros({ id }: Measure, quantity: string): Float64Array {
    const values = this.buffers.get(`${quantity} ${id}`)?.fill(0) ?? new Float64Array(this.loaded[0].excess.length);
    this.buffers.set(`${quantity} ${id}`, values);
    return values;
  }

  private isNearlyParallel(a: Limit, b: Limit): boolean {
    const known = this.cosines.get(a) ?? new Map<Limit, number>();
    this.cosines.set(a, known);
    const product = (x: Limit, y: Limit): number =>
      sum(this.measures.map(({ bus }) => (x.mwRelief.get(bus) ?? 0) * (y.mwRelief.get(bus) ?? 0)));
    if (!known.has(b)) known.set(b, product(a, b) / Math.sqrt(product(a, a) * product(b, b)) || 0);
    return (known.get(b) ?? 0) > PARALLEL_FROM;
  }

  /**
   * What `schedules` leave of each limit's excess, with its margin. `roughly` skips a limit that they cannot violate,
   * and writes over the last such result.
   */
  private residuals(schedules: readonly Operated[], roughly = true): Float32Array[] {
    return this.loaded.map(({ limit, excess, margin }, n) => {
      const room = -extremesOf(excess)[1] - margin;
      if (schedules.length === 0 && margin === 0) return excess;
      if (roughly && room > 0 && sum(schedules.map((it) => harmOf(limit, it))) < room) return excess;
      const left = (roughly && this.left[n]) || new Float32Array(excess.length);
      if (roughly) this.left[n] = left;
      left.set(excess);
      for (const it of schedules) relieve(left, limit, it.measure.bus, it);
      if (margin > 0) for (let t = 0; t < left.length; t++) left[t] += margin;
      return left;
    });
  }

  /** Adds rows for the limits that exceed `from` in `steps`, the worst first. Tells whether there were any. */
  private addRows(
    fixed: readonly Float32Array[],
    left: readonly Float32Array[],
    steps: readonly number[],
    from: readonly number[],
    all: boolean,
  ): boolean {
    let isNew = false;
    for (const step of steps) {
      const rows = this.rows.get(step) ?? [];
      const over: number[] = [];
      for (let n = 0; n < left.length; n++) if (left[n][step] > from[n]) over.push(n);
      const known = rows.length;
      for (const n of over.sort((a, b) => left[b][step] - left[a][step])) {
        const { limit, margin } = this.loaded[n];
        if (
          rows.some(
            (it, r) =>
              (it.limit === limit && it.slope === undefined) ||
              (!all && r >= known && this.isNearlyParallel(it.limit, limit)),
          )
        )
          continue;
        rows.push({ limit, step, excess: fixed[n][step] - margin, margin });
        this.rows.set(step, rows);
        isNew = true;
      }
    }
    return isNew;
  }

  private solve(
    active: readonly Measure[],
    steps: readonly number[],
    isComplete: boolean,
  ): Dispatch & { chargesAndDischarges: boolean; isStopped: boolean } {
    const problem = new DispatchProblem(
      this.settingOf,
      steps,
      this.rows,
      this.alone,
      isComplete,
      this.chosen,
      (t) => this.groups.get(t)?.length ?? 1,
    );
    for (const some of groupBy(inRegistryOrder(active), ({ kind }) => kind).values())
      operationOf(some[0]).addTo(problem, some);
    const penalty = PENALTY * Math.max(1, maximum(problem.lp.cost) || 0, -minimum(problem.lp.cost));
    const costed = problem.lp.cost.length;
    const rows = [...this.rows.values()].flat().map((it) => problem.addLimit(it, penalty));
    const { values, duals, status } = this.solver.solve(problem.lp);

    const length = this.loaded[0].excess.length;
    // Schedules of Mvar alone share this.
    const none = new Float64Array(length);
    const schedules = new Map<Measure, { measure: Measure; mw: Float64Array; mvar?: Float64Array }>();
    for (const [measure, { mw }] of this.alone) {
      schedules.set(measure, { measure, mw: mw.slice() });
      if (status === "optimal" && active.includes(measure))
        for (const t of steps) (schedules.get(measure) as Operated).mw[t] = 0;
    }
    for (const [t, injections] of problem.injections) {
      for (const { column, measure, mw, mvar } of injections) {
        if (values[column] < 1e-9) continue;
        const schedule = schedules.get(measure) ?? { measure, mw: none };
        schedules.set(measure, schedule);
        if (mw !== 0 && schedule.mw === none) schedule.mw = this.zeros(measure, "mw");
        schedule.mw[t] += mw * values[column];
        if (mvar === 0) continue;
        schedule.mvar ??= this.zeros(measure, "mvar");
        schedule.mvar[t] += mvar * values[column];
      }
    }
    const mixed = problem.exclusive.filter(({ columns }) => columns.every((column) => values[column] > 1e-6));
    for (const { measure, step, columns } of mixed) {
      const byStep = this.chosen.get(measure) ?? new Map<number, number>();
      this.chosen.set(measure, byStep.set(step, Number(values[columns[1]] > values[columns[0]])));
    }
    const shortfalls = rows.map((it) => (status === "optimal" ? values[it.shortfall] : Math.max(0, it.excess)));
    const shortfall = sum(shortfalls.filter((mw) => mw > NEGLIGIBLE));
    const scale = shortfall > 0 ? 1 / penalty : 1;
    const excessOf = new Map(this.loaded.map(({ limit, excess }) => [limit, excess]));
    return {
      schedules: [...schedules.values()],
      cost: dot(problem.lp.cost.subarray(0, costed), values) - problem.replacedCost,
      shortfall,
      duals: rows
        .map(({ limit, step, row }) => ({ limit, step, value: scale * (duals[row] ?? 0) }))
        .filter(({ value }) => value > (shortfall > 0 ? 0.01 : 1e-9))
        .flatMap(({ limit, step, value }) => {
          const group = this.groups.get(step) ?? [step];
          // A dual on a step that holds the limit anyway would only weaken the cut.
          const members = group.filter((t) => t === step || (excessOf.get(limit)?.[t] ?? 0) > 0);
          return members.map((member) => ({ limit, step: member, value: value / group.length }));
        }),
      chargesAndDischarges: mixed.length > 0,
      isStopped: status === "stopped",
    };
  }

  run(isEstimate: boolean): Dispatch {
    const standAlone = [...this.alone].map(([measure, { mw }]) => ({ measure, mw }));
    let left = this.residuals(standAlone);
    const violations = left.map((values) => stepsAbove(values, NEGLIGIBLE));
    const violated = this.loaded.filter((_, n) => violations[n].length > 0);
    const active = this.measures.filter((it) => violated.some(({ limit }) => affects(limit, it)));
    if (active.length === 0) {
      const shortfall = sum(
        violations.map((steps, n) => sum(steps.map((t) => Math.max(0, left[n][t] - this.loaded[n].margin)))),
      );
      return { schedules: standAlone, cost: 0, shortfall: shortfall > NEGLIGIBLE ? shortfall : 0, duals: [] };
    }
    const fixed = this.residuals(
      standAlone.filter(({ measure }) => !active.includes(measure)),
      false,
    );
    const { study } = this.settingOf(active[0]);
    const pad = maximum(active.map((it) => operationOf(it).memory?.(it, study) ?? 0));
    let marked = new Set(violations.flat());
    const count = clamp(SAMPLED_ENTRIES / (violated.length * active.length), LEAST_SAMPLED, SAMPLED_STEPS);
    if (isEstimate && pad === 0 && marked.size > count) {
      this.groups = sampled(
        [...marked],
        left.filter((_, n) => violations[n].length > 0),
        count,
      );
      marked = new Set(this.groups.keys());
    }
    const stateful = active.filter((it) => this.alone.has(it)).length;
    const isTooLong = (): boolean =>
      marked.size > 1 && stateful * padded(marked, left[0].length, pad).length > ESTIMATED_STATES;
    while (isEstimate && isTooLong()) marked = new Set(ranked([...marked], left).slice(0, marked.size >> 1));
    const tolerances = left.map(() => NEGLIGIBLE);
    // A measure with a state moves its violations to other steps, so the limits that it could reach there join at once.
    const reach = this.loaded.map(({ limit }, n) => {
      const harms = active.map((it) => (this.alone.has(it) ? reachOf(limit, it, { study }).harm : 0));
      return violations[n].length > 0 ? NEGLIGIBLE - sum(harms) : Infinity;
    });
    let [steps, isComplete] = [padded(marked, left[0].length, pad), false];
    this.addRows(fixed, left, steps, tolerances, false);
    if (pad > 0)
      this.addRows(
        fixed,
        fixed,
        steps.filter((t) => !marked.has(t)),
        reach,
        false,
      );
    for (let solves = 1; ; solves++) {
      const solution = this.solve(active, steps, isComplete);
      if (solution.isStopped) return solution;
      left = this.residuals(solution.schedules);
      if (solution.shortfall > 0 && !isComplete) {
        [steps, isComplete] = [padded(marked, left[0].length, 3 * pad), true];
        continue;
      }
      if (solution.shortfall > 0 && !solution.chargesAndDischarges) return solution;
      const isNew = this.addRows(fixed, left, steps, tolerances, solves > MAX_SOLVES / 2);
      const tangents =
        isEstimate || solves > TANGENT_SOLVES
          ? []
          : this.loaded.flatMap((it, n) => tangentRows(it, solution.schedules, steps, fixed[n], left[n]));
      for (const row of tangents) this.rows.set(row.step, [...(this.rows.get(row.step) ?? []), row]);
      if (!solution.chargesAndDischarges && ((!isNew && tangents.length === 0) || solves >= MAX_SOLVES))
        return solution;
    }
  }
}

/**
 * The cheapest joint operation of `measures` that holds the `loaded` limits, or else misses them least. An estimate
 * may dispatch only a sample of many independent steps, and gives their duals to the steps that they stand for.
 */
export function dispatch(
  loaded: readonly Loaded[],
  measures: readonly Measure[],
  settingOf: (measure: Measure) => Setting,
  solver: BlockSolver,
  isEstimate = false,
): Dispatch {
  return new Dispatcher(loaded, measures, settingOf, solver).run(isEstimate);
}
