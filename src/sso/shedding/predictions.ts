import type { Mode } from "../modes/mode.js";
import type { Emergency } from "./emergency.js";
import { type Bound, keyOf, mergedModes, nearestMode, type Order } from "./orders.js";
import { ReturnDifference } from "./return-difference.js";
import { participationIn } from "./sensitivity.js";

/** Predictions follow this many of the least damped modes, and any other whose σ is above `NEARLY_SIGMA`, in 1/s. */
const FOLLOWED = 3;
const NEARLY_SIGMA = -2;

/** The least, usual and largest margin after an order, as multiples of the mode's margin before it. */
const OF_PRESENT = [0.35, 0.75, 1.3] as const;
/** The same as multiples of its margin after another order that came near a cure, within this many Hz. */
const OF_SIMILAR = [0.8, 1, 1.2] as const;
const SIMILAR_HZ = 1;

interface Prediction {
  readonly modes: readonly Mode[];
  /** Each mode's own margin, where it has been needed. */
  readonly margins: (number | undefined)[];
}

/**
 * What orders would do to one state, from tracking its critical modes at the voltages before the order. Predictions
 * only rank orders and rule them out. They never confirm one.
 */
export class Predictions {
  /** The modes that are tracked. In a large grid most are well damped, and only the full check looks at those. */
  readonly tracked: readonly Mode[];
  /** Where only series resonances are tracked. Control and torsional modes lie too close to poles to be interpolated. */
  readonly interpolation: ReturnDifference | undefined;
  private readonly present: readonly Bound[];
  private readonly known = new Map<string, Prediction>();
  private readonly participations = new Map<Bound, readonly number[]>();
  /** The modes whose margins have been computed. */
  private readonly similar: Bound[] = [];

  constructor(private readonly event: Emergency) {
    const { solver, point, nothing, caution } = event;
    const critical = (event.modes(nothing) ?? []).filter(({ sigma }, k) => k < FOLLOWED || sigma > NEARLY_SIGMA);
    this.tracked = mergedModes(critical, caution.followed ?? []);
    this.present = event.bounds(nothing) ?? [];
    const { machines, gridHz } = solver.system;
    const isSmooth = !machines.models && this.tracked.every(({ fDqHz }) => fDqHz > gridHz / 6);
    this.interpolation = isSmooth ? new ReturnDifference(solver, point, this.tracked) : undefined;
  }

  /** Each device's participation in one of the modes before any order. */
  participation(bound: Bound): readonly number[] {
    const { solver, point } = this.event;
    const mode = { ...bound, sigma: bound.sigma - bound.margin };
    const parts = this.participations.get(bound) ?? participationIn(solver, point, solver.shape(point, mode));
    this.participations.set(bound, parts);
    return parts;
  }

  private predict(order: Order): Prediction | undefined {
    const key = keyOf(order);
    const known = this.known.get(key);
    if (known) return known;
    const { event } = this;
    const { solver, point } = event;
    const units = event.online(order);
    const modes = this.interpolation?.modes(units) ?? solver.estimate(point, units, this.tracked);
    if (modes && !solver.system.machines.models) this.known.set(key, { modes, margins: [] });
    else {
      // Machines' modes count only while they may grow, which takes their margins. A lost mode takes the full check.
      const bounds = modes ? event.outcome(point, modes, units).bounds : event.bounds(order);
      const moved = bounds?.map((it) => ({ ...it, sigma: it.sigma - it.margin }));
      if (moved) this.known.set(key, { modes: moved, margins: bounds?.map(({ margin }) => margin) ?? [] });
    }
    return this.known.get(key);
  }

  /** The least (0), usual (1) or largest (2) margin that a mode can be expected to have. */
  private expectedMargin(mode: Mode, which: 0 | 1 | 2): number {
    if (!this.event.caution.marginOf) return 0;
    const similar = nearestMode(this.similar, mode);
    return similar && Math.abs(similar.fDqHz - mode.fDqHz) < SIMILAR_HZ
      ? OF_SIMILAR[which] * similar.margin
      : OF_PRESENT[which] * (nearestMode(this.present, mode)?.margin ?? 0);
  }

  /** The tracked modes after an order, without margins. Without a power flow there may be none. */
  modes(order: Order): readonly Mode[] | undefined {
    return this.predict(order)?.modes;
  }

  /** Their σ, each with its usual margin added. */
  sigmas(order: Order): number[] | undefined {
    const prediction = this.predict(order);
    return prediction?.modes.map((mode, m) => mode.sigma + (prediction.margins[m] ?? this.expectedMargin(mode, 1)));
  }

  /** The highest of `sigmas`. */
  sigma(order: Order): number {
    return Math.max(...(this.sigmas(order) ?? [Infinity]));
  }

  /**
   * Whether every mode with its margin is at `limit` or below. A margin takes far longer to find than the mode, so it
   * is computed only where it decides. With `isRough` it never is, and the least margin stands for it.
   */
  isBelow(order: Order, limit: number, isRough = false): boolean {
    const prediction = this.predict(order);
    if (!prediction) return false;
    const { modes, margins } = prediction;
    if (modes.some((mode, m) => mode.sigma + (margins[m] ?? this.expectedMargin(mode, 0)) > limit)) return false;
    const { event } = this;
    const { marginOf } = event.caution;
    if (isRough || !marginOf) return true;
    return modes.every((mode, m) => {
      if (margins[m] !== undefined || mode.sigma + this.expectedMargin(mode, 2) <= limit) return true;
      const allowance = marginOf(event.point, mode, event.online(order));
      margins[m] = allowance.margin;
      this.similar.unshift({ ...mode, ...allowance });
      return mode.sigma + allowance.margin <= limit;
    });
  }
}
