import { createInterface } from "node:readline";
import { checked } from "../commands/options.js";
import { openLockedControl } from "../commands/park/control.js";
import { controlOptions } from "../commands/park/control-options.js";
import { flagOf } from "../commands/spelling.js";
import { EXIT_BAD_INPUT, InputError } from "../core/errors.js";
import { printable } from "../core/text.js";
import { parseJson } from "../formats/json.js";
import type { Measurement } from "../park/live/measurement.js";
import { print } from "./print.js";
import { openProgress } from "./progress.js";

const parsed = (line: string): Measurement =>
  parseJson(line.trim(), "Send one JSON object a line, and leave out a key that has no value.") as Measurement;

/** Answers each line of standard input with a line of orders, or of the reason for refusing it. */
export async function controlFromTerminal(given: object): Promise<void> {
  const spell = (key: string): string => flagOf(key, {});
  const progress = openProgress();
  const request = { ...checked(controlOptions, given, spell), spell, progress: progress.update };
  const control = await openLockedControl(request).finally(progress.close);
  for (const warning of control.warnings) process.stderr.write(`Warning: ${printable(warning)}\n`);
  let number = 0;
  try {
    for await (const line of createInterface({ input: process.stdin })) {
      number++;
      try {
        if (line.trim()) print(JSON.stringify(control.step(parsed(line))));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        process.stderr.write(`error: line ${number}: ${printable(error.message)}\n`);
        print(JSON.stringify({ error: { line: number, problem: error.problem, remedy: error.remedy } }));
        process.exitCode = EXIT_BAD_INPUT;
      }
    }
  } finally {
    control.close();
  }
}
