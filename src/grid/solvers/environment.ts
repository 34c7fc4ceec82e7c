import { maximum, mean } from "../../numerics/vectors.js";
import { componentsOf, deficitOf, Evaluator, type SearchModel, soundOptions } from "../model/model.js";

/** Gives a site another option. Site −1 stops. */
export interface Action {
  readonly site: number;
  readonly option: number;
  /** The options' covers of the violation in hand. */
  readonly cover: Float64Array | undefined;
}

export const STOP: Action = { site: -1, option: 0, cover: undefined };

/** A violation is told apart in this many levels. */
const LEVELS = 20;

/**
 * Builds a plan from the network without measures, one zone after another. The state names the violation in hand and how much is
 * left of each in the zone, and the actions are the measures at all the sites that bear on it. Once none is left, any
 * of the zone's sites may be changed, or the agent stops there.
 */
export class Environment {
  readonly evaluator: Evaluator;
  /** For each requirement, the least that covering all of it could cost. */
  readonly prices: Float64Array;
  /** The money that one unit of reward stands for: a hundredth of a typical cure. */
  readonly unit: number;
  /** The violation in hand, or −1. */
  focus = -1;
  /** The zone in hand. */
  zone = 0;
  readonly zones: ReturnType<typeof componentsOf>;
  /** Each zone's hard requirements, and for each site the soft ones of the operating costs that it affects. */
  readonly hard: readonly (readonly number[])[];
  private readonly soft: readonly (readonly (readonly number[])[])[];
  /** Each zone's soft requirements, by the operating cost that they bound. */
  private readonly softOfZone: readonly (readonly (readonly number[])[])[];
  /** By site: the places among its rows of the hard requirements, and of the soft ones. */
  private readonly hardPlaces: readonly (readonly number[])[];
  private readonly softPlaces: readonly (readonly number[])[];
  private readonly actionsFor: Action[][];
  private readonly finalActions: Action[][];
  private readonly emptyPlan: number[];
  private readonly givenUp: Uint8Array;
  private finalSteps = 0;

  /** With `prunes`, options that break their site's own limits or that another beats are never offered. */
  constructor(
    readonly model: SearchModel,
    private readonly prunes: boolean,
  ) {
    const { sites, requirements } = model;
    this.evaluator = new Evaluator(model);
    this.emptyPlan = [...this.evaluator.plan];
    this.givenUp = new Uint8Array(requirements.length);
    this.zones = componentsOf(model);
    this.hard = this.zones.map(({ rows }) => rows.filter((r) => !requirements[r].soft));
    this.soft = sites.map(({ rows }) =>
      [...new Set(rows.flatMap((r) => requirements[r].soft?.zone ?? []))].map(
        (zone) => this.evaluator.soft.get(zone) ?? [],
      ),
    );
    this.softOfZone = this.zones.map((zone) => [...new Set(zone.sites.flatMap((s) => this.soft[s]))]);
    this.hardPlaces = sites.map(({ rows }) => [...rows.keys()].filter((n) => !requirements[rows[n]].soft));
    this.softPlaces = sites.map(({ rows }) => [...rows.keys()].filter((n) => requirements[rows[n]].soft));
    const offered = sites.map(({ cost }, s) => (prunes ? soundOptions(model, s) : [...cost.keys()]));
    this.actionsFor = requirements.map((requirement, r) =>
      (requirement.soft ? [] : requirement.sites).flatMap((site) =>
        offered[site].map((option) => ({ site, option, cover: sites[site].cover[sites[site].rows.indexOf(r)] })),
      ),
    );
    this.finalActions = this.zones.map((zone) => [
      STOP,
      ...zone.sites.flatMap((site) => offered[site].map((option) => ({ site, option, cover: undefined }))),
    ]);
    this.prices = Float64Array.from(this.actionsFor, (actions) => {
      const rates = actions.map(
        ({ site, option, cover = [] }) => sites[site].cost[option] / Math.min(1, cover[option]),
      );
      const least = -maximum(
        rates.map((rate, n) => ((actions[n].cover?.[actions[n].option] ?? 0) > 0 ? -rate : -Infinity)),
      );
      return Number.isFinite(least) ? Math.max(0, least) : 0;
    });
    const paid = this.prices.filter((price) => price > 0);
    this.unit =
      (paid.length > 0 ? mean(paid) : maximum([1, ...sites.map(({ cost }) => maximum(cost.map(Math.abs)))])) / 100;
  }

  reset(): void {
    this.evaluator.load(this.emptyPlan);
    this.givenUp.fill(0);
  }

  enter(zone: number): void {
    this.zone = zone;
    this.finalSteps = 0;
    this.refocus();
  }

  private refocus(): void {
    const { covered } = this.evaluator;
    for (;;) {
      this.focus = this.hard[this.zone].find((r) => deficitOf(covered[r]) > 0 && !this.givenUp[r]) ?? -1;
      if (this.focus < 0 || this.actions().some((action) => this.isOpen(action))) return;
      this.givenUp[this.focus] = 1;
    }
  }

  /** A number that stands for the state. */
  state(): number {
    const { focus, zone, evaluator } = this;
    let hash = 17 + (focus < 0 ? this.finalSteps : 0);
    for (const r of this.zones[zone].rows) {
      // With no violation left, it is the cover to spare that tells states apart.
      const left = focus < 0 ? evaluator.covered[r] : deficitOf(evaluator.covered[r]);
      hash = Math.imul(hash ^ Math.ceil(LEVELS * left - 1e-6), 0x01000193) + 1;
    }
    return (focus < 0 ? -1 - zone : focus) * 2 ** 32 + (hash >>> 0);
  }

  /** The same list whenever the state is the same. Not all of it need be open. */
  actions(): readonly Action[] {
    return this.focus < 0 ? this.finalActions[this.zone] : this.actionsFor[this.focus];
  }

  /** Pruning leaves the actions that relieve the violation in hand, or with none left, those that could save money. */
  isOpen({ site, option, cover }: Action): boolean {
    if (site < 0) return true;
    const present = this.evaluator.plan[site];
    if (!this.prunes) return option !== present;
    if (cover) return cover[option] > cover[present];
    const { cost, rows, cover: covers } = this.model.sites[site];
    if (cost[option] < cost[present]) return true;
    // A dearer option may pay by a lower operating cost, if only together with others.
    for (const n of this.softPlaces[site])
      if (covers[n][option] > covers[n][present] && deficitOf(this.evaluator.covered[rows[n]]) > 0) return true;
    return false;
  }

  /** By how much an action would lower the cost of options and operation. */
  saving({ site, option }: Action): number {
    const { evaluator } = this;
    const present = evaluator.plan[site];
    const { cost } = this.model.sites[site];
    let saving = cost[present] - cost[option];
    if (this.soft[site].length === 0) return saving;
    for (const rows of this.soft[site]) saving += evaluator.operatingCost(rows);
    evaluator.set(site, option);
    for (const rows of this.soft[site]) saving -= evaluator.operatingCost(rows);
    evaluator.set(site, present);
    return saving;
  }

  /** The cost of the zone in hand. */
  zoneCost(): number {
    const { evaluator, model } = this;
    const { sites } = this.zones[this.zone];
    let cost = 0;
    for (const s of sites) cost += model.sites[s].cost[evaluator.plan[s]];
    for (const rows of this.softOfZone[this.zone]) cost += evaluator.operatingCost(rows);
    return cost;
  }

  /** By how much an action would lower the sum of the violations, each at its weight. */
  relief({ site, option }: Action, weights?: Float64Array): number {
    const { rows, cover } = this.model.sites[site];
    const { covered, plan } = this.evaluator;
    let total = 0;
    for (const n of this.hardPlaces[site]) {
      const before = covered[rows[n]];
      const after = before + cover[n][option] - cover[n][plan[site]];
      total += (deficitOf(before) - deficitOf(after)) * (weights ? weights[rows[n]] : 1);
    }
    return total;
  }

  step({ site, option }: Action): void {
    if (this.focus < 0) this.finalSteps++;
    this.evaluator.set(site, option);
    this.refocus();
  }
}
