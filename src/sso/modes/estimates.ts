import { abs, add, arg, type Complex, complex, div, mul, scale, sub } from "../../numerics/complex.js";
import { argMax } from "../../numerics/vectors.js";
import type { Factor } from "./characteristic.js";
import type { Segment } from "./contour.js";

// Where to start the search for a root that the winding number shows. Nothing here bears on the count.
// Pivots are given by where they begin in a sample, and `parents` is the elimination tree of the 2 × 2 blocks.

export interface WindingPivot {
  readonly pivot: number;
  /** Where it crosses the negative real axis, which is beside its zero even if a pole makes it turn faster elsewhere. */
  readonly crossing: Segment;
  /** Whether no later pivot takes its zero out of the contour again. */
  readonly isLasting: boolean;
}

/** The weight of the contour integrals has its pole this far left of the path, in 1/s. */
const WEIGHT_DISTANCE = 40;

/** The next pivot that depends on one: the − sequence of its own block, or the + sequence of the parent block. */
const parentOf = (pivot: number, parents: Int32Array): number => (pivot & 2 ? 4 * parents[pivot >> 2] : pivot + 2);

/** A pivot and all that depend on it. The zeros of their product are modes. */
export function chainOf(pivot: number, parents: Int32Array): number[] {
  const chain: number[] = [];
  for (let next = pivot; next < 4 * parents.length; next = parentOf(next, parents)) chain.push(next);
  return chain;
}

/**
 * The pivots that have more zeros than poles inside the contour, the most promising first. A zero of one pivot is a mode of
 * a part of the network with the rest grounded. It passes up the tree until a pivot with a negative winding removes it.
 */
export function windingPivots(segments: readonly Segment[], parents: Int32Array): WindingPivot[] {
  const windings = new Map<number, number>();
  const crossings = new Map<number, Segment>();
  for (const segment of segments) {
    for (const signed of segment.crossings) {
      const pivot = signed < 0 ? ~signed : signed;
      windings.set(pivot, (windings.get(pivot) ?? 0) + (signed < 0 ? -1 : 1));
      if (signed >= 0) crossings.set(pivot, segment);
    }
  }
  const inOrder = [...windings].sort(([a], [b]) => a - b);
  const lasting: number[] = [];
  for (const [pivot, winding] of inOrder) {
    for (let k = 0; k < winding; k++) lasting.push(pivot);
    for (let k = 0; k > winding; k--) {
      const cancelled = lasting.findLastIndex((it) => chainOf(it, parents).includes(pivot));
      if (cancelled >= 0) lasting.splice(cancelled, 1);
    }
  }
  return inOrder
    .filter(([, winding]) => winding > 0)
    .map(([pivot]) => ({ pivot, crossing: crossings.get(pivot) as Segment, isLasting: lasting.includes(pivot) }))
    .sort((a, b) => Number(b.isLasting) - Number(a.isLasting) || b.pivot - a.pivot);
}

/** The logarithm of the change in the product of `pivots` along a segment, if none turns by more than 180°. */
export function logChange({ from: { pivots: p }, to: { pivots: q } }: Segment, pivots: readonly number[]): Complex {
  let [ratio, angle] = [1, 0];
  for (const i of pivots) {
    ratio *= (q[i] * q[i] + q[i + 1] * q[i + 1]) / (p[i] * p[i] + p[i + 1] * p[i + 1]);
    angle += Math.atan2(p[i] * q[i + 1] - p[i + 1] * q[i], p[i] * q[i] + p[i + 1] * q[i + 1]);
  }
  return complex(0.5 * Math.log(ratio), angle);
}

/** The segment along which a pivot turns clockwise fastest. */
export const steepestOf = (segments: readonly Segment[], pivot: number): Segment =>
  segments[argMax(segments.map((it) => -logChange(it, [pivot]).im / it.length))];

/** The logarithm of the change in the whole characteristic function along each segment. */
export function wholeChanges(segments: readonly Segment[], known: readonly Factor[]): Complex[] {
  const pivots = Array.from({ length: segments[0].from.pivots.length / 2 }, (_, k) => 2 * k);
  return segments.map((segment) =>
    known.reduce(
      (total, { at, power }) => {
        const ratio = div(sub(segment.to.s, at), sub(segment.from.s, at));
        return add(total, complex(power * Math.log(abs(ratio)), power * arg(ratio)));
      },
      logChange(segment, pivots),
    ),
  );
}

/**
 * An estimate of an enclosed zero z of a function G, from the `changes` of ln G along the segments (Delves and Lyness).
 * The integral of w(s)·d(ln G) round the contour is −2πj·w(z), so two weights whose ratio is s − a give z. They fall off
 * with the distance from a, which lies left of the path at `omega`, and vanish at the branches' poles by jω₀. Other zeros
 * and the part of the contour without samples then add little. `error` is near 0 if one zero explains the integral.
 */
export function enclosedZero(
  segments: readonly Segment[],
  changes: readonly Complex[],
  omega: number,
  omega0: number,
): { zero: Complex; error: number } {
  const a = complex(-WEIGHT_DISTANCE, omega);
  const weight = (s: Complex): Complex => {
    const inverse = div(complex(1), sub(s, a));
    const root = mul(complex(s.re, s.im - omega0), mul(inverse, inverse));
    return mul(inverse, mul(root, root));
  };
  let [first, second] = [complex(0), complex(0)];
  for (const [k, { from, to }] of segments.entries()) {
    const s = scale(add(from.s, to.s), 0.5);
    const term = mul(changes[k], weight(s));
    first = add(first, term);
    second = add(second, div(term, sub(s, a)));
  }
  const zero = add(a, div(first, second));
  const count = div(first, mul(complex(0, -2 * Math.PI), weight(zero)));
  return { zero, error: abs(sub(count, complex(1))) };
}
