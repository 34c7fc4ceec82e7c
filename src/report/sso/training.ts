import { amount, counted, listed, percent } from "../../core/text.js";
import { meanInterval } from "../../numerics/statistics.js";
import type { MmdBand } from "../../sso/shedding/agent/gate.js";
import type { AgentTraining } from "../../sso/shedding/agent/train.js";
import type { CurvePoint } from "../../sso/shedding/agent/training.js";
import type { System } from "../../sso/system.js";
import { rounded, type Trace } from "../chart.js";
import { figuresTable, notices, type Part, type Report, type Table } from "../document.js";
import { illustrativeText } from "./basis.js";
import { modelSection, SUBJECT } from "./parts.js";

const QUANTITIES = {
  reward: { axis: "Reward", scale: 1, caption: "The mean reward of an episode, exploration included." },
  validationReward: {
    axis: "Reward",
    scale: 1,
    caption: "The mean reward on validation scenarios, with no exploration.",
  },
  cureRate: { axis: "Cured (%)", scale: 100, caption: "The share of validation scenarios cured, with no exploration." },
} as const;

/** Each learner's curve is the mean over its runs, with a 95% Student-t band when it has several. */
export function curveChart(
  learners: readonly { name: string; curves: readonly (readonly CurvePoint[])[] }[],
  quantity: keyof typeof QUANTITIES,
  stage: CurvePoint["stage"] = "training",
): Part {
  const { axis, scale, caption } = QUANTITIES[quantity];
  const traces = learners.map(({ name, curves }): Trace => {
    const runs = curves.map((curve) => curve.filter((point) => point.stage === stage));
    const intervals = runs[0].map((_, k) => meanInterval(runs.map((points) => scale * points[k][quantity])));
    const [y, low, high] = (["mean", "low", "high"] as const).map((key) =>
      rounded(
        intervals.map((it) => it[key]),
        3,
      ),
    );
    return {
      name,
      style: "line",
      x: runs[0].map(({ episode }) => episode),
      y,
      band: runs.length > 1 ? { low, high } : undefined,
    };
  });
  const y = { title: axis, max: quantity === "cureRate" ? 100 : undefined };
  return { kind: "chart", caption, chart: { type: "xy", x: { title: "Episode", values: [0], min: 0 }, y, traces } };
}

export function mmdTable(caption: string, bands: readonly MmdBand[], threshold: number): Table {
  return figuresTable(
    caption,
    ["MMD", "Gate", "Events", "Cured by the agent alone"],
    bands.map(({ from, to, events, cureRate }) => [
      `${amount(from, 3)} to ${amount(to, 3)}`,
      to <= threshold ? "Open" : "Shut",
      amount(events),
      percent(cureRate),
    ]),
  );
}

export function trainingReport(system: System, training: AgentTraining, warnings: readonly string[]): Report {
  const { validation, threshold, pretrainCondition, without } = training;
  const own = [{ name: "Agent", curves: [training.curve] }];
  const pretraining = `${counted(training.pretrainEpisodes, "episode")} on condition ${pretrainCondition}, then `;
  const how =
    `${pretrainCondition === null ? "" : pretraining}${counted(training.episodes, "episode")} on ` +
    `${counted(training.scenarios, "scenario")} of ${counted(training.conditions, "condition")}` +
    `${without.length > 0 ? `, without ${listed(without, "or")}` : ""}.`;
  const figures = [
    { label: "Turbines shed", value: amount(validation.turbinesShed), note: "mean" },
    { label: "Rounds", value: amount(validation.rounds, 2), note: `mean, of at most ${system.shedding.rounds}` },
    { label: "Gate", value: amount(threshold, 3), note: "the largest MMD let through" },
    { label: "Training", value: `${amount(training.trainSeconds)} s`, note: counted(training.updates, "update") },
  ];
  return {
    title: system.name,
    subject: SUBJECT,
    answer:
      `On the conditions that it was trained on, the agent alone cures ${percent(validation.cureRate)} of ` +
      `${counted(validation.scenarios, "scenario")} with new winds, within ${counted(system.shedding.rounds, "round")}.`,
    summary: [
      { kind: "figures", figures },
      {
        kind: "text",
        text: `${how} Among the result files the model is agent.safetensors: name it as the study's \`shedding.model\`.`,
      },
      {
        kind: "text",
        text:
          "The gate admits an event whose maximum mean discrepancy (MMD) from the training scenarios is small. " +
          "`sso decide` then takes the agent's order only if the mode solver confirms it and the search finds no smaller one.",
      },
      ...illustrativeText(system),
      ...notices(warnings),
    ],
    sections: () => [
      ...(pretrainCondition === null
        ? []
        : [{ title: "Pretraining", parts: [curveChart(own, "reward", "pretraining")] }]),
      {
        title: "Training",
        parts: (["reward", "validationReward", "cureRate"] as const).map((it) => curveChart(own, it)),
      },
      {
        title: "The gate",
        parts: [
          mmdTable(
            "Success against MMD, on the validation scenarios. They are all of trained conditions, so they do not show how well the gate refuses others.",
            validation.mmdBands,
            threshold,
          ),
        ],
      },
      modelSection(system),
    ],
  };
}
