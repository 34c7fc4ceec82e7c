import { expect, test } from "vitest";
import { pooledVector } from "./pool.js";

test("pooled vectors start at zero and never overlap, also across buffers", () => {
  const lengths = Array.from({ length: 60 }, (_, k) => (k * 397) % 2500);
  const vectors = lengths.map((length, k) => {
    const vector = pooledVector(length);
    expect(vector.length === length && vector.every((it) => it === 0)).toBe(true);
    return vector.fill(k + 1);
  });
  expect(vectors.every((vector, k) => vector.every((it) => it === k + 1))).toBe(true);
});
