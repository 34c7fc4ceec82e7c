import { ageingRate, relaxation, steadyGradientK, steadyOilRiseK } from "../../equipment/thermal.js";
import { loadingAt } from "../rating.js";
import type { Simulator, Trace } from "../simulator.js";
import type { Window } from "../window.js";
import { PENALTY, penaltyScale } from "./exchange.js";
import type { DispatchProblem } from "./problem.js";

/** The corners of the ageing curve, in K below the hot-spot limit. */
const CORNERS_K = [48, 38, 31, 26, 22, 18, 15, 12, 9, 6, 3, 0];

/** Where and how heat enters the problem. Arrays cover all the study's steps. */
export interface HeatTerms {
  /** 1 for a step whose temperatures are modelled. */
  readonly watched: Uint8Array;
  /** The hot spot allowed at the end of each step. */
  readonly limitC: Float64Array;
  /** What an hour of normal ageing costs. Undefined leaves ageing out. */
  readonly ageingPrice?: number;
  /** An earlier schedule, from whose temperatures each run of watched steps starts. */
  readonly earlier: Trace;
}

/**
 * The three lags of the thermal model, each as x_t = (1 − a) x_{t−1} + a target(grid_t). The targets are convex in the
 * power, so their chords over the exchange's segments make the rows linear. The hot spot, their sum, is split into
 * bands that price the exponential ageing curve. `excess` holds each step's variable for K over its limit.
 */
export function addHeat(
  { lp, exchange }: DispatchProblem,
  simulator: Simulator,
  window: Window,
  terms: HeatTerms,
): { defined: { variable: number; row: number }[]; excess: number[] } {
  const { site, rating, t: from } = simulator;
  const { design } = rating;
  const { watched, limitC, ageingPrice, earlier } = terms;
  const shares = relaxation(design, site.timeline.stepMinutes);
  const lags = [
    { share: shares.oil, weight: 1, rise: steadyOilRiseK, isOil: true, last: 0 },
    { share: shares.h1, weight: design.k21, rise: steadyGradientK, isOil: false, last: 0 },
    { share: shares.h2, weight: 1 - design.k21, rise: steadyGradientK, isOil: false, last: 0 },
  ].filter(({ weight }) => weight !== 0);
  const defined: { variable: number; row: number }[] = [];
  const excess: number[] = [];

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

    const corners = (ageingPrice === undefined ? [0] : CORNERS_K).map((belowK) => limitC[step] - belowK);
    const bands = corners.slice(1).map((toC, i) => {
      const slope =
        (ageingRate(design.insulation, toC) - ageingRate(design.insulation, corners[i])) / (toC - corners[i]);
      return lp.addVariable(0, toC - corners[i], (ageingPrice ?? 0) * window.hours[t] * slope);
    });
    const over = lp.addVariable(0, Infinity, PENALTY.overload * penaltyScale(site));
    excess.push(over);
    const hotSpot = lags.map(({ last }) => [last, 1] as const);
    const row = lp.addRow([...hotSpot, ...[...bands, over].map((band) => [band, -1] as const)], -Infinity, corners[0]);
    // The start prices the step's heat by the band in which the earlier schedule had it.
    const band = corners.slice(0, -1).findLastIndex((fromC) => fromC < earlier.hotSpotC[step]);
    if (band >= 0) defined.push({ variable: bands[band], row });
  }
  return { defined, excess };
}
