import { lowestLevelKw } from "../../equipment/storage.js";
import { sum, tabulate } from "../../numerics/vectors.js";
import { kwAtLoading, type Rating } from "../rating.js";
import { resourcesOf } from "../resources/kinds.js";
import type { Resource } from "../resources/resource.js";
import type { Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { netLoadKw } from "../window.js";

/** An excess of this share of the rating is more than the bisection's error and the checks' allowance for rounding. */
const SURE_EXCESS = 1e-3;

/**
 * A level below which no schedule can hold `loadsKw`, which begin at step `from`: the one that the batteries hold when
 * they are joined into one and start full, and every other resource gives its most. It changes `loadsKw`.
 */
function levelBoundKw(
  { data }: Site,
  resources: readonly Resource[],
  loadsKw: Float64Array,
  from: number,
  halvings: number,
): number {
  const batteries = resources.flatMap(({ storage }) => storage ?? []);
  const others = resources.filter(({ storage }) => !storage);
  const joined = {
    capacityKwh: sum(batteries.map(({ energyKwh, minSoc, maxSoc }) => energyKwh * (maxSoc - minSoc))),
    powerKw: sum(batteries.map(({ powerKw }) => powerKw)),
    chargeEfficiency: Math.max(0.1, ...batteries.map(({ chargeEfficiency }) => chargeEfficiency)),
    dischargeEfficiency: Math.max(0.1, ...batteries.map(({ dischargeEfficiency }) => dischargeEfficiency)),
  };
  for (const { mostKw } of others) for (let k = 0; k < loadsKw.length; k++) loadsKw[k] -= mostKw(data.loadKw[from + k]);
  return lowestLevelKw(joined, loadsKw, data.hours[0], halvings);
}

/** Whether no schedule can keep import within the limits on loading and of the connection. `false` proves nothing. */
export function isBeyondReach(site: Site, rating: Rating): boolean {
  const { data } = site;
  const excessKw = tabulate(
    data.steps,
    (t) => netLoadKw(data, t) - kwAtLoading(site, rating, rating.peakLoading, data.kvar[t]),
  );
  return levelBoundKw(site, resourcesOf(site), excessKw, 0, 20) > SURE_EXCESS * rating.kva;
}

/** A peak under a demand charge below which no schedule can go in steps `from` to `to`. */
export function peakBoundKw(
  site: Site,
  resources: readonly Resource[],
  charge: number,
  from: number,
  to: number,
  halvings = 40,
): number {
  const { data } = site;
  const loadsKw = new Float64Array(to - from);
  for (let t = from; t < to; t++)
    loadsKw[t - from] = (data.demandMask[t] >> charge) & 1 ? netLoadKw(data, t) : -Infinity;
  return Math.max(0, levelBoundKw(site, resources, loadsKw, from, halvings));
}

/**
 * That bound for each demand charge and month. With batteries alone it is usually the optimum, and a peak that starts
 * at it seldom enters the basis, where its dense column slows every pivot.
 */
export function peakBoundsKw({ site, resources }: Simulator): Float64Array[] {
  const { data, months, billing } = site;
  return billing.demand.map(({ spec }, c) =>
    tabulate(months.length, (m) =>
      spec.unit === "kVA" ? 0 : peakBoundKw(site, resources, c, data.month.indexOf(m), data.month.lastIndexOf(m) + 1),
    ),
  );
}

/** Assumed peaks lie this far above reached ones, so that a floor's reduced cost is the slope above the kink. */
export const CLEARANCE_KW = 1e-4;

export function withClearance(peaksKw: readonly Float64Array[]): Float64Array[] {
  return peaksKw.map((byMonth) => byMonth.map((kw) => kw + CLEARANCE_KW));
}
