import { busIndex } from "../../network/bus-index.js";
import { isInService } from "../../network/model.js";
import { FlowNetwork } from "../../numerics/max-flow.js";
import { GROUND } from "../circuit.js";
import type { SteadyState } from "../operating-point.js";

// A device is radial to a capacitor when its only path to the grid runs through that capacitor. With the shortest
// paths to the capacitor and from it kept, the fewest outages that do this are a minimum cut (Menger's theorem).
// The grid is taken once as every machine and once as the slack bus alone, which lets machines stay beside the device.

export interface RadialCut {
  readonly device: number;
  readonly capacitor: number;
  readonly lines: readonly number[];
  /** Whether it is the smallest for its capacitor. The others leave more buses with the device. */
  readonly isMinimum: boolean;
}

/** Cuts are sought for this many of the capacitors nearest to each device. */
const NEAREST = 16;
/** Stands for a branch that cannot be opened. */
const UNCUT = 1000;
/** The most cuts that are tried for one device and capacitor. */
const MOST_TRIED = 16;

type Target = Readonly<Record<"node" | "capacitor" | "near" | "far", number>> & { readonly sinks: readonly number[] };
type Step = { readonly line: number; readonly node: number };

export class RadialSearch {
  private readonly steps: Step[][];
  private readonly slacks: ReadonlySet<number>;
  private readonly machines: readonly number[];

  /** `lines` are the branches in service, and `outages` those of them that may be opened. */
  constructor(
    private readonly steady: SteadyState,
    private readonly lines: readonly number[],
    private readonly outages: ReadonlySet<number>,
  ) {
    const { circuit, system } = steady;
    this.steps = Array.from({ length: circuit.size }, () => []);
    for (const line of lines) {
      const { from, to } = circuit.elements[line];
      this.steps[from].push({ line, node: to });
      this.steps[to].push({ line, node: from });
    }
    const slacks = system.network.generators.filter((it) => isInService(it) && it.control === "slack");
    this.slacks = new Set(slacks.map(({ bus }) => circuit.nodeOf[busIndex(system.network, bus)]));
    const machines = system.network.generators.filter((it, k) => isInService(it) && system.machines.ratingsMva[k] > 0);
    this.machines = machines
      .map(({ bus }) => circuit.nodeOf[busIndex(system.network, bus)])
      .filter((it) => it !== GROUND);
  }

  /** Breadth-first search: each node that is reached, nearest first, with the one before it. */
  private reach(starts: readonly number[], allows: (step: Step, from: number) => boolean): Map<number, number> {
    const before = new Map(starts.map((node) => [node, GROUND]));
    for (const from of before.keys()) {
      for (const step of this.steps[from])
        if (!before.has(step.node) && allows(step, from)) before.set(step.node, from);
    }
    return before;
  }

  private path(start: number, isEnd: (node: number) => boolean, avoided: readonly number[]): number[] | undefined {
    const closed = new Set(avoided);
    if (closed.has(start)) return undefined;
    const before = this.reach([start], ({ node }) => !closed.has(node));
    const path = [...before.keys()].filter(isEnd).slice(0, 1);
    for (const node of path) if (node !== start) path.push(before.get(node) as number);
    return path.length > 0 ? path : undefined;
  }

  /**
   * The fewest lines whose outage leaves `node` connected only through `capacitor`, which it enters at `near`, and the
   * nodes that stay with it. Those of `kept` must.
   */
  private cut(
    { node, capacitor, near, far, sinks }: Target,
    kept: readonly number[],
  ): { lines: number[]; side: ReadonlyMap<number, number> } | undefined {
    const { elements, size } = this.steady.circuit;
    // A machine behind a step-up transformer cannot be cut off its bus, so a path that passes no such bus is preferred.
    const hosts = [...this.reach(sinks, ({ line }) => !this.outages.has(line)).keys()];
    const toNear = (avoided: readonly number[]): number[] | undefined =>
      this.path(node, (it) => it === near, [far, ...this.slacks, ...avoided]);
    const path = toNear(hosts.filter((it) => it !== node && it !== near)) ?? toNear([]);
    const inner = path && [...path, ...kept];
    const outer = inner && this.path(far, (it) => this.slacks.has(it), inner);
    if (!inner || !outer) return undefined;
    const flows = new FlowNetwork(size + 2);
    for (const it of inner) flows.addEdge(size, it, UNCUT);
    const beyond = this.reach(outer, (step) => !inner.includes(step.node));
    for (const it of [...outer, ...sinks.filter((sink) => beyond.has(sink))]) flows.addEdge(it, size + 1, UNCUT);
    const capacity = (line: number): number => (line === capacitor ? 0 : this.outages.has(line) ? 1 : UNCUT);
    const edges = new Map(
      this.lines.map((line) => {
        const { from, to } = elements[line];
        return [line, [flows.addEdge(from, to, capacity(line)), flows.addEdge(to, from, capacity(line))]];
      }),
    );
    if (flows.maximise(size, size + 1) >= UNCUT) return undefined;
    const side = this.reach(inner, ({ line }, from) => {
      const [forward, back] = (edges.get(line) as number[]).map((edge) => flows.flow(edge));
      return (from === elements[line].from ? forward - back : back - forward) < capacity(line) - 0.5;
    });
    const isCut = (k: number): boolean => k !== capacitor && side.has(elements[k].from) !== side.has(elements[k].to);
    return { lines: this.lines.filter(isCut), side };
  }

  /** The minimum cut, and then further cuts of up to `depth` lines: each keeps one line of an earlier cut in service. */
  private cutsTo(target: Target, depth: number): number[][] {
    const found = new Map<string, number[]>();
    const queue: number[][] = [[]];
    for (const kept of queue) {
      const cut = this.cut(target, kept);
      if (!cut || found.has(cut.lines.join()) || (kept.length > 0 && cut.lines.length > depth)) continue;
      found.set(cut.lines.join(), cut.lines);
      if (depth === 1 || cut.lines.length > depth) continue;
      for (const line of cut.lines.slice(0, Math.max(0, MOST_TRIED - queue.length))) {
        const { from, to } = this.steady.circuit.elements[line];
        queue.push([...cut.side.keys(), cut.side.has(from) ? to : from]);
      }
    }
    return [...found.values()];
  }

  /** The cuts that leave `device` radial to one of `capacitors`, smallest first. */
  cutsOf(device: number, capacitors: readonly number[], depth: number): RadialCut[] {
    const { circuit, deviceNodes } = this.steady;
    const node = deviceNodes[device];
    const order = new Map([...this.reach([node], () => true).keys()].map((it, k) => [it, k]));
    const distance = (k: number): number => order.get(circuit.elements[k].from) ?? Infinity;
    const nearest = capacitors.filter((k) => distance(k) < Infinity).sort((a, b) => distance(a) - distance(b));
    const cuts = nearest.slice(0, NEAREST).flatMap((capacitor) => {
      const { from, to } = circuit.elements[capacitor];
      const targets = [this.machines, []].flatMap((sinks) => [
        { node, capacitor, near: from, far: to, sinks },
        { node, capacitor, near: to, far: from, sinks },
      ]);
      return targets.flatMap((target) =>
        this.cutsTo(target, depth).map((lines, k) => ({ device, capacitor, lines, isMinimum: k === 0 })),
      );
    });
    return cuts.sort((a, b) => a.lines.length - b.lines.length);
  }
}
