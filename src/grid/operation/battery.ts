import { lifeYears } from "../../equipment/battery-life.js";
import { annuityFactor } from "../../equipment/finance.js";
import { mean } from "../../numerics/vectors.js";
import type { Costs } from "../costs.js";
import type { Setting } from "../measures/measure.js";
import type { StorageTerms } from "../settings.js";
import { type Battery, type GridStudy, stepHours, stepsOf, yearHoursPerStep } from "../study.js";
import { StorageDispatch, type StorageProblem } from "./storage-dispatch.js";

/** Sums over a schedule's steps: of MW × price, of |MW|, and of the MW discharged. */
export interface Throughput {
  readonly earned: number;
  readonly moved: number;
  readonly discharged: number;
}

export interface BatteryAccount {
  readonly price: number;
  readonly cyclesPerYear: number;
  readonly lifeYears: number;
  readonly costs: Partial<Costs>;
}

export const storageDispatch = new StorageDispatch();

export function termsOf({ storage }: GridStudy): StorageTerms {
  if (!storage) throw new RangeError("The study has no storage.");
  return storage;
}

export function throughputOf({ pricePerMwh }: GridStudy, mw: ArrayLike<number>): Throughput {
  let earned = 0;
  let moved = 0;
  let net = 0;
  for (let t = 0; t < mw.length; t++) {
    earned += mw[t] * pricePerMwh[t];
    moved += Math.abs(mw[t]);
    net += mw[t];
  }
  return { earned, moved, discharged: (moved + net) / 2 };
}

/** The yearly cost of cells that wear out before the battery is paid off, for each MWh. It may be negative. */
function wearCost(study: GridStudy, cyclesPerYear: number): number {
  const terms = termsOf(study);
  const annuity = (years: number): number => annuityFactor(study.economics.discountRate, years);
  return (
    1000 * terms.costPerKwh * (annuity(lifeYears({ ...terms, depthExponent: 1 }, cyclesPerYear)) - annuity(terms.years))
  );
}

function cyclesOf(study: GridStudy, energyMwh: number, discharged: number): number {
  return (discharged * yearHoursPerStep(study)) / termsOf(study).dischargeEfficiency / energyMwh;
}

/** What a battery costs and earns. */
export function batteryAccount(
  study: GridStudy,
  { powerMw, energyMwh }: Battery,
  { earned, moved, discharged }: Throughput,
): BatteryAccount {
  const terms = termsOf(study);
  const price = 1000 * (energyMwh * terms.costPerKwh + powerMw * terms.costPerKw) + terms.costPerSite;
  const cyclesPerYear = cyclesOf(study, energyMwh, discharged);
  const costs = {
    storage: price * annuityFactor(study.economics.discountRate, terms.years),
    upkeep: price * terms.upkeepShare,
    replacement: energyMwh * Math.max(0, wearCost(study, cyclesPerYear)),
    arbitrage: -earned * yearHoursPerStep(study),
    ancillary: -1000 * (powerMw - moved / stepsOf(study)) * terms.ancillaryPerKwYear,
  };
  return { price, cyclesPerYear, lifeYears: lifeYears({ ...terms, depthExponent: 1 }, cyclesPerYear), costs };
}

export type Prices = Pick<StorageProblem, "buy" | "sell" | "boundary"> & {
  /** No trade pays, so a battery without a duty stays idle. */
  readonly isIdle: boolean;
};

function problemOf(study: GridStudy, { powerMw, energyMwh }: Battery, prices: Omit<Prices, "isIdle">): StorageProblem {
  const { minSoc, maxSoc, chargeEfficiency, dischargeEfficiency } = termsOf(study);
  return {
    powerMw,
    usableMwh: energyMwh * (maxSoc - minSoc),
    storedPerMw: stepHours(study) * chargeEfficiency,
    drawnPerMw: stepHours(study) / dischargeEfficiency,
    buy: prices.buy,
    sell: prices.sell,
    boundary: prices.boundary,
    range: undefined,
    first: 0,
    end: stepsOf(study),
    relaxed: false,
  };
}

function pricesWith(study: GridStudy, worth: Float64Array, wearPerMwh: number): Prices {
  const { chargeEfficiency, dischargeEfficiency, ancillaryPerKwYear } = termsOf(study);
  const forgone = (1000 * ancillaryPerKwYear) / stepsOf(study);
  const wear = (wearPerMwh * yearHoursPerStep(study)) / dischargeEfficiency;
  const [buy, sell] = [new Float64Array(worth.length), new Float64Array(worth.length)];
  let cheapest = Infinity;
  let dearest = -Infinity;
  for (let t = 0; t < buy.length; t++) {
    buy[t] = worth[t] + forgone;
    sell[t] = worth[t] - forgone - wear;
    cheapest = Math.min(cheapest, buy[t] / chargeEfficiency);
    dearest = Math.max(dearest, sell[t] * dischargeEfficiency);
  }
  const isIdle = dearest <= cheapest;
  const perMwh = (isIdle ? (cheapest + dearest) / 2 : mean(worth) - wear / 2) / stepHours(study);
  return { buy, sell, isIdle, boundary: { worth: perMwh } };
}

/**
 * Wear is convex in the cycles, so any tangent bounds it from below: `perMwh` for each MWh drawn, plus `offset` for each
 * MWh of size. The tangent is taken at the cycles of a battery of four hours that trades freely.
 */
export function wearTangent({ study, baseCase }: Setting): { perMwh: number; offset: number } {
  return baseCase.once("wear", () => {
    const [mw, stored] = [new Float64Array(stepsOf(study)), new Float64Array(stepsOf(study) + 1)];
    let tangent = { perMwh: 0, offset: 0 };
    for (let pass = 0; pass < 2; pass++) {
      const problem = problemOf(
        study,
        { powerMw: 1, energyMwh: 4 },
        pricesWith(study, baseCase.stepCost, tangent.perMwh),
      );
      storageDispatch.solve(problem);
      storageDispatch.trace(problem, mw, stored);
      const cycles = cyclesOf(study, 4, throughputOf(study, mw).discharged);
      const cost = wearCost(study, cycles);
      if (cost <= 0) break;
      const perMwh = wearCost(study, cycles + 0.5) - wearCost(study, cycles - 0.5);
      tangent = { perMwh, offset: cost - perMwh * cycles };
    }
    return tangent;
  });
}

/** What a MW costs and earns at a bus in each step: the energy price, marginal losses, wear and forgone ancillary revenue. */
export function pricesAt(setting: Setting, bus: number): Prices {
  const { study, baseCase } = setting;
  return baseCase.recent(`prices ${bus}`, () => {
    const lossFactor = baseCase.lossFactor(bus);
    const worth = baseCase.stepCost.slice();
    for (let t = 0; t < worth.length; t++) worth[t] *= 1 - lossFactor[t];
    return pricesWith(study, worth, wearTangent(setting).perMwh);
  });
}

/** The dispatch of a battery against the prices at its bus. */
export function problemAt(battery: Battery & { readonly bus: number }, setting: Setting): StorageProblem {
  const { study, range, relaxed = false } = setting;
  return { ...problemOf(study, battery, pricesAt(setting, battery.bus)), range, relaxed };
}
