// Copies of the bundled city behind one slack, so that all their stations and N-1 outages are one area.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { root } from "../measure.js";

/** A stiff busbar feeds each 220 kV station by a line, in place of its own slack. Returns the study's path. */
export function cityOnOneSlack(folder, copies) {
  execFileSync(process.execPath, [join(root, "scripts/grid-example.js"), String(copies), folder]);
  const file = join(folder, "network.yaml");
  const network = parse(readFileSync(file, "utf8"));
  network.buses.push({ id: "src", kv: 220, position: [0, -60] }, { id: "bar", kv: 220, position: [0, -50] });
  network.conductors.big = { rOhmPerKm: 0.01, xOhmPerKm: 0.25, bMicroSPerKm: 4, maxA: 40_000 };
  network.lines.push(
    { from: "src", to: "bar", conductor: "big", km: 0.5 / copies, circuits: 2 },
    ...network.generators.map(({ bus }) => ({ from: "bar", to: bus, conductor: "LGJ-400", km: 8 })),
  );
  network.generators = [{ bus: "src", slack: true, vm: 1.03 }];
  writeFileSync(file, stringify(network));
  return join(folder, "study.yaml");
}
