// Park studies of any size, made from the bundled example's year.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { root } from "../measure.js";

const example = join(root, "examples/park");
const [header, ...rows] = readFileSync(join(example, "synthetic-site.csv"), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(","));
const [load, pv, ambient] = ["load_kw", "pv_kw", "ambient_c"].map((name) => header.indexOf(name));
const stamp = (hour) => new Date(Date.UTC(2025, 0, 1, hour)).toISOString().slice(0, 16);

/** The example with `years` of hourly data. No year is like another: its load and its sun slip against each other. */
export function exampleOver(folder, years) {
  cpSync(example, folder, { recursive: true });
  const lines = Array.from({ length: 8760 * years }, (_, t) => {
    const year = Math.floor(t / 8760);
    const kw = (1 - 0.01 * year) * rows[t % (52 * 168)][load];
    return [stamp(t), kw.toFixed(1), rows[t % 8760][pv], rows[t % 8760][ambient]];
  });
  writeFileSync(join(folder, "synthetic-site.csv"), `${[header, ...lines].join("\n")}\n`);
}

/** Hourly measurements for live control, a JSON line each: the example's load and sun, in the year after its data. */
export function measurementLines(hours) {
  return rows
    .slice(0, hours)
    .map(
      (row, t) =>
        `${JSON.stringify({ time: stamp(8760 + t), loadKw: Number(row[load]), renewableKw: Number(row[pv]) })}\n`,
    );
}

/** Sites with a solar roof, a battery and three sizes. Each one's load is scaled, and moved by some weeks. */
export function writeSites(folder, count, hours = 8760) {
  mkdirSync(folder, { recursive: true });
  for (let i = 0; i < count; i++) {
    const name = `site-${String(i).padStart(3, "0")}`;
    const scale = 0.5 + ((i * 37) % 100) / 200;
    const lines = rows
      .slice(0, hours)
      .map((row, t) => [row[0], (scale * rows[(t + 168 * i) % rows.length][load]).toFixed(1), row[pv]]);
    writeFileSync(join(folder, `${name}.csv`), `time,load_kw,pv_kw\n${lines.join("\n")}\n`);
    const study = {
      kind: "park",
      series: { load: { file: `${name}.csv`, column: "load_kw" }, pv: { file: `${name}.csv`, column: "pv_kw" } },
      tariff: { energy: [{ price: 0.66 }, { hours: "23:00-07:00", price: 0.34 }], capacityPerKvaMonth: 24 },
      storage: [{ name: "battery", energyKwh: 600, powerKw: 200 }],
      candidates: [1000, 1600, 2000].map((kva) => ({ kva })),
    };
    writeFileSync(join(folder, `${name}.yaml`), stringify(study));
  }
  return folder;
}
