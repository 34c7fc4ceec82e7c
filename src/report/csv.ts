import Papa from "papaparse";

export interface CsvColumn {
  readonly name: string;
  readonly values: ArrayLike<number | string>;
}

/** Text that a spreadsheet would run as a formula. The library's own test misses one that has a second line. */
const FORMULA = /^[=+\-@\t\r]/;
const [COMMA, MINUS, POINT, ZERO, NEWLINE] = Buffer.from(",-.0\n");

/** Text as it grows. A year's table has millions of numbers, and making a string of each takes most of its time. */
class Writer {
  private bytes = Buffer.allocUnsafe(4096);
  private length = 0;

  private reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const grown = Buffer.allocUnsafe(2 * (this.length + more));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
  }

  sign(code: number): void {
    this.reserve(1);
    this.bytes[this.length++] = code;
  }

  words(text: string): void {
    this.reserve(3 * text.length);
    this.length += this.bytes.write(text, this.length);
  }

  /** `value` rounded to whole parts of `scale`, a power of ten, without trailing zeros. */
  number(value: number, scale: number): void {
    const units = Math.round(value * scale);
    const size = Math.abs(units);
    if (!(size < scale * 2 ** 31 && size < 1e15 && scale <= 1e9)) {
      this.words(String(units / scale));
      return;
    }
    this.reserve(24);
    const { bytes } = this;
    let at = this.length;
    if (units < 0) bytes[at++] = MINUS;
    const whole = (size / scale) | 0;
    at = this.digits(whole, at);
    const fraction = (size - whole * scale) | 0;
    if (fraction > 0) {
      // With `scale` added, the leading zeros are written, and its 1 makes way for the point.
      const point = at;
      at = this.digits((scale + fraction) | 0, at);
      bytes[point] = POINT;
      while (bytes[at - 1] === ZERO) at--;
    }
    this.length = at;
  }

  private digits(whole: number, from: number): number {
    let end = from + 1;
    for (let power = 10; power <= whole; power *= 10) end++;
    for (let at = end - 1, left = whole; at >= from; at--) {
      const rest = (left / 10) | 0;
      this.bytes[at] = ZERO + left - 10 * rest;
      left = rest;
    }
    return end;
  }

  text(): string {
    return this.bytes.toString("utf8", 0, this.length);
  }
}

function textCell(text: string): string {
  return /^\w[\w:.+-]*$/.test(text) ? text : Papa.unparse([[text]], { escapeFormulae: FORMULA });
}

/** A table as CSV. Numbers keep `decimals` places; text that a spreadsheet would run as a formula is escaped. */
export function csvText(columns: readonly CsvColumn[], decimals = 6): string {
  const scale = 10 ** decimals;
  const writer = new Writer();
  writer.words(`${columns.map(({ name }) => textCell(name)).join(",")}\n`);
  for (let row = 0; row < columns[0].values.length; row++) {
    for (let i = 0; i < columns.length; i++) {
      const value = columns[i].values[row];
      if (typeof value === "number") writer.number(value, scale);
      else writer.words(textCell(value));
      writer.sign(i + 1 < columns.length ? COMMA : NEWLINE);
    }
  }
  return writer.text();
}
