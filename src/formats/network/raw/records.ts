import { InputError } from "../../../core/errors.js";
import { amount } from "../../../core/text.js";
import { LAST_VERSION, type Layout, layoutsOf, type RecordKind } from "./layouts.js";

const MAX_LINE = 2000;
/** A name may hold an apostrophe, so only a quotation mark at the end of a field closes it. */
const TOKEN = /'.{0,80}?'(?=[\s,/]|$)|"[^"]*"|[^\s,/]+|[,/]/g;

const REMEDY =
  "Correct it. Check that the first line states the right version, and that each section ends with a line that holds 0.";

const isQuoted = (field: string): boolean => field[0] === "'" || field[0] === '"';

/** A section ends with a 0, which some programs quote. */
const isEnd = ([first, ...rest]: readonly string[]): boolean =>
  first === "0" || (rest.length === 0 && /^['"] *0 *['"]$/.test(first));

/** Fields are separated by commas or blanks, and a slash starts a comment. */
function fieldsOf(text: string): string[] {
  const fields: string[] = [];
  let isFilled = false;
  for (const token of text.match(TOKEN) ?? []) {
    if (token === "/") break;
    if (token !== "," || !isFilled) fields.push(token === "," ? "" : token);
    isFilled = token !== ",";
  }
  return fields;
}

/** One line of a RAW file. A field is given by name or position, and takes its default when it is empty or absent. */
export class RawRecord {
  constructor(
    readonly fields: readonly string[],
    private readonly layout: Layout,
    private readonly file: string,
    readonly line: number,
  ) {}

  text(field: string | number, fallback = ""): string {
    const written = this.written(field);
    return (isQuoted(written) ? written.slice(1).replace(/['"]$/, "").trim() : written) || fallback;
  }

  /** A name. A decimal number in its place means that the record has the layout of another version. */
  name(field: string): string | undefined {
    if (!/^\d+\.\d+$/.test(this.written(field))) return this.text(field) || undefined;
    return this.fail(`Field ${this.positionOf(field) + 1} (${field}) is a number, not a name.`, REMEDY);
  }

  /** Without `fallback` the field is required. */
  number(field: string | number, fallback?: number): number {
    const text = this.written(field);
    // Fortran writes the exponent of a double with D.
    const value = text ? Number(text) || Number(text.replace(/d/i, "e")) : fallback;
    if (value !== undefined && Number.isFinite(value)) return value;
    const name = `Field ${this.positionOf(field) + 1}${typeof field === "string" ? ` (${field})` : ""}`;
    return this.fail(
      text ? `${name} is \`${text.slice(0, 40)}\`, which is not a number.` : `${name} is missing.`,
      REMEDY,
    );
  }

  fail(problem: string, remedy: string): never {
    throw new InputError(problem, remedy, { file: this.file, line: this.line });
  }

  private positionOf(field: string | number): number {
    return typeof field === "number" ? field : (this.layout.get(field) ?? -1);
  }

  private written(field: string | number): string {
    return this.fields[this.positionOf(field)] ?? "";
  }
}

interface Line {
  readonly text: string;
  readonly fields: readonly string[];
}

/** The lines of a RAW file, read in order. */
export class RawLines {
  private readonly text: string;
  private readonly lines = /([^\r\n]*)(?:\r{0,2}\n|\r|$)/y;
  private layouts = layoutsOf(LAST_VERSION);
  private line = 0;
  private peeked: Line | undefined;
  private hasQuit = false;
  private lastText = "";

  constructor(
    text: string,
    private readonly file: string,
  ) {
    // DOS ended a file with Ctrl-Z.
    this.text = text.split("\x1a", 1)[0].trimEnd();
  }

  useVersion(version: number): void {
    this.layouts = layoutsOf(version);
  }

  /** The comment of the line that was read last, in capitals. After a section, it usually names that and the next. */
  get comment(): string {
    return this.lastText.slice(this.lastText.indexOf("/") + 1 || Infinity).toUpperCase();
  }

  /** Passes over lines of free text. */
  skip(count: number): void {
    for (let k = 0; k < count; k++) this.nextLine();
  }

  /** The next line that is neither blank nor a comment, without reading past it. */
  peek(): Line | undefined {
    while (!this.peeked) {
      const text = this.nextLine();
      if (text === undefined) return undefined;
      if (text.length > MAX_LINE) {
        this.fail(`This line has more than ${amount(MAX_LINE)} characters.`, "Check that this is a RAW file.");
      }
      const fields = text ? fieldsOf(text) : [];
      if (fields.length > 0 && !fields[0].startsWith("@!")) this.peeked = { text, fields };
    }
    return this.peeked;
  }

  next(kind: RecordKind): RawRecord {
    const { fields, text } =
      this.peek() ?? this.fail("The file ends in the middle of its data.", "Check whether it was cut short.");
    this.lastText = text;
    this.peeked = undefined;
    return new RawRecord(fields, this.layouts[kind], this.file, this.line);
  }

  /** The first line of each record of the next section. The file may end before a section that is `optional`. */
  *section(kind: RecordKind, optional = false): Generator<RawRecord> {
    if (this.hasQuit || (optional && !this.peek())) return;
    for (let record = this.next(kind); !isEnd(record.fields); record = this.next(kind)) {
      this.hasQuit = record.fields[0].toUpperCase() === "Q";
      if (this.hasQuit) return;
      yield record;
      if (this.hasQuit) return;
    }
  }

  private nextLine(): string | undefined {
    if (this.lines.lastIndex >= this.text.length) return undefined;
    this.line++;
    return this.lines.exec(this.text)?.[1];
  }

  fail(problem: string, remedy: string): never {
    throw new InputError(problem, remedy, { file: this.file, line: this.line });
  }
}
