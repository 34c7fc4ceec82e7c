import type { RawLines } from "./records.js";

/** The sections after the branches, in their order from version 31 on, and the words by which comments name them. */
const LABELS = {
  switchingDevices: /SYSTEM SWITCHING/,
  transformers: /TRANSFORMER(?! IMP)/,
  areas: /(?<!INTER.?)AREA(?! TRANS)/,
  dcLines: /(TWO|2).TERMINAL/,
  vscLines: /VSC|VOLTAGE SOURCE/,
  tables: /IMPEDANCE CORR/,
  multiTerminalDcLines: /MULTI.TERMINAL/,
  multiSectionLines: /MULTI.SECTION/,
  zones: /ZONE/,
  transfers: /AREA TRANS/,
  owners: /OWNER/,
  facts: /FACTS/,
  switchedShunts: /SWITCHED SHUNT/,
  gneDevices: /GNE/,
  inductionMachines: /INDUCTION/,
  substations: /SUBSTATION/,
} as const;

export type SectionName = keyof typeof LABELS;

const ORDER = Object.keys(LABELS) as SectionName[];
/** Their records are passed over unread, so records of another section would be lost there without a sign. */
const UNREAD: readonly SectionName[] = ["areas", "multiSectionLines", "zones", "transfers", "owners"];

/**
 * PSS/E knows a section by its place alone. Other programs leave out those that they never write, and their comments tell
 * which: `0 / END OF BRANCH DATA, BEGIN TRANSFORMER DATA`.
 */
export class SectionLabels {
  /** All the comments that stand after a 0. */
  private readonly comments: string;
  private hasSkipped = false;

  constructor(
    private readonly lines: RawLines,
    text: string,
  ) {
    this.comments = (text.match(/^[ \t]*0[ \t]*\/.{0,200}/gm) ?? []).join("\n").toUpperCase();
  }

  /** The records of the next section, by `read`; none if no comment knows it, and the last one announces a later section. */
  section<T>(name: SectionName, read: () => T[]): T[] {
    const announced = ORDER.findIndex((it) => LABELS[it].test(this.lines.comment.split("BEGIN")[1] ?? ""));
    if (announced > ORDER.indexOf(name) && !LABELS[name].test(this.comments)) {
      this.hasSkipped = true;
      return [];
    }
    const records = read();
    const [ending] = this.lines.comment.split("BEGIN");
    const ended = LABELS[name].test(ending) ? name : ORDER.find((it) => LABELS[it].test(ending));
    const isLost = UNREAD.includes(name) && (ended === undefined ? this.hasSkipped : !UNREAD.includes(ended));
    if (records.length > 0 && (isLost || (this.hasSkipped && ended !== name && this.lines.comment !== ""))) {
      this.lines.fail(
        "The section that ends here stands in the place of another, by the file's own comments.",
        "Check that the first line states the right version, and that no section's closing 0 is missing or doubled.",
      );
    }
    return records;
  }
}
