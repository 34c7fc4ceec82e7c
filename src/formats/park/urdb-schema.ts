import { z } from "zod";

const number = z.number().min(-1e39).max(1e39);
const money = z.number().min(0).max(1e9);
const tier = z.looseObject({
  rate: number.nullish(),
  adj: number.nullish(),
  max: number.min(0).nullish(),
  sell: z.number().min(-1e9).max(1e9).nullish(),
  unit: z.string().nullish(),
});
const structure = z.array(z.array(tier).max(50)).max(100);
const index = z.int().min(0);
const schedule = z.array(z.array(index).length(24)).length(12);

/** The fields of a rate in the Utility Rate Database that change a bill and that are honoured. */
export const urdbSchema = z.looseObject({
  energyratestructure: structure.min(1),
  energyweekdayschedule: schedule,
  energyweekendschedule: schedule,
  fueladjustmentsmonthly: z.array(number).length(12).optional(),
  flatdemandstructure: structure.optional(),
  flatdemandmonths: z.array(index).length(12).optional(),
  demandratestructure: structure.optional(),
  demandweekdayschedule: schedule.optional(),
  demandweekendschedule: schedule.optional(),
  demandwindow: number.optional(),
  demandratchetpercentage: z.array(z.number().min(0).max(100)).length(12).optional(),
  lookbackpercent: z.number().min(0).max(100).optional(),
  lookbackrange: z.int().min(0).max(36).optional(),
  lookbackmonths: z
    .array(z.union([z.boolean(), z.number()]))
    .length(12)
    .optional(),
  fixedchargefirstmeter: money.optional(),
  fixedchargeunits: z.string().optional(),
  fixedmonthlycharge: money.optional(),
  mincharge: money.optional(),
  minchargeunits: z.string().optional(),
  minmonthlycharge: money.optional(),
  annualmincharge: money.optional(),
  dgrules: z.string().optional(),
  usenetmetering: z.boolean().optional(),
});

export type UrdbRate = z.output<typeof urdbSchema>;
export type UrdbTier = z.output<typeof tier>;

/** Fields that name a rate, say who may take it, or bill something that a study does not have, such as a second meter. */
export const DESCRIPTIVE_FIELD =
  /^(label|uri|name|utility|eiaid|sector|country|source(parent)?|description|approved|is_default|revisions|supersedes|supercedes|(start|end)date|latest_update|servicetype|phasewiring|voltage\w+|peakkw\w+|\w*comments|\w*attrs|\w*keyvals|fixedchargeeaaddl|coincidentrate(unit|schedule))$/;

export const DEMAND_UNIT_FIELDS = ["flatdemandunit", "demandrateunit", "demandunits"];
