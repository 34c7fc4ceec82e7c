import { InputError } from "../../core/errors.js";
import type { BusId } from "../../network/model.js";
import type { Job } from "../../runtime/job.js";
import { notAssessed } from "../../sso/coverage.js";
import { someOf } from "../../sso/names.js";
import { BEYOND_TRIALS } from "../../sso/shedding/decider.js";
import { type PmuPlacement, placePmus, variesLoads } from "../../sso/shedding/pmu-placement.js";
import type { System } from "../../sso/system.js";
import { openCase, type SsoStudyRequest } from "./case.js";

export interface SsoPmusRequest extends SsoStudyRequest {
  readonly pmus?: readonly BusId[];
}

export type SsoPmusResult = PmuPlacement & { readonly notAssessed: readonly string[] };

/** The network's own ids of some buses, which may be typed as text or as numbers. */
export function pmuBuses({ network: { buses } }: System, named: readonly BusId[]): BusId[] {
  const ids = new Map(buses.map(({ id }) => [String(id), id]));
  return named.map((name) => {
    const id = ids.get(String(name));
    if (id !== undefined) return id;
    throw new InputError(`The network has no bus ${name} for a PMU.`, `Its buses are ${someOf([...ids.keys()])}.`);
  });
}

export const ssoPmusJob: Job<SsoPmusRequest, SsoPmusResult> = async ({ study, pmus }, context) => {
  const { system, warnings } = await openCase({ study });
  const placement = await placePmus(context, system, pmus && pmuBuses(system, pmus));
  const gaps = [
    "several lines out at once beyond the catalogue",
    "compensation and units online other than the study's",
    "needless orders after outages that do not oscillate",
    ...BEYOND_TRIALS,
  ];
  if (!variesLoads(system)) gaps.push("loads and generators unlike the study's");
  const result = { ...placement, notAssessed: [...notAssessed(system), ...gaps] };
  return {
    result,
    solved: placement.undamped.length === 0 && placement.unserved.every(({ isDamped }) => isDamped),
    warnings,
    report: async () => (await import("../../report/sso/pmus.js")).pmusReport(system, placement, warnings),
  };
};
