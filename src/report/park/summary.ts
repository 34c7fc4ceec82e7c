import { amount, listed, money, percent } from "../../core/text.js";
import { bestOf, NEAR_TIE, ranking, sizeName } from "../../park/choice.js";
import type { PlannedPark } from "../../park/plan.js";
import type { CandidateResult, ControllerResult, ParkPlan, SpareGrowth } from "../../park/result.js";
import type { Site } from "../../park/site.js";
import { requiredGrowth } from "../../park/study.js";
import { type Figure, notices, type Part, type Row, type Table } from "../document.js";
import { businessParts } from "./business.js";
import { capturedFigures, controlParts } from "./control.js";
import { sizedPhrases } from "./equipment.js";
import { ageingText, CONTROL_NAMES, dataCaveat, type Focus, nameOf, perYear, signed, table } from "./focus.js";
import { outlookParts, pathText } from "./outlook.js";
import { limitNames, verdictOf } from "./verdict.js";

/** A growth margin below this is within the usual variation of the load from year to year. */
const TIGHT_GROWTH = 0.05;

/** The headline mentions spill from this share of the renewables upwards. */
const NOTABLE_SPILL = 0.01;

/** Names the priced batteries that other controllers use, when the recommended one, `static`, buys none. */
function unboughtBatteries({ recommended, candidates }: ParkPlan): string {
  const count = Object.values(candidates[0].results).at(-1)?.batteries.length ?? 0;
  if (recommended?.controller !== "static" || count === 0) return "";
  return count > 1 ? "the batteries" : "the battery";
}

export function answerOf(plan: ParkPlan): string {
  const { recommended, coverage, alternatives, lifetime, sizing } = plan;
  if (!recommended) return "None of the sizes on offer keeps every limit.";
  const { id, controller } = recommended;
  const result = plan.candidates.find((candidate) => candidate.id === id)?.results[controller] as ControllerResult;
  const spilled = result.spilledKwh / plan.renewableKwh;
  const { battery = null, basicCharge = null, connection = null } = alternatives?.[0] ?? {};
  const parts = [
    ...(controller === "static" || recommended.bound ? [] : [CONTROL_NAMES[result.fallback ?? controller]]),
    ...(battery ? [battery === "none" ? "no new battery" : `the battery ${battery}`] : []),
    ...(sizing ? sizedPhrases(sizing, sizing.largest) : []),
    ...(connection ? [connection === "none" ? "the present connection" : `the connection upgrade ${connection}`] : []),
    ...(basicCharge ? [`the ${basicCharge} charge`] : []),
  ];
  const upgrade = lifetime?.paths.find(({ first }) => first === id)?.upgrade;
  const isOutgrown = lifetime?.runsOut.every(({ year }) => year !== null);
  const size = sizeName(recommended);
  const clauses = [
    recommended.bound ? `With perfect foresight, ${size} is the best transformer` : `Recommended transformer: ${size}`,
    parts.length > 0 && `with ${listed(parts)}`,
    unboughtBatteries(plan) && `without buying ${unboughtBatteries(plan)}`,
    spilled >= NOTABLE_SPILL && `spilling ${percent(spilled, 0)} of the renewables`,
    upgrade && `and an upgrade to ${nameOf(plan, upgrade.to)} in year ${upgrade.year}`,
    isOutgrown && `which lasts to year ${lifetime?.years}`,
  ];
  return `${clauses.filter(Boolean).join(", ")}${dataCaveat(coverage, coverage.years)}.`;
}

function growthFigure({ loadGrowth, limitedBy, controller }: SpareGrowth, site: Site, isStatic: boolean): Figure {
  const note = limitedBy.length > 0 ? `more load, limited by ${limitNames(limitedBy)}` : "more load, at least";
  const control =
    isStatic && site.resources.length > 0 && controller !== "static" ? `, with ${CONTROL_NAMES[controller]}` : "";
  return { label: "Room to grow", value: percent(loadGrowth, 0), note: note + control };
}

function spillParts({ plan }: PlannedPark, { result, candidate }: Focus): Part[] {
  const share = result.spilledKwh / plan.renewableKwh;
  if (!(share >= 1e-3)) return [];
  const [spilled, all] = [result.spilledKwh, plan.renewableKwh].map((kwh) => amount(kwh / 1000, 1));
  return notices([
    `At ${sizeName(candidate)}, ${spilled} of ${all} MWh of renewables (${percent(share)}) are spilled each year. Without spilling, the surplus peaks at ${amount(plan.exportPeakKw)} kW.`,
  ]);
}

/** What allowing overload would change. */
function overloadParts({ plan, study }: PlannedPark): Part[] {
  const { overload, recommended, lifetime } = plan;
  if (!overload) return [];
  const keys = `peakLoading: ${overload.peakLoading}, spareGrowth: ${requiredGrowth(study)}`;
  const say = (effect: string): Part[] => [
    {
      kind: "text",
      text: `Allowing overload to ${percent(overload.peakLoading, 0)} (\`limits: { ${keys} }\`) would ${effect}.`,
    },
  ];
  const other = overload.recommended;
  if (!other) return say("not help");
  if (!recommended) return say(`make ${sizeName(other)} work`);
  const [own, path] = [
    lifetime?.paths.find(({ first }) => first === recommended.id),
    overload.lifetime?.paths.find(({ first }) => first === other.id),
  ];
  if (path && overload.lifetime?.years !== lifetime?.years) {
    return say(`mean ${pathText(plan, path)}, which lasts to year ${overload.lifetime?.years}`);
  }
  const saving = own && path ? own.netPresentCost - path.netPresentCost : recommended.totalCost - other.totalCost;
  if (saving < 0.5) return say("save nothing");
  const how = path ? `of net present cost, with ${pathText(plan, path)}` : `a year, with ${sizeName(other)}`;
  return say(`save ${money(plan, saving)} ${how}`);
}

function figuresOf({ plan, study, site }: PlannedPark, { result, candidate, controller }: Focus): Figure[] {
  const { peakLoading, thermal } = study.limits;
  const currency = plan.currency ? `${plan.currency}, ` : "";
  const limit = (text: string): string => (thermal ? `limit ${text}` : "not limited");
  return [
    { label: "Total cost a year", value: amount(result.totalCost), note: `${currency}with investment` },
    { label: "Peak loading", value: percent(result.peakLoading, 0), note: `limit ${percent(peakLoading, 0)}` },
    { label: "Hot spot", value: `${amount(result.peakHotSpotC)} °C`, note: limit(`${candidate.hotSpotLimitC} °C`) },
    {
      label: "Ageing, years a year",
      value: ageingText(result.ageingYearsPerYear),
      note: limit(thermal ? amount(thermal.ageingYearsPerYear, 2) : ""),
    },
    ...(plan.spareGrowth ? [growthFigure(plan.spareGrowth, site, controller === "static")] : []),
  ];
}

/** Compares the choice with conventional sizing for the uncontrolled load. */
function comparedWithStatic({ plan, site }: PlannedPark, { candidate, result }: Focus): string {
  const { netPeakKw, exportPeakKw, minPeakKw } = plan;
  const peak = exportPeakKw > netPeakKw ? `export peak of ${amount(exportPeakKw)}` : `peak of ${amount(netPeakKw)}`;
  if (site.resources.length === 0) {
    return result.spilledKwh > 0
      ? `Curtailment of renewables is this site's only flexibility. Without it, the transformer would carry its ${peak} kW.`
      : `The site has no flexible resources, so the transformer carries its ${peak} kW.`;
  }
  const reach = [
    minPeakKw === null
      ? "The solver failed to find the lowest reachable peak."
      : `Control can bring the site's peak import from ${amount(Math.max(0, netPeakKw))} kW down to ${amount(minPeakKw)} kW at best.`,
    ...(exportPeakKw > netPeakKw ? [`Uncontrolled, it has an ${peak} kW.`] : []),
  ].join(" ");
  if (unboughtBatteries(plan)) {
    const controlled = ranking(
      plan.candidates.map((each) => ({ ...each, results: { ...each.results, static: undefined } })),
    );
    const saving = (controlled[0]?.totalCost ?? 0) - result.totalCost;
    if (saving > 0)
      return `${reach} Without ${unboughtBatteries(plan)}, the site pays ${money(plan, saving)} a year less.`;
  }
  if (!plan.candidates[0].results.static) return reach;
  const working = plan.candidates.filter(({ results }) => results.static?.feasible);
  if (working.length === 0) return `${reach} Without control, no size on offer is feasible.`;
  const cheapest = Math.min(...working.map(({ results }) => results.static?.totalCost ?? Infinity));
  const lacks = [
    working[0].kva > candidate.kva && `need ${sizeName(working[0])} or more`,
    cheapest > result.totalCost + 0.5 &&
      `pay at least ${money(plan, cheapest - result.totalCost)} a year more, energy included`,
  ].filter(Boolean);
  return lacks.length > 0 ? `${reach} Without control, the site would ${lacks.join(" and ")}.` : reach;
}

function verdictRow(plan: ParkPlan, candidate: CandidateResult): Row {
  const isChosen = candidate.id === plan.recommended?.id;
  const { controller } = (isChosen && plan.recommended) || bestOf(candidate);
  const result = candidate.results[controller] as ControllerResult;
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
  return table(
    `Each size under its best controller (costs ${plan.currency ? `in ${perYear(plan)}` : "for a year"}; ageing in years a year)`,
    ["Size", "Verdict", "Controller", "Total cost", "Extra", "Peak", "Hot spot", "Ageing"],
    3,
    plan.candidates.map((candidate) => verdictRow(plan, candidate)),
  );
}

function sensitivityTable(plan: ParkPlan): Table[] {
  if (!plan.sensitivity) return [];
  const rows = plan.sensitivity.map(({ peakLoading, recommended: choice }) => ({
    cells: [
      percent(peakLoading, 0),
      ...(choice ? [sizeName(choice), choice.controller, amount(choice.totalCost)] : ["none", "", ""]),
    ],
  }));
  const titles = ["Allowed peak loading", "Size", "Controller", "Total cost"];
  return [table("The choice under each allowed peak loading, all other limits unchanged", titles, 3, rows)];
}

function noticesOf({ plan, study }: PlannedPark, { result }: Focus): string[] {
  const { recommended, nearTies } = plan;
  const texts = [...plan.warnings];
  if (recommended?.bound)
    texts.push(
      "This is a bound: it assumes perfect foresight of the load. Run `mpc` or `rule` before choosing a size.",
    );
  if (recommended && nearTies.length > 0) {
    const ties = listed(nearTies.map(sizeName));
    const rule = nearTies.every(({ kva }) => kva < recommended.kva) ? " A near-tie goes to the larger size." : "";
    texts.push(`Near-tie: ${ties} and this size cost within ${percent(NEAR_TIE)} of the cheapest.${rule}`);
  }
  const larger = ranking(plan.candidates).find(({ kva }) => recommended && kva > recommended.kva);
  if (recommended && plan.spareGrowth && plan.spareGrowth.loadGrowth < TIGHT_GROWTH && !plan.lifetime) {
    const isConnection = plan.spareGrowth.limitedBy.some((limit) => limit === "import" || limit === "breaker");
    const way =
      larger && !isConnection
        ? ` ${sizeName(larger)} costs ${money(plan, larger.totalCost - recommended.totalCost)} a year more.`
        : "";
    texts.push(
      `${isConnection ? "The connection" : "This size"} is tight: ${percent(plan.spareGrowth.loadGrowth + 0.01, 0)} more load would break a limit.${way}`,
    );
  }
  if (recommended && !study.limits.thermal && (result.peakHotSpotC > 120 || result.ageingYearsPerYear > 1)) {
    texts.push(
      "Thermal limits are switched off, and this size would break the usual ones (120 °C, an ageing rate of 1).",
    );
  }
  return texts;
}

/** The summary, for the page and the terminal. */
export function summaryOf(planned: PlannedPark, focus: Focus): Part[] {
  const { plan } = planned;
  const rejections = plan.candidates.flatMap((candidate) => {
    const { reasons } = bestOf(candidate).result;
    return reasons.length > 0 ? [`${sizeName(candidate)}: ${reasons.join(" ")}`] : [];
  });
  const lead: Part[] = plan.recommended
    ? [
        { kind: "figures", figures: [...capturedFigures(focus), ...figuresOf(planned, focus)] },
        { kind: "text", text: comparedWithStatic(planned, focus) },
      ]
    : notices(plan.remedies, "bad");
  return [
    ...businessParts(planned, focus),
    ...spillParts(planned, focus),
    ...lead,
    ...controlParts(planned, focus),
    ...overloadParts(planned),
    ...notices(noticesOf(planned, focus)),
    sizesTable(plan),
    ...(rejections.length > 0 ? [{ kind: "list", items: rejections } as const] : []),
    ...outlookParts(planned),
    ...sensitivityTable(plan),
  ];
}
