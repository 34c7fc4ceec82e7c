import type { z } from "zod";
import type { Timeline } from "../../core/timeline.js";
import type { Finance } from "../../equipment/finance.js";
import type { Storage } from "../../equipment/storage.js";
import type { Block, LinearProgram, Term } from "../../numerics/linear-program.js";
import type { Window } from "../window.js";

/** Unit commitment: variables from 0 to 1 that must end up integer. */
export interface Commitment {
  readonly on: Block;
  /** A schedule that is on at least where `wanted`, and keeps the minimum up and down times. */
  repair(wanted: readonly boolean[]): Uint8Array;
}

/** The limits of a resource whose power is either zero or at least `minKw`. */
export interface Switching {
  readonly minKw: number;
  readonly minUpHours: number;
  readonly minDownHours: number;
  /** Its lowest power in the next step if it runs. */
  minRunningKw(state: Float64Array): number;
}

/** A resource's block of the linear program. */
export interface ResourceBlock {
  readonly power: readonly Term[];
  /** `state[0]` at the end of each step. */
  readonly state?: Block;
  readonly exclusive?: Readonly<Record<"either" | "or", readonly Block[]>>;
  readonly commitment?: Commitment;
  /** The demand that it leaves unserved, in kW, at a penalty. */
  readonly unserved?: Block;
  /** Declares that only `peak` matters, so that it may move its power in a solution while `grid` stays below that. */
  allowMoves?(grid: Block, peak: number): void;
  /** Tells the resource how a solution shares step `k`'s power among its parts, before that step is taken. */
  guide?(values: Float64Array, k: number): void;
}

/** The bounds on what a deferrable load draws over some of the site's steps. */
export interface Envelope {
  readonly maxKw: Float64Array;
  /** The least and the most energy that it can have drawn by the end of each step. */
  readonly dueKwh: Float64Array;
  readonly earliestKwh: Float64Array;
}

/** A load outside the site's series that can wait but must be served. Its `highKw` is what can wait no longer. */
export interface Deferrable {
  /** Whether it may draw less than that to hold a limit, which leaves demand unserved. */
  readonly canShed: boolean;
  /** The usual size of `state[0]`. */
  readonly usualKwh: number;
  /** Its size as a planner counts it, such as 30 chargers. */
  readonly size: { readonly value: number; readonly unit: string };
  /** What the firm check counts on it to do when its control fails, as an instruction. */
  readonly fallback?: string;
  /** Its demand in a few sentences, for the report. */
  summary(): string;
  /** What a verdict leaves out because of its data. */
  omissions?(): string[];
  /** For how many steps from `t` on the present power matters. */
  stepsAhead(state: Float64Array, t: number): number;
  /**
   * Its envelopes from step `t` on, from what is known by then. With a `margin`, a cautious one: demand that is not yet
   * known is that many times the highest of similar days. They must not be changed.
   */
  expected(state: Float64Array, t: number, steps: number): (margin?: number) => Envelope;
  /** Its envelope over steps that have passed. */
  past(from: number, to: number): Envelope;
}

/** A resource whose demand is measured in live control. */
export interface LiveResource<Measured = never> {
  /** The times that a measurement holds, to be checked before it is taken. */
  timesIn?(measured: Measured): string[];
  /** Called before each step `t` is decided, with what was measured of it, if anything. */
  measure(state: Float64Array, t: number, measured: Measured | undefined, localMinute: (time: string) => number): void;
  /** Its parts' shares of `kw`, by name and positive, before step `t` is taken. */
  setpointsKw?(state: Float64Array, t: number, kw: number): Record<string, number>;
}

/** A charging session or a period whose demand was not served in full. Times are local. */
export interface Shortfall {
  /** The session's line in its file. */
  readonly line?: number;
  readonly from: string;
  readonly to: string;
  readonly askedKwh: number;
  readonly unmetKwh: number;
}

/** What the rule-based controller knows in one step. */
export interface PriceSignal {
  readonly t: number;
  readonly state: Float64Array;
  readonly buy: number;
  /** The buying price some hours from now. */
  buyIn(hours: number): number;
  /** The value of a kWh of surplus, which is negative when spilling it costs. */
  readonly surplus: number;
  /** Today's buying prices while the resource is available, ascending, and this step's rank among them. */
  readonly sorted: Float64Array;
  readonly rank: number;
  /** The import that remains after the resources before this one. */
  readonly residualKw: number;
  /** Whether the site had a surplus in the last day. */
  readonly hasSurplus: boolean;
}

/** The energy balance of an energy-limited resource, whose `state[0]` is in kWh. */
export interface Reservoir {
  /** Whether it must return to zero at each midnight. */
  readonly daily: boolean;
  minKwh(hoursLeftInDay: number): number;
  maxKwh(hoursLeftInDay: number): number;
  kwhAfter(kwh: number, kw: number, hours: number): number;
  kwToReach(kwh: number, targetKwh: number, hours: number): number;
}

/** The degradation of a priced resource under a schedule. */
export interface BatteryWear {
  readonly name: string;
  /** Equivalent full cycles. */
  readonly cyclesPerYear: number;
  readonly lifeYears: number;
  /** The years of the study, counted from 1, in which it is replaced. */
  readonly replacedInYears: readonly number[];
  /** Its price, annualised over its life. */
  readonly annualisedCost: number;
}

/**
 * A flexible resource on a site. Its power is positive when it lowers import, and `t` counts the site's steps. The
 * caller keeps its state: controllers read `state[0]`, its energy or last output, and the rest is its own.
 */
export interface Resource {
  readonly initialState: ArrayLike<number>;
  /** Its usual power without control. */
  readonly idleKw: number;
  /** Its widest range, in any state and at any time. */
  readonly leastKw: number;
  mostKw(loadKw: number): number;
  readonly rampKwPerHour: number;
  /** Absent for a resource that can sustain its power. */
  readonly reservoir?: Reservoir;
  readonly deferrable?: Deferrable;
  /** Present for a stationary battery, with the cost of a kWh in either direction, wear included. */
  readonly storage?: Storage & { readonly costPerKwh: number };
  readonly live?: LiveResource;
  readonly switching?: Switching;
  /** Its yearly energy allowance, of which `state[0]` remains. */
  readonly yearlyKwh?: number;
  /** The share of each step in which it can act, if that is known in advance. */
  readonly availability?: Float64Array;
  /** Whether a plan to use it in full means a share of the actual load. */
  readonly tracksLoad?: boolean;
  /** Its range in step `t`, from what is known by then. */
  lowKw(state: Float64Array, t: number): number;
  highKw(state: Float64Array, t: number): number;
  /** Its power under `static`, if that is not `idleKw`. */
  uncontrolledKw?(state: Float64Array, t: number): number;
  /** Advances `state` through step `t`, and returns any cost beyond `costPerKwh`. */
  step(state: Float64Array, kw: number, t: number): number;
  /** Adds its variables and constraints over `window`, using no event after `window.knownUntil`. */
  addTo(lp: LinearProgram, window: Window, state: Float64Array): ResourceBlock;
  /** The power that the rule-based controller asks of it. A deferrable load is scheduled instead. */
  followPrice?(signal: PriceSignal): number;
  /** The demand that it left unserved, from its final state. */
  shortfalls?(state: Float64Array): Shortfall[];
  /** Present when it has a purchase price. */
  wear?(scheduleKw: Float64Array, finance: Finance): BatteryWear;
}

/** What a resource may know of its site. */
export interface ResourceSite {
  readonly timeline: Timeline;
  readonly data: Window;
  readonly years: number;
  readonly priceScale: number;
  readonly demandScale: number;
}

/** A kind of resource. `Spec` is one entry of its list in a study, with its name and what `complete` adds. */
export interface ResourceKind<Spec = object> {
  /** The study key of its list, whose schema may use `series` for a power series from a file. */
  readonly key: string;
  list(series: z.ZodType<Float64Array>): z.ZodType<readonly { name?: string; costPerKwh: number }[]>;
  /** The stem of default names, and the title of its cost in reports. */
  readonly stem: string;
  readonly costTitle: string;
  /** What the file holds that each key may name. The key then gets its contents, and `timeline` the load's. */
  readonly files?: Readonly<Record<string, "power" | "temperature" | "sessions">>;
  /** The result's key for its `shortfalls`, the name of one of them, and what they lack. */
  readonly shortfall?: { readonly total: "unmetKwh" | "unmetHeatKwh"; readonly unit: string; readonly what: string };
  /** The key of a live measurement that sets `state[0]`. */
  readonly measuredAs?: string;
  /** The key of a live measurement whose entries, by name, go to `Resource.live`, and the schema of one entry. */
  readonly live?: { readonly key: string; readonly schema: z.ZodType };
  /** Keys that may change without retraining a policy. */
  readonly untrainedKeys?: readonly string[];
  /** What its model leaves out. */
  readonly notAssessed?: string;
  readonly generates?: boolean;
  /** Values that follow from other keys of the study. */
  complete?(keys: object, study: object): object;
  /** What would make its outage less severe. */
  readonly backup?: string;
  /** What remains of it during its outage. By default nothing. */
  failSafe?(spec: Spec): Spec;
  /** It at the end of its life, if its capacity fades. */
  faded?(spec: Spec): Spec | undefined;
  /** It at `factor` times its size and demand, for `park capacity`. */
  scaled?(spec: Spec, factor: number): Spec;
  describe(spec: Spec): string;
  create(spec: Spec, site: ResourceSite): Resource;
}
