// A table has a row for each combination of peaks, and a row has a value for each level of stored energy. The index on
// the first peak's axis runs fastest.

import { spacingKwh } from "./stage";

export const LEVELS: i32 = 11;
/** A row is padded to whole vectors. */
export const ROW_BYTES: usize = 96;
export const MAX_ROWS: i32 = 256;
export const MAX_AXES: i32 = 4;
export const MAX_POINTS: i32 = 12;
/** The room for the largest table. One more row keeps adjoining tables out of the same cache sets. */
export const TABLE_BYTES: usize = <usize>(MAX_ROWS + 1) * ROW_BYTES;
const NODES: usize = 8;

const GRIDS = memory.data(8 * MAX_AXES * MAX_POINTS, 8);
const COSTS = memory.data(8 * MAX_AXES * MAX_POINTS, 8);
/** For each axis: its number of points, the bytes between two of them in a table, and where `lookUp` reads on it. */
const COUNTS = memory.data(4 * MAX_AXES, 4);
const STRIDES = memory.data(4 * MAX_AXES, 4);
const POSITIONS = memory.data(8 * MAX_AXES, 8);
/** For each row and axis, the index on that axis. */
const INDICES = memory.data(MAX_ROWS * MAX_AXES);
/** The matrix that `expect` applies, by rows. */
export const TRANSITIONS = memory.data(8 * 8 * 8, 8);

export let axes: i32 = 0;
export let rows: i32 = 1;

export function clearAxes(): void {
  axes = 0;
  rows = 1;
}

export function addAxis(points: i32): void {
  if (axes === MAX_AXES || points > MAX_POINTS || rows * points > MAX_ROWS) unreachable();
  store<i32>(COUNTS + 4 * axes, points);
  store<usize>(STRIDES + 4 * axes, <usize>rows * ROW_BYTES);
  for (let row = 0; row < rows * points; row++) {
    store<u32>(INDICES + MAX_AXES * row, load<u32>(INDICES + MAX_AXES * (row % rows)));
    store<u8>(INDICES + MAX_AXES * row + axes, row / rows);
  }
  rows *= points;
  axes++;
}

/** Sets point `i` of axis `d`: a peak, and the cost of ending the horizon there. */
export function setPoint(d: i32, i: i32, kw: f64, cost: f64): void {
  store<f64>(GRIDS + 8 * (MAX_POINTS * d + i), kw);
  store<f64>(COSTS + 8 * (MAX_POINTS * d + i), cost);
}

export function gridKw(d: i32, i: i32): f64 {
  return load<f64>(GRIDS + 8 * (MAX_POINTS * d + i));
}

export function endCost(d: i32, i: i32): f64 {
  return load<f64>(COSTS + 8 * (MAX_POINTS * d + i));
}

export function pointsOf(d: i32): i32 {
  return load<i32>(COUNTS + 4 * d);
}

export function strideOf(d: i32): usize {
  return load<usize>(STRIDES + 4 * d);
}

export function indexOf(row: i32, d: i32): i32 {
  return load<u8>(INDICES + MAX_AXES * row + d);
}

export function moveTo(d: i32, position: f64): void {
  store<f64>(POSITIONS + 8 * d, position);
}

/** The fractional index of `kw` on axis `d`, limited to its ends. */
export function positionOf(d: i32, kw: f64): f64 {
  const last = pointsOf(d) - 1;
  if (kw <= gridKw(d, 0)) return 0;
  let i = 0;
  while (i < last && kw >= gridKw(d, i + 1)) i++;
  return i === last ? <f64>i : <f64>i + (kw - gridKw(d, i)) / (gridKw(d, i + 1) - gridKw(d, i));
}

export function setPeak(d: i32, kw: f64): void {
  moveTo(d, positionOf(d, kw));
}

/** Interpolates on the axes from `first` on, and `share` of the way from the level at `address` to the next. */
function interpolate(address: usize, share: f64, first: i32): f64 {
  let at = address;
  for (let d = first; d < axes; d++) {
    const position = load<f64>(POSITIONS + 8 * d);
    const index = <i32>position;
    at += <usize>index * strideOf(d);
    if (position === <f64>index) continue;
    const value = interpolate(at, share, d + 1);
    return value + (position - <f64>index) * (interpolate(at + strideOf(d), share, d + 1) - value);
  }
  return load<f64>(at) + share * (load<f64>(at, 8) - load<f64>(at));
}

/** Multilinear interpolation in a table, at the positions that were last set. */
export function lookUp(table: usize, storedKwh: f64): f64 {
  const at = storedKwh / spacingKwh;
  const e = max(0, min(LEVELS - 2, <i32>at));
  return interpolate(table + 8 * e, at - <f64>e, 0);
}

/** The table at the horizon's end, where a kWh that is left is worth `pricePerKwh`. */
export function setEnd(table: usize, pricePerKwh: f64): void {
  for (let row = 0; row < rows; row++) {
    let cost: f64 = 0;
    for (let d = 0; d < axes; d++) cost += endCost(d, indexOf(row, d));
    for (let e = 0; e <= LEVELS; e++)
      store<f64>(table + <usize>row * ROW_BYTES + 8 * e, cost - pricePerKwh * <f64>e * spacingKwh);
  }
}

/** Sets the table `out` to a weighted sum of two, or adds that sum to it. */
export function blend(out: usize, adds: bool, a: usize, weightA: f64, b: usize, weightB: f64): void {
  for (let at: usize = 0, bytes = <usize>rows * ROW_BYTES; at < bytes; at += 16) {
    const first = f64x2.mul(f64x2.splat(weightA), v128.load(a + at));
    const sum = f64x2.add(first, f64x2.mul(f64x2.splat(weightB), v128.load(b + at)));
    v128.store(out + at, adds ? f64x2.add(v128.load(out + at), sum) : sum);
  }
}

/**
 * Sets `count` adjoining tables at `out` to expectations under `TRANSITIONS`. The tables of the nodes start at `from`
 * and lie `TABLE_BYTES` apart.
 */
export function expect(out: usize, count: usize, from: usize): void {
  const bytes = <usize>rows * ROW_BYTES;
  for (let node: usize = 0; node < count; node++) {
    const p = TRANSITIONS + 8 * NODES * node;
    const p0 = v128.load64_splat(p);
    const p1 = v128.load64_splat(p, 8);
    const p2 = v128.load64_splat(p, 16);
    const p3 = v128.load64_splat(p, 24);
    const p4 = v128.load64_splat(p, 32);
    const p5 = v128.load64_splat(p, 40);
    const p6 = v128.load64_splat(p, 48);
    const p7 = v128.load64_splat(p, 56);
    for (let at = from, to = out + node * bytes; at < from + bytes; at += 16, to += 16) {
      let sum = f64x2.mul(p0, v128.load(at));
      sum = f64x2.add(sum, f64x2.mul(p1, v128.load(at, TABLE_BYTES)));
      sum = f64x2.add(sum, f64x2.mul(p2, v128.load(at, 2 * TABLE_BYTES)));
      sum = f64x2.add(sum, f64x2.mul(p3, v128.load(at, 3 * TABLE_BYTES)));
      sum = f64x2.add(sum, f64x2.mul(p4, v128.load(at, 4 * TABLE_BYTES)));
      sum = f64x2.add(sum, f64x2.mul(p5, v128.load(at, 5 * TABLE_BYTES)));
      sum = f64x2.add(sum, f64x2.mul(p6, v128.load(at, 6 * TABLE_BYTES)));
      v128.store(to, f64x2.add(sum, f64x2.mul(p7, v128.load(at, 7 * TABLE_BYTES))));
    }
  }
}
