import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import { repeatedHeaders } from "./blocks.js";
import { titleOf } from "./columns.js";
import type { ParsedNumbers } from "./numbers.js";
import type { SeriesRequest } from "./records.js";
import { filled, placeOf } from "./sheet.js";
import { fieldsAbove, headerPlace, preamble, type SheetColumn } from "./table.js";
import { CELSIUS, PER_KWH, PER_UNIT, type SeriesUnit, UNIT_CHOICES, unitAlone, unitIn } from "./units.js";
import { UNIT } from "./words.js";

interface UnitSource extends SeriesRequest {
  readonly column: SheetColumn;
  readonly rows: Int32Array;
  readonly numbers: ParsedNumbers;
  readonly channels: readonly string[];
}

export interface FoundUnit {
  readonly unit: SeriesUnit;
  readonly unitReason: string;
  /** The file's own unit, where `unit` overrode it. */
  readonly overruled?: SeriesUnit;
}

function only(units: readonly (SeriesUnit | undefined)[]): SeriesUnit | undefined {
  const known = units.filter((unit) => unit !== undefined);
  return known.every(({ name }) => name === known[0].name) ? known[0] : undefined;
}

/** Converts rows that name another multiple of `unit`, in place. */
function rescaleRows(
  { table, rows, numbers: { values } }: UnitSource,
  unit: SeriesUnit,
  textAt: (i: number) => string,
): void {
  const known = new Map<string, SeriesUnit | undefined>();
  for (let i = 0; i < values.length; i++) {
    const text = textAt(i);
    if (!known.has(text)) known.set(text, unitIn(text));
    const own = known.get(text) ?? unit;
    if (own.quantity === unit.quantity && !own.isEnergy === !unit.isEnergy) values[i] *= own.factor / unit.factor;
    else if (!Number.isNaN(values[i])) {
      const problem = `This row is in ${own.name}, and its column in ${unit.name}.`;
      throw new InputError(
        problem,
        "Correct it, or choose the rows of one unit with `channel`.",
        placeOf(table.sheet, rows[i]),
      );
    }
  }
}

/** Percentages are fractions of a rating. Under a header with %, a spreadsheet may hold the fractions themselves. */
function takePercentages({ table, column, rows, numbers: { values, suffixes } }: UnitSource, unit: SeriesUnit): void {
  const first = suffixes.indexOf("%");
  if (first >= 0 && unit !== PER_UNIT) {
    const remedy = "Give `unit` as pu, and the kW of 100% as `scale`.";
    throw new InputError(`This is a percentage, not ${unit.name}.`, remedy, placeOf(table.sheet, rows[first]));
  }
  if (unit !== PER_UNIT) return;
  const isHeaded =
    /%|percent|prozent/i.test(`${column.name} ${column.captions[0]}`) && values.some((value) => value > 2);
  if (first < 0 && !isHeaded) return;
  for (let i = 0; i < values.length; i++) if (first < 0 || suffixes[i] === "%") values[i] /= 100;
}

/** The unit written in each row, after the number or in a column. */
function unitOfRows(source: UnitSource): SeriesUnit | undefined {
  const { table, column, rows, numbers } = source;
  const { sheet, columns } = table;
  const { values, suffixes } = numbers;
  const first = values.findIndex((value) => !Number.isNaN(value));
  const cellAt = (i: number, index: number): string => sheet.rows[rows[i]]?.[index] ?? "";
  const holders = columns.filter(
    ({ kind, index, words }) =>
      kind === "text" && (/type|typ\b/.test(words) || UNIT.test(words) ? unitIn : unitAlone)(cellAt(first, index)),
  );
  const holder = holders.find(({ index }) => index > column.index) ?? holders.at(-1);
  const inCell = unitAlone(suffixes[first] ?? "") !== undefined;
  if (!inCell && !holder) return undefined;
  const textAt = (i: number): string => (inCell || !holder ? (suffixes[i] ?? "") : cellAt(i, holder.index));
  const unit = unitIn(textAt(first));
  if (unit) rescaleRows(source, unit, textAt);
  return unit;
}

/** A legend such as `P: PV system power (W)`, a field such as `Unit: kWh`, or a title such as `Load in kW`. */
function unitOfNotes({ table, column, rows, quantity }: UnitSource): SeriesUnit | undefined {
  const { sheet, firstRow } = table;
  const below = sheet.rows.slice(rows[rows.length - 1] + 1, rows[rows.length - 1] + 31);
  const notes = [...preamble(table), ...below.map((row) => row.join(" "))];
  const legendsIn = (fold: (text: string) => string): string[] =>
    notes.map(fold).flatMap((note) =>
      [`${column.name}: `, `${column.name} in `].map(fold).flatMap((lead) => {
        const at = column.name ? ` ${note}`.indexOf(` ${lead}`) : -1;
        return at < 0 ? [] : [note.slice(at + lead.length).split(",")[0]];
      }),
    );
  // Letter case may tell two columns apart, as it does power `P` and pressure `p`.
  const exact = legendsIn((text) => text.normalize("NFKC"));
  const legends = exact.length > 0 ? exact : legendsIn((text) => text.normalize("NFKC").toLowerCase());
  const top = sheet.rows.slice(0, Math.min(firstRow, 60));
  const fields = fieldsAbove(table, UNIT).flatMap(([label, ...values]) => [unitIn(label), ...values.map(unitAlone)]);
  // A note with a number, such as "Contract: 400 kW", does not give the unit of the data.
  const titles = top
    .filter((row) => filled(row) === 1 && row[column.index] !== column.name)
    .map((row) => row.join(" "))
    .filter((note) => !/\d\s*[km]?w|[)\]]\W*\d/i.test(note));
  const fitting = (unit: SeriesUnit | undefined): SeriesUnit | undefined =>
    unit?.quantity === quantity ? unit : undefined;
  return only(legends.map(unitIn)) ?? only(fields.map(fitting)) ?? only(titles.map(unitIn).map(fitting));
}

function writtenUnit(source: UnitSource, given?: SeriesUnit): FoundUnit | undefined {
  const { table, column, rows, channels, numbers } = source;
  const headers = repeatedHeaders(source, column);
  const inHeader = unitIn(column.name) ?? only(column.captions.map(unitAlone));
  const inRows = inHeader ? undefined : unitOfRows(source);
  if (inRows) return { unit: inRows, unitReason: "as the rows say" };
  const inLabels = only(channels.map(unitIn));
  const unit = inHeader ?? inLabels ?? unitOfNotes(source);
  // A row may override the unit. A single letter after a number is a flag, such as E for estimated.
  const [usual, { suffixes }] = [unit ?? given, numbers];
  const next = table.columns[column.index + 1];
  const unitCell = next?.kind === "text" && UNIT.test(next.words) ? next.index : -1;
  const ownUnit = (i: number): string =>
    suffixes[i]?.replace(/^[^W]$/, "") || table.sheet.rows[rows[i]][unitCell] || headers?.[rows[i]] || "";
  if (usual && (suffixes.length > 0 || unitCell >= 0 || headers)) rescaleRows(source, usual, ownUnit);
  return (
    unit && { unit, unitReason: `as the ${inHeader ? "header says" : inLabels ? "rows say" : "file's notes say"}` }
  );
}

/** The unit, where the magnitude of the values determines it. */
function unitFromMagnitude({ numbers: { values }, quantity, isLoad, options }: UnitSource): FoundUnit | undefined {
  const unitReason = "as their magnitude shows";
  const beyond = (limit: number): number => values.filter((value) => Math.abs(value) > limit).length / values.length;
  if (quantity === "power" && !isLoad && options.scale !== undefined && beyond(1.2) === 0)
    return { unit: PER_UNIT, unitReason };
  if (quantity === "price" && beyond(2) < 0.05) return { unit: PER_KWH, unitReason };
  return quantity === "temperature" && beyond(52) === 0 ? { unit: CELSIUS, unitReason } : undefined;
}

function columnUnit(source: UnitSource): FoundUnit {
  const { table, column, options, quantity } = source;
  const remedy = `Give \`unit\` as ${UNIT_CHOICES[quantity]}.`;
  const given = options.unit === undefined ? undefined : unitIn(options.unit);
  if (options.unit !== undefined && given?.quantity !== quantity) {
    throw new InputError(`${quoted(options.unit)} is not a unit of this series.`, remedy, { file: options.file });
  }
  const written = writtenUnit(source, given);
  if (given && !(written && table.sheet.intervalAt)) {
    const differs =
      written &&
      (written.unit.factor !== given.factor ||
        (written.unit === PER_UNIT) !== (given === PER_UNIT) ||
        !written.unit.isEnergy !== !given.isEnergy);
    return { unit: given, unitReason: "as given", overruled: differs ? written.unit : undefined };
  }
  const found = written ?? unitFromMagnitude(source);
  if (found?.unit.quantity === quantity) return found;
  const title = quoted(titleOf(column));
  const place = headerPlace(table);
  if (!found) throw new InputError(`The file does not say what unit ${title} is in.`, remedy, place);
  const problem = `${title} is in ${found.unit.name}, which is not a unit of this series.`;
  throw new InputError(
    problem,
    `Choose another \`column\`, or, if the file is wrong: ${remedy.replace("G", "g")}`,
    place,
  );
}

/** The unit of a column. Its numbers are converted to it in place. */
export function findUnit(source: UnitSource): FoundUnit {
  const found = columnUnit(source);
  takePercentages(source, found.unit);
  return found;
}
