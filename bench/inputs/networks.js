// Inputs of any size for the commands that read networks and recordings. `size` is 1 for a usual input and 10 for one
// ten times as large. Each function writes into `folder`, and returns the paths.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";

const example = (name) => parse(readFileSync(new URL(`../../examples/sso/${name}`, import.meta.url), "utf8"));
const range = (count) => [...Array(count).keys()];

function write(folder, name, content) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const busIn = (tile, bus) => 100 * tile + Number(bus);
const lineIn = (tile, line) => line.replace(/\d+/g, (bus) => busIn(tile, bus));

/** Copies of the 39-bus system, tied in a tree at their buses 39. Each covers its own load, and the first has the slack. */
function tiledNetwork(tiles) {
  const one = example("network.yaml");
  const copies = (items, change) => range(tiles).flatMap((tile) => items.map((it) => ({ ...it, ...change(it, tile) })));
  const ends = ({ from, to }, tile) => ({ from: busIn(tile, from), to: busIn(tile, to) });
  const tie = (k) => ({ from: busIn(k >> 1, 39), to: busIn(k + 1, 39), rPu: 0.002, xPu: 0.03, bPu: 0.2 });
  return {
    ...one,
    name: `${39 * tiles}-bus system`,
    buses: copies(one.buses, ({ id }, tile) => ({ id: busIn(tile, id) })),
    lines: [...copies(one.lines, ends), ...range(tiles - 1).map(tie)],
    transformers: copies(one.transformers, ends),
    loads: copies(one.loads, ({ bus }, tile) => ({ bus: busIn(tile, bus) })),
    generators: copies(one.generators, ({ bus, slack }, tile) => ({ bus: busIn(tile, bus), slack: slack && !tile })),
  };
}

/** An oscillation study of 39 buses, nine farms and two capacitors for each `size`, and a scenario in which a mode grows. */
export function windGrid(folder, size) {
  const one = example("study.yaml");
  const everywhere = (entries) => Object.fromEntries(range(size).flatMap(entries));
  // No two tiles are compensated alike, so that no two share a mode.
  const compensated = (shares) =>
    everywhere((tile) =>
      Object.entries(shares).map(([line, share]) => [lineIn(tile, line), share * (1 - (0.4 * tile) / size)]),
    );
  const study = {
    ...one,
    name: `${39 * size}-bus system with ${9 * size} wind farms`,
    compensation: compensated(one.compensation),
    farms: range(size).flatMap((tile) => one.farms.map((farm) => ({ ...farm, bus: busIn(tile, farm.bus) }))),
    machines: { ...one.machines, ratingsMva: everywhere((tile) => [[busIn(tile, 39), 5000]]) },
    catalogue: {
      ...one.catalogue,
      compensation: one.catalogue.compensation.map(compensated),
      turbines: one.catalogue.turbines.map((pattern) => range(size).flatMap(() => pattern)),
    },
    shedding: { maxLossMw: one.shedding.maxLossMw },
  };
  write(folder, "network.yaml", stringify(tiledNetwork(size)));
  return {
    study: write(folder, "study.yaml", stringify(study)),
    scenario: write(folder, "scenario.yaml", "linesOut: [25-26]\nwindMs: 9\n"),
  };
}

/** `windGrid` with a table for the last farm of every nine: the admittance of a series RL branch, in the phases. */
export function scannedWindGrid(folder, size) {
  const paths = windGrid(folder, size);
  const study = parse(readFileSync(paths.study, "utf8"));
  const farms = study.farms.map((farm, k) => (k % 9 === 8 ? { ...farm, admittance: "scan.csv" } : farm));
  const rows = range(240).map((k) => {
    const [hz, r] = [(k + 1) / 2, 0.1];
    const x = (0.4 * hz) / 60;
    return [hz, r / (r * r + x * x), -x / (r * r + x * x)];
  });
  write(folder, "scan.csv", `f_abc_hz,y_re,y_im\n${rows.join("\n")}\n`);
  write(folder, "study.yaml", stringify({ ...study, farms }));
  return paths;
}

function matpowerCase({ baseMva, buses, lines, transformers, loads, generators }) {
  const at = (items) => new Map(items.map((it) => [it.bus, it]));
  const [loadAt, generatorAt] = [at(loads), at(generators)];
  const matrix = (name, rows) => `mpc.${name} = [\n${rows.map((row) => `\t${row.join("\t")};\n`).join("")}];\n`;
  const busRow = ({ id, kv }) => {
    const type = generatorAt.get(id)?.slack ? 3 : generatorAt.has(id) ? 2 : 1;
    return [id, type, loadAt.get(id)?.pMw ?? 0, loadAt.get(id)?.qMvar ?? 0, 0, 0, 1, 1, 0, kv, 1, 1.1, 0.9];
  };
  const genRow = ({ bus, pMw, vm, maxMw }) => [bus, pMw, 0, 400, -300, vm, baseMva, 1, maxMw, 0];
  const branchRow = ({ from, to, rPu, xPu, bPu = 0, ratio = 0 }) => [from, to, rPu, xPu, bPu, 1200, 0, 0, ratio, 0, 1];
  return [
    `function mpc = tiled\nmpc.version = '2';\nmpc.baseMVA = ${baseMva};\n`,
    matrix("bus", buses.map(busRow)),
    matrix("gen", generators.map(genRow)),
    matrix("branch", [...lines, ...transformers].map(branchRow)),
  ].join("");
}

/** A MATPOWER case of 312 buses for each `size`, and a table of `steps` factors for each of its loads. */
export function scaledNetwork(folder, size, steps = 8760) {
  const network = tiledNetwork(8 * size);
  const buses = network.loads.map(({ bus }) => bus);
  // Generators keep their output, so the loads move in pairs: what one gains, the other loses.
  const factor = (step, k) => {
    const [pair, own] = [k >> 1, network.loads[k].pMw];
    const swingMw = 0.3 * Math.min(own, network.loads[k ^ 1].pMw);
    const swing = 0.8 * Math.sin((2 * Math.PI * step) / 24 + 2.4 * pair) + 0.2 * Math.sin(step * (pair + 1));
    return 1 + ((k % 2 ? swing : -swing) * swingMw) / own;
  };
  const rows = range(steps).map((step) => buses.map((_, k) => factor(step, k).toFixed(3)).join());
  return {
    network: write(folder, "tiled.m", matpowerCase(network)),
    scale: write(folder, "scale.csv", `${[buses.join(), ...rows].join("\n")}\n`),
  };
}

/**
 * A recorder's three voltages and three currents at 3,840 samples a second, for 10 s for each `size`, as binary COMTRADE
 * and as CSV. In the last two seconds a mode at 21 Hz grows at 1.5 /s.
 */
export function longRecording(folder, size) {
  const [rate, seconds, step] = [3840, 10 * size, 1e-4];
  const names = ["va", "vb", "vc", "ia", "ib", "ic"];
  const record = 8 + 2 * names.length;
  const data = Buffer.alloc(record * rate * seconds);
  let noise = 1;
  const rows = range(rate * seconds).map((i) => {
    const [t, since] = [i / rate, i / rate - (seconds - 2)];
    data.writeUInt32LE(i + 1, record * i);
    data.writeUInt32LE(Math.round(1e6 * t), record * i + 4);
    const values = names.map((_, k) => {
      const wave = (hz) => Math.cos(2 * Math.PI * (hz * t - k / 3));
      const mode = since > 0 ? (k < 3 ? 0.004 : 0.02) * Math.exp(1.5 * since) * wave(21) : 0;
      noise = (noise * 48_271) % 2_147_483_647;
      const stored = Math.round((wave(60) + mode + 0.004 * (noise / 2_147_483_647 - 0.5)) / step);
      data.writeInt16LE(stored, record * i + 8 + 2 * k);
      return (stored * step).toFixed(4);
    });
    return `${t.toFixed(6)},${values}`;
  });
  const header = [
    "Bench,Recorder,1999",
    `${names.length},${names.length}A,0D`,
    ...names.map((name, k) => `${k + 1},${name},,,pu,${step},0,0,-32767,32767,1,1,P`),
    `60\n1\n${rate},${rows.length}`,
    "01/01/2020,00:00:00.000000\n01/01/2020,00:00:00.000000\nBINARY\n1\n",
  ];
  write(folder, "recording.dat", data);
  return {
    comtrade: write(folder, "recording.cfg", header.join("\n")),
    csv: write(folder, "recording.csv", `${[`time_s,${names}`, ...rows].join("\n")}\n`),
  };
}
