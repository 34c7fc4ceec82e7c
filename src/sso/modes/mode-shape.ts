import { add, type Complex, complex, div, mul, sub } from "../../numerics/complex.js";
import { tabulate } from "../../numerics/vectors.js";
import type { Loading, NodalMatrix } from "./nodal-matrix.js";

// Beside a simple root λ, the inverse of the nodal matrix is A(s)⁻¹ ≈ u·wᵀ/(s − λ), with its right and left null vectors
// u and w. A change dA therefore moves the root by −wᵀ·dA·u, and a step b of injected current excites u·(wᵀb/λ)·e^(λt).

/** Both vectors hold four numbers for each node and then each capacitor: the + and the − sequence, as complex numbers. */
export interface ModeShape {
  readonly root: Complex;
  /** u: the voltages of the mode. */
  readonly right: Float64Array;
  /** w: how strongly an injected current excites it. */
  readonly left: Float64Array;
  /** The elements whose capacitors follow the nodes. */
  readonly capacitors: readonly number[];
}

/** The matrix is inverted this far from the root, in 1/s. */
const BESIDE = 1e-4;
const probes = new Map<number, Float64Array>();

export const entryOf = (vector: Float64Array, unknown: number, sequence: number): Complex =>
  complex(vector[4 * unknown + 2 * sequence], vector[4 * unknown + 2 * sequence + 1]);

/** One step of inverse iteration on each side. The slope of 1/(bᵀA⁻¹b) gives the scale. */
export function modeShape(matrix: NodalMatrix, loading: Loading, root: Complex): ModeShape {
  const { size, capacitors } = matrix;
  const probe = probes.get(size) ?? tabulate(4 * size, (i) => Math.sin(1 + i * i));
  probes.set(size, probe);
  const response = (x: Float64Array): Complex => {
    let re = 0;
    let im = 0;
    for (let i = 0; i < x.length; i += 2) {
      re += probe[i] * x[i] - probe[i + 1] * x[i + 1];
      im += probe[i] * x[i + 1] + probe[i + 1] * x[i];
    }
    return complex(re, im);
  };
  matrix.eliminate(add(root, complex(0, 2 * BESIDE)), loading);
  const right = matrix.solve(probe);
  const far = response(right);
  matrix.eliminate(add(root, complex(0, BESIDE)), loading);
  const near = response(matrix.solve(probe, false, right));
  const left = matrix.solve(probe, true);
  const { re, im } = div(mul(far, complex(0, BESIDE)), mul(near, sub(near, far)));
  for (let i = 0; i < left.length; i += 2) {
    const real = left[i];
    left[i] = real * re - left[i + 1] * im;
    left[i + 1] = real * im + left[i + 1] * re;
  }
  return { root, right, left, capacitors };
}

/** How far the root moves for a unit change in each of Y₊₊, Y₊₋, Y₋₊ and Y₋₋ at a node, laid out as an admittance is. */
export function admittanceSensitivity({ left, right }: ModeShape, node: number): Float64Array {
  const moves = new Float64Array(8);
  for (let entry = 0; entry < 4; entry++) {
    const w = 4 * node + 2 * (entry >> 1);
    const u = 4 * node + 2 * (entry & 1);
    moves[2 * entry] = left[w + 1] * right[u + 1] - left[w] * right[u];
    moves[2 * entry + 1] = -left[w] * right[u + 1] - left[w + 1] * right[u];
  }
  return moves;
}

/** The change of σ when the admittance `y` is added where `sensitivity` was taken. */
export function sigmaChange(sensitivity: Float64Array, y: Float64Array): number {
  let total = 0;
  for (let i = 0; i < 8; i += 2) total += sensitivity[i] * y[i] - sensitivity[i + 1] * y[i + 1];
  return total;
}
