// What each row of a table stands for in the stage at hand.

import { lesser } from "./stage";
import { axes, endCost, gridKw, indexOf, MAX_AXES, MAX_POINTS, MAX_ROWS, pointsOf, rows, strideOf } from "./tables";

/** The import that the row allows, and the least that a neighbouring row allows. */
export const LEVEL_KW: usize = 0;
export const NEXT_LEVEL_KW: usize = 8;
/** A row may repeat the one that lies `BACK` bytes before it, plus `OFFSET`. */
export const OFFSET: usize = 16;
export const BACK: usize = 24;
/** The grid point that sets its level, or `NO_POINT`. Rows with the same point have the same stage cost. */
export const POINT: usize = 28;
/** Bit `d` is set where peak `d` counts the stage and can still rise. */
export const RISING: usize = 32;
const RECORD_BYTES: i32 = 40;
const RECORDS = memory.data(RECORD_BYTES * MAX_ROWS, 8);
export const NO_POINT: i32 = MAX_AXES * MAX_POINTS;

/** Bit `d` is set where peak `d` counts the stage. */
export let counted: i32 = 0;

export function recordOf(row: i32): usize {
  return RECORDS + RECORD_BYTES * row;
}

/**
 * Describes the rows of a stage that the peaks in `now` count. A peak that is not in `later` either, which holds those
 * of all stages from this one on, only adds its final cost, so its first point stands for all.
 */
export function findRows(now: i32, later: i32): void {
  counted = now;
  for (let row = 0; row < rows; row++) {
    let levelKw: f64 = Infinity;
    let nextLevelKw: f64 = Infinity;
    let offset: f64 = 0;
    let back: usize = 0;
    let point = NO_POINT;
    let rising = 0;
    for (let d = 0; d < axes; d++) {
      const index = indexOf(row, d);
      if (!((later >> d) & 1)) {
        back += <usize>index * strideOf(d);
        offset += endCost(d, index) - endCost(d, 0);
      }
      if (!((now >> d) & 1)) continue;
      if (gridKw(d, index) < levelKw) point = MAX_POINTS * d + index;
      levelKw = lesser(levelKw, gridKw(d, index));
      if (index + 1 === pointsOf(d)) continue;
      nextLevelKw = lesser(nextLevelKw, gridKw(d, index + 1));
      rising |= 1 << d;
    }
    const record = recordOf(row);
    store<f64>(record, levelKw, LEVEL_KW);
    store<f64>(record, nextLevelKw, NEXT_LEVEL_KW);
    store<f64>(record, offset, OFFSET);
    store<usize>(record, back, BACK);
    store<i32>(record, point, POINT);
    store<i32>(record, rising, RISING);
  }
}

/** The import that the first row allows, which is the least. */
export function lowestLevelKw(): f64 {
  return load<f64>(RECORDS, LEVEL_KW);
}
