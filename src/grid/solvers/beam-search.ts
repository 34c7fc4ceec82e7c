import { groupBy } from "../../core/group-by.js";
import { LinearProgram } from "../../numerics/linear-program.js";
import type { Basis } from "../../numerics/lp-solver.js";
import { DualSimplex } from "../../numerics/simplex/dual-simplex.js";
import { clamp, maximum, minimum, sum } from "../../numerics/vectors.js";
import { deficitOf, type SearchModel } from "../model/model.js";
import type { Component, Solved } from "./lazy-rows.js";

/** The partial plans kept at each site: in a first dive, and at most in the search proper. */
const FIRST_WIDTH = 4;
const MAX_WIDTH = 400;
/** The width is this many operations divided by the options times the rows. */
const WORK = 4e6;
/** The LP relaxations solved in one pass and at one site, and the latest of their duals that bound a partial plan. */
const MAX_RELAXATIONS = 40;
const RELAXATIONS_A_SITE = 2;
const KEPT_DUALS = 6;

const simplex = new DualSimplex();

/** The options that are left at one site, with their costs and their covers by row. */
interface Choice {
  /** Its place in the component. */
  readonly n: number;
  readonly options: readonly number[];
  readonly costs: readonly number[];
  readonly covers: readonly Float64Array[];
}

/** A plan for the sites up to some depth. No completion of it costs less than `bound`. */
interface Node {
  readonly parent?: Node;
  readonly option: number;
  readonly cost: number;
  bound: number;
  /** By row, once it is in the beam. */
  deficits?: Float64Array;
}

/** The positive duals of an LP relaxation, and by depth the least that the later sites add to their Lagrangian. */
interface Duals {
  readonly rows: Int32Array;
  readonly values: Float64Array;
  readonly toCome: Float64Array;
}

function lagrangian({ rows, values }: Omit<Duals, "toCome">, { costs, covers }: Choice): number[] {
  return covers.map((cover, o) => {
    let total = costs[o];
    for (let k = 0; k < rows.length; k++) total -= values[k] * cover[rows[k]];
    return total;
  });
}

/** One pass over the sites, in the order of `choices`. */
class Beam {
  /** By depth and row: the most and the least that the later sites can cover. */
  private readonly most: Float64Array[];
  private readonly least: Float64Array[];
  private readonly lp = new LinearProgram();
  private readonly firstColumns: number[];
  private basis: Basis | undefined;
  private values: Float64Array = new Float64Array();
  private readonly duals: Duals[] = [];

  /** `start` is each row's deficit without any site, and `prices` the cost of a deficit in the soft rows of `zones`. */
  constructor(
    private readonly choices: readonly Choice[],
    private readonly start: Float64Array,
    private readonly prices: Float64Array,
    private readonly zones: readonly (readonly number[])[],
  ) {
    const { lp } = this;
    [this.most, this.least] = [Math.max, Math.min].map((pick) => {
      const totals = [new Float64Array(start.length)];
      for (const { covers } of choices.toReversed())
        totals.unshift(
          totals[0].map((total, r) => total + covers.reduce((it, cover) => pick(it, cover[r]), covers[0][r])),
        );
      return totals;
    });
    this.firstColumns = choices.map(({ costs }) => lp.addVariables(costs.length, { upper: 1, cost: costs }).first);
    const operating = new Map(
      zones.flatMap((rows) => {
        const unit = minimum(rows.map((r) => prices[r]));
        const column = lp.addVariable(0, Infinity, unit);
        return rows.map((r) => [r, [column, unit / prices[r]] as const]);
      }),
    );
    const termsOf = (d: number, factor: (o: number) => number): [number, number][] =>
      choices[d].options.map((_, o) => [this.firstColumns[d] + o, factor(o)]);
    start.forEach((deficit, r) => {
      const terms = choices.flatMap(({ covers }, d) => termsOf(d, (o) => covers[o][r]));
      lp.addRow(operating.has(r) ? [...terms, operating.get(r) as [number, number]] : terms, deficit - 1e-6, Infinity);
    });
    for (const d of choices.keys())
      lp.addRow(
        termsOf(d, () => 1),
        1,
        1,
      );
  }

  /** Solves the LP relaxation with the first `depth` sites as `node` has them. Undefined if it has no solution. */
  relax(node?: Node, depth = 0): Duals | undefined {
    const { lp, choices } = this;
    lp.lower.fill(0);
    for (let [it, d] = [node, depth - 1]; it && d >= 0; it = it.parent, d--)
      lp.lower[this.firstColumns[d] + it.option] = 1;
    const { duals, basis, values } = simplex.solve(lp, this.basis, true) ?? {};
    if (!duals || !values) return undefined;
    [this.basis, this.values] = [basis, values];
    const rows = Int32Array.from(this.start.keys()).filter((r) => duals[r] > 0);
    const found = {
      rows,
      values: Float64Array.from(rows, (r) => duals[r]),
      toCome: new Float64Array(choices.length + 1),
    };
    for (let d = choices.length - 1; d >= 0; d--)
      found.toCome[d] = found.toCome[d + 1] + minimum(lagrangian(found, choices[d]));
    this.duals.push(found);
    return found;
  }

  /** Whether the last relaxation has the first `depth` sites as `node` has them. */
  private isRelaxed(node: Node, depth: number): boolean {
    for (let [it, d]: [Node | undefined, number] = [node, depth - 1]; it && d >= 0; it = it.parent, d--)
      if (!(this.values[this.firstColumns[d] + it.option] > 1 - 1e-6)) return false;
    return true;
  }

  /** Raises the bounds of the `children` at site `d`. A surplus counts only as far as the later sites can use it up. */
  private raise(children: readonly Node[], d: number, { rows, values, toCome }: Duals): void {
    const [{ covers }, least] = [this.choices[d], this.least[d + 1]];
    for (const child of children) {
      const deficits = child.parent?.deficits as Float64Array;
      const cover = covers[child.option];
      let bound = child.cost + toCome[d + 1];
      for (let k = 0; k < rows.length; k++)
        bound += values[k] * Math.max(least[rows[k]], deficits[rows[k]] - cover[rows[k]] - 1e-6);
      if (bound > child.bound) child.bound = bound;
    }
  }

  /** The operating cost if the sites after `d` cover all that they can, or infinite if a hard row is then still short. */
  private leastOperating(deficits: Float64Array, cover: Float64Array, d: number): number {
    const [most, prices] = [this.most[d + 1], this.prices];
    for (let r = 0; r < most.length; r++)
      if (prices[r] === Infinity && deficitOf(1 - deficits[r] + cover[r] + most[r]) > 0) return Infinity;
    let total = 0;
    for (const rows of this.zones) {
      let cost = 0;
      for (const r of rows) cost = Math.max(cost, prices[r] * (deficits[r] - cover[r] - most[r]));
      total += cost;
    }
    return total;
  }

  /** The best plan below `ceiling` that a beam of `width` finds, and the least bound of what it had to drop. */
  run(width: number, ceiling: number): { options?: number[]; cost: number; dropped: number } {
    const { choices } = this;
    let beam: Node[] = [{ option: 0, cost: 0, bound: -Infinity, deficits: this.start }];
    let [dropped, cheapest, relaxations] = [Infinity, sum(choices.map(({ costs }) => minimum(costs))), 0];
    choices.forEach(({ costs, covers }, d) => {
      cheapest -= minimum(costs);
      const children: Node[] = [];
      for (const parent of beam) {
        for (let option = 0; option < costs.length; option++) {
          const cost = parent.cost + costs[option];
          const least = cost + cheapest + this.leastOperating(parent.deficits as Float64Array, covers[option], d);
          if (least < ceiling)
            children.push({ parent, option, cost, bound: Math.max(least, parent.bound), deficits: undefined });
        }
      }
      for (const duals of this.duals.slice(-KEPT_DUALS)) this.raise(children, d, duals);
      for (let tries = 0; tries < RELAXATIONS_A_SITE && relaxations < MAX_RELAXATIONS && children.length > 1; tries++) {
        const best = children.reduce((a, b) => (b.bound < a.bound ? b : a));
        if (this.isRelaxed(best, d + 1)) break;
        relaxations++;
        const duals = this.relax(best, d + 1);
        if (duals) this.raise(children, d, duals);
        else if (simplex.isInfeasible) best.bound = Infinity;
      }
      const open = children.filter(({ bound }) => bound < ceiling).sort((a, b) => a.bound - b.bound);
      dropped = Math.min(dropped, open[width]?.bound ?? Infinity);
      beam = open.slice(0, width);
      for (const it of beam) {
        const [deficits, cover] = [Float64Array.from(it.parent?.deficits ?? []), covers[it.option]];
        for (let r = 0; r < deficits.length; r++) deficits[r] -= cover[r];
        it.deficits = deficits;
      }
    });
    if (beam.length === 0) return { cost: Infinity, dropped };
    const options: number[] = [];
    for (let [it, d] = [beam[0], choices.length - 1]; d >= 0; it = it.parent as Node, d--)
      options[choices[d].n] = choices[d].options[it.option];
    return { options, cost: beam[0].bound, dropped };
  }
}

/**
 * Searches a component by beam search, site by site, ranking partial plans by Lagrangian bounds from LP relaxations. A
 * first dive finds a plan, reduced costs then rule out most options, and a wide beam searches the rest. The bound is the
 * least of any partial plan that was dropped. Undefined if it finds no plan.
 */
export function beamSearch(
  { sites, requirements }: SearchModel,
  component: Component,
  kept: readonly number[][],
): (Solved & { gap: number }) | undefined {
  const own = component.rows.map((r) => requirements[r]);
  const start = Float64Array.from(own, ({ base }) => 1 - base);
  const prices = Float64Array.from(own, ({ soft }) => soft?.price ?? Infinity);
  const zones = [...groupBy(own.keys(), (r) => own[r].soft?.zone)].flatMap(([zone, rows]) =>
    zone === undefined ? [] : [rows],
  );
  const all = component.sites.map((s, n): Choice => {
    const { cost, rows, cover } = sites[s];
    const byRow = new Map(rows.map((r, k) => [r, cover[k]]));
    const shares = component.rows.map((r) => byRow.get(r));
    const options = kept[n];
    return {
      n,
      options,
      costs: options.map((o) => cost[o]),
      covers: options.map((o) => new Float64Array(shares.map((it) => it?.[o] ?? 0))),
    };
  });
  const root = new Beam(all, start, prices, zones).relax();
  if (!root) return undefined;
  const relaxed = root.toCome[0] + sum(root.values.map((dual, k) => dual * (start[root.rows[k]] - 1e-6)));
  const pass = (width: (options: number) => number, ceiling: number): ReturnType<Beam["run"]> => {
    const ranked = all.map((choice) => {
      const values = lagrangian(root, choice);
      const least = minimum(values);
      const pick = <T>(some: readonly T[]): T[] =>
        some.filter((_, o) => relaxed + values[o] - least <= Math.max(relaxed, ceiling));
      const left = {
        n: choice.n,
        options: pick(choice.options),
        costs: pick(choice.costs),
        covers: pick(choice.covers),
      };
      const worth = pick(values).map((value, o) => left.costs[o] - value);
      // Sites without a choice come first, then the largest steps, so that small ones are left to fill what is missing.
      const step = Math.max(maximum(worth) - minimum(worth), maximum(left.costs) - minimum(left.costs));
      return { ...left, step: left.options.length > 1 ? step : Number.MAX_VALUE };
    });
    const beam = new Beam(
      ranked.sort((a, b) => b.step - a.step),
      start,
      prices,
      zones,
    );
    beam.relax();
    return beam.run(width(sum(ranked.map(({ options }) => options.length))), ceiling);
  };
  const dive = pass(() => FIRST_WIDTH, Infinity);
  const wide = pass(
    (options) => Math.floor(clamp(WORK / (options * (start.length + 20)), FIRST_WIDTH, MAX_WIDTH)),
    dive.cost,
  );
  const { options, cost } = wide.options ? wide : dive;
  if (!options) return undefined;
  const bound = Math.min(cost, Math.max(relaxed, wide.dropped));
  // Savings in losses can cancel most of the cost, so the gap is a share of what the plan's options amount to.
  const gross = sum(component.sites.map((s, n) => Math.abs(sites[s].cost[options[n]])));
  return { options, bound, gap: (cost - bound) / (Math.max(gross, Math.abs(cost)) || 1) };
}
