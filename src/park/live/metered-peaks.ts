import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import type { Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { lookBackMonths } from "../tariff/billing.js";
import type { Measurement } from "./measurement.js";

/** The demand charges with this name or, without one, those on all hours. */
function chargesNamed({ billing }: Site, name?: string): number[] {
  return billing.demand.flatMap(({ spec }, c) =>
    (name === undefined ? !spec.hours && !spec.days : spec.name === name) ? c : [],
  );
}

/** Throws if an earlier peak belongs to no demand charge, or to no month before step `t`'s. */
export function checkPeaks(site: Site, { earlierPeaks = [] }: Measurement, t: number): void {
  const { label } = site.months[site.data.month[t]];
  for (const { month, charge } of earlierPeaks) {
    if (month >= label)
      throw new InputError(
        `\`earlierPeaks\` has ${month}, which is not before ${label}.`,
        "Give this month's peak as `monthPeakKw`.",
      );
    if (chargesNamed(site, charge).length > 0) continue;
    const names = site.billing.demand.flatMap(({ spec }) => (spec.name ? quoted(spec.name) : []));
    throw new InputError(
      `The tariff has no demand charge ${charge === undefined ? "on all hours" : `named ${quoted(charge)}`}.`,
      names.length > 0
        ? `Set \`charge\` to ${names.join(" or ")}.`
        : "Give the charge a `name` in the study, and that as `charge`.",
    );
  }
}

/** Raises the simulator's peaks to those that the utility's meter has recorded. */
export function takePeaks({ site, peaksKw, t }: Simulator, { monthPeakKw = 0, earlierPeaks = [] }: Measurement): void {
  const raise = (m: number, kw: number, charge?: string): void => {
    for (const c of chargesNamed(site, charge)) peaksKw[c][m] = Math.max(peaksKw[c][m], kw);
  };
  raise(site.data.month[t], monthPeakKw);
  for (const { month, peakKw, charge } of earlierPeaks) {
    // A month before the calendar's first is beyond every look-back.
    const m = site.months.findIndex(({ label }) => label === month);
    if (m >= 0) raise(m, peakKw, charge);
  }
}

/** Whether the bill of the calendar's first month depends on the peaks of earlier ones. */
export function billsEarlierPeaks({ billing, months, data }: Site): boolean {
  const [first] = data.month;
  return billing.demand.some(
    ({ spec: { ratchet } }) => ratchet && lookBackMonths(months, ratchet, first).some((m) => m < first),
  );
}
