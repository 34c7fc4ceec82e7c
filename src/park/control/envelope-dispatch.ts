import { scratchZeros } from "../../numerics/scratch.js";
import { clamp } from "../../numerics/vectors.js";
import type { Envelope } from "../resources/resource.js";

// Scheduling within an envelope, without a solver. `roomKw` is what the site can spare in each step of `hours`.

function added(a: Float64Array, b: Float64Array): Float64Array {
  const total = scratchZeros(a.length);
  for (let k = 0; k < a.length; k++) total[k] = a[k] + b[k];
  return total;
}

export function sumOf(envelopes: readonly Envelope[]): Envelope {
  return envelopes.reduce((a, b) => ({
    maxKw: added(a.maxKw, b.maxKw),
    dueKwh: added(a.dueKwh, b.dueKwh),
    earliestKwh: added(a.earliestKwh, b.earliestKwh),
  }));
}

/** The least power in the first step from which the room of the later ones, plus `extraKw`, meets what is due. */
export function neededKw(
  { maxKw, dueKwh, earliestKwh }: Envelope,
  roomKw: Float64Array,
  hours: number,
  extraKw = 0,
): number {
  let kwh = 0;
  for (let k = maxKw.length - 1; k > 0; k--)
    kwh = Math.min(earliestKwh[k], Math.max(kwh, dueKwh[k])) - clamp(roomKw[k] + extraKw, 0, maxKw[k]) * hours;
  return Math.min(earliestKwh[0], Math.max(kwh, dueKwh[0])) / hours;
}

/** The same, but where the room does not suffice, every step exceeds it by the same, least amount. */
export function levelledKw(envelope: Envelope, roomKw: Float64Array, hours: number): number {
  const wantedKw = neededKw(envelope, roomKw, hours);
  if (wantedKw <= Math.max(0, roomKw[0])) return wantedKw;
  let [low, high] = [Math.max(0, roomKw[0]), wantedKw];
  for (let i = 0; i < 12; i++) {
    const kw = (low + high) / 2;
    if (neededKw(envelope, roomKw, hours, kw - roomKw[0]) > kw) low = kw;
    else high = kw;
  }
  return high;
}

/**
 * The least cost of meeting an envelope at `prices` on top of `baseKw`, where each kWh above `levelKw` costs
 * `surcharge` more. Energy that could have been drawn so far is kept as offers in order of price: what falls due takes
 * the cheapest, and what the envelope cannot hold drops the most expensive.
 */
export function leastCost(
  { maxKw, dueKwh, earliestKwh }: Envelope,
  baseKw: Float64Array,
  levelKw: number,
  prices: Float64Array,
  surcharge: number,
  hours: number,
): number {
  // The offers are the entries from `first` to `end`. Each step adds at most two.
  const [offerPrices, offerKwh] = [0, 1].map(() => new Float64Array(2 * maxKw.length));
  let first = 0;
  let end = 0;
  let cost = 0;
  let takenKwh = 0;
  let offeredKwh = 0;
  for (let k = 0; k < maxKw.length; k++) {
    const freeKw = clamp(levelKw - baseKw[k], 0, maxKw[k]);
    for (let beyond = 0; beyond < 2; beyond++) {
      const kwh = (beyond ? maxKw[k] - freeKw : freeKw) * hours;
      if (kwh <= 0) continue;
      const price = prices[k] + beyond * surcharge;
      let at = end;
      while (at > first && offerPrices[at - 1] >= price) at--;
      if (at === end || offerPrices[at] !== price) {
        for (let i = end++; i > at; i--) {
          offerPrices[i] = offerPrices[i - 1];
          offerKwh[i] = offerKwh[i - 1];
        }
        offerPrices[at] = price;
        offerKwh[at] = 0;
      }
      offerKwh[at] += kwh;
      offeredKwh += kwh;
    }
    for (let left = dueKwh[k] - takenKwh; left > 1e-9 && first < end; ) {
      const part = Math.min(left, offerKwh[first]);
      cost += part * offerPrices[first];
      left -= part;
      offeredKwh -= part;
      offerKwh[first] -= part;
      if (offerKwh[first] <= 0) first++;
    }
    takenKwh = Math.max(takenKwh, dueKwh[k]);
    for (let left = takenKwh + offeredKwh - earliestKwh[k]; left > 1e-9 && first < end; ) {
      const part = Math.min(left, offerKwh[end - 1]);
      left -= part;
      offeredKwh -= part;
      offerKwh[end - 1] -= part;
      if (offerKwh[end - 1] <= 0) end--;
    }
  }
  return cost;
}
