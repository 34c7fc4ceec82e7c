import { ageingRate, relaxation, steadyGradientK, steadyOilRiseK } from "../../equipment/thermal.js";
import { clamp } from "../../numerics/vectors.js";
import type { DefinedVariable } from "../../numerics/warm-start.js";
import { samplesIn } from "../heat.js";
import { loadingAt } from "../rating.js";
import type { Simulator } from "../simulator.js";
import type { Window } from "../window.js";
import { PENALTY, penaltyScale } from "./exchange.js";
import type { DispatchProblem } from "./problem.js";

/** The corners of a step's ageing cost, in multiples of `widthKw` from the earlier schedule's power. */
const CORNERS = [-Infinity, -9, -3, -1, 0, 1, 3, 9, Infinity];

/** Sensitivities are capped at this temperature and rate, since those of a far too small unit overflow. */
const HOTTEST = { celsius: 300, rate: 1e12 };

/** How the ageing of a schedule depends on each step's power. Arrays cover all the study's steps. */
export interface AgeingModel {
  readonly gridKw: Float64Array;
  /** The rise of the summed ageing rates for each K by which a step raises the targets of top oil and of the gradient. */
  readonly perOilK: Float64Array;
  readonly perGradientK: Float64Array;
  /** The rise of the rate's logarithm for each K. */
  readonly growthPerK: Float64Array;
}

export interface AgeingTerms extends AgeingModel {
  /** What an hour of normal ageing costs. */
  readonly price: number;
  /** The width of the pieces next to the earlier schedule. */
  readonly widthKw: number;
}

/** The sensitivities of a finished run's ageing, by the adjoint of the thermal model's lags. */
export function ageingModelOf({ site, rating: { design }, trace }: Simulator): AgeingModel {
  const { stepMinutes } = site.timeline;
  const { insulation, k21 } = design;
  const samples = samplesIn(stepMinutes);
  const sampled = Array.from({ length: samples }, (_, i) => relaxation(design, ((i + 1) * stepMinutes) / samples));
  const growthPerK = trace.hotSpotC.map((c) => {
    const atC = Math.min(c, HOTTEST.celsius);
    return Math.log(ageingRate(insulation, atC + 1) / ageingRate(insulation, atC));
  });
  const [perOilK, perGradientK] = [0, 1].map(() => new Float64Array(site.data.steps));
  const addLag = (lag: "oil" | "h1" | "h2", weight: number, sums: Float64Array): void => {
    // The shares of the way to its target that the lag has gone at the step's end, and on average over its samples.
    const atEnd = sampled[samples - 1][lag];
    const within = sampled.reduce((total, shares) => total + shares[lag] / samples, 0);
    for (let t = sums.length - 1, later = 0; t >= 0; t--) {
      const perK = Math.min(trace.ageingRate[t], HOTTEST.rate) * growthPerK[t];
      // The unit starts in the steady state of its first step.
      sums[t] += weight * (t === 0 ? perK + later : within * perK + atEnd * later);
      later = (1 - within) * perK + (1 - atEnd) * later;
    }
  };
  addLag("oil", 1, perOilK);
  addLag("h1", k21, perGradientK);
  addLag("h2", 1 - k21, perGradientK);
  return { gridKw: trace.gridKw, perOilK, perGradientK, growthPerK };
}

/**
 * Prices ageing as a convex cost of each step's own power, which keeps the program as sparse as it was. The hot spot is
 * a weighted mean of the steady temperatures of the steps so far, and the rate is exponential in it. By Jensen's
 * inequality the ageing is therefore at most Σ_t w_t exp(k Δ_t), where Δ_t is the change of step t's steady temperature
 * from an earlier schedule, and at that schedule the two have the same slopes. Solving again around each new schedule
 * (majorisation-minimisation) approaches the optimum under the true ageing. The bound is approximate, since the curve is
 * cut into chords and the gradient's overshoot has negative weights, so only the simulator's ageing counts.
 */
export function addAgeing(
  { lp, exchange }: DispatchProblem,
  { site, rating, t: from }: Simulator,
  window: Window,
  { gridKw, perOilK, perGradientK, growthPerK, price, widthKw }: AgeingTerms,
): DefinedVariable[] {
  const { steps, hours, kvar } = window;
  const { design } = rating;
  const pieces = CORNERS.slice(1).map(() => lp.addVariables(steps));
  const { cost, upper } = lp;
  // Ageing never outweighs serving a load or holding the loading limit.
  const steepest = (PENALTY.unserved / 4) * penaltyScale(site);
  /** Where each step's first piece starts, relative to the exchange's base. */
  const lowsKw = new Float64Array(steps);
  for (let t = 0; t < steps; t++) {
    let highKw = exchange.baseKw[t];
    for (const { sign, fromKw, toKw } of exchange.segments) {
      if (sign > 0) highKw += toKw[t] - fromKw[t];
      else lowsKw[t] -= toKw[t] - fromKw[t];
    }
    const lowKw = exchange.baseKw[t] + lowsKw[t];
    const centreKw = gridKw[from + t];
    const oil = perOilK[from + t];
    const gradient = Math.max(0, perGradientK[from + t]);
    const linear = (kw: number): number => {
      const loading = loadingAt(site, rating, kw, kvar[t]);
      return oil * steadyOilRiseK(design, loading) + gradient * steadyGradientK(design, loading);
    };
    const scale = Math.max(oil, gradient, Number.MIN_VALUE) / growthPerK[from + t];
    const centre = linear(centreKw);
    const costAt = (kw: number): number => price * scale * Math.exp(Math.min(100, (linear(kw) - centre) / scale));
    let kw = lowKw;
    let before = costAt(kw);
    let slope = -steepest;
    for (let i = 0; i < pieces.length; i++) {
      const nextKw = clamp(centreKw + CORNERS[i + 1] * widthKw, kw, highKw);
      const next = nextKw > kw ? costAt(nextKw) : before;
      // The chord of a sliver would be rounding noise.
      if (nextKw > kw + 1e-6) slope = clamp((next - before) / (nextKw - kw), slope, steepest);
      upper[pieces[i].first + t] = nextKw - kw;
      cost[pieces[i].first + t] = hours[t] * slope;
      kw = nextKw;
      before = next;
    }
  }
  const terms = [...exchange.power, ...pieces.map((block) => ({ block, factor: -1 }))];
  const rows = lp.addRows(steps, terms, { lower: lowsKw, upper: lowsKw });
  const middle = pieces[pieces.length >> 1];
  return Array.from({ length: steps }, (_, t) => ({ variable: middle.first + t, row: rows.first + t }));
}
