// The factorisation and the substitutions of `SparseLu`. Arguments other than counts are byte offsets into the imported memory.

/** The sums of the lanes of `top` and of `bottom`. */
function sums(top: v128, bottom: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(top, bottom, 0, 2), v128.shuffle<f64>(top, bottom, 1, 3));
}

/** The 2 × 2 block at `block`, stored by rows, times the pair `y`. */
function times(block: usize, y: v128): v128 {
  return inline.always(sums(f64x2.mul(v128.load(block), y), f64x2.mul(v128.load(block, 16), y)));
}

/**
 * Solves L D U x = b in place. `values` holds D⁻¹, U and L; row k of U has the entries from `starts[k]`, and column k of L
 * mirrors it.
 */
export function solve(size: usize, count: usize, values: usize, starts: usize, columns: usize, x: usize): void {
  let column = columns;
  let block = values + 32 * (size + count);
  for (let k: usize = 0; k < size; k++) {
    const known = v128.load(x + 16 * k);
    for (const end = columns + 4 * load<usize>(starts + 4 * k, 4); column < end; column += 4, block += 32) {
      const target = x + 16 * load<usize>(column);
      v128.store(target, f64x2.sub(v128.load(target), inline.always(times(block, known))));
    }
    v128.store(x + 16 * k, inline.always(times(values + 32 * k, known)));
  }
  block -= 32 * count;
  for (let k = size; k-- > 0; ) {
    let top = f64x2.splat(0);
    let bottom = top;
    for (const first = columns + 4 * load<usize>(starts + 4 * k); column > first; ) {
      column -= 4;
      block -= 32;
      const known = v128.load(x + 16 * load<usize>(column));
      top = f64x2.add(top, f64x2.mul(v128.load(block), known));
      bottom = f64x2.add(bottom, f64x2.mul(v128.load(block, 16), known));
    }
    v128.store(x + 16 * k, f64x2.sub(v128.load(x + 16 * k), inline.always(sums(top, bottom))));
  }
}

/** A pivot block this small relative to the other entries of its row is perturbed. */
const SMALL_PIVOT = 1e-7;

/** The row at `a` of one block times the block whose rows are `top` and `bottom`. */
function rowTimes(a: usize, top: v128, bottom: v128): v128 {
  return f64x2.add(f64x2.mul(v128.load_splat<f64>(a), top), f64x2.mul(v128.load_splat<f64>(a, 8), bottom));
}

/** Block `c` = block `a` × block `b`. It may be either of them. */
function multiply(c: usize, a: usize, b: usize): void {
  const top = rowTimes(a, v128.load(b), v128.load(b, 16));
  v128.store(c, rowTimes(a + 16, v128.load(b), v128.load(b, 16)), 16);
  v128.store(c, top);
}

/** Block `c` −= block `a` × block `b`. */
function subtractProduct(c: usize, a: usize, b: usize): void {
  const top = v128.load(b);
  const bottom = v128.load(b, 16);
  v128.store(c, f64x2.sub(v128.load(c), rowTimes(a, top, bottom)));
  v128.store(c, f64x2.sub(v128.load(c, 16), rowTimes(a + 16, top, bottom)), 16);
}

/** Inverts the block at `pivot`, whose row has its other blocks from `first` to `end`. False if it had to be perturbed. */
function invertPivot(pivot: usize, first: usize, end: usize): bool {
  let top: f64 = 0;
  let bottom: f64 = 0;
  for (let u = first; u < end; u += 32) {
    top += abs(load<f64>(u)) + abs(load<f64>(u, 8));
    bottom += abs(load<f64>(u, 16)) + abs(load<f64>(u, 24));
  }
  let a = load<f64>(pivot);
  let d = load<f64>(pivot, 24);
  const b = load<f64>(pivot, 8);
  const c = load<f64>(pivot, 16);
  const isRegular = abs(a * d - b * c) > SMALL_PIVOT * top * (bottom > 0 ? SMALL_PIVOT * bottom : abs(c) + abs(d));
  if (!isRegular) {
    a += 10 * SMALL_PIVOT * (top > 0 ? top : 1);
    d += 10 * SMALL_PIVOT * bottom;
  }
  const scale = f64x2.splat(1 / (a * d - b * c));
  v128.store(pivot, f64x2.mul(f64x2(d, -b), scale));
  v128.store(pivot, f64x2.mul(f64x2(-c, a), scale), 16);
  return isRegular;
}

/** Subtracts from the later rows the product of a pivot's blocks of L and U, which are those from `first` to `end`. */
function subtractOuter(
  values: usize,
  upper: usize,
  lower: usize,
  starts: usize,
  columns: usize,
  first: usize,
  end: usize,
): void {
  for (let p = first; p < end; p++) {
    const i = load<usize>(columns + 4 * p);
    subtractProduct(values + 32 * i, lower + 32 * p, upper + 32 * p);
    let r = load<usize>(starts + 4 * i);
    for (let q = p + 1; q < end; q++) {
      while (load<usize>(columns + 4 * r) !== load<usize>(columns + 4 * q)) r++;
      subtractProduct(upper + 32 * r, lower + 32 * p, upper + 32 * q);
      subtractProduct(lower + 32 * r, lower + 32 * q, upper + 32 * p);
    }
  }
}

/** Eliminates the pivots from `from` up to `to`. Row k of U has the entries from `starts[k]`. False if one was perturbed. */
export function factorise(
  size: usize,
  count: usize,
  values: usize,
  starts: usize,
  columns: usize,
  from: usize,
  to: usize,
): bool {
  const upper = values + 32 * size;
  const lower = upper + 32 * count;
  let isExact = true;
  for (let k = from; k < to; k++) {
    const first = load<usize>(starts + 4 * k);
    const end = load<usize>(starts + 4 * k, 4);
    const pivot = values + 32 * k;
    if (!invertPivot(pivot, upper + 32 * first, upper + 32 * end)) isExact = false;
    for (let p = first; p < end; p++) multiply(upper + 32 * p, pivot, upper + 32 * p);
    inline.always(subtractOuter(values, upper, lower, starts, columns, first, end));
    for (let p = first; p < end; p++) multiply(lower + 32 * p, lower + 32 * p, pivot);
  }
  return isExact;
}

function negate(first: usize, end: usize): void {
  for (let at = first; at < end; at += 16) v128.store(at, f64x2.neg(v128.load(at)));
}

/** Undoes the elimination of pivot `k`. The later pivots that it bears on must have been undone. */
export function restore(size: usize, count: usize, values: usize, starts: usize, columns: usize, k: usize): void {
  const upper = values + 32 * size;
  const lower = upper + 32 * count;
  const first = load<usize>(starts + 4 * k);
  const end = load<usize>(starts + 4 * k, 4);
  const pivot = values + 32 * k;
  invertPivot(pivot, 0, 0);
  for (let p = first; p < end; p++) multiply(lower + 32 * p, lower + 32 * p, pivot);
  negate(lower + 32 * first, lower + 32 * end);
  subtractOuter(values, upper, lower, starts, columns, first, end);
  negate(lower + 32 * first, lower + 32 * end);
  for (let p = first; p < end; p++) multiply(upper + 32 * p, pivot, upper + 32 * p);
}
