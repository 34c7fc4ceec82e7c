// The staircase reduction and back substitution of `MatrixFraction`, two numbers at a time.
//
// `w` holds [B A] above [0 C], in rows of `width` numbers. The variables are the two inputs and then the states, each
// named by its column. Every variable and output gets two polynomials, one for each free variable, whose coefficients
// are interleaved from s⁰ up.

import { addScaled } from "./lanes";

/** The staircase's two chains alternate, unless the next chain's pivot is smaller than the other's by this factor. */
const PIVOT_BIAS: f64 = 1e4;
/** States coupled to the inputs more weakly than this, relative to the largest entry of B, count as uncontrollable. */
const UNREACHED: f64 = 1e-13;

let n: usize = 0;
/** The bytes in a row of `w`; a variable's polynomials take twice as many. */
let rowBytes: usize = 0;
const w: usize = 0;
let multipliers: usize = 0;
let polynomials: usize = 0;
let termCounts: usize = 0;
let solvedFor: usize = 0;

function entry(row: usize, column: usize): usize {
  return w + row * rowBytes + 8 * column;
}

function swap(a: usize, b: usize, count: usize, stride: usize): void {
  for (let at: usize = 0; at < count * stride; at += stride) {
    const value = load<f64>(a + at);
    store<f64>(a + at, load<f64>(b + at));
    store<f64>(b + at, value);
  }
}

/** Clears `column` below row `k`, by a similarity. No column before `first` is still in use. */
function eliminate(k: usize, column: usize, first: usize): void {
  const inverse = 1 / load<f64>(entry(k, column));
  const from = first & ~1;
  store<f64>(multipliers + 8 * (k + 2), 0);
  for (let i = k + 1; i < n; i++) {
    const multiplier = load<f64>(entry(i, column)) * inverse;
    store<f64>(multipliers + 8 * (i + 2), multiplier);
    if (multiplier === 0) continue;
    addScaled(entry(i, from), entry(k, from), -multiplier, rowBytes - 8 * from);
    store<f64>(entry(i, column), 0);
  }
  for (let row = w; row < w + (n + 2) * rowBytes; row += 2 * rowBytes) {
    let upper = f64x2.splat(0);
    let lower = upper;
    for (let at: usize = 8 * ((k + 3) & ~1); at < rowBytes; at += 16) {
      const weights = v128.load(multipliers + at);
      upper = f64x2.add(upper, f64x2.mul(weights, v128.load(row + at)));
      lower = f64x2.add(lower, f64x2.mul(weights, v128.load(row + rowBytes + at)));
    }
    const own = row + 8 * (k + 2);
    store<f64>(own, load<f64>(own) + f64x2.extract_lane(upper, 0) + f64x2.extract_lane(upper, 1));
    store<f64>(own + rowBytes, load<f64>(own + rowBytes) + f64x2.extract_lane(lower, 0) + f64x2.extract_lane(lower, 1));
  }
}

function polynomialsOf(variable: usize): usize {
  return polynomials + 2 * rowBytes * variable;
}

/** Adds `factor` times a row's sum over the known variables to `target`, which has `terms` coefficients so far. */
function accumulate(target: usize, row: usize, factor: f64, terms: usize): void {
  let most = terms;
  for (let j: usize = 0; j < n + 2; j++) {
    const known = <usize>load<i32>(termCounts + 4 * j);
    const weight = load<f64>(entry(row, j));
    if (known === 0 || weight === 0) continue;
    addScaled(polynomialsOf(target), polynomialsOf(j), factor * weight, 16 * known);
    most = max(most, known);
  }
  store<i32>(termCounts + 4 * target, <i32>most);
}

/**
 * Reduces a system of even `order` at the start of memory. After `w` it leaves the polynomials of each variable and of
 * the two outputs, and then the count of coefficients of each. Returns the number of controllable states.
 */
export function reduce(order: i32): i32 {
  n = <usize>order;
  rowBytes = 8 * (n + 2);
  polynomials = w + (n + 2) * rowBytes;
  termCounts = polynomialsOf(n + 4);
  multipliers = termCounts + 2 * rowBytes;
  solvedFor = multipliers + rowBytes;
  memory.fill(polynomials, 0, solvedFor - polynomials);

  // `due` ends the chain to extend next, and `other` is `lead` states longer.
  let due: usize = 0;
  let other: usize = 1;
  let lead = 0;
  let largest: f64 = 0;
  let k: usize = 0;
  for (; k < n; k++) {
    let row = k;
    let column = due;
    let best: f64 = 0;
    for (let i = k; i < n; i++) {
      const mine = abs(load<f64>(entry(i, due))) * (lead > 0 ? PIVOT_BIAS : 1);
      const theirs = abs(load<f64>(entry(i, other)));
      if (mine <= best && theirs <= best) continue;
      best = max(mine, theirs);
      column = mine < theirs ? other : due;
      row = i;
    }
    if (k === 0) largest = best;
    if (!(best > UNREACHED * largest)) break;
    swap(entry(k, 0), entry(row, 0), row === k ? 0 : n + 2, 8);
    swap(entry(0, k + 2), entry(0, row + 2), row === k ? 0 : n + 2, rowBytes);
    eliminate(k, column, min(due, other));
    store<i32>(solvedFor + 4 * k, <i32>column);
    if (column === due && lead > 0) {
      due = k + 2;
      lead--;
    } else {
      if (column === due) due = other;
      other = k + 2;
      lead++;
    }
  }

  store<f64>(polynomialsOf(due), 1);
  store<f64>(polynomialsOf(other) + 8, 1);
  store<i32>(termCounts + 4 * due, 1);
  store<i32>(termCounts + 4 * other, 1);
  for (let row = k; row-- > 0; ) {
    const target = <usize>load<i32>(solvedFor + 4 * row);
    const inverse = 1 / load<f64>(entry(row, target));
    const terms = <usize>load<i32>(termCounts + 4 * (row + 2));
    addScaled(polynomialsOf(target) + 16, polynomialsOf(row + 2), inverse, 16 * terms);
    accumulate(target, row, -inverse, terms + 1);
  }
  accumulate(n + 2, n, 1, 1);
  accumulate(n + 3, n + 1, 1, 1);
  return <i32>k;
}
