import { noTick, partOf, type Tick } from "../../core/context.js";
import { maximum } from "../../numerics/vectors.js";
import { exceeds } from "../assess.js";
import type { Rating } from "../rating.js";
import type { Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { cooled } from "./cooling.js";
import { type ForesightOptions, type ForesightStart, foresightPass, type HeatedPass, type Pass } from "./foresight.js";
import { withRatchets } from "./ratchets.js";
import type { DispatchSolver } from "./solver.js";

/** The cheapest schedule within all limits, knowing the future; or, where there is none, one that shows what fails. */
export async function optimalDispatch(
  solver: DispatchSolver,
  site: Site,
  rating: Rating,
  options: ForesightOptions = {},
  tick: Tick = noTick,
): Promise<{ simulator: Simulator; start: ForesightStart; integerGap: number }> {
  // The number of passes is not known, so each counts for a share of what is left. Those with heat are many.
  let left = 1;
  const solve = (start?: ForesightStart, heated?: HeatedPass): Promise<Pass> => {
    const [before, share] = [1 - left, (heated ? 0.15 : 0.8) * left];
    left -= share;
    return foresightPass(solver, site, rating, { ...options, start }, partOf(tick, before, before + share), heated);
  };
  const cheapest = await withRatchets(await solve(options.start), solve);
  const isOverloaded = exceeds(maximum(cheapest.simulator.trace.loading), rating.peakLoading);
  const { simulator, integerGap } =
    rating.thermal && !isOverloaded
      ? await cooled(cheapest, rating.thermal, (heated) => solve(undefined, heated))
      : cheapest;
  const start = { bases: cheapest.bases, assumedKw: cheapest.assumedKw, directions: cheapest.directions };
  return { simulator, start, integerGap: Math.max(integerGap, cheapest.integerGap) };
}
