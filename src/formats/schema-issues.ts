import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { listed } from "../core/text.js";
import { keysOf, type Shape, shapesOf, shapesUnder } from "./schema-shapes.js";

export type KeyPath = readonly PropertyKey[];
type Issue = z.core.$ZodIssue;

/** A validation error, worded for the user. */
export interface ExplainedIssue {
  readonly path: KeyPath;
  readonly problem: string;
  readonly remedy: string;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  number: "a number",
  int: "a whole number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

const FILE_KINDS = new Map([
  ["park", "a study of a site, which `park plan` takes"],
  ["grid", "a study of a network's year, which `grid plan` and `grid capacity` take"],
  ["sso", "an oscillation study, which `sso screen` and `sso modes` take"],
  ["network", "a network: give it to `grid flow`, or name it under `network` in a study"],
]);

/** `storage[0].powerKw`. */
export function keyName(path: KeyPath): string {
  const name = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  return name ? `\`${name.replace(/^\./, "")}\`` : "The file";
}

function isTypeMismatch(issue: Issue): boolean {
  return issue.path.length === 0 && (issue.code === "invalid_type" || issue.code === "invalid_value");
}

/** The issue to report. A misspelt key takes precedence over the missing key that it causes. */
function primaryIssue(issues: readonly Issue[]): Issue {
  const issue =
    issues.find(({ path }) => path.length === 1 && path[0] === "kind") ??
    issues.find(({ code }) => code === "unrecognized_keys") ??
    issues[0];
  if (issue.code !== "invalid_union") return issue;
  const [closestBranch] = issue.errors
    .filter((branch) => !branch.some(isTypeMismatch))
    .sort((a, b) => a.length - b.length);
  if (!closestBranch) return issue;
  const inner = primaryIssue(closestBranch);
  return { ...inner, path: [...issue.path, ...inner.path] };
}

function keyHint(key: string, known: string[]): string {
  // In `{ price: 0,37 }` the comma ends the value, and the decimals become a key.
  if (/^\d+$/.test(key)) return "Write numbers with a decimal point and no commas. ";
  if (/^(\/\/|\/\*)/.test(key)) return "A comment begins with #. ";
  if (/^\w+[:：=]/.test(key)) return "Put a colon and a space between a key and its value. ";
  const near = closest(key, known) ?? "";
  const isNear = distance(key.toLowerCase(), near.toLowerCase()) <= Math.max(2, near.length / 3);
  return isNear ? `Did you mean \`${near}\`? ` : "";
}

function unknownKey(path: KeyPath, key: string, known: string[]): ExplainedIssue {
  const short = key.slice(0, 70);
  return {
    path: [...path, key],
    problem: `${keyName([...path, short])} is not a known key.`,
    remedy: `${keyHint(short, known)}The keys here are ${listed(known)}.`,
  };
}

function expectation(issue: Issue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return listed(issue.values.map(String), "or");
    case "invalid_union":
      return (
        listed([...new Set(issue.errors.flat().flatMap((branch) => expectation(branch) ?? []))], "or") || undefined
      );
    case "too_small":
      if (issue.origin === "string") return "text that is not empty";
      if (issue.origin === "array") return `a list of at least ${issue.minimum}`;
      return `${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
    case "too_big":
      if (issue.origin === "string") return `at most ${issue.maximum} characters long`;
      if (issue.origin === "array") return `a list of at most ${issue.maximum}`;
      return `${issue.inclusive ? "at most" : "below"} ${issue.maximum}`;
    default:
      return undefined;
  }
}

function describeValue(input: unknown): string {
  if (input === null) return "empty";
  if (Array.isArray(input)) return `a list of ${input.length}`;
  if (typeof input === "object") return TYPE_NAMES.object;
  return typeof input === "string" ? JSON.stringify(input.slice(0, 60)) : String(input);
}

/**
 * Turns a failed check into a problem and a remedy. The remedy quotes the key's description in the schema, so a
 * description should give the meaning and the unit. A refinement's message continues the key's name ("is above …"),
 * and it may bring its own `params.remedy`.
 */
export function explainIssue(issues: readonly Issue[], schema: z.ZodType): ExplainedIssue {
  const issue = primaryIssue(issues);
  const { path } = issue;
  const root = shapesOf(schema);
  const shapesAt = (at: KeyPath): Shape[] => at.reduce(shapesUnder, root);
  if (issue.code === "unrecognized_keys") return unknownKey(path, issue.keys[0], keysOf(shapesAt(path)));
  const meaning = [path, path.slice(0, -1)].flatMap(shapesAt).find((at) => at.description);
  const about = meaning?.description ? ` ${meaning.description}` : "";
  const expected = expectation(issue);
  if (expected === undefined) {
    const remedy = (issue.code === "custom" && issue.params?.remedy) || `Correct it.${about}`;
    return { path, problem: `${keyName(path)} ${issue.message}.`, remedy };
  }
  if (issue.input === undefined) return { path, problem: `${keyName(path)} is missing.`, remedy: `Add it.${about}` };
  const problem = `${keyName(path)} is ${describeValue(issue.input)}, but must be ${expected}.`;
  // Changing the key would not help where a sound file was given to the wrong command.
  const other = keyName(path) === "`kind`" && FILE_KINDS.get(String(issue.input));
  if (other) return { path, problem, remedy: `This file is ${other}.` };
  const hasUnit = typeof issue.input === "string" && /^\W*\d/.test(issue.input) && expected.includes("number");
  return {
    path,
    problem,
    remedy: `${hasUnit ? "Write the bare number with a decimal point, in the key's own unit" : "Correct it"}.${about}`,
  };
}
