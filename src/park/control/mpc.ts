import { evaluate, LinearProgram } from "../../numerics/linear-program.js";
import type { Basis } from "../../numerics/lp-solver.js";
import { scratch } from "../../numerics/scratch.js";
import { commit } from "../dispatch/commitment.js";
import { PENALTY, penaltyScale } from "../dispatch/exchange.js";
import { type DispatchProblem, dispatchProblem, readAction } from "../dispatch/problem.js";
import type { DispatchSolver } from "../dispatch/solver.js";
import { kwAtLoading } from "../rating.js";
import type { Action, Simulator } from "../simulator.js";
import type { Site } from "../site.js";
import { dayEnd, netLoadKw, perStep, type Window } from "../window.js";
import { Forecast } from "./forecast.js";
import { Guard } from "./guard.js";
import type { Reserve } from "./reserve.js";
import { importPaysMore, spillByPrice } from "./rule.js";
import { BatteryPlanner } from "./stochastic/battery-planner.js";
import { OtherResources } from "./stochastic/other-resources.js";
import { type History, plansStochastically } from "./stochastic/peak-outlook.js";
import { hourOfDay } from "./stress.js";

const HORIZON_HOURS = 24;
/** A plan is made in the study's own steps for this long, and by the hour beyond. */
const FINE_HOURS = 3;
/** The shortest and the longest time for which a plan is followed. */
const MIN_PLAN_HOURS = 0.5;
const MAX_PLAN_HOURS = 12;
const LOSS_PIECES = 2;
/** Each step of a plan costs this share more than the one before. */
const DELAY_PREMIUM = 1e-5;

interface Plan {
  readonly from: number;
  /** How many of its first steps may be followed. */
  readonly usable: number;
  readonly window: Window;
  readonly problem: DispatchProblem;
  readonly values: Float64Array;
}

/** The study's steps at which the steps of a window from `now` begin, and at which the last one ends. */
function windowEdges(site: Site, now: number): Int32Array {
  const { steps, hours } = site.data;
  const edges = [now];
  for (let t = now + 1; ; t++) {
    const lead = (t - now) * hours[now];
    if (t < steps && lead > FINE_HOURS && hourOfDay(site, t) === hourOfDay(site, t - 1) && hours[now] < 1) continue;
    edges.push(t);
    if (t === steps || lead >= HORIZON_HOURS) return Int32Array.from(edges);
  }
}

/** Where export earns more than import costs, a linear plan would do both at once: it gets the price of its expected side. */
function onePrice(site: Site, window: Window): void {
  for (let k = 0; k < window.steps; k++) {
    if (window.sellPrice[k] <= window.buyPrice[k]) continue;
    if (netLoadKw(window, k) < 0 && !importPaysMore(site, window, k, netLoadKw(window, k)))
      window.buyPrice[k] = window.sellPrice[k];
    else window.sellPrice[k] = window.buyPrice[k];
  }
}

/** Each resource's state stays above the reserve's floor, or pays `penalty` for each kWh short and each hour. */
function addReserve(problem: DispatchProblem, site: Site, window: Window, reserve: Reserve, penalty: number): void {
  const { lp, resources } = problem;
  const floors = resources.map(() => scratch(window.steps, () => 0));
  const step = new Float64Array(resources.length);
  for (let k = 0; k < window.steps; k++) {
    reserve.floorsAt(hourOfDay(site, window.edges[k]), netLoadKw(window, k), step);
    for (let r = 0; r < resources.length; r++) floors[r][k] = step[r];
  }
  resources.forEach(({ state }, r) => {
    if (!state || floors[r].every((floor) => floor === -Infinity)) return;
    const short = lp.addVariables(window.steps, { cost: perStep(window, penalty) });
    const terms = [state, short].map((block) => ({ block, factor: 1 }));
    lp.addRows(window.steps, terms, { lower: floors[r] });
  });
}

/**
 * Breaks ties in favour of acting early, which leaves the later steps free to absorb the forecast's errors. With
 * deferrable loads neither side is favoured: energy that is drawn too early cannot be given back, and charging at the
 * last moment leaves no room when the site's own load rises.
 */
function breakTies({ cost, variableBlocks }: LinearProgram, { resources }: Simulator): void {
  if (resources.some(({ deferrable }) => deferrable)) return;
  for (const { first, count } of variableBlocks)
    for (let k = 1; k < count; k++) cost[first + k] *= 1 + DELAY_PREMIUM * k;
}

function plannedKw({ problem, values }: Plan, k: number): number {
  return problem.exchange.baseKw[k] + evaluate(problem.exchange.power, values, k);
}

/**
 * Receding-horizon control. It plans the next day on a forecast, within the guard's reserves, and follows the plan
 * for as long as the forecast's errors leave grid power at the price that the plan assumed.
 */
export class MpcController {
  readonly guard: Guard;
  private readonly forecast: Forecast;
  /** Yesterday's basis at the same time of day is the best start for today's. */
  private readonly bases = new Map<string, Basis>();
  /** Each plan is built in the memory of the last. */
  private readonly lp = new LinearProgram();
  private plan: Plan | undefined;
  private readonly batteries?: BatteryPlanner;

  constructor(
    private readonly simulator: Simulator,
    private readonly solver: DispatchSolver,
    history?: History,
  ) {
    if (plansStochastically(simulator.site, simulator.resources)) {
      const others = new OtherResources(simulator, (r, t) => this.scheduledKw(r, t));
      this.batteries = new BatteryPlanner(simulator, others, history);
    }
    this.guard = new Guard(simulator, this.batteries?.outlook);
    this.forecast = new Forecast(simulator.site);
  }

  revise(): void {
    this.plan = undefined;
    this.batteries?.revise();
  }

  /** Resource `r`'s power in the plan's step that holds step `t`, or in its last. */
  private scheduledKw(r: number, t: number): number {
    const { problem, values, window } = this.plan as Plan;
    let k = 0;
    while (k + 1 < window.steps && window.edges[k + 1] <= t) k++;
    return evaluate(problem.resources[r].power, values, k);
  }

  private replan(now: number): Plan {
    const { simulator, solver, guard, forecast, bases, lp } = this;
    const { site, rating } = simulator;
    const { data } = site;
    const edges = windowEdges(site, now);
    const window = forecast.window(edges);
    onePrice(site, window);
    const { governor, limitReserve, demandReserve, demand } = guard;
    const easyKw =
      governor &&
      scratch(window.steps, (k) =>
        k === 0 ? guard.easyKw : kwAtLoading(site, rating, governor.steadyLoading, window.kvar[k]),
      );
    lp.clear();
    const problem = dispatchProblem(simulator, window, {
      lp,
      pieces: LOSS_PIECES,
      easyKw,
      expectedPeakKw: (charge) => demand.levelKw(charge),
    });
    addReserve(problem, site, window, limitReserve, PENALTY.limitReserve * penaltyScale(site));
    if (demandReserve) addReserve(problem, site, window, demandReserve, PENALTY.demandReserve * site.priceScale);
    breakTies(lp, simulator);

    const shape = `${site.timeline.localMinutes[now] % 1440} ${lp.cost.length} ${lp.rowLower.length}`;
    const relaxed = solver.solve(lp, bases.get(shape));
    bases.set(shape, relaxed.basis);
    const { values } = commit(solver, problem, window, relaxed, "twice");
    const fine = edges.findIndex((edge, k) => edge - now > k || k * data.hours[now] > MAX_PLAN_HOURS);
    // The window holds only a part of tomorrow, whose shifts it therefore cannot plan.
    const today = dayEnd(window, 0);
    return { from: now, usable: Math.min(today, fine < 0 ? window.steps : fine - 1), window, problem, values };
  }

  private holds(plan: Plan, t: number): boolean {
    const { guard } = this;
    const { site, rating, states } = this.simulator;
    const { data } = site;
    const toleranceKw = 1e-3 * rating.kva;
    const k = t - plan.from;
    if (k >= plan.usable) return false;
    if (k * data.hours[t] < MIN_PLAN_HOURS) return true;
    const { problem, values, window } = plan;
    if (
      problem.resources.some(
        ({ state }, r) =>
          state &&
          !this.batteries?.pool.members.includes(r) &&
          Math.abs(values[state.first + k - 1] - states[r][0]) > 10 * toleranceKw,
      )
    )
      return false;
    const planned = plannedKw(plan, k);
    const errorKw = netLoadKw(data, t) - netLoadKw(window, k);
    if (Math.abs(errorKw) <= toleranceKw) return true;
    if (values[problem.spill.first + k] > toleranceKw) return false;
    if (
      guard.governor &&
      planned > kwAtLoading(site, rating, guard.governor.steadyLoading, window.kvar[k]) - toleranceKw
    )
      return false;
    const [least, most] = [Math.min(planned, planned + errorKw), Math.max(planned, planned + errorKw)];
    // The levels of grid power at which its price changes.
    const kinks = [0, Math.min(guard.easyKw, guard.demandLevelKw), -Math.min(guard.easyKw, site.exportLimitKw)];
    return !kinks.some((kw) => kw > least - toleranceKw && kw < most + toleranceKw);
  }

  decide(action: Action): void {
    const { guard, batteries } = this;
    const { resources, t } = this.simulator;
    batteries?.observe();
    guard.observe();
    action.spillKw = 0;
    const plannedKw = batteries?.pool.members.length === resources.length ? 0 : this.follow(action, t);
    if (batteries) {
      const levelKw = batteries.decide(action, guard);
      spillByPrice(this.simulator, action);
      guard.correct(action, levelKw);
    }
    // A plan that just avoids the grid keeps doing so between its renewals.
    else if (Math.abs(plannedKw) < 1e-6) guard.correct(action, 0, 0);
    else guard.correct(action, Math.max(guard.demandLevelKw, plannedKw));
  }

  /** Sets `action` from the linear program's plan, and returns the planned import. */
  private follow(action: Action, t: number): number {
    const { resources, site } = this.simulator;
    const { data } = site;
    this.forecast.observe(t);
    if (!this.plan || !this.holds(this.plan, t)) this.plan = this.replan(t);
    const { plan } = this;
    const k = t - plan.from;
    readAction(plan.problem, plan.values, k, action);
    for (let r = 0; r < resources.length; r++) {
      const { mostKw, tracksLoad } = resources[r];
      if (tracksLoad && action.resourceKw[r] >= mostKw(plan.window.loadKw[k]) - 1e-6)
        action.resourceKw[r] = mostKw(data.loadKw[t]);
    }
    return plannedKw(plan, k);
  }
}
