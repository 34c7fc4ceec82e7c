import { maximum, minimum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA, grows, type Mode } from "../modes/mode.js";
import type { ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { type Scenario, unitsOnline, withUnits } from "../system.js";

// σ is not monotonic in the number of units online: a few turbines can oscillate where a whole farm does not, and one
// plant can damp another's mode. An outage is therefore cleared only after a search over the units online and their power.

/** Fractions of every farm's and plant's units: the first for each start, the second around the least damped case. */
const COARSE = [1, 0.5, 0.2, 0.05];
const FINE = [0.85, 0.7, 0.6, 0.4, 0.3, 0.14, 0.1, 0.02];
/** Fractions for one of them at a time, and for how many of those that participate most. */
const ALONE = [0, 0.2, 0.5, 1];
const SITES_VARIED = 3;

/** One case as it was solved, after any redispatch. */
export interface SolvedCase {
  readonly scenario: Scenario;
  /** The least damped mode. Null where the band has none, and undefined where there is no answer. */
  readonly mode: Mode | null | undefined;
  readonly isRedispatched: boolean;
}

export interface SweepPlan {
  /** The cases from which the search starts, with all units online. */
  readonly starts: readonly Scenario[];
  /** The winds, and the plants' powers, that are tried on the least damped case. */
  readonly windsMs: readonly number[];
  readonly powers: readonly (readonly number[])[];
  /** Whether the search ends after its coarse stage if σ is damped, and further below zero than it has varied. */
  readonly isBrief: boolean;
}

export const isGrowing = ({ mode }: SolvedCase): boolean => Boolean(mode && grows(mode));

export function leastDamped(cases: readonly SolvedCase[]): SolvedCase | undefined {
  let worst: SolvedCase | undefined;
  for (const it of cases) if (it.mode && !(worst?.mode && worst.mode.sigma >= it.mode.sigma)) worst = it;
  return worst;
}

/**
 * The plants with fewer units than in `full` that would need more than their rating in reactive power to hold `vm`.
 * The power flow has no limits, and the modes of such a point describe no real plant.
 */
export function overloadedPlants({ scenario, powers }: OperatingPoint, full: Scenario): number[] {
  const [all, online] = [unitsOnline(full), unitsOnline(scenario)];
  return [...online.keys()].filter((d) => online[d] < all[d] && Math.abs(powers[d].im) > 1);
}

const fewer = (count: number, share: number): number => Math.min(count, Math.ceil(share * count - 1e-9));

const keyOf = ({ compensation, turbines, units, windMs, pu }: Scenario): string =>
  JSON.stringify([compensation, turbines, units, windMs, pu]);

/** Seeks the least damped case of one outage, and gives the cases that it solved beyond the `known` ones. `solve` may skip one. */
export function sweep(
  solver: ModeSolver,
  solve: (scenario: Scenario) => SolvedCase | undefined,
  known: readonly SolvedCase[],
  { starts, windsMs, powers, isBrief }: SweepPlan,
): SolvedCase[] {
  const cases = [...known];
  const seen = new Set(known.map(({ scenario }) => keyOf(scenario)));
  const visit = (scenario: Scenario): void => {
    const solved = seen.size < seen.add(keyOf(scenario)).size && solve(scenario);
    if (solved) cases.push(solved);
  };
  const full = unitsOnline(starts[0]);
  const scaled = (from: Scenario, share: number): Scenario =>
    withUnits(
      from,
      full.map((n) => fewer(n, share)),
    );
  const current = (): Scenario => leastDamped(cases)?.scenario ?? starts[0];

  for (const share of COARSE) for (const start of starts) visit(scaled(start, share));
  const sigmas = cases.flatMap(({ mode }) => (mode ? [mode.sigma] : []));
  // A shaft's mode hardly varies until a resonance meets it, and hides how far the other modes have moved.
  const isClear = maximum(sigmas) <= DAMPED_SIGMA && 2 * maximum(sigmas) - minimum(sigmas) < 0;
  if (isBrief && (cases.some(isGrowing) || isClear)) return cases.slice(known.length);
  for (const share of FINE) visit(scaled(current(), share));
  const worst = leastDamped(cases);
  const point = worst && full.length > 1 ? solver.solve(worst.scenario) : "diverges";
  if (worst?.mode && typeof point !== "string") {
    const shares = solver.shares(point, worst.mode);
    for (const f of [...full.keys()].sort((a, b) => shares[b].share - shares[a].share).slice(0, SITES_VARIED)) {
      for (const share of ALONE) visit(withUnits(current(), unitsOnline(current()).with(f, fewer(full[f], share))));
    }
  }
  for (const wind of windsMs) visit({ ...current(), windMs: starts[0].windMs.map(() => wind) });
  for (const pu of powers) visit({ ...current(), pu });
  return cases.slice(known.length);
}
