// What control is worth, and what the site's controller must do to earn it.
import { amount, counted, listed, money, percent } from "../../core/text.js";
import { maximum, minimum, sum } from "../../numerics/vectors.js";
import { ownHistory, plansStochastically } from "../../park/control/stochastic/peak-outlook.js";
import { LIVE_CONTROLLERS } from "../../park/controllers.js";
import type { PlannedPark } from "../../park/plan.js";
import { resourcesOf } from "../../park/resources/kinds.js";
import type { Figure, Part } from "../document.js";
import { CONTROL_NAMES, type Focus } from "./focus.js";

/** A gap below this share of the operating cost is not worth a sentence. */
const NOTABLE_GAP = 1e-4;

function isLive({ controller }: Focus): boolean {
  return LIVE_CONTROLLERS.some((name) => name === controller);
}

export function capturedFigures(focus: Focus): Figure[] {
  const { captured } = focus.result;
  if (captured === undefined || !isLive(focus)) return [];
  return [{ label: "Saving captured", value: percent(captured, 0), note: "of what perfect foresight would save" }];
}

function savingText({ plan, site }: PlannedPark, focus: Focus): string {
  const { result, candidate, controller } = focus;
  const { static: idle, optimal } = candidate.results;
  const { forecastValue } = plan;
  const sentences: string[] = [];
  if (idle && optimal && result.captured !== undefined && isLive(focus)) {
    const possible = money(plan, idle.operatingCost - optimal.operatingCost);
    const others = LIVE_CONTROLLERS.flatMap((name) => {
      const captured = name === controller ? undefined : candidate.results[name]?.captured;
      return captured === undefined ? [] : `${CONTROL_NAMES[name]} ${percent(captured, 0)}`;
    });
    sentences.push(
      `At this size, perfect foresight would cut the uncontrolled operating cost by ${possible} a year, and ${CONTROL_NAMES[controller]} captures ${percent(result.captured, 0)} of that${others.length > 0 ? ` (${others.join(", ")})` : ""}.`,
    );
  }
  if (candidate.results.mpc && plansStochastically(site) && ownHistory(site)) {
    sentences.push(
      "Predictive control starts with what it learned from the last eight weeks of the first year, which stand in for the weeks before the data. A site without such a history saves less in its first weeks.",
    );
  }
  if (forecastValue && forecastValue.saving >= 1) {
    const instead = site.forecasts ? "in place of the study's" : "of load and renewables";
    sentences.push(
      `An exact day-ahead forecast ${instead} would take predictive control to ${percent(forecastValue.captured, 0)}, or ${money(plan, forecastValue.saving)} a year more; a real one is worth less.`,
    );
  }
  if (optimal?.integerGap && optimal.integerGap > NOTABLE_GAP * Math.abs(optimal.operatingCost)) {
    const share = percent(optimal.integerGap / Math.abs(optimal.operatingCost), 2);
    sentences.push(
      `The schedule under perfect foresight rounds its on/off and direction choices, and may cost up to ${money(plan, optimal.integerGap)} a year (${share}) more than the true optimum.`,
    );
  }
  return sentences.join(" ");
}

function kwRange(values: readonly number[]): string {
  const [low, high] = [minimum(values), maximum(values)].map((kw) => amount(kw));
  return low === high ? `${high} kW` : `${low} to ${high} kW`;
}

function duties({ plan, site, study }: PlannedPark, { result, trace, candidate, controller }: Focus): string[] {
  const idle = candidate.results.static;
  const [hours] = site.data.hours;
  const uses = resourcesOf(site).flatMap(({ name, storage, idleKw, deferrable }, r) => {
    const scheduleKw = trace.resourceKw[r];
    if (deferrable) return [];
    const kwh = (sum(scheduleKw.map((kw) => Math.max(0, kw - idleKw))) * hours) / site.years;
    if (kwh < 1) return [];
    if (storage) return `cycle ${name} ${counted(Math.round(kwh / storage.energyKwh), "time")}`;
    const active = scheduleKw.filter((kw) => kw > idleKw + 1e-3).length;
    return `call on ${name} for ${counted(Math.ceil((active * hours) / site.years), "hour")}`;
  });
  const schedules = resourcesOf(site).flatMap(({ name, deferrable }, r) =>
    deferrable ? `Schedule the demand of ${name}, at up to ${amount(-minimum(trace.resourceKw[r]))} kW in all.` : [],
  );
  const peaks = ({ bills }: typeof result): string => kwRange(bills.map(({ peakKw }) => peakKw));
  const limits = [
    `loading within ${percent(study.limits.peakLoading, 0)}`,
    ...(study.limits.thermal ? [`the hot spot within ${candidate.hotSpotLimitC} °C`] : []),
    ...(site.connection && site.connection.importKw < Infinity
      ? [`import within ${amount(site.connection.importKw)} kW`]
      : []),
    ...(site.exportLimitKw < Infinity ? [`export within ${amount(site.exportLimitKw)} kW`] : []),
  ];
  const isNeeded = idle && !idle.feasible ? " Without it, this size fails." : "";
  const kva = plan.candidates.length > 1 || !study.candidates ? ` at ${amount(candidate.kva)} kVA` : "";
  return [
    `Keep ${listed(limits)}, ahead of any saving.${isNeeded}`,
    ...(site.demandScale > 0
      ? [`Hold the monthly peak import at ${peaks(result)}${idle ? ` (uncontrolled: ${peaks(idle)})` : ""}.`]
      : []),
    ...schedules,
    ...(uses.length > 0 ? [`In a year, ${listed(uses)}.`] : []),
    ...(study.limits.firm ? resourcesOf(site).flatMap(({ deferrable }) => deferrable?.fallback ?? []) : []),
    `Measure the load and set each resource every ${site.timeline.stepMinutes} minutes. Live control (\`park control\`) does so with the controller \`${result.fallback ?? controller}\`${kva}.`,
  ];
}

export function controlParts(planned: PlannedPark, focus: Focus): Part[] {
  const saving = savingText(planned, focus);
  const controls = planned.plan.recommended && isLive(focus) && planned.site.resources.length > 0;
  const brief: Part[] = [
    { kind: "text", text: "The site's controller must:" },
    { kind: "list", items: controls ? duties(planned, focus) : [] },
  ];
  return [...(saving ? [{ kind: "text", text: saving } as const] : []), ...(controls ? brief : [])];
}
