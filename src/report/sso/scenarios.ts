import { amount, counted } from "../../core/text.js";
import { quantiles } from "../../numerics/statistics.js";
import type { DrawnScenario, ScenarioSet } from "../../sso/scenarios.js";
import type { System } from "../../sso/system.js";
import { rounded } from "../chart.js";
import type { Part, Report } from "../document.js";
import { notices } from "../document.js";
import { modelSection, SUBJECT } from "./parts.js";

const POINTS_EACH = 150;
/** As many as have a colour of their own. */
const OUTAGES_CHARTED = 8;

export function scenariosReport(system: System, set: ScenarioSet, warnings: readonly string[]): Report {
  const { conditions, scenarios, draws, seed } = set;
  const byOutage = new Map<string, DrawnScenario[]>();
  for (const scenario of scenarios) {
    const name = conditions[scenario.condition - 1].linesOut.join(" + ");
    if (!byOutage.get(name)?.push(scenario)) byOutage.set(name, [scenario]);
  }
  const fAbcHz = ({ fDqHz }: DrawnScenario): number => system.gridHz - fDqHz;
  const rows = [...byOutage].map(([name, own]) => {
    const sigmas = quantiles(
      own.map(({ sigma }) => sigma),
      [0, 0.5, 1],
    );
    const range = quantiles(own.map(fAbcHz), [0, 1]).map((hz) => amount(hz, 1));
    return { cells: [name, amount(own.length), ...sigmas.map((sigma) => amount(sigma, 1)), range.join(" to ")] };
  });
  const numbers = ["Scenarios", "Least σ (1/s)", "Median σ", "Most σ", "In the phases (Hz)"];
  const table: Part = {
    kind: "table",
    columns: [{ title: "Lines out" }, ...numbers.map((title) => ({ title, numeric: true }))],
    rows,
  };
  const chart = (): Part => {
    const traces = [...byOutage].slice(0, OUTAGES_CHARTED).map(([name, own]) => {
      const shown = own.slice(0, POINTS_EACH);
      return { name, style: "points" as const, x: rounded(shown.map(fAbcHz), 2), y: shown.map(({ sigma }) => sigma) };
    });
    const x = { title: "Frequency in the phases (Hz)", values: traces[0].x };
    const caption = `The least damped mode of up to ${POINTS_EACH} scenarios of ${byOutage.size > OUTAGES_CHARTED ? `each of the first ${OUTAGES_CHARTED} outages` : "each outage"}.`;
    return { kind: "chart", caption, chart: { type: "xy", x, y: { title: "σ (1/s)" }, traces } };
  };
  return {
    title: system.name,
    subject: SUBJECT,
    answer: `${counted(scenarios.length, "scenario")} over ${counted(conditions.length, "condition")}, from ${counted(draws, "draw")} with seed ${seed}.`,
    summary: [...(rows.length > 0 ? [table] : []), ...notices(warnings)],
    sections: () => [...(rows.length > 0 ? [{ title: "Modes", parts: [chart()] }] : []), modelSection(system)],
  };
}
