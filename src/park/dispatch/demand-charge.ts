import type { LinearProgram } from "../../numerics/linear-program.js";
import type { Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { billedKw, lookBackMonths } from "../tariff/billing.js";
import { addKvaDemandRows } from "../tariff/kva-demand.js";
import { metered } from "../tariff/metering.js";
import type { Window } from "../window.js";
import type { Exchange } from "./exchange.js";

/**
 * A known window that looks only some days into month `m` sees only their gain from a higher peak, so it pays only
 * their share of the charge. Otherwise it would pull a night's charging forward to keep those days' peak low.
 */
function shareInView({ data }: Site, { month, steps, edges, knownUntil }: Window, m: number): number {
  const end = edges[steps];
  if (m === month[0] || data.month[end] !== m || knownUntil < end - 1) return 1;
  const first = data.month.indexOf(m);
  return (end - first) / (data.month.lastIndexOf(m) + 1 - first);
}

/** The peaks that a run has reached under a charge, in kW at the charge's marginal price. */
export function reachedPeaksKw({ site, trace, peaksKw }: Simulator, charge: number): Float64Array {
  const { spec, unitsPerKw } = site.billing.demand[charge];
  if (spec.unit !== "kVA") return peaksKw[charge];
  return metered(site, trace.gridKw).peaks[charge].map((kva) => Math.max(kva, spec.minimum ?? 0) / unitsPerKw);
}

/**
 * Each month's peak is at least its import in every step that the charge counts, and at least what it has reached so
 * far. The month pays for that peak or, under a ratchet, for a share of an earlier one if that is more. With
 * `assumedKw`, the peaks of all months, the months outside the window pay for the floors that it sets too. Returns the
 * variable of each month's billed demand.
 */
export function addDemandCharge(
  lp: LinearProgram,
  simulator: Simulator,
  window: Window,
  exchange: Exchange,
  charge: number,
  expectedKw: (month: number) => number,
  assumedKw?: Float64Array,
): Map<number, number> {
  const { site } = simulator;
  const { spec, pricePerKw } = site.billing.demand[charge];
  const { ratchet } = spec;
  // Apparent power is modelled only where the window is known. A forecast holds the peak in kW.
  const inKva = spec.unit === "kVA" && window.knownUntil >= window.edges[window.steps] - 1;
  const reachedKw = inKva ? reachedPeaksKw(simulator, charge) : simulator.peaksKw[charge];
  const defers = !ratchet && simulator.resources.some(({ deferrable }) => deferrable);
  const costOf = (m: number): number =>
    pricePerKw[m] * site.months[m].weight * (defers ? shareInView(site, window, m) : 1);
  const peaks = new Map<number, number>();
  for (let t = 0; t < window.steps; t++) {
    const m = window.month[t];
    const peak =
      peaks.get(m) ?? lp.addVariable(Math.max(reachedKw[m], expectedKw(m)), Infinity, ratchet ? 0 : costOf(m));
    peaks.set(m, peak);
    if (inKva || !((window.demandMask[t] >> charge) & 1) || !(ratchet || pricePerKw[m] > 0)) continue;
    for (const { first } of exchange.exclusive.either) lp.addEntry(first + t, 1);
    lp.addEntry(peak, -1);
    lp.endRow(-Infinity, -Math.max(0, exchange.baseKw[t]));
  }
  if (inKva) addKvaDemandRows(lp, site, window, exchange, charge, peaks);
  if (!ratchet) return peaks;
  const billedDemands = new Map<number, number>();
  const knownKw = reachedKw.map((kw, m) => Math.max(kw, assumedKw?.[m] ?? 0));
  for (const m of new Set([...peaks.keys(), ...(assumedKw ? site.months.keys() : [])])) {
    const floors = [m, ...lookBackMonths(site.months, ratchet, m)].filter((k) => peaks.has(k));
    if (floors.length === 0) continue;
    const billed = lp.addVariable(billedKw(site.months, spec, knownKw, m), Infinity, costOf(m));
    billedDemands.set(m, billed);
    for (const k of floors) {
      const floor = [peaks.get(k) as number, k === m ? -1 : -ratchet.share] as const;
      lp.addRow([[billed, 1], floor], 0, Infinity);
    }
  }
  return billedDemands;
}
