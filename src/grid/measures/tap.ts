import { amount, listed } from "../../core/text.js";
import { busIndex } from "../../network/bus-index.js";
import type { Branch, BusId, TapChanger } from "../../network/model.js";
import { withTap } from "../../network/taps.js";
import { voltageLimits } from "../../network/violations.js";
import { sum } from "../../numerics/vectors.js";
import type { AreaFlow } from "../check/area-flow.js";
import { type Effect, NONE, type SlotEffects } from "../model/limit.js";
import type { LimitView } from "../model/linearise.js";
import type { BaseCase } from "../operation/base-case.js";
import type { GridStudy, Station } from "../study.js";
import type { Candidate, MeasureKind } from "./measure.js";

/** A fixed position for a station's tap changers, or another band for those that regulate. */
type TapSetting = { readonly position: number } | { readonly minVm: number; readonly maxVm: number };

export interface TapMeasure extends Candidate {
  readonly kind: "tap";
  readonly station: number;
  /** The station's present units. */
  readonly branches: readonly number[];
  readonly setting: TapSetting;
}

export type TapDescription = TapSetting & {
  readonly summary: string;
  readonly station: string;
  readonly bus: BusId;
  readonly transformers: readonly string[];
};

/** Bands are offered on a grid of this many p.u. */
const BAND_GRID = 0.005;
/** No position is offered that changes the ratio by more than this. */
const MAX_CHANGE = 0.1;

function settingsAt({ network }: GridStudy, { banks }: Station): TapSetting[] {
  const taps = banks[0].units.flatMap(({ tapChanger }) => tapChanger ?? []);
  const [first] = taps;
  const isSameType = (it: TapChanger): boolean =>
    it.step === first.step && it.side === first.side && Boolean(it.holds) === Boolean(first.holds);
  if (!first?.step || taps.length < banks[0].units.length || !taps.every(isSameType)) return [];
  const settings: TapSetting[] = [];
  const { holds, step } = first;
  if (!holds) {
    const last = Math.min(...taps.map((it) => it.maxPosition));
    for (let position = Math.max(...taps.map((it) => it.minPosition)); position <= last; position++) {
      const isNew = taps.some((it) => it.position !== position);
      if (isNew && Math.abs((position - first.position) * step) <= MAX_CHANGE) settings.push({ position });
    }
    return settings;
  }
  const [low, high] = voltageLimits(network.buses[busIndex(network, holds.bus)]);
  const present = holds.maxVm - holds.minVm;
  // A band narrower than a tap step would hunt.
  const narrowest = BAND_GRID * Math.ceil((1.2 * Math.abs(step)) / BAND_GRID);
  for (const width of narrowest < present - 1e-6 ? [present, narrowest] : [present]) {
    for (let n = Math.ceil(low / BAND_GRID - 1e-6); n * BAND_GRID + width <= high + 1e-9; n++) {
      const [minVm, maxVm] = [0, width].map((offset) => Number((n * BAND_GRID + offset).toFixed(6)));
      if (minVm !== holds.minVm || maxVm !== holds.maxVm) settings.push({ minVm, maxVm });
    }
  }
  return settings;
}

function withSetting(branch: Branch, setting: TapSetting): Branch {
  const tap = branch.tapChanger;
  if ("position" in setting) return withTap(branch, setting.position);
  return tap?.holds ? { ...branch, tapChanger: { ...tap, holds: { ...tap.holds, ...setting } } } : branch;
}

/** Reads an area before and after the taps of `units` go up by one position. Undefined without a solution. */
function probe<T>(area: AreaFlow, units: readonly number[], step: number, read: () => T): [T, T] | undefined {
  const places = units.map((k) => area.placeOf(k));
  const present = places.map((n) => area.flow.branches[n]);
  if (!area.solve(step)) return undefined;
  const before = read();
  for (const [u, it] of present.entries())
    area.flow.setBranch(places[u], withTap(it, (it.tapChanger?.position ?? 0) + 1));
  const after = area.solve(step) ? read() : undefined;
  for (const [u, it] of present.entries()) area.flow.setBranch(places[u], it);
  return after === undefined ? undefined : [before, after];
}

/** The positions by which `setting` moves a tap. A band moves the voltage as far as its `edge`, or its middle, moves. */
function positionsMoved(tap: TapChanger, setting: TapSetting, vmPerPosition: number, edge?: "minVm" | "maxVm"): number {
  if ("position" in setting) return setting.position - tap.position;
  const moved = (key: "minVm" | "maxVm"): number => setting[key] - (tap.holds?.[key] ?? 0);
  return (edge ? moved(edge) : (moved("minVm") + moved("maxVm")) / 2) / (vmPerPosition || Infinity);
}

/** Whether a regulator between station `s` and the limit's bus is within its band, and so undoes what `s` does. */
function isRegulatedBelow({ state, reading, step }: LimitView, s: number): boolean {
  const { study, network, units, vm } = state.year;
  return study.stations.some(({ bus }, other) => {
    const holds = network.branches[units[other][0]]?.tapChanger?.holds;
    if (other === s || !holds || state.shareBehind(other, reading.at ?? 0) < 0.5) return false;
    const held = vm[busIndex(network, holds.bus)][step];
    return state.shareBehind(s, bus) > 0.5 && held >= holds.minVm && held <= holds.maxVm;
  });
}

function effects(view: LimitView, candidates: readonly TapMeasure[]): SlotEffects | undefined {
  const { state, reading, limit, sign, step } = view;
  const { network, study, units } = state.year;
  const [{ station, branches, bus }] = candidates;
  const [tap, original] = [network, study.network].map((it) => it.branches[branches[0]].tapChanger as TapChanger);
  const isVoltage = reading.kind.endsWith("voltage");
  if (isVoltage ? isRegulatedBelow(view, station) : !reading.q) return undefined;
  const area = state.resting(reading, step);
  const held = area.indexOf(tap.holds ? busIndex(network, tap.holds.bus) : bus);
  const read = (): number[] => {
    const [vm, loadings] = [area.flow.vm(), area.flow.loadings()];
    const loading = Math.max(...(reading.element?.branches ?? []).map((k) => loadings[area.placeOf(k)]));
    return [vm[held], isVoltage ? vm[area.indexOf(reading.at ?? 0)] : Math.log(loading || 1)];
  };
  const [before, after] = probe(area, units[station], step, read) ?? [];
  if (!before || !after) return undefined;
  const perPosition = (after[1] - before[1]) * (isVoltage ? sign * limit.perUnit : limit.capacity);
  if (Math.abs(perPosition) < 1e-3 * limit.size) return undefined;
  const vmPerPosition = after[0] - before[0];
  const edge = perPosition * vmPerPosition > 0 ? "maxVm" : "minVm";
  const effectOf = (setting: TapSetting): Effect => {
    const moved = positionsMoved(tap, setting, vmPerPosition, edge);
    // The voltage follows the reciprocal of a ratio on the feeding side.
    return { shift: (moved * perPosition) / (1 - Math.min(0, vmPerPosition) * (moved - 1)) };
  };
  const all = [{ id: NONE, setting: original.holds ?? { position: original.position } }, ...candidates];
  // Within another band the voltage may stand anywhere.
  const width = original.holds ? (original.holds.maxVm - original.holds.minVm) / Math.abs(vmPerPosition || 1) : 0;
  return {
    series: [],
    effects: new Map(all.map(({ id, setting }) => [id, effectOf(setting)])),
    error: { share: isVoltage ? 0.05 : 0.2, mw: width * Math.abs(perPosition) },
  };
}

function estimate(
  { station, branches, bus, setting }: TapMeasure,
  baseCase: BaseCase,
): { lossCost: number; deviation: number } {
  const { year, samples } = baseCase;
  const { pricePerMwh } = year.study;
  const sampled = baseCase.once(`tap ${station}`, () => {
    const area = year.areaOfBus[bus].resting(year.areaOfBus[bus].network);
    const read = (): { vm: Float64Array; mw: number } => ({ vm: area.flow.vm().slice(), mw: area.flow.lossMw() });
    return samples.flatMap((t) => {
      const [before, after] = probe(area, branches, t, read) ?? [];
      return before && after
        ? [{ t, area, vm: after.vm.map((it, n) => it - before.vm[n]), mw: after.mw - before.mw, base: before.mw }]
        : [];
    });
  });
  const tap = year.network.branches[branches[0]].tapChanger as TapChanger;
  // The samples are scaled to the area's losses over the whole year.
  const yearly = sum(Array.from(year.areaOfBus[bus].branches, (k) => year.lossCosts[k]));
  const scale = yearly / (sum(sampled.map(({ t, base }) => base * pricePerMwh[t])) || Infinity);
  let [lossCost, deviation] = [0, 0];
  for (const { t, area, vm, mw } of sampled) {
    const moved = positionsMoved(tap, setting, vm[area.indexOf(bus)]);
    lossCost += moved * mw * pricePerMwh[t] * scale;
    for (const n of area.live) {
      const offset = year.vm[area.buses[n]][t] - 1;
      deviation += (Math.abs(offset + moved * vm[n]) - Math.abs(offset)) / (sampled.length * year.live.length);
    }
  }
  return { lossCost, deviation };
}

/** Sets the taps of a station behind which a voltage limit is violated or a line is overloaded. */
export const tap: MeasureKind<TapMeasure, TapDescription> = {
  title: "tap settings",
  candidates: (study, { violated }) =>
    study.stations.flatMap((station, s) => {
      const { name, bus, branches } = station;
      const isBehind = ({ state, reading: { element, kind, at = 0 } }: LimitView): boolean => {
        const { network } = state.year;
        if (kind === "angle" || element?.station !== undefined) return false;
        const i = element ? busIndex(network, network.branches[element.branches[0]].to) : at;
        return Math.abs(state.shareBehind(s, i)) > 0.05;
      };
      if (!study.measures.taps || branches.length === 0 || !violated.some(isBehind)) return [];
      return settingsAt(study, station).map((setting) => ({
        ...({ kind: "tap", id: `tap ${name} ${Object.values(setting)}`, site: `taps ${name}` } as const),
        ...{ station: s, bus, branches, setting },
      }));
    }),
  isOffered: ({ measures }) => measures.taps,
  assume: (study) => ({
    study: { ...study, measures: { ...study.measures, taps: true } },
    assumption: "the present tap changers",
  }),
  account: () => ({ price: 0, costs: {} }),
  describe({ station, bus, branches, setting }, { network, stations }) {
    const transformers = branches.map((k) => network.branches[k].id);
    const summary =
      "position" in setting
        ? `Set the taps of ${listed(transformers)} to position ${setting.position}`
        : `Set the voltage band of ${listed(transformers)} to ${amount(setting.minVm, 3)} to ${amount(setting.maxVm, 3)} p.u.`;
    return { summary, station: stations[station].name, bus: network.buses[bus].id, transformers, ...setting };
  },
  network: {
    apply({ branches: places, setting }, { branches }) {
      const units = places.map((k) => branches[k]);
      branches.forEach((it, k) => {
        const isUnit = it.kind === "transformer" && units.some(({ from, to }) => it.from === from && it.to === to);
        if (isUnit) branches[k] = withSetting(it, setting);
      });
    },
    effects,
    estimate,
    // Its losses are sampled.
    lossError: 0.25,
  },
};
