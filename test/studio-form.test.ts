import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { dataOf, withValue } from "../src/web/form/edit.js";
import { labelOf } from "../src/web/form/labels.js";
import { inlineText, parseInline } from "../src/web/form/schema.js";
import { withoutFolders } from "../src/web/study/paths.js";
import { root } from "./support/cli.js";

const schemaOf = (kind) => JSON.parse(readFileSync(join(root, `dist/schemas/${kind}.schema.json`), "utf8")).properties;

test("an edit keeps the comments, and changes one value even where an alias shares it", () => {
  expect(withValue("# Site\na: { b: 1 } # note\n", ["a", "b"], 2)).toBe("# Site\na: { b: 2 } # note\n");
  expect(parse(withValue("a: &x { b: 1 }\nc: *x\n", ["a", "b"], 2))).toEqual({ a: { b: 2 }, c: { b: 1 } });
  expect(parse(withValue("a: { 39: 1 }\n", ["a", "39"], 2))).toEqual({ a: { 39: 2 } });
  expect(parse(withValue("a:\n", ["a", "b", 0], 2))).toEqual({ a: { b: [2] } });
  expect(parse(withValue("a: [1, 2]\n", ["a", 0], undefined))).toEqual({ a: [2] });
});

test("whatever is typed comes back from the file as it was", () => {
  const value = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.double({ noNaN: true }),
    fc.constantFrom("007", "true", "1e3"),
  );
  fc.assert(
    fc.property(value, value, fc.constantFrom("a: { b: 1.0 }\n", "a:\n  b: 'x'\n", ""), (first, second, text) => {
      expect(parse(withValue(withValue(text, ["a", "b"], first), ["a", "b"], second)).a.b).toEqual(second);
    }),
  );
});

test("typed text becomes the value that the schema asks for, and a doubtful number stays text", () => {
  const { powerFactor, name, limits, shiftableLoads } = schemaOf("park");
  const { hours } = shiftableLoads.items.properties;
  for (const [schema, text, value] of [
    [powerFactor, "0.9", 0.9],
    [powerFactor, "0,9", "0,9"],
    [powerFactor, "", undefined],
    [name, "2024", "2024"],
    [limits.properties.meanLoading, "0.3, 0.8", [0.3, 0.8]],
    [hours, "06:00-22:00", "06:00-22:00"],
    [hours, "06:00-08:00, 20:00-22:00", ["06:00-08:00", "20:00-22:00"]],
  ]) {
    expect([parseInline(schema, text), inlineText(value)]).toEqual([value, text]);
  }
});

test("a field's unit comes from its key or its description", () => {
  const [park, sso] = ["park", "sso"].map(schemaOf);
  const unit = (properties, key) => labelOf(key, properties[key], "EUR").unit;
  const [battery, turbine] = [park.storage.items.properties, sso.turbine.properties];
  expect(["energyKwh", "costPerKwh", "cost", "minSoc", "name"].map((key) => unit(battery, key))).toEqual([
    "kWh",
    "EUR/kWh",
    "EUR",
    "fraction",
    undefined,
  ]);
  expect(["ratedWindMs", "speedPerMs", "Kip", "Tdc", "Rs"].map((key) => unit(turbine, key))).toEqual([
    "m/s",
    "p.u. per m/s",
    "rad/s²",
    "s",
    "p.u.",
  ]);
});

test("anchors that an edit does not touch stay, merged keys can be changed, and a removed key leaves its comment", () => {
  const text = `# Top
a: &one { x: 1, y: { p: 1, q: 2 } } # shared
b:
  <<: *one
  z: 3 # last
c: &other 5 # kept
d: *other
`;
  const edited = withValue(text, ["b", "y", "p"], 9);
  expect(dataOf(edited)).toEqual({ ...dataOf(text), b: { x: 1, y: { p: 9, q: 2 }, z: 3 } });
  expect(dataOf(withValue(text, ["a", "x"], 7)).b.x).toBe(1);
  expect(dataOf(withValue(text, ["b", "x"], undefined)).b).toEqual({ y: { p: 1, q: 2 }, z: 3 });
  for (const result of [edited, withValue(text, ["b", "z"], undefined)])
    for (const part of ["# Top", "# shared", "# last", "# kept", "d: *other"]) expect(result).toContain(part);
});

test("an uploaded study's paths lose their folders, unless that would make two files one", () => {
  const study = (load, pv) => `name: a/b # kept\nload: { file: ${load}, column: kw }\npv: ${pv}\n`;
  const files = ["1, a.csv", "m.csv", "pv.csv"];
  expect(withoutFolders(study('"../data/1, a.csv"', "C:\\x\\pv.csv"), files)).toBe(study('"1, a.csv"', '"pv.csv"'));
  for (const text of [study("2024/m.csv", "2025/m.csv"), study("m.csv", "old/m.csv"), study("m.csv", "x/absent.csv")])
    expect(withoutFolders(text, files)).toBe(text);
});
