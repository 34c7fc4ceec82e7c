import { InputError } from "../core/errors.js";
import { amount } from "../core/text.js";
import { abs, add, complex, polar, scale, sub } from "../numerics/complex.js";
import { SdirkIntegrator } from "../numerics/sdirk.js";
import { tabulate } from "../numerics/vectors.js";
import type { Recording } from "./detect/recording.js";
import type { OperatingPoint, SteadyState } from "./operating-point.js";
import { type ChannelLabel, probesOf } from "./probes.js";
import { StateEquations } from "./state-equations.js";
import { omegaOf } from "./system.js";

export interface SimulationPlan {
  readonly durationS: number;
  /** When the lines of `linesOut` open. With none, the system gets a small push instead. */
  readonly eventS: number;
  readonly linesOut: readonly string[];
  /** When units are shed, and how many of each farm, and then of each plant, stay online. */
  readonly shedding?: { readonly atS: number; readonly turbines: readonly number[] };
  /** The run ends when the current of a farm's or plant's unit swings by more than this, in p.u. of its rating. */
  readonly limitPu: number;
  /** By branch, the voltage in p.u. at which its series capacitor is bypassed, and how long the bypass takes. */
  readonly bypass?: { readonly levels: ReadonlyMap<number, number>; readonly delayS: number };
  /** The branches to record, by their index in the network. */
  readonly lines: readonly number[];
}

export interface Simulation {
  readonly recording: Recording;
  readonly labels: readonly ChannelLabel[];
  /** Set when a device's protection ended the run. */
  readonly protection: { readonly atS: number; readonly farm: string } | null;
  /** The series capacitors that were bypassed, in order. */
  readonly bypassed: readonly { readonly atS: number; readonly line: string }[];
  /** When the integrator failed to converge, which ends the run without a verdict. */
  readonly failedAtS: number | null;
}

const STEPS_PER_CYCLE = 64;
/** A swing is the distance from the current's mean over about this time, in s. */
const MEAN_TIME_S = 0.05;
/** A machine carries fault currents and rotor swings that would trip a converter, so its limit is this much higher. */
export const MACHINE_LIMIT = 4;
/** Where no line trips, each capacitor's voltage gains this much in p.u., and each device's angle this much in radians. */
const PUSH = 0.0005;
const MAX_VALUES = 20_000_000;
/** Steps between two calls of the caller. */
const STEPS_PER_YIELD = 256;

/** Follows the nonlinear equations from the steady state `start`, with references held. It yields the fraction done. */
export function* simulation(
  steady: SteadyState,
  start: OperatingPoint,
  plan: SimulationPlan,
): Generator<number, Simulation> {
  const { system, circuit } = steady;
  const equations = new StateEquations(steady, start);
  const x = equations.initial.slice();
  const stepS = 1 / (STEPS_PER_CYCLE * system.gridHz);
  const integrator = new SdirkIntegrator(equations, x, stepS);
  const stage = { values: start.values, sizes: steady.sizes(start) };
  const probes = probesOf(steady, equations, x, stage, plan.lines);
  const stepAt = (seconds: number): number => Math.round(seconds / stepS);
  const [eventStep, sheddingStep, lastStep] = [plan.eventS, plan.shedding?.atS ?? -1, plan.durationS].map(stepAt);
  if (probes.length * lastStep > MAX_VALUES) {
    throw new InputError(
      `${probes.length} channels over ${plan.durationS} s are more than the ${amount(MAX_VALUES)} values that a run may record.`,
      "Make it shorter, or record fewer lines.",
    );
  }
  const tripped = steady.topologyOf({ ...start.scenario, linesOut: [...start.scenario.linesOut, ...plan.linesOut] });
  const converters = system.farms.length + (system.plants?.length ?? 0);
  const columns = probes.map(() => new Float64Array(lastStep + 1));
  const means = equations.devices.map((_, k) => equations.unitCurrent(k, x));
  /** By branch, the step at which its capacitor is bypassed. */
  const bypassSteps = new Map<number, number>();
  const bypassed: { atS: number; line: string }[] = [];
  let protection: Simulation["protection"] = null;
  let failedAtS: number | null = null;
  let count = 0;
  for (; count <= lastStep && !protection && failedAtS === null; count++) {
    if (count % STEPS_PER_YIELD === 0) yield count / lastStep;
    const turn = polar(1, omegaOf(system) * stepS * count);
    for (let c = 0; c < probes.length; c++) columns[c][count] = probes[c].read(turn);
    let hasChanged = count === eventStep || count === sheddingStep;
    if (count === eventStep && plan.linesOut.length === 0) push(steady, equations, x);
    if (count === sheddingStep) stage.sizes = steady.sizes(start, plan.shedding?.turbines);
    for (const [k, level] of plan.bypass?.levels ?? []) {
      const at = equations.capacitorAt[k];
      if (!bypassSteps.has(k) && stage.values.xc[k] > 0 && abs(complex(x[at], x[at + 1])) > level) {
        bypassSteps.set(k, count + stepAt(plan.bypass?.delayS ?? 0));
      }
      if (bypassSteps.get(k) !== count) continue;
      bypassed.push({ atS: count * stepS, line: system.network.branches[k].id });
      hasChanged = true;
    }
    if (hasChanged) {
      stage.values = circuit.values(count >= eventStep ? tripped : start.topology, start.loadG, start.loadB);
      for (const [k, step] of bypassSteps) if (step <= count) stage.values.xc[k] = 0;
      equations.change(stage.values, stage.sizes);
      integrator.factorise();
    }
    if (!integrator.advance()) {
      failedAtS = count * stepS;
      continue;
    }
    let worst = plan.limitPu;
    for (let k = 0; k < equations.devices.length; k++) {
      const { device } = equations.devices[k];
      const away = sub(equations.unitCurrent(k, x), means[k]);
      means[k] = add(means[k], scale(away, stepS / MEAN_TIME_S));
      const swing = abs(away) / (device < converters ? 1 : MACHINE_LIMIT);
      if (stage.sizes[device] === 0 || !(swing > worst)) continue;
      [worst, protection] = [swing, { atS: count * stepS, farm: steady.devices[device].name }];
    }
  }
  const channels = probes.map(({ name, unit }, c) => ({ name, unit, values: columns[c].subarray(0, count) }));
  const recording = { times: tabulate(count, (i) => i * stepS), channels, gridHz: system.gridHz };
  return { recording, labels: probes.map(({ label }) => label), protection, bypassed, failedAtS };
}

/** The whole of a `simulation` at once. */
export function simulate(steady: SteadyState, start: OperatingPoint, plan: SimulationPlan): Simulation {
  const run = simulation(steady, start, plan);
  for (let step = run.next(); ; step = run.next()) if (step.done) return step.value;
}

/** Charges each capacitor a little, and turns each PLL, converter or first shaft mass, which excites their modes. */
function push({ devices }: SteadyState, equations: StateEquations, x: Float64Array): void {
  for (const i of equations.capacitorAt) if (i >= 0) x[i] += PUSH;
  for (const { device, bus, first } of equations.devices) {
    const angle = devices[device].states.findIndex((name) => name === "theta" || name === "delta0");
    if (angle >= 0) x[first + angle] += PUSH;
    x[bus] += 10 * PUSH;
  }
}
