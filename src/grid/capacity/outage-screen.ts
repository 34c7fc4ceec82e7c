import { busIndex } from "../../network/bus-index.js";
import type { Outage } from "../../network/contingency.js";
import { maximum, sum } from "../../numerics/vectors.js";
import { type ConnectionEffects, FLOW_TERMS } from "./connection-effects.js";
import type { OperatingStates } from "./operating-states.js";

/** The uncertainty of an estimate: these fractions of the redistributed flow's effect, and of the smaller of the two AC effects. */
const OF_REDISTRIBUTED = 0.5;
const OF_SMALLER = 0.2;
/** A connection's effects grow as the voltage falls: by up to this many times the outage's change of voltage. */
const BY_VOLTAGE = 2;
/** No estimate is trusted where the lost branch carries this fraction of the connection's power. */
const LARGE_SHARE = 0.25;

/** An outage's own effect grows with the flows that it adds to: by up to this many times their relative change. */
const BY_DETOUR = 3;
/** Those are the flows of this many branches: the ones whose reactive loss it changes most. */
const DETOUR_BRANCHES = 16;
/** No estimate is trusted after an outage that moves a voltage's magnitude, or its phasor, by this many p.u. */
const LARGE_VM_CHANGE = 0.05;
const LARGE_PHASOR_CHANGE = 0.15;

/** One of the lost branches' flows. */
interface Term {
  /** Where its changes by the connections begin in `ConnectionEffects.flows`. */
  readonly at: number;
  /** The change of each reading, after the outage, for each MW or Mvar of it that has to go elsewhere. */
  readonly slope: Float64Array;
  /** The largest of those changes. */
  readonly largest: number;
}

/**
 * Contingency screening for hosting capacity. With a connection and an outage together, a reading is nearly
 *
 *     x = x(outage) + Δx(connection) + Σ LODF × ΔS(connection),
 *
 * where the first two are AC solutions, ΔS is what the connection adds to the lost branch's flows, and the LODFs are AC
 * sensitivities of the network after the outage. A connection needs an AC solution unless every such estimate, with its
 * uncertainty, is within its limit.
 */
export class OutageScreen {
  private readonly after: Float64Array;
  private readonly probed: Float64Array;
  /** By constraint, a bound on the distance that the outage moves it with any of the connections. */
  private readonly moved: Float64Array;
  private readonly slopes: Float64Array[] = [];
  private readonly voltageNear: Int32Array;
  /** By connection, the fraction by which it may change the outage's own effects. */
  private readonly growth: Float64Array;
  private terms: Term[] = [];

  /** `probes` has a small size of connection for each bus. */
  constructor(
    private readonly states: OperatingStates,
    private readonly effects: ConnectionEffects,
    private readonly probes: Float64Array,
  ) {
    [this.after, this.probed] = [0, 1].map(() => new Float64Array(states.constraints.size));
    this.voltageNear = states.constraints.voltagesNear();
    this.growth = new Float64Array(effects.count);
    this.moved = new Float64Array(states.constraints.count);
  }

  /** For each connection, of these sizes, 1 if it needs an AC solution after the outage that `states` has just solved. */
  critical(outage: Outage, sizesMw: Float64Array): Uint8Array {
    const { states, effects, after, moved } = this;
    const { constraints } = states;
    const { count, flows, base } = effects;
    const isCritical = effects.isUnsolved.slice();
    states.readBase(0, after);
    if (outage.dcLine || this.isSevere()) return isCritical.fill(1);
    const largestGrowth = this.takeGrowth();
    if (!this.takeTerms(outage)) return isCritical.fill(1);
    for (const k of outage.branches) {
      const at = FLOW_TERMS * k * count;
      for (let n = 0; n < count; n++)
        if (flows[at + n] ** 2 + flows[at + count + n] ** 2 > (LARGE_SHARE * sizesMw[n]) ** 2) isCritical[n] = 1;
    }
    for (let c = 0; c < moved.length; c++) moved[c] = constraints.distance(c, after, base);
    for (const { slope, largest } of this.terms)
      for (let c = 0; c < moved.length; c++) moved[c] += Math.abs(constraints.value(c, slope)) * largest;
    for (let c = 0; c < moved.length; c++) {
      const byVoltage = BY_VOLTAGE * moved[this.voltageNear[c]] * effects.largest[c];
      const bound = (1 + Math.max(OF_REDISTRIBUTED, OF_SMALLER + largestGrowth)) * moved[c] + byVoltage;
      if (effects.leastRoom[c] < bound) this.mark(c, bound, isCritical);
    }
    return isCritical;
  }

  /** Marks the connections that might violate constraint `c`. One that leaves it more room than `bound` cannot. */
  private mark(c: number, bound: number, isCritical: Uint8Array): void {
    const { effects, after } = this;
    const { constraints } = this.states;
    const { count, readings, room, base } = effects;
    const isBranch = c < constraints.branchCount;
    const i = isBranch ? 2 * c : constraints.branchCount + c;
    const v = constraints.branchCount + this.voltageNear[c];
    const value = constraints.value(c, after);
    const [upper, lower] = [constraints.upperAt(c, value), constraints.lowerAt(c, value)];
    const byOutage = constraints.distance(c, after, base);
    for (let n = 0; n < count; n++) {
      if (room[c * count + n] >= bound || isCritical[n]) continue;
      const [ownP, ownQ] = [readings[i * count + n], isBranch ? readings[(i + 1) * count + n] : 0];
      const [moreP, moreQ] = [this.redistributed(i, n), isBranch ? this.redistributed(i + 1, n) : 0];
      const own = Math.sqrt(ownP * ownP + ownQ * ownQ);
      const uncertainty =
        OF_REDISTRIBUTED * Math.sqrt(moreP * moreP + moreQ * moreQ) +
        OF_SMALLER * Math.min(own, byOutage) +
        this.growth[n] * byOutage +
        BY_VOLTAGE * own * (Math.abs(after[v] - base[v]) + Math.abs(this.redistributed(v, n)));
      const p = after[i] + ownP + moreP;
      if (isBranch) {
        const q = after[i + 1] + ownQ + moreQ;
        const radius = constraints.radiusAt(c, after[i], after[i + 1], ownP + moreP, ownQ + moreQ);
        const isRelieved = value > radius && p * (ownP + moreP) + q * (ownQ + moreQ) < 0;
        if (Math.sqrt(p * p + q * q) + uncertainty > (isRelieved ? upper : radius)) isCritical[n] = 1;
      } else if (p + uncertainty > upper || p - uncertainty < lower) isCritical[n] = 1;
    }
  }

  /** Whether the outage moves the operating point too far for the connections' effects to carry over. */
  private isSevere(): boolean {
    const { flow } = this.states;
    const [before, now] = [this.effects.basePhasors, flow.phasors()];
    for (let at = 0; at < now.length; at += 2) {
      const squared = (now[at] - before[at]) ** 2 + (now[at + 1] - before[at + 1]) ** 2;
      if (squared < LARGE_VM_CHANGE ** 2 || flow.supplyOf(at / 2) !== "grid") continue;
      const vmChange = Math.hypot(now[at], now[at + 1]) - Math.hypot(before[at], before[at + 1]);
      if (Math.abs(vmChange) > LARGE_VM_CHANGE || squared > LARGE_PHASOR_CHANGE ** 2) return true;
    }
    return false;
  }

  /** Fills `growth` from the flow's present solution, and returns its maximum. */
  private takeGrowth(): number {
    const { growth } = this;
    const { count, flows, basePowers } = this.effects;
    const powers = this.states.flow.branchPowers();
    const detour: { at: number; mvar: number }[] = [];
    for (let at = 0; at < powers.length; at += FLOW_TERMS) {
      const mvar = Math.abs(powers[at + 1] + powers[at + 3] - basePowers[at + 1] - basePowers[at + 3]);
      if (!(mvar > (detour[DETOUR_BRANCHES - 1]?.mvar ?? 0)) || (powers[at] === 0 && powers[at + 1] === 0)) continue;
      detour.splice(detour.findLastIndex((it) => it.mvar >= mvar) + 1, 0, { at, mvar });
      detour.length = Math.min(detour.length, DETOUR_BRANCHES);
    }
    growth.fill(0);
    const totalMvar = sum(detour.map(({ mvar }) => mvar));
    for (const { at, mvar } of detour) {
      const mva = Math.max(Math.hypot(powers[at], powers[at + 1]), Math.hypot(basePowers[at], basePowers[at + 1]));
      const weight = (BY_DETOUR * mvar) / totalMvar / mva;
      for (let n = 0; n < count; n++)
        growth[n] += weight * Math.sqrt(flows[at * count + n] ** 2 + flows[(at + 1) * count + n] ** 2);
    }
    return maximum(growth);
  }

  /** Σ LODF × ΔS for reading `i` and connection `n`. */
  private redistributed(i: number, n: number): number {
    const { terms } = this;
    let total = 0;
    for (let t = 0; t < terms.length; t++) total += terms[t].slope[i] * this.effects.flows[terms[t].at + n];
    return total;
  }

  /** Takes the sensitivities to power at both ends of the lost branches. False if one has no solution. */
  private takeTerms({ branches }: Outage): boolean {
    const { network } = this.states.flow;
    const { count, flows } = this.effects;
    this.terms = [];
    for (const k of branches) {
      const [from, to] = [network.branches[k].from, network.branches[k].to].map((bus) => busIndex(network, bus));
      for (const part of [0, 1]) {
        const [through, consumed] = [0, 1].map((n) => {
          this.slopes[this.terms.length + n] ??= new Float64Array(this.after.length);
          return this.slopes[this.terms.length + n];
        });
        if (!this.takeSlope(from, part, through) || !this.takeSlope(to, part, consumed)) return false;
        for (let i = 0; i < through.length; i++) through[i] -= consumed[i];
        for (const [slope, term] of [[through, part] as const, [consumed, 2 + part] as const]) {
          const at = (FLOW_TERMS * k + term) * count;
          let largest = 0;
          for (let n = 0; n < count; n++) largest = Math.max(largest, Math.abs(flows[at + n]));
          this.terms.push({ at, slope, largest });
        }
      }
    }
    return true;
  }

  /** The change of each reading for each MW (`part` 0) or Mvar (1) that is injected at a bus. */
  private takeSlope(bus: number, part: number, slope: Float64Array): boolean {
    const { states, after, probed } = this;
    const probeMw = this.probes[bus];
    if (!states.solve(0, { bus, mw: 1 - part, mvar: part, probeMw }, probeMw, probed, states.positions[0]))
      return false;
    for (let i = 0; i < slope.length; i++) slope[i] = (probed[i] - after[i]) / probeMw;
    return true;
  }
}
