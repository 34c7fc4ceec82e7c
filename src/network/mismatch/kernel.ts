import code from "#wasm/network/mismatch";
import { kernelMemory, reserve } from "../../numerics/kernel-memory.js";
import type { Circuit } from "../circuit.js";

const memory = kernelMemory();

/** They act on the arrays of the last `kernelFor`. A flag is 0 or 1. */
export const kernels = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } }).exports as {
  evaluate(hasDependent: number): number;
  jacobian(hasDependent: number): void;
  advance(isLimited: number): void;
  loadings(asPhasors: number): number;
  powers(baseMva: number): void;
};

const HEADER_BYTES = 80;

/** One circuit's arrays in the kernels' memory, which all circuits share. */
export class EquationsKernel {
  readonly voltage: Float64Array;
  readonly scheduled: Float64Array;
  readonly power: Float64Array;
  readonly mismatch: Float64Array;
  readonly dependent: Float64Array;
  readonly kind: Uint8Array;
  readonly blocks: Float64Array;
  /** By branch: see `BranchFlows`. */
  readonly weights: Float64Array;
  readonly byPower: Uint8Array;
  /** What `kernels.loadings` and `kernels.powers` write. All three share their memory. */
  readonly loadings: Float64Array;
  readonly loadingPhasors: Float64Array;
  readonly powers: Float64Array;
  private readonly admittance: Float64Array;
  private readonly twoPorts: Float64Array;
  /** What never changes, each with its place in the memory. */
  private readonly fixed: readonly (readonly [Int32Array, Int32Array])[];
  /** The `Circuit.revision` that `admittance` and `twoPorts` belong to. */
  private revision = -1;

  constructor(private readonly circuit: Circuit) {
    const { size, rowStart, column, slot, from, to, pattern } = circuit;
    const branches = from.length;
    const indices = [rowStart, column, slot, from, to];
    const blockCount = size + 2 * pattern.column.length;
    const byNode = [2, 2, 2, 2, 4].map((count) => count * size);
    const lengths = [...byNode, 2 * column.length, 8 * branches, 2 * branches, 4 * branches];
    // In the order of `At`, in assembly/layout.ts. Each array begins on a multiple of 32 bytes.
    const bytes = [
      ...lengths.map((it) => 8 * it),
      ...indices.map((it) => it.byteLength),
      size,
      branches,
      32 * blockCount,
    ];
    const at = [32 * Math.ceil(HEADER_BYTES / 32)];
    for (const length of bytes) at.push(at[at.length - 1] + 32 * Math.ceil(length / 32));
    reserve(memory, at[bytes.length]);
    const { buffer } = memory;
    const floats = lengths.map((length, n) => new Float64Array(buffer, at[n], length));
    [this.voltage, this.scheduled, this.power, this.mismatch, this.dependent] = floats;
    [this.admittance, this.twoPorts, this.weights, this.powers] = floats.slice(byNode.length);
    this.loadings = this.powers.subarray(0, branches);
    this.loadingPhasors = this.powers.subarray(0, 2 * branches);
    const [kindAt, byPowerAt, blocksAt] = at.slice(lengths.length + indices.length);
    this.kind = new Uint8Array(buffer, kindAt, size);
    this.byPower = new Uint8Array(buffer, byPowerAt, branches);
    this.blocks = new Float64Array(buffer, blocksAt, 4 * blockCount);
    this.fixed = [
      [new Int32Array([size, branches, ...at]), new Int32Array(buffer, 0, HEADER_BYTES / 4)],
      ...indices.map((it, n) => [it, new Int32Array(buffer, at[lengths.length + n], it.length)] as const),
    ];
  }

  /** Whether the memory has grown since, which detaches its views. */
  get isDetached(): boolean {
    return this.voltage.length === 0;
  }

  /** Takes the memory over from another circuit. */
  load(): void {
    for (const [source, target] of this.fixed) target.set(source);
    this.revision = -1;
  }

  /** Copies the admittances that have changed. */
  refresh(): void {
    const { admittance, twoPorts, revision, revisedNodes, rowStart, branchesAt, size } = this.circuit;
    if (this.revision === revision) return;
    if (this.revision === revision - 1 && 16 * revisedNodes.length < size) {
      for (const node of revisedNodes) {
        for (let at = 2 * rowStart[node]; at < 2 * rowStart[node + 1]; at++) this.admittance[at] = admittance[at];
        for (const k of branchesAt[node]) for (let at = 8 * k; at < 8 * k + 8; at++) this.twoPorts[at] = twoPorts[at];
      }
    } else {
      this.admittance.set(admittance);
      this.twoPorts.set(twoPorts);
    }
    this.revision = revision;
  }
}

const prepared = new WeakMap<Circuit, EquationsKernel>();
let loaded: { readonly circuit: Circuit; readonly kernel: EquationsKernel } | undefined;

/** The kernel, with this circuit's pattern and present admittances. Its arrays last until another circuit is loaded. */
export function kernelFor(circuit: Circuit): EquationsKernel {
  if (loaded?.circuit !== circuit) {
    let kernel = prepared.get(circuit);
    if (!kernel || kernel.isDetached) {
      kernel = new EquationsKernel(circuit);
      prepared.set(circuit, kernel);
    }
    kernel.load();
    loaded = { circuit, kernel };
  }
  loaded.kernel.refresh();
  return loaded.kernel;
}
