// Every command through the command line, the library and HTTP, with the default number of workers. The first two are
// whole processes that write their reports. HTTP runs from the first upload to the result, on a server that is up.
// Where HEADROOM_OTHER_BUILD names another build's `main.js`, its command line is timed on the same inputs.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "yaml";
import { EXIT_BAD_INPUT, EXIT_NO_ANSWER } from "../../dist/core/errors.js";
import { COMMANDS, STATE } from "../inputs/commands.js";
import { medianRun, root } from "../measure.js";
import { serve } from "../serve.js";

const MAIN = join(root, "dist/cli/main.js");
const OTHER_MAIN = process.env.HEADROOM_OTHER_BUILD && resolve(process.env.HEADROOM_OTHER_BUILD);
/** What takes less is run three times, for the median. */
const BRIEF_SECONDS = 1.5;
/** By size, the time above which a command is run on the command line only. */
const LONG_SECONDS = { 1: 15, 10: 5 };
const MOST_SECONDS = 600;

async function typical(run) {
  const times = [await run()];
  while (times[0] < BRIEF_SECONDS && times.length < 3) times.push(await run());
  return times.sort((a, b) => a - b)[times.length >> 1];
}

function node(folder, args, lines = []) {
  rmSync(join(folder, "out"), { recursive: true, force: true });
  const start = performance.now();
  const { status, stderr, error } = spawnSync(process.execPath, args, {
    cwd: folder,
    timeout: 1000 * MOST_SECONDS,
    killSignal: "SIGKILL",
    input: lines.join(""),
    stdio: ["pipe", "ignore", "pipe"],
  });
  if (status !== 0 && status !== EXIT_NO_ANSWER)
    throw Object.assign(new Error(`${args.join(" ")}\n${stderr}`), { status, isTimeout: error?.code === "ETIMEDOUT" });
  return (performance.now() - start) / 1000;
}

function commandLine(main, folder, name, { flags: { file, ...flags }, lines }) {
  const options = Object.entries(flags).flatMap(([key, value]) => [
    `--${key.replace(/[A-Z\d]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    ...(value === true ? [] : [String(value)]),
  ]);
  const output = lines ? ["--state", STATE] : ["--out", "out"];
  return node(folder, [main, ...name.split(" "), file, ...options, ...output], lines);
}

/** The other build's time, or why it has none. */
async function otherBuild(folder, name, input) {
  try {
    return await typical(() => commandLine(OTHER_MAIN, folder, name, input));
  } catch (error) {
    if (error.isTimeout) return `over ${MOST_SECONDS} s`;
    if (error.status !== EXIT_BAD_INPUT) return `fails with status ${error.status}`;
    return /unknown (command|option)/.test(error.message) ? "lacks it" : "refuses the input";
  }
}

function library(folder, { call, lines }) {
  const entry = JSON.stringify(pathToFileURL(join(root, "dist/index.js")));
  const source = `import * as library from ${entry}; const out = "out"; await library.${call};`;
  return node(folder, ["--input-type=module", "--eval", source], lines);
}

/** A quick command answers within its request, as the studio asks for it. Any other is a run. */
async function http({ call }, folder, kind, command, { flags: { file, scenario, ...flags }, lines }) {
  const read = (name) => readFileSync(join(folder, name));
  const options = {
    ...flags,
    ...(file !== "study.yaml" && { file }),
    ...(scenario && { scenario: parse(String(read(scenario))) }),
  };
  const isQuick = (await call("GET", "service")).commands.some(({ name, quick }) => name === command && quick);
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const start = performance.now();
  const { id: study } = await call("POST", "studies", JSON.stringify({ kind }));
  for (const { name } of files) await call("PUT", `studies/${study}/files/${name}`, read(name));
  if (lines) {
    for (const line of lines)
      await call("POST", `studies/${study}/control`, JSON.stringify({ ...options, measurement: JSON.parse(line) }));
  } else if (isQuick) await call("POST", `studies/${study}/preview`, JSON.stringify({ command, options }));
  else {
    const { id } = await call("POST", "runs", JSON.stringify({ study, command, options }));
    const { status } = await call("GET", `runs/${id}?wait=300`);
    if (status !== "done") throw new Error(`${command} is ${status}.`);
  }
  return (performance.now() - start) / 1000;
}

function startUp(folder) {
  const [bare, help] = [
    ["--eval", ""],
    [MAIN, "--help"],
  ].map((args) => medianRun(15, () => ({ seconds: node(folder, args) })).seconds);
  const ms = (seconds) => `${(1000 * seconds).toFixed(0)} ms`;
  return {
    what: "`--help`",
    ours: ms(help),
    peer: `bare Node: ${ms(bare)}`,
    ratio: `${(help / bare).toFixed(1)}× as long`,
  };
}

const shown = (times) => `${times.map((it) => it?.toFixed(it < 10 ? 2 : 1) ?? "–").join(" / ")} s`;

function otherRow(command, grows, others, times) {
  const [usual, large] = others.map((it) => (typeof it === "number" ? shown([it]) : it));
  const ratios = others.flatMap((it, k) => (typeof it === "number" ? `${(it / times[k][0]).toFixed(2)}×` : []));
  return {
    what: `\`${command}\`, the other build`,
    ours: usual,
    peer: large && `ten times the ${grows}: ${large}`,
    ratio: ratios.length > 0 ? `${ratios.join(" and ")} as long as this build` : "",
  };
}

export default async function* suite(only = "") {
  const scratch = mkdtempSync(join(tmpdir(), "headroom-bench-"));
  const server = await serve({ keepAlive: false });
  try {
    if (!only) yield startUp(scratch);
    for (const { command, kind, grows, prepare } of COMMANDS.filter((it) => it.command.match(only))) {
      const name = command.replace(/ --.*/, "");
      const [times, others] = [[], []];
      for (const size of grows ? [1, 10] : [1]) {
        const folder = join(scratch, `${command} ${size}`);
        mkdirSync(folder);
        const input = prepare(folder, size);
        const seconds = await typical(() => commandLine(MAIN, folder, name, input));
        if (OTHER_MAIN) others.push(await otherBuild(folder, name, input));
        const isRepeated = seconds < LONG_SECONDS[size];
        times.push([
          seconds,
          isRepeated && input.call ? await typical(() => library(folder, input)) : undefined,
          isRepeated && kind ? await typical(() => http(server, folder, kind, name, input)) : undefined,
        ]);
      }
      const [usual, large] = times;
      yield {
        what: `\`${command}\``,
        ours: shown(usual),
        peer: large && `ten times the ${grows}: ${shown(large)}`,
        ratio: large && `${(large[0] / usual[0]).toFixed(1)}× as long`,
      };
      if (OTHER_MAIN) yield otherRow(command, grows, others, times);
    }
  } finally {
    await server.close();
    rmSync(scratch, { recursive: true });
  }
}
