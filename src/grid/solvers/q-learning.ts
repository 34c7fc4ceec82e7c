import { type Random, seededRandom } from "../../numerics/random.js";
import { sum } from "../../numerics/vectors.js";
import { type Found, type SearchModel, Tally } from "../model/model.js";
import type { Learning } from "../settings.js";
import { type Action, Environment, STOP } from "./environment.js";

/** What the plain learner pays for a step that cures nothing, or that breaks something: one typical cure. */
const PLAIN_PENALTY = 100;
/** Its Q-values begin at the cost of three cures while a violation is left. From zero it would try every action first. */
const PLAIN_START = -300;
/** Every so many episodes, one follows the Q-values alone. */
const GREEDY_EVERY = 5;

/** The evaluations that any heuristic solver may use. */
export function budgetOf({ sites }: SearchModel, { episodes, steps }: Learning): number {
  return episodes * Math.max(steps, 3 * sites.length);
}

/** A state's Q-values, and the places of its open actions. */
interface Choice {
  readonly actions: readonly Action[];
  readonly q: Float32Array;
  readonly open: number[];
}

/** The first open action with the largest Q-value. */
function greedyIn({ q, open }: Choice): number {
  let best = open[0];
  for (const a of open) if (q[a] > q[best]) best = a;
  return best;
}

class Learner {
  readonly tally = new Tally();
  private readonly environment: Environment;
  private readonly table = new Map<number, Float32Array>();
  private readonly penalties: Float64Array;
  /** The heuristic H of each site. */
  private readonly heuristics: readonly number[];
  /** Room for a value of each action. */
  private readonly values: Float64Array;
  /** Zones are independent, so the best plan takes each from its own best episode. */
  private readonly best: { violation: number; cost: number }[] = [];
  private readonly bestPlan: number[];

  constructor(
    private readonly model: SearchModel,
    private readonly settings: Learning,
    private readonly guided: boolean,
    private readonly random: Random,
  ) {
    this.environment = new Environment(model, guided);
    this.bestPlan = model.sites.map(() => 0);
    this.heuristics = model.sites.map(({ traits }) => sum(traits.map((it, n) => settings.heuristicWeights[n] * it)));
    this.values = new Float64Array(1 + sum(model.sites.map(({ cost }) => cost.length)));
    const { prices, unit } = this.environment;
    this.penalties = prices.map((price, r) => settings.penalties?.[model.requirements[r].kind] ?? price / unit);
  }

  /** Guided: R = −Δcost + λ₃ Δe^−|ΔV| + λ₄ Δ(renewables stored) − λ₅ Δviolations, with losses priced into the cost. */
  private reward(action: Action): number {
    if (action === STOP) return 0;
    const { environment, settings, model } = this;
    const { deviation, absorbed } = model.sites[action.site];
    const old = environment.evaluator.plan[action.site];
    const next = action.option;
    const saving = environment.saving(action) / environment.unit;
    if (!this.guided) {
      const relief = environment.relief(action);
      return saving - (relief < 0 || (relief === 0 && environment.focus >= 0) ? PLAIN_PENALTY : 0);
    }
    const quality = (option: number): number => Math.exp(-Math.abs(model.deviation + deviation[option]));
    return (
      saving +
      settings.voltageReward * (quality(next) - quality(old)) +
      settings.renewableReward * (absorbed[next] - absorbed[old]) +
      environment.relief(action, this.penalties)
    );
  }

  /** A guided Q-value begins as its action's reward. That, and each test of a saving, counts as an evaluation. */
  private choice(): Choice {
    const { environment, guided, tally } = this;
    const [actions, state] = [environment.actions(), environment.state()];
    const start = guided ? Number.NaN : environment.focus < 0 ? 0 : PLAIN_START;
    let q = this.table.get(state);
    if (!q) {
      q = new Float32Array(actions.length).fill(start);
      this.table.set(state, q);
    }
    const open: number[] = [];
    for (let a = 0; a < actions.length; a++) {
      if (!environment.isOpen(actions[a])) continue;
      const isSaving = guided && environment.focus < 0 && actions[a] !== STOP;
      if (isSaving || Number.isNaN(q[a])) tally.evaluations++;
      if (isSaving && environment.relief(actions[a]) < 0) continue;
      if (Number.isNaN(q[a])) q[a] = this.reward(actions[a]);
      open.push(a);
    }
    return { actions, q, open };
  }

  /** With chance ε it explores: at random when plain, and by P ∝ exp((Q + ηH)/τ) when guided. */
  private pick(choice: Choice, episode: number, isGreedy: boolean): number {
    const { settings, random, values, heuristics } = this;
    const { actions, q, open } = choice;
    let greedy = greedyIn(choice);
    if (isGreedy) return greedy;
    let epsilon = Math.max(settings.minEpsilon, settings.epsilon * settings.epsilonDecay ** episode);
    if (!this.guided) return random.uniform() < epsilon ? open[random.index(open.length)] : greedy;

    let total = 0;
    for (const a of open) total += q[a];
    const spread = (q[greedy] - total / open.length) / settings.spreadThreshold;
    if (spread > 1) epsilon *= Math.exp(-settings.spreadDecay * spread);
    const isAdopted = random.uniform() < settings.adoption * (1 - episode / settings.episodes);
    const scale = isAdopted ? settings.heuristicScale * Math.exp(-settings.heuristicDecay * episode) : 0;
    let best = -Infinity;
    for (const a of open) {
      values[a] = q[a] + (actions[a] === STOP ? 0 : scale * heuristics[actions[a].site]);
      if (values[a] <= best) continue;
      best = values[a];
      greedy = a;
    }
    if (random.uniform() >= epsilon) return greedy;
    const temperature = settings.temperature / Math.log(episode + 2);
    let weight = 0;
    for (const a of open) {
      values[a] = Math.exp((values[a] - best) / temperature);
      weight += values[a];
    }
    let left = random.uniform() * weight;
    for (const a of open) {
      left -= values[a];
      if (left <= 0) return a;
    }
    return greedy;
  }

  run(episode: number): void {
    const { environment, settings, tally, model } = this;
    const steps = budgetOf(model, settings) / settings.episodes;
    environment.reset();
    tally.evaluations++;
    if (episode === 0) tally.offer(environment.evaluator);
    environment.zones.forEach(({ sites }, zone) => {
      environment.enter(zone);
      this.runZone(episode, (steps * sites.length) / model.sites.length);
    });
    tally.offer(environment.evaluator.load(this.bestPlan));
  }

  private keepIfBest(): void {
    const { environment, best } = this;
    const { zone, evaluator } = environment;
    const [violation, known] = [evaluator.violation(environment.hard[zone]), best[zone]];
    if (known && violation > known.violation + 1e-9) return;
    const cost = environment.zoneCost();
    if (known && violation > known.violation - 1e-9 && cost >= known.cost) return;
    best[zone] = { violation, cost };
    for (const s of environment.zones[zone].sites) this.bestPlan[s] = evaluator.plan[s];
  }

  /** Takes a zone's steps, then updates them from the last to the first. No later zone depends on them. */
  private runZone(episode: number, steps: number): void {
    const { environment, settings, tally } = this;
    const taken: { q: Float32Array; a: number; reward: number; next: Choice }[] = [];
    let choice = this.choice();
    while (taken.length < steps) {
      const a = this.pick(choice, episode, episode % GREEDY_EVERY === 0);
      const action = choice.actions[a];
      if (action === STOP) break;
      tally.evaluations++;
      const reward = this.reward(action);
      environment.step(action);
      if (environment.focus < 0) this.keepIfBest();
      const next = this.choice();
      taken.push({ q: choice.q, a, reward, next });
      choice = next;
    }
    this.keepIfBest();
    for (const { q, a, reward, next } of taken.reverse()) {
      const target = reward + settings.discount * next.q[greedyIn(next)];
      q[a] += settings.learningRate * (target - q[a]);
    }
  }
}

/** Q-learning with hybrid guidance, which stops once it has converged; or plain Q-learning, which uses its whole budget. */
export function learnPlan(model: SearchModel, settings: Learning, seed: number, guided: boolean): Found {
  const learner = new Learner(model, settings, guided, seededRandom(seed));
  const { tally } = learner;
  const costs: number[] = [];
  const budget = budgetOf(model, settings);
  for (let episode = 0; tally.evaluations < budget; episode++) {
    learner.run(episode);
    costs.push(tally.violation > 0 ? Number.NaN : tally.cost);
    const gain = costs[episode - settings.patience] - tally.cost;
    if (guided && (episode + 1 >= settings.episodes || gain <= settings.tolerance * Math.abs(tally.cost))) break;
  }
  return tally.found();
}
