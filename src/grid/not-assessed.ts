import { amount, counted, listed } from "../core/text.js";
import { type Branch, type Generator, isInService } from "../network/model.js";
import { PowerFlow } from "../network/power-flow.js";
import { maximum, sum } from "../numerics/vectors.js";
import { hasFaultRatings } from "./check/fault-levels.js";
import type { GridPlan } from "./result.js";
import { type GridStudy, grownSeries, loadCasesOf, stepHours, stepsOf } from "./study.js";

/** `a, b, c and 4 more`. */
export function someOf(names: readonly string[]): string {
  return listed(names.length > 4 ? [...names.slice(0, 3), `${amount(names.length - 3)} more`] : names);
}

export function unratedBranches({ network }: GridStudy): Branch[] {
  return network.branches.filter((it) => isInService(it) && !it.ratingMva && !it.equivalent && it.kind !== "capacitor");
}

/** The days that the profiles cover, where they fall short of a year. */
export function partYearDays(study: GridStudy): number | undefined {
  const days = (stepsOf(study) * stepHours(study)) / 24;
  return days < 360 ? Number(days.toFixed(1)) : undefined;
}

function generatorGaps(study: GridStudy): (string | false)[] {
  const { network, limits, unprofiledGenerators } = study;
  const about = (what: string, some: readonly Generator[]): string | false =>
    some.length > 0 && `${what} ${someOf(some.map(({ id }) => `generator ${id}`))}`;
  const running = network.generators.filter(isInService);
  const firm = running.filter(({ id, control }) => control === "voltage" && !unprofiledGenerators.includes(id));
  const peaks = loadCasesOf(study).flatMap(grownSeries);
  const allMva = sum(peaks.map(({ scale, values }) => Math.abs(scale) * maximum(values)));
  const isLimited = ({ maxMw = Infinity, maxMvar = Infinity, minMvar = -Infinity }: Generator): boolean =>
    Math.min(maxMw, maxMvar, -minMvar) < allMva;
  const islanded = new Set(new PowerFlow(network).islandSlacks());
  const balancing = running.filter((it) => it.control === "slack" || (islanded.has(it.id) && firm.includes(it)));
  return [
    limits.outages && about("the outage of", firm),
    about(
      "the reactive limits of",
      firm.filter((it) => !limits.generatorMvar || it.maxMvar === undefined || it.minMvar === undefined),
    ),
    about(
      "the output limits of the balancing",
      balancing.filter((it) => it.control !== "slack" || isLimited(it)),
    ),
  ];
}

export function untriedPlans({ search }: GridStudy): string {
  const limit = search.maxSeconds ? `\`search.maxSeconds\` (${amount(search.maxSeconds)})` : "its limit of iterations";
  return `the plans that were still untried when the search stopped at ${limit}`;
}

export const UNTRIED_STORAGE =
  "storage against the violations after restoration, which last over a tenth of the year and which no other measure on offer cures";

/** What a plan's verdict does not cover. */
export function notAssessedBy(study: GridStudy, plan: Pick<GridPlan, "radialOutages" | "measures">): string[] {
  const { limits, stations, series, years, baseYear } = study;
  const [radial, unrated, days] = [plan.radialOutages, unratedBranches(study), partYearDays(study)];
  const unratedBuses = study.network.buses.filter((it) => !it.internal && it.maxFaultKa === undefined).length;
  return [
    !limits.outages && "N-1 outages, since `limits.outages` is off",
    radial.length > 0 &&
      `${counted(radial.length, "N-1 outage")} that would cut off part of the network (${someOf(radial)})`,
    unrated.length > 0 &&
      `the loading of ${counted(unrated.length, "branch", "branches")} without a rating (${someOf(unrated.map(({ id }) => id))})`,
    days !== undefined && `the year beyond the profiles' ${counted(days, "day")}`,
    years > 0 && series.some(({ growth }) => growth !== 0) && `the years before ${baseYear + years}`,
    limits.outages &&
      stations.some(({ maxReverseMw }) => maxReverseMw !== undefined) &&
      "reverse power after an outage",
    new Set(series.flatMap(({ onlyIn, bus }) => (onlyIn ? [bus] : []))).size > 1 &&
      "mixed states of what has no profile, with some units on and others off",
    ...generatorGaps(study),
    ...(study.network.notAssessed ?? []),
    plan.measures.some(({ price }) => price > 0) &&
      unratedBuses > 0 &&
      `short-circuit levels at ${hasFaultRatings(study) ? counted(unratedBuses, "bus", "buses") : "buses"} without a rating`,
  ].filter((phrase) => typeof phrase === "string");
}
