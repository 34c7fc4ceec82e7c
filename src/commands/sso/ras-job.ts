import { counted } from "../../core/text.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import type { Job } from "../../runtime/job.js";
import { notAssessed } from "../../sso/coverage.js";
import { AFTER_FAULT, AFTER_SHEDDING, BEYOND_MARGIN } from "../../sso/shedding/decider.js";
import { type RasRow, rasTable, windEdges } from "../../sso/shedding/ras.js";
import { openCase, type SsoStudyRequest } from "./case.js";

export interface SsoRasRequest extends SsoStudyRequest {
  readonly windsMs?: readonly number[];
  readonly delayS?: number;
}

export interface SsoRasResult {
  readonly delayS: number;
  readonly parameterSpread: number;
  readonly rows: readonly RasRow[];
  readonly notAssessed: readonly string[];
}

export const ssoRasJob: Job<SsoRasRequest, SsoRasResult> = async (request, context) => {
  const { system, solver, warnings } = await openCase({ study: request.study });
  const { windsMs = windEdges(system), delayS = system.shedding.delayS } = request;
  const rows = await rasTable(context, solver, windsMs, delayS);
  const result = {
    delayS,
    parameterSpread: system.shedding.parameterSpread,
    rows,
    notAssessed: [
      ...notAssessed(system),
      system.catalogue
        ? "outages and states beyond the catalogue"
        : "outages that split the grid, more than one line out, and other states than the study's",
      ...(system.plants?.length ? ["other units online and powers of the plants than the study's"] : []),
      ...(system.farms.length > 0
        ? [`winds outside ${minimum(windsMs)} to ${maximum(windsMs)} m/s, or in different bands at different farms`]
        : []),
      ...(system.shedding.parameterSpread > 0 ? [BEYOND_MARGIN] : []),
      ...(rows.some(({ deadline }) => deadline) ? [AFTER_FAULT] : []),
      AFTER_SHEDDING,
    ],
  };
  const failed = rows.filter(({ status }) => status !== "stable" && status !== "cured").length;
  if (failed > 0) warnings.push(`${counted(failed, "row has", "rows have")} no order that is confirmed and in time.`);
  const reports = (): Promise<typeof import("../../report/sso/ras.js")> => import("../../report/sso/ras.js");
  return {
    result,
    solved: true,
    warnings,
    report: async () => (await reports()).rasReport(system, result, warnings),
    async *files() {
      yield { name: "orders.csv", content: (await reports()).rasCsv(system, rows) };
    },
  };
};
