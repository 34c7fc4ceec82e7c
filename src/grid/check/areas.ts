import { busIndex } from "../../network/bus-index.js";
import { groups } from "../../network/circuit.js";
import { type BusId, isInService, type Network } from "../../network/model.js";
import type { Tie } from "../../network/restoration.js";

/** A part of a network that can be solved alone. */
export interface Area {
  readonly network: Network;
  /** The places of its buses and branches in the whole network. */
  readonly buses: Int32Array;
  readonly branches: Int32Array;
}

/** Whether stepped taps are the only controls whose state carries over from one step to the next. */
export function hasOnlySteppedTaps({ branches, shunts, generators }: Network): boolean {
  return (
    !branches.some(({ tapChanger }) => tapChanger?.holds && tapChanger.continuous) &&
    !shunts.some(({ switched }) => switched) &&
    !generators.some(({ dcLine, remote }) => dcLine || remote)
  );
}

/**
 * Cuts a network at its slacks. A slack holds its voltage and angle whatever happens, so nothing on one side of it is
 * felt on another, and the areas' solutions are exactly the whole's. Each branch in service is in one area; a slack's
 * bus is in every area that it feeds. The ends of the `open` ties are kept in one area, so that they can be closed.
 */
export function areasOf(network: Network, open: readonly Tie[] = []): Area[] {
  const { buses, branches, shunts, generators, switches } = network;
  const at = (bus: BusId): number => busIndex(network, bus);
  const isLive = (bus: BusId): boolean => isInService(buses[at(bus)]);
  const couplers = switches.filter((it) => it.closed && isLive(it.from) && isLive(it.to));
  const nodes = groups(
    buses.length,
    couplers.map((it) => [at(it.from), at(it.to)] as const),
  );
  const nodeOf = (bus: BusId): number => nodes.of[at(bus)];
  const slacks = generators.filter((it) => it.control === "slack" && isInService(it) && isLive(it.bus));
  const held = new Set(slacks.map(({ bus }) => nodeOf(bus)));
  const isFree = (node: number): boolean => !held.has(node);

  const tiedBranches = new Set(open.flatMap((tie) => tie.branches));
  const tiedSwitches = open.flatMap((tie) => tie.switches.map((k) => switches[k]));

  // What must be solved together: the ends of a branch, and a regulator with the bus that it watches.
  const ties = [
    ...branches.map((it, k) =>
      isInService(it) || tiedBranches.has(k) ? [it.from, it.to, it.tapChanger?.holds?.bus ?? it.to] : [],
    ),
    ...shunts.map((it) => [it.bus, it.switched?.holds.bus ?? it.bus]),
    ...buses.map(({ id }) => [id]),
    ...tiedSwitches.map(({ from, to }) => [from, to]),
    ...generators.flatMap(({ bus, remote }) => (remote ? [[bus, remote.bus]] : [])),
    // A distributed slack couples every bus to every other.
    ...(generators.some(({ slackWeight }) => slackWeight) ? [buses.map(({ id }) => id)] : []),
  ].map((ends) => ends.map(nodeOf));
  const parts = groups(
    nodes.count,
    ties.flatMap((tie) => tie.filter(isFree).map((node, _, free) => [free[0], node] as const)),
  ).of;
  const areaOfPart = new Map<number, number>();
  const besideSlack = new Map<number, number>();
  for (const tie of ties) {
    const [free, slack] = [tie.find(isFree), tie.find((node) => held.has(node))];
    if (free === undefined || slack === undefined) continue;
    if (!areaOfPart.has(parts[free])) areaOfPart.set(parts[free], areaOfPart.size);
    besideSlack.set(slack, areaOfPart.get(parts[free]) ?? 0);
  }
  // What touches only slacks goes with an area beside them, and what touches none with the first.
  const areaOfTie = ties.map((tie) => {
    const free = tie.find(isFree);
    return tie.length === 0 ? -1 : ((free === undefined ? besideSlack.get(tie[0]) : areaOfPart.get(parts[free])) ?? 0);
  });

  return Array.from({ length: Math.max(1, areaOfPart.size) }, (_, area): Area => {
    const own = new Set(ties.filter((_, n) => areaOfTie[n] === area).flat());
    const has = (bus: BusId): boolean => own.has(nodeOf(bus));
    const busPlaces = [...buses.keys()].filter((i) => own.has(nodes.of[i]));
    const branchPlaces = [...branches.keys()].filter((k) => areaOfTie[k] === area);
    return {
      buses: Int32Array.from(busPlaces),
      branches: Int32Array.from(branchPlaces),
      network: {
        ...network,
        buses: busPlaces.map((i) => buses[i]),
        branches: branchPlaces.map((k) => branches[k]),
        shunts: shunts.filter((_, n) => areaOfTie[branches.length + n] === area),
        loads: network.loads.filter(({ bus }) => has(bus)),
        generators: generators.filter(({ bus }) => has(bus)),
        switches: [...couplers, ...tiedSwitches].filter(({ from, to }) => has(from) && has(to)),
      },
    };
  });
}
