import type { Task } from "../../core/context.js";
import { trainingTask } from "./agent/training.js";
import { tableTask } from "./compare/baselines.js";
import { evaluationTask, trialTask } from "./compare/trials.js";
import { placementTask } from "./pmu-placement.js";
import { rasTask } from "./ras.js";

export const tasks: readonly Task<never, unknown>[] = [
  trainingTask,
  tableTask,
  trialTask,
  evaluationTask,
  rasTask,
  placementTask,
];
