import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { abs, type Complex, complex, mul, polar } from "../../numerics/complex.js";
import { pooledVector } from "../../numerics/pool.js";
import { quantiles } from "../../numerics/statistics.js";
import { mean, tabulate } from "../../numerics/vectors.js";
import type { System } from "../system.js";
import type { ChannelFault } from "./faults.js";
import { type Channels, LEAST_NOISE_PU } from "./measurement.js";
import { steadyParts } from "./steady-part.js";
import type { PhasorWindow } from "./window.js";

/** One phasor over the window, without its oscillation. */
export interface PhasorReading {
  readonly value: Complex;
  /** The standard errors of `value`, along it and across it, in p.u. */
  readonly errors: readonly [along: number, across: number];
  /** The same for the noise of one frame, with the most that the oscillation may have left. */
  readonly noises: readonly [along: number, across: number];
  /** The r.m.s. of its oscillation, without the noise, in p.u. */
  readonly swing: number;
  frames(): Complex[];
}

/** A window with each channel checked on its own. Phasors and counts that cannot be used are `undefined`. */
export interface Reading extends Pick<PhasorWindow, "strangers" | "stepS" | "history"> {
  readonly phasors: readonly (PhasorReading | undefined)[];
  readonly turbines: readonly (number | undefined)[];
  readonly units: readonly (number | undefined)[];
  readonly frames: number;
  readonly faults: readonly ChannelFault[];
  /** Channels that lack a few frames, and are still used. */
  readonly gappy: readonly string[];
  /** Both axes of each usable phasor, frame by frame, in standard deviations of their noise. */
  signals(): Float64Array[];
  /** Whether no phasor moves at all: a frozen feed, or a simulation without noise. Its phasors are kept. */
  readonly isStill: boolean;
}

/** A current below this, in p.u., may be what an instrument shows on an open branch. */
export const FAINT_PU = 0.005;
const MAX_VM = 3;
const MAX_GAP_SHARE = 0.25;
/** A channel is erratic when it scatters this many times as much as most, and no oscillation explains that. */
const ERRATIC = 20;
const UNEXPLAINED_SHARE = 0.5;
const USUAL_SHIFT = 0.2;

const present = (values: Float64Array): Float64Array =>
  values.includes(Number.NaN) ? values.filter(Number.isFinite) : values;

function divided(values: Float64Array, divisor: number): Float64Array {
  const quotients = pooledVector(values.length);
  for (let t = 0; t < values.length; t++) quotients[t] = values[t] / divisor;
  return quotients;
}

const wrapped = (degrees: number): number => degrees - 360 * Math.round(degrees / 360);

/** The smallest change between frames in any of the columns: the last digit that the recorder keeps, or less. */
function resolutionOf(columns: readonly Float64Array[]): number {
  let least = Infinity;
  for (const x of columns) {
    for (let t = 1; t < x.length; t++)
      if (x[t] !== x[t - 1] && Math.abs(x[t] - x[t - 1]) < least) least = Math.abs(x[t] - x[t - 1]);
  }
  return least;
}

/** Whether the later half of the frames, and at least eight, are all the same. */
function endsFlat(values: Float64Array): boolean {
  const last = values.length - 1;
  for (let t = Math.max(0, Math.min(last - 7, values.length >> 1)); t < last; t++)
    if (values[t] !== values[last]) return false;
  return true;
}

/** How far the common reference has turned by each frame, as it does off the nominal frequency, in degrees. */
function turnsOf(angles: readonly Float64Array[], frames: number): Float64Array {
  let [turn, before] = [0, -1];
  return tabulate(frames, (t) => {
    if (!angles.some((angle) => Number.isFinite(angle[t]))) return turn;
    const moves = present(tabulate(angles.length, (b) => wrapped(angles[b][t] - angles[b][before] - turn)));
    if (moves.length > 0) turn += quantiles(moves, [0.5])[0];
    else before = t;
    return turn;
  });
}

function checkPerUnit(voltages: readonly number[]): void {
  const [usual] = voltages.length > 2 ? quantiles(voltages, [0.5]) : [1];
  if (!(usual > MAX_VM)) return;
  throw new InputError(
    `The measurement's voltages are about ${amount(usual)}, so they are not in p.u.`,
    "Divide each by its bus's nominal voltage, and each current by its base current.",
  );
}

export function readWindow(
  { network, shedding: { noise } }: System,
  channels: Channels,
  window: PhasorWindow,
): Reading {
  const faults: ChannelFault[] = [];
  const gappy: string[] = [];
  const isThere = (channel: string, values: Float64Array): boolean => {
    const share = 1 - present(values).length / window.frames;
    if (share > MAX_GAP_SHARE) faults.push({ channel, problem: "missing" });
    else if (share > 0) gappy.push(channel);
    return share <= MAX_GAP_SHARE;
  };

  const metered = channels.phasors.flatMap((names, p) => {
    if (!names.isMetered) return [];
    if (!window.has(names.magnitude) && !window.has(names.angle)) {
      faults.push({ channel: names.magnitude, problem: "missing" }, { channel: names.angle, problem: "missing" });
      return [];
    }
    const magnitudes = window.column(names.magnitude);
    const size = Math.abs(mean(present(magnitudes)));
    // A phasor of zero magnitude has no angle, and recorders leave it out.
    const angles = window.column(names.angle);
    if (size < FAINT_PU) for (let t = 0; t < angles.length; t++) angles[t] ||= 0;
    const found = [isThere(names.magnitude, magnitudes), isThere(names.angle, angles)];
    return found[0] && found[1] ? [{ p, names, magnitudes, angles, size }] : [];
  });
  checkPerUnit(metered.filter(({ p }) => p < network.buses.length).map(({ size }) => size));
  const magnitudeStep = resolutionOf(metered.map((it) => it.magnitudes));
  const angleStep = resolutionOf(metered.map((it) => it.angles));
  const isStill = magnitudeStep === Infinity && angleStep === Infinity;
  const reference = metered.find(
    ({ p, size, angles }) => p < network.buses.length && size > 0 && !angles.some(Boolean),
  );
  // A channel whose noise is below the last digit may be constant without being frozen.
  const moves = (channel: string, values: Float64Array, expected: number, step: number): boolean => {
    const isFrozen = !isStill && (expected >= step || step === Infinity) && endsFlat(present(values));
    if (isFrozen) faults.push({ channel, problem: "frozen" });
    return !isFrozen;
  };
  const live = metered.filter((it) => {
    if (it.size < FAINT_PU) return true;
    const magnitudeMoves = moves(it.names.magnitude, it.magnitudes, noise.magnitude * it.size, magnitudeStep);
    return (it === reference || moves(it.names.angle, it.angles, noise.angleDeg, angleStep)) && magnitudeMoves;
  });

  const turns = turnsOf(
    live.filter(({ p, size }) => p < network.buses.length && size > 0).map(({ angles }) => angles),
    window.frames,
  );
  // An oscillation adds to a phasor's two axes, not to its magnitude and angle. The axes lie along and across its mean.
  const axes = live.map(({ magnitudes, angles }) => {
    const [re, im] = [pooledVector(window.frames), pooledVector(window.frames)];
    for (let t = 0; t < re.length; t++) {
      const angle = (angles[t] - turns[t]) * RADIANS_PER_DEGREE;
      re[t] = magnitudes[t] * Math.cos(angle);
      im[t] = magnitudes[t] * Math.sin(angle);
    }
    const unit = polar(1, Math.atan2(mean(present(im)), mean(present(re))));
    for (let t = 0; t < re.length; t++) {
      const along = re[t] * unit.re + im[t] * unit.im;
      im[t] = im[t] * unit.re - re[t] * unit.im;
      re[t] = along;
    }
    return { unit, signals: [re, im] };
  });
  const noises = live.map(({ size }): [number, number] => [
    Math.hypot(noise.magnitude * size, LEAST_NOISE_PU),
    Math.hypot(noise.angleDeg * RADIANS_PER_DEGREE * size, LEAST_NOISE_PU),
  ]);
  const parts = steadyParts(
    axes.flatMap(({ signals }) => signals),
    noises.flat(),
  );
  const excess = parts.map(({ scatter }, c) => scatter / noises[c >> 1][c & 1]);
  const usual = Math.max(1, excess.length > 0 ? quantiles(excess, [0.75])[0] : 0);

  const phasors = new Array<PhasorReading | undefined>(channels.phasors.length).fill(undefined);
  for (const [k, { p, names, size }] of live.entries()) {
    const [along, across] = [parts[2 * k], parts[2 * k + 1]];
    const erratic = [along, across].map(({ scatter, swing }, axis) =>
      size >= FAINT_PU && excess[2 * k + axis] > ERRATIC * usual && scatter > UNEXPLAINED_SHARE * swing ? scatter : 0,
    );
    if (erratic[0] || erratic[1]) {
      faults.push({ channel: erratic[0] > 3 * erratic[1] ? names.magnitude : names.angle, problem: "inconsistent" });
      continue;
    }
    const value = mul(axes[k].unit, complex(along.value, across.value));
    // A swing in size and angle, not along straight axes, shifts the mean by up to half its square.
    const swing = Math.hypot(along.swing, across.swing);
    const shift = 0.5 * swing * Math.min(1, swing / (abs(value) || 1));
    const [first, second] = [along, across].map(({ gain, scatter }, axis) =>
      Math.hypot(gain * Math.max(noises[k][axis], scatter), USUAL_SHIFT * shift),
    );
    const frames = (): Complex[] => {
      const values: Complex[] = [];
      for (let t = 0; t < along.frames.length; t++)
        values.push(mul(axes[k].unit, complex(along.frames[t], across.frames[t])));
      return values;
    };
    phasors[p] = {
      value,
      errors: [first, second],
      noises: [noises[k][0] + shift, noises[k][1] + shift],
      swing: Math.sqrt(Math.max(0, swing ** 2 - along.scatter ** 2 - across.scatter ** 2)),
      frames,
    };
  }

  const countOf = (channel: string): number | undefined => {
    const column = window.column(channel);
    if (!isThere(channel, column)) return undefined;
    const [count, ...rest] = present(column);
    if (Number.isInteger(count) && count >= 0 && rest.every((other) => other === count)) return count;
    faults.push({ channel, problem: "inconsistent" });
    return undefined;
  };
  const turbines = channels.turbines.map(countOf);
  const units = channels.units.map((channel) => (window.has(channel) ? countOf(channel) : undefined));
  const signals = (): Float64Array[] =>
    live.flatMap(({ p }, k) => (phasors[p] ? axes[k].signals.map((x, axis) => divided(x, noises[k][axis])) : []));
  const { strangers, stepS, frames, history } = window;
  return { phasors, turbines, units, frames, faults, gappy, strangers, stepS, history, signals, isStill };
}

/** The reading with estimates in place of the phasors and counts that it lacks. */
export function completed(reading: Reading, estimates: readonly Complex[], turbines: readonly number[]): Reading {
  const phasors = reading.phasors.map((phasor, p): PhasorReading => {
    const frames = (): Complex[] => new Array<Complex>(reading.frames).fill(estimates[p]);
    return phasor ?? { value: estimates[p], errors: [0, 0], noises: [0, 0], swing: 0, frames };
  });
  return { ...reading, phasors, turbines };
}
