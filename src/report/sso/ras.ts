import { amount, counted, listed } from "../../core/text.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import { outageName } from "../../sso/lines.js";
import type { RasRow } from "../../sso/shedding/ras.js";
import type { System } from "../../sso/system.js";
import { csvText } from "../csv.js";
import { notices, type Report, type Row, type Tone, tableOf } from "../document.js";
import { milliseconds, orderText } from "./decision-text.js";
import { compensationName, modelSection, SUBJECT } from "./parts.js";

const MAX_SHOWN = 30;
const TONES: Partial<Record<RasRow["status"], Tone>> = { late: "bad", incurable: "bad", unsolved: "warning" };

export function rasCsv({ farms, plants = [] }: System, rows: readonly RasRow[]): string {
  const column = (
    name: string,
    of: (row: RasRow) => number | string | null | undefined,
  ): Parameters<typeof csvText>[0][number] => ({
    name,
    values: rows.map((row) => of(row) ?? ""),
  });
  const lines = [...new Set(rows.flatMap(({ compensation }) => Object.keys(compensation)))];
  return csvText(
    [
      column("lines_out", ({ linesOut }) => linesOut.join(" ")),
      ...lines.map((id) => column(`compensation_${id}`, ({ compensation }) => compensation[id])),
      ...farms.map(({ name }, f) => column(`online_${name}`, ({ turbines }) => turbines[f])),
      column("wind_from_ms", ({ windMs }) => windMs[0]),
      column("wind_to_ms", ({ windMs }) => windMs[1]),
      column("status", ({ status }) => status),
      column("trigger", ({ trigger }) => trigger),
      ...[...farms, ...plants].map(({ name }) =>
        column(`shed_${name}`, ({ actions }) => actions.find(({ farm }) => farm === name)?.turbines ?? 0),
      ),
      column("lost_mw", ({ lostMw }) => lostMw),
      column("sigma_before", ({ sigmaBefore }) => sigmaBefore),
      column("sigma_after", ({ sigmaAfter }) => sigmaAfter),
      column("protection_s", ({ deadline }) => deadline?.protectionS),
      column("latest_s", ({ deadline }) => deadline?.latestS),
      column("bypass", ({ bypass }) => bypass?.lines.join(" ")),
    ],
    3,
  );
}

function outageRow(rows: readonly RasRow[]): Row {
  const count = (...statuses: RasRow["status"][]): number =>
    rows.filter(({ status }) => statuses.includes(status)).length;
  const latestS = minimum(rows.map(({ deadline }) => deadline?.latestS ?? Infinity));
  const bypassed = [...new Set(rows.flatMap(({ bypass }) => bypass?.lines ?? []))];
  const counts = [count("stable"), count("cured"), count("late"), count("incurable", "unsolved")];
  const lostMw = maximum(rows.map((it) => it.lostMw));
  return {
    cells: [
      outageName(rows[0].linesOut),
      listed(bypassed),
      ...[...counts, lostMw].map((it) => amount(it)),
      latestS < Infinity ? milliseconds(latestS) : "",
    ],
    tone: counts[2] + counts[3] > 0 ? "bad" : undefined,
  };
}

export function rasReport(
  system: System,
  { rows, delayS }: { rows: readonly RasRow[]; delayS: number },
  warnings: readonly string[],
): Report {
  const byOutage = new Map<string, RasRow[]>();
  for (const row of rows) {
    const key = row.linesOut.join();
    byOutage
      .set(key, byOutage.get(key) ?? [])
      .get(key)
      ?.push(row);
  }
  const words = {
    cured: "cured",
    late: "shed too late",
    incurable: "not cured",
    stable: "stable",
    unsolved: "without a verdict",
  };
  const counts = Object.entries(words).flatMap(([status, word]) => {
    const count = rows.filter((row) => row.status === status).length;
    return count > 0 ? `${amount(count)} ${word}` : [];
  });
  const titles = ["Outage", "Else bypass", "Stable", "Cured", "Late", "Not cured", "Most lost (MW)", "Act within"];
  const details = [
    "Outage",
    "Compensation",
    "Turbines online",
    "Wind (m/s)",
    "Status",
    "Trigger",
    "Order",
    "Lost (MW)",
    "Act within",
  ];
  const orders = (): ReturnType<typeof tableOf> =>
    tableOf("Each state's order. `orders.csv` has the same rows", details, 7, rows, MAX_SHOWN, (row) => ({
      cells: [
        outageName(row.linesOut),
        Object.keys(row.compensation).length > 0 ? compensationName(row.compensation) : "",
        row.turbines.join(" "),
        system.farms.length > 0 ? row.windMs.join(" to ") : "",
        row.status,
        row.trigger ?? "",
        orderText(row),
        amount(row.lostMw),
        row.deadline ? milliseconds(row.deadline.latestS) : "",
      ],
      tone: TONES[row.status],
    }));
  return {
    title: system.name,
    subject: SUBJECT,
    answer: `Of ${counted(rows.length, "state")}, with shedding ${milliseconds(delayS)} after the trip: ${listed(counts)}.`,
    summary: [
      ...notices(warnings),
      ...tableOf("States by outage", titles, 2, [...byOutage.values()], MAX_SHOWN, outageRow),
    ],
    sections: () => [{ title: "Orders", parts: orders() }, modelSection(system)],
  };
}
