import { maximum, sum } from "../../numerics/vectors.js";
import type { Site } from "../site.js";
import { billedKw, lookBackMonths } from "../tariff/billing.js";
import { reachedPeaksKw } from "./demand-charge.js";
import { costOf, type ForesightStart, type Pass } from "./foresight.js";
import { CLEARANCE_KW, withClearance } from "./peak-bounds.js";

/** For each demand charge, a peak for each billing month. */
type MonthlyPeaks = readonly Float64Array[];

const MAX_PASSES = 7;
/** The first rise that is tried, as a share of the peak load. */
const FIRST_RISE = 0.04;
/** The search ends when it could save no more than this share of the cost. */
const TOLERANCE = 2e-5;

/** The ratchet's floor under month `m`, and the month that sets it. */
function floorOf(
  { months, billing }: Site,
  charge: number,
  peaksKw: Float64Array,
  m: number,
): { kw: number; source: number } {
  const { ratchet } = billing.demand[charge].spec;
  let floor = { kw: 0, source: -1 };
  for (const source of ratchet ? lookBackMonths(months, ratchet, m) : []) {
    const kw = (ratchet?.share ?? 0) * peaksKw[source];
    if (kw > floor.kw) floor = { kw, source };
  }
  return floor;
}

function peaksOf({ simulator }: Pass): MonthlyPeaks {
  return simulator.peaksKw.map((_, c) => reachedPeaksKw(simulator, c));
}

/** Whether the months were billed as the pass assumed. */
function isConsistent(pass: Pass): boolean {
  const { site } = pass.simulator;
  const [peaksKw, assumedKw] = [peaksOf(pass), pass.assumedKw];
  return site.billing.demand.every(({ spec }, c) =>
    site.months.every((_, m) => {
      const assumed = Math.max(peaksKw[c][m], floorOf(site, c, assumedKw[c], m).kw);
      return !spec.ratchet || Math.abs(assumed - billedKw(site.months, spec, peaksKw[c], m)) <= 10 * CLEARANCE_KW;
    }),
  );
}

/** For each charge, the months whose peaks set a floor that another month pays. */
function settersOf(site: Site, peaksKw: MonthlyPeaks): Set<number>[] {
  return peaksKw.map((byMonth, c) => {
    const floors = site.months.map((_, m) => floorOf(site, c, byMonth, m));
    return new Set(
      floors.flatMap(({ kw, source }, m) => (kw >= byMonth[m] - CLEARANCE_KW && source >= 0 ? source : [])),
    );
  });
}

function raised(peaksKw: MonthlyPeaks, setters: readonly Set<number>[], kw: number): MonthlyPeaks {
  return peaksKw.map((byMonth, c) => byMonth.map((peakKw, m) => peakKw + (setters[c].has(m) ? kw : 0)));
}

/** The change in cost for each kW by which the assumed peaks that set floors are raised together. */
function slopeOf({ simulator, assumedKw, floorSavings }: Pass, setters: readonly Set<number>[]): number {
  const { months, billing } = simulator.site;
  const higherKw = raised(assumedKw, setters, CLEARANCE_KW);
  const slopes = billing.demand.flatMap(({ spec, pricePerKw }, c) =>
    months.map(({ weight }, m) => {
      const riseKw = billedKw(months, spec, higherKw[c], m) - billedKw(months, spec, assumedKw[c], m);
      return (riseKw / CLEARANCE_KW) * (pricePerKw[m] * weight - floorSavings[c][m]);
    }),
  );
  return sum(slopes);
}

/**
 * Coordinates the spans of long data under ratchets. Each month uses the room below the floors that the other months
 * are assumed to set, and pays for every charge that it raises. If the peaks turn out otherwise, it is solved again
 * with those. If the reduced costs then show that higher floors would save more than they cost, the peaks that set
 * them are raised together, by bisection.
 */
export async function withRatchets(first: Pass, solve: (start: ForesightStart) => Promise<Pass>): Promise<Pass> {
  const { site } = first.simulator;
  if (first.bases.length === 1 || site.billing.demand.every(({ spec }) => !spec.ratchet)) return first;
  const reachedKw = withClearance(peaksOf(first));
  const base = isConsistent(first) ? first : await solve({ ...first, assumedKw: reachedKw });
  const setters = settersOf(site, base.assumedKw);
  let best = costOf(base) < costOf(first) ? base : first;
  let low = { kw: 0, slope: slopeOf(base, setters) };
  let high: typeof low | undefined;
  for (let count = 0; count < MAX_PASSES && low.slope < 0; count++) {
    const widthKw = high ? high.kw - low.kw : Math.max(2 * low.kw, FIRST_RISE * maximum(site.data.loadKw));
    const atStake = (widthKw * Math.min(-low.slope, high?.slope ?? Infinity)) / 2;
    // A saving that is smaller than the gap of the integer choices could not be told from it.
    if (atStake < Math.max(TOLERANCE * Math.abs(costOf(best)), best.integerGap)) break;
    const kw = low.kw + widthKw * (high ? 0.25 + (0.5 * low.slope) / (low.slope - high.slope) : 1);
    const pass = await solve({ ...best, assumedKw: raised(base.assumedKw, setters, kw) });
    if (costOf(pass) < costOf(best)) best = pass;
    const slope = slopeOf(pass, setters);
    if (slope < 0) low = { kw, slope };
    else high = { kw, slope };
  }
  return best;
}
