import { amount, counted, percent } from "../../core/text.js";
import { isInService, type Network } from "../../network/model.js";
import { coverageOf } from "../../network/not-assessed.js";
import type { Violation } from "../../network/violations.js";
import { type Part, tableOf } from "../document.js";
import { type DiagramState, networkDiagram } from "../network-diagram.js";

/** The most rows of a table in the terminal, and on the page. The CSV files hold all. */
export const BRIEF_ROWS = 10;
export const PAGE_ROWS = 300;

const KINDS: Readonly<Record<Violation["kind"], string>> = {
  overload: "overload",
  undervoltage: "undervoltage",
  overvoltage: "overvoltage",
  generatorMw: "active power limit",
  generatorMvar: "reactive power limit",
};

export function pu(vm: number | null): string {
  return vm ? amount(vm, 4) : "–";
}

export function share(loading: number | null): string {
  return loading === null ? "–" : percent(loading);
}

export function violationText({ kind, id, value, limit }: Violation): string {
  if (kind === "overload") return `${id} at ${percent(value)}${limit === 1 ? "" : ` (limit ${percent(limit, 0)})`}`;
  if (kind === "undervoltage" || kind === "overvoltage") return `bus ${id} at ${pu(value)} p.u.`;
  const decimals = Math.abs(value - limit) < 0.1 ? 4 : 2;
  return `generator ${id} at ${amount(value, decimals)} ${kind === "generatorMw" ? "MW" : "Mvar"} (limit ${amount(limit, decimals)})`;
}

/** The verdict on the intact network, as a clause without a full stop. It claims only what could be checked. */
export function verdictOf(
  network: Network,
  { violations, unsuppliedMw }: { readonly violations: readonly Violation[]; readonly unsuppliedMw: number },
): string {
  const { hasLoad, rated, unrated } = coverageOf(network);
  const faults = [
    violations.length > 0 &&
      `${counted(violations.length, "limit is", "limits are")} broken, the worst by ${violationText(violations[0])}`,
    unsuppliedMw > 0 && `${amount(unsuppliedMw, unsuppliedMw < 0.1 ? 4 : 2)} MW of load has no supply`,
  ].filter(Boolean);
  const gaps = [
    !hasLoad && "the network has no load",
    unrated.length > 0 &&
      (rated === 0 ? "no branch has a rating" : `${counted(unrated.length, "branch has", "branches have")} no rating`),
  ]
    .filter(Boolean)
    .join(" and ");
  if (faults.length > 0) return `${faults.join("; ")}${gaps && `; ${gaps}`}`;
  if (!hasLoad) return `${gaps}, so this flow does not show what it can carry`;
  if (gaps)
    return `${rated === 0 ? "voltages are" : "voltages and rated branches are"} within their limits, but ${gaps}`;
  return "the network is within its limits";
}

export function sentence(clause: string): string {
  return `${clause[0].toUpperCase()}${clause.slice(1).replace(/\.$/, "")}.`;
}

export function violationTable(violations: readonly Violation[], most: number, when = ""): Part[] {
  return tableOf(`Limit violations${when}, worst first`, ["Where", "Kind"], 2, violations, most, (it) => ({
    cells: [violationText(it), KINDS[it.kind]],
    tone: "bad",
  }));
}

export function diagram(network: Network, caption: string, state: DiagramState): Part {
  const slacks = network.generators.filter((it) => it.control === "slack" && isInService(it)).map(({ bus }) => bus);
  const markers = [{ name: "Slack", colour: "ink", buses: slacks } as const, ...(state.markers ?? [])];
  return { kind: "chart", caption, chart: networkDiagram(network, { ...state, markers }) };
}
