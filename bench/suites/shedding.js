// Decisions with the model loaded, on fresh scenarios of 39 and 390 buses; then training against Stable-Baselines3's DQN.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inlineContext } from "../../dist/core/context.js";
import { openDecider, openModeSolver, trainSheddingAgent } from "../../dist/index.js";
import { Dqn, greedyAction, randomQ } from "../../dist/learn/dqn.js";
import { seededRandom } from "../../dist/numerics/random.js";
import { quantiles } from "../../dist/numerics/statistics.js";
import { sum } from "../../dist/numerics/vectors.js";
import { conditionsOf } from "../../dist/sso/scenarios.js";
import { emergencyOf } from "../../dist/sso/shedding/agent/events.js";
import { agentSettings } from "../../dist/sso/shedding/agent/settings.js";
import { drawTestSets } from "../../dist/sso/shedding/compare/test-sets.js";
import { measure } from "../../dist/sso/shedding/measurement.js";
import { exhaustiveCure } from "../../dist/sso/shedding/search.js";
import { windGrid } from "../inputs/networks.js";
import { peer } from "../measure.js";

const SEED = 31;
const FAMILIAR = 320;
const EXHAUSTIVE_EVERY = 60;
const LARGE_EVENTS = 200;
const LARGE_TRAINING = { scenarios: 400, pretrainEpisodes: 100, episodes: 2000 };
const PEER_STEPS = 3000;
const [STATES, ACTIONS] = [64, 91];

function millisecondsOf(work) {
  const start = performance.now();
  const output = work();
  return { ms: performance.now() - start, output };
}

/** With `searched`, the same events decided by search alone, it also states the turbines that the agent saves. */
function timingRow(what, runs, searched) {
  const [median, p99] = quantiles(
    runs.map(({ ms }) => ms),
    [0.5, 0.99],
  );
  const shed = (some) => sum(some.map(({ output }) => output.turbinesShed));
  const saving = searched ? `; ${(100 * (1 - shed(runs) / shed(searched))).toFixed(2)}% fewer turbines` : "";
  const ours = `${median.toFixed(1)} ms median, ${p99.toFixed(1)} ms at the 99th percentile${saving}`;
  return { what: `Confirmed shedding order ${what}, ${runs.length} events`, ours, median };
}

export async function decisionRows() {
  const solver = await openModeSolver();
  const sets = await drawTestSets(inlineContext({ seed: SEED }), solver.system, FAMILIAR);
  const scenarios = sets.flatMap((set) => set.scenarios);
  const random = seededRandom(SEED);
  const deciders = [await openDecider(), await openDecider(undefined, { model: false })];
  const pairs = scenarios.map((scenario) => {
    const measurement = measure(solver, solver.solve(scenario), random);
    return deciders.map((decider) => millisecondsOf(() => decider.decide(measurement)));
  });
  const [chain, searched] = deciders.map((_, k) => pairs.map((pair) => pair[k]));
  const plain = scenarios
    .filter((_, k) => k % EXHAUSTIVE_EVERY === 0)
    .map((scenario) => millisecondsOf(() => exhaustiveCure(emergencyOf(solver, scenario), -0.5, Infinity)).ms);
  const [floor] = quantiles(plain, [0.5]);
  return [
    timingRow("on 39 buses, with the agent", chain, searched),
    timingRow("on 39 buses, by search alone", searched),
  ].map(({ median, ...row }) => ({
    ...row,
    peer: `Confirming every order in turn: ${floor.toFixed(0)} ms median`,
    ratio: `${(floor / median).toFixed(0)}×`,
  }));
}

/** Trains an agent for `study` into `folder`. A short training is enough to time it. */
export async function trainLargeAgent(study, folder) {
  await trainSheddingAgent(study, { ...LARGE_TRAINING, workers: 1, out: folder });
  return join(folder, "agent.safetensors");
}

/** The example ten times over, with 90 farms and 20 capacitors. Both deciders get the same measurements. */
export async function largeRows(study, model, count = LARGE_EVENTS) {
  const solver = await openModeSolver(study);
  const deciders = [await openDecider(study, { model }), await openDecider(study, { model: false })];
  const [conditions, random] = [conditionsOf(solver.system.catalogue), seededRandom(SEED)];
  const runs = [[], []];
  while (runs[0].length < count) {
    const wind = 7 + 4 * random.uniform();
    const windMs = solver.system.farms.map(() => wind + 2 * random.uniform() - 1);
    const measurement = measure(
      solver,
      solver.solve({ ...conditions[random.index(conditions.length)], windMs }),
      random,
    );
    const pair = deciders.map((decider) => millisecondsOf(() => decider.decide(measurement)));
    if (pair[0].output.status !== "stable") for (const [k, run] of pair.entries()) runs[k].push(run);
  }
  return [timingRow("on 390 buses, with the agent", ...runs), timingRow("on 390 buses, by search alone", runs[1])];
}

/** As the peer's script does: an action, a stored transition and an update, with an environment that does no work. */
function learnerMs(steps) {
  const { dqn } = agentSettings({});
  const random = seededRandom(SEED);
  const agent = new Dqn(randomQ(STATES, ACTIONS, dqn, random), dqn);
  const draw = () => Float32Array.from({ length: STATES }, () => random.normal());
  const step = () => {
    const state = draw();
    const action = greedyAction(agent.network, state, ACTIONS);
    agent.replay.add(state, Float32Array.of(action), -action / ACTIONS, draw(), action % 2 === 1);
    agent.update(random);
  };
  Array.from({ length: 4 * dqn.batchSize }, step);
  return millisecondsOf(() => Array.from({ length: steps }, step)).ms / steps;
}

function trainingRow() {
  const ours = learnerMs(PEER_STEPS);
  const theirs = (1000 * peer("sb3_dqn.py", String(PEER_STEPS)).output.seconds) / PEER_STEPS;
  return {
    what: "DQN step and update, 2 × 128 units, batch 64",
    ours: `${ours.toFixed(2)} ms, double and dueling`,
    peer: `Stable-Baselines3: ${theirs.toFixed(2)} ms, plain`,
    ratio: `${(theirs / ours).toFixed(1)}×`,
  };
}

export default async function suite() {
  const small = await decisionRows();
  const folder = mkdtempSync(join(tmpdir(), "headroom-bench-"));
  const { study } = windGrid(folder, 10);
  const large = await largeRows(study, await trainLargeAgent(study, join(folder, "agent")));
  rmSync(folder, { recursive: true });
  return [...small, ...large, trainingRow()];
}
