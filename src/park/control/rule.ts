import { scratch } from "../../numerics/scratch.js";
import { clamp } from "../../numerics/vectors.js";
import { idleKwOf, meritOrder } from "../resources/kinds.js";
import type { Action, Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { dayEnd, netLoadKw, spillableKw, type Window } from "../window.js";
import { Guard } from "./guard.js";

/** The value of a kWh of surplus, which is exported at `sellPrice` or else spilled. */
export function surplusPrice({ exportLimitKw, spillCostPerKwh }: Site, sellPrice: number): number {
  return exportLimitKw > 0 ? Math.max(sellPrice, -spillCostPerKwh) : -spillCostPerKwh;
}

/** Whether `spillByPrice` may spill in step `t`. */
export function spillPays({ data, spillCostPerKwh }: Site, t: number): boolean {
  return Math.min(data.buyPrice[t], data.sellPrice[t]) < -spillCostPerKwh && spillableKw(data, t) > 0;
}

/** Whether a negative price makes it cheaper to spill all renewables in step `k` than to leave grid power at `gridKw`. */
export function importPaysMore(site: Site, window: Window, k: number, gridKw: number): boolean {
  const { spillCostPerKwh, exportLimitKw } = site;
  if (window.buyPrice[k] >= -spillCostPerKwh) return false;
  const costAt = (kw: number): number => {
    const allowedKw = Math.max(kw, -exportLimitKw);
    return allowedKw * (kw > 0 ? window.buyPrice[k] : window.sellPrice[k]) + spillCostPerKwh * (allowedKw - kw);
  };
  const spillKw = spillableKw(window, k);
  return costAt(gridKw + spillKw) + spillCostPerKwh * spillKw < costAt(gridKw);
}

/** Spills where a kWh bought or sold is worth less than the penalty on spilling it. */
export function spillByPrice({ site, t }: Simulator, action: Action): void {
  const { data, spillCostPerKwh } = site;
  action.spillKw = 0;
  if (!spillPays(site, t)) return;
  const gridKw = action.resourceKw.reduce((kw, given) => kw - given, netLoadKw(data, t));
  const surplusKw = data.sellPrice[t] < -spillCostPerKwh ? -gridKw : 0;
  const wantedKw = importPaysMore(site, data, t, gridKw) ? Infinity : surplusKw;
  action.spillKw = clamp(wantedKw, 0, spillableKw(data, t));
}

interface Ranking {
  readonly sorted: Float64Array;
  readonly ranks: readonly number[];
}

/** The prices of steps `from` to `to`, or of those among them that are `open`, ascending, and each step's place. */
function rankPrices({ buyPrice }: Window, from: number, to: number, open?: Float64Array): Ranking {
  const steps: number[] = [];
  for (let t = from; t < to; t++) if (open?.[t] !== 0) steps.push(t);
  steps.sort((a, b) => buyPrice[a] - buyPrice[b]);
  const ranks = new Array<number>(to - from).fill(0);
  for (let rank = 0; rank < steps.length; rank++) ranks[steps[rank] - from] = rank;
  return { sorted: scratch(steps.length, (rank) => buyPrice[steps[rank]]), ranks };
}

/** Each resource follows today's prices by a rule of its own, and the guard clips the peaks. It plans nothing. */
export class RuleController {
  readonly guard: Guard;
  private readonly order: readonly number[];
  private readonly idleKw: number;
  private dayStart = 0;
  private nextDay = 0;
  private rankings: Ranking[] = [];
  private lastSurplus = -Infinity;

  constructor(private readonly simulator: Simulator) {
    const { resources } = simulator;
    this.guard = new Guard(simulator);
    // Shifted load goes by the price alone, so it comes first; batteries take what is left.
    this.order = meritOrder(resources).sort(
      (a, b) => Number(resources[b].reservoir?.daily ?? 0) - Number(resources[a].reservoir?.daily ?? 0),
    );
    this.idleKw = idleKwOf(resources);
  }

  revise(): void {
    this.nextDay = 0;
  }

  private startDay(t: number): void {
    const { site, resources } = this.simulator;
    const { data } = site;
    this.dayStart = t;
    this.nextDay = dayEnd(data, t);
    const allDay = rankPrices(data, t, this.nextDay);
    this.rankings = resources.map(({ availability }) =>
      availability ? rankPrices(data, t, this.nextDay, availability) : allDay,
    );
  }

  decide(action: Action): void {
    const { simulator, guard } = this;
    const { site, resources, states, t } = simulator;
    const { data } = site;
    if (t >= this.nextDay) this.startDay(t);
    guard.observe();
    const residualKw = netLoadKw(data, t) - this.idleKw;
    if (residualKw < 0) this.lastSurplus = t;
    const signal = {
      buy: data.buyPrice[t],
      buyIn: (hours: number): number => data.buyPrice[Math.min(data.steps - 1, t + Math.floor(hours / data.hours[t]))],
      surplus: surplusPrice(site, data.sellPrice[t]),
      t,
      state: states[0],
      sorted: data.buyPrice,
      rank: 0,
      residualKw,
      hasSurplus: (t - this.lastSurplus) * data.hours[t] < 24,
    };
    const drawsKw = guard.scheduler?.cheapestKw();
    for (const r of this.order) {
      const resource = resources[r];
      signal.state = states[r];
      signal.sorted = this.rankings[r].sorted;
      signal.rank = this.rankings[r].ranks[t - this.dayStart];
      signal.residualKw += resource.idleKw;
      const askedKw = resource.followPrice?.(signal) ?? -(drawsKw?.[r] ?? 0);
      action.resourceKw[r] = clamp(askedKw, simulator.lowKw(r), simulator.highKw(r));
      signal.residualKw -= action.resourceKw[r];
    }
    spillByPrice(simulator, action);
    guard.correct(action);
  }
}
