import { EigenvalueDecomposition } from "ml-matrix";
import { dot, triangularFactor } from "../../numerics/least-squares.js";
import { argMax, sum, tabulate } from "../../numerics/vectors.js";
import { detectOscillation } from "../detect/detect.js";
import type { Reading } from "./reading.js";

// The oscillation that the frames themselves show, without the model. A window is too short to fit one channel at a
// time, so the leading principal components of all channels are fitted with shared damped cosines (variable projection).

export interface MeasuredMode {
  /** The growth rate and its standard error, in 1/s. */
  readonly sigma: number;
  readonly sigmaError: number;
  /** As the frames show it, which is an alias if the mode is above half their rate. */
  readonly fDqHz: number;
}

/** Over the whole window: the e-foldings and the cycles of a damped cosine. */
type Pole = readonly [folds: number, cycles: number];

const COMPONENTS = 4;
const MAX_MODES = 2;
/** A principal component is signal when it has this many times the energy of the largest that noise gives. */
const ABOVE_NOISE = 2;
/** Less than this many cycles look like a drift, and more e-foldings than this like a spike. */
const LEAST_CYCLES = 0.75;
const MAX_FOLDS = 5;
/** A mode must explain this many times what all the modes leave unexplained. */
const ABOVE_RESIDUAL = 3;
const STANDARD_ERRORS = 4;
const HARMONIC_HZ = 0.5;
/** A longer measurement is also searched channel by channel, over its last seconds. */
const HISTORY_S = 12;

/** The growth rate that a mode has at least. */
export const leastSigma = ({ sigma, sigmaError }: MeasuredMode): number => sigma - STANDARD_ERRORS * sigmaError;

/** The leading principal components in time, at the frames that most channels have. None if all is noise. */
function principalComponents(signals: readonly Float64Array[]): { frames: number[]; components: Float64Array[] } {
  const gaps = new Int32Array(signals[0].length);
  for (const x of signals) for (let t = 0; t < x.length; t++) if (Number.isNaN(x[t])) gaps[t]++;
  const frames = [...gaps.keys()].filter((t) => gaps[t] < signals.length / 4);
  let [count, energy] = [0, 0];
  const centres = signals.map((signal) => {
    let total = 0;
    let squares = 0;
    for (const t of frames) total += signal[t];
    for (const t of frames) squares += (signal[t] - total / frames.length) ** 2;
    if (!Number.isNaN(total)) [count, energy] = [count + 1, energy + squares];
    return total / frames.length;
  });
  // The upper edge of the Marchenko-Pastur distribution, for unit noise.
  const floor = ABOVE_NOISE * (Math.sqrt(count) + Math.sqrt(frames.length)) ** 2;
  if (energy - count * (frames.length - 1) < floor / 2) return { frames, components: [] };
  const whole = [...signals.keys()].filter((c) => !Number.isNaN(centres[c]));
  const rows = frames.map((t) => tabulate(whole.length, (k) => signals[whole[k]][t] - centres[whole[k]]));
  const gram = rows.map((a) => rows.map((b) => dot(a, b)));
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(gram, { assumeSymmetric: true });
  const leading = [...frames.keys()].filter((k) => realEigenvalues[k] > floor).slice(-COMPONENTS);
  const scaled = (k: number): Float64Array =>
    Float64Array.from(eigenvectorMatrix.getColumn(k), (value) => value * Math.sqrt(realEigenvalues[k]));
  return { frames, components: leading.map(scaled) };
}

/** Pattern search for the poles of least `squares`, from `start`. */
function refined(start: readonly Pole[], squares: (poles: readonly Pole[]) => number): readonly Pole[] {
  let [best, least] = [start, squares(start)];
  for (let step = 0.5, moves = 0; step > 5e-4 && moves < 200; moves++) {
    const from = best;
    const tried = from.flatMap(([folds, cycles], m) =>
      [step, -step].flatMap((by) => [from.with(m, [folds + by, cycles]), from.with(m, [folds, cycles + by / 6])]),
    );
    for (const poles of tried) {
      const value = squares(poles);
      if (value < least) [best, least] = [poles, value];
    }
    if (best === from) step /= 3;
  }
  return best;
}

function modesInWindow({ frames, components }: ReturnType<typeof principalComponents>, stepS: number): MeasuredMode[] {
  const span = frames[frames.length - 1] - frames[0];
  const x = Float64Array.from(frames, (frame) => (frame - frames[0]) / span - 0.5);
  const basis: Float64Array[] = [];
  triangularFactor([x.map(() => 1), x], basis);
  const energy = sum(components.map((it) => dot(it, it) - dot(basis[0], it) ** 2 - dot(basis[1], it) ** 2));
  for (let k = 0; k < 2 * MAX_MODES; k++) basis.push(x.slice());
  const squares = (poles: readonly Pole[]): number => {
    // Gram-Schmidt in arrays that are kept, since a fit takes hundreds of calls.
    let left = energy;
    for (let k = 0; k < 2 * poles.length; k++) {
      const [wave, [folds, cycles]] = [basis[2 + k], poles[k >> 1]];
      for (let t = 0; t < x.length; t++)
        wave[t] = Math.exp(folds * x[t]) * Math.cos(2 * Math.PI * cycles * x[t] - ((k & 1) * Math.PI) / 2);
      for (let j = 0; j < 2 + k; j++) {
        const along = dot(basis[j], wave);
        for (let t = 0; t < x.length; t++) wave[t] -= along * basis[j][t];
      }
      const length = Math.sqrt(dot(wave, wave));
      for (let t = 0; t < x.length; t++) wave[t] = length > 1e-9 ? wave[t] / length : 0;
      for (const component of components) left -= dot(wave, component) ** 2;
    }
    return Math.max(0, left);
  };
  const grid = Array.from({ length: 2 * span - 1 }, (_, k): Pole => [0, (k + 1) / 4]);
  let poles: readonly Pole[] = [];
  const freedom = (count: number): number => components.length * (frames.length - 2 - 2 * count) - 2 * count;
  while (poles.length < MAX_MODES && freedom(poles.length + 1) > 0) {
    const starts = grid.map((pole) => [...poles, pole]);
    const more = refined(starts[argMax(starts.map((start) => -squares(start)))], squares);
    if (poles.length > 0 && squares(poles) < (1 + ABOVE_RESIDUAL) * squares(more)) break;
    poles = more;
  }
  const residual = squares(poles);
  const variance = Math.max(1, residual / freedom(poles.length));
  return poles.flatMap(([folds, cycles], m) => {
    const explained = squares(poles.toSpliced(m, 1)) - residual;
    if (cycles < LEAST_CYCLES || Math.abs(folds) > MAX_FOLDS || explained < ABOVE_RESIDUAL * residual) return [];
    const h = 0.02;
    const curvature =
      (squares(poles.with(m, [folds + h, cycles])) + squares(poles.with(m, [folds - h, cycles])) - 2 * residual) /
      h ** 2;
    const [sigma, sigmaError, fDqHz] = [folds, Math.sqrt((2 * variance) / curvature), cycles].map(
      (it) => it / (span * stepS),
    );
    return Number.isFinite(sigmaError) ? [{ sigma, sigmaError, fDqHz }] : [];
  });
}

/** The oscillations of a longer measurement that last to its end. */
function modesInHistory({ history }: Reading): MeasuredMode[] {
  const recording = history(HISTORY_S);
  if (!recording) return [];
  const endS = recording.times[recording.times.length - 1];
  return detectOscillation(recording)
    .modes.filter(({ fromS, toS }) => endS - toS < toS - fromS)
    .map(({ sigma, sigmaError, fDqHz }) => ({ sigma, sigmaError, fDqHz }));
}

/** The frequency at which frames `stepS` apart show an oscillation of `hz`. */
export const aliasOf = (hz: number, stepS: number): number => Math.abs(hz - Math.round(hz * stepS) / stepS);

/** Magnitudes and angles of a swinging phasor hold its second harmonic, which grows twice as fast and is no mode. */
const isHarmonicOf = (mode: MeasuredMode, base: MeasuredMode, stepS: number): boolean =>
  mode !== base &&
  Math.abs(mode.fDqHz - aliasOf(2 * base.fDqHz, stepS)) < HARMONIC_HZ &&
  Math.abs(mode.sigma - 2 * base.sigma) < 1 + STANDARD_ERRORS * (mode.sigmaError + 2 * base.sigmaError);

/** The least damped oscillation in the frames, and whether they move by more than noise at all. */
export function measuredMode(reading: Reading): { mode: MeasuredMode | undefined; moves: boolean } {
  const signals = reading.signals();
  const window = signals.length > 0 ? principalComponents(signals) : { frames: [], components: [] };
  const moves = window.components.length > 0;
  const found = moves ? modesInWindow(window, reading.stepS) : [];
  // The first is the largest, so only later ones can be its harmonic.
  const modes = [...found.filter((it) => !isHarmonicOf(it, found[0], reading.stepS)), ...modesInHistory(reading)];
  return { mode: modes[argMax(modes.map(leastSigma))], moves };
}
