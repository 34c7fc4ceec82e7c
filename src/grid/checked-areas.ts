import { groupBy } from "../core/group-by.js";
import { type Check, checkPlan } from "./check/check.js";
import type { State, Watch } from "./check/state.js";
import { kindOf, type Operated, type Plan, planKey } from "./measures/kinds.js";
import type { Limit } from "./model/limit.js";
import type { GridStudy } from "./study.js";

/** A year with a larger area takes too much memory to be kept. Of smaller areas, the next year shares the unchanged. */
export const KEPT_BRANCH_STEPS = 4e6;

/**
 * What the AC checks of one study's plans pass on to each other. A part is a subnetwork, or what is left of an area without
 * its subnetworks. Parts hardly feel each other, so one that held its limits keeps its schedules under every plan with the
 * same measures there. Areas do not feel each other at all, so the year of such an area is not solved again.
 */
export class CheckedAreas {
  private readonly held = new Map<string, readonly Operated[]>();
  private last: readonly State[] | undefined;
  /** By part: its area. The first parts have the indices of their areas. */
  private readonly areaOfPart: number[];
  private readonly partOfBus: number[];

  constructor(
    private readonly study: GridStudy,
    private readonly baseCheck: Check,
  ) {
    const { areas, areaOfBus, network } = baseCheck.intact.year;
    this.areaOfPart = [...areas.keys()];
    this.partOfBus = network.buses.map((_, i) => areas.indexOf(areaOfBus[i]));
    for (const [a, { subnetworks }] of areas.entries())
      for (const { buses, isInner } of subnetworks) {
        for (const i of buses) if (isInner(network.buses[i].id)) this.partOfBus[i] = this.areaOfPart.length;
        this.areaOfPart.push(a);
      }
  }

  private keysOf(plan: Plan): string[] {
    const { areas } = this.baseCheck.intact.year;
    const byPart = groupBy(plan, ({ bus }) => this.partOf(bus));
    const outside = areas.map((area) => plan.filter(({ bus }) => this.partOf(bus) < areas.length && area.has(bus)));
    return this.areaOfPart.map((a, part) => {
      const above = outside[a].filter((it) => kindOf(it).network);
      return `${part} ${planKey(part === a ? outside[a] : [...above, ...(byPart.get(part) ?? [])])}`;
    });
  }

  /** The index of the part in which a measure is operated. */
  partOf(bus: number): number {
    return this.partOfBus[bus];
  }

  /** The parts whose injections act on a limit. */
  partsOf({ area, mwRelief, mvarRelief, voltageRelief }: Limit): number[] {
    const parts = new Set<number>();
    for (const reliefs of [mwRelief, mvarRelief, voltageRelief])
      for (const bus of reliefs?.keys() ?? [])
        if (this.areaOfPart[this.partOf(bus)] === area) parts.add(this.partOf(bus));
    return parts.size > 0 ? [...parts] : [area];
  }

  /** By part: the schedules with which the plan's measures there are known to hold, if any. */
  heldUnder(plan: Plan): (readonly Operated[] | undefined)[] {
    return this.keysOf(plan).map((key) => this.held.get(key));
  }

  /** Keeps the `schedules` of every part but the `open` ones, which are dispatched anew even if they held before. */
  keep(plan: Plan, schedules: readonly Operated[], open: ReadonlySet<number>): void {
    const byPart = groupBy(schedules, ({ measure }) => this.partOf(measure.bus));
    for (const [part, key] of this.keysOf(plan).entries()) {
      if (open.has(part)) this.held.delete(key);
      else this.held.set(key, byPart.get(part) ?? []);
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
