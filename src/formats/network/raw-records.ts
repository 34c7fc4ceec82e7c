import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";

const MAX_LINE = 2000;
/** A name may hold an apostrophe, so only a quotation mark at the end of a field closes it. */
const TOKEN = /'.{0,80}?'(?=[\s,/]|$)|"[^"]*"|[^\s,/]+|[,/]/g;

/** One line of a PSS/E RAW file. Fields are parted by commas or blanks, and an empty one takes its default. */
export class RawRecord {
  private readonly fields: string[] = [];

  constructor(
    text: string,
    private readonly file: string,
    readonly line: number,
  ) {
    let isFilled = false;
    for (const token of text.match(TOKEN) ?? []) {
      if (token === "/") break;
      if (token !== "," || !isFilled) this.fields.push(token === "," ? "" : token);
      isFilled = token !== ",";
    }
  }

  /** The first field as it is written; empty for a blank line or a comment. */
  get head(): string {
    return this.fields[0]?.startsWith("@!") ? "" : (this.fields[0] ?? "");
  }

  text(i: number, fallback = ""): string {
    const field = this.fields[i] ?? "";
    return (field[0] === "'" || field[0] === '"' ? field.slice(1).replace(/['"]$/, "").trim() : field) || fallback;
  }

  /** Without `fallback` the field is required. */
  number(i: number, fallback?: number): number {
    const text = this.text(i);
    const value = text ? Number(text) || Number(text.replace(/d/i, "e")) : fallback;
    if (value !== undefined && Number.isFinite(value)) return value;
    throw new InputError(
      text ? `Field ${i + 1} is \`${text.slice(0, 40)}\`, which is not a number.` : `Field ${i + 1} is missing.`,
      "Correct it, and check that each section before it ends with a line that holds 0.",
      { file: this.file, line: this.line },
    );
  }
}

/** The lines of a RAW file, read in order. */
export class RawLines {
  private readonly text: string;
  private readonly lines = /([^\r\n]*)(?:\r{0,2}\n|\r|$)/y;
  private line = 0;
  private hasQuit = false;

  constructor(
    text: string,
    private readonly file: string,
  ) {
    // DOS ended a file with Ctrl-Z.
    this.text = text.split("\x1a", 1)[0].trimEnd();
  }

  private nextLine(): string | undefined {
    if (this.lines.lastIndex >= this.text.length) return undefined;
    this.line++;
    return this.lines.exec(this.text)?.[1];
  }

  skip(count: number): void {
    for (let k = 0; k < count; k++) this.nextLine();
  }

  private read(): RawRecord | undefined {
    const { file } = this;
    for (let text = this.nextLine(); text !== undefined; text = this.nextLine()) {
      if (text.length > MAX_LINE) {
        const problem = `This line has more than ${amount(MAX_LINE)} characters.`;
        throw new InputError(problem, "Check that this is a RAW file, with a record a line.", {
          file,
          line: this.line,
        });
      }
      const record = text && new RawRecord(text, file, this.line);
      if (record && (record.head || text.trimStart().startsWith(","))) return record;
    }
    return undefined;
  }

  next(): RawRecord {
    const record = this.read();
    if (record) return record;
    const place = { file: this.file, line: this.line };
    throw new InputError("The file ends in the middle of its data.", "Check whether it was cut short.", place);
  }

  /** The first line of each record of the next section. The file may end before a section that is `optional`. */
  *section(optional = false): Generator<RawRecord> {
    if (this.hasQuit) return;
    for (let record = optional ? this.read() : this.next(); record && record.head !== "0"; record = this.next()) {
      this.hasQuit = record.head.toUpperCase() === "Q";
      if (this.hasQuit) return;
      yield record;
    }
  }
}
