// Normalises alternative spellings of a schema's keys and values. Only unambiguous ones are accepted.
import { isMap, isScalar, isSeq, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { keysOf, type Shape, shapesUnder } from "./schema-shapes.js";

/** A number whose maximum is at most this is a fraction, and may be written as a percentage. */
const LARGEST_FRACTION = 3;

/** `replacement`, given the position and comments of the node that it replaces. */
function inPlaceOf<T extends Node>({ range, anchor, comment, commentBefore, spaceBefore }: Node, replacement: T): T {
  return Object.assign(replacement, { range, anchor, comment, commentBefore, spaceBefore });
}

/** A key or a choice without what may vary in its spelling. */
export function canonical(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

function ofType(shapes: readonly Shape[], ...types: string[]): Shape[] {
  return shapes.filter(({ type }) => [type].flat().some((each) => types.includes(each ?? "")));
}

/** `1,200` is not parsed: its comma may be a decimal or a thousands separator. */
function numberIn(text: string, commaSeparatesItems: boolean): number {
  if (/^[-+]?[1-9]\d{0,2}([\s_']\d{3})+(\.\d+)?$/.test(text)) return Number(text.replace(/[\s_']/g, ""));
  if (/^[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))$/.test(text) && !commaSeparatesItems) return Number(text.replace(",", "."));
  return /^[-+]?\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
}

function asNumber(text: string, shapes: readonly Shape[], key: string): number | undefined {
  const [shape] = ofType(shapes, "number", "integer");
  const bare = text.replace(/^[−–]/, "-").replace(/\s?%$/, "");
  const value = numberIn(bare, ofType(shapesUnder(shapes, 0), "number", "integer").length > 0);
  if (!shape || !Number.isFinite(value)) return undefined;
  if (!text.endsWith("%") || key.endsWith("Percent")) return value;
  const most = Math.min(shape.maximum ?? Infinity, Number(shape.exclusiveMaximum ?? Infinity));
  return most <= LARGEST_FRACTION ? Number((value / 100).toPrecision(15)) : undefined;
}

function asChoice(text: string, shapes: readonly Shape[]): unknown {
  const choices = shapes.flatMap((shape) => shape.enum ?? shape.const ?? []);
  const day = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]{0,3}days?$/i.exec(text)?.[1];
  const spellings = [text, text.replace(/s$/i, ""), day ?? text].map(canonical);
  return spellings.flatMap((word) => choices.filter((choice) => canonical(String(choice)) === word))[0];
}

function asBoolean(text: string, shapes: readonly Shape[]): boolean | undefined {
  if (ofType(shapes, "boolean").length === 0) return undefined;
  return /^(true|yes|on)$/i.test(text) ? true : /^(false|no|off)$/i.test(text) ? false : undefined;
}

function normaliseScalar(node: Scalar, shapes: readonly Shape[], key: string): Node {
  const { value, range } = node;
  const scalarOf = (parsed: unknown): Scalar => inPlaceOf(node, new Scalar(parsed));
  const takesText = ofType(shapes, "string").some((shape) => !shape.enum && shape.const === undefined);
  if (typeof value === "number" && takesText && ofType(shapes, "number", "integer").length === 0)
    return scalarOf(node.source);
  if (typeof value !== "string" || takesText) return node;
  if (/\.[a-z]{3,4}$/i.test(value) && shapes.some(({ required }) => required?.join() === "file"))
    return Object.assign(new YAMLMap(), {
      range,
      items: [new Pair(Object.assign(new Scalar("file"), { range }), node)],
    });
  const text = value.trim();
  return scalarOf(asChoice(text, shapes) ?? asBoolean(text, shapes) ?? asNumber(text, shapes, key) ?? value);
}

/** A key's value. A scalar is accepted for a list of one, and null for a list or map whose default is empty. */
function normaliseValue(node: unknown, shapes: readonly Shape[], key: string): unknown {
  if (!isScalar(node)) return normaliseNode(node, shapes, key);
  const [{ type, default: fallback, prefixItems } = {} as Shape] = shapes;
  const list = (items: Node[]): Node => Object.assign(new YAMLSeq(), { range: node.range, items });
  if (node.value === null) {
    const empty = JSON.stringify(fallback);
    return empty === "[]" ? list([]) : empty === "{}" ? new YAMLMap() : node;
  }
  const isList = type === "array" && !prefixItems && ofType(shapesUnder(shapes, 0), "object", "array").length === 0;
  const isOne = !String(node.value).includes(",") || ofType(shapesUnder(shapes, 0), "number", "integer").length === 0;
  return normaliseNode(isList && isOne ? list([node]) : node, shapes, key);
}

/** `node` with its keys and values normalised to the spellings of `shapes`. Collections are changed in place. */
export function normaliseNode(node: unknown, shapes: readonly Shape[], key = ""): unknown {
  if (shapes.length === 0) return node;
  if (isScalar(node)) return normaliseScalar(node, shapes, key);
  if (isSeq(node)) node.items = node.items.map((item, i) => normaliseNode(item, shapesUnder(shapes, i), key));
  if (!isMap<Scalar, unknown>(node)) return node;
  const known = keysOf(shapes);
  // An editor finds a file's schema by this key.
  node.items = node.items.filter((pair) => pair.key.value !== "$schema");
  const written = new Set(node.items.map((pair) => pair.key.value));
  for (const pair of node.items) {
    if (typeof pair.key.value === "symbol") {
      for (const merged of isSeq(pair.value) ? pair.value.items : [pair.value]) normaliseNode(merged, shapes);
      continue;
    }
    const name = String(pair.key.value);
    const like = known.includes(name) ? [] : known.filter((other) => canonical(other) === canonical(name));
    if (like.length === 1 && !written.has(like[0])) {
      pair.key = inPlaceOf(pair.key, new Scalar(like[0]));
      written.add(like[0]);
    }
    pair.value = normaliseValue(pair.value, shapesUnder(shapes, String(pair.key.value)), String(pair.key.value));
  }
  return node;
}
