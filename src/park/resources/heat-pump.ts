import { z } from "zod";
import { amount, figure } from "../../core/text.js";
import type { Timeline } from "../../core/timeline.js";
import { localStamp } from "../../core/timeline.js";
import { scratch, scratchZeros } from "../../numerics/scratch.js";
import { clamp, maximum, mean, minimum, sum } from "../../numerics/vectors.js";
import { StudyError } from "../study-error.js";
import { meansOver, perStep } from "../window.js";
import { fraction, kw, listOf, money, name } from "./keys.js";
import type { Envelope, Resource, ResourceKind, ResourceSite, Shortfall } from "./resource.js";
import { forecastOf, replayed } from "./similar-days.js";

const celsius = z.number().min(-60).max(70);

function keysOf(series: z.ZodType<Float64Array>) {
  return z
    .strictObject({
      name,
      heatKw: kw.positive().describe("The highest heat output, in kW, as the data sheet gives it for the coldest day."),
      cop: z.number().min(1).max(10).default(3).describe("The COP at 7 °C outdoors and at `supplyC`."),
      supplyC: z.number().min(25).max(160).default(50).describe("The flow temperature, in °C."),
      outdoorC: z
        .union([celsius, series])
        .optional()
        .describe("The temperature of the heat source, in °C. By default the study's `ambientC`, if that is a series."),
      gas: series.optional().describe("The meter of the boiler that it replaces, in kWh or kW of fuel."),
      boilerEfficiency: z.number().min(0.3).max(1.1).default(0.9).describe("The heat from each kWh of `gas`."),
      designHeatKw: kw.optional().describe("The space heating demand at `designOutdoorC`, in kW, in place of `gas`."),
      designOutdoorC: celsius.default(-10).describe("The outdoor temperature of `designHeatKw`, in °C."),
      balanceC: celsius.default(15).describe("The outdoor temperature above which no space heating is needed, in °C."),
      baseHeatKw: kw.default(0).describe("A further constant heat demand, such as hot water, in kW."),
      backupKw: kw.default(0).describe("A resistance heater for demand above `heatKw`, in kW."),
      storeKwh: kw.default(0).describe("The usable heat of its thermal store, in kWh."),
      storeLossPerDay: fraction
        .max(0.9)
        .default(0.05)
        .describe("The fraction of the stored heat that is lost in a day."),
      costPerKwh: money.default(0).describe("A cost for each kWh of electricity, beyond the tariff."),
    })
    .refine(({ gas, designHeatKw, baseHeatKw }) => (gas ? designHeatKw === undefined : designHeatKw || baseHeatKw), {
      message: "needs one source of heat demand",
      params: { remedy: "Give either `gas`, or `designHeatKw` and any `baseHeatKw`." },
    })
    .refine(({ designOutdoorC, balanceC }) => designOutdoorC < balanceC, {
      path: ["designOutdoorC"],
      message: "is not below `balanceC`",
    });
}

type HeatPumpSpec = z.output<ReturnType<typeof keysOf>> & {
  readonly outdoorC: number | Float64Array;
  readonly timeline?: Timeline;
  /** Its controller has failed, and its thermostat keeps the store full. */
  readonly isFailSafe?: boolean;
};

const reportedHeat = z.strictObject({
  heatKw: kw.optional().describe("The heat demand."),
  outdoorC: celsius.optional().describe("The temperature of the heat source."),
  storedKwh: kw.optional().describe("The heat in the store."),
});

const RATING_C = 7;
/** A compressor gains nothing from a temperature lift below this, in K. */
const LEAST_LIFT_K = 15;

/** A constant share of the Carnot COP, T / (T − T_source), which is inversely proportional to the lift. At least 1. */
function copAt({ cop, supplyC }: HeatPumpSpec, outdoorC: number): number {
  return Math.max(1, (cop * (supplyC - RATING_C)) / Math.max(LEAST_LIFT_K, supplyC - outdoorC));
}

/** Space heating in proportion to the degrees below `balanceC`. */
function heatingKwAt({ designHeatKw = 0, balanceC, designOutdoorC }: HeatPumpSpec, outdoorC: number): number {
  return (designHeatKw * Math.max(0, balanceC - outdoorC)) / (balanceC - designOutdoorC);
}

/** Each step's COP and heat demand in kW. */
function conditionsOf(spec: HeatPumpSpec, { timeline, data }: ResourceSite): Record<"cop" | "demandKw", Float64Array> {
  const { outdoorC, gas } = spec;
  const onSite = (values: Float64Array): Float64Array => replayed(values, spec.timeline ?? timeline, timeline);
  const sourceC = typeof outdoorC === "number" ? data.hours.map(() => outdoorC) : onSite(outdoorC);
  const heatingKw = gas
    ? onSite(gas).map((fuelKw) => spec.boilerEfficiency * Math.max(0, fuelKw))
    : sourceC.map((c) => heatingKwAt(spec, c));
  return { cop: sourceC.map((c) => copAt(spec, c)), demandKw: heatingKw.map((each) => each + spec.baseHeatKw) };
}

/**
 * store' = kept × store + (COP × P − demand) Δt, with COP × P ≤ `heatKw`. The backup heater takes the demand above
 * `heatKw`. Its state is the stored heat in kWh, which starts full, and then the heat that each step was short.
 */
function create(spec: HeatPumpSpec, site: ResourceSite): Resource {
  const { heatKw, storeKwh, costPerKwh, isFailSafe } = spec;
  const { timeline, data } = site;
  const [hours] = data.hours;
  const { cop, demandKw } = conditionsOf(spec, site);
  const keptOver = (duration: number): number => (1 - spec.storeLossPerDay) ** (duration / 24);
  const kept = keptOver(hours);
  const backupOf = (demand: number): number => clamp(demand - heatKw, 0, spec.backupKw);
  /** The electric power that brings the store nearest to `targetKwh` in step `t`. */
  const kwToReach = (state: Float64Array, t: number, targetKwh: number): number => {
    const backupKw = backupOf(demandKw[t]);
    return backupKw + clamp(demandKw[t] - backupKw + (targetKwh - kept * state[0]) / hours, 0, heatKw) / cop[t];
  };
  const lowKw = (state: Float64Array, t: number): number => 0 - kwToReach(state, t, storeKwh);
  /** What refilling the store would cost after the data's last step, for each kWh of heat. */
  const refillPrice = Math.max(0, mean(data.buyPrice)) / mean(cop);
  const forecast = (values: Float64Array, t: number, count: number, least: number): Float64Array => {
    const expected = forecastOf((s) => values[s], timeline, t, count, true);
    for (let k = 0; k < count; k++) expected[k] = Math.max(least, expected[k]);
    return expected;
  };

  function envelope(storedKwh: number, demand: Float64Array, cops: Float64Array, margin = 1): Envelope {
    const [maxKw, dueKwh, earliestKwh] = [0, 1, 2].map(() => scratchZeros(demand.length));
    const reserveKwh = isFailSafe ? storedKwh - storeKwh : storedKwh;
    for (let k = 0, used = 0; k < demand.length; k++) {
      const heat = (k > 0 ? margin : 1) * demand[k];
      const backupKw = backupOf(heat);
      used += (backupKw + (heat - backupKw) / cops[k]) * hours + ((1 - kept) * storedKwh) / cops[k];
      maxKw[k] = backupKw + heatKw / cops[k];
      dueKwh[k] = Math.max(0, used - reserveKwh / cops[0]);
      earliestKwh[k] = used + (storeKwh - storedKwh) / cops[0];
    }
    return { maxKw, dueKwh, earliestKwh };
  }

  /** Each run of steps that were short of heat. */
  function shortfalls(state: Float64Array): Shortfall[] {
    const runs: Shortfall[] = [];
    const isShort = (t: number): boolean => state[1 + t] > 1e-4;
    for (let from = 0, to = 1; from < data.steps; from = to++) {
      if (!isShort(from)) continue;
      while (isShort(to)) to++;
      runs.push({
        from: localStamp(timeline.localMinutes[from]),
        to: localStamp(timeline.localMinutes[to - 1] + timeline.stepMinutes),
        askedKwh: sum(demandKw.subarray(from, to)) * hours,
        unmetKwh: sum(state.subarray(1 + from, 1 + to)),
      });
    }
    return runs;
  }

  return {
    initialState: new Float64Array(1 + data.steps).fill(storeKwh, 0, 1),
    idleKw: 0,
    leastKw: -(spec.backupKw + heatKw / Math.min(minimum(cop), copAt(spec, spec.designOutdoorC))),
    mostKw: () => 0,
    rampKwPerHour: Infinity,
    deferrable: {
      canShed: false,
      usualKwh: storeKwh,
      size: { value: heatKw, unit: "kW of heat output" },
      summary() {
        const seasonalCop = sum(demandKw) / sum(demandKw.map((kw, t) => backupOf(kw) + (kw - backupOf(kw)) / cop[t]));
        return `The data asks for ${amount(sum(demandKw) * hours)} kWh of heat, at up to ${amount(maximum(demandKw))} kW. The COP lies between ${amount(minimum(cop), 2)} and ${amount(maximum(cop), 2)}, and following the demand gives a seasonal COP of ${amount(seasonalCop || 0, 2)}.`;
      },
      stepsAhead: () => (storeKwh > 0 ? Infinity : 1),
      expected(state, t, count) {
        const [heatKw, cops] = [forecast(demandKw, t, count, 0), forecast(cop, t, count, 1)];
        return (margin) => {
          const bounds = envelope(state[0], heatKw, cops, margin);
          // The data ends as it began, with a full store.
          if (t + count === data.steps) bounds.dueKwh[count - 1] = bounds.earliestKwh[count - 1];
          return bounds;
        };
      },
      past: (from, to) => envelope(storeKwh, demandKw.subarray(from, to), cop.subarray(from, to)),
    },
    live: {
      measure(state, t, measured: z.output<typeof reportedHeat> = {}) {
        const { storedKwh = state[0], outdoorC } = measured;
        state[0] = Math.min(storeKwh, storedKwh);
        if (outdoorC !== undefined) cop[t] = copAt(spec, outdoorC);
        if (outdoorC !== undefined && !spec.gas) demandKw[t] = heatingKwAt(spec, outdoorC) + spec.baseHeatKw;
        demandKw[t] = measured.heatKw ?? demandKw[t];
      },
    },
    lowKw,
    highKw: (state, t) => (isFailSafe ? lowKw(state, t) : 0 - kwToReach(state, t, 0)),
    uncontrolledKw: lowKw,
    step(state, kw, t) {
      const backupKw = backupOf(demandKw[t]);
      const storedKwh = kept * state[0] + ((-kw - backupKw) * cop[t] + backupKw - demandKw[t]) * hours;
      state[0] = clamp(storedKwh, 0, storeKwh);
      state[1 + t] = Math.max(0, -storedKwh);
      return t === data.steps - 1 ? refillPrice * (storeKwh - state[0]) : 0;
    },
    addTo(lp, window, state) {
      const { steps } = window;
      const [start, end] = [window.edges[0], window.edges[steps]];
      const edges = window.edges.map((edge) => edge - start);
      const over = (values: Float64Array, least: number): Float64Array =>
        meansOver(
          edges,
          window.knownUntil < end - 1 ? forecast(values, start, end - start, least) : values.subarray(start, end),
        );
      const [demand, cops] = [over(demandKw, 0), over(cop, 1)];
      const backupKw = demand.map(backupOf);
      const keeps = window.hours.map(keptOver);
      // The heat that no schedule can supply is left out, so that it is short in the same steps as in the simulator.
      const fullest = new Float64Array(steps);
      const change = scratch(steps, (k) => {
        const before = keeps[k] * (fullest[k - 1] ?? state[0]);
        const drawn = Math.min((demand[k] - backupKw[k]) * window.hours[k], before + heatKw * window.hours[k]);
        fullest[k] = clamp(before + heatKw * window.hours[k] - drawn, 0, storeKwh);
        return (k === 0 ? before : 0) - drawn;
      });
      const cost = perStep(window, costPerKwh);
      const compressor = lp.addVariables(steps, { upper: scratch(steps, (k) => heatKw / cops[k]), cost });
      const backup = lp.addVariables(steps, { lower: backupKw, upper: backupKw, cost });
      const stored = lp.addVariables(steps, { lower: isFailSafe ? fullest : 0, upper: storeKwh });
      lp.cost[stored.first + steps - 1] =
        end === data.steps ? -refillPrice : -Math.max(0, minimum(window.buyPrice)) / maximum(cops);
      const balance = [
        { block: stored, factor: 1 },
        { block: stored, factor: keeps.map((share) => -share), lag: 1 },
        { block: compressor, factor: scratch(steps, (k) => -cops[k] * window.hours[k]) },
      ];
      lp.addRows(steps, balance, { lower: change, upper: change });
      return { power: [compressor, backup].map((block) => ({ block, factor: -1 })), state: stored };
    },
    shortfalls,
  };
}

export const heatPump = {
  key: "heatPumps" as const,
  list: (series: z.ZodType<Float64Array>) =>
    listOf(keysOf(series), "Heat pumps, whose power is not yet in the load.", 20),
  stem: "heat",
  costTitle: "Heat pumps",
  live: { key: "heat", schema: reportedHeat },
  files: { outdoorC: "temperature", gas: "power" },
  untrainedKeys: ["outdoorC", "gas", "timeline"],
  notAssessed: "a colder winter than the data's, and heat pumps' defrosting, starting current and reactive power",
  shortfall: { total: "unmetHeatKwh", unit: "period", what: "heat" },
  complete(own: HeatPumpSpec, { heatPumps, ambientC }: { heatPumps: HeatPumpSpec[]; ambientC: unknown }) {
    if (own.outdoorC !== undefined || typeof ambientC !== "number") return { outdoorC: own.outdoorC ?? ambientC };
    throw new StudyError(
      ["heatPumps", heatPumps.indexOf(own)],
      "The heat pump needs the outdoor temperature, and `ambientC` is only a constant for the transformer.",
      "Give its `outdoorC`, such as `{ file: weather.csv }`, or a constant for a ground source.",
    );
  },
  failSafe: (spec) => ({ ...spec, isFailSafe: true }),
  scaled: (spec, factor) => ({
    ...spec,
    gas: spec.gas?.map((fuelKw) => factor * fuelKw),
    ...Object.fromEntries(
      (["heatKw", "designHeatKw", "baseHeatKw", "backupKw", "storeKwh"] as const).map((key) => [
        key,
        factor * (spec[key] ?? 0),
      ]),
    ),
  }),
  describe: ({ heatKw, cop, supplyC, storeKwh, backupKw }) =>
    `Heat pump of ${figure(heatKw)} kW heat, COP ${figure(cop)} at 7 °C and ${amount(supplyC)} °C flow${storeKwh ? `, store of ${figure(storeKwh)} kWh` : ""}${backupKw ? `, backup heater of ${figure(backupKw)} kW` : ""}`,
  create,
} satisfies ResourceKind<HeatPumpSpec>;
