import { z } from "zod";
import { InputError } from "../../core/errors.js";
import { quoted } from "../../core/text.js";
import type { ReportedVehicle } from "../resources/fleet/live.js";
import { KINDS } from "../resources/kinds.js";

/** Values for consecutive intervals, such as tomorrow's prices. */
interface Intervals {
  /** The start of the first interval, in local time. */
  readonly from: string;
  /** The length of each. By default the study's step. */
  readonly stepMinutes?: number;
}

export interface EarlierPeak {
  /** Such as `2026-01`. */
  readonly month: string;
  readonly peakKw: number;
  /** The `name` of the demand charge that counted it. By default the charges on all hours. */
  readonly charge?: string;
}

/** What is measured at the start of a step. */
export interface Measurement {
  /** A local time within the step, such as `2026-03-01T08:15`. By default the next step. */
  readonly time?: string;
  /** The gross load, before anything flexes. */
  readonly loadKw: number;
  /** Solar and wind output before any is spilled. By default 0. */
  readonly renewableKw?: number;
  /** By default it follows the load, at the study's power factor or metered ratio. */
  readonly kvar?: number;
  /** By default the last one given, or until then the study's. */
  readonly ambientC?: number;
  /** Measured energy in batteries, by name, in kWh. Without it each is taken to have followed its orders. */
  readonly storedKwh?: Readonly<Record<string, number>>;
  /** Measured output of generators in the step before, by name. */
  readonly generatorKw?: Readonly<Record<string, number>>;
  /** By fleet, every vehicle that is plugged in, with the energy that it still needs. Without it the last list runs on. */
  readonly vehicles?: Readonly<Record<string, readonly ReportedVehicle[]>>;
  /** By heat pump: its heat demand, source temperature and stored heat. By default the study's on a similar day. */
  readonly heat?: Readonly<Record<string, Readonly<Partial<Record<"heatKw" | "outdoorC" | "storedKwh", number>>>>>;
  /** The month's highest import so far, from the utility's meter. It applies to demand charges on all hours. */
  readonly monthPeakKw?: number;
  /** The metered peaks of earlier months, which a ratchet or a yearly peak still bills. Once is enough. */
  readonly earlierPeaks?: readonly EarlierPeak[];
  /** New prices for a tariff whose prices are a series, per kWh and without fees. */
  readonly prices?: Intervals & { readonly energy?: readonly number[]; readonly exportPrice?: readonly number[] };
  /** A forecast of the gross load or of renewable output. */
  readonly forecast?: Intervals & { readonly loadKw?: readonly number[]; readonly renewableKw?: readonly number[] };
}

/** The orders for one step, and what will follow from them. */
export interface Orders {
  /** The step's start, in local time. */
  readonly time: string;
  /** By resource name, positive when it lowers import. */
  readonly resourceKw: Readonly<Record<string, number>>;
  /** By fleet and vehicle id, the charging power. Present when the site has a fleet. */
  readonly vehicleKw?: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly spillKw: number;
  readonly gridKw: number;
  readonly loading: number;
  readonly hotSpotC: number;
  /** For `dtrl`: by how much the feasibility correction moved the resources from what the policy asked. */
  readonly correctedKw: number;
  /** Present when the step is not an ordinary one, or breaks a limit. */
  readonly warnings?: readonly string[];
}

const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** A time as minutes on its own clock, with that clock's UTC offset if it states one. */
export function parseTime(text: string): { minute: number; offset?: number } {
  const [, date, clock, zone] = LOCAL_TIME.exec(text) ?? [];
  const minute = Date.parse(`${date}T${clock}Z`) / 60_000;
  if (!z.iso.date().safeParse(date).success || !(minute > 0 && minute < Date.UTC(2200, 0) / 60_000)) {
    throw new InputError(`${quoted(text)} is not a local time.`, "Give it in the form 2026-03-01T00:00.");
  }
  return { minute, offset: zone ? minute - Date.parse(`${date}T${clock}${zone}`) / 60_000 : undefined };
}

const kw = z.number().min(-1e9).max(1e9);
const values = z.array(kw).min(1).max(10_000).optional();
const intervals = {
  from: z.string().describe("The start of the first interval, in local time."),
  stepMinutes: z
    .int()
    .min(1)
    .max(1440)
    .optional()
    .describe("The length of each interval. By default the study's step."),
};

/** The keys under which the resources' states are measured. */
export const STATE_KEYS = KINDS.flatMap(([, { measuredAs }]) => measuredAs ?? []);

export const measurementSchema = z.strictObject({
  time: z.string().optional().describe("A local time within the step, such as 2026-03-01T08:15."),
  loadKw: kw.describe("The gross load, in kW."),
  renewableKw: kw.optional().describe("Solar and wind output before any is spilled, in kW."),
  kvar: kw.optional().describe("Reactive power, in kvar."),
  ambientC: z.number().min(-60).max(70).optional().describe("The air around the transformer, in °C."),
  ...Object.fromEntries(
    STATE_KEYS.map((key) => [key, z.record(z.string(), kw).optional().describe("Measured values, by resource name.")]),
  ),
  ...Object.fromEntries(
    KINDS.flatMap(([, { live }]) =>
      live
        ? [[live.key, z.record(z.string(), live.schema).optional().describe("Measured demand, by resource name.")]]
        : [],
    ),
  ),
  monthPeakKw: kw.optional().describe("The month's highest import so far, in kW."),
  earlierPeaks: z
    .array(
      z.strictObject({
        month: z
          .string()
          .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "a month such as 2026-01")
          .describe("Such as 2026-01."),
        peakKw: kw.describe("Its highest import, in kW."),
        charge: z.string().optional().describe("The demand charge's name. By default those on all hours."),
      }),
    )
    .max(1000)
    .optional()
    .describe("The metered peaks of earlier months, which a ratchet or a yearly peak still bills."),
  prices: z
    .strictObject({ ...intervals, energy: values, exportPrice: values })
    .optional()
    .describe("Coming prices per kWh, without fees."),
  forecast: z
    .strictObject({ ...intervals, loadKw: values, renewableKw: values })
    .optional()
    .describe("A forecast, in kW."),
});
