import { SparseLu } from "../numerics/sparse-lu.js";
import { clamp, sum } from "../numerics/vectors.js";
import type { Equations } from "./equations.js";
import { type Generator, isInService, type Shunt, type TapChanger, type VoltageBand } from "./model.js";
import { bandDeviation, tapControl } from "./regulation.js";
import { PQ, SLACK, type VoltageSource } from "./roles.js";
import type { Solver } from "./solver.js";
import { withTap } from "./taps.js";

/** A setting that an outer loop adjusts between power flows. */
export interface ContinuousControl {
  /** An estimate of the change in p.u. that meets its target, within its range; 0 when it has nothing to do. */
  correction(): number;
  /** Changes the setting, as far as its range allows. Returns the change that it made. */
  change(by: number): number;
}

const TOLERANCE = 1e-6;
const MAX_ITERATIONS = 100;
/** The terminal voltages, in p.u., within which a generator regulates a remote bus. */
const TERMINAL_VM = [0.7, 1.3] as const;

const dot = (a: readonly number[], b: readonly number[]): number => sum(a.map((value, i) => value * b[i]));

/**
 * Drives all corrections c to zero together by Broyden's second method, and tells whether it converged. The step is H c,
 * with H = I at first. A step s that lowers c by y adds (s − H y) yᵀ / yᵀy to H.
 */
export function solveControls(controls: readonly ContinuousControl[], solve: () => boolean): boolean {
  let updates: (readonly [left: number[], right: number[]])[] = [];
  const timesH = (vector: readonly number[]): number[] =>
    updates.reduce(
      (result, [left, right]) => {
        const scale = dot(right, vector);
        return result.map((value, i) => value + scale * left[i]);
      },
      [...vector],
    );
  let corrections = controls.map((control) => control.correction());
  for (let iteration = 0; corrections.some((it) => Math.abs(it) > TOLERANCE); iteration++) {
    if (iteration === MAX_ITERATIONS) return false;
    // A control that reaches its band or its limit makes the updates so far invalid.
    if (!(dot(timesH(corrections), corrections) > 0)) updates = [];
    const step = timesH(corrections).map((by, i) => (corrections[i] === 0 ? 0 : controls[i].change(by)));
    if (!solve()) return false;
    const next = controls.map((control) => control.correction());
    const fall = corrections.map((value, i) => value - next[i]);
    const [predicted, size] = [timesH(fall), dot(fall, fall)];
    if (size > 1e-4 * dot(step, step)) updates.push([step.map((value, i) => (value - predicted[i]) / size), fall]);
    corrections = next;
  }
  return true;
}

/** One control for each remotely regulated bus. It shifts the set points of all its generators by the same amount. */
export function remoteRegulators(solver: Solver): ContinuousControl[] {
  const { equations, circuit, sources } = solver;
  const byTarget = new Map<number, { vm: number; nodes: Set<number> }>();
  for (const { generator, node } of sources) {
    if (!generator.remote) continue;
    const target = circuit.node(generator.remote.bus);
    byTarget.set(target, {
      vm: generator.remote.vm,
      nodes: (byTarget.get(target)?.nodes ?? new Set<number>()).add(node),
    });
  }
  return [...byTarget].map(([target, { vm, nodes }]) => {
    const active = (): number[] => {
      const { island } = solver.roles;
      const isFree = equations.kind[target] === PQ;
      return [...nodes].filter((node) => isFree && equations.kind[node] !== PQ && island[node] === island[target]);
    };
    const feasible = (by: number): number =>
      active().reduce(
        (shift, node) => clamp(solver.roles.vm[node] + shift, ...TERMINAL_VM) - solver.roles.vm[node],
        by,
      );
    return {
      correction: () => (active().length > 0 ? feasible(vm - equations.vm(target)) : 0),
      change(by: number): number {
        const shift = feasible(by);
        for (const node of active()) solver.roles.vm[node] += shift;
        return shift;
      },
    };
  });
}

function continuousTap(equations: Equations, k: number, initial: TapChanger, holds: VoltageBand): ContinuousControl {
  const { circuit } = equations;
  const { deviation, raising } = tapControl(equations, k, initial, holds);
  const perPosition = raising * Math.abs(initial.step);
  const position = (): number => circuit.branches[k].tapChanger?.position ?? initial.position;
  const feasible = (by: number): number =>
    (clamp(position() + by / perPosition, initial.minPosition, initial.maxPosition) - position()) * perPosition;
  return {
    correction: () => (circuit.joins[k] && perPosition && deviation() ? feasible(deviation()) : 0),
    change(by: number): number {
      const made = feasible(by);
      circuit.replaceBranch(k, withTap(circuit.branches[k], position() + made / perPosition));
      return made;
    },
  };
}

/** ∂ln|V| at node `at` by ∂Q at node `from`, in p.u., from the Jacobian at the present solution. */
function voltageSensitivity(equations: Equations, from: number, at: number): number {
  const lu = new SparseLu(equations.circuit.pattern);
  equations.evaluate();
  equations.jacobian(lu.values);
  lu.factorise();
  const x = new Float64Array(equations.voltage.length);
  x[2 * from + 1] = 1;
  lu.solve(x);
  return x[2 * at + 1];
}

/** Its setting is the susceptance times the voltage sensitivity, so that a correction is in p.u. of voltage. */
function continuousShunt(
  equations: Equations,
  k: number,
  { holds, levelsMvar }: NonNullable<Shunt["switched"]>,
): ContinuousControl {
  const { circuit } = equations;
  const [own, node] = [circuit.node(circuit.shunts[k].bus), circuit.node(holds.bus)];
  let perMvar = 0;
  const feasible = (by: number): number => {
    const { bMvar } = circuit.shunts[k];
    return (clamp(bMvar + by / perMvar, levelsMvar[0], levelsMvar[levelsMvar.length - 1]) - bMvar) * perMvar;
  };
  return {
    correction(): number {
      const deviation = bandDeviation(equations, node, holds);
      if (deviation === 0 || equations.kind[own] !== PQ || !isInService(circuit.shunts[k])) return 0;
      perMvar ||= voltageSensitivity(equations, own, node) / circuit.network.baseMva;
      return perMvar ? feasible(deviation) : 0;
    },
    change(by: number): number {
      const made = feasible(by);
      circuit.replaceShunt(k, { ...circuit.shunts[k], bMvar: circuit.shunts[k].bMvar + made / perMvar });
      return made;
    },
  };
}

/** The tap changers and shunts that regulate without steps. */
export function continuousRegulators(equations: Equations): ContinuousControl[] {
  const { branches, shunts } = equations.circuit;
  return [
    ...branches.flatMap(({ tapChanger: tap }, k) =>
      tap?.holds && tap.continuous ? [continuousTap(equations, k, tap, tap.holds)] : [],
    ),
    ...shunts.flatMap(({ switched }, k) => (switched?.continuous ? [continuousShunt(equations, k, switched)] : [])),
  ];
}

/** Shares each island's imbalance among its generators, in proportion to their `slackWeight`. */
export class DistributedSlack {
  readonly participants: readonly VoltageSource[];
  private readonly shares = new Map<Generator, number>();

  constructor(private readonly solver: Solver) {
    this.participants = solver.sources.filter(({ generator }) => generator.slackWeight);
  }

  /** What a generator gives beyond its schedule. */
  shareMw(generator: Generator): number {
    return this.shares.get(generator) ?? 0;
  }

  /** To be called when the scheduled powers are written anew. */
  reset(): void {
    if (this.shares.size > 0) this.shares.clear();
  }

  /** One control for each island with participants. */
  controls(): ContinuousControl[] {
    const { equations, circuit, roles, sources } = this.solver;
    return [...new Set(this.participants.map(({ node }) => roles.island[node]))].map((island) => {
      const members = this.participants.filter(({ node }) => roles.island[node] === island);
      const total = sum(members.map(({ generator }) => generator.slackWeight ?? 0));
      const slacks = [...new Set(sources.map(({ node }) => node))].filter(
        (node) => roles.kind[node] === SLACK && roles.island[node] === island,
      );
      return {
        correction: () => sum(slacks.map((node) => equations.unscheduled(node, 0))),
        change: (by) => {
          for (const { generator, node } of members) {
            const share = (by * (generator.slackWeight ?? 0)) / total;
            equations.scheduled[2 * node] += share;
            this.shares.set(generator, this.shareMw(generator) + share * circuit.network.baseMva);
          }
          return by;
        },
      };
    });
  }
}
