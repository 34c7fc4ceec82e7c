import { percent } from "../../core/text.js";
import { encodeAgent } from "../../formats/sso/agent.js";
import { mean } from "../../numerics/vectors.js";
import type { Job } from "../../runtime/job.js";
import { notAssessed } from "../../sso/coverage.js";
import { untrainedConditions } from "../../sso/shedding/agent/events.js";
import { mmdBands } from "../../sso/shedding/agent/gate.js";
import { prepareTraining } from "../../sso/shedding/agent/prepare.js";
import type { AgentOptions } from "../../sso/shedding/agent/presets.js";
import { agentSettings } from "../../sso/shedding/agent/settings.js";
import type { AgentTraining } from "../../sso/shedding/agent/train.js";
import { calibrate, trainRuns } from "../../sso/shedding/agent/train.js";
import { BEYOND_TRIALS } from "../../sso/shedding/decider.js";
import { openCase, type SsoStudyRequest } from "./case.js";

export type SsoTrainRequest = SsoStudyRequest & AgentOptions;
export type SsoTrainResult = AgentTraining;

/** Below this share of cures, the search does much of the work. */
const GOOD_CURE_RATE = 0.9;
const UNTRAINED = "outages and turbine counts that training never saw, which `sso compare` tests";

export const ssoTrainJob: Job<SsoTrainRequest, SsoTrainResult> = async (request, context) => {
  const run = { settings: agentSettings(request), seed: context.seed };
  const { system, warnings } = await openCase({ study: request.study });
  const prepared = await prepareTraining(context, system, run.settings);
  const [trained] = await trainRuns(context, system, prepared, [run]);
  const { data, validated } = calibrate(system, prepared, run, trained);

  const { preset, without, pretrainEpisodes, episodes, dqn } = run.settings;
  const named = system.shedding.pretrainCondition ?? prepared.pretrain;
  if (named !== prepared.pretrain && pretrainEpisodes > 0) {
    warnings.push(`Condition ${named} gives no unstable scenario, so pretraining used condition ${prepared.pretrain}.`);
  }
  const cureRate = mean(validated.map(({ isCured }) => Number(isCured)));
  if (cureRate < GOOD_CURE_RATE) {
    warnings.push(
      `The agent cures only ${percent(cureRate)} of the validation scenarios, so the search will often decide. ` +
        "Train for more episodes, or see with `headroom sso compare` whether they can be cured.",
    );
  }
  const result: SsoTrainResult = {
    version: 1,
    preset,
    without,
    seed: run.seed,
    scenarios: prepared.training.scenarios.length,
    conditions: new Set(prepared.training.scenarios.map(({ condition }) => condition)).size,
    pretrainCondition: pretrainEpisodes > 0 ? prepared.pretrain : null,
    pretrainEpisodes,
    episodes,
    updates: trained.updates,
    trainSeconds: trained.seconds,
    hiddenLayers: dqn.hiddenLayers,
    batchSize: dqn.batchSize,
    threshold: data.threshold,
    validation: {
      scenarios: validated.length,
      cureRate,
      turbinesShed: mean(validated.map(({ turbinesShed }) => turbinesShed)),
      rounds: mean(validated.map(({ rounds }) => rounds)),
      mmdBands: mmdBands(validated, data.threshold),
    },
    curve: trained.curve,
    notAssessed: [
      ...notAssessed(system),
      ...untrainedConditions(system, prepared.training),
      UNTRAINED,
      ...BEYOND_TRIALS,
    ],
  };
  return {
    result,
    solved: true,
    warnings,
    report: async () => (await import("../../report/sso/training.js")).trainingReport(system, result, warnings),
    async *files() {
      yield { name: "agent.safetensors", content: encodeAgent(system, data, run) };
    },
  };
};
