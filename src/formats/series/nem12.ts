import { InputError } from "../../core/errors.js";
import { MINUTES_PER_DAY } from "../../core/timeline.js";
import { ChannelSheet } from "./channel-sheet.js";
import { isNumber } from "./numbers.js";
import { placeOf, type Sheet } from "./sheet.js";
import { numericStamp } from "./stamps.js";
import { isBlank } from "./table.js";

/** The National Electricity Market keeps Australian Eastern Standard Time all year. */
const MARKET_OFFSET = 600;
const DIRECTIONS: Readonly<Record<string, string>> = { E: " consumption", B: " export" };

export function isNem12({ rows }: Sheet): boolean {
  const top = rows.slice(0, 60).filter((row) => !isBlank(row));
  const at = top.findIndex(([kind]) => kind === "200");
  return at >= 0 && top[at].length > 8 && top[at + 1]?.[0] === "300";
}

/** AEMO's NEM12: a 200 record opens a channel, each 300 record is a day of it, and 400 records qualify its intervals. */
export function nem12Sheet(sheet: Sheet): Sheet {
  const meters = new Set(sheet.rows.filter(([kind]) => kind === "200").map((cells) => cells[1]));
  const channels = new ChannelSheet(sheet.file);
  let [channel, step, midnight] = ["", 0, Number.NaN];
  sheet.rows.forEach((cells, row) => {
    if (cells[0] === "200") {
      const [, meter, , , suffix = "", , , unit = "", length] = cells;
      channel = `${meters.size > 1 ? `${meter} ` : ""}${suffix}${DIRECTIONS[suffix[0]] ?? ""} (${unit})`;
      [step, midnight] = [Number(length), Number.NaN];
    }
    const count = MINUTES_PER_DAY / step;
    const set = (interval: number, value: string): void =>
      channels.set(channel, midnight + interval * step - MARKET_OFFSET, MARKET_OFFSET, value, row + 1);
    if (cells[0] === "400" && cells[3] === "N" && !Number.isNaN(midnight)) {
      const [from, to] = [cells[1], cells[2]].map((cell) => Number.parseInt(cell, 10));
      for (let i = Math.max(1, from); i <= Math.min(count, to); i++) set(i - 1, "");
    }
    if (cells[0] !== "300") return;
    const day = numericStamp(cells[1]).date?.ymd;
    if (
      day === undefined ||
      !Number.isInteger(step) ||
      !Number.isInteger(count) ||
      count < 24 ||
      cells.length < count + 2 ||
      isNumber(cells[count + 2])
    ) {
      const problem =
        "This NEM12 record does not have a date and a day of the intervals that its 200 record announces.";
      throw new InputError(problem, "Export the file again.", placeOf(sheet, row));
    }
    midnight = day * MINUTES_PER_DAY;
    for (let i = 0; i < count; i++) set(i, cells[count + 2] === "N" ? "" : cells[2 + i]);
  });
  return channels.sheet("The file is NEM12, in market time (UTC+10).");
}
