import { abs, add, type Complex, scale, sub } from "../../numerics/complex.js";
import { argMax } from "../../numerics/vectors.js";
import type { Characteristic, Sample } from "./characteristic.js";
import { claim, heap, kernels, spare } from "./kernels.js";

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
/** A factor that turns faster, in radians for each 1/s, has a root within 1 /s of the path. */
const BESIDE_RATE = 1;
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
  /** The angle through which the slow factors turn. */
  private slowTurn = 0;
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
    this.include(count);
  }

  /** Includes the factors in the kernels' spare memory: `count` numbers at the start, and as many at the end. */
  private include(count: number): void {
    kernels.compare(8 * spare, 8 * (spare + count), count / 4, SLOW);
    this.slowTurn += heap[0];
    this.turn += heap[1];
    this.gain += 0.5 * Math.log(heap[2]);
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

  get angle(): number {
    return this.turn + this.slowTurn;
  }
}

export interface WindingPivot {
  readonly pivot: number;
  readonly segment: Segment;
  /** Where it crosses the negative real axis, which is beside its zero even if a pole makes it turn faster elsewhere. */
  readonly crossing: Segment;
  readonly isLikely: boolean;
}

/**
 * The pivots whose zeros inside the contour no later pivot takes out again. A zero of one pivot is a mode of a part of the
 * network with the rest grounded, and passes up the elimination tree until a pivot with a negative winding removes it.
 * Pivots are given by where they begin in a sample.
 */
function uncancelled(windings: Int32Array, parents: Int32Array): Set<number> {
  const arriving = new Map<number, number[]>();
  for (let k = 0; k < 2 * parents.length; k++) {
    const winding = windings[2 * k];
    if (winding <= 0 && !arriving.has(k)) continue;
    const zeros = (arriving.get(k) ?? []).sort((a, b) => a - b);
    const passed = winding < 0 ? zeros.slice(0, winding) : zeros.concat(Array(winding).fill(2 * k));
    const parent = k % 2 === 0 ? k + 1 : 2 * parents[k >> 1];
    arriving.set(parent, passed.concat(arriving.get(parent) ?? []));
  }
  return new Set(arriving.get(2 * parents.length));
}

export class Contour {
  segments: Segment[];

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
    let angle = 0;
    for (let segment = pending.pop(); segment; segment = pending.pop()) {
      segment.update(f);
      if (segment.isResolved) {
        resolved.push(segment);
        angle += segment.angle;
        continue;
      }
      if (segment.length < SHORTEST || resolved.length > MAX_SEGMENTS) return Number.NaN;
      pending.push(...this.halves(segment).reverse());
    }
    this.segments = resolved;
    return Math.round(-(angle + this.closingAngle()) / Math.PI) + 0;
  }

  /** The pivots that have more zeros than poles inside, each with the segment along which it turns fastest. */
  windingPivots(): WindingPivot[] {
    const { segments } = this;
    const windings = new Int32Array(segments[0].from.pivots.length);
    const crossings = new Map<number, Segment>();
    for (const segment of segments) {
      const { from, to } = segment;
      for (let i = 0, p = from.pivots, q = to.pivots; i < p.length; i += 2) {
        // A turn is counted where a pivot crosses the negative real axis.
        const wasBelow = p[i + 1] < 0;
        if (wasBelow === q[i + 1] < 0) continue;
        const isClockwise = p[i] * q[i + 1] - p[i + 1] * q[i] < 0;
        if (isClockwise === wasBelow) windings[i] += isClockwise ? 1 : -1;
        if (isClockwise && wasBelow) crossings.set(i, segment);
      }
    }
    const lasting = uncancelled(windings, this.f.matrix.pattern.parents);
    const found: WindingPivot[] = [];
    for (let i = 0; i < windings.length; i += 2) {
      if (windings[i] <= 0) continue;
      const rates = segments.map(({ from: { pivots: p }, to: { pivots: q }, length }) => {
        return Math.atan2(p[i + 1] * q[i] - p[i] * q[i + 1], p[i] * q[i] + p[i + 1] * q[i + 1]) / length;
      });
      const k = argMax(rates);
      // A zero just inside the path shows in the whole function's turn too, unless a later pivot cancels it.
      const shows = rates[k] < BESIDE_RATE || segments[k].turn < 0;
      found.push({
        pivot: i,
        segment: segments[k],
        crossing: crossings.get(i) ?? segments[k],
        isLikely: shows && lasting.has(i),
      });
    }
    // The later a pivot, the fewer can cancel its zero.
    return found.reverse().sort((a, b) => Number(b.isLikely) - Number(a.isLikely));
  }

  /**
   * The rest of the way, up the imaginary axis and round to the real one, needs no samples. The pivots of a passive
   * system stay in the right half plane, and end with angles that add up to zero.
   */
  private closingAngle(): number {
    const { s, pivots } = this.segments[this.segments.length - 1].to;
    if (s.im === 0 || s === this.segments[0].from.s) return 0;
    let angle = 0;
    for (let i = 0; i < pivots.length; i += 2) angle += Math.atan2(pivots[i + 1], pivots[i]);
    for (const { at, power } of this.f.known) angle += power * Math.atan2(s.im - at.im, s.re - at.re);
    return -angle;
  }
}
