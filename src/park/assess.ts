import { amount, counted, percent } from "../core/text.js";
import { argMax, maximum, mean, minimum, sum } from "../numerics/vectors.js";
import { apparentKva } from "./rating.js";
import { type Unserved, unservedOf } from "./resources/unserved.js";
import type { Costs, Simulator } from "./simulator.js";
import { stampAt } from "./site.js";
import type { MonthlyBill } from "./tariff/bill.js";

export interface Breach {
  readonly limit:
    | "loading"
    | "import"
    | "breaker"
    | "faultCurrent"
    | "export"
    | "heat"
    | "meanLoading"
    | "firm"
    | "redundancy"
    | "spareGrowth"
    | "fade"
    | "unserved";
  readonly reason: string;
}

/** The operation of a size under one controller. Money and ageing are for a year; loadings are fractions of the rating. */
export interface Operation extends Unserved {
  /** The limits that it broke, each with time and amount. */
  readonly breaches: readonly Breach[];
  readonly operatingCost: number;
  readonly costs: Costs;
  /** The utility's bill for each month of the data. */
  readonly bills: readonly MonthlyBill[];
  /** Renewable energy that is curtailed in a year. */
  readonly spilledKwh: number;
  readonly peakKw: number;
  readonly peakLoading: number;
  /** The start of the step with the highest loading, in local time. */
  readonly peakAt: string;
  readonly meanLoading: number;
  readonly peakHotSpotC: number;
  readonly ageingYearsPerYear: number;
}

/** Whether a value exceeds its limit by more than rounding. */
export function exceeds(value: number, limit: number): boolean {
  return value > limit + 1e-7 * Math.max(1, Math.abs(limit));
}

/** Summarises a finished run and checks it against the limits of the transformer and the connection. */
export function assess(simulator: Simulator, meanRange?: readonly [number, number]): Operation {
  const { site, rating, trace } = simulator;
  const { bills, costs } = simulator.account();
  const { thermal } = rating;
  const peak = argMax(trace.loading);
  const meanLoading = mean(trace.loading);
  const ageing = mean(trace.ageingRate);
  const celsius = (value: number): string => `${amount(value, 1)} °C`;
  const breaches: Breach[] = [];
  const add = (limit: Breach["limit"], reason: string | undefined): void => {
    if (reason) breaches.push({ limit, reason });
  };
  const check = (kind: Breach["limit"], what: string, values: Float64Array, limit: number, show = celsius): void => {
    const worst = argMax(values);
    if (!exceeds(values[worst], limit)) return;
    const hours = values.reduce((total, value, t) => total + (exceeds(value, limit) ? site.data.hours[t] : 0), 0);
    const peak = `${show(values[worst])} at ${stampAt(site, worst).replace("T", " ")}`;
    add(kind, `${what} reaches ${peak} and is over the limit of ${show(limit)} for ${counted(hours, "hour")}.`);
  };
  // One watt is subtracted to allow for the solver's rounding.
  const exportKw = (): Float64Array => trace.gridKw.map((kw) => -kw - 1e-3);
  check("loading", "Loading", trace.loading, rating.peakLoading, percent);
  const kilowatts = (kw: number): string => `${amount(kw, 1)} kW`;
  if (site.exportLimitKw < Infinity) check("export", "Export", exportKw(), site.exportLimitKw, kilowatts);
  if (site.connection) {
    const { importKw, breakerKva } = site.connection;
    const drawnKw = trace.gridKw.map((kw) => kw - 1e-3);
    const breakerLoading = trace.gridKw.map((kw, t) => (apparentKva(site, kw, site.data.kvar[t]) - 1e-3) / breakerKva);
    check("import", "Import", drawnKw, importKw, kilowatts);
    check("breaker", "The main breaker's loading", breakerLoading, 1, percent);
  }
  check("heat", "The hot spot", trace.hotSpotC, thermal?.hotSpotC ?? Infinity);
  check("heat", "Top oil", trace.topOilC, thermal?.topOilC ?? Infinity);
  if (thermal && exceeds(ageing, thermal.ageingYearsPerYear)) {
    const rate = ageing < 1e4 ? amount(ageing, 2) : "over 10,000";
    add("heat", `The insulation ages ${rate} years a year; the limit is ${amount(thermal.ageingYearsPerYear, 2)}.`);
  }
  const { reasons: short, ...unserved } = unservedOf(simulator.resources, simulator.states, site.years);
  for (const reason of short) add("unserved", reason);
  if (meanRange && (meanLoading < meanRange[0] || meanLoading > meanRange[1])) {
    add(
      "meanLoading",
      `Mean loading is ${percent(meanLoading)}, outside ${percent(meanRange[0])} to ${percent(meanRange[1])}.`,
    );
  }
  const yearly = Object.fromEntries(Object.entries(costs).map(([cause, cost]) => [cause, cost / site.years])) as Costs;
  return {
    breaches,
    operatingCost: sum(Object.values(yearly)),
    costs: yearly,
    bills,
    spilledKwh: (sum(trace.spillKw) * site.data.hours[0]) / site.years,
    ...unserved,
    peakKw: Math.max(maximum(trace.gridKw), -minimum(trace.gridKw)),
    peakLoading: trace.loading[peak],
    peakAt: stampAt(site, peak),
    meanLoading,
    peakHotSpotC: maximum(trace.hotSpotC),
    // A far too small size can overflow the exponential, and JSON has no infinity.
    ageingYearsPerYear: Math.min(ageing, Number.MAX_VALUE),
  };
}
