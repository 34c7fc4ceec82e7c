import type { LinearProgram } from "../../numerics/linear-program.js";
import { type Highs, type LpSolution, LpSolver } from "../../numerics/lp-solver.js";
import { clamp } from "../../numerics/vectors.js";

const HIGHS_OPTIONS = {
  mip_feasibility_tolerance: 1e-7,
  // On covers this small, sub-searches, restarts and strong branching cost more than they save.
  mip_heuristic_run_rins: false,
  mip_heuristic_run_rens: false,
  mip_heuristic_run_root_reduced_cost: false,
  mip_heuristic_run_feasibility_jump: false,
  mip_allow_restart: false,
  mip_pscost_minreliable: 0,
};

/** The nodes times the nonzeros of one solve. A limit on nodes, unlike one on time, gives the same answer on every machine. */
const EFFORT = 5e6;
const MAX_NODES = 20_000;
/** The binaries in the first core, beyond those that the LP relaxation uses. Each further core has three times as many. */
const FIRST_CORE = 120;
/** Once there is a solution, no core has more than this. */
const LARGEST_CORE = 1100;

export interface Stopping {
  /** The relative gap at which a solution is taken. */
  readonly gap: number;
  readonly seconds?: number;
}

function run<T>(highs: Highs, options: ConstructorParameters<typeof LpSolver>[1], use: (solver: LpSolver) => T): T {
  const solver = new LpSolver(highs, options);
  try {
    return use(solver);
  } finally {
    solver.dispose();
  }
}

function branch(highs: Highs, lp: LinearProgram, { gap, seconds }: Stopping): LpSolution {
  const nonzeros = lp.matrix.columns.reduce((count, c) => count + Number(lp.upper[c] > 0), 0);
  const limits = { mip_rel_gap: gap, mip_max_nodes: clamp(Math.ceil(EFFORT / nonzeros), 20, MAX_NODES) };
  const options = { ...HIGHS_OPTIONS, ...limits, ...(seconds && { time_limit: seconds }) };
  return run(highs, options, (solver) => solver.solve(lp));
}

/**
 * Solves a program of binaries on its core: those with the least reduced costs in the LP relaxation. A solution with any
 * other costs at least the relaxation plus that one's reduced cost, so the bound holds for the whole program. The core
 * grows until that proves its solution, or until it is too large to be worth the work.
 */
export function solveOnCore(highs: Highs, lp: LinearProgram, stopping: Stopping): LpSolution {
  if (lp.integers.length <= 2 * FIRST_CORE) return branch(highs, lp, stopping);
  const binaries = lp.integers.splice(0);
  const [relaxed, reduced] = run(highs, {}, (solver) => {
    const solution = solver.solve(lp);
    return [solution, solution.status === "optimal" ? solver.reducedCosts() : undefined] as const;
  });
  for (const column of binaries) lp.integers.push(column);
  if (!reduced) return relaxed.status === "infeasible" ? relaxed : branch(highs, lp, stopping);
  const unused = binaries.filter((c) => relaxed.values[c] < 1e-9).sort((a, b) => reduced[a] - reduced[b]);
  let best: LpSolution | undefined;
  let bound = relaxed.objective;
  for (let size = FIRST_CORE; ; size *= 3) {
    const useless = (c: number): boolean => relaxed.objective + reduced[c] > (best?.objective ?? Infinity);
    const left = unused.filter((c, n) => n >= size || useless(c));
    for (const c of left) lp.upper[c] = 0;
    const solution = branch(highs, lp, stopping);
    for (const c of left) lp.upper[c] = 1;
    const beyond = left.length > 0 ? relaxed.objective + reduced[left[0]] : Infinity;
    bound = Math.max(bound, Math.min(solution.status === "infeasible" ? Infinity : solution.bound, beyond));
    if (!best || solution.objective <= best.objective) best = solution;
    const isProven = best.objective - bound <= stopping.gap * Math.abs(best.objective);
    const isEnough = isProven || solution.status === "stopped" || 3 * size > LARGEST_CORE;
    if (left.length === 0 || (Number.isFinite(best.objective) && isEnough)) return { ...best, bound };
  }
}
