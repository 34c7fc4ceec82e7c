import { listed } from "../../core/text.js";
import type { ControllerResult } from "../../park/result.js";

const FAILURES: Readonly<Record<ControllerResult["brokenLimits"][number], string>> = {
  loading: "overloads",
  import: "imports too much",
  breaker: "trips the breaker",
  faultCurrent: "fault current too high",
  heat: "overheats",
  export: "exports too much",
  meanLoading: "mean loading",
  firm: "not firm",
  redundancy: "fails N-1",
  unserved: "demand unserved",
  fade: "fails as the battery fades",
  spareGrowth: "too little room",
};

const LIMIT_NAMES: Readonly<Record<keyof typeof FAILURES | "curtailment", string>> = {
  loading: "the transformer's loading",
  heat: "the transformer's temperature",
  import: "the import limit",
  export: "the export limit",
  breaker: "the main breaker",
  faultCurrent: "the fault current",
  meanLoading: "the mean loading",
  fade: "a battery's capacity fade",
  firm: "an outage of a resource or its control",
  redundancy: "an outage of a transformer (N-1)",
  unserved: "unserved demand",
  spareGrowth: "the required room to grow",
  curtailment: "curtailment",
};

export function limitNames(limits: readonly (keyof typeof LIMIT_NAMES)[]): string {
  return listed(limits.map((limit) => LIMIT_NAMES[limit]));
}

export function failures(limits: ControllerResult["brokenLimits"]): string {
  return limits.map((limit) => FAILURES[limit]).join(", ");
}

export function verdictOf({ feasible, brokenLimits }: Pick<ControllerResult, "feasible" | "brokenLimits">): string {
  return feasible ? "works" : failures(brokenLimits);
}
