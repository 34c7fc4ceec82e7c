import { amount, counted } from "../../core/text.js";
import { busIndex } from "../../network/bus-index.js";
import type { Network } from "../../network/model.js";
import { someIds } from "../../network/not-assessed.js";
import type { SeriesFlowResult } from "../../network/series.js";
import { voltageLimits, voltageViolation } from "../../network/violations.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import type { Trace } from "../chart.js";
import type { Part, Report, Section } from "../document.js";
import { notices, tableOf } from "../document.js";
import { BRIEF_ROWS, diagram, pu, sentence, share, verdictOf, violationTable } from "./flow-parts.js";
import { withReadableIds } from "./readable-ids.js";

const MAX_POINTS = 1000;

function overSteps({ steps, byStep, maxLoading }: SeriesFlowResult): Part[] {
  const stride = Math.ceil(steps / MAX_POINTS);
  const starts = Array.from({ length: Math.ceil(steps / stride) }, (_, i) => i * stride);
  const trace = (name: string, values: Float64Array, extreme: typeof maximum, scale = 1): Trace => ({
    name,
    style: "line",
    y: starts.map((start) => {
      const solved = values.subarray(start, start + stride).filter(Number.isFinite);
      return solved.length > 0 ? Number((scale * extreme(solved)).toPrecision(5)) : null;
    }),
  });
  const chart = (
    caption: string,
    title: string,
    traces: Trace[],
    limits: { name: string; y: number }[] = [],
  ): Part => ({
    kind: "chart",
    caption: `${caption}${stride > 1 ? ` Each point is the extreme of ${stride} steps.` : ""}`,
    chart: { type: "xy", x: { title: "Step", values: starts, max: steps - 1 }, y: { title }, traces, limits },
  });
  const voltages = [trace("Lowest", byStep.minVm, minimum), trace("Highest", byStep.maxVm, maximum)];
  const loading = [trace("Highest loading", byStep.maxLoading, maximum, 100)];
  return [
    chart("The lowest and highest voltage in the network.", "Voltage, p.u.", voltages),
    ...(maxLoading === null
      ? []
      : [chart("The most loaded branch.", "Loading, %", loading, [{ name: "Rating", y: 100 }])]),
    chart("Losses in all branches.", "Loss, MW", [trace("Loss", byStep.lossMw, maximum)]),
  ];
}

/** The report on a series of states. */
export function seriesReport(network: Network, result: SeriesFlowResult, warnings: readonly string[]): Report {
  const { steps, failedSteps } = result;
  const buses = result.buses
    .map((range) => {
      const bus = network.buses[busIndex(network, range.id)];
      const [min, max] = voltageLimits(bus);
      const worstVm = range.minVm - min < max - range.maxVm ? range.minVm : range.maxVm;
      const margin = Math.min(range.minVm - min, max - range.maxVm);
      return { ...range, worstVm, margin, isBeyond: voltageViolation(bus, worstVm) !== undefined };
    })
    .sort((a, b) => a.margin - b.margin);
  const branches = result.branches.toSorted((a, b) => b.maxLoading - a.maxLoading);
  const verdict = verdictOf(network, result);
  const failures = `No solution was found for ${amount(failedSteps.length)} of ${counted(steps, "step")}, counted from 0: ${someIds(failedSteps)}. The figures leave them out.${failedSteps.length < steps ? ` In the others, ${verdict}` : ""}`;
  const sections = (): Section[] => {
    const vm = new Map([
      ...result.unsupplied.map((id) => [id, 0] as const),
      ...buses.map(({ id, worstVm }) => [id, worstVm] as const),
    ]);
    const loading = new Map(branches.map(({ id, maxLoading }) => [id, maxLoading]));
    const caption = "Each bus at the voltage nearest its limit, and each branch at its highest loading.";
    return [
      {
        title: "The network",
        parts: [diagram(network, caption, { vm: vm.get.bind(vm), loading: loading.get.bind(loading) })],
      },
      { title: "Step by step", parts: overSteps(result) },
    ];
  };
  return withReadableIds(network, {
    title: network.name,
    subject: "Power flow over time",
    answer: sentence(result.converged ? `Over ${counted(steps, "step")}, ${verdict}` : failures),
    summary: [
      ...notices(warnings),
      {
        kind: "figures",
        figures: [
          { label: "Lowest voltage", value: `${pu(result.minVm)} p.u.` },
          { label: "Highest voltage", value: `${pu(result.maxVm)} p.u.` },
          { label: "Highest loading", value: share(result.maxLoading), note: branches[0]?.id ?? "no ratings" },
          { label: "Losses", value: `${amount(result.lossMwh, 2)} MWh`, note: "an hour a step" },
        ],
      },
      ...violationTable(result.violations, BRIEF_ROWS),
      ...tableOf("Buses nearest their limits", ["Bus", "Lowest p.u.", "Highest p.u."], 1, buses, BRIEF_ROWS, (it) => ({
        cells: [String(it.id), pu(it.minVm), pu(it.maxVm)],
        tone: it.isBeyond ? "bad" : undefined,
      })),
      ...tableOf(
        "Branches, most loaded first",
        ["Branch", "Highest loading", "Steps overloaded"],
        1,
        branches,
        BRIEF_ROWS,
        (it) => ({
          cells: [it.id, share(it.maxLoading), amount(it.overloadedSteps)],
          tone: it.overloadedSteps > 0 ? "bad" : undefined,
        }),
      ),
    ],
    sections,
  });
}
