import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { maximum } from "../../numerics/vectors.js";
import type { LiveSetup } from "./live-site.js";
import type { Measurement } from "./measurement.js";

/** A power above this many times the site's largest is a meter's error value or in another unit. */
const MAX_RATIO = 10;

/** The transformer's rating or the study's largest load or renewable output, whichever is greatest. */
export function largestKwOf({ site: { data }, rating }: LiveSetup): number {
  return Math.max(rating.installedKva, maximum(data.loadKw.map(Math.abs)), maximum(data.renewableKw));
}

/** Refuses a power that the site cannot have. Taken as real, it would set the billed peak and end peak shaving. */
export function checkPlausible(measurement: Measurement, largestKw: number): void {
  const { loadKw, renewableKw, kvar, monthPeakKw, earlierPeaks, forecast } = measurement;
  const powers = {
    loadKw,
    renewableKw,
    kvar,
    monthPeakKw,
    "earlierPeaks.peakKw": earlierPeaks?.map(({ peakKw }) => peakKw),
    "forecast.loadKw": forecast?.loadKw,
    "forecast.renewableKw": forecast?.renewableKw,
  };
  for (const [key, values = []] of Object.entries(powers)) {
    const kw = [values].flat().find((each) => Math.abs(each) > MAX_RATIO * largestKw);
    if (kw === undefined) continue;
    throw new InputError(
      `\`${key}\` is ${amount(kw)}, over ${MAX_RATIO} times the transformer's rating and the study's highest power.`,
      "Check the meter and the unit, which is kW or kvar.",
    );
  }
}
