import { itemOf, type Schema, variantsOf } from "./schema.js";

/** The units that keys carry in their names, the longer endings first. */
const UNITS: Readonly<Record<string, string>> = {
  PerKvaMonth: "¤/kVA/month",
  PerKwMonth: "¤/kW/month",
  KwhPerYear: "kWh/year",
  KwPerHour: "kW/h",
  YearsPerYear: "years/year",
  PerKwh: "¤/kWh",
  PerMwh: "¤/MWh",
  PerKwYear: "¤/kW/year",
  PerKw: "¤/kW",
  OhmPerKm: "Ω/km",
  MicroSPerKm: "µS/km",
  NfPerKm: "nF/km",
  MicroS: "µS",
  PerKvarMonth: "¤/kvar/month",
  PerKvarh: "¤/kvarh",
  Ohm: "Ω",
  Mvar: "Mvar",
  Percent: "%",
  Minutes: "min",
  Hours: "h",
  Kwh: "kWh",
  Mwh: "MWh",
  Kva: "kVA",
  Mva: "MVA",
  Kw: "kW",
  Mw: "MW",
  Kv: "kV",
  Ka: "kA",
  Hz: "Hz",
  Ms: "m/s",
  Pu: "p.u.",
  Deg: "°",
  C: "°C",
  K: "K",
  A: "A",
  V: "V",
  S: "s",
};

/** Keys that do not read well when they are only spelt out. */
const NAMES: Readonly<Record<string, string>> = {
  series: "Site data",
  pv: "Solar",
  kva: "Rating",
  mva: "Rating",
  kw: "Power",
  mw: "Power",
  mvar: "Reactive power",
  kv: "Voltage",
  lvKv: "Low voltage",
  ukPercent: "Impedance",
  minVm: "Lowest voltage",
  maxVm: "Highest voltage",
  reactive: "Reactive power",
  urdb: "URDB rate",
  minSoc: "Lowest charge",
  maxSoc: "Highest charge",
  initialSoc: "Initial charge",
  minKw: "Lowest power",
  maxKw: "Highest power",
  maxKwhPerYear: "Yearly limit",
  speedPerMs: "Speed per wind",
  noLoadLossKw: "No-load loss",
  noLoadKw: "No-load loss",
  minHours: "Shortest duration",
  maxHours: "Longest duration",
  costPerKw: "Cost of power",
  ratedMw: "Rated power",
  batteryOptions: "Batteries on offer",
  sizing: "Battery and solar to size",
  connection: "Grid connection",
  ambientC: "Ambient temperature",
  cop: "COP",
  km: "Distance (km)",
  kwhPerKm: "Consumption (kWh/km)",
  kwh: "Energy",
  pvForecast: "Solar forecast",
  dyr: "DYR file",
  simbench: "SimBench folder",
  pricePerMwh: "Energy price",
  demandPerKwMonth: "Demand charge",
  addCost: "Cost to add",
  replaceCost: "Cost to replace",
  candidates: "Transformers on offer",
  maxA: "Rating",
  maxKa: "Fault rating",
  maxFaultKa: "Fault rating",
  breakingKa: "Breaking capacity",
  peakKa: "Peak current",
  maxKwh: "Largest capacity",
  failSafeKw: "Fallback power",
  vm: "Voltage",
  vaDeg: "Angle",
  pu: "Power",
  emergencyMinVm: "Lowest voltage in an outage",
  emergencyMaxVm: "Highest voltage in an outage",
  rToX: "R/X",
  cosPhi: "cos φ",
  xdssPu: "X″d",
  generatorMvar: "Generators' reactive limits",
  stampsTimeZone: "Time zone of the stamps",
};

/** These only seem to end in a unit. */
const NO_UNIT_IN_NAME = ["speedPerMs", "generatorMvar", "K"];

export interface Label {
  readonly text: string;
  readonly unit?: string;
}

function unitIn(key: string, { description = "" }: Schema): string | undefined {
  const stated = /, in ((?:p\.u\.)(?: per m\/s)?|[^\s,:]+?)(?=[.,:]?(?: |$))/.exec(description)?.[1];
  if (stated && !/^(the|an?|any|its|place|order)$/.test(stated)) return stated;
  if (/ in p\.u\./.test(description)) return "p.u.";
  if (/^years$|Years$/.test(key)) return "years";
  if (/price of each kWh/.test(description)) return "¤/kWh";
  if (/fraction/.test(description) || /(share|efficiency|loading|soc|spareGrowth)$/i.test(key))
    return /fraction a year/.test(description) ? "fraction/year" : "fraction";
  if (/^price$/.test(key)) return /\bkW\b/.test(description) && !/kWh/.test(description) ? "¤/kW" : "¤/kWh";
  return /cost$|^upkeepPer|^costPer(Km|Site)|^(fixed|minimum)Per/i.test(key) ? "¤" : undefined;
}

/** `energyKwh` is "Energy" in kWh. A key without a unit in its name has it in its description. */
export function labelOf(key: string, schema: Schema, currency?: string): Label {
  const isQuantity = variantsOf(schema)
    .flatMap((variant) =>
      variant.type === "array" ? variantsOf(itemOf(variant)) : [variant, Object(variant.additionalProperties)],
    )
    .some(({ type }) => type === "number" || type === "integer");
  const ending = Object.keys(UNITS).find(
    (it) => !NO_UNIT_IN_NAME.includes(key) && (key.endsWith(it) || key === it.toLowerCase()),
  );
  const stem = ending && key.length > ending.length ? key.slice(0, -ending.length) : key;
  const words = stem.replace(/([a-z])([A-Z])/g, (_, last, first) => `${last} ${first.toLowerCase()}`);
  const unit = ending && key !== "hours" ? UNITS[ending] : isQuantity ? unitIn(key, schema) : undefined;
  return {
    text: schema.title ?? NAMES[key] ?? words[0].toUpperCase() + words.slice(1),
    unit: currency ? unit?.replace("¤", () => currency) : unit?.replace("¤/", "per ").replace("¤", "") || undefined,
  };
}
