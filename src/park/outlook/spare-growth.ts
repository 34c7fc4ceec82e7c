import type { Context } from "../../core/context.js";
import type { Candidate } from "../candidates.js";
import { checkUncontrolled } from "../checks.js";
import type { ControllerName } from "../controllers.js";
import { probe, type Trial } from "../judge.js";
import { emergencyLoadingOf } from "../rating.js";
import type { SpareGrowth } from "../result.js";

const MAX_GROWTH_PERCENT = 900;
/** After this many runs the search only bisects, in case the peak loading is a poor guide. */
const INTERPOLATED_RUNS = 6;

/** A run at `percent` more load. `use` is its peak loading over the allowed one. */
export interface GrowthRun {
  readonly percent: number;
  readonly holds: boolean;
  readonly use: number;
}

/** The growth at which the peak loading reaches its limit, as far as `runs` show it. NaN if they do not. */
function crossingOf(runs: readonly GrowthRun[]): number {
  const [a, b] = runs.filter(({ use }) => use > 1.001).slice(-2);
  if (b) return b.percent + ((1 - b.use) * (a.percent - b.percent)) / (a.use - b.use);
  // A controller that holds the peak at the limit does not show how much it has left.
  const last = runs.at(-1);
  return last && Math.abs(last.use - 1) > 0.001 ? (100 + last.percent) / last.use - 100 : Number.NaN;
}

/**
 * The highest whole percentage from `good` on that holds, by interpolation safeguarded with doubling and bisection.
 * `known` are earlier runs, and `ceiling` is a percentage above which none is expected to hold.
 */
export async function highestHeld(
  good: number,
  run: (percent: number) => Promise<Omit<GrowthRun, "percent">>,
  known: readonly GrowthRun[] = [],
  ceiling = MAX_GROWTH_PERCENT,
): Promise<number> {
  const runs = [...known];
  let [low, high] = [good, Infinity];
  while (high - low > 1 && low < MAX_GROWTH_PERCENT) {
    const crossing = runs.length < INTERPOLATED_RUNS ? Math.floor(crossingOf(runs)) : Number.NaN;
    const halfway = high < Infinity ? (low + high) >> 1 : Math.max(16, 2 * low);
    const guess = crossing >= low && crossing < high ? crossing : halfway;
    const percent = Math.max(low + 1, Math.min(guess, low <= ceiling ? ceiling : MAX_GROWTH_PERCENT));
    const outcome = await run(percent);
    runs.push({ percent, ...outcome });
    if (outcome.holds) low = percent;
    else high = percent;
  }
  return low;
}

/** The largest load growth that a size holds, in whole percentages. `peakLoading` is its loading today. */
export async function spareGrowth(
  context: Context,
  trial: Trial,
  candidate: Candidate,
  controller: ControllerName,
  peakLoading: number,
): Promise<SpareGrowth> {
  const { limits } = trial;
  // A unit that is bought has passed the check at the required growth, but that check leaves the connection out.
  const good = candidate.existing || trial.site.connection ? 0 : Math.floor(100 * trial.spareGrowth + 1e-9);
  // The outage that leaves nothing to control is quick to run, and is often what limits the growth.
  const firm = await highestHeld(good, async (percent) => {
    const { check } = await checkUncontrolled(context, trial, candidate, 1 + percent / 100);
    return { holds: check?.holds ?? true, use: (check?.peakLoading ?? 0) / emergencyLoadingOf(limits) };
  });
  let limitedBy: SpareGrowth["limitedBy"] = [];
  const run = async (percent: number): Promise<Omit<GrowthRun, "percent">> => {
    const result = await probe(context, trial, candidate, controller, 1 + percent / 100);
    if (!result.feasible) limitedBy = result.brokenLimits;
    return { holds: result.feasible, use: result.peakLoading / limits.peakLoading };
  };
  const today = { percent: 0, holds: true, use: peakLoading / limits.peakLoading };
  return { loadGrowth: (await highestHeld(good, run, [today], firm)) / 100, controller, limitedBy };
}
