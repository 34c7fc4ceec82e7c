import { InputError } from "../../core/errors.js";
import {
  type DemandSpec,
  MAX_DEMAND_CHARGES,
  type Period,
  type Ratchet,
  type Tariff,
  type Tiered,
  type When,
} from "../../park/tariff/schema.js";
import { decodeText, MEGABYTE, readInput } from "../files.js";
import { explainIssue } from "../schema-issues.js";
import { plain } from "../series/words.js";
import { DEMAND_UNIT_FIELDS, DESCRIPTIVE_FIELD, type UrdbRate, type UrdbTier, urdbSchema } from "./urdb-schema.js";

type Schedule = readonly (readonly number[])[];
type Charges = "fixedPerMonth" | "fixedPerDay" | "minimumPerMonth" | "minimumPerYear";

/** A rate in a study's own terms. */
export interface ImportedTariff extends Pick<Tariff, Charges | "netMetering" | "demand"> {
  readonly name: string;
  readonly energy: Period[];
  readonly exportPrice?: Period[];
  /** The interval over which the utility measures demand, when the rate says. */
  readonly demandMinutes?: number;
}

const MONTHS = Array.from({ length: 12 }, (_, m) => m + 1);
/** By the `plain` form of the database's names. */
const TIER_UNITS = new Map<string, Period["tierUnit"]>([
  ["kwh", "kWh"],
  ["kwh kw", "kWh/kW"],
  ["kwh daily", "kWh/day"],
  ["kwh kw daily", "kWh/kW/day"],
]);
/** No field of the database nests deeper. */
const MAX_DEPTH = 8;

/** A field that cannot be honoured. The reader adds the file. */
function refuse(field: string, why: string): never {
  throw new InputError(
    `\`${field}\` ${why}.`,
    `Write the tariff in the study's own keys, or list the field under \`tariff.urdb.ignore\` to go on without it.`,
  );
}

/** Some copies of the database write numbers as text. */
function withNumbers(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(value) ? Number(value) : value;
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => withNumbers(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withNumbers(inner, depth + 1)]));
}

function saysSomething(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return Boolean(value);
  return Object.entries(value).some(
    ([key, inner]) => key !== "max" && key !== "unit" && saysSomething(inner, depth + 1),
  );
}

/** The one rate in a file: bare, in an API reply, or in a reply that was saved as a JSON string. */
function rateIn(text: string, ignore: readonly string[]): UrdbRate {
  let json: unknown = text;
  try {
    for (let depth = 0; depth < 2 && typeof json === "string"; depth++) json = JSON.parse(json);
  } catch (error) {
    throw new InputError(
      `This is not valid JSON: ${(error as Error).message}.`,
      "Save the rate from the database again.",
    );
  }
  const rates = [(json as { items?: unknown } | null)?.items ?? json].flat();
  if (rates.length !== 1) throw new InputError(`The file holds ${rates.length} rates.`, "Save only the site's rate.");
  const fields = Object.entries(rates[0] ?? {}).map(([key, value]) => [key.toLowerCase(), withNumbers(value)]);
  const ignored = ignore.map((field) => field.toLowerCase());
  const checked = urdbSchema.safeParse(
    Object.fromEntries(
      fields.filter(([key, value]) => value !== null && value !== "" && !ignored.includes(key as string)),
    ),
    { reportInput: true },
  );
  if (!checked.success)
    throw new InputError(explainIssue(checked.error.issues, urdbSchema).problem, "Save the rate with full detail.");
  for (const [field, value] of Object.entries(checked.data)) {
    if (DEMAND_UNIT_FIELDS.includes(field)) {
      const unit = typeof value === "string" ? value.slice(0, 70) : "another unit";
      if (unit.toLowerCase() !== "kw") refuse(field, `bills demand in ${unit}, and only kW is supported`);
    } else if (!(field in urdbSchema.shape) && !DESCRIPTIVE_FIELD.test(field) && saysSomething(value))
      refuse(field, "is not supported");
  }
  return checked.data;
}

/** The database gives where each tier ends, and 1e38 or nothing for no end. */
function tiered(field: string, structure: readonly UrdbTier[][], period: number, extra = 0): Tiered {
  const all = structure[period];
  if (!all) refuse(field, `has no period ${period}, which its schedule uses`);
  const isLast = ({ max }: UrdbTier): boolean => !max || max > 1e30;
  const used = all.slice(0, all.findIndex(isLast) + 1 || all.length);
  if (used.length < all.length && saysSomething(all.slice(used.length)))
    refuse(field, `has a tier after one without an end in period ${period}`);
  if (used.some((tier, i) => i > 0 && !isLast(tier) && Number(tier.max) <= Number(used[i - 1].max)))
    refuse(field, `has tiers that do not rise in period ${period}`);
  const [price = 0, ...prices] = used.map((tier) => (tier.rate ?? 0) + (tier.adj ?? 0) + extra);
  if (![price, ...prices].every((each) => Math.abs(each) < 1e9))
    refuse(field, `has no usable rate in period ${period}`);
  return prices.length === 0
    ? { price }
    : { price, tiers: prices.map((next, i) => ({ above: Number(used[i].max), price: next })) };
}

/** When `period` applies in a month: its hours on weekdays and at weekends. */
function timesOf(weekdays: Schedule, weekends: Schedule, month: number, period: number): When[] {
  return (["weekday", "weekend"] as const).flatMap((days, i) => {
    const hours = [weekdays, weekends][i][month - 1].flatMap((used, hour) =>
      used === period ? `${hour}:00-${hour + 1}:00` : [],
    );
    return hours.length > 0 ? { days, hours } : [];
  });
}

function periodsIn(weekdays: Schedule, weekends: Schedule, month: number): number[] {
  return [...new Set([...weekdays[month - 1], ...weekends[month - 1]])];
}

function energyPeriods(rate: UrdbRate, priced: (period: number, month: number) => Omit<Period, keyof When>): Period[] {
  const { energyweekdayschedule: weekdays, energyweekendschedule: weekends } = rate;
  return MONTHS.flatMap((month) =>
    periodsIn(weekdays, weekends, month).flatMap((period) =>
      timesOf(weekdays, weekends, month, period).map((when) => ({
        ...when,
        months: [month],
        ...priced(period, month),
      })),
    ),
  );
}

function energyOf(rate: UrdbRate): Period[] {
  const structure = rate.energyratestructure;
  return energyPeriods(rate, (period, month) => {
    const prices = tiered("energyratestructure", structure, period, rate.fueladjustmentsmonthly?.[month - 1]);
    if (!prices.tiers) return prices;
    const units = new Set(structure[period].slice(0, prices.tiers.length).map(({ unit }) => unit || "kWh"));
    const tierUnit = units.size === 1 ? TIER_UNITS.get(plain([...units][0].toLowerCase())) : undefined;
    return {
      ...prices,
      tierUnit:
        tierUnit ??
        refuse("energyratestructure", `counts tiers in ${[...units].join(" and ")}, which is not supported`),
    };
  });
}

/** As REopt reads them: the flagged months' peaks set a floor under the flat demand of the months after. */
function ratchetOf(rate: UrdbRate): Ratchet | undefined {
  const fraction = (value: number): number => (value > 1 ? value / 100 : value);
  const flagged = (flags: readonly unknown[] = []): number[] | undefined =>
    flags.some(Boolean) ? MONTHS.filter((month) => flags[month - 1]) : undefined;
  if (rate.lookbackpercent) {
    return {
      share: fraction(rate.lookbackpercent),
      lookBackMonths: rate.lookbackrange || 11,
      months: flagged(rate.lookbackmonths),
    };
  }
  const shares = new Set(rate.demandratchetpercentage?.filter(Boolean));
  if (shares.size > 1) refuse("demandratchetpercentage", "differs from month to month, which is not supported");
  return shares.size === 0
    ? undefined
    : { share: fraction([...shares][0]), lookBackMonths: 11, months: flagged(rate.demandratchetpercentage) };
}

function demandOf(rate: UrdbRate): DemandSpec[] {
  const { flatdemandstructure: flat, flatdemandmonths, demandratestructure: timed } = rate;
  const { demandweekdayschedule: weekdays, demandweekendschedule: weekends } = rate;
  const ratchet = ratchetOf(rate);
  // Months with the same prices and hours become one charge.
  const charges = new Map<string, DemandSpec>();
  const add = (field: string, month: number, spec: DemandSpec): void => {
    const prices = [spec, ...(spec.tiers ?? [])].map(({ price }) => price);
    if (prices.some((price) => price < 0)) refuse(field, "has a negative rate");
    const key = JSON.stringify([field, spec]);
    if (prices.some(Boolean)) charges.set(key, { ...spec, months: [...(charges.get(key)?.months ?? []), month] });
  };
  for (const month of MONTHS) {
    if (flat && saysSomething(flat)) {
      const period =
        flatdemandmonths?.[month - 1] ??
        (flat.length === 1 ? 0 : refuse("flatdemandstructure", "comes without `flatdemandmonths`"));
      add("flatdemandstructure", month, { ...tiered("flatdemandstructure", flat, period), ratchet });
    }
    if (!timed || !saysSomething(timed)) continue;
    if (!weekdays || !weekends) refuse("demandratestructure", "comes without its schedules");
    for (const period of periodsIn(weekdays, weekends, month)) {
      const [when, ...also] = timesOf(weekdays, weekends, month, period);
      add("demandratestructure", month, { ...when, also, ...tiered("demandratestructure", timed, period) });
    }
  }
  if (ratchet && !saysSomething(flat))
    refuse(rate.lookbackpercent ? "lookbackpercent" : "demandratchetpercentage", "has no flat demand charge to act on");
  if (charges.size > MAX_DEMAND_CHARGES)
    refuse("demandratestructure", `makes more than ${MAX_DEMAND_CHARGES} different charges`);
  return [...charges.values()];
}

function chargesOf(rate: UrdbRate): Pick<Tariff, Charges> {
  const per = (field: string, amount = 0, unit = "$/month"): Record<"day" | "month" | "year", number> => {
    const span = unit.toLowerCase().replace("$/", "");
    if (amount > 0 && !["day", "month", "year"].includes(span)) refuse(field, `is ${unit}, which is not supported`);
    return { day: 0, month: 0, year: 0, [span]: amount };
  };
  const fixed = per("fixedchargeunits", rate.fixedchargefirstmeter ?? rate.fixedmonthlycharge, rate.fixedchargeunits);
  const least = per("minchargeunits", rate.mincharge ?? rate.minmonthlycharge, rate.minchargeunits);
  if (least.day > 0) refuse("mincharge", "is by the day, which is not supported");
  return {
    fixedPerMonth: fixed.month + fixed.year / 12,
    fixedPerDay: fixed.day,
    minimumPerMonth: least.month,
    minimumPerYear: least.year || (rate.annualmincharge ?? 0),
  };
}

function exportOf(rate: UrdbRate): Pick<ImportedTariff, "netMetering" | "exportPrice"> {
  const {
    dgrules = rate.usenetmetering ? "Net Metering" : "Net Billing Instantaneous",
    energyratestructure: structure,
  } = rate;
  if (plain(dgrules) === "net metering") return { netMetering: true };
  if (plain(dgrules) !== "net billing instantaneous") refuse("dgrules", `is "${dgrules}", which is not supported`);
  if (!structure.flat().some(({ sell }) => sell)) return { netMetering: false };
  const exportPrice = energyPeriods(rate, (period) => {
    const prices = new Set(structure[period].map(({ sell }) => sell ?? 0));
    return prices.size > 1
      ? refuse("energyratestructure", "has a `sell` rate that differs between tiers")
      : { price: [...prices][0] ?? 0 };
  });
  return { netMetering: false, exportPrice };
}

/** Reads one rate of the Utility Rate Database. A field that would change the bill and is not honoured is refused by name. */
export async function readUrdb(file: string, ignore: readonly string[] = []): Promise<ImportedTariff> {
  const text = decodeText(await readInput(file, 4 * MEGABYTE));
  try {
    const rate = rateIn(text, ignore);
    const name = [rate.utility, rate.name].filter((part) => typeof part === "string").join(", ");
    return {
      name,
      energy: energyOf(rate),
      demand: demandOf(rate),
      demandMinutes: rate.demandwindow || undefined,
      ...chargesOf(rate),
      ...exportOf(rate),
    };
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.problem, error.remedy, { file }) : error;
  }
}

/** A study's tariff with an imported one beneath it: charges add up, and the study's terms for export hold. */
export function withImported<S>(own: Tariff<S>, imported: ImportedTariff): Tariff<S> {
  const pricesExport = own.exportShare !== undefined || own.exportPrice !== undefined;
  return {
    ...own,
    energy: imported.energy,
    exportPrice: pricesExport ? own.exportPrice : imported.exportPrice,
    netMetering: own.netMetering || (imported.netMetering && !pricesExport),
    demand: [...imported.demand, ...own.demand],
    fixedPerMonth: own.fixedPerMonth + imported.fixedPerMonth,
    fixedPerDay: own.fixedPerDay + imported.fixedPerDay,
    minimumPerMonth: Math.max(own.minimumPerMonth, imported.minimumPerMonth),
    minimumPerYear: Math.max(own.minimumPerYear, imported.minimumPerYear),
  };
}
