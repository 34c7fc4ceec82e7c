import { groupBy } from "../../core/group-by.js";
import { amount, counted, listed, money, percent } from "../../core/text.js";
import { inRegistryOrder, kindOf, reinforced } from "../../grid/measures/kinds.js";
import { partYearDays, someOf, unratedBranches } from "../../grid/not-assessed.js";
import type { PlannedGrid } from "../../grid/plan.js";
import type { GridPlan, NotOffered, PlannedMeasure, Problem } from "../../grid/result.js";
import { outagesOf } from "../../network/contingency.js";
import { maximum, sum } from "../../numerics/vectors.js";
import type { Figure, Part, Table } from "../document.js";
import { notices, tableOf } from "../document.js";
import { PAGE_ROWS, pu } from "./flow-parts.js";

const KINDS: Readonly<Record<Problem["kind"], string>> = {
  overload: "overload",
  reverse: "reverse power",
  undervoltage: "undervoltage",
  overvoltage: "overvoltage",
  angle: "angle",
  "no-solution": "no power flow solution",
  unsupplied: "no supply",
  "short-circuit": "short-circuit current",
};

export function gapText(gap: number | null): string {
  return gap === null ? "–" : percent(gap, 2);
}

/** The states and the time in which a feasible plan was found to hold its limits. */
function scopeOf({ study, plan, chosen }: PlannedGrid): string {
  const outages = outagesOf(reinforced(study, chosen.plan)).length;
  const judged = outages - plan.radialOutages.length;
  const [days, unrated] = [partYearDays(study), unratedBranches(study).length];
  const states =
    !study.limits.outages || judged === 0
      ? "with all in service only"
      : `with all in service and in ${judged < outages ? `the ${counted(judged, "N-1 outage")} assessed` : `all ${counted(outages, "N-1 outage")}`}`;
  return [
    `${unrated > 0 ? "the limits that have data" : "its limits"} ${states}`,
    ...(plan.restoredOutages.length > 0 ? [`${amount(plan.restoredOutages.length)} of them after restoration`] : []),
    ...(days === undefined ? [] : [`over ${counted(days, "day")} of profiles`]),
    ...(study.toleratesOverloads ? ["short overloads aside"] : []),
  ].join(", ");
}

type Kind = PlannedMeasure["kind"];
type Of<K extends Kind> = readonly Extract<PlannedMeasure, { kind: K }>[];

/** What the measures of each kind do together, as a verb phrase. */
const PHRASES: { readonly [K in Kind]: (measures: Of<K>) => string } = {
  transformer: (all) => `upgrade ${counted(all.length, "station")}`,
  line: (all) => `lay ${amount(sum(all.map(({ km }) => km)), 2)} km of line`,
  tap: (all) => `set the taps of ${counted(all.length, "station")}`,
  openPoint: (all) => `move ${counted(all.length, "open point")}`,
  storage: (all) => `build ${counted(all.length, "battery", "batteries")}`,
  curtailment: (all) =>
    `curtail ${amount(sum(all.map((it) => it.curtailedMwh)), 1)} MWh a year at ${counted(all.length, "bus", "buses")}`,
  reactive: (all) =>
    `use reactive power at ${counted(all.length, "bus", "buses")} in up to ${amount(maximum(all.map(({ hours }) => hours)))} hours a year`,
};

function phraseOf(measures: readonly PlannedMeasure[]): string {
  return (PHRASES[measures[0].kind] as (all: readonly PlannedMeasure[]) => string)(measures);
}

function byKind(measures: readonly PlannedMeasure[]): PlannedMeasure[][] {
  return [...groupBy(inRegistryOrder(measures), ({ kind }) => kind).values()];
}

export function reliefText({ unservedMwh, curtailmentNeededMwh }: GridPlan["before"]): string {
  return listed([
    ...(unservedMwh > 0 ? [`shedding ${amount(unservedMwh, 1)} MWh of load`] : []),
    ...(curtailmentNeededMwh > 0 ? [`curtailing ${amount(curtailmentNeededMwh, 1)} MWh of generation`] : []),
  ]);
}

/** How the plan compares with the best one without storage, by the year and over its stages. */
function comparisonOf(plan: GridPlan): string {
  const alone = plan.alternatives.find(({ solver }) => solver === "upgrade-only");
  if (!alone || plan.storage.length === 0) return "";
  if (!alone.feasible) return "; without storage, limits stay violated";
  if (alone.annualCost <= Math.max(0, plan.annualCost)) return "";
  const { presentValue, presentValueWithoutStorage: other, horizonYear } = plan.staging;
  const later =
    other !== null && other < presentValue
      ? `, but dearer up to ${horizonYear} with the upgrades that it only defers`
      : "";
  return `, ${percent(1 - plan.annualCost / alone.annualCost)} less than without storage${later}`;
}

export function answerOf(planned: PlannedGrid): string {
  const { plan } = planned;
  const { planningYear, problems } = plan;
  if (!plan.feasible) {
    const isBest =
      plan.alternatives.some(({ solver }) => solver === "milp") && !plan.alternatives.some((it) => it.feasible);
    const lead = isBest ? "No plan was found that holds every limit" : `The plan of ${plan.solver} violates limits`;
    const risk = reliefText(plan) && ` Holding them would take ${reliefText(plan)}.`;
    return `${lead} in ${planningYear}. See ${someOf([...new Set(problems.map(({ at }) => at))])}.${risk}`;
  }
  const measures = listed(byKind(plan.measures).map(phraseOf));
  if (!plan.needsReinforcement) {
    const extra = measures && ` It would earn ${money(plan, -plan.annualCost)} a year to ${measures}.`;
    return `The network needs nothing in ${planningYear} to hold ${scopeOf(planned)}.${extra}`;
  }
  return `By ${planningYear}, ${measures}, for ${money(plan, plan.annualCost)} a year${comparisonOf(plan)}. The network then holds ${scopeOf(planned)}.`;
}

export function problemTable(caption: string, problems: readonly Omit<Problem, "steps">[], most: number): Table[] {
  const titles = [
    "Where",
    "What",
    "Worst with",
    "Worst at (profile time)",
    "Of its limit",
    "Hours",
    "MWh to shed or curtail",
  ];
  return tableOf(caption, titles, 4, problems, most, (it) => ({
    cells: [
      it.at,
      KINDS[it.kind],
      [
        it.outage === null ? "all in service" : `${it.outage} out`,
        it.restoredBy && `${it.restoredBy} closed`,
        it.loadCase,
      ]
        .filter(Boolean)
        .join(", "),
      it.worstAt.replace("T", " "),
      it.kind === "no-solution" || it.kind === "unsupplied" ? "–" : percent(it.shareOfLimit),
      amount(it.hours, Number.isInteger(it.hours) ? 0 : 2),
      amount(it.unservedMwh, 1),
    ],
  }));
}

function deferral(measure: PlannedMeasure): string {
  if (!("deferralYears" in measure) || typeof measure.deferralYears !== "number") return "";
  return `${counted(measure.deferralYears, "year")}${"defersLonger" in measure && measure.defersLonger ? " or more" : ""}`;
}

/** Measures that cost nothing to build take one row for each kind when there are more than this. */
const MOST_SETTINGS = 6;

function measureTable(plan: GridPlan): Table[] {
  const { measures, costs } = plan;
  const rows = byKind(measures).flatMap((all) => {
    if (all.length <= MOST_SETTINGS || all.some(({ price }) => price > 0)) return all;
    const summary = phraseOf(all).replace(/^./, (letter) => letter.toUpperCase());
    return [{ ...all[0], summary, annualCost: sum(all.map(({ annualCost }) => annualCost)) }];
  });
  const titles = ["Measure", "Price", "Cost a year", "First needed", "Defers by"];
  const sorted = rows.sort((a, b) => (a.firstNeededYear ?? 1e4) - (b.firstNeededYear ?? 1e4));
  const losses = `, which also ${costs.losses > 0 ? "raise" : "lower"} the cost of losses by ${money(plan, Math.abs(costs.losses))} a year`;
  return tableOf(`Measures${Math.abs(costs.losses) >= 0.5 ? losses : ""}`, titles, 1, sorted, PAGE_ROWS, (it) => ({
    cells: [
      it.summary,
      amount(it.price),
      amount(it.annualCost),
      String(it.firstNeededYear ?? "not for a limit"),
      deferral(it),
    ],
  }));
}

function notOfferedTable(plan: GridPlan): Table[] {
  const outcome = ({ assumption, saving, holdsAt }: NotOffered): string => {
    if (assumption === null) return "no violation is relieved";
    if (saving !== null)
      return saving >= 1 ? `saves about ${money(plan, Number(saving.toPrecision(2)))} a year` : "saves nothing";
    return holdsAt === null
      ? "limits stay violated"
      : `limits hold, for about ${money(plan, Number(holdsAt.toPrecision(2)))} a year`;
  };
  const titles = ["Not on offer", "Assuming", "With it"];
  return tableOf("Other measures, estimated without an AC check", titles, 3, plan.notOffered, PAGE_ROWS, (it) => ({
    cells: [kindOf(it).title, it.assumption ?? "", outcome(it)],
  }));
}

function boundNote(plan: GridPlan): string | undefined {
  const { gap, lowerBound, annualCost } = plan;
  if (gap === null || lowerBound === null) return undefined;
  const reason =
    lowerBound < 0 && annualCost >= 0 ? "; negative since it credits every possible saving in losses and energy" : "";
  return `${money(plan, annualCost - lowerBound)} below the plan${reason}`;
}

export function summaryOf(plan: GridPlan, notes: readonly string[]): Part[] {
  const { presentValue, horizonYear } = plan.staging;
  const figures: Figure[] = [
    { label: "Cost a year", value: money(plan, plan.annualCost), note: `${money(plan, plan.investment)} to invest` },
    {
      label: "Lower bound",
      value: plan.lowerBound === null ? "none" : money(plan, plan.lowerBound),
      note: boundNote(plan),
    },
    ...(horizonYear > plan.planningYear
      ? [{ label: "Present value", value: money(plan, presentValue), note: `of all stages up to ${horizonYear}` }]
      : []),
    { label: "Worst loading", value: percent(plan.worstLoading), note: "of the nameplate, in any state" },
    { label: "Voltage", value: `${pu(plan.minVm)} to ${pu(plan.maxVm)}`, note: "p.u., in any state" },
  ];
  return [
    { kind: "figures", figures },
    ...problemTable("What the plan leaves violated", plan.problems, 30),
    ...measureTable(plan),
    ...notOfferedTable(plan),
    ...tableOf(
      "Load cases, with the plan",
      ["Case", "Worst loading", "Lowest voltage", "Highest voltage"],
      1,
      plan.loadCases,
      2,
      (it) => ({
        cells: [it.name, percent(it.worstLoading), pu(it.minVm), pu(it.maxVm)],
      }),
    ),
    ...notices(plan.warnings),
    ...notes.map((text) => ({ kind: "text" as const, text })),
  ];
}
