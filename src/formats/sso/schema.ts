import { z } from "zod";
import { turbineSchema } from "../../sso/devices/dfig.js";
import { PLANT_KINDS, type PlantKind } from "../../sso/devices/kinds.js";
import { shaftSchema, synchronous } from "../../sso/devices/synchronous.js";
import { sheddingSchema } from "../../sso/shedding/rules.js";

const MAX_FARMS = 200;

const busId = z.union([z.number().int(), z.string().min(1)]);
const wind = z.number().min(0).max(40);
const count = z.number().int().min(0).max(100_000);
const lines = z.array(z.union([z.string().min(1), z.number().int()])).max(200);
const compensation = z
  .record(z.string(), z.number().min(0).lt(1))
  .describe("Each series capacitor's reactance as a fraction of its line's, by the line's id: { 4-5: 0.6 }.");

type Changes = Record<string, z.ZodOptional<z.ZodNumber>>;

/** A schema's numbers without their defaults, so that a study gives only those that it changes. */
function changesOf({ shape }: z.ZodObject): Changes {
  const fields = Object.entries(shape) as [string, z.ZodDefault<z.ZodNumber>][];
  return Object.fromEntries(
    fields.map(([key, field]) => {
      const number = field.unwrap();
      return [key, number.describe(number.description ?? field.description ?? "").optional()];
    }),
  );
}

const pu = z.number().min(-1).max(1);
const plantKinds = Object.keys(PLANT_KINDS) as [PlantKind, ...PlantKind[]];
const plantParameters: Changes = Object.assign({}, ...plantKinds.map((kind) => changesOf(PLANT_KINDS[kind].schema)));

const positive = z.number().min(1e-3).max(1e6);
const scannedPoint = z.strictObject({
  file: z.string().min(1).describe("The table's file."),
  windMs: wind.optional().describe("The wind at which a farm's table was scanned, in m/s."),
  pu: pu.optional().describe("The power at which the table was scanned, as a fraction of the rated power."),
});

const vendorTable = {
  admittance: z
    .union([z.string().min(1), z.array(scannedPoint).min(1).max(12)])
    .optional()
    .describe(
      "A vendor's scan as CSV or Z-tool text, in place of the model; or one for each of several operating points.",
    ),
  qAxis: z
    .enum(["leads", "lags"])
    .optional()
    .describe(
      "Whether the q axis of a dq table leads or lags its d axis. By default it leads in CSV and lags in Z-tool's scans.",
    ),
  scan: z
    .strictObject({
      ratingMva: positive.describe("The rating of the equipment that was scanned, be it one unit or the whole plant."),
      kv: positive.optional().describe("For a table in siemens or ohms, the line voltage where it was scanned, in kV."),
      baseMva: positive.optional().describe("For a table in p.u., its base."),
    })
    .optional()
    .describe("The base of a table that is not in p.u. on the rating of what was scanned."),
};

const plant = z.strictObject({
  bus: busId.describe("The id of the bus to which the plant's transformer connects."),
  kind: z.enum(plantKinds).describe("The converters' control."),
  name: z.string().min(1).max(40).optional().describe("Its name in results; P1, P2 and so on by default."),
  units: count.describe("Converters online in normal operation."),
  unitMva: z.number().min(1e-3).max(1e5).describe("One converter's rating, in MVA."),
  pu: pu.default(1).describe("The power at the bus as a fraction of the rating. Below zero the plant charges."),
  parameters: z
    .strictObject(plantParameters)
    .default({})
    .describe("Where the converters differ from their kind's defaults."),
  ...vendorTable,
});

const machineModel = z.strictObject({
  ...changesOf(synchronous.schema),
  shaft: shaftSchema
    .optional()
    .describe("The masses and springs. Required, unless a DYR file gives the machine's inertia."),
});

const farm = z.strictObject({
  bus: busId.describe("The id of the bus to which the farm's transformer connects."),
  name: z.string().min(1).max(40).optional().describe("Its name in results; WF1, WF2 and so on by default."),
  turbines: count.describe("Turbines online in normal operation."),
  turbine: z
    .strictObject(changesOf(turbineSchema))
    .optional()
    .describe("Where this farm's turbines differ from the study's."),
  ...vendorTable,
});

const machines = z.strictObject({
  reactance: z
    .number()
    .min(1e-4)
    .max(5)
    .optional()
    .describe(
      "Subtransient reactance of every machine, in p.u. on its rating. By default the network's, or else 0.25.",
    ),
  resistance: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe("Resistance of every machine, in p.u. on its rating. By default the network's, or else 0.005."),
  powerFactor: z
    .number()
    .min(0.1)
    .max(1)
    .default(0.85)
    .describe("Gives the rating of a machine of which the network states only MW."),
  ratingsMva: z
    .record(z.string(), z.number().min(0).max(1e9))
    .default({})
    .describe("Ratings in MVA by generator id, in place of the network's. 0 leaves a machine out of the dynamics."),
  dyr: z
    .string()
    .min(1)
    .optional()
    .describe("A PSS/E DYR file, whose GENROU, GENROE, GENSAL and GENSAE records give machines a model."),
  models: z
    .record(z.string(), machineModel)
    .default({})
    .describe("By generator id, a synchronous machine with its rotor circuits and shaft."),
});

const catalogue = z.strictObject({
  outages: z.array(lines.min(1)).min(1).max(1000).describe("Each entry lists the lines that are out together."),
  compensation: z
    .array(compensation)
    .min(1)
    .max(30)
    .optional()
    .describe("Settings of the capacitors; the study's by default."),
  turbines: z
    .array(z.array(count))
    .min(1)
    .max(30)
    .optional()
    .describe("Patterns of turbines online, each in the order of the farms; the study's by default."),
  windMs: z
    .tuple([wind, wind])
    .refine(([low, high]) => low <= high, "has the higher wind first")
    .default([7, 11])
    .describe("The lowest and highest wind common to all farms, in m/s."),
  windSpreadMs: z.number().min(0).max(10).default(1).describe("How far one farm's wind departs from it, in m/s."),
});

export const ssoStudySchema = z.strictObject({
  kind: z.literal("sso").describe("The kind of study."),
  version: z.literal(1).default(1).describe("The version of this format."),
  name: z.string().min(1).optional().describe("The title of reports; the network's name by default."),
  network: z.string().min(1).describe("The network, as a MATPOWER, PSS/E RAW, CGMES, pandapower or YAML file."),
  frequencyHz: z
    .literal([50, 60])
    .optional()
    .describe("The grid's frequency, if the network's file does not state it."),
  farms: z
    .array(farm)
    .max(MAX_FARMS)
    .default([])
    .describe("The DFIG wind farms. They add to the network's own generators."),
  plants: z
    .array(plant)
    .max(MAX_FARMS)
    .default([])
    .describe("Solar, battery and Type 4 wind plants. They add to the network's own generators."),
  turbine: turbineSchema.prefault({}).describe("The DFIG of every farm, unless the farm says otherwise."),
  windMs: wind.default(9).describe("The wind at every farm in normal operation, in m/s."),
  compensation: compensation.default({}),
  machines: machines.prefault({}).describe("The network's synchronous machines."),
  straySusceptance: z
    .number()
    .min(1e-7)
    .max(0.1)
    .optional()
    .describe("Stray capacitance at every bus, in p.u. on the network's base; 0.01 Mvar by default."),
  bandHz: z
    .tuple([z.number().min(0.5), z.number()])
    .optional()
    .describe(
      "The dq frequencies of the modes to list; from 0.5 Hz to 2 Hz below the grid's by default. Growing modes outside it count too.",
    ),
  catalogue: catalogue.optional().describe("The conditions from which `sso scenarios` draws."),
  shedding: sheddingSchema.prefault({}).describe("Emergency shedding: its limits, the measurement and the agent."),
});

export const ssoScenarioSchema = z.strictObject({
  linesOut: lines.default([]).describe("The ids of the lines that are out, such as [25-26]."),
  compensation: compensation.optional(),
  turbines: z.array(count).optional().describe("Turbines online at each farm, in the study's order."),
  windMs: z
    .union([wind, z.array(wind)])
    .optional()
    .describe("The wind in m/s: one number for all farms, or one for each in the study's order."),
  units: z.array(count).optional().describe("Converters online at each plant, in the study's order."),
  pu: z
    .union([pu, z.array(pu)])
    .optional()
    .describe("The plants' power as a fraction of their rating: one number for all, or one for each."),
  load: z
    .number()
    .min(0)
    .max(2)
    .optional()
    .describe("The network's own load and generation, as a fraction of its file's."),
});

export type StudyFile = z.output<typeof ssoStudySchema>;
/** A scenario as a file gives it. What it leaves out is as in the study. */
export type ScenarioInput = z.input<typeof ssoScenarioSchema>;
