import type { Block, LinearProgram, Term } from "../../numerics/linear-program.js";
import { scratch, scratchZeros } from "../../numerics/scratch.js";
import { perStep } from "../window.js";
import type { Resource } from "./resource.js";

type CommitmentTerms = Readonly<Record<"costPerKwh" | "startCost" | "minUpHours" | "minDownHours", number>>;

/** Times that differ by less than this are equal. */
const INSTANT = 1e-6;

/** In row `t`: the sum of `block` over the steps that began less than `hours` before step `t` did, and `t` itself. */
function recent(block: Block, startHours: Float64Array, hours: number): Term[] {
  const terms: Term[] = [];
  for (let lag = 0; lag < block.count; lag++) {
    const factor = scratchZeros(block.count);
    let isUsed = false;
    for (let t = lag; t < block.count; t++) {
      if (lag > 0 && startHours[t] - startHours[t - lag] >= hours - INSTANT) continue;
      factor[t] = 1;
      isUsed = true;
    }
    if (!isUsed) break;
    terms.push({ block, factor, lag });
  }
  return terms;
}

/** on_t − on_{t−1} = start_t − stop_t; with minimum up and down times. */
function addSwitches(
  lp: LinearProgram,
  switching: CommitmentTerms,
  startHours: Float64Array,
  on: Block,
  lastKw: number,
): { start: Block; stop: Block } {
  const steps = on.count;
  const start = lp.addVariables(steps, { upper: 1, cost: switching.startCost });
  const stop = lp.addVariables(steps, { upper: 1 });
  const lower = scratch(steps, (t) => Number(t === 0 && lastKw > 0));
  const upper = lower.slice();
  // The status before the first step is free.
  if (Number.isNaN(lastKw)) upper[0] = 1;
  const change = [
    { block: on, factor: 1 },
    { block: on, factor: -1, lag: 1 },
    { block: start, factor: -1 },
    { block: stop, factor: 1 },
  ];
  lp.addRows(steps, change, { lower, upper });
  lp.addRows(steps, [...recent(start, startHours, switching.minUpHours), { block: on, factor: -1 }], { upper: 0 });
  lp.addRows(steps, [...recent(stop, startHours, switching.minDownHours), { block: on, factor: 1 }], { upper: 1 });
  return { start, stop };
}

/** The on/off schedule that runs in every `wanted` step and keeps the minimum times, by running on through short gaps. */
function repair(
  { minUpHours, minDownHours }: CommitmentTerms,
  startHours: Float64Array,
  wanted: readonly boolean[],
  lastKw: number,
): Uint8Array {
  const on = new Uint8Array(wanted.length);
  let isOn = Number.isNaN(lastKw) ? wanted[0] : lastKw > 0;
  let onUntil = 0;
  for (let t = 0; t < on.length; t++) {
    if (wanted[t] && !isOn) onUntil = startHours[t] + minUpHours;
    const next = isOn ? wanted.indexOf(true, t) : -1;
    const isNeededSoon = next >= 0 && startHours[next] - startHours[t] < minDownHours - INSTANT;
    isOn = wanted[t] || (isOn && (startHours[t] < onUntil - INSTANT || isNeededSoon));
    on[t] = Number(isOn);
  }
  return on;
}

/**
 * Lets a `running` resource switch off: P = 0, or min ≤ P ≤ max. It may go between zero and its minimum in one step,
 * whatever its ramp limit. `state[1]` is the time for which it must keep its status.
 */
export function withCommitment(running: Resource, switching: CommitmentTerms, stepHours: number): Resource {
  const { leastKw: minKw, rampKwPerHour } = running;
  const { costPerKwh, startCost, minUpHours, minDownHours } = switching;
  const maxKw = running.mostKw(0);
  const startupKw = (hours: number): number => Math.min(maxKw, Math.max(minKw, rampKwPerHour * hours));
  const highKw = (state: Float64Array, t: number): number =>
    state[0] !== 0 ? running.highKw(state, t) : state[1] > INSTANT ? 0 : startupKw(stepHours);
  return {
    ...running,
    initialState: [Number.NaN, 0],
    idleKw: 0,
    leastKw: 0,
    switching: { minKw, minUpHours, minDownHours, minRunningKw: (state) => running.lowKw(state, 0) },
    highKw,
    lowKw(state, t) {
      const mustRun = state[0] > 0 && (state[1] > INSTANT || state[0] > startupKw(stepHours) + INSTANT);
      return mustRun ? running.lowKw(state, t) : 0;
    },
    step(state, kw) {
      const starts = kw > 0 && state[0] === 0;
      const stops = kw === 0 && state[0] > 0;
      state[0] = kw;
      state[1] = Math.max(0, (starts ? minUpHours : stops ? minDownHours : state[1]) - stepHours);
      return starts ? startCost : 0;
    },
    addTo(lp, window, state) {
      const [lastKw, heldHours] = state;
      const { steps, hours } = window;
      const startHours = scratchZeros(steps);
      for (let t = 1; t < steps; t++) startHours[t] = startHours[t - 1] + hours[t - 1];
      const rampHours = scratch(steps, (t) => (t === 0 ? hours[0] : (hours[t - 1] + hours[t]) / 2));
      const rampKw = rampHours.map((span) => Math.min(maxKw, rampKwPerHour * span));
      const isHeld = (t: number): boolean => startHours[t] < heldHours - INSTANT;
      let leastKw = lastKw;
      const mustRun = scratch(steps, (t) => {
        const must = lastKw > 0 && (isHeld(t) || leastKw > startupKw(rampHours[t]) + INSTANT);
        leastKw = must ? leastKw - rampKw[t] : 0;
        return Number(must);
      });

      const output = lp.addVariables(steps, { upper: maxKw, cost: perStep(window, costPerKwh) });
      lp.upper[output.first] = highKw(state, 0);
      const on = lp.addVariables(steps, {
        lower: mustRun,
        upper: scratch(steps, (t) => Number(lastKw !== 0 || !isHeld(t))),
      });
      const { start, stop } = addSwitches(lp, switching, startHours, on, lastKw);
      const power = [{ block: output, factor: 1 }];
      lp.addRows(steps, [...power, { block: on, factor: -maxKw }], { upper: 0 });
      const floorKw = scratch(steps, (t) => (t === 0 && lastKw > 0 ? -running.lowKw(state, 0) : -minKw));
      lp.addRows(steps, [...power, { block: on, factor: floorKw }], { lower: 0 });
      if (rampKw[0] < maxKw) {
        const upper = rampKw.with(0, Infinity);
        const beyondRamp = scratch(steps, (t) => rampKw[t] - startupKw(rampHours[t]));
        for (const sign of [1, -1]) {
          const before = { block: output, factor: -sign, lag: 1 };
          const switched = { block: sign > 0 ? start : stop, factor: beyondRamp };
          lp.addRows(steps, [{ block: output, factor: sign }, before, switched], { upper });
        }
      }
      return {
        power,
        state: output,
        commitment: { on, repair: (wanted) => repair(switching, startHours, wanted, lastKw) },
      };
    },
    followPrice(signal) {
      const kw = running.followPrice?.(signal) ?? 0;
      if (costPerKwh >= signal.buy || kw < minKw / 2) return 0;
      if (signal.state[0] > 0) return Math.max(kw, minKw);
      // It starts only if running until the price falls below its cost would pay for the start.
      let gain = 0;
      for (let hours = 0; hours < 24 && (hours < minUpHours || signal.buyIn(hours) > costPerKwh); hours++) {
        gain += (signal.buyIn(hours) - costPerKwh) * Math.min(maxKw, Math.max(kw, minKw));
      }
      return gain > startCost ? Math.max(kw, minKw) : 0;
    },
  };
}
