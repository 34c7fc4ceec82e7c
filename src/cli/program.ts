import { readFileSync } from "node:fs";
import { Command } from "commander";
import type { CommandData, OptionSchema } from "../commands/spelling.js";
import { packageFile, version } from "../core/package.js";
import { flagsOf } from "./flags.js";
import { initCommand } from "./init.js";
import { serveCommand } from "./serve.js";
import { workerCommand } from "./worker.js";

const GROUPS: Readonly<Record<string, string>> = {
  park: "Size a site's transformer.",
  grid: "Study a network.",
  sso: "Study sub-synchronous oscillation of wind farms, converters and shafts.",
};

/** The build writes the registry as data, so that help need not load a schema. */
const {
  commands,
  runOptions,
  control,
}: { commands: CommandData[] } & Record<"runOptions" | "control", Record<string, OptionSchema>> = JSON.parse(
  readFileSync(packageFile("dist/commands.json"), "utf8"),
);

function addJob(parent: Command, word: string, data: CommandData): void {
  const { argument = "study", options, trains, queues } = data;
  const { [argument]: first, ...own } = options.properties;
  const isRequired = (key: string): boolean => options.required?.includes(key) ?? false;
  const command = parent.command(word).description(data.about);
  command.argument(isRequired(argument) ? `<${argument}>` : `[${argument}]`, first.description);
  const { out, workers, seed, checkpoints, queue, client, author, revision } = runOptions;
  const flags = {
    ...own,
    out,
    workers,
    seed,
    ...(trains && { checkpoints }),
    ...(queues && { queue }),
    client,
    author,
    revision,
  };
  for (const [key, schema] of Object.entries(flags))
    for (const flag of flagsOf(key, schema, isRequired(key))) command.addOption(flag);
  command.option("--json", "Prints the result as one JSON document, and nothing else.");
  command.action(async (value, given) =>
    (await import("./run.js")).runFromTerminal(data, { [argument]: value, ...given }),
  );
}

function addControl(parent: Command): void {
  const { study, ...flags } = control;
  const command = parent.command("control").argument("[study]", study.description);
  command.description("Runs a real site: answers each JSON measurement on standard input with a line of orders.");
  for (const [key, schema] of Object.entries(flags))
    for (const flag of flagsOf(key, schema, key === "controller" || key === "state")) command.addOption(flag);
  command.option("--json", "Has no effect: the orders are always JSON.");
  command.option("--workers <n>", "Has no effect: it runs on one thread.");
  command.action(async (study, { json: _json, workers: _workers, ...given }) =>
    (await import("./control.js")).controlFromTerminal({ study, ...given }),
  );
}

export const program = new Command("headroom").description("How much grid do you really need?").version(version);
const groups = new Map(Object.entries(GROUPS).map(([name, about]) => [name, program.command(name).description(about)]));
for (const data of commands) {
  const [first, second] = data.name.split(" ");
  addJob(groups.get(first) ?? program, second ?? first, data);
}
addControl(groups.get("park") as Command);
for (const command of [initCommand, workerCommand, serveCommand]) program.addCommand(command as never);
