import { abs } from "../../numerics/complex.js";
import { argMax, clamp } from "../../numerics/vectors.js";
import { GROUND } from "../circuit.js";
import type { SteadyState } from "../operating-point.js";
import { withoutBadData } from "./bad-data.js";
import { type BranchStatus, branchStatus, farmShares } from "./branch-status.js";
import { type Freedom, freedomsOf } from "./departures.js";
import { type Counts, type Fit, fitState, normalisedResidual, rowsOf } from "./fit.js";
import type { Reading } from "./reading.js";
import { plausibleTopologies } from "./topology-search.js";

// Large residuals have three explanations: bad data, a topology error, or loads and generators unlike the study's. Each
// has a cost, in units of log-likelihood, and the cheapest explanation is taken.

const OUTLIER_COST = 20;
const UNSEEN_OUTAGE_COST = 4;
/** With few PMUs it is less, since even large residuals then weigh little. */
const DEPARTURE_COST = 50;
/** Up to this normalised residual, without bad data, the study's loads and generators stand. An oscillation leaves as much. */
const FAIR_RESIDUAL = 4;
/** With fewer measured values than this beyond the unknowns, a good fit does not confirm the study's loads and generators. */
const LEAST_REDUNDANCY = 4;
const LEAST_VOLTAGE_PU = 0.3;
const MAX_FAINT = 12;
const MAX_FLIPS = 3;
/** The fit is dense, so its time grows as the cube of this. */
const MAX_FREEDOMS = 400;

interface Evidence {
  readonly steady: SteadyState;
  readonly reading: Reading;
  readonly status: BranchStatus;
  readonly counts: Counts;
  /** A first value for each farm's power, as a share of its rating. */
  readonly outputs: readonly number[];
}

function costOf(fit: Fit | undefined, { reading, status }: Evidence): number {
  if (!fit) return Infinity;
  const rows = rowsOf(reading);
  const unseen = fit.linesOut.filter((id) => status.unmetered.includes(id)).length;
  const badData = (OUTLIER_COST * (rows - rowsOf(fit))) / 2;
  return rows * Math.log(Math.max(1, normalisedResidual(fit))) + badData + UNSEEN_OUTAGE_COST * unseen;
}

/** The fit starts from the farms' powers in `near`, or else from those that the branches show. */
function fitWith(
  { steady, reading, status, counts, outputs }: Evidence,
  linesOut: readonly string[],
  freedoms: readonly Freedom[],
  near?: Fit,
): Fit | undefined {
  const { buses, branches } = steady.system.network;
  const capacitors = [...status.compensation.keys()].filter((id) => !linesOut.includes(id));
  // A reading of zero has almost no noise. Where it must be wrong, it would dominate the fit.
  const closed = new Set(status.linesOut.filter((id) => !linesOut.includes(id)));
  const isDead = (p: number, size: number): boolean =>
    p < buses.length
      ? size < LEAST_VOLTAGE_PU && steady.circuit.nodeOf[p] !== GROUND
      : closed.has(branches[p - buses.length].id);
  const phasors = reading.phasors.map((it, p) => (it && !isDead(p, abs(it.value)) ? it : undefined));
  const shares = capacitors.map((id) => status.compensation.get(id) ?? 0);
  const from = (share: number, powers = counts.turbines.map((count) => share * count)): Fit | undefined => {
    const pu = (steady.system.normal.pu ?? []).map((usual) => Math.min(1, 2 * share) * usual);
    const start = Float64Array.from([...powers, ...shares, ...pu, ...freedoms.map(() => 0)]);
    return fitState(steady, { ...counts, linesOut, capacitors, shares, freedoms, phasors }, start);
  };
  const powers = counts.turbines.map((count, f) => clamp(near ? near.unknowns[f] : outputs[f] * count, 0, count));
  return from(0.5, powers) ?? from(0.5) ?? from(0.1) ?? from(0.9);
}

/** The best fit, and then those of other topologies that the phasors do not rule out. */
function overTopologies(evidence: Evidence, freedoms: readonly Freedom[]): Fit[] {
  const { status, steady } = evidence;
  const fitOf = (linesOut: readonly string[], near?: Fit): Fit | undefined =>
    fitWith(evidence, linesOut, freedoms, near);
  const cleaned = (fit: Fit | undefined): Fit | undefined => fit && withoutBadData(steady, fit);
  const [likeliest, ...others] = plausibleTopologies(steady.system, status.linesOut, status.unmetered, fitOf);
  let best = cleaned(likeliest);
  // A dead channel looks like an open branch, so a poor fit tries each such branch the other way.
  for (let flips = 0; flips < MAX_FLIPS && costOf(best, evidence) >= 2 * OUTLIER_COST; flips++) {
    const { linesOut } = best ?? status;
    const flipped = status.faint
      .slice(0, MAX_FAINT)
      .map((id) => (linesOut.includes(id) ? linesOut.filter((it) => it !== id) : [...linesOut, id]));
    // Bad data can also pass for an outage where there is no PMU.
    if (flips === 0 && linesOut.length > status.linesOut.length) flipped.push([...status.linesOut]);
    const fits = flipped.map((lines) => cleaned(fitOf(lines)));
    const fit = fits[argMax(fits.map((it) => -costOf(it, evidence)))];
    if (!(costOf(fit, evidence) < costOf(best, evidence) - OUTLIER_COST / 2)) break;
    best = fit;
  }
  return best ? [best, ...(best === likeliest ? others : [])] : [];
}

/** The states that explain the phasors, most likely first. Empty when no power flow comes near them. */
export function plausibleFits(steady: SteadyState, reading: Reading, counts: Counts): Fit[] {
  const outputs = farmShares(steady, reading, counts.turbines);
  const evidence = { steady, reading, status: branchStatus(steady, reading), counts, outputs };
  const fixed = overTopologies(evidence, []);
  const [best] = fixed;
  const departureCost = Math.min(DEPARTURE_COST, rowsOf(reading) / 2);
  const isFair =
    best &&
    departureCost === DEPARTURE_COST &&
    normalisedResidual(best) < FAIR_RESIDUAL &&
    rowsOf(best) === rowsOf(reading);
  const isTested = !best || rowsOf(best) >= best.errors.length + LEAST_REDUNDANCY;
  if (isTested && (isFair || costOf(best, evidence) <= departureCost)) return fixed;
  const freedoms = freedomsOf(steady.system);
  const free = freedoms.length <= MAX_FREEDOMS ? overTopologies(evidence, freedoms) : [];
  const isBetter = isTested ? costOf(free[0], evidence) + departureCost < costOf(best, evidence) : free.length > 0;
  return isBetter ? free : fixed;
}
