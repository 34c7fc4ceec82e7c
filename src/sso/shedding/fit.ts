import { abs, add, arg, type Complex, complex, conj, mul, polar, scale, sub } from "../../numerics/complex.js";
import { dot } from "../../numerics/least-squares.js";
import { normalEquations } from "../../numerics/normal-equations.js";
import { pooledVector } from "../../numerics/pool.js";
import { clamp, sum, tabulate } from "../../numerics/vectors.js";
import type { OperatingPoint, SteadyState } from "../operating-point.js";
import { departuresOf, type Freedom } from "./departures.js";
import { phasorSlopes } from "./jacobian.js";
import { phasorOf, phasorsOf } from "./measurement.js";
import type { PhasorReading, Reading } from "./reading.js";

// State estimation by weighted least squares: the study's power flow is fitted to the phasors by Gauss-Newton steps. The
// unknowns are each farm's power, each capacitor's share of its line, each plant's power, any departures from the study,
// and the reference's angle. Each has a weak pseudo-measurement, so that what no PMU observes gets a wide standard error.

/** The turbines online at each farm, and the units at each plant. */
export type Counts = Readonly<Record<"turbines" | "units", readonly number[]>>;

/** What is taken as given in a fit. */
export interface Hypothesis extends Counts {
  readonly linesOut: readonly string[];
  /** The lines that may have a capacitor in service, and the share that each is expected to have. */
  readonly capacitors: readonly string[];
  readonly shares: readonly number[];
  /** The ways in which loads and generators may differ from the study. With none they are as it has them. */
  readonly freedoms: readonly Freedom[];
  /** The phasors to fit. */
  readonly phasors: readonly (PhasorReading | undefined)[];
}

export interface Fit extends Hypothesis {
  /** Each farm's power, as a count of turbines at their rating; each capacitor's share; each plant's `pu`; each freedom's amount. */
  readonly unknowns: Float64Array;
  /** The standard errors of the powers and the shares, if the readings' own are right. */
  readonly errors: Float64Array;
  /** What the model gives for each phasor, in the measurement's reference. */
  readonly expected: readonly Complex[];
  /** Two for each phasor, along it and across it, in its standard errors. Zero for one that is not fitted. */
  readonly residuals: Float64Array;
  /** For each residual, the share of a change in its reading that the fit follows. */
  leverages(): Float64Array;
  readonly squares: number;
  /** What `squares` would be with other lines out, to first order. It is infinite without a power flow. */
  squaresWith(linesOut: readonly string[]): number;
}

/** A power flow of the model, and its values of the fitted phasors. */
interface Modelled {
  readonly point: OperatingPoint;
  readonly values: readonly Complex[];
}

export const rowsOf = ({ phasors }: Pick<Reading, "phasors">): number => 2 * phasors.filter(Boolean).length;

/** The degrees of freedom of the residuals. */
export const redundancyOf = (fit: Fit): number => Math.max(1, rowsOf(fit) - fit.errors.length - 1);

/** The r.m.s. of the residuals, in standard errors. */
export const normalisedResidual = (fit: Fit): number => Math.sqrt(fit.squares / redundancyOf(fit));

const MAX_STEPS = 12;
const MAX_HALVINGS = 4;
const MAX_COMPENSATION = 0.99;
/** The steps of the differences, in turbines and in the other unknowns. */
const POWER_STEP = 0.5;
const SMALL_STEP = 0.002;
/** The Jacobian serves for the next step too after a gain in the sum of squares below this, and near the predicted one. */
const NEAR_SQUARES = 1e5;
/**
 * How far a farm's share of its rating may be expected to lie from that of all farms. The phasors outweigh this, except
 * between farms at one node, which they cannot tell apart. Then the same for a capacitor's share, from the expected one.
 */
const SHARE_SPREAD = 0.3;
const SHARED_NODE_SPREAD = 0.15;
const CAPACITOR_SPREAD = 0.2;
/** The same for a plant's power, in p.u. from the study's. */
const SHARED_PLANT_SPREAD = 0.05;
/** In turbines. It lets a farm whose count is wrongly 0 show its power. */
const EMPTY_FARM_SPREAD = 30;

/** The fit from `start`, or `undefined` when the hypothesis has no power flow there. */
export function fitState(steady: SteadyState, hypothesis: Hypothesis, start: Float64Array): Fit | undefined {
  const { linesOut, capacitors, shares, turbines, units, freedoms, phasors } = hypothesis;
  const { farms, network, normal } = steady.system;
  const { pu: usual = [] } = normal;
  const firstPlant = farms.length + capacitors.length;
  const firstFreedom = firstPlant + usual.length;
  const windMs = farms.map(({ turbine }) => turbine.ratedWindMs);
  const modelled = (x: Float64Array, open = linesOut): Modelled | undefined => {
    const compensation = Object.fromEntries(capacitors.map((id, c) => [id, x[farms.length + c]]));
    const departures = departuresOf(steady.system, freedoms, x.subarray(firstFreedom));
    const powers = farms.map((_, f) => x[f]);
    const pu = usual.map((_, p) => x[firstPlant + p]);
    const point = steady.solve({ linesOut: open, compensation, turbines: powers, windMs, units, pu, departures });
    return typeof point === "string" ? undefined : { point, values: fitted.map((p) => phasorOf(steady, point, p)) };
  };
  const fitted = [...phasors.keys()].filter((p) => phasors[p]);
  const readings = fitted.map((p) => phasors[p] as PhasorReading);
  const sizes = readings.map(({ value }) => abs(value));
  const directions = readings.map(({ value }) => polar(1, -arg(value)));
  /** The first row of the pseudo-measurements. */
  const first = 2 * fitted.length;
  const online = Math.max(1, sum(turbines));
  const isShared = steady.deviceNodes.map(
    (node) => steady.deviceNodes.indexOf(node) !== steady.deviceNodes.lastIndexOf(node),
  );
  /** The standard deviation of each unknown's pseudo-measurement. */
  const spreads = [
    ...turbines.map((count, f) =>
      isShared[f] ? SHARED_NODE_SPREAD * count + 0.01 : SHARE_SPREAD * count + EMPTY_FARM_SPREAD,
    ),
    ...capacitors.map(() => CAPACITOR_SPREAD),
    ...usual.map((_, p) => (isShared[farms.length + p] ? SHARED_PLANT_SPREAD : 1)),
    ...freedoms.map(() => 1),
  ];
  const length = first + spreads.length;
  const packed = (values: readonly Complex[]): Float64Array => {
    const rows = pooledVector(length);
    for (let k = 0; k < values.length; k++) {
      rows[2 * k] = values[k].re;
      rows[2 * k + 1] = values[k].im;
    }
    return rows;
  };
  /** Turns the phasors at the start of each vector by `angle`, and resolves them along and across their readings, in standard errors. */
  const resolve = (vectors: readonly Float64Array[], angle: number): void => {
    const turn = polar(1, angle);
    for (let k = 0; k < fitted.length; k++) {
      const { re, im } = mul(turn, directions[k]);
      const [along, across] = [1 / readings[k].errors[0], 1 / readings[k].errors[1]];
      for (const rows of vectors) {
        const real = rows[2 * k];
        rows[2 * k] = (real * re - rows[2 * k + 1] * im) * along;
        rows[2 * k + 1] = (real * im + rows[2 * k + 1] * re) * across;
      }
    }
  };
  const residualsOf = (x: Float64Array, { values }: Modelled, angle: number): Float64Array => {
    const rows = packed(values);
    resolve([rows], angle);
    for (let i = 0; i < first; i++) rows[i] = (i & 1 ? 0 : sizes[i >> 1] / readings[i >> 1].errors[0]) - rows[i];
    const share = sum(x.subarray(0, farms.length)) / online;
    for (let f = 0; f < farms.length; f++) rows[first + f] = share * turbines[f];
    rows.set(shares, first + farms.length);
    rows.set(usual, first + firstPlant);
    for (let j = 0; j < x.length; j++) rows[first + j] = (rows[first + j] - x[j]) / spreads[j];
    return rows;
  };
  /** Remote regulation, a distributed slack and DC lines act outside the power flow's Jacobian, and need a solve for each unknown. */
  const differences = (x: Float64Array, { values }: Modelled): Float64Array[] =>
    Array.from(x, (value, j) => {
      const by = j < farms.length ? -POWER_STEP : -SMALL_STEP;
      const there = modelled(x.with(j, value + by))?.values ?? values;
      return packed(there.map((it, k) => scale(sub(it, values[k]), 1 / by)));
    });
  /** The fall of the residuals with each unknown, and last with the reference's angle. */
  const jacobianOf = (x: Float64Array, model: Modelled, angle: number): Float64Array[] => {
    const columns = phasorSlopes(steady, model.point, hypothesis, fitted, length) ?? differences(x, model);
    for (let j = 0; j < x.length; j++) columns[j][first + j] = 1 / spreads[j];
    for (let j = 0; j < farms.length; j++)
      for (let f = 0; f < farms.length; f++) columns[j][first + f] -= turbines[f] / (online * spreads[f]);
    columns.push(packed(model.values.map(({ re, im }) => complex(-im, re))));
    resolve(columns, angle);
    return columns;
  };

  const voltages = fitted.filter((p) => p < network.buses.length).length;
  const angleOf = ({ values }: Modelled): number => {
    const overlaps = values.slice(0, voltages || undefined).map((it, k) => mul(readings[k].value, conj(it)));
    return arg(overlaps.map((it) => scale(it, 1 / (abs(it) || 1))).reduce(add, complex(0)));
  };

  let x = start;
  let model = modelled(x);
  if (!model) return undefined;
  let angle = angleOf(model);
  let residuals = residualsOf(x, model, angle);
  let linear = normalEquations([]);
  for (let step = 0, isStale = true; step < MAX_STEPS; step++) {
    const from = residuals;
    if (isStale) linear = normalEquations(jacobianOf(x, model, angle));
    const { solution, residual } = linear(from);
    const squares = dot(from, from);
    if (squares - dot(residual, residual) < 0.1 + 1e-4 * squares) break;
    for (let halvings = 0; residuals === from && halvings <= MAX_HALVINGS; halvings++) {
      const move = solution.map((it) => it / 2 ** halvings);
      const next = x.map((value, j) =>
        j < farms.length || j >= firstPlant ? value + move[j] : clamp(value + move[j], -0.5, MAX_COMPENSATION),
      );
      const there = modelled(next);
      const rows = there && residualsOf(next, there, angle + move[x.length]);
      if (there && rows && dot(rows, rows) < squares)
        [x, model, angle, residuals] = [next, there, angle + move[x.length], rows];
    }
    if (residuals === from && isStale) break;
    const gain = squares - dot(residuals, residuals);
    isStale = gain > NEAR_SQUARES || gain < 0.5 * (squares - dot(residual, residual));
  }
  const turn = polar(1, angle);
  const expected = phasorsOf(steady, model.point).map((phasor) => mul(phasor, turn));
  const errors = tabulate(firstFreedom, (j) => Math.sqrt(linear.variance(j)));
  const byPhasor = (rows: Float64Array): Float64Array => {
    const all = new Float64Array(2 * phasors.length);
    for (let i = 0; i < first; i++) all[2 * fitted[i >> 1] + (i & 1)] = rows[i];
    return all;
  };
  return {
    ...hypothesis,
    unknowns: x,
    errors,
    expected,
    residuals: byPhasor(residuals),
    leverages: () => byPhasor(linear.leverages()),
    squares: dot(residuals, residuals),
    squaresWith(open: readonly string[]): number {
      const there = modelled(x, open);
      if (!there) return Infinity;
      const { residual } = linear(residualsOf(x, there, angleOf(there)));
      return dot(residual, residual);
    },
  };
}
