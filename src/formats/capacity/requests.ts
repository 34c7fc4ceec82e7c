import { InputError } from "../../core/errors.js";
import { amount, quoted } from "../../core/text.js";
import type { ConnectionRequest } from "../../grid/capacity/result.js";
import { findBus, findBusOrName } from "../../network/bus-index.js";
import type { Network } from "../../network/model.js";
import { parseNumbers } from "../series/numbers.js";
import { openFile } from "../series/open.js";
import { type Cells, isBlank, placeOf } from "../series/sheet.js";
import { isUnitRow } from "../series/table.js";

const MAX_REQUESTS = 500;

/** Headings, in lower case and without anything but letters. */
const HEADINGS = {
  name: /^(name|id|request|project|applicant|customer)(name|id)?$/,
  bus: /^(bus|node)(id|no|number)?$/,
  kind: /^(kind|type|technology)$/,
  power: /^(p|power|size|capacity)?(in)?[mk]w$/,
  powerFactor: /^(powerfactor|pf|cosphi|cosφ)$/,
} as const;
/** Headings of columns that bear on the answer and are not read. */
const UNREAD = /^(q|reactive\w*)?[mk]va?r?$|^(\w*profile|flexible)$/;
/** The label of a sum under the requests, with only its letters. A longer one may be an applicant's name. */
const TOTAL =
  /^((grand|sub)?totals?|sum)(of)?(all)?(requests?|requested|loads?|generation|capacity|power)?(in)?([mk]w)?$/;
const KINDS = [
  ["load", /^(load|demand|consum\w+)$/],
  ["generation", /^(gen|generat\w+|pv|solar|wind)$/],
] as const;

const lettersOf = (cell = ""): string => cell.normalize("NFKC").toLowerCase().replace(/\P{L}/gu, "");

/** Reads connection requests from CSV or XLSX: a row each, in the order in which they are to be assessed. */
export async function readRequests(file: string, network: Network): Promise<ConnectionRequest[]> {
  const sheet = (await openFile({ file }))({ file });
  const fail = (row: number, problem: string, remedy: string): never => {
    throw new InputError(problem, remedy, placeOf(sheet, row));
  };
  const top = sheet.rows.findIndex((cells) => cells.some((cell) => HEADINGS.bus.test(lettersOf(cell))));
  const headings = (sheet.rows[top] ?? []).map(lettersOf);
  const [name, bus, kind, power, powerFactor] = Object.values(HEADINGS).map((it) =>
    headings.findIndex((heading) => it.test(heading)),
  );
  if (Math.min(bus, kind, power) < 0) {
    fail(
      Math.max(0, top),
      "The table of requests lacks a column.",
      "Head its columns `bus`, `kind` and `mw` (or `kw`), and optionally `name` and `power_factor`.",
    );
  }
  const unread = headings.findIndex(
    (it, j) => UNREAD.test(it) || [bus, power, powerFactor].some((own) => own >= 0 && j > own && it === headings[own]),
  );
  if (unread >= 0)
    fail(
      top,
      `The column ${quoted(sheet.rows[top][unread])} cannot be used.`,
      "Remove it. A request is one size at one power factor.",
    );
  const below = [...sheet.rows.keys()].filter((row) => row > top && !isBlank(sheet.rows[row]));
  const units = below.length > 0 && isUnitRow(sheet.rows[below[0]]) ? sheet.rows[below[0]] : [];
  const columnUnit = headings[power].slice(-2);
  if (![columnUnit, ""].includes(lettersOf(units[power]))) {
    const problem = `The column ${quoted(sheet.rows[top][power])} has the unit ${quoted(units[power])} below it.`;
    fail(top, problem, "Make the two agree.");
  }
  // A request may be named Total, but a total has neither bus nor kind.
  const isTotal = (cells: Cells): boolean =>
    [cells[bus], cells[kind]].every((cell = "") => !cell.trim() || TOTAL.test(lettersOf(cell))) &&
    cells.some((cell) => TOTAL.test(lettersOf(cell)));
  const rows = below.filter((row) => sheet.rows[row] !== units && !isTotal(sheet.rows[row]));
  if (rows.length === 0) fail(top, "The table has no requests.", "Add a row for each.");
  if (rows.length > MAX_REQUESTS)
    fail(rows[MAX_REQUESTS], `There are more than ${amount(MAX_REQUESTS)} requests.`, "Split the list.");
  const cellsOf = (column: number): string[] => rows.map((row) => sheet.rows[row][column]?.trim() ?? "");
  const numbers = (column: number): ReturnType<typeof parseNumbers> =>
    parseNumbers({
      sheet,
      cells: cellsOf(column),
      rowOf: (n) => rows[n],
      neighbours: () => cellsOf(powerFactor),
      dottedDates: false,
    });
  const [names, buses, kinds, factorCells] = [name, bus, kind, powerFactor].map(cellsOf);
  const [sizes, factors] = [power, powerFactor].map(numbers);
  return rows.map((row, n) => {
    if (!buses[n]) fail(row, "This row names no bus.", "Add its bus, or remove the row if it is no request.");
    const byName = findBusOrName(network, buses[n]);
    const byNumber = findBus(network, buses[n].normalize("NFKC").replace(/^bus\s*|[.,]0+$/gi, ""));
    const at = findBus(network, buses[n]) ?? byName ?? byNumber;
    if (findBus(network, buses[n]) === undefined && byNumber !== undefined && byNumber !== at)
      fail(row, `${quoted(buses[n])} is the name of one bus, and the number of another.`, "Write only the bus's id.");
    if (at === undefined)
      return fail(
        row,
        `The network has no bus ${quoted(buses[n])}.`,
        "Use a bus's id, or a name that only one bus has.",
      );
    const [found] =
      KINDS.find(([, words]) => words.test(lettersOf(kinds[n]))) ??
      fail(row, `${quoted(kinds[n])} is no kind of request.`, "Write load or generation. List a battery once as each.");
    const unit = lettersOf(sizes.suffixes[n]) || columnUnit;
    const mw = sizes.values[n] * ({ mw: 1, kw: 1e-3 }[unit] ?? Number.NaN);
    if (!(mw > 0 && mw <= 1e5)) fail(row, "This request has no usable size.", "Write a positive number of MW or kW.");
    const factor = factorCells[n] ? factors.values[n] : undefined;
    if (factor !== undefined && !(factor >= 0.5 && factor <= 1))
      fail(row, `The power factor ${quoted(factorCells[n])} is not from 0.5 to 1.`, "Correct it, or empty the cell.");
    return { name: names[n] || `request ${n + 1}`, bus: network.buses[at].id, kind: found, mw, powerFactor: factor };
  });
}
