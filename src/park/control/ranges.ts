import { clamp } from "../../numerics/vectors.js";
import { idleKwOf } from "../resources/kinds.js";
import type { Simulator } from "../simulator.js";
import { netLoadKw } from "../window.js";
import type { Reserve } from "./reserve.js";
import { hourOfDay } from "./stress.js";

/** The least and the most power of each resource. */
export interface Range {
  readonly low: Float64Array;
  readonly high: Float64Array;
}

/** Three ranges for the present step, each inside the one before. The greater the need, the wider the one used. */
export class Ranges {
  /** What the equipment can do. */
  readonly equipment: Range;
  /** What also leaves the site able to hold its limits later. */
  readonly safe: Range;
  /** What also leaves it able to hold the month's peak. */
  readonly thrifty: Range;
  private readonly floors: Float64Array;
  private readonly idleKw: number;
  private readonly slowKw: number;

  constructor(
    private readonly simulator: Simulator,
    private readonly limitReserve: Reserve,
    private readonly demandReserve?: Reserve,
    /** What each deferrable load must draw now. */
    private readonly neededKw?: Float64Array,
  ) {
    const { resources } = simulator;
    const range = (): Range => ({ low: new Float64Array(resources.length), high: new Float64Array(resources.length) });
    [this.equipment, this.safe, this.thrifty] = [range(), range(), range()];
    this.floors = new Float64Array(resources.length);
    this.idleKw = idleKwOf(resources);
    this.slowKw = resources.reduce(
      (kw, each) => kw + (each.rampKwPerHour < Infinity ? each.mostKw(0) - each.idleKw : 0),
      1e-9,
    );
  }

  update(): void {
    const { simulator, equipment, safe } = this;
    const { site, resources, states, t } = simulator;
    for (let r = 0; r < resources.length; r++) {
      equipment.low[r] = simulator.lowKw(r);
      equipment.high[r] = simulator.shedKw(r);
    }
    this.keep(this.limitReserve, equipment, safe);
    for (let r = 0; r < resources.length; r++) {
      const { yearlyKwh, switching, deferrable } = resources[r];
      if (deferrable && this.neededKw) this.cap(r, -this.neededKw[r]);
      // A yearly allowance is spent no faster than the year goes by.
      if (yearlyKwh !== undefined) this.cap(r, (states[r][0] - yearlyKwh * site.data.yearLeft[t]) / site.data.hours[t]);
      if (switching && states[r][0] > 0 && switching.minDownHours > site.data.hours[t]) {
        if (this.limitReserve.mayNeed(r, hourOfDay(site, t), switching.minDownHours)) this.prop(r, switching.minKw);
      }
      if (site.exportLimitKw < Infinity) this.keepExportInReach(r);
    }
    this.keep(this.demandReserve, safe, this.thrifty);
  }

  private cap(r: number, kw: number): void {
    this.safe.high[r] = clamp(kw, this.safe.low[r], this.safe.high[r]);
  }

  private prop(r: number, kw: number): void {
    this.safe.low[r] = clamp(kw, this.safe.low[r], this.safe.high[r]);
  }

  /** If the load falls to its lowest, a slow generator must back down in time, and shifted load must find room to be dropped. */
  private keepExportInReach(r: number): void {
    const { site, resources, states, t } = this.simulator;
    const { reservoir, idleKw, rampKwPerHour, mostKw, switching } = resources[r];
    const hours = site.data.hours[t];
    const roomKw = Math.max(0, this.limitReserve.stress.lowestLoadKw + site.exportLimitKw - this.idleKw);
    if (switching && switching.minUpHours > hours && switching.minKw > roomKw) this.cap(r, 0);
    else if (rampKwPerHour < Infinity)
      this.cap(r, idleKw + (roomKw * (mostKw(0) - idleKw)) / this.slowKw + rampKwPerHour * hours);
    else if (reservoir?.daily)
      this.prop(r, reservoir.kwToReach(states[r][0], roomKw * site.data.hoursLeftInDay[t], hours));
  }

  /** Narrows `wide` into `narrow`, as far as it allows, so that each resource ends the step above its floor. */
  private keep(reserve: Reserve | undefined, wide: Range, narrow: Range): void {
    const { site, resources, states, t } = this.simulator;
    for (let r = 0; r < resources.length; r++) {
      narrow.low[r] = wide.low[r];
      narrow.high[r] = wide.high[r];
    }
    if (!reserve) return;
    reserve.floorsAt(hourOfDay(site, t), netLoadKw(site.data, t), this.floors);
    for (let r = 0; r < resources.length; r++) {
      const { reservoir } = resources[r];
      const floor = this.floors[r];
      const low = wide.low[r];
      const high = wide.high[r];
      if (reservoir) narrow.high[r] = clamp(reservoir.kwToReach(states[r][0], floor, site.data.hours[t]), low, high);
      else narrow.low[r] = clamp(floor, low, high);
    }
  }
}
