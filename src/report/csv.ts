import Papa from "papaparse";

export interface CsvColumn {
  readonly name: string;
  readonly values: ArrayLike<number | string>;
}

/** Text that a spreadsheet would run as a formula. The library's own test misses one that has a second line. */
const FORMULA = /^[=+\-@\t\r]/;

/** A table as CSV. Numbers keep `decimals` places; text that a spreadsheet would run as a formula is escaped. */
export function csvText(columns: readonly CsvColumn[], decimals = 6): string {
  const scale = 10 ** decimals;
  const line = (cells: string[]): string => Papa.unparse([cells], { escapeFormulae: FORMULA });
  const cell = (value: number | string): string => {
    if (typeof value === "number") return String(Math.round(value * scale) / scale);
    return /^\w[\w:.+-]*$/.test(value) ? value : line([value]);
  };
  const lines = [line(columns.map(({ name }) => name))];
  for (let row = 0; row < columns[0].values.length; row++) {
    let text = cell(columns[0].values[row]);
    for (let i = 1; i < columns.length; i++) text += `,${cell(columns[i].values[row])}`;
    lines.push(text);
  }
  return `${lines.join("\n")}\n`;
}
