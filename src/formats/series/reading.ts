import { InputError, type Place } from "../../core/errors.js";
import { counted, percent, quoted } from "../../core/text.js";
import { type Series, wallClock } from "../../core/timeline.js";
import { sum } from "../../numerics/vectors.js";
import { resolveTimeZone } from "./clock.js";
import { columnValues } from "./column-values.js";
import { titleOf } from "./columns.js";
import { DEFAULT_MAX_GAP_HOURS, fillGaps } from "./gaps.js";
import { countEstimates, statedDurations } from "./interval-details.js";
import { minuteOfOption } from "./options.js";
import { checkSign, multiplierOf, powerWarnings } from "./plausibility.js";
import type { DateCoverage, SeriesRequest, StampPosition } from "./records.js";
import { isCumulative } from "./register.js";
import { resample } from "./resample.js";
import { placeOf, quotedList } from "./sheet.js";
import { inferStampPosition, stepOf } from "./spacing.js";
import { preamble } from "./table.js";
import { PER_UNIT } from "./units.js";
import { IMPORT, MINUTE, NOT_IMPORT, plain, REGISTER, START } from "./words.js";

export interface SeriesReading {
  /** In kW, kvar, money per kWh or °C. */
  readonly series: Series;
  readonly file: string;
  readonly column: string;
  /** The unit of the file's own numbers. */
  readonly unit: string;
  /** The unit that the file names, where `unit` overrode it. */
  readonly overruledUnit?: string;
  /** What was inferred from the file, one sentence each. */
  readonly assumptions: string[];
  readonly warnings: string[];
  readonly filledIntervals: number;
  /** 1 for each interval that was filled. */
  readonly filled: Uint8Array;
  /** The longest interval that the file averages over, which exceeds the step where the meter's interval changes. */
  readonly longestIntervalMinutes: number;
  /** Whether the file gives full dates, dates without a year, or only times of day. */
  readonly calendar: DateCoverage;
  /** The timestamps are in UTC, and the site's time zone is unknown. */
  readonly inUtc: boolean;
}

export async function readColumn(request: SeriesRequest): Promise<SeriesReading> {
  const { table, options, quantity, isLoad } = request;
  const { sheet } = table;
  const { file } = sheet;
  const { column, channels, records, values, unit, ...evidence } = columnValues(request);
  const { rows, cells, calendar } = records;
  const step = stepOf(records, file);
  const given: StampPosition | undefined = options.stamps && { side: options.stamps, reason: "as given" };
  const side =
    (records.side?.certain ? records.side : given) ?? records.side ?? inferStampPosition(table, records, values, step);
  const label = plain([column.name, ...channels].join(" "));
  const isNamedRegister = REGISTER.test(label);
  const mayBeRegister = unit.isEnergy === true && (isNamedRegister || !sheet.intervalAt);
  const isRegister = options.cumulative ?? (mayBeRegister && isCumulative(values, step, isNamedRegister));
  if (isRegister && !unit.isEnergy) {
    throw new InputError(`A register counts energy, not ${unit.name}.`, "Check `unit` and `cumulative`.", { file });
  }
  const endStamps = side.side === "end";
  const written = { ...records, values, endStamps, step };
  const { instants, zone, inUtc, assumption } = await resolveTimeZone(written, options);

  const from = options.from === undefined ? -Infinity : minuteOfOption(options.from);
  const to = options.to === undefined ? Infinity : minuteOfOption(options.to);
  const samples =
    step === 60 &&
    !endStamps &&
    (/pvgis/i.test(preamble(table).join()) || table.columns.some(({ words }) => MINUTE.test(words)));
  const kind = isRegister ? "register" : unit.isEnergy ? "energy" : "mean";
  // A register reading in a row that names a whole interval belongs to the interval's end.
  const late = isRegister && side.certain && records.timeColumns.size > 0 && !START.test(column.words);
  const range = { zone, from, to, placeOf: (i: number): Place => placeOf(sheet, rows[i]) };
  const timing = { instants: late ? instants.map((at) => at + step) : instants, step, endStamps, samples };
  const grid = resample({ ...range, ...timing, values, kind, stated: statedDurations(table, records, column, step) });
  const maxGapHours = options.maxGapHours ?? DEFAULT_MAX_GAP_HOURS;
  const { series, filled, ...gaps } = fillGaps(grid, { ...range, maxGapHours, keepEnds: !isLoad });

  const isMetered = unit !== PER_UNIT && (quantity === "power" || quantity === "reactive");
  const scale = options.scale ?? (isMetered ? multiplierOf(table, column, rows, isRegister) : 1);
  if (isMetered && quantity === "power" && options.scale === undefined) checkSign(series, file);
  const { factor, shift = 0 } = unit;
  for (let t = 0; t < series.values.length; t++) series.values[t] = (series.values[t] * factor + shift) * scale;

  const title = cells ? "each day's row" : titleOf(column);
  const what = isRegister
    ? `readings of a register in ${unit.name}`
    : `${unit.name}${unit.isEnergy ? " per interval" : ""}`;
  const year = wallClock(series.timeline.localMinutes[0]).getUTCFullYear();
  const estimates = countEstimates(table, records, column);
  const estimated = `The file marks ${counted(estimates, "reading")} (${percent(estimates / rows.length, 2)}) as estimated or substituted.`;
  const hasManyEstimates = estimates > rows.length / 100;
  const isLoadPower = isLoad && quantity === "power" && options.column === undefined && options.channel === undefined;
  const isExport = isLoadPower && NOT_IMPORT.test(label) && !IMPORT.test(label);
  const isOnePhase = isLoadPower && /\bphase [abc123]\b/.test(label);
  const assumptions = [
    ...sheet.assumptions,
    evidence.guessed && `The series is ${quoted(title)}, the only column that fits; \`column\` chooses another.`,
    channels.length > 0 && `Only the rows of ${quotedList(channels, 4)} were read; \`channel\` chooses others.`,
    `The values are ${what}, ${evidence.unitReason}.`,
    isRegister && "Each interval's energy is the difference between consecutive readings.",
    scale !== 1 && `They were multiplied by ${scale}${options.scale === undefined ? ", the file's multiplier" : ""}.`,
    evidence.mark === "comma" && "Numbers have a decimal comma.",
    `The interval is ${grid.step} minutes.`,
    !isRegister && side.reason !== "" && `Times mark the ${side.side} of each interval: ${side.reason}.`,
    ...records.assumptions,
    assumption,
    calendar === "day" && "The file is one day, without a date.",
    ...grid.assumptions,
    ...gaps.assumptions,
    estimates > 0 && !hasManyEstimates && estimated,
  ];
  const warnings = [
    evidence.overruled && `\`unit\` is ${unit.name} and was followed, but the file says ${evidence.overruled.name}.`,
    inUtc && "The timestamps are in UTC, and so are the reported times. Give the site's `timeZone`.",
    isLoad &&
      calendar === "yearless" &&
      `The file has no year, so ${year} and its weekdays are assumed. \`start\` gives another.`,
    isExport && `${quoted(channels[0] ?? title)} is not named as consumption. Check that it is the intended series.`,
    isOnePhase && `${quoted(title)} is one phase, and may be only part of the load.`,
    grid.splitMinutes &&
      `The interval changes. Readings of up to ${grid.splitMinutes} minutes were split evenly, which hides their peaks.`,
    hasManyEstimates && estimated,
    ...(sheet.warnings ?? []),
    ...(records.warnings ?? []),
    ...gaps.warnings,
    ...(quantity === "power" ? powerWarnings(series, isLoad) : []),
  ];
  const isSentence = (sentence: unknown): sentence is string => typeof sentence === "string";
  return {
    series,
    file,
    column: title,
    unit: unit.name,
    overruledUnit: evidence.overruled?.name,
    assumptions: assumptions.filter(isSentence),
    warnings: warnings.filter(isSentence),
    filledIntervals: sum(filled),
    filled,
    longestIntervalMinutes: grid.splitMinutes ?? grid.step,
    calendar,
    inUtc,
  };
}
