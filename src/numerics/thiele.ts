import { type Complex, complex } from "./complex.js";

// Rational interpolation by Thiele's continued fraction, c₀ + (s − s₀)/(c₁ + (s − s₁)/(c₂ + …)). Unlike a polynomial, it
// also follows a function with poles near its nodes. Complex lists hold the real and the imaginary part of each number.

const MAX_STEPS = 20;
/** Newton's method converges quadratically, so the error after a last step of this share of `reach` is far smaller. */
const LAST_STEP = 1e-3;

/** Replaces the values at `nodes` by the coefficients c, which are their inverse differences. */
function invertDifferences(nodes: Float64Array, c: Float64Array): void {
  for (let k = 0; k < c.length; k += 2) {
    for (let i = k + 2; i < c.length; i += 2) {
      const x = c[i] - c[k];
      const y = c[i + 1] - c[k + 1];
      const a = nodes[i] - nodes[k];
      const b = nodes[i + 1] - nodes[k + 1];
      const perSquare = 1 / (x * x + y * y);
      c[i] = (a * x + b * y) * perSquare;
      c[i + 1] = (b * x - a * y) * perSquare;
    }
  }
}

/**
 * A zero of the interpolant of `values` at `nodes`, by Newton's method from `start`. It overwrites `values`. It stops
 * once the imaginary part has moved by `reach`, where other nodes serve better.
 */
export function zeroNear(
  nodes: Float64Array,
  values: Float64Array,
  start: Complex,
  reach: number,
): Complex | undefined {
  invertDifferences(nodes, values);
  let { re, im } = start;
  for (let step = 0; step < MAX_STEPS; step++) {
    // The fraction's tail t and its derivative d, from the last coefficient up.
    let tRe = values[values.length - 2];
    let tIm = values[values.length - 1];
    let dRe = 0;
    let dIm = 0;
    for (let k = values.length - 4; k >= 0; k -= 2) {
      const perSquare = 1 / (tRe * tRe + tIm * tIm);
      const x = tRe * perSquare;
      const y = -tIm * perSquare;
      const qRe = (re - nodes[k]) * x - (im - nodes[k + 1]) * y;
      const qIm = (re - nodes[k]) * y + (im - nodes[k + 1]) * x;
      const a = 1 - (qRe * dRe - qIm * dIm);
      const b = -(qRe * dIm + qIm * dRe);
      dRe = a * x - b * y;
      dIm = a * y + b * x;
      tRe = values[k] + qRe;
      tIm = values[k + 1] + qIm;
    }
    const perSquare = 1 / (dRe * dRe + dIm * dIm);
    const length = Math.sqrt((tRe * tRe + tIm * tIm) * perSquare);
    if (!(length < Infinity)) return undefined;
    const scale = Math.min(1, reach / length) * perSquare;
    re -= (tRe * dRe + tIm * dIm) * scale;
    im -= (tIm * dRe - tRe * dIm) * scale;
    if (length < LAST_STEP * reach || Math.abs(im - start.im) > reach) return complex(re, im);
  }
  return undefined;
}
