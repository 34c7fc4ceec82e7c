import { greedyAction } from "../../../learn/dqn.js";
import type { Mlp } from "../../../learn/mlp.js";
import type { Order } from "../orders.js";
import type { SheddingEnvironment } from "./environment.js";

export interface Play {
  readonly order: Order;
  readonly rounds: number;
  readonly isCured: boolean;
  readonly reward: number;
}

/** Runs the current episode to its end with the greedy policy. */
export function play(network: Mlp, environment: SheddingEnvironment): Play {
  let reward = 0;
  while (environment.status === "running") {
    reward += environment.step(
      Float32Array.of(greedyAction(network, environment.state, environment.spaces.actions.length)),
    );
  }
  const { order, rounds, isCured } = environment;
  return { order, rounds, isCured, reward };
}
