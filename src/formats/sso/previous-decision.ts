import { InputError } from "../../core/errors.js";
import type { Previous } from "../../sso/shedding/decision.js";
import { previousSchema } from "../../sso/shedding/rules.js";
import { decodeText, readInput } from "../files.js";
import { parseJson } from "../json.js";
import { explainIssue } from "../schema-issues.js";

const MAX_BYTES = 20_000_000;
const REMEDY = "Give the result of `sso decide`, as JSON.";

/** What the next decision needs of an earlier one, from that result or its `result.json`. */
export async function readPrevious(source: string | object): Promise<Previous> {
  const file = typeof source === "string" ? source : undefined;
  const text = file === undefined ? JSON.stringify(source) : decodeText(await readInput(file, MAX_BYTES));
  const checked = previousSchema.safeParse(parseJson(text, REMEDY, file), { reportInput: true });
  if (checked.success) return checked.data;
  const { problem } = explainIssue(checked.error.issues, previousSchema);
  throw new InputError(`This is not a previous decision: ${problem}`, REMEDY, { file });
}
