import { groupBy } from "../../core/group-by.js";
import { maximum, minimum, sum, tabulate } from "../../numerics/vectors.js";
import { totalOf } from "../costs.js";
import { kindOf, type Measure, type Plan, planKey, slotOf } from "../measures/kinds.js";
import type { Appraisal, NodalPrices, Setting } from "../measures/measure.js";
import type { BaseCase } from "../operation/base-case.js";
import { affects, type Loaded, operationOf, reachOf } from "../operation/dispatch.js";
import type { Range } from "../operation/storage-dispatch.js";
import type { GridStudy } from "../study.js";
import { type Multipliers, WeightedLimits } from "./cuts.js";
import { feedersOf } from "./feeder-zones.js";
import { excessOf, type Limit, leastExcessOf, NEGLIGIBLE, type SlotEffects } from "./limit.js";
import type { LossesNear } from "./losses.js";
import type { Requirement, SearchModel, Selection, Site } from "./model.js";
import { chosenIn, largestOperated, Reach, rangeOf, type Zone, zonesAround } from "./zones.js";

/** What a master problem is built from. */
export interface Basis {
  readonly study: GridStudy;
  readonly baseCase: BaseCase;
  readonly offer: readonly Measure[];
  readonly limits: readonly Limit[];
  /** Build the relaxation whose optimum is the lower bound. */
  readonly relaxed?: boolean;
  readonly losses?: LossesNear;
}

/** One choice at a site: at most one measure of each kind. */
export interface Option {
  readonly measures: readonly Measure[];
  readonly cost: number;
  readonly deviation: number;
  /** For an option with an operated measure. */
  readonly operated?: { readonly measure: Measure; readonly range?: Range; readonly appraisal: Appraisal };
}

/** `constant + Σ values[site][option]` is at most 0, or with a `zone` at most that zone's operating cost. */
export interface Cut {
  readonly constant: number;
  readonly values: ReadonlyMap<number, Float64Array>;
  readonly zone?: number;
  readonly place: string;
  readonly kind: Requirement["kind"];
}

/** A linear condition on the measures taken: `constant + Σ values ≤ 0`, by measure id. */
export interface Condition {
  readonly place: string;
  readonly constant: number;
  readonly values: ReadonlyMap<string, number>;
}

/** The relaxation takes other measures to relieve a battery by up to this many times their estimate. */
const OTHERS_ERROR = 1.2;

/** A limit that cannot be held is given up under this name: after outages only, or in all states. */
export function scopeOf({ place, afterOutage }: Pick<Limit, "place" | "afterOutage">): string {
  return afterOutage ? `${place} N-1` : place;
}

export function totalAt({ constant, values }: Cut, options: readonly number[]): number {
  let total = constant;
  for (const [s, byOption] of values) total += byOption[options[s]];
  return total;
}

/**
 * The master problem of a Benders decomposition: an option at each site, under cuts that stand for the limits and for the
 * cost of operating within them. Every solver searches it.
 */
export class Master {
  readonly sites: readonly (readonly Option[])[];
  readonly zones: Zone[];
  readonly standing: readonly Measure[];
  readonly cuts: Cut[] = [];
  /** The cost of the best plan known. Options that cannot beat it are valued only roughly. */
  ceiling = Infinity;
  private readonly byKey: Map<string, Limit>;
  private readonly zoneOfKey = new Map<string, number>();
  /** By site: its least cost, and the slots and the bus by which it can affect a limit. */
  private readonly cheapest: readonly number[];
  private readonly footprints: readonly { slots: string[]; bus?: number }[];
  private readonly largest: readonly Measure[];
  private readonly names: readonly string[];
  private readonly reaches: readonly Reach[];
  /** Each zone asks for the plan of the same options in turn. */
  private last: { readonly options: readonly number[]; readonly plan: Plan } | undefined;
  /** By site: what `model` gives every solver, whatever the cuts. */
  private readonly tables: Omit<Site, "index" | "rows" | "cover">[] = [];

  constructor(readonly basis: Basis) {
    const { study, offer, limits } = basis;
    const largest = largestOperated(study, offer);
    this.largest = largest;
    this.standing = offer.filter((it) => kindOf(it).operation?.standing);
    this.reaches = limits.map((limit) => new Reach(study, limit, largest)).filter(({ canBind }) => canBind);
    this.byKey = new Map(this.reaches.map(({ limit }) => [limit.key, limit]));
    const zones = zonesAround([...this.byKey.values()], largest).filter((zone) => zone.limits.length > 0);
    // Mvar act on every feeder of a station, and the relaxation may leave nothing out.
    const isSplit = study.measures.lines.length > 0 && !study.measures.reactive && !basis.relaxed;
    this.zones = isSplit ? zones.flatMap(feedersOf) : zones;
    for (const limit of this.zones.flatMap((zone) => zone.limits)) this.byKey.set(limit.key, limit);
    for (const [z, zone] of this.zones.entries()) for (const { key } of zone.limits) this.zoneOfKey.set(key, z);
    const chosen = offer.filter((it) => !kindOf(it).operation?.standing);
    const bySite = groupBy(chosen, ({ site }) => site);
    this.names = [...bySite.keys()];
    this.sites = [...bySite.values()].map((measures) => this.optionsOf(measures));
    this.cheapest = this.sites.map((options) => minimum(options.map(({ cost }) => cost)));
    this.footprints = [...bySite.values()].map((measures) => ({
      slots: [...new Set(measures.map(slotOf))],
      bus: measures.find((it) => kindOf(it).operation)?.bus,
    }));
  }

  /** Adds another reading of one of its limits, under the key `as`, for cuts to be drawn from. */
  addReading(limit: Limit, as: string): void {
    const z = this.zoneOfKey.get(limit.key);
    if (z === undefined) return;
    const reading = { ...limit, key: as };
    this.byKey.set(as, reading);
    this.zoneOfKey.set(as, z);
    this.zones[z] = { ...this.zones[z], limits: [...this.zones[z].limits, reading] };
  }

  settingOf(range?: Range): Setting {
    const { study, baseCase, relaxed } = this.basis;
    return { study, baseCase, relaxed, range, forCuts: true, marginal: this.basis.losses?.baseCase };
  }

  /** The limits that can restrict `largest`, with its site's `own` slots alone. Every other takes off the most that it can. */
  private restricting(largest: Measure, own: ReadonlySet<string>): Omit<Loaded, "excess">[] {
    const { study, relaxed } = this.basis;
    return this.reaches.flatMap(({ limit, reliefs, harms, relief, peak }) => {
      if (!affects(limit, largest) || (relaxed && limit.avoidable)) return [];
      const slots = new Map(
        [...own].flatMap((slot) => (limit.slots.has(slot) ? [[slot, limit.slots.get(slot) as SlotEffects]] : [])),
      );
      const others = (relaxed ? OTHERS_ERROR : 1) * (relief - sum([...own].map((slot) => reliefs.get(slot) ?? 0)));
      // Where the others can take off more than can ever be on the limit, it leaves the battery free.
      const { relief: most, harm } = reachOf(limit, largest, { study });
      if (peak + sum([...own].map((slot) => harms.get(slot) ?? 0)) + most + harm <= others) return [];
      return [{ limit: { ...limit, slots }, margin: -others }];
    });
  }

  /** Every combination of a site's measures, less those whose battery cannot keep its range. The first builds nothing. */
  private optionsOf(measures: readonly Measure[]): Option[] {
    const { study, baseCase, relaxed } = this.basis;
    let changes: Option[] = [{ measures: [], cost: 0, deviation: 0 }];
    for (const slot of groupBy(
      measures.filter((it) => kindOf(it).network),
      slotOf,
    ).values()) {
      const singles = slot.map((it) => {
        const { network, account } = kindOf(it);
        const { lossCost, deviation } = baseCase.once(`estimate ${it.id}`, () => network?.estimate(it, baseCase)) ?? {
          lossCost: 0,
          deviation: 0,
        };
        const allowance =
          relaxed && network ? network.lossError * Math.abs(lossCost) + (network.lossLeeway?.(it, baseCase) ?? 0) : 0;
        const losses = (this.basis.losses?.costOf(it, lossCost) ?? lossCost) - allowance;
        return { it, cost: totalOf(account(it, study).costs) + losses, deviation };
      });
      changes = changes.flatMap((option) => [
        option,
        ...singles.map(({ it, cost, deviation }) => ({
          measures: [...option.measures, it],
          cost: option.cost + cost,
          deviation: option.deviation + deviation,
        })),
      ]);
    }
    const operated = measures.filter((it) => kindOf(it).operation);
    const [largest] = largestOperated(study, operated);
    if (!largest) return changes;
    const restricting = this.restricting(largest, new Set(measures.map(slotOf)));
    return changes.flatMap((option) => {
      const chosen = chosenIn(option.measures);
      const loaded = restricting.map((it) => ({
        ...it,
        excess: (relaxed ? leastExcessOf : excessOf)(it.limit, chosen),
      }));
      const range = rangeOf(study, largest, loaded);
      const setting = this.settingOf(range);
      const withOne = operated.flatMap((measure) => {
        const appraisal = operationOf(measure).appraise?.(measure, setting);
        if (!appraisal) return [];
        const cost = option.cost + (relaxed ? appraisal.floor : appraisal.cost);
        return [
          {
            measures: [...option.measures, measure],
            cost,
            deviation: option.deviation + appraisal.deviation,
            operated: { measure, range, appraisal },
          },
        ];
      });
      return [option, ...withOne];
    });
  }

  /** A bound on a measure's value that ignores its state. */
  private roughValue(measure: Measure, { size }: NodalPrices): number {
    const { up, down, mvar } = operationOf(measure).reach(measure, this.basis.study);
    return -Math.max(up, down) * size.mw - mvar * size.mvar;
  }

  private weighted(multipliers: Multipliers): WeightedLimits {
    const { study, relaxed = false } = this.basis;
    // The search takes it that Mvar do not use up the room of a limit that a measure has cured.
    const standing = this.standing.filter((it) => relaxed || operationOf(it).reach(it, study).mvar === 0);
    const harming = multipliers.chosen ? standing : this.largest;
    const harmOf = (limit: Limit): number => sum(harming.map((it) => reachOf(limit, it, { study }).harm));
    return new WeightedLimits(multipliers, this.byKey, relaxed, harmOf);
  }

  private cutOf(multipliers: Multipliers, zone: number, exact?: readonly number[]): Cut {
    const { withCosts, isRough } = multipliers;
    const weighted = this.weighted(multipliers);
    const { cheapest } = this;
    const spare = this.ceiling - sum(cheapest);
    // In a single step a state hardly matters.
    const isBrief = !withCosts && multipliers.terms.every(({ steps }) => steps.length === 1);
    let constant = weighted.constant;
    for (const measure of this.standing) {
      const prices = weighted.pricesAt(measure);
      if (prices) constant += weighted.termOf(measure, operationOf(measure).value(measure, this.settingOf(), prices));
    }
    const values = new Map<number, Float64Array>();
    this.sites.forEach((options, s) => {
      const { slots, bus } = this.footprints[s];
      if (!slots.some((slot) => weighted.hasSlot(slot)) && (bus === undefined || !weighted.pricesAt({ bus }))) return;
      const prices = bus === undefined ? undefined : weighted.pricesAt({ bus });
      const operatedValue = ({ operated, cost }: Option, o: number): number => {
        if (!operated || !prices) return 0;
        const { measure, appraisal } = operated;
        if (isRough || ((isBrief || cost - cheapest[s] > spare) && exact?.[s] !== o))
          return weighted.termOf(measure, this.roughValue(measure, prices));
        const { up } = operationOf(measure).reach(measure, this.basis.study);
        const range = operated.range && operated.range.duty > -up ? operated.range : undefined;
        const value = operationOf(measure).value(measure, this.settingOf(range), prices);
        return weighted.termOf(measure, value - (withCosts ? appraisal.operating : 0));
      };
      const byOption = new Float64Array(options.length);
      for (const same of this.tableOf(s).byChange) {
        const change = sum(options[same[0]].measures.map((it) => weighted.changeOf(it)));
        for (const o of same) byOption[o] = change + operatedValue(options[o], o);
      }
      if (byOption.some(Boolean)) values.set(s, byOption);
    });
    const { main } = weighted;
    const kind = main.kind === "overload" || main.kind === "reverse" ? "thermal" : "voltage";
    return {
      constant: constant - (withCosts ? 0 : NEGLIGIBLE),
      values,
      zone: withCosts ? zone : undefined,
      place: scopeOf(main),
      kind,
    };
  }

  /** The cuts of a set of multipliers: one for each zone that has some of its limits. `exact` options are never valued roughly. */
  cutsOf({ terms, ...kind }: Multipliers, exact?: readonly number[]): Cut[] {
    // The bound does not rest on a state that another tie could avoid.
    const kept = terms.filter(
      ({ key }) => this.byKey.has(key) && !(this.basis.relaxed && this.byKey.get(key)?.avoidable),
    );
    const byZone = groupBy(kept, ({ key }) => this.zoneOfKey.get(key) ?? 0);
    return [...byZone].map(([zone, some]) => this.cutOf({ ...kind, terms: some }, zone, exact));
  }

  /** What the feasibility cut of `multipliers`, which lie in one zone, amounts to for one plan. */
  totalOf(multipliers: Multipliers, options: readonly number[]): number {
    const weighted = this.weighted(multipliers);
    const chosen = this.sites.map((site, s) => site[options[s]]);
    const operated = [
      ...this.standing.map((measure) => ({ measure, range: undefined })),
      ...chosen.flatMap((it) => it.operated ?? []),
    ];
    const values = operated.map(({ measure, range }) => {
      const prices = weighted.pricesAt(measure);
      if (!prices) return 0;
      const isRough = multipliers.isRough && !operationOf(measure).standing;
      return weighted.termOf(
        measure,
        isRough ? this.roughValue(measure, prices) : operationOf(measure).value(measure, this.settingOf(range), prices),
      );
    });
    return weighted.constant - NEGLIGIBLE + sum(values) + sum(this.planOf(options).map((it) => weighted.changeOf(it)));
  }

  cutOfCondition({ place, constant, values }: Condition): Cut {
    const bySite = this.sites.map(
      (options, s) =>
        [s, Float64Array.from(options, (it) => sum(it.measures.map(({ id }) => values.get(id) ?? 0)))] as const,
    );
    return { place, constant, kind: "thermal", values: new Map(bySite.filter(([, all]) => all.some(Boolean))) };
  }

  /** The number of sites in each cut, summed over the cuts. */
  entries(): number {
    return sum(this.cuts.map(({ values }) => values.size));
  }

  /** The least and the most that a cut can amount to. */
  extentOf({ constant, values }: Cut): [number, number] {
    const all = [...values.values()];
    return [constant + sum(all.map(minimum)), constant + sum(all.map(maximum))];
  }

  private tableOf(s: number): Omit<Site, "index" | "rows" | "cover"> {
    const options = this.sites[s];
    const column = (of: (option: Option) => number): Float64Array => tabulate(options.length, (o) => of(options[o]));
    const changesOf = (o: number): string =>
      options[o].measures.flatMap((it) => (kindOf(it).network ? it.id : [])).join();
    this.tables[s] ??= {
      cost: column(({ cost }) => cost),
      deviation: column(({ deviation }) => deviation),
      absorbed: column(({ operated }) => operated?.appraisal.absorbed ?? 0),
      byChange: [...groupBy(options.keys(), changesOf).values()],
      traits: this.basis.baseCase.traits(options[options.length - 1].measures[0]?.bus ?? 0),
    };
    return this.tables[s];
  }

  /** The problem as plain data. Sites at which nothing pays or helps, and cuts that always hold, are left out. */
  model(): SearchModel {
    const { baseCase } = this.basis;
    const cuts = this.cuts.filter((cut) => this.extentOf(cut)[1] > 0);
    const helping = new Set(
      cuts.flatMap(({ values }) => [...values].flatMap(([s, all]) => (minimum(all) < 0 ? s : []))),
    );
    const kept = [...this.sites.keys()].filter(
      (s) => helping.has(s) || this.sites[s].some((it) => it.cost < 0 || it.operated),
    );
    const sites = kept.map((index) => ({
      ...this.tableOf(index),
      index,
      rows: [] as number[],
      cover: [] as Float64Array[],
    }));
    const placeOf = new Map(kept.map((index, s) => [index, s]));
    const requirements = cuts.map((cut, r): Requirement => {
      const members = [...cut.values.keys()].flatMap((index) => placeOf.get(index) ?? []);
      const all = members.map((s) => cut.values.get(kept[s]) as Float64Array);
      const harm = sum(all.map(maximum));
      const price = Math.max(cut.constant > 0 ? cut.constant : harm, 1e-3 * harm, 1e-9);
      // A cover that outweighs every harm is enough, and smaller numbers keep the MILP well scaled.
      const enough = (cut.constant + harm) / price;
      members.forEach((s, n) => {
        sites[s].rows.push(r);
        sites[s].cover.push(all[n].map((value) => Math.max(-1e4, Math.min(Math.max(0, enough), -value / price))));
      });
      const { kind, place, zone } = cut;
      return {
        kind,
        place,
        sites: members,
        base: 1 - cut.constant / price,
        soft: zone === undefined ? undefined : { zone, price },
      };
    });
    const largest = [0, 1, 2].map((n) => maximum(sites.map(({ traits }) => traits[n])) || 1);
    const scaled = sites.map((it): Site => ({ ...it, traits: it.traits.map((trait, n) => trait / largest[n]) }));
    return { sites: scaled, requirements, deviation: baseCase.meanDeviation };
  }

  /** The option at each of the master's sites, for a selection in `model`. */
  optionsAt(model: SearchModel, selection: Selection): number[] {
    const options = this.sites.map(() => 0);
    for (const [s, { index }] of model.sites.entries()) options[index] = selection[s];
    return options;
  }

  /** Undefined if the plan has a battery that cannot keep its range. */
  optionsOfPlan(plan: Plan): number[] | undefined {
    const bySite = groupBy(plan, ({ site }) => site);
    const options = this.sites.map((site, s) => {
      const key = planKey(bySite.get(this.names[s]) ?? []);
      return site.findIndex(({ measures }) => planKey(measures) === key);
    });
    return options.includes(-1) ? undefined : options;
  }

  planOf(options: readonly number[]): Plan {
    if (this.last?.options !== options)
      this.last = { options, plan: this.sites.flatMap((site, s) => site[options[s]].measures) };
    return this.last.plan;
  }
}
