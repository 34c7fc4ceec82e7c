import { loadingLimit, type RatingKind } from "./branch-flows.js";
import type { Bus, BusId, Network } from "./model.js";

/** A set point that stands exactly on a limit is within it. */
export const MARGIN = 1e-6;

export interface Violation {
  readonly kind: "overload" | "undervoltage" | "overvoltage" | "generatorMw" | "generatorMvar";
  /** Of the branch, the bus or the generator. Generators that share a bus are joined by `+`. */
  readonly id: BusId;
  /** A loading as a fraction, a voltage in p.u., or an output in MW or Mvar. */
  readonly value: number;
  readonly limit: number;
  /** For a generator, the larger magnitude of its two limits, since either may be zero. */
  readonly capability?: number;
}

/** A bus's own limits, or else ±10%. */
export function voltageLimits(bus: Bus, kind: RatingKind = "normal"): readonly [min: number, max: number] {
  const { minVm = 0.9, maxVm = 1.1, emergencyMinVm = minVm, emergencyMaxVm = maxVm } = bus;
  return kind === "normal" ? [minVm, maxVm] : [emergencyMinVm, emergencyMaxVm];
}

export function voltageViolation(bus: Bus, vm: number, kind: RatingKind = "normal"): Violation | undefined {
  if (vm === 0 || bus.internal) return undefined;
  const [min, max] = voltageLimits(bus, kind);
  if (vm < min - MARGIN) return { kind: "undervoltage", id: bus.id, value: vm, limit: min };
  return vm > max + MARGIN ? { kind: "overvoltage", id: bus.id, value: vm, limit: max } : undefined;
}

/** The size of a violation, as a fraction of the limit or of a generator's capability. */
export function excess({ value, limit, capability = limit }: Violation): number {
  return Math.abs(value - limit) / capability;
}

export function worstFirst(violations: Violation[]): Violation[] {
  return violations.sort((a, b) => excess(b) - excess(a));
}

/** Prepares a network's limits for many states. The function that it returns lists the violations, worst first. */
export function violationFinder(
  { buses, branches }: Network,
  rating: RatingKind = "normal",
): (vm: Float64Array, loadings: Float64Array) => Violation[] {
  const [least, most] = [0, 1].map((side) => Float64Array.from(buses, (bus) => voltageLimits(bus, rating)[side]));
  const limits = Float64Array.from(branches, (branch) => loadingLimit(branch, rating));
  return (vm, loadings) => {
    const found: Violation[] = [];
    for (let k = nextAbove(loadings, limits, 0); k >= 0; k = nextAbove(loadings, limits, k + 1)) {
      if (loadings[k] > limits[k] + MARGIN)
        found.push({ kind: "overload", id: branches[k].id, value: loadings[k], limit: limits[k] });
    }
    for (let i = nextOutside(vm, least, most, 0); i >= 0; i = nextOutside(vm, least, most, i + 1)) {
      const violation = voltageViolation(buses[i], vm[i], rating);
      if (violation) found.push(violation);
    }
    return worstFirst(found);
  };
}

/** The first index from `first` whose value is above its limit, or −1. A loop that calls nothing runs much faster. */
function nextAbove(values: Float64Array, limits: Float64Array, first: number): number {
  for (let k = first; k < values.length; k++) if (values[k] > limits[k]) return k;
  return -1;
}

function nextOutside(values: Float64Array, least: Float64Array, most: Float64Array, first: number): number {
  for (let k = first; k < values.length; k++) if (values[k] < least[k] || values[k] > most[k]) return k;
  return -1;
}
