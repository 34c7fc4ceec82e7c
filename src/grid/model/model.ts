import { groupBy } from "../../core/group-by.js";
import { groups } from "../../network/circuit.js";

/** For each site, the index of its chosen option. */
export type Selection = readonly number[];

/** A site's options, as the search sees them. The first builds nothing. */
export interface Site {
  /** Its index among the master's sites. */
  readonly index: number;
  /** By option: the yearly cost, and the change of the mean voltage deviation. */
  readonly cost: Float64Array;
  readonly deviation: Float64Array;
  /** By option: the share of the site's renewable surplus that it stores. */
  readonly absorbed: Float64Array;
  /** The options with each change of the network, the one without a battery first. */
  readonly byChange: readonly (readonly number[])[];
  /** The requirements that it has a part in, and for each of them the share that each option covers. */
  readonly rows: readonly number[];
  readonly cover: readonly Float64Array[];
  /** Nearness to the sources, load fluctuation and renewable share, each from 0 to 1. */
  readonly traits: readonly number[];
}

/** A cut, scaled so that `base` plus the covers of the chosen options must reach 1. */
export interface Requirement {
  readonly kind: "thermal" | "voltage";
  readonly place: string;
  readonly sites: readonly number[];
  readonly base: number;
  /** An optimality cut may fall short. A zone's operating cost is then the largest `price` × deficit of its cuts. */
  readonly soft?: { readonly zone: number; readonly price: number };
}

/** The one model that every solver searches: choose an option at each site, cover every requirement, pay least. */
export interface SearchModel {
  readonly sites: readonly Site[];
  readonly requirements: readonly Requirement[];
  /** The mean voltage deviation when nothing is built. */
  readonly deviation: number;
}

/** What a solver found. */
export interface Found {
  readonly plan: Selection;
  readonly cost: number;
  /** The sum of the shares that it leaves uncovered. */
  readonly violation: number;
  readonly evaluations: number;
  readonly seconds: number;
  /** No plan that covers every requirement is cheaper. Only `milp` proves one. */
  readonly bound?: number;
  /** Each time that a cheaper plan without violations was found. */
  readonly trace: readonly { readonly evaluations: number; readonly seconds: number; readonly cost: number }[];
}

export function deficitOf(covered: number): number {
  return covered < 1 - 1e-6 ? 1 - covered : 0;
}

/** For each zone, the indices of its soft requirements. */
export function softZonesOf(requirements: readonly Requirement[]): number[][] {
  const byZone = groupBy(requirements.keys(), (r) => requirements[r].soft?.zone);
  return [...byZone].flatMap(([zone, rows]) => (zone === undefined ? [] : [rows]));
}

/** A plan under construction, with its cost and what it covers. */
export class Evaluator {
  readonly plan: number[];
  readonly covered: Float64Array;
  /** Of the options alone. */
  cost = 0;
  /** The indices of the hard requirements, and of the soft ones of each zone. */
  readonly hard: readonly number[];
  readonly soft: ReadonlyMap<number, readonly number[]>;

  constructor(readonly model: SearchModel) {
    const { requirements } = model;
    this.hard = [...requirements.keys()].filter((r) => !requirements[r].soft);
    const soft = [...requirements.keys()].filter((r) => requirements[r].soft);
    this.soft = groupBy(soft, (r) => requirements[r].soft?.zone ?? 0);
    this.plan = model.sites.map(() => 0);
    this.covered = new Float64Array(model.requirements.length);
    this.load(this.plan);
  }

  load(plan: Selection): this {
    for (const [r, { base }] of this.model.requirements.entries()) this.covered[r] = base;
    this.cost = 0;
    this.model.sites.forEach(({ cost, rows, cover }, s) => {
      this.plan[s] = plan[s];
      this.cost += cost[plan[s]];
      for (let n = 0; n < rows.length; n++) this.covered[rows[n]] += cover[n][plan[s]];
    });
    return this;
  }

  set(s: number, option: number): void {
    const { cost, rows, cover } = this.model.sites[s];
    const old = this.plan[s];
    for (let n = 0; n < rows.length; n++) this.covered[rows[n]] += cover[n][option] - cover[n][old];
    this.cost += cost[option] - cost[old];
    this.plan[s] = option;
  }

  violation(rows = this.hard): number {
    let total = 0;
    for (const r of rows) total += deficitOf(this.covered[r]);
    return total;
  }

  /** The operating cost of the zone that has these soft requirements. */
  operatingCost(rows: readonly number[]): number {
    let cost = 0;
    for (const r of rows) cost = Math.max(cost, (this.model.requirements[r].soft?.price ?? 0) * (1 - this.covered[r]));
    return cost;
  }

  total(): number {
    let total = this.cost;
    for (const rows of this.soft.values()) total += this.operatingCost(rows);
    return total;
  }
}

/** Counts a search's evaluations and keeps its best plan: the least violation, and then the least cost. */
export class Tally {
  evaluations = 0;
  cost = Infinity;
  violation = Infinity;
  private plan: Selection = [];
  private readonly trace: Found["trace"][number][] = [];
  private readonly began = performance.now();

  offer(evaluator: Evaluator, violation = evaluator.violation()): void {
    const cost = evaluator.total();
    if (violation > this.violation + 1e-9 || (violation > this.violation - 1e-9 && cost > this.cost - 1e-6)) return;
    this.cost = cost;
    this.violation = violation;
    this.plan = [...evaluator.plan];
    if (violation === 0) this.trace.push({ evaluations: this.evaluations, seconds: this.seconds(), cost });
  }

  private seconds(): number {
    return (performance.now() - this.began) / 1000;
  }

  found(): Found {
    const { plan, cost, violation, evaluations, trace } = this;
    return { plan, cost, violation, evaluations, trace, seconds: this.seconds() };
  }
}

/** The parts of the model that share neither a site nor an operating cost. */
export function componentsOf({ sites, requirements }: SearchModel): { sites: number[]; rows: number[] }[] {
  const firstOfZone = new Map(requirements.map(({ soft }, r) => [soft?.zone, sites.length + r]));
  const links = requirements.flatMap((it, r) =>
    [...it.sites, ...(it.soft ? [firstOfZone.get(it.soft.zone) ?? 0] : [])].map((s) => [sites.length + r, s] as const),
  );
  const { of, count } = groups(sites.length + requirements.length, links);
  const components = Array.from({ length: count }, () => ({ sites: [] as number[], rows: [] as number[] }));
  for (const s of sites.keys()) components[of[s]].sites.push(s);
  for (const r of requirements.keys()) components[of[sites.length + r]].rows.push(r);
  return components;
}

/** Of `options`, those that meet the site's own requirements and that no other beats in cost and every cover. Cheapest first. */
export function soundOptions(
  { sites, requirements }: SearchModel,
  s: number,
  options = [...sites[s].cost.keys()],
): number[] {
  const { cost, rows, cover } = sites[s];
  const meets = (o: number): boolean =>
    rows.every(
      (r, n) =>
        requirements[r].soft || requirements[r].sites.length > 1 || !deficitOf(requirements[r].base + cover[n][o]),
    );
  const kept: number[] = [];
  for (const o of (options.some(meets) ? options.filter(meets) : options).toSorted((a, b) => cost[a] - cost[b])) {
    if (!kept.some((cheaper) => cover.every((shares) => shares[cheaper] >= shares[o]))) kept.push(o);
  }
  return kept;
}
