import { type Context, noTick, partOf, type Task, withProgress } from "../../core/context.js";
import { type Random, seededRandom } from "../../numerics/random.js";
import { type Candidate, ratingOf } from "../candidates.js";
import { proxyController } from "../choice.js";
import type { ControllerName } from "../controllers.js";
import type { Trial } from "../judge.js";
import type { Rating } from "../rating.js";
import type { CandidateResult, SizeRisk } from "../result.js";
import type { Site } from "../site.js";
import type { ParkStudy } from "../study.js";
import { operateTask } from "../tasks.js";
import { dayEnd } from "../window.js";

/** A day is drawn from the same weekday up to this many weeks away. */
const SEASON_WEEKS = 3;

/** For each step, the step that it is drawn from. */
function drawDays({ data, timeline }: Site, random: Random): Int32Array {
  const weekSteps = Math.round((7 * 1440) / timeline.stepMinutes);
  const source = new Int32Array(data.steps);
  for (let from = 0, to = 0; from < data.steps; from = to) {
    to = dayEnd(data, from);
    const back = Math.min(SEASON_WEEKS, Math.floor(from / weekSteps));
    const ahead = Math.min(SEASON_WEEKS, Math.floor((data.steps - to) / weekSteps));
    const shift = (random.index(back + ahead + 1) - back) * weekSteps;
    for (let t = from; t < to; t++) source[t] = t + shift;
  }
  return source;
}

/** A bootstrap year: load and ambient from one similar day, renewables from another, and one random factor on all load. */
export function resampled(site: Site, loadSpread: number, random: Random): Site {
  const { data } = site;
  const level = Math.max(0, 1 + loadSpread * random.normal());
  const [days, weather] = [drawDays(site, random), drawDays(site, random)];
  const drawn = (values: Float64Array, source: Int32Array, factor = 1): Float64Array =>
    values.map((_, t) => factor * values[source[t]]);
  const series = {
    loadKw: drawn(data.loadKw, days, level),
    kvar: drawn(data.kvar, days, level),
    ambientC: drawn(data.ambientC, days),
    renewableKw: drawn(data.renewableKw, weather),
  };
  return { ...site, data: { ...data, ...series } };
}

interface RiskInput {
  readonly site: Site;
  readonly loadSpread: number;
  readonly seed: number;
  readonly runs: readonly { readonly rating: Rating; readonly controller: ControllerName }[];
}

/** Whether each size breaks a limit in one resampled year, which is the same for all sizes. */
export const riskTask: Task<RiskInput, boolean[]> = {
  name: "parkRisk.year",
  async run({ site, loadSpread, seed, runs }, tick = noTick) {
    const year = resampled(site, loadSpread, seededRandom(seed));
    const broken: boolean[] = [];
    for (const [i, run] of runs.entries()) {
      const { operation } = await operateTask.run(
        { site: year, ...run },
        partOf(tick, i / runs.length, (i + 1) / runs.length),
      );
      broken.push(
        operation.breaches.some(({ limit }) => ["loading", "heat", "import", "breaker", "unserved"].includes(limit)),
      );
    }
    return broken;
  },
};

function wilsonInterval(share: number, count: number): [number, number] {
  const z2 = 1.959964 ** 2 / count;
  const half = Math.sqrt(z2 * share * (1 - share) + (z2 * z2) / 4);
  return [Math.max(0, (share + z2 / 2 - half) / (1 + z2)), Math.min(1, (share + z2 / 2 + half) / (1 + z2))];
}

export async function riskOf(
  context: Context,
  { site, limits }: Trial,
  candidates: readonly Candidate[],
  today: readonly CandidateResult[],
  { years, loadSpread }: NonNullable<ParkStudy["risk"]>,
): Promise<SizeRisk[]> {
  const runs = candidates.map((candidate, c) => ({
    rating: ratingOf(candidate, limits),
    controller: proxyController(today[c]),
  }));
  const seeds = seededRandom(context.seed);
  const work = Array.from({ length: years }, () =>
    context.run(riskTask, { site, loadSpread, seed: seeds.index(2 ** 31), runs }),
  );
  const broken = await withProgress(context, "Resampling years", work);
  return candidates.map(({ id }, c) => {
    const chance = broken.filter((year) => year[c]).length / years;
    return { id, controller: runs[c].controller, years, chance, interval: wilsonInterval(chance, years) };
  });
}
