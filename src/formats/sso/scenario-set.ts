import type { ScenarioSet } from "../../sso/scenarios.js";
import type { System } from "../../sso/system.js";
import { fingerprintOf } from "./fingerprint.js";

const FORMAT = "headroom-sso-scenarios";

/** The set as JSON, with a line for each condition and scenario. */
export function scenarioSetText({ conditions, scenarios, ...rest }: ScenarioSet, system: System): string {
  const head = JSON.stringify({ format: FORMAT, version: 1, system: fingerprintOf(system), ...rest }).slice(0, -1);
  const lines = (items: readonly object[]): string => items.map((item) => JSON.stringify(item)).join(",\n");
  return `${head},\n"conditions":[\n${lines(conditions)}],\n"scenarios":[\n${lines(scenarios)}]}\n`;
}
