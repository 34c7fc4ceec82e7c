import { abs, arg, type Complex, conj, mul } from "../../numerics/complex.js";
import { dot } from "../../numerics/least-squares.js";
import { clamp, maximum } from "../../numerics/vectors.js";
import { lineIndex } from "../lines.js";
import type { SteadyState } from "../operating-point.js";
import type { Scenario, System } from "../system.js";
import { toleranceOf } from "./bad-data.js";
import { departuresOf } from "./departures.js";
import type { ChannelFault } from "./faults.js";
import { type Fit, normalisedResidual, rowsOf } from "./fit.js";
import type { Channels } from "./measurement.js";
import type { Reading } from "./reading.js";
import type { StateErrors } from "./sensitivity.js";
import { plausibleFits } from "./state-estimation.js";

/** The result of state estimation. */
export interface Estimate {
  readonly scenario: Scenario;
  readonly errors: StateErrors;
  /** States with other lines out that the phasors do not rule out, most likely first. */
  readonly alternatives: readonly Pick<Estimate, "scenario" | "errors">[];
  /** Every phasor as estimated, in the measurement's reference. */
  readonly phasors: readonly Complex[];
  /** The r.m.s. of the residuals, in standard errors: about 1 when they are only noise. */
  readonly normalisedResidual: number;
  /** Whether the phasors hold no noise at all, as a simulation's may. */
  readonly isExact: boolean;
  /** False when the phasors as a whole are no power flow of the network. */
  readonly fits: boolean;
  /** The channels that the others contradict. The estimate is made without them. */
  readonly faults: readonly ChannelFault[];
}

/** Past this normalised residual the model does not describe the grid. */
const MAX_RESIDUAL = 15;
const EXACT_RESIDUAL = 0.25;
/** A capacitor of a smaller share is taken as bypassed: its resonance is far below the band. */
const BYPASSED = 0.005;
/** A farm may seem to exceed its rating by this share before its count of turbines is doubted. */
const OVERLOAD = 0.03;

/** The channels of the phasors that were removed as bad data, on the axes where the final fit contradicts them. */
function contradicted(fit: Fit, reading: Reading, channels: Channels, scale: number): string[] {
  return reading.phasors.flatMap((phasor, p) => {
    if (!phasor || fit.phasors[p]) return [];
    const [size, expected] = [abs(phasor.value), abs(fit.expected[p])];
    const gaps = [size - expected, Math.min(size, expected) * arg(mul(phasor.value, conj(fit.expected[p])))];
    return [channels.phasors[p].magnitude, channels.phasors[p].angle].filter(
      (_, axis) => Math.abs(gaps[axis]) > toleranceOf(phasor, axis, scale),
    );
  });
}

/** The scenario of a fit. A farm whose power does not fit its count of turbines gets the count that it needs. */
function stateOf(system: System, fit: Fit): Pick<Estimate, "scenario" | "errors"> & { overloaded: number[] } {
  const { farms, normal, network } = system;
  const { unknowns } = fit;
  const errors = fit.errors.map((error) => Math.max(1, normalisedResidual(fit)) * error);
  const overloaded: number[] = [];
  const turbines = fit.turbines.map((count, f) => {
    const doubt = OVERLOAD * count + 1 + 4 * errors[f];
    if (unknowns[f] < count + doubt && unknowns[f] > -doubt) return count;
    overloaded.push(f);
    return Math.max(count, Math.ceil(unknowns[f]));
  });
  const windOf = (f: number, power: number): number =>
    farms[f].turbine.ratedWindMs * Math.cbrt(clamp(power / (turbines[f] || Infinity), 0, 1));
  const windMs = farms.map((_, f) => windOf(f, unknowns[f]));
  const windErrors = farms.map(({ turbine }, f) => {
    // At its rating a turbine's power no longer gives the wind, though its rotor may still speed up.
    const fastest = (turbine.maxSpeed - turbine.speedAtCalm) / (turbine.speedPerMs || Infinity);
    const aboveRated = unknowns[f] + 3 * errors[f] >= turbines[f] ? (fastest - turbine.ratedWindMs) / 3 : 0;
    const lower = windOf(f, unknowns[f] - Math.min(errors[f], turbines[f])) - windMs[f];
    return aboveRated > -lower ? aboveRated : lower;
  });
  const shares = fit.capacitors.map((id, c) => {
    const [share, error] = [unknowns[farms.length + c], errors[farms.length + c]];
    if (share > Math.max(BYPASSED, Math.min(0.05, 4 * error))) return { id, share, error };
    // A line with little current does not show its capacitor, which is then taken to be in service as the study has it.
    const stated = normal.compensation[id] ?? 0;
    return { id, share: stated - share < 4 * error ? stated : 0, error };
  });
  const hasOwn = new Set(network.branches.filter(({ capacitorOhm }) => capacitorOhm).map(({ id }) => id));
  const compensation = Object.fromEntries(
    shares.filter(({ id, share }) => share > 0 || hasOwn.has(id)).map(({ id, share }) => [id, share]),
  );
  const departures = departuresOf(system, fit.freedoms, unknowns.subarray(errors.length));
  const firstPlant = farms.length + shares.length;
  const pu = [...unknowns.subarray(firstPlant, errors.length)];
  const plants = normal.units && { units: fit.units, pu };
  return {
    scenario: { linesOut: fit.linesOut, compensation, turbines, windMs, ...plants, ...(departures && { departures }) },
    errors: {
      inputs: [...windErrors, ...pu.map((value, p) => -Math.sign(value) * errors[firstPlant + p])],
      capacitors: new Map(shares.map(({ id, share, error }) => [lineIndex(network, id), Math.min(0.5, error / share)])),
    },
    overloaded,
  };
}

/** Estimates topology, compensation and winds from the phasors. Gives nothing when no power flow comes near them. */
export function estimateScenario(steady: SteadyState, channels: Channels, reading: Reading): Estimate | undefined {
  const { system } = steady;
  const { normal, catalogue } = system;
  // More turbines at the same power are less damped, so a lost count is taken as the largest that the study has.
  const most = (f: number): number => maximum([normal.turbines, ...(catalogue?.turbines ?? [])].map((it) => it[f]));
  const turbines = reading.turbines.map((count, f) => count ?? most(f));
  const units = reading.units.map((count, p) => count ?? normal.units?.[p] ?? 0);
  const [fit, ...others] = reading.phasors.some(Boolean) ? plausibleFits(steady, reading, { turbines, units }) : [];
  if (!fit) return undefined;

  const residual = normalisedResidual(fit);
  const { overloaded, ...state } = stateOf(system, fit);
  const faulty = [
    ...contradicted(fit, reading, channels, Math.max(1, residual)),
    ...overloaded.filter((f) => reading.turbines[f] !== undefined).map((f) => channels.turbines[f]),
  ];
  return {
    ...state,
    alternatives: others.map((it) => stateOf(system, it)).filter((it) => it.overloaded.length === 0),
    phasors: fit.expected,
    normalisedResidual: residual,
    isExact: dot(fit.residuals, fit.residuals) < EXACT_RESIDUAL ** 2 * (rowsOf(fit) - fit.errors.length),
    fits: residual < MAX_RESIDUAL,
    faults: faulty.map((channel) => ({ channel, problem: "inconsistent" })),
  };
}
