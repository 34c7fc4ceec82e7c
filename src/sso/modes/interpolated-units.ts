import { abs, type Complex, complex } from "../../numerics/complex.js";
import type { MatrixFraction } from "../../numerics/matrix-fraction.js";
import type { Device } from "../devices/kinds.js";
import { DeviceAdmittance } from "./admittance.js";

// A screen meets the same turbine at the same wind thousands of times, and only its bus voltage differs. The voltage's
// angle only rotates the admittance, and the coefficients of its matrix fraction are smooth in the magnitude. So they are
// interpolated by Chebyshev polynomials, which takes a tenth of the time of a linearisation.

/** Each interpolation spans this much voltage, in p.u., with this many nodes. */
const WIDTH = 0.04;
const NODES = 6;
/** It is used only if its last term is below this share of each coefficient's size. */
const TOLERANCE = 1e-7;
/** It is built once it has been asked for this often. */
const WORTHWHILE = 2 * NODES;

/** For each coefficient its Chebyshev terms; null where they do not converge; or how often it has been asked for. */
type Span = Float64Array | null | number;

/** The coefficients with D's leading matrix made the identity. That form is unique, whatever pivots led to the fraction. */
function monic({ coefficients, terms }: MatrixFraction): Float64Array {
  const [a, b, c, d] = coefficients.subarray(8 * (terms - 1));
  const determinant = a * d - b * c;
  return coefficients.map((own, i) =>
    i % 2 === 0 ? (own * d - coefficients[i + 1] * c) / determinant : (own * a - coefficients[i - 1] * b) / determinant,
  );
}

/** The admittance of one kind of unit, with its parameters, while it delivers no reactive power. */
export class InterpolatedUnit {
  private readonly spans = new Map<number, Span[]>();
  private readonly exact: DeviceAdmittance;
  private readonly weights = new Float64Array(NODES).fill(1);

  constructor(
    private readonly device: Device,
    private readonly omega0: number,
  ) {
    this.exact = new DeviceAdmittance(device.states.length);
  }

  private build(input: number, k: number): Float64Array | null {
    const { device, exact, omega0 } = this;
    const angles = Array.from({ length: NODES }, (_, n) => (Math.PI * (n + 0.5)) / NODES);
    const samples = angles.map((angle) => {
      const u = complex(WIDTH * (k + 0.5 + 0.5 * Math.cos(angle)));
      exact.set(device.start({ u, i: complex(device.power(input) / u.re), omega0, input }), u);
      return monic(exact.fraction);
    });
    // Both columns of D must be of half the order, so that every state is controllable.
    const length = 8 * (device.states.length / 2 + 1);
    if (samples.some((it) => it.length !== length)) return null;
    const terms = new Float64Array(length * NODES);
    for (const [n, sample] of samples.entries()) {
      for (let t = 0; t < NODES; t++) {
        const weight = ((t === 0 ? 1 : 2) * Math.cos(t * angles[n])) / NODES;
        for (let i = 0; i < length; i++) terms[NODES * i + t] += weight * sample[i];
      }
    }
    for (let first = 0; first < length; first += 4) {
      const sizeOf = (t: number): number => Math.hypot(...[0, 1, 2, 3].map((i) => terms[NODES * (first + i) + t]));
      if (!(sizeOf(NODES - 1) <= TOLERANCE * sizeOf(0))) return null;
    }
    return terms;
  }

  private spanOf(input: number, k: number): Float64Array | null {
    const spans = this.spans.get(input) ?? [];
    if (spans.length === 0) this.spans.set(input, spans);
    const span = spans[k] === undefined ? 0 : spans[k];
    if (typeof span !== "number") return span;
    const built = span < WORTHWHILE ? null : this.build(input, k);
    spans[k] = span < WORTHWHILE ? span + 1 : built;
    return built;
  }

  /** Sets `fraction` to the unit's at the bus voltage `u`, and tells whether it could. */
  write(fraction: MatrixFraction, input: number, u: Complex): boolean {
    const vm = abs(u);
    const k = Math.floor(vm / WIDTH);
    const terms = this.spanOf(input, k);
    if (!terms) return false;
    const { weights } = this;
    weights[1] = 2 * (vm / WIDTH - k) - 1;
    for (let t = 2; t < NODES; t++) weights[t] = 2 * weights[1] * weights[t - 1] - weights[t - 2];
    const coefficients = fraction.resetToDegree(terms.length / (8 * NODES) - 1);
    const cos = u.re / vm;
    const sin = u.im / vm;
    // Each column of D and of N is a d and a q part, which turn with the voltage.
    for (let column = 0; column < coefficients.length / 2; column++) {
      const i = 2 * column - (column & 1);
      let d = 0;
      let q = 0;
      for (let t = 0; t < NODES; t++) {
        d += weights[t] * terms[NODES * i + t];
        q += weights[t] * terms[NODES * (i + 2) + t];
      }
      coefficients[i] = cos * d - sin * q;
      coefficients[i + 2] = sin * d + cos * q;
    }
    return true;
  }
}
