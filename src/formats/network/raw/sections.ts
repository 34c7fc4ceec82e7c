import { amount } from "../../../core/text.js";
import { MAX_BUSES, MAX_ELEMENTS } from "../elements.js";
import { type CorrectionTable, readCorrectionTable } from "./correction-tables.js";
import { FIRST_VERSION, LAST_VERSION, type RecordKind } from "./layouts.js";
import { RawLines, type RawRecord } from "./records.js";
import { SectionLabels, type SectionName } from "./section-labels.js";

const MAX_RECORDS = MAX_BUSES + MAX_ELEMENTS;

export interface TransformerRecord {
  readonly head: RawRecord;
  readonly impedances: RawRecord;
  readonly windings: readonly RawRecord[];
}

export interface DcLineRecord {
  readonly head: RawRecord;
  readonly converters: readonly RawRecord[];
}

export interface SubstationRecord {
  readonly head: RawRecord;
  readonly nodes: readonly RawRecord[];
  readonly switches: readonly RawRecord[];
  readonly terminals: readonly RawRecord[];
}

/** The sections of a RAW file that bear on a study. One that the file's version lacks is empty. */
export interface RawSections {
  readonly header: RawRecord;
  readonly buses: readonly RawRecord[];
  readonly loads: readonly RawRecord[];
  readonly fixedShunts: readonly RawRecord[];
  readonly generators: readonly RawRecord[];
  readonly branches: readonly RawRecord[];
  readonly switchingDevices: readonly RawRecord[];
  readonly transformers: readonly TransformerRecord[];
  readonly areas: readonly RawRecord[];
  readonly dcLines: readonly DcLineRecord[];
  readonly vscLines: readonly DcLineRecord[];
  readonly tables: ReadonlyMap<number, CorrectionTable>;
  readonly multiTerminalDcLines: readonly RawRecord[];
  readonly facts: readonly RawRecord[];
  readonly switchedShunts: readonly RawRecord[];
  readonly gneDevices: readonly { readonly head: RawRecord; readonly inService: boolean }[];
  readonly inductionMachines: readonly RawRecord[];
  readonly substations: readonly SubstationRecord[];
}

/** REV came with version 31. Before it, PSS/E named itself in the first line's comment, and a bus had 11 fields. */
function versionOf(header: RawRecord, firstLine: string, firstBus: readonly string[]): number {
  const inComment = Number(/PSS(?:\/|\(\w+\))?E[- ](\d\d)\b/i.exec(firstLine)?.[1]);
  const isOldBus = firstBus.length === 11 && /^\d+$/.test(firstBus[10]);
  const version = Math.trunc(header.number("REV", 0)) || inComment || (isOldBus ? FIRST_VERSION : 0);
  if (version >= FIRST_VERSION && version <= LAST_VERSION) return version;
  return header.fail(
    version ? `This is RAW version ${version}.` : "The file states no RAW version.",
    `Save it as a version from ${FIRST_VERSION} to ${LAST_VERSION}, which the third field of this line gives.`,
  );
}

/** Splits a RAW file into the records of its sections. */
export function readSections(text: string, file: string): RawSections {
  const lines = new RawLines(text, file);
  const firstLine = lines.peek()?.text ?? "";
  const header = lines.next("header");
  lines.skip(2);
  const version = versionOf(header, firstLine, lines.peek()?.fields ?? []);
  lines.useVersion(version);

  let [count, isOptional] = [0, false];
  const records = <T>(kind: RecordKind, read: (head: RawRecord) => T): T[] =>
    Array.from(lines.section(kind, isOptional), (head) => {
      if (++count > MAX_RECORDS)
        head.fail(`There are more than ${amount(MAX_RECORDS)} records.`, "Reduce the network.");
      return read(head);
    });
  const single = (kind: RecordKind, exists = true): RawRecord[] => (exists ? records(kind, (head) => head) : []);
  const following = (kind: RecordKind, length: number): RawRecord[] => Array.from({ length }, () => lines.next(kind));
  const skip = (length: number): void => {
    for (let k = 0; k < length; k++) lines.next("other");
  };

  // System-wide data holds the solver's settings. Early files of version 34 lack the section.
  single("other", version >= 34 && !(Number(lines.peek()?.fields[0]) > 0));
  const required = {
    buses: single("bus"),
    loads: single("load"),
    fixedShunts: single("fixedShunt", version >= 31),
    generators: single("generator"),
    branches: single("branch"),
  };
  const labels = new SectionLabels(lines, text);
  const labelled = <T>(name: SectionName, kind: RecordKind, read: (head: RawRecord) => T, exists = true): T[] =>
    exists ? labels.section(name, () => records(kind, read)) : [];
  const alone = (head: RawRecord): RawRecord => head;
  const switchingDevices = labelled("switchingDevices", "switchingDevice", alone, version >= 34);
  const transformers = labelled("transformers", "transformer", (head) => ({
    head,
    impedances: lines.next("impedances"),
    windings: following("winding", head.number("K", 0) === 0 ? 2 : 3),
  }));
  isOptional = true;
  const areas = labelled("areas", "area", alone);
  const dcLines = labelled("dcLines", "dcLine", (head) => ({ head, converters: following("dcConverter", 2) }));
  const vscLines = labelled("vscLines", "vscLine", (head) => ({ head, converters: following("vscConverter", 2) }));
  const earlyShunts = single("switchedShunt", version < 31);
  const tables = new Map(
    labelled("tables", "other", (head) => [head.number("I"), readCorrectionTable(head, lines, version)] as const),
  );
  const multiTerminalDcLines = labelled("multiTerminalDcLines", "multiTerminalDc", (head) => {
    skip(head.number("NCONV", 0) + head.number("NDCBS", 0) + head.number("NDCLN", 0));
    return head;
  });
  for (const name of ["multiSectionLines", "zones", "transfers", "owners"] as const) labelled(name, "other", alone);
  const facts = labelled("facts", "facts", alone);
  const switchedShunts = version < 31 ? earlyShunts : labelled("switchedShunts", "switchedShunt", alone);
  const gneDevices = labelled("gneDevices", "gne", (head) => {
    // Its buses are followed by the counts of its real, integer and text data, then by its status, on this line or the next.
    const counts = 3 + head.number("NTERM", 1);
    const status = head.text(counts + 3) ? head.number(counts + 3) : lines.next("other").number("I", 1);
    for (const k of [0, 1, 2]) skip(Math.ceil(head.number(counts + k, 0) / 10));
    return { head, inService: status !== 0 };
  });
  const inductionMachines = labelled("inductionMachines", "inductionMachine", alone);
  const substations = records("substation", (head) => ({
    head,
    nodes: single("node"),
    switches: single("nodeSwitch"),
    terminals: single("terminal"),
  }));
  return {
    header,
    ...required,
    ...{ switchingDevices, transformers, areas, dcLines, vscLines, tables, multiTerminalDcLines, facts },
    ...{ switchedShunts, gneDevices, inductionMachines, substations },
  };
}
