import { clamp } from "../numerics/vectors.js";
import { busIndex } from "./bus-index.js";
import type { Circuit } from "./circuit.js";
import type { Equations } from "./equations.js";
import { isInService, type TapChanger, type VoltageBand } from "./model.js";
import { PQ } from "./roles.js";

/** An on-load tap changer (OLTC) or a switched shunt that moves in discrete steps. */
interface Regulator {
  /** The controlled node, and the band of its own voltage. There is none with line-drop compensation. */
  readonly node: number;
  readonly band?: VoltageBand;
  /** How far the controlled voltage lies below its band (positive) or above it (negative), in p.u. */
  deviation(): number;
  /** Takes one step that raises (1) or lowers (−1) that voltage. False at the end of its range, or out of service. */
  move(direction: number): boolean;
}

/** See `Regulator.deviation`. Zero at a node whose voltage a generator holds, or that has no supply. */
export function bandDeviation(equations: Equations, node: number, band: VoltageBand, vm = equations.vm(node)): number {
  return equations.kind[node] === PQ ? clamp(vm, band.minVm, band.maxVm) - vm : 0;
}

/** Whether a controlled bus lies on the `from` side of branch `k`: by its voltage level, or else by the shorter path. */
function isOnFromSide(circuit: Circuit, k: number, { bus }: VoltageBand): boolean {
  const { network, branches, from, to, rowStart, column } = circuit;
  const [own, first, second] = [bus, branches[k].from, branches[k].to].map(
    (id) => network.buses[busIndex(network, id)],
  );
  if (own.kv && second.internal) return own.kv === first.kv;
  if (own.kv && (own.kv === first.kv) !== (own.kv === second.kv)) return own.kv === first.kv;
  const reached = new Set([circuit.node(bus)]);
  for (const i of reached) {
    if (i === from[k] || i === to[k]) return i === from[k];
    for (let p = rowStart[i]; p < rowStart[i + 1]; p++) reached.add(column[p]);
  }
  return false;
}

/** |V − Z I| at `node`, where I carries the power that branch `k` delivers at its `from` or `to` end. */
function compensatedVm(equations: Equations, k: number, atFrom: boolean, node: number, r: number, x: number): number {
  const { voltage: v, circuit } = equations;
  const [i, j] = [2 * circuit.from[k], 2 * circuit.to[k]];
  const y = circuit.twoPorts.subarray(8 * k + (atFrom ? 0 : 4));
  const re = y[0] * v[i] - y[1] * v[i + 1] + y[2] * v[j] - y[3] * v[j + 1];
  const im = y[0] * v[i + 1] + y[1] * v[i] + y[2] * v[j + 1] + y[3] * v[j];
  const end = atFrom ? i : j;
  const [p, q] = [-(v[end] * re + v[end + 1] * im), -(v[end + 1] * re - v[end] * im)];
  const vm = equations.vm(node);
  return Math.hypot(vm - (r * p + x * q) / vm, (x * p - r * q) / vm);
}

/** What the tap changer of branch `k` measures, and the sign of a change of position that raises that voltage. */
export function tapControl(
  equations: Equations,
  k: number,
  tap: TapChanger,
  holds: VoltageBand,
): { deviation(): number; raising: number } {
  const { circuit } = equations;
  const node = circuit.node(holds.bus);
  const atFrom = tap.controlledSide ? tap.controlledSide === "from" : isOnFromSide(circuit, k, holds);
  const { lineDrop: z } = tap;
  return {
    deviation: () => bandDeviation(equations, node, holds, z && compensatedVm(equations, k, atFrom, node, z.r, z.x)),
    // More turns on a winding raise the voltage on its own side and lower it on the other.
    raising: Math.sign(tap.step) * (tap.reciprocal ? -1 : 1) * (atFrom === (tap.side === "from") ? 1 : -1),
  };
}

function tapRegulator(equations: Equations, k: number, initial: TapChanger, holds: VoltageBand): Regulator {
  const { circuit } = equations;
  const { deviation, raising } = tapControl(equations, k, initial, holds);
  return {
    node: circuit.node(holds.bus),
    band: initial.lineDrop ? undefined : holds,
    deviation,
    move(direction: number): boolean {
      const tap = circuit.branches[k].tapChanger;
      if (!tap || !circuit.joins[k]) return false;
      const position = tap.position + direction * raising;
      const isBeyond = position > tap.position ? position > tap.maxPosition : position < tap.minPosition;
      if (isBeyond || position === tap.position) return false;
      circuit.setTap(k, position);
      return true;
    },
  };
}

function shuntRegulator(equations: Equations, k: number, holds: VoltageBand, levels: readonly number[]): Regulator {
  const { circuit } = equations;
  const node = circuit.node(holds.bus);
  return {
    node,
    band: holds,
    deviation: () => bandDeviation(equations, node, holds),
    move(direction: number): boolean {
      const shunt = circuit.shunts[k];
      const isNext = (level: number): boolean => direction * (level - shunt.bMvar) > 1e-9;
      const bMvar = direction > 0 ? levels.find(isNext) : levels.findLast(isNext);
      if (bMvar === undefined || !isInService(shunt)) return false;
      circuit.replaceShunt(k, { ...shunt, bMvar });
      return true;
    },
  };
}

function regulatorsOf(equations: Equations): Regulator[] {
  const { branches, shunts } = equations.circuit;
  return [
    ...branches.flatMap(({ tapChanger: tap }, k) =>
      tap?.holds && !tap.continuous ? [tapRegulator(equations, k, tap, tap.holds)] : [],
    ),
    ...shunts.flatMap(({ switched }, k) =>
      switched && !switched.continuous ? [shuntRegulator(equations, k, switched.holds, switched.levelsMvar)] : [],
    ),
  ];
}

/** A regulator that reverses more often than this in one solve is hunting: its band is narrower than its step. */
const MAX_REVERSALS = 2;

/** The tap changers and switched shunts of a network that move in discrete steps. */
export class Regulators {
  private readonly all: readonly Regulator[];
  /** By regulator: its node, and the squared voltages between which it is surely at rest. Most are, in most solves. */
  private readonly nodes: Int32Array;
  private readonly edges: Float64Array;
  /** By regulator, within one solve: the deviation before its last step, and how often it has reversed. */
  private readonly deviations: Float64Array;
  private readonly reversals: Int32Array;

  constructor(private readonly equations: Equations) {
    this.all = regulatorsOf(equations);
    this.nodes = Int32Array.from(this.all, ({ node }) => node);
    this.edges = Float64Array.from(
      this.all.flatMap(({ band }) => (band ? [band.minVm ** 2, band.maxVm ** 2] : [1, 0])),
    );
    this.deviations = new Float64Array(this.all.length);
    this.reversals = new Int32Array(this.all.length);
  }

  /**
   * Moves every regulator that is outside its band by one step and solves again, until none moves. One that hunts stops at
   * the position nearer its band. `solve` must take in the changed circuit. Returns false as soon as a solve fails.
   */
  regulate(solve: () => boolean): boolean {
    const { all, nodes, edges, deviations } = this;
    const v = this.equations.voltage;
    deviations.fill(0);
    this.reversals.fill(0);
    for (;;) {
      let moved = false;
      for (let r = 0; r < all.length; r++) {
        const square = v[2 * nodes[r]] * v[2 * nodes[r]] + v[2 * nodes[r] + 1] * v[2 * nodes[r] + 1];
        const deviation = square > edges[2 * r] && square < edges[2 * r + 1] ? 0 : all[r].deviation();
        if (deviation === 0) continue;
        const reverses = deviation * deviations[r] < 0;
        const reversals = this.reversals[r] + Number(reverses);
        const allowed = MAX_REVERSALS + Number(Math.abs(deviations[r]) < Math.abs(deviation));
        if ((reverses && reversals > allowed) || !all[r].move(Math.sign(deviation))) continue;
        deviations[r] = deviation;
        this.reversals[r] = reversals;
        moved = true;
      }
      if (!moved) return true;
      if (!solve()) return false;
    }
  }
}
