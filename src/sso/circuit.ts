import { busIndex } from "../network/bus-index.js";
import { groups } from "../network/circuit.js";
import { type Admittance, isInService } from "../network/model.js";
import { perUnit } from "../network/two-port.js";
import { type Complex, complex, polar } from "../numerics/complex.js";
import type { System } from "./system.js";

// The network away from its nominal frequency, in p.u. With q the Laplace variable of the phases over ω₀, a node has the
// admittance g + q·b to ground, and an element carries (fromWeight·v_from − toWeight·v_to)/(r + q·x + xc/q).
// Modes, scans and simulation all use this one description.

export const GROUND = -1;

/** The network's branches in their order, then machines, loads and reactors, which end at `GROUND`. */
export interface Element {
  readonly from: number;
  readonly to: number;
  /** One over the turns ratio at each end. */
  readonly fromWeight: Complex;
  readonly toWeight: number;
}

/** What changes between operating points: `r`, `x` and `xc` by element, `g` and `b` by node. An `x` of 0 is absent. */
export type CircuitValues = Readonly<Record<"r" | "x" | "xc" | "g" | "b", number[]>>;

/** The branches of one scenario: which are out, and each capacitor's share of its line's reactance. */
export interface Topology {
  readonly out: ReadonlySet<number>;
  readonly compensation: ReadonlyMap<number, number>;
}

/** Stands in for no reactance at all, or the negative one of a star winding: every current must be a state. */
const LEAST_REACTANCE = 1e-6;
const LEAST_SUSCEPTANCE = 1e-12;
/** Resistance over reactance in the inductive part of a load, and in a shunt reactor. */
const LOAD_LOSS = 0.05;
const REACTOR_LOSS = 0.002;

type Shunt = { readonly node: number; readonly g: number; readonly b: number };

export class DynamicCircuit {
  readonly size: number;
  /** The node of each bus. Closed switches make one node of two buses, and a bus without supply is at `GROUND`. */
  readonly nodeOf: readonly number[];
  /** One bus of each node. */
  readonly busOf: readonly number[];
  readonly elements: Element[] = [];
  /** The admittance to ground within each branch, at its from end and the nominal frequency. */
  readonly fromShunts: Complex[] = [];
  /** By branch, the negative reactance of a star winding, which the dynamics leave out and a steady current needs. */
  readonly omittedX: number[] = [];
  private readonly fixed: CircuitValues = { r: [], x: [], xc: [], g: [], b: [] };
  /** The shunts that come and go with each branch; last, those that stay. */
  private readonly shunts: Shunt[][] = [];
  private readonly loadAt = new Map<number, number>();
  private readonly reactorAt = new Map<number, number>();
  /** The branches that join two nodes when all lines are in. */
  readonly links: [element: number, ends: [number, number]][];
  private readonly islands: number;

  constructor({ network, machines, straySusceptance }: System) {
    const at = (id: number | string): number => busIndex(network, id);
    const isLive = (id: number | string): boolean => isInService(network.buses[at(id)]);
    const endsOf = (links: readonly { from: number | string; to: number | string }[]): [number, number][] =>
      links.filter(({ from, to }) => isLive(from) && isLive(to)).map(({ from, to }) => [at(from), at(to)]);
    const couplers = endsOf(network.switches.filter(({ closed }) => closed));
    const lines = endsOf(network.branches.filter((branch) => isInService(branch) && !branch.openAt));
    const merged = groups(network.buses.length, couplers).of;
    const island = groups(network.buses.length, [...couplers, ...lines]).of;
    const sources = network.generators.filter(
      (it) => isInService(it) && it.control !== "power" && !it.gridFollowing && isLive(it.bus),
    );
    const supplied = new Set(sources.map(({ bus }) => island[at(bus)]));
    const nodes = new Map<number, number>();
    const busOf: number[] = [];
    this.nodeOf = network.buses.map((_, i) => {
      if (supplied.has(island[i]) && !nodes.has(merged[i])) nodes.set(merged[i], busOf.push(i) - 1);
      return nodes.get(merged[i]) ?? GROUND;
    });
    [this.size, this.busOf, this.islands] = [nodes.size, busOf, supplied.size];

    const node = (id: number | string): number => this.nodeOf[at(id)];
    const shunt = (id: number | string, { gMw = 0, bMvar = 0 }: Partial<Admittance> = {}): Shunt => ({
      node: node(id),
      g: gMw / network.baseMva,
      b: bMvar / network.baseMva,
    });
    const present = (shunts: Shunt[]): Shunt[] => shunts.filter((it) => it.node !== GROUND && (it.g || it.b));
    for (const branch of network.branches) {
      const { r, x, xc, g, b, ratio, toRatio, shiftRad } = perUnit(network, branch);
      const [from, to] = [node(branch.from), node(branch.to)];
      const joins = isInService(branch) && !branch.openAt && from !== GROUND && to !== GROUND;
      // Case files write a series capacitor as a line of negative reactance.
      const capacitor = xc + (branch.kind === "transformer" ? 0 : Math.max(0, -x));
      const element = { from, to, fromWeight: polar(1 / ratio, -shiftRad), toWeight: 1 / toRatio };
      this.add(element, r, joins ? Math.max(x, LEAST_REACTANCE) : 0, joins ? capacitor : 0);
      this.omittedX.push(branch.kind === "transformer" && x < 0 ? x - LEAST_REACTANCE : 0);
      // A branch that is open at one end has all its charging at the other.
      const share = (end: "from" | "to"): number => (branch.openAt ? Number(branch.openAt !== end) : 0.5);
      const shunts = [
        { node: from, g: (share("from") * g) / ratio ** 2, b: (share("from") * b) / ratio ** 2 },
        { node: to, g: (share("to") * g) / toRatio ** 2, b: (share("to") * b) / toRatio ** 2 },
        shunt(branch.from, branch.fromShunt),
        shunt(branch.to, branch.toShunt),
      ];
      this.fromShunts.push(complex(shunts[0].g + shunts[2].g, shunts[0].b + shunts[2].b));
      this.shunts.push(joins || (isInService(branch) && branch.openAt) ? present(shunts) : []);
    }
    this.links = this.elements.flatMap(({ from, to }, k) => (this.fixed.x[k] ? [[k, [from, to]]] : []));
    this.shunts.push(
      present([
        ...network.shunts.filter(isInService).map((it) => shunt(it.bus, it)),
        ...busOf.map((_, n) => ({ node: n, g: 0, b: straySusceptance })),
      ]),
    );

    const grounded = (from: number, r = 0, x = 0): number =>
      this.add({ from, to: GROUND, fromWeight: complex(1), toWeight: 0 }, r, x, 0);
    const modelled = new Set(machines.models?.map(({ generator }) => generator));
    for (const [k, generator] of network.generators.entries()) {
      const base = network.baseMva / machines.ratingsMva[k];
      if (base === Infinity || modelled.has(k) || !isInService(generator) || node(generator.bus) === GROUND) continue;
      const { r, x } = machines.impedances?.[k] ?? { r: machines.resistance, x: machines.reactance };
      grounded(node(generator.bus), r * base, x * base);
    }
    for (const n of new Set(network.loads.map(({ bus }) => node(bus))))
      if (n !== GROUND) this.loadAt.set(n, grounded(n));
    for (const { node: n, b } of this.shunts.flat())
      if (b < 0 && !this.reactorAt.has(n)) this.reactorAt.set(n, grounded(n));
  }

  private add(element: Element, r: number, x: number, xc: number): number {
    this.fixed.r.push(r);
    this.fixed.x.push(x);
    this.fixed.xc.push(xc);
    return this.elements.push(element) - 1;
  }

  /** Whether an element has a reactance of its own, as a branch that is only a series capacitor has not. */
  isInductive(k: number): boolean {
    return this.fixed.x[k] > LEAST_REACTANCE;
  }

  /** Whether the outage cuts some buses off from the rest. */
  splits({ out }: Topology): boolean {
    const links: [number, number][] = [];
    for (const link of this.links) if (!out.has(link[0])) links.push(link[1]);
    return groups(this.size, links).count > this.islands;
  }

  /** The values for a topology, with loads of the admittance `loadG` − j`loadB` at each node. */
  values({ out, compensation }: Topology, loadG: readonly number[], loadB: readonly number[]): CircuitValues {
    const [r, x, xc] = [this.fixed.r.slice(), this.fixed.x.slice(), this.fixed.xc.slice()];
    const [g, b, inductive] = [0, 1, 2].map(() => loadG.slice().fill(0));
    for (const k of out) x[k] = xc[k] = 0;
    for (const [k, share] of compensation) xc[k] = share * x[k];
    for (let k = 0; k < this.shunts.length; k++) {
      if (out.has(k)) continue;
      for (const shunt of this.shunts[k]) {
        g[shunt.node] += shunt.g;
        (shunt.b < 0 ? inductive : b)[shunt.node] += Math.abs(shunt.b);
      }
    }
    const setInductor = (k: number, susceptance: number, loss: number): void => {
      x[k] = susceptance > LEAST_SUSCEPTANCE ? 1 / ((1 + loss * loss) * susceptance) : 0;
      r[k] = loss * x[k];
    };
    for (const [n, k] of this.reactorAt) setInductor(k, inductive[n], REACTOR_LOSS);
    for (const [n, k] of this.loadAt) {
      setInductor(k, loadB[n], LOAD_LOSS);
      b[n] += Math.max(0, -loadB[n]);
      // Generation that is netted into a load is no negative resistance: it is left as a constant current.
      g[n] += Math.max(0, loadG[n] - LOAD_LOSS * Math.max(0, loadB[n]));
    }
    return { r, x, xc, g, b };
  }
}
