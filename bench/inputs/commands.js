// Each command with a usual input (`size` 1) and one ten times as large in what `grows` names, if anything.
// `prepare` writes the files into the folder, and returns the command's `flags` as the HTTP API names them, with any
// argument as `file`, and the library's call as source text. A command that lacks `kind` is not in the API. Live
// control also returns `lines`, the measurements that it is sent.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { headroom, root } from "../measure.js";
import { longRecording, scaledNetwork, scannedWindGrid, windGrid } from "./networks.js";
import { exampleOver, measurementLines, writeSites } from "./sites.js";

const file = "study.yaml";
const scenario = "scenario.yaml";
export const STATE = "out/state.jsonl";

/** For a library function that takes a study and then the options. */
const onStudy = (name, flags = {}, options = flags) => ({
  flags: { file, ...flags },
  call: `${name}("${file}", { ...${JSON.stringify(options)}, out })`,
});

const bundled = (kind, folder) => cpSync(join(root, "examples", kind), folder, { recursive: true });

const park = (command, grows, prepare) => ({ command, kind: "park", grows, prepare });
const grid = (command, grows, prepare) => ({ command, kind: "grid", grows, prepare });
const sso = (command, grows, prepare) => ({ command, kind: "sso", grows, prepare });
const onCity = (command, name) =>
  grid(command, "stations", (folder, size) => {
    execFileSync(process.execPath, [join(root, "scripts/grid-example.js"), String(size), folder]);
    return onStudy(name);
  });
const onWindGrid = (command, name, flags) =>
  sso(command, "buses and farms", (folder, size) => {
    windGrid(folder, size);
    return onStudy(name, flags);
  });

export const COMMANDS = [
  park("meter", "years", (folder, size) => {
    exampleOver(folder, size);
    const flags = { file: "synthetic-site.csv", column: "load_kw" };
    return { flags, call: `readMeter(${JSON.stringify(flags)}, { out })` };
  }),
  park("park plan", "years", (folder, size) => {
    exampleOver(folder, size);
    return onStudy("planPark");
  }),
  park("park capacity", "years", (folder, size) => {
    exampleOver(folder, size);
    return onStudy("findParkCapacity", { kva: 1600 });
  }),
  {
    ...park("park train", "episodes", (folder, size) => {
      bundled("park", folder);
      return onStudy("trainParkPolicy", { kva: 1600, episodes: 100 * size });
    }),
    kind: undefined,
  },
  {
    ...park("park run", "years", (folder, size) => {
      exampleOver(folder, size);
      headroom("park", "train", "--kva", "1600", "--episodes", "50", "--out", join(folder, "policy"));
      return onStudy("runParkPolicy", { model: "policy/policy.safetensors" });
    }),
    kind: undefined,
  },
  park("park compare", "seeds", (folder, size) => {
    bundled("park", folder);
    return onStudy("compareParkMethods", { kva: [1600], episodes: 30, seeds: size });
  }),
  park("park control", "measurements", (folder, size) => {
    bundled("park", folder);
    const options = { controller: "mpc", kva: 1600 };
    const opened = `openParkControl("${file}", ${JSON.stringify({ ...options, state: STATE })})`;
    const lines = `(await import("node:readline")).createInterface({ input: process.stdin })`;
    const step = "console.log(JSON.stringify(control.step(JSON.parse(line))))";
    return {
      flags: { file, ...options },
      call: `${opened}.then(async (control) => { for await (const line of ${lines}) ${step}; control.close(); })`,
      lines: measurementLines(2 * 168 * size),
    };
  }),
  grid("grid flow", "buses", (folder, size) => {
    scaledNetwork(folder, size, 1);
    return { flags: { file: "tiled.m" }, call: `solvePowerFlow(await library.readNetwork("tiled.m"))` };
  }),
  grid("grid flow --n-1", "buses", (folder, size) => {
    scaledNetwork(folder, size, 1);
    const solved = "{ const flow = new library.PowerFlow(network); flow.solve(); library.analyseOutages(flow); }";
    return {
      flags: { file: "tiled.m", n1: true },
      call: `readNetwork("tiled.m").then((network) => ${solved})`,
    };
  }),
  grid("grid flow --scale", "buses", (folder, size) => {
    scaledNetwork(folder, size);
    return { flags: { file: "tiled.m", scale: "scale.csv" } };
  }),
  grid("grid short-circuit", "buses", (folder, size) => {
    scaledNetwork(folder, size, 1);
    const sources = { xdss: 0.2, cosPhi: 0.85, feederMva: 10_000, feederRToX: 0.1 };
    const call = `findFaultLevels("tiled.m", { ...${JSON.stringify(sources)}, out })`;
    return { flags: { file: "tiled.m", ...sources }, call };
  }),
  onCity("grid capacity", "findHostingCapacity"),
  onCity("grid plan", "planGrid"),
  grid("grid compare", "runs", (folder, size) => {
    bundled("grid", folder);
    return onStudy("compareGrid", { runs: 2 * size, noTradeOffs: true }, { runs: 2 * size, tradeOffs: false });
  }),
  onWindGrid("sso modes", "findModes", { scenario }),
  onWindGrid("sso screen", "screenOutages"),
  onWindGrid("sso remedies", "findRemedies", { scenario }),
  sso("sso nyquist", "buses and farms", (folder, size) => {
    scannedWindGrid(folder, size);
    return onStudy("findNyquistMargins", { scenario });
  }),
  onWindGrid("sso scan", "scanImpedance", { scenario }),
  onWindGrid("sso simulate", "simulateTrip", { scenario }),
  onWindGrid("sso measure", "measureScenario", { scenario }),
  sso("sso decide", "buses and farms", (folder, size) => {
    const paths = windGrid(folder, size);
    headroom("sso", "measure", paths.study, "--scenario", paths.scenario, "--out", join(folder, "event"));
    cpSync(join(folder, "event/measurement.csv"), join(folder, "measurement.csv"));
    return onStudy("decideShedding", { measurement: "measurement.csv" });
  }),
  // These decide each outage, so on ten times the buses they take from minutes to hours.
  { ...onWindGrid("sso ras", "tabulateShedding"), grows: undefined },
  { ...onWindGrid("sso pmus", "placePmus"), grows: undefined },
  {
    ...sso("sso scenarios", "scenarios", (folder, size) => {
      bundled("sso", folder);
      return onStudy("drawScenarios", { count: 2000 * size });
    }),
    kind: undefined,
  },
  sso("sso detect", "seconds", (folder, size) => {
    longRecording(folder, size);
    return { flags: { file: "recording.cfg" }, call: `detectOscillation("recording.cfg", { out })` };
  }),
  sso("sso train", "episodes and scenarios", (folder, size) => {
    bundled("sso", folder);
    return onStudy("trainSheddingAgent", { episodes: 1000 * size, scenarios: 1000 * size });
  }),
  sso("sso compare", "events", (folder, size) => {
    bundled("sso", folder);
    return onStudy("compareShedding", { tests: 20 * size, seeds: 0 });
  }),
  {
    command: "batch",
    grows: "sites",
    prepare(folder, size) {
      writeSites(join(folder, "sites"), 5 * size, 8 * 168);
      return { flags: { file: "sites" }, call: `runBatch("sites", { out })` };
    },
  },
];
