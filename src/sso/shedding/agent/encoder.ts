import { EigenvalueDecomposition } from "ml-matrix";
import type { Complex } from "../../../numerics/complex.js";
import { dot } from "../../../numerics/least-squares.js";
import { pooledVector } from "../../../numerics/pool.js";
import { standardDeviation } from "../../../numerics/statistics.js";
import { mean, tabulate } from "../../../numerics/vectors.js";
import type { System } from "../../system.js";
import { channelsOf } from "../measurement.js";

// A grid's phasors are strongly correlated: a few dozen principal components hold nearly all their variance. One farm's
// wind changes them far less than an outage does, so the components are scaled to similar sizes.

/** A fixed linear map from features to their principal components, as plain data. */
export type Encoding = Readonly<Record<"centres" | "scales" | "axes" | "spreads", Float32Array>>;

/** The principal components take time as the cube of this. A larger grid is seen through the PMUs at its farms alone. */
export const MAX_FEATURES = 1500;
/** The floor of a feature's scale, in p.u. Smaller variation is mostly noise. */
const LEAST_SCALE = 0.005;
/** The floor of a component's scale. Full whitening of the weak components slows learning. */
const LEAST_SPREAD = 0.8;

/** Converts phasors and turbines online to a feature vector. */
export class Encoder {
  readonly size: number;
  private readonly metered: readonly number[];
  private readonly buses: number;
  private readonly usualTurbines: number;

  constructor(system: System) {
    const { phasors } = channelsOf(system);
    const all = [...phasors.keys()].filter((p) => phasors[p].isMetered);
    const atFarms = new Set(system.farms.map(({ bus }) => bus));
    const isLarge = 2 * all.length + system.farms.length > MAX_FEATURES;
    this.metered = isLarge ? all.filter((p) => atFarms.has(phasors[p].bus)) : all;
    this.buses = this.metered.filter((p) => p < system.network.buses.length).length;
    this.usualTurbines = usualTurbines(system);
    this.size = 2 * this.metered.length + system.farms.length;
  }

  /** The real and imaginary part of each phasor, rotated so that the sum of the voltages is real; then the turbines. */
  features(phasorAt: (p: number) => Complex, turbines: readonly number[]): Float64Array {
    const { metered } = this;
    const features = pooledVector(this.size);
    let sumRe = 0;
    let sumIm = 0;
    for (let k = 0; k < metered.length; k++) {
      const { re, im } = phasorAt(metered[k]);
      features[2 * k] = re;
      features[2 * k + 1] = im;
      sumRe += k < this.buses ? re : 0;
      sumIm += k < this.buses ? im : 0;
    }
    const length = Math.hypot(sumRe, sumIm) || 1;
    for (let at = 0; at < 2 * metered.length; at += 2) {
      const re = features[at];
      features[at] = (re * sumRe + features[at + 1] * sumIm) / length;
      features[at + 1] = (features[at + 1] * sumRe - re * sumIm) / length;
    }
    for (let f = 0; f < turbines.length; f++) features[2 * metered.length + f] = turbines[f] / this.usualTurbines;
    return features;
  }
}

/** The size of the mean farm, which is the unit of turbines in states and rewards. */
export const usualTurbines = ({ normal }: System): number => Math.max(1, mean(normal.turbines));

/** The `count` principal components of some samples of features. */
export function fitEncoding(samples: readonly Float64Array[], count: number): Encoding {
  const columns = Array.from(samples[0], (_, i) => tabulate(samples.length, (k) => samples[k][i]));
  const centres = Float32Array.from(columns, mean);
  const scales = Float32Array.from(columns, (column) => Math.hypot(standardDeviation(column), LEAST_SCALE));
  const standard = columns.map((column, i) => column.map((value) => (value - centres[i]) / scales[i]));
  const covariance = standard.map((a, i) => standard.map((b, j) => (j <= i ? dot(a, b) / samples.length : 0)));
  for (let i = 0; i < columns.length; i++) for (let j = 0; j < i; j++) covariance[j][i] = covariance[i][j];
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(covariance, { assumeSymmetric: true });
  const largest = [...columns.keys()].reverse().slice(0, count);
  return {
    centres,
    scales,
    axes: Float32Array.from(largest.flatMap((k) => eigenvectorMatrix.getColumn(k))),
    spreads: Float32Array.from(largest, (k) => Math.sqrt(Math.abs(realEigenvalues[k]) + LEAST_SPREAD ** 2)),
  };
}

/** The principal component scores of a feature vector, followed by the norm of its residual. */
export function project({ centres, scales, axes, spreads }: Encoding, features: Float64Array): Float64Array {
  const { length } = features;
  const standard = pooledVector(length);
  for (let i = 0; i < length; i++) standard[i] = (features[i] - centres[i]) / scales[i];
  const projection = new Float64Array(spreads.length + 1);
  // Two sums at a time, since each addition waits for the one before. An odd last component is summed twice.
  for (let k = 0; k < spreads.length; k += 2) {
    const next = Math.min(k + 1, spreads.length - 1);
    let first = 0;
    let second = 0;
    for (let i = 0, a = k * length, b = next * length; i < length; i++) {
      first += axes[a + i] * standard[i];
      second += axes[b + i] * standard[i];
    }
    projection[k] = first;
    projection[next] = second;
  }
  projection[spreads.length] = Math.sqrt(Math.max(0, dot(standard, standard) - dot(projection, projection)));
  return projection;
}
