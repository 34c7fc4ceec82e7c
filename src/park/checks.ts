import type { Context } from "../core/context.js";
import { amount } from "../core/text.js";
import type { Breach } from "./assess.js";
import { type Candidate, ratingOf } from "./candidates.js";
import { type Contingency, contingenciesOf } from "./contingencies.js";
import type { ControllerName } from "./controllers.js";
import { isBeyondReach } from "./dispatch/peak-bounds.js";
import type { Rating } from "./rating.js";
import type { ContingencyCheck } from "./result.js";
import { type Site, withLoad } from "./site.js";
import type { ParkStudy } from "./study.js";
import { operateTask } from "./tasks.js";

/** The outcome of one check beyond normal operation. */
export interface Checked {
  readonly breaches: readonly Breach[];
  readonly check?: ContingencyCheck;
}

export async function checkContingency(
  context: Context,
  { limit, outage, site, rating, isUncontrolled }: Contingency,
  controller: ControllerName,
): Promise<Checked> {
  if (!rating) {
    const reason = "It is a single transformer, so nothing carries the critical load when it fails.";
    return { breaches: [{ limit, reason }] };
  }
  // With nothing to control or curtail, every controller does what `static` does, which is the quickest.
  const isIdle = isUncontrolled && site.data.renewableKw.every((kw) => kw <= 0);
  const { operation } = await context.run(operateTask, { site, rating, controller: isIdle ? "static" : controller });
  const { peakKw, peakLoading, peakHotSpotC } = operation;
  const breach = operation.breaches.find(({ limit }) => limit !== "export");
  const load = limit === "firm" ? "peak" : "critical load's peak";
  const reason = `With ${outage} out of service, the ${load} is ${amount(peakKw)} kW. ${breach?.reason}`;
  const holds = !breach;
  return {
    check: { outage, controller, holds, peakKw, peakLoading, peakHotSpotC },
    breaches: holds ? [] : [{ limit, reason }],
  };
}

/** The outage that leaves nothing to control, if there is one, at `scale` times the load. No controller can avoid its breaches. */
export async function checkUncontrolled(
  context: Context,
  { site, limits }: { readonly site: Site; readonly limits: ParkStudy["limits"] },
  candidate: Candidate,
  scale: number,
): Promise<Checked> {
  if (site.resources.length !== 1) return { breaches: [] };
  const grown = withLoad(site, (kw) => kw * scale);
  const outage = contingenciesOf(grown, candidate, limits, false).find(({ isUncontrolled }) => isUncontrolled);
  return outage ? checkContingency(context, outage, "rule") : { breaches: [] };
}

/** Whether a bound shows that no schedule holds `scale` times the load, in normal operation or in an outage. */
export function isOverloaded(
  { site, limits }: { readonly site: Site; readonly limits: ParkStudy["limits"] },
  candidate: Candidate,
  scale: number,
): boolean {
  const grown = withLoad(site, (kw) => kw * scale);
  return [
    { site: grown, rating: ratingOf(candidate, limits) },
    ...contingenciesOf(grown, candidate, limits, false),
  ].some(({ site, rating }) => rating && isBeyondReach(site, rating));
}

/** Runs `faded`, the site with its batteries at their end-of-life capacity, within the normal limits. */
export async function checkFade(
  context: Context,
  faded: Site,
  rating: Rating,
  controller: ControllerName,
): Promise<Checked> {
  const [breach] = (await context.run(operateTask, { site: faded, rating, controller })).operation.breaches;
  return {
    breaches: breach ? [{ limit: "fade", reason: `At the battery's end-of-life capacity: ${breach.reason}` }] : [],
  };
}

export function checkFaultCurrent({ connection }: Site, { faultCurrentKa = 0 }: Candidate): Breach[] {
  if (!connection || faultCurrentKa <= connection.breakingKa) return [];
  const reason = `Its fault current of ${amount(faultCurrentKa, 1)} kA exceeds the breaking capacity of ${connection.breakingKa} kA.`;
  return [{ limit: "faultCurrent", reason }];
}
