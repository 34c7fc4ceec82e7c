import { isDeepStrictEqual } from "node:util";
import type { Site } from "./site.js";

/** A plan alternates between this many versions of its site: as it is, with grown load, and with an outage. */
const KEPT_SITES = 6;

/** Results that depend on the site alone, which the runs of all transformer sizes can share. */
export class SiteMemo {
  /** The record of a `LoadModel` that has run through the site's own history and all its data. */
  forecasts?: readonly Float64Array[];
  private readonly numbers = new Map<string, number>();

  number(key: string, compute: () => number): number {
    const value = this.numbers.get(key) ?? compute();
    this.numbers.set(key, value);
    return value;
  }
}

/** The most recently used come first. */
let kept: { site: Site; memo: SiteMemo }[] = [];

/**
 * This thread's memo for a site that does not change. Each task gets its own copy of the site, so sites are compared
 * by value. A memo only saves time: a run gives the same result with an empty one.
 */
export function memoOf(site: Site): SiteMemo {
  const entry = kept.find((each) => isDeepStrictEqual(each.site, site)) ?? { site, memo: new SiteMemo() };
  kept = [entry, ...kept.filter((each) => each !== entry)].slice(0, KEPT_SITES);
  return entry.memo;
}
