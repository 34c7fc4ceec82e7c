import type { BusId } from "../../network/model.js";
import type { StateOptions } from "../../network/study.js";
import type { StudyLimits } from "./constraints.js";

export interface CapacityOptions extends StateOptions, StudyLimits {
  /** By default every bus. */
  readonly buses?: readonly BusId[];
  /** With `n1`: solves every outage with every connection, also where they would be screened. */
  readonly allOutages?: boolean;
  /** Outages are screened above this product of connections, branches and buses. By default, about a minute's work. */
  readonly screenAbove?: number;
  /** Of the connection, which then absorbs reactive power whether it is load or generation. By default 1. */
  readonly powerFactor?: number;
  /** The connection's power in each step over its size, for the flexible capacity. By default it is constant. */
  readonly loadProfile?: Float64Array;
  readonly generationProfile?: Float64Array;
  /** A step's time, for `CapacityLimit.at`. */
  readonly timeOf?: (step: number) => string;
  /** An option's name as the user writes it. */
  readonly spell?: (key: string) => string;
}
