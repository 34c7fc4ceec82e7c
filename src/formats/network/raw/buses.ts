import { groups } from "../../../network/circuit.js";
import type { Bus, BusId } from "../../../network/model.js";
import { someIds } from "../../../network/not-assessed.js";
import type { Elements } from "../elements.js";
import type { RawRecord } from "./records.js";
import type { RawSections, SubstationRecord } from "./sections.js";

/** The values of IDE. */
export const [LOAD_BUS, GENERATOR_BUS, SWING_BUS, ISOLATED_BUS] = [1, 2, 3, 4];

/** How many far buses a substation's terminal record names, by its TYPE. */
const FAR_BUSES: Readonly<Record<string, number | undefined>> = { B: 1, 2: 1, 3: 2 };

/** Nodes of one bus that closed switching devices join. */
interface Section {
  readonly bus: number;
  readonly node: number;
  readonly inService: boolean;
  /** The number of branches that end here, and of all terminals. */
  branches: number;
  terminals: number;
}

function busOf(record: RawRecord): Bus {
  return {
    id: record.number("I"),
    name: record.text("NAME") || undefined,
    kv: record.number("BASKV", 0) || undefined,
    inService: record.number("IDE", LOAD_BUS) !== ISOLATED_BUS,
    vm: record.number("VM", 1),
    vaDeg: record.number("VA", 0),
    maxVm: record.number("NVHI", 0) || 1.1,
    minVm: record.number("NVLO", 0) || 0.9,
    emergencyMaxVm: record.number("EVHI", 1.1) || undefined,
    emergencyMinVm: record.number("EVLO", 0.9) || undefined,
  };
}

/** By bus, the longitude and latitude of its substation. Both are 0 where it has none. */
function positionsOf(substations: readonly SubstationRecord[]): Map<number, Bus["position"]> {
  return new Map(
    substations.flatMap(({ head, nodes }) => {
      const position = [head.number("LONGITUDE", 0), head.number("LATITUDE", 0)] as const;
      return position.some(Boolean) ? nodes.map((node) => [node.number("I"), position] as const) : [];
    }),
  );
}

const terminalKey = (bus: number, type: string, id: string, far: readonly number[]): string =>
  `${bus} ${type} ${far.toSorted()} ${id.toUpperCase()}`;

/**
 * Adds the buses of a RAW file, and tells at which one each device stands. Open switching devices can split a bus of a
 * node-breaker substation. The section with the most branches keeps its number, and the others are named `bus:node`.
 */
export class RawBuses {
  private readonly types = new Map<number, number>();
  private readonly byTerminal = new Map<string, BusId>();
  private readonly byNode = new Map<string, BusId>();
  private readonly splits: BusId[] = [];
  private readonly disconnected: BusId[] = [];

  constructor(
    private readonly elements: Elements,
    { buses, substations }: RawSections,
  ) {
    const positions = positionsOf(substations);
    for (const record of buses) {
      elements.line = record.line;
      const position = positions.get(record.number("I"));
      elements.addBus({ ...busOf(record), ...(position && { position }) });
      this.types.set(record.number("I"), record.number("IDE", LOAD_BUS));
    }
    for (const substation of substations) this.addSubstation(substation);
    const { splits, disconnected } = this;
    if (splits.length > 0) elements.notes.push(`Open switching devices split off buses ${someIds(splits)}.`);
    if (disconnected.length > 0) {
      elements.notes.push(`Open switching devices take the equipment at ${someIds(disconnected)} out of service.`);
    }
  }

  get swingBuses(): number[] {
    return [...this.types].flatMap(([bus, type]) => (type === SWING_BUS ? [bus] : []));
  }

  typeOf(bus: number): number | undefined {
    return this.types.get(bus);
  }

  /** Where a terminal of a device stands. `type` is its code in a substation's terminal data, and `far` its other buses. */
  at(bus: number, type: string, id: string, far: readonly number[] = []): BusId {
    return this.byTerminal.size === 0 ? bus : (this.byTerminal.get(terminalKey(bus, type, id, far)) ?? bus);
  }

  /** The section of `bus` that holds a regulated node. */
  atNode(bus: number, node: number): BusId {
    return this.byNode.get(`${bus} ${node}`) ?? bus;
  }

  /** The bus in `field` that a device at `own` regulates from afar. Only a load or generator bus can be one. */
  remote(record: RawRecord, field: string, own: BusId): BusId | undefined {
    const [number, node] = [record.number(field, 0), record.number("NREG", 0)];
    const isOwn = node === 0 && number === Number.parseInt(String(own), 10);
    const bus = this.atNode(number, node);
    return !isOwn && bus !== own && [LOAD_BUS, GENERATOR_BUS].includes(this.typeOf(number) ?? 0) ? bus : undefined;
  }

  private addSubstation({ head, nodes, switches, terminals }: SubstationRecord): void {
    const { elements } = this;
    const places = new Map(nodes.map((node, i) => [node.number("NI"), i]));
    const placeOf = (record: RawRecord, field: string): number =>
      places.get(record.number(field)) ??
      record.fail(`Substation ${head.text("I")} has no node ${record.text(field)}.`, "Add it, or correct the number.");
    const ofNode = nodes.map((node): Section => {
      elements.line = node.line;
      elements.bus(node.number("I"));
      const inService = node.number("STATUS", 1) !== 0;
      return { bus: node.number("I"), node: node.number("NI"), inService, branches: 0, terminals: 0 };
    });
    const links = switches.map((record) => {
      const ends = [placeOf(record, "NI"), placeOf(record, "NJ")] as const;
      const closed = record.number("STATUS", 1) !== 0 && ends.every((i) => ofNode[i].inService);
      return { record, ends, closed, isInternal: ofNode[ends[0]].bus === ofNode[ends[1]].bus };
    });
    const joined = groups(
      nodes.length,
      links.filter((it) => it.closed && it.isInternal).map(({ ends }) => ends),
    ).of;
    const sections: Section[] = [];
    for (const [i, group] of joined.entries()) sections[group] ??= ofNode[i];
    const sectionAt = (place: number): Section => sections[joined[place]];
    const connect = (place: number, isBranch: boolean): void => {
      sectionAt(place).terminals++;
      if (isBranch) sectionAt(place).branches++;
    };
    for (const record of terminals) connect(placeOf(record, "NI"), record.text("TYPE").toUpperCase() in FAR_BUSES);
    for (const { ends, closed, isInternal } of links) if (closed && !isInternal) for (const i of ends) connect(i, true);

    const ids = this.addSections(sections);
    for (const [i, { bus, node }] of ofNode.entries()) this.byNode.set(`${bus} ${node}`, ids.get(sectionAt(i)) ?? bus);
    for (const record of terminals) {
      const [bus, type, section] = [
        record.number("I"),
        record.text("TYPE").toUpperCase(),
        sectionAt(placeOf(record, "NI")),
      ];
      if (section.bus !== bus)
        record.fail(`Node ${record.text("NI")} is not a node of bus ${bus}.`, "Correct one of them.");
      const far = Array.from({ length: FAR_BUSES[type] ?? 0 }, (_, k) => record.number(3 + k));
      const key = terminalKey(bus, far.length > 0 ? "B" : type, record.text(3 + far.length, "1"), far);
      this.byTerminal.set(key, ids.get(section) ?? bus);
    }
    for (const { record, ends, closed } of links) {
      const id = `substation ${head.text("I")} ${record.text("NI")}-${record.text("NJ")}#${record.text("CKT", "1")}`;
      const [from, to] = ends.map((i) => ids.get(sectionAt(i)));
      elements.line = record.line;
      if (closed && record.number("RATE1", 0) > 0) elements.notAssessed("the ratings of switching devices", id);
      if (from !== undefined && to !== undefined && from !== to) elements.addSwitch({ id, from, to, closed });
    }
  }

  /** Gives a bus to each section with equipment. One that no branch reaches is out of service. */
  private addSections(sections: readonly Section[]): Map<Section, BusId> {
    const ids = new Map<Section, BusId>();
    const named = new Set<number>();
    for (const section of sections.toSorted((a, b) => b.branches - a.branches || b.terminals - a.terminals)) {
      const { bus, node, inService, branches, terminals } = section;
      if (inService && !named.has(bus)) {
        named.add(bus);
        ids.set(section, bus);
      } else if (terminals > 0) {
        const [whole, id, isConnected] = [this.elements.bus(bus), `${bus}:${node}`, inService && branches > 0];
        this.elements.addBus({ ...whole, id, inService: whole.inService && isConnected });
        (isConnected ? this.splits : this.disconnected).push(id);
        ids.set(section, id);
      }
    }
    return ids;
  }
}
