import { sum } from "../numerics/vectors.js";
import { solveIntact } from "./check/intact.js";
import { Year } from "./check/year.js";
import { kindOf, type Plan, planKey, slotOf } from "./measures/kinds.js";
import { worstRun } from "./model/cuts.js";
import { excessOf, type Limit, NEGLIGIBLE, peakOf, peakStepOf } from "./model/limit.js";
import { chosenIn } from "./model/zones.js";
import { affects, reachOf } from "./operation/dispatch.js";
import { canHold } from "./operation/operate.js";
import type { Planner } from "./planner.js";
import { type GridStudy, loadCasesOf, stepHours } from "./study.js";

/** Batteries are tried over this many hours on either side of a limit's worst step and of its worst run of steps. */
const HOURS_AROUND = 60;

/** The limits in any year, drawn through two AC years of the network without measures, along the growth. */
export class Outlook {
  readonly grows: boolean;
  private readonly otherYear: number;
  private readonly changes = new Map<Limit, { p: Float32Array; q?: Float32Array }>();
  private readonly studies = new Map<number, GridStudy>();
  private readonly weights = new Map<number, number>();
  private readonly moved = new Map<Limit, { year: number; limit: Limit }>();
  private readonly peaks = new Map<string, Map<number, number>>();
  private others: Year[] | undefined;

  constructor(private readonly planner: Planner) {
    const { series, years } = planner.study;
    this.grows = series.some(({ growth, scale }) => growth !== 0 && scale !== 0);
    this.otherYear = years > 0 ? 0 : 5;
  }

  private weight(year: number): number {
    const known = this.weights.get(year);
    if (known !== undefined) return known;
    const { series, years } = this.planner.study;
    const growing = series.filter(({ growth }) => growth !== 0);
    const size = (y: number): number =>
      sum(growing.map(({ scale, growth }) => Math.abs(scale) * Math.sign(growth) * (1 + growth) ** y));
    const weight = (size(year) - size(years)) / (size(this.otherYear) - size(years));
    this.weights.set(year, weight);
    return weight;
  }

  private changeOf(limit: Limit): { p: Float32Array; q?: Float32Array } {
    const known = this.changes.get(limit);
    if (known) return known;
    const { study, bare } = this.planner;
    this.others ??= loadCasesOf({ ...study, years: this.otherYear }).map(
      (it) => solveIntact(new Year(it, [], [])).state.year,
    );
    const n = Number(limit.key.endsWith("high-generation"));
    const [then, now] = [this.others[n], bare.intacts[n].year];
    const { of, weights } = limit.trend;
    const difference = (key: "p" | "q" | "vm", scale: number): Float32Array => {
      const total = new Float32Array(now.steps);
      for (const [at, weight] of weights) {
        const [to, from, factor] = [then[key][at], now[key][at], scale * weight];
        if (factor !== 0) for (let t = 0; t < total.length; t++) total[t] += factor * (to[t] - from[t]);
      }
      return total;
    };
    const change = {
      p: difference(of === "flow" ? "p" : "vm", 1),
      q: limit.q && difference("q", weights[0]?.[1] ?? 0),
    };
    this.changes.set(limit, change);
    return change;
  }

  /** A limit as it is in some year. The last year that was asked for is kept. */
  private limitIn(limit: Limit, year: number): Limit {
    if (!this.grows || year === this.planner.study.years) return limit;
    const known = this.moved.get(limit);
    if (known?.year === year) return known.limit;
    const [weight, change] = [this.weight(year), this.changeOf(limit)];
    const moved = known?.limit ?? { ...limit, p: limit.p.slice(), q: limit.q?.slice() };
    for (const key of ["p", "q"] as const) {
      const [result, values, by] = [moved[key], limit[key], change[key]];
      if (result && values && by) for (let t = 0; t < result.length; t++) result[t] = values[t] + weight * by[t];
    }
    this.moved.set(limit, { year, limit: moved });
    return moved;
  }

  /** A limit's excess under a plan in some year, before any dispatch. */
  private excess(limit: Limit, plan: Plan, year: number): Float32Array {
    return excessOf(this.limitIn(limit, year), chosenIn(plan));
  }

  /** The peak of that excess, or 0. The excess is convex along the growth, so it is none between two years without any. */
  peak(limit: Limit, plan: Plan, year: number): number {
    const key = `${limit.key} ${planKey(plan.filter((it) => limit.slots.has(slotOf(it))))}`;
    const byYear = this.peaks.get(key) ?? new Map<number, number>();
    this.peaks.set(key, byYear);
    const free = [...byYear].flatMap(([other, peak]) => (peak === 0 ? this.weight(other) : []));
    const weight = this.grows ? this.weight(year) : 0;
    if (free.some((it) => it <= weight) && free.some((it) => it >= weight)) return 0;
    if (!byYear.has(year)) byYear.set(year, Math.max(0, peakOf(this.excess(limit, plan, year))));
    return byYear.get(year) ?? 0;
  }

  /** Whether some dispatch of a plan holds `limits` in a year. */
  holds(limits: readonly Limit[], plan: Plan, year: number): boolean {
    const { planner } = this;
    const exceeded = limits.filter((limit) => this.peak(limit, plan, year) > NEGLIGIBLE);
    if (exceeded.length === 0) return true;
    const measures = [...plan, ...planner.decomposition.master.standing].filter(
      (it) => kindOf(it).operation && exceeded.some((limit) => affects(limit, it)),
    );
    const reliefOf = (limit: Limit): number => sum(measures.map((it) => reachOf(limit, it, planner).relief));
    if (exceeded.some((limit) => this.peak(limit, plan, year) > reliefOf(limit) + NEGLIGIBLE)) return false;
    const loaded = limits
      .filter((limit) => measures.some((it) => affects(limit, it)))
      .map((limit) => ({ limit, excess: this.excess(limit, plan, year), margin: 0 }));
    const violated = loaded.filter(({ limit }) => exceeded.includes(limit));
    // A yearly budget needs the whole year. Batteries alone need only the worst days.
    if (measures.every((it) => !kindOf(it).operation?.standing)) {
      const pad = Math.ceil(HOURS_AROUND / stepHours(planner.study));
      const kept = new Uint8Array(loaded[0].excess.length);
      for (const t of violated.flatMap(({ excess }) => [peakStepOf(excess), ...worstRun(excess)]))
        kept.fill(1, Math.max(0, t - pad), t + pad);
      for (const { excess } of loaded) for (let t = 0; t < kept.length; t++) if (!kept[t]) excess[t] = -1e6;
    }
    const study = this.studies.get(year) ?? { ...planner.study, years: year };
    this.studies.set(year, study);
    return canHold({ study, around: planner.around, solver: planner.solver, measures }, loaded);
  }
}
