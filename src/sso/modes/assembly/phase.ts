import { firsts, norms, productIm, productRe, seconds } from "../../../numerics/staircase/assembly/lanes";

function anglesOf(re: v128, im: v128): f64 {
  const first = Math.atan2(f64x2.extract_lane(im, 0), f64x2.extract_lane(re, 0));
  return first + Math.atan2(f64x2.extract_lane(im, 1), f64x2.extract_lane(re, 1));
}

/**
 * Compares `count` pairs of complex factors at `from` with those at `to`. A factor is slow if it changes by less than
 * `slow` times its size. The first three numbers of memory get the angle through which the slow factors turn, that of the
 * fast ones, and the ratio of the fast ones' squared sizes.
 */
export function compare(from: usize, to: usize, count: usize, slow: f64): void {
  const limit = f64x2.splat(slow * slow * slow * slow);
  const zero = f64x2.splat(0);
  const one = f64x2.splat(1);
  // The slow factors' changes are multiplied up for as long as their product stays in the right half plane.
  let totalRe = one;
  let totalIm = zero;
  let slowTurn: f64 = 0;
  let turn: f64 = 0;
  let growth = one;
  for (let at: usize = 0; at < 32 * count; at += 32) {
    const pRe = firsts(v128.load(from + at), v128.load(from + at, 16));
    const pIm = f64x2.neg(seconds(v128.load(from + at), v128.load(from + at, 16)));
    const qRe = firsts(v128.load(to + at), v128.load(to + at, 16));
    const qIm = seconds(v128.load(to + at), v128.load(to + at, 16));
    const re = productRe(pRe, pIm, qRe, qIm);
    const im = productIm(pRe, pIm, qRe, qIm);
    const before = norms(pRe, pIm);
    const after = norms(qRe, qIm);
    const change = f64x2.sub(f64x2.add(before, after), f64x2.add(re, re));
    const isSlow = f64x2.lt(f64x2.mul(change, change), f64x2.mul(limit, f64x2.mul(before, after)));
    if (!i64x2.all_true(isSlow)) {
      turn += anglesOf(v128.bitselect(one, re, isSlow), v128.andnot(im, isSlow));
      growth = f64x2.mul(growth, v128.bitselect(one, f64x2.div(after, before), isSlow));
    }
    const tangent = v128.and(f64x2.div(im, re), isSlow);
    const nextRe = f64x2.sub(totalRe, f64x2.mul(totalIm, tangent));
    totalIm = f64x2.add(totalIm, f64x2.mul(totalRe, tangent));
    totalRe = nextRe;
    if (i64x2.all_true(v128.and(f64x2.gt(totalRe, zero), f64x2.lt(totalRe, f64x2.splat(1e100))))) continue;
    slowTurn += anglesOf(totalRe, totalIm);
    totalRe = one;
    totalIm = zero;
  }
  store<f64>(0, slowTurn + anglesOf(totalRe, totalIm));
  store<f64>(8, turn);
  store<f64>(16, f64x2.extract_lane(growth, 0) * f64x2.extract_lane(growth, 1));
}
