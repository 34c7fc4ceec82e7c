// Runs the command in this process and prints `{ output, peakMb }`, where `output` is the JSON that it printed.
import { readFileSync } from "node:fs";
import { EXIT_NO_ANSWER } from "../dist/core/errors.js";

/** The peak of each child process in kB, on Linux. */
const children = new Map();
const read = (path) => readFileSync(`/proc/${path}`, "utf8");
setInterval(() => {
  try {
    for (const pid of read(`self/task/${process.pid}/children`).match(/\d+/g) ?? [])
      children.set(pid, Number(/VmHWM:\s*(\d+)/.exec(read(`${pid}/status`))[1]));
  } catch {
    // One has just ended.
  }
}, 500).unref();

const write = process.stdout.write.bind(process.stdout);
let printed = "";
process.stdout.write = (text) => {
  printed += text;
  return true;
};
await import("../dist/cli/main.js");
// A study in which nothing holds is timed like any other.
if (process.exitCode === EXIT_NO_ANSWER) process.exitCode = 0;
const peakKb = [...children.values()].reduce((total, kb) => total + kb, process.resourceUsage().maxRSS);
write(`{"peakMb":${peakKb / 1024},"output":${printed || "null"}}`);
