import { groupBy } from "../../core/group-by.js";
import { maximum, sum } from "../../numerics/vectors.js";
import { type Measure, type Operated, slotOf } from "../measures/kinds.js";
import type { NodalPrices } from "../measures/measure.js";
import { affects, type Dual } from "../operation/dispatch.js";
import { digest } from "./digest.js";
import { type Effect, favourable, LIFTED, type Limit, NONE, roomAt, SENSITIVITY_ERROR, slopeAt } from "./limit.js";

/** Weights on limits in some steps. They name the limits by key, so they outlast a linearisation. */
export interface Multipliers {
  /** True for the duals of a feasible dispatch, which bound its cost. Others prove that none is feasible. */
  readonly withCosts: boolean;
  /** A battery is credited with its full power in every step. */
  readonly isRough?: boolean;
  /** For the duals of a dispatch without batteries, which are rough: the measure that its plan has in each slot. */
  readonly chosen?: ReadonlyMap<string, string>;
  readonly terms: readonly {
    readonly key: string;
    readonly steps: readonly number[];
    readonly values: readonly number[];
  }[];
}

/** One limit's weights, the same times its slope by Mvar, and the places of its steps among all of the sum's. */
interface Term {
  readonly limit: Limit;
  readonly steps: readonly number[];
  readonly values: Float64Array;
  readonly sloped: Float64Array;
  readonly places: Int32Array;
}

export function multipliersOf(duals: readonly Dual[], withCosts: boolean): Multipliers {
  const terms = [...groupBy(duals, ({ limit }) => limit.key)].map(([key, some]) => ({
    key,
    steps: some.map(({ step }) => step),
    values: some.map(({ value }) => value),
  }));
  return { withCosts, terms };
}

/** Unit weights on one limit in `steps`. */
export function unitMultipliers({ key }: Limit, steps: readonly number[]): Multipliers {
  return { withCosts: false, terms: [{ key, steps, values: steps.map(() => 1) }] };
}

/** The run of steps with the largest sum of excess (Kadane's algorithm). */
export function worstRun(excess: Float32Array): number[] {
  let best = 0;
  let total = 0;
  let from = 0;
  let first = 0;
  let last = -1;
  for (let t = 0; t < excess.length; t++) {
    if (total <= 0) [total, from] = [0, t];
    total += excess[t];
    if (total > best) [best, first, last] = [total, from, t];
  }
  return Array.from({ length: last + 1 - first }, (_, n) => first + n);
}

function weightedSum({ steps, values }: Term, series: Float32Array): number {
  let total = 0;
  for (let n = 0; n < steps.length; n++) total += values[n] * series[steps[n]];
  return total;
}

function weightedRoom({ limit, steps, values }: Term, capacity: number): number {
  let total = 0;
  for (let n = 0; n < steps.length; n++) total += values[n] * roomAt(limit, capacity, steps[n]);
  return total;
}

/** Subtracts `relief` times the `weights` from `prices` at their `places`, and returns the sum of the magnitudes. */
function addPrices(prices: Float64Array, places: Int32Array, weights: Float64Array, relief: number): number {
  let size = 0;
  for (let n = 0; relief !== 0 && n < places.length; n++) {
    prices[places[n]] -= weights[n] * relief;
    size += Math.abs(weights[n] * relief);
  }
  return size;
}

/** What a schedule takes off a weighted limit. */
function weightedRelief({ limit, steps, values, sloped }: Term, { measure: { bus }, mw, mvar }: Operated): number {
  const [perMw, perMvar] = [limit.mwRelief.get(bus) ?? 0, limit.mvarRelief.get(bus) ?? 0];
  const byVoltage = limit.voltageRelief?.get(bus) ?? 0;
  let total = 0;
  for (let n = 0; n < steps.length; n++) {
    total += values[n] * perMw * mw[steps[n]];
    if (mvar) total += (sloped[n] * perMvar + values[n] * byVoltage) * mvar[steps[n]];
  }
  return total;
}

/** What each measure of a slot adds to one weighted limit, by its id. */
interface SlotValues {
  readonly slot: string;
  readonly effects: ReadonlyMap<string, Effect>;
  readonly values: Map<string, number>;
}

/**
 * Coefficient tightening. A measure that cures one limit outright must not pay for the other limits of a cut, so none
 * takes off more than `excess` plus the most that the other slots add. For a measure that lifts the limit, the search
 * takes the other slots as `chosen` has them. That may overprice plans far from that one, so the relaxation does not.
 */
function tighten(slots: readonly SlotValues[], excess: number, chosen?: ReadonlyMap<string, string>): void {
  const most = slots.map(({ values }) => maximum([...values.values()]));
  const taken = slots.map(({ slot, values }) => values.get(chosen?.get(slot) ?? NONE) ?? 0);
  const [worst, present] = [excess + sum(most), Math.max(0, excess + sum(taken))];
  slots.forEach(({ effects, values }, s) => {
    for (const [id, value] of values) {
      const isLifting = chosen && effects.get(id) === LIFTED;
      values.set(id, Math.max(value, isLifting ? taken[s] - present : most[s] - Math.max(0, worst)));
    }
  });
}

/**
 * The weighted sum of limits, Σ λ × excess, split into a constant, a term for each change of the network and nodal prices
 * for what is operated. For any λ ≥ 0 its minimum over the operation is at most the operating cost of a feasible plan.
 */
export class WeightedLimits {
  /** Without measures. */
  readonly constant: number;
  /** The limit with the largest weight. */
  readonly main: Limit;
  private readonly steps: Int32Array;
  private readonly terms: readonly Term[];
  private readonly id: string;
  /** By slot and measure id. */
  private readonly changes = new Map<string, Map<string, number>>();
  /** By slot: what its schedules took off in the AC years that the limits were read from. */
  private readonly dispatched = new Map<string, number>();
  /** The prices of the last bus that was asked for. */
  private last: { bus: number; prices?: NodalPrices } | undefined;

  /** With `relaxed`, every estimate is taken at the favourable end of its error. `harmOf` is the most that a dispatch adds. */
  constructor(
    private readonly multipliers: Multipliers,
    limits: ReadonlyMap<string, Limit>,
    private readonly relaxed: boolean,
    harmOf: (limit: Limit) => number,
  ) {
    this.steps = Int32Array.from(new Set(multipliers.terms.flatMap(({ steps }) => steps))).sort();
    const placeOf = new Int32Array((this.steps.at(-1) ?? 0) + 1);
    for (let n = 0; n < this.steps.length; n++) placeOf[this.steps[n]] = n;
    // The relaxation's larger sensitivities then give the prices at which the dispatch was optimal.
    const scale = relaxed && multipliers.withCosts ? 1 + SENSITIVITY_ERROR : 1;
    this.terms = multipliers.terms.map(({ key, steps, values }) => {
      const limit = limits.get(key) as Limit;
      const weights = new Float64Array(values).map((value) => value / scale);
      const sloped = limit.q ? weights.map((value, n) => value * slopeAt(limit, steps[n])) : weights;
      return { limit, steps, values: weights, sloped, places: new Int32Array(steps).map((t) => placeOf[t]) };
    });
    this.id = `${relaxed} ${multipliers.withCosts} ${digest(this.steps, ...this.terms.flatMap((it) => [it.places, it.values, it.sloped]))}`;
    this.main = this.terms.reduce((a, b) => (sum(b.values) > sum(a.values) ? b : a)).limit;
    let constant = 0;
    for (const term of this.terms) {
      const { limit } = term;
      const [weight, room] = [sum(term.values), weightedRoom(term, limit.capacity)];
      const asRead = weightedSum(term, limit.p) + weight * limit.offset - room;
      for (const it of relaxed ? limit.schedules : []) {
        const slot = slotOf(it.measure);
        this.dispatched.set(slot, (this.dispatched.get(slot) ?? 0) + weightedRelief(term, it));
      }
      const slots = [...limit.slots].map(([slot, own]): SlotValues => {
        const { series, effects } = own;
        const moments = series.map((it) => weightedSum(term, it));
        const worthOf = (effect: Effect): number => {
          const { shift, factors = [], capacity } = effect;
          const gained = capacity === undefined ? 0 : weightedRoom(term, capacity) - room;
          const value = shift * weight + sum(factors.map((factor, i) => factor * moments[i])) - gained;
          return relaxed ? favourable(value, effect, own, weight) : value;
        };
        const values = new Map([[NONE, 0]]);
        for (const [id, effect] of effects) values.set(id, worthOf(effect));
        return { slot, effects, values };
      });
      const { chosen } = multipliers;
      // Beside the −10,000 MW of a lifted limit, a solver's tolerance would hide the excess of a low-voltage feeder.
      const isLiftable = slots.some(({ effects }) => [...effects.values()].includes(LIFTED));
      if (chosen || isLiftable) tighten(slots, asRead + harmOf(limit) * weight, relaxed ? undefined : chosen);
      constant += asRead;
      for (const { slot, values } of slots) {
        const byId = this.changes.get(slot) ?? new Map<string, number>();
        this.changes.set(slot, byId);
        const none = values.get(NONE) ?? 0;
        constant += none;
        for (const [id, value] of values) byId.set(id, (byId.get(id) ?? 0) + value - none);
      }
    }
    this.constant = constant - SENSITIVITY_ERROR * sum([...this.dispatched.values()].map(Math.abs));
  }

  /**
   * What an operated measure adds, given its `value` at `pricesAt`. The relaxation allows for an error in proportion to
   * the change from the dispatch that was read. Its prices are those of the largest sensitivities, and since a value is
   * concave in the prices, scaling it down bounds the value at the smallest.
   */
  termOf(measure: Measure, value: number): number {
    if (!this.relaxed) return value;
    const error = SENSITIVITY_ERROR * (this.dispatched.get(slotOf(measure)) ?? 0);
    const smallest = (value * (1 - SENSITIVITY_ERROR)) / (1 + SENSITIVITY_ERROR);
    return Math.min(value + error, smallest - error) + Math.abs(error);
  }

  hasSlot(slot: string): boolean {
    return this.changes.has(slot);
  }

  /** What a change of the network adds. */
  changeOf(measure: Measure): number {
    return this.changes.get(slotOf(measure))?.get(measure.id) ?? 0;
  }

  /** Undefined where injections do not affect these limits. */
  pricesAt({ bus, activeOnly }: Pick<Measure, "bus" | "activeOnly">): NodalPrices | undefined {
    if (activeOnly && !this.terms.some(({ limit }) => limit.mwRelief.has(bus))) return undefined;
    if (this.last?.bus !== bus) this.last = { bus, prices: this.nodalPrices(bus) };
    return this.last.prices;
  }

  private nodalPrices(bus: number): NodalPrices | undefined {
    if (!this.terms.some(({ limit }) => affects(limit, { bus }))) return undefined;
    const scale = this.relaxed ? 1 + SENSITIVITY_ERROR : 1;
    const reliefs = this.terms.map(({ limit }) =>
      [limit.mwRelief, limit.mvarRelief, limit.voltageRelief].map((it) => it?.get(bus) ?? 0),
    );
    const [mw, mvar] = [new Float64Array(this.steps.length), new Float64Array(this.steps.length)];
    const size = { mw: 0, mvar: 0 };
    this.terms.forEach(({ values, sloped, places }, k) => {
      size.mw += addPrices(mw, places, values, scale * reliefs[k][0]);
      size.mvar += addPrices(mvar, places, sloped, scale * reliefs[k][1]);
      size.mvar += addPrices(mvar, places, values, scale * reliefs[k][2]);
    });
    const id = `${this.id} ${digest(Float64Array.from(reliefs.flat()))}`;
    return { id, steps: this.steps, mw, mvar, size, withCosts: this.multipliers.withCosts };
  }
}
