import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import {
  detectOscillation,
  findModes,
  openParkControl,
  planGrid,
  planPark,
  readNetwork,
  solvePowerFlow,
} from "../dist/index.js";
import { PAGE, studyKeysPage } from "../scripts/study-keys.js";
import { root, scratch } from "./support/cli.js";
import { freePort, redisPath, until } from "./support/redis.js";

const pages = readdirSync(join(root, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const read = (page) => readFileSync(join(root, page), "utf8");

/** A page's code blocks. `fence` is all that follows the backticks, such as `sh slow`. */
function blocksOf(page, ...fences) {
  const blocks = [...read(page).matchAll(/^```(.*)\n([\s\S]*?)^```$/gm)].map(([, fence, code]) => ({ fence, code }));
  return blocks.filter(({ fence }) => fences.length === 0 || fences.includes(fence));
}

/** A YAML block that begins with a file name in a comment is that file. */
const fileOf = (code) => code.match(/^# (\S+\.yaml)\n/)?.[1];

/** `sh slow` runs with `BUDGETS` added. `sh service` runs beside the blocks after it. */
const RUN = ["js", "sh", "sh slow", "sh service"];
/** Each line of such a block is part of what the block before it printed. */
const OUTPUT = "text output";
const BUDGETS = {
  "park plan": "--kva 2000 --controllers rule",
  "park capacity": "--controllers static",
  "park train": "--episodes 30",
  "park compare": "--seeds 1 --episodes 2",
  "grid compare": "--no-trade-offs",
  "sso ras": "examples/sso/radial.yaml",
  "sso pmus": "examples/sso/weak-grid.yaml",
  "sso train": "--episodes 20 --pretrain-episodes 20 --scenarios 100",
  "sso compare": "--seeds 0 --tests 2 --scenarios 100",
};
const PAGE_BUDGETS = {
  "docs/depot-tutorial.md": { "park plan": "--controllers static" },
  "docs/park.md": { "park plan": "--controllers rule" },
};
const NEEDS = { "docs/deployment.md": redisPath && spawnSync("curl", ["--version"]).status === 0 };

/** The shell function `headroom`. A server never takes the default port. */
function command(budgets) {
  const cases = Object.entries({ ...budgets, "serve ": "--port 0" }).map(
    ([name, flags]) => `"${name}") set -- "$@" ${flags};;`,
  );
  const main = `"${process.execPath}" "${join(root, "dist/cli/main.js")}"`;
  return `headroom() { case "$1 $2" in ${cases.join(" ")} esac; ${main} "$@"; }`;
}

/** Starts a block, waits until it says that it is ready, and ends it with the test. */
async function startService(args, options) {
  const child = spawn("bash", args, { ...options, detached: true });
  const closed = once(child, "close");
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  onTestFinished(async () => {
    if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await closed;
  });
  const ready = /Headroom is at|Ready to accept| serves /;
  await until(() => ready.test(printed) || child.exitCode !== null);
  expect(printed).toMatch(ready);
}

for (const page of pages.filter((it) => blocksOf(it, ...RUN).length > 0)) {
  test.skipIf(page in NEEDS && !NEEDS[page])(`the commands and samples of ${page} run`, async () => {
    const cwd = scratch({ "node_modules/.keep": "" });
    symlinkSync(root, join(cwd, "node_modules/grid-headroom"));
    symlinkSync(join(root, "examples"), join(cwd, "examples"));
    const env = { ...process.env, HOME: cwd, HEADROOM_QUEUE_PASSWORD: "of-the-test", NO_PROXY: "127.0.0.1" };
    const own = { "10.0.0.5": "127.0.0.1", 6379: await freePort(), 8760: await freePort() };
    let printed = "";
    for (const block of blocksOf(page, "yaml", OUTPUT, ...RUN)) {
      const { fence } = block;
      if (fence === OUTPUT) {
        for (const line of block.code.split("\n")) expect(printed).toContain(line);
        continue;
      }
      const code = block.code.replace(/10\.0\.0\.5|(?<=--port |:)(6379|8760)\b/g, (it) => own[it]);
      const file = fileOf(code);
      if (file) writeFileSync(join(cwd, file), code);
      if (fence === "yaml") continue;
      const shell = ["-ec", `${command(fence === "sh slow" ? { ...BUDGETS, ...PAGE_BUDGETS[page] } : {})}\n${code}`];
      if (fence === "sh service") {
        await startService(shell, { cwd, env });
        continue;
      }
      writeFileSync(join(cwd, "sample.mjs"), code);
      const [program, args] = fence === "js" ? [process.execPath, ["sample.mjs"]] : ["bash", shell];
      const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, maxBuffer: 2 ** 28, timeout: 120_000 });
      expect(status, `${code}\n${stderr}`).toBe(0);
      printed = String(stdout);
    }
  });
}

test("no block of commands or code escapes a test", () => {
  for (const page of pages) {
    // The server's tests run the API's samples, and read what they print.
    const known = [...RUN, ...(page === "docs/http-api.md" ? ["sh client"] : [])];
    const code = blocksOf(page).filter(({ fence }) => /^(sh|bash|console|js|ts|javascript|typescript)\b/.test(fence));
    for (const { fence } of code) expect(known, page).toContain(fence);
  }
});

const example = (path) => join(root, "examples", path);
const WEEK = { file: example("park/synthetic-site.csv"), column: "load_kw", to: "2025-01-08" };
const SITE = { kind: "park", series: { load: WEEK, pv: { ...WEEK, column: "pv_kw" } }, tariff: { energy: 0.7 } };
const FEEDER = {
  kind: "grid",
  network: {
    kind: "network",
    buses: [
      { id: "a", kv: 20 },
      { id: "b", kv: 20 },
    ],
    lines: [{ from: "a", to: "b", rOhm: 1, xOhm: 1, ratingMva: 9 }],
    loads: [
      { bus: "b", pMw: 1, name: "MV Load 1" },
      { bus: "b", pMw: 1, type: "lv_rural1" },
    ],
    generators: [
      { bus: "a", slack: true },
      { bus: "b", pMw: 1, qMvar: 0, type: "pv" },
    ],
  },
  pricePerMwh: 80,
};

async function planSite(keys) {
  expect((await planPark({ ...SITE, ...keys }, { controllers: ["rule"], workers: 1 })).recommended).not.toBeNull();
}

/** By page, what runs each YAML or JSON block that is not a file. */
const FRAGMENTS = {
  ...Object.fromEntries(
    ["heat-pumps", "tariffs", "park-planning", "park-connection", "park-sizing", "park-business-case"].map((it) => [
      it,
      planSite,
    ]),
  ),
  async fleets(keys, [study]) {
    if (keys === study) return planSite(keys);
    const control = await openParkControl({ ...SITE, ...study }, { controller: "rule", kva: 2500 });
    expect(JSON.stringify(control.step(keys).vehicleKw)).toContain("CP1");
  },
  // The page's commands run the bundled example.
  "learned-dispatch": (keys) => expect(parse(read("examples/park/study.yaml"))).toMatchObject(keys),
  "network-files": async (network) => expect(solvePowerFlow(await readNetwork(network)).converged).toBe(true),
  oscillation: async (scenario) =>
    expect((await findModes(undefined, { scenario, method: "fast", workers: 1 })).converged).toBe(true),
  async "storage-siting"(keys, [{ loads }]) {
    const rows = Array.from({ length: 24 }, (_, hour) => `2025-01-01 ${hour}:00,1,${hour / 23},0.5`);
    const file = join(scratch({ "day.csv": `time,comm,rural,pv\n${rows.join("\n")}` }), "day.csv");
    expect((await planGrid({ ...FEEDER, profiles: { file }, loads, ...keys }, { workers: 1 })).feasible).toBe(true);
  },
};
const fragmentsOf = (page) => blocksOf(page, "yaml", "json").filter(({ code }) => !fileOf(code));

test.each(pages.filter((it) => fragmentsOf(it).length > 0))("the keys shown in %s work", async (page) => {
  const all = fragmentsOf(page).map(({ code }) => parse(code));
  for (const keys of all) await FRAGMENTS[basename(page, ".md")](keys, all);
});

test("the header rows shown for PMU data are read", async () => {
  const [{ code: header }] = blocksOf("docs/oscillation-detection.md", "text");
  const rows = Array.from({ length: 1800 }, (_, n) => {
    const t = n / 30;
    const swing = (t < 40 ? 0 : 0.003 * Math.exp(0.1 * (t - 40))) * Math.sin(2 * Math.PI * 4 * t);
    return [t, 60, 132 * (1 + swing), 10 + 20 * swing, 500 * (1 - 3 * swing), -5 + 60 * swing].join();
  });
  const found = await detectOscillation(join(scratch({ "pmu.csv": `${header}${rows.join("\n")}\n` }), "pmu.csv"));
  expect(found.channels.map(({ unit }) => unit)).toEqual(["HZ", "KV", "DEG", "AMP", "DEG"]);
  expect(found.modes).toMatchObject([{ frequencyHz: expect.closeTo(4, 3), sigma: expect.closeTo(0.1, 3) }]);
});

test("the page of study keys is what the schemas give", () => {
  expect(readFileSync(PAGE, "utf8"), "run `npm run docs`").toBe(studyKeysPage());
});

test("every link leads to a page, and to a heading where it names one", () => {
  for (const page of ["README.md", ...pages]) {
    for (const [, path, heading] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(join(root, target)), `${page} links to ${target}`).toBe(true);
      if (!heading) continue;
      const headings = [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
      expect(headings, `${page} links to ${target}`).toContain(heading);
    }
  }
});
