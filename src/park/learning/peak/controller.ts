import { wallClock } from "../../../core/timeline.js";
import { Mlp } from "../../../learn/mlp.js";
import { clamp } from "../../../numerics/vectors.js";
import type { PeakLevels } from "../../control/demand-watch.js";
import { Guard } from "../../control/guard.js";
import { spillByPrice } from "../../control/rule.js";
import { BatteryPool } from "../../control/stochastic/battery-pool.js";
import { hourOfDay } from "../../control/stress.js";
import type { Action, Simulator } from "../../simulator.js";
import type { Site } from "../../site.js";
import { netLoadKw } from "../../window.js";
import type { Dispatcher } from "../policy.js";
import { encode, type OwnState, PeakObserver } from "./observation.js";
import { type PeakPolicy, Setpoints } from "./setpoints.js";

/** The network decides on the hour, and whenever the price or the demand charges that apply change. */
export function isDecisionStep(site: Site, t: number): boolean {
  const { buyPrice, demandMask } = site.data;
  const isNewHour = t === 0 || hourOfDay(site, t) !== hourOfDay(site, t - 1);
  return isNewHour || buyPrice[t] !== buyPrice[t - 1] || demandMask[t] !== demandMask[t - 1];
}

function monthLeft(localMinute: number): number {
  const date = wallClock(localMinute);
  const [start, end] = [0, 1].map((months) => Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + months));
  return (end - date.getTime()) / (end - start);
}

/** Dispatches a site's batteries by a peak policy. */
export class PeakDispatcher implements Dispatcher, PeakLevels {
  /** The policy holds its targets itself, and lets one go when it rations the battery. */
  readonly ceilingKw = Infinity;
  readonly guard: Guard;
  private readonly pool: BatteryPool;
  private readonly observer: PeakObserver;
  private readonly network: Mlp;
  private readonly setpoints: Setpoints;
  private readonly observation: Float32Array;
  private readonly own: OwnState;

  constructor(
    private readonly simulator: Simulator,
    private readonly policy: PeakPolicy,
  ) {
    const { site } = simulator;
    this.guard = new Guard(simulator, this);
    this.pool = new BatteryPool(simulator);
    this.observer = new PeakObserver(site, this.pool, policy.initialKw);
    this.network = new Mlp(policy.actor);
    this.setpoints = new Setpoints(site, this.pool, policy.actions);
    this.observation = new Float32Array(policy.states.length);
    this.own = { stateOfCharge: 0, periodLeft: 1, billedKw: new Float64Array(policy.initialKw.length) };
  }

  levelKw(charge: number): number {
    return Math.max(this.setpoints.targetsKw[charge], this.own.billedKw[charge]);
  }

  revise(): void {
    this.observer.prices.update();
  }

  propose(action: Action): void {
    const { simulator, pool, observer, network, setpoints, observation, own } = this;
    const { site, t } = simulator;
    const { data } = site;
    const netKw = netLoadKw(data, t);
    const { storedKwh } = pool;
    const { demand } = this.guard;
    if (t === 0 || data.hoursLeftInDay[t - 1] === 0) demand.readRatchets();
    for (let c = 0; c < own.billedKw.length; c++) own.billedKw[c] = demand.billedKw(c);
    observer.history.observe(t, netKw);
    if (isDecisionStep(site, t)) {
      own.stateOfCharge = storedKwh / pool.capacityKwh;
      own.periodLeft = monthLeft(site.timeline.localMinutes[t]);
      observer.read(t, netKw, observation);
      encode(this.policy.states, observation, 0, own, network.input.values, 0);
      network.forward(1);
      setpoints.set(network.output.values, 0, observation, 0);
    }
    pool.share(clamp(setpoints.powerKw(t, netKw, storedKwh, own.billedKw), pool.lowKw, pool.highKw), action);
    spillByPrice(simulator, action);
    this.guard.observe();
  }
}
