import { scratch } from "../../numerics/scratch.js";
import { clamp, sum } from "../../numerics/vectors.js";
import { kwAtLoading } from "../rating.js";
import type { Deferrable, Envelope } from "../resources/resource.js";
import { forecastOf } from "../resources/similar-days.js";
import type { Simulator } from "../simulator.js";
import { netLoadKw } from "../window.js";
import { levelledKw, neededKw, sumOf } from "./envelope-dispatch.js";
import { hourOfDay, type Stress } from "./stress.js";

const HORIZON_HOURS = 24;
/** Limits are held for this many times the arrivals of the busiest similar day. */
const DEMAND_MARGIN = 1.25;
/** The demand level is held for this share of the way from the expected net load to the worst. */
const LEVEL_CAUTION = 0.5;
/** While the past is short, the loads count on only this share of the limit. */
const LEARNING_SHARE = 0.6;

/** What the guard knows of the limits. */
export interface Limits {
  /** The import that the present step can bear. */
  readonly easyKw: number;
  readonly governor?: { readonly steadyLoading: number };
  readonly demand: { ceilingKw(t: number): number };
}

/**
 * Tells a controller without foresight how much each deferrable load must draw now to be served within the site's
 * limits and demand level, and how much it is cheapest to draw. Powers are positive here, and indexed by resource.
 */
export class LoadScheduler {
  readonly neededKw: Float64Array;
  private readonly loads: readonly { readonly r: number; readonly deferrable: Deferrable }[];
  private outlook?: { envelopes: Envelope[]; total: Envelope; netKw: Float64Array; roomKw: Float64Array };

  /** `stress` must be its own, since it records the load without the deferrable ones. */
  constructor(
    private readonly simulator: Simulator,
    private readonly limits: Limits,
    private readonly stress: Stress,
  ) {
    this.loads = simulator.resources.flatMap(({ deferrable }, r) => (deferrable ? { r, deferrable } : []));
    this.neededKw = new Float64Array(simulator.resources.length);
  }

  /** Takes in the present step. */
  observe(): void {
    const { easyKw, governor, demand } = this.limits;
    const { simulator, stress, loads } = this;
    const { site, rating, states, t } = simulator;
    const { data } = site;
    const hours = data.hours[t];
    stress.observe(t, Number.NaN);
    this.outlook = undefined;
    for (const { r } of loads) this.neededKw[r] = -simulator.highKw(r);
    if (loads.every(({ r }) => simulator.lowKw(r) === simulator.highKw(r))) return;

    const ahead = Math.max(...loads.map(({ r, deferrable }) => deferrable.stepsAhead(states[r], t)));
    const steps = Math.min(ahead, Math.round(HORIZON_HOURS / hours), data.steps - t);
    const outlooks = loads.map(({ r, deferrable }) => deferrable.expected(states[r], t, steps));
    const expected = (margin?: number): Envelope[] => outlooks.map((envelopeAt) => envelopeAt(margin));
    const envelopes = expected();
    const total = sumOf(envelopes);
    const netKw = forecastOf((s) => netLoadKw(data, s), site.timeline, t, steps);
    const worstKw = scratch(steps, (k) => Math.max(netKw[k], stress.netKw(hourOfDay(site, t + k))));
    const lastingLoading = governor?.steadyLoading ?? rating.peakLoading;
    const limitKw = scratch(steps, (k) =>
      k === 0 ? easyKw : kwAtLoading(site, rating, lastingLoading, stress.kvar(hourOfDay(site, t + k))),
    );
    const roomKw = scratch(steps, (k) => Math.min(limitKw[k], demand.ceilingKw(t + k)) - netKw[k]);
    // Room that is free now is used early enough for a worse day than the expected one.
    const busiest = sumOf(expected(DEMAND_MARGIN));
    const limitRoomKw = (share: number): Float64Array => scratch(steps, (k) => share * limitKw[k] - worstKw[k]);
    // What the cautious share cannot serve is spread over the steps, or it would set the month's peak at once.
    const learningKw = stress.isLearning ? levelledKw(busiest, limitRoomKw(LEARNING_SHARE), hours) : 0;
    const forLimitKw = Math.min(Math.max(neededKw(busiest, limitRoomKw(1), hours), learningKw), easyKw - netKw[0]);
    const levelRoomKw = scratch(steps, (k) => roomKw[k] - LEVEL_CAUTION * (worstKw[k] - netKw[k]));
    const forLevelKw = site.demandScale > 0 ? Math.min(neededKw(sumOf(expected(1)), levelRoomKw, hours), roomKw[0]) : 0;
    this.outlook = { envelopes, total, netKw, roomKw };
    this.share(Math.max(forLimitKw, forLevelKw, levelledKw(total, roomKw, hours)), this.neededKw);
  }

  /** The lowest steady import at which the loads can be served, less the net load: what other resources should count on. */
  get unavoidableKw(): number {
    if (this.loads.length === this.neededKw.length) return 0;
    if (!this.outlook) return sum(this.neededKw);
    const { total, netKw } = this.outlook;
    const roomKw = scratch(netKw.length, (k) => -netKw[k]);
    return levelledKw(total, roomKw, this.simulator.site.data.hours[0]);
  }

  /** What cannot wait for a cheaper step, as far as the present room allows. A surplus is used at once. */
  cheapestKw(): Float64Array {
    const drawsKw = this.neededKw.slice();
    if (!this.outlook) return drawsKw;
    const { total, netKw, roomKw } = this.outlook;
    const { site, t } = this.simulator;
    const { buyPrice, hours } = site.data;
    const cheaperKw = scratch(roomKw.length, (k) =>
      buyPrice[t + k] < buyPrice[t] ? roomKw[k] : Math.min(roomKw[k], -netKw[k]),
    );
    this.share(Math.min(roomKw[0], Math.max(-netKw[0], neededKw(total, cheaperKw, hours[t]))), drawsKw);
    return drawsKw;
  }

  /** Raises `drawsKw` to `totalKw`: first for the loads that would need it even alone, then in proportion to what each can take. */
  private share(totalKw: number, drawsKw: Float64Array): void {
    const { simulator, loads, outlook } = this;
    for (const alone of loads.length > 1 ? [true, false] : [false]) {
      const spareKw = loads.map(({ r }, i) => {
        const ownKw =
          alone && outlook ? neededKw(outlook.envelopes[i], outlook.roomKw, simulator.site.data.hours[0]) : Infinity;
        return Math.max(0, Math.min(ownKw, -simulator.lowKw(r)) - drawsKw[r]);
      });
      const part = clamp((totalKw - sum(drawsKw)) / sum(spareKw), 0, 1) || 0;
      for (const [i, { r }] of loads.entries()) drawsKw[r] += part * spareKw[i];
    }
  }
}
