import type { Task } from "../../../core/context.js";
import type { Layer } from "../../../learn/layers.js";
import { Mlp } from "../../../learn/mlp.js";
import { seededRandom } from "../../../numerics/random.js";
import { DAMPED_SIGMA } from "../../modes/mode.js";
import { ModeSolver } from "../../modes/solver.js";
import type { Scenario, System } from "../../system.js";
import { Agent, type AgentData } from "../agent/agent.js";
import type { Encoding } from "../agent/encoder.js";
import { type Rewards, SheddingEnvironment } from "../agent/environment.js";
import { emergencyOf } from "../agent/events.js";
import { play } from "../agent/play.js";
import { Decider } from "../decider.js";
import { type Decision, orderOf } from "../decision.js";
import { Emergency } from "../emergency.js";
import { estimateScenario } from "../estimate.js";
import { measure } from "../measurement.js";
import type { Order } from "../orders.js";
import { exhaustiveCure } from "../search.js";
import { byImpedance, byWideArea, lookUp, type TableEntry } from "./baselines.js";

export const METHODS = ["chain", "agent", "search", "table", "impedance", "wideArea", "optimum"] as const;
export type Method = (typeof METHODS)[number];

/** What one method did in one scenario, judged on the true scenario. */
export interface Attempt {
  readonly isCured: boolean;
  readonly turbinesShed: number;
  readonly rounds: number;
  readonly milliseconds: number;
}

export interface Trial {
  readonly attempts: Readonly<Record<Method, Attempt>>;
  readonly mmd: number;
  /** Where the chain's order came from. */
  readonly source: Decision["source"];
}

interface TrialBatch {
  readonly system: System;
  readonly data: AgentData;
  readonly table: readonly TableEntry[];
  readonly scenarios: readonly Scenario[];
  readonly seed: number;
}

/** Runs every method on each scenario. All get the same noisy measurement, and they share no cached modes. */
export const trialTask: Task<TrialBatch, Trial[]> = {
  name: "shedding.trials",
  run({ system, data, table, scenarios, seed }): Trial[] {
    const [solver, agent, random] = [new ModeSolver(system), new Agent(system, data), seededRandom(seed)];
    const [chain, searcher] = [new Decider(solver, agent), new Decider(solver)];
    return scenarios.map((scenario) => {
      const truth = emergencyOf(solver, scenario);
      const measurement = measure(solver, truth.point, random);
      const attempt = (method: (grid: Emergency) => { order: Order | undefined; rounds?: number }): Attempt => {
        const began = performance.now();
        const { order = truth.nothing, rounds = 1 } = method(new Emergency(solver, truth.point));
        const milliseconds = performance.now() - began;
        const isCured = truth.allows(order) && truth.sigma(order) <= DAMPED_SIGMA;
        return { isCured, turbinesShed: truth.turbinesShed(order), rounds, milliseconds };
      };
      const estimated = (): Scenario | undefined =>
        estimateScenario(solver, chain.channels, chain.read(measurement))?.scenario;
      let source: Trial["source"] = "none";
      const attempts = {
        chain: attempt(() => {
          const decision = chain.decide(measurement);
          source = decision.source;
          return { order: orderOf(truth, decision) };
        }),
        agent: attempt((grid) => agent.play(grid, chain.read(measurement), { random })),
        search: attempt(() => ({ order: orderOf(truth, searcher.decide(measurement)) })),
        table: attempt(() => {
          const seen = estimated();
          return { order: seen && lookUp(table, seen) };
        }),
        impedance: attempt(() => {
          const seen = estimated();
          const point = seen && solver.solve(seen);
          const target = DAMPED_SIGMA - system.shedding.margin;
          return { order: typeof point === "object" ? byImpedance(new Emergency(solver, point), target) : undefined };
        }),
        wideArea: attempt(byWideArea),
        optimum: attempt((grid) => ({ order: exhaustiveCure(grid) })),
      };
      return { attempts, mmd: agent.mmd(chain.read(measurement)), source };
    });
  },
};

interface Evaluation {
  readonly system: System;
  readonly layers: readonly Layer[];
  readonly encoding: Encoding;
  readonly rewards: Rewards;
  readonly scenarios: readonly Scenario[];
  readonly seed: number;
}

/** Evaluates one network's greedy policy on each scenario, without the search. */
export const evaluationTask: Task<Evaluation, Attempt[]> = {
  name: "shedding.evaluate",
  run({ system, layers, encoding, rewards, scenarios, seed }): Attempt[] {
    const [solver, network, random] = [new ModeSolver(system), new Mlp(layers), seededRandom(seed)];
    const environment = new SheddingEnvironment(system, encoding, rewards);
    return scenarios.map((scenario) => {
      const event = emergencyOf(solver, scenario);
      const began = performance.now();
      environment.begin(event, { random });
      const { isCured, order, rounds } = play(network, environment);
      return { isCured, turbinesShed: event.turbinesShed(order), rounds, milliseconds: performance.now() - began };
    });
  },
};
