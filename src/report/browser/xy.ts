import type { EChartsCoreOption } from "echarts/core";
import type { Axis, Trace, XyChart } from "../chart.js";
import { colourOf, palette, shortNumber } from "./palette.js";

type Option = Record<string, unknown>;

function valueAxis(axis: Axis): Option {
  return {
    type: axis.log ? "log" : "value",
    name: axis.title,
    min: axis.min,
    max: axis.max,
    scale: true,
    nameTextStyle: { color: palette.muted },
    axisLabel: { color: palette.muted, formatter: shortNumber, hideOverlap: true },
    splitLine: { lineStyle: { color: palette.rule } },
  };
}

/** Up to this many bars each keep their label. */
const MAX_LABELLED_BARS = 40;

/** A turned label is cut off at this length, in pixels. */
const LONGEST_LABEL = 110;

/**
 * Labels for every bar, turned where they would collide, with the height that turning adds. A numbered axis may skip some.
 */
function barLabels({ x, traces }: XyChart, width: number): { labels?: Option; addedHeight: number } {
  const hasNamedBars = typeof x.values[0] === "string" && traces.some(({ style }) => style === "bar");
  if (!hasNamedBars || x.values.length > MAX_LABELLED_BARS) return { addedHeight: 0 };
  const room = (width - 90) / x.values.length;
  const letters = Math.max(...x.values.flatMap((label) => String(label).split("\n")).map((line) => line.length));
  const every = { interval: 0, hideOverlap: false };
  if (7 * letters < room) return { labels: every, addedHeight: 0 };
  const formatter = (label: string): string => label.replaceAll("\n", " ");
  const [rotate, fontSize] = [room < 22 ? 90 : 45, Math.min(11, room)];
  const length = Math.min(LONGEST_LABEL, 0.6 * fontSize * Math.max(...x.values.map((label) => String(label).length)));
  return {
    labels: { ...every, formatter, rotate, fontSize, width: LONGEST_LABEL, overflow: "truncate" },
    addedHeight: Math.max(0, length * Math.sin((rotate * Math.PI) / 180) - fontSize),
  };
}

function horizontalAxis(chart: XyChart, width: number): Option {
  const { x } = chart;
  const axis = { ...valueAxis(x), nameLocation: "middle", nameGap: 28, splitLine: { show: false } };
  const axisLabel = { color: palette.muted, hideOverlap: true };
  const axisLine = { onZero: false, lineStyle: { color: palette.muted } };
  const { labels, addedHeight } = barLabels(chart, width);
  if (typeof x.values[0] === "string")
    return {
      ...axis,
      nameGap: addedHeight + (x.values.some((label) => String(label).includes("\n")) ? 36 : 28),
      axisLine,
      axisLabel: { ...axisLabel, rotate: 0, ...labels },
      type: "category",
      data: x.values,
    };
  return x.time ? { ...axis, axisLine, axisLabel, type: "time" } : { ...axis, axisLine };
}

function seriesOf(chart: XyChart, trace: Trace, index: number): Option[] {
  const positions = trace.x ?? chart.x.values;
  const points = (y: readonly (number | null)[]): unknown[] =>
    y.map((value, i) => {
      const x = positions[i];
      return typeof x === "string" ? value : [chart.x.time ? x * 60_000 : x, value];
    });
  const color = colourOf(trace.colour ?? index);
  const common = { name: trace.name, color, stack: trace.stack, data: points(trace.y) };
  if (trace.style === "bar") return [{ ...common, type: "bar", barMaxWidth: 44, barCategoryGap: "18%" }];
  if (trace.style === "points") return [{ ...common, type: "scatter", symbolSize: trace.y.length > 60 ? 4 : 9 }];
  const line = {
    ...common,
    type: "line",
    showSymbol: trace.y.length <= 16,
    symbol: "circle",
    symbolSize: 7,
    // A time is the start of its interval, and a category is the middle of its band.
    step: trace.style === "step" && (chart.x.time ? "end" : "middle"),
    areaStyle: trace.style === "area" ? { opacity: 0.55 } : undefined,
    lineStyle: { width: trace.y.length > 300 ? 1.4 : 2, type: trace.style === "dashed" ? "dashed" : "solid" },
  };
  if (!trace.band) return [line];
  const { low, high } = trace.band;
  const edge = {
    ...line,
    stack: `band ${index}`,
    stackStrategy: "all",
    showSymbol: false,
    silent: true,
    lineStyle: { width: 0 },
    tooltip: { show: false },
  };
  const width = high.map((value, i) => value - low[i]);
  return [line, { ...edge, data: points(low) }, { ...edge, data: points(width), areaStyle: { opacity: 0.18 } }];
}

function limitLines({ limits = [], traces }: XyChart): Option {
  // Modes gather at the right of their chart, where a label would hide one.
  const side = traces.every(({ style }) => style === "points") ? "insideStart" : "insideEnd";
  return {
    type: "line",
    markLine: {
      silent: true,
      symbol: "none",
      lineStyle: { color: palette.limit, type: "dashed", width: 1.2 },
      label: {
        color: palette.limit,
        textBorderColor: palette.paper,
        textBorderWidth: 3,
        position: `${side}Top`,
        formatter: ({ name }: { name: string }): string => name,
      },
      // Of several lines, the lowest has its label below it, so that two close ones can both be read.
      data: limits.map(({ name, y }) => {
        const isLowest = limits.length > 1 && limits.every((other) => other.y >= y);
        return { name, yAxis: y, ...(isLowest && { label: { position: `${side}Bottom` } }) };
      }),
    },
  };
}

/** The height that the legend takes beyond its first row. The chart library wraps it, but makes no room for it. */
function legendOverflow({ traces }: XyChart, width: number): number {
  let [rows, used] = [1, 0];
  for (const { name } of traces) {
    const item = 40 + 6.5 * name.length;
    if (used > 0 && used + item > width) [rows, used] = [rows + 1, 0];
    used += item;
  }
  return 20 * Math.min(4, rows - 1);
}

export function xyOption(chart: XyChart, width: number): EChartsCoreOption {
  const hasBars = chart.traces.some(({ style }) => style === "bar");
  const isLong = chart.traces.some(({ y }) => y.length > 100);
  // The axis leaves room for the limit lines, which ECharts does not count as data.
  const withLimits = (chart.limits ?? []).map(({ y }) => ({
    type: "scatter",
    symbolSize: 0,
    silent: true,
    tooltip: { show: false },
    data: [
      typeof chart.x.values[0] === "string" ? y * 1.03 : [chart.x.values[0] * (chart.x.time ? 60_000 : 1), y * 1.03],
    ],
  }));
  const bottom = 76 + legendOverflow(chart, width) + barLabels(chart, width).addedHeight;
  return {
    useUTC: true,
    grid: { left: 12, right: 20, top: 34, bottom },
    legend: { show: chart.traces.length > 1, bottom: 0, data: chart.traces.map(({ name }) => name), itemHeight: 10 },
    tooltip: { trigger: "axis", confine: true, valueFormatter: shortNumber },
    dataZoom: isLong
      ? [{ type: "inside", zoomOnMouseWheel: "shift", moveOnMouseWheel: false, filterMode: "none" }]
      : [],
    xAxis: horizontalAxis(chart, width),
    yAxis: { ...valueAxis(chart.y), scale: !hasBars, nameTextStyle: { color: palette.muted, align: "left" } },
    series: [...chart.traces.flatMap((trace, i) => seriesOf(chart, trace, i)), limitLines(chart), ...withLimits],
  };
}
