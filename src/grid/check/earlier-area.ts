import { isDeepStrictEqual } from "node:util";
import type { Network } from "../../network/model.js";
import type { BusSeries } from "../../network/series.js";
import type { AreaFlow } from "./area-flow.js";
import type { State } from "./state.js";
import type { Year } from "./year.js";

/** An area with the same network in the intact year of another plan. */
export interface EarlierArea {
  readonly state: State;
  readonly area: AreaFlow;
  /** By step: 1 where an injection differs. */
  readonly changed: Uint8Array;
}

/** A smaller difference of MW or Mvar is below the power flow's tolerance. */
const SAME_POWER = 1e-9;

/** Whether stepped taps are the only controls whose state carries over from one step to the next. */
function hasOnlySteppedTaps({ branches, shunts, generators }: Network): boolean {
  return (
    !branches.some(({ tapChanger }) => tapChanger?.holds && tapChanger.continuous) &&
    !shunts.some(({ switched }) => switched) &&
    !generators.some(({ dcLine, remote }) => dcLine || remote)
  );
}

function changedSteps(now: readonly BusSeries[], before: readonly BusSeries[], steps: number): Uint8Array {
  const isSame = (a: BusSeries, b?: BusSeries): boolean =>
    a.values === b?.values && a.scale === b.scale && a.bus === b.bus && a.quantity === b.quantity;
  const differences = new Map<string, Float64Array>();
  for (const [own, other, sign] of [
    [now, before, 1],
    [before, now, -1],
  ] as const) {
    for (const { bus, quantity, values, scale = 1 } of own.filter((it, n) => !isSame(it, other[n]))) {
      const difference = differences.get(`${quantity} ${bus}`) ?? new Float64Array(steps);
      differences.set(`${quantity} ${bus}`, difference);
      for (let t = 0; t < steps; t++) difference[t] += sign * scale * values[t];
    }
  }
  const changed = new Uint8Array(steps);
  for (const difference of differences.values())
    for (let t = 0; t < steps; t++) if (Math.abs(difference[t]) > SAME_POWER) changed[t] = 1;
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
  return { state, area, changed: changedSteps(own.series, area.series, year.steps) };
}
