import { bisect } from "../../numerics/bisect.js";
import { type Complex, complex } from "../../numerics/complex.js";
import { type Characteristic, logProduct } from "./characteristic.js";
import { GROWING_SIGMA } from "./mode.js";

/** The ratio between neighbouring samples of the real axis, and its end in 1/s. */
const STEP = 1.5;
const FARTHEST = 2000;
const BISECTIONS = 24;

/** The sign of the characteristic function on the real axis, where it is real. */
function signAt(f: Characteristic, sigma: number): number {
  let angle = logProduct(f.matrix.eliminate(complex(sigma), f.loading)).im;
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
