import type { ResumableTask } from "../../learn/resumable.js";
import { experimentTask } from "./experiment.js";
import { imitationTask } from "./imitation.js";
import { peakTask } from "./peak/training.js";
import { type Trained, type TrainingPlan, type TrainingState, trainChunk } from "./training.js";

export const trainTask: ResumableTask<TrainingPlan, TrainingState, Trained> = {
  name: "learning.train",
  run: ({ plan, state }, tick) => trainChunk(plan, state, tick),
};

export const tasks = [trainTask, experimentTask, imitationTask, peakTask];
