import { LinearProgram } from "../../numerics/linear-program.js";
import type { Basis } from "../../numerics/lp-solver.js";
import { DualSimplex } from "../../numerics/simplex/dual-simplex.js";
import { minimum, sum } from "../../numerics/vectors.js";
import { deficitOf } from "../model/model.js";

/** The LP relaxations solved in one pass and at one site, and the latest of their duals that bound a partial plan. */
const MAX_RELAXATIONS = 40;
const RELAXATIONS_A_SITE = 2;
const KEPT_DUALS = 6;

const simplex = new DualSimplex();

/** The options that are left at one site, with their costs and their covers by row. */
export interface Choice {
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
  readonly remaining: Float64Array;
}

/** Each option's cost less the worth of its covers. */
export function lagrangian({ rows, values }: Omit<Duals, "remaining">, { costs, covers }: Choice): number[] {
  return covers.map((cover, o) => {
    let total = costs[o];
    for (let k = 0; k < rows.length; k++) total -= values[k] * cover[rows[k]];
    return total;
  });
}

/** One pass over the sites, in the order of `choices`. */
export class Beam {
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
      remaining: new Float64Array(choices.length + 1),
    };
    for (let d = choices.length - 1; d >= 0; d--)
      found.remaining[d] = found.remaining[d + 1] + minimum(lagrangian(found, choices[d]));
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
  private raise(children: readonly Node[], d: number, { rows, values, remaining }: Duals): void {
    const [{ covers }, least] = [this.choices[d], this.least[d + 1]];
    for (const child of children) {
      const deficits = child.parent?.deficits as Float64Array;
      const cover = covers[child.option];
      let bound = child.cost + remaining[d + 1];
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
