import { z } from "zod";
import {
  catalogueSchema,
  economicsSchema,
  limitsSchema,
  measuresSchema,
  nameplateSchema,
  searchSchema,
  storageSchema,
} from "../../grid/settings.js";
import { networkSchema } from "../network/schema.js";
import { seriesOptionsSchema } from "../series/options.js";

const MAX_ENTRIES = 10_000;

const bus = z.union([z.number(), z.string().min(1)]);
const profile = z.union([z.string().min(1), seriesOptionsSchema]);
const growth = z.number().min(-0.5).max(0.5);
const power = z.number().min(-1e6).max(1e6);

const load = z.strictObject({
  bus: bus.optional().describe("The bus. Its entries together take the place of the network's own load there."),
  name: z
    .string()
    .min(1)
    .optional()
    .describe("Instead of `bus`: the network's elements with this name or id. `*` fits any text."),
  type: z
    .string()
    .min(1)
    .optional()
    .describe("Instead of `bus`: those of this type. The first entry that fits an element has it."),
  profile: profile.describe(
    "A column of `profiles`, or a series of its own: a shape, or a power with its unit. `{type}` and `{name}` stand for an element's.",
  ),
  mw: power.optional().describe("The MW at which a shape is 1, in the base year. By default the network's load."),
  powerFactor: z
    .number()
    .min(0.1)
    .max(1)
    .optional()
    .describe("Lagging. By default that of the network's load, or 0.95."),
  reactiveProfile: profile.optional().describe("The reactive power, instead of `powerFactor`."),
  mvar: power.optional().describe("The Mvar at which a reactive shape is 1."),
  growth: growth.optional().describe("Its own growth a year, as a fraction."),
});

const renewable = z.strictObject({
  bus: bus
    .optional()
    .describe(
      "The bus. Its entries take the place of the network's fixed-power generators there, at their power factor.",
    ),
  name: load.shape.name,
  type: load.shape.type,
  profile: load.shape.profile,
  mw: power.optional().describe("The MW at which a shape is 1, in the base year. By default those generators' power."),
  highSide: z
    .boolean()
    .default(false)
    .describe("True keeps it above the transformers that `stations` adds at its bus."),
  growth: load.shape.growth,
});

const station = z.strictObject({
  bus: bus.describe("The low-voltage bus of a station, or else its high-voltage bus. Any other bus can take storage."),
  name: z
    .string()
    .min(1)
    .optional()
    .describe("Its name in results. By default `bus` and the id of its low-voltage bus."),
  transformers: nameplateSchema
    .extend({
      units: z.int().min(1).max(8).describe("Equal units in parallel."),
      lvKv: z.number().min(0.1).max(1000).describe("Their low voltage in kV."),
    })
    .optional()
    .describe("Transformers that the network leaves out. The bus's load moves behind them, and their taps hold it."),
  upgrade: z.boolean().default(true).describe("False keeps its transformers as they are."),
  maxUnits: z.int().min(1).max(20).default(3).describe("The most units that it has room for."),
  maxPowerMw: z.number().min(0).max(1e5).optional().describe("Its own limit on storage power in MW; 0 for none."),
  maxEnergyMwh: z.number().min(0).max(1e6).optional().describe("Its own limit on storage energy in MWh."),
  maxReverseMw: z
    .number()
    .min(0)
    .max(1e6)
    .optional()
    .describe("The most MW that may flow up through its transformers."),
});

const price = z.number().min(-1e7).max(1e7);

export const gridStudySchema = z.strictObject({
  kind: z.literal("grid").describe("The kind of study."),
  version: z.literal(1).default(1).describe("The version of this format."),
  name: z.string().optional().describe("The title of the report."),
  notes: z.array(z.string()).default([]).describe("Sentences for the report, such as where the prices come from."),
  network: z
    .union([z.string().min(1), networkSchema])
    .describe("A MATPOWER, PSS/E RAW, CGMES, pandapower or YAML file, or a network written in place."),
  profiles: seriesOptionsSchema.optional().describe("The table whose columns loads and renewables name."),
  simbench: z
    .string()
    .min(1)
    .optional()
    .describe(
      "A folder with SimBench's LoadProfile.csv and RESProfile.csv. Loads and renewables follow the column of their type.",
    ),
  loads: z.array(load).max(MAX_ENTRIES).default([]).describe("Loads over the base year."),
  otherLoads: profile
    .optional()
    .describe("The shape of the network's loads that `loads` leaves out. Without it they have no profile."),
  firm: z
    .union([z.boolean(), z.array(bus).max(MAX_ENTRIES)])
    .default(false)
    .describe(
      "Buses, or true for all, where what has no profile can be counted on to keep the network's power all year.",
    ),
  renewables: z.array(renewable).max(MAX_ENTRIES).default([]).describe("Renewable generation over the base year."),
  growth: z
    .strictObject({
      baseYear: z.int().min(1900).max(2200).optional().describe("The year of the profiles. By default their first."),
      years: z.int().min(0).max(50).default(0).describe("Years from the base year to the planning year."),
      load: growth.default(0).describe("Growth of load a year, as a fraction."),
      renewables: growth.default(0).describe("Growth of renewables a year, as a fraction."),
    })
    .prefault({})
    .describe("The planning year, and the way to it."),
  stations: z
    .array(station)
    .max(MAX_ENTRIES)
    .default([])
    .describe("Particulars of stations. All rated two-winding transformers form stations without being listed."),
  transformers: z.array(catalogueSchema).max(40).default([]).describe("The catalogue of transformers."),
  storage: storageSchema.optional().describe("The batteries on offer. Without it, none are built."),
  measures: measuresSchema.prefault({}).describe("The other measures on offer."),
  pricePerMwh: z
    .union([price, z.array(price).length(24), seriesOptionsSchema])
    .describe("The price of energy, for losses and arbitrage: one number, one for each hour of the day, or a series."),
  economics: economicsSchema.prefault({}).describe("How prices become yearly costs."),
  limits: limitsSchema.prefault({}).describe("What a plan must hold in every step."),
  search: searchSchema
    .prefault({})
    .describe("Settings of the search. Rewards are in hundredths of a typical cure's cost."),
});

/** A grid study as it is written: in a YAML file, or as an object whose paths are relative to the working folder. */
export type GridStudyInput = z.input<typeof gridStudySchema>;
export type GridStudyData = z.output<typeof gridStudySchema>;

/** Throws an `InputError` at the line of a key. */
export type Fail = (path: readonly (string | number)[], problem: string, remedy: string) => never;
