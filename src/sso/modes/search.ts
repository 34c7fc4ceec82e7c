import { abs, add, type Complex, complex, polar, sub } from "../../numerics/complex.js";
import type { Characteristic } from "./characteristic.js";
import { Contour, type Segment } from "./contour.js";
import { chainOf, enclosedZero, logChange, steepestOf, wholeChanges, windingPivots } from "./estimates.js";
import { DAMPED_SIGMA, OVERDAMPED_SIGMA } from "./mode.js";
import { Followed, rootFrom, rootNear } from "./muller.js";
import { realRoot } from "./real-roots.js";

/** Searches in a row that may end without an enclosed root before the root finder gives up. */
const PATIENCE = 300;
/** After so many of them, the contour is sampled twice as closely. */
const REFINE_AFTER = [15, 50, 120];
/** Searches start this far from a device's own pole, in 1/s. */
const BESIDE = 0.01;
/** Searches start at most this far to the right, in 1/s. */
const FARTHEST = 200;
/** In this many rounds, one search starts at this σ, in 1/s. */
const PROBES = 20;
const PROBE_SIGMA = 4;
/** The distance between the centres of contour integrals, and between the first two samples at an estimate, in 1/s. */
const CENTRE_STEP = 30;
const SPREAD = 0.3;
/** Roots this close to a repeated pole, in 1/s, are taken to lie on it. */
const REPEATED = 2e-5;
/** The least radius, in 1/s, of the ring that confirms a root. */
const LEAST_RING = 2e-4;
/** So many known poles and roots in the band make a cluster likely. */
const CLUSTER = 6;

/** Finds roots of a characteristic function until the winding number of a contour shows that none is left inside. */
export class RootSearch {
  private first: Contour | undefined;
  private readonly triedPoles = new Set<Complex>();

  /** `band` holds the angular frequencies between which damped modes are sought too. */
  constructor(
    private readonly f: Characteristic,
    private readonly band: readonly [number, number],
  ) {}

  /** Finds every root inside `path`, whose left side lies at σ = `left` in the band. False if that cannot be confirmed. */
  complete(path: readonly Complex[], left: number): boolean {
    const contour = new Contour(this.f, path);
    if (!this.first) this.findResonances(contour);
    this.first ??= contour;
    for (const pole of this.f.poles) {
      const isInBand = pole.im >= this.band[0] && pole.im <= this.band[1];
      if (pole.re < (isInBand ? left + DAMPED_SIGMA : BESIDE) || this.triedPoles.has(pole)) continue;
      this.triedPoles.add(pole);
      if (this.acceptRepeated(pole)) continue;
      this.accept(rootNear(this.f, complex(pole.re + BESIDE, pole.im - BESIDE), BESIDE));
    }
    let missed = contour.missed();
    const attempts = this.attempts(contour, left, missed);
    for (let failures = 0, refinements = 0; missed > 0 && failures < PATIENCE; failures++) {
      const isDue = failures === REFINE_AFTER[refinements];
      if (isDue) {
        refinements++;
        contour.refine();
      } else if (!this.accept(attempts.next().value)) continue;
      const before = missed;
      missed = contour.missed();
      if (missed < before) failures = 0;
    }
    return missed === 0;
  }

  /** Seeks the mode that the first contour passes most closely, which is as a rule the least damped. */
  findNearest(): void {
    const [low, high] = this.band;
    const beside = this.first?.segments.filter(({ from, to }) => from.s.im >= low && to.s.im <= high) ?? [];
    const steepest = ranked(beside, ({ turn, length }) => turn / length).slice(0, 2);
    for (const segment of steepest) if (this.accept(this.from(segment))) return;
  }

  private accept(root: Complex | undefined): boolean {
    if (!root || root.re < OVERDAMPED_SIGMA) return false;
    const upper = complex(root.re, Math.abs(root.im));
    // A root that was found twice would hide a missed one from the count. So would rounding error by the branches' poles.
    const fromBranches = abs(sub(upper, complex(0, this.f.matrix.omega0)));
    const fromKnown = this.f.roots.reduce((least, it) => Math.min(least, abs(sub(it, upper))), Infinity);
    if (fromKnown < BESIDE || fromBranches < 6 * BESIDE) {
      // A wider ring could hold another root, such as the growing twin of a shaft's mode, and vouch for this one.
      const radius = Math.min(Math.max(3 * fromKnown, LEAST_RING), fromBranches / 2);
      if (!(this.rootsAround(upper, radius) > 0)) return false;
    }
    this.f.deflate(root);
    return true;
  }

  /** Identical units at one bus swing against each other at their own poles, where Muller's method is slow. */
  private acceptRepeated(pole: Complex): boolean {
    const copies = this.f.poles.filter((it) => abs(sub(it, pole)) < REPEATED / 10);
    if (copies.length < 2 || pole.im < BESIDE) return false;
    const count = this.rootsAround(pole, REPEATED);
    for (let k = 0; k < count; k++) this.f.deflate(pole);
    if (count > 0) for (const copy of copies) this.triedPoles.add(copy);
    return count > 0;
  }

  /** The number of roots that have not been found within `radius` of `s`. */
  private rootsAround(s: Complex, radius: number): number {
    const ring = Array.from({ length: 8 }, (_, k) => add(s, polar(radius, (-k * Math.PI) / 4)));
    return this.f.transient(() => new Contour(this.f, [...ring, ring[0]]).missed()) / 2;
  }

  private from(
    { from, to }: Segment,
    floor?: number,
    followed = new Followed(this.f).fastest(from, to),
  ): Complex | undefined {
    return this.f.transient(() => rootFrom(this.f, followed, [from, to], floor));
  }

  /** With few capacitors, finding their resonances first costs less than resolving the contour beside each. */
  private findResonances({ segments }: Contour): void {
    const { f, band } = this;
    const { trailing, omega0 } = f.matrix;
    const isResonance = ({ im }: Complex): boolean => im > omega0 / 6 && im <= band[1];
    let starts = segments.filter(({ to }) => isResonance(to.s));
    for (let tries = 0; tries < 2 * trailing && f.roots.filter(isResonance).length < trailing; tries++) {
      for (const segment of starts) segment.update(f);
      const [roughest] = ranked(starts, ({ turn, gain, length }) => Math.hypot(turn, gain) + 1e-6 * length);
      if (!roughest || this.accept(this.from(roughest, undefined, new Followed(f).resonances()))) continue;
      starts = starts.filter((it) => it !== roughest);
    }
  }

  /** The best estimates of missed roots from contour integrals of the whole function, centred along the band. */
  private integrals({ segments }: Contour, left: number): Complex[] {
    const { known, matrix } = this.f;
    const changes = wholeChanges(segments, known);
    const centres = Array.from({ length: Math.ceil(this.band[1] / CENTRE_STEP) }, (_, k) => (k + 0.5) * CENTRE_STEP);
    return centres
      .map((omega) => enclosedZero(segments, changes, omega, matrix.omega0))
      .filter(({ zero, error }) => error < 1 && zero.re > left - 1)
      .sort((a, b) => a.error - b.error)
      .slice(0, 2)
      .map(({ zero }) => zero);
  }

  /** Machines' rotor modes lie close together, by their own poles. Searches from one start go on while they find roots. */
  private *inClusters(k: number, left: number): Generator<Complex | undefined> {
    const { f, band } = this;
    const floor = left + DAMPED_SIGMA;
    const known = [...f.poles, ...f.roots].filter(({ re, im }) => re > floor && im > band[0] && im < band[1]);
    if (known.length < CLUSTER) return;
    const near = known[Math.floor(((k * 0.618_034) % 1) * known.length)];
    const start = add(near, polar(0.02 * abs(near), k));
    for (let found = -1; found < f.roots.length; ) {
      found = f.roots.length;
      yield rootNear(f, start, 2 * BESIDE, floor, new Followed(f).all());
    }
  }

  /** Searches for missed roots, from the most promising starts first. It never ends. */
  private *attempts(contour: Contour, left: number, missed: number): Generator<Complex | undefined, never> {
    const { f, first = contour } = this;
    const floor = left + DAMPED_SIGMA;
    const { parents } = f.matrix.pattern;
    const winding = windingPivots(contour.segments, parents);
    const fromPivot = (pivot: number, start = steepestOf(contour.segments, pivot)): Complex | undefined =>
      this.from(start, floor, new Followed(f).pivot(pivot));
    const probe = (k: number): Complex => {
      const { segments } = contour;
      return complex(PROBE_SIGMA, segments[Math.floor(((0.5 + k * 0.618_034) % 1) * segments.length)].to.s.im);
    };
    const likely = winding.filter(({ isLasting }) => isLasting).slice(0, 2 * missed);
    for (const { pivot, crossing } of likely) {
      const chain = chainOf(pivot, parents);
      const changes = contour.segments.map((it) => logChange(it, chain));
      const { zero } = enclosedZero(contour.segments, changes, crossing.to.s.im, f.matrix.omega0);
      yield rootNear(f, complex(Math.max(left, zero.re), zero.im), SPREAD, floor, new Followed(f).chain(chain));
    }
    for (const { pivot, crossing } of likely) yield fromPivot(pivot, crossing);
    let [next, integrated] = [0, -1];
    for (let k = 1; ; k++) {
      while (integrated < f.roots.length) {
        integrated = f.roots.length;
        if (contour.missed() % 2 === 1) yield realRoot(f, 0);
        for (const guess of this.integrals(contour, left)) yield rootNear(f, guess, SPREAD, floor);
      }
      if (k % 8 === 3) yield realRoot(f, (k * 0.618_034) % 1);
      yield* this.inClusters(k, left);
      for (const segment of first.segments) segment.update(f);
      // The phase turns one way beside a root that is enclosed, and the other way beside one that is not.
      const [inside] = ranked(contour.segments, (it) => (it.isTried ? 0 : -it.turn / it.length));
      const [between] = first === contour ? [] : ranked(first.segments, (it) => (it.isTried ? 0 : it.turn / it.length));
      for (const segment of [inside, between].filter(Boolean)) {
        segment.isTried = true;
        yield this.from(segment, floor);
      }
      // To the right of the cluster of damped modes, a growing one is the nearest root.
      if (k <= PROBES && first === contour) yield rootNear(f, probe(k), 0.2, floor);
      if (next < winding.length) yield fromPivot(winding[next++].pivot);
      // Irrational steps spread further starts evenly over the path's samples, and over the distance right of them.
      const { s } = contour.segments[Math.floor(((k * 0.618_034) % 1) * contour.segments.length)].to;
      const nearest = Math.min(1, 0.01 * Math.max(1, s.im), Math.abs(s.im - f.matrix.omega0) + BESIDE);
      const depth = nearest * ((first === contour ? FARTHEST : -left) / nearest) ** ((k * 0.414_214) % 1);
      yield rootNear(f, add(s, complex(depth)), 0.02 * depth, floor);
    }
  }
}

/** The segments with a positive score, highest first. */
function ranked(segments: readonly Segment[], score: (segment: Segment) => number): Segment[] {
  const scored = segments.map((segment) => ({ segment, value: score(segment) })).filter(({ value }) => value > 0);
  return scored.sort((a, b) => b.value - a.value).map(({ segment }) => segment);
}
