import { type Complex, complex } from "../../numerics/complex.js";
import { determinant } from "../../numerics/determinant.js";
import { pooledVector } from "../../numerics/pool.js";
import { zeroNear } from "../../numerics/thiele.js";
import { leastDampedFirst, type Mode, modeAt, rootOf } from "../modes/mode.js";
import type { ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { omegaOf } from "../system.js";

// Shedding takes the admittances ΔY from a few nodes, so the modes afterwards are the zeros of the return difference
// det(I − Z·ΔY), where Z is the grid's impedance between those nodes before the order. Z does not depend on the order.
// It is sampled once, at evenly spaced frequencies, and each order then costs a few small determinants and a rational
// interpolation between them, whatever the size of the grid.

/** The samples lie this fraction of ω₀ apart, and this many spacings to the right of the imaginary axis. */
const SPACING = 1 / 40;
const OFFSET = 0.5;
/** The samples around a zero that are interpolated. */
const WINDOW = 7;
const MAX_WINDOWS = 8;

/** The modes after shedding at the voltages of one operating point, for ranking orders. */
export class ReturnDifference {
  private readonly spacing: number;
  /** By sample and then by device, its two columns of Z·Y for all its units, with eight numbers for each device's rows. */
  private readonly samples: Float64Array[][] = [];
  private readonly devices = new Set<number>();
  private block = new Float64Array();
  private readonly nodes = new Float64Array(2 * WINDOW);
  private readonly window = new Float64Array(2 * WINDOW);

  /** `poles` are the modes before the order, which are poles of the return difference. */
  constructor(
    private readonly solver: ModeSolver,
    private readonly point: OperatingPoint,
    private readonly poles: readonly Mode[],
  ) {
    this.spacing = SPACING * omegaOf(solver.system);
  }

  /** Names devices that orders will shed, so that each sample factorises the nodal matrix once for them all. */
  include(devices: readonly number[]): void {
    for (const d of devices) this.devices.add(d);
  }

  private at(k: number): Complex {
    return complex(OFFSET * this.spacing, k * this.spacing);
  }

  private sample(k: number, shed: readonly number[]): Float64Array[] {
    this.samples[k] ??= [];
    const columns = this.samples[k];
    if (shed.every((d) => columns[d])) return columns;
    this.include(shed);
    const { solver, point } = this;
    const [matrix, loading, { deviceNodes }] = [solver.matrixOf(point), solver.loading(point), solver];
    matrix.eliminate(this.at(k), loading);
    const [currents, voltages] = [pooledVector(4 * matrix.size), pooledVector(4 * matrix.size)];
    for (const d of this.devices) {
      if (columns[d]) continue;
      const column = pooledVector(8 * deviceNodes.length);
      columns[d] = column;
      loading.admittances[d].evaluate(this.at(k));
      const [y, at] = [loading.admittances[d].sequences, 4 * deviceNodes[d]];
      for (let sequence = 0; sequence < 2; sequence++) {
        for (let i = 0; i < 4; i++) currents[at + i] = loading.sizes[d] * y[4 * (i >> 1) + 2 * sequence + (i & 1)];
        matrix.solve(currents, false, voltages);
        for (let i = 0; i < 4 * deviceNodes.length; i++)
          column[8 * (i >> 2) + 4 * sequence + (i & 3)] = voltages[4 * deviceNodes[i >> 2] + (i & 3)];
      }
      currents.fill(0, at, at + 4);
    }
    return columns;
  }

  /** The return difference at sample `k`, when each device of `shed` loses its share of `shares`. */
  private value(k: number, shed: readonly number[], shares: readonly number[]): Complex {
    const columns = this.sample(k, shed);
    const size = 2 * shed.length;
    if (this.block.length < 2 * size * size) this.block = new Float64Array(2 * size * size);
    const { block } = this;
    for (let j = 0, at = 0; j < size; j++) {
      const column = columns[shed[j >> 1]];
      for (let i = 0; i < size; i++, at += 2) {
        const from = 8 * shed[i >> 1] + 4 * (j & 1) + 2 * (i & 1);
        block[at] = (i === j ? 1 : 0) - shares[j >> 1] * column[from];
        block[at + 1] = -shares[j >> 1] * column[from + 1];
      }
    }
    return determinant(block, size);
  }

  /** Puts sample `k` in place `i` of the window, without the known poles and the zeros found so far. */
  private place(i: number, k: number, value: Complex, poles: readonly Complex[], zeros: readonly Complex[]): void {
    const s = this.at(k);
    let { re, im } = value;
    for (let j = 0; j < poles.length + zeros.length; j++) {
      const isPole = j < poles.length;
      const root = isPole ? poles[j] : zeros[j - poles.length];
      // Division is multiplication by the conjugate, over the squared magnitude.
      const x = s.re - root.re;
      const y = isPole ? s.im - root.im : root.im - s.im;
      const factor = isPole ? 1 : 1 / (x * x + y * y);
      const real = (re * x - im * y) * factor;
      im = (re * y + im * x) * factor;
      re = real;
    }
    this.nodes[2 * i] = s.re;
    this.nodes[2 * i + 1] = s.im;
    this.window[2 * i] = re;
    this.window[2 * i + 1] = im;
  }

  /** Where the modes move when only `units` stay online. It gives `undefined` where the interpolation loses one. */
  modes(units: readonly number[]): Mode[] | undefined {
    const { point, spacing } = this;
    const shed: number[] = [];
    for (let d = 0; d < units.length; d++) if (units[d] !== point.units[d]) shed.push(d);
    if (shed.length === 0) return [...this.poles];
    const shares = shed.map((d) => 1 - units[d] / point.units[d]);
    // With the poles divided out, a mode that hardly moves is still a zero.
    const poles = this.poles.map(rootOf);
    const values: Complex[] = [];
    const zeros: Complex[] = [];
    for (const start of poles) {
      let zero: Complex | undefined = start;
      for (let count = 0, centre = -WINDOW; Math.abs(zero.im / spacing - centre) > 1; count++) {
        centre = Math.round(zero.im / spacing);
        if (count === MAX_WINDOWS || centre < WINDOW / 2) return undefined;
        for (let i = 0; i < WINDOW; i++) {
          const k = centre + (i & 1 ? -((i + 1) >> 1) : i >> 1);
          values[k] ??= this.value(k, shed, shares);
          this.place(i, k, values[k], poles, zeros);
        }
        zero = zeroNear(this.nodes, this.window, zero, 2 * spacing);
        if (!zero) return undefined;
      }
      zeros.push(zero);
    }
    return zeros.map((zero) => modeAt(zero, this.solver.system.gridHz)).sort(leastDampedFirst);
  }
}
