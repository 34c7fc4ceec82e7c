import { type Complex, complex } from "../../numerics/complex.js";
import { eigenvalues } from "../../numerics/eigenvalues.js";
import { MatrixFraction } from "../../numerics/matrix-fraction.js";
import type { Unit } from "../devices/device.js";
import { emptyModel, linearise, type StateSpace } from "../devices/linearise.js";
import { heap, kernels, SEQUENCE_PLACES, SPARE_BLOCK, SPARE_COEFFICIENTS } from "./kernels.js";
import { DAMPED_SIGMA } from "./mode.js";

/** A pole further left than this, in 1/s, is too far from the contour to hide a mode between two of its samples. */
const SHARP_SIGMA = -40;
/** At low frequencies the samples are closer, and the limit is this multiple of the pole's angular frequency. */
const SHARP_SLOPE = -0.64;
/** The ratio between neighbouring frequencies at which passivity is tested, and the margin on the highest that fails. */
const PASSIVITY_STEP = 1.02;
const PASSIVITY_MARGIN = 1.25;

/** What holds for a device over its whole operating range. */
export interface Survey {
  /** Whether it has lightly damped poles, which must then be found at every operating point. */
  readonly rings: boolean;
  /** The angular frequency above which it is passive, or 0 if it is passive above the band. */
  readonly activeOmega: number;
}

/** A unit's small-signal model at one operating point, and what has been computed from it. */
interface Linearisation {
  readonly fraction: MatrixFraction;
  /** Its poles are moved right by the margin of damping, so that one test of stability covers that margin too. */
  readonly shifted: StateSpace;
  /** While the fraction is an interpolated one, `shifted` is out of date, and this gives the unit for it. */
  pending: (() => { unit: Unit; u: Complex }) | undefined;
  key: object | undefined;
  poles: Complex[] | undefined;
  isDamped: boolean | undefined;
}

const emptyLinearisation = (order: number): Linearisation => ({
  fraction: new MatrixFraction(order),
  shifted: emptyModel(order),
  pending: undefined,
  key: undefined,
  poles: undefined,
  isDamped: undefined,
});

/** One unit's admittance at any s, looking into it from the grid bus. */
export class DeviceAdmittance {
  /** After `evaluate`: Y₊₊, Y₊₋, Y₋₊ and Y₋₋, each as its real and imaginary part. */
  readonly sequences = new Float64Array(8);
  private current: Linearisation;
  private previous: Linearisation | undefined;

  constructor(order: number) {
    this.current = emptyLinearisation(order);
  }

  get fraction(): MatrixFraction {
    return this.current.fraction;
  }

  /** Takes the device at a new operating point, which `recall` can find by `key`. */
  set(unit: Unit, u: Complex, key?: object): void {
    const { current } = this;
    const { a, b, c } = this.linearised(unit, u);
    current.fraction.set(a, b, c);
    current.poles = current.isDamped = undefined;
    current.key = key;
  }

  /** The same, once `fraction` has been written from outside. The unit is asked for only if its poles are. */
  adopt(pending: Linearisation["pending"], key: object): void {
    const { current } = this;
    current.pending = pending;
    current.poles = current.isDamped = undefined;
    current.key = key;
  }

  private linearised(unit: Unit, u: Complex): StateSpace {
    const shifted = linearise(unit, u, unit.state, this.current.shifted);
    for (let i = 0; i < shifted.order; i++) shifted.a[i * shifted.order + i] -= DAMPED_SIGMA;
    this.current.pending = undefined;
    return shifted;
  }

  /**
   * Returns to the operating point `key` if it is one of the last two, as a search does after each order that it checks.
   * Otherwise it gives false, and `set` must follow.
   */
  recall(key: object): boolean {
    const { current } = this;
    if (current.key === key) return true;
    this.current = this.previous ?? emptyLinearisation(current.shifted.order);
    this.previous = current;
    this.current.fraction.renew();
    return this.current.key === key;
  }

  /** The unit's modes on a bus of fixed voltage, with each conjugate pair once. */
  poles(): Complex[] {
    const { current } = this;
    const pending = current.pending?.();
    if (pending) this.linearised(pending.unit, pending.u);
    current.poles ??= eigenvalues(current.shifted.a, current.shifted.order)
      .filter(({ im }) => im >= 0)
      .map(({ re, im }) => complex(re + DAMPED_SIGMA, im));
    return current.poles;
  }

  /** Whether every pole that the bus can excite is damped, by a test that is far cheaper than `poles`. */
  isDamped(): boolean {
    this.current.isDamped ??= this.fraction.isStable();
    return this.current.isDamped;
  }

  /** Whether the Hermitian part of the admittance is positive definite at `s`. */
  isPassive(s: Complex): boolean {
    this.evaluate(s);
    const y = this.sequences;
    return y[0] > 0 && 4 * y[0] * y[6] > (y[2] + y[4]) ** 2 + (y[3] - y[5]) ** 2;
  }

  /** Examines the device at the operating points `cases`, from the band up to `limit`, in rad/s. */
  survey(cases: readonly { unit: Unit; u: Complex }[], [low, high]: readonly number[], limit: number): Survey {
    let [rings, active] = [false, 0];
    for (const { unit, u } of cases) {
      this.set(unit, u);
      for (const { re, im } of this.poles()) {
        rings ||= re > DAMPED_SIGMA || (im >= 0.8 * low && im <= high && re > Math.max(SHARP_SIGMA, SHARP_SLOPE * im));
        // Beside a sharp pole, the admittance can be active over less than one step.
        if (im > high && im < limit && re > (1 - PASSIVITY_STEP) * im) {
          if ([-2, -1, 0, 1, 2].some((k) => !this.isPassive(complex(0, im + k * re)))) active = Math.max(active, im);
        }
      }
      for (let omega = Math.max(high, active); omega < limit; omega *= PASSIVITY_STEP) {
        if (!this.isPassive(complex(0, omega))) active = omega;
      }
    }
    return { rings: rings || active > 0, activeOmega: Math.min(limit, PASSIVITY_MARGIN * active) };
  }

  evaluate(s: Complex): void {
    const { fraction, sequences } = this;
    for (let k = 0; k < 8; k++) heap[SPARE_BLOCK / 8 + k] = 0;
    heap.set(fraction.coefficients, SPARE_COEFFICIENTS / 8);
    kernels.stampDevice(SPARE_BLOCK, 1, SPARE_COEFFICIENTS, fraction.terms, s.re - DAMPED_SIGMA, s.im);
    for (let k = 0; k < 8; k++) sequences[k] = heap[SPARE_BLOCK / 8 + SEQUENCE_PLACES[k]];
  }
}
