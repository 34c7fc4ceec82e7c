import { clamp } from "../../numerics/vectors.js";
import { exportKwAtLoading, kwAtLoading, loadingAt } from "../rating.js";
import { meritOrder } from "../resources/kinds.js";
import type { Action, Simulator } from "../simulator.js";
import { netLoadKw, spillableKw } from "../window.js";
import { DemandWatch, type PeakLevels } from "./demand-watch.js";
import { HeatGovernor } from "./heat-governor.js";
import { LoadScheduler } from "./load-scheduler.js";
import { type Range, Ranges } from "./ranges.js";
import { Reserve } from "./reserve.js";
import { type Caution, hourOfDay, Stress } from "./stress.js";

/** One broken limit rules a size out, so records are kept for about a year and trusted with a margin. */
const FOR_LIMITS: Caution = { margin: 1.25, forgetting: 0.002 };
/** A missed peak only costs money, and the level aimed at follows the season. */
const FOR_DEMAND: Caution = { margin: 1, forgetting: 0.03 };
/** While the past is short, reservoirs prepare for a cap this much lower than the real one. */
const LEARNING_CAP = 0.6;
const HOURS = [...Array(24).keys()];

/**
 * Stands between a controller without foresight and the site. It learns from each step what the worst day may hold,
 * keeps a reserve for that, and corrects each action so that a limit holds whenever the resources can hold it.
 * Call `observe` and then `correct` once in every step.
 */
export class Guard {
  readonly stress: Stress;
  /** The reserve that holds the transformer's limits. */
  readonly limitReserve: Reserve;
  /** The reserve that holds the month's peak, when there is a demand charge. */
  readonly demandReserve?: Reserve;
  readonly demand: DemandWatch;
  readonly governor?: HeatGovernor;
  /** Present when there are deferrable loads. */
  readonly scheduler?: LoadScheduler;
  /** The import above which this step is expected to raise a demand charge; infinite where none applies. */
  demandLevelKw = Infinity;
  /** The import above which this step strains the transformer, and above which it breaks a limit. */
  easyKw = 0;
  mostKw = 0;

  private readonly order: readonly number[];
  /** The order once a limit is at stake: deferrable loads come last, since shedding them leaves demand unserved. */
  private readonly lastResort: readonly number[];
  private readonly backingDown: readonly number[];
  private readonly asked: Float64Array;
  private readonly ranges: Ranges;
  private netKw = Number.NaN;
  private hour = -1;
  private revision = -1;
  /** Whether the worst day on record, with its margin, would pass a limit unflexed. */
  private isLimitAtRisk = false;

  /** A controller that plans the billed peaks itself gives their `levels`, and no reserve is kept for them. */
  constructor(
    private readonly simulator: Simulator,
    levels?: PeakLevels,
  ) {
    const { site, rating, resources } = simulator;
    this.demand = new DemandWatch(simulator, levels);
    this.stress = new Stress(site, FOR_LIMITS);
    this.limitReserve = new Reserve(resources, this.stress, site.data.hours[0]);
    if (site.demandScale > 0 && !levels)
      this.demandReserve = new Reserve(resources, new Stress(site, FOR_DEMAND), site.data.hours[0]);
    if (rating.thermal) this.governor = new HeatGovernor(simulator, rating.thermal);
    this.order = meritOrder(resources);
    this.lastResort = this.order.toSorted(
      (a, b) => Number(!resources[b].deferrable) - Number(!resources[a].deferrable),
    );
    const lasting = this.order.filter((r) => !resources[r].reservoir);
    this.backingDown = [...lasting.toReversed(), ...this.order.slice(lasting.length)];
    this.asked = new Float64Array(resources.length);
    if (resources.some(({ deferrable }) => deferrable))
      this.scheduler = new LoadScheduler(simulator, this, new Stress(site, FOR_LIMITS));
    this.ranges = new Ranges(simulator, this.limitReserve, this.demandReserve, this.scheduler?.neededKw);
  }

  /** Takes in the present step's load, renewables and ambient. */
  observe(): void {
    const { site, rating, t } = this.simulator;
    const { data } = site;
    const { stress, governor } = this;
    const lastNetKw = this.netKw;
    const deferredKw = this.scheduler?.unavoidableKw;
    stress.observe(t, lastNetKw, deferredKw);
    this.netKw = netLoadKw(data, t);
    if (site.demandScale > 0) {
      this.demandReserve?.stress.observe(t, lastNetKw, deferredKw);
      this.demand.observe();
      this.demandLevelKw = this.demand.ceilingKw(t);
    }
    governor?.observe();
    const hour = hourOfDay(site, t);
    if (hour !== this.hour && stress.revision !== this.revision) this.prepare();
    this.hour = hour;
    this.mostKw = kwAtLoading(site, rating, governor?.mostLoading ?? rating.peakLoading, data.kvar[t]);
    this.easyKw = governor ? kwAtLoading(site, rating, governor.easyLoading, data.kvar[t]) : this.mostKw;
    this.scheduler?.observe();
  }

  /** Works out the reserves and the temperature to aim at from the latest records. */
  private prepare(): void {
    const { site, rating, resources } = this.simulator;
    const { stress, governor } = this;
    this.revision = stress.revision;
    let unavoidable = 0;
    for (let hour = 0; governor && hour < 24; hour++) {
      const netKw = stress.netKw(hour, 1);
      const leftKw = resources.reduce((kw, { mostKw }) => kw - mostKw(netKw), netKw);
      unavoidable = Math.max(unavoidable, loadingAt(site, rating, Math.max(0, leftKw), stress.kvar(hour)));
    }
    governor?.aim(Math.min(unavoidable, rating.peakLoading));
    // A cool transformer bears its peak loading for a step, but not for as long as a battery lasts.
    const lasting = Math.min(1, (governor?.steadyLoading ?? Infinity) / rating.peakLoading);
    const capKw = (hour: number): number => kwAtLoading(site, rating, rating.peakLoading, stress.kvar(hour));
    this.limitReserve.update(capKw, (stress.isLearning ? LEARNING_CAP : 1) * lasting);
    this.isLimitAtRisk = HOURS.some((hour) => stress.netKw(hour) > lasting * capKw(hour));
    const ceilingsKw = this.demandReserve && this.demand.ceilingsByHour();
    if (ceilingsKw) this.demandReserve?.update((hour) => ceilingsKw[hour], 1);
  }

  /** Whether the reserves fix every resource's power in this step, whatever a controller asks for. */
  leavesNoChoice(): boolean {
    if (!this.isLimitAtRisk) return false;
    this.ranges.update();
    const { low, high } = this.ranges.safe;
    return low.every((kw, r) => kw === high[r]);
  }

  /** A power at which resource `r` can run: one between off and its minimum goes to whichever of them `range` allows, else the preferred. */
  private runnable(r: number, kw: number, range: Range, prefersOff: boolean): number {
    const { switching } = this.simulator.resources[r];
    if (!switching || kw === 0) return kw;
    const { equipment } = this.ranges;
    const leastKw = this.simulator.leastRunningKw(r);
    if (kw >= leastKw) return kw;
    const staysOff = range.low[r] === 0 && (prefersOff || range.high[r] < leastKw);
    return staysOff || equipment.high[r] === 0 ? 0 : leastKw;
  }

  /** Moves resources within `range`, in merit order, to lower grid power by `kw` (or raise it, if negative). Returns what they gave. */
  private move(action: Action, range: Range, kw: number): number {
    let leftKw = kw;
    for (let i = 0; i < this.order.length && leftKw * kw > 0; i++) {
      // Backing down starts with the dearest lasting resource and ends with charging.
      const r = kw > 0 ? (range === this.ranges.equipment ? this.lastResort : this.order)[i] : this.backingDown[i];
      const now = action.resourceKw[r];
      const wanted =
        kw > 0 ? clamp(now + leftKw, now, range.high[r]) : Math.min(now, Math.max(now + leftKw, range.low[r]));
      // A unit switches off past what was asked only when a limit is at stake.
      action.resourceKw[r] = this.runnable(r, wanted, range, kw < 0 && range === this.ranges.equipment);
      leftKw -= action.resourceKw[r] - now;
    }
    return kw - leftKw;
  }

  /** Lowers grid power from `gridKw` towards `targetKw`, first by spilling less. Returns the new grid power. */
  private lower(action: Action, range: Range, gridKw: number, targetKw: number): number {
    if (gridKw <= targetKw) return gridKw;
    const unspilledKw = Math.min(action.spillKw, gridKw - targetKw);
    action.spillKw -= unspilledKw;
    return gridKw - unspilledKw - this.move(action, range, gridKw - unspilledKw - targetKw);
  }

  /** Takes back charging that would set a new billed peak, unless a limit needs the energy. Returns the new grid power. */
  private limitCharging({ resourceKw }: Action, gridKw: number): number {
    const { resources, t } = this.simulator;
    const ceilingKw = this.demand.chargingCeilingKw(t);
    let limitedKw = gridKw;
    for (let r = 0; r < resources.length && limitedKw > ceilingKw; r++) {
      if (!resources[r].storage) continue;
      const mostKw = this.isLimitAtRisk ? Math.min(0, this.ranges.safe.high[r]) : 0;
      const kw = clamp(resourceKw[r] + limitedKw - ceilingKw, resourceKw[r], mostKw);
      limitedKw -= kw - resourceKw[r];
      resourceKw[r] = kw;
    }
    return limitedKw;
  }

  /**
   * Changes `action` as little as it takes to keep the equipment's limits, the reserves, the transformer's limits and
   * the export limit. Grid power is also brought between `floorKw` and `ceilingKw` where no reserve stands against it.
   * Returns by how many kW the resources had to move beyond being cut to their own ranges.
   */
  correct(action: Action, ceilingKw = this.demandLevelKw, floorKw = -Infinity): number {
    const { site, rating, resources, t } = this.simulator;
    const { asked, ranges, governor } = this;
    const { equipment, safe, thrifty } = ranges;
    const { resourceKw } = action;
    const spillable = spillableKw(site.data, t);
    ranges.update();
    action.spillKw = clamp(action.spillKw, 0, spillable);
    let gridKw = this.netKw + action.spillKw;
    for (let r = 0; r < resourceKw.length; r++) {
      asked[r] = clamp(resourceKw[r], equipment.low[r], equipment.high[r]);
      const kw = clamp(resourceKw[r], thrifty.low[r], thrifty.high[r]);
      resourceKw[r] = this.runnable(r, kw, thrifty, kw < (resources[r].switching?.minKw ?? 0) / 2);
      gridKw -= resourceKw[r];
    }

    if (site.demandScale > 0) gridKw = this.limitCharging(action, gridKw);
    gridKw = this.lower(action, safe, gridKw, Math.min(ceilingKw, this.easyKw));
    gridKw = this.lower(action, equipment, gridKw, this.mostKw);

    const leastKw = -exportKwAtLoading(site, rating, governor?.mostLoading ?? rating.peakLoading, site.data.kvar[t]);
    const easyLeastKw = governor ? -exportKwAtLoading(site, rating, governor.easyLoading, site.data.kvar[t]) : leastKw;
    const softLeastKw = Math.max(easyLeastKw, floorKw);
    if (gridKw < softLeastKw) gridKw -= this.move(action, safe, gridKw - softLeastKw);
    const spilledKw = clamp(Math.max(leastKw, easyLeastKw) - gridKw, 0, spillable - action.spillKw);
    action.spillKw += spilledKw;
    gridKw += spilledKw;
    if (gridKw < leastKw) this.move(action, equipment, gridKw - leastKw);

    let correctedKw = 0;
    for (let r = 0; r < resourceKw.length; r++) correctedKw += Math.abs(resourceKw[r] - asked[r]);
    return correctedKw;
  }
}
