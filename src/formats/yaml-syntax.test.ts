import { expect, test } from "vitest";
import { parseTree } from "./yaml-syntax.js";

test.each([
  ["a:\n  {\n\tmva: 31.5,\n  }\n", /^f:3: .*Tabs are not allowed.*Indent with spaces/],
  ['// exported\n{\n  "kind": "park"\n}\n', /^f:1: .*A comment does not begin with a slash/],
])("%j is refused with the fault of its line", (text, message) => {
  expect(() => parseTree(text, "f")).toThrow(message);
});

test("JSON may be indented by tabs", () => {
  expect(parseTree('{\n\t"a": [\n\t\t-1\n\t]\n}', "f").document.toJS()).toEqual({ a: [-1] });
});
