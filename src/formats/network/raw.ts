import { parse } from "node:path";
import type { Network } from "../../network/model.js";
import { Elements } from "./elements.js";
import { RawBuses } from "./raw/buses.js";
import { addLccLine, addVscLine } from "./raw/dc-lines.js";
import { addFacts, addFixedShunt, addGenerator, addLoad, addSwitchedShunt, checkPlants } from "./raw/injections.js";
import { addLine } from "./raw/lines.js";
import type { RawRecord } from "./raw/records.js";
import { readSections } from "./raw/sections.js";
import { addTransformer } from "./raw/transformers.js";

/** The default reactance of a system switching device, in p.u. */
const SWITCH_X = 1e-4;

/** Reads the text of a PSS/E RAW file, of version 30 to 35. */
export function parseRaw(text: string, file: string): Network {
  const sections = readSections(text, file);
  const { header, tables } = sections;
  const baseMva = header.number("SBASE", 100);
  if (header.number("IC", 0) !== 0) header.fail("This file holds changes to another case.", "Save the whole case.");
  if (!(baseMva > 1e-9 && baseMva < 1e9)) header.fail(`The system base is ${baseMva} MVA.`, "Correct it.");
  // Up to 0 a rating limits MVA, and above it a current that is expressed as MVA.
  const [transformersByPower, ratedByPower] = [header.number("XFRRAT", 0) <= 0, header.number("NXFRAT", 1) <= 0];

  const elements = new Elements(file, baseMva);
  const each = <T extends RawRecord | { readonly head: RawRecord }>(
    records: readonly T[],
    add: (record: T) => void,
  ): void => {
    for (const record of records) {
      elements.line = "head" in record ? record.head.line : record.line;
      add(record);
    }
  };
  each(sections.multiTerminalDcLines, (record) => {
    if (record.number("MDC", 0) !== 0) elements.refuse(`the multi-terminal DC line ${record.text("NAME")}`);
  });
  each(sections.gneDevices, ({ head, inService }) => {
    if (inService) elements.refuse(`the GNE device ${head.text("NAME")}`);
  });
  each(sections.inductionMachines, (record) => {
    if (record.number("STAT", 1) !== 0) elements.refuse(`the induction machine at bus ${record.text("I")}`);
  });

  const buses = new RawBuses(elements, sections);
  const busShunts = sections.buses.filter((record) => record.number("GL", 0) !== 0 || record.number("BL", 0) !== 0);
  each(sections.loads, (record) => addLoad(elements, buses, record));
  each([...busShunts, ...sections.fixedShunts], (record) => addFixedShunt(elements, buses, record));
  each(sections.generators, (record) => addGenerator(elements, buses, record));
  checkPlants(elements, buses, sections.generators);
  each(sections.branches, (record) => addLine(elements, buses, record, { ratedByPower }));
  each(sections.switchingDevices, (record) => addLine(elements, buses, record, { ratedByPower, defaultX: SWITCH_X }));
  each(sections.transformers, (record) =>
    addTransformer(elements, record, { buses, tables, ratedByPower: transformersByPower }),
  );
  each(sections.areas, (record) => {
    if (record.number("ISW", 0) !== 0) elements.notAssessed("area interchange control", `area ${record.text("I")}`);
  });
  each(sections.dcLines, (record) => addLccLine(elements, buses, record));
  each(sections.vscLines, (record) => addVscLine(elements, buses, record));
  each(sections.facts, (record) => addFacts(elements, buses, record));
  each(sections.switchedShunts, (record) => addSwitchedShunt(elements, buses, record));
  return elements.network(parse(file).name, header.number("BASFRQ", 0) || undefined);
}
