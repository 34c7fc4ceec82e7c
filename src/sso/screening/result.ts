import type { BusId } from "../../network/model.js";
import type { Mode } from "../modes/mode.js";
import type { Scenario } from "../system.js";

/** One wind, at every farm, with one compensation. Without farms the wind is 0. */
export interface Setting {
  readonly windMs: number;
  readonly compensation: Scenario["compensation"];
}

export interface ScreenedOutage {
  readonly linesOut: readonly string[];
  /** For each setting, the least damped mode of the band. Null where it has none, or no answer. */
  readonly modes: readonly (Mode | null)[];
  /** The settings, by their place in the list, without an answer: no redispatch solves, or the modes could not be confirmed. */
  readonly unsolved: readonly number[];
  /** The further cases, with other units online, winds and powers, that were tried because no setting grows. */
  readonly sweep: {
    readonly cases: number;
    readonly unsolved: number;
    readonly unstable: number;
    /** Cases that were left out, since too few units were online to hold a plant's `vm`. */
    readonly skipped?: number;
  };
  /** The growing cases, those of the sweep included. */
  readonly unstableSettings: number;
  /** `scenario` is the whole case, as `sso modes` takes it, and `windMs` its mean wind. */
  readonly worst: (Mode & Setting & { readonly scenario: Scenario }) | null;
  /** Each farm's and then each plant's short-circuit ratio, at the lowest of the compensations. Null without units. */
  readonly scr: readonly (number | null)[];
  /**
   * Where some cases have no power flow, and were solved with less power: those of the settings, their count in all,
   * the fraction of the load that was kept, and the highest curtailed output of the farms and plants together.
   */
  readonly redispatch?: {
    readonly settings: readonly number[];
    readonly cases: number;
    readonly load: number;
    readonly limitMw: number | null;
  };
  /** Set where the worst case grows with a plant beyond its rating in reactive power, which no real one could supply. */
  readonly overloaded?: { readonly name: string; readonly reactivePu: number };
  /** Set on a growing outage that holds no smaller set which was found to grow. */
  readonly isMinimal?: true;
}

/** How many sets of `depth` outages were solved, and whether those are all that leave the grid whole. */
export interface ScreenedDepth {
  readonly depth: number;
  readonly sets: number;
  readonly isExhaustive: boolean;
  readonly unstable: number;
}

/** A farm, plant or modelled machine. */
export interface ScreenedSite {
  readonly name: string;
  readonly bus: BusId;
  /** The fewest further outages found that leave it radial to a series capacitor, at any depth. */
  readonly radial: { readonly capacitor: string; readonly linesOut: readonly string[] } | null;
}

export interface Screening {
  /** The lines that are out in every case, beside those of its own outage. */
  readonly alreadyOut: readonly string[];
  /** The turbines online in every setting. */
  readonly turbines: readonly number[];
  /** The plants' units online in every setting. */
  readonly units: readonly number[];
  readonly settings: readonly Setting[];
  readonly depths: readonly ScreenedDepth[];
  readonly sites: readonly ScreenedSite[];
  /** Worst first, after any without an answer throughout. The case with no further line out is among them. */
  readonly outages: readonly ScreenedOutage[];
  /** The single outages that split the grid, and the pairs if every pair was tried. */
  readonly splitting: readonly (readonly string[])[];
  /** The single outages that split the grid, solved on the part that remains. They are not counted in `cases`. */
  readonly separated: readonly (ScreenedOutage & { readonly lostBuses: readonly BusId[] })[];
  readonly cases: number;
  /** The growing cases, those of `separated` included. */
  readonly unstableCases: number;
  /** Growing modes outside the band in the worst case and the one with no further line out. */
  readonly otherUnstable: readonly (Mode & Setting & { readonly linesOut: readonly string[] })[];
  readonly notAssessed: readonly string[];
}

export const unsolvedCases = ({ unsolved, sweep }: ScreenedOutage): number => unsolved.length + sweep.unsolved;

export const casesOf = ({ modes, sweep }: ScreenedOutage): number => modes.length + sweep.cases;

export function lowestScr({ scr }: ScreenedOutage): number | null {
  const ratios = scr.filter((it) => it !== null);
  return ratios.length > 0 ? Math.min(...ratios) : null;
}
