// The Bellman backup of `value-function.ts`, two levels of stored energy at a time. Tables are given by their addresses.

import { addScaled, firsts, seconds } from "../../../../numerics/staircase/assembly/lanes";
import { BACK, counted, LEVEL_KW, NEXT_LEVEL_KW, NO_POINT, OFFSET, POINT, RISING, recordOf } from "./rows";
import {
  availableKw,
  backupKw,
  buildCost,
  COST_BYTES,
  changeKwh,
  END,
  FIRST_COST,
  FIRST_KWH,
  greater,
  holdableKw,
  holdingKw,
  hours,
  LENGTH,
  lesser,
  PIECE_BYTES,
  PIECES,
  powerKw,
  reserveKwh,
  SLOPE,
  spacingKwh,
  stageCost,
  TARGET,
} from "./stage";
import { axes, indexOf, LEVELS, lookUp, moveTo, positionOf, ROW_BYTES, rows, strideOf } from "./tables";

export { findRows, lowestLevelKw } from "./rows";
export { setLimits, setPool, setPrices } from "./stage";
export {
  addAxis,
  blend,
  clearAxes,
  expect,
  lookUp,
  ROW_BYTES,
  setEnd,
  setPeak,
  setPoint,
  TABLE_BYTES,
  TRANSITIONS,
} from "./tables";

/** A spike is ignored where the headroom is this many times its mean size. */
const NEGLIGIBLE_HEADROOM: f64 = 7;
/** Adding this to a small whole number leaves it in the low bits. */
const TWO_TO_52: f64 = 4503599627370496;

// By energy level: the energy, the power that it can give through the stage, the lowest import that this holds, and the
// cost of a spike if import has no headroom.
const STORED = memory.data(<i32>ROW_BYTES, 16);
const AVAILABLE = memory.data(<i32>ROW_BYTES, 16);
const HOLDABLE = memory.data(<i32>ROW_BYTES, 16);
const SPIKE_COSTS = memory.data(<i32>ROW_BYTES, 16);
// By grid point: the stage's cost, and the chance that a spike exceeds the headroom.
const STAGE_COSTS = memory.data(<i32>COST_BYTES * (NO_POINT + 1), 8);
const SPIKE_CHANCES = memory.data(8 * (NO_POINT + 1), 8);

let spikeKw: f64 = 1;
/** The level at which a spike counts if no peak of the state counts the stage. */
let spikeLevelKw: f64 = Infinity;

/** The address from which the caller may place its tables. */
export function firstFree(): usize {
  return (__heap_base + 63) & ~63;
}

/**
 * Completes the stage, after its prices and limits. A spike raises the peak by what exceeds the headroom and the power
 * that the batteries can give for an hour.
 */
export function setSpikes(meanKw: f64, costPerHour: f64, levelKw: f64): void {
  spikeKw = meanKw;
  spikeLevelKw = levelKw;
  for (let e = 0; e <= LEVELS; e++) {
    const storedKwh = <f64>e * spacingKwh;
    const atHandKw = greater(0, lesser(powerKw, storedKwh - reserveKwh));
    store<f64>(STORED + 8 * e, storedKwh);
    store<f64>(AVAILABLE + 8 * e, availableKw(storedKwh));
    store<f64>(SPIKE_COSTS + 8 * e, costPerHour * hours * Math.exp(-atHandKw / spikeKw));
  }
}

/** The value where the batteries give all that they can and the peaks still rise. */
function forced(next: usize, row: i32, e: i32, loadKw: f64, swingKw: f64): f64 {
  const levelKw = load<f64>(HOLDABLE + 8 * e);
  for (let d = 0; d < axes; d++) {
    const index = <f64>indexOf(row, d);
    moveTo(d, (counted >> d) & 1 ? greater(index, positionOf(d, levelKw)) : index);
  }
  const kw = greater(0, holdingKw(loadKw, swingKw, levelKw + backupKw));
  return stageCost(loadKw, kw, kw + backupKw) + lookUp(next, greater(0, load<f64>(STORED + 8 * e) + changeKwh(kw)));
}

/** Each piece of the stage cost is used until stored energy reaches the level at which it is worth the piece's slope. */
function trade(out: usize, next: usize, firstLevel: i32, record: usize): void {
  const end = load<usize>(record, END);
  let target: usize = 8 * (LEVELS - 1);
  for (let piece = record + PIECES; piece < end; piece += PIECE_BYTES) {
    const least = -load<f64>(piece, SLOPE) * spacingKwh;
    while (target > 0 && load<f64>(next + target) - load<f64>(next + target - 8) > least) target -= 8;
    store<f64>(piece, greater(reserveKwh, load<f64>(STORED + target)), TARGET);
  }
  const zeros = f64x2.splat(0);
  const perKwh = f64x2.splat(1 / spacingKwh);
  const lastInterval = f64x2.splat(LEVELS - 2);
  const shift = f64x2.splat(TWO_TO_52);
  for (let e: usize = 8 * (firstLevel & ~1); e < ROW_BYTES; e += 16) {
    let kwh = f64x2.add(v128.load(e, STORED), v128.load64_splat(record, FIRST_KWH));
    let cost = v128.load64_splat(record, FIRST_COST);
    for (let piece = record + PIECES; piece < end; piece += PIECE_BYTES) {
      const wanted = f64x2.pmax(f64x2.sub(v128.load64_splat(piece, TARGET), kwh), zeros);
      const used = f64x2.pmin(wanted, v128.load64_splat(piece, LENGTH));
      kwh = f64x2.add(kwh, used);
      cost = f64x2.add(cost, f64x2.mul(used, v128.load64_splat(piece, SLOPE)));
    }
    const at = f64x2.mul(f64x2.pmax(kwh, zeros), perKwh);
    const below = f64x2.pmin(f64x2.floor(at), lastInterval);
    const indices = f64x2.add(below, shift);
    const first = v128.load(next + 8 * i32x4.extract_lane(indices, 0));
    const second = v128.load(next + 8 * i32x4.extract_lane(indices, 2));
    const low = firsts(first, second);
    const rise = f64x2.mul(f64x2.sub(at, below), f64x2.sub(seconds(first, second), low));
    v128.store(out + e, f64x2.add(f64x2.add(cost, low), rise));
  }
}

function keepLesser(out: usize, other: usize): void {
  for (let e: usize = 0; e < ROW_BYTES; e += 16)
    v128.store(out + e, f64x2.pmin(v128.load(out + e), v128.load(other + e)));
}

/** Adds the expected cost of spikes, and fills in the rows that repeat others. */
function finish(out: usize, loadKw: f64): void {
  let known: u64 = 0;
  for (let row = 0, at = out; row < rows; row++, at += ROW_BYTES) {
    const record = recordOf(row);
    const back = load<usize>(record, BACK);
    if (back > 0) {
      const offset = v128.load64_splat(record, OFFSET);
      for (let e: usize = 0; e < ROW_BYTES; e += 16) v128.store(at + e, f64x2.add(v128.load(at - back + e), offset));
      continue;
    }
    const point = load<i32>(record, POINT);
    if (!((known >> point) & 1)) {
      const levelKw = point === NO_POINT ? spikeLevelKw : load<f64>(record, LEVEL_KW);
      const headroom = (levelKw + backupKw - loadKw) / spikeKw;
      store<f64>(
        SPIKE_CHANCES + 8 * point,
        headroom > NEGLIGIBLE_HEADROOM ? 0 : headroom > 0 ? Math.exp(-headroom) : 1,
      );
      known |= (<u64>1) << point;
    }
    const chance = load<f64>(SPIKE_CHANCES + 8 * point);
    if (chance > 0) addScaled(at, SPIKE_COSTS, chance, ROW_BYTES);
  }
}

/** Sets the table `out` to V_k at a node with the given load, from that node's table `next` of C_k. */
export function backUp(out: usize, next: usize, loadKw: f64, swingKw: f64): void {
  for (let e = 0; e < LEVELS; e++)
    store<f64>(HOLDABLE + 8 * e, holdableKw(loadKw, swingKw, load<f64>(AVAILABLE + 8 * e)));
  const unboundKw = loadKw + swingKw + powerKw;
  let built: u64 = 0;
  for (let row = rows - 1; row >= 0; row--) {
    const record = recordOf(row);
    if (load<usize>(record, BACK) > 0) continue;
    const isBound = load<f64>(record, LEVEL_KW) <= unboundKw;
    const levelKw = isBound ? load<f64>(record, LEVEL_KW) : Infinity;
    const at = out + <usize>row * ROW_BYTES;
    // The lowest energy levels may be too little to hold this row's peak.
    let short = 0;
    while (short < LEVELS && load<f64>(HOLDABLE + 8 * short) > levelKw) short++;
    if (short < LEVELS) {
      const point = isBound ? load<i32>(record, POINT) : NO_POINT;
      const cost = STAGE_COSTS + COST_BYTES * point;
      if (!((built >> point) & 1)) buildCost(cost, loadKw, swingKw, levelKw);
      built |= (<u64>1) << point;
      trade(at, next + <usize>row * ROW_BYTES, short, cost);
    }
    for (let e = 0; e < short; e++) {
      const isBeyond = load<f64>(HOLDABLE + 8 * e) > load<f64>(record, NEXT_LEVEL_KW);
      store<f64>(at + 8 * e, isBeyond ? Infinity : forced(next, row, e, loadKw, swingKw));
    }
    // Letting a peak rise is always an option. Higher rows are already done.
    for (let rising = isBound ? load<i32>(record, RISING) : 0; rising; rising &= rising - 1)
      keepLesser(at, at + strideOf(ctz(rising)));
  }
  finish(out, loadKw);
}
