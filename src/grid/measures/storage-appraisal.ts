import { clamp } from "../../numerics/vectors.js";
import { totalOf } from "../costs.js";
import {
  batteryAccount,
  pricesAt,
  problemAt,
  storageDispatch,
  type Throughput,
  throughputOf,
  wearTangent,
} from "../operation/battery.js";
import type { Range } from "../operation/storage-dispatch.js";
import type { Battery } from "../study.js";
import type { Appraisal, Candidate, Setting } from "./measure.js";

type SitedBattery = Battery & Candidate;

/** Sums over a year's schedule, scaled to a battery of 1 MW with the same hours. */
interface Figures extends Throughput {
  readonly operating: number;
  readonly losses: number;
  readonly squares: number;
  readonly deviation: number;
  readonly absorbed: number;
  readonly isConvex: boolean;
  /** Without a range: the power in each step, in `LEVELS` of the rating, rounded away from zero. */
  readonly levels?: Int8Array;
  /** By the id of a battery that has this schedule. */
  readonly appraisals: Map<string, Appraisal>;
}

const LEVELS = 127;
const IDLE = { operating: 0, losses: 0, squares: 0, deviation: 0, absorbed: 0, earned: 0, moved: 0, discharged: 0 };

/** Scales the schedule `mw` to a battery of 1 MW, and sums its effects on losses, voltages and the renewable surplus. */
function networkEffects(
  mw: Float64Array,
  { bus, powerMw }: SitedBattery,
  { baseCase }: Setting,
): Pick<Figures, "losses" | "squares" | "deviation" | "absorbed"> {
  const { stepCost } = baseCase;
  const [lossFactor, deviationPerMw] = [baseCase.lossFactor(bus), baseCase.deviationPerMw(bus)];
  const supply = baseCase.supply(bus).mw;
  let losses = 0;
  let squares = 0;
  let deviation = 0;
  let stored = 0;
  let surplus = 0;
  for (let t = 0; t < mw.length; t++) {
    const share = mw[t] / powerMw;
    mw[t] = share;
    losses += stepCost[t] * lossFactor[t] * share;
    squares += stepCost[t] * (share * share);
    deviation += deviationPerMw[t] * share;
    if (supply[t] >= 0) continue;
    stored -= share;
    surplus -= supply[t];
  }
  return { losses, squares, deviation, absorbed: stored / (surplus || 1) };
}

function levelsOf(shares: Float64Array): Int8Array {
  const levels = new Int8Array(shares.length);
  for (let t = 0; t < shares.length; t++)
    levels[t] = Math.sign(shares[t]) * Math.min(LEVELS, Math.ceil(LEVELS * Math.abs(shares[t])));
  return levels;
}

/** Whether every schedule that rounds to `levels` stays within a range. */
function staysWithin(levels: Int8Array, powerMw: number, { least, most }: Range): boolean {
  for (let t = 0; t < levels.length; t++) {
    const level = levels[t];
    if (LEVELS * least[t] > powerMw * (level > 0 ? level - 1 : level)) return false;
    if (LEVELS * most[t] < powerMw * (level < 0 ? level + 1 : level)) return false;
  }
  return true;
}

function solveFigures(battery: SitedBattery, setting: Setting): Figures | undefined {
  const { study, baseCase, range } = setting;
  if (pricesAt(setting, battery.bus).isIdle && (range?.duty ?? 0) <= 0)
    return { ...IDLE, isConvex: true, appraisals: new Map() };
  const problem = problemAt(battery, setting);
  const operating = storageDispatch.solve(problem) / battery.powerMw;
  if (operating === Infinity) return undefined;
  const [mw, stored] = baseCase.once("scratch", () => [0, 1].map((more) => new Float64Array(problem.end + more)));
  storageDispatch.trace(problem, mw, stored);
  const effects = networkEffects(mw, battery, setting);
  return {
    ...effects,
    ...throughputOf(study, mw),
    operating,
    isConvex: storageDispatch.wasConvex,
    levels: range ? undefined : levelsOf(mw),
    appraisals: new Map(),
  };
}

/** Without a range the schedule depends only on the battery's hours. It is also optimal in any range that it keeps. */
function figuresOf(battery: SitedBattery, { study, baseCase, range }: Setting): Figures | undefined {
  const { bus, powerMw, energyMwh } = battery;
  const key = `figures ${bus} ${energyMwh / powerMw}`;
  const free = baseCase.once(key, () => solveFigures(battery, { study, baseCase }));
  if (!range) return free;
  return baseCase.once(`${key} ${powerMw} ${range.id}`, () =>
    free?.levels && staysWithin(free.levels, powerMw, range) ? free : solveFigures(battery, { study, baseCase, range }),
  );
}

function appraisalOf(battery: SitedBattery, setting: Setting, figures: Figures): Appraisal {
  const { study, baseCase } = setting;
  const { bus, powerMw, energyMwh } = battery;
  const costAt = (mw: number): number => {
    const throughput = { earned: mw * figures.earned, moved: mw * figures.moved, discharged: mw * figures.discharged };
    return totalOf(batteryAccount(study, battery, throughput).costs);
  };
  return {
    cost: costAt(powerMw) + powerMw * (figures.losses + powerMw * figures.squares * baseCase.resistance(bus)),
    floor: costAt(0) + wearTangent(setting).offset * energyMwh + powerMw * figures.operating,
    operating: powerMw * figures.operating,
    deviation: powerMw * figures.deviation,
    absorbed: clamp(powerMw * figures.absorbed, -1, 1),
  };
}

/** A battery's yearly cost under its best stand-alone schedule. Undefined if no schedule keeps its range. */
export function appraise(battery: SitedBattery, setting: Setting): Appraisal | undefined {
  const { range, relaxed } = setting;
  const { id, powerMw } = battery;
  if (range && range.duty > powerMw + 1e-6) return undefined;
  const own = { ...setting, range: range && range.duty > -powerMw ? range : undefined };
  const exact = figuresOf(battery, own);
  const figures = relaxed && !exact?.isConvex ? solveFigures(battery, own) : exact;
  if (!figures) return undefined;
  const appraisal = figures.appraisals.get(id) ?? appraisalOf(battery, setting, figures);
  figures.appraisals.set(id, appraisal);
  return appraisal;
}
