import { type Complex, complex, conj, mul, scale } from "../numerics/complex.js";
import { type CircuitValues, GROUND } from "./circuit.js";
import type { Unit } from "./devices/device.js";
import { linearise } from "./devices/linearise.js";
import type { OperatingPoint, SteadyState } from "./operating-point.js";
import { omegaOf } from "./system.js";

// The whole system in the dq frame, each complex state as its d and then its q part:
//
//     node        (b/ω₀)·dv/dt = (currents in) − (g + jb)·v + source
//     element     (x/ω₀)·di/dt = fromWeight·v_from − toWeight·v_to − v_C − (r + jx)·i + source
//     capacitor   (1/ω₀)·dv_C/dt = xc·i − j·v_C
//
// and then the devices. The constant sources are whatever holds the operating point: the machines' internal voltages and
// any generation that has no dynamics.

interface DeviceStates {
  readonly device: number;
  readonly unit: Unit;
  /** Where its bus voltage and its own states begin. */
  readonly bus: number;
  readonly first: number;
}

/** Calls `add` for each entry of a matrix. Entries at one place add up. */
export type EntrySink = (row: number, column: number, value: number) => void;

const NONE = -1;

export class StateEquations {
  readonly size: number;
  /** The state at the operating point. */
  readonly initial: Float64Array;
  /** Where each element's current, and its capacitor's voltage, begin in the state; −1 for none. */
  readonly currentAt: readonly number[];
  readonly capacitorAt: readonly number[];
  readonly devices: readonly DeviceStates[];
  /** The linear part: each term's factor times the state at its column adds to the equation at its row. */
  private places = new Int32Array();
  private factors = new Float64Array();
  /** For each state of the network, what turns its equation into a derivative. */
  private readonly gains: Float64Array;
  private readonly sources: Float64Array;
  private sizes: ArrayLike<number> = [];
  private readonly own: { x: Float64Array; dx: Float64Array }[];

  constructor(
    private readonly steady: SteadyState,
    point: OperatingPoint,
  ) {
    const { values, units, voltages } = point;
    const state = steady.circuit.busOf.flatMap((bus) => [voltages[bus].re, voltages[bus].im]);
    const append = ({ re, im }: Complex): number => state.push(re, im) - 2;
    this.currentAt = values.x.map((x, k) => (x ? append(steady.seriesCurrent(point, k)) : NONE));
    this.capacitorAt = values.xc.map((xc, k) =>
      xc ? append(mul(complex(0, -xc), steady.seriesCurrent(point, k))) : NONE,
    );
    this.gains = new Float64Array(state.length).fill(1);
    this.sources = new Float64Array(state.length);
    this.devices = units.flatMap((count, device) => {
      if (count === 0) return [];
      const unit = steady.unit(point, device);
      return [
        { device, unit, bus: 2 * steady.deviceNodes[device], first: state.push(...unit.state) - unit.state.length },
      ];
    });
    this.own = this.devices.map(({ unit }) => ({ x: unit.state.slice(), dx: new Float64Array(unit.state.length + 2) }));
    this.initial = Float64Array.from(state);
    this.size = state.length;
    this.change(values, steady.sizes(point));
    const rates = new Float64Array(this.size);
    this.derivatives(this.initial, rates);
    this.sources.set(this.gains.map((gain, i) => -rates[i] / gain));
  }

  /** Takes a circuit with elements removed or capacitors bypassed, or devices of other sizes. Sources and controller references stay. */
  change({ r, x, xc, g, b }: CircuitValues, sizes: ArrayLike<number>): void {
    const { circuit, system } = this.steady;
    const omega0 = omegaOf(system);
    const [places, factors]: number[][] = [[], []];
    const term = (row: number, column: number, { re, im }: Complex): void => {
      places.push(row, column);
      factors.push(re, im);
    };
    this.sizes = sizes;
    this.gains.fill(0);
    for (let node = 0; node < circuit.size; node++) {
      this.gains.fill(omega0 / b[node], 2 * node, 2 * node + 2);
      term(2 * node, 2 * node, complex(-g[node], -b[node]));
    }
    for (const [k, { from, to, fromWeight, toWeight }] of circuit.elements.entries()) {
      const [i, capacitor] = [this.currentAt[k], this.capacitorAt[k]];
      if (x[k] === 0) continue;
      this.gains.fill(omega0 / x[k], i, i + 2);
      term(i, i, complex(-r[k], -x[k]));
      term(i, 2 * from, fromWeight);
      term(2 * from, i, scale(conj(fromWeight), -1));
      if (to !== GROUND) {
        term(i, 2 * to, complex(-toWeight));
        term(2 * to, i, complex(toWeight));
      }
      if (capacitor === NONE || xc[k] === 0) continue;
      this.gains.fill(omega0, capacitor, capacitor + 2);
      term(i, capacitor, complex(-1));
      term(capacitor, i, complex(xc[k]));
      term(capacitor, capacitor, complex(0, -1));
    }
    [this.places, this.factors] = [Int32Array.from(places), Float64Array.from(factors)];
  }

  /** The derivatives of one unit of `devices[k]`, and then its current. The next call writes over them. */
  private unitRates(k: number, x: Float64Array): Float64Array {
    const { unit, bus, first } = this.devices[k];
    const { x: own, dx } = this.own[k];
    for (let j = 0; j < own.length; j++) own[j] = x[first + j];
    unit.derivatives(own, x[bus], x[bus + 1], dx);
    return dx;
  }

  /** The current of one unit of `devices[k]` towards the grid. */
  unitCurrent(k: number, x: Float64Array): Complex {
    const rates = this.unitRates(k, x);
    return complex(rates[rates.length - 2], rates[rates.length - 1]);
  }

  derivatives(x: Float64Array, dx: Float64Array): void {
    const { gains, places, factors, devices, sizes } = this;
    dx.set(this.sources);
    for (let t = 0; t < places.length; t += 2) {
      const row = places[t];
      const d = x[places[t + 1]];
      const q = x[places[t + 1] + 1];
      const re = factors[t];
      const im = factors[t + 1];
      dx[row] += re * d - im * q;
      dx[row + 1] += re * q + im * d;
    }
    for (let k = 0; k < devices.length; k++) {
      const { device, bus, first } = devices[k];
      const order = this.own[k].x.length;
      // A device that is wholly shed is disconnected, and its states stand still.
      if (sizes[device] === 0) {
        dx.fill(0, first, first + order);
        continue;
      }
      const rates = this.unitRates(k, x);
      for (let j = 0; j < order; j++) dx[first + j] = rates[j];
      dx[bus] += sizes[device] * rates[order];
      dx[bus + 1] += sizes[device] * rates[order + 1];
    }
    for (let i = 0; i < gains.length; i++) dx[i] *= gains[i];
  }

  /** The entries of the Jacobian at the state `x`. Their places do not depend on `x`. */
  jacobian(x: Float64Array, add: EntrySink): void {
    const { gains, places, factors } = this;
    for (let t = 0; t < places.length; t += 2) {
      const [row, column] = [places[t], places[t + 1]];
      const [re, im] = [factors[t] * gains[row], factors[t + 1] * gains[row]];
      add(row, column, re);
      add(row, column + 1, -im);
      add(row + 1, column, im);
      add(row + 1, column + 1, re);
    }
    for (const { device, unit, bus, first } of this.devices) {
      if (this.sizes[device] === 0) continue;
      const own = x.subarray(first, first + unit.state.length);
      const { order, a, b, c } = linearise(unit, complex(x[bus], x[bus + 1]), own);
      for (let i = 0; i < order; i++) {
        for (let j = 0; j < order; j++) add(first + i, first + j, a[i * order + j]);
        for (let axis = 0; axis < 2; axis++) {
          add(first + i, bus + axis, b[2 * i + axis]);
          add(bus + axis, first + i, this.gains[bus] * this.sizes[device] * c[axis * order + i]);
        }
      }
    }
  }

  /** The state matrix at the operating point, row by row. */
  matrix(): Float64Array {
    const a = new Float64Array(this.size ** 2);
    this.jacobian(this.initial, (row, column, value) => {
      a[row * this.size + column] += value;
    });
    return a;
  }
}
