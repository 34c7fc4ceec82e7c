import { limitMva, loadingLimit, type RatingKind, ratingOf } from "../../network/branch-flows.js";
import { busIndex } from "../../network/bus-index.js";
import { type BusId, isInService, type Network } from "../../network/model.js";
import type { PowerFlow } from "../../network/power-flow.js";
import { perUnit, RADIANS_PER_DEGREE } from "../../network/two-port.js";
import { MARGIN, voltageLimits } from "../../network/violations.js";

export interface Constraint {
  readonly kind: "loading" | "minVm" | "maxVm" | "reverse" | "angle";
  /** Of the branch, the bus or the station. */
  readonly id: BusId;
}

/** A limit on a quantity that is read from the branches' powers or the buses' voltage phasors. */
type Monitored = Constraint & { readonly limit: number; read(powers: Float64Array, v: Float64Array): number };

/** The limits that a study has beside those of its network. */
export interface StudyLimits {
  readonly maxAngleDeg?: number;
  /** `sign` is 1 where the `to` end of the station's branches is the low-voltage one, and else −1. */
  readonly reverse?: readonly { name: string; branches: readonly number[]; sign: number; maxMw: number }[];
  /** The fraction of a limit by which a connection may worsen a violation that exists without it. */
  readonly worsening?: number;
}

/** An existing violation may grow by this fraction of its limit in any case, which covers the solver's tolerance. */
const MIN_WORSENING = 1e-5;

/** Where the line `x + s dx` leaves the circle of radius `radius`, as s; where it passes closest, if it misses it. */
export function circleExit(p: number, q: number, dp: number, dq: number, radius: number): number {
  const a = dp * dp + dq * dq;
  const b = p * dp + q * dq;
  if (a === 0) return Infinity;
  return (Math.sqrt(Math.max(0, b * b - a * (p * p + q * q - radius * radius))) - b) / a;
}

/**
 * The limits of a solved network, and a vector of readings that is nearly linear in the injections. Constraint `c` is a
 * branch if `c < branchCount`: its two readings are its active and reactive current over its limit, and must stay in the
 * unit circle. Each other constraint has one reading, at `branchCount + c`, which must stay in a band.
 */
export class Constraints {
  readonly branchCount: number;
  readonly count: number;
  /** The length of a vector of readings. */
  readonly size: number;
  /** By constraint. A branch's `upper` is 1. */
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** The lowest voltage in the last `read`. */
  lowestVm = 1;
  private readonly branches: Int32Array;
  private readonly perLimit: Float64Array;
  private readonly buses: Int32Array;
  private readonly nodes: Int32Array;
  private readonly others: readonly Monitored[];
  private readonly worsening: number;

  constructor(
    private readonly flow: PowerFlow,
    private readonly rating: RatingKind,
    limits: StudyLimits,
  ) {
    const { buses, branches } = flow.network;
    const rated = [...branches.keys()].filter((k) => isInService(branches[k]) && ratingOf(branches[k], rating) > 0);
    const supplied = [...buses.keys()].filter((i) => !buses[i].internal && flow.supplyOf(i) !== "none");
    this.branches = new Int32Array(rated);
    this.perLimit = new Float64Array(rated.map((k) => 1 / loadingLimit(branches[k], rating)));
    this.buses = new Int32Array(supplied);
    this.nodes = new Int32Array(supplied.map((i) => flow.nodeOf(i)));
    this.others = [...reverseFlows(limits), ...angles(flow.network, rating, limits)];
    const bands = [
      ...rated.map(() => [0, 1]),
      ...supplied.map((i) => voltageLimits(buses[i], rating)),
      ...this.others.map(({ kind, limit }) => [kind === "angle" ? -limit : -Infinity, limit]),
    ];
    this.lower = new Float64Array(bands.map((band) => band[0] - MARGIN));
    this.upper = new Float64Array(bands.map((band) => band[1] + MARGIN));
    this.branchCount = this.branches.length;
    this.count = bands.length;
    this.size = this.count + this.branchCount;
    this.worsening = Math.max(MIN_WORSENING, limits.worsening ?? 0);
  }

  /** Writes the readings of the flow's present solution into `x`. */
  read(x: Float64Array): void {
    const { flow, branches, perLimit, nodes, others } = this;
    const loadings = flow.loadingPhasors(this.rating);
    for (let c = 0; c < branches.length; c++) {
      const k = branches[c];
      x[2 * c] = loadings[2 * k] * perLimit[c];
      x[2 * c + 1] = loadings[2 * k + 1] * perLimit[c];
    }
    const voltage = flow.voltage();
    let at = 2 * branches.length;
    let lowest = Infinity;
    for (let n = 0; n < nodes.length; n++, at++) {
      const node = nodes[n] << 1;
      x[at] = Math.sqrt(voltage[node] * voltage[node] + voltage[node | 1] * voltage[node | 1]);
      // A bus that has lost its supply since has no limit to hold.
      if (x[at] === 0) x[at] = (this.lower[branches.length + n] + this.upper[branches.length + n]) / 2;
      else if (x[at] < lowest) lowest = x[at];
    }
    this.lowestVm = lowest;
    if (others.length === 0) return;
    const [powers, v] = [flow.branchPowers(), flow.phasors()];
    for (const other of others) x[at++] = other.read(powers, v);
  }

  /** The upper bound of constraint `c` where its value without the connection is `base`. */
  upperAt(c: number, base: number): number {
    const limit = this.upper[c];
    return base > limit ? base + this.worsening * limit : limit;
  }

  /** The same for a branch. Where the connection moves it by (`dp`, `dq`) back within its limit, that limit applies again. */
  radiusAt(c: number, p: number, q: number, dp: number, dq: number): number {
    const limit = this.upper[c];
    const returns = p * dp + q * dq < 0 && (p * dq - q * dp) ** 2 < limit * limit * (dp * dp + dq * dq);
    return returns ? limit : this.upperAt(c, Math.sqrt(p * p + q * q));
  }

  lowerAt(c: number, base: number): number {
    const limit = this.lower[c];
    return base < limit ? base - this.worsening * Math.abs(limit) : limit;
  }

  /** The value of constraint `c`: a branch's loading over its limit, or the reading itself. */
  value(c: number, x: Float64Array): number {
    return c < this.branchCount
      ? Math.sqrt(x[2 * c] * x[2 * c] + x[2 * c + 1] * x[2 * c + 1])
      : x[this.branchCount + c];
  }

  /** How far apart two vectors of readings are in constraint `c`. */
  distance(c: number, a: Float64Array, b: Float64Array): number {
    if (c >= this.branchCount) return Math.abs(a[this.branchCount + c] - b[this.branchCount + c]);
    const [p, q] = [a[2 * c] - b[2 * c], a[2 * c + 1] - b[2 * c + 1]];
    return Math.sqrt(p * p + q * q);
  }

  /** For each constraint, the voltage constraint of its own bus, or of an end of its branch. */
  voltagesNear(): Int32Array {
    const { network } = this.flow;
    const ofBus = new Map(Array.from(this.buses, (i, n) => [i, this.branchCount + n]));
    return Int32Array.from({ length: this.count }, (_, c) => {
      if (c >= this.branchCount) return this.isVoltage(c) ? c : this.branchCount;
      const { from, to } = network.branches[this.branches[c]];
      return ofBus.get(busIndex(network, from)) ?? ofBus.get(busIndex(network, to)) ?? this.branchCount;
    });
  }

  isVoltage(c: number): boolean {
    return c >= this.branchCount && c < this.branchCount + this.buses.length;
  }

  isViolated(c: number, x: Float64Array): boolean {
    const value = this.value(c, x);
    return value > this.upper[c] || value < this.lower[c];
  }

  /**
   * Follows the line from the readings `a` (s = 0) through `b` (s = 1) to the first bound that a growing connection
   * meets; `direction` is −1 if `b` is the smaller connection. `base` holds the readings without it.
   * `holds` tells whether `b` is within all bounds.
   */
  firstBound(
    base: Float64Array,
    a: Float64Array,
    b: Float64Array,
    direction: number,
  ): { s: number; c: number; isUpper: boolean; holds: boolean } {
    const { branchCount, count, lower: lowers, upper: uppers } = this;
    let least = Infinity;
    let first = -1;
    let isUpper = true;
    let holds = true;
    // A line that is still within its limits at the first bound so far meets its own later.
    for (let c = 0, i = 0; c < branchCount; c++, i += 2) {
      let radius = uppers[c];
      const p = b[i];
      const q = b[i + 1];
      const dp = direction * (p - a[i]);
      const dq = direction * (q - a[i + 1]);
      const farP = a[i] + least * dp;
      const farQ = a[i + 1] + least * dq;
      const isViolated = base[i] * base[i] + base[i + 1] * base[i + 1] > radius * radius;
      if (isViolated) radius = this.radiusAt(c, base[i], base[i + 1], p - base[i], q - base[i + 1]);
      if (p * p + q * q > radius * radius && !(isViolated && p * (p - base[i]) + q * (q - base[i + 1]) < 0))
        holds = false;
      if (farP * farP + farQ * farQ < radius * radius) continue;
      const s = circleExit(a[i], a[i + 1], dp, dq, radius);
      if (s < least) {
        least = s;
        first = c;
      }
    }
    for (let c = branchCount, i = 2 * branchCount; c < count; c++, i++) {
      let upper = uppers[c];
      let lower = lowers[c];
      if (base[i] > upper) upper = this.upperAt(c, base[i]);
      if (base[i] < lower) lower = this.lowerAt(c, base[i]);
      if (b[i] > upper || b[i] < lower) holds = false;
      const slope = direction * (b[i] - a[i]);
      const far = a[i] + least * slope;
      if (far < upper && far > lower) continue;
      const s = ((slope > 0 ? upper : lower) - a[i]) / slope;
      if (slope !== 0 && s < least) {
        least = s;
        first = c;
        isUpper = slope > 0;
      }
    }
    return { s: direction * least, c: first, isUpper, holds };
  }

  describe(c: number, isUpper: boolean): Constraint {
    const { buses, branches } = this.flow.network;
    if (c < this.branchCount) return { kind: "loading", id: branches[this.branches[c]].id };
    const n = c - this.branchCount;
    if (n < this.buses.length) return { kind: isUpper ? "maxVm" : "minVm", id: buses[this.buses[n]].id };
    const { kind, id } = this.others[n - this.buses.length];
    return { kind, id };
  }
}

/** The MW that enter each station's transformers on their low-voltage side. */
function reverseFlows({ reverse = [] }: StudyLimits): Monitored[] {
  return reverse.map(({ name, branches, sign, maxMw }) => ({
    kind: "reverse",
    id: name,
    limit: maxMw,
    read: (powers) => branches.reduce((total, k) => total + powers[4 * k + (sign > 0 ? 2 : 0)], 0),
  }));
}

/** The angle across each branch, net of its shift, but for those whose rating keeps it small at any voltage above 0.7 p.u. */
function angles(network: Network, rating: RatingKind, { maxAngleDeg }: StudyLimits): Monitored[] {
  if (maxAngleDeg === undefined) return [];
  const limit = maxAngleDeg * RADIANS_PER_DEGREE;
  return network.branches.flatMap((branch): Monitored[] => {
    const { r, x, xc, shiftRad } = perUnit(network, branch);
    const current = limitMva(branch, rating) / network.baseMva || Infinity;
    if (!isInService(branch) || branch.openAt || Math.hypot(r, x - xc) * current < 0.7 * Math.sin(limit)) return [];
    const [i, j] = [branch.from, branch.to].map((bus) => 2 * busIndex(network, bus));
    const [cos, sin] = [Math.cos(shiftRad), Math.sin(shiftRad)];
    const read = (_: Float64Array, v: Float64Array): number => {
      const [re, im] = [v[i] * v[j] + v[i + 1] * v[j + 1], v[i + 1] * v[j] - v[i] * v[j + 1]];
      return re || im ? Math.atan2(im * cos - re * sin, re * cos + im * sin) : 0;
    };
    return [{ kind: "angle", id: branch.id, limit, read }];
  });
}
