import { busIndex } from "../../network/bus-index.js";
import { leastSquares } from "../../numerics/least-squares.js";
import { maximum, minimum, sum } from "../../numerics/vectors.js";
import { extremesOf, peakStepOf } from "../series.js";
import type { AreaFlow } from "./area-flow.js";
import { type State, TOLERANCE } from "./state.js";

/** So many steps, spread over the year, are solved for the fit beside the extreme ones. */
const SAMPLES = 23;
/** The most solved steps that the fit takes. */
const MAX_SAMPLES = 400;
/** An estimate is trusted to this many times the largest residual of its bus, plus `LEAST_ERROR` p.u. */
const SAFETY = 3;
const LEAST_ERROR = 5e-4;
const KINDS = ["undervoltage", "overvoltage"];

function changeAt(features: readonly Float32Array[], factors: Float64Array, t: number): number {
  return features.reduce((total, values, f) => total + factors[f] * values[t], 0);
}

/** `intact` plus `changeAt` in every step, in one pass. The first feature is the constant 1. */
function estimateInto(
  estimate: Float32Array,
  intact: Float32Array,
  [, a, b, c, d, e]: readonly Float32Array[],
  [constant, perA, perB, perC, perD, perE]: Float64Array,
): void {
  for (let t = 0; t < estimate.length; t++)
    estimate[t] = intact[t] + constant + perA * a[t] + perB * b[t] + perC * c[t] + perD * d[t] + perE * e[t];
}

/**
 * Screens the voltages of a restored state, which differ too much from the intact ones for `VoltageScreen`. The change at
 * each bus is nearly linear in the flow that the tie takes over and in the voltages at the tie's ends, and is fitted to
 * those in some solved steps.
 */
export class RestoredVoltages {
  private readonly features: readonly Float32Array[];
  private readonly samples: { t: number; vm: Float64Array }[] = [];
  /** The steps to solve before `atRisk`. */
  readonly seeds: readonly number[];

  constructor(
    private readonly state: State,
    private readonly area: AreaFlow,
  ) {
    const { network, p, q, vm, steps } = state.year;
    const [k] = state.outage?.branches ?? [];
    const tie = state.restoration?.tie;
    const link = network.branches[tie?.branches[0] ?? -1] ?? network.switches[tie?.switches[0] ?? 0];
    const [from, to] = [link.from, link.to].map((bus) => vm[busIndex(network, bus)]);
    const across = from.map((it, t) => it - to[t]);
    const varying = [p[k], q[k], across, to];
    this.features = [new Float32Array(steps).fill(1), p[k].map((it) => it * it), ...varying];
    const extremes = varying.flatMap((values) => [peakStepOf(values), peakStepOf(values.map((it) => -it))]);
    this.seeds = [...extremes, ...Array.from({ length: SAMPLES }, (_, n) => Math.floor(((n * 0.618034) % 1) * steps))];
  }

  /** Notes the solution that stands in the area's flow. */
  read(t: number): void {
    if (this.samples.length < MAX_SAMPLES) this.samples.push({ t, vm: this.area.flow.vm().slice() });
  }

  /** The steps in which a voltage may be beyond its limit, the worst first. The state's readings take the estimates. */
  atRisk(isSolved: (t: number) => boolean): number[] {
    const { state, area, features, samples } = this;
    const { vm, minVm, maxVm, steps } = state.year;
    if (samples.length < 2 * features.length) return [...Array(steps).keys()];
    const columns = features.map((values) => Float64Array.from(samples, ({ t }) => values[t]));
    const [risk, estimate] = [new Float32Array(steps), new Float32Array(steps)];
    const ranges = features.map(extremesOf);
    for (const n of area.live) {
      const i = area.buses[n];
      const intact = vm[i];
      const low = minVm[i];
      const high = maxVm[i];
      const changes = Float64Array.from(samples, (it) => it.vm[n] - intact[it.t]);
      if (maximum(changes.map(Math.abs)) < 1e-6) continue;
      const factors = Float64Array.from(leastSquares(columns, changes).solution, (it) =>
        Number.isFinite(it) ? it : 0,
      );
      const residuals = samples.map(({ t }, s) => Math.abs(changes[s] - changeAt(features, factors, t)));
      const error = LEAST_ERROR + SAFETY * maximum(residuals);
      // Most buses stay within their limits even if every term is at its extreme at once.
      const terms = ranges.map((range, f) => range.map((it) => factors[f] * it));
      const [lowest, highest] = extremesOf(intact);
      const isSafe =
        lowest + sum(terms.map(minimum)) - error >= low && highest + sum(terms.map(maximum)) + error <= high;
      if (isSafe && !KINDS.some((kind) => state.readings.has(`${kind} ${i}`))) continue;
      estimateInto(estimate, intact, features, factors);
      for (let t = 0; t < steps; t++) {
        const beyond = Math.max(low - estimate[t], estimate[t] - high) + error;
        // A limit that is violated with all in service is not held against an outage.
        if (beyond > risk[t] && intact[t] >= low - TOLERANCE && intact[t] <= high + TOLERANCE) risk[t] = beyond;
      }
      for (const kind of KINDS) {
        const { p, limit } = state.readings.get(`${kind} ${i}`) ?? {};
        const sign = Math.sign(limit ?? 0);
        for (let t = 0; p && limit && t < steps; t++)
          if (!isSolved(t) && sign * intact[t] <= limit) p[t] = sign * estimate[t];
      }
    }
    return [...risk.keys()].filter((t) => risk[t] > 0 && !isSolved(t)).sort((a, b) => risk[b] - risk[a]);
  }
}
