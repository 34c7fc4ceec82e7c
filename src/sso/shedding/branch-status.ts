import { busIndex } from "../../network/bus-index.js";
import { injectionsOf } from "../../network/injections.js";
import { isInService } from "../../network/model.js";
import { perUnit } from "../../network/two-port.js";
import { abs, type Complex, conj, div, mul, norm, scale, sub } from "../../numerics/complex.js";
import { clamp, mean } from "../../numerics/vectors.js";
import { GROUND } from "../circuit.js";
import type { SteadyState } from "../operating-point.js";
import { FAINT_PU, type PhasorReading, type Reading } from "./reading.js";

/** Topology processing: what each branch's own phasors show, before state estimation. Lines go by their ids. */
export interface BranchStatus {
  readonly linesOut: readonly string[];
  /** Lines whose current is almost zero, or not measured: only the rest of the grid can tell whether they are open. */
  readonly faint: readonly string[];
  readonly unmetered: readonly string[];
  /** A first value for the share of each line that has, or seems to have, a capacitor. */
  readonly compensation: ReadonlyMap<string, number>;
}

/** A line that the study does not compensate is tried with a capacitor when it lacks this much of its reactance. */
const LEAST_SHARE = 0.02;
const STANDARD_ERRORS = 6;

/** A very small current is real when its phasor is steady, but is not one repeated number. */
function flows(current: PhasorReading): boolean {
  const size = abs(current.value);
  if (size >= FAINT_PU) return true;
  const wander = Math.max(...current.frames().map((frame) => abs(sub(frame, current.value))));
  return wander > 1e-9 * size && wander < 0.02 * size;
}

/** Branch `k`'s series current, and the fraction of its reactance that its terminal phasors show to be compensated. */
export function apparentCompensation(
  { system: { network }, circuit }: SteadyState,
  k: number,
  near: Complex,
  far: Complex,
  current: Complex,
): { series: Complex; share: number } {
  const { fromWeight, toWeight } = circuit.elements[k];
  const series = div(sub(current, mul(circuit.fromShunts[k], near)), conj(fromWeight));
  const reactance = div(sub(mul(fromWeight, near), scale(far, toWeight)), series).im;
  return { series, share: 1 - reactance / perUnit(network, network.branches[k]).x };
}

export function branchStatus(steady: SteadyState, { phasors }: Reading): BranchStatus {
  const { system, circuit } = steady;
  const { network, normal, catalogue } = system;
  const known = new Map([...(catalogue?.compensation ?? []), normal.compensation].flatMap(Object.entries));
  const [linesOut, faint, unmetered]: string[][] = [[], [], []];
  const compensation = new Map<string, number>();
  for (const [k, branch] of network.branches.entries()) {
    const { from, to } = circuit.elements[k];
    if (!isInService(branch) || branch.openAt || from === GROUND || to === GROUND) continue;
    const { id } = branch;
    const current = phasors[network.buses.length + k];
    if (!current) unmetered.push(id);
    else if (abs(current.value) < FAINT_PU) faint.push(id);
    if (current && !flows(current)) linesOut.push(id);
    const { x, xc } = perUnit(network, branch);
    if (branch.kind === "transformer" ? !known.has(id) : x <= 0) continue;
    if (known.has(id) || xc > 0) compensation.set(id, known.get(id) ?? xc / x);

    const [near, far] = [branch.from, branch.to].map((bus) => phasors[busIndex(network, bus)]);
    if (!(near && far && current)) continue;
    const { series, share } = apparentCompensation(steady, k, near.value, far.value, current.value);
    const error = Math.hypot(...near.errors, ...far.errors, x * current.errors[0]) / (abs(series) * x);
    const isClear = compensation.has(id) ? error < 0.1 : share > Math.max(LEAST_SHARE, STANDARD_ERRORS * error);
    if (isClear && share < 1 && abs(current.value) >= FAINT_PU) compensation.set(id, clamp(share, 0, 0.9));
  }
  return { linesOut, faint, unmetered, compensation };
}

/**
 * A first value for each farm's power as a share of its rating, from the balance of the measured flows at its node. A
 * farm with an unmeasured branch or a generator at its node gets the mean of the others.
 */
export function farmShares(steady: SteadyState, { phasors }: Reading, turbines: readonly number[]): number[] {
  const { system, circuit, deviceNodes } = steady;
  const { network, farms } = system;
  const [mw, ratedMw] = [new Float64Array(circuit.size), new Float64Array(circuit.size)];
  const { loadMw, generationMw } = injectionsOf(network);
  for (const [i, node] of circuit.nodeOf.entries()) mw[node] += generationMw[i] ? Number.NaN : loadMw[i];
  for (const [k, branch] of network.branches.entries()) {
    if (!isInService(branch) || branch.openAt) continue;
    const [near, current] = [phasors[busIndex(network, branch.from)], phasors[network.buses.length + k]];
    const sent = near && current ? mul(near.value, conj(current.value)).re : Number.NaN;
    const loss = current ? perUnit(network, branch).r * norm(current.value) : 0;
    mw[circuit.elements[k].from] += sent * network.baseMva;
    mw[circuit.elements[k].to] -= (sent - loss) * network.baseMva;
  }
  for (const [f, { turbine }] of farms.entries()) ratedMw[deviceNodes[f]] += turbines[f] * turbine.ratedMw;
  const shares = farms.map((_, f) => mw[deviceNodes[f]] / ratedMw[deviceNodes[f]]);
  const known = shares.filter(Number.isFinite);
  return shares.map((share) => (Number.isFinite(share) ? share : known.length > 0 ? mean(known) : 0.5));
}
