import code from "#wasm/learn";
import { PAGE_BYTES } from "../numerics/kernel-memory.js";

/** The kernels of `assembly/`, where each is described. Addresses, strides and lengths are in bytes. */
export interface Kernels {
  multiply(
    c: number,
    a: number,
    b: number,
    bias: number,
    rows: number,
    inner: number,
    columns: number,
    strideA: number,
    stride: number,
    scratch: number,
  ): void;
  multiplyWhere(
    c: number,
    a: number,
    b: number,
    x: number,
    rows: number,
    inner: number,
    columns: number,
    strideC: number,
    stride: number,
    scale: number,
    scratch: number,
  ): void;
  transpose(to: number, from: number, rows: number, columns: number, strideTo: number, stride: number): void;
  rectify(x: number, bytes: number): void;
  gate(delta: number, x: number, bytes: number, scale: number): void;
  drop(x: number, bytes: number, rate: number, seed: number): void;
  adam(
    w: number,
    g: number,
    m: number,
    v: number,
    bytes: number,
    rate: number,
    beta1: number,
    beta2: number,
    epsilon: number,
  ): void;
  blend(target: number, source: number, bytes: number, share: number): void;
  pull(g: number, w: number, anchor: number, stiffness: number, bytes: number, strength: number): void;
}

/** Entry (row, column) is `values[row * stride + column]`. */
export interface Matrix {
  readonly values: Float32Array;
  readonly stride: number;
}

const LINE_FLOATS = 16;

/** Floats from one row to the next. An odd count of cache lines keeps a column's rows from evicting each other. */
export function strideOf(columns: number): number {
  return columns <= 8 ? 8 : LINE_FLOATS * (Math.ceil(columns / LINE_FLOATS) | 1);
}

/** Memory that the kernels can reach. It never grows, so its arrays stay valid; pages not yet touched cost nothing. */
export class Workspace {
  readonly kernels: Kernels;
  private readonly buffer: ArrayBuffer;
  /** The first page holds the kernels' own tables. */
  private used = PAGE_BYTES;

  constructor(floats: number) {
    const memory = new WebAssembly.Memory({ initial: 2 + Math.ceil((4 * floats) / PAGE_BYTES) });
    this.kernels = new WebAssembly.Instance(code, { env: { memory } }).exports as unknown as Kernels;
    this.buffer = memory.buffer;
  }

  /** Zeros that start on a cache line. */
  floats(count: number): Float32Array {
    const values = new Float32Array(this.buffer, this.used, count);
    this.used += 4 * LINE_FLOATS * Math.ceil(count / LINE_FLOATS);
    return values;
  }

  /** With spare rows, up to a multiple of four, for `transpose`. */
  matrix(rows: number, columns: number): Matrix {
    const stride = strideOf(columns);
    return { values: this.floats(4 * Math.ceil(rows / 4) * stride), stride };
  }
}
