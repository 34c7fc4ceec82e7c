import { maximum, minimum } from "../numerics/vectors.js";
import { devicesOf } from "./devices/kinds.js";
import { DAMPED_SIGMA } from "./modes/mode.js";
import type { Simulation } from "./simulate.js";
import type { System } from "./system.js";

// A damped mode shows that a state is stable, not that the system settles there after a large disturbance. It can stay
// in a limit cycle at the converters' current limits.

/** A site's power has settled once its range is below this share of its rating. */
const SETTLED = 0.02;

/** A farm or plant whose power has not settled by the end of a run. */
export interface Swing {
  readonly name: string;
  /** From its lowest to its highest. */
  readonly rangeMw: number;
  /** Whether it decays at half the rate of the least damped mode, or of one at −0.5 /s, or faster. */
  readonly decays: boolean;
}

/**
 * The swings in the last third of the time since `fromS`, largest first, each compared with the third before. `units`
 * are those online at each farm and plant by then, and `sigma` is that of the least damped mode.
 */
export function remainingSwings(
  system: System,
  units: readonly number[],
  { recording: { times, channels }, labels }: Simulation,
  fromS: number,
  sigma: number,
): Swing[] {
  const devices = devicesOf(system);
  const ratings = new Map(units.map((count, d) => [devices[d].name, count * devices[d].unitMva]));
  const third = Math.floor(times.filter((it) => it >= fromS).length / 3);
  if (third === 0) return [];
  const decay = Math.exp((Math.max(sigma, DAMPED_SIGMA) / 2) * (times[third] - times[0]));
  const swings = channels.flatMap(({ values }, c) => {
    const { quantity, of: name } = labels[c];
    if (quantity !== "farmPower") return [];
    const [rangeMw, before] = [0, 1].map((back) => {
      const part = values.subarray(values.length - (back + 1) * third, values.length - back * third);
      return maximum(part) - minimum(part);
    });
    return rangeMw > SETTLED * (ratings.get(name) ?? Infinity)
      ? [{ name, rangeMw, decays: rangeMw < decay * before }]
      : [];
  });
  return swings.sort((a, b) => b.rangeMw - a.rangeMw);
}
