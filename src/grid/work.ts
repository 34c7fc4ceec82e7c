import type { Task } from "../core/context.js";
import { checkPlan, type Verdict } from "./check/check.js";
import type { Operated, Plan } from "./measures/kinds.js";
import type { Found, SearchModel } from "./model/model.js";
import type { Learning } from "./settings.js";
import type { SolverName } from "./solver-names.js";
import { type MilpOptions, type SolvedComponents, solveMilp } from "./solvers/milp.js";
import { swarmPlan } from "./solvers/pso.js";
import { budgetOf, learnPlan } from "./solvers/q-learning.js";
import type { GridStudy } from "./study.js";

export interface Search extends MilpOptions {
  readonly solver: SolverName;
  readonly seed: number;
}

type SearchInput = Search & { model: SearchModel; learning: Learning };

export function runSearch(
  { solver, seed, model, learning, ...options }: SearchInput,
  solved?: SolvedComponents,
): Found | Promise<Found> {
  const isHeuristic = solver !== "milp" && solver !== "upgrade-only" && model.sites.length > 0;
  if (!isHeuristic) return solveMilp(model, { ...options, withoutStorage: solver === "upgrade-only" }, solved);
  return solver === "pso"
    ? swarmPlan(model, budgetOf(model, learning), seed)
    : learnPlan(model, learning, seed, solver === "eql-hg");
}

export const searchTask: Task<SearchInput, Found> = { name: "grid.search", run: (input) => runSearch(input) };

export const checkTask: Task<{ study: GridStudy; plan: Plan; schedules: readonly Operated[] }, Verdict> = {
  name: "grid.check",
  run: ({ study, plan, schedules }) => checkPlan(study, plan, schedules).verdict,
};
