// Gaussian elimination on 2 × 2 blocks, with the + sequence in one SIMD lane and the − sequence in the other.
//
// A block takes 64 bytes: its diagonal (a₊₊, a₋₋) and then its off-diagonal (a₊₋, a₋₊), each as a vector of real parts
// and one of imaginary parts. Only devices couple the sequences, so most blocks are diagonal and cost a quarter as much.
// `block-pattern.ts` describes `rows`, `columns` and `targets`. A lower block lies `lower` bytes after its upper one.
import {
  addTo,
  determinantIm,
  determinantRe,
  firsts,
  norms,
  productIm,
  productRe,
  seconds,
  swapped,
} from "../../../numerics/staircase/assembly/lanes";

/** Writes the pivots of a block with coupled sequences, a₊₊ and det/a₊₊, and replaces it with minus its inverse. */
function invertCoupled(block: usize, pivots: usize): void {
  const onRe = v128.load(block);
  const onIm = v128.load(block, 16);
  const offRe = v128.load(block, 32);
  const offIm = v128.load(block, 48);
  const detRe = determinantRe(onRe, onIm, offRe, offIm);
  const detIm = determinantIm(onRe, onIm, offRe, offIm);
  const perSquares = f64x2.div(f64x2.splat(1), norms(firsts(onRe, detRe), firsts(onIm, detIm)));
  const inverseRe = f64x2.mul(detRe, seconds(perSquares, perSquares));
  const inverseIm = f64x2.neg(f64x2.mul(detIm, seconds(perSquares, perSquares)));
  v128.store(block, f64x2.neg(productRe(swapped(onRe), swapped(onIm), inverseRe, inverseIm)));
  v128.store(block, f64x2.neg(productIm(swapped(onRe), swapped(onIm), inverseRe, inverseIm)), 16);
  v128.store(block, productRe(offRe, offIm, inverseRe, inverseIm), 32);
  v128.store(block, productIm(offRe, offIm, inverseRe, inverseIm), 48);
  const second = firsts(productRe(detRe, detIm, onRe, f64x2.neg(onIm)), productIm(detRe, detIm, onRe, f64x2.neg(onIm)));
  v128.store(pivots, firsts(onRe, onIm));
  v128.store(pivots, f64x2.mul(second, firsts(perSquares, perSquares)), 16);
}

/** Eliminates `count` blocks from `diagonal` on. Each is left as minus its inverse, and `pivots` gets its two pivots. */
export function eliminate(
  diagonal: usize,
  count: usize,
  lower: usize,
  rows: usize,
  targets: usize,
  pivots: usize,
): void {
  let next = targets;
  for (let k: usize = 0; k < count; k++) {
    const block = diagonal + 64 * k;
    const first = load<usize>(rows + 8 * k);
    const coupled = load<usize>(rows + 8 * k, 4);
    const end = load<usize>(rows + 8 * k, 8);
    if (coupled === 0) {
      const re = v128.load(block);
      const im = v128.load(block, 16);
      v128.store(pivots + 32 * k, firsts(re, im));
      v128.store(pivots + 32 * k, seconds(re, im), 16);
      const perSquare = f64x2.div(f64x2.splat(1), norms(re, im));
      const inverseRe = f64x2.neg(f64x2.mul(re, perSquare));
      const inverseIm = f64x2.mul(im, perSquare);
      v128.store(block, inverseRe);
      v128.store(block, inverseIm, 16);
      for (let p = first + lower; p < end + lower; p += 64) {
        const lRe = productRe(v128.load(p), v128.load(p, 16), inverseRe, inverseIm);
        const lIm = productIm(v128.load(p), v128.load(p, 16), inverseRe, inverseIm);
        for (let q = first; q < end; q += 64, next += 4) {
          const uRe = v128.load(q);
          const uIm = v128.load(q, 16);
          addTo(load<usize>(next), productRe(lRe, lIm, uRe, uIm), productIm(lRe, lIm, uRe, uIm));
        }
      }
      continue;
    }
    invertCoupled(block, pivots + 32 * k);
    for (let p = first + lower; p < end + lower; p += 64) {
      const aRe = v128.load(p);
      const aIm = v128.load(p, 16);
      let onRe = productRe(aRe, aIm, v128.load(block), v128.load(block, 16));
      let onIm = productIm(aRe, aIm, v128.load(block), v128.load(block, 16));
      let offRe = productRe(aRe, aIm, v128.load(block, 32), v128.load(block, 48));
      let offIm = productIm(aRe, aIm, v128.load(block, 32), v128.load(block, 48));
      if (p >= coupled + lower) {
        const bRe = v128.load(p, 32);
        const bIm = v128.load(p, 48);
        onRe = f64x2.add(onRe, productRe(bRe, bIm, swapped(v128.load(block, 32)), swapped(v128.load(block, 48))));
        onIm = f64x2.add(onIm, productIm(bRe, bIm, swapped(v128.load(block, 32)), swapped(v128.load(block, 48))));
        offRe = f64x2.add(offRe, productRe(bRe, bIm, swapped(v128.load(block)), swapped(v128.load(block, 16))));
        offIm = f64x2.add(offIm, productIm(bRe, bIm, swapped(v128.load(block)), swapped(v128.load(block, 16))));
      }
      let q = first;
      for (; q < coupled; q += 64, next += 4) {
        const uRe = v128.load(q);
        const uIm = v128.load(q, 16);
        const target = load<usize>(next);
        addTo(target, productRe(onRe, onIm, uRe, uIm), productIm(onRe, onIm, uRe, uIm));
        addTo(
          target + 32,
          productRe(offRe, offIm, swapped(uRe), swapped(uIm)),
          productIm(offRe, offIm, swapped(uRe), swapped(uIm)),
        );
      }
      for (; q < end; q += 64, next += 4) {
        const uRe = v128.load(q);
        const uIm = v128.load(q, 16);
        const vRe = v128.load(q, 32);
        const vIm = v128.load(q, 48);
        const target = load<usize>(next);
        addTo(
          target,
          f64x2.add(productRe(onRe, onIm, uRe, uIm), productRe(offRe, offIm, swapped(vRe), swapped(vIm))),
          f64x2.add(productIm(onRe, onIm, uRe, uIm), productIm(offRe, offIm, swapped(vRe), swapped(vIm))),
        );
        addTo(
          target + 32,
          f64x2.add(productRe(onRe, onIm, vRe, vIm), productRe(offRe, offIm, swapped(uRe), swapped(uIm))),
          f64x2.add(productIm(onRe, onIm, vRe, vIm), productIm(offRe, offIm, swapped(uRe), swapped(uIm))),
        );
      }
    }
  }
}

/** Adds `block`, or its transpose, times the pair (`re`, `im`) to the pair at `to`. */
function addProduct(to: usize, block: usize, re: v128, im: v128, isTransposed: bool): void {
  const offRe = isTransposed ? swapped(v128.load(block, 32)) : v128.load(block, 32);
  const offIm = isTransposed ? swapped(v128.load(block, 48)) : v128.load(block, 48);
  const onRe = v128.load(block);
  const onIm = v128.load(block, 16);
  addTo(
    to,
    f64x2.add(productRe(onRe, onIm, re, im), productRe(offRe, offIm, swapped(re), swapped(im))),
    f64x2.add(productIm(onRe, onIm, re, im), productIm(offRe, offIm, swapped(re), swapped(im))),
  );
}

/**
 * Solves A·x = b, or Aᵀ·x = b, after `eliminate`. `vector` holds b and then x in the order of elimination, with 32 bytes
 * for each pair. The first 32 bytes of memory are overwritten.
 */
export function solve(
  diagonal: usize,
  count: usize,
  lower: usize,
  rows: usize,
  columns: usize,
  vector: usize,
  isTransposed: bool,
): void {
  const below: usize = isTransposed ? 0 : lower;
  const zero = f64x2.splat(0);
  let next = columns;
  for (let k: usize = 0; k < count; k++) {
    v128.store(0, zero);
    v128.store(16, zero);
    addProduct(0, diagonal + 64 * k, v128.load(vector + 32 * k), v128.load(vector + 32 * k, 16), isTransposed);
    for (let p = load<usize>(rows + 8 * k); p < load<usize>(rows + 8 * k, 8); p += 64, next += 4) {
      addProduct(vector + 32 * load<usize>(next), p + below, v128.load(0), v128.load(16), isTransposed);
    }
  }
  for (let k = count; k-- > 0; ) {
    const own = vector + 32 * k;
    v128.store(0, f64x2.neg(v128.load(own)));
    v128.store(16, f64x2.neg(v128.load(own, 16)));
    for (let p = load<usize>(rows + 8 * k, 8); p > load<usize>(rows + 8 * k); ) {
      p -= 64;
      next -= 4;
      const known = vector + 32 * load<usize>(next);
      addProduct(0, p + lower - below, v128.load(known), v128.load(known, 16), isTransposed);
    }
    v128.store(own, zero);
    v128.store(own, zero, 16);
    addProduct(own, diagonal + 64 * k, v128.load(0), v128.load(16), isTransposed);
  }
}
