import type { Timeline } from "../../core/timeline.js";
import type { BillingMonth } from "../calendar.js";
import type { Window } from "../window.js";
import { periodIndices, stepsWithin } from "./periods.js";
import type { DemandSpec, Period, Ratchet, Tariff } from "./schema.js";

/** A charge on each month's highest import in certain steps: those with its bit set in `Window.demandMask`. */
export interface DemandCharge {
  readonly spec: DemandSpec;
  /** What one more kW costs in each billing month. Dispatch goes by this; the bill goes by the tiers. */
  readonly pricePerKw: Float64Array;
}

/** What a bill needs beyond each step's price. */
export interface Billing
  extends Pick<
    Tariff,
    "capacityPerKvaMonth" | "fixedPerMonth" | "fixedPerDay" | "minimumPerMonth" | "minimumPerYear" | "netMetering"
  > {
  readonly demand: readonly DemandCharge[];
  /** When energy is billed by the month's totals and not step by step: the periods, and which one each step is in. */
  readonly blocks?: { readonly periods: readonly Period[]; readonly periodOf: Float64Array };
}

function monthOfYear({ label }: BillingMonth): number {
  return Number(label.slice(5));
}

export function appliesIn(spec: DemandSpec, month: BillingMonth): boolean {
  return spec.months?.includes(monthOfYear(month)) ?? true;
}

/** The billing months whose peaks set a floor under month `m`'s. Before the data, the year is taken to have repeated. */
export function ratchetSources(months: readonly BillingMonth[], ratchet: Ratchet, m: number): number[] {
  const sources = Array.from({ length: ratchet.lookBackMonths }, (_, back) => m - 1 - back)
    .map((k) => (k >= 0 ? k : months.length >= 12 ? ((k % 12) + 12) % 12 : -1))
    .filter((k) => k >= 0 && k !== m && (ratchet.months?.includes(monthOfYear(months[k])) ?? true));
  return [...new Set(sources)];
}

/** The demand on which month `m` is billed: its own peak, or the ratchet's share of an earlier one. */
export function billedKw(
  months: readonly BillingMonth[],
  { ratchet }: DemandSpec,
  peaksKw: Float64Array,
  m: number,
): number {
  if (!ratchet) return peaksKw[m];
  return Math.max(peaksKw[m], ...ratchetSources(months, ratchet, m).map((k) => ratchet.share * peaksKw[k]));
}

/** The tariff's demand charges. Energy blocks that scale with the peak make it matter too, so they add one at no price. */
export function demandSpecs(tariff: Tariff): DemandSpec[] {
  const scalesWithPeak =
    Array.isArray(tariff.energy) && tariff.energy.some(({ tierUnit }) => tierUnit?.includes("/kW"));
  const flat = tariff.demandPerKwMonth > 0 || scalesWithPeak ? [{ price: tariff.demandPerKwMonth }] : [];
  return [...flat, ...tariff.demand];
}

/** For each step, a bit for each demand charge whose hours and days hold it. Months only switch a charge's price. */
export function demandMaskOf(
  specs: readonly DemandSpec[],
  holidays: readonly string[],
  timeline: Timeline,
): Window["demandMask"] {
  const mask = new Int32Array(timeline.localMinutes.length);
  specs.forEach(({ hours, days, also = [] }, c) => {
    const within = stepsWithin([{ hours, days }, ...also], holidays, timeline);
    for (let t = 0; t < mask.length; t++) mask[t] |= within[t] << c;
  });
  return mask;
}

export function blocksOf({ energy, holidays, netMetering }: Tariff, timeline: Timeline): Billing["blocks"] {
  if (!Array.isArray(energy) || !(netMetering || energy.some(({ tiers }) => tiers))) return undefined;
  return { periods: energy, periodOf: periodIndices(energy, holidays, timeline, ["tariff", "energy"]) };
}
