#!/usr/bin/env node
import { Command, CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import { InputError } from "../core/errors.js";
import { version } from "../core/package.js";
import { printable } from "../core/text.js";
import { batchCommand } from "./batch.js";
import { gridCommand } from "./grid.js";
import { initCommand } from "./init.js";
import { meterCommand } from "./meter.js";
import { parkCommand } from "./park.js";
import { print } from "./print.js";
import { serveCommand } from "./serve.js";
import { ssoCommand } from "./sso.js";
import { workerCommand } from "./worker.js";

const EXIT_FAULT = 1;
const EXIT_BAD_INPUT = 2;

const program = new Command("headroom").description("How much grid do you really need?").version(version);
program.addCommand(parkCommand);
program.addCommand(gridCommand);
program.addCommand(ssoCommand);
program.addCommand(initCommand);
program.addCommand(meterCommand);
program.addCommand(batchCommand);
program.addCommand(workerCommand);
program.addCommand(serveCommand);

function throwInsteadOfExit(command: CommandUnknownOpts): void {
  command.configureOutput({ writeOut: (text) => print(text.trimEnd()) });
  command.exitOverride().showHelpAfterError("Add --help to see what the command takes.");
  command.commands.forEach(throwInsteadOfExit);
}

function exitStatusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  if (error instanceof InputError) {
    process.stderr.write(`error: ${printable(error.message)}\n`);
    return EXIT_BAD_INPUT;
  }
  process.stderr.write(`Headroom failed, through no fault of your input:\n${(error as Error).stack ?? error}\n`);
  return EXIT_FAULT;
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

throwInsteadOfExit(program);
await program.parseAsync().catch((error: unknown) => {
  process.exitCode = exitStatusOf(error);
});
