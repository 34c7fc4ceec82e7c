import type { Tick } from "../../core/context.js";
import { type LinearProgram, rowViolation } from "../../numerics/linear-program.js";
import { type Basis, type Highs, type LpSolution, LpSolver } from "../../numerics/lp-solver.js";
import { branchAndBound } from "../../numerics/simplex/branch-and-bound.js";
import { DualSimplex } from "../../numerics/simplex/dual-simplex.js";
import type { MilpSolver } from "../../numerics/subproblem.js";
import { extendedBasis } from "../../numerics/warm-start.js";

/**
 * HiGHS's options. Dispatch problems start from a good basis, so presolve, scaling and exact edge weights only cost time: a warm year
 * takes a quarter as long without them. So do perturbed costs, which guard against cycling; the limit on iterations
 * does that here.
 */
const WARM = {
  presolve: "off",
  simplex_scale_strategy: 0,
  simplex_dual_edge_weight_strategy: 1,
  dual_simplex_cost_perturbation_multiplier: 0,
  simplex_iteration_limit: 2000,
};
/** A solve pauses at that limit, for progress and an abort to be seen, and is given up after this many pauses. */
const MAX_PAUSES = 150;
/** HiGHS can call a solution optimal that misses a row by more than this. A battery's energy would drift. */
const ROW_TOLERANCE = 1e-4;

/**
 * Extreme prices or sizes can defeat the unscaled warm start, so it is retried cold and scaled. Presolve comes last,
 * since substituting out the thermal model's recurrences can make the problem ill-conditioned.
 */
const RETRIES = [{ presolve: "off" }, { presolve: "on" }];

/** Integer choices count as optimal within this share of the objective. */
export const RELATIVE_GAP = 1e-6;
/** A limit on nodes, unlike one on time, gives the same answer on every machine. */
const OWN_BRANCHING = { maxNodes: 100, relativeGap: RELATIVE_GAP };
const BRANCHING = {
  mip_max_nodes: 200,
  mip_rel_gap: RELATIVE_GAP,
  mip_allow_restart: false,
  mip_heuristic_effort: 0,
  mip_heuristic_run_feasibility_jump: false,
  mip_heuristic_run_rins: false,
  mip_heuristic_run_rens: false,
  mip_heuristic_run_root_reduced_cost: false,
};

export interface Solved {
  readonly objective: number;
  readonly values: Float64Array;
  readonly basis: Basis;
  readonly reducedCosts?: Float64Array;
}

/** The solver gave up on a problem, for numerical reasons. */
export class SolverError extends Error {}

/** Headroom's own simplex pauses after so many factorisations. */
const OWN_SOLVE = { factorisations: 5, maxPauses: 20 };

function isSolution(lp: LinearProgram, { status, objective, values }: LpSolution): boolean {
  return status === "optimal" && Number.isFinite(objective) && rowViolation(lp, values) <= ROW_TOLERANCE;
}

/** One for the thread, so that its memory is allocated once. */
const simplex = new DualSimplex();

/** Solves dispatch problems, which have a solution by construction. HiGHS takes those on which `simplex` gives up. */
export class DispatchSolver {
  private readonly solver: LpSolver;
  /** Set this to have `solve` return reduced costs. */
  wantsReducedCosts = false;

  constructor(private readonly highs: Highs) {
    this.solver = new LpSolver(highs, WARM);
  }

  /** Solves `lp` with its lazy constraints. It is left as it was, and the basis is the one found without them. */
  solve(lp: LinearProgram, start?: Basis): Solved {
    const solving = this.solving(lp, start);
    let next = solving.next();
    while (!next.done) next = solving.next();
    return next.value;
  }

  /** The same for a program that may take seconds, with a tick at each pause. */
  async solveLong(lp: LinearProgram, start: Basis | undefined, tick: Tick): Promise<Solved> {
    const solving = this.solving(lp, start);
    let next = solving.next();
    for (let pauses = 1; !next.done; pauses++, next = solving.next()) await tick(pauses / (pauses + 10));
    return next.value;
  }

  private *solving(lp: LinearProgram, start?: Basis): Generator<void, Solved> {
    const relaxed = yield* this.solveOnce(lp, start);
    const [variables, rows] = [lp.cost.length, lp.rowLower.length];
    const pending = new Set(lp.lazyConstraints);
    let solved = relaxed;
    while (pending.size > 0) {
      const violated = [...pending].filter((lazy) => lazy.isViolated(solved.values));
      if (violated.length === 0) break;
      for (const lazy of violated) if (pending.delete(lazy)) lazy.add();
      solved = yield* this.solveOnce(lp, extendedBasis(solved.basis, lp, []));
    }
    if (solved === relaxed) return relaxed;
    lp.truncate(variables, rows);
    return { ...solved, values: solved.values.slice(0, variables), basis: relaxed.basis };
  }

  /** A tree that is too large for plain branch and bound goes to HiGHS, with its cuts. */
  readonly solveMilp: MilpSolver = (lp, cutoff) => {
    const { best, isComplete } = branchAndBound(simplex, lp, cutoff, OWN_BRANCHING);
    if (isComplete) return best?.values;
    const { objective, values } = this.withOwn(BRANCHING, (mip) => mip.solve(lp));
    return objective < (best?.objective ?? cutoff) ? values : best?.values;
  };

  private *solveOnce(lp: LinearProgram, start?: Basis): Generator<void, Solved> {
    let basis = start;
    for (let pauses = 0, goesOn = true; goesOn && pauses < OWN_SOLVE.maxPauses; pauses++) {
      const quick = simplex.solve(lp, basis, this.wantsReducedCosts, OWN_SOLVE.factorisations);
      if (quick) return quick;
      // Another task of this thread may use `simplex` during a pause.
      basis = simplex.unfinished ?? start;
      goesOn = simplex.isInterrupted;
      yield;
    }
    let solution = this.solver.solve(lp, basis);
    for (let pauses = 0; this.solver.isInterrupted && pauses < MAX_PAUSES; pauses++) {
      yield;
      solution = this.solver.resume(lp);
    }
    const { status, values, objective } = solution;
    if (isSolution(lp, solution)) return { values, objective, ...this.detailsOf(this.solver) };
    for (const options of RETRIES) {
      yield;
      const retried = this.withOwn(options, (cold) => {
        const solution = cold.solve(lp);
        return isSolution(lp, solution) && { ...solution, ...this.detailsOf(cold) };
      });
      if (retried) return retried;
    }
    throw new SolverError(`A dispatch problem ended as ${status === "optimal" ? "inaccurate" : status}.`);
  }

  private detailsOf(solver: LpSolver): Pick<Solved, "basis" | "reducedCosts"> {
    return { basis: solver.basis(), reducedCosts: this.wantsReducedCosts ? solver.reducedCosts() : undefined };
  }

  /** Lends `use` another HiGHS solver with its own options. */
  private withOwn<T>(options: ConstructorParameters<typeof LpSolver>[1], use: (solver: LpSolver) => T): T {
    const solver = new LpSolver(this.highs, options);
    try {
      return use(solver);
    } finally {
      solver.dispose();
    }
  }

  dispose(): void {
    this.solver.dispose();
  }
}

export async function withSolver<T>(highs: Highs, use: (solver: DispatchSolver) => T | Promise<T>): Promise<T> {
  const solver = new DispatchSolver(highs);
  try {
    return await use(solver);
  } finally {
    solver.dispose();
  }
}
