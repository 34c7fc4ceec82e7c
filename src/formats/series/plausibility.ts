// What can be read without fault, and may still not be what the user means.
import { InputError } from "../../core/errors.js";
import { localStamp, type Series } from "../../core/timeline.js";
import { argMax, maximum, minimum, sum } from "../../numerics/vectors.js";
import { placeOf, quotedList } from "./sheet.js";
import type { Table } from "./table.js";
import { MULTIPLIER } from "./words.js";

/**
 * The factor of the meter's current and voltage transformers, where a column gives one. A register never includes it;
 * other values may, so the user must say.
 */
export function multiplierOf({ sheet, columns }: Table, rows: Int32Array, isRegister: boolean): number {
  const column = columns.find(({ kind, words }) => kind === "number" && MULTIPLIER.test(words));
  if (!column) return 1;
  const cells = new Set(Array.from(rows, (row) => sheet.rows[row][column.index]?.trim() ?? ""));
  const written = [...cells].filter((cell) => /[1-9]/.test(cell));
  // `1.000` and `1,000` may be one or a thousand.
  const factors = written.map((cell) => (/^\d+([.,](\d\d?|\d{4,}))?$/.test(cell) ? Number(cell.replace(",", ".")) : 0));
  const [factor = 1] = factors;
  if (factors.every((other) => other === factor) && (factor === 1 || (isRegister && factor > 0))) return factor;
  throw new InputError(
    `The file gives the meter's multiplier as ${quotedList(written, 4)}.`,
    "Give `scale` as the factor that the values still need, or as 1 if they include it.",
    placeOf(sheet, rows[0]),
  );
}

/** Some meters count consumption, or generation, below zero. A net meter's values lie on both sides of it. */
export function checkSign({ values }: Series, file: string): void {
  if (maximum(values) >= -0.05 * minimum(values)) return;
  const remedy = "Give `scale` as -1 if the meter counts so, or as 1 to keep the sign.";
  throw new InputError("The values are negative, or nearly all.", remedy, { file });
}

export function powerWarnings({ timeline, values }: Series, isLoad: boolean): string[] {
  const warnings: string[] = [];
  if (isLoad && sum(values) < 0)
    warnings.push("The energy is negative. If the meter counts consumption so, give `scale` as -1.");
  // A lone interval far above all others is more often a fault of the meter than a load.
  const at = argMax(values);
  const [times, word] = values.length > 500 ? [3, "three"] : [10, "ten"];
  const isLone = values.length >= 24 && values.every((value, t) => t === at || value < values[at] / times);
  if (isLone && values[at] > 0)
    warnings.push(
      `The peak, at ${localStamp(timeline.localMinutes[at])}, is over ${word} times any other value. Check it.`,
    );
  return warnings;
}
