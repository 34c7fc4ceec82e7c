import { expect, test } from "vitest";
import { seededRandom } from "../numerics/random.js";
import { combine, extremesOf, magnitudesOf, peakOf, peakStepOf, stepsAbove } from "./series.js";

test("the kernels agree with plain arithmetic at any length, whatever a longer series left behind", () => {
  const random = seededRandom(7);
  for (const steps of [37, 1, 2, 3, 4, 18, 8761, 5]) {
    const draw = (size, mean = 0) => Float32Array.from({ length: steps }, () => mean + size * random.normal());
    const [p, q, other, negative] = [draw(50), draw(30), draw(5), draw(1, -20)];
    const errorOf = (values, at) => Math.max(...Array.from(values, (it, t) => Math.abs(it - at(t))));
    const terms = [
      [1, p],
      [-0.3, other],
    ];
    const room = (t) => Math.sign(40 - Math.abs(q[t])) * Math.sqrt(Math.abs(1600 - q[t] ** 2));
    const sum = (t) => p[t] - 0.3 * other[t] + 2;
    expect(errorOf(combine(steps, terms, 2, { capacity: 40, q }), (t) => sum(t) - room(t))).toBeLessThan(1e-4);
    expect(errorOf(combine(steps, terms, 2, { capacity: 40 }), (t) => sum(t) - 40)).toBeLessThan(1e-4);
    expect(errorOf(magnitudesOf({ p, q }), (t) => Math.hypot(p[t], q[t]))).toBeLessThan(1e-4);
    const backwards = (t) => (p[t] > 0 ? -p[t] : Math.hypot(p[t], q[t]));
    expect(errorOf(magnitudesOf({ p, q }, -1), backwards)).toBeLessThan(1e-4);
    expect(extremesOf(p)).toEqual([Math.min(...p), Math.max(...p)]);
    expect(peakOf(negative)).toBe(Math.max(...negative));
    expect(negative[peakStepOf(negative)]).toBe(Math.max(...negative));
    expect(stepsAbove(p, 10)).toEqual([...p.keys()].filter((t) => p[t] > 10));
  }
});
