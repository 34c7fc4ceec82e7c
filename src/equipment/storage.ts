import { bisect } from "../numerics/bisect.js";
import type { Block, LinearProgram, PerMember, Term } from "../numerics/linear-program.js";
import { scratch } from "../numerics/scratch.js";
import { maximum } from "../numerics/vectors.js";

/**
 * A store of energy behind a converter. Power is measured at the terminals and is positive when discharging:
 *
 *   E' = E − P Δt / η_discharge   for P ≥ 0
 *   E' = E − P Δt η_charge        for P < 0
 */
export interface Storage {
  readonly energyKwh: number;
  readonly powerKw: number;
  readonly chargeEfficiency: number;
  readonly dischargeEfficiency: number;
  readonly minSoc: number;
  readonly maxSoc: number;
}

type Efficiencies = Pick<Storage, "chargeEfficiency" | "dischargeEfficiency">;

export function storedAfter(storage: Efficiencies, storedKwh: number, kw: number, hours: number): number {
  return storedKwh - hours * (kw > 0 ? kw / storage.dischargeEfficiency : kw * storage.chargeEfficiency);
}

/** The power that takes the store from `storedKwh` to `targetKwh` in `hours`, whatever the converter can do. */
export function powerToReach(storage: Efficiencies, storedKwh: number, targetKwh: number, hours: number): number {
  const drawnKw = (storedKwh - targetKwh) / hours;
  return drawnKw > 0 ? drawnKw * storage.dischargeEfficiency : drawnKw / storage.chargeEfficiency;
}

export function maxDischargeKw(storage: Storage, storedKwh: number, hours: number): number {
  return Math.min(storage.powerKw, powerToReach(storage, storedKwh, storage.minSoc * storage.energyKwh, hours));
}

export function maxChargeKw(storage: Storage, storedKwh: number, hours: number): number {
  return Math.min(storage.powerKw, -powerToReach(storage, storedKwh, storage.maxSoc * storage.energyKwh, hours));
}

/** The lowest import at which a store that starts full can hold `loadsKw`, by bisection. A load of −∞ does not count. */
export function lowestLevelKw(
  store: Efficiencies & Readonly<Record<"capacityKwh" | "powerKw", number>>,
  loadsKw: ArrayLike<number>,
  hours: number,
  iterations: number,
): number {
  const { capacityKwh, powerKw } = store;
  const peakKw = maximum(loadsKw);
  const holds = (cutKw: number): boolean => {
    let kwh = capacityKwh;
    for (let t = 0; t < loadsKw.length && kwh >= 0; t++) {
      const kw = loadsKw[t] - peakKw + cutKw;
      if (kw <= 0 && kwh === capacityKwh) continue;
      kwh = Math.min(capacityKwh, storedAfter(store, kwh, Math.max(-powerKw, kw), hours));
    }
    return kwh >= 0;
  };
  return peakKw === -Infinity ? peakKw : peakKw - bisect(0, powerKw, iterations, holds);
}

export interface StorageBlock {
  readonly charge: Block;
  readonly discharge: Block;
  /** Energy at the end of each step. */
  readonly stored: Block;
  /** Net power in each step. */
  readonly power: readonly Term[];
}

/**
 * The storage equations over steps of `hours`, from `initialKwh`. `cost` prices each kW of a step in either direction.
 * The rows alone allow charging and discharging at once, which pays wherever wasting energy does.
 */
export function addStorage(
  lp: LinearProgram,
  storage: Storage,
  hours: Float64Array,
  initialKwh: number,
  cost: PerMember = 0,
): StorageBlock {
  const steps = hours.length;
  const charge = lp.addVariables(steps, { upper: storage.powerKw, cost });
  const discharge = lp.addVariables(steps, { upper: storage.powerKw, cost });
  const stored = lp.addVariables(steps, {
    lower: storage.minSoc * storage.energyKwh,
    upper: storage.maxSoc * storage.energyKwh,
  });
  const carriedIn = scratch(steps, (t) => (t === 0 ? initialKwh : 0));
  lp.addRows(
    steps,
    [
      { block: stored, factor: 1 },
      { block: stored, factor: -1, lag: 1 },
      { block: charge, factor: scratch(steps, (t) => -hours[t] * storage.chargeEfficiency) },
      { block: discharge, factor: scratch(steps, (t) => hours[t] / storage.dischargeEfficiency) },
    ],
    { lower: carriedIn, upper: carriedIn },
  );
  const power = [
    { block: discharge, factor: 1 },
    { block: charge, factor: -1 },
  ];
  return { charge, discharge, stored, power };
}
