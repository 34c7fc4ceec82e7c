import { amount, counted, listed } from "../../core/text.js";
import { grows, type Mode } from "../../sso/modes/mode.js";
import type { Quantity } from "../../sso/probes.js";
import { remainingSwings } from "../../sso/settling.js";
import type { Simulation, SimulationPlan } from "../../sso/simulate.js";
import { type Scenario, type System, unitsOnline } from "../../sso/system.js";
import type { Part, Report, Row, Section } from "../document.js";
import { notices } from "../document.js";
import { MODE_COLUMNS, modeCells, modelSection, pace, SUBJECT, scenarioText, toneOf, waveTrace } from "./parts.js";

export interface SimulationView {
  readonly system: System;
  readonly scenario: Scenario;
  readonly plan: SimulationPlan;
  readonly simulation: Simulation;
  readonly predicted: Readonly<
    Record<"beforeTrip" | "afterTrip" | "afterShedding" | "afterBypass", readonly Mode[] | null>
  >;
  readonly warnings: readonly string[];
}

const CHARTS: readonly { quantity: Quantity; title: string; axis: string; caption: string }[] = [
  {
    quantity: "linePower",
    title: "Tie-line power",
    axis: "Power (MW)",
    caption: "Power entering each line. It swings at the dq frequency.",
  },
  {
    quantity: "current",
    title: "Current",
    axis: "Current (p.u.)",
    caption: "Phase a. The sub-synchronous current beats with the grid's own wave.",
  },
  {
    quantity: "magnitude",
    title: "Voltage",
    axis: "Voltage (p.u.)",
    caption: "Magnitude, at the bus where each line begins.",
  },
  {
    quantity: "farmPower",
    title: "Devices",
    axis: "Power (MW)",
    caption: "Power from the devices whose swing is largest.",
  },
  {
    quantity: "torque",
    title: "Shaft torque",
    axis: "Torque (p.u.)",
    caption: "Torque between neighbouring masses, counted from 0, in the sections whose swing is largest.",
  },
];
const MAX_TRACES = 3;

/** A chart for each quantity of a run, of the channels that swing most. */
function waveformSections({ recording: { times, channels }, labels }: Simulation): Section[] {
  const travel = (values: Float64Array): number =>
    values.reduce((sum, value, i) => sum + Math.abs(value - (values[i - 1] ?? value)), 0);
  return CHARTS.flatMap(({ quantity, title, axis, caption }) => {
    const traces = channels
      .map(({ values }, c) => ({ values, ...labels[c] }))
      .filter((it) => it.quantity === quantity && (it.phase ?? "a") === "a")
      .map((it, rank) => ({ ...it, rank, travel: travel(it.values) }))
      .sort((a, b) => b.travel - a.travel)
      .slice(0, MAX_TRACES)
      .sort((a, b) => a.rank - b.rank)
      .map(({ of, values }) => waveTrace(quantity === "magnitude" ? `Bus ${of}` : of, times, values));
    const x = { title: "Time (s)", values: [0], min: 0 };
    const chart: Part = { kind: "chart", caption, chart: { type: "xy", x, y: { title: axis }, traces } };
    return traces.length > 0 ? [{ title, parts: [chart] }] : [];
  });
}

function answerOf({ system, scenario, plan, simulation, predicted }: SimulationView): string {
  const { protection, bypassed, failedAtS } = simulation;
  const { eventS, shedding, durationS } = plan;
  if (failedAtS !== null) {
    return `No verdict: the integrator does not converge at ${amount(failedAtS, 3)} s, before any protection operates.`;
  }
  if (protection) {
    const afterMs = 1000 * (protection.atS - eventS);
    // The event falls on the nearest step, which may be just before `eventS`.
    const isBefore = afterMs < -0.5;
    const when = isBefore
      ? "before the event"
      : afterMs < 1
        ? "within 1 ms of the event"
        : `${amount(afterMs)} ms after the event`;
    const isSwitching = plan.linesOut.length > 0 && !isBefore && afterMs < 1000 / system.gridHz;
    const cause = isSwitching
      ? " That is the switching transient, which the simulation overstates by opening the lines at once. A higher limit shows what follows."
      : "";
    return `Protection would have operated at ${protection.farm}, ${when}.${cause}`;
  }
  const bypasses = bypassed.map(({ line, atS }) => `${line} at ${amount(atS, 3)} s`);
  const run = `runs for ${durationS} s ${bypassed.length > 0 ? `with a capacitor bypass on ${listed(bypasses)}` : "without protection operating"}`;
  const modes = bypassed.length > 0 ? predicted.afterBypass : shedding ? predicted.afterShedding : predicted.afterTrip;
  if (!modes) return `No verdict: the system ${run}, but then has no power flow.`;
  const [mode] = modes;
  if (mode && grows(mode)) return `Unstable: the system ${run}, but a mode then ${pace(mode.sigma)}.`;
  const lastS = Math.max(eventS, shedding?.atS ?? 0, ...bypassed.map(({ atS }) => atS));
  const units = shedding?.turbines ?? unitsOnline(scenario);
  const swings = remainingSwings(system, units, simulation, lastS, mode?.sigma ?? -Infinity);
  const swing = swings.find((it) => !it.decays);
  if (swing) {
    return (
      `Not settled: the system ${run}, but the power of ${swing.name} still swings over ${amount(swing.rangeMw)} MW, and does not ` +
      "decay as the modes do. If a longer run shows the same, it is a limit cycle."
    );
  }
  const left = swings[0]
    ? ` The power of ${swings[0].name} still swings over ${amount(swings[0].rangeMw)} MW; a longer run shows whether it settles.`
    : "";
  const lead = shedding?.turbines.every((count) => count === 0) ? "All turbines are shed, and the" : "The";
  return `${lead} system ${run}${mode ? `; its least damped mode then ${pace(mode.sigma)}` : ""}.${left}`;
}

export function simulationReport(view: SimulationView): Report {
  const { system, scenario, plan, simulation, predicted, warnings } = view;
  const { protection } = simulation;
  const { eventS, shedding, linesOut } = plan;
  const row = (fromS: number, what: string, modes: readonly Mode[] | null): Row => ({
    cells: [amount(fromS, 3), what, ...(modes?.[0] ? modeCells(modes[0]) : MODE_COLUMNS.map(() => ""))],
    tone: modes?.[0] && toneOf(modes[0].sigma),
  });
  const online = unitsOnline(scenario);
  const shed = [...system.farms, ...(system.plants ?? [])].flatMap(({ name }, f) => {
    const count = online[f] - (shedding?.turbines[f] ?? Infinity);
    return count > 0 ? [`${counted(count, f < system.farms.length ? "turbine" : "unit")} of ${name}`] : [];
  });
  const isLate = shedding && protection && protection.atS < shedding.atS;
  const rows = [
    row(0, "Steady state", predicted.beforeTrip),
    row(eventS, linesOut.length > 0 ? `Trip of ${listed(linesOut)}` : "A small push", predicted.afterTrip),
    ...(shedding
      ? [
          row(
            shedding.atS,
            `Shedding of ${shed.length > MAX_TRACES ? `units at ${shed.length} sites` : listed(shed)}${isLate ? " (too late)" : ""}`,
            predicted.afterShedding,
          ),
        ]
      : []),
    ...simulation.bypassed.map(({ atS, line }, k, all) =>
      row(atS, `Bypass of the capacitor on ${line}`, k === all.length - 1 ? predicted.afterBypass : null),
    ),
  ];
  return {
    title: system.name,
    subject: SUBJECT,
    answer: answerOf(view),
    summary: [
      scenarioText(scenario),
      {
        kind: "table",
        caption: "The run's stages, each with its least damped mode",
        columns: [{ title: "From (s)", numeric: true }, { title: "Event" }, ...MODE_COLUMNS],
        rows,
      },
      ...notices(warnings),
    ],
    sections: () => [...waveformSections(simulation), modelSection(system)],
  };
}
