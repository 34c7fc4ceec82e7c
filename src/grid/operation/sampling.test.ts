import { expect, test } from "vitest";
import { sampled } from "./sampling.js";

test("steps that violate different limits by as much are never in one cluster, and each step is in one", () => {
  const steps = [...Array(200).keys()];
  const excesses = [0, 1].map((odd) => Float32Array.from(steps, (t) => (t % 2 === odd ? 1 + t / 200 : -1)));
  const groups = sampled(steps, excesses, 16);
  expect(groups.size).toBe(16);
  expect([...groups.values()].flat().sort((a, b) => a - b)).toEqual(steps);
  for (const [step, members] of groups) {
    expect(members).toContain(step);
    expect(members.every((t) => t % 2 === step % 2)).toBe(true);
  }
  expect(groups.get(199)).toEqual([199]);
});
