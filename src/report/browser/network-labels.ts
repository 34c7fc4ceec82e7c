import { type EChartsType, graphic } from "echarts/core";
import type { NetworkDiagram } from "../chart.js";
import { type Diagram, diagrams } from "./locate.js";
import { MAX_LABELS, placeOf } from "./network.js";
import { FONT, palette } from "./palette.js";

const LINE_PIXELS = 11;
const LETTER_PIXELS = 6;

/** Labels the buses in view, as far as the labels do not overlap, and lets tables show a place. */
export function labelNetwork(
  holder: HTMLElement,
  view: EChartsType,
  chart: NetworkDiagram,
): { draw(): void; dispose(): void } {
  const { nodes, links } = chart;
  const layer = new graphic.Group({ silent: true });
  view.getZr().add(layer);
  const { ink, paper } = palette;
  const marked = new Set(chart.markers.flatMap((marker) => marker.nodes));
  let chosen: readonly number[] = [];
  const rank = (i: number): number => (chosen.includes(i) ? 2 : Number(marked.has(i) || !!nodes[i].beyondLimit));

  const draw = (): void => {
    layer.removeAll();
    const [width, height] = [view.getWidth(), view.getHeight()];
    const inView = nodes.flatMap((node, i) => {
      const place = placeOf(node);
      const [x, y] = view.convertToPixel({ seriesIndex: 0 }, [place.x, place.y]);
      return node.label && x >= 0 && x <= width && y >= 0 && y <= height ? [{ i, x, y, label: node.label }] : [];
    });
    const wanted = inView.length <= MAX_LABELS ? inView : inView.filter(({ i }) => chosen.includes(i));
    const taken: { x: number; y: number; right: number }[] = [];
    for (const { i, x, y, label } of wanted.sort((a, b) => rank(b.i) - rank(a.i))) {
      const isChosen = chosen.includes(i);
      const ring = { fill: "none", stroke: ink, lineWidth: 2.5 };
      if (isChosen) layer.add(new graphic.Circle({ z: 9, shape: { cx: x, cy: y, r: 12 }, style: ring }));
      const left = x + (isChosen || marked.has(i) ? 17 : 10);
      const box = { x: left, y, right: left + LETTER_PIXELS * label.length + 2 };
      if (taken.some((it) => Math.abs(it.y - y) < LINE_PIXELS && it.x < box.right && box.x < it.right)) continue;
      taken.push(box);
      const style = { text: label, font: `${isChosen ? "bold " : ""}10px ${FONT}`, fill: ink, stroke: paper };
      layer.add(new graphic.Text({ z: 10, x: left, y, style: { ...style, lineWidth: 2, verticalAlign: "middle" } }));
    }
  };

  const diagram: Diagram = {
    holder,
    buses: new Map(nodes.flatMap(({ label }, i) => (label ? [[label, [i]]] : []))),
    branches: new Map(links.flatMap(({ id, from, to }) => (id ? [[id, [from, to]]] : []))),
    show(shown: readonly number[]): void {
      chosen = shown;
      const places = shown.map((i) => placeOf(nodes[i]));
      const [first, last = first] = places;
      // Zoom until about sixty buses are in view, but keep both ends of a long branch in it.
      const zoom = Math.min(Math.sqrt(nodes.length / 60), 300 / Math.hypot(first.x - last.x, first.y - last.y));
      const center = [(first.x + last.x) / 2, (first.y + last.y) / 2];
      if (nodes.length > MAX_LABELS) view.setOption({ series: { zoom: Math.max(1, zoom), center } });
      draw();
    },
  };
  diagrams.add(diagram);
  view.on("graphroam", draw);
  draw();
  return { draw, dispose: () => diagrams.delete(diagram) };
}
