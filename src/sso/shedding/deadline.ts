import { argMax, minimum } from "../../numerics/vectors.js";
import { DAMPED_SIGMA, grows, type Mode } from "../modes/mode.js";
import type { ModeShape } from "../modes/mode-shape.js";
import type { OperatingPoint } from "../operating-point.js";
import { Emergency } from "./emergency.js";
import { FRAMES, FRAMES_PER_SECOND } from "./measurement.js";
import { nearestMode, type Order, sigmaOf } from "./orders.js";
import { excitation, fittedAmplitude, sheddingSteps, tripSteps, unitSwing, voltageNorm } from "./swing.js";

// A growing mode starts at the amplitude that the trip gives it, or that the PMUs show, and grows as e^(σt) until some
// unit's current swings by `limitPu`. Shedding is a step too, and the units that stay online carry more of the swing.

/** Times are in seconds from the trip. */
export interface Deadline {
  /** The study's delay, after which the order takes effect. */
  readonly delayS: number;
  /** The swing of a unit's current at which protection operates, in p.u. */
  readonly limitPu: number;
  /** When protection is expected to operate without an order, in the worst state. Null when no mode grows but for its margin. */
  readonly protectionS: number | null;
  /** The longest delay with which this order is safe, with all margins. It is 0 when none is. */
  readonly latestS: number;
  readonly inTime: boolean;
}

export interface Timing {
  readonly delayS: number;
  readonly measured?: MeasuredSwing;
}

/** What the PMUs show of a mode. */
export interface MeasuredSwing {
  readonly mode: Mode;
  readonly sigma: number;
  /** The r.m.s. swing of each measured voltage at the last frame, in p.u. */
  readonly voltages: readonly (readonly [node: number, swing: number])[];
  /** True once an order has been carried out: the amplitude that the trip gave no longer holds. */
  readonly isFollowUp: boolean;
}

/** The other modes and the switching transient add to the swing, so this multiple of it must stay within the limit. */
const SAFETY = 1.35;
/** Later times are reported as this, in s. */
const HORIZON_S = 60;

/** The largest amplitude at which `order` can act without protection operating, before it or after. */
function safeAmplitude(event: Emergency, order: Order, mode: Mode, shape: ModeShape, swing: number): number {
  const { solver, point } = event;
  const limit = solver.system.shedding.limitPu / SAFETY;
  const after = order.some(Boolean) ? event.after(order) : undefined;
  const moved =
    after && (solver.estimate(after, after.units, [mode])?.[0] ?? nearestMode(event.modes(order) ?? [], mode));
  if (!after || !moved) return limit / swing;
  const next = solver.shape(after, moved);
  // The capacitors' voltages do not jump when units are shed. Without any, the buses' voltages stand in for them.
  const stores =
    shape.capacitors.length > 0 ? shape.capacitors.map((_, c) => solver.circuit.size + c) : solver.deviceNodes;
  const carried = voltageNorm(shape, stores) / voltageNorm(next, stores);
  const step = excitation(next, sheddingSteps(solver, point, event.online(order)));
  return Math.min(limit / swing, (limit / unitSwing(solver, after, next) - step) / carried);
}

function timesOf(
  event: Emergency,
  order: Order,
  { delayS, measured }: Timing,
): [protectionS: number, latestS: number][] {
  const { solver, point, nothing } = event;
  const { limitPu } = solver.system.shedding;
  const before =
    point.topology.out.size > 0 && !measured?.isFollowUp && solver.solve({ ...point.scenario, linesOut: [] });
  const steps = typeof before === "object" ? tripSteps(solver, before, point.topology.out) : undefined;
  const modes = event.modes(nothing) ?? [];
  return modes.flatMap((mode) => {
    const bound = nearestMode(event.bounds(nothing) ?? [], mode) ?? mode;
    const seen = measured && nearestMode(modes, measured.mode) === mode ? measured : undefined;
    if (!grows(bound) || !(steps || seen)) return [];
    const shape = solver.shape(point, mode);
    const swing = unitSwing(solver, point, shape);
    const safe = safeAmplitude(event, order, mode, shape, swing);
    const starts = [
      ...(steps ? [{ atS: 0, amplitude: excitation(shape, steps) }] : []),
      ...(seen
        ? [
            {
              atS: Math.min(delayS, FRAMES / FRAMES_PER_SECOND),
              amplitude: fittedAmplitude(shape, seen.voltages),
            },
          ]
        : []),
    ];
    const sigma = Math.max(mode.sigma, seen?.sigma ?? -Infinity);
    // Without a measured voltage that the mode moves, the PMUs give no amplitude.
    return starts
      .filter(({ amplitude }) => !Number.isNaN(amplitude))
      .map(({ atS, amplitude }): [number, number] => [
        sigma > 0 ? atS + Math.log(limitPu / swing / amplitude) / sigma : Infinity,
        safe > 0 ? atS + Math.log(safe / amplitude) / bound.sigma : 0,
      ]);
  });
}

/** Null when nothing gives the oscillation's size: no line is out, and the PMUs show none. */
export function deadlineOf(event: Emergency, order: Order, timing: Timing): Deadline | null {
  const times = event.states.map((state) => timesOf(state, order, timing));
  if (times.flat().length === 0) return null;
  const [{ delayS }, { limitPu }] = [timing, event.solver.system.shedding];
  const earliest = (values: number[]): number =>
    Math.max(0, minimum([HORIZON_S, ...values.filter((it) => !Number.isNaN(it))]));
  const protectionS = earliest(times.flat().map(([at]) => at));
  const latestS = earliest(times.flat().map(([, at]) => at));
  return {
    delayS,
    limitPu,
    protectionS: protectionS < HORIZON_S ? protectionS : null,
    latestS,
    inTime: latestS > 0 && delayS <= latestS,
  };
}

/** Series capacitors whose bypass damps every mode with no shedding, and the σ that it leaves. */
export interface Bypass {
  readonly lines: readonly string[];
  readonly sigmaAfter: number | null;
}

const MAX_BYPASSED = 3;

/** Bypasses the capacitor that swings most in the worst mode, and so on, until the margins are met. */
export function bypassOf({ solver, point, nothing, caution }: Emergency): Bypass | null {
  const lines: string[] = [];
  for (let at: OperatingPoint | string = point; typeof at === "object"; ) {
    const event: Emergency = new Emergency(solver, at, Infinity, {
      marginOf: caution.marginOf,
      followed: at === point ? caution.followed : [],
    });
    const modes = event.modes(nothing) ?? [];
    if (event.sigma(nothing) <= DAMPED_SIGMA)
      return lines.length > 0 ? { lines, sigmaAfter: modes.length > 0 ? sigmaOf(modes) : null } : null;
    const shape = solver.shape(at, nearestMode(modes, event.bounds(nothing)?.[0] ?? modes[0]) ?? modes[0]);
    if (shape.capacitors.length === 0 || lines.length === MAX_BYPASSED) break;
    const c = argMax(shape.capacitors.map((_, k) => voltageNorm(shape, [solver.circuit.size + k])));
    const { id } = solver.system.network.branches[shape.capacitors[c]];
    lines.push(id);
    at = solver.solve({ ...at.scenario, compensation: { ...at.scenario.compensation, [id]: 0 } });
  }
  return null;
}
