import { type Context, inlineContext } from "../core/context.js";
import { minimum, sum } from "../numerics/vectors.js";
import { lowerBoundOf } from "./bound.js";
import type { Verdict } from "./check/check.js";
import { stampOf } from "./check/problems.js";
import { totalOf } from "./costs.js";
import { type Described, inRegistryOrder, kindOf, type Measure } from "./measures/kinds.js";
import { notAssessedBy, someOf, UNTRIED_STORAGE, untriedPlans } from "./not-assessed.js";
import { notOfferedIn } from "./not-offered.js";
import { pause } from "./pause.js";
import { type Attempt, atRiskMwh, type Planner, withPlanner } from "./planner.js";
import type { Alternative, GridPlan, PlannedMeasure, Stage, Staging, StorageMeasure, Upgrade } from "./result.js";
import { settle } from "./settle.js";
import type { SolverName } from "./solver-names.js";
import { type Sequence, sequencesOf, YEARS_AHEAD } from "./staging.js";
import { EMERGENCY_LOADING, type GridStudy, stepsOf } from "./study.js";
import { type Checked, measuresOf, scheduleOf } from "./verify.js";

/** A plan, and what its report and tables need beside it. */
export interface PlannedGrid {
  readonly study: GridStudy;
  readonly plan: GridPlan;
  readonly before: Verdict;
  readonly chosen: Attempt;
  readonly attempts: readonly Attempt[];
}

export function alternativeOf(attempt: Attempt, lowerBound: number | null, all: readonly Attempt[]): Alternative {
  const { search, found, verdict, costs, investment } = attempt;
  const [feasible, annualCost] = [verdict.problems.length === 0, totalOf(costs)];
  const alone = all.find((it) => it.search.solver === "upgrade-only");
  const scale = Math.max(Math.abs(annualCost), Math.abs(lowerBound ?? 0), alone ? totalOf(alone.costs) : 0);
  return {
    ...{ solver: search.solver, feasible, annualCost, costs, investment },
    searchCost: found.cost,
    gap: lowerBound === null || !feasible ? null : Math.max(0, annualCost - lowerBound) / (scale || 1),
    evaluations: found.evaluations,
    searchSeconds: found.seconds,
  };
}

function described(
  study: GridStudy,
  measure: Measure,
  { schedules }: Pick<Checked, "schedules">,
  year: number | null,
): PlannedMeasure {
  const [kind, schedule] = [kindOf(measure), scheduleOf(schedules, measure)];
  const { price, costs } = kind.account(measure, study, schedule);
  const description = { kind: measure.kind, ...kind.describe(measure, study, schedule) } as Described;
  return {
    ...description,
    price,
    annualCost: totalOf(costs),
    firstNeededYear: year === null ? null : study.baseYear + year,
  };
}

function stagingOf(study: GridStudy, chosen: Checked, sequence: Sequence, alone: Sequence | undefined): Staging {
  const { needed, followOn, failsIn, horizon, presentValue } = sequence;
  const steps = [...chosen.plan.map((measure) => ({ measure, year: needed.get(measure) ?? 0 })), ...followOn];
  const stages = [...new Set(steps.map(({ year }) => year))]
    .sort((a, b) => a - b)
    .map((year): Stage => {
      const measures = steps
        .filter((it) => it.year === year)
        .map(({ measure }) => described(study, measure, chosen, year));
      return {
        year: study.baseYear + year,
        followOn: year > study.years,
        investment: sum(measures.map(({ price }) => price)),
        measures,
      };
    });
  return {
    ...{ stages, presentValue },
    presentValueWithoutStorage: alone?.presentValue ?? null,
    horizonYear: study.baseYear + horizon,
    failsInYear: failsIn === null ? null : study.baseYear + failsIn,
  };
}

function listsOf(
  study: GridStudy,
  chosen: Checked,
  { needed, outgrown, dispatchedFrom }: Sequence,
): Pick<GridPlan, "measures" | "upgrades" | "storage"> {
  const all = inRegistryOrder(measuresOf(chosen));
  const measures = all.map((it) => {
    const year = needed.has(it) ? (needed.get(it) ?? null) : dispatchedFrom;
    const measure = described(study, it, chosen, year);
    if (!kindOf(it).operation || !needed.has(it)) return measure;
    const end = outgrown.get(it) ?? null;
    return {
      ...measure,
      purpose: year === null ? "revenue" : "reliability",
      deferralYears: year === null ? null : (end ?? study.years + YEARS_AHEAD + 1) - year,
      defersLonger: year !== null && end === null,
    };
  });
  return {
    measures,
    upgrades: measures.filter((it): it is Upgrade => kindOf(it).listedIn === "upgrades"),
    storage: measures.filter((it): it is StorageMeasure => kindOf(it).listedIn === "storage"),
  };
}

/** Warns where a station passes N-1 only because of the default emergency rating. */
function emergencyWarnings({ stations, limits }: GridStudy, verdict: Verdict): string[] {
  const relying = stations.filter(({ banks: [{ units }] }, s) => {
    const isDefault = units.some(({ ratingMva = 0, emergencyMva }) => emergencyMva === ratingMva * EMERGENCY_LOADING);
    return isDefault && units.length > 1 && verdict.stations[s].outage > 1;
  });
  if (limits.emergencyLoading !== undefined || relying.length === 0) return [];
  const names = someOf(relying.map(({ name }) => name));
  return [
    `After an outage, the units at ${names} exceed their nameplate and may carry 130%. \`limits.emergencyLoading\` sets that.`,
  ];
}

/** A bound that a checked plan undercuts has failed its linearisation, and is withdrawn. */
export function confirmedBound(bound: number | null, attempts: readonly Checked[]): number | null {
  const costs = attempts.filter(({ verdict }) => verdict.problems.length === 0).map(({ costs }) => totalOf(costs));
  return bound === null || costs.some((cost) => cost < bound - 1e-6) ? null : bound;
}

/** Of `solvers`' attempts, the cheapest that passes the AC check, or else the one that leaves least energy at risk. */
export async function describePlan(
  planner: Planner,
  attempts: readonly Attempt[],
  solvers: readonly SolverName[],
  lowerBound: number | null,
): Promise<PlannedGrid> {
  const { study, baseCheck, rounds, context, hasTimedOut: isCutShort } = planner;
  const fails = ({ verdict }: Attempt): number => Math.sign(verdict.problems.length);
  const [chosen] = attempts
    .filter(({ search }) => solvers.includes(search.solver))
    .sort((a, b) => fails(a) - fails(b) || atRiskMwh(a) - atRiskMwh(b) || totalOf(a.costs) - totalOf(b.costs));
  const { verdict } = chosen;
  const { worstLoading, minVm, maxVm, voltageDeviation, lossMwh, powerFlows, radialOutages, restoredOutages } = verdict;
  const needsReinforcement = baseCheck.verdict.problems.length > 0;

  await pause(context, "Staging the plan", 0, 1);
  const alone = attempts.find((it) => it.search.solver === "upgrade-only" && !fails(it) && it.verdict !== verdict);
  const [sequence, withoutStorage] = sequencesOf(planner, alone ? [chosen, alone] : [chosen]);
  const lists = listsOf(study, chosen, sequence);
  const plan: GridPlan = {
    ...alternativeOf(chosen, lowerBound, attempts),
    lowerBound,
    planningYear: study.baseYear + study.years,
    currency: study.economics.currency,
    needsReinforcement,
    ...lists,
    staging: stagingOf(study, chosen, sequence, withoutStorage),
    notOffered: await notOfferedIn(planner, chosen),
    loadCases: verdict.loadCases,
    ...{ worstLoading, minVm, maxVm, voltageDeviation, lossMwh },
    curtailedMwh: sum(lists.measures.map((it) => ("curtailedMwh" in it ? it.curtailedMwh : 0))),
    problems: verdict.problems.map((it) => ({ ...it, steps: Array.from(it.steps, (t) => stampOf(study, t)) })),
    unservedMwh: verdict.unservedMwh,
    curtailmentNeededMwh: verdict.curtailmentNeededMwh,
    stations: study.stations.flatMap(({ name, branches }, s) =>
      branches.length > 0 ? [{ station: name, before: baseCheck.verdict.stations[s], after: verdict.stations[s] }] : [],
    ),
    problemsBefore: baseCheck.verdict.problems.map(({ steps, ...problem }) => problem),
    before: {
      unservedMwh: baseCheck.verdict.unservedMwh,
      curtailmentNeededMwh: baseCheck.verdict.curtailmentNeededMwh,
    },
    alternatives: attempts.map((attempt) => alternativeOf(attempt, lowerBound, attempts)),
    ...{ rounds, powerFlows, radialOutages, restoredOutages },
    notAssessed: [
      ...(isCutShort ? [untriedPlans(study)] : []),
      ...(planner.leavesRestoration ? [UNTRIED_STORAGE] : []),
      ...notAssessedBy(study, { ...lists, radialOutages }),
    ],
    warnings: emergencyWarnings(study, verdict),
  };
  return { study, plan, before: baseCheck.verdict, chosen, attempts };
}

/** By default the learner searches only a master with at most so many entries. Beyond it, it takes minutes. */
const LEARNER_ENTRIES = 5000;
/** The same for branches times steps. In a larger year, its few checks take long and end before one of its plans holds. */
const LEARNER_BRANCH_STEPS = 1e7;
const MILP = { solver: "milp", seed: 0 } as const;
const WITHOUT_STORAGE = { solver: "upgrade-only", seed: 0 } as const;

/** The exact solver's plan. One without storage is found first, which spares the search every battery that costs more. */
export async function exactPlan(planner: Planner): Promise<Attempt> {
  await planner.propose(WITHOUT_STORAGE);
  return settle(planner, MILP);
}

/** The best plan without storage, which may be one of the exact solver's `attempts`. */
export async function planWithoutStorage(planner: Planner, attempts: readonly Attempt[]): Promise<Attempt> {
  const known = attempts.find(
    ({ search, plan }) => search.solver === "milp" && !plan.some((it) => kindOf(it).operation),
  );
  return known ? { ...known, search: WITHOUT_STORAGE } : settle(planner, WITHOUT_STORAGE);
}

/** Plans with one solver, or by default with `eql-hg` and `milp`. The bound and the plan without storage are always worked out. */
export function planStudy(study: GridStudy, solver: SolverName | undefined, context: Context): Promise<PlannedGrid> {
  // A few short searches and checks are done sooner on this thread, whose code is warm, than on fresh ones.
  return withPlanner(study, inlineContext(context), async (planner) => {
    const solvers: SolverName[] = solver ? [solver] : ["eql-hg", "milp", "upgrade-only"];
    await planner.propose(WITHOUT_STORAGE);
    // The exact solver gathers the cuts that all solvers search, and finds the limits that no plan can hold.
    const isSettled = solvers.includes("milp") || (await planner.propose(MILP)).found.violation > 0;
    const exact = isSettled ? [await settle(planner, MILP)] : [];
    const isSmall =
      planner.decomposition.master.entries() <= LEARNER_ENTRIES &&
      study.network.branches.length * stepsOf(study) <= LEARNER_BRANCH_STEPS;
    const isWorthwhile = solver !== undefined || isSmall;
    const heuristic = solvers.find((name) => isWorthwhile && name !== "milp" && name !== "upgrade-only");
    const searched = heuristic ? [await settle(planner, { solver: heuristic, seed: context.seed }, exact[0])] : [];
    const bound = await lowerBoundOf(planner, minimum([...exact, ...searched].map(({ costs }) => totalOf(costs))));
    const alone = await planWithoutStorage(planner, exact);
    const attempts = [...searched, ...(solvers.includes("milp") ? exact : []), alone];
    return describePlan(planner, attempts, solvers, confirmedBound(bound, [...exact, ...attempts]));
  });
}

/** The cheapest plan alone, without its bound, its staging or any alternative. */
export function cheapestPlan(
  study: GridStudy,
  context: Context,
): Promise<Pick<GridPlan, "feasible" | "annualCost" | "investment" | "measures">> {
  return withPlanner(study, inlineContext(context), async (planner) => {
    const attempt = await exactPlan(planner);
    const { feasible, annualCost, investment } = alternativeOf(attempt, null, []);
    const measures = inRegistryOrder(measuresOf(attempt)).map((it) => described(study, it, attempt, study.years));
    return { feasible, annualCost, investment, measures };
  });
}
