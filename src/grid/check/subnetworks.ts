import { busIndex } from "../../network/bus-index.js";
import { groups } from "../../network/islands.js";
import { type BusId, isInService, type Network } from "../../network/model.js";
import { type Area, hasOnlySteppedTaps } from "./areas.js";

/** A meshed part of an area that is supplied through one bus. It holds that boundary bus, but nothing connected there. */
export interface Subnetwork extends Area {
  /** The boundary bus, by its place in the whole network. */
  readonly boundary: number;
  /** Where in its area's `branchPowers` the MW stand that it draws from that bus. */
  readonly feeds: Int32Array;
  /** Whether a bus of the area lies behind the boundary. */
  isInner(bus: BusId): boolean;
}

/** A smaller area is solved whole as quickly. */
const LEAST_BUSES = 40;
/** A subnetwork has at most this share of its area's buses. */
const LARGEST_SHARE = 0.25;

/** Nodes that reach the sources only through the `boundary` node. */
interface Subtree {
  readonly boundary: number;
  readonly nodes: readonly number[];
}

/** The largest subtrees of at most `most` nodes behind an articulation point, by Tarjan's depth-first search from `root`. */
function subtreesOf(neighbours: readonly (readonly number[])[], root: number, most: number): Subtree[] {
  const [found, low, next] = [0, 1, 2].map(() => new Int32Array(neighbours.length).fill(-1));
  const [order, path] = [[root], [root]];
  const subtrees: Subtree[] = [];
  found[root] = low[root] = 0;
  while (path.length > 0) {
    const node = path[path.length - 1];
    const other: number | undefined = neighbours[node][++next[node]];
    if (other !== undefined && found[other] >= 0) low[node] = Math.min(low[node], found[other]);
    else if (other !== undefined) {
      found[other] = low[other] = order.push(other) - 1;
      path.push(other);
    } else {
      path.pop();
      const boundary = path.at(-1) ?? root;
      low[boundary] = Math.min(low[boundary], low[node]);
      if (boundary === root || low[node] < found[boundary] || order.length - found[node] > most) continue;
      while (subtrees.length > 0 && found[subtrees[subtrees.length - 1].boundary] >= found[node]) subtrees.pop();
      subtrees.push({ boundary, nodes: order.slice(found[node]) });
    }
  }
  return subtrees;
}

/** Whether the rest of a network answers a small change of load as an impedance would, in every step. */
function hasOneImpedance(network: Network): boolean {
  return (
    hasOnlySteppedTaps(network) &&
    !network.generators.some((it) => isInService(it) && (it.control === "voltage" || it.slackWeight))
  );
}

/** The subnetworks of an area. A part without a loop has no outage to solve, and is none. */
export function subnetworksOf(area: Area): Subnetwork[] {
  const { network } = area;
  const { buses, branches, generators, switches } = network;
  if (buses.length < LEAST_BUSES || !hasOneImpedance(network)) return [];
  const at = (bus: BusId): number => busIndex(network, bus);
  const { of, count } = groups(
    buses.length,
    switches.flatMap(({ from, to, closed }) => (closed ? [[at(from), at(to)] as const] : [])),
  );
  const nodeOf = (bus: BusId): number => of[at(bus)];
  const neighbours = Array.from({ length: count + 1 }, (): number[] => []);
  const join = (a: number, b: number): void => {
    neighbours[a].push(b);
    neighbours[b].push(a);
  };
  const windings = new Map(branches.flatMap(({ equipment, from }) => (equipment ? [[equipment, from]] : [])));
  for (const { from, to } of [...branches, ...switches]) join(nodeOf(from), nodeOf(to));
  // A regulator stays with the bus that it holds, and a winding with the others that fail with it.
  for (const { from, to, tapChanger, equipment } of branches)
    for (const bus of [tapChanger?.holds?.bus, windings.get(equipment ?? "")])
      if (bus !== undefined) for (const end of [from, to]) join(nodeOf(end), nodeOf(bus));
  for (const it of generators) if (it.control === "slack" && isInService(it)) join(count, nodeOf(it.bus));

  return subtreesOf(neighbours, count, LARGEST_SHARE * count).flatMap(({ boundary, nodes }) => {
    const inner = new Set(nodes);
    const isInner = (bus: BusId): boolean => inner.has(nodeOf(bus));
    const has = (bus: BusId): boolean => isInner(bus) || nodeOf(bus) === boundary;
    const own = [...branches.keys()].filter((n) => isInner(branches[n].from) || isInner(branches[n].to));
    if (own.filter((n) => isInService(branches[n]) && !branches[n].openAt).length <= nodes.length) return [];
    const places = [...buses.keys()].filter((n) => has(buses[n].id));
    const feeds = own.flatMap((n) =>
      [branches[n].from, branches[n].to].flatMap((bus, end) => (isInner(bus) ? [] : 4 * n + 2 * end)),
    );
    return {
      buses: Int32Array.from(places, (n) => area.buses[n]),
      branches: Int32Array.from(own, (n) => area.branches[n]),
      boundary: area.buses[of.indexOf(boundary)],
      feeds: Int32Array.from(feeds),
      isInner,
      network: {
        ...network,
        buses: places.map((n) => buses[n]),
        branches: own.map((n) => branches[n]),
        loads: network.loads.filter(({ bus }) => isInner(bus)),
        shunts: network.shunts.filter(({ bus }) => isInner(bus)),
        generators: generators.filter(({ bus }) => isInner(bus)),
        switches: switches.filter(({ from, to }) => has(from) && has(to)),
      },
    };
  });
}
