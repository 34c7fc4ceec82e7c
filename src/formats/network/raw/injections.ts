import { amount } from "../../../core/text.js";
import type { BusElement, BusId, Generator, Impedance } from "../../../network/model.js";
import { someIds } from "../../../network/not-assessed.js";
import { type Elements, MAX_SHUNT_STEPS } from "../elements.js";
import { GENERATOR_BUS, LOAD_BUS, type RawBuses, SWING_BUS } from "./buses.js";
import type { RawRecord } from "./records.js";

const MAX_COMBINATIONS = 10_000;
const SHUNT_BLOCKS = 8;

/** `type` is the device's code in a substation's terminal data. */
function atBus(buses: RawBuses, record: RawRecord, type: string, status: string): BusElement {
  const [bus, id] = [record.number("I"), record.text("ID", "1")];
  return { id: `${bus}#${id}`, bus: buses.at(bus, type, id), inService: record.number(status, 1) !== 0 };
}

/** A load, and its distributed generation as a converter of fixed power. */
export function addLoad(elements: Elements, buses: RawBuses, record: RawRecord): void {
  const [pl, ql, ip, iq, yp, yq] = ["PL", "QL", "IP", "IQ", "YP", "YQ"].map((field) => record.number(field, 0));
  const { id, bus, inService } = atBus(buses, record, "L", "STATUS");
  elements.addLoad({
    ...{ id, bus, inService },
    name: record.text("LOADTYPE") || undefined,
    pMw: pl + ip + yp,
    // YQ is a susceptance: negative for an inductive load.
    qMvar: ql + iq - yq,
    constantCurrent: { pMw: ip, qMvar: iq },
    constantImpedance: { pMw: yp, qMvar: -yq },
    scalable: record.number("SCALE", 1) === 0 ? false : undefined,
  });
  const [pMw, qMvar] = [record.number("DGENP", 0), record.number("DGENQ", 0)];
  if (pMw === 0 && qMvar === 0) return;
  const runs = inService && record.number("DGENF", 0) !== 0;
  elements.addGenerator({ id: `${id} DG`, bus, inService: runs, control: "power", pMw, qMvar, converter: true });
}

/** A fixed shunt, or in version 30 the shunt of a bus record. */
export function addFixedShunt(elements: Elements, buses: RawBuses, record: RawRecord): void {
  elements.addShunt({
    ...atBus(buses, record, "F", "STATUS"),
    gMw: record.number("GL", 0),
    bMvar: record.number("BL", 0),
  });
}

/** Holds `vm` at the bus in `field` if that can be regulated from afar, and else at the device's own. */
export function regulating(
  elements: Elements,
  buses: RawBuses,
  record: RawRecord,
  { bus, field, vm }: { bus: BusId; field: string; vm: number },
): Pick<Generator, "control" | "vm" | "remote"> {
  const remote = buses.remote(record, field, bus);
  if (remote === undefined) return { control: "voltage", vm };
  return { control: "voltage", vm: elements.bus(bus).vm || 1, remote: { bus: remote, vm } };
}

function impedanceOf(record: RawRecord, resistance: string, reactance: string): Impedance | undefined {
  const [r, x] = [record.number(resistance, 0), record.number(reactance, 0)];
  return r || x ? { r, x } : undefined;
}

export function addGenerator(elements: Elements, buses: RawBuses, record: RawRecord): void {
  const common = atBus(buses, record, "M", "STAT");
  const type = buses.typeOf(record.number("I"));
  const [pMw, vm, windMode] = [record.number("PG", 0), record.number("VS", 1), record.number("WMOD", 0)];
  // A wind machine's limits (mode 2) or output (mode 3) follow from its power factor. Mode 4, an infeed, holds QG.
  const windMvar = pMw * Math.tan(Math.acos(record.number("WPF", 1)));
  const hasWindLimits = windMode === 2 || windMode === 3;
  const control =
    type === SWING_BUS
      ? ({ control: "slack", vm, vaDeg: elements.bus(common.bus).vaDeg } as const)
      : type === GENERATOR_BUS && windMode < 3
        ? regulating(elements, buses, record, { bus: common.bus, field: "IREG", vm })
        : ({ control: "power", vm } as const);
  elements.addGenerator({
    ...common,
    ...control,
    pMw,
    qMvar: windMode === 3 ? windMvar : record.number("QG", 0),
    maxMvar: hasWindLimits ? Math.abs(windMvar) : record.number("QT", 9999),
    minMvar: hasWindLimits ? -Math.abs(windMvar) : record.number("QB", -9999),
    ratingMva: record.number("MBASE", elements.baseMva),
    maxMw: record.number("PT", 9999),
    minMw: record.number("PB", -9999),
    sourceImpedance: impedanceOf(record, "ZR", "ZX"),
    stepUpImpedance: impedanceOf(record, "RT", "XT"),
    converter: windMode !== 0,
  });
}

/** Reports what the generators' records ask for and the power flow does not do. */
export function checkPlants(elements: Elements, buses: RawBuses, generators: readonly RawRecord[]): void {
  const running = generators.filter((record) => record.number("STAT", 1) !== 0);
  const plants = new Map<BusId, Set<number>>();
  for (const record of running.filter((it) => buses.typeOf(it.number("I")) === GENERATOR_BUS)) {
    const bus = record.number("I");
    const target = buses.remote(record, "IREG", bus) ?? bus;
    plants.set(target, (plants.get(target) ?? new Set<number>()).add(bus));
  }
  for (const [bus, { size }] of plants) {
    if (size > 1) elements.notAssessed("the sharing of Mvar (RMPCT) among plants that regulate one bus", `bus ${bus}`);
  }
  const withMachine = new Set(running.map((it) => it.number("I")));
  const idle = buses.swingBuses.filter((bus) => !withMachine.has(bus));
  if (idle.length > 0)
    elements.notes.push(`A swing bus (type 3) without a generator in service is no slack: bus ${someIds(idle)}.`);
  const atLoadBuses = running.map((it) => it.number("I")).filter((bus) => buses.typeOf(bus) === LOAD_BUS);
  if (atLoadBuses.length > 0) {
    elements.notes.push(
      `Generators in service at load buses (type 1) give their PG and QG: bus ${someIds(atLoadBuses)}.`,
    );
  }
}

/** A FACTS device without a series element is a STATCOM. SHMX is its current limit, as MVA at 1 p.u. */
export function addFacts(elements: Elements, buses: RawBuses, record: RawRecord): void {
  if (record.number("MODE", 1) === 0) return;
  const name = record.text("NAME");
  if (record.number("J", 0) !== 0) elements.refuse(`the series FACTS device ${name}`);
  const [bus, vm] = [buses.at(record.number("I"), "A", name), record.number("VSET", 1)];
  const limit = record.number("SHMX", 9999) * Math.min(1, vm);
  elements.addGenerator({
    ...regulating(elements, buses, record, { bus, field: "FCREG", vm }),
    ...{ id: `FACTS ${name}`, bus, pMw: 0, minMvar: -limit, maxMvar: limit, converter: true, gridFollowing: true },
    ratingMva: record.number("SHMX", 9999) < 9999 ? record.number("SHMX") : undefined,
  });
}

/** The Mvar that a switched shunt can take: its blocks switched in their order (ADJM 0), or in any combination (1). */
function shuntLevels(record: RawRecord): number[] {
  const isCombined = record.number("ADJM", 0) === 1;
  let levels = [0];
  for (let block = 1; block <= SHUNT_BLOCKS; block++) {
    const [steps, mvar] = [record.number(`N${block}`, 0), record.number(`B${block}`, 0)];
    if (steps <= 0 || mvar === 0) break;
    if (record.number(`S${block}`, 1) === 0) continue;
    if (isCombined && steps * levels.length > MAX_COMBINATIONS) {
      record.fail(`This shunt has more than ${amount(MAX_COMBINATIONS)} combinations of steps.`, "Set ADJM to 0.");
    }
    if (steps > MAX_SHUNT_STEPS)
      record.fail(`A block of this shunt has more than ${MAX_SHUNT_STEPS} steps.`, "Correct it.");
    const bases = isCombined ? levels : [mvar < 0 ? levels[0] : levels[levels.length - 1]];
    const added = bases.flatMap((base) => Array.from({ length: steps }, (_, step) => base + (step + 1) * mvar));
    levels = [...new Set([...levels, ...added])].sort((a, b) => a - b);
  }
  return levels;
}

export function addSwitchedShunt(elements: Elements, buses: RawBuses, record: RawRecord): void {
  const { bus, inService } = atBus(buses, record, "S", "STAT");
  const mode = record.number("MODSW", 1);
  // Where RMPCT is not a number the record is of another version, and BINIT stands elsewhere.
  record.number("RMPCT", 100);
  const band = { minVm: record.number("VSWLO", 1), maxVm: record.number("VSWHI", 1) };
  const holds = { bus: buses.remote(record, "SWREG", bus) ?? bus, ...band };
  const switched =
    mode === 1 || mode === 2 ? { levelsMvar: shuntLevels(record), holds, continuous: mode === 2 } : undefined;
  if (mode > 2 && inService) elements.notAssessed("switched shunts that follow another device's output", `bus ${bus}`);
  elements.addShunt({ bus, inService, gMw: 0, bMvar: record.number("BINIT", 0), switched });
}
