import { type Check, checkPlan } from "./check/check.js";
import type { State, Watch } from "./check/state.js";
import { type Operated, type Plan, planKey } from "./measures/kinds.js";
import type { GridStudy } from "./study.js";

/** A year with a larger area takes too much memory to be kept. Of smaller areas, the next year shares the unchanged. */
export const KEPT_BRANCH_STEPS = 4e6;

/**
 * What the AC checks of one study's plans pass on to each other. Areas are independent, so an area that held its limits
 * keeps its schedules under every plan with the same measures there, and its year need not be solved again.
 */
export class CheckedAreas {
  private readonly held = new Map<string, readonly Operated[]>();
  private last: readonly State[] | undefined;

  constructor(
    private readonly study: GridStudy,
    private readonly baseCheck: Check,
  ) {}

  private keysOf(plan: Plan): string[] {
    return this.baseCheck.intact.year.areas.map(
      (area, a) => `${a} ${planKey(plan.filter(({ bus }) => area.has(bus)))}`,
    );
  }

  /** The index of the area in which a measure is operated. */
  areaOf(bus: number): number {
    const { areas, areaOfBus } = this.baseCheck.intact.year;
    return areas.indexOf(areaOfBus[bus]);
  }

  /** By area: the schedules with which the plan's measures there are known to hold, if any. */
  heldUnder(plan: Plan): (readonly Operated[] | undefined)[] {
    return this.keysOf(plan).map((key) => this.held.get(key));
  }

  /** Keeps the `schedules` of every area but the `open` ones, which are dispatched anew even if they held before. */
  keep(plan: Plan, schedules: readonly Operated[], open: ReadonlySet<number>): void {
    for (const [a, key] of this.keysOf(plan).entries()) {
      const own = schedules.filter(({ measure }) => this.areaOf(measure.bus) === a);
      if (open.has(a)) this.held.delete(key);
      else this.held.set(key, own);
    }
  }

  /** The full AC check of a plan. */
  check(
    plan: Plan,
    schedules: readonly Operated[],
    watched: readonly Watch[],
    onShare?: (share: number) => void,
  ): Check {
    const { study, baseCheck, last } = this;
    if (plan.length + schedules.length === 0) return baseCheck;
    const check = checkPlan(study, plan, schedules, watched, [...(last ? [last] : []), baseCheck.intacts], onShare);
    const { areas, steps } = check.intact.year;
    if (areas.every(({ branches }) => branches.length * steps <= KEPT_BRANCH_STEPS)) this.last = check.intacts;
    return check;
  }
}
