import { type EChartsCoreOption, format } from "echarts/core";
import type { NetworkDiagram } from "../chart.js";
import { colourOf, palette } from "./palette.js";

type Node = NetworkDiagram["nodes"][number];
type Link = NetworkDiagram["links"][number];

/** One entry of the legend. An item takes the first that it fits. */
interface Style<T> {
  readonly name: string;
  readonly color: string;
  readonly scale?: number;
  fits(item: T): boolean;
}

const nodeLegend = (): Style<Node>[] => [
  { name: "No supply", color: palette.paper, fits: ({ vm }) => vm === 0 },
  {
    name: "Voltage beyond its limit",
    color: palette.limit,
    scale: 1.35,
    fits: ({ beyondLimit }) => beyondLimit === true,
  },
  { name: "Below 0.95 p.u.", color: "#6f5bc4", fits: ({ vm = 1 }) => vm < 0.95 },
  { name: "0.95 to 0.98", color: "#62b0de", fits: ({ vm = 1 }) => vm < 0.98 },
  { name: "0.98 to 1.02", color: "#d5dbe2", fits: ({ vm = 2 }) => vm <= 1.02 },
  { name: "1.02 to 1.05", color: "#f6d776", fits: ({ vm = 2 }) => vm <= 1.05 },
  { name: "Above 1.05 p.u.", color: "#e08a1e", fits: ({ vm }) => vm !== undefined },
];
/** Five steps of the viridis scale, from light to dark. */
const SHADES = ["#fde725", "#5ec962", "#21918c", "#3b528b", "#440154"];
const shadeLegend = (names: readonly string[]): Style<Node>[] =>
  names.map((name, k) => ({
    name,
    color: SHADES[Math.round((k * (SHADES.length - 1)) / Math.max(1, names.length - 1))],
    fits: ({ shade }) => shade === k,
  }));
const linkLegend = (): Style<Link>[] => [
  { name: "Tripped", color: palette.limit, scale: 1.8, fits: ({ tripped }) => tripped === true },
  { name: "Open", color: palette.faint, fits: ({ open }) => open === true },
  { name: "Series capacitor", color: colourOf(1), scale: 2, fits: ({ compensated }) => compensated === true },
  { name: "Overloaded", color: palette.limit, scale: 2.6, fits: ({ overloaded }) => overloaded === true },
  { name: "Over 80% loaded", color: "#e08a1e", scale: 2, fits: ({ loading = 0 }) => loading > 0.8 },
  { name: "50 to 80%", color: "#1f6fb2", scale: 1.5, fits: ({ loading = 0 }) => loading > 0.5 },
  { name: "Below 50%", color: "#7fc4ae", fits: ({ loading }) => loading !== undefined },
];
const MARKER_SYMBOLS = ["rect", "diamond", "triangle", "roundRect"];
/** With more buses than this in view none has a label, and a larger network can be zoomed. */
export const MAX_LABELS = 130;

/** Near the size of pixels: SVG keeps three decimals of a scale, and a small one would draw lines beside their buses. */
export const placeOf = ({ x, y }: Node): { x: number; y: number } => ({ x: x / 20, y: y / 20 });

/** The drawing's height over its width. One that can be zoomed counts as square. */
export function aspectOf({ nodes }: NetworkDiagram): number {
  if (nodes.length > MAX_LABELS) return 1;
  return Math.max(...nodes.map(({ y }) => y)) / Math.max(1, ...nodes.map(({ x }) => x));
}

export function networkOption({ nodes, links, markers, shades }: NetworkDiagram): EChartsCoreOption {
  const size = Math.max(3, Math.min(13, 110 / Math.sqrt(nodes.length)));
  const [ofNodes, ofLinks] = [shades ? shadeLegend(shades) : nodeLegend(), linkLegend()];
  const nodeStyles = nodes.map((node) => ofNodes.find((style) => style.fits(node)));
  const linkStyles = links.map((link) => ofLinks.find((style) => style.fits(link)));
  const outline = { borderColor: palette.muted, borderWidth: size / 14 };
  const ring = (k: number): object => ({
    color: "transparent",
    borderColor: colourOf(markers[k].colour),
    borderWidth: Math.max(size / 6, k === 0 ? 0 : 2),
  });
  const legend = [
    ...ofNodes
      .filter((it) => nodeStyles.includes(it))
      .map(({ name, color }) => ({
        name,
        icon: "circle",
        itemStyle: { color, ...outline },
      })),
    ...ofLinks
      .filter((it) => linkStyles.includes(it))
      .map(({ name, color }) => ({
        name,
        icon: "path://M0 0h24v4h-24z",
        itemStyle: { color },
      })),
    ...markers.map(({ name }, k) => ({ name, icon: MARKER_SYMBOLS[k % MARKER_SYMBOLS.length], itemStyle: ring(k) })),
  ];
  const buses = nodes.map(({ label, note }, i) => ({
    ...placeOf(nodes[i]),
    note,
    symbolSize: label ? size * (nodeStyles[i]?.scale ?? 1) : 2,
    itemStyle: { color: nodeStyles[i]?.color ?? palette.muted, ...outline },
  }));
  const rings = markers.flatMap(({ name, nodes: marked }, k) =>
    marked.map((i) => ({
      ...placeOf(nodes[i]),
      note: `${nodes[i].note} · ${name}`,
      symbol: MARKER_SYMBOLS[k % MARKER_SYMBOLS.length],
      symbolSize: k === 0 ? 1.7 * size : Math.max(2.4 * size, 18),
      itemStyle: ring(k),
    })),
  );
  // Parallel branches bow apart.
  const drawn = new Map<string, number>();
  const edges = links.map(({ from, to, note, open }, k) => {
    const [source, target] = [Math.min(from, to), Math.max(from, to)];
    const before = drawn.get(`${source} ${target}`) ?? 0;
    drawn.set(`${source} ${target}`, before + 1);
    const { color = "#9aa4b0", scale = 1 } = linkStyles[k] ?? {};
    const curveness = Math.ceil(before / 2) * (before % 2 ? 0.18 : -0.18);
    const width = Math.max(0.8, size / 7) * scale;
    return {
      source,
      target,
      note,
      lineStyle: { color, width, curveness, opacity: 1, type: open ? "dashed" : "solid" },
    };
  });
  return {
    legend: { bottom: 0, data: legend, selectedMode: false, itemHeight: 11, itemWidth: 18 },
    tooltip: {
      confine: true,
      formatter: ({ data }: { data: { note: string } }): string => format.encodeHTML(data.note),
    },
    series: {
      type: "graph",
      layout: "none",
      roam: nodes.length > MAX_LABELS,
      nodeScaleRatio: 0.2,
      preserveAspect: true,
      left: 50,
      right: 90,
      top: 24,
      bottom: 76,
      categories: legend,
      data: [...buses, ...rings],
      edges,
    },
  };
}
