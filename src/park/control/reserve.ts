import { clamp } from "../../numerics/vectors.js";
import type { Resource } from "../resources/resource.js";
import type { Stress } from "./stress.js";

/** How long batteries should be able to stand in for generators that are still ramping up. */
const BRIDGING_HOURS = 1.5;
/** The day is run through this often, so that a reserve that takes days to build is seen. */
const DAYS = 3;

/**
 * The least state in which each resource must end a step so that grid power can still be held at a cap when the
 * stressed day comes. Generators stay within a step's ramp of what may be needed. Reservoirs keep the energy for what
 * the lasting resources cannot cover, found backwards through the day.
 */
export class Reserve {
  /** For each resource, by the hour of the day; undefined for one that keeps no energy. */
  private readonly floors: (Float64Array | undefined)[];
  private readonly capKw = new Float64Array(24);
  /** For `update`: each reservoir's level in the present hour, and in each hour of the last day that it ran through. */
  private readonly levels: Float64Array;
  private readonly lastDay: Float64Array;
  private readonly rampKw: Float64Array;
  private readonly ramping: readonly number[];

  constructor(
    private readonly resources: readonly Resource[],
    readonly stress: Stress,
    stepHours: number,
  ) {
    this.floors = resources.map(({ reservoir }) => reservoir && new Float64Array(24).fill(-Infinity));
    this.levels = new Float64Array(resources.length);
    this.lastDay = new Float64Array(24 * resources.length);
    this.rampKw = Float64Array.from(resources, ({ rampKwPerHour }) => rampKwPerHour * stepHours);
    this.ramping = [...resources.keys()].filter((r) => this.rampKw[r] < resources[r].mostKw(0) - resources[r].leastKw);
  }

  /** What the resources can give within one step from idle; with `lasting`, only those that cannot run out. */
  private swiftKw(loadKw: number, lasting: boolean): number {
    let total = 0;
    for (let r = 0; r < this.resources.length; r++) {
      const resource = this.resources[r];
      if (!lasting || !resource.reservoir) total += Math.min(resource.mostKw(loadKw), resource.idleKw + this.rampKw[r]);
    }
    return total;
  }

  /** Works out the reservoirs' floors for the cap at each hour of the day, of which the share `lasting` can be held for hours. */
  update(capAt: (hour: number) => number, lasting: number): void {
    const { resources, stress, floors, lastDay } = this;
    for (let hour = 0; hour < 24; hour++) this.capKw[hour] = capAt(hour);
    const level = this.levels.fill(-Infinity);
    for (let back = 24 * DAYS - 1; back >= 0; back--) {
      const hour = back % 24;
      const before = (hour + 23) % 24;
      const netKw = stress.netKw(hour);
      let needKw = netKw - lasting * this.capKw[hour];
      let bridgeKw = needKw - this.swiftKw(netKw, true);
      let repeats = back < 24 * (DAYS - 1);
      for (const resource of resources) if (!resource.reservoir) needKw -= resource.mostKw(netKw);
      for (let r = 0; r < resources.length; r++) {
        const { reservoir, leastKw, mostKw } = resources[r];
        if (!reservoir) continue;
        // A shifted load is kept from owing too much, but never made to run ahead: that would cost more than it secures.
        const least = reservoir.minKwh(23 - before);
        const most = reservoir.maxKwh(0);
        const after = Math.max(level[r], reservoir.minKwh(23 - hour));
        level[r] = clamp(after - reservoir.kwhAfter(0, clamp(needKw, leastKw, mostKw(netKw)), 1), least, most);
        needKw -= clamp(reservoir.kwToReach(level[r], after, 1), leastKw, mostKw(netKw));
        const bridgedKw = clamp(bridgeKw, 0, mostKw(netKw));
        bridgeKw -= bridgedKw;
        const floor = clamp(least - reservoir.kwhAfter(0, bridgedKw, BRIDGING_HOURS), level[r], most);
        const table = floors[r];
        if (table) table[before] = floor > least + 1e-6 ? floor : -Infinity;
        repeats &&= level[r] === lastDay[24 * r + hour];
        lastDay[24 * r + hour] = level[r];
      }
      // From the same levels as a day later, the rest would only repeat.
      if (repeats) break;
    }
  }

  /** Whether the cap could be passed within `hours` of `hour` if resource `r` were not there. */
  mayNeed(r: number, hour: number, hours: number): boolean {
    for (let ahead = 1; ahead <= Math.min(24, Math.ceil(hours)); ahead++) {
      const netKw = this.stress.netKw((hour + ahead) % 24);
      const ownKw = Math.min(this.resources[r].mostKw(netKw), this.rampKw[r]);
      if (netKw - this.capKw[(hour + ahead) % 24] > this.swiftKw(netKw, true) - ownKw) return true;
    }
    return false;
  }

  /** The least energy with which reservoir `r` must end `hour`. −∞ means none. */
  floorKwh(r: number, hour: number): number {
    return this.floors[r]?.[hour] ?? -Infinity;
  }

  /** Fills `floors` for a step that ends in `hour` with a net load of `netKw`. −∞ means none. */
  floorsAt(hour: number, netKw: number, floors: Float64Array): void {
    for (let r = 0; r < floors.length; r++) floors[r] = this.floorKwh(r, hour);
    if (this.ramping.length === 0) return;
    const nextHour = (hour + 1) % 24;
    const worstKw = this.stress.netAfterKw(nextHour, netKw);
    const shortKw = worstKw - this.capKw[nextHour] - this.swiftKw(worstKw, false);
    if (shortKw <= 0) return;
    const spare = (r: number): number => this.resources[r].mostKw(worstKw) - this.resources[r].idleKw - this.rampKw[r];
    const share = Math.min(1, shortKw / this.ramping.reduce((total, r) => total + spare(r), 0));
    for (const r of this.ramping) floors[r] = this.resources[r].idleKw + share * spare(r);
  }
}
