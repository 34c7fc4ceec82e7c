import { sum } from "../numerics/vectors.js";
import { solveIntact } from "./check/intact.js";
import { Year } from "./check/year.js";
import { kindOf, type Plan, planKey, slotOf } from "./measures/kinds.js";
import { worstRun } from "./model/cuts.js";
import { borrowExcess, type Limit, NEGLIGIBLE } from "./model/limit.js";
import { chosenIn } from "./model/zones.js";
import { affects, reachOf } from "./operation/dispatch.js";
import { canHold } from "./operation/operate.js";
import type { Planner } from "./planner.js";
import { combine, peakOf, peakStepOf } from "./series.js";
import { type GridStudy, loadCasesOf, stepHours, stepsOf } from "./study.js";

/** Batteries are tried over this many hours on either side of a limit's worst step and of its worst run of steps. */
const HOURS_AROUND = 60;

/** The limits in any year, drawn through two AC years of the network without measures, along the growth. */
export class GrowthProjection {
  readonly grows: boolean;
  private readonly otherYear: number;
  private readonly changes = new Map<Limit, { p: Float32Array; q?: Float32Array }>();
  private readonly studies = new Map<number, GridStudy>();
  private readonly weights = new Map<number, number>();
  /** Room for a limit's series in another year. */
  private readonly moved: Record<"p" | "q", Float32Array>;
  private readonly peaks = new Map<string, Map<number, number>>();
  private others: Year[] | undefined;

  constructor(private readonly planner: Planner) {
    const { series, years } = planner.study;
    this.grows = series.some(({ growth, scale }) => growth !== 0 && scale !== 0);
    const steps = stepsOf(planner.study);
    this.moved = { p: new Float32Array(steps), q: new Float32Array(steps) };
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
    const { study, baseCheck } = this.planner;
    this.others ??= loadCasesOf({ ...study, years: this.otherYear }).map(
      (it) => solveIntact(new Year(it, [], [])).state.year,
    );
    const n = Number(limit.key.endsWith("high-generation"));
    const [then, now] = [this.others[n], baseCheck.intacts[n].year];
    const { of, weights } = limit.trend;
    const difference = (key: "p" | "q" | "vm", scale: number): Float32Array => {
      const total = new Float32Array(now.steps);
      for (const [at, weight] of weights) {
        const change = combine(now.steps, [
          [1, then[key][at]],
          [-1, now[key][at]],
        ]).slice();
        total.set(
          combine(now.steps, [
            [1, total],
            [scale * weight * (key === "vm" ? 1 : now.share[at]), change],
          ]),
        );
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

  /** A limit's excess under a plan in some year, before any dispatch: see `borrowExcess`. */
  private excess(limit: Limit, plan: Plan, year: number): Float32Array {
    if (!this.grows || year === this.planner.study.years) return borrowExcess(limit, chosenIn(plan));
    const [weight, change] = [this.weight(year), this.changeOf(limit)];
    const [p, q] = (["p", "q"] as const).map((key) => {
      const [values, by] = [limit[key], change[key]];
      if (!values || !by) return undefined;
      this.moved[key].set(
        combine(values.length, [
          [1, values],
          [weight, by],
        ]),
      );
      return this.moved[key];
    });
    return borrowExcess({ ...limit, p: p ?? limit.p, q }, chosenIn(plan));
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
      .map((limit) => ({ limit, excess: this.excess(limit, plan, year).slice(), margin: 0 }));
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
    return canHold({ study, baseCase: planner.baseCase, solver: planner.solver, measures }, loaded);
  }
}
