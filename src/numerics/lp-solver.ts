import type { Highs as Library, Model, ModelData } from "highs";
import type { LinearProgram } from "./linear-program.js";

// HiGHS's own types stay out of these declarations: they need the DOM's, which a user's program may not have.

/** The loaded solver, from `loadHighs`. */
export interface Highs {
  readonly constants: object;
}

/** The status of each variable and row, in HiGHS's codes. */
export interface Basis {
  readonly colStatus: Int32Array;
  readonly rowStatus: Int32Array;
}

export interface LpSolution {
  /** `stopped`: a limit was reached or the solver gave up, and `values` hold the best point found, if any was. */
  readonly status: "optimal" | "infeasible" | "stopped";
  readonly objective: number;
  /** The dual bound. Below `objective` only for a program with integers. */
  readonly bound: number;
  readonly values: Float64Array;
  /** The multiplier of each row, for a program without integers. */
  readonly duals: Float64Array;
}

let runtime: Promise<Highs> | undefined;

/** Loads HiGHS, once per thread. */
export function loadHighs(): Promise<Highs> {
  // The package's types describe its CommonJS entry, where the loader sits one level deeper.
  runtime ??= import("highs").then((module) => (module.default as unknown as () => Promise<Highs>)());
  return runtime;
}

function modelData(lp: LinearProgram): ModelData {
  const numCols = lp.cost.length;
  const numRows = lp.rowLower.length;
  const { starts, columns, factors } = lp.matrix;
  const integrality = lp.integers.length > 0 ? new Int32Array(numCols) : undefined;
  if (integrality) for (const column of lp.integers) integrality[column] = 1;
  return {
    numCols,
    numRows,
    colCost: lp.cost,
    colLower: lp.lower,
    colUpper: lp.upper,
    rowLower: lp.rowLower,
    rowUpper: lp.rowUpper,
    matrix: { format: "csr", numRows, numCols, starts, indices: columns, values: factors },
    integrality,
  };
}

/** One HiGHS instance. Its memory is not garbage-collected: call `dispose`. */
export class LpSolver {
  private readonly model: Model;
  private readonly highs: Library;

  /** `options` are HiGHS's own, such as `mip_rel_gap`. */
  constructor(highs: Highs, options: Readonly<Record<string, boolean | number | string>> = {}) {
    this.highs = highs as Library;
    this.model = this.highs.createModel();
    this.model.options.set({ output_flag: false, ...options });
  }

  /** Solves `lp`, starting from `basis` if one is given. Nothing else carries over from earlier solves. */
  solve(lp: LinearProgram, basis?: Basis): LpSolution {
    const { model } = this;
    model.passModel(modelData(lp));
    if (basis) model.setBasis(basis);
    return this.resume(lp);
  }

  /** Goes on with the last solve, of the same `lp`, after it stopped at the limit on iterations. */
  resume(lp: LinearProgram): LpSolution {
    const { model } = this;
    model.zeroAllClocks();
    // The raw call reports a numerical failure as a status, where `model.run` throws.
    model.raw.run();
    const modelStatus = model.getModelStatus();
    const { optimal, empty, infeasible, unboundedOrInfeasible } = this.highs.constants.modelStatus;
    const found = model.info.get("primal_solution_status") === this.highs.constants.solutionStatus.feasible;
    const objective = found || modelStatus === empty ? model.getObjectiveValue() : Infinity;
    const isInfeasible = modelStatus === infeasible || modelStatus === unboundedOrInfeasible;
    const solution = found ? model.getSolution() : undefined;
    return {
      status: modelStatus === optimal || modelStatus === empty ? "optimal" : isInfeasible ? "infeasible" : "stopped",
      objective,
      bound: lp.integers.length > 0 ? Number(model.info.get("mip_dual_bound")) : objective,
      values: solution?.colValue ?? new Float64Array(lp.cost.length),
      duals: solution?.rowDual ?? new Float64Array(lp.rowLower.length),
    };
  }

  /** Whether the last solve stopped at the limit on iterations. */
  get isInterrupted(): boolean {
    return this.model.getModelStatus() === this.highs.constants.modelStatus.iterationLimit;
  }

  /** The basis of the last solve, as a warm start for a program of the same shape. */
  basis(): Basis {
    return this.model.getBasis();
  }

  /** The reduced costs of the last solve: the objective's slope in the bound at which each variable lies. */
  reducedCosts(): Float64Array {
    return this.model.getSolution().colDual;
  }

  dispose(): void {
    this.model.dispose();
  }
}
