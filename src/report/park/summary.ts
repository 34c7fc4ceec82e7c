import { amount, listed, money, percent } from "../../core/text.js";
import { bestOf, NEAR_TIE, ranking, sizeName } from "../../park/choice.js";
import type { SpareGrowth } from "../../park/outlook/spare-growth.js";
import type { PlannedPark } from "../../park/plan.js";
import type { CandidateResult, ControllerResult, ParkPlan } from "../../park/result.js";
import type { Figure, Part, Row, Table } from "../document.js";
import { notices } from "../document.js";
import { ageingText, CONTROL_NAMES, type Focus, perYear } from "./focus.js";
import { outlookParts } from "./outlook.js";

/** Less room than this is within what one year's load differs from another's. */
const TIGHT_GROWTH = 0.05;

const FAILURES: Readonly<Record<ControllerResult["brokenLimits"][number], string>> = {
  loading: "overloads",
  heat: "overheats",
  export: "exports too much",
  meanLoading: "mean loading",
  firm: "not firm",
  redundancy: "fails N-1",
};

function failures(limits: ControllerResult["brokenLimits"]): string {
  return limits.map((limit) => FAILURES[limit]).join(", ");
}

export function verdictOf({ feasible, brokenLimits }: ControllerResult): string {
  return feasible ? "works" : failures(brokenLimits);
}

export function answerOf({ recommended, coverage, alternatives }: ParkPlan): string {
  if (!recommended) return "None of the sizes on offer keeps every limit.";
  const size = sizeName(recommended);
  const provisional = coverage.partial ? " (provisional)" : "";
  if (recommended.bound) return `With perfect foresight, ${size} is the cheapest transformer${provisional}.`;
  const { battery = null, basicCharge = null } = alternatives?.[0] ?? {};
  const parts = [
    ...(recommended.controller === "static" ? [] : [CONTROL_NAMES[recommended.controller]]),
    ...(battery ? [battery === "none" ? "no new battery" : `the battery ${battery}`] : []),
    ...(basicCharge ? [`the ${basicCharge} charge`] : []),
  ];
  const control = parts.length > 0 ? `, with ${listed(parts)}` : "";
  return `Recommended transformer: ${size}${control}${provisional}.`;
}

function growthFigure({ loadGrowth, limitedBy }: SpareGrowth): Figure {
  const note = limitedBy.length > 0 ? `beyond: ${failures(limitedBy)}` : "more load, at least";
  return { label: "Room to grow", value: percent(loadGrowth, 0), note };
}

function figuresOf({ plan, study }: PlannedPark, { result, candidate }: Focus): Figure[] {
  const { peakLoading, thermal } = study.limits;
  const limit = (text: string): string => (thermal ? `limit ${text}` : "not limited");
  return [
    {
      label: "Total cost a year",
      value: amount(result.totalCost),
      note: `${plan.currency ? `${plan.currency}, ` : ""}with investment`,
    },
    {
      label: "Peak loading",
      value: percent(result.peakLoading, 0),
      note: `limit ${percent(peakLoading, 0)}`,
    },
    {
      label: "Hot spot",
      value: `${amount(result.peakHotSpotC)} °C`,
      note: limit(`${candidate.hotSpotLimitC} °C`),
    },
    {
      label: "Years aged a year",
      value: ageingText(result.ageingYearsPerYear),
      note: limit(thermal ? amount(thermal.ageingYearsPerYear, 2) : ""),
    },
    ...(plan.spareGrowth ? [growthFigure(plan.spareGrowth)] : []),
  ];
}

/** How the choice compares with sizing for the unflexed load. */
function againstConvention({ plan, site }: PlannedPark, { candidate, result }: Focus): string {
  if (site.resources.length === 0)
    return `Nothing on the site flexes, so the transformer carries its peak of ${amount(plan.netPeakKw)} kW.`;
  const reach = `Flexing can bring the site's peak from ${amount(plan.netPeakKw)} kW down to ${amount(plan.minPeakKw)} kW at best.`;
  if (!plan.candidates[0].results.static) return reach;
  const working = plan.candidates.filter(({ results }) => results.static?.feasible);
  if (working.length === 0) return `${reach} Without it, no size on offer would do.`;
  const cheapest = Math.min(...working.map(({ results }) => results.static?.totalCost ?? Infinity));
  const lacks = [
    working[0].kva > candidate.kva && `need ${sizeName(working[0])} or more`,
    cheapest > result.totalCost + 0.5 &&
      `pay at least ${money(plan, cheapest - result.totalCost)} a year more, energy included`,
  ].filter(Boolean);
  return lacks.length > 0 ? `${reach} Without it, the site would ${lacks.join(" and ")}.` : reach;
}

function signed(value: number): string {
  return `${value >= 0 ? "+" : ""}${amount(value)}`;
}

function sizeRow(plan: ParkPlan, candidate: CandidateResult): Row {
  const { controller, result } = bestOf(candidate);
  const isChosen = candidate.id === plan.recommended?.id;
  const isTied = plan.nearTies.some(({ id }) => id === candidate.id);
  const extra =
    result.feasible && plan.recommended && !isChosen ? signed(result.totalCost - plan.recommended.totalCost) : "";
  return {
    tone: isChosen ? "good" : result.feasible ? undefined : "bad",
    cells: [
      sizeName(candidate),
      isChosen ? (controller === "optimal" ? "best bound" : "recommended") : isTied ? "near-tie" : verdictOf(result),
      controller,
      amount(result.totalCost),
      extra,
      percent(result.peakLoading, 0),
      `${amount(result.peakHotSpotC)} °C`,
      ageingText(result.ageingYearsPerYear),
    ],
  };
}

function sizesTable(plan: ParkPlan): Table {
  const numeric = ["Total cost", "Extra", "Peak", "Hot spot", "Ageing"].map((title) => ({ title, numeric: true }));
  return {
    kind: "table",
    caption: `Each size under its best controller (costs ${plan.currency ? `in ${perYear(plan)}` : "for a year"}; ageing in years a year)`,
    columns: [{ title: "Size" }, { title: "Verdict" }, { title: "Controller" }, ...numeric],
    rows: plan.candidates.map((candidate) => sizeRow(plan, candidate)),
  };
}

function sensitivityTable(plan: ParkPlan): Table[] {
  if (!plan.sensitivity) return [];
  const rows = plan.sensitivity.map(({ peakLoading, recommended: choice }) => ({
    cells: [
      percent(peakLoading, 0),
      ...(choice ? [sizeName(choice), choice.controller, amount(choice.totalCost)] : ["none", "", ""]),
    ],
  }));
  const columns = [
    { title: "Allowed peak loading" },
    { title: "Size" },
    { title: "Controller" },
    { title: "Total cost", numeric: true },
  ];
  return [
    { kind: "table", caption: "The choice under each allowed peak loading, all other limits unchanged", columns, rows },
  ];
}

function noticesOf({ plan, study }: PlannedPark, { result }: Focus): string[] {
  const { recommended, nearTies } = plan;
  const texts = [...plan.warnings];
  if (recommended?.bound)
    texts.push("This is a bound: it takes knowing every load in advance. Run `mpc` or `rule` before choosing a size.");
  if (recommended && nearTies.length > 0) {
    const ties = listed(
      nearTies.map((tie) => `${sizeName(tie)} (+${money(plan, tie.totalCost - recommended.totalCost)} a year)`),
    );
    texts.push(
      `Near-tie: ${ties} ${nearTies.length > 1 ? "cost" : "costs"} within ${percent(NEAR_TIE)} of it. Margin and growth may fairly decide.`,
    );
  }
  const larger = ranking(plan.candidates).find(({ kva }) => recommended && kva > recommended.kva);
  if (recommended && plan.spareGrowth && plan.spareGrowth.loadGrowth < TIGHT_GROWTH && !plan.lifetime) {
    const way = larger
      ? ` ${sizeName(larger)} costs ${money(plan, larger.totalCost - recommended.totalCost)} a year more.`
      : "";
    texts.push(
      `This size is tight: ${percent(plan.spareGrowth.loadGrowth + 0.01, 0)} more load would break a limit.${way}`,
    );
  }
  if (recommended && !study.limits.thermal && (result.peakHotSpotC > 120 || result.ageingYearsPerYear > 1)) {
    texts.push(
      "Thermal limits are switched off, and this size would break the usual ones (120 °C, one year aged a year).",
    );
  }
  return texts;
}

/** What comes first, on the page and in the terminal. */
export function summaryOf(planned: PlannedPark, focus: Focus): Part[] {
  const { plan } = planned;
  const rejections = plan.candidates.flatMap((candidate) => {
    const { reasons } = bestOf(candidate).result;
    return reasons.length > 0 ? [`${sizeName(candidate)}: ${reasons.join(" ")}`] : [];
  });
  const lead: Part[] = plan.recommended
    ? [
        { kind: "figures", figures: figuresOf(planned, focus) },
        { kind: "text", text: againstConvention(planned, focus) },
      ]
    : notices(plan.remedies, "bad");
  return [
    ...lead,
    ...notices(noticesOf(planned, focus)),
    sizesTable(plan),
    ...(rejections.length > 0 ? [{ kind: "list", items: rejections } as const] : []),
    ...outlookParts(planned),
    ...sensitivityTable(plan),
  ];
}
