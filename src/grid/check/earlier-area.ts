import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../core/group-by.js";
import type { BusSeries } from "../../network/series.js";
import type { AreaFlow } from "./area-flow.js";
import { hasOnlySteppedTaps } from "./areas.js";
import type { State } from "./state.js";
import type { Year } from "./year.js";

/** An area with the same network in the intact year of another plan. */
export interface EarlierArea {
  readonly state: State;
  readonly area: AreaFlow;
  /** By step: 1 where an injection differs. */
  readonly changed: Uint8Array;
  /** None differs. */
  readonly isSame: boolean;
}

/** A series of the `earlier` year to begin with: shared if no step differs, and otherwise a copy. */
export function inherited<T extends { slice(): T }>(earlier: EarlierArea | undefined, values?: T): T | undefined {
  return earlier?.isSame ? values : values?.slice();
}

/** A smaller difference of MW or Mvar is below the power flow's tolerance. */
const SAME_POWER = 1e-9;

function changedSteps(now: readonly BusSeries[], before: readonly BusSeries[], steps: number): Uint8Array {
  const isSame = (a: BusSeries, b?: BusSeries): boolean =>
    a.values === b?.values && a.scale === b.scale && a.bus === b.bus && a.quantity === b.quantity;
  const differing = [
    ...now.flatMap((it, n) => (isSame(it, before[n]) ? [] : { ...it, scale: it.scale ?? 1 })),
    ...before.flatMap((it, n) => (isSame(it, now[n]) ? [] : { ...it, scale: -(it.scale ?? 1) })),
  ];
  const [changed, difference] = [new Uint8Array(steps), new Float64Array(steps)];
  for (const some of groupBy(differing, ({ bus, quantity }) => `${quantity} ${bus}`).values()) {
    difference.fill(0);
    for (const { values, scale } of some) for (let t = 0; t < steps; t++) difference[t] += scale * values[t];
    for (let t = 0; t < steps; t++) if (Math.abs(difference[t]) > SAME_POWER) changed[t] = 1;
  }
  return changed;
}

/** Area `a` in the first of the `earlier` intact states whose solution holds wherever the injections are the same. */
export function earlierArea(year: Year, a: number, earlier: readonly State[]): EarlierArea | undefined {
  const own = year.areas[a];
  if (!hasOnlySteppedTaps(own.network)) return undefined;
  const state = earlier.find(
    ({ year: { areas }, failed, readings }) =>
      failed.length === 0 &&
      ![...readings.values()].some(({ kind }) => kind === "angle") &&
      isDeepStrictEqual(areas[a]?.network, own.network),
  );
  if (!state) return undefined;
  const area = state.year.areas[a];
  const changed = changedSteps(own.series, area.series, year.steps);
  return { state, area, changed, isSame: !changed.includes(1) };
}
