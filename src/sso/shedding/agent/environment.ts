import type { RlEnvironment, Spaces } from "../../../learn/environment.js";
import { RADIANS_PER_DEGREE } from "../../../network/two-port.js";
import { type Complex, complex, mul } from "../../../numerics/complex.js";
import type { Random } from "../../../numerics/random.js";
import { DAMPED_SIGMA } from "../../modes/mode.js";
import type { OperatingPoint } from "../../operating-point.js";
import type { System } from "../../system.js";
import type { Emergency } from "../emergency.js";
import { FRAMES, phasorsOf } from "../measurement.js";
import type { Order } from "../orders.js";
import { Encoder, type Encoding, project, usualTurbines } from "./encoder.js";

/** The terms of the reward. Costs are given as positive numbers. */
export interface Rewards {
  /** Rc, once the oscillation is cured, and Rp, when the last round leaves it uncured. */
  readonly cure: number;
  readonly failure: number;
  /** cg: the cost of shedding as many turbines as the average farm has. */
  readonly turbines: number;
  /** cn: round number N costs N times this. */
  readonly round: number;
}

export function spacesOf({ farms, shedding: { steps } }: System, components: number): Spaces {
  return {
    states: [
      ...Array.from({ length: components }, (_, k) => `component ${k + 1}`),
      ...farms.map(({ name }) => `share of ${name} shed`),
      "share of rounds used",
    ],
    actions: [
      "nothing",
      ...farms.flatMap(({ name }) => Array.from({ length: steps }, (_, k) => `${name} ${k + 1}/${steps}`)),
    ],
  };
}

/**
 * The shedding problem over several rounds. The state holds the measured phasors, the turbines online and the agent's
 * earlier orders, but not the scenario or its modes. An action sheds part of one farm, or nothing. An action that
 * exceeds the largest loss of infeed, or has no power flow solution, is rejected and costs only its round.
 */
export class SheddingEnvironment implements RlEnvironment {
  readonly spaces: Spaces;
  readonly state: Float32Array;
  status: RlEnvironment["status"] = "terminal";
  order: Order = [];
  rounds = 0;
  isCured = false;
  private readonly encoder: Encoder;
  private episode: { event: Emergency; point: OperatingPoint; target: number; random?: Random } | undefined;

  constructor(
    private readonly system: System,
    private readonly encoding: Encoding,
    private readonly rewards: Rewards,
    private readonly draw?: (random: Random) => Emergency,
  ) {
    this.encoder = new Encoder(system);
    this.spaces = spacesOf(system, encoding.spreads.length);
    this.state = new Float32Array(this.spaces.states.length);
  }

  reset(random: Random): void {
    if (!this.draw) throw new Error("This environment has no events of its own.");
    this.begin(this.draw(random), { random });
  }

  /** Starts an episode. `random` adds measurement noise, averaged over a window; `first` replaces the first observation. */
  begin(event: Emergency, options: { random?: Random; target?: number; first?: Float64Array }): void {
    this.episode = { event, point: event.point, target: options.target ?? DAMPED_SIGMA, random: options.random };
    [this.order, this.rounds, this.isCured, this.status] = [event.nothing, 0, false, "running"];
    this.setState(options.first ?? this.observe(event, event.point, options.random));
  }

  step([action]: Float32Array): number {
    const { episode, rewards, system } = this;
    if (!episode || this.status !== "running") throw new Error("No episode is running.");
    const { event } = episode;
    const before = this.order;
    const f = Math.floor((action - 1) / event.steps);
    // The action comes as a float, and orders hold integers: see `orderFrom`.
    const order = f < 0 ? before : before.with(f, Math.min(event.steps, before[f] + action - f * event.steps) | 0);
    const point = event.turbinesShed(order) > event.turbinesShed(before) && event.allows(order) && event.after(order);
    if (point) {
      [this.order, episode.point] = [order, point];
      this.isCured = event.sigma(order) <= episode.target;
    }
    this.rounds++;
    const shed = (event.turbinesShed(this.order) - event.turbinesShed(before)) / usualTurbines(system);
    const cost = rewards.turbines * shed + rewards.round * this.rounds;
    if (this.isCured || this.rounds === system.shedding.rounds) {
      this.status = "terminal";
      return (this.isCured ? rewards.cure : -rewards.failure) - cost;
    }
    this.setState(this.observe(event, episode.point, episode.random));
    return -cost;
  }

  private observe({ solver }: Emergency, point: OperatingPoint, random?: Random): Float64Array {
    const phasors = phasorsOf(solver, point);
    const { magnitude, angleDeg } = this.system.shedding.noise;
    const [along, across] = [magnitude, angleDeg * RADIANS_PER_DEGREE].map((noise) => noise / Math.sqrt(FRAMES));
    const seen = (p: number): Complex =>
      random ? mul(phasors[p], complex(1 + along * random.normal(), across * random.normal())) : phasors[p];
    return this.encoder.features(seen, point.scenario.turbines);
  }

  private setState(features: Float64Array): void {
    const { state, order } = this;
    const { spreads } = this.encoding;
    const { steps, rounds } = this.system.shedding;
    const projection = project(this.encoding, features);
    for (let k = 0; k < spreads.length; k++) state[k] = projection[k] / spreads[k];
    for (let f = 0; f < this.system.farms.length; f++) state[spreads.length + f] = (2 * order[f]) / steps;
    state[state.length - 1] = (4 * this.rounds) / rounds;
  }
}
