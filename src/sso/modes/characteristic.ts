import { type Complex, complex, conj } from "../../numerics/complex.js";
import type { Loading, NodalMatrix } from "./nodal-matrix.js";

/** The pivots of the nodal matrix at one point, each as its real and imaginary part. */
export interface Sample {
  readonly s: Complex;
  readonly pivots: Float64Array;
}

/** The principal logarithm of the product of complex numbers, given as real and imaginary parts. */
export function logProduct(factors: Float64Array): Complex {
  let re = 1;
  let im = 0;
  let log = 0;
  for (let i = 0; i < factors.length; i += 2) {
    const next = re * factors[i] - im * factors[i + 1];
    im = re * factors[i + 1] + im * factors[i];
    re = next;
    const size = Math.abs(re) + Math.abs(im);
    if (size > 1e-100 && size < 1e100) continue;
    log += Math.log(size);
    re /= size;
    im /= size;
  }
  return complex(log + Math.log(Math.hypot(re, im)), Math.atan2(im, re));
}

/** The factor (s − `at`) to the power of `power`. */
export interface Factor {
  readonly at: Complex;
  readonly power: 1 | -1;
}

/**
 * The system's characteristic function, as a list of factors: the pivots of the nodal matrix, (s − p) for the devices'
 * own poles p, and 1/(s − r) for the roots r found so far. Its zeros are the modes still to be found. It is never
 * multiplied out: the product varies too fast to follow, while each factor depends on one part of the network only.
 */
export class Characteristic {
  /** With each conjugate pair once. */
  readonly roots: Complex[] = [];
  /** The factors beside the pivots, conjugates included. */
  readonly known: Factor[] = [];
  private used = 0;

  /** `pool` holds the arrays of the samples. The next function of the same matrix reuses them. */
  constructor(
    readonly matrix: NodalMatrix,
    readonly loading: Loading,
    readonly poles: readonly Complex[],
    private readonly pool: Float64Array[],
  ) {
    for (const pole of poles) this.include(pole, 1);
  }

  private include(at: Complex, power: 1 | -1): void {
    this.known.push({ at, power });
    if (at.im !== 0) this.known.push({ at: conj(at), power });
  }

  sample(s: Complex): Sample {
    const values = this.matrix.eliminate(s, this.loading);
    this.pool[this.used] ??= new Float64Array(values.length);
    const pivots = this.pool[this.used++];
    pivots.set(values);
    return { s, pivots };
  }

  /** Runs a search whose samples are not needed afterwards. */
  transient<T>(search: () => T): T {
    const { used } = this;
    const result = search();
    this.used = used;
    return result;
  }

  /** Divides a root and its conjugate out of the function. */
  deflate({ re, im }: Complex): void {
    const root = complex(re, Math.abs(im) < REAL_OMEGA ? 0 : Math.abs(im));
    this.roots.push(root);
    this.include(root, -1);
  }
}

/** A root with a smaller angular frequency is real. */
const REAL_OMEGA = 1e-3;
