import fc from "fast-check";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { expect, test } from "vitest";
import { z } from "zod";
import { fuzz } from "../../test/support/mutate.js";
import { largestGap, perceptron } from "../../test/support/perceptron.js";
import { InputError } from "../core/errors.js";
import { randomLayers } from "../learn/layers.js";
import { seededRandom } from "../numerics/random.js";
import { decodeModel, encodeModel } from "./model-file.js";
import { encodeOnnx } from "./onnx.js";

const model = {
  kind: "test policy",
  states: [
    { name: "负荷", offset: 500, scale: 250 },
    { name: "price", offset: 0.5, scale: 0.1 },
    { name: "soc", offset: 0, scale: 1 },
  ],
  actions: [
    { name: "gt", offset: 10, scale: 100 },
    { name: "battery", offset: 0, scale: 200 },
  ],
  networks: { actor: randomLayers([3, 9, 5, 2], seededRandom(1), 1) },
  arrays: { extra: Float32Array.of(1, 2, 3) },
  about: { site: "works" },
};
const bytes = encodeModel(model);
const decode = (data, kind = model.kind) => decodeModel(data, "m.safetensors", kind, z.object({ site: z.string() }));
const edited = (from, to) => Buffer.from(Buffer.from(bytes).toString("latin1").replace(from, to), "latin1");

test("a model comes back as it was", () => {
  expect(decode(bytes)).toEqual(model);
});

test("a file cut at any byte is refused as cut short", () => {
  for (let length = 0; length < bytes.length; length++) {
    expect(() => decode(bytes.subarray(0, length))).toThrow(/m\.safetensors: The model file is cut short/);
  }
});

test("other files, kinds and versions are refused with the cause", () => {
  expect(() => decode(Buffer.from("timestamp,load_kw\n2024-01-01,5\n"))).toThrow(/not a Headroom model file/);
  expect(() => decode(bytes, "shedding agent")).toThrow(/holds a test policy\. Give a shedding agent/);
  expect(() => decode(edited('"version":"1"', '"version":"2"'))).toThrow(/format version 2/);
  expect(() => decode(edited("works", "w0rks"))).toThrow(/checksum/);
  expect(() => decode(encodeModel({ ...model, arrays: { extra: Float32Array.of(Number.NaN) } }))).toThrow(/not finite/);
});

test("a changed byte gives a refusal or the same model", () => {
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.nat(255), (at, value) => {
      let result = model;
      try {
        result = decode(Uint8Array.from(bytes).with(at, value));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
      expect(result).toEqual(model);
    }),
    { numRuns: 1500 },
  );
});

test("a file that is cut, shuffled or overwritten is refused clearly", async () => {
  expect((await fuzz(Uint8Array.from(bytes), decode, { runs: 200 })).refused).toBeGreaterThan(150);
});

test("ONNX Runtime gives the exported network's actions, in their own units", async () => {
  env.wasm.numThreads = 1;
  const session = await InferenceSession.create(encodeOnnx(model, "actor", "tanh"));
  const rows = [
    [800, 0.37, 0.2],
    [120, 0.98, 0.9],
  ];
  const { action } = await session.run({ state: new Tensor("float32", rows.flat(), [2, 3]) });
  const expected = rows.flatMap((row) => {
    const scaled = model.states.map(({ offset, scale }, i) => (row[i] - offset) / scale);
    const outputs = perceptron(model.networks.actor, scaled);
    return model.actions.map(({ offset, scale }, j) => offset + scale * Math.tanh(outputs[j]));
  });
  expect(action.dims).toEqual([2, 2]);
  expect(largestGap(expected, action.data)).toBeLessThan(1e-3);
});
