import { type Complex, complex, conj, mul, scale } from "../../numerics/complex.js";
import { pooledVector } from "../../numerics/pool.js";
import { sum } from "../../numerics/vectors.js";
import { lineIndex } from "../lines.js";
import type { OperatingPoint, SteadyState } from "../operating-point.js";
import type { Hypothesis } from "./fit.js";

// The measurement Jacobian of state estimation, from one factorisation of the power flow's own Jacobian.

const ZERO = complex(0);
const ONE = complex(1);
const POWER_STEP_PU = 1e-6;

/** A phasor as `own` times the voltage of bus `at`, plus `other` times that of bus `far`. */
interface Meter {
  readonly at: number;
  readonly own: Complex;
  readonly far: number;
  readonly other: Complex;
}

function meterOf(steady: SteadyState, point: OperatingPoint, p: number): Meter {
  const k = p - point.voltages.length;
  if (k < 0) return { at: p, own: ONE, far: p, other: ZERO };
  if (point.values.x[k] === 0) return { at: 0, own: ZERO, far: 0, other: ZERO };
  const { elements, busOf } = steady.circuit;
  const { from, to, fromWeight, toWeight } = elements[k];
  const y = steady.seriesAdmittance(point, k);
  return {
    at: busOf[from],
    own: steady.enteringCurrent(k, mul(y, fromWeight), ONE),
    far: busOf[to],
    other: steady.enteringCurrent(k, scale(y, -toWeight), ZERO),
  };
}

/**
 * For each unknown of a fit, the derivatives of the `fitted` phasors as real and imaginary parts, at the start of a
 * vector of `length`. It gives nothing where controls outside the power flow's Jacobian act too.
 */
export function phasorSlopes(
  steady: SteadyState,
  point: OperatingPoint,
  { capacitors, freedoms }: Pick<Hypothesis, "capacitors" | "freedoms">,
  fitted: readonly number[],
  length: number,
): Float64Array[] | undefined {
  const response = steady.voltageResponse(point);
  if (!response) return undefined;
  const { system, devices, deviceBuses, circuit, planned } = steady;
  const { network, farms, plants = [] } = system;
  const meters = fitted.map((p) => meterOf(steady, point, p));
  const solved = (): Float64Array => {
    const v = response.solve();
    const column = pooledVector(length);
    for (let m = 0; m < meters.length; m++) {
      const { at, own, far, other } = meters[m];
      column[2 * m] = own.re * v[2 * at] - own.im * v[2 * at + 1] + other.re * v[2 * far] - other.im * v[2 * far + 1];
      column[2 * m + 1] =
        own.re * v[2 * at + 1] + own.im * v[2 * at] + other.re * v[2 * far + 1] + other.im * v[2 * far];
    }
    return column;
  };

  const plannedMw = sum(planned.generationMw);
  const infeedMw = sum([...farms, ...plants].map((_, d) => point.units[d] * devices[d].unitMva * point.powers[d].re));
  const givesWay = plannedMw > 0 && infeedMw < (point.scenario.load ?? 1) * plannedMw;
  const byInfeed = (d: number, mw: number): Float64Array => {
    response.addGeneration(deviceBuses[d], mw, 0);
    for (let i = 0; givesWay && i < planned.generationMw.length; i++)
      if (planned.generationMw[i]) response.addGeneration(i, (-mw * planned.generationMw[i]) / plannedMw, 0);
    return solved();
  };
  const byPlant = (d: number): Float64Array => {
    const slope = (devices[d].power(point.inputs[d] + POWER_STEP_PU) - point.powers[d].re) / POWER_STEP_PU;
    return byInfeed(d, point.units[d] * devices[d].unitMva * slope);
  };
  // More compensation passes more current at the same voltages, which acts as an injection at each end.
  const byShare = (k: number): Float64Array => {
    if (point.values.x[k] === 0) return solved();
    const { from, to, toWeight } = circuit.elements[k];
    const perShare = mul(steady.seriesAdmittance(point, k), complex(0, point.values.x[k]));
    const series = mul(steady.seriesCurrent(point, k), perShare);
    const entering = steady.enteringCurrent(k, series, ZERO);
    const draw = (bus: number, current: Complex): void => {
      const { re, im } = scale(mul(point.voltages[bus], conj(current)), -network.baseMva);
      response.addGeneration(bus, re, im);
    };
    draw(circuit.busOf[from], entering);
    draw(circuit.busOf[to], scale(series, -toWeight));
    const [column, m] = [solved(), fitted.indexOf(network.buses.length + k)];
    if (m >= 0) column.set([column[2 * m] + entering.re, column[2 * m + 1] + entering.im], 2 * m);
    return column;
  };
  const byFreedom = (freedom: Hypothesis["freedoms"][number]): Float64Array => {
    for (const [quantity, bus, amount] of freedom) {
      if (quantity === "loadMw") response.addLoad(bus, amount, 0);
      else if (quantity === "loadMvar") response.addLoad(bus, 0, amount);
      else if (quantity === "generationMw") response.addGeneration(bus, amount, 0);
      else if (quantity === "generationMvar") response.addGeneration(bus, 0, amount);
      else response.addSetPoint(bus, amount);
    }
    return solved();
  };
  return [
    ...farms.map((_, f) => byInfeed(f, devices[f].unitMva * point.powers[f].re)),
    ...capacitors.map((id) => byShare(lineIndex(network, id))),
    ...plants.map((_, p) => byPlant(farms.length + p)),
    ...freedoms.map(byFreedom),
  ];
}
