import { busIndex } from "../../network/bus-index.js";
import { standardDeviation } from "../../numerics/statistics.js";
import { mean, sum } from "../../numerics/vectors.js";
import type { Check } from "../check/check.js";
import type { State } from "../check/state.js";
import { bandsOf } from "../check/voltage-screen.js";
import type { Year } from "../check/year.js";
import { grownSeries, yearHoursPerStep } from "../study.js";

/** About so many steps stand for the year where an estimate needs no more. */
const SAMPLES = 90;
/** So many series that are quick to compute are kept. */
const RECENT = 100;

/** What the network without measures says about losses and voltages at each bus. Each figure is computed once. */
export class BaseCase {
  readonly year: Year;
  readonly samples: readonly number[];
  /** The cost of 1 MW in each step, scaled to a year, and in all of them. */
  readonly stepCost: Float64Array;
  readonly costOfMw: number;
  readonly meanDeviation: number;
  private readonly intact: State;
  private readonly peakStep: number;
  private readonly known = new Map<string, unknown>();
  private readonly latest = new Map<string, unknown>();
  /** By branch, in p.u. on 1 MVA. */
  readonly r: Float64Array;
  private readonly x: Float64Array;
  /** The supplied buses whose voltage no regulator holds. */
  private readonly free: readonly number[];

  constructor({ intact, verdict }: Check) {
    const { study, network, steps, live } = intact.year;
    this.intact = intact;
    this.year = intact.year;
    this.peakStep = verdict.peakStep;
    this.meanDeviation = verdict.voltageDeviation.mean;
    // The stride is 1 more than a multiple of 6, so that it drifts through the hours of the day.
    const stride = 6 * Math.floor(steps / SAMPLES / 6) + 1;
    this.samples = Array.from({ length: Math.ceil(steps / stride) }, (_, n) => n * stride);
    this.stepCost = study.pricePerMwh.map((price) => price * yearHoursPerStep(study));
    this.costOfMw = sum(this.stepCost);
    [this.r, this.x] = (["rOhm", "xOhm"] as const).map((key) =>
      Float64Array.from(network.branches, (it) => it[key] / (network.buses[busIndex(network, it.to)].kv || 1) ** 2),
    );
    const held = bandsOf(network);
    this.free = live.filter((i) => !held.has(i));
  }

  once<T>(key: string, compute: () => T): T {
    if (!this.known.has(key)) this.known.set(key, compute());
    return this.known.get(key) as T;
  }

  /** As `once`, for series that would take too much memory if they were kept for every bus. */
  recent<T>(key: string, compute: () => T): T {
    const { latest } = this;
    if (!latest.has(key)) latest.set(key, compute());
    if (latest.size > RECENT) latest.delete(latest.keys().next().value as string);
    return latest.get(key) as T;
  }

  /** The marginal loss factor: the MW of loss that 1 MW injected at `bus` adds in each step, Σ 2 R PTDF P. */
  lossFactor(bus: number): Float32Array {
    return this.once(`loss ${bus}`, () => {
      const { factors, p, share, steps, vm } = this.year;
      const total = new Float32Array(steps);
      factors.ptdf(bus).forEach((ptdf, k) => {
        const [flow, weight] = [p[k], 2 * this.r[k] * ptdf * share[k]];
        if (Math.abs(ptdf) > 0.01) for (let t = 0; t < steps; t++) total[t] += weight * flow[t];
      });
      for (let t = 0; t < steps; t++) total[t] /= vm[bus][t] || 1;
      return total;
    });
  }

  /** The MW of loss that 1 MVA at `bus` causes by itself, Σ R PTDF². */
  resistance(bus: number): number {
    return this.once(`r ${bus}`, () => sum(this.year.factors.ptdf(bus).map((share, k) => this.r[k] * share * share)));
  }

  /** The yearly cost of the losses that reactive flows cause. No dispatch of Mvar can save more. */
  reactiveLossCost(): number {
    const { q, share, steps } = this.year;
    let cost = 0;
    q.forEach((flow, k) => {
      const r = this.r[k] * share[k] ** 2;
      for (let t = 0; t < steps; t++) cost += Math.abs(this.stepCost[t]) * r * flow[t] * flow[t];
    });
    return cost;
  }

  meanSquareVm(bus: number): number {
    return mean(this.samples.map((t) => this.year.vm[bus][t] ** 2));
  }

  /** What 1 p.u. more of resistance (`mw`) and of reactance (`mvar`) in a corridor adds to the mean voltage deviation. */
  deviationPerOhm(branches: readonly number[]): { mw: number; mvar: number } {
    return this.once(`corridor ${branches[0]}`, () => {
      const { factors, vm, live, p, q } = this.year;
      const flows = [p, q].map((all) => this.intact.estimate(branches, all));
      let [mw, mvar] = [0, 0];
      for (const i of this.free) {
        const share = this.intact.after(branches, (k) => factors.ptdf(i)[k]) / (live.length * this.samples.length);
        if (Math.abs(share) < 1e-9) continue;
        for (const t of this.samples) {
          mw += share * flows[0][t] * Math.sign(vm[i][t] - 1);
          mvar += share * flows[1][t] * Math.sign(vm[i][t] - 1);
        }
      }
      return { mw, mvar };
    });
  }

  /** What 1 MW injected at `bus` in each step adds to the year's mean voltage deviation. Sensitivities are reciprocal. */
  deviationPerMw(bus: number): Float32Array {
    return this.once(`deviation ${bus}`, () => {
      const { vm, live, steps, areaOfBus } = this.year;
      const slopes = this.intact.gradient({ kind: "overvoltage", at: bus }, this.peakStep).mw;
      const { buses } = areaOfBus[bus];
      const total = new Float32Array(steps);
      const [free, least] = [new Set(this.free), 0.02 * Math.abs(slopes[buses.indexOf(bus)])];
      buses.forEach((i, n) => {
        const [values, slope] = [vm[i], slopes[n] / (live.length * steps)];
        if (!free.has(i) || Math.abs(slopes[n]) <= least) return;
        for (let t = 0; t < steps; t++) total[t] += values[t] > 1 ? slope : -slope;
      });
      return total;
    });
  }

  /** The MW that flows to `bus` from the sources, and by bus the share of an injection that takes the same way. */
  supply(bus: number): { mw: Float32Array; shareOf(bus: number): number } {
    return this.recent(`supply ${bus}`, () => this.findSupply(bus));
  }

  private findSupply(bus: number, mw = new Float32Array(this.year.steps)): ReturnType<BaseCase["supply"]> {
    const { network, factors, p, share, steps } = this.year;
    const { id } = network.buses[bus];
    const ptdf = factors.ptdf(bus);
    const feeding = [...ptdf.keys()].filter(
      (k) => Math.abs(ptdf[k]) > 0.01 && [network.branches[k].from, network.branches[k].to].includes(id),
    );
    for (const k of feeding) for (let t = 0; t < steps; t++) mw[t] -= Math.sign(ptdf[k]) * share[k] * p[k][t];
    return { mw, shareOf: (i) => sum(feeding.map((k) => Math.sign(ptdf[k]) * factors.ptdf(i)[k])) };
  }

  /** The paper's heuristic terms: electrical nearness to the sources, load fluctuation and renewable share. */
  traits(bus: number): readonly number[] {
    return this.once(`traits ${bus}`, () => {
      const { study, network, factors } = this.year;
      const energies = this.once("energies", () =>
        grownSeries(study).map((it) => ({ ...it, at: busIndex(network, it.bus), mw: it.scale * mean(it.values) })),
      );
      const { mw, shareOf } = this.findSupply(
        bus,
        this.once("supply", () => new Float32Array(this.year.steps)).fill(0),
      );
      const behind = (quantity: string): number =>
        sum(energies.map((it) => (it.quantity === quantity ? it.mw * shareOf(it.at) : 0)));
      const distance = sum(factors.ptdf(bus).map((share, k) => Math.abs(this.x[k]) * share * share));
      return [
        1 / Math.max(1e-4, distance * network.baseMva),
        standardDeviation(mw) / (mw.reduce((total, it) => total + Math.abs(it), 0) / mw.length || 1),
        Math.abs(behind("generationMw") / (behind("loadMw") || 1)),
      ];
    });
  }
}
