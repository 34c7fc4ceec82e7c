import { InputError } from "../core/errors.js";
import type { Bus, BusId, Network } from "./model.js";

const indices = new WeakMap<readonly Bus[], ReadonlyMap<BusId, number>>();

/** The same key for 7 and "7". */
function keyOf(id: BusId): BusId {
  return typeof id === "string" && String(Number(id)) === id ? Number(id) : id;
}

/** The index of a bus in `network.buses`, or `undefined` when there is no such bus. */
export function findBus({ buses }: Pick<Network, "buses">, id: BusId): number | undefined {
  let index = indices.get(buses);
  if (!index) {
    const byId = new Map<BusId, number>();
    for (let i = 0; i < buses.length; i++) byId.set(keyOf(buses[i].id), i);
    if (byId.size < buses.length) throw new InputError("Two buses share an id.", "Give each bus its own.");
    index = byId;
    indices.set(buses, index);
  }
  return index.get(keyOf(id));
}

/** The index of a bus in `network.buses`, which is its index in every array by bus. */
export function busIndex(network: Pick<Network, "buses">, id: BusId): number {
  const index = findBus(network, id);
  if (index === undefined) throw new InputError(`The network has no bus ${id}.`, "Use one of its bus ids.");
  return index;
}

/** The index of the bus with this id, or else of the only one with this name. */
export function findBusOrName(network: Pick<Network, "buses">, text: string): number | undefined {
  const byId = findBus(network, text);
  if (byId !== undefined) return byId;
  const named = [...network.buses.keys()].filter((i) => network.buses[i].name === text && !network.buses[i].internal);
  return named.length === 1 ? named[0] : undefined;
}
