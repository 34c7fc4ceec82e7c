import type { GridPlan } from "../../grid/result.js";
import { choose } from "../../park/choice.js";
import type { ParkPlan } from "../../park/result.js";
import { outageName } from "../../sso/lines.js";
import type { Screening } from "../../sso/screening/result.js";
import type { BatchEntry } from "./entry.js";

/** A column of the summary. */
export interface Metric<Result = never> {
  /** Its name in `summary.csv`. */
  readonly key: string;
  readonly title: string;
  /** Absent for text. */
  readonly decimals?: number;
  /** Drawn against the swept key. */
  readonly charted?: boolean;
  of(result: Result): number | string | null | undefined;
}

function staticKva({ candidates }: ParkPlan): number | undefined {
  const unflexed = candidates.flatMap((each) =>
    each.results.static ? { ...each, results: { static: each.results.static } } : [],
  );
  return choose(unflexed).recommended?.kva;
}

const park: Metric<ParkPlan>[] = [
  { key: "kva", title: "Size (kVA)", decimals: 0, charted: true, of: (plan) => plan.recommended?.kva },
  {
    key: "controller",
    title: "Control",
    of: ({ recommended: it }) => it && it.controller + (it.bound ? " (bound)" : ""),
  },
  { key: "total_cost", title: "Cost a year", decimals: 0, charted: true, of: (plan) => plan.recommended?.totalCost },
  { key: "currency", title: "Currency", of: (plan) => plan.currency },
  { key: "static_kva", title: "Without control (kVA)", decimals: 0, of: staticKva },
  { key: "net_peak_kw", title: "Peak (kW)", decimals: 0, of: (plan) => plan.netPeakKw },
  { key: "min_peak_kw", title: "Lowest peak (kW)", decimals: 0, of: (plan) => plan.minPeakKw },
];

/** A plan that breaks a limit has a cost too, but not one to compare. */
function ifFeasible(of: (plan: GridPlan) => number): Metric<GridPlan>["of"] {
  return (plan) => (plan.feasible ? of(plan) : null);
}

const storageMwh = ({ storage }: GridPlan): number => storage.reduce((sum, { energyMwh }) => sum + energyMwh, 0);

const grid: Metric<GridPlan>[] = [
  { key: "annual_cost", title: "Cost a year", decimals: 0, charted: true, of: ifFeasible((plan) => plan.annualCost) },
  { key: "currency", title: "Currency", of: (plan) => plan.currency },
  { key: "upgrades", title: "Upgrades", decimals: 0, of: ifFeasible((plan) => plan.upgrades.length) },
  { key: "storage_mwh", title: "Storage (MWh)", decimals: 1, charted: true, of: ifFeasible(storageMwh) },
  { key: "worst_loading", title: "Worst loading (p.u.)", decimals: 2, of: (plan) => plan.worstLoading },
  { key: "solver", title: "Solver", of: (plan) => plan.solver },
];

const worstOf = ({ outages }: Screening): Screening["outages"][number] | undefined =>
  outages.find(({ worst }) => worst);

const sso: Metric<Screening>[] = [
  { key: "cases", title: "Cases", decimals: 0, of: (it) => it.cases },
  { key: "unstable_cases", title: "Unstable", decimals: 0, charted: true, of: (it) => it.unstableCases },
  {
    key: "unsolved_cases",
    title: "Without an answer",
    decimals: 0,
    of: (it) => it.outages.reduce((sum, { unsolved, sweep }) => sum + unsolved.length + sweep.unsolved, 0),
  },
  { key: "worst_outage", title: "Worst case", of: (it) => worstOf(it) && outageName(worstOf(it)?.linesOut ?? []) },
  { key: "sigma", title: "Growth σ (1/s)", decimals: 2, charted: true, of: (it) => worstOf(it)?.worst?.sigma },
  { key: "f_abc_hz", title: "In the phases (Hz)", decimals: 1, of: (it) => worstOf(it)?.worst?.fAbcHz },
];

/** The heading and the columns of each kind of study. */
export const METRICS: Readonly<Record<string, { readonly title: string; readonly metrics: readonly Metric[] }>> = {
  park: { title: "Transformer sizes", metrics: park },
  grid: { title: "Storage and upgrades", metrics: grid },
  sso: { title: "Oscillation screening", metrics: sso },
};

export function metricOf(entry: BatchEntry, metric: Metric): number | string | null {
  const isOwn = entry.status === "done" && METRICS[entry.kind ?? ""].metrics.includes(metric);
  return (isOwn ? metric.of(entry.result as never) : null) ?? null;
}
