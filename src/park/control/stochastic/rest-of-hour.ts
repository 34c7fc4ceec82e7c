import { netLoadKw } from "../../window.js";
import type { Planning } from "./horizon.js";
import { position, swingAtKw } from "./lattice.js";
import type { Stage } from "./stage.js";

/** The error of the remaining steps' mean takes these values, in standard deviations, with these probabilities. */
const SCORES = [-1.3, 0, 1.3, 3.2];
const WEIGHTS = [0.24, 0.52, 0.21, 0.03];
/** The share of the present step's surprise that lasts for the rest of the hour. */
const PERSISTENCE = 0.5;

/** What is left of the hour after the present step, as a few outcomes. */
export interface RestOfHour {
  /** Its nodes are the outcomes, in ascending order. Undefined in the hour's last step. */
  readonly stage?: Stage;
  readonly weights: readonly number[];
  /** For each outcome, the fractional node of the plan at which the whole hour ends. */
  readonly nodes: readonly number[];
}

/** The rest of the plan's present `stage`, given the hour's steps so far. */
export function restOfHour({ simulator, outlook: { hours, model }, others }: Planning, stage: Stage): RestOfHour {
  const { site, t } = simulator;
  const { data } = site;
  const h = hours.of[t];
  const first = hours.edges[h];
  const end = hours.edges[h + 1];
  const steps = end - first;
  const left = end - t - 1;
  const plannedKw = others.plannedKw(first);
  let pastKw = 0;
  for (let step = first; step <= t; step++) pastKw += netLoadKw(data, step) - plannedKw;
  if (left === 0) return { weights: [1], nodes: [position(stage.loadsKw, pastKw / steps)] };

  const forecast = model.forecast(hours, h, 0);
  const expectedKw = (step: number): number => forecast.meanKw + model.withinHour.offsetKw(hours, step);
  // The hour's forecast knew its first step, so it implies the mean of the others, whose error is larger by this factor.
  const widening = steps / (steps - 1);
  const impliedKw = (expectedKw(first) - netLoadKw(data, first)) / (steps - 1);
  const surpriseKw = t === first ? 0 : netLoadKw(data, t) - expectedKw(t) - impliedKw;
  let meanKw = impliedKw + PERSISTENCE * surpriseKw - plannedKw;
  let buyPrice = 0;
  for (let step = t + 1; step < end; step++) {
    meanKw += expectedKw(step) / left;
    buyPrice += data.buyPrice[step] / left;
  }
  // The highest of n normal values exceeds their mean by about (1 − 1/n) √(ln n), times a constant.
  const swingShare = widening * (1 - 1 / left) * Math.sqrt(Math.log(left) / Math.log(steps));
  const loadsKw = SCORES.slice();
  const swingsKw = SCORES.slice();
  const nodes = SCORES.slice();
  for (let i = 0; i < SCORES.length; i++) {
    const z = SCORES[i];
    loadsKw[i] = meanKw + z * widening * (z < 0 ? forecast.downKw : forecast.upKw);
    swingsKw[i] = swingShare * swingAtKw(forecast, z);
    nodes[i] = position(stage.loadsKw, (pastKw + left * loadsKw[i]) / steps);
  }
  return {
    stage: {
      ...stage,
      hours: left * data.hours[t],
      loadsKw,
      swingsKw,
      buyPrice: stage.buyPrice === stage.sellPrice ? stage.buyPrice : Math.max(buyPrice, stage.sellPrice),
    },
    weights: WEIGHTS,
    nodes,
  };
}
