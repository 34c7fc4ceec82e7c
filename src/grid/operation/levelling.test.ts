import { expect, test } from "vitest";
import { level } from "./levelling.js";

test("levelling equalises the marginal loss within each price, and keeps the energy and the range", () => {
  const [mw, state] = [Float64Array.of(-2, 0, 0, 0, 2, 0), Float64Array.of(0, 2, 2, 2, 2, 0, 0)];
  const range = { least: Float32Array.of(-2, -2, -2, -2, 1.5, -2), most: new Float32Array(6).fill(2) };
  const battery = { powerMw: 2, storedPerMw: 1, drawnPerMw: 1, range };
  level({ mw, state }, battery, Float64Array.of(1, 1, 1, 3, 3, 3), Float32Array.of(0, 0, -0.01, 0, 0, 0), 0.01);
  for (const [t, it] of [-5 / 6, -5 / 6, -1 / 3, 0.25, 1.5, 0.25].entries()) {
    expect(mw[t]).toBeCloseTo(it, 6);
    expect(state[t + 1]).toBeCloseTo(state[t] - mw[t], 9);
  }
});
