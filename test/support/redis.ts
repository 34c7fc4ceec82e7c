import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { root, scratch } from "./cli.js";

export const redisPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["redis-server", "valkey-server"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export const until = (test) => vi.waitUntil(test, { timeout: 60_000, interval: 10 });

/** A process that ends with the test. `stdout` and `stderr` grow as it prints. */
function background(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  const run = {
    stdout: "",
    stderr: "",
    ended: once(child, "close").then(([status]) => status),
    stop(signal = "SIGKILL") {
      child.kill(signal);
      return run.ended;
    },
  };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (run[stream] += text));
  onTestFinished(() => run.stop());
  return run;
}

export const startHeadroom = (args, { home = root, env = {} } = {}) =>
  background(process.execPath, [join(home, "dist/cli/main.js"), ...args], env);

export async function startWorker(url, options = {}) {
  const worker = startHeadroom(["worker", "--queue", url, "--workers", "1"], options);
  await until(() => worker.stderr.includes("serves"));
  return worker;
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** A server of the test's own, on a free loopback port, with persistence on unless `settings` say otherwise. */
export async function startRedis(...settings) {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", scratch(), "--save", "", "--appendonly", "yes"];
  let server;
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    stop: (signal) => server.stop(signal),
    async start() {
      server = background(redisPath, [...args, ...settings]);
      await until(() => server.stdout.includes("Ready to accept"));
    },
  };
  await redis.start();
  return redis;
}
