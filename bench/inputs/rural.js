// SimBench's rural feeder as a study: as it is, with more renewables, or several times behind one station.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { pandapowerText } from "../../dist/formats/network/pandapower-writer.js";
import { readNetwork } from "../../dist/index.js";
import { reference } from "../measure.js";

/** The station's four busbars come first, and all copies of the feeders share them. */
const STATION_BUSES = 4;

/** Each copy has its own share of the renewables, from 100% down to 91%, so that no two need the same measures. */
function shareOf(copy) {
  return 1 - 0.01 * (copy % 10);
}

/** `copies` of the feeders behind transformers of as many times the rating, so that all buses are in one area. */
async function multiplied(folder, study, copies) {
  const network = await readNetwork(study.network);
  const feeders = network.buses.length - STATION_BUSES;
  const moved = (bus, copy) => (bus < STATION_BUSES ? bus : bus + copy * feeders);
  const repeated = (items, change) =>
    Array.from({ length: copies }, (_, copy) => items.map((it) => ({ ...it, ...change(it, copy) }))).flat();
  const atBuses = (items) => repeated(items, ({ id, bus }, copy) => ({ id: `${id} ${copy}`, bus: moved(bus, copy) }));
  const [lines, transformers] = ["line", "transformer"].map((it) => network.branches.filter(({ kind }) => kind === it));
  const larger = transformers.map((it) => ({
    ...it,
    ...Object.fromEntries(["rOhm", "xOhm"].map((key) => [key, it[key] / copies])),
    ...Object.fromEntries(["gSiemens", "bSiemens", "ratingMva", "nameplateMva"].map((key) => [key, it[key] * copies])),
  }));
  const [slack, ...generators] = network.generators;
  const whole = {
    ...network,
    buses: [
      ...network.buses.slice(0, STATION_BUSES),
      ...repeated(network.buses.slice(STATION_BUSES), ({ id }, copy) => ({ id: moved(id, copy) })),
    ],
    branches: [
      ...repeated(lines, ({ id, from, to }, copy) => ({
        id: `${id} ${copy}`,
        from: moved(from, copy),
        to: moved(to, copy),
      })),
      ...larger,
    ],
    loads: atBuses(network.loads),
    generators: [slack, ...atBuses(generators)],
  };
  const file = join(folder, `rural-${copies}.json`);
  writeFileSync(file, pandapowerText(whole));
  return {
    ...study,
    network: file,
    loads: repeated(study.loads, ({ bus }, copy) => ({ bus: moved(bus, copy) })),
    renewables: repeated(study.renewables, ({ bus, mw }, copy) => ({ bus: moved(bus, copy), mw: mw * shareOf(copy) })),
    stations: repeated(study.stations, ({ bus }, copy) => ({ bus: moved(bus, copy) })),
  };
}

/** `file` is one of the reference studies. `pv` scales its solar plants, and `more` replaces its keys. */
export async function ruralStudy(folder, { file = "study.yaml", copies = 1, pv = 1, ...more } = {}) {
  const source = reference("networks", "mv-rural");
  const given = parse(readFileSync(join(source, file), "utf8"));
  const study = {
    ...given,
    network: join(source, "network.json"),
    profiles: { file: join(source, "profiles.csv") },
    renewables: given.renewables.map((it) => (it.profile.startsWith("pv") ? { ...it, mw: it.mw * pv } : it)),
    ...more,
  };
  return copies > 1 ? multiplied(folder, study, copies) : study;
}
