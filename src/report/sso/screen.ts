import { amount, counted, listed } from "../../core/text.js";
import { outageName } from "../../sso/lines.js";
import { describeMode } from "../../sso/modes/analysis.js";
import type { Screening, Setting } from "../../sso/screen.js";
import type { System } from "../../sso/system.js";
import { csvText } from "../csv.js";
import type { Part, Report, Section, Table } from "../document.js";
import { notices } from "../document.js";
import {
  CAPACITORS_NAMED,
  compensationName,
  MODE_COLUMNS,
  modeCells,
  modelSection,
  SUBJECT,
  shareRange,
  toneOf,
} from "./parts.js";

const IN_SUMMARY = 10;
const IN_MAP = 16;
const IN_TABLE = 200;

const linesName = (linesOut: readonly string[]): string => linesOut.join(" + ") || "none";

function levels({ compensation }: Setting): string {
  const shares = Object.values(compensation);
  return shares.length > CAPACITORS_NAMED ? shareRange(compensation) : shares.map((it) => amount(100 * it)).join("/");
}

function ranking({ outages, alreadyOut }: Screening, from: number, to: number): Table {
  const rows = outages.slice(from, to).map(({ linesOut, worst, unstableSettings, modes, unsolved }) => ({
    cells: [
      linesName(linesOut),
      ...(worst ? [...modeCells(worst), amount(worst.windMs, 1), levels(worst)] : ["", "", "", "", ""]),
      unsolved.length === modes.length
        ? "no answer"
        : `${unstableSettings} of ${modes.length}${unsolved.length > 0 ? `; no answer in ${unsolved.length}` : ""}`,
    ],
    tone: (worst && toneOf(worst.sigma)) || (unsolved.length > 0 ? ("warning" as const) : undefined),
  }));
  const last = ["At wind (m/s)", "Compensation (%)", "Unstable"].map((title) => ({ title, numeric: true }));
  return {
    kind: "table",
    columns: [{ title: alreadyOut.length > 0 ? "Also out" : "Lines out" }, ...MODE_COLUMNS, ...last],
    rows,
  };
}

function heatSection({ settings, outages }: Screening): Section {
  const shown = outages.slice(0, IN_MAP);
  const values = settings.map((_, k) => shown.map(({ modes }) => modes[k] && Math.round(100 * modes[k].sigma) / 100));
  const reach = Math.ceil(Math.max(1, ...values.flat().map((sigma) => sigma ?? 0)));
  const chart = {
    type: "heat",
    columns: settings.map((setting) => `${setting.windMs} m/s\n${levels(setting)}`),
    rows: shown.map(({ linesOut }) => linesName(linesOut)),
    values,
    scale: { title: "σ (1/s)", min: -reach, max: reach, diverging: true },
  } as const;
  const lines = Object.keys(settings[0].compensation);
  const by =
    lines.length > 0
      ? ` and by the compensation of ${lines.length > CAPACITORS_NAMED ? `${lines.length} lines` : listed(lines)} in %`
      : "";
  const caption = `The least damped mode after the ${counted(shown.length, "worst outage")}, by wind${by}. Red grows.`;
  return { title: "Heat map", parts: [{ kind: "chart", caption, chart }] };
}

function answerOf({ outages, alreadyOut }: Screening): string {
  const first = outages.find(({ worst }) => worst);
  const unstable = outages.filter(
    ({ unstableSettings, linesOut }) => unstableSettings > 0 && linesOut.length > 0,
  ).length;
  if (outages.every(({ modes, unsolved }) => unsolved.length === modes.length)) return "No case could be solved.";
  if (!first?.worst) return "No case that was solved has a poorly damped sub-synchronous mode.";
  const intact = outages.some(({ unstableSettings, linesOut }) => unstableSettings > 0 && linesOut.length === 0);
  const open = outages.filter(({ unsolved, unstableSettings }) => unsolved.length > 0 && unstableSettings === 0).length;
  const doubt = open > 0 ? `, and ${counted(open, "lacks", "lack")} a full answer` : "";
  const share = `${unstable > 0 ? amount(unstable) : "None"} of ${counted(outages.length - 1, alreadyOut.length > 0 ? "further outage" : "outage")} can make the system oscillate${doubt}.`;
  const verdict =
    [
      ...(intact ? [`The system can oscillate with ${outageName(alreadyOut)}.`] : []),
      ...(outages.length > 1 ? [share] : []),
    ].join(" ") || `The system is stable with ${outageName(alreadyOut)}.`;
  return `${verdict} The worst case is ${outageName([...alreadyOut, ...first.linesOut])}, with ${describeMode(first.worst)}.`;
}

export function screenReport(system: System, screening: Screening, warnings: readonly string[]): Report {
  const { outages, splitting, cases, unstableCases } = screening;
  const names = splitting.slice(0, 30).map(linesName).join(", ");
  const text = `${counted(splitting.length, "more outage splits", "more outages split")} the grid: ${names}${splitting.length > 30 ? " and others" : ""}.`;
  const split: Part[] = splitting.length > 0 ? [{ kind: "text", text }] : [];
  return {
    title: system.name,
    subject: SUBJECT,
    answer: answerOf(screening),
    summary: [
      {
        ...ranking(screening, 0, IN_SUMMARY),
        caption: `The worst outages. ${amount(unstableCases)} of ${counted(cases, "case")} grow.`,
      },
      ...split,
      ...notices(warnings),
    ],
    sections: () => [
      heatSection(screening),
      ...(outages.length > IN_SUMMARY
        ? [{ title: "The other outages", parts: [ranking(screening, IN_SUMMARY, IN_TABLE)] }]
        : []),
      modelSection(system),
    ],
  };
}

/** A row for each case, and one for each outage that splits the grid. */
export function screenCsv({ settings, outages, splitting }: Screening): string {
  const names = settings.map(({ compensation }) => compensationName(compensation));
  const rows = [
    ...outages.flatMap(({ linesOut, modes, unsolved }) =>
      modes.map((mode, k) => [
        linesName(linesOut),
        settings[k].windMs,
        names[k],
        unsolved.includes(k) ? "no answer" : mode && mode.sigma > 0 ? "unstable" : "stable",
        ...(mode ? [mode.sigma, mode.fDqHz, mode.fAbcHz] : []),
      ]),
    ),
    ...splitting.map((linesOut) => [linesName(linesOut), "", "", "splits the grid"]),
  ];
  const titles = ["lines_out", "wind_ms", "compensation", "status", "sigma_per_s", "f_dq_hz", "f_abc_hz"];
  return csvText(
    titles.map((name, k) => ({ name, values: rows.map((row) => row[k] ?? "") })),
    4,
  );
}
