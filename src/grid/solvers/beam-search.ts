import { clamp, maximum, minimum, sum } from "../../numerics/vectors.js";
import { type Requirement, type SearchModel, softZonesOf } from "../model/model.js";
import { TRUST_REGION } from "../model/trust-region.js";
import { Beam, type Choice, lagrangian } from "./beam.js";
import type { Component, Solved } from "./lazy-rows.js";

/** The partial plans kept at each site: in a first dive, and at most in the search proper. */
const FIRST_WIDTH = 4;
const MAX_WIDTH = 400;
/** The width is this many operations divided by the options times the rows. */
const WORK = 4e6;
/** A site is harmful if an option takes this much off a cover. Taps and open points are, and cables are not. */
const HARMFUL = 0.2;
/** So many of the most harmful sites have each of their options tried. */
const ENUMERATED = 2;

/** By the site's place in the component. */
interface Best {
  readonly options?: number[];
  readonly cost: number;
}

function restricted(choice: Choice, isKept: (option: number, place: number) => boolean): Choice {
  const pick = <T>(some: readonly T[]): T[] => some.filter((_, o) => isKept(choice.options[o], o));
  return { n: choice.n, options: pick(choice.options), costs: pick(choice.costs), covers: pick(choice.covers) };
}

/** Drops the rows that every plan meets, and lowers each cover to what its row can lack. That tightens the LP relaxation. */
function presolved(choices: readonly Choice[], requirements: readonly Requirement[]): [Choice[], Requirement[]] {
  const least = choices.map(({ covers }) => covers.reduce((a, b) => a.map((it, r) => Math.min(it, b[r]))));
  const lacking = requirements.map(({ base }, r) => least.reduce((total, it) => total - it[r], 1 - base));
  const rows = [...lacking.keys()].filter((r) => lacking[r] > 0);
  const lowered = (cover: Float64Array, d: number): Float64Array =>
    new Float64Array(rows.map((r) => Math.min(cover[r] - least[d][r], lacking[r])));
  return [
    choices.map((it, d) => ({ ...it, covers: it.covers.map((cover) => lowered(cover, d)) })),
    rows.map((r) => ({ ...requirements[r], base: 1 - lacking[r] })),
  ];
}

/** A first dive finds a plan, reduced costs then rule out most options, and a wide beam searches the rest. */
function improved(all: readonly Choice[], rows: readonly Requirement[], known: Best): Best & { bound: number } {
  const [choices, requirements] = presolved(all, rows);
  const start = Float64Array.from(requirements, ({ base }) => 1 - base);
  const prices = Float64Array.from(requirements, ({ soft }) => soft?.price ?? Infinity);
  const zones = softZonesOf(requirements);
  const root = new Beam(choices, start, prices, zones).relax();
  if (!root) return { ...known, bound: -Infinity };
  const relaxed = root.remaining[0] + sum(root.values.map((dual, k) => dual * (start[root.rows[k]] - 1e-6)));
  if (relaxed >= known.cost) return { ...known, bound: known.cost };
  const pass = (best: Best, most: number): Best & { dropped: number } => {
    const ranked = choices.map((choice) => {
      const values = lagrangian(root, choice);
      const least = minimum(values);
      const left = restricted(choice, (_, o) => values[o] - least <= Math.max(0, best.cost - relaxed));
      const worth = lagrangian(root, left).map((value, o) => left.costs[o] - value);
      // Sites without a choice come first, then the largest steps, so that small ones are left to fill what is missing.
      const step = maximum([worth, left.costs].map((it) => maximum(it) - minimum(it)));
      return { ...left, step: left.options.length > 1 ? step : Number.MAX_VALUE };
    });
    ranked.sort((a, b) => b.step - a.step);
    const work = sum(ranked.map(({ options }) => options.length)) * (start.length + 20);
    const beam = new Beam(ranked, start, prices, zones);
    beam.relax();
    const found = beam.run(Math.floor(clamp(WORK / work, FIRST_WIDTH, most)), best.cost);
    return found.options ? found : { ...best, dropped: found.dropped };
  };
  const { options, cost, dropped } = pass(known.options ? known : pass(known, FIRST_WIDTH), MAX_WIDTH);
  return { options, cost, bound: Math.min(cost, Math.max(relaxed, dropped)) };
}

/**
 * Searches a component by beam search. The bound is the least of any partial plan that was dropped. Harmful sites leave
 * the LP relaxations weak, so if that bound is more than `gap` below the plan, the search is repeated with those sites
 * fixed, and then for them alone. Undefined if it finds no plan.
 */
export function beamSearch(
  { sites, requirements }: SearchModel,
  component: Component,
  kept: readonly number[][],
  gap: number,
): Solved | undefined {
  const rows = component.rows.map((r) => requirements[r]);
  const choices = component.sites.map((s, n): Choice => {
    const byRow = new Map(sites[s].rows.map((r, k) => [r, sites[s].cover[k]]));
    const shares = component.rows.map((r) => byRow.get(r));
    const options = kept[n];
    const covers = options.map((o) => new Float64Array(shares.map((it) => it?.[o] ?? 0)));
    return { n, options, costs: options.map((o) => sites[s].cost[o]), covers };
  });
  const first = improved(choices, rows, { cost: Infinity });
  const { options, cost, bound } = first;
  if (!options) return undefined;
  // Savings in losses can cancel most of the cost, so the gap is a share of what the plan's options amount to.
  const gross = sum(component.sites.map((s, n) => Math.abs(sites[s].cost[options[n]])));
  if (cost - bound <= gap * Math.max(gross, Math.abs(cost))) return { options, bound };
  // Every site takes from a trust region's cover, which makes none of them harmful.
  const limits = [...rows.keys()].filter((r) => rows[r].place !== TRUST_REGION);
  const harmOf = ({ covers }: Choice): number => sum(limits.map((r) => -Math.min(0, ...covers.map((it) => it[r]))));
  const harmful = choices
    .filter(({ covers }) => covers.length > 1 && covers.some((it) => limits.some((r) => it[r] < -HARMFUL)))
    .sort((a, b) => harmOf(b) - harmOf(a));
  let best: Best = first;
  const searchWith = (fixed: readonly Choice[], plan: readonly number[]): void => {
    const left = choices.map((it) => (fixed.includes(it) ? restricted(it, (o) => o === plan[it.n]) : it));
    best = improved(left, rows, best);
  };
  for (const { n, options: all } of harmful.slice(0, ENUMERATED))
    for (const option of all) searchWith(harmful, (best.options ?? options).with(n, option));
  if (harmful.length > 1)
    searchWith(
      choices.filter((it) => !harmful.includes(it)),
      best.options ?? options,
    );
  return { options: best.options ?? options, bound };
}
