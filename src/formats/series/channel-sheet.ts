import { localStamp } from "../../core/timeline.js";
import { checkCells, checkCount, MAX_COLUMNS, MAX_STEPS } from "./limits.js";
import type { Sheet } from "./sheet.js";

/** Gathers a format that lists each channel's intervals apart into a sheet with a column a channel. */
export class ChannelSheet {
  private readonly columns = new Map<string, number>();
  private readonly rows = new Map<number, { line?: number; cells: string[] }>();

  constructor(private readonly file: string) {}

  /**
   * `utc` is in minutes since 1970, and `offset` is the local clock's lead on it. Where a channel has an interval twice,
   * the later is its correction.
   */
  set(channel: string, utc: number, offset: number, value: string, line?: number): void {
    const { columns, rows, file } = this;
    let [column, row] = [columns.get(channel), rows.get(utc)];
    if (column === undefined || row === undefined) {
      const lead = `${offset < 0 ? "-" : "+"}${localStamp(Math.abs(offset)).slice(11)}`;
      column ??= columns.size + 1;
      row ??= { line, cells: [localStamp(utc + offset) + lead] };
      columns.set(channel, column);
      rows.set(utc, row);
      checkCount(columns.size + 1, MAX_COLUMNS, "channels", { file });
      checkCount(rows.size, MAX_STEPS, "intervals", { file });
      checkCells(rows.size, rows.size * columns.size, file);
    }
    while (row.cells.length < column) row.cells.push("");
    row.cells[column] = value;
  }

  sheet(assumption: string): Sheet {
    const rows = [...this.rows].sort(([a], [b]) => a - b).map(([, row]) => row);
    return {
      file: this.file,
      rows: [["Start", ...this.columns.keys()], ...rows.map(({ cells }) => cells)],
      selfDescribing: true,
      assumptions: [assumption],
      lineOf: (row: number): number | undefined => rows[row - 1]?.line,
    };
  }
}
