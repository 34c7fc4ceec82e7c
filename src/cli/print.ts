import { fstatSync, writeFileSync } from "node:fs";
import { InputError } from "../core/errors.js";

/** Writes a line to stdout. Node's own stream would cut it short without a word when the disk is full. */
export function print(text: string): void {
  const target = fstatSync(1);
  if (process.stdout.isTTY || !(target.isFile() || target.isCharacterDevice())) {
    process.stdout.write(`${text}\n`);
    return;
  }
  try {
    writeFileSync(1, `${text}\n`);
  } catch (error) {
    const problem = `The output cannot be written in full (${(error as NodeJS.ErrnoException).code}).`;
    throw new InputError(problem, "Make room, or send it elsewhere.");
  }
}
