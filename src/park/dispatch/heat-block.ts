import { relaxation, steadyGradientK, steadyOilRiseK } from "../../equipment/thermal.js";
import type { DefinedVariable } from "../../numerics/warm-start.js";
import { loadingAt } from "../rating.js";
import type { Simulator, Trace } from "../simulator.js";
import type { Window } from "../window.js";
import { PENALTY, penaltyScale } from "./exchange.js";
import type { DispatchProblem } from "./problem.js";

/** Where and how heat enters the problem. Arrays cover all the study's steps. */
export interface HeatTerms {
  /** 1 for a step whose temperatures are modelled. */
  readonly watched: Uint8Array;
  /** The hot spot allowed at the end of each step. */
  readonly limitC: Float64Array;
  /** An earlier schedule, from whose temperatures each run of watched steps starts. */
  readonly earlier: Trace;
}

/**
 * The three lags of the thermal model, each as x_t = (1 − a) x_{t−1} + a target(grid_t). The targets are convex in the
 * power, so their chords over the exchange's segments make the rows linear. The hot spot is their sum.
 * `excess` maps each watched step to its variable for K over the limit.
 */
export function addHeat(
  { lp, exchange }: DispatchProblem,
  simulator: Simulator,
  window: Window,
  terms: HeatTerms,
): { defined: DefinedVariable[]; excess: Map<number, number> } {
  const { site, rating, t: from } = simulator;
  const { design } = rating;
  const { watched, limitC, earlier } = terms;
  const shares = relaxation(design, site.timeline.stepMinutes);
  const lags = [
    { share: shares.oil, weight: 1, rise: steadyOilRiseK, isOil: true, last: 0 },
    { share: shares.h1, weight: design.k21, rise: steadyGradientK, isOil: false, last: 0 },
    { share: shares.h2, weight: 1 - design.k21, rise: steadyGradientK, isOil: false, last: 0 },
  ].filter(({ weight }) => weight !== 0);
  const defined: DefinedVariable[] = [];
  const excess = new Map<number, number>();

  for (let t = 0; t < window.steps; t++) {
    const step = from + t;
    if (!watched[step]) continue;
    for (const lag of lags) {
      const target = (kw: number): number => lag.weight * lag.rise(design, loadingAt(site, rating, kw, window.kvar[t]));
      const share = step === 0 ? 1 : lag.share;
      const variable = lp.addVariable(-Infinity, Infinity, 0);
      const entries: [number, number][] = [[variable, 1]];
      let known = share * (target(exchange.baseKw[t]) + (lag.isOil ? window.ambientC[t] : 0));
      if (t > 0 && watched[step - 1]) entries.push([lag.last, share - 1]);
      else if (step > 0) {
        const before = t === 0 ? simulator.trace : earlier;
        known +=
          (1 - share) *
          (lag.isOil ? before.topOilC[step - 1] : lag.weight * lag.rise(design, before.loading[step - 1]));
      }
      for (const { block, fromKw, toKw } of exchange.segments) {
        const widthKw = toKw[t] - fromKw[t];
        if (widthKw > 1e-6) entries.push([block.first + t, (-share * (target(toKw[t]) - target(fromKw[t]))) / widthKw]);
      }
      defined.push({ variable, row: lp.addRow(entries, known, known) });
      lag.last = variable;
    }

    const over = lp.addVariable(0, Infinity, PENALTY.overload * penaltyScale(site));
    excess.set(step, over);
    lp.addRow([...lags.map(({ last }) => [last, 1] as const), [over, -1]], -Infinity, limitC[step]);
  }
  return { defined, excess };
}
