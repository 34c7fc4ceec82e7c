import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { minuteOfDay, weekday } from "../../core/timeline.js";
import { blockLabels } from "./blocks.js";
import { type ColumnChoice, matching, unknownColumn } from "./columns.js";
import { type IntervalRecords, inOrder, pick, type SeriesRequest, wallTimesOf } from "./records.js";
import { placeOf, quotedList } from "./sheet.js";
import type { SheetColumn } from "./table.js";
import { unitIn } from "./units.js";
import { IDENTIFIER, IMPORT, METADATA, NET, NOT_IMPORT, plain, REACTIVE } from "./words.js";

/** The records of one meter or flow direction, in a file whose rows hold several. */
export interface ChannelRows {
  /** Undefined means all. */
  readonly indices?: Int32Array;
  readonly names: readonly string[];
}

type RowLabel = (index: number) => string;

/** Pairs of records with the same timestamp, outside the hours in which daylight saving time (DST) may end. */
function duplicateStamps(records: IntervalRecords): [number, number][] {
  const { wallTimes, evenStep } = wallTimesOf(records);
  if (evenStep) return [];
  const sorted = inOrder(wallTimes);
  const repeated = new Set<number>();
  for (let i = 1; i < sorted.length; i++) if (sorted[i] === sorted[i - 1]) repeated.add(sorted[i]);
  const firstAt = new Map<number, number>();
  const pairs: [number, number][] = [];
  for (let i = 0; i < wallTimes.length && pairs.length < 500; i++) {
    if (!repeated.has(wallTimes[i])) continue;
    const first = firstAt.get(wallTimes[i]);
    const mayRepeat =
      (weekday(wallTimes[i]) === 6 && minuteOfDay(wallTimes[i]) <= 240) || records.minutes[first ?? i] >= 1440;
    if (first === undefined) firstAt.set(wallTimes[i], i);
    else if (!mayRepeat && records.days[first] === records.days[i]) pairs.push([first, i]);
  }
  return pairs;
}

/** Text and identifier columns, which may distinguish channels. */
function columnLabels({ table, records }: SeriesRequest, { column }: ColumnChoice): RowLabel[] {
  const { rows, timeColumns } = records;
  const labelIn =
    ({ index }: SheetColumn): RowLabel =>
    (i) =>
      table.sheet.rows[rows[i]][index]?.trim() ?? "";
  return table.columns
    .filter(({ index }) => !timeColumns.has(index) && index !== column.index)
    .filter(({ kind, words }) => kind === "text" || (kind === "number" && IDENTIFIER.test(words)))
    .filter(({ words }) => !METADATA.test(words) || IDENTIFIER.test(words) || /regist/.test(words))
    .filter(({ words }) => !/status|quality|estimat/.test(words))
    .map(labelIn);
}

/** Selects the rows that `channel` or `column` names or, for a load, the import. */
export function chooseChannel(request: SeriesRequest, choice: ColumnChoice): ChannelRows {
  const { table, records, options, quantity, isLoad } = request;
  const pairs = duplicateStamps(records);
  const wanted = options.channel ?? choice.unmatched;
  if (pairs.length === 0 && wanted === undefined) return { names: [] };
  const inColumns = columnLabels(request, choice);
  const { headers, titles } = blockLabels(request, choice.column);
  const splits = (label: RowLabel): boolean =>
    pairs.filter(([a, b]) => label(a) !== label(b)).length > pairs.length / 10;
  const splitting = [...inColumns, (i: number): string => headers[i]].filter(splits);
  if (!inColumns.some(splits) && pairs.some(([a, b]) => titles[a] !== titles[b])) splitting.push((i) => titles[i]);
  const used = splitting.length > 0 || wanted === undefined ? splitting : inColumns;
  const labels = Array.from(records.rows, (_, i) => used.map((label) => label(i)).join(" "));
  const names = [...new Set(labels)];
  const { sheet } = table;

  let kept = wanted === undefined ? [] : matching(names.slice(0, 5000), (name) => [name], wanted);
  if (wanted !== undefined && kept.length === 0) {
    const namesHeader = choice.column.words.includes(plain(wanted));
    if (options.channel !== undefined || (records.cells && splitting.length > 0 && !namesHeader)) {
      const remedy = splitting.length > 0 ? `Give \`channel\` as one of ${quotedList(names)}.` : "Leave `channel` out.";
      throw new InputError(`No row belongs to ${quoted(wanted)}.`, remedy, { file: sheet.file });
    }
    // In a table with one row per day, `column` need not name a header.
    if (!records.cells) throw unknownColumn(table, wanted);
  }
  if (kept.length === 0) kept = names;
  if (splitting.length === 0 && kept.length === names.length) return { names: [] };
  const prefer = (test: (name: string) => boolean): void => {
    if (kept.some(test)) kept = kept.filter(test);
  };
  const isReactive = (name: string): boolean => REACTIVE.test(plain(name)) || /^r[ie]$/.test(plain(name));
  const quantityOf = (name: string): string => {
    const own = unitIn(name)?.quantity;
    // The C of "Feeder (C)" is as likely a letter as a scale of temperature.
    const isLetter = own === "temperature" && quantity !== own && !/[°℃℉]|deg|temp/i.test(name);
    return (isLetter ? undefined : own) ?? (isReactive(name) ? "reactive" : "power");
  };
  prefer((name) => quantityOf(name) === quantity);
  const isExport = (name: string): boolean => NOT_IMPORT.test(plain(name)) || /^(b\d|gg|ae)$/.test(plain(name));
  if (isLoad || quantity !== "power") prefer((name) => !isExport(name));
  // Beside the import, a net channel adds nothing. Any other channel may be a further load.
  const isImport = (name: string): boolean => IMPORT.test(plain(name)) && !NET.test(plain(name));
  if (isLoad && kept.some(isImport)) prefer((name) => !NET.test(plain(name)));

  // Labels that never share a timestamp, such as a day and a night register, are one channel.
  const keptSet = new Set(kept);
  const indices = Int32Array.from(labels.keys()).filter((i) => keptSet.has(labels[i]));
  const part = { ...records, days: pick(records.days, indices), minutes: pick(records.minutes, indices) };
  const clash = duplicateStamps(part).find(([a, b]) => labels[indices[a]] !== labels[indices[b]]);
  const leavesOnlyExport = isLoad && wanted === undefined && kept.length < names.length && kept.every(isExport);
  if (!clash && !leavesOnlyExport) return { indices, names: kept };
  const problem = `The rows hold several meters or channels: ${quotedList(names)}.`;
  throw new InputError(problem, "Name one with `channel`.", placeOf(sheet, records.rows[indices[clash?.[1] ?? 0]]));
}
