import { busIndex } from "../../network/bus-index.js";
import type { Branch, Network } from "../../network/model.js";
import { clamp, sum } from "../../numerics/vectors.js";
import { admittanceOf, bankLosses, capacityMva, firmUnits } from "../banks.js";
import { intolerable } from "../check/short-overloads.js";
import { magnitude } from "../check/state.js";
import { type Effect, LIFTED, NONE, type SlotEffects, slopeAt } from "../model/limit.js";
import type { LimitView } from "../model/linearise.js";
import type { BaseCase } from "../operation/base-case.js";
import { indirectLosses, type Section } from "./indirect-losses.js";
import type { Candidate, NetworkChange } from "./measure.js";

/** A measure that gives a corridor of parallel lines or transformers other units. */
export interface CorridorMeasure extends Candidate {
  /** The indices of the present units. */
  readonly branches: readonly number[];
  /** The units afterwards. The first take the places of the present ones. */
  readonly units: readonly Branch[];
}

function sectionOf(network: Network, units: readonly Branch[]): Section {
  const kv2 = (network.buses[busIndex(network, units[0].to)].kv || 1) ** 2;
  const square = ({ rOhm, xOhm }: Branch): number => rOhm * rOhm + xOhm * xOhm || 1e-18;
  const [g, b] = [sum(units.map((it) => it.rOhm / square(it))), sum(units.map((it) => it.xOhm / square(it)))];
  const perOhm = 1 / (kv2 * (g * g + b * b || 1e36));
  return { r: g * perOhm, x: b * perOhm, b: kv2 * sum(units.map(({ bSiemens = 0 }) => bSiemens)) };
}

/** The rating that a corridor's own limit has with `units`, of which `running` are in service. */
function ratingWith(view: LimitView, units: readonly Branch[], running: readonly Branch[], isRadial: boolean): number {
  const { state, reading } = view;
  const { study } = state.year;
  let mva = capacityMva(running, (unit) => state.limitOf(unit));
  // A second unit on a radial corridor adds an N-1 state that has not been solved yet.
  if (study.limits.outages && isRadial && units.length > 1 && reading.element?.branches.length === 1)
    mva = Math.min(
      mva,
      capacityMva(firmUnits(units), ({ emergencyMva = 0 }) => emergencyMva),
    );
  if (!study.toleratesOverloads || reading.element?.station === undefined) return mva;
  const over = [...reading.p.keys()].filter((t) => magnitude(reading, t) > mva);
  const isTolerated = intolerable(study, over, (t) => magnitude(reading, t) / mva).length === 0;
  return isTolerated ? mva * study.limits.shortOverload.factor : mva;
}

/**
 * The most by which a corridor's current falls, as a share, when its impedance changes at a flow of `mva`. The load is
 * of constant power, so the current follows the voltage across the corridor, ΔR P + ΔX Q + Δ(X²) S² / 2.
 */
function currentChange({ reading, step }: LimitView, before: Section, after: Section, mva: number): number {
  const { p, q = p } = reading;
  const flow = Math.hypot(p[step], q[step]) || 1;
  const [dr, dx] = [Math.max(0, before.r - after.r), Math.max(0, before.x - after.x)];
  const drop = (mva * (dr * Math.abs(p[step]) + dx * Math.abs(q[step]))) / flow;
  return drop + (dx * (before.x + after.x) * mva ** 2) / 2;
}

/**
 * The current, as read with the impedance `before`, at which the impedance `after` carries `mva`. The source feeds a load of
 * constant power and the corridor's losses, Z I², at the voltage `vm`. `side` is 1 if it lies at the from end, or else −1.
 */
function equivalentCurrent(
  { reading: { p, q = p }, step }: LimitView,
  [before, after]: readonly Section[],
  mva: number,
  side: number,
  vm: number,
): number {
  const flow = Math.hypot(p[step], q[step]);
  let read = mva;
  for (let pass = 0; pass < 3 && flow > 0; pass++) {
    const [mw, mvar] = (["r", "x"] as const).map(
      (key) => (side * (after[key] * mva ** 2 - before[key] * read ** 2)) / vm,
    );
    read += mva - Math.hypot((read * p[step]) / flow + mw, (read * q[step]) / flow + mvar);
  }
  return clamp(read, 0.85 * mva, 1.15 * mva);
}

/**
 * Units of ρ times the admittance carry ρ / (1 + (ρ − 1) φ) times the flow, where φ is the corridor's PTDF for a transfer
 * between its own ends. Other branches give up the difference by their PTDFs. The change of impedance times that flow
 * is a series voltage, which by reciprocity moves each bus by the share of its injection that the corridor carries.
 */
function effects(
  view: LimitView,
  candidates: readonly CorridorMeasure[],
  taken?: CorridorMeasure,
): SlotEffects | undefined {
  const { state, reading, limit, sign, step } = view;
  const { network, study, factors, elements, elementOf } = state.year;
  const [{ branches: places }] = candidates;
  const element = elements[elementOf[places[0]]];
  if (!element) return undefined;
  const choices = [{ id: NONE, units: places.map((k) => study.network.branches[k]) }, ...candidates];
  const running = state.running(element);
  if (running.length === 0) {
    const doubled = candidates.filter(({ units }) => units.length > places.length);
    return { series: [], effects: new Map(doubled.map(({ id }) => [id, LIFTED])), error: { share: 0, mw: 0 } };
  }
  const [from, to] = [running[0].from, running[0].to].map((bus) => busIndex(network, bus));
  const transfer = (k: number): number => factors.ptdf(from)[k] - factors.ptdf(to)[k];
  const isOwner = reading.element === element;
  const isVoltage = reading.kind.endsWith("voltage");
  const shareOf = (bus: number): number => state.after(element.branches, (k) => factors.ptdf(bus)[k]);
  const share = isVoltage
    ? shareOf(reading.at ?? 0)
    : reading.element
      ? Number(isOwner) - state.after(reading.element.branches, transfer)
      : Number(element.branches.includes(reading.at ?? -1));
  const isHit = running.length < element.branches.length;
  const isBehind = !isOwner && reading.q !== undefined && limit.mwRelief.has(from) && limit.mwRelief.has(to);
  if (!isOwner && !isBehind && Math.abs(share) < 0.005) return undefined;

  const own = state.after(element.branches, transfer);
  const series = state.flows(element);
  const before = sectionOf(network, running);
  const onVoltage = (units: readonly Branch[]): { shift: number; factors: number[] } => {
    const [after, ratio] = [sectionOf(network, units), admittanceOf(units) / admittanceOf(running)];
    const scale = (sign * limit.perUnit * share * ratio) / (1 + (ratio - 1) * own);
    const quadrature = ((after.x ** 2 - before.x ** 2) * series[0][step]) / 2;
    return {
      shift: -(limit.mvarRelief.get(to) ?? 0) * (after.b - before.b),
      factors: [scale * (after.r - before.r + quadrature), scale * (after.x - before.x)],
    };
  };
  const effectOf = (id: string, units: readonly Branch[]): Effect => {
    if (isHit && units.length < 2) return LIFTED;
    const isPresent = id === (taken?.id ?? NONE);
    const left = isPresent ? running : isHit ? firmUnits(units) : units;
    const ratio = admittanceOf(left) / admittanceOf(running);
    const spread = 1 / (1 + (ratio - 1) * own);
    const gain = share * (ratio - 1) * spread;
    const after = sectionOf(network, left);
    if (isOwner && reading.q) {
      const rating = ratingWith(view, units, left, own > 0.999) / (1 + gain);
      // A mesh shares its flow by admittance, which `gain` has counted.
      const side = own > 0.999 ? -Math.sign(shareOf(from) + shareOf(to)) : 0;
      const vm = state.year.vm[side > 0 ? from : to][step] || 1;
      const capacity = equivalentCurrent(view, [before, after], rating, side, vm);
      // A regulator may undo the change of voltage, or add to it.
      const most = rating * (1 + currentChange(view, before, after, rating));
      return { shift: 0, capacity, leeway: Math.max(0, most - capacity) };
    }
    if (reading.element) {
      // The change in the corridor's losses, (ΔR + jΔX) S², is a load behind the limit.
      const perSquare = !isBehind
        ? 0
        : (limit.mwRelief.get(to) ?? 0) * (after.r - before.r) +
          (limit.mvarRelief.get(to) ?? 0) * slopeAt(limit, step) * (after.x - before.x);
      return { shift: 0, factors: [sign * gain + perSquare * series[0][step], perSquare * series[1][step]] };
    }
    if (!isVoltage) return { shift: limit.size * (spread - 1) };
    const effect = onVoltage(left);
    if (state.outage || !study.limits.outages || places.length > 1 || units.length < 2) return effect;
    const { shift, factors } = onVoltage(firmUnits(units));
    const outage = { shift: shift - effect.shift, factors: factors.map((it, i) => it - effect.factors[i]) };
    return { ...effect, outage };
  };
  const error = { share: isVoltage ? 0.15 : isOwner && Math.abs(share) < 0.005 ? 0.005 : 0.1, mw: 0 };
  const found = choices.map(({ id, units }) => [id, effectOf(id, units)] as const);
  const size = ({ factors = [] }: Effect): number =>
    Math.abs(sum(factors.map((factor, i) => factor * series[i][step])));
  const isNegligible = isBehind && Math.abs(share) < 0.005 && found.every(([, it]) => size(it) < 1e-3 * limit.size);
  if (isNegligible) return undefined;
  return { series: found.some(([, it]) => it.factors) ? series : [], effects: new Map(found), error };
}

function estimate({ branches, units }: CorridorMeasure, baseCase: BaseCase): { lossCost: number; deviation: number } {
  const { network, lossCosts } = baseCase.year;
  const present = branches.map((k) => network.branches[k]);
  const [before, after] = [present, units].map((some) => bankLosses(network, some));
  const idleCost = baseCase.costOfMw * baseCase.meanSquareVm(busIndex(network, present[0].to));
  const loadLoss = sum(branches.map((k) => lossCosts[k])) - before.idleMw * idleCost;
  const [old, next] = [present, units].map((some) => sectionOf(network, some));
  const { mw, mvar } = baseCase.deviationPerOhm(branches);
  return {
    lossCost: (after.idleMw - before.idleMw) * idleCost + loadLoss * (after.perMva2 / (before.perMva2 || 1) - 1),
    deviation: (next.r - old.r) * mw + (next.x - old.x) * mvar,
  };
}

/** The first-order estimate takes every voltage as 1 p.u., so the lower bound allows for this many times as much. */
const INDIRECT_ERROR = 1.3;

/** What other units save by lowering the currents, which `estimate` takes as they are. */
function lossLeeway({ branches, units }: CorridorMeasure, baseCase: BaseCase): number {
  const { network } = baseCase.year;
  const present = branches.map((k) => network.branches[k]);
  // A regulator holds the voltage behind it.
  if (present[0].tapChanger?.holds) return 0;
  const { own, others } = baseCase.once(`indirect losses ${branches[0]}`, () => indirectLosses(baseCase, branches));
  const [old, next] = [present, units].map((some) => sectionOf(network, some));
  const saving = (key: keyof Section): number =>
    (old[key] - next[key]) * (others[key] + (own[key] * next.r) / (old.r || 1));
  return INDIRECT_ERROR * Math.max(0, saving("r") + saving("x") + saving("b"));
}

export const corridorChange: NetworkChange<CorridorMeasure> = {
  apply({ branches: places, units }, { branches }) {
    for (const [u, unit] of units.entries()) branches[places[u] ?? branches.length] = unit;
  },
  effects,
  estimate,
  lossError: 0.03,
  lossLeeway,
};
