import type { Block, LinearProgram, Term } from "../../numerics/linear-program.js";
import { scratch } from "../../numerics/scratch.js";
import { perStep, type Window } from "../window.js";
import { type GeneratorSpec, generator } from "./generator.js";
import type { Resource, Switching } from "./resource.js";

/** Times that differ by less than this are equal. */
const INSTANT = 1e-6;

/** In row `t`: the sum of `block` over the steps that began less than `hours` before step `t` did, and `t` itself. */
function recent(block: Block, startHours: Float64Array, hours: number): Term[] {
  const terms: Term[] = [];
  for (let lag = 0; lag < block.count; lag++) {
    const factor = startHours.map((start, t) =>
      Number(lag === 0 || (t >= lag && start - startHours[t - lag] < hours - INSTANT)),
    );
    if (!factor.includes(1)) break;
    terms.push({ block, factor, lag });
  }
  return terms;
}

/** on_t − on_{t−1} = start_t − stop_t; a unit is on for a while after a start and off for a while after a stop. */
function addSwitches(
  lp: LinearProgram,
  switching: Switching,
  startHours: Float64Array,
  on: Block,
  lastKw: number,
): { start: Block; stop: Block } {
  const steps = on.count;
  const start = lp.addVariables(steps, { upper: 1, cost: switching.startCost });
  const stop = lp.addVariables(steps, { upper: 1 });
  const lower = scratch(steps, (t) => Number(t === 0 && lastKw > 0));
  const upper = lower.slice();
  // Before the first step of all, the unit is in whichever state suits.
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
function keepingTimes(
  { minUpHours, minDownHours }: Switching,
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
 * A generator that may switch off: P = 0, or min ≤ P ≤ max. It ramps as one that always runs, except that it may
 * always go between zero and its minimum in one step.
 */
export function switchableGenerator(spec: GeneratorSpec, times: Omit<Switching, "minKw">): Resource {
  const { minKw, maxKw, rampKwPerHour = Infinity, costPerKwh } = spec;
  const switching = { ...times, minKw };
  const running = generator(spec);
  const leapKw = (hours: number): number => Math.min(maxKw, Math.max(minKw, rampKwPerHour * hours));
  const highKw = (lastKw: number, window: Window, t: number, heldHours = 0): number =>
    lastKw !== 0 ? running.highKw(lastKw, window, t) : heldHours > INSTANT ? 0 : leapKw(window.hours[t]);
  return {
    ...running,
    idleKw: 0,
    leastKw: 0,
    switching,
    highKw,
    lowKw(lastKw, window, t, heldHours = 0) {
      const mustRun = lastKw > 0 && (heldHours > INSTANT || lastKw > leapKw(window.hours[t]) + INSTANT);
      return mustRun ? running.lowKw(lastKw, window, t) : 0;
    },
    addTo(lp, window, lastKw, heldHours = 0) {
      const { steps, hours } = window;
      const startHours = new Float64Array(steps);
      for (let t = 1; t < steps; t++) startHours[t] = startHours[t - 1] + hours[t - 1];
      const rampHours = scratch(steps, (t) => (t === 0 ? hours[0] : (hours[t - 1] + hours[t]) / 2));
      const rampKw = rampHours.map((span) => Math.min(maxKw, rampKwPerHour * span));
      const isHeld = (t: number): boolean => startHours[t] < heldHours - INSTANT;
      let leastKw = lastKw;
      const mustRun = scratch(steps, (t) => {
        const must = lastKw > 0 && (isHeld(t) || leastKw > leapKw(rampHours[t]) + INSTANT);
        leastKw = must ? leastKw - rampKw[t] : 0;
        return Number(must);
      });

      const output = lp.addVariables(steps, { upper: maxKw, cost: perStep(window, costPerKwh) });
      lp.upper[output.first] = highKw(lastKw, window, 0, heldHours);
      const on = lp.addVariables(steps, {
        lower: mustRun,
        upper: scratch(steps, (t) => Number(lastKw !== 0 || !isHeld(t))),
      });
      const { start, stop } = addSwitches(lp, switching, startHours, on, lastKw);
      const power = [{ block: output, factor: 1 }];
      lp.addRows(steps, [...power, { block: on, factor: -maxKw }], { upper: 0 });
      const floorKw = scratch(steps, (t) => (t === 0 && lastKw > 0 ? -running.lowKw(lastKw, window, 0) : -minKw));
      lp.addRows(steps, [...power, { block: on, factor: floorKw }], { lower: 0 });
      if (rampKw[0] < maxKw) {
        const upper = rampKw.with(0, Infinity);
        const beyondRamp = scratch(steps, (t) => rampKw[t] - leapKw(rampHours[t]));
        for (const [sign, block] of [
          [1, start],
          [-1, stop],
        ] as const) {
          lp.addRows(
            steps,
            [
              { block: output, factor: sign },
              { block: output, factor: -sign, lag: 1 },
              { block, factor: beyondRamp },
            ],
            { upper },
          );
        }
      }
      return {
        power,
        state: output,
        commitment: { on, keepingTimes: (wanted) => keepingTimes(switching, startHours, wanted, lastKw) },
      };
    },
    followPrice(signal) {
      const kw = running.followPrice(signal);
      if (costPerKwh >= signal.buy || kw < minKw / 2) return 0;
      if (signal.state > 0) return Math.max(kw, minKw);
      // It starts only if running until the price falls below its cost would pay for the start.
      let gain = 0;
      for (let hours = 0; hours < 24 && (hours < times.minUpHours || signal.buyIn(hours) > costPerKwh); hours++) {
        gain += (signal.buyIn(hours) - costPerKwh) * Math.min(maxKw, Math.max(kw, minKw));
      }
      return gain > times.startCost ? Math.max(kw, minKw) : 0;
    },
  };
}
