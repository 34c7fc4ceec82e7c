import { amount, counted, listed } from "../../core/text.js";
import { argMax, maximum, minimum, sum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA, type Mode } from "../../sso/modes/mode.js";
import {
  casesOf,
  lowestScr,
  type ScreenedOutage,
  type Screening,
  type Setting,
  unsolvedCases,
} from "../../sso/screening/result.js";
import { type Scenario, type System, unitsOnline } from "../../sso/system.js";
import type { Report, Section, Table } from "../document.js";
import { notices, tableOf, withoutEmptyColumns } from "../document.js";
import { illustrativeText } from "./basis.js";
import { CAPACITORS_NAMED, MODE_COLUMNS, modeCells, modelSection, SUBJECT, shareRange, toneOf } from "./parts.js";
import { answerOf, linesName } from "./screen-answer.js";

const IN_SUMMARY = 10;
const IN_MAP = 16;
const IN_TABLE = 200;
/** A short-circuit ratio below this is conventionally called weak. */
const WEAK_SCR = 3;

const NO_MODE = `no mode of the band has σ above ${amount(DAMPED_SIGMA, 1)} /s`;

const ratioText = (scr?: number | null): string => (scr ? amount(scr, scr < 10 ? 2 : 1) : "");

function levels({ compensation }: Setting): string {
  const shares = Object.values(compensation);
  return shares.length > CAPACITORS_NAMED ? shareRange(compensation) : shares.map((it) => amount(100 * it)).join("/");
}

/** The units online in a case, as a percentage of those in the screen's scenario. */
const onlinePercent = (scenario: Scenario, full: number): string =>
  full ? amount((100 * sum(unitsOnline(scenario))) / full) : "";

/** A table of outages. Columns that none of them fills are left out. */
function ranking({ alreadyOut, turbines, units }: Screening, outages: readonly ScreenedOutage[]): Table {
  const rows = outages.map((outage) => {
    const { linesOut, worst, unstableSettings } = outage;
    const [cases, unsolved] = [casesOf(outage), unsolvedCases(outage)];
    return {
      cells: [
        linesName(linesOut),
        ...(worst
          ? [
              ...modeCells(worst),
              turbines.length > 0 ? amount(worst.windMs, 1) : "",
              worst.scenario.pu
                ? [...new Set([minimum, maximum].map((end) => amount(100 * end(worst.scenario.pu ?? []))))].join(" to ")
                : "",
              levels(worst),
              onlinePercent(worst.scenario, sum(turbines) + sum(units)),
            ]
          : [...MODE_COLUMNS.map(() => ""), "", "", "", ""]),
        ratioText(lowestScr(outage)),
        unsolved === cases
          ? "no answer"
          : `${unstableSettings} of ${cases}${unsolved > 0 ? `; no answer in ${unsolved}` : ""}`,
        outage.redispatch ? amount(outage.redispatch.cases) : "",
      ],
      tone: (worst && toneOf(worst.sigma)) || (unsolved > 0 ? ("warning" as const) : undefined),
    };
  });
  const last = ["Wind (m/s)", "Power (%)", "Compensation (%)", "Online (%)", "SCR", "Unstable", "Redispatched"];
  const columns = [
    { title: alreadyOut.length > 0 ? "Also out" : "Lines out" },
    ...MODE_COLUMNS,
    ...last.map((title) => ({ title, numeric: true })),
  ];
  return withoutEmptyColumns({ kind: "table", columns, rows });
}

/** With one setting, or no mode to show, a map would add nothing to the tables. */
function heatSections({ settings, outages, turbines }: Screening): Section[] {
  const shown = outages.slice(0, IN_MAP);
  if (settings.length < 2 || !shown.some(({ worst }) => worst)) return [];
  const cell = (mode: Mode | null): number | null => mode && Math.round(100 * mode.sigma) / 100;
  const values = [
    ...settings.map((_, k) => shown.map(({ modes }) => cell(modes[k]))),
    shown.map(({ worst }) => cell(worst)),
  ];
  const reach = Math.ceil(Math.max(1, ...values.flat().map((sigma) => sigma ?? 0)));
  const chart = {
    type: "heat",
    columns: [
      ...settings.map((setting) =>
        turbines.length > 0 ? `${setting.windMs} m/s\n${levels(setting)}` : levels(setting) || "All online",
      ),
      "Worst",
    ],
    rows: shown.map(({ linesOut }) => linesName(linesOut)),
    values,
    scale: { title: "σ (1/s)", min: -reach, max: reach, diverging: true },
  } as const;
  const lines = Object.keys(settings[0].compensation);
  const by =
    lines.length > 0
      ? ` and by the compensation of ${lines.length > CAPACITORS_NAMED ? `${lines.length} lines` : listed(lines)} in %`
      : "";
  const caption = `The least damped mode after the ${counted(shown.length, "worst outage")}${turbines.length > 0 ? ", by wind" : ""}${turbines.length > 0 ? by : by.replace(" and", ",")}. The last column includes cases with other units online and power. Red grows.`;
  const orUnsolved = shown.some((it) => unsolvedCases(it) > 0) ? ", or the case has no answer" : "";
  const empty = values.flat().includes(null) ? ` In an empty cell, ${NO_MODE}${orUnsolved}.` : "";
  return [{ title: "Heat map", parts: [{ kind: "chart", caption: caption + empty, chart }] }];
}

function siteTable({ sites, outages }: Screening): Table[] {
  const intact = outages.find(({ linesOut }) => linesOut.length === 0);
  const titles = ["Site", "Bus", "Radial to a capacitor with", "Weakest with", "SCR", "Lowest SCR"];
  const caption = `Each site's short-circuit ratio (SCR)${sites.some((it) => it.radial) ? ", and the fewest outages found that leave it radial" : ""}.`;
  return tableOf(caption, titles, 4, sites, IN_SUMMARY, (site) => {
    const [{ name, bus, radial }, d] = [site, sites.indexOf(site)];
    const weakest = outages[argMax(outages.map(({ scr }) => -(scr[d] ?? Infinity)))];
    const [own, lowest] = [intact?.scr[d], weakest?.scr[d]];
    const cut = radial && `${linesName(radial.linesOut)} (N-${radial.linesOut.length}, to ${radial.capacitor})`;
    return {
      cells: [
        name,
        String(bus),
        cut ?? "",
        lowest ? linesName(weakest.linesOut) : "",
        ratioText(own),
        ratioText(lowest),
      ],
      tone: lowest && lowest < WEAK_SCR ? "warning" : undefined,
    };
  });
}

function depthTable({ depths, outages }: Screening): Table[] {
  const titles = ["Depth", "Sets chosen by", "Solved", "Unstable", "With no unstable subset"];
  return tableOf("What was searched.", titles, 2, depths.length > 1 ? depths : [], depths.length, (it) => {
    const minimal = outages.filter(({ isMinimal, linesOut }) => isMinimal && linesOut.length === it.depth).length;
    const how = it.isExhaustive ? "trying all" : "graph search";
    return { cells: [`N-${it.depth}`, how, ...[it.sets, it.unstable, minimal].map((count) => amount(count))] };
  });
}

function redispatchTable({ outages, separated }: Screening): Table[] {
  const titles = ["Lines out", "Cases", "Load kept (%)", "Plants curtailed to (MW)"];
  const caption = "These cases have no power flow as dispatched. Their modes are those after the redispatch shown.";
  const found = [...outages, ...separated].flatMap(({ linesOut, redispatch }) =>
    redispatch ? [{ linesOut, ...redispatch }] : [],
  );
  const fewestFirst = found.sort((a, b) => a.linesOut.length - b.linesOut.length).slice(0, IN_TABLE);
  return tableOf(caption, titles, 1, fewestFirst, IN_MAP, ({ linesOut, cases, load, limitMw }) => ({
    cells: [linesName(linesOut), amount(cases), amount(100 * load), limitMw === null ? "" : amount(limitMw)],
  }));
}

export function screenReport(system: System, screening: Screening, warnings: readonly string[]): Report {
  const { outages, separated, depths, cases } = screening;
  const minimal = outages.filter(({ isMinimal }) => isMinimal).sort((a, b) => a.linesOut.length - b.linesOut.length);
  const growing = sum(outages.map(({ unstableSettings }) => unstableSettings));
  const isCutShort = outages.some(({ unstableSettings, sweep }) => unstableSettings > 0 && sweep.cases === 0);
  const ranked = (text: string, all: readonly ScreenedOutage[], shown = IN_MAP): Table[] => {
    const rows = all.slice(0, IN_TABLE);
    const hasEmpty = rows.some((it) => !it.worst && unsolvedCases(it) < casesOf(it));
    const caption = hasEmpty ? `${text} Where a row has no σ, ${NO_MODE} in the cases solved.`.trim() : text;
    return rows.length > 0 ? [{ ...ranking(screening, rows), caption, shown }] : [];
  };
  const smallest = "The minimal sets: unstable, with no subset that was found to be.";
  const splits = "Single outages that split the grid, solved on the part that remains.";
  const sections = (): Section[] => [
    ...heatSections(screening),
    { title: "The other outages", parts: ranked("Ranked by σ.", outages.slice(IN_SUMMARY)) },
    { title: "Outages that split the grid", parts: ranked(splits, separated) },
    { title: "Cases without a power flow", parts: redispatchTable(screening) },
    modelSection(system),
  ];
  return {
    title: system.name,
    subject: SUBJECT,
    answer: answerOf(screening),
    summary: [
      ...depthTable(screening),
      ...(depths.length > 1 ? ranked(smallest, minimal, IN_SUMMARY) : []),
      ...ranked(
        `The worst outages. A mode grows in ${amount(growing)} of ${counted(cases, "case")} solved${isCutShort ? "; the sweep of power and units online skips an outage that is unstable already" : ""}.`,
        outages.slice(0, IN_SUMMARY),
      ),
      ...siteTable(screening),
      ...illustrativeText(system),
      ...notices(warnings),
    ],
    sections: () => sections().filter(({ parts }) => parts.length > 0),
  };
}
