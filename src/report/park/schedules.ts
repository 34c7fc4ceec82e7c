import { localStamp } from "../../core/timeline.js";
import { fileId } from "../../park/candidates.js";
import type { PlannedPark } from "../../park/plan.js";
import type { Trace } from "../../park/simulator.js";
import type { Site } from "../../park/site.js";
import { csvText } from "../csv.js";

function stampsOf(site: Site): string[] {
  return Array.from(site.timeline.localMinutes, localStamp);
}

/** A schedule as CSV: grid = load − pv − wind + spill − Σ resources. */
export function scheduleCsv(site: Site, trace: Trace, stamps: readonly string[] = stampsOf(site)): string {
  return csvText([
    { name: "timestamp", values: stamps },
    { name: "grid_kw", values: trace.gridKw },
    { name: "spill_kw", values: trace.spillKw },
    ...site.resources.map(({ name }, r) => ({ name: `${name}_kw`, values: trace.resourceKw[r] })),
  ]);
}

export function* scheduleFiles({ plan, site, traces }: PlannedPark): Iterable<{ name: string; content: string }> {
  const stamps = stampsOf(site);
  for (const [c, { id }] of plan.candidates.entries()) {
    for (const [controller, trace] of Object.entries(traces[c])) {
      yield { name: `schedule-${fileId(id)}-${controller}.csv`, content: scheduleCsv(site, trace, stamps) };
    }
  }
}
