import { lossKw } from "../equipment/transformer.js";
import { clamp, mean, sum } from "../numerics/vectors.js";
import { Heat } from "./heat.js";
import { loadingAt, type Rating } from "./rating.js";
import { initialStates, KINDS, resourcesOf, type SiteResource } from "./resources/kinds.js";
import type { Site } from "./site.js";
import type { SiteMemo } from "./site-memo.js";
import { billsOf, type MonthlyBill } from "./tariff/bill.js";
import { netLoadKw, spillableKw } from "./window.js";

/** What a controller decides for one step. */
export interface Action {
  /** For each resource, positive when it lowers import. */
  readonly resourceKw: Float64Array;
  spillKw: number;
}

export interface Controller {
  /** Fills in `action` for the simulator's next step. */
  decide(action: Action): void;
}

/** What happened in each step. grid = load − renewables + spill − Σ resources. */
export interface Trace {
  readonly gridKw: Float64Array;
  readonly spillKw: Float64Array;
  readonly resourceKw: readonly Float64Array[];
  readonly loading: Float64Array;
  readonly hotSpotC: Float64Array;
  readonly topOilC: Float64Array;
  readonly ageingRate: Float64Array;
}

/** Money spent so far, by cause. Export earns, so it is negative. */
export type Costs = OwnCosts &
  Record<"import" | "export" | "fees" | "reactiveCharge" | "demandCharge" | "capacityCharge" | "fixedCharge", number>;
/** The costs that are not on the utility's bill. */
const OWN_COSTS = [...KINDS.map(([kind]) => kind), "transformerLoss", "spill", "recharge"] as const;
type OwnCosts = Record<(typeof OWN_COSTS)[number], number>;

/** A solver's rounding may pass a limit by this much. Anything more is a fault in the controller. */
const ROUNDING_KW = 1e-2;

function withinRange(name: string, kw: number, low: number, high: number): number {
  if (!(kw >= low - ROUNDING_KW && kw <= high + ROUNDING_KW)) {
    throw new Error(`${name} was asked for ${kw} kW, outside its range of ${low} to ${high} kW.`);
  }
  return clamp(kw, low, high);
}

/** Steps a site behind one transformer and prices each step. Every controller's figures come from here. */
export class Simulator {
  /** The next step. */
  t = 0;
  readonly resources: readonly SiteResource[];
  readonly states: readonly Float64Array[];
  readonly heat: Heat;
  /** For each demand charge, the highest import that it has counted so far in each billing month, or its `floorKw`. */
  readonly peaksKw: readonly Float64Array[];
  readonly trace: Trace;
  private readonly own = Object.fromEntries(OWN_COSTS.map((cause) => [cause, 0])) as OwnCosts;

  constructor(
    readonly site: Site,
    readonly rating: Rating,
    /** For controllers, where the site does not change during the run. */
    readonly memo?: SiteMemo,
  ) {
    const series = (): Float64Array => new Float64Array(site.data.steps);
    this.resources = resourcesOf(site);
    this.states = initialStates(this.resources);
    this.heat = new Heat(rating.design, site.timeline.stepMinutes);
    this.peaksKw = site.billing.demand.map(({ floorKw }) => new Float64Array(site.months.length).fill(floorKw));
    this.trace = {
      gridKw: series(),
      spillKw: series(),
      resourceKw: this.resources.map(series),
      loading: series(),
      hotSpotC: series(),
      topOilC: series(),
      ageingRate: series(),
    };
  }

  /** Resource `r`'s range in the next step. */
  lowKw(r: number): number {
    return this.resources[r].lowKw(this.states[r], this.t);
  }

  highKw(r: number): number {
    return this.resources[r].highKw(this.states[r], this.t);
  }

  /** The same, if a deferrable load is shed to hold a limit. */
  shedKw(r: number): number {
    return this.resources[r].deferrable?.canShed ? 0 : this.highKw(r);
  }

  /** Its lowest output without switching off or drawing power. */
  leastRunningKw(r: number): number {
    return this.resources[r].switching?.minRunningKw(this.states[r]) ?? Math.max(0, this.lowKw(r));
  }

  /**
   * What each kWh costs by which resource `r` ends the data below its initial state: the mean price of recharging it.
   * Over a year or more the shortfall of an unpriced battery is negligible and free, as in the park paper.
   */
  rechargePrice(r: number): number {
    const { reservoir, wear } = this.resources[r];
    const { years, data } = this.site;
    if (!reservoir || (years >= 1 && !wear)) return 0;
    return Math.max(0, mean(data.buyPrice)) * -reservoir.kwToReach(0, 1, 1);
  }

  /** The bills of a finished run, and all its costs in a form that divides by the site's `years`. */
  account(): { bills: MonthlyBill[]; costs: Costs } {
    const bills = billsOf(this.site, this.rating.installedKva, this.trace.gridKw);
    const billed = (key: Exclude<keyof Costs, keyof OwnCosts>): number => sum(bills.map((bill) => bill[key]));
    const { months, billing, data } = this.site;
    const monthly = months[0].weight / months[0].share;
    const daily = (billing.fixedPerDay * sum(data.hours)) / 24;
    const costs = {
      import: billed("import"),
      export: billed("export"),
      fees: billed("fees"),
      reactiveCharge: billed("reactiveCharge"),
      ...this.own,
      recharge: sum(
        this.resources.map(
          ({ initialState }, r) => this.rechargePrice(r) * (Math.max(0, initialState[0] - this.states[r][0]) || 0),
        ),
      ),
      demandCharge: monthly * billed("demandCharge"),
      capacityCharge: monthly * billed("capacityCharge"),
      fixedCharge: monthly * (billed("fixedCharge") - daily) + daily,
    };
    return { bills, costs };
  }

  /** Counts an import towards each demand charge, and returns by how much the month's charges rise. */
  private demandRise(gridKw: number): number {
    const { data, months, billing } = this.site;
    const m = data.month[this.t];
    let rise = 0;
    for (let c = 0; c < billing.demand.length; c++) {
      if (!((data.demandMask[this.t] >> c) & 1) || gridKw <= this.peaksKw[c][m]) continue;
      rise += (gridKw - this.peaksKw[c][m]) * billing.demand[c].pricePerKw[m] * months[m].weight;
      this.peaksKw[c][m] = gridKw;
    }
    return rise;
  }

  /** Carries out `action` and returns what the step cost at marginal prices, with any rise of the demand charges. */
  step(action: Action): number {
    const { site, rating, resources, states, trace, own, heat, t } = this;
    const { data } = site;
    const hours = data.hours[t];
    const spillKw = withinRange("Spill", action.spillKw, 0, spillableKw(data, t));
    let gridKw = netLoadKw(data, t) + spillKw;
    let flexing = 0;
    for (let r = 0; r < resources.length; r++) {
      const resource = resources[r];
      let kw = withinRange(resource.name, action.resourceKw[r], this.lowKw(r), this.shedKw(r));
      const { switching } = resource;
      if (switching)
        kw =
          kw < switching.minKw / 2
            ? withinRange(resource.name, kw, 0, 0)
            : withinRange(resource.name, kw, this.leastRunningKw(r), Infinity);
      const cost = resource.costPerKwh * Math.abs(kw) * hours + resource.step(states[r], kw, t);
      trace.resourceKw[r][t] = kw;
      own[resource.kind] += cost;
      flexing += cost;
      gridKw -= kw;
    }

    const loading = loadingAt(site, rating, gridKw, data.kvar[t]);
    heat.step(loading, data.ambientC[t]);
    trace.gridKw[t] = gridKw;
    trace.spillKw[t] = spillKw;
    trace.loading[t] = loading;
    trace.hotSpotC[t] = heat.hotSpotC;
    trace.topOilC[t] = heat.topOilC;
    trace.ageingRate[t] = heat.ageingRate;

    const demand = this.demandRise(gridKw);
    const exchange = gridKw * hours * (gridKw > 0 ? data.buyPrice[t] : data.sellPrice[t]);
    const loss = lossKw(rating, loading) * hours * data.buyPrice[t];
    const spill = spillKw * hours * site.spillCostPerKwh;
    own.transformerLoss += loss;
    own.spill += spill;
    this.t++;
    return flexing + exchange + loss + spill + demand;
  }

  /** Lets `controller` decide every step up to `end`. */
  run(controller: Controller, end = this.site.data.steps): this {
    const action: Action = { resourceKw: new Float64Array(this.resources.length), spillKw: 0 };
    while (this.t < end) {
      controller.decide(action);
      this.step(action);
    }
    return this;
  }
}
