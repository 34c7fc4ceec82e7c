import { InputError, type Place } from "../core/errors.js";
import { listed } from "../core/text.js";
import { isInService, type Network } from "../network/model.js";

const indices = new WeakMap<Network["branches"], Map<string, number>>();

/** The place of a line in `network.branches`. It goes by its id or, where no other joins them, by its buses either way. */
export function lineIndex({ branches }: Network, name: string, placeOf?: () => Place): number {
  let index = indices.get(branches);
  if (!index) {
    index = new Map();
    for (const [k, { from, to }] of branches.entries()) {
      for (const ends of [`${from}-${to}`, `${to}-${from}`]) index.set(ends, index.has(ends) ? -1 : k);
    }
    for (const [k, { id }] of branches.entries()) index.set(id, k);
    indices.set(branches, index);
  }
  const found = index.get(name) ?? index.get(name.replace(/\s*[-–]\s*/g, "-").trim()) ?? -1;
  if (found >= 0) return found;
  const buses = name.split(/\s*[-–]\s*/);
  const near = branches.filter(({ from, to }) => buses.includes(String(from)) || buses.includes(String(to)));
  const ids = (near.length > 0 ? near : branches).slice(0, 10).map(({ id }) => id);
  const remedy = `Name a line by its id, ${near.length > 0 ? "such as those at these buses" : "such as"}: ${listed(ids, "or")}.`;
  const problem = index.has(name) ? `Several lines join the buses of ${name}.` : `The network has no line ${name}.`;
  throw new InputError(problem, remedy, placeOf?.());
}

/** Each single outage that the network allows. The windings of one transformer fail together. */
export function singleOutages({ branches }: Network): string[][] {
  const byEquipment = new Map<string, string[]>();
  for (const { id, equipment = id } of branches.filter((branch) => isInService(branch) && !branch.openAt)) {
    byEquipment.set(equipment, [...(byEquipment.get(equipment) ?? []), id]);
  }
  return [...byEquipment.values()];
}

/** `25-26 and 26-27 out`. */
export function outageName(linesOut: readonly string[]): string {
  return linesOut.length > 0 ? `${listed(linesOut)} out` : "all lines in";
}
