import { amount, percent } from "../core/text.js";
import { loadingLimit, type RatingKind } from "../network/branch-flows.js";
import { busIndex } from "../network/bus-index.js";
import { type BusId, isInService, type Network } from "../network/model.js";
import { voltageViolation } from "../network/violations.js";
import { maximum, minimum } from "../numerics/vectors.js";
import type { Colour, NetworkDiagram } from "./chart.js";
import { layOut } from "./network-layout.js";
import { type Shade, shadesOf } from "./network-shades.js";

/** CGMES ids, which say nothing to a reader. */
const UUID = /[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-/i;

/** An element's id and its name, but only the name where the id is a UUID. */
function captionsOf({ id, name }: { readonly id: BusId; readonly name?: string }): string[] {
  return [...new Set([(UUID.test(String(id)) && name) || String(id), ...(name ? [name] : [])])];
}

/** What a diagram shows on a network. All of it is optional. */
export interface DiagramState {
  /** A bus's voltage in p.u.; 0 without supply. */
  vm?(bus: BusId): number | undefined;
  loading?(branch: string): number | null | undefined;
  /** The rating that `loading` refers to; the normal one by default. */
  readonly rating?: RatingKind;
  /** The ids of the branches that an outage opens. */
  readonly tripped?: readonly string[];
  /** Colours the buses by another quantity than their voltage. */
  readonly shade?: Shade;
  /** Each kind of marker gets its own entry in the legend. */
  readonly markers?: readonly { readonly name: string; readonly colour: Colour; readonly buses: readonly BusId[] }[];
}

/** A diagram of a network, with buses coloured by voltage and branches by loading. */
export function networkDiagram(network: Network, state: DiagramState = {}): NetworkDiagram {
  const points = layOut(network);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [minimum(xs), maximum(ys)];
  const span = Math.max(maximum(xs) - left, top - minimum(ys)) || 1;
  const place = (offset: number): number => Math.round((offset / span) * 10_000);
  const ends = (it: { from: BusId; to: BusId }): { from: number; to: number } => ({
    from: busIndex(network, it.from),
    to: busIndex(network, it.to),
  });
  const shades = state.shade && shadesOf(network, state.shade);
  return {
    type: "network",
    shades: shades?.names,
    nodes: network.buses.map((bus, i) => {
      const vm = bus.internal ? undefined : state.vm?.(bus.id);
      const voltage = vm === undefined ? undefined : vm > 0 ? `${amount(vm, 4)} p.u.` : "no supply";
      return {
        label: bus.internal ? "" : captionsOf(bus)[0],
        note: [`Bus ${captionsOf(bus).join(" · ")}`, bus.kv && `${bus.kv} kV`, voltage, shades?.notes[i]]
          .filter(Boolean)
          .join(" · "),
        x: place(xs[i] - left),
        y: place(top - ys[i]),
        vm: vm && Number(vm.toFixed(4)),
        shade: shades?.indices[i],
        beyondLimit: Boolean(vm && voltageViolation(bus, vm)) || undefined,
      };
    }),
    links: [
      ...network.branches.map((branch) => {
        const loading = state.loading?.(branch.id) ?? undefined;
        const open = !isInService(branch) || branch.openAt !== undefined;
        const condition = open ? "open" : loading !== undefined && percent(loading);
        const note = [...captionsOf(branch), branch.kind, condition].filter(Boolean).join(" · ");
        return {
          id: branch.id,
          ...ends(branch),
          note,
          loading: loading && Number(loading.toFixed(4)),
          overloaded: (loading ?? 0) > loadingLimit(branch, state.rating) || undefined,
          open: open || undefined,
          tripped: state.tripped?.includes(branch.id) || undefined,
        };
      }),
      ...network.switches.map((it) => ({ ...ends(it), note: `${it.id} · switch`, open: !it.closed || undefined })),
    ],
    markers: (state.markers ?? [])
      .filter(({ buses }) => buses.length > 0)
      .map(({ name, colour, buses }) => ({ name, colour, nodes: buses.map((bus) => busIndex(network, bus)) })),
  };
}
