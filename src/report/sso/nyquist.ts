import { amount, counted, listed } from "../../core/text.js";
import { abs, polar } from "../../numerics/complex.js";
import { outageName } from "../../sso/lines.js";
import { someOf } from "../../sso/names.js";
import type { Scenario, System } from "../../sso/system.js";
import type { NyquistAssessment } from "../../sso/vendor/assessment.js";
import { type LociPoint, type Margins, phaseCrossovers } from "../../sso/vendor/margins.js";
import { rounded, type Trace } from "../chart.js";
import { csvText } from "../csv.js";
import { notices, type Part, type Report, type Section, tableOf } from "../document.js";
import { illustrativeText, modelSection } from "./basis.js";
import { SUBJECT, scenarioText } from "./parts.js";

type Site = NyquistAssessment["sites"][number];

const IN_SUMMARY = 12;
/** The plot of the eigenloci reaches this far from the origin: the least, and the most in order to show a crossing. */
const [LEAST_REACH, MOST_REACH] = [4, 20];
/** A locus that passes −1 closer than this could pass on the other side in a scan with a few percent of error. */
const THIN_MARGIN = 0.05;

const threeDigits = (value: number): string => String(Number(value.toPrecision(3)));

const marginText = (margin: Margins["phase"], decimals: number): string =>
  margin ? `${amount(margin.value, decimals)} at ${threeDigits(margin.fDqHz)} Hz` : "none";

function nonPassiveText({ frame, passivity }: Site): string {
  const merged: number[][] = [];
  for (const [from, to] of passivity.flatMap((it) => it.nonPassiveHz).sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  const ranges = merged.map((range) => range.map(threeDigits).join(" to "));
  const shown = ranges.length > 4 ? [...ranges.slice(0, 3), `${ranges.length - 3} more`] : ranges;
  return ranges.length > 0 ? `${listed(shown)} (${frame})` : "nowhere";
}

function marginTable({ sites, stable }: NyquistAssessment): Part[] {
  const titles = ["Site", "Not passive (Hz)", "Distance from −1", "Phase margin (°)", "Gain margin (× size)"];
  const meaning = stable ? "" : " The loop is unstable, so they are distances from −1 and no margin of safety.";
  const caption = `Generalised Nyquist margins on the vendors' raw tables, at dq frequencies.${meaning}`;
  return tableOf(caption, titles, 2, sites, IN_SUMMARY, (site) => {
    const { modulus, phase, gain } = site.margins;
    return {
      cells: [site.name, nonPassiveText(site), marginText(modulus, 3), marginText(phase, 1), marginText(gain, 2)],
      tone: modulus.value < THIN_MARGIN ? "warning" : undefined,
    };
  });
}

function siteSection({ name, frame, passivity }: Site, points: readonly LociPoint[], isFarm: boolean): Section {
  const beyond = phaseCrossovers(points).filter(({ value }) => value < -1);
  const reach = Math.max(
    LEAST_REACH,
    ...beyond.map(({ value }) => Math.ceil(-1.5 * value)).filter((it) => it <= MOST_REACH),
  );
  const crossed =
    beyond.length > 0
      ? `They cross the real axis left of −1 at ${someOf(beyond.map(({ value, fDqHz }) => `−${threeDigits(-value)} (${threeDigits(fDqHz)} Hz)`))}.`
      : "They do not cross the real axis left of −1.";
  const loci = [0, 1].map((k): Trace => {
    const values = points.map((it) => it.loci[k]);
    const x = rounded(
      values.map((it) => (abs(it) > reach ? 0 : it.re)),
      4,
    );
    const y = values.map((it) => (abs(it) > reach ? null : Number(it.im.toFixed(4))));
    return { name: `Eigenlocus ${k + 1}`, style: "line", x, y };
  });
  const critical: Trace = { name: "−1", style: "points", x: [-1], y: [0], colour: "limit" };
  const ring = Array.from({ length: 73 }, (_, k) => polar(1, (Math.PI * k) / 36));
  const [x, y] = (["re", "im"] as const).map((part) =>
    rounded(
      ring.map((it) => it[part]),
      3,
    ),
  );
  const circle: Trace = { name: "Unit circle", style: "dashed", x, y, colour: "muted" };
  const indices = passivity.map(({ input, frequenciesHz, index }): Trace => {
    const label = input === null ? name : `${threeDigits(input)} ${isFarm ? "m/s" : "p.u."}`;
    return { name: label, style: "line", x: frequenciesHz, y: rounded(index, 4) };
  });
  const parts: Part[] = [
    {
      kind: "chart",
      caption: `The eigenloci of the loop between ${name} and the rest of the system, at positive frequencies and within ${reach} of the origin. ${crossed}`,
      chart: {
        type: "xy",
        x: { title: "Real part", values: [], min: -reach, max: reach },
        y: { title: "Imaginary part" },
        traces: [...loci, circle, critical],
      },
    },
    {
      kind: "chart",
      caption: `The passivity index of ${name}. Below zero, its units can feed an oscillation.`,
      chart: {
        type: "xy",
        x: {
          title: `Frequency in ${frame === "dq" ? "dq" : "the phases"} (Hz)`,
          values: passivity[0].frequenciesHz,
          log: true,
        },
        y: { title: "Passivity index (p.u.)" },
        traces: indices,
        limits: [{ name: "Passive above", y: 0 }],
      },
    },
  ];
  return { title: name, parts };
}

function answerOf(
  { linesOut }: Scenario,
  { stable, encirclements, openLoopUnstable, rangeHz, sites }: NyquistAssessment,
): string {
  const range = `from ${rangeHz.map(threeDigits).join(" to ")} Hz in dq`;
  const growing = encirclements + openLoopUnstable;
  const [{ name, margins }] = sites.toSorted((a, b) => a.margins.modulus.value - b.margins.modulus.value);
  const nearest = `The loci of ${name} pass −1 at a distance of ${marginText(margins.modulus, 3)}`;
  if (growing < 0)
    return `No verdict with ${outageName(linesOut)}: the loci circle −1 anticlockwise, so the tables miss a crossing or a unit is unstable alone.`;
  if (!stable)
    return `Unstable with ${outageName(linesOut)}: ${range}, the raw tables show ${counted(growing, "growing mode")}.`;
  const thin = margins.modulus.value < THIN_MARGIN ? ", which an error of a few percent in the scan could close" : "";
  return `With ${outageName(linesOut)}, the raw tables show no growing mode ${range}. ${nearest}${thin}.`;
}

/** Whether the tables' sites cause an instability, and where to go from here. */
function causeText({ stable, encirclements, openLoopUnstable, sites }: NyquistAssessment): Part[] {
  if (stable || encirclements + openLoopUnstable < 0) return [];
  const names = someOf(sites.map(({ name }) => name));
  const without =
    openLoopUnstable > 0
      ? `Without ${names}, at the same voltages, the system still has ${counted(openLoopUnstable, "growing mode")} in that range.`
      : `Without ${names}, at the same voltages, no mode grows in that range.`;
  const next = "`sso modes` gives each mode's frequency and growth from the fit, and `sso remedies` ranks the cures.";
  return [{ kind: "text", text: `${without} ${next}` }];
}

export function nyquistReport(study: {
  readonly system: System;
  readonly scenario: Scenario;
  readonly assessment: NyquistAssessment;
  readonly loci: readonly (readonly LociPoint[])[];
  readonly warnings: readonly string[];
}): Report {
  const { system, scenario, assessment, loci, warnings } = study;
  const isFarm = ({ name }: Site): boolean => system.farms.some((it) => it.name === name);
  return {
    title: system.name,
    subject: SUBJECT,
    answer: answerOf(scenario, assessment),
    summary: [
      scenarioText(scenario),
      ...causeText(assessment),
      ...marginTable(assessment),
      ...illustrativeText(system),
      ...notices(warnings),
    ],
    sections: () => [
      ...assessment.sites.slice(0, IN_SUMMARY).map((site, k) => siteSection(site, loci[k], isFarm(site))),
      modelSection(system),
    ],
  };
}

/** A report on the fitted models with the raw tables' margins added, and their verdict first where it is the worse. */
export function withRawVerdict(
  report: Report,
  scenario: Scenario,
  assessment: NyquistAssessment,
  isFitStable: boolean,
): Report {
  const dissent = `${answerOf(scenario, assessment)} The fitted models disagree, and their modes are listed below.`;
  return {
    ...report,
    answer: isFitStable && !assessment.stable ? dissent : report.answer,
    summary: [...report.summary, ...marginTable(assessment)],
  };
}

export function lociCsv({ sites }: NyquistAssessment, loci: readonly (readonly LociPoint[])[]): string {
  const ofSites = sites.flatMap(({ name }, s) =>
    [0, 1].flatMap((k) =>
      (["re", "im"] as const).map((part) => ({
        name: `${name}_${k + 1}_${part}`,
        values: loci[s].map((it) => it.loci[k][part]),
      })),
    ),
  );
  return csvText([{ name: "f_dq_hz", values: loci[0].map(({ fDqHz }) => fDqHz) }, ...ofSites]);
}
