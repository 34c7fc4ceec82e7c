import { amount, counted, money, percent } from "../../core/text.js";
import { sum } from "../../numerics/vectors.js";
import type { BusinessCase } from "../../park/business/business-case.js";
import type { CashFlowYear } from "../../park/business/cash-flows.js";
import { sizeName } from "../../park/choice.js";
import type { PlannedPark } from "../../park/plan.js";
import { resourcesOf } from "../../park/resources/kinds.js";
import type { ParkPlan } from "../../park/result.js";
import type { Costs } from "../../park/simulator.js";
import { rounded } from "../chart.js";
import { type Figure, notices, type Part, type Section, type Table } from "../document.js";
import { billTable } from "./bill.js";
import { CAUSES } from "./costs.js";
import { CONTROL_NAMES, type Focus, perYear, table } from "./focus.js";

export const FLOWS: Readonly<Record<Exclude<keyof CashFlowYear, "year" | "net">, string>> = {
  investment: "Investment",
  grants: "Grants",
  saving: "Saving",
  degradation: "Degradation",
  upkeep: "Upkeep",
  residualValue: "Residual value",
};

/** The plan's business case, unless the proposal changes nothing. */
export function shownCase({ businessCase }: ParkPlan): BusinessCase | undefined {
  return businessCase?.cashFlows.some((flow) => Math.abs(flow) >= 0.5) ? businessCase : undefined;
}

function cumulative(flows: readonly number[]): number[] {
  return flows.map((_, year) => sum(flows.slice(0, year + 1)));
}

function figuresOf({ plan, study: { finance } }: PlannedPark, found: BusinessCase): Figure[] {
  const { cashFlows, saving, npv, irr, paybackYears } = found;
  const note = (text: string): string => [plan.currency, text].filter(Boolean).join(", ");
  const payback = paybackYears === null ? "never" : paybackYears === 0 ? "at once" : `${amount(paybackYears, 1)} years`;
  const outlay = -cashFlows[0];
  return [
    {
      label: outlay < 0 ? "Investment avoided" : "Net investment",
      value: amount(Math.abs(outlay)),
      note: note("after grants"),
    },
    {
      label: saving < 0 ? "Extra cost a year" : "Saving a year",
      value: amount(Math.abs(saving)),
      note: note("before upkeep"),
    },
    {
      label: "NPV",
      value: amount(npv),
      note: note(`${counted(finance.years, "year")} at ${percent(finance.discountRate)}`),
    },
    ...(outlay > 0
      ? [
          { label: "IRR", value: irr === null ? "none" : percent(irr) },
          { label: "Payback", value: payback, note: "undiscounted" },
        ]
      : []),
  ];
}

function comparison({ plan, study }: PlannedPark, { result, controller }: Focus, found: BusinessCase): string {
  const { today, controlSaving, saving } = found;
  const transformer = `${today.existing ? "its" : "a new"} ${sizeName(today)} transformer`;
  return [
    `As it is, with ${transformer} and ${CONTROL_NAMES[today.controller]}, the site costs ${money(plan, today.operatingCost)} a year to run; with the proposal, ${money(plan, result.operatingCost)}.`,
    controlSaving !== undefined &&
      `Control of the present resources alone would save ${money(plan, controlSaving)} a year, and the new equipment adds ${money(plan, saving - controlSaving)}.`,
    today.controller === "static" &&
      controller !== "static" &&
      !study.businessCase.otherCost &&
      "The price of the controls is not included: enter it as `businessCase.otherCost`.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** The head of the summary. */
export function businessParts(planned: PlannedPark, focus: Focus): Part[] {
  const found = shownCase(planned.plan);
  if (!found) return [];
  const { today, npv } = found;
  const warnings = today.feasible
    ? npv < 0
      ? ["The proposal does not pay on these terms: the site as it is holds every limit, and the NPV is negative."]
      : []
    : [
        `The site as it is breaks a limit, so doing nothing is not an option, and the NPV leaves out the value of curing that. ${today.reasons[0]}`,
      ];
  return [
    { kind: "figures", figures: figuresOf(planned, found) },
    { kind: "text", text: comparison(planned, focus, found) },
    ...notices(warnings),
  ];
}

function costsTable(plan: ParkPlan, { result }: Focus, { today }: BusinessCase): Table {
  const cells = (title: string, before: number, after: number): string[] => [
    title,
    ...[before, after, before - after].map((value) => amount(value)),
  ];
  const rows = (Object.keys(CAUSES) as (keyof Costs)[])
    .filter((cause) => Math.abs(today.costs[cause]) + Math.abs(result.costs[cause]) >= 0.5)
    .map((cause) => ({ cells: cells(CAUSES[cause], today.costs[cause], result.costs[cause]) }));
  const total = { tone: "good" as const, cells: cells("Operating cost", today.operatingCost, result.operatingCost) };
  return table(`Operating cost, ${perYear(plan)}`, ["", "Today", "Proposal", "Saving"], 1, [...rows, total]);
}

function investmentsTable({ investments }: BusinessCase): Table[] {
  const rows = investments.map(({ name, cost, grant, upkeepPerYear, lifeYears }) => ({
    cells: [name, amount(cost), amount(grant), amount(upkeepPerYear), lifeYears === null ? "" : amount(lifeYears, 1)],
  }));
  return rows.length > 0
    ? [table("Investments", ["Item", "Price", "Grant", "Upkeep a year", "Life, years"], 1, rows)]
    : [];
}

function cashFlowParts({ plan, study }: PlannedPark, found: BusinessCase): Part[] {
  const { years, cashFlows, priceEscalation, upkeepEscalation } = found;
  const discounted = cumulative(cashFlows.map((flow, year) => flow / (1 + study.finance.discountRate) ** year));
  const undiscounted = cumulative(cashFlows);
  const shown = (Object.keys(FLOWS) as (keyof typeof FLOWS)[]).filter((key) =>
    years.some((year) => Math.abs(year[key]) >= 0.5),
  );
  const rows = years.map((year, y) => ({
    cells: [String(y), ...[...shown.map((key) => year[key]), year.net, discounted[y]].map((value) => amount(value))],
  }));
  const caption = `Cash flows, with operating costs rising ${percent(priceEscalation)} and upkeep ${percent(upkeepEscalation)} a year`;
  const chart: Part = {
    kind: "chart",
    caption: "Each year's net cash flow, and its running total. The discounted total ends at the NPV.",
    chart: {
      type: "xy",
      x: { title: "Year", values: years.map(({ year }) => String(year)) },
      y: { title: plan.currency ?? "Cash flow" },
      traces: [
        { name: "Net cash flow", style: "bar", colour: 0, y: rounded(cashFlows, 0) },
        { name: "Cumulative", style: "line", colour: "muted", y: rounded(undiscounted, 0) },
        { name: "Cumulative, discounted", style: "line", colour: 1, y: rounded(discounted, 0) },
      ],
    },
  };
  return [chart, table(caption, ["Year", ...shown.map((key) => FLOWS[key]), "Net", "NPV to date"], 1, rows)];
}

export function businessSections(planned: PlannedPark, focus: Focus): Section[] {
  const found = shownCase(planned.plan);
  if (!found) return [];
  const later = planned.plan.lifetime ? " Load growth and later upgrades are not in it." : "";
  const hasAddedDemand = resourcesOf(planned.site).some(({ deferrable }) => deferrable);
  const parts: Part[] = [
    costsTable(planned.plan, focus, found),
    ...investmentsTable(found),
    ...cashFlowParts(planned, found),
    { kind: "text", text: `The case is before tax and financing, and repeats the data's load in every year.${later}` },
    billTable(
      `Today's bill${hasAddedDemand ? ", with the study's fleets and heat pumps" : ", to compare with the site's invoices"}`,
      found.today.bills,
    ),
  ];
  return [{ title: "Business case", parts }];
}
