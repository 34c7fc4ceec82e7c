import { BarChart, GraphChart, HeatmapChart, LineChart, ScatterChart } from "echarts/charts";
import {
  DataZoomInsideComponent,
  GridComponent,
  LegendPlainComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from "echarts/components";
import { type EChartsCoreOption, type EChartsType, init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import type { Chart } from "../chart.js";
import { heatOption } from "./heat.js";
import { aspectOf, networkOption } from "./network.js";
import { labelNetwork } from "./network-labels.js";
import { FONT, palette } from "./palette.js";
import { xyOption } from "./xy.js";

use([
  GraphChart,
  BarChart,
  HeatmapChart,
  LineChart,
  ScatterChart,
  DataZoomInsideComponent,
  GridComponent,
  LegendPlainComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  SVGRenderer,
]);

function optionOf(chart: Chart, width: number): EChartsCoreOption {
  switch (chart.type) {
    case "xy":
      return xyOption(chart, width);
    case "network":
      return networkOption(chart);
    case "heat":
      return heatOption(chart);
  }
}

/** Draws a chart in `holder`, in the palette's present colours, and keeps it fitted until it is disposed of. */
export function drawChart(holder: HTMLElement, chart: Chart): { view: EChartsType; dispose(): void } {
  const textStyle = { color: palette.ink };
  const theme = {
    legend: { textStyle, inactiveColor: palette.faint },
    tooltip: { textStyle, backgroundColor: palette.paper, borderColor: palette.rule },
  };
  if (chart.type === "network") holder.style.setProperty("--aspect", String(aspectOf(chart)));
  const view = init(holder, theme, { renderer: "svg" });
  const layOut = (): void => {
    view.setOption({
      animation: false,
      textStyle: { fontFamily: FONT, ...textStyle },
      ...optionOf(chart, view.getWidth()),
    });
    // With a view box, the print style can scale the drawing to the paper without running any script.
    holder.querySelector("svg")?.setAttribute("viewBox", `0 0 ${view.getWidth()} ${view.getHeight()}`);
  };
  layOut();
  const labels = chart.type === "network" ? labelNetwork(holder, view, chart) : undefined;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (matchMedia("print").matches || !contentRect.width || Math.abs(contentRect.width - view.getWidth()) < 1) return;
    view.resize();
    layOut();
    labels?.draw();
  });
  observer.observe(holder);
  return {
    view,
    dispose(): void {
      observer.disconnect();
      labels?.dispose();
      view.dispose();
    },
  };
}
