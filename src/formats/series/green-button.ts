import { parseXml, XmlElement, XmlText } from "@rgrove/parse-xml";
import { InputError } from "../../core/errors.js";
import { MINUTES_PER_DAY, wallClock, weekday } from "../../core/timeline.js";
import { ChannelSheet } from "./channel-sheet.js";
import { checkCount, countOf, MAX_COLUMNS, MAX_XML_TAGS } from "./limits.js";
import type { Sheet } from "./sheet.js";

/** The codes of the ESPI standard for units and for the direction of flow. */
const UNITS = new Map(Object.entries({ 38: "W", 61: "VA", 63: "var", 71: "VAh", 72: "Wh", 73: "varh" }));
const FLOWS = new Map(Object.entries({ 4: "Net", 19: "Received" }));
/** Its commodities above these are not electricity, though gas and heat may be given in Wh too. */
const LAST_ELECTRICITY = 2;
/** Nothing in the standard lies deeper, and nothing deeper is looked at. */
const MAX_DEPTH = 12;

interface Interval {
  readonly channel: string;
  /** Minutes since 1970. */
  readonly utc: number;
  readonly value: string;
}

/** The outermost elements called `name` under `parent`, whatever their prefix. */
function all(parent: XmlElement | undefined, name: string, found: XmlElement[] = [], depth = 0): XmlElement[] {
  for (const child of parent?.children ?? []) {
    if (!(child instanceof XmlElement)) continue;
    if (child.name.endsWith(name) && (child.name.at(-name.length - 1) ?? ":") === ":") found.push(child);
    else if (depth < MAX_DEPTH) all(child, name, found, depth + 1);
  }
  return found;
}

function field(parent: XmlElement | undefined, name: string): string | undefined {
  const parts = all(parent, name)[0]?.children.map((child) => (child instanceof XmlText ? child.text : ""));
  return parts?.join("").trim();
}

function links(entry: XmlElement | undefined, relation: string): string[] {
  return all(entry, "link").flatMap(({ attributes }) => (attributes.rel === relation ? (attributes.href ?? []) : []));
}

/** The local minute of a packed rule: month (4 bits), operator (3), day (5), weekday (3), hour (5), seconds (12). */
function changeIn(year: number, rule: number): number {
  const [month, operator, date, day] = [rule >>> 28, (rule >>> 25) & 7, (rule >>> 20) & 31, (rule >>> 17) & 7];
  const earliest = operator < 2 ? [month - 1, date] : operator < 7 ? [month - 1, 7 * operator - 13] : [month, -6];
  const from = Date.UTC(year, earliest[0], earliest[1]) / 60_000;
  const wait = operator === 0 ? 0 : (day - 1 - weekday(from) + 7) % 7;
  return from + wait * MINUTES_PER_DAY + ((rule >>> 12) & 31) * 60 + (rule & 4095) / 60;
}

function localClock(parameters: XmlElement | undefined): (utc: number) => number {
  const [standard, saving] = ["tzOffset", "dstOffset"].map((name) => {
    const minutes = Math.round(Number(field(parameters, name)) / 60);
    return Math.abs(minutes) <= 840 ? minutes : 0;
  });
  const rules = ["dstStartRule", "dstEndRule"].map((name) => Number.parseInt(field(parameters, name) ?? "", 16));
  if (!rules.every((rule) => rule >>> 28 >= 1 && rule >>> 28 <= 12)) return () => standard;
  return (utc) => {
    const local = utc + standard;
    const year = wallClock(local).getUTCFullYear();
    const [start, end] = [changeIn(year, rules[0]), changeIn(year, rules[1])];
    const [started, ended] = [local >= start, local + saving >= end];
    return standard + ((start < end ? started && !ended : started || !ended) ? saving : 0);
  };
}

function parse(text: string, file: string): XmlElement | undefined {
  checkCount(countOf("<", text), MAX_XML_TAGS, "tags", { file });
  try {
    return parseXml(text.trimStart(), { ignoreUndefinedEntities: true }).root ?? undefined;
  } catch (error) {
    if (error instanceof RangeError)
      throw new InputError("This XML nests thousands of levels deep.", "Download the file again.", { file });
    const { message, line } = error as Error & { line?: number };
    const problem = `This is not well-formed XML: ${message.split("\n")[0]}.`;
    throw new InputError(problem, "Download the file again.", { file, line });
  }
}

/** Green Button (NAESB ESPI): blocks of readings, each linked through its meter reading to a reading type. */
export function greenButtonSheet(text: string, file: string): Sheet {
  const root = parse(text, file);
  const entries = all(root, "entry").map((entry) => ({ entry, content: all(entry, "content")[0] }));
  if (entries.length === 0 && root) entries.push({ entry: root, content: root });
  const having = (name: string): XmlElement[] =>
    entries.filter(({ content }) => all(content, name).length > 0).map(({ entry }) => entry);
  const [meters, types] = [having("MeterReading"), having("ReadingType")];
  checkCount(Math.max(meters.length, types.length), MAX_COLUMNS, "meter readings or reading types", { file });
  const byLink = (list: XmlElement[], relation: string): Map<string, XmlElement> =>
    new Map(list.toReversed().flatMap((entry) => links(entry, relation).map((href) => [href, entry] as const)));
  const [meterOf, meterAt, typeAt] = [byLink(meters, "related"), byLink(meters, "self"), byLink(types, "self")];
  const offsetAt = localClock(having("LocalTimeParameters")[0]);
  const channels = new Map<XmlElement | undefined, string>();
  const intervals: Interval[] = [];
  const nearest: { meter?: XmlElement; type?: XmlElement } = { type: types[0] };
  for (const { entry, content } of entries) {
    if (meters.includes(entry)) nearest.meter = entry;
    if (types.includes(entry)) nearest.type = entry;
    const readings = all(content, "IntervalReading");
    if (readings.length === 0) continue;
    const own = [...links(entry, "up"), ...links(entry, "self")];
    const above = own.flatMap((link) =>
      [...link.slice(0, 1000).matchAll(/\//g)].map(({ index }) => link.slice(0, index)),
    );
    const linked = (hrefs: string[], to: Map<string, XmlElement>): XmlElement | undefined =>
      hrefs.map((href) => to.get(href)).find(Boolean);
    const meter = linked(own, meterOf) ?? linked(above, meterAt) ?? nearest.meter;
    const type = linked(links(meter, "related"), typeAt) ?? nearest.type;
    if (Number(field(type, "commodity")) > LAST_ELECTRICITY) continue;
    // Some utilities give no reading type, and name the unit in the block.
    const unit = type ? UNITS.get(field(type, "uom") ?? "72") : (field(content, "unitOfMeasure") ?? "no unit");
    const electric = readings.filter((reading) => !(Number(field(reading, "duration")) > 3600));
    if (unit === undefined || electric.length === 0) continue;
    if (!channels.has(meter ?? type)) {
      const name = `${FLOWS.get(field(type, "flowDirection") ?? "") ?? "Delivered"} (${unit})`;
      const like = [...channels.values()].filter((other) => other.endsWith(name)).length;
      channels.set(meter ?? type, like > 0 ? `Meter ${like + 1} ${name}` : name);
    }
    const power = Number(field(type, "powerOfTenMultiplier") || 0);
    if (!Number.isInteger(power) || Math.abs(power) > 12)
      throw new InputError(
        "A `powerOfTenMultiplier` is not a whole number from -12 to 12.",
        "Download the file again.",
        { file },
      );
    for (const reading of electric) {
      const utc = Math.round(Number(field(reading, "start")) / 60);
      if (!(utc > 0 && utc < 7e7)) {
        throw new InputError("A reading has no start time that can be read.", "Download the file again.", { file });
      }
      const written = field(reading, "value") ?? "";
      const value = written === "" || power === 0 ? written : `${written}e${power}`;
      intervals.push({ channel: channels.get(meter ?? type) ?? "", utc, value });
    }
  }
  if (intervals.length === 0) {
    const problem = "This XML has no Green Button readings of electricity in steps of an hour or less.";
    throw new InputError(problem, "Download the interval data as Green Button XML, CSV or XLSX.", { file });
  }
  const gathered = new ChannelSheet(file);
  for (const { channel, utc, value } of channels.size > 1 ? joinParts(intervals) : intervals)
    gathered.set(channel, utc, offsetAt(utc), value);
  return gathered.sheet("The file is Green Button XML.");
}

/** Meter readings of one kind that never overlap, such as a month each or a replaced meter, are one channel. */
function joinParts(intervals: readonly Interval[]): readonly Interval[] {
  const joined = intervals.map((interval) => ({ ...interval, channel: interval.channel.replace(/^Meter \d+ /, "") }));
  const count = (list: readonly Interval[]): number => new Set(list.map(({ channel, utc }) => channel + utc)).size;
  return count(joined) === count(intervals) ? joined : intervals;
}
