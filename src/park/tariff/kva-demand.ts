import type { LinearProgram } from "../../numerics/linear-program.js";
import type { Exchange } from "../dispatch/exchange.js";
import type { Site } from "../site.js";
import type { Window } from "../window.js";

const TANGENTS = 3;

/**
 * Adds peak × `unitsPerKw` ≥ √((import / k)² + kvar²) for each step that a kVA charge counts, as tangents
 * (import / k) cos θ + |kvar| sin θ. They are spread over the imports at which the month's peak can lie.
 */
export function addKvaDemandRows(
  lp: LinearProgram,
  { billing, kwPerKva }: Site,
  window: Window,
  { baseKw, segments, exclusive }: Exchange,
  charge: number,
  peaks: ReadonlyMap<number, number>,
): void {
  const { unitsPerKw } = billing.demand[charge];
  const counted = [...window.month.keys()].filter((t) => (window.demandMask[t] >> charge) & 1);
  const reachKw = segments.findLast(({ sign }) => sign > 0)?.toKw ?? baseKw;
  const [lowestKw, highestKw] = [baseKw, reachKw].map((series) => {
    const byMonth: number[] = [];
    for (const t of counted) byMonth[window.month[t]] = Math.max(byMonth[window.month[t]] ?? 0, series[t]);
    return byMonth;
  });
  for (const t of counted) {
    const m = window.month[t];
    const kvar = Math.abs(window.kvar[t]);
    const [steepest, flattest] = [Math.max(lowestKw[m], highestKw[m] / 5), highestKw[m]].map((kw) =>
      Math.atan2(kvar, kw / kwPerKva),
    );
    for (let i = 0; i < TANGENTS; i++) {
      const angle = steepest + ((flattest - steepest) * (i + 0.5)) / TANGENTS;
      const slope = Math.cos(angle) / kwPerKva;
      for (const { first } of exclusive.either) lp.addEntry(first + t, slope);
      lp.addEntry(peaks.get(m) as number, -unitsPerKw);
      const constant = slope * Math.max(0, baseKw[t]) + kvar * Math.sin(angle);
      lp.endRow(-Infinity, -constant);
    }
  }
}
