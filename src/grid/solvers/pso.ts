import { seededRandom } from "../../numerics/random.js";
import { clamp, maximum, tabulate } from "../../numerics/vectors.js";
import { Evaluator, type Found, type SearchModel, Tally } from "../model/model.js";

const PARTICLES = 200;
/** Clerc's constriction coefficients. */
const INERTIA = 0.7298;
const PULL = 1.49618;

/**
 * Particle swarm optimisation on a ring. A particle has two coordinates from 0 to 1 at each site, which choose its change
 * of the network and its battery. Its fitness is the cost plus a penalty on what it leaves uncovered.
 */
export function swarmPlan(model: SearchModel, budget: number, seed: number): Found {
  const { sites } = model;
  const random = seededRandom(seed);
  const tally = new Tally();
  const evaluator = new Evaluator(model);
  const penalty = 20 * maximum([1, ...sites.map(({ cost }) => maximum(cost))]);
  const among = <T>(all: readonly T[], at: number): T => all[Math.min(all.length - 1, Math.floor(at * all.length))];
  const fitnessAt = (x: Float64Array): number => {
    evaluator.load(sites.map(({ byChange }, s) => among(among(byChange, x[2 * s]), x[2 * s + 1])));
    const violation = evaluator.violation();
    tally.evaluations++;
    tally.offer(evaluator, violation);
    return evaluator.total() + penalty * (violation + (violation > 0 ? 0.05 : 0));
  };
  const swarm = Array.from({ length: PARTICLES }, (_, n) => {
    const x = tabulate(2 * sites.length, () => (n === 0 ? 0 : random.uniform()));
    return { x, velocity: new Float64Array(x.length), best: x.slice(), fitness: fitnessAt(x) };
  });
  for (let n = 0; tally.evaluations < budget; n = (n + 1) % PARTICLES) {
    const particle = swarm[n];
    const { x, velocity, best } = particle;
    const neighbours = [swarm[(n + PARTICLES - 1) % PARTICLES], swarm[(n + 1) % PARTICLES]];
    const leader = neighbours.reduce((a, b) => (b.fitness < a.fitness ? b : a), particle).best;
    for (let d = 0; d < x.length; d++) {
      // One draw holds enough bits for both pulls.
      const draw = random.uniform();
      const second = draw * 2 ** 24 - Math.floor(draw * 2 ** 24);
      const pull = draw * (best[d] - x[d]) + second * (leader[d] - x[d]);
      velocity[d] = clamp(INERTIA * velocity[d] + PULL * pull, -0.5, 0.5);
      x[d] = clamp(x[d] + velocity[d], 0, 1);
    }
    const fitness = fitnessAt(x);
    if (fitness > particle.fitness) continue;
    particle.fitness = fitness;
    best.set(x);
  }
  return tally.found();
}
