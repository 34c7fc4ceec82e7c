import { InputError } from "../core/errors.js";
import { countOf } from "./series/limits.js";

/** Parses JSON. A refusal gives the parser's reason and, where it states a position in `file`, the line. */
export function parseJson(text: string, remedy: string, file?: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const reason = (error as Error).message.replace(/\s+/g, " ");
    const position = /position (\d+)/.exec(reason)?.[1] ?? (reason.includes("end of JSON") && text.length);
    const line = file && position ? countOf("\n", text.slice(0, Number(position))) + 1 : undefined;
    throw new InputError(`This is not valid JSON: ${reason}.`, remedy, { file, line });
  }
}
