import type { Complex } from "../../numerics/complex.js";
import { latestRevision, MAX_TERMS, type MatrixFraction } from "../../numerics/matrix-fraction.js";
import { pooledVector } from "../../numerics/pool.js";
import type { CircuitValues, DynamicCircuit } from "../circuit.js";
import { BlockPattern } from "./block-pattern.js";
import { BLOCK_BYTES, claim, heap, integers, kernels, MATRIX_START, SEQUENCE_PLACES } from "./kernels.js";
import { DAMPED_SIGMA } from "./mode.js";
import { endsOf, GROUNDED_WORDS, LINK_WORDS, pairsOf, stampLists } from "./stamp-lists.js";

// A dq quantity at s is two sequences in the phases, at q₊ = s/ω₀ + j and q₋ = s/ω₀ − j. The network keeps them apart
// and the devices couple them. The unknowns, once for each sequence, are the node voltages and the voltages across the
// series capacitors. The determinant vanishes at the system's modes. There is no row pivoting.

export interface Admittance {
  /** After `evaluate`: Y₊₊, Y₊₋, Y₋₊ and Y₋₋, each as its real and imaginary part. */
  readonly sequences: Float64Array;
  evaluate(s: Complex): void;
  /** The current that leaves the unit, as a function of s − `DAMPED_SIGMA`. With it, the matrix needs no `evaluate`. */
  readonly fraction?: MatrixFraction;
}

/** The circuit and devices whose matrix is wanted. A device of size zero is absent. */
export interface Loading {
  readonly values: CircuitValues;
  readonly admittances: readonly Admittance[];
  readonly sizes: Float64Array;
}

/** Up to this many capacitors are eliminated last, which gathers their resonances in the last pivots. More would fill in. */
const MAX_TRAILING = 4;
/**
 * Eliminated before the nodes around it, a line's capacitor resonates with the line alone, and the contour would have to
 * resolve that zero too. So it counts as having this many more neighbours.
 */
const CAPACITOR_DELAY = 2;

type List = "rows" | "columns" | "targets" | "shunts" | "grounded" | "links" | "devices";
type Region = List | "pivots" | "vector" | "r" | "x" | "g" | "b" | "sizes" | "coefficients" | "end";

/** What the kernels' memory holds. */
interface Loaded {
  readonly matrix: NodalMatrix;
  values?: CircuitValues;
  admittances?: Loading["admittances"];
  revision?: number;
  /** The revision of each device's matrix fraction. */
  readonly revisions: number[];
  /** The devices that have no matrix fraction. */
  evaluated: number[];
  pivots: Float64Array;
}
let loaded: Loaded | undefined;

/** Copies two complex numbers to or from the kernels' layout, in which the real parts come first. */
function copyPair(from: Float64Array, i: number, to: Float64Array, j: number): void {
  to[j] = from[i];
  to[j + 1] = from[i + 2];
  to[j + 2] = from[i + 1];
  to[j + 3] = from[i + 3];
}

export class NodalMatrix {
  /** The number of unknowns in each sequence. Each has two pivots, that of the + sequence first. */
  readonly size: number;
  /** The number of capacitors whose pivots come last. */
  readonly trailing: number;
  readonly pattern: BlockPattern;
  private readonly lists: Record<List, Int32Array>;
  /** The address of each region in the kernels' memory. */
  private readonly at: Record<Region, number>;

  constructor(
    circuit: DynamicCircuit,
    deviceNodes: readonly number[],
    /** The elements that have a capacitor. */
    readonly capacitors: readonly number[],
    readonly omega0: number,
  ) {
    const size = circuit.size + capacitors.length;
    const elements = endsOf(circuit, capacitors);
    const edges = elements.flatMap(pairsOf).map(([i, j]) => [i.at, j.at] as const);
    this.trailing = capacitors.length <= MAX_TRAILING ? capacitors.length : 0;
    const delays = capacitors.map((k) => (this.trailing > 0 ? size : circuit.isInductive(k) ? CAPACITOR_DELAY : 0));
    const pattern = new BlockPattern(size, edges, deviceNodes, (i) =>
      i < circuit.size ? 0 : delays[i - circuit.size],
    );
    [this.size, this.pattern] = [size, pattern];
    const { rows, columns, targets } = pattern;
    const shunts = pattern.placeOf.map((_, i) => pattern.address(i, i));
    const devices = Int32Array.from(deviceNodes.flatMap((node) => [shunts[node], 0, 0]));
    this.lists = { rows, columns, targets, shunts, devices, ...stampLists(elements, pattern) };
    const bytes = {
      ...{ pivots: 32 * size, vector: 32 * size, g: 8 * size, b: 8 * size },
      ...{ r: 8 * elements.length, x: 8 * elements.length, sizes: 8 * deviceNodes.length },
      ...Object.fromEntries(Object.entries(this.lists).map(([name, list]) => [name, list.byteLength])),
      ...{ coefficients: BLOCK_BYTES * MAX_TERMS * deviceNodes.length, end: 0 },
    };
    let next = pattern.end;
    const addresses = Object.entries(bytes).map(([name, length]) => {
      const address = next;
      next += BLOCK_BYTES * Math.ceil(length / BLOCK_BYTES);
      return [name, address];
    });
    this.at = Object.fromEntries(addresses);
  }

  /** Copies into the kernels' memory whatever it does not hold yet. */
  private load({ values, admittances, sizes }: Loading): Loaded {
    const { at, size, capacitors } = this;
    if (loaded?.matrix !== this) {
      claim(at.end, 0);
      for (const [name, list] of Object.entries(this.lists)) integers.set(list, at[name as List] / 4);
      heap.fill(0, at.g / 8, at.g / 8 + size);
      loaded = { matrix: this, revisions: [], evaluated: [], pivots: new Float64Array() };
    }
    // Growth of the memory empties its earlier views.
    if (loaded.pivots.length === 0) loaded.pivots = heap.subarray(at.pivots / 8, at.pivots / 8 + 4 * size);
    if (loaded.values !== values) {
      loaded.values = values;
      for (const name of ["r", "x", "g", "b"] as const) heap.set(values[name], at[name] / 8);
      for (const [c, k] of capacitors.entries()) heap[at.b / 8 + values.b.length + c] = 1 / values.xc[k];
    }
    heap.set(sizes, at.sizes / 8);
    if (loaded.admittances === admittances && loaded.revision === latestRevision) return loaded;
    [loaded.admittances, loaded.revision, loaded.evaluated] = [admittances, latestRevision, []];
    for (const [d, { fraction }] of admittances.entries()) {
      integers[at.devices / 4 + 3 * d + 2] = fraction?.terms ?? 0;
      if (!fraction) loaded.evaluated.push(d);
      if (!fraction || fraction.revision === loaded.revisions[d]) continue;
      const address = at.coefficients + BLOCK_BYTES * MAX_TERMS * d;
      heap.set(fraction.coefficients, address / 8);
      integers[at.devices / 4 + 3 * d + 1] = address;
      loaded.revisions[d] = fraction.revision;
    }
    return loaded;
  }

  /**
   * Builds the matrix at `s` and eliminates it. Returns the pivots, whose product is the determinant, as real and
   * imaginary parts in an array that the next call of any matrix reuses.
   */
  eliminate(s: Complex, loading: Loading): Float64Array {
    const { at, size, lists, pattern } = this;
    const { evaluated, pivots } = this.load(loading);
    const re = s.re / this.omega0;
    const plus = s.im / this.omega0 + 1;
    const minus = s.im / this.omega0 - 1;
    heap.fill(0, MATRIX_START / 8, pattern.end / 8);
    kernels.stampShunts(at.shunts, size, at.g, at.b, re, plus, minus);
    kernels.stampGrounded(at.grounded, lists.grounded.length / GROUNDED_WORDS, at.r, at.x, re, plus, minus);
    kernels.stampLinks(at.links, lists.links.length / LINK_WORDS, at.r, at.x, re, plus, minus);
    kernels.stampDevices(at.devices, loading.sizes.length, at.sizes, s.re - DAMPED_SIGMA, s.im);
    for (const d of evaluated) {
      if (loading.sizes[d] === 0) continue;
      const [admittance, block] = [loading.admittances[d], lists.devices[3 * d] / 8];
      admittance.evaluate(s);
      for (let k = 0; k < 8; k++) heap[block + SEQUENCE_PLACES[k]] += loading.sizes[d] * admittance.sequences[k];
    }
    kernels.eliminate(MATRIX_START, size, pattern.lower, at.rows, at.targets, at.pivots);
    return pivots;
  }

  /** Solves A·x = `b`, or Aᵀ·x = `b`, straight after `eliminate`. Each unknown has its + and then its − sequence. */
  solve(b: Float64Array, transposed = false, x = pooledVector(4 * this.size)): Float64Array {
    const { at, size, pattern } = this;
    const { placeOf } = pattern;
    for (let i = 0; i < size; i++) copyPair(b, 4 * i, heap, at.vector / 8 + 4 * placeOf[i]);
    kernels.solve(MATRIX_START, size, pattern.lower, at.rows, at.columns, at.vector, Number(transposed));
    for (let i = 0; i < size; i++) copyPair(heap, at.vector / 8 + 4 * placeOf[i], x, 4 * i);
    return x;
  }
}
