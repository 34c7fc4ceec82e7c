import { lowestLevelKw, powerToReach, storedAfter } from "../../../equipment/storage.js";
import { bisect } from "../../../numerics/bisect.js";
import { clamp, sum } from "../../../numerics/vectors.js";
import type { Action, Simulator } from "../../simulator.js";
import type { Reserve } from "../reserve.js";

/** A site's batteries as one. Energy counts from the lowest state of charge. */
export class BatteryPool {
  /** Their indices among the site's resources. */
  readonly members: readonly number[];
  readonly capacityKwh: number;
  readonly powerKw: number;
  readonly chargeEfficiency: number;
  readonly dischargeEfficiency: number;
  readonly costPerKwh: number;
  private readonly floorsKwh: readonly number[];

  constructor(private readonly simulator: Simulator) {
    const { resources } = simulator;
    const batteries = resources.flatMap(({ storage }) => storage ?? []);
    const usableKwh = batteries.map(({ energyKwh, minSoc, maxSoc }) => energyKwh * (maxSoc - minSoc));
    const weighted = (key: "chargeEfficiency" | "dischargeEfficiency" | "costPerKwh"): number =>
      sum(batteries.map((battery, b) => battery[key] * usableKwh[b])) / sum(usableKwh);
    this.members = [...resources.keys()].filter((r) => resources[r].storage);
    this.floorsKwh = batteries.map(({ energyKwh, minSoc }) => energyKwh * minSoc);
    this.capacityKwh = sum(usableKwh);
    this.powerKw = sum(batteries.map(({ powerKw }) => powerKw));
    this.chargeEfficiency = weighted("chargeEfficiency");
    this.dischargeEfficiency = weighted("dischargeEfficiency");
    this.costPerKwh = weighted("costPerKwh");
  }

  get storedKwh(): number {
    return this.members.reduce((kwh, r, b) => kwh + this.simulator.states[r][0] - this.floorsKwh[b], 0);
  }

  /** The part of its energy that `reserve` keeps at the end of an hour of the day. */
  reservedKwh(reserve: Reserve, hour: number): number {
    return this.members.reduce((kwh, r, b) => kwh + Math.max(0, reserve.floorKwh(r, hour) - this.floorsKwh[b]), 0);
  }

  /** The range of its power in the next step. */
  get lowKw(): number {
    return this.members.reduce((kw, r) => kw + this.simulator.lowKw(r), 0);
  }

  get highKw(): number {
    return this.members.reduce((kw, r) => kw + this.simulator.highKw(r), 0);
  }

  /** The change of stored energy under `kw` for `hours`. */
  changeKwh(kw: number, hours: number): number {
    return storedAfter(this, 0, kw, hours);
  }

  kwToChange(kwh: number, hours: number): number {
    return powerToReach(this, 0, kwh, hours);
  }

  /** The lowest import at which it can hold `loadsKw`, starting full. A load of −∞ does not count. */
  lowestLevelKw(loadsKw: readonly number[], hours: number): number {
    return lowestLevelKw(this, loadsKw, hours, 26);
  }

  /** Shares `kw` so that the batteries' times to empty at full power even out, which keeps the most power available. */
  share(kw: number, { resourceKw }: Action): void {
    const { members, simulator, floorsKwh } = this;
    const { resources, states, site, t } = simulator;
    if (members.length === 1) {
      resourceKw[members[0]] = kw;
      return;
    }
    const powerAt = (hoursLeft: number, b: number): number => {
      const r = members[b];
      const targetKwh = floorsKwh[b] + hoursLeft * resources[r].mostKw(0);
      const wantedKw = resources[r].reservoir?.kwToReach(states[r][0], targetKwh, site.data.hours[t]) ?? 0;
      return kw > 0 ? clamp(wantedKw, 0, simulator.highKw(r)) : clamp(wantedKw, simulator.lowKw(r), 0);
    };
    const longest = this.capacityKwh / Math.min(...members.map((r) => resources[r].mostKw(0)));
    const hoursLeft = bisect(
      0,
      longest,
      40,
      (hours) => members.reduce((all, _, b) => all + powerAt(hours, b), 0) >= kw,
    );
    for (const [b, r] of members.entries()) resourceKw[r] = kw === 0 ? 0 : powerAt(hoursLeft, b);
  }
}
