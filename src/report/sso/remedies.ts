import { amount, counted, listed, percent } from "../../core/text.js";
import { devicesOf } from "../../sso/devices/kinds.js";
import { outageName } from "../../sso/lines.js";
import { describeMode } from "../../sso/modes/analysis.js";
import { sigmaText } from "../../sso/modes/mode.js";
import { someOf } from "../../sso/names.js";
import type { Change, Remedies, Remedy } from "../../sso/remedies/remedy.js";
import type { Scenario, System } from "../../sso/system.js";
import { notices, type Part, type Report, type Row, tableOf } from "../document.js";
import { illustrativeText, modelSection } from "./basis.js";
import { MODE_COLUMNS, modeCells, SUBJECT, scenarioText } from "./parts.js";

const IN_SUMMARY = 12;
const OUTCOMES = { damped: "damped", stable: "poorly damped", unstable: "still grows" };
const TONES = { damped: undefined, stable: "warning", unstable: "bad" } as const;

const METHOD = [
  "Each remedy is the least change of its kind that was found to damp the case. It is confirmed on all modes, at a new power flow.",
  "Damped means that nothing grows, and that σ is at most −0.5 /s, except for the torsional and rotor modes of machines.",
  "The other cases are the same outage at a light and a full dispatch with 100%, 50% and 20% of the units, and the grid with its lines back in.",
  "Remedies that hold in those cases come first. Then the order is bypass, gain, less compensation, shedding and battery, and then the size of the change.",
  "The trip is simulated with the first remedy in place and, until the system recovers, with each next one. That does not change their order.",
  "The battery is idle, and has the illustrative parameters of the grid-forming converter.",
];

/** A change as an instruction, in lower case. */
function changeText(change: Change): string {
  switch (change.kind) {
    case "bypass":
      return `bypass the ${change.lines.length > 1 ? "capacitors" : "capacitor"} on ${someOf(change.lines)}`;
    case "compensation":
      return `cut the compensation of ${someOf(change.lines)} to ${percent(change.kept, 0)} of its value`;
    case "gain": {
      const [{ from, to }] = change.devices;
      const values = change.devices.every((it) => it.from === from)
        ? `from ${from} to ${to}`
        : `to ${change.factor} times its value`;
      return `${change.factor < 1 ? "lower" : "raise"} ${change.parameter} of ${someOf(change.devices.map(({ name }) => name))} ${values}`;
    }
    case "battery":
      return `add a grid-forming battery of ${amount(change.mva, change.mva % 1 ? 2 : 0)} MVA at bus ${change.bus}`;
    case "shedding":
      return `shed ${listed(change.actions.map(({ name, units }) => `${counted(units, "unit")} of ${name}`))} (${amount(change.lostMw)} MW)`;
  }
}

function elsewhereText({ otherCases }: Remedy): string {
  if (!otherCases?.cases) return "";
  const { cases, unstable, worsened } = otherCases;
  const text = unstable > 0 ? `${unstable} of ${cases} grow` : `${cases} of ${cases} stable`;
  return worsened > 0 ? `${text}; it makes ${worsened} worse` : text;
}

function rowOf(remedy: Remedy): Row {
  const { after, outcome, otherCases, recoversFromTrip } = remedy;
  const text = changeText(remedy).replace(/^./, (letter) => letter.toUpperCase());
  const mode = after ? [sigmaText(after.sigma), amount(after.fDqHz, 1)] : ["", ""];
  return {
    cells: [
      text,
      `${OUTCOMES[outcome]}${recoversFromTrip === false ? ", but fails the trip" : ""}`,
      elsewhereText(remedy),
      ...mode,
    ],
    tone:
      TONES[outcome] ??
      (recoversFromTrip === false || otherCases?.unstable || otherCases?.worsened ? "warning" : undefined),
  };
}

function tripText(remedies: readonly Remedy[]): string {
  if (remedies[0].recoversFromTrip !== false) return "";
  const next = remedies.find(({ recoversFromTrip }) => recoversFromTrip);
  const when = next?.kind === "shedding" || next?.kind === "bypass" ? " before the trip" : "";
  const other = next
    ? `The first with which it does is to ${changeText(next)}${when}.`
    : "No remedy was found with which it does.";
  return ` With it the system does not recover from the simulated trip. ${other}`;
}

function answerOf({ linesOut }: Scenario, { growing, remedies }: Remedies): string {
  const [best] = remedies;
  if (growing.length === 0) return `No mode grows with ${outageName(linesOut)}, so no remedy was sought.`;
  const modes = growing.length > 1 ? `${growing.length} modes grow, the fastest` : "a mode grows";
  const problem = `With ${outageName(linesOut)}, ${modes} with ${describeMode(growing[0])}.`;
  const left = best?.after ? `, which leaves σ = ${sigmaText(best.after.sigma)} /s` : "";
  if (!best || best.outcome === "unstable") {
    return `${problem} No single remedy that was tried stops all growth.${best ? ` The nearest is to ${changeText(best)}${left}.` : ""}`;
  }
  const poorly = best.outcome === "stable" ? ": stable, but poorly damped" : "";
  const { unstable = 0, worsened = 0, cases = 0 } = best.otherCases ?? {};
  const elsewhere =
    unstable + worsened > 0
      ? ` It fails in ${Math.max(unstable, worsened)} of ${counted(Math.max(cases, worsened), "other case")}.`
      : "";
  return `${problem} The first remedy is to ${changeText(best)}${left}${poorly}.${elsewhere}${tripText(remedies)}`;
}

/** What each gain that a remedy changes is. */
function gainKey(system: System, remedies: readonly Remedy[]): Part[] {
  const devices = new Map(devicesOf(system).map((it) => [it.name, it]));
  const meanings = remedies.flatMap((it) =>
    it.kind === "gain" ? `${it.parameter}: ${devices.get(it.devices[0].name)?.describe(it.parameter)}` : [],
  );
  return meanings.length > 0 ? [{ kind: "list", items: [...new Set(meanings)] }] : [];
}

export function remediesReport(
  system: System,
  scenario: Scenario,
  found: Remedies,
  warnings: readonly string[],
): Report {
  const { growing, remedies } = found;
  const titles = ["Remedy", "Outcome", "Other cases", "σ after (1/s)", "In dq (Hz)"];
  const modeTitles = MODE_COLUMNS.map(({ title }) => title);
  const modes = tableOf("The modes that grow without a remedy.", modeTitles, 0, growing, IN_SUMMARY, (it) => ({
    cells: modeCells(it),
  }));
  return {
    title: system.name,
    subject: SUBJECT,
    answer: answerOf(scenario, found),
    summary: [
      scenarioText(scenario),
      ...tableOf("Remedies, best first.", titles, 3, remedies, IN_SUMMARY, rowOf),
      ...gainKey(system, remedies.slice(0, IN_SUMMARY)),
      ...illustrativeText(system),
      ...notices(warnings),
    ],
    sections: () => [
      ...(growing.length > 0
        ? [{ title: "How remedies are ranked", parts: [{ kind: "list", items: METHOD } as const, ...modes] }]
        : []),
      modelSection(system),
    ],
  };
}
