import { totalOf } from "./costs.js";
import type { Plan } from "./measures/kinds.js";
import { type Incumbent, type Proposal, undercuts } from "./model/search.js";
import { type Attempt, atRiskMwh, type Planner } from "./planner.js";
import type { Verification } from "./verify.js";
import type { Search } from "./work.js";

/** The most plans that one search has checked by AC power flow. */
const MAX_ROUNDS = 8;
/** A solver whose solutions do not undercut a rival's plan by the margin gets so many solves. */
const SOLVES_BESIDE_RIVAL = 3;
const RIVAL_MARGIN = 0.002;

/** The cheapest attempt that holds, or else the one that leaves the least energy at risk. */
function bestOf<T extends Attempt & Verification>(attempts: readonly T[]): T {
  return attempts.toSorted(
    (a, b) =>
      Number(b.holds) - Number(a.holds) ||
      (a.holds ? 0 : atRiskMwh(a) - atRiskMwh(b)) ||
      totalOf(a.costs) - totalOf(b.costs),
  )[0];
}

/** Starts a search. The function that it returns tells whether the search must end. */
function stopRule(planner: Planner, rival: Attempt | undefined): () => boolean {
  const [isOver, first] = [planner.startClock(), planner.solves];
  const toBeat = rival?.verdict.problems.length === 0 ? rival.found.cost : undefined;
  return () =>
    isOver() ||
    (toBeat !== undefined &&
      planner.solves >= first + SOLVES_BESIDE_RIVAL &&
      planner.lastSolutionCost >= toBeat - RIVAL_MARGIN * Math.abs(toBeat));
}

/** A plan without second circuits if `best` has some that matter. Otherwise one with some, if that looked cheaper. */
function otherKind(planner: Planner, best: Incumbent): Plan | undefined {
  if (planner.nearsCircuitOutage(best.plan)) return [];
  return planner.runnerUp && planner.runnerUp.cost < best.cost ? planner.runnerUp.plan : undefined;
}

/**
 * Searches and checks until the model has no better plan than the best that was checked. A solver that cannot undercut
 * the plan of a `rival` stops after a few solves, since its plan is then only shown beside that one.
 */
export async function settle(planner: Planner, search: Search, rival?: Attempt): Promise<Attempt> {
  // Only the exact solver, with every measure, can prove that a limit is out of reach.
  const mayGiveUp = search.solver === "milp" && search.maxDeviation === undefined;
  let attempts: (Attempt & Verification)[] = [];
  const best = (): Attempt & Verification => bestOf(attempts);
  const mustStop = stopRule(planner, rival);
  let [triedOther, triedDoubled] = [!mayGiveUp, !mayGiveUp];
  for (let round = 0, infeasible = 0; attempts.length === 0 || (round < MAX_ROUNDS && !mustStop()); round++) {
    // The search's margins may rule out a plan that holds. It then counts at its cost in the AC year.
    const modelled = best()?.holds ? planner.decomposition.costOf(best().plan) : Infinity;
    const cost = modelled === Infinity && best()?.holds ? totalOf(best().costs) : modelled;
    const incumbent = best()?.holds ? { plan: best().plan, cost } : undefined;
    const improves = ({ found }: Proposal): boolean => found.violation === 0 && undercuts(found, cost);
    let proposal = await planner.propose(search, mustStop, incumbent);
    // A search that ran out of iterations has proved nothing, so it goes on from its cuts.
    if (proposal.isUnfinished && !best()?.holds && !mustStop()) continue;
    // The allowance for outages of second circuits suits one kind of plan, so the other kind is tried before the end.
    const other = incumbent && !improves(proposal) && !triedOther && otherKind(planner, incumbent);
    if (other) {
      triedOther = true;
      if (planner.allowFor(other)) proposal = await planner.propose(search, mustStop, incumbent);
      if (!improves(proposal)) planner.allowFor(best().plan);
    } else if (!best()?.holds && proposal.found.violation > 0 && !triedDoubled && planner.allowFor(undefined)) {
      triedDoubled = true;
      proposal = await planner.propose(search, mustStop, incumbent);
    }
    if (best()?.holds && !improves(proposal)) break;
    const { plan, found } = proposal;
    const isInfeasible = found.violation > 0;
    const earlier = planner.verificationOf(plan);
    const known = earlier?.isInfeasible && !isInfeasible ? undefined : earlier;
    // The model errs most far from where it was read, so it is read once at the nearest plan before anything is given up.
    if (isInfeasible && mayGiveUp && !mustStop() && (known || infeasible++ > 0) && planner.giveUp(proposal)) {
      [attempts, round] = [[], -1];
      continue;
    }
    const [checked, hasModelChanged] = known
      ? [known, false]
      : await planner.check(proposal, mayGiveUp || !isInfeasible);
    if (checked.isPersistent) {
      planner.leaveRestoration();
      [attempts, round] = [[], -1];
      continue;
    }
    attempts.push({ ...checked, search, found });
    if (isInfeasible ? !mayGiveUp || known : checked.holds && !hasModelChanged) break;
    if (known && !isInfeasible) planner.exclude(plan);
  }
  // The plan's cost in the model as it has been read since.
  const cost = best().holds ? planner.decomposition.costOf(best().plan) : Infinity;
  return cost < Infinity ? { ...best(), found: { ...best().found, cost } } : best();
}
