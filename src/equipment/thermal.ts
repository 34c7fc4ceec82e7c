/**
 * Hot spot and ageing of a transformer, after IEC 60076-7.
 *
 * With K the loading and R the ratio of load loss to no-load loss, three temperatures each relax towards a target:
 *
 *   top oil   ambient + oilRise ((1 + R K²) / (1 + R))^x     in k11 τ_oil
 *   h1        k21 gradient K^y                                in k22 τ_winding
 *   h2        (k21 − 1) gradient K^y                          in τ_oil / k22
 *
 * and the hot spot is top oil + h1 − h2.
 */
export interface ThermalConstants {
  readonly oilExponent: number;
  readonly windingExponent: number;
  readonly k11: number;
  readonly k21: number;
  readonly k22: number;
  readonly oilMinutes: number;
  readonly windingMinutes: number;
  /** Top oil over ambient at rated load. */
  readonly oilRiseK: number;
  /** Hot spot over top oil at rated load. */
  readonly gradientK: number;
}

export const COOLINGS = ["distribution", "ONAN", "ONAF", "OF", "OD"] as const;
export type Cooling = (typeof COOLINGS)[number];

/** The largest unit that the standard counts as a distribution transformer. */
export const DISTRIBUTION_MAX_KVA = 2500;

const ONAN = { oilExponent: 0.8, windingExponent: 1.3, k11: 0.5, k21: 2, k22: 2, oilRiseK: 52, gradientK: 26 };
const FORCED = { oilExponent: 1, k11: 1, k22: 1, oilMinutes: 90, windingMinutes: 7 };

/** The standard's recommended constants, with its example rises: 98 °C at rated load and 20 °C. */
export const THERMAL_CONSTANTS: Readonly<Record<Cooling, ThermalConstants>> = {
  distribution: {
    oilExponent: 0.8,
    windingExponent: 1.6,
    k11: 1,
    k21: 1,
    k22: 2,
    oilMinutes: 180,
    windingMinutes: 4,
    oilRiseK: 55,
    gradientK: 23,
  },
  ONAN: { ...ONAN, oilMinutes: 210, windingMinutes: 10 },
  ONAF: { ...ONAN, oilMinutes: 150, windingMinutes: 7 },
  OF: { ...FORCED, windingExponent: 1.3, k21: 1.3, oilRiseK: 56, gradientK: 22 },
  OD: { ...FORCED, windingExponent: 2, k21: 1, oilRiseK: 49, gradientK: 29 },
};

export const DRY_CLASSES = ["B", "F", "H"] as const;
export type DryClass = (typeof DRY_CLASSES)[number];

/** Each thermal class's temperature, and the mean rise of the winding that goes with it at rated load. */
const DRY: Readonly<Record<DryClass, { classC: number; riseK: number }>> = {
  B: { classC: 130, riseK: 80 },
  F: { classC: 155, riseK: 100 },
  H: { classC: 180, riseK: 125 },
};

/** A dry unit after IEC 60076-12 is the same model without oil: its hot spot is 1.25 × the mean rise × K^1.6 over ambient. */
export function dryConstants(insulation: DryClass, windingMinutes = 30): ThermalConstants {
  const lags = { k11: 1, k21: 1, k22: 1, oilMinutes: windingMinutes, windingMinutes };
  return { ...lags, oilExponent: 1, windingExponent: 1.6, oilRiseK: 0, gradientK: 1.25 * DRY[insulation].riseK };
}

/** An oil-immersed unit's paper, or a dry unit's class. */
export type Insulation = "ordinary" | "upgraded" | DryClass;

/** The temperature of a dry unit's class; undefined for paper in oil. */
export function classLimitC(insulation: Insulation): number | undefined {
  return insulation === "ordinary" || insulation === "upgraded" ? undefined : DRY[insulation].classC;
}

export interface ThermalDesign extends ThermalConstants {
  /** Load loss over no-load loss. */
  readonly lossRatio: number;
  readonly insulation: Insulation;
  /** What a kiosk or room adds to the ambient. */
  readonly enclosureRiseK?: number;
}

/** The hot spot at which life is used at the normal rate, for insulation whose rate doubles every 6 K. */
function normalC(insulation: Exclude<Insulation, "upgraded">): number {
  return insulation === "ordinary" ? 98 : DRY[insulation].classC - 10;
}

/** How fast the insulation ages at a hot spot, relative to its normal rate. */
export function ageingRate(insulation: Insulation, hotSpotC: number): number {
  if (insulation === "upgraded") return Math.exp(15000 / 383 - 15000 / (hotSpotC + 273));
  return Math.exp(((hotSpotC - normalC(insulation)) / 6) * Math.LN2);
}

/** The hot spot at which the insulation ages at `rate`. */
export function hotSpotAtRate(insulation: Insulation, rate: number): number {
  if (insulation === "upgraded") return 15000 / (15000 / 383 - Math.log(rate)) - 273;
  return normalC(insulation) + 6 * Math.log2(rate);
}

/** `base ** exponent` for a positive exponent, in half the time. */
function power(base: number, exponent: number): number {
  return Math.exp(exponent * Math.log(base));
}

/** Top oil over the ambient outside any enclosure, after a long time at `loading`. */
export function steadyOilRiseK(design: ThermalDesign, loading: number): number {
  const { oilRiseK, lossRatio, oilExponent, enclosureRiseK = 0 } = design;
  return enclosureRiseK + oilRiseK * power((1 + lossRatio * loading * loading) / (1 + lossRatio), oilExponent);
}

/** Hot spot over top oil after a long time at `loading`. */
export function steadyGradientK(design: ThermalDesign, loading: number): number {
  return design.gradientK * power(loading, design.windingExponent);
}

export function steadyHotSpotC(design: ThermalDesign, loading: number, ambientC: number): number {
  return ambientC + steadyOilRiseK(design, loading) + steadyGradientK(design, loading);
}

/** The share of the way to its target that each temperature goes in one step. */
export interface Relaxation {
  readonly oil: number;
  readonly h1: number;
  readonly h2: number;
}

/**
 * `exact` solves the equations over the step and is stable for any length. `difference` is the standard's own
 * scheme, which its worked example uses; it diverges on steps longer than half the winding's time constant.
 */
export function relaxation(
  design: ThermalConstants,
  minutes: number,
  scheme: "exact" | "difference" = "exact",
): Relaxation {
  const share = (tau: number): number => (scheme === "exact" ? -Math.expm1(-minutes / tau) : minutes / tau);
  const { k11, k22, oilMinutes, windingMinutes } = design;
  return { oil: share(k11 * oilMinutes), h1: share(k22 * windingMinutes), h2: share(oilMinutes / k22) };
}

/** The temperatures of one unit as they change. */
export class ThermalState {
  topOilC = Number.NaN;
  h1 = 0;
  h2 = 0;
  private loading = Number.NaN;
  private oilRiseK = 0;
  private oilTargetC = 0;
  private gradientTargetK = 0;

  constructor(readonly design: ThermalDesign) {}

  get hotSpotC(): number {
    return this.topOilC + this.h1 - this.h2;
  }

  /** Sets the load that the next steps carry. A unit with no history starts as if it had carried it for long. */
  carry(loading: number, ambientC: number): void {
    if (loading !== this.loading) {
      this.loading = loading;
      this.oilRiseK = steadyOilRiseK(this.design, loading);
      this.gradientTargetK = steadyGradientK(this.design, loading);
    }
    this.oilTargetC = ambientC + this.oilRiseK;
    if (Number.isNaN(this.topOilC)) {
      this.topOilC = 0;
      this.advance({ oil: 1, h1: 1, h2: 1 });
    }
  }

  advance(step: Relaxation): void {
    const { k21 } = this.design;
    this.topOilC += step.oil * (this.oilTargetC - this.topOilC);
    this.h1 += step.h1 * (k21 * this.gradientTargetK - this.h1);
    this.h2 += step.h2 * ((k21 - 1) * this.gradientTargetK - this.h2);
  }
}

/** The standard's temperature limits for an emergency that lasts weeks or months. A dry unit's limit stays its class. */
export function longTimeEmergencyLimits(insulation: Insulation): { hotSpotC: number; topOilC: number } {
  const classC = classLimitC(insulation);
  return classC === undefined ? { hotSpotC: 140, topOilC: 115 } : { hotSpotC: classC, topOilC: Infinity };
}
