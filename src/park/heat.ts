import { ageingRate, type Relaxation, relaxation, type ThermalDesign, ThermalState } from "../equipment/thermal.js";

/** Temperatures are sampled at least this often, so that a long step does not hide its hottest moment. */
const SAMPLE_MINUTES = 5;

/** The number of evenly spaced samples of a step, the last of which lies at its end. */
export function samplesIn(stepMinutes: number): number {
  return Math.ceil(stepMinutes / SAMPLE_MINUTES);
}

/** A transformer's thermal state over the steps of a study. */
export class Heat {
  /** The last step's highest temperatures and its mean rate of ageing. */
  hotSpotC = 0;
  topOilC = 0;
  ageingRate = 0;
  private readonly state: ThermalState;
  private readonly trial: ThermalState;
  private readonly samples: number;
  private readonly relaxation: Relaxation;

  constructor(design: ThermalDesign, stepMinutes: number) {
    this.state = new ThermalState(design);
    this.trial = new ThermalState(design);
    this.samples = samplesIn(stepMinutes);
    this.relaxation = relaxation(design, stepMinutes / this.samples);
  }

  step(loading: number, ambientC: number): void {
    const { state, samples } = this;
    state.carry(loading, ambientC);
    let hottest = -Infinity;
    let aged = 0;
    for (let i = 0; i < samples; i++) {
      state.advance(this.relaxation);
      hottest = Math.max(hottest, state.hotSpotC);
      aged += ageingRate(state.design.insulation, state.hotSpotC);
    }
    this.hotSpotC = hottest;
    this.topOilC = state.topOilC;
    this.ageingRate = aged / samples;
  }

  /** Whether the next step, at `loading`, would stay within both temperatures. */
  staysWithin(loading: number, ambientC: number, hotSpotC: number, topOilC: number): boolean {
    const { trial, state } = this;
    trial.topOilC = state.topOilC;
    trial.h1 = state.h1;
    trial.h2 = state.h2;
    trial.carry(loading, ambientC);
    for (let i = 0; i < this.samples; i++) {
      trial.advance(this.relaxation);
      if (trial.hotSpotC > hotSpotC) return false;
    }
    return trial.topOilC <= topOilC;
  }
}
