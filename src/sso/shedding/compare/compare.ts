import { inBatches } from "../../../core/batches.js";
import { type Context, type Task, withProgress } from "../../../core/context.js";
import { InputError } from "../../../core/errors.js";
import { streamSeed } from "../../../numerics/random.js";
import { meanInterval } from "../../../numerics/statistics.js";
import { mean } from "../../../numerics/vectors.js";
import { notAssessed } from "../../coverage.js";
import { ModeSolver } from "../../modes/solver.js";
import { catalogueOf, conditionsOf } from "../../scenarios.js";
import type { System } from "../../system.js";
import { Agent, type AgentData } from "../agent/agent.js";
import { familiarConditions, outageKey } from "../agent/events.js";
import { mmdBands } from "../agent/gate.js";
import { prepareTraining } from "../agent/prepare.js";
import type { AgentOptions } from "../agent/presets.js";
import { agentSettings } from "../agent/settings.js";
import { calibrate, trainRuns } from "../agent/train.js";
import type { CurvePoint } from "../agent/training.js";
import { BEYOND_TRIALS, Decider } from "../decider.js";
import { tableTask } from "./baselines.js";
import {
  LEARNERS,
  type Learner,
  type LearnerResult,
  type SheddingComparison,
  scoreOf,
  setResult,
} from "./comparison.js";
import { drawTestSets, type TestSet } from "./test-sets.js";
import { evaluationTask, type Trial, trialTask } from "./trials.js";
import { workedCases } from "./worked-cases.js";

export interface CompareOptions extends Omit<AgentOptions, "without"> {
  /** Held-out scenarios of the familiar conditions. The other sets are smaller. */
  readonly tests: number;
  /** Training seeds for each learner, counting up from the run's seed. With 0 nothing is trained. */
  readonly seeds: number;
}

/** The comparison trains fifteen runs by default, so each is shorter than that of `sso train`. */
const EPISODES = 12_000;
const BATCH = 50;

/** Runs a task, unless a checkpoint holds its output. */
async function runOnce<Input, Output>(context: Context, task: Task<Input, Output>, input: Input): Promise<Output> {
  const checkpoint = context.checkpoint?.<Output>({ task: task.name, input });
  const kept = await checkpoint?.load();
  if (kept) return kept;
  const output = await context.run(task, input);
  await checkpoint?.save(output);
  return output;
}

async function runTrials(
  context: Context,
  system: System,
  data: AgentData,
  sets: readonly TestSet[],
): Promise<Trial[][]> {
  const all = conditionsOf(catalogueOf(system));
  const tested = new Set(sets.flatMap(({ scenarios }) => scenarios.map(({ linesOut }) => outageKey(linesOut))));
  const familiar = familiarConditions(system).familiar.map((number) => all[number - 1]);
  const entries = inBatches(
    familiar.filter(({ linesOut }) => tested.has(outageKey(linesOut))),
    BATCH,
  ).map((conditions) => runOnce(context, tableTask, { system, conditions }));
  const table = (await withProgress(context, "Filling the look-up table", entries)).flat();
  const work = inBatches(
    sets.flatMap(({ scenarios }) => scenarios),
    BATCH,
  ).map((scenarios, k) =>
    runOnce(context, trialTask, { system, data, table, scenarios, seed: streamSeed(context.seed, 100 + k) }),
  );
  const trials = (await withProgress(context, "Testing", work)).flat();
  return sets.map(({ scenarios }) => trials.splice(0, scenarios.length));
}

const curveMean = ({ curve }: { curve: readonly CurvePoint[] }): number =>
  mean(curve.filter(({ stage }) => stage === "training").map(({ validationReward }) => validationReward));

function learnerResult(name: Learner, runs: LearnerResult["runs"]): LearnerResult {
  const ratios = runs.flatMap(({ score }) => score.ratio ?? []);
  return {
    name,
    runs,
    cureRate: meanInterval(runs.map(({ score }) => score.cureRate)),
    ratio: ratios.length > 0 ? meanInterval(ratios) : null,
    curveMean: meanInterval(runs.map(curveMean)),
  };
}

/** Tests `given`, or else the first agent that it trains, beside the baselines; and compares the learners. */
export async function compareMethods(
  context: Context,
  study: System,
  given: AgentData | undefined,
  options: CompareOptions,
): Promise<SheddingComparison> {
  // The events are drawn from the model itself, and no other method allows for its errors.
  const system = { ...study, shedding: { ...study.shedding, parameterSpread: 0 } };
  const { tests, seeds, episodes = options.preset === "paper" ? undefined : EPISODES } = options;
  if (seeds === 0 && !given) throw new InputError("With 0 seeds there is no agent to test.", "Give a trained model.");
  const names = Object.keys(LEARNERS) as Learner[];
  const runs = names.flatMap((name) => {
    const settings = agentSettings({ ...options, episodes, without: LEARNERS[name] });
    return Array.from({ length: seeds }, (_, k) => ({ settings, seed: context.seed + k }));
  });
  const sets = await drawTestSets(context, system, tests);
  if (sets[0]?.name !== "winds") {
    throw new InputError("No familiar condition of the catalogue oscillates.", "Find some with `headroom sso screen`.");
  }
  const prepared = seeds > 0 && (await prepareTraining(context, system, runs[0].settings));
  const trained = prepared ? await trainRuns(context, system, prepared, runs) : [];
  const data = (given ?? (prepared && calibrate(system, prepared, runs[0], trained[0]).data)) as AgentData;
  const trials = await runTrials(context, system, data, sets);

  let learning: SheddingComparison["learning"] = null;
  if (prepared) {
    const { preset, episodes, pretrainEpisodes, rewards } = runs[0].settings;
    const shared = { system, encoding: prepared.encoding, rewards, scenarios: sets[0].scenarios, seed: context.seed };
    const evaluations = trained.map(({ layers }) => runOnce(context, evaluationTask, { ...shared, layers }));
    const results = (await withProgress(context, "Testing the learners", evaluations)).map((attempts, k) => ({
      seed: runs[k].seed,
      score: scoreOf(attempts, trials[0]),
      curve: trained[k].curve,
    }));
    const learners = names.map((name, n) => learnerResult(name, results.slice(n * seeds, (n + 1) * seeds)));
    const gain = (of: (run: (typeof results)[number]) => number): ReturnType<typeof meanInterval> =>
      meanInterval(learners[0].runs.map((run, k) => of(run) - of(learners[1].runs[k])));
    const transferGain = { cureRate: gain(({ score }) => score.cureRate), curveMean: gain(curveMean) };
    learning = { preset, episodes, pretrainEpisodes, learners, transferGain };
  }
  const { threshold } = data;
  const outcomes = trials.flat().map(({ mmd, attempts }) => ({ mmd, isCured: attempts.agent.isCured }));
  return {
    version: 1,
    seed: context.seed,
    threshold,
    sets: sets.map(({ name }, k) => setResult(name, trials[k], threshold)),
    mmdBands: mmdBands(outcomes, threshold),
    learning,
    cases: workedCases(new Decider(new ModeSolver(study), new Agent(system, data)), context.seed),
    notAssessed: [...notAssessed(system), ...BEYOND_TRIALS],
  };
}
