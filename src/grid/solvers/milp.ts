import { groupBy } from "../../core/group-by.js";
import { LinearProgram } from "../../numerics/linear-program.js";
import { loadHighs } from "../../numerics/lp-solver.js";
import { argMax, maximum, minimum } from "../../numerics/vectors.js";
import { componentsOf, Evaluator, type Found, type SearchModel, soundOptions, Tally } from "../model/model.js";
import { type TrustRegion, within } from "../model/trust-region.js";
import type { GridStudy } from "../study.js";
import { beamSearch } from "./beam-search.js";
import { branchAndBound } from "./branch-and-bound.js";
import { type Stopping, solveOnCore } from "./core-problem.js";
import { type Component, type Memory, type Solved, solveLazily } from "./lazy-rows.js";

export interface MilpOptions {
  readonly withoutStorage?: boolean;
  /** The most that the plan may add to the mean voltage deviation. */
  readonly maxDeviation?: number;
  /** Minimise that deviation, not the cost. */
  readonly forDeviation?: boolean;
  /** With it, a beam search takes the place of HiGHS. It tries harder where its bound is more than this share below its plan. */
  readonly beamGap?: number;
  /** Search only here. The bound then holds only here too. */
  readonly region?: TrustRegion;
  /** The relative gap at which a plan is taken; 0.1% by default. */
  readonly gap?: number;
  /** The time allowed for this solve. Past it, the best plan so far is returned, even if it violates a requirement. */
  readonly timeLimit?: number;
}

/** Choosing among many cables is a knapsack problem, which a beam search solves far sooner than HiGHS. */
export function beamOptions({ measures }: GridStudy): MilpOptions {
  return measures.lines.length > 0 ? { beamGap: BEAM_GAP } : {};
}

/** The solutions of one master's components, kept between its solves. */
export type SolvedComponents = Map<string, Solved>;

const memories = new WeakMap<SolvedComponents, Memory>();

/** The beam search's bound is that of an LP relaxation, so its plans are far closer to the optimum than this. */
const BEAM_GAP = 0.05;
/** With more sites a component has many feeders, whose choices multiply in a beam. HiGHS is then faster. */
const BEAM_SITES = 150;
/** Where HiGHS would come next, which is slow to start, branch and bound goes on for this many times as long. */
const EFFORT = 8;
/** The least slack only has to show the conflicts, so it is found to this gap. */
const SLACK_GAP = 0.05;

/** Site `s` has a binary x for each of its `kept` options, from column `first` on. */
type Choice = { s: number; kept: number[]; first: number };

function termsOf({ kept, first }: Choice, factor: (option: number) => number): [number, number][] {
  return kept.map((o, n) => [first + n, factor(o)]);
}

/** Σ x = 1 */
function addChoice(lp: LinearProgram, s: number, kept: number[], cost: (option: number) => number): Choice {
  const { first } = lp.addVariables(kept.length, { upper: 1, cost: kept.map(cost), integer: true });
  const ones = termsOf({ s, kept, first }, () => 1);
  lp.addRow(ones, 1, 1);
  return { s, kept, first };
}

/** base + Σ cover x + Σ `more` ≥ 1 */
function addRequirement(
  lp: LinearProgram,
  model: SearchModel,
  choices: Choice[],
  r: number,
  more: [number, number],
): void {
  const covers = choices.flatMap((it) => {
    const { cover, rows } = model.sites[it.s];
    const shares = cover[rows.indexOf(r)];
    return shares ? termsOf(it, (o) => (Math.abs(shares[o]) < 1e-7 ? 0 : shares[o])) : [];
  });
  lp.addRow([...covers, more], 1 - model.requirements[r].base, Infinity);
}

/** Each hard requirement gets a slack that is fixed at zero, and each zone a variable for its operating cost. */
function addRequirements(
  lp: LinearProgram,
  model: SearchModel,
  choices: Choice[],
  rows: readonly number[],
  weight: number,
): number[] {
  const penalty = 1e3 * (1 + maximum([0, ...lp.cost.map(Math.abs)]) * choices.length);
  const slacks: number[] = [];
  for (const [zone, some] of groupBy(rows, (r) => model.requirements[r].soft?.zone)) {
    const prices = some.map((r) => model.requirements[r].soft?.price ?? 1);
    const operating = zone === undefined ? undefined : lp.addVariable(0, Infinity, weight * minimum(prices));
    some.forEach((r, n) => {
      const column = operating ?? lp.addVariable(0, 0, penalty);
      if (operating === undefined) slacks.push(column);
      addRequirement(lp, model, choices, r, [column, minimum(prices) / prices[n]]);
    });
  }
  return slacks;
}

/** Minimises the cost of options and operation, component by component. Where requirements conflict, it minimises the slack. */
export async function solveMilp(
  master: SearchModel,
  options: MilpOptions = {},
  known?: SolvedComponents,
): Promise<Found> {
  const { withoutStorage, maxDeviation, forDeviation, beamGap, gap = 1e-3, timeLimit } = options;
  const model = options.region ? within(master, options.region) : master;
  const { sites, requirements } = model;
  const usesDeviation = forDeviation || maxDeviation !== undefined;
  const highs = await loadHighs();
  const end = performance.now() + 1000 * (timeLimit ?? Infinity);
  const stopping = (gap: number): Stopping => ({
    gap,
    seconds: timeLimit && Math.max(1e-3, (end - performance.now()) / 1000),
  });
  const tally = new Tally();
  const plan = sites.map(() => 0);
  const whole = { sites: [...sites.keys()], rows: [...requirements.keys()] };
  const perDeviation = 1 / (maximum(sites.map(({ deviation }) => maximum(deviation.map(Math.abs)))) || 1);
  const solve = (model: SearchModel, component: Component): Solved => {
    const kept = component.sites.map((s) => {
      const { cost, byChange } = sites[s];
      const allowed = withoutStorage ? byChange.map(([first]) => first) : [...cost.keys()];
      return usesDeviation ? allowed : soundOptions(model, s, allowed);
    });
    const searched = !usesDeviation && branchAndBound(model, component, kept, gap, beamGap === undefined ? EFFORT : 1);
    if (searched) return searched;
    const beam =
      beamGap === undefined || usesDeviation || component.sites.length > BEAM_SITES
        ? undefined
        : beamSearch(model, component, kept, beamGap);
    if (beam) return beam;
    const lp = new LinearProgram();
    const choices = component.sites.map((s, n) =>
      addChoice(lp, s, kept[n], (o) => (forDeviation ? sites[s].deviation[o] * perDeviation : sites[s].cost[o])),
    );
    const slacks = addRequirements(lp, model, choices, component.rows, forDeviation ? 0 : 1);
    if (maxDeviation !== undefined) {
      const deviations = choices.flatMap((it) => termsOf(it, (o) => sites[it.s].deviation[o] * perDeviation));
      lp.addRow(deviations, -Infinity, maxDeviation * perDeviation);
    }
    let solution = solveOnCore(highs, lp, stopping(gap));
    const bound = solution.status === "infeasible" ? undefined : Math.min(solution.bound, solution.objective);
    if (!Number.isFinite(solution.objective)) {
      for (const slack of slacks) lp.upper[slack] = Infinity;
      solution = solveOnCore(highs, lp, stopping(SLACK_GAP));
    }
    const { values } = solution;
    return {
      options: choices.map(({ kept, first }) => kept[argMax(values.subarray(first, first + kept.length))]),
      bound,
    };
  };
  const memory: Memory = (known && memories.get(known)) ?? { active: new Set(), options: new Map() };
  if (known) memories.set(known, memory);
  let bound: number | undefined = 0;
  for (const component of maxDeviation === undefined ? componentsOf(model) : [whole]) {
    // Cuts are only ever added, so a component with the same sites and as many cuts is unchanged.
    const key = `${withoutStorage} ${options.region?.options} ${component.rows.length} ${component.sites.map((s) => sites[s].index)}`;
    const solved = (component.sites.length > 0 && known?.get(key)) || solveLazily(model, component, memory, solve, end);
    known?.set(key, solved);
    bound = bound === undefined || solved.bound === undefined ? undefined : bound + solved.bound;
    for (const [n, s] of component.sites.entries()) plan[s] = solved.options[n];
  }
  tally.evaluations++;
  tally.offer(new Evaluator(model).load(plan));
  return {
    ...tally.found(),
    bound: bound === undefined ? bound : Math.min(bound, tally.violation > 0 ? bound : tally.cost),
  };
}
