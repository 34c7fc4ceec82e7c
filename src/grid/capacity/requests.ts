import type { Context } from "../../core/context.js";
import { busIndex } from "../../network/bus-index.js";
import { injectionsOf } from "../../network/injections.js";
import type { Network } from "../../network/model.js";
import type { BusSeries } from "../../network/series.js";
import { cheapestPlan } from "../plan.js";
import { type GridStudy, type GrowingSeries, stepsOf } from "../study.js";
import { hostingCapacity } from "./capacity.js";
import { type OperatingCase, stepsIn } from "./operating-states.js";
import type { CapacityOptions } from "./options.js";
import type { ConnectionRequest, RequestResult } from "./result.js";

/** The requests as series beside `existing`. A series replaces the network's own value at its bus, so that is added too. */
function seriesOf(
  requests: readonly ConnectionRequest[],
  network: Network,
  existing: readonly BusSeries[],
  steps: number,
): GrowingSeries[] {
  const own = injectionsOf(network);
  const values = new Float64Array(steps).fill(1);
  const covered = new Set(existing.map(({ bus, quantity }) => `${quantity} ${bus}`));
  return requests.flatMap(({ bus, kind, mw, powerFactor = 1 }) => {
    const mvar = mw * Math.tan(Math.acos(powerFactor));
    const parts =
      kind === "load"
        ? ([
            ["loadMw", mw],
            ["loadMvar", mvar],
          ] as const)
        : ([
            ["generationMw", mw],
            ["generationMvar", -mvar],
          ] as const);
    return parts.flatMap(([quantity, scale]): GrowingSeries[] => {
      // As firm connections they are not plants that a plan may curtail.
      const firm = { bus, quantity, values, growth: 0, unprofiled: true };
      const added = { ...firm, scale, onlyIn: kind === "load" ? "high-load" : "high-generation" } as const;
      const isFirst = covered.size < covered.add(`${quantity} ${bus}`).size;
      return isFirst ? [added, { ...firm, scale: own[quantity][busIndex(network, bus)] }] : [added];
    });
  });
}

/** Each case with the admitted loads, and with the admitted generation. Neither is counted on to relieve the other. */
function casesWith(cases: readonly OperatingCase[], admitted: readonly ConnectionRequest[]): OperatingCase[] {
  return (["load", "generation"] as const)
    .map((kind) => admitted.filter((it) => it.kind === kind))
    .filter((_, n) => n === 0 || admitted.length > 0)
    .flatMap((group) =>
      cases.map(({ network, series }) => ({
        network,
        series: [...series, ...seriesOf(group, network, series, stepsIn(cases[0]))],
      })),
    );
}

/** The study with the admitted requests. Its plan holds under N-1 exactly if the capacities do. */
function studyWith(
  study: GridStudy,
  admitted: readonly ConnectionRequest[],
  { n1 = false }: CapacityOptions,
): GridStudy {
  const series = [...study.series, ...seriesOf(admitted, study.network, study.series, stepsOf(study))];
  return { ...study, limits: { ...study.limits, outages: n1 }, loadCase: "high-load", series };
}

/**
 * Assesses connection requests in their order, each with those admitted before it. One that exceeds its bus's firm
 * capacity is admitted if `grid plan` finds measures of the `study` that hold every limit with it.
 */
export async function assessRequests(
  cases: readonly OperatingCase[],
  requests: readonly ConnectionRequest[],
  options: CapacityOptions,
  study: GridStudy | undefined,
  context: Context,
): Promise<RequestResult[]> {
  const admitted: ConnectionRequest[] = [];
  const results: RequestResult[] = [];
  /** The plan for `admitted`, where it is known. */
  let before: Awaited<ReturnType<typeof cheapestPlan>> | undefined;
  for (const given of requests) {
    context.progress({ stage: "Assessing each request", done: results.length, total: requests.length });
    const request = { ...given, powerFactor: given.powerFactor ?? options.powerFactor ?? 1 };
    const { bus, kind, mw, powerFactor } = request;
    const { converged, buses } = await hostingCapacity(
      casesWith(cases, admitted),
      { ...options, buses: [bus], powerFactor },
      context,
    );
    const capacityMw = converged ? buses[0][`${kind}Mw`] : 0;
    const assessed = {
      ...request,
      capacityMw,
      limit: converged ? buses[0][`${kind}Limit`] : ({ kind: "convergence" } as const),
    };
    if (capacityMw === null) {
      results.push({ ...assessed, verdict: "not-assessed", reason: "its limits lie in the grid behind the slack" });
      continue;
    }
    if (mw <= capacityMw) {
      results.push({ ...assessed, verdict: "fits" });
      admitted.push(request);
      before = undefined;
      continue;
    }
    const isSupplied = assessed.limit.kind !== "unsupplied";
    const after =
      study && isSupplied ? await cheapestPlan(studyWith(study, [...admitted, request], options), context) : undefined;
    if (!study || !after?.feasible) {
      const reason = after
        ? "no measure of the study holds every limit with it"
        : "it does not fit, and only a grid study offers reinforcement";
      results.push({ ...assessed, verdict: "refused", reason: isSupplied ? reason : "its bus has no supply" });
      continue;
    }
    before ??= await cheapestPlan(studyWith(study, admitted, options), context);
    const had = new Set(before.measures.map(({ summary }) => summary));
    const measures = after.measures.map(({ summary }) => summary).filter((it) => !had.has(it));
    results.push({
      ...assessed,
      verdict: "needs-measures",
      measures,
      extraAnnualCost: after.annualCost - before.annualCost,
    });
    admitted.push(request);
    before = after;
  }
  return results;
}
