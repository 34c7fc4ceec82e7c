import type { Timeline } from "../../core/timeline.js";
import type { BillingMonth } from "../calendar.js";
import type { Site } from "../site.js";
import type { Window } from "../window.js";
import { feesOf, reactiveOf, type Timed } from "./fees.js";
import { periodIndices, stepsWithin } from "./periods.js";
import {
  type DemandSpec,
  type FeeSpec,
  hasTiers,
  type Period,
  type Ratchet,
  type ReactiveSpec,
  type Tariff,
} from "./schema.js";

/** The name of the demand charge that stands for the connection's contracted power. */
export const CONTRACTED_POWER = "Contracted power";

/** With `sameYear`, the floor is set by all other months of the billing year, later ones too. */
type Floor = Ratchet & { readonly sameYear?: boolean };

/** A demand charge with monthly prices. A yearly peak is paid in instalments, under a ratchet on its whole year. */
export type MonthlyDemand = DemandSpec & { readonly ratchet?: Floor };

/**
 * A charge on each month's highest import in certain steps: those with its bit set in `Window.demandMask`.
 * Controllers see every charge in kW, also one that is billed in kVA.
 */
export interface DemandCharge {
  readonly spec: MonthlyDemand;
  /** The import up to which the minimum billed demand is paid anyway. */
  readonly floorKw: number;
  /** The rise of the billed demand for each kW at the uncontrolled peak: 1, or dS/dP for a charge in kVA. */
  readonly unitsPerKw: number;
  /** The marginal price of a kW in each billing month. Dispatch uses this; the bill uses the tiers. */
  readonly pricePerKw: Float64Array;
}

/** What a bill needs beyond each step's price. */
export interface Billing
  extends Pick<
    Tariff,
    "capacityPerKvaMonth" | "netMetering" | Extract<keyof Tariff, `${"fixed" | "minimum"}Per${string}`>
  > {
  readonly demand: readonly DemandCharge[];
  /** They are included in `Window.buyPrice`. */
  readonly fees: readonly Timed<FeeSpec>[];
  readonly reactive?: Timed<ReactiveSpec>;
  /** When energy is billed by the month's totals and not step by step: the periods, and which one each step is in. */
  readonly blocks?: { readonly periods: readonly Period[]; readonly periodOf: Float64Array };
  /**
   * Under a minimum bill: for each month, its charges less their value at marginal prices, without the capacity charge.
   */
  readonly intercept?: Float64Array;
}

function monthOfYear({ label }: BillingMonth): number {
  return Number(label.slice(5));
}

export function appliesIn(spec: DemandSpec, month: BillingMonth): boolean {
  return spec.months?.includes(monthOfYear(month)) ?? true;
}

/** The billing months whose peaks set a floor under month `m`'s. The year before the data repeats its first. */
export function lookBackMonths(months: readonly BillingMonth[], ratchet: Floor, m: number): number[] {
  const sources: number[] = [];
  const add = (k: number): void => {
    if (k !== m && !sources.includes(k) && (ratchet.months?.includes(monthOfYear(months[k])) ?? true)) sources.push(k);
  };
  if (ratchet.sameYear)
    for (const k of monthsByYear(months).find((year) => year.months.includes(m))?.months ?? []) add(k);
  else {
    for (let k = m - 1; k >= m - ratchet.lookBackMonths && (k >= 0 || months.length >= 12); k--)
      add(k >= 0 ? k : ((k % 12) + 12) % 12);
  }
  return sources;
}

/** The ratcheted demand of month `m`: its own peak, or the ratchet's share of another month's. */
export function billedKw(
  months: readonly BillingMonth[],
  { ratchet }: MonthlyDemand,
  peaksKw: Float64Array,
  m: number,
): number {
  let kw = peaksKw[m];
  if (ratchet) for (const k of lookBackMonths(months, ratchet, m)) kw = Math.max(kw, ratchet.share * peaksKw[k]);
  return kw;
}

/** The demand on which month `m` is billed, from metered peaks in the charge's own unit. */
export function billedDemand(
  months: readonly BillingMonth[],
  spec: MonthlyDemand,
  peaks: Float64Array,
  m: number,
): number {
  return Math.max(spec.minimum ?? 0, billedKw(months, spec, peaks, m));
}

/**
 * The billing demand of month `m`, by which kWh/kW (hours-use) blocks scale, and the index of the charge that sets
 * it: the highest billed demand among the monthly kW charges on all hours, apart from
 * contracted power. On a tie, a charge with a ratchet is taken.
 */
export function billingDemand(
  { months, billing }: Pick<Site, "months" | "billing">,
  peaksKw: readonly Float64Array[],
  m: number,
): { charge: number; kw: number } {
  let highest = { charge: -1, kw: 0 };
  billing.demand.forEach(({ spec }, charge) => {
    if (spec.hours || spec.days || spec.unit === "kVA" || spec.per === "year" || !appliesIn(spec, months[m])) return;
    if (spec.name === CONTRACTED_POWER) return;
    const kw = billedDemand(months, spec, peaksKw[charge], m);
    if (highest.charge < 0 || kw > highest.kw || (kw === highest.kw && spec.ratchet)) highest = { charge, kw };
  });
  return highest;
}

/** Whether any energy block is sized in kWh for each kW of billing demand. */
export function hasHoursUseBlocks(energy: Tariff<unknown>["energy"]): boolean {
  return (
    Array.isArray(energy) &&
    energy.some(({ tierUnit, steps = [], tiers = [] }: Period) =>
      [{ unit: tierUnit }, ...steps, ...tiers, ...tiers.flatMap((tier) => tier.steps ?? [])].some(({ unit }) =>
        unit?.includes("/kW"),
      ),
    )
  );
}

/** The least that a month's bill comes to; −∞ without a minimum, since export may make a bill negative. */
export function minimumBill(billing: Billing, { share }: BillingMonth, days: number): number {
  return Math.max(share * billing.minimumPerMonth, days * billing.minimumPerDay) || -Infinity;
}

/** The indices of the months in each billing year, which is twelve months counted from the start of the data. */
function monthsByYear(months: readonly BillingMonth[]): { months: number[]; share: number }[] {
  const years: { months: number[]; share: number }[] = [];
  months.forEach(({ share }, m) => {
    if (m === 0 || years[years.length - 1].share > 11.999) years.push({ months: [], share: 0 });
    years[years.length - 1].months.push(m);
    years[years.length - 1].share += share;
  });
  return years;
}

/** The months of each billing year, and the minimum of the year's bills. */
export function billingYears({
  months,
  billing,
}: Pick<Site, "months" | "billing">): { months: number[]; minimum: number }[] {
  return monthsByYear(months).map((year) => ({
    months: year.months,
    minimum: (billing.minimumPerYear * year.share) / 12 || -Infinity,
  }));
}

/** For each step, a bit for each demand charge whose hours and days include it. Out of season, its price is zero. */
export function demandMaskOf(
  charges: readonly DemandCharge[],
  holidays: readonly string[],
  timeline: Timeline,
): Window["demandMask"] {
  const mask = new Int32Array(timeline.localMinutes.length);
  charges.forEach(({ spec: { hours, days, also = [] } }, c) => {
    const within = stepsWithin([{ hours, days }, ...also], holidays, timeline);
    for (let t = 0; t < mask.length; t++) mask[t] |= within[t] << c;
  });
  return mask;
}

/** The number of monthly instalments in which a demand charge's price is paid. */
export function instalments({ per, months }: DemandSpec): number {
  return per === "year" ? new Set(months).size || 12 : 1;
}

function monthlyDemand(spec: DemandSpec): MonthlyDemand {
  if (spec.per !== "year") return spec;
  const count = instalments(spec);
  const ratchet: Floor = { share: 1, lookBackMonths: 11, months: spec.months, sameYear: true };
  const tiers = spec.tiers?.map(({ above, price }) => ({ above, price: price / count }));
  return { ...spec, price: spec.price / count, tiers, ratchet };
}

/** The tariff's terms on a timeline of `monthCount` billing months. `withMarginalPrices` fills in the prices per kW. */
export function billingOf(tariff: Tariff, timeline: Timeline, monthCount: number): Billing {
  const { energy, holidays, netMetering, demandPerKwMonth } = tariff;
  const { capacityPerKvaMonth, fixedPerMonth, fixedPerDay, minimumPerDay, minimumPerMonth, minimumPerYear } = tariff;
  // Hours-use blocks need the month's peak to be tracked, even where it has no price of its own.
  const flat = demandPerKwMonth > 0 || hasHoursUseBlocks(energy) ? [{ price: demandPerKwMonth }] : [];
  return {
    capacityPerKvaMonth,
    fixedPerMonth,
    fixedPerDay,
    minimumPerDay,
    minimumPerMonth,
    minimumPerYear,
    netMetering,
    demand: [...flat, ...tariff.demand].map((spec) => ({
      spec: monthlyDemand(spec),
      floorKw: 0,
      unitsPerKw: 1,
      pricePerKw: new Float64Array(monthCount),
    })),
    fees: feesOf(tariff, timeline),
    reactive: reactiveOf(tariff, timeline),
    blocks:
      Array.isArray(energy) && (netMetering || hasTiers(energy))
        ? { periods: energy, periodOf: periodIndices(energy, holidays, timeline, ["tariff", "energy"]) }
        : undefined,
  };
}
