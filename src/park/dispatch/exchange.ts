import type { ComplementaryPair } from "../../numerics/complementarity.js";
import type { Block, LinearProgram, Term } from "../../numerics/linear-program.js";
import { scratchZeros } from "../../numerics/scratch.js";
import { clamp } from "../../numerics/vectors.js";
import { exportKwAtLoading, kwAtLoading, type Rating } from "../rating.js";
import type { Resource } from "../resources/resource.js";
import type { Site } from "../site.js";
import { netLoadKw, spillableKw, type Window } from "../window.js";

/** A stretch of the power through the transformer, from `fromKw` to `toKw` in one direction, as one variable a step. */
export interface Segment {
  readonly block: Block;
  /** 1 for import, −1 for export. */
  readonly sign: 1 | -1;
  readonly fromKw: Float64Array;
  readonly toKw: Float64Array;
}

/** grid = base + Σ import segments − Σ export segments. */
export interface Exchange {
  /** The power nearest to zero that the site can reach in each step. */
  readonly baseKw: Float64Array;
  readonly segments: readonly Segment[];
  readonly power: readonly Term[];
  readonly exclusive: ComplementaryPair;
}

export interface ExchangeOptions {
  /** Into how many straight pieces the losses of import are cut. Export gets half as many. */
  readonly pieces: number;
  /** Import above this strains the transformer: it is allowed, but avoided at any ordinary cost. */
  readonly easyKw?: Float64Array;
  /** Where import must pass its limit, it passes this only at a far higher penalty. */
  readonly unavoidableKw?: number;
}

/** What each kWh past a limit costs, in multiples of the site's dearest kWh. The simulator never charges these. */
export const PENALTY = { strain: 2, demandReserve: 0.2, limitReserve: 30, unserved: 1000, overload: 3000 } as const;

/** A kWh past a limit must also outweigh the demand charge that it might save. */
export function penaltyScale(site: Pick<Site, "priceScale" | "demandScale">): number {
  return site.priceScale + site.demandScale / 10;
}

/** The range of grid power in each step, from every resource at its most to every one at its least. */
export function reachOf(resources: readonly Resource[], window: Window): { lowKw: Float64Array; highKw: Float64Array } {
  const { steps, loadKw } = window;
  const lowKw = scratchZeros(steps);
  const highKw = scratchZeros(steps);
  for (let t = 0; t < steps; t++) lowKw[t] = highKw[t] = netLoadKw(window, t);
  for (const { reservoir, leastKw, mostKw } of resources) {
    for (let t = 0; t < steps; t++) {
      lowKw[t] -= reservoir ? -leastKw : mostKw(loadKw[t]);
      highKw[t] -= leastKw;
    }
  }
  return { lowKw, highKw };
}

/** The power through the transformer in one direction: where it can start and end in each step, and where its limit lies. */
interface Direction {
  readonly sign: 1 | -1;
  readonly startKw: Float64Array;
  readonly allowedKw: Float64Array;
  readonly endKw: Float64Array;
}

function directionsOf(
  site: Site,
  rating: Rating,
  window: Window,
  { lowKw, highKw }: ReturnType<typeof reachOf>,
): { baseKw: Float64Array; importing: Direction; exporting: Direction } {
  const { steps, kvar } = window;
  const direction = (sign: 1 | -1): Direction => ({
    sign,
    startKw: scratchZeros(steps),
    allowedKw: scratchZeros(steps),
    endKw: scratchZeros(steps),
  });
  const [baseKw, importing, exporting] = [scratchZeros(steps), direction(1), direction(-1)];
  for (let t = 0; t < steps; t++) {
    const spilledKw = highKw[t] + spillableKw(window, t);
    baseKw[t] = clamp(0, lowKw[t], spilledKw);
    setStep(importing, t, baseKw[t], kwAtLoading(site, rating, rating.peakLoading, kvar[t]), spilledKw);
    setStep(exporting, t, -baseKw[t], exportKwAtLoading(site, rating, rating.peakLoading, kvar[t]), -lowKw[t]);
  }
  return { baseKw, importing, exporting };
}

function setStep({ startKw, allowedKw, endKw }: Direction, t: number, from: number, limit: number, to: number): void {
  startKw[t] = Math.max(0, from);
  endKw[t] = Math.max(startKw[t], to);
  allowedKw[t] = clamp(limit, startKw[t], endKw[t]);
}

function clamped(kw: Float64Array, lowKw: Float64Array, highKw: Float64Array): Float64Array {
  const within = scratchZeros(kw.length);
  for (let t = 0; t < kw.length; t++) within[t] = clamp(kw[t], lowKw[t], highKw[t]);
  return within;
}

/** The end of the `piece`th of `count` equal pieces. */
function pieceEnd(fromKw: Float64Array, toKw: Float64Array, piece: number, count: number): Float64Array {
  const kw = scratchZeros(fromKw.length);
  for (let t = 0; t < kw.length; t++) kw[t] = fromKw[t] + ((toKw[t] - fromKw[t]) * piece) / count;
  return kw;
}

/** Adds the variables from `fromKw` to `toKw`, priced by the tariff, the chord of the load loss and `penalty`. */
function addSegment(
  lp: LinearProgram,
  { steps, hours, buyPrice, sellPrice }: Window,
  lossPerKw2: number,
  { sign, startKw, allowedKw }: Direction,
  { fromKw, toKw, penalty }: Pick<Segment, "fromKw" | "toKw"> & { penalty: number },
): Segment {
  const block = lp.addVariables(steps);
  const { cost, upper } = lp;
  for (let t = 0; t < steps; t++) {
    // At a negative price the parabola opens downwards, and only the chord over the whole range is convex.
    const chord = buyPrice[t] < 0 ? startKw[t] + allowedKw[t] : fromKw[t] + toKw[t];
    const price = sign > 0 ? buyPrice[t] : -sellPrice[t];
    cost[block.first + t] = hours[t] * (price + buyPrice[t] * lossPerKw2 * chord + penalty);
    upper[block.first + t] = toKw[t] - fromKw[t];
  }
  return { block, sign, fromKw, toKw };
}

/**
 * Power through the transformer, priced by the tariff and by its load loss, buy price × loss × loading².
 * The parabola becomes chords over the range that each step can reach, so that few pieces fit it closely. A last
 * piece in each direction lies past the limit at a penalty: the problem always has a solution, which shows by how
 * much a size fails.
 */
export function addGridExchange(
  lp: LinearProgram,
  site: Site,
  rating: Rating,
  resources: readonly Resource[],
  window: Window,
  { pieces, easyKw, unavoidableKw }: ExchangeOptions,
): Exchange {
  const reach = reachOf(resources, window);
  const { baseKw, importing, exporting } = directionsOf(site, rating, window, reach);
  const lossPerKw2 = rating.loadLossKw / (site.kwPerKva * rating.kva) ** 2;
  const segments: Segment[] = [];

  for (const direction of [importing, exporting]) {
    const { sign, startKw, allowedKw, endKw } = direction;
    let fromKw = startKw;
    const extendTo = (toKw: Float64Array, penalty = 0): void => {
      segments.push(addSegment(lp, window, lossPerKw2, direction, { fromKw, toKw, penalty }));
      fromKw = toKw;
    };
    const isStrained = sign > 0 && easyKw !== undefined;
    const freeKw = isStrained ? clamped(easyKw, startKw, allowedKw) : allowedKw;
    // Spilling while importing is rare unless the price is negative, so otherwise the last piece alone covers it.
    const usualKw = sign > 0 ? clamped(reach.highKw, startKw, freeKw) : freeKw;
    for (let t = 0; t < window.steps; t++) if (window.buyPrice[t] < 0) usualKw[t] = freeKw[t];
    const count = sign > 0 ? pieces : Math.ceil(pieces / 2);
    for (let i = 1; i < count; i++) extendTo(pieceEnd(startKw, usualKw, i, count));
    extendTo(freeKw);
    if (isStrained) extendTo(allowedKw, PENALTY.strain * site.priceScale);
    const overload = PENALTY.overload * penaltyScale(site);
    const isTiered = sign > 0 && unavoidableKw !== undefined;
    if (isTiered) extendTo(clamped(scratchZeros(window.steps).fill(unavoidableKw), allowedKw, endKw), overload);
    extendTo(endKw, isTiered ? 10 * overload : overload);
  }

  const side = (direction: number): Block[] =>
    segments.filter(({ sign }) => sign === direction).map(({ block }) => block);
  return {
    baseKw,
    segments,
    power: segments.map(({ block, sign }) => ({ block, factor: sign })),
    exclusive: { either: side(1), or: side(-1), penalty: PENALTY.limitReserve * site.priceScale },
  };
}
