import { InputError } from "../../core/errors.js";
import type { Job } from "../../runtime/job.js";
import { notAssessed } from "../../sso/coverage.js";
import type { Scenario } from "../../sso/system.js";
import { assessRawTables, type NyquistAssessment } from "../../sso/vendor/assessment.js";
import { type NoPowerFlow, noPowerFlow, openCase, type SsoCaseRequest, solveCase } from "./case.js";

export interface SsoNyquistResult extends NyquistAssessment {
  readonly converged: true;
  readonly scenario: Scenario;
  readonly notAssessed: readonly string[];
}

/** What the criterion cannot see. */
const ASSUMED = ["whether each scanned unit is stable on a stiff bus", "non-oscillatory instability"];

export const ssoNyquistJob: Job<SsoCaseRequest, SsoNyquistResult | NoPowerFlow> = async (request, context) => {
  const opened = await openCase(request, { usesFits: false });
  const { system, scenario, solver, warnings } = opened;
  const point = solveCase(opened, scenario, request);
  if (!point) return noPowerFlow(opened, scenario);
  const raw = await assessRawTables(context, solver, point);
  if (!raw) {
    const remedy = "Give a farm or plant an `admittance` table, or use `sso modes`, which needs none.";
    throw new InputError("No farm or plant with a vendor's table is online.", remedy, { file: request.study });
  }
  const report = (): Promise<typeof import("../../report/sso/nyquist.js")> => import("../../report/sso/nyquist.js");
  return {
    result: {
      converged: true,
      ...raw.assessment,
      scenario,
      notAssessed: [...notAssessed(system, [scenario.compensation]), ...ASSUMED],
    },
    solved: true,
    warnings,
    report: async () => (await report()).nyquistReport({ system, scenario, ...raw, warnings }),
    async *files() {
      yield { name: "eigenloci.csv", content: (await report()).lociCsv(raw.assessment, raw.loci) };
    },
  };
};
