import {
  determinantIm,
  determinantRe,
  firsts,
  norms,
  productIm,
  productRe,
  seconds,
  swapped,
} from "../../../numerics/staircase/assembly/lanes";

/** The next remainder in the division by s² − `twice`·s + `square`. For real coefficients it halves Horner's work. */
function remainder(coefficient: v128, last: v128, before: v128, twice: v128, square: v128): v128 {
  return f64x2.add(f64x2.sub(coefficient, f64x2.mul(square, before)), f64x2.mul(twice, last));
}

/**
 * Evaluates N(s)·D(s)⁻¹ at `re` + j`im`. `coefficients` holds, for each of `terms` powers from s⁰ up, the two rows of D
 * and then of N. For each row of the result, `out` gets the two real parts and then the two imaginary parts.
 */
export function respond(coefficients: usize, terms: usize, re: f64, im: f64, out: usize): void {
  const twice = f64x2.splat(2 * re);
  const square = f64x2.splat(re * re + im * im);
  let a = f64x2.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let aBefore = a;
  let bBefore = a;
  let cBefore = a;
  let dBefore = a;
  let at = coefficients + 64 * terms;
  // On the imaginary axis the odd and the even powers are two separate polynomials in s².
  for (; re === 0 && at >= coefficients + 128; at -= 128) {
    aBefore = f64x2.sub(v128.load(at - 128, 64), f64x2.mul(square, aBefore));
    bBefore = f64x2.sub(v128.load(at - 128, 80), f64x2.mul(square, bBefore));
    cBefore = f64x2.sub(v128.load(at - 128, 96), f64x2.mul(square, cBefore));
    dBefore = f64x2.sub(v128.load(at - 128, 112), f64x2.mul(square, dBefore));
    a = f64x2.sub(v128.load(at - 128), f64x2.mul(square, a));
    b = f64x2.sub(v128.load(at - 128, 16), f64x2.mul(square, b));
    c = f64x2.sub(v128.load(at - 128, 32), f64x2.mul(square, c));
    d = f64x2.sub(v128.load(at - 128, 48), f64x2.mul(square, d));
  }
  while (at > coefficients) {
    at -= 64;
    const aNext = remainder(v128.load(at), a, aBefore, twice, square);
    const bNext = remainder(v128.load(at, 16), b, bBefore, twice, square);
    const cNext = remainder(v128.load(at, 32), c, cBefore, twice, square);
    const dNext = remainder(v128.load(at, 48), d, dBefore, twice, square);
    aBefore = a;
    bBefore = b;
    cBefore = c;
    dBefore = d;
    a = aNext;
    b = bNext;
    c = cNext;
    d = dNext;
  }
  const sRe = f64x2.splat(re);
  const sIm = f64x2.splat(im);
  const topRe = f64x2.sub(a, f64x2.mul(sRe, aBefore));
  const topIm = f64x2.mul(sIm, aBefore);
  const bottomRe = swapped(f64x2.sub(b, f64x2.mul(sRe, bBefore)));
  const bottomIm = swapped(f64x2.mul(sIm, bBefore));
  // The adjugate of D has (d₁₁, d₀₀) on its diagonal, and minus (d₁₀, d₀₁) off it.
  const onRe = firsts(bottomRe, topRe);
  const onIm = firsts(bottomIm, topIm);
  const offRe = seconds(bottomRe, topRe);
  const offIm = seconds(bottomIm, topIm);
  const detRe = determinantRe(onRe, onIm, offRe, offIm);
  const detIm = determinantIm(onRe, onIm, offRe, offIm);
  const perSquare = f64x2.div(f64x2.splat(1), norms(detRe, detIm));
  const inverseRe = f64x2.mul(detRe, perSquare);
  const inverseIm = f64x2.neg(f64x2.mul(detIm, perSquare));
  for (let row = out; row < out + 64; row += 32) {
    const nRe = f64x2.sub(c, f64x2.mul(sRe, cBefore));
    const nIm = f64x2.mul(sIm, cBefore);
    const rowRe = f64x2.sub(productRe(nRe, nIm, onRe, onIm), productRe(swapped(nRe), swapped(nIm), offRe, offIm));
    const rowIm = f64x2.sub(productIm(nRe, nIm, onRe, onIm), productIm(swapped(nRe), swapped(nIm), offRe, offIm));
    v128.store(row, productRe(rowRe, rowIm, inverseRe, inverseIm));
    v128.store(row, productIm(rowRe, rowIm, inverseRe, inverseIm), 16);
    c = d;
    cBefore = dBefore;
  }
}
