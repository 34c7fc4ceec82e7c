import { argMax } from "../../numerics/vectors.js";
import { DAMPED_SIGMA, type Mode } from "../modes/mode.js";
import type { ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { type Caution, Emergency } from "./emergency.js";
import { aliasOf, type MeasuredMode } from "./measured-mode.js";
import { mergedModes, NO_ALLOWANCE } from "./orders.js";
import { Sensitivity, type StateErrors, type Uncertainty } from "./sensitivity.js";

/** The model's mode that the measurement shows, and the error in the parameters that would explain its growth. */
export interface Correction {
  readonly mode: Mode;
  /** On the scale of `parameterSpread`; 0 when the model already grows as fast. */
  readonly spread: number;
  /** The model's other modes, from which this one has to be told after an order. */
  readonly others: readonly Mode[];
}

/** The margin for state estimation is this many standard errors of σ. */
export const STANDARD_ERRORS = 3;
/** A measured frequency is that of a mode within this many Hz, and within this fraction of it. */
const MATCH_HZ = 2.5;
const MATCH_SHARE = 0.2;
/** The measured mode is sought among the model's down to this σ, in 1/s. */
const MATCH_FLOOR = -15;
/** The sensitivities after an order are not those before it, so a correction is enlarged by this factor. */
const CORRECTION_FACTOR = 1.15;
const LARGE_DEVICES = 20;
/** In a large grid, the event's area is that of this many devices, those that take most part in each of its modes. */
const AREA_DEVICES = 9;

/** Whether frames `stepS` apart would show a mode at the measured frequency. */
export const matches = ({ fDqHz }: Mode, measured: MeasuredMode, stepS: number): boolean =>
  Math.abs(aliasOf(fDqHz, stepS) - measured.fDqHz) < Math.min(MATCH_HZ, MATCH_SHARE * fDqHz);

/** How far the real σ of a mode may lie above the model's, around one estimated state. */
export class Margins {
  /** The solver's modes at the state. */
  readonly listed: readonly Mode[];
  private readonly sensitivity: Sensitivity;

  constructor(
    private readonly solver: ModeSolver,
    private readonly point: OperatingPoint,
    errors: StateErrors,
    hasMeasuredMode = false,
  ) {
    this.listed = solver.modes(point).modes;
    const withParameters = hasMeasuredMode || solver.system.shedding.parameterSpread > 0;
    this.sensitivity = new Sensitivity(solver, point, errors, withParameters);
  }

  private uncertainty(point: OperatingPoint, mode: Mode, units = point.units): Uncertainty {
    return this.sensitivity.of(this.solver.shape(point, mode, units), point, this.solver.sizes(point, units));
  }

  /** An upper bound on the standard error of a mode's σ from state estimation. */
  standardError(mode: Mode): number {
    const { solver, point } = this;
    return this.sensitivity.of(solver.shape(point, mode), point, solver.sizes(point), false).standardError;
  }

  /** Nothing when the model has no mode at the measured frequency. */
  correction(measured: MeasuredMode, stepS: number): Correction | undefined {
    const { listed } = this;
    const isNear = (mode: Mode): boolean => matches(mode, measured, stepS);
    const modes = listed.some(isNear)
      ? listed
      : mergedModes(listed, this.solver.fastModes(this.point, MATCH_FLOOR) ?? []);
    const mode = modes.find(isNear);
    if (!mode) return undefined;
    const { perSpread, standardError } = this.uncertainty(this.point, mode);
    const [excess, error] = [measured.sigma - mode.sigma, Math.hypot(measured.sigmaError, standardError)];
    const spread =
      excess > STANDARD_ERRORS * error ? (excess + 2 * measured.sigmaError) / Math.max(perSpread, 1e-6) : 0;
    return { mode, spread, others: modes.filter((it) => it !== mode) };
  }

  /**
   * The emergency of this state and of `alternatives`, with every margin but the study's least, which is in the target.
   * `extra` is added for the corrected mode, in 1/s.
   */
  emergency(alternatives: readonly OperatingPoint[], maxLossMw: number, correction?: Correction, extra = 0): Emergency {
    const { solver, listed } = this;
    const { parameterSpread, margin } = solver.system.shedding;
    const rivals = correction ? [correction.mode, ...correction.others] : [];
    // A large grid has modes far from the event, which it has not changed. They need no more damping than they had.
    const isLarge = solver.devices.length > LARGE_DEVICES;
    let area: ReadonlySet<number> | undefined;
    const isRemote = (devices: readonly number[]): boolean => {
      area ??= new Set(
        mergedModes(listed, rivals.slice(0, 1)).flatMap((it) =>
          this.uncertainty(this.point, it).devices.slice(0, AREA_DEVICES),
        ),
      );
      return !area.has(devices[0]);
    };
    const marginOf: Caution["marginOf"] = (point, mode, units) => {
      const { perSpread, dominance, standardError, devices } = this.uncertainty(point, mode, units);
      if (isLarge && mode.sigma < DAMPED_SIGMA && isRemote(devices)) return NO_ALLOWANCE;
      const isMeasured = correction && argMax(rivals.map(({ fDqHz }) => -Math.abs(fDqHz - mode.fDqHz))) === 0;
      const spread = Math.max(parameterSpread, isMeasured ? CORRECTION_FACTOR * correction.spread : 0);
      const ofState = Math.max(0, STANDARD_ERRORS * standardError - margin);
      return {
        margin: spread * perSpread + ofState + (isMeasured ? extra : 0),
        ofParameters: parameterSpread * perSpread,
        dominance,
        ofMeasurement: isMeasured ? correction.spread * perSpread + extra : 0,
      };
    };
    return new Emergency(solver, this.point, maxLossMw, {
      marginOf,
      listed,
      followed: rivals.slice(0, 1),
      alternatives: alternatives.map((point) => new Emergency(solver, point, maxLossMw, { marginOf })),
    });
  }
}
