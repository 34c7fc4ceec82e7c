import code from "#wasm/numerics/staircase";

// A system with two inputs and two outputs as C(sI − A)⁻¹B = N(s)·D(s)⁻¹, with 2 × 2 matrices of polynomials.
// Elementary similarities bring [B A] to staircase form, in which row k gives one more variable from those after it.
// Back substitution with polynomials then leaves the inputs (D) and the outputs (N) in terms of two free variables.
// That takes about n³ operations once, and about 8n for each s after it.

const MAX_ORDER = 64;
/** The most coefficients in one polynomial. */
export const MAX_TERMS = MAX_ORDER + 1;
const memory = new WebAssembly.Memory({ initial: 2 });
const kernels = new WebAssembly.Instance(code, { env: { memory } }).exports as {
  reduce(order: number): number;
};
const heap = new Float64Array(memory.buffer);
const integers = new Int32Array(memory.buffer);

/** The count of systems that all fractions together have been set to. */
export let latestRevision = 0;

export class MatrixFraction {
  /** For each of `terms` powers from s⁰ up, the two rows of D and then of N. */
  coefficients = new Float64Array();
  terms = 0;
  /** The value of `latestRevision` when this one was set. */
  revision = 0;
  private readonly width: number;
  private readonly degrees = new Int32Array(4);
  private readonly determinant: Float64Array;
  private controllable = 0;

  constructor(readonly order: number) {
    if (order > MAX_ORDER) throw new RangeError(`The order must be at most ${MAX_ORDER}.`);
    // The kernel takes an even order. A further state that nothing drives changes no response.
    this.width = order + (order % 2) + 2;
    this.determinant = new Float64Array(this.width);
  }

  /** Takes a new system of the same order. Its matrices go row by row. */
  set(a: Float64Array, b: Float64Array, c: Float64Array): this {
    const { order, width, degrees } = this;
    const n = width - 2;
    if (n > order) heap.fill(0, 0, width * width);
    for (let i = 0; i < order + 2; i++) {
      const isState = i < order;
      const source = isState ? a : c;
      let at = width * (isState ? i : n + i - order);
      heap[at++] = isState ? b[2 * i] : 0;
      heap[at++] = isState ? b[2 * i + 1] : 0;
      for (let j = (isState ? i : i - order) * order, end = j + order; j < end; j++) heap[at++] = source[j];
    }
    this.controllable = kernels.reduce(n);
    for (let row = 0; row < 4; row++)
      degrees[row] = integers[2 * width * (3 * width + 4) + (row < 2 ? row : n + row)] - 1;
    this.terms = 1 + Math.max(degrees[0], degrees[1], degrees[2], degrees[3]);
    if (this.coefficients.length !== 8 * this.terms) this.coefficients = new Float64Array(8 * this.terms);
    const { coefficients } = this;
    for (let row = 0; row < 4; row++) {
      let from = width * (width + 2 * (row < 2 ? row : n + row));
      for (let at = 2 * row; at < coefficients.length; at += 8) {
        coefficients[at] = heap[from++];
        coefficients[at + 1] = heap[from++];
      }
    }
    this.renew();
    return this;
  }

  /** Makes it a controllable system whose D has both columns of `degree`. The caller fills the coefficients that it returns. */
  resetToDegree(degree: number): Float64Array {
    this.degrees.fill(degree);
    this.controllable = 2 * degree;
    this.terms = degree + 1;
    if (this.coefficients.length !== 8 * this.terms) this.coefficients = new Float64Array(8 * this.terms);
    this.renew();
    return this.coefficients;
  }

  /** Gives it a new revision, so that whoever keeps copies of coefficients looks at it again. */
  renew(): void {
    this.revision = ++latestRevision;
  }

  /** Whether every controllable pole lies in the left half plane: the Routh–Hurwitz test of det D. */
  isStable(): boolean {
    const { coefficients: p, determinant: d, degrees, controllable } = this;
    d.fill(0);
    for (let i = 0; i <= degrees[0]; i++) {
      for (let j = 0; j <= degrees[1] && i + j <= controllable; j++) {
        d[controllable - i - j] += p[8 * i] * p[8 * j + 3] - p[8 * i + 1] * p[8 * j + 2];
      }
    }
    for (let k = 0; k < controllable; k++) {
      const ratio = d[k] / d[k + 1];
      if (!(ratio > 0 && ratio < Infinity)) return false;
      for (let j = k + 2; j < controllable; j += 2) d[j] -= ratio * d[j + 1];
    }
    return true;
  }
}
