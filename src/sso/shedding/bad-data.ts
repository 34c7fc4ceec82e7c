import { quantiles } from "../../numerics/statistics.js";
import { argMax } from "../../numerics/vectors.js";
import type { SteadyState } from "../operating-point.js";
import { type Fit, fitState } from "./fit.js";
import type { PhasorReading } from "./reading.js";

/** A phasor is bad data when it is off by this many standard errors, and by this many times a frame's noise. */
const OUTLIER_ERRORS = 7;
const OUTLIER_NOISES = 4;
const MAX_OUTLIERS = 8;
const LEAST_REDUNDANCY = 1e-3;
/** The fit ends with residuals of up to this many standard errors on phasors that nothing else checks. */
const CONVERGED = 1;

/** How far a phasor may be off on one axis, in p.u., when errors in general are `scale` times the stated ones. */
export const toleranceOf = ({ errors, noises }: PhasorReading, axis: number, scale: number): number =>
  Math.max(OUTLIER_ERRORS * scale * errors[axis], OUTLIER_NOISES * noises[axis]);

/**
 * The largest normalised residual test: fits again without the worst phasor, while one stands out from the median.
 * With the leverage h, a residual r stands for an error of r/(1 − h), and its normalised value is r/√(1 − h).
 */
export function withoutBadData(steady: SteadyState, first: Fit): Fit {
  let fit = first;
  for (let round = 0; round < MAX_OUTLIERS; round++) {
    const { phasors, residuals } = fit;
    const leverages = fit.leverages();
    const redundancy = (row: number): number => Math.max(LEAST_REDUNDANCY, 1 - leverages[row]);
    const normalised = residuals.map((residual, row) => Math.abs(residual) / Math.sqrt(redundancy(row)));
    const fitted = normalised.filter((_, row) => phasors[row >> 1]);
    const scale = Math.max(1, 1.5 * quantiles(fitted, [0.5])[0]);
    const scores = phasors.map((reading, p) => {
      const isBad = (row: number): boolean =>
        reading !== undefined &&
        Math.abs(residuals[row]) > CONVERGED &&
        normalised[row] > OUTLIER_ERRORS * scale &&
        (Math.abs(residuals[row]) * reading.errors[row & 1]) / redundancy(row) > toleranceOf(reading, row & 1, scale);
      return isBad(2 * p) || isBad(2 * p + 1) ? Math.hypot(normalised[2 * p], normalised[2 * p + 1]) : 0;
    });
    const worst = argMax(scores);
    if (!(scores[worst] > 0)) break;
    fit = fitState(steady, { ...fit, phasors: phasors.with(worst, undefined) }, fit.unknowns) ?? fit;
  }
  return fit;
}
