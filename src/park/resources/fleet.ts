import { figure } from "../../core/text.js";
import { localStamp } from "../../core/timeline.js";
import { sum } from "../../numerics/vectors.js";
import { PENALTY, penaltyScale } from "../dispatch/exchange.js";
import { StudyError } from "../study-error.js";
import {
  charge,
  forEachPluggedIn,
  HEADER,
  IS_MEASURED,
  LEAST_KW,
  lastDeparture,
  leastLaxityFirst,
  MOST_KW,
  type PluggedIn,
  pluggedIn,
  plugIn,
  SLOT,
  updateRange,
} from "./fleet/chargers.js";
import { groupFault } from "./fleet/draw.js";
import { EnvelopeBuilder, type FleetEnvelope } from "./fleet/envelope.js";
import { fleetKeys } from "./fleet/keys.js";
import { liveFleet, MOST_REPORTED, reportedVehicles } from "./fleet/live.js";
import { addAggregate, SessionSplit } from "./fleet/program.js";
import { type FleetSpec, firstFrom, type Stay, staysOf } from "./fleet/stays.js";
import { chargersInUse, describeFleet, fleetOmissions, mostInOneStep, summariseFleet } from "./fleet/summary.js";
import { listOf } from "./keys.js";
import type { Envelope, Resource, ResourceKind, ResourceSite, Shortfall } from "./resource.js";
import { forecastLags } from "./similar-days.js";

/** A vehicle that leaves less short than this was served. */
const SERVED_KWH = 1e-3;

/** Its state is that of `chargers.ts`, followed by the energy that each stay was short on leaving. */
function create(spec: FleetSpec, site: ResourceSite): Resource {
  const { timeline } = site;
  const { steps, hours: allHours } = site.data;
  const [hours] = allHours;
  const { isFailSafe, failSafeKw, costPerKwh, maxKw } = spec;
  const stays = staysOf(spec, timeline);
  const kwhBefore = new Float64Array(stays.length + 1);
  for (const [i, { kwh }] of stays.entries()) kwhBefore[i + 1] = kwhBefore[i] + kwh;
  const capKw = isFailSafe || maxKw === undefined ? Infinity : spec.scale * maxKw;
  const slots = Math.max(
    MOST_REPORTED,
    mostInOneStep(stays, steps, () => 1),
  );
  const shortAt = HEADER + SLOT * slots;
  const unservedPrice = isFailSafe ? undefined : PENALTY.unserved * penaltyScale(site);
  const terms = { capKw, costPerKwh, unservedPrice };
  /** The split of the next step, where it comes from a schedule that knows the future. */
  let planned: ((id: number) => number) | undefined;

  function begin(state: Float64Array, t: number): void {
    for (let i = firstFrom(stays, t); !state[IS_MEASURED] && stays[i]?.from < t + 1; i++) plugIn(state, stays[i], i);
    updateRange(state, t, hours, capKw);
  }

  /** The vehicles that are there in step `t`, and those that arrived in the next `count` steps on similar days. */
  function expected(state: Float64Array, t: number, count: number): (margin?: number) => FleetEnvelope {
    const present = new EnvelopeBuilder(t, count, hours, true);
    forEachPluggedIn(state, (stay) => present.add(stay));
    const days = forecastLags(timeline, t).map((lag) => ({
      lag,
      first: firstFrom(stays, t + 1 - lag),
      end: firstFrom(stays, Math.min(t + 1, t + count - lag)),
    }));
    if (days.every(({ first, end }) => first >= end)) {
      const envelope = present.build();
      return () => envelope;
    }
    const kwhOf = ({ first, end }: (typeof days)[number]): number => kwhBefore[end] - kwhBefore[first];
    const busiest = days.reduce((most, day) => (kwhOf(day) > kwhOf(most) ? day : most));
    return (margin) => {
      const builder = present.copy();
      for (const { lag, first, end } of margin ? [busiest] : days)
        for (let i = first; i < end; i++) builder.add(stays[i], margin ?? 1 / days.length, lag);
      return builder.build();
    };
  }

  function known(from: number, to: number, first: readonly Stay[]): FleetEnvelope {
    const builder = new EnvelopeBuilder(from, to - from, hours, false);
    for (const stay of first) builder.add(stay);
    return builder.build();
  }

  function capped(envelope: Envelope): Envelope {
    for (let k = 0; k < envelope.maxKw.length; k++) envelope.maxKw[k] = Math.min(capKw, envelope.maxKw[k]);
    return envelope;
  }

  function shortfalls(state: Float64Array): Shortfall[] {
    const stamp = (minute: number): string => localStamp(Math.round(minute));
    return stays.flatMap(({ askedKwh, kwh, session: { line, arrive, depart } }, i) => {
      const unmetKwh = askedKwh - kwh + state[shortAt + i];
      if (unmetKwh <= SERVED_KWH) return [];
      return { ...(line > 0 && { line }), from: stamp(arrive), to: stamp(depart), askedKwh, unmetKwh };
    });
  }

  const initialState = new Float64Array(shortAt + stays.length);
  begin(initialState, 0);
  const lowKw = (state: Float64Array): number => 0 - state[MOST_KW];
  return {
    initialState,
    idleKw: 0,
    leastKw: -Math.min(
      capKw,
      mostInOneStep(stays, steps, ({ kw }) => kw),
    ),
    mostKw: () => 0,
    rampKwPerHour: Infinity,
    deferrable: {
      canShed: !isFailSafe,
      usualKwh: kwhBefore[stays.length] / ((steps * hours) / 24),
      get size() {
        // Chargers that no session uses were not simulated, so they must not be multiplied into a capacity.
        const inUse = chargersInUse(stays);
        return {
          value: spec.scale * inUse,
          unit: inUse < (spec.chargers ?? 0) ? "chargers in use at once" : "chargers",
        };
      },
      fallback:
        failSafeKw === undefined
          ? undefined
          : `Have each charger of ${spec.name} fall back to ${figure(failSafeKw)} kW by itself when control fails.`,
      summary: () => summariseFleet(spec, timeline, stays),
      omissions: () => fleetOmissions(spec, timeline, stays),
      stepsAhead: (state, t) => Math.ceil(lastDeparture(state, t)) - t,
      expected(state, t, count) {
        const envelopeAt = expected(state, t, count);
        return (margin) => capped(envelopeAt(margin));
      },
      past: (from, to) => capped(known(from, to, stays.slice(firstFrom(stays, from), firstFrom(stays, to)))),
    },
    live: liveFleet(timeline, capKw),
    lowKw,
    highKw: (state) => (isFailSafe ? lowKw(state) : 0 - state[LEAST_KW]),
    uncontrolledKw: lowKw,
    step(state, kw, t) {
      let sharesKw: number[] | undefined;
      if (kw < 0) {
        const present = pluggedIn(state);
        sharesKw = planned && present.map(({ id }) => planned?.(id) ?? 0);
        if (!sharesKw || Math.abs(sum(sharesKw) + kw) > 1e-4) sharesKw = leastLaxityFirst(present, -kw, t, hours);
      }
      planned = undefined;
      charge(state, sharesKw, t, hours, (id, kwh) => {
        if (id >= 0) state[shortAt + id] = kwh;
      });
      begin(state, t + 1);
      return 0;
    },
    addTo(lp, window, state) {
      const [start, end] = [window.edges[0], window.edges[window.steps]];
      if (window.knownUntil < end - 1 || end - start > window.steps)
        return addAggregate(lp, window, expected(state, start, end - start)(), terms);
      const first = firstFrom(stays, start + 1);
      const arriving = state[IS_MEASURED] ? [] : stays.slice(first, firstFrom(stays, end));
      const all: PluggedIn[] = [
        ...pluggedIn(state).map((stay) => ({
          ...stay,
          kwh: Math.min(stay.kwh, stay.kw * hours * (stay.to - Math.max(start, stay.from))),
        })),
        ...arriving.map(({ from, to, kwh, kw }, i) => ({ from, to, kwh, kw, id: first + i })),
      ].filter(({ kwh }) => kwh > 0);
      const block = addAggregate(lp, window, known(start, end, all), terms);
      if (isFailSafe) return block;
      const split = new SessionSplit(lp, window, block, capKw, all);
      return {
        ...block,
        guide(values, k) {
          planned = split.sharesAt(values, start + k);
        },
        allowMoves(grid, variable) {
          split.peak = { grid, variable };
        },
      };
    },
    shortfalls: isFailSafe ? undefined : shortfalls,
  };
}

export const fleet = {
  key: "fleets" as const,
  list: () => listOf(fleetKeys, "Fleets of electric vehicles, each behind its own load management.", 20),
  stem: "fleet",
  costTitle: "Vehicle charging",
  live: { key: "vehicles", schema: reportedVehicles },
  backup: "a lower `failSafeKw` set in its chargers",
  files: { sessions: "sessions" },
  untrainedKeys: ["sessions", "timeline", "seed", "failSafeKw"],
  notAssessed: "departures earlier than announced, and chargers' minimum current and tapering",
  shortfall: { total: "unmetKwh", unit: "session", what: "charging" },
  complete(own: FleetSpec, { fleets }: { fleets: FleetSpec[] }) {
    for (const [g, group] of (own.vehicles ?? []).entries()) {
      const fault = groupFault(group, own.chargerKw ?? 0);
      const remedy = "Narrow the ranges, split the group, or raise `chargerKw`.";
      if (fault) throw new StudyError(["fleets", fleets.indexOf(own), "vehicles", g], fault, remedy);
    }
    return {};
  },
  failSafe: (spec) => ({ ...spec, isFailSafe: true }),
  scaled: (spec, factor) => ({ ...spec, scale: spec.scale * factor }),
  describe: describeFleet,
  create,
} satisfies ResourceKind<FleetSpec>;
