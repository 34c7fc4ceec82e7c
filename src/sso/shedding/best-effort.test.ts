import { describe, expect, test } from "vitest";
import { example } from "../../../test/support/sso.js";
import { readSystem } from "../../formats/sso/study.js";
import { seededRandom } from "../../numerics/random.js";
import { ModeSolver } from "../modes/solver.js";
import { Decider } from "./decider.js";
import { orderOf } from "./decision.js";
import { Emergency } from "./emergency.js";
import { measure } from "./measurement.js";
import { NO_ALLOWANCE } from "./orders.js";
import { planOrder } from "./plan.js";

const system = await readSystem(example("study.yaml"));
const solver = new ModeSolver({ ...system, shedding: { ...system.shedding, maxLossMw: 300 } });
const trip = (line) => solver.solve({ ...system.normal, linesOut: [line] });
const plan = (event) => planOrder(event, { delayS: 0 }, { isEstimateFirst: true });

describe("when no order is confirmed", () => {
  test("a topology that two PMUs cannot rule out does not leave the estimated one growing", () => {
    const point = solver.solve({ ...system.normal, linesOut: ["2-25"], windMs: system.farms.map(() => 10) });
    const decision = new Decider(solver).decide(measure(solver, point, seededRandom(1), 1, new Set([16, 26])));
    expect(decision).toMatchObject({ status: "incurable", confident: false, estimate: { linesOut: ["2-25"] } });
    expect(decision.lostMw).toBeLessThanOrEqual(300);
    const truth = new Emergency(solver, point);
    expect(truth.sigma(orderOf(truth, decision))).toBeLessThan(-2);
  });

  test.each([100, 300])("a margin that rises with shedding does not hold back the order within %d MW", (maxLossMw) => {
    const point = trip("25-26");
    const marginOf = (_point, _mode, units) => ({ ...NO_ALLOWANCE, margin: 70 + (point.units[8] - units[8]) / 10 });
    const { status, order } = plan(new Emergency(solver, point, maxLossMw, { marginOf }));
    const truth = new Emergency(solver, point, maxLossMw);
    const rivals = Array.from({ length: 11 }, (_, parts) => truth.nothing.with(8, parts));
    expect([status, truth.allows(order)]).toEqual(["incurable", true]);
    for (const rival of rivals.filter((it) => truth.allows(it)))
      expect(truth.sigma(order)).toBeLessThan(truth.sigma(rival) + 0.06);
  });

  test("an order that damps every topology is not given up for one that damps the estimate alone", () => {
    const marginOf = () => ({ ...NO_ALLOWANCE, margin: 0.5 });
    const wide = () => ({ ...NO_ALLOWANCE, margin: 70 });
    const other = new Emergency(solver, trip("25-26"), 300, { marginOf: wide });
    const event = new Emergency(solver, trip("2-25"), 300, { marginOf, alternatives: [other] });
    const { status, order } = plan(event);
    expect(status).toBe("incurable");
    for (const state of event.states) expect(state.modes(order)[0].sigma).toBeLessThan(-0.5);
  });
});
