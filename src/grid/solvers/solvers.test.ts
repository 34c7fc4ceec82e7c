import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../../numerics/random.js";
import { Evaluator } from "../model/model.js";
import { learningOf, searchSchema } from "../settings.js";
import { beamSearch } from "./beam-search.js";
import { branchAndBound } from "./branch-and-bound.js";
import { solveMilp } from "./milp.js";
import { learnPlan } from "./q-learning.js";

/** Three sites of four options, under two hard requirements and two cuts on one operating cost. */
function modelOf(draws) {
  const part = (draw, n) => Float64Array.from([0, ...draw.slice(3 * n, 3 * n + 3)], (it) => it / 10);
  const sites = draws.map((draw, index) => ({
    ...{ index, cost: part(draw, 0), deviation: new Float64Array(4), absorbed: new Float64Array(4), traits: [0, 0, 0] },
    ...{
      byChange: [
        [0, 1],
        [2, 3],
      ],
      rows: [0, 1, 2, 3],
      cover: [1, 2, 3, 4].map((n) => part(draw, n)),
    },
  }));
  const soft = [undefined, undefined, { zone: 0, price: 2 }, { zone: 0, price: 0.7 }];
  return {
    sites,
    deviation: 0,
    requirements: soft.map((it) => ({ kind: "thermal", sites: [0, 1, 2], base: 0, soft: it })),
  };
}

test("the MILP and the beam search equal enumeration on random cuts, and the learner nearly always does", async () => {
  const draw = fc.array(fc.integer({ min: -2, max: 10 }), { minLength: 15, maxLength: 15 });
  const plans = Array.from({ length: 64 }, (_, n) => [n & 3, (n >> 2) & 3, n >> 4]);
  const learning = learningOf(searchSchema.parse({ episodes: 60 }));
  let [feasible, learned] = [0, 0];
  for (const model of fc.sample(fc.tuple(draw, draw, draw), { seed: 5, numRuns: 25 }).map(modelOf)) {
    const evaluator = new Evaluator(model);
    const least = Math.min(...plans.map((it) => (evaluator.load(it).violation() ? Infinity : evaluator.total())));
    const found = await solveMilp(model);
    const whole = { sites: [0, 1, 2], rows: [0, 1, 2, 3] };
    const beam = beamSearch(model, whole, Array(3).fill([0, 1, 2, 3]), 0);
    expect(found.bound === undefined).toBe(least === Infinity);
    expect(beam === undefined).toBe(least === Infinity);
    if (least === Infinity) continue;
    expect(evaluator.load(beam.options).violation()).toBe(0);
    expect(evaluator.total()).toBeCloseTo(least, 5);
    expect(beam.bound).toBeLessThanOrEqual(least + 1e-9);
    expect(found.cost).toBeCloseTo(least, 2);
    feasible++;
    learned += Number(Math.abs(learnPlan(model, learning, 1, true).cost - least) < 1e-9);
  }
  expect(feasible).toBeGreaterThan(15);
  expect(learned).toBeGreaterThan(0.8 * feasible);
});

test("the MILP equals enumeration on many cuts, of which it takes in only those that bind", async () => {
  const rows = [...Array(60).keys()];
  const plans = Array.from({ length: 64 }, (_, n) => [n & 3, (n >> 2) & 3, n >> 4]);
  for (let seed = 0; seed < 10; seed++) {
    const random = seededRandom(seed);
    const drawn = () => Float64Array.from([0, 1, 2, 3], (o) => o * (0.1 + 0.3 * random.uniform()));
    const few = modelOf([0, 1, 2].map(() => Array(15).fill(0)));
    const model = {
      ...few,
      sites: few.sites.map((it) => ({ ...it, cost: drawn(), rows, cover: rows.map(drawn) })),
      requirements: rows.map((r) => few.requirements[r % 4]),
    };
    const evaluator = new Evaluator(model);
    const least = Math.min(...plans.map((it) => (evaluator.load(it).violation() ? Infinity : evaluator.total())));
    const found = await solveMilp(model);
    expect(found.cost).toBeCloseTo(least, 2);
    expect(found.bound).toBeLessThanOrEqual(least + 1e-9);
  }
});

test("branch and bound equals enumeration where its knapsack tables round the covers", () => {
  const [places, options, rows] = [5, 6, 4].map((count) => [...Array(count).keys()]);
  const plans = Array.from({ length: 6 ** 5 }, (_, n) => places.map((s) => Math.floor(n / 6 ** s) % 6));
  let feasible = 0;
  for (let seed = 0; seed < 20; seed++) {
    const random = seededRandom(seed);
    const few = modelOf(places.map(() => Array(15).fill(0)));
    const sites = few.sites.map((it) => ({
      ...it,
      cost: Float64Array.from(options, (o) => 0.1 * (o + random.uniform()) - 0.2),
      cover: rows.map(() => Float64Array.from(options, (o) => 0.1 * o * (random.uniform() - 0.15))),
    }));
    const model = { ...few, sites, requirements: few.requirements.map((it) => ({ ...it, sites: places })) };
    const evaluator = new Evaluator(model);
    const costOf = (plan) => (evaluator.load(plan).violation() ? Infinity : evaluator.total());
    const least = Math.min(...plans.map(costOf));
    const found = branchAndBound(model, { sites: places, rows }, Array(5).fill(options), 0);
    expect(found === undefined).toBe(least === Infinity);
    if (!found) continue;
    feasible++;
    expect(costOf(found.options)).toBeCloseTo(least, 9);
    expect(found.bound).toBeCloseTo(least, 9);
  }
  expect(feasible).toBeGreaterThan(8);
});

test("the beam search of a knapsack too large for its width nears the optimum, and its bound holds", () => {
  const random = seededRandom(3);
  const sites = Array.from({ length: 40 }, (_, index) => {
    const size = 20 + random.index(60);
    const cost = Float64Array.of(0, size + 5 * random.uniform());
    return { index, cost, size, rows: [0], cover: [Float64Array.of(0, size / 1001)] };
  });
  // By dynamic programming: the least cost of covering at least each whole amount.
  let least = Array.from({ length: 1002 }, (_, n) => (n > 0 ? Infinity : 0));
  for (const { size, cost } of sites)
    least = least.map((it, n) => Math.min(it, cost[1] + least[Math.max(0, n - size)]));
  const model = { sites, deviation: 0, requirements: [{ kind: "voltage", sites: [...sites.keys()], base: 0 }] };
  const { options, bound } = beamSearch(model, { sites: [...sites.keys()], rows: [0] }, Array(40).fill([0, 1]), 0);
  const evaluator = new Evaluator(model).load(options);
  expect(evaluator.violation()).toBe(0);
  expect(evaluator.total()).toBeLessThanOrEqual(1.001 * least[1001]);
  expect(bound).toBeLessThanOrEqual(least[1001] + 1e-9);
  expect(bound).toBeGreaterThan(0.99 * least[1001]);
});
