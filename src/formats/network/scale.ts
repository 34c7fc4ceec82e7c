import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { findBus } from "../../network/bus-index.js";
import type { Network } from "../../network/model.js";
import { MEGABYTE } from "../files.js";
import { isNumber } from "../series/numbers.js";
import { type Cells, filled, placeOf, type TextSheet } from "../series/sheet.js";
import { withPlainBrackets } from "../series/table.js";
import { factorOf, PER_UNIT } from "../table/named-columns.js";
import { readNumberTable } from "../table/number-table.js";

const LIMITS = { maxBytes: 200 * MEGABYTE, maxRows: 1_000_000 };
const HEADER_LINES = 40;
/** The heading of an index or time column. */
const LABEL = /^(|#|t|h|no\.?|unnamed.*|(date|time|hour|step|index|period|interval|snapshot|day|month|year)\D*)$/i;
const REMEDY = "Begin with a row of bus ids, each once, and give a row of factors for each step below it.";

/** The factors on one bus's load, one for each step. */
export interface LoadScale {
  /** The bus's index in `network.buses`. */
  readonly bus: number;
  readonly factors: Float64Array;
}

type BusFinder = (heading: string) => number | undefined;

/** A heading is a bus's id, or else the id or name of just one bus, in any letter case. */
function busFinder(network: Network, file: string): BusFinder {
  const loose = (text: string): string => text.toLowerCase().replace(/[\s_–-]+/g, " ");
  const alike = new Map<string, number | undefined>();
  for (const [i, { id, name = "" }] of network.buses.entries()) {
    for (const key of new Set([String(id), name].filter((it) => /\p{L}/u.test(it)).map(loose)))
      alike.set(key, alike.has(key) ? undefined : i);
  }
  return (heading) => {
    const title = heading.trim().replace(/^="?|"$/g, "");
    const bare = withPlainBrackets(title).replace(/^bus[\s_-]*| ?[([](%|p\.?u\.?|-)[)\]]$/gi, "");
    const byId = findBus(network, title) ?? findBus(network, /^\d+(\.0+)?$/.test(bare) ? Number(bare) : bare);
    const byName = alike.get(loose(title));
    if (byId !== undefined && byName !== undefined && byName !== byId && findBus(network, title) === undefined) {
      const [first, second] = [byId, byName].map((i) => network.buses[i].id);
      const problem = `${quoted(title)} may mean the bus with id ${first}, or bus ${second}, which has that name.`;
      throw new InputError(problem, `Head the column with the id alone: ${first} or ${second}.`, { file });
    }
    return byId ?? (LABEL.test(title) ? undefined : (byName ?? alike.get(loose(bare))));
  };
}

/** The header is the first row that is mostly buses: titles above it are not, and rows of factors are numbers. */
function headerOf(sheet: TextSheet, busOf: BusFinder): number {
  const top = sheet.rows.slice(0, HEADER_LINES);
  const named = (cells: Cells): Cells => cells.filter((cell) => busOf(cell) !== undefined || !LABEL.test(cell.trim()));
  const isLikeBus = (cell: string): boolean => busOf(cell) !== undefined || isNumber(cell);
  const row = top.findIndex((cells) => 2 * named(cells).filter(isLikeBus).length > named(cells).length);
  if (row < 0) throw new InputError("No row names buses of this network.", REMEDY, placeOf(sheet, 0));
  // If the real header names unknown buses, the first row of factors must not be taken for the header.
  const above = top.slice(0, row).findLastIndex((cells) => filled(cells) > 0);
  const isWide = above >= 0 && filled(top[above]) >= Math.max(2, filled(top[row]));
  const labelsSteps = isWide && top[above][0].trim() && LABEL.test(top[above][0].trim()) && /\d/.test(top[row][0]);
  return labelsSteps || (isWide && named(top[row]).some((cell) => /\d[.,]\d*[1-9]/.test(cell))) ? above : row;
}

/** Reads a table whose header holds bus ids, and whose rows multiply those buses' loads. */
export async function readLoadScales(file: string, network: Network): Promise<LoadScale[]> {
  const busOf = busFinder(network, file);
  const shape = {
    headerOf: (sheet: TextSheet) => headerOf(sheet, busOf),
    isData: (cells: Cells) => cells.some(isNumber),
  };
  const table = await readNumberTable(file, { ...LIMITS, shape });
  if (table.rows === 0) throw new InputError("No rows follow the header.", "Add one row for each step.", table.header);
  const seen = new Set<number>();
  const scales = table.columns.flatMap((column, k) => {
    const { title, content, values } = column;
    const bus = busOf(title);
    if (bus === undefined) {
      if (content !== "numbers" || (title ? LABEL.test(title) : k === 0)) return [];
      if (title) throw new InputError(`The network has no bus ${quoted(title)}.`, REMEDY, table.header);
      const place = table.placeOf(values.findIndex(Number.isFinite));
      throw new InputError("This row has a value with no bus above it.", "Name every column.", place);
    }
    if (seen.has(bus)) throw new InputError(`Bus ${quoted(title)} heads two columns.`, REMEDY, table.header);
    seen.add(bus);
    const gap = content === "clock" ? 0 : values.findIndex(Number.isNaN);
    if (gap >= 0) {
      const problem = `Bus ${title} has ${column.describe(gap)} for a factor.`;
      throw new InputError(problem, "Write a number; 1 leaves its load as it is.", table.placeOf(gap));
    }
    // Brackets that are part of a bus's id or name are not a unit.
    const factor = busOf(column.name) === bus ? factorOf(table, column, PER_UNIT) : 1;
    return [{ bus, factors: factor === 1 ? values : values.map((value) => factor * value) }];
  });
  if (scales.length === 0) throw new InputError("No row names buses of this network.", REMEDY, table.header);
  return scales;
}
