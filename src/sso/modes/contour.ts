import { abs, add, arg, type Complex, scale, sub } from "../../numerics/complex.js";
import type { Characteristic, Sample } from "./characteristic.js";
import { claim, heap, integers, kernels, spare } from "./kernels.js";

// The argument principle, on the upper half of a contour that runs clockwise from the real axis. The phase of the
// characteristic function is followed factor by factor, so the samples needed hardly depend on the network's size.
//
// A factor's change between two samples is ambiguous only where a pole on one side of the path and a zero on the other
// turn it by more than 180°. But each pole of a pivot is a zero of an earlier factor, whose own half turn then shows.
// So a segment is halved until the factors that change fast on it, taken together, change slowly.

/** A factor is slow on a segment if it changes by less than this fraction of its size. */
const SLOW = 0.5;
/** The most that the fast factors may turn together, in radians, and the most that the log of their size may change. */
const MAX_TURN = 1.5;
const MAX_GAIN = 2;
/** Shorter segments, in 1/s, mean a root on the path itself. */
const SHORTEST = 1e-7;
const MAX_SEGMENTS = 20_000;

/** A step is at most this fraction of the distance from the branches' poles, which lie left of jω₀. */
const BRANCH_STEP = 0.36;
/** Control modes cluster around the origin, so a step is at most this fraction of the distance from it, or 3 /s. */
const CONTROL_STEP = 0.7;
const FIRST_STEP = 3.2;

/** The points at which the polygon through `corners` is first sampled. */
export function stations(corners: readonly Complex[], omega0: number): Complex[] {
  const points = [corners[0]];
  for (const corner of corners.slice(1)) {
    for (let s = points[points.length - 1]; s !== corner; points.push(s)) {
      const fromBranches = Math.hypot(Math.max(0, s.re), s.im - omega0);
      const step = Math.min(BRANCH_STEP * fromBranches, Math.max(FIRST_STEP, CONTROL_STEP * abs(s)));
      const rest = sub(corner, s);
      s = abs(rest) <= step ? corner : add(s, scale(rest, step / abs(rest)));
    }
  }
  return points;
}

/** How the characteristic function changes between two samples. */
export class Segment {
  readonly length: number;
  /** The angle through which the fast factors turn. It is positive beside a root outside, and negative beside one inside. */
  turn = 0;
  /** The log of the growth of the fast factors. */
  gain = 0;
  /** Whether a search for a root has started here. */
  isTried = false;
  /** The pivots that cross the negative real axis: by where they begin, or its complement if they turn anticlockwise. */
  readonly crossings: number[] = [];
  /** The net count of factors, the known ones included, that cross it clockwise. */
  windings = 0;
  private included = 0;

  constructor(
    readonly from: Sample,
    readonly to: Sample,
  ) {
    this.length = abs(sub(to.s, from.s));
    const count = from.pivots.length;
    claim(8 * spare, 2 * count);
    heap.set(from.pivots, spare);
    heap.set(to.pivots, spare + count);
    const crossings = this.include(count);
    for (let k = 0; k < crossings; k++) this.crossings.push(integers[2 * spare + k]);
  }

  /** Includes the factors in the kernels' spare memory: `count` numbers at the start, and as many at the end. */
  private include(count: number): number {
    const crossings = kernels.compare(8 * spare, 8 * (spare + count), count / 4, SLOW);
    this.turn += heap[0];
    this.gain += 0.5 * Math.log(heap[1]);
    for (let k = 0; k < crossings; k++) this.windings += integers[2 * spare + k] < 0 ? -1 : 1;
    return crossings;
  }

  /** Includes the known factors that have been added since the last call. */
  update({ known }: Characteristic): void {
    if (this.included === known.length) return;
    // The kernel takes factors in pairs, so a constant one may fill the last.
    const count = 4 * Math.ceil((known.length - this.included) / 2);
    claim(8 * spare, 2 * count);
    heap.fill(1, spare, spare + 2 * count);
    for (let i = spare; this.included < known.length; i += 2) {
      const { at, power } = known[this.included++];
      const a = power > 0 ? this.from.s : this.to.s;
      const b = power > 0 ? this.to.s : this.from.s;
      heap[i] = a.re - at.re;
      heap[i + 1] = a.im - at.im;
      heap[i + count] = b.re - at.re;
      heap[i + count + 1] = b.im - at.im;
    }
    this.include(count);
  }

  get isResolved(): boolean {
    return Math.abs(this.turn) < MAX_TURN && Math.abs(this.gain) < MAX_GAIN;
  }
}

export class Contour {
  segments: Segment[];
  private pivotAngles: number[] | undefined;

  /** `path` is closed, or ends on the real axis, or on the imaginary axis at a frequency from which on every device is passive. */
  constructor(
    private readonly f: Characteristic,
    path: readonly Complex[],
  ) {
    const samples = path.map((s) => f.sample(s));
    this.segments = samples.slice(1).map((to, k) => new Segment(samples[k], to));
  }

  private halves({ from, to }: Segment): Segment[] {
    const middle = this.f.sample(scale(add(from.s, to.s), 0.5));
    return [new Segment(from, middle), new Segment(middle, to)];
  }

  /** Halves every segment. A zero that a later pivot moves out of the contour may have been counted as missed. */
  refine(): void {
    this.segments = this.segments.flatMap((segment) => this.halves(segment));
  }

  /** The number of enclosed roots that have not been found, conjugates included; NaN when one lies on the path. */
  missed(): number {
    const { f } = this;
    const pending = this.segments.toReversed();
    const resolved: Segment[] = [];
    let windings = 0;
    for (let segment = pending.pop(); segment; segment = pending.pop()) {
      segment.update(f);
      if (segment.isResolved) {
        resolved.push(segment);
        windings += segment.windings;
        continue;
      }
      if (segment.length < SHORTEST || resolved.length > MAX_SEGMENTS) return Number.NaN;
      pending.push(...this.halves(segment).reverse());
    }
    this.segments = resolved;
    return 2 * windings + Math.round(this.endAngles() / Math.PI) + 0;
  }

  /**
   * The factors' principal angles at the start of the path, less those at its end. From the imaginary axis the rest of
   * the way needs no samples: the pivots of a passive system stay in the right half plane, and their angles end at zero.
   */
  private endAngles(): number {
    const [{ from }, { to }] = [this.segments[0], this.segments[this.segments.length - 1]];
    if (to.s === from.s) return 0;
    const ends = to.s.im === 0 ? [from, to] : [from];
    this.pivotAngles ??= ends.map(({ pivots }) => {
      let angle = 0;
      // Adding 0 puts −0 above the axis, as the count of crossings does.
      for (let i = 0; i < pivots.length; i += 2) angle += Math.atan2(pivots[i + 1] + 0, pivots[i]);
      return angle;
    });
    const [first, last = 0] = this.pivotAngles.map((angle, k) =>
      this.f.known.reduce((total, { at, power }) => total + power * arg(sub(ends[k].s, at)), angle),
    );
    return first - last;
  }
}
