import { clamp, maximum, minimum, sum } from "../../numerics/vectors.js";
import { deficitOf, type Requirement, type SearchModel, softZonesOf } from "../model/model.js";
import type { Component, Solved } from "./lazy-rows.js";

/** Work is the options tried times the requirements. This much takes some tens of milliseconds. */
const WORK = 4e6;
/** Between these shares of that work, the gap within which it seeks no better plan grows from none to the whole. */
const GAP_SHARES = [0.1, 0.5] as const;
/** With more sites that have a choice, it is not tried. */
const MAX_SITES = 24;
/** A row's deficit is tabulated in at most so many intervals. */
const MAX_INTERVALS = 1024;

/** One site's options, cheapest first. */
interface Level {
  /** Its place in the component. */
  readonly n: number;
  readonly options: readonly number[];
  /** By option: its cost beyond that of the cheapest. By row and option: its cover beyond the least. */
  readonly costs: Float64Array;
  readonly covers: readonly Float64Array[];
}

/** The dearest sites come first. Each site's least cover is added to `covered`. */
function levelsOf(
  { sites }: SearchModel,
  component: Component,
  kept: readonly number[][],
  covered: Float64Array,
): Level[] {
  const levels = component.sites.map((s, n): Level => {
    const { cost, rows, cover } = sites[s];
    const options = kept[n];
    const covers = component.rows.map((row, r) => {
      const all: Float64Array | undefined = cover[rows.indexOf(row)];
      const shares = new Float64Array(options.map((o) => all?.[o] ?? 0));
      const least = minimum(shares);
      covered[r] += least;
      return shares.map((it) => it - least);
    });
    return { n, options, costs: new Float64Array(options.map((o) => cost[o] - cost[options[0]])), covers };
  });
  return levels.sort((a, b) => (b.costs.at(-1) ?? 0) - (a.costs.at(-1) ?? 0));
}

/** One row alone is a multiple-choice knapsack problem. With covers rounded up, dynamic programming bounds its cost. */
class Knapsack {
  /** By depth: the most that the sites from there on can cover, and their least cost for each interval of the deficit. */
  readonly most: Float64Array;
  private readonly least: Float64Array[] = [];
  private readonly interval: number;

  constructor(levels: readonly Level[], r: number, deficit: number, intervals: number, { soft }: Requirement) {
    this.interval = deficit / intervals || 1;
    this.most = new Float64Array(levels.length + 1);
    let later = new Float64Array(intervals + 1).map((_, n) => n && n * this.interval * (soft?.price ?? Infinity));
    this.least[levels.length] = later;
    for (let d = levels.length - 1; d >= 0; d--) {
      const { costs, covers } = levels[d];
      const least = new Float64Array(intervals + 1).fill(Infinity);
      for (let o = 0, reached = -1; o < costs.length; o++) {
        const steps = Math.ceil(covers[r][o] / this.interval);
        if (steps <= reached) continue;
        reached = steps;
        for (let n = 0; n <= intervals; n++) {
          const cost = costs[o] + later[n > steps ? n - steps : 0];
          if (cost < least[n]) least[n] = cost;
        }
      }
      this.most[d] = this.most[d + 1] + maximum(covers[r]);
      this.least[d] = later = least;
    }
  }

  costOf(depth: number, deficit: number): number {
    return this.least[depth][Math.max(0, Math.floor((deficit - 1e-6) / this.interval))];
  }
}

/**
 * Solves a small component by depth-first branch and bound, in far less time than a MILP takes to start: exactly, or if
 * that takes long to a relative `gap`. `kept` has each site's options, cheapest first. Undefined if the requirements
 * conflict or the search runs out of work, of which it has `effort` times the usual.
 */
export function branchAndBound(
  model: SearchModel,
  component: Component,
  kept: readonly number[][],
  gap: number,
  effort = 1,
): Solved | undefined {
  const counts = kept.map(({ length }) => length);
  if (counts.filter((count) => count > 1).length > MAX_SITES) return undefined;
  const requirements = component.rows.map((r) => model.requirements[r]);
  const width = requirements.length;
  const start = Float64Array.from(requirements, ({ base }) => base);
  const levels = levelsOf(model, component, kept, start);
  const plans = counts.reduce((product, count) => product * count, 1);
  const intervals = Math.floor(clamp(Math.min(Math.sqrt(plans), WORK / (sum(counts) * width)), 1, MAX_INTERVALS));
  const knapsacks = requirements.map((it, r) => new Knapsack(levels, r, deficitOf(start[r]), intervals, it));
  const softPrice = Float64Array.from(requirements, ({ soft }) => soft?.price ?? Infinity);
  const zones = softZonesOf(requirements);
  const cheapest = sum(component.sites.map((s, n) => model.sites[s].cost[kept[n][0]]));
  const covered = [start, ...levels.map(() => new Float64Array(width))];

  /** The least that the sites from `depth` on and the operation add: for the costliest row alone, or for operation alone. */
  const remainingBound = (depth: number): number => {
    const now = covered[depth];
    let [costliest, operating] = [0, 0];
    for (let r = 0; r < width; r++) {
      const deficit = deficitOf(now[r]);
      if (deficit === 0) continue;
      if (softPrice[r] === Infinity && deficitOf(now[r] + knapsacks[r].most[depth]) > 0) return Infinity;
      costliest = Math.max(costliest, knapsacks[r].costOf(depth, deficit));
    }
    for (const rows of zones) {
      let cost = 0;
      for (const r of rows) cost = Math.max(cost, softPrice[r] * (1 - now[r] - knapsacks[r].most[depth]));
      operating += cost;
    }
    return Math.max(costliest, operating);
  };

  const chosen = kept.map(([first]) => first);
  let best: number[] | undefined;
  let [least, skipped, work] = [Infinity, Infinity, 0];
  const take = (depth: number, o: number): void => {
    const [now, next, { covers }] = [covered[depth], covered[depth + 1], levels[depth]];
    for (let r = 0; r < width; r++) next[r] = now[r] + covers[r][o];
  };
  const search = (depth: number, cost: number, bound: number): void => {
    if (bound >= least || work >= effort * WORK) return;
    if (depth === levels.length) {
      [best, least] = [[...chosen], bound];
      return;
    }
    const share = clamp((work / WORK - GAP_SHARES[0]) / (GAP_SHARES[1] - GAP_SHARES[0]), 0, 1);
    if (best && least - bound <= share * gap * Math.abs(cheapest + least)) {
      skipped = Math.min(skipped, bound);
      return;
    }
    const { n, options, costs } = levels[depth];
    const open: { o: number; bound: number }[] = [];
    for (let o = 0; o < options.length && cost + costs[o] < least; o++) {
      work += width + 1;
      take(depth, o);
      const bound = cost + costs[o] + remainingBound(depth + 1);
      if (bound < least) open.push({ o, bound });
    }
    for (const { o, bound } of open.sort((a, b) => a.bound - b.bound)) {
      take(depth, o);
      chosen[n] = options[o];
      search(depth + 1, cost + costs[o], bound);
    }
  };
  search(0, 0, remainingBound(0));
  return best && work < effort * WORK ? { options: best, bound: cheapest + Math.min(least, skipped) } : undefined;
}
