import { partOf, type Tick } from "../../core/context.js";
import { bisect } from "../../numerics/bisect.js";
import { evaluate, LinearProgram } from "../../numerics/linear-program.js";
import { clamp, maximum } from "../../numerics/vectors.js";
import { initialStates, meritOrder, resourcesOf, type SiteResource } from "../resources/kinds.js";
import type { Resource, ResourceBlock } from "../resources/resource.js";
import type { Site } from "../site.js";
import { netLoadKw, netLoadOf, sliceWindow, type Window } from "../window.js";
import { reachOf } from "./exchange.js";
import { addSpill } from "./problem.js";
import type { DispatchSolver } from "./solver.js";
import { spansOf, WeeklyStarts } from "./spans.js";

/**
 * What each kW weighs, in falling order. `stored` hands the next span full batteries. `generated` only breaks ties:
 * it keeps lasting resources at their most, so that one week's solution is nearly every week's.
 */
const WEIGHT = { forbiddenExport: 1e7, unserved: 1e5, peak: 1e4, stored: 1e-2, generated: 1e-5 };

/** The peak of the warm-up week, which must not bind, since a binding peak does not repeat. */
const UNREACHED_KW = 1e7;

const HALVINGS = 7;

interface PeakProblem {
  readonly lp: LinearProgram;
  readonly blocks: readonly ResourceBlock[];
  readonly peak: number;
}

/** Minimise the peak subject to grid ≤ peak and the export limit. */
function peakProblem(
  site: Site,
  resources: readonly Resource[],
  states: readonly Float64Array[],
  window: Window,
  atLeastKw: number,
): PeakProblem {
  const { steps } = window;
  const lp = new LinearProgram();
  const blocks = resources.map((resource, r) => resource.addTo(lp, window, states[r]));
  const spill = addSpill(lp, window, 0);
  lp.cost.fill(0);
  blocks.forEach(({ power, unserved }, r) => {
    if (unserved) lp.cost.fill(WEIGHT.unserved, unserved.first, unserved.first + steps);
    const weight =
      resources[r].reservoir || resources[r].yearlyKwh !== undefined ? WEIGHT.generated : -WEIGHT.generated;
    for (const { block } of power) lp.cost.fill(weight, block.first, block.first + steps);
  });
  const grid = lp.addVariables(steps, { lower: -site.exportLimitKw });
  const exported = lp.addVariables(steps, { cost: WEIGHT.forbiddenExport });
  const netKw = netLoadOf(window);
  const balance = [
    ...blocks.flatMap(({ power }) => power),
    { block: grid, factor: 1 },
    { block: spill, factor: -1 },
    { block: exported, factor: -1 },
  ];
  lp.addRows(steps, balance, { lower: netKw, upper: netKw });
  const peak = lp.addVariable(atLeastKw, Infinity, WEIGHT.peak);
  const belowPeak = [peak, -1] as const;
  for (let t = 0; t < steps; t++) lp.addRow([[grid.first + t, 1], belowPeak], -Infinity, 0);
  if (site.exportLimitKw === Infinity) for (const block of blocks) block.allowMoves?.(grid, peak);
  return { lp, blocks, peak };
}

/** The peak that is reached when each span keeps as low as it can, but no lower than `atLeastKw`. */
async function peakOverSpans(
  solver: DispatchSolver,
  site: Site,
  resources: readonly Resource[],
  atLeastKw: number,
  tick: Tick,
): Promise<number> {
  let peakKw = atLeastKw;
  const starts = new WeeklyStarts(solver);
  const states = initialStates(resources);
  for (const { from, to, horizon } of spansOf(site)) {
    const window = sliceWindow(site.data, from, horizon);
    const { lp, blocks, peak } = peakProblem(site, resources, states, window, peakKw);
    blocks.forEach(({ state }, r) => {
      if (state && resources[r].reservoir && horizon > to) lp.cost[state.first + to - from - 1] = -WEIGHT.stored;
    });
    const start = starts.of(lp, window, (week) => peakProblem(site, resources, states, week, UNREACHED_KW).lp);
    const { values } = await solver.solveLong(lp, start, partOf(tick, from / site.data.steps, to / site.data.steps));
    peakKw = values[peak];
    resources.forEach(({ step, switching, initialState }, r) => {
      for (let t = from; t < to; t++) {
        blocks[r].guide?.(values, t - from);
        step(states[r], evaluate(blocks[r].power, values, t - from), t);
      }
      if (switching) states[r].set(initialState);
    });
    await tick(to / site.data.steps);
  }
  return peakKw;
}

/**
 * Whether import stays at `levelKw` when lasting resources always give their most and reservoirs refill whenever there
 * is room. It often does at the level that the worst step sets, which then needs no program.
 */
function holdsByRefilling({ data, exportLimitKw }: Site, resources: readonly SiteResource[], levelKw: number): boolean {
  if (exportLimitKw < Infinity || resources.some(({ yearlyKwh, deferrable }) => yearlyKwh !== undefined || deferrable))
    return false;
  const order = meritOrder(resources).sort(
    (a, b) => Number(resources[a].reservoir?.daily === false) - Number(resources[b].reservoir?.daily === false),
  );
  const states = initialStates(resources);
  for (let t = 0; t < data.steps; t++) {
    let needKw = netLoadKw(data, t) - levelKw;
    for (const r of order) {
      const { reservoir, lowKw, highKw, step } = resources[r];
      const kw = clamp(reservoir ? needKw : Infinity, lowKw(states[r], t), highKw(states[r], t));
      step(states[r], kw, t);
      needKw -= kw;
    }
    if (needKw > 1e-6) return false;
  }
  return true;
}

/** The lowest peak of import that any schedule can reach, knowing all the data in advance. */
export async function minPeakKw(solver: DispatchSolver, site: Site, tick: Tick): Promise<number> {
  const resources = resourcesOf(site);
  const leastKw = Math.max(0, maximum(reachOf(resources, site.data).lowKw));
  if (resources.length === 0 || holdsByRefilling(site, resources, leastKw)) return leastKw;
  // With one battery and no other reservoir, refilling is the best policy, so its lowest level is the answer.
  const unflexedKw = Math.max(leastKw, maximum(netLoadOf(site.data)));
  const refills = (cutKw: number): boolean => holdsByRefilling(site, resources, unflexedKw - cutKw);
  const reservoirs = resources.filter(({ reservoir }) => reservoir);
  if (reservoirs.length === 1 && reservoirs[0].storage && refills(0))
    return unflexedKw - bisect(0, unflexedKw - leastKw, 32, refills);
  const isSearched = spansOf(site).length > 1 && resources.some(({ yearlyKwh }) => yearlyKwh !== undefined);
  const passes = isSearched ? 1 + HALVINGS : 1;
  const peakAtLeast = (kw: number, pass: number): Promise<number> =>
    peakOverSpans(solver, site, resources, kw, partOf(tick, pass / passes, (pass + 1) / passes));
  let [lowKw, highKw] = [leastKw, await peakAtLeast(leastKw, 0)];
  // Early spans spend a yearly allowance on peaks lower than the year's, so the level that lasts has to be searched for.
  for (let pass = 1; pass < passes && highKw > lowKw + 1e-6; pass++) {
    const kw = (lowKw + highKw) / 2;
    if ((await peakAtLeast(kw, pass)) <= kw + 1e-6) highKw = kw;
    else lowKw = kw;
  }
  return highKw;
}
