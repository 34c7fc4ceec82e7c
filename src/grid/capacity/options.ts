import type { BusId } from "../../network/model.js";
import type { StateOptions } from "../../network/study.js";
import type { StudyLimits } from "./constraints.js";

export interface CapacityOptions extends StateOptions, StudyLimits {
  /** By default every bus. */
  readonly buses?: readonly BusId[];
  /** With `n1`: skips the outages that LODF estimates rule out. A capacity can then be too high. */
  readonly screenOutages?: boolean;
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
