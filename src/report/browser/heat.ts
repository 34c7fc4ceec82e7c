import { type EChartsCoreOption, format } from "echarts/core";
import type { HeatMap } from "../chart.js";
import { palette, shortNumber } from "./palette.js";

export function heatOption({ columns, rows, values, scale }: HeatMap): EChartsCoreOption {
  const axis = {
    type: "category",
    axisLabel: { color: palette.muted, hideOverlap: true, lineHeight: 15 },
    axisTick: { show: false },
    axisLine: { show: false },
  };
  return {
    grid: { left: 12, right: 20, top: 8, bottom: 68 },
    xAxis: { ...axis, data: columns },
    yAxis: { ...axis, data: rows, inverse: true },
    tooltip: {
      confine: true,
      formatter: ({ value: [column, row, value] }: { value: number[] }): string =>
        format.encodeHTML(`${columns[column]} ${rows[row]}: ${shortNumber(value)}`),
    },
    visualMap: {
      min: scale.min,
      max: scale.max,
      orient: "horizontal",
      left: "center",
      bottom: 0,
      itemHeight: 220,
      itemWidth: 12,
      text: [shortNumber(scale.max), `${scale.title}   ${shortNumber(scale.min)}`],
      textStyle: { color: palette.muted },
      inRange: { color: scale.diverging ? palette.diverging : palette.heat },
    },
    series: [
      {
        type: "heatmap",
        progressive: 0,
        data: values.flatMap((cells, column) =>
          cells.flatMap((cell, row) => (cell === null ? [] : [[column, row, cell]])),
        ),
      },
    ],
  };
}
