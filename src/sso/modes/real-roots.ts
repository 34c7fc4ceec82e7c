import { bisect } from "../../numerics/bisect.js";
import { type Complex, complex } from "../../numerics/complex.js";
import type { Characteristic } from "./characteristic.js";
import { GROWING_SIGMA } from "./mode.js";

/** The ratio between neighbouring samples of the real axis, and its end in 1/s. */
const STEP = 1.5;
const FARTHEST = 2000;
const BISECTIONS = 24;

/** The sign of the characteristic function on the real axis, where it is real. */
function signAt(f: Characteristic, sigma: number): number {
  const pivots = f.matrix.eliminate(complex(sigma), f.loading);
  let angle = 0;
  for (let i = 0; i < pivots.length; i += 2) angle += Math.atan2(pivots[i + 1], pivots[i]);
  for (const { at } of f.known) if (at.im === 0 && at.re > sigma) angle += Math.PI;
  return Math.sign(Math.cos(angle));
}

/** A mode that grows without oscillation, by bisection of a change of sign. `offset`, from 0 to 1, moves the samples. */
export function realRoot(f: Characteristic, offset: number): Complex | undefined {
  const first = signAt(f, GROWING_SIGMA);
  let [low, high] = [GROWING_SIGMA, GROWING_SIGMA * STEP ** (1 + offset)];
  for (; signAt(f, high) === first; [low, high] = [high, STEP * high]) if (high > FARTHEST) return undefined;
  return complex(bisect(low, high, BISECTIONS, (sigma) => signAt(f, sigma) === first));
}
