import { groupBy } from "../../core/group-by.js";
import { type Elements, MAX_SHUNT_STEPS } from "./elements.js";
import type { PandapowerRow } from "./pandapower-tables.js";

/** The rows of `trafo_characteristic_table` or `shunt_characteristic_table` that belong to one element, by step. */
export type Steps = ReadonlyMap<number, PandapowerRow>;

/**
 * Prepares a characteristic table. The function that it returns gives the steps of an element in service that has `flag`
 * set. They must include the one in its column `position`.
 */
export function stepFinder(
  elements: Elements,
  table: readonly PandapowerRow[],
  flag: string,
  position: string,
): (row: PandapowerRow) => Steps | undefined {
  const byId = groupBy(table, (it) => it.optional("id_characteristic"));
  return (row) => {
    if (!row.flag(flag) || !row.common.inService) return undefined;
    const rows = byId.get(row.number("id_characteristic_table")) ?? [];
    if (rows.length > MAX_SHUNT_STEPS)
      elements.fail(`The characteristic table of ${row.id} has more than ${MAX_SHUNT_STEPS} steps.`, "Correct it.");
    const steps = new Map(rows.map((it) => [it.number("step"), it]));
    if (steps.has(row.number(position))) return steps;
    return elements.fail(
      `The characteristic table of ${row.id} has no step ${row.number(position)}.`,
      `Add that step, or set \`${flag}\` to false.`,
    );
  };
}
