import { ageingRate, hotSpotAtRate, steadyHotSpotC } from "../../equipment/thermal.js";
import { bisect } from "../../numerics/bisect.js";
import { clamp } from "../../numerics/vectors.js";
import type { ThermalLimits } from "../rating.js";
import type { Simulator } from "../simulator.js";

/** The share of the allowed ageing that is planned for. The rest is for heat that nothing can avoid. */
const AGEING_SHARE = 0.92;
const MEMORY_HOURS = 21 * 24;
const MAX_MARGIN_K = 25;
/** The unused ageing allowance is spent no faster than over this time, which covers the cooling of the oil. */
const RUN_OUT_HOURS = 12;

/**
 * Turns thermal limits into loadings. `mostLoading` is what the present step can bear. `easyLoading` aims at a lower
 * temperature, which leaves room for a peak that cannot be flexed away and spreads the allowed ageing over the data.
 */
export class HeatGovernor {
  mostLoading = 0;
  easyLoading = 0;
  /** The loading that could be held for good at the temperature aimed at. */
  steadyLoading = 0;
  private aimC: number;
  private agedHours = 0;
  /** Recent ageing as a share of what it would be if the unit always stood at the aim. */
  private duty = 0.3;
  private steadyFor = { aimC: 0, ambientC: Number.NaN };

  constructor(
    private readonly simulator: Simulator,
    private readonly limits: ThermalLimits,
  ) {
    this.aimC = limits.hotSpotC;
  }

  /** Sets the temperature to aim at, given the highest loading that the stressed day would leave after all flexing. */
  aim(unavoidableLoading: number): void {
    const { site, rating, t } = this.simulator;
    const { hotSpotC, ageingYearsPerYear } = this.limits;
    const { data } = site;
    const overC = steadyHotSpotC(rating.design, unavoidableLoading, data.ambientC[t]) - hotSpotC;
    const allowedHours = AGEING_SHARE * ageingYearsPerYear * data.steps * data.hours[t];
    const rate = Math.max(
      (allowedHours - this.agedHours) / ((data.steps - t) * data.hours[t]),
      0.02 * ageingYearsPerYear,
    );
    this.aimC = Math.min(
      hotSpotC - 0.5 - clamp(overC, 0, MAX_MARGIN_K),
      hotSpotAtRate(rating.design.insulation, Math.min(rate / this.duty, 1e6)),
    );
  }

  /** Looks at the step that is about to be decided. */
  observe(): void {
    const { site, rating, heat, t } = this.simulator;
    const { topOilC, ageingYearsPerYear } = this.limits;
    const hours = site.data.hours[t];
    const ambientC = site.data.ambientC[t];
    this.agedHours += heat.ageingRate * hours;
    const unusedHours = ageingYearsPerYear * site.data.steps * hours - this.agedHours;
    const maxRate = clamp(unusedHours / RUN_OUT_HOURS, 1e-3 * Math.min(1, ageingYearsPerYear), 1e6);
    const aimC = Math.min(this.aimC, hotSpotAtRate(rating.design.insulation, maxRate));
    this.duty +=
      (hours / Math.min(MEMORY_HOURS, 24 + t * hours)) *
      (Math.min(4, heat.ageingRate / ageingRate(rating.design.insulation, aimC)) - this.duty);
    if (Math.abs(aimC - this.steadyFor.aimC) > 0.1 || !(Math.abs(ambientC - this.steadyFor.ambientC) < 0.5))
      this.findSteadyLoading(aimC, ambientC);
    this.mostLoading = rating.peakLoading;
    this.easyLoading = rating.peakLoading;
    // The aim is never above the hot-spot limit.
    if (!heat.staysWithin(rating.peakLoading, ambientC, aimC, topOilC)) this.findLoadings(aimC, ambientC);
  }

  private findSteadyLoading(aimC: number, ambientC: number): void {
    const { peakLoading, design } = this.simulator.rating;
    this.steadyFor = { aimC, ambientC };
    this.steadyLoading = bisect(0, peakLoading, 10, (k) => steadyHotSpotC(design, k, ambientC) <= aimC);
  }

  private findLoadings(aimC: number, ambientC: number): void {
    const { rating, heat } = this.simulator;
    const { hotSpotC, topOilC } = this.limits;
    const bearable = (least: number, most: number, halvings: number, limitC: number): number =>
      bisect(least, most, halvings, (k) => heat.staysWithin(k, ambientC, limitC, topOilC));
    this.mostLoading = bearable(0, rating.peakLoading, 14, hotSpotC);
    this.easyLoading = bearable(Math.min(0.9 * this.steadyLoading, this.mostLoading), this.mostLoading, 7, aimC);
  }
}
