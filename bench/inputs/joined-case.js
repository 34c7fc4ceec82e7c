// A transmission network of 9,241 buses, joined from the public MATPOWER cases.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { matpowerText } from "../../dist/formats/network/matpower-writer.js";
import { readNetwork, solvePowerFlow } from "../../dist/index.js";
import { reference } from "../measure.js";

const CASES = [...Array(3).fill("case2869pegase"), ...Array(5).fill("case118"), "case30", "case14"];
/** Copies of one case are tied at this many of their buses of the highest voltage, which meshes them. */
const TIES = 12;
const TIE_PU = 0.02;

/** A case with its bus numbers shifted, at its solution, and with its slack's angle at zero. Only part 0 keeps its slack. */
function partOf(network, part) {
  const solved = solvePowerFlow(network);
  const slack = network.generators.find(({ control }) => control === "slack");
  const renumber = (bus) => 10_000 * part + Number(bus);
  const copy = (it) => ({ ...it, id: `${part}/${it.id}`, bus: renumber(it.bus) });
  const buses = network.buses.map((bus, i) => ({
    ...{ ...bus, id: renumber(bus.id), kv: bus.kv || 138 },
    ...{ vm: solved.buses[i].vm, vaDeg: solved.buses[i].vaDeg - (slack.vaDeg ?? 0) },
  }));
  // A case without voltages has its ohms referred to 1 kV.
  const scale = network.buses[0].kv ? 1 : 138 ** 2;
  return {
    name: network.name,
    slack: buses.find(({ id }) => id === renumber(slack.bus)),
    buses,
    branches: network.branches.map((it) => ({
      ...{ ...it, id: `${part}/${it.id}`, from: renumber(it.from), to: renumber(it.to) },
      ...{ rOhm: it.rOhm * scale, xOhm: it.xOhm * scale, bSiemens: (it.bSiemens ?? 0) / scale },
    })),
    loads: network.loads.map(copy),
    shunts: network.shunts.map(copy),
    generators: network.generators.map((it, g) => ({
      ...{ ...copy(it), pMw: solved.generators[g].pMw, vaDeg: 0 },
      control: it === slack && part > 0 ? "voltage" : it.control,
    })),
  };
}

function tiesOf(parts) {
  const pairs = parts.slice(1).flatMap((part, n) => {
    const before = parts[n];
    if (before.name !== part.name) return [[parts[0].slack, part.slack]];
    const kv = Math.max(...part.buses.map((it) => it.kv));
    const highest = [...part.buses.keys()].filter((i) => part.buses[i].kv === kv);
    const every = Math.ceil(highest.length / TIES);
    return highest.filter((_, at) => at % every === 0).map((i) => [before.buses[i], part.buses[i]]);
  });
  return pairs.map(([from, to], k) => {
    const xOhm = (TIE_PU * to.kv ** 2) / 100;
    return { id: `tie ${k}`, kind: "line", from: from.id, to: to.id, rOhm: xOhm / 10, xOhm };
  });
}

/** Writes the case into `folder`, and returns its path. */
export async function joinedCase(folder) {
  const networks = await Promise.all(CASES.map((name) => readNetwork(reference("networks", `${name}.m`))));
  const parts = networks.map(partOf);
  const all = (key) => parts.flatMap((part) => part[key]);
  const network = {
    ...{ name: "joined", baseMva: 100, switches: [], buses: all("buses"), loads: all("loads") },
    ...{ generators: all("generators"), shunts: all("shunts"), branches: [...all("branches"), ...tiesOf(parts)] },
  };
  writeFileSync(join(folder, "joined9241.m"), matpowerText(network));
  return join(folder, "joined9241.m");
}
