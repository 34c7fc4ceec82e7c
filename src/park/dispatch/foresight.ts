import { partOf, type Tick } from "../../core/context.js";
import { fixToZero } from "../../numerics/complementarity.js";
import { LinearProgram } from "../../numerics/linear-program.js";
import type { Basis } from "../../numerics/lp-solver.js";
import { sum } from "../../numerics/vectors.js";
import { extendedBasis } from "../../numerics/warm-start.js";
import type { Rating } from "../rating.js";
import { Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { sliceWindow, type Window } from "../window.js";
import { type AgeingTerms, addAgeing } from "./ageing-block.js";
import { commit, commitByBranching } from "./commitment.js";
import { addHeat, type HeatTerms } from "./heat-block.js";
import { type Directions, type OneWay, type OneWayOptions, runOneWay } from "./one-way.js";
import { peakBoundsKw, withClearance } from "./peak-bounds.js";
import { type DispatchProblem, dispatchProblem, readAction } from "./problem.js";
import type { DispatchSolver, Solved } from "./solver.js";
import { spansOf, WeeklyStarts } from "./spans.js";

const LOSS_PIECES = 4;
/** On more data than an hourly year, unit commitment is only rounded: branch and bound would take minutes. */
const MAX_BRANCHED_STEPS = 9000;

/** Where a pass starts from. */
export interface ForesightStart {
  /** For each span. */
  readonly bases: readonly Basis[];
  /** Under ratchets: for each demand charge, the peaks that the other spans' months are taken to have. */
  readonly assumedKw: readonly Float64Array[];
  /** For each span. */
  readonly directions: readonly Directions[];
}

export interface ForesightOptions {
  /** From an earlier pass, or another size of transformer on the same site. */
  readonly start?: ForesightStart;
  /** The site's lowest reachable peak. A size that cannot hold its limit is kept down to this. */
  readonly minPeakKw?: number;
  /** Solve even an hourly year some months at a time, which takes less memory. */
  readonly inSpans?: boolean;
}

/** One solve of all the data, replayed on the simulator. */
export interface Pass extends ForesightStart {
  readonly simulator: Simulator;
  /** By how much its cost may exceed that of the linear relaxation, because of integer choices. */
  readonly integerGap: number;
  /** For each demand charge and month, what one more kW of the assumed billed demand would save in the spans. */
  readonly floorSavings: readonly Float64Array[];
  /** The steps in which the program itself could not hold the hot spot. */
  readonly overheated: readonly number[];
}

export function costOf({ simulator }: Pass): number {
  return sum(Object.values(simulator.account().costs));
}

/** Heat added to the cheapest schedule. */
export interface HeatedPass {
  readonly heat: HeatTerms;
  readonly ageing?: AgeingTerms;
  readonly cheapest: Pass;
  /** To start from: a pass with the same rows, or else the latest one without rows for the hot spot. */
  readonly last?: Pass;
  readonly unwatched: Pass;
}

/** Makes a relaxed solution one that can be run. Units are committed again if they leant on energy that may not be wasted. */
async function settle(
  solver: DispatchSolver,
  problem: DispatchProblem,
  window: Window,
  relaxed: Solved,
  { thorough, earlier }: OneWayOptions,
  dataSteps: number,
  tick: Tick,
): Promise<OneWay> {
  const { lp, resources } = problem;
  const free = resources.some(({ commitment }) => commitment)
    ? { lower: lp.lower.slice(), upper: lp.upper.slice() }
    : undefined;
  const isLong = dataSteps > MAX_BRANCHED_STEPS;
  // Earlier directions belong to another commitment.
  const options = { thorough, earlier: free ? undefined : earlier };
  const round = async (start: Solved, tick: Tick): Promise<OneWay> => {
    const committing = free ? 0.9 : 0;
    await tick(0);
    const committed =
      thorough && !isLong
        ? await commitByBranching(solver, problem, window, start, partOf(tick, 0, committing))
        : commit(solver, problem, window, start, isLong ? "once" : "twice");
    return runOneWay(solver, problem, window, committed, options, partOf(tick, committing, 1));
  };
  const first = await round(relaxed, partOf(tick, 0, 0.9));
  if (!free) return first;
  if (first.closed.length === 0) return { ...first, bound: relaxed.objective };
  lp.lower.set(free.lower);
  lp.upper.set(free.upper);
  for (const closure of first.closed) if (closure.penalty === undefined) fixToZero(lp, closure);
  const second = await round(await solver.solveLong(lp, first.basis, partOf(tick, 0.9, 0.9)), partOf(tick, 0.9, 1));
  const best = second.objective < first.objective ? { ...second, closed: [...first.closed, ...second.closed] } : first;
  return { ...best, bound: relaxed.objective };
}

/** The cheapest schedule for all the data, known in advance. */
export async function foresightPass(
  solver: DispatchSolver,
  site: Site,
  rating: Rating,
  options: ForesightOptions,
  tick: Tick,
  heated?: HeatedPass,
): Promise<Pass> {
  const simulator = new Simulator(site, rating);
  const unavoidableKw = options.minPeakKw ?? 0;
  const starts = new WeeklyStarts(solver);
  const zeros = (): Float64Array[] => site.billing.demand.map(() => new Float64Array(site.months.length));
  const spans = spansOf(site, options.inSpans);
  const boundsKw = peakBoundsKw(simulator);
  const assumedKw =
    (heated?.cheapest ?? options.start)?.assumedKw ?? (spans.length > 1 ? withClearance(boundsKw) : boundsKw);
  // Each span is built in the memory of the last.
  const lp = new LinearProgram();
  // The warm-up week is solved under a peak that it never reaches, since a binding peak does not repeat.
  const build = (window: Window, isWarmUp = false): DispatchProblem => {
    const expectedPeakKw = (c: number, m: number): number => (isWarmUp ? 10 * rating.kva : boundsKw[c][m]);
    return dispatchProblem(simulator, window, {
      pieces: LOSS_PIECES,
      unavoidableKw,
      expectedPeakKw,
      isWarmUp,
      assumedKw,
      lp: isWarmUp ? undefined : lp,
    });
  };
  const pass = {
    simulator,
    assumedKw,
    integerGap: 0,
    floorSavings: zeros(),
    bases: [] as Basis[],
    directions: [] as Directions[],
    overheated: [] as number[],
  };

  for (const [s, { from, to, horizon }] of spans.entries()) {
    const window = sliceWindow(site.data, from, horizon);
    lp.clear();
    const problem = build(window);

    let start = options.start?.bases[s];
    let excess = new Map<number, number>();
    if (heated) {
      for (const closure of heated.cheapest.directions[s].closed) fixToZero(lp, closure);
      const priced = heated.ageing ? addAgeing(problem, simulator, window, heated.ageing) : [];
      const heat = addHeat(problem, simulator, window, heated.heat);
      const basis = heated.unwatched.bases[s];
      const defined = [...priced, ...heat.defined].filter(({ row }) => row >= basis.rowStatus.length);
      start = heated.last?.bases[s] ?? extendedBasis(basis, lp, defined);
      excess = heat.excess;
    }
    start ??= starts.of(lp, window, (week) => build(week, true).lp);

    solver.wantsReducedCosts = site.billing.demand.some(({ spec }) => spec.ratchet);
    const ofSpan = partOf(tick, from / site.data.steps, to / site.data.steps);
    const relaxed = await solver.solveLong(lp, start, partOf(ofSpan, 0, 0.5));
    solver.wantsReducedCosts = false;
    for (const [c, byMonth] of problem.billedDemands.entries()) {
      for (const [m, billed] of byMonth)
        pass.floorSavings[c][m] += lp.cost[billed] - (relaxed.reducedCosts?.[billed] ?? 0);
    }
    const { values, basis, closed, objective, bound } = await settle(
      solver,
      problem,
      window,
      relaxed,
      { thorough: !heated, earlier: options.start?.directions[s] },
      site.data.steps,
      partOf(ofSpan, 0.5, 1),
    );
    pass.integerGap += (Math.max(0, objective - bound) * (to - from)) / window.steps;
    simulator.run({ decide: (action) => readAction(problem, values, simulator.t - from, action) }, to);
    pass.bases.push(basis);
    pass.directions.push({ closed, variables: lp.cost.length, gap: objective - bound });
    for (const [step, variable] of excess) if (step < to && values[variable] > 1e-6) pass.overheated.push(step);
    await ofSpan(1);
  }
  return pass;
}
