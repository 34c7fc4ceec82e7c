import { InputError } from "../../core/errors.js";
import { amount } from "../../core/text.js";
import { parseJson } from "../json.js";
import { countOf } from "../series/limits.js";

type Json = Readonly<Record<string, unknown>>;

/** Each row of a table is a list, and so is each row of its results. */
const MAX_LISTS = 3_000_000;

/** Bounds nesting and memory at once. Brackets within text count too, since the tables are JSON within JSON. */
function checkLists(text: string, file: string): void {
  const opening = /[[{]/g;
  for (let lists = 1; opening.test(text); lists++) {
    if (lists <= MAX_LISTS) continue;
    const problem = `The file has more than ${amount(MAX_LISTS)} lists and objects.`;
    throw new InputError(problem, "Reduce the network, or write it without its results.", { file });
  }
}

/** A scalar as text; empty for an object or null. */
export const textOf = (value: unknown): string => (typeof value === "object" ? "" : String(value ?? ""));

/** The contents of something that pandapower has wrapped as `{ _class, _object }`; empty when there are none. */
export function unwrap(value: unknown): Json {
  const inner = scalar(value);
  try {
    const contents: unknown = typeof inner === "string" ? JSON.parse(inner) : inner;
    return typeof contents === "object" && contents ? (contents as Json) : {};
  } catch {
    return {};
  }
}

/** A number or text, which pandapower wraps when it was one of NumPy's. */
export function scalar(value: unknown): unknown {
  return (value as Json | undefined)?._object ?? value;
}

/** A value as a list: the items of a list, tuple, NumPy array, or pandas index or series, or else the value alone. */
export function listOf(value: unknown): unknown[] {
  const items = [scalar(value), unwrap(value), unwrap(value).data].find(Array.isArray);
  return (items ?? [value]).map(scalar);
}

/** A row of one of pandapower's tables. */
export class PandapowerRow {
  constructor(
    private readonly table: string,
    readonly index: number,
    private readonly columns: ReadonlyMap<unknown, number>,
    private readonly cells: readonly unknown[],
    private readonly file: string,
  ) {}

  /** `line 3`. */
  get id(): string {
    return `${this.table} ${this.index}`;
  }

  /** The fields that all elements have. */
  get common(): { id: string; name: string | undefined; inService: boolean } {
    return { id: this.id, name: this.text("name") || undefined, inService: this.flag("in_service", true) };
  }

  /** SimBench names an element's profile in a column of its own. */
  get type(): string | undefined {
    return this.text("profile") || this.text("type") || undefined;
  }

  has(column: string): boolean {
    return this.columns.has(column);
  }

  /** `undefined` where the cell is empty, or the table lacks the column. */
  cell(column: string): unknown {
    const j = this.columns.get(column);
    return j === undefined ? undefined : (this.cells[j] ?? undefined);
  }

  text(column: string): string {
    return textOf(this.cell(column));
  }

  flag(column: string, fallback = false): boolean {
    const value = this.cell(column) ?? fallback;
    if (typeof value === "boolean" || typeof value === "number") return Boolean(value);
    // A column that has been through a spreadsheet holds words.
    const word = textOf(value).toLowerCase();
    return word === "true" || (word !== "false" && this.fail(column, "true or false"));
  }

  optional(column: string): number | undefined {
    return this.cell(column) === undefined ? undefined : this.number(column);
  }

  /** Without `fallback` the cell is required. */
  number(column: string, fallback?: number): number {
    const value = this.cell(column) ?? fallback;
    return typeof value === "number" ? value : this.fail(column, "a number");
  }

  private fail(column: string, wanted: string): never {
    const problem = `\`${column}\` of ${this.id} is not ${wanted}.`;
    throw new InputError(problem, "Correct it in pandapower.", { file: this.file });
  }
}

/** The tables of a file that pandapower's `to_json` wrote. */
export class Tables {
  readonly net: Json;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {
    checkLists(text, file);
    // Python writes NaN and Infinity, which JSON does not have.
    const json = text.replace(/([:,[] ?)(?:NaN|-?Infinity)(?=\s*[,}\]])/g, "$1null");
    this.net = unwrap(parseJson(json, "Write it again with pandapower's to_json.", file));
  }

  lineOf(table: string): number {
    return countOf("\n", this.text.slice(0, Math.max(0, this.text.indexOf(`"${table}": {`)))) + 1;
  }

  names(): string[] {
    return Object.keys(this.net).filter((name) => (this.net[name] as Json | null)?._class === "DataFrame");
  }

  rows(table: string): PandapowerRow[] {
    if (this.net[table] === undefined) return [];
    const { columns, index, data } = unwrap(this.net[table]);
    const isTable = Array.isArray(columns) && Array.isArray(index) && Array.isArray(data);
    const isWhole = (cells: unknown, i: number): boolean =>
      isTable && Array.isArray(cells) && cells.length === columns.length && typeof index[i] !== "object";
    if (!isTable || index.length !== data.length || !data.every(isWhole)) {
      const place = { file: this.file, line: this.lineOf(table) };
      throw new InputError(
        `The table \`${table}\` is damaged.`,
        "Write it again with to_json of pandapower 2 or 3.",
        place,
      );
    }
    const places = new Map(columns.map((name, j) => [name, j]));
    return data.map((cells, i) => new PandapowerRow(table, index[i], places, cells, this.file));
  }
}
