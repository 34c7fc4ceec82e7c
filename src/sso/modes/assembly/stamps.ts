// The entries of the nodal matrix at one s. An entry is a block of 64 bytes, as `elimination.ts` describes.
// `re`, `plus` and `minus` give q = s/ω₀ ± j. The lists are those that `nodal-matrix.ts` writes.
import { addTo, firsts, norms, productIm, productRe, seconds } from "../../../numerics/staircase/assembly/lanes";
import { respond } from "./response";

function pair(plus: f64, minus: f64): v128 {
  return f64x2.replace_lane(f64x2.splat(plus), 1, minus);
}

/** Sets each of `count` diagonal blocks, listed at `list`, to g + q·b. */
export function stampShunts(list: usize, count: usize, g: usize, b: usize, re: f64, plus: f64, minus: f64): void {
  const qRe = f64x2.splat(re);
  const qIm = pair(plus, minus);
  for (let i: usize = 0; i < count; i++) {
    const block = load<usize>(list + 4 * i);
    const susceptance = v128.load64_splat(b + 8 * i);
    v128.store(block, f64x2.add(v128.load64_splat(g + 8 * i), f64x2.mul(qRe, susceptance)));
    v128.store(block, f64x2.mul(qIm, susceptance), 16);
  }
}

/** Adds w/(r + q·x) for each element to ground. A record of 16 bytes holds the element's offset, its block and w. */
export function stampGrounded(list: usize, count: usize, r: usize, x: usize, re: f64, plus: f64, minus: f64): void {
  const qRe = f64x2.splat(re);
  const qIm = pair(-plus, -minus);
  for (let at = list; at < list + 16 * count; at += 16) {
    const element = load<usize>(at);
    if (load<f64>(x + element) === 0) continue;
    const reactance = v128.load64_splat(x + element);
    const zRe = f64x2.add(v128.load64_splat(r + element), f64x2.mul(qRe, reactance));
    const zIm = f64x2.mul(qIm, reactance);
    const scale = f64x2.div(v128.load64_splat(at, 8), norms(zRe, zIm));
    addTo(load<usize>(at, 4), f64x2.mul(zRe, scale), f64x2.mul(zIm, scale));
  }
}

/**
 * The same for each element between two unknowns i and j. A record of 56 bytes holds the element's offset and the blocks
 * ii, jj, ij and ji; then, from byte 24, the real weights of ii and jj and the complex weight of ij.
 */
export function stampLinks(list: usize, count: usize, r: usize, x: usize, re: f64, plus: f64, minus: f64): void {
  const qRe = f64x2.splat(re);
  const qIm = pair(-plus, -minus);
  for (let at = list; at < list + 56 * count; at += 56) {
    const element = load<usize>(at);
    if (load<f64>(x + element) === 0) continue;
    const reactance = v128.load64_splat(x + element);
    const zRe = f64x2.add(v128.load64_splat(r + element), f64x2.mul(qRe, reactance));
    const zIm = f64x2.mul(qIm, reactance);
    const perSquare = f64x2.div(f64x2.splat(1), norms(zRe, zIm));
    const yRe = f64x2.mul(zRe, perSquare);
    const yIm = f64x2.mul(zIm, perSquare);
    const first = v128.load64_splat(at, 24);
    const second = v128.load64_splat(at, 32);
    addTo(load<usize>(at, 4), f64x2.mul(first, yRe), f64x2.mul(first, yIm));
    addTo(load<usize>(at, 8), f64x2.mul(second, yRe), f64x2.mul(second, yIm));
    const wRe = v128.load64_splat(at, 40);
    if (load<f64>(at, 48) === 0) {
      const mutualRe = f64x2.mul(wRe, yRe);
      const mutualIm = f64x2.mul(wRe, yIm);
      addTo(load<usize>(at, 12), mutualRe, mutualIm);
      addTo(load<usize>(at, 16), mutualRe, mutualIm);
      continue;
    }
    // A phase shift turns the − sequence the other way.
    const wIm = f64x2.mul(v128.load64_splat(at, 48), f64x2(1, -1));
    addTo(load<usize>(at, 12), productRe(wRe, wIm, yRe, yIm), productIm(wRe, wIm, yRe, yIm));
    addTo(load<usize>(at, 16), productRe(wRe, f64x2.neg(wIm), yRe, yIm), productIm(wRe, f64x2.neg(wIm), yRe, yIm));
  }
}

/**
 * Adds `size` times a device's admittance to `block`. Its matrix fraction gives the current that leaves the device, as
 * [[a, b], [c, d]] on the d and q axes. The first 64 bytes of memory are overwritten.
 */
export function stampDevice(block: usize, size: f64, coefficients: usize, terms: usize, re: f64, im: f64): void {
  respond(coefficients, terms, re, im, 0);
  const half = f64x2.splat(-0.5 * size);
  const signs = f64x2(1, -1);
  const topRe = f64x2.mul(half, v128.load(0));
  const topIm = f64x2.mul(half, v128.load(16));
  const bottomRe = f64x2.mul(half, v128.load(32));
  const bottomIm = f64x2.mul(half, v128.load(48));
  // (a + d, a − d) and (c − b, c + b).
  const meanRe = f64x2.add(firsts(topRe, topRe), f64x2.mul(signs, seconds(bottomRe, bottomRe)));
  const meanIm = f64x2.add(firsts(topIm, topIm), f64x2.mul(signs, seconds(bottomIm, bottomIm)));
  const skewRe = f64x2.sub(firsts(bottomRe, bottomRe), f64x2.mul(signs, seconds(topRe, topRe)));
  const skewIm = f64x2.sub(firsts(bottomIm, bottomIm), f64x2.mul(signs, seconds(topIm, topIm)));
  // Those plus j times these are (Y₊₊, Y₊₋), and minus j times these are (Y₋₋, Y₋₊).
  const plusRe = f64x2.sub(meanRe, skewIm);
  const plusIm = f64x2.add(meanIm, skewRe);
  const minusRe = f64x2.add(meanRe, skewIm);
  const minusIm = f64x2.sub(meanIm, skewRe);
  addTo(block, firsts(plusRe, minusRe), firsts(plusIm, minusIm));
  addTo(block + 32, seconds(plusRe, minusRe), seconds(plusIm, minusIm));
}

/** The same for `count` devices. A record of 12 bytes holds the block, the coefficients and their count of terms. */
export function stampDevices(list: usize, count: usize, sizes: usize, re: f64, im: f64): void {
  for (let d: usize = 0, at = list; d < count; d++, at += 12) {
    const size = load<f64>(sizes + 8 * d);
    const terms = load<usize>(at, 8);
    if (size !== 0 && terms > 0) stampDevice(load<usize>(at), size, load<usize>(at, 4), terms, re, im);
  }
}
