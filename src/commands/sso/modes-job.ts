import { amount } from "../../core/text.js";
import type { Job } from "../../runtime/job.js";
import { notAssessed } from "../../sso/coverage.js";
import { analyseModes, describeMode, type Method, type ModeAnalysis } from "../../sso/modes/analysis.js";
import { type Scenario, sitesOf } from "../../sso/system.js";
import { assessRawTables, type NyquistAssessment } from "../../sso/vendor/assessment.js";
import type { FitQuality } from "../../sso/vendor/fit.js";
import { type NoPowerFlow, noPowerFlow, openCase, type SsoCaseRequest, solveCase } from "./case.js";

export interface SsoModesRequest extends SsoCaseRequest {
  readonly method?: Method;
}

export interface SsoModesResult extends ModeAnalysis {
  readonly converged: true;
  readonly scenario: Scenario;
  readonly notAssessed: readonly string[];
  /** For each farm that is a vendor's table, how well its model follows it. */
  readonly fits: readonly (FitQuality & { readonly farm: string })[];
  /** The verdict of the vendors' raw tables, where there are any. `stable` needs it to agree. */
  readonly nyquist?: NyquistAssessment;
}

/** A current above this, in p.u., is more than equipment carries for long. */
const OVERCURRENT = 1.2;
/** Converters leave normal control about this far from nominal voltage, in p.u. */
const VOLTAGE_RANGE = 0.15;

export const ssoModesJob: Job<SsoModesRequest, SsoModesResult | NoPowerFlow> = async (request, context) => {
  const opened = await openCase(request);
  const { system, scenario, solver, warnings } = opened;
  const point = solveCase(opened, scenario, request);
  if (!point) return noPowerFlow(opened, scenario);
  const { analysis, all } = analyseModes(solver, point, request.method);
  const nyquist = (await assessRawTables(context, solver, point))?.assessment;
  if (nyquist?.stable && !analysis.stable)
    warnings.push("The vendors' raw tables show no growth within their range, though the fitted models do.");
  const raw = nyquist && { nyquist, stable: analysis.stable && nyquist.stable };
  const fits = sitesOf(system).flatMap(({ name, fitted }) => (fitted ? [{ farm: name, ...fitted.quality }] : []));
  for (const mode of analysis.otherUnstable.slice(0, 5)) {
    warnings.push(`A mode outside the sub-synchronous band grows: ${describeMode(mode)}.`);
  }
  if (system.machines.models && analysis.otherUnstable.some(({ fDqHz }) => fDqHz === 0)) {
    warnings.push(
      "Machines are modelled at constant field voltage. Growth without oscillation may be one that their voltage regulators remove.",
    );
  }
  const abnormal = analysis.devices.filter(({ units, vm }) => units > 0 && Math.abs(vm - 1) > VOLTAGE_RANGE);
  for (const { name, vm } of abnormal.slice(0, 5)) {
    warnings.push(`${name} is at ${amount(vm, 2)} p.u., where fault ride-through, which is not modelled, would act.`);
  }
  for (const { name, currentPu } of analysis.devices.filter((it) => it.currentPu > OVERCURRENT).slice(0, 5)) {
    warnings.push(
      `${name} carries ${amount(currentPu, 2)} p.u. of its rated current, as the power flow has no limits.`,
    );
  }
  if (!all && request.method !== "fast") {
    warnings.push(`With ${amount(analysis.states)} states, the root finder was not checked by full eigenvalues.`);
  }
  return {
    result: {
      converged: true,
      ...analysis,
      ...raw,
      scenario,
      fits,
      notAssessed: notAssessed(system, [scenario.compensation]),
    },
    solved: true,
    warnings,
    report: async () => {
      const report = (await import("../../report/sso/modes.js")).modesReport({
        system,
        scenario,
        analysis,
        all,
        warnings,
      });
      return nyquist
        ? (await import("../../report/sso/nyquist.js")).withRawVerdict(report, scenario, nyquist, analysis.stable)
        : report;
    },
    async *files() {
      const { modesCsv } = await import("../../report/sso/modes.js");
      yield { name: "modes.csv", content: modesCsv(all ?? analysis.modes) };
    },
  };
};
