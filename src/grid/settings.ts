import { z } from "zod";

const share = z.number().min(0).max(1);
const money = z.number().min(0).max(1e13);
const size = z.number().min(1e-4).max(1e5);
const years = z.number().min(1).max(100);

export const nameplateSchema = z.strictObject({
  mva: size.describe("Rating of one unit in MVA."),
  ukPercent: z.number().min(1).max(40).describe("Short-circuit voltage in %."),
  loadLossKw: z.number().min(0).optional().describe("Load loss at the rating in kW. By default a typical value."),
  noLoadKw: z.number().min(0).max(1e4).optional().describe("No-load loss in kW. By default a typical value."),
});

export const catalogueSchema = nameplateSchema.extend({
  name: z.string().min(1).optional().describe("Its name in results. By default its rating."),
  kv: size.describe("The high voltage in kV. It suits stations within 15% of this."),
  replaceCost: money.optional().describe("Installed price of one unit in an old one's place. All units are replaced."),
  addCost: money.optional().describe("Installed price of one more unit with its bays, beside the old ones."),
});

export const storageSchema = z.strictObject({
  costPerKwh: money.describe("Installed price of a kWh of rated energy."),
  costPerKw: money.describe("Installed price of a kW of converter."),
  costPerSite: money.default(0).describe("The part of a battery's price that does not depend on its size."),
  powerStepMw: size.describe("Power comes in steps of this many MW."),
  energyStepMwh: size.describe("Energy comes in steps of this many MWh."),
  maxPowerMw: z.number().min(0).max(1e5).describe("The most power at one site in MW."),
  maxEnergyMwh: z.number().min(0).max(1e6).describe("The most energy at one site in MWh."),
  minHours: size.default(1).describe("The least energy over power, in hours."),
  maxHours: size.default(8).describe("The most energy over power, in hours."),
  chargeEfficiency: share.min(0.1).default(0.9).describe("The share of the energy taken that is stored."),
  dischargeEfficiency: share.min(0.1).default(0.9).describe("The share of the energy drawn that is delivered."),
  minSoc: share.default(0.1).describe("The lowest state of charge."),
  maxSoc: share.default(0.95).describe("The highest state of charge."),
  years: years.default(15).describe("Years over which it is paid off. Cells that wear out sooner are replaced."),
  cycleLife: z.number().min(1).default(6000).describe("Full cycles that the cells would last if they did not age."),
  calendarYears: years.default(30).describe("Years that the cells would last unused."),
  upkeepShare: share.default(0.015).describe("Yearly upkeep as a share of the price."),
  ancillaryPerKwYear: money.default(0).describe("Ancillary revenue for a kW that stands idle for a whole year."),
  proposeSites: z
    .boolean()
    .default(true)
    .describe("Also offer batteries at the feeder buses that relieve violations most."),
  faultCurrentRatio: z
    .number()
    .min(0)
    .max(10)
    .default(1.5)
    .describe("Its short-circuit current over its rated current."),
});

export type StorageTerms = z.output<typeof storageSchema>;

const lineTypeSchema = z.strictObject({
  name: z.string().min(1).optional().describe("Its name in results. By default its current rating."),
  kv: size.describe("The voltage in kV. It suits lines within 15% of this."),
  rOhmPerKm: z.number().min(0).max(100).describe("Resistance in Ω/km."),
  xOhmPerKm: z.number().min(1e-3).max(100).describe("Reactance in Ω/km."),
  cNfPerKm: z.number().min(0).max(1e5).default(0).describe("Capacitance in nF/km."),
  maxA: z.number().min(1).max(1e5).describe("Rated current in A."),
  costPerKm: money.describe("Installed price of a km of one circuit, in an old one's place or beside it."),
  years: years.default(40).describe("Years over which it is paid off."),
  upkeepShare: share.default(0).describe("Yearly upkeep as a share of the price."),
});

export type LineType = z.output<typeof lineTypeSchema>;

export const measuresSchema = z.strictObject({
  taps: z.boolean().default(true).describe("Set fixed taps, and the bands of regulating ones, anew."),
  reactive: z
    .strictObject({ powerFactor: z.number().min(0.5).max(1).describe("The lowest power factor, leading or lagging.") })
    .optional()
    .describe("Renewables and batteries may give or take Mvar within a power factor of their present output."),
  curtailment: z
    .strictObject({
      costPerMwh: money.describe("The price of a curtailed MWh."),
      maxShare: share.default(0.03).describe("The most that is curtailed at any bus, as a share of its yearly energy."),
    })
    .optional()
    .describe("Renewables that have a profile may be curtailed."),
  switching: z
    .boolean()
    .default(false)
    .describe("Move open points, and judge N-1 outages after supply is restored by a tie."),
  lines: z.array(lineTypeSchema).max(20).default([]).describe("The catalogue of lines and cables."),
});

export const economicsSchema = z.strictObject({
  currency: z.string().max(12).default("").describe("The name of the money, for reports."),
  discountRate: share.default(0.08).describe("The yearly discount rate, as a fraction."),
  transformerYears: years.default(30).describe("Years over which a transformer is paid off."),
  transformerUpkeepShare: share.default(0.015).describe("Yearly upkeep of a new transformer as a share of its price."),
  residualShare: share.default(0).describe("The share of a transformer's price that is left after those years."),
});

const loading = z.number().min(0.1).max(3);

export const limitsSchema = z.strictObject({
  loading: loading
    .default(1)
    .describe("Permitted loading of transformers with all in service. A unit's own lower limit holds too."),
  emergencyLoading: loading
    .optional()
    .describe("The same after an outage. By default each unit's emergency rating, else its own limit, else 1.3."),
  lineLoading: loading
    .optional()
    .describe("Permitted loading of lines with all in service. A line's own lower limit holds too."),
  lineEmergencyLoading: loading
    .optional()
    .describe("The same after an outage. By default each line's emergency rating, else its limit with all in service."),
  outages: z.boolean().default(true).describe("Whether limits must hold with any one line or transformer unit out."),
  minVm: z.number().min(0.5).max(1).optional().describe("Lowest voltage in p.u. By default each bus's own limit."),
  maxVm: z.number().min(1).max(1.5).optional().describe("Highest voltage in p.u. By default each bus's own limit."),
  maxAngleDeg: z.number().min(0.1).max(89).default(30).describe("Largest angle across a branch, net of its shift."),
  generatorMvar: z.boolean().default(true).describe("Whether generators stay within their reactive limits."),
  everyOutageHour: z
    .boolean()
    .default(false)
    .describe("Solve every outage in every step, not only where a limit is near. It takes far longer."),
  shortCircuit: z
    .array(
      z.strictObject({
        bus: z
          .union([z.number(), z.string().min(1)])
          .optional()
          .describe("One bus."),
        kv: size.optional().describe("Or every bus of this nominal voltage."),
        maxKa: size.describe("The switchgear's rating in kA."),
      }),
    )
    .max(10_000)
    .default([])
    .describe(
      "Ratings that the maximum three-phase current of IEC 60909 must keep. A bus's own lower rating holds too.",
    ),
  shortOverload: z
    .strictObject({
      factor: z
        .number()
        .min(1)
        .max(2)
        .default(1.15)
        .describe("How far a transformer may go, as a multiple of its limit."),
      hours: z.number().min(0).max(24).default(2).describe("The longest such overload in hours."),
    })
    .prefault({})
    .describe("What a plan tolerates when it allows short overloads."),
});

const weight = z.number().min(0).max(1e6);

/** Rewards are in hundredths of what it typically costs to cure one violation. */
const learningSchema = z.strictObject({
  episodes: z.int().min(1).max(100_000).describe("The most episodes."),
  steps: z.int().min(1).max(10_000).describe("The most steps an episode; at least three a site are allowed."),
  learningRate: share.describe("α, the step of a Q-value towards its target."),
  discount: share.describe("γ, the weight of later rewards."),
  epsilon: share.describe("ε in the first episode: the chance of exploring."),
  epsilonDecay: share.describe("What each episode multiplies ε by."),
  minEpsilon: share.describe("The floor of that decay."),
  spreadThreshold: weight.describe("The spread of a state's Q-values above which ε is lowered."),
  spreadDecay: weight.describe("λ in ε·exp(−λ × spread / threshold)."),
  temperature: weight.min(1e-6).describe("τ₀ of Boltzmann selection."),
  heuristicScale: weight.describe("η, the weight of the heuristic beside the Q-value."),
  heuristicWeights: z.tuple([weight, weight, weight]).describe("ω of nearness, load fluctuation and renewable share."),
  heuristicDecay: weight.describe("The rate at which ω falls an episode."),
  adoption: share.describe("β₀, the first episode's chance that the heuristic has a say."),
  voltageReward: weight.describe("λ₃, the reward for e^−|ΔV|."),
  renewableReward: weight.describe("λ₄, the reward for storing all of a station's renewable surplus."),
  penalties: z
    .strictObject({
      voltage: weight.describe("For a whole violation of voltage or angle."),
      thermal: weight.describe("For a whole violation of a rating or of reverse power."),
    })
    .nullable()
    .describe("λ₅. With null, each violation is priced at its cheapest cure."),
  tolerance: share.describe("Learning has converged when the best cost falls by less than this share…"),
  patience: z.int().min(1).describe("…over this many episodes."),
});

export type Learning = z.output<typeof learningSchema>;

export const searchSchema = learningSchema.partial().extend({
  preset: z.enum(["default", "paper"]).default("default").describe("The settings that the other keys here override."),
  margin: share.max(0.2).default(0.02).describe("The largest share of a rating that a dispatch keeps free."),
  maxSeconds: z
    .number()
    .positive()
    .optional()
    .describe("A search stops after this time, and its best plan is checked. The result then depends on the machine."),
});

const DEFAULT: Learning = {
  episodes: 1000,
  steps: 200,
  learningRate: 0.5,
  discount: 0.99,
  epsilon: 0.8,
  epsilonDecay: 0.995,
  minEpsilon: 0.05,
  spreadThreshold: 100,
  spreadDecay: 0.1,
  temperature: 200,
  heuristicScale: 10,
  heuristicWeights: [1 / 3, 1 / 3, 1 / 3],
  heuristicDecay: 0.005,
  adoption: 0.8,
  voltageReward: 100,
  renewableReward: 1,
  penalties: null,
  tolerance: 0.001,
  patience: 300,
};

const PRESETS: Readonly<Record<"default" | "paper", Learning>> = {
  default: DEFAULT,
  paper: {
    ...DEFAULT,
    learningRate: 0.1,
    discount: 0.95,
    temperature: 1,
    penalties: { voltage: 1000, thermal: 500 },
    tolerance: 0.01,
    patience: 50,
  },
};

export function learningOf({ preset, margin, maxSeconds, ...given }: z.output<typeof searchSchema>): Learning {
  return { ...PRESETS[preset], ...given };
}
