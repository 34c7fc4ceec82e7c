import { amount } from "../../core/text.js";
import { DAMPED_SIGMA } from "../../sso/modes/mode.js";
import type { ModeSolver } from "../../sso/modes/solver.js";
import type { Decision } from "../../sso/shedding/decision.js";
import { Emergency } from "../../sso/shedding/emergency.js";
import type { Trace } from "../chart.js";
import type { Part, Report, Section, Table } from "../document.js";
import { notices } from "../document.js";
import { decisionAnswer, pathText } from "./decision-text.js";
import { MODE_COLUMNS, modeCells, modelSection, pace, SUBJECT, scenarioText, toneOf } from "./parts.js";
import { waveformParts } from "./waveforms.js";

const MAX_CURVES = 5;

function modesTable({ modesBefore, modesAfter, actions, status }: Decision): Table {
  const stages = [
    [status === "alarm" ? "In the model" : "Now", modesBefore] as const,
    ...(actions.length > 0 ? [["After shedding", modesAfter] as const] : []),
  ];
  return {
    kind: "table",
    columns: [{ title: "Modes" }, ...MODE_COLUMNS, { title: "Swing" }],
    rows: stages.flatMap(([stage, modes]) =>
      modes.map((mode) => ({ cells: [stage, ...modeCells(mode), pace(mode.sigma)], tone: toneOf(mode.sigma) })),
    ),
  };
}

function farmSections(solver: ModeSolver, { estimate, actions, status }: Decision): Section[] {
  const point = estimate && solver.solve(estimate);
  if (!estimate || typeof point !== "object" || !point) return [];
  const event = new Emergency(solver, point);
  const farms = solver.devices.slice(0, event.units.length);
  if (farms.length === 0) return [];
  const titles = ["Turbines online", "Wind (m/s)", "Power (MW)", "Turbines shed", "Lost (MW)"];
  const table: Table = {
    kind: "table",
    caption: `By state estimation, with an r.m.s. normalised residual of ${amount(estimate.normalisedResidual, 1)}`,
    columns: [{ title: "Farm" }, { title: "Bus" }, ...titles.map((title) => ({ title, numeric: true }))],
    rows: farms.map(({ name, bus, unitMva }, f) => {
      const action = actions.find(({ farm }) => farm === name);
      const wind = f < estimate.windMs.length ? amount(estimate.windMs[f], 2) : "";
      const state = [amount(event.units[f]), wind, amount(event.units[f] * unitMva * point.powers[f].re)];
      const shed = action ? [amount(action.turbines), amount(action.lostMw)] : ["", ""];
      return { cells: [name, String(bus), ...state, ...shed], tone: action && "warning" };
    }),
  };
  if (status === "stable" || status === "alarm") return [{ title: "Farms", parts: [table] }];

  const parts = Array.from({ length: event.steps + 1 }, (_, k) => k);
  const traces = farms
    .map(({ name, bus }, f) => {
      const sigmas = parts.map((k) => event.predictions.modes(event.nothing.with(f, k))?.[0]?.sigma);
      const trace: Trace = {
        name: `${name} (bus ${bus})`,
        style: "line",
        x: parts.map((k) => event.shed(f, k)),
        y: sigmas.map((sigma) => (sigma === undefined ? null : Number(sigma.toFixed(2)))),
      };
      return { trace, least: Math.min(...sigmas.map((sigma) => sigma ?? -Infinity)) };
    })
    .sort((a, b) => a.least - b.least)
    .slice(0, MAX_CURVES)
    .map(({ trace }) => trace);
  const chart: Part = {
    kind: "chart",
    caption: "The least damped mode when one farm alone is shed, for the farms that do most, at the present voltages.",
    chart: {
      type: "xy",
      x: { title: "Turbines shed", values: [0], min: 0 },
      y: { title: "σ (1/s)" },
      traces,
      limits: [{ name: "Cured", y: DAMPED_SIGMA }],
    },
  };
  return [
    { title: "Farms", parts: [table] },
    { title: "What each farm's shedding does", parts: [chart] },
  ];
}

export function decisionReport(solver: ModeSolver, decision: Decision): Report {
  const { estimate, modesBefore, warnings } = decision;
  return {
    title: solver.system.name,
    subject: SUBJECT,
    answer: decisionAnswer(decision),
    summary: [
      ...notices(warnings),
      ...(estimate ? [scenarioText(estimate)] : []),
      ...(modesBefore.length > 0 ? [modesTable(decision)] : []),
      ...pathText(decision),
    ],
    sections: () => [
      ...(estimate && decision.actions.length > 0 && decision.round === 1
        ? [{ title: "The event in time", parts: waveformParts(solver, estimate, decision) }]
        : []
      ).filter(({ parts }) => parts.length > 0),
      ...farmSections(solver, decision),
      modelSection(solver.system),
    ],
  };
}
