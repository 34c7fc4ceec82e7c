// Arithmetic two numbers at a time. Of two complex numbers, one vector holds the real parts, and the next the imaginary parts.

export function productRe(aRe: v128, aIm: v128, bRe: v128, bIm: v128): v128 {
  return f64x2.sub(f64x2.mul(aRe, bRe), f64x2.mul(aIm, bIm));
}

export function productIm(aRe: v128, aIm: v128, bRe: v128, bIm: v128): v128 {
  return f64x2.add(f64x2.mul(aRe, bIm), f64x2.mul(aIm, bRe));
}

/** The squared magnitudes. */
export function norms(re: v128, im: v128): v128 {
  return f64x2.add(f64x2.mul(re, re), f64x2.mul(im, im));
}

export function swapped(a: v128): v128 {
  return v128.shuffle<f64>(a, a, 1, 0);
}

/** Of a complex 2 × 2 matrix with its diagonal in one pair and its off-diagonal in another. Both lanes get the result. */
export function determinantRe(onRe: v128, onIm: v128, offRe: v128, offIm: v128): v128 {
  return f64x2.sub(
    productRe(onRe, onIm, swapped(onRe), swapped(onIm)),
    productRe(offRe, offIm, swapped(offRe), swapped(offIm)),
  );
}

export function determinantIm(onRe: v128, onIm: v128, offRe: v128, offIm: v128): v128 {
  return f64x2.sub(
    productIm(onRe, onIm, swapped(onRe), swapped(onIm)),
    productIm(offRe, offIm, swapped(offRe), swapped(offIm)),
  );
}

export function firsts(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 0, 2);
}

export function seconds(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 1, 3);
}

export function addTo(at: usize, re: v128, im: v128): void {
  v128.store(at, f64x2.add(v128.load(at), re));
  v128.store(at, f64x2.add(v128.load(at, 16), im), 16);
}

/** Adds `factor` times the numbers at `from` to those at `to`. */
export function addScaled(to: usize, from: usize, factor: f64, bytes: usize): void {
  const factors = f64x2.splat(factor);
  for (let at: usize = 0; at < bytes; at += 16) {
    v128.store(to + at, f64x2.add(v128.load(to + at), f64x2.mul(factors, v128.load(from + at))));
  }
}
