import { deficitOf, type SearchModel, softZonesOf } from "../model/model.js";
import type { Component, Solved } from "./lazy-rows.js";

/** The options tried times the requirements, after which the search gives up. That is a few milliseconds. */
const MAX_WORK = 3e6;
/** With more sites that have a choice, it is not tried. */
const MAX_SITES = 24;

/** One site's options, cheapest first, and what the sites from it on can do together. */
interface Level {
  /** Its place in the component. */
  readonly n: number;
  readonly options: readonly number[];
  /** By option: its cost and its covers, beyond those of the cheapest. */
  readonly costs: Float64Array;
  readonly covers: readonly Float64Array[];
  /** By row: the most that this site and the later ones can add to its cover, and their least cost for a unit of it. */
  readonly most: Float64Array;
  readonly price: Float64Array;
}

function levelsOf(
  { sites }: SearchModel,
  component: Component,
  kept: readonly number[][],
  covered: Float64Array,
): Level[] {
  const levels = component.sites.map((s, n): Level => {
    const { cost, rows, cover } = sites[s];
    const options = kept[n];
    const shares = component.rows.map((r): Float64Array | undefined => cover[rows.indexOf(r)]);
    const costs = Float64Array.from(options, (o) => cost[o] - cost[options[0]]);
    const covers = options.map((o) => Float64Array.from(shares, (it) => (it ? it[o] - it[options[0]] : 0)));
    const [most, price] = [0, Infinity].map((start) => new Float64Array(shares.length).fill(start));
    shares.forEach((it, r) => {
      covered[r] += it?.[options[0]] ?? 0;
      for (const [o, { [r]: gain }] of covers.entries()) {
        most[r] = Math.max(most[r], gain);
        if (gain > 0) price[r] = Math.min(price[r], costs[o] / gain);
      }
    });
    return { n, options, costs, covers, most, price };
  });
  levels.sort((a, b) => (b.costs.at(-1) ?? 0) - (a.costs.at(-1) ?? 0));
  for (let d = levels.length - 2; d >= 0; d--) {
    for (let r = 0; r < covered.length; r++) {
      levels[d].most[r] += levels[d + 1].most[r];
      levels[d].price[r] = Math.min(levels[d].price[r], levels[d + 1].price[r]);
    }
  }
  return levels;
}

/**
 * Solves a small component exactly by depth-first branch and bound, in far less time than a MILP takes to start. `kept`
 * has each site's options, cheapest first. Undefined if the requirements conflict or the search runs out of work.
 */
export function branchAndBound(
  model: SearchModel,
  component: Component,
  kept: readonly number[][],
): Solved | undefined {
  if (kept.filter((options) => options.length > 1).length > MAX_SITES) return undefined;
  const requirements = component.rows.map((r) => model.requirements[r]);
  const width = requirements.length;
  const start = Float64Array.from(requirements, ({ base }) => base);
  const levels = levelsOf(model, component, kept, start);
  const covered = [start, ...levels.map(() => new Float64Array(width))];
  const softPrice = Float64Array.from(requirements, ({ soft }) => soft?.price ?? Infinity);
  const zones = softZonesOf(requirements);
  const none = { most: new Float64Array(width), price: new Float64Array(width).fill(Infinity) };

  /** The least that the sites from `depth` on and the operation add: for the costliest row alone, or for operation alone. */
  const remainingBound = (depth: number): number => {
    const [now, { most, price }] = [covered[depth], levels[depth] ?? none];
    let [costliest, operating] = [0, 0];
    for (let r = 0; r < width; r++) {
      const deficit = deficitOf(now[r]);
      if (deficit === 0) continue;
      if (softPrice[r] === Infinity && deficitOf(now[r] + most[r]) > 0) return Infinity;
      costliest = Math.max(costliest, (deficit - 1e-6) * Math.min(price[r], softPrice[r]));
    }
    for (const rows of zones) {
      let cost = 0;
      for (const r of rows) cost = Math.max(cost, softPrice[r] * (1 - now[r] - most[r]));
      operating += cost;
    }
    return Math.max(costliest, operating);
  };

  const chosen = kept.map(([first]) => first);
  let best: number[] | undefined;
  let [least, work] = [Infinity, 0];
  const search = (depth: number, cost: number): void => {
    const bound = cost + remainingBound(depth);
    if (bound >= least) return;
    if (depth === levels.length) {
      [best, least] = [[...chosen], bound];
      return;
    }
    const { n, options, costs, covers } = levels[depth];
    const [now, next] = [covered[depth], covered[depth + 1]];
    for (let o = 0; o < options.length && cost + costs[o] < least && work < MAX_WORK; o++) {
      work += width + 1;
      for (let r = 0; r < width; r++) next[r] = now[r] + covers[o][r];
      chosen[n] = options[o];
      search(depth + 1, cost + costs[o]);
    }
  };
  search(0, 0);
  if (!best || work >= MAX_WORK) return undefined;
  return {
    options: best,
    bound: component.sites.reduce((total, s, n) => total + model.sites[s].cost[kept[n][0]], least),
  };
}
