import { abs, add, type Complex, complex, div, mul, norm, polar, scale, sqrt, sub } from "../../numerics/complex.js";
import { clamp } from "../../numerics/vectors.js";
import type { Characteristic, Factor, Sample } from "./characteristic.js";
import { OVERDAMPED_SIGMA } from "./mode.js";

// Muller's method on a few factors of the characteristic function. The whole product would do badly: its hundreds of
// distant roots and poles add a steep exponential trend. A zero of the factors followed is a mode unless another factor
// has a pole there. Such a factor changes fast as the iteration closes in, and is then followed too.

const MAX_STEPS = 50;
const MAX_ASTRAY = 5;
/** In 1/s. The iteration converges so fast that the error after a last step of this size is far smaller. */
const LAST_STEP = 0.005;
const SMALLEST_STEP = 1e-6;
const LONGEST_STEP = 50;
/** A sample lies this fraction of the step away from the estimated root. */
const BESIDE = 1e-3;
/** Samples this close, in 1/s, show the factors that have a pole or zero beside them. */
const CLOSE = 3;
const CONTRACTION = 0.25;
/** Such a factor changes by this fraction between them or, if that is less, by this much for each 1/s. */
const FAST = 1;
const FAST_SLOPE = 3;
/** A root's error must be below half of |σ|, which keeps the sign of σ, and that limit lies between these, in 1/s. */
const [LEAST_ERROR, MOST_ERROR] = [1e-4, 0.01];
/** With this multiple of ω₀ added to s − jω₀, the pivots of a series capacitor are nearly a polynomial. */
const OFFSET = 0.1;

const ONE = complex(1);

/** The square of a pivot's relative change between two samples, and the same for another factor. */
function pivotChange(p: Float64Array, q: Float64Array, i: number): number {
  const re = q[i] - p[i];
  const im = q[i + 1] - p[i + 1];
  const before = p[i] * p[i] + p[i + 1] * p[i + 1];
  const after = q[i] * q[i] + q[i + 1] * q[i + 1];
  return (re * re + im * im) / Math.min(before, after);
}
const factorChange = (a: Sample, b: Sample, { at }: Factor): number =>
  norm(sub(a.s, b.s)) / Math.min(norm(sub(a.s, at)), norm(sub(b.s, at)));

/** The factors that one search follows. */
export class Followed {
  /** Pivots, by where they begin in a sample. */
  private readonly pivots = new Set<number>();
  private readonly known = new Set<Factor>();
  /** Whether the last pivots are among them. No other has a pole where those vanish. */
  hasLast = false;

  constructor(private readonly f: Characteristic) {}

  get size(): number {
    return this.pivots.size + this.known.size;
  }

  pivot(at: number): this {
    this.pivots.add(at);
    return this;
  }

  /** Pivots that run up to the root of the elimination tree. */
  chain(pivots: readonly number[]): this {
    for (const at of pivots) this.pivots.add(at);
    this.hasLast = true;
    return this;
  }

  /** The whole function. In a cluster of roots, the nearest outweigh the trend of the distant ones. */
  all(): this {
    for (const factor of this.f.known) this.known.add(factor);
    return this.chain(Array.from({ length: 2 * this.f.matrix.size }, (_, k) => 2 * k));
  }

  /** The pivots of the capacitors that are eliminated last, which have a zero for each series resonance. */
  resonances(): this {
    const { matrix, known } = this.f;
    const { omega0, trailing, size } = matrix;
    for (let k = 1; k <= 2 * trailing; k++) this.pivot(2 * (2 * size - k));
    for (let k = 0; k < trailing; k++) this.known.add({ at: complex(-OFFSET * omega0, omega0), power: 1 });
    for (const factor of known) if (factor.power < 0 && factor.at.im > omega0 / 6) this.known.add(factor);
    this.hasLast = true;
    return this;
  }

  /** The factors that change by more than `fraction` of their size between two samples. */
  changing(a: Sample, b: Sample, fraction: number): this {
    const least = fraction * fraction;
    for (let i = 0, p = a.pivots, q = b.pivots; i < p.length; i += 2) if (pivotChange(p, q, i) > least) this.pivot(i);
    for (const factor of this.f.known) if (factorChange(a, b, factor) > least) this.known.add(factor);
    return this;
  }

  /** The factors that change fastest between two samples, which are those of the nearest roots. */
  fastest(a: Sample, b: Sample): this {
    let most = 0;
    for (let i = 0; i < a.pivots.length; i += 2) most = Math.max(most, pivotChange(a.pivots, b.pivots, i));
    for (const factor of this.f.known) most = Math.max(most, factorChange(a, b, factor));
    return this.changing(a, b, 0.7 * Math.min(FAST, Math.sqrt(most)));
  }

  /** How many of them are less than half as large at `a` as at `b`. A root near `a` has at most that multiplicity. */
  vanishing({ s: near, pivots: p }: Sample, { s: far, pivots: q }: Sample): number {
    let count = 0;
    for (const i of this.pivots)
      if (4 * (p[i] * p[i] + p[i + 1] * p[i + 1]) < q[i] * q[i] + q[i + 1] * q[i + 1]) count++;
    for (const { at, power } of this.known) if (power > 0 && 4 * norm(sub(near, at)) < norm(sub(far, at))) count++;
    return count;
  }

  /** Their product at `b` over that at `a`. */
  ratio({ s: from, pivots: p }: Sample, { s: to, pivots: q }: Sample): Complex {
    let ratio = ONE;
    for (const i of this.pivots) ratio = mul(ratio, div(complex(q[i], q[i + 1]), complex(p[i], p[i + 1])));
    for (const { at, power } of this.known) {
      ratio = mul(ratio, div(sub(power > 0 ? to : from, at), sub(power > 0 ? from : to, at)));
    }
    return ratio;
  }
}

/** A root, from two samples. The search is given up if σ stays below `floor`. */
export function rootFrom(
  f: Characteristic,
  followed: Followed,
  first: readonly [Sample, Sample],
  floor = OVERDAMPED_SIGMA,
): Complex | undefined {
  let [a, b] = first;
  let c: Sample | undefined;
  for (let count = 0, astray = 0; count < MAX_STEPS && astray < MAX_ASTRAY; count++) {
    const span = abs(sub(a.s, b.s));
    let atB = followed.ratio(a, b);
    if (norm(atB) < 1) [a, b, atB] = [b, a, div(ONE, atB)];
    const slope = div(sub(ONE, atB), sub(a.s, b.s));
    const secant = div(complex(-1), slope);
    let step = secant;
    if (c) {
      const bend = div(sub(slope, div(sub(atB, followed.ratio(a, c)), sub(b.s, c.s))), sub(a.s, c.s));
      const tangent = add(slope, mul(bend, sub(a.s, b.s)));
      const root = sqrt(sub(mul(tangent, tangent), scale(bend, 4)));
      const isAligned = tangent.re * root.re + tangent.im * root.im > 0;
      step = div(complex(-2), isAligned ? add(tangent, root) : sub(tangent, root));
    }
    const length = abs(step);
    if (!(length < Infinity)) return undefined;
    astray = a.s.re < floor ? astray + 1 : 0;
    const s = add(a.s, scale(step, Math.min(1, Math.max(LONGEST_STEP, 0.2 * abs(a.s)) / length)));
    const isClosingIn = span < CLOSE && (length < CONTRACTION * span || span < 1e3 * SMALLEST_STEP);
    const fraction = isClosingIn ? Math.min(FAST, FAST_SLOPE * span) : FAST;
    const isDue = followed.hasLast ? isClosingIn && length < LAST_STEP : span < CLOSE;
    if (isDue && followed.size < followed.changing(a, b, fraction).size) {
      // So close to a zero and a pole that cancel, the best sample is spoiled by the least gap between them.
      if (c) [a, b, c] = [b, c, undefined];
      continue;
    }
    // A short step alone proves nothing: a distant sample may be huge. The parabola and the secant must also agree.
    if (c && isClosingIn && abs(sub(step, secant)) < 0.1 * length) {
      const isFine = length < clamp(0.05 * Math.abs(s.re), 10 * SMALLEST_STEP, LAST_STEP);
      // At a distance d from an m-fold root, the step is only d·(d/span)^(m − 1). A pole that is not followed acts as m = 2.
      const error = isFine ? span * (length / span) ** (1 / Math.max(2, followed.vanishing(a, b))) : Infinity;
      if (error < clamp(0.5 * Math.abs(s.re), LEAST_ERROR, MOST_ERROR)) return s;
    }
    if (abs(secant) < SMALLEST_STEP && span < 1e3 * SMALLEST_STEP) return add(a.s, secant);
    // Where one factor's zero meets another's pole, their product is rounding error. So the sample is taken beside it.
    const offset = Math.max(BESIDE * length, 0.1 * SMALLEST_STEP);
    [a, b, c] = [f.sample(add(s, polar(offset, count))), a, b];
  }
  return undefined;
}

/** A root from a guess, with a second sample `spread` from it. */
export function rootNear(
  f: Characteristic,
  guess: Complex,
  spread: number,
  floor?: number,
  followed?: Followed,
): Complex | undefined {
  return f.transient(() => {
    const [a, b] = [f.sample(guess), f.sample(add(guess, complex(spread, spread)))];
    if (followed) return rootFrom(f, followed, [a, b], floor);
    const isResonance = f.matrix.trailing > 0 && f.poles.length === 0 && guess.im > f.matrix.omega0 / 6;
    return rootFrom(f, isResonance ? new Followed(f).resonances() : new Followed(f).fastest(a, b), [a, b], floor);
  });
}
