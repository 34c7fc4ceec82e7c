import Papa from "papaparse";

export interface CsvColumn {
  readonly name: string;
  readonly values: ArrayLike<number | string>;
  /** A factor on its numbers. */
  readonly scale?: number;
}

/** Text that a spreadsheet would run as a formula. The library's own test misses one that has a second line. */
const FORMULA = /^[=+\-@\t\r]/;

/** The cells in one piece of a table. */
const PIECE_CELLS = 1e6;

/** A table as CSV, in pieces of whole rows. Numbers keep `decimals` places; text that a spreadsheet would run as a formula is escaped. */
export function* csvPieces(columns: readonly CsvColumn[], decimals = 6): Iterable<string> {
  const unit = 10 ** decimals;
  const line = (cells: string[]): string => Papa.unparse([cells], { escapeFormulae: FORMULA });
  const cell = (value: number | string, scale = 1): string => {
    if (typeof value === "number") return String(Math.round(scale * value * unit) / unit);
    return /^\w[\w:.+-]*$/.test(value) ? value : line([value]);
  };
  let lines = [line(columns.map(({ name }) => name))];
  for (let row = 0; row < columns[0].values.length; row++) {
    if (lines.length * columns.length >= PIECE_CELLS) {
      yield `${lines.join("\n")}\n`;
      lines = [];
    }
    lines.push(columns.map((it) => cell(it.values[row], it.scale)).join());
  }
  yield `${lines.join("\n")}\n`;
}

export function csvText(columns: readonly CsvColumn[], decimals?: number): string {
  return [...csvPieces(columns, decimals)].join("");
}
