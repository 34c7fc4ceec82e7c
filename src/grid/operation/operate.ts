import { sum } from "../../numerics/vectors.js";
import { kindOf, type Measure, type Operated } from "../measures/kinds.js";
import type { Setting } from "../measures/measure.js";
import { NEGLIGIBLE } from "../model/limit.js";
import { rangeOf, zonesAround } from "../model/zones.js";
import { peakOf } from "../series.js";
import type { BlockSolver } from "./block-solver.js";
import { affects, type Dual, dispatch, type Loaded, operationOf, reachOf } from "./dispatch.js";

/** A plan's operated and standing measures, with what they are dispatched against. */
export interface Operating extends Pick<Setting, "study" | "baseCase"> {
  readonly measures: readonly Measure[];
  readonly solver: BlockSolver;
}

interface PlanZone {
  readonly loaded: readonly Loaded[];
  readonly operated: readonly Measure[];
  settingOf(measure: Measure): Setting;
}

/** The zones of one plan. Each measure's range allows only for what the plan's other measures can take off. */
function zonesOf({ study, baseCase, measures }: Operating, all: readonly Loaded[]): PlanZone[] {
  const operated = measures.filter((it) => kindOf(it).operation);
  const reach = ({ limit }: Loaded, way: "relief" | "harm", some = operated): number =>
    sum(some.map((it) => (affects(limit, it) ? reachOf(limit, it, { study })[way] : 0)));
  const binding = new Map(
    all.filter((it) => peakOf(it.excess) + it.margin + reach(it, "harm") > 0).map((it) => [it.limit, it]),
  );
  return zonesAround([...binding.keys()], operated).map((zone) => {
    const loaded = zone.limits.map((limit) => binding.get(limit) as Loaded);
    const ranges = zone.operated.map((measure) => {
      if (!operationOf(measure).alone) return [measure, undefined] as const;
      const others = zone.operated.filter((it) => it !== measure);
      return [
        measure,
        rangeOf(
          study,
          measure,
          loaded.map((it) => ({ ...it, margin: it.margin - reach(it, "relief", others) })),
        ),
      ] as const;
    });
    const rangeBy = new Map(ranges);
    return { loaded, operated: zone.operated, settingOf: (it) => ({ study, baseCase, range: rangeBy.get(it) }) };
  });
}

/** The schedules of a plan, the MW that they leave beyond the limits, and for each zone with some the duals that prove it. */
export function operate(
  operating: Operating,
  loaded: readonly Loaded[],
  isEstimate = false,
): { schedules: Operated[]; shortfall: number; conflicts: (readonly Dual[])[] } {
  const results = zonesOf(operating, loaded).map((zone) =>
    dispatch(
      zone.loaded,
      zone.operated,
      (it) => ({ ...zone.settingOf(it), levelled: !isEstimate }),
      operating.solver,
      isEstimate,
    ),
  );
  return {
    schedules: results.flatMap(({ schedules }) => schedules),
    shortfall: sum(results.map(({ shortfall }) => shortfall)),
    conflicts: results.filter((it) => it.shortfall > 0).map(({ duals }) => duals),
  };
}

/** Whether some operation holds the limits. It tries the cheap refutations first. */
export function canHold(operating: Operating, loaded: readonly Loaded[]): boolean {
  return zonesOf(operating, loaded).every(({ loaded: own, operated, settingOf }) => {
    const peaks = own.map(({ excess }) => peakOf(excess));
    if (peaks.every((peak) => peak <= NEGLIGIBLE)) return true;
    const reliefs = own.map(({ limit }) => sum(operated.map((it) => reachOf(limit, it, operating).relief)));
    if (peaks.some((peak, n) => peak > reliefs[n] + NEGLIGIBLE)) return false;
    const keepsRange = (it: Measure): boolean =>
      !operationOf(it).alone || Boolean(operationOf(it).alone?.(it, settingOf(it)));
    return operated.every(keepsRange) && dispatch(own, operated, settingOf, operating.solver, true).shortfall === 0;
  });
}
