import { z } from "zod";
import type { ParkStudyInput } from "../../formats/park/study.js";
import { CONTROLLERS } from "../../park/controllers.js";
import { MECHANISMS, METHODS, PRESETS } from "../../park/learning/methods.js";
import { between, command, list, option, pathOr, study, text, toggle, whole } from "../command.js";

const park = study(pathOr<ParkStudyInput>());
const rating = between(5, 1e6);
const episodes = whole(1, 20_000).optional();
const ratings = option(list(rating, 50).optional(), "Ratings", "Only these ratings, in kVA. By default the study's.");

const budget = {
  preset: option(z.enum(PRESETS).optional(), "Preset", "`paper` has the paper's networks, rates and reward."),
  episodes: option(
    episodes,
    "Training",
    "Days of training on the expanded site. By default 120, or 600 without imitation; the paper's 365. For peak shaving, batches of months: 500.",
  ),
  pretrainEpisodes: option(
    episodes,
    "Pretraining",
    "Days on the existing site. By default 100, or 400 without imitation; the paper's 365, and no more than the training's.",
  ),
  batchSize: option(
    whole(1, 4096).optional(),
    "Batch size",
    "Transitions in each update. By default 64; the paper's 128.",
  ),
};

export const PARK_COMMANDS = {
  "park plan": command({
    kind: "park",
    title: "Size the transformer",
    about: "Sizes a site's transformer, judging each size under each controller.",
    options: {
      study: park,
      controllers: option(list(z.enum(CONTROLLERS)).optional(), "Controllers", "By default all that apply."),
      kva: ratings,
      sensitivity: option(toggle, "Sensitivity", "Adds the choice under each peak loading from 100% to 150%."),
    },
    load: async () => (await import("./plan-job.js")).parkPlanJob,
  }),
  "park capacity": command({
    kind: "park",
    title: "Find the site's capacity",
    about: "Finds how many more chargers, how much more PV or how much more load a site holds, and what binds.",
    options: {
      study: park,
      of: option(
        text.optional(),
        "Part",
        "`load`, `pv`, `wind`, or a fleet's or heat pump's name. By default the first such name, or `load`.",
      ),
      kva: option(
        rating.optional(),
        "Rating",
        "The transformer's rating, in kVA. By default the study's only or existing one.",
      ),
      controllers: option(
        list(z.enum(CONTROLLERS).exclude(["dtrl"])).optional(),
        "Controllers",
        "By default `static`, `rule` and `mpc`.",
      ),
      maxCurtailment: option(
        between(0, 1).optional(),
        "Curtailment",
        "For `pv` and `wind`: the fraction of the energy that may be curtailed. By default 0.1.",
      ),
    },
    load: async () => (await import("./capacity-job.js")).parkCapacityJob,
  }),
  "park train": command({
    kind: "park",
    title: "Train a dispatch policy",
    about: "Learns a dispatch policy for one transformer size.",
    trains: true,
    options: {
      study: park,
      kva: option(rating, "Rating", "The transformer's rating, in kVA."),
      method: option(z.enum(METHODS).optional(), "Method", "By default `dtrl`, or `scratch` without an expansion."),
      without: option(z.array(z.enum(MECHANISMS)).readonly().optional(), "Without", "Mechanisms to switch off."),
      ...budget,
    },
    load: async () => (await import("./train-job.js")).parkTrainJob,
  }),
  "park run": command({
    kind: "park",
    title: "Run a dispatch policy",
    about: "Runs a saved policy on a study's series, beside the rule and the optimum.",
    options: {
      study: park,
      model: option(text, "Policy", "A policy from `park train` or `park plan`.", { file: true }),
      kva: option(rating.optional(), "Rating", "The rating, in kVA. By default the one that it was trained for."),
    },
    load: async () => (await import("./run-job.js")).parkPolicyJob,
  }),
  "park compare": command({
    kind: "park",
    title: "Compare ways of learning",
    about: "Compares the ways of learning a dispatch policy, over seeds and sizes.",
    trains: true,
    queues: true,
    options: {
      study: park,
      kva: ratings,
      seeds: option(whole(1, 50).default(5), "Seeds", "How many, counting up from the run's own."),
      ...budget,
    },
    load: async () => (await import("./compare-job.js")).parkCompareJob,
  }),
};
