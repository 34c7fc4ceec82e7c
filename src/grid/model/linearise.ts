import { groupBy } from "../../core/group-by.js";
import { busIndex } from "../../network/bus-index.js";
import { clamp, maximum } from "../../numerics/vectors.js";
import type { Check } from "../check/check.js";
import { MONITORED_FROM } from "../check/intact.js";
import { magnitude, type Reading, type State, toleranceOf, worstStep } from "../check/state.js";
import type { Year } from "../check/year.js";
import { kindOf, type Measure, slotOf } from "../measures/kinds.js";
import { extremesOf } from "../series.js";
import { type Limit, relieve, type SlotEffects, slopeAt } from "./limit.js";

/** A bus that relieves a limit by less than this for each MW or Mvar is taken not to affect it. */
const LEAST_RELIEF = 0.015;
/** The same for what Mvar do to a current through the voltage. That is small at each bus, but adds up over a station. */
const LEAST_BY_VOLTAGE = 0.003;
/** Of the N-1 states that load one place, so many of the worst join the model after each check. */
const STATES_A_PLACE = 2;
/** Where a voltage limit is violated or taps may move, others with less room than this, in p.u., are watched too. */
const VOLTAGE_REACH = 0.06;

/** A limit with the AC year that it is read from, for measures to work out their effects. */
export interface LimitView {
  readonly limit: Limit;
  readonly state: State;
  readonly reading: Reading;
  /** The worst step. */
  readonly step: number;
  /** What the limit gains for each unit more of the reading's flow from `from` to `to`, or of its voltage. */
  readonly sign: number;
  readonly isViolated: boolean;
}

interface Pick {
  readonly key: string;
  readonly state: State;
  readonly reading: Reading;
  readonly direction: number;
  readonly step: number;
  /** The worst value less the limit. */
  readonly excess: number;
}

function pickOf(state: State, reading: Reading, direction: number): Pick {
  const step = worstStep(reading, direction);
  const outage = state.restoration ? `${state.outage?.id} restored` : state.outage?.id;
  const key = [reading.kind, reading.name, outage, direction, state.year.study.loadCase].join(" ");
  const value = reading.q && direction * reading.p[step] < 0 ? 0 : magnitude(reading, step);
  return { key, state, reading, direction, step, excess: value - reading.limit - toleranceOf(reading) };
}

function neighboursIn({ network, live }: Year): number[][] {
  const neighbours = network.buses.map((): number[] => []);
  const supplied = new Set(live);
  const lines = network.branches.filter((it) => it.kind === "line" && it.inService !== false && !it.openAt);
  for (const { from, to } of [...lines, ...network.switches.filter(({ closed }) => closed)]) {
    const [i, j] = [busIndex(network, from), busIndex(network, to)];
    if (!supplied.has(i) || !supplied.has(j)) continue;
    neighbours[i].push(j);
    neighbours[j].push(i);
  }
  return neighbours;
}

/** The intact voltage limits that no neighbour's implies: local extremes along a feeder. */
function extremeVoltages(intact: State, watchesNear: (bus: number) => boolean): Reading[] {
  const { year } = intact;
  const neighbours = neighboursIn(year);
  return [1, -1].flatMap((sign) => {
    const limits = sign > 0 ? year.maxVm : year.minVm;
    const excess = (i: number, t: number): number => sign * (year.vm[i][t] - limits[i]) - 1e-10 * i;
    const isExtreme = (i: number, t: number): boolean => {
      for (const j of neighbours[i]) if (excess(j, t) > excess(i, t)) return false;
      return true;
    };
    return year.live.flatMap((i) => {
      const vm = year.vm[i];
      const limit = limits[i];
      const worst = extremesOf(vm)[sign > 0 ? 1 : 0];
      const beyond = sign * (worst - limit);
      let isKept = beyond > -VOLTAGE_REACH && (beyond > 0 || watchesNear(i)) && isExtreme(i, vm.indexOf(worst));
      for (let t = 0; beyond > 0 && t < vm.length && !isKept; t++)
        isKept = sign * (vm[t] - limit) > 0 && isExtreme(i, t);
      return (isKept && intact.monitorVoltage(i, sign < 0)) || [];
    });
  });
}

/** The limits worth modelling: those in `known`, and the worst of those that are violated or near. */
function picksOf({ states }: Check, known: ReadonlyMap<string, Limit>): Pick[] {
  const violatedAreas = new Set(
    states.flatMap(({ readings, year }) =>
      [...readings.values()].flatMap((it) => {
        const isFeeder = it.kind !== "angle" && it.element?.station === undefined;
        return isFeeder && magnitude(it, worstStep(it)) > it.limit ? [year.areas.indexOf(year.areaOf(it))] : [];
      }),
    ),
  );
  const extremes = new Set<string>();
  for (const state of states.filter(({ outage }) => !outage)) {
    const { areas, areaOfBus } = state.year;
    const readings = extremeVoltages(state, (i) => violatedAreas.has(areas.indexOf(areaOfBus[i])));
    for (const { kind, at } of readings) extremes.add(`${kind} ${at}`);
  }
  const isWanted = ({ state, reading, excess }: Pick): boolean => {
    const { kind, at, element, limit, q } = reading;
    if (kind.endsWith("voltage")) return extremes.has(`${kind} ${at}`) || state.worstReadings.has(reading);
    const station = state.year.study.stations[element?.station ?? -1];
    const batteryMw = maximum([0, ...(station?.batteries ?? []).map(({ powerMw }) => powerMw)]);
    return !q || excess + batteryMw >= (MONITORED_FROM - 1) * limit;
  };
  const all = states.flatMap((state) =>
    [...state.readings.values()].flatMap((it) => (it.q ? [1, -1] : [1]).map((way) => pickOf(state, it, way))),
  );
  const fresh = all.filter((it) => !known.has(it.key) && isWanted(it));
  const byPlace = groupBy(fresh, (it) => [it.reading.kind, it.reading.name, it.direction, !it.state.outage].join());
  // A second circuit removes one restored state, and leaves that of the next line. So each keeps its worst limits.
  const byState = groupBy(
    all.filter(({ state, excess }) => state.restoration && excess > 0),
    ({ state, reading }) => [state.outage?.id, state.year.study.loadCase, reading.kind].join(),
  );
  const worst = (groups: Map<string, Pick[]>, count: number): Pick[] =>
    [...groups.values()].flatMap((some) => some.sort((a, b) => b.excess - a.excess).slice(0, count));
  const hasLines = states[0].year.study.measures.lines.length > 0;
  return [
    ...new Set([
      ...all.filter(({ key }) => known.has(key)),
      ...worst(byPlace, STATES_A_PLACE),
      ...(hasLines ? worst(byState, 1) : []),
    ]),
  ];
}

function significant(buses: Int32Array, reliefAt: (n: number) => number, least = LEAST_RELIEF): Map<number, number> {
  const reliefs = new Map<number, number>();
  for (let n = 0; n < buses.length; n++) {
    const relief = reliefAt(n);
    if (Math.abs(relief) >= least) reliefs.set(buses[n], relief);
  }
  return reliefs;
}

type Sensitive = { [K in "mwRelief" | "mvarRelief" | "perUnit" | "trend" | "size"]: Limit[K] } & {
  voltageRelief?: Limit["voltageRelief"];
};

/** A current that comes within this share of its limit gets AC sensitivities. */
const AC_FROM = 0.05;

/** A flow follows the PTDFs of its state. Near its limit, AC sensitivities correct them for losses and voltages. */
function flowTerms({ state, reading, step, excess }: Pick, sign: number): Sensitive {
  const { factors, vm, study } = state.year;
  const { buses } = state.year.areaOf(reading);
  const branches = reading.element?.branches ?? [];
  const through = Array.from(buses, (i) => {
    const share = state.after(branches, (k) => factors.ptdf(i)[k]);
    return reading.q ? share / (vm[i][step] || 1) : share;
  });
  const slope = slopeAt({ q: reading.q, capacity: reading.limit }, step);
  const exact =
    reading.q && excess > -AC_FROM * reading.limit ? state.currentGradient(reading, step, sign, slope) : undefined;
  const correction = (n: number): number => (exact?.mw[n] ? clamp(exact.mw[n] / (sign * through[n]), 0.7, 1.4) : 1);
  const lost = state.outage?.branches[0] ?? -1;
  const weights = [...branches.map((k) => [k, sign] as const), [lost, sign * state.lodfOf(branches)] as const];
  return {
    mwRelief: significant(buses, (n) => (through[n] ? -sign * through[n] * correction(n) : 0)),
    mvarRelief: significant(buses, (n) => (reading.q ? -through[n] : 0)),
    voltageRelief:
      exact &&
      study.measures.reactive &&
      significant(buses, (n) => exact.mvar[n] && slope * through[n] - exact.mvar[n], LEAST_BY_VOLTAGE),
    perUnit: 1,
    size: Math.max(1e-3, reading.limit),
    trend: { of: "flow", weights: weights.filter(([k]) => study.network.branches[k]) },
  };
}

function stateTerms({ state, reading, step }: Pick, sign: number, known?: Limit): Sensitive {
  const { buses } = state.year.areaOf(reading);
  const { mw, mvar } = state.gradient(reading, step);
  const perUnit = known?.perUnit ?? 1 / Math.max(1e-4, maximum(mw.map((it, n) => Math.hypot(it, mvar[n]))));
  const at = reading.at ?? 0;
  const isAngle = reading.kind === "angle";
  const weight = isAngle ? reading.p[step] / (state.year.share[at] * state.year.p[at][step] || 1) : sign;
  return {
    mwRelief: significant(buses, (n) => -sign * perUnit * mw[n]),
    mvarRelief: significant(buses, (n) => -sign * perUnit * mvar[n]),
    perUnit,
    // A voltage band is a tenth of the voltage.
    size: perUnit * (isAngle ? reading.limit : 0.1),
    trend: {
      of: isAngle ? "flow" : "voltage",
      weights: isAngle && !state.year.study.network.branches[at] ? [] : [[at, weight * perUnit]],
    },
  };
}

function viewOf(pick: Pick, known: Limit | undefined, keepsSlopes: boolean): LimitView {
  const { key, state, reading, direction, step } = pick;
  const { kind, name, element, q } = reading;
  const { study, schedules } = state.year;
  const flowSign = q ? direction : -(study.stations[element?.station ?? -1]?.sign ?? 1);
  const sign = element ? flowSign : kind === "undervoltage" ? -1 : 1;
  const { mwRelief, mvarRelief, voltageRelief, perUnit, size, trend } =
    known && keepsSlopes ? known : element ? flowTerms(pick, sign) : stateTerms(pick, sign, known);
  const terms = { mwRelief, mvarRelief, voltageRelief, perUnit, size, trend };
  const base = { ...terms, q, capacity: q ? reading.limit : 0, offset: -perUnit * toleranceOf(reading) };
  const acting = schedules.filter(
    ({ measure: { bus } }) => mwRelief.has(bus) || mvarRelief.has(bus) || voltageRelief?.has(bus),
  );
  const [scale, origin] = [direction * perUnit, q ? 0 : reading.limit];
  const p = q && scale === 1 && acting.length === 0 ? reading.p : reading.p.slice();
  if (p !== reading.p) for (let t = 0; t < p.length; t++) p[t] = scale * (p[t] - origin);
  for (const schedule of acting) relieve(p, base, schedule.measure.bus, schedule, -1);
  const place = `${kind} ${name}`;
  const outage = {
    afterOutage: Boolean(state.outage),
    restored: Boolean(state.restoration),
    avoidable: (state.restoration?.alternatives ?? 0) > 0,
  };
  const watch = kind.endsWith("voltage")
    ? { at: reading.at ?? 0, isLow: sign < 0, outage: state.outage?.id }
    : undefined;
  const area = state.year.areas.indexOf(state.year.areaOf(reading));
  const limit = { ...base, ...outage, key, place, kind, area, p, schedules: acting, watch, slots: new Map() };
  return { limit, state, reading, step, sign, isViolated: pick.excess > 0 };
}

/**
 * Reads the limits of an AC year, as yet without the effects of measures on the network. With `keepsSlopes`, the
 * `known` limits, which were read from the same network, keep their sensitivities.
 */
export function viewsOf(check: Check, known: ReadonlyMap<string, Limit> = new Map(), keepsSlopes = false): LimitView[] {
  return picksOf(check, known).map((pick) => viewOf(pick, known.get(pick.key), keepsSlopes));
}

/** The limits with the effect of each measure in `offer`, by key. */
export function linearise(views: readonly LimitView[], offer: readonly Measure[]): Map<string, Limit> {
  const changes = offer.filter((it) => kindOf(it).network);
  const slots = [...groupBy(changes, slotOf)];
  const taken = new Map(views[0]?.state.year.plan.map((it) => [slotOf(it), it]));
  const limits = views.map((view): [string, Limit] => {
    const { year } = view.state;
    const area = year.areaOf(view.reading);
    const found = new Map<string, SlotEffects>();
    for (const [slot, candidates] of slots) {
      if (!area.has(candidates[0].bus)) continue;
      const effects = kindOf(candidates[0]).network?.effects(view, candidates, taken.get(slot));
      if (effects) found.set(slot, effects);
    }
    return [view.limit.key, { ...view.limit, slots: found }];
  });
  return new Map(limits);
}
