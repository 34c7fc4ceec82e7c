import { InputError } from "../../core/errors.js";
import { sum } from "../../numerics/vectors.js";
import { analyseModes } from "../modes/analysis.js";
import { DAMPED_SIGMA, grows, leastDampedFirst, type Mode } from "../modes/mode.js";
import { ModeSolver } from "../modes/solver.js";
import { overloadedPlants } from "../screening/sweep.js";
import { Emergency } from "../shedding/emergency.js";
import { type Scenario, type System, unitsOnline, withUnits } from "../system.js";
import { rawDataDissent } from "../vendor/nyquist.js";
import type { Remedy, Trial } from "./remedy.js";

/** The other cases: fractions of the units online, each at a low and at a high fraction of the rated wind or power. */
const SHARES = [1, 0.5, 0.2];
const DISPATCHES = [
  { wind: 0.5, pu: 0.1 },
  { wind: 1, pu: 1 },
];

/** The result of `work`, or nothing where a vendor's table or the network's size allows no verdict. */
export function verdictOrNone<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Solves trials of remedies for one case. */
export class Judge {
  readonly solver: ModeSolver;
  private last: ModeSolver;

  constructor(
    readonly system: System,
    readonly scenario: Scenario,
  ) {
    this.solver = this.last = new ModeSolver(system);
  }

  private solverOf(system: System): ModeSolver {
    if (system !== this.last.system) this.last = system === this.system ? this.solver : new ModeSolver(system);
    return this.last;
  }

  /** The modes that a remedy has to damp, as for shedding. Nothing without a feasible power flow or a verdict. */
  private modesOf({ system, scenario }: Omit<Trial, "change">, full = scenario): readonly Mode[] | undefined {
    const solver = this.solverOf(system);
    const point = solver.solve(scenario);
    if (typeof point === "string" || overloadedPlants(point, full).length > 0) return undefined;
    const event = new Emergency(solver, point);
    return verdictOrNone(() => event.modes(event.nothing));
  }

  /** By how much those modes together lie above −0.5 /s, with 1 more if any grows. Zero is a cure. */
  excess(trial: Omit<Trial, "change">): number {
    const modes = this.modesOf(trial);
    if (!modes) return Infinity;
    return sum(modes.map(({ sigma }) => Math.max(0, sigma - DAMPED_SIGMA))) + Number(modes.some(grows));
  }

  private variants(from: Scenario): Scenario[] {
    const { farms, plants = [] } = this.system;
    // A battery that the remedy adds comes last, and stays as it is.
    const sites = farms.length + plants.length;
    const dispatched = (sites > 0 ? DISPATCHES : []).flatMap(({ wind, pu }) =>
      SHARES.map((share) => ({
        ...withUnits(
          from,
          unitsOnline(from).map((n, d) => (d < sites ? Math.ceil(share * n) : n)),
        ),
        windMs: farms.map(({ turbine }) => wind * turbine.ratedWindMs),
        pu: from.pu?.map((own, p) => (p < plants.length ? pu : own)),
      })),
    );
    return from.linesOut.length > 0 ? [{ ...from, linesOut: [] }, ...dispatched] : dispatched;
  }

  private otherCases({ system, scenario }: Trial): Remedy["otherCases"] {
    const grown = (of: System, from: Scenario): (boolean | undefined)[] =>
      this.variants(from).map((it) => this.modesOf({ system: of, scenario: it }, from)?.some(grows));
    const [before, after] = [grown(this.system, this.scenario), grown(system, scenario)];
    return {
      cases: after.filter((it) => it !== undefined).length,
      unstable: after.filter(Boolean).length,
      worsened: after.filter((it, k) => before[k] === false && it !== false).length,
    };
  }

  /** The trial with its verdict on all modes: by the root finder, full eigenvalues and any vendor's raw table. */
  confirm(trial: Trial): Remedy | undefined {
    const excess = this.excess(trial);
    const solver = this.solverOf(trial.system);
    const point = solver.solve(trial.scenario);
    if (typeof point === "string" || excess === Infinity) return undefined;
    const hasFailed = solver.tryModes(point)?.some(grows);
    const analysis = verdictOrNone(() => analyseModes(solver, point, hasFailed ? "fast" : "both").analysis);
    if (!analysis) return undefined;
    const [worst] = [...analysis.modes, ...analysis.otherUnstable].sort(leastDampedFirst);
    const isStable = analysis.stable && !rawDataDissent(solver, point);
    return {
      ...trial.change,
      outcome: !isStable ? "unstable" : excess === 0 ? "damped" : "stable",
      after: worst
        ? { sigma: worst.sigma, fDqHz: worst.fDqHz, fAbcHz: worst.fAbcHz, dampingRatio: worst.dampingRatio }
        : null,
      checkedByEigenvalues: analysis.method !== "fast",
      otherCases: isStable && trial.change.kind !== "shedding" ? this.otherCases(trial) : null,
      recoversFromTrip: null,
    };
  }
}
