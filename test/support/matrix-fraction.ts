import { add, complex, mul, scale, sub } from "../../src/numerics/complex.js";
import { heap, kernels, SEQUENCE_PLACES, SPARE_BLOCK, SPARE_COEFFICIENTS } from "../../src/sso/modes/kernels.js";

/**
 * Writes a matrix fraction's 2 × 2 response at `re` + j`im` into `out`: row by row, each entry as its real and imaginary
 * part. It comes from the mode solver's own kernel, whose sequence admittances are turned back into the d and q axes.
 */
export function respond({ coefficients, terms }, re, im, out) {
  heap.fill(0, SPARE_BLOCK / 8, SPARE_BLOCK / 8 + 8);
  heap.set(coefficients, SPARE_COEFFICIENTS / 8);
  kernels.stampDevice(SPARE_BLOCK, -1, SPARE_COEFFICIENTS, terms, re, im);
  const part = (k) => heap[SPARE_BLOCK / 8 + SEQUENCE_PLACES[k]];
  const [pp, pm, mp, mm] = [0, 2, 4, 6].map((k) => complex(part(k), part(k + 1)));
  const [trace, split] = [add(pp, mm), add(pm, mp)];
  const [skew, cross] = [sub(pp, mm), sub(pm, mp)].map((it) => mul(it, complex(0, -1)));
  const entries = [add(trace, split), sub(cross, skew), add(cross, skew), sub(trace, split)];
  out.set(entries.map((it) => scale(it, 0.5)).flatMap((it) => [it.re, it.im]));
}
