import type { Progress } from "../../core/context.js";
import { groupBy } from "../../core/group-by.js";
import { maximum, tabulate } from "../../numerics/vectors.js";
import { typical, unwrapped, withoutSpikes, withoutZeroFrames } from "./bad-data.js";
import { findFundamental } from "./fundamental.js";
import { pmuOf } from "./point-tags.js";
import { isAngle, type Label, labelsOf, type Quantity, unitFactor } from "./quantities.js";
import type { Channel, Recording } from "./recording.js";

/** A channel that is ready to be fitted, or a power that was computed from phasors. */
export interface Signal extends Channel, Label {
  /** What counts as large, in its unit. The fit divides by it, and thresholds are shares of it. */
  readonly base: number;
  /** Whether the base is a physical level, and not only the size of the signal's own variation. */
  readonly hasLevel: boolean;
  readonly isWave: boolean;
  /** The recorded channels that it comes from. */
  readonly sources: readonly Channel[];
}

type Unscaled = Omit<Signal, "base" | "hasLevel">;

/** A current or power has at least this share of the largest of its kind as its base, so an idle line counts for little. */
const LEAST_FLOW_BASE = 1 / 3;
const LEAST_VOLTAGE_BASE = 0.1;
const FIXED_BASES: Partial<Record<Quantity, number>> = { frequency: 2, rocof: 50 };
const ANGLE_BASE_BESIDE_POWERS = 5;
const LEAST_SPIKE = 1e-3;
const NOMINAL_KV = [
  11, 13.8, 20, 33, 34.5, 66, 69, 110, 115, 132, 138, 161, 220, 230, 275, 345, 380, 400, 500, 735, 765,
];

/** Radians in one unit of an angle. Without a unit it is in degrees, unless it wraps at π. */
function radiansPer({ unit, values }: Channel): number {
  const stated = unitFactor(unit);
  if (stated) return stated;
  const wraps = values.some((value, n) => Math.abs(Math.abs(value - values[n - 1]) - 2 * Math.PI) < 0.3);
  return wraps && !values.some((value) => Math.abs(value) > 6.3) ? 1 : Math.PI / 180;
}

/** The voltage that belongs to a current or power: of its own place, of its line's first bus, or the only one of the recording or of its PMU (`PMU:BUS1`). */
export function voltageAt<T extends Label & { isWave: boolean }>(
  flow: T,
  quantity: Quantity,
  signals: readonly T[],
): T | undefined {
  const voltages = signals.filter(
    (it) => it.quantity === quantity && it.phase === flow.phase && it.isWave === flow.isWave,
  );
  const isBusOf = ({ place }: T): boolean =>
    flow.place.startsWith(place) && /^[\s_:.-]/.test(flow.place.slice(place.length));
  const shared = ([only, ...more]: readonly T[]): T | undefined =>
    more.length > 0 || signals.some((it) => it.quantity === "current" && it.place === only?.place) ? undefined : only;
  return (
    voltages.find(({ place }) => place === flow.place) ??
    voltages.find(isBusOf) ??
    shared(voltages) ??
    shared(voltages.filter((it) => pmuOf(it.place) === pmuOf(flow.place)))
  );
}

/** PMUs report phase-to-neutral voltages. Magnitudes that fit only nominal line-to-line levels were scaled on export. */
function threePhaseFactor(signals: readonly Unscaled[]): number {
  const levels = signals.flatMap(({ quantity, unit, values }) =>
    quantity === "voltage" ? [typical(values) * (unitFactor(unit) ?? 0)] : [],
  );
  const fitting = (factor: number): number =>
    levels.filter((kv) => NOMINAL_KV.some((nominal) => Math.abs((factor * kv) / nominal - 1.02) < 0.05)).length;
  return fitting(1) > fitting(Math.sqrt(3)) ? Math.sqrt(3) : 3;
}

/** Active and reactive power wherever there are phasors of both voltage and current. */
function powersOf(signals: readonly Unscaled[]): Unscaled[] {
  const phases = threePhaseFactor(signals);
  return signals.flatMap((im) => {
    if (im.quantity !== "current" || im.isWave) return [];
    const beside = (quantity: Quantity): Unscaled | undefined =>
      signals.find((it) => it.quantity === quantity && it.place === im.place && it.phase === im.phase);
    const [ia, vm, va] = [
      beside("currentAngle"),
      voltageAt(im, "voltage", signals),
      voltageAt(im, "voltageAngle", signals),
    ];
    if (!ia || !vm || !va) return [];
    const toMva = (im.phase ? 1 : phases) * (unitFactor(vm.unit) ?? 0) * (unitFactor(im.unit) ?? 0);
    const [perVa, perIa] = [va, ia].map(({ unit }) => unitFactor(unit) ?? 1);
    const power = (letter: string, quantity: Quantity, unit: string, part: (angle: number) => number): Unscaled => ({
      name: `${im.place} ${letter}${im.phase}`.trim(),
      unit: toMva ? unit : "pu",
      values: tabulate(
        im.values.length,
        (n) => (toMva || 1) * vm.values[n] * im.values[n] * part(perVa * va.values[n] - perIa * ia.values[n]),
      ),
      quantity,
      place: im.place,
      phase: im.phase,
      isWave: false,
      sources: [vm, va, im, ia].flatMap(({ sources }) => sources),
    });
    return [power("P", "activePower", "MW", Math.cos), power("Q", "reactivePower", "Mvar", Math.sin)];
  });
}

/** Gives each signal its base, from its own size and that of the others of its kind. */
function withBases(signals: readonly Unscaled[]): Signal[] {
  const kindOf = ({ quantity, unit, isWave, name }: Unscaled): string =>
    quantity === "other" ? name : `${quantity.replace("reactive", "active")} ${isWave} ${unitFactor(unit) ? "" : unit}`;
  const sizes = new Map(
    signals.map((it) => [it, (it.isWave ? Math.SQRT1_2 : 1) * (typical(it.values, 0.9) || typical(it.values, 1))]),
  );
  const sizeOf = (signal: Unscaled): number => (sizes.get(signal) ?? 0) * (unitFactor(signal.unit) ?? 1);
  const largest = new Map([...groupBy(signals, kindOf)].map(([kind, some]) => [kind, maximum(some.map(sizeOf))]));
  const hasPowers = signals.some(({ quantity }) => quantity === "activePower");
  const baseOf = (signal: Unscaled): number => {
    const { quantity, unit, place, phase } = signal;
    const factor = unitFactor(unit) ?? 1;
    if (quantity === "currentAngle") {
      // The angle of a small current moves little power.
      const current = signals.find((it) => it.quantity === "current" && it.place === place && it.phase === phase);
      return (current ? baseOf(current) / (sizes.get(current) ?? 0) : 1) / factor;
    }
    // The system frequency turns all angles together, so where there are powers those say more.
    if (isAngle(quantity)) return (hasPowers ? ANGLE_BASE_BESIDE_POWERS : 1) / factor;
    const share = quantity === "voltage" ? LEAST_VOLTAGE_BASE : LEAST_FLOW_BASE;
    return FIXED_BASES[quantity] ?? Math.max(sizeOf(signal), share * (largest.get(kindOf(signal)) ?? 0)) / factor;
  };
  return signals.map((signal) => {
    const { values, isWave, quantity } = signal;
    const base = baseOf(signal);
    const hasLevel = isWave || base > 2 * (sizes.get(signal) ?? 0) || typical(values, 0.25) > 0.3 * base;
    const scaled = {
      ...signal,
      base: base > 0 && base < Infinity ? base : 1,
      hasLevel: hasLevel && !isAngle(quantity),
    };
    return isWave ? scaled : { ...scaled, values: withoutSpikes(values, LEAST_SPIKE * base) };
  });
}

/** Unwraps the angles, adds the powers and sets the bases. */
export function completed(measured: readonly Unscaled[]): Signal[] {
  const signals = measured.map((signal) => {
    if (!isAngle(signal.quantity)) return signal;
    const radians = radiansPer(signal);
    const unit = signal.unit || (radians === 1 ? "rad" : "deg");
    return { ...signal, unit, values: unwrapped(signal.values, (2 * Math.PI) / radians) };
  });
  return withBases([...signals, ...powersOf(signals)]);
}

/** The signals to fit for the `wanted` channels, and the grid's nominal frequency if it is known. */
export function* signalsOf(
  recording: Recording,
  wanted: readonly Channel[],
): Generator<Progress, { signals: Signal[]; gridHz: number | undefined }> {
  const { channels } = recording;
  const labels = labelsOf(channels);
  const { gridHz, isWave } = findFundamental(recording);
  yield { stage: "Preparing channels", done: 1, total: 3 };
  const values = withoutZeroFrames(channels, labels);
  const waveKinds = new Set(labels.filter((_, c) => isWave[c]).map(({ quantity }) => quantity));
  // A neutral or an idle feeder has no fundamental, but it alternates, unlike a magnitude.
  const isIdleWave = (c: number): boolean =>
    ["voltage", "current"].includes(labels[c].quantity) &&
    waveKinds.has(labels[c].quantity) &&
    values[c].some((value) => value < 0);
  const all = completed(
    channels.map((channel, c) => ({
      ...channel,
      ...labels[c],
      values: values[c],
      isWave: isWave[c] || isIdleWave(c),
      sources: [channel],
    })),
  );
  yield { stage: "Preparing channels", done: 2, total: 3 };
  const chosen = new Set(wanted);
  const signals = all.filter(({ sources }) => sources.every((channel) => chosen.has(channel)));
  const powers = signals.filter(({ sources, values }) => sources.length > 1 && values.some(Number.isFinite));
  const inPowers = new Set(powers.flatMap(({ sources }) => sources));
  const isRedundant = ({ quantity, sources }: Signal): boolean =>
    (quantity === "status" && wanted.length > 1) || (quantity === "currentAngle" && inPowers.has(sources[0]));
  const frequency = signals.find(({ quantity }) => quantity === "frequency");
  const shownHz = [50, 60].find((hz) => frequency && Math.abs(typical(frequency.values) - hz) < 2);
  return { signals: signals.filter((signal) => !isRedundant(signal)), gridHz: gridHz ?? shownHz };
}
