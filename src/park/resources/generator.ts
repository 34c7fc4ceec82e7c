import { scratch } from "../../numerics/scratch.js";
import { perStep, type Window } from "../window.js";
import type { Resource, Switching } from "./resource.js";

export interface GeneratorSpec {
  readonly kind: "generator";
  readonly name: string;
  readonly minKw: number;
  readonly maxKw: number;
  readonly rampKwPerHour?: number;
  readonly costPerKwh: number;
  /** Given when it may switch off. */
  readonly switching?: Omit<Switching, "minKw">;
}

/**
 * A generator that always runs: min ≤ P ≤ max and |P − P_before| ≤ ramp Δt.
 * Its state is its last output, or NaN before the first step, into which no ramp limit applies.
 */
export function generator({ name, minKw, maxKw, rampKwPerHour = Infinity, costPerKwh }: GeneratorSpec): Resource {
  const lowKw = (lastKw: number, window: Window, t: number): number =>
    Number.isNaN(lastKw) ? minKw : Math.max(minKw, lastKw - rampKwPerHour * window.hours[t]);
  const highKw = (lastKw: number, window: Window, t: number): number =>
    Number.isNaN(lastKw) ? maxKw : Math.min(maxKw, lastKw + rampKwPerHour * window.hours[t]);
  return {
    name,
    kind: "generator",
    costPerKwh,
    initialState: Number.NaN,
    idleKw: minKw,
    leastKw: minKw,
    mostKw: () => maxKw,
    rampKwPerHour,
    lowKw,
    highKw,
    next: (_lastKw, kw) => kw,
    addTo(lp, window, lastKw) {
      const { steps, hours } = window;
      const output = lp.addVariables(steps, { lower: minKw, upper: maxKw, cost: perStep(window, costPerKwh) });
      lp.lower[output.first] = lowKw(lastKw, window, 0);
      lp.upper[output.first] = highKw(lastKw, window, 0);
      if (rampKwPerHour * hours[0] < maxKw - minKw) {
        // Steps of unequal length ramp from middle to middle.
        const upper = scratch(steps, (t) => (t === 0 ? Infinity : (rampKwPerHour * (hours[t - 1] + hours[t])) / 2));
        const change = [
          { block: output, factor: 1 },
          { block: output, factor: -1, lag: 1 },
        ];
        lp.addRows(steps, change, { lower: upper.map((kw) => -kw), upper });
      }
      return { power: [{ block: output, factor: 1 }], state: output };
    },
    followPrice({ buyIn, surplus, residualKw }) {
      // It sets off half a ramp early, so that it is half-way when the price changes.
      const buy = buyIn((maxKw - minKw) / rampKwPerHour / 2);
      return costPerKwh >= buy ? minKw : costPerKwh < surplus ? maxKw : residualKw;
    },
  };
}
