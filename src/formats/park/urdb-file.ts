import { InputError } from "../../core/errors.js";
import { amount, listed, quoted } from "../../core/text.js";
import { parseJson } from "../json.js";
import { explainIssue } from "../schema-issues.js";
import {
  API_NAMES,
  DESCRIPTIVE_FIELD,
  STRUCTURE_FIELDS,
  TIER_FIELDS,
  type UrdbRate,
  urdbSchema,
} from "./urdb-schema.js";

type JsonObject = Readonly<Record<string, unknown>>;

/** No field of the database nests deeper. */
const MAX_DEPTH = 8;
/** The bulk download wraps each period's tiers in an object, and ids, dates and some numbers in MongoDB's extended JSON. */
const WRAPPER_KEY = /^(\w+tiers|\$(oid|date|number\w+))$/;

/** Refuses a field that cannot be billed. The reader adds the file. */
export function refuse(field: string, why: string): never {
  throw new InputError(
    `\`${field}\` ${why}.`,
    `Write the tariff in the study's own keys, or list the field under \`tariff.urdb.ignore\` to go on without it.`,
  );
}

export function apiName(field: string): string {
  return API_NAMES.get(field.toLowerCase()) ?? field.toLowerCase();
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null;
}

/** A value as the API writes it: with its names, without wrappers or empty fields, and with numbers that are not text. */
function inApiForm(value: unknown, ignored: readonly string[], depth = 0): unknown {
  if (typeof value === "string") return /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(value) ? Number(value) : value;
  if (!isObject(value) || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => inApiForm(item, ignored, depth + 1));
  const fields = Object.entries(value)
    .filter(([key, inner]) => inner !== null && inner !== "" && !ignored.includes(apiName(key)))
    .map(([key, inner]) => [apiName(key), inApiForm(inner, ignored, depth + 1)] as const);
  return fields.length === 1 && WRAPPER_KEY.test(fields[0][0]) ? fields[0][1] : Object.fromEntries(fields);
}

/** Whether a field holds anything but zeros, tier limits and units. */
export function isNonZero(value: unknown, depth = 0): boolean {
  if (!isObject(value) || depth > MAX_DEPTH) return Boolean(value);
  return Object.entries(value).some(([key, inner]) => key !== "max" && key !== "unit" && isNonZero(inner, depth + 1));
}

/** The rates in a file: bare, in a list, in an API reply, or in a reply that was saved as a JSON string. */
function ratesIn(text: string): JsonObject[] {
  const remedy = "Save the rate from the database again, with `format=json`.";
  if (/^\s*</.test(text)) throw new InputError("This is a web page or an XML reply, not a rate in JSON.", remedy);
  const outer = parseJson(text, remedy);
  const json = typeof outer === "string" ? parseJson(outer, remedy) : outer;
  const reply = isObject(json) ? json : {};
  const [error] = [reply.error ?? reply.errors ?? []].flat();
  if (error) {
    const reason = (isObject(error) ? [error.code, error.message] : [error]).filter((it) => it && !isObject(it));
    throw new InputError(
      `This is an error reply of the database's API, not a rate: ${quoted(reason.join(": "))}.`,
      "Correct the request or its API key, and save the rate again.",
    );
  }
  return [reply.items ?? json].flat().filter(isObject);
}

function labelOf({ label, _id }: JsonObject): string {
  const id = label ?? (isObject(_id) ? _id.$oid : _id);
  return id === undefined || isObject(id) ? "" : String(id);
}

function chosenRate(rates: readonly JsonObject[], label?: string): JsonObject {
  const matching = rates.filter((rate) => label === undefined || labelOf(rate) === label);
  if (matching.length === 1) return matching[0];
  if (rates.length === 0)
    throw new InputError("The file holds no rate.", "Check the request, and save the rate again.");
  const labels = rates.map(labelOf).filter(Boolean).slice(0, 5).map(quoted);
  throw new InputError(
    `The file holds ${amount(matching.length)} rates${label === undefined ? "" : ` with the label ${quoted(label)}`}.`,
    `Save only the site's rate${labels.length > 0 ? `, or choose one with \`tariff.urdb.label\`, such as ${listed(labels, "or")}` : ""}.`,
  );
}

/** One rate of a file in the API's form, without the `ignored` fields. An unknown field that is not zero is refused. */
export function parseRate(text: string, ignored: readonly string[], label?: string): UrdbRate {
  const fields = inApiForm(chosenRate(ratesIn(text), label), ignored);
  const checked = urdbSchema.safeParse(fields, { reportInput: true });
  if (!checked.success) {
    const { path, problem } = explainIssue(checked.error.issues, urdbSchema);
    const isMissing = isObject(fields) && !(path[0] in fields);
    throw new InputError(
      problem,
      isMissing
        ? "Save the rate with `detail=full`. If it has no energy charge, write the tariff in the study's own keys."
        : "Correct it from the utility's rate sheet.",
    );
  }
  const rate = checked.data;
  for (const [field, value] of Object.entries(rate)) {
    if (!Object.hasOwn(urdbSchema.shape, field) && !DESCRIPTIVE_FIELD.test(field) && isNonZero(value))
      refuse(field.slice(0, 70), "is not supported");
  }
  for (const structure of STRUCTURE_FIELDS) {
    for (const [field, value] of (rate[structure] ?? []).flat().flatMap(Object.entries))
      if (!TIER_FIELDS.includes(field) && isNonZero(value))
        refuse(field.slice(0, 70), `in \`${structure}\` is not supported`);
  }
  return rate;
}
