import { firsts, norms, productIm, productRe, seconds } from "../../../numerics/staircase/assembly/lanes";

/**
 * Compares `count` pairs of complex factors at `from` with those at `to`. A factor is fast unless it changes by less than
 * `slow` times its size. Factors are named by where they begin, counted in numbers.
 *
 * The first two numbers of memory get the angle through which the fast factors turn, and the ratio of their squared
 * sizes. Returns the count of factors that cross the negative real axis, and lists them at `from`, as their complement if
 * they cross it anticlockwise.
 */
export function compare(from: usize, to: usize, count: usize, slow: f64): i32 {
  const limit = f64x2.splat(slow * slow * slow * slow);
  const zero = f64x2.splat(0);
  let turn: f64 = 0;
  let growth: f64 = 1;
  let crossings = 0;
  for (let at: usize = 0; at < 32 * count; at += 32) {
    const pRe = firsts(v128.load(from + at), v128.load(from + at, 16));
    const pIm = seconds(v128.load(from + at), v128.load(from + at, 16));
    const qRe = firsts(v128.load(to + at), v128.load(to + at, 16));
    const qIm = seconds(v128.load(to + at), v128.load(to + at, 16));
    const before = norms(pRe, pIm);
    const after = norms(qRe, qIm);
    const change = norms(f64x2.sub(qRe, pRe), f64x2.sub(qIm, pIm));
    const isSlow = f64x2.lt(f64x2.mul(change, change), f64x2.mul(limit, f64x2.mul(before, after)));
    const wasBelow = f64x2.lt(pIm, zero);
    const changesSide = v128.xor(wasBelow, f64x2.lt(qIm, zero));
    if (i64x2.all_true(v128.andnot(isSlow, changesSide))) continue;
    v128.store(0, productRe(pRe, f64x2.neg(pIm), qRe, qIm));
    v128.store(16, productIm(pRe, f64x2.neg(pIm), qRe, qIm));
    v128.store(32, f64x2.div(after, before));
    for (let lane = 0; lane < 2; lane++) {
      const factor = <i32>(at >> 3) + 2 * lane;
      const im = load<f64>(8 * lane, 16);
      if (!has(isSlow, lane)) {
        turn += Math.atan2(im, load<f64>(8 * lane));
        growth *= load<f64>(8 * lane, 32);
      }
      if (has(changesSide, lane) && im < 0 === has(wasBelow, lane)) {
        store<i32>(from + 4 * crossings++, im < 0 ? factor : ~factor);
      }
    }
  }
  store<f64>(0, turn);
  store<f64>(8, growth);
  return crossings;
}

function has(mask: v128, lane: i32): bool {
  return ((i64x2.bitmask(mask) >> lane) & 1) === 1;
}
