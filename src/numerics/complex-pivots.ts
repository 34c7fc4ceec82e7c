import code from "#wasm/numerics/pivots";
import { reserve } from "./kernel-memory.js";
import { minimumDegree } from "./ordering.js";

/** Multiplications in one elimination, each of which needs an entry in a table. */
const MAX_WORK = 2e7;

interface Loaded {
  readonly matrix: ComplexPivots;
  readonly room: Float64Array;
  readonly pivots: Float64Array;
}

/** All matrices share one memory, which holds the one that was used last. */
const memory = new WebAssembly.Memory({ initial: 4 });
const kernel = new WebAssembly.Instance(code, { env: { memory } }).exports.eliminate as (...args: number[]) => void;
let loaded: Loaded | undefined;

/**
 * Gaussian elimination of sparse complex matrices of one symmetric pattern, for the sake of the pivots: their product
 * is the determinant, and that of the last few is the determinant of a Schur complement. Rows are never exchanged.
 */
export class ComplexPivots {
  /** Real and imaginary parts: the diagonal in the order of elimination, then the upper triangle, then the lower. */
  readonly values: Float64Array;
  private readonly placeOf: Int32Array;
  private readonly start: Int32Array;
  private readonly column: Int32Array;
  /** Where each product of the elimination goes, in the order in which they are made. */
  private readonly targets: Int32Array;

  /** The `kept` highest rows are eliminated last. */
  constructor(
    readonly size: number,
    edges: Iterable<readonly [number, number]>,
    kept: number,
  ) {
    const pattern = minimumDegree(size, edges, MAX_WORK, kept);
    if (!pattern) throw new RangeError("The matrix is too dense to eliminate.");
    const { start, column } = pattern;
    [this.placeOf, this.start, this.column] = [pattern.placeOf, start, column];
    this.values = new Float64Array(2 * (size + 2 * column.length));
    const targets: number[] = [];
    for (let k = 0; k < size; k++) {
      const later = column.subarray(start[k], start[k + 1]);
      for (const i of later) for (const j of later) targets.push(this.slotByPlace(i, j));
    }
    this.targets = Int32Array.from(targets);
  }

  private slotByPlace(i: number, j: number): number {
    if (i === j) return 2 * i;
    const entry = this.column.indexOf(Math.max(i, j), this.start[Math.min(i, j)]);
    return 2 * (this.size + entry + (i > j ? this.column.length : 0));
  }

  /** Where in `values` the entry at row `i` and column `j` begins. It must be in the pattern. */
  slot(i: number, j: number): number {
    return this.slotByPlace(this.placeOf[i], this.placeOf[j]);
  }

  /** Puts the pattern into the kernel's memory, behind room for the values. */
  private load(): Loaded {
    const { values, start, targets } = this;
    reserve(memory, values.byteLength + start.byteLength + targets.byteLength);
    new Int32Array(memory.buffer, values.byteLength).set(start);
    new Int32Array(memory.buffer, values.byteLength + start.byteLength).set(targets);
    const room = new Float64Array(memory.buffer, 0, values.length);
    loaded = { matrix: this, room, pivots: room.subarray(0, 2 * this.size) };
    return loaded;
  }

  /** Leaves the pivots at the head of `values`. */
  eliminate(): void {
    const { size, start, values } = this;
    const { room, pivots } = loaded?.matrix === this ? loaded : this.load();
    room.set(values);
    kernel(size, this.column.length, values.byteLength, values.byteLength + start.byteLength);
    values.set(pivots);
  }
}
