import { InputError } from "../../core/errors.js";
import { amount, percent } from "../../core/text.js";
import { clamp, sum } from "../../numerics/vectors.js";
import { exceeds } from "../assess.js";
import { type ControllerChoice, type GuardedController, guardedController } from "../control/create.js";
import { decideStatic } from "../control/static.js";
import { SolverError } from "../dispatch/solver.js";
import type { StudiedSite } from "../learning/learner.js";
import { kwAtLoading, type Rating } from "../rating.js";
import { kindOf } from "../resources/kinds.js";
import { type Action, Simulator } from "../simulator.js";
import { stampAt } from "../site.js";
import type { LiveCalendar } from "./calendar.js";
import { MeasuredDemands } from "./demands.js";
import { type Measurement, type Orders, STATE_KEYS } from "./measurement.js";
import { billsEarlierPeaks, checkPeaks, takePeaks } from "./metered-peaks.js";
import { Updates } from "./updates.js";

/** What a live run is made of, apart from its calendar. */
export interface LiveSetup extends StudiedSite, Omit<ControllerChoice, "history"> {
  readonly rating: Rating;
  /** A time from a measurement, in minutes on the site's clock. */
  localMinute(time: string): number;
}

/** The orders that were given in a step, to be taken again. */
export type GivenOrders = Pick<Orders, "resourceKw" | "spillKw">;

/** Through a gap of up to this long the last load is held. After it, the day before is repeated. */
const HELD_HOURS = 1;

function kvarPerKw({ study }: StudiedSite): number {
  const { reactive, load } = study.series;
  if (reactive) return sum(reactive.map(Math.abs)) / (sum(load.map(Math.abs)) || 1);
  return study.reactivePower === "load" ? Math.tan(Math.acos(study.powerFactor)) : 0;
}

/** The plan's simulator and controller, stepped through one calendar by measurements. */
export class LiveSite {
  readonly simulator: Simulator;
  /** 1 for each step that had a measurement. */
  readonly isMeasured: Uint8Array;
  private readonly controller: GuardedController;
  private readonly updates: Updates;
  private readonly demands: MeasuredDemands;
  private readonly action: Action;
  private readonly kvarPerKw: number;
  private lastAmbientC?: number;
  private lastMeasured = -1;

  constructor(setup: LiveSetup, calendar: LiveCalendar) {
    this.simulator = new Simulator(calendar.site, setup.rating);
    this.isMeasured = new Uint8Array(calendar.site.data.steps);
    this.controller = guardedController(this.simulator, { ...setup, history: calendar.history });
    this.updates = new Updates(calendar, setup.localMinute);
    this.demands = new MeasuredDemands(this.simulator, setup.localMinute);
    this.action = { resourceKw: new Float64Array(calendar.site.resources.length), spillKw: 0 };
    this.kvarPerKw = kvarPerKw(setup);
  }

  /** Throws if the measurement does not fit the site. */
  check(measurement: Measurement, t = this.simulator.t): void {
    this.measuredStates(measurement);
    checkPeaks(this.simulator.site, measurement, t);
    this.demands.check(measurement);
    this.updates.check(measurement, t);
  }

  /** Decides the next step from a checked measurement. With `given`, the controller learns but those orders stand. */
  step(measurement: Measurement, given?: GivenOrders): Orders {
    const { simulator, action, updates } = this;
    const { site, resources, t } = simulator;
    const { loadKw, renewableKw = 0, kvar = Math.abs(loadKw) * this.kvarPerKw, earlierPeaks } = measurement;
    for (const [r, state] of this.measuredStates(measurement)) simulator.states[r][0] = state;
    takePeaks(simulator, measurement);
    if (earlierPeaks) this.controller.guard.demand.readRatchets();
    this.demands.measure(measurement);
    if (updates.apply(measurement, t) || earlierPeaks) this.controller.revise();
    this.lastAmbientC = measurement.ambientC ?? this.lastAmbientC;
    this.lastMeasured = t;
    this.isMeasured[t] = 1;
    const warnings = this.decide(loadKw, renewableKw, kvar);
    if (given) {
      action.spillKw = clamp(given.spillKw, 0, Math.max(0, renewableKw));
      resources.forEach(({ name, switching }, r) => {
        const kw = given.resourceKw[name];
        const runnableKw = switching && kw > 0 ? Math.max(kw, simulator.leastRunningKw(r)) : kw;
        action.resourceKw[r] = clamp(runnableKw, simulator.lowKw(r), simulator.shedKw(r));
      });
    }
    this.demands.record(action);
    simulator.step(action);
    if (!updates.hasPrice(t)) warnings.push("No price has come for this step, so an earlier day's is used.");
    if (t === 0 && !earlierPeaks && billsEarlierPeaks(site))
      warnings.push(
        "The tariff also bills the peaks of earlier months. Send them once as `earlierPeaks`, or the batteries hold the peak lower than pays.",
      );
    return this.ordersAt(t, warnings);
  }

  /** Passes a step without a measurement. The resources are taken to have rested, and the billed peak stays. */
  skip(): void {
    const { simulator, action, lastMeasured } = this;
    const { site, peaksKw, t } = simulator;
    const { data } = site;
    const dayBefore = t - Math.round(24 / data.hours[t]);
    const source = (t - lastMeasured) * data.hours[t] > HELD_HOURS && dayBefore >= 0 ? dayBefore : t - 1;
    this.demands.measure();
    this.decide(data.loadKw[source], data.renewableKw[source], data.kvar[source]);
    this.rest();
    const reachedKw = peaksKw.map((byMonth) => byMonth[data.month[t]]);
    simulator.step(action);
    for (const [c, kw] of reachedKw.entries()) peaksKw[c][data.month[t]] = kw;
  }

  /** The orders of a step that has been taken. */
  ordersAt(t: number, warnings: readonly string[]): Orders {
    const { site, resources, trace } = this.simulator;
    const { vehicleKw, warnings: shed = [] } = this.demands.ordersAt(t);
    const all = [...warnings, ...shed, ...this.breachesAt(t)];
    return {
      time: stampAt(site, t),
      resourceKw: Object.fromEntries(resources.map(({ name }, r) => [name, trace.resourceKw[r][t] + 0])),
      ...(vehicleKw && { vehicleKw }),
      spillKw: trace.spillKw[t],
      gridKw: trace.gridKw[t],
      loading: trace.loading[t],
      hotSpotC: trace.hotSpotC[t],
      correctedKw: this.controller.correctedKw ?? 0,
      ...(all.length > 0 && { warnings: all }),
    };
  }

  private breachesAt(t: number): string[] {
    const { site, rating, trace } = this.simulator;
    const [gridKw, limitKw] = [trace.gridKw[t], kwAtLoading(site, rating, rating.peakLoading, site.data.kvar[t])];
    const breaches = [
      exceeds(trace.loading[t], rating.peakLoading)
        ? `Loading is ${percent(trace.loading[t])}, over the limit of ${percent(rating.peakLoading)}.`
        : exceeds(gridKw - 1e-3, limitKw) && `Import is over the connection's limit of ${amount(limitKw)} kW.`,
      exceeds(-gridKw - 1e-3, site.exportLimitKw) && `Export is over the limit of ${amount(site.exportLimitKw)} kW.`,
      exceeds(trace.hotSpotC[t], rating.thermal?.hotSpotC ?? Infinity) &&
        `The hot spot is at ${amount(trace.hotSpotC[t], 1)} °C, over its limit.`,
    ];
    return breaches.filter((breach) => typeof breach === "string");
  }

  private rest(): void {
    const { simulator, action } = this;
    decideStatic(simulator, action);
    simulator.resources.forEach(({ switching }, r) => {
      const lowKw = simulator.lowKw(r);
      action.resourceKw[r] = switching ? lowKw : clamp(action.resourceKw[r], lowKw, simulator.highKw(r));
    });
  }

  private decide(loadKw: number, renewableKw: number, kvar: number): string[] {
    const { simulator, controller, action } = this;
    const { site, t } = simulator;
    site.data.loadKw[t] = loadKw;
    site.data.renewableKw[t] = renewableKw;
    site.data.kvar[t] = kvar;
    site.data.ambientC[t] = this.lastAmbientC ?? site.data.ambientC[t];
    try {
      controller.decide(action);
      return [];
    } catch (error) {
      if (!(error instanceof SolverError)) throw error;
      this.rest();
      controller.guard.correct(action);
      return ["The solver failed, so these orders only hold the limits."];
    }
  }

  /** Each measured state by its resource's index, brought within the resource's range. */
  private measuredStates(measurement: Measurement): [number, number][] {
    const { resources } = this.simulator;
    return STATE_KEYS.flatMap((key) =>
      Object.entries<number>(Reflect.get(measurement, key) ?? {}).map(([name, value]): [number, number] => {
        const fitting = resources.filter((resource) => kindOf(resource).measuredAs === key);
        const resource = fitting.find((each) => each.name === name);
        if (!resource) {
          const names = fitting.map((each) => each.name).join(" or ");
          throw new InputError(`\`${key}\` cannot be given for "${name}".`, names ? `Use ${names}.` : "Leave it out.");
        }
        const { reservoir, leastKw, mostKw } = resource;
        const [least, most] = reservoir ? [reservoir.minKwh(0), reservoir.maxKwh(0)] : [leastKw, mostKw(0)];
        return [resources.indexOf(resource), clamp(value, least, most)];
      }),
    );
  }
}
