import type { Operated } from "../measures/kinds.js";
import { type Limit, relieve, roomAt, slopeAt } from "../model/limit.js";
import type { LimitRow } from "./problem.js";

/** A rating may be exceeded by this share through curvature that no row covers. Every margin is larger. */
const TOLERANCE = 5e-5;

/** Tangents are drawn at these shares of the way from the flow that was read to the dispatch's. */
const SHARES = [1, 0.4];

/** The Mvar that `schedules` take off a rating's reactive flow in each step. */
function mvarRelieved({ p, capacity, mvarRelief }: Limit, schedules: readonly Operated[]): Float32Array {
  const total = new Float32Array(p.length);
  for (const it of schedules) relieve(total, { capacity, mvarRelief, mwRelief: new Map() }, it.measure.bus, it, -1);
  return total;
}

/**
 * A rating is a circle in MW and Mvar, and a limit is its tangent at the flow that was read. Mvar that differ from that
 * year's by d add κ d² / 2 to the excess. In each of the `steps` where that violates the rating, this gives the rows of
 * further tangents. `before` and `after` are the linear excess without and with them, the margin included.
 */
export function tangentRows(
  { limit, margin }: Pick<LimitRow, "limit" | "margin">,
  schedules: readonly Operated[],
  steps: readonly number[],
  before: Float32Array,
  after: Float32Array,
): LimitRow[] {
  const { q, capacity } = limit;
  if (!q || ![...schedules, ...limit.schedules].some(({ mvar }) => mvar)) return [];
  const [read, now] = [limit.schedules, schedules].map((some) => mvarRelieved(limit, some));
  return steps.flatMap((step) => {
    const change = now[step] - read[step];
    if (change === 0) return [];
    const bend = (change * capacity ** 2) / Math.max(0.5 * capacity, roomAt(limit, capacity, step)) ** 3;
    const added = (bend * change) / 2;
    if (added + Math.min(0, after[step]) <= TOLERANCE * capacity) return [];
    return SHARES.map((share) => ({
      ...{ limit, step, margin, slope: slopeAt(limit, step) - share * bend },
      excess: before[step] - margin - share * bend * read[step] - share * share * added,
    }));
  });
}
