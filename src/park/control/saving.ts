import type { Context } from "../../core/context.js";
import type { Rating } from "../rating.js";
import type { CandidateResult, ControllerResult, ForecastValue } from "../result.js";
import type { Site } from "../site.js";
import { operateTask } from "../tasks.js";
import { withPerfectForecasts } from "./user-forecasts.js";

type Results = CandidateResult["results"];

/** A saving below this share of the cost is too small to be divided by. */
const NEGLIGIBLE = 1e-6;

/** The share of `optimal`'s saving over `static` that an operating cost captures; undefined without such a saving. */
export function capturedBy(
  {
    static: idle,
    optimal,
  }: Partial<Record<"static" | "optimal", Pick<ControllerResult, "operatingCost" | "fallback">>>,
  operatingCost: number,
): number | undefined {
  if (!idle || !optimal || optimal.fallback) return undefined;
  const saving = idle.operatingCost - optimal.operatingCost;
  return saving > NEGLIGIBLE * Math.abs(idle.operatingCost) ? (idle.operatingCost - operatingCost) / saving : undefined;
}

export function withCaptured(results: Results): Results {
  return Object.fromEntries(
    Object.entries(results).map(([name, { captured: _, ...result }]) => {
      const captured = capturedBy(results, result.operatingCost);
      return [name, captured === undefined ? result : { ...result, captured }];
    }),
  );
}

/** Runs `mpc` again with forecasts that are never wrong, on a site whose demand charges make forecasts matter. */
export async function forecastValueOf(
  context: Context,
  site: Site,
  rating: Rating,
  { results }: CandidateResult,
): Promise<ForecastValue | undefined> {
  const { mpc } = results;
  if (mpc?.captured === undefined || !mpc.feasible || site.demandScale === 0 || site.resources.length === 0)
    return undefined;
  const input = { site: withPerfectForecasts(site), rating, controller: "mpc" as const };
  const { operation, fallback } = await context.run(operateTask, input);
  if (fallback || operation.breaches.length > 0) return undefined;
  return {
    captured: capturedBy(results, operation.operatingCost) ?? 0,
    saving: mpc.operatingCost - operation.operatingCost,
  };
}
