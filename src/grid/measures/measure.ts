import type { Branch, BusId, Load, Switch } from "../../network/model.js";
import type { Check } from "../check/check.js";
import type { Costs } from "../costs.js";
import type { Limit, SlotEffects } from "../model/limit.js";
import type { LimitView } from "../model/linearise.js";
import type { BaseCase } from "../operation/base-case.js";
import type { DispatchProblem } from "../operation/problem.js";
import type { Range } from "../operation/storage-dispatch.js";
import type { GridStudy } from "../study.js";

/** What every measure has. Measures are plain data. */
export interface Candidate {
  readonly kind: string;
  readonly id: string;
  /** Measures of one kind at one site exclude each other. The search combines a site's kinds into options. */
  readonly site: string;
  /** The index of the bus where it acts, or where the map shows it. */
  readonly bus: number;
  /** It is operated, but changes no Mvar. */
  readonly activeOnly?: boolean;
}

/** What an operated measure injects at its bus in each step. Discharging is positive, curtailment negative. */
export interface Schedule {
  readonly mw: Float64Array;
  readonly mvar?: Float64Array;
}

/** The network without measures: its AC year, and the limits that it violates. */
export interface Diagnosis {
  readonly check: Check;
  readonly violated: readonly LimitView[];
}

/** The part of a network that measures change. Existing elements keep their indices. */
export interface NetworkDraft {
  readonly branches: Branch[];
  readonly switches: Switch[];
}

/** A measure that changes the network for the whole year. */
export interface NetworkChange<M> {
  apply(measure: M, draft: NetworkDraft): void;
  /** How the `candidates` of one site change a limit that was read with `taken`. Undefined if they do not. */
  effects(view: LimitView, candidates: readonly M[], taken: M | undefined): SlotEffects | undefined;
  /** The share of the change in losses that the lower bound allows for as its error. */
  readonly lossError: number;
  /** The yearly cost of losses that a measure may save beyond that, which the lower bound also allows for. */
  lossLeeway?(measure: M, baseCase: BaseCase): number;
  /** Its change in the yearly cost of losses and in the mean voltage deviation. */
  estimate(measure: M, baseCase: BaseCase): { lossCost: number; deviation: number };
}

/** Lagrange multipliers at one bus: the cost of injecting 1 MW or 1 Mvar in each of the ascending `steps`. */
export interface NodalPrices {
  /** The same for the same prices. */
  readonly id: string;
  readonly steps: Int32Array;
  readonly mw: Float64Array;
  readonly mvar: Float64Array;
  /** The sums of their magnitudes. */
  readonly size: { readonly mw: number; readonly mvar: number };
  /** False for a feasibility cut, in which operation itself costs nothing. */
  readonly withCosts: boolean;
}

/** What an operated measure is dispatched against. */
export interface Setting {
  readonly study: GridStudy;
  readonly baseCase: BaseCase;
  /** The year whose marginal losses curtailment avoids, if that is not `baseCase`. */
  readonly marginal?: BaseCase;
  /** The power at its bus that the limits leave, whatever other measures do. */
  readonly range?: Range;
  /** Relax what is not convex, so that a cost is a lower bound. */
  readonly relaxed?: boolean;
  /** Spread a battery's power over steps of one price, for lower losses. The search's linear costs leave that out. */
  readonly levelled?: boolean;
  /** Only the dispatch's cost and duals are wanted, and not its schedules. */
  readonly forCuts?: boolean;
}

/** A measure's best operation when no other shares a limit with it. */
export interface StandAlone extends Schedule {
  /** The state at the start of each step, and at the end of the last. */
  readonly state: Float64Array;
  /** Its operating cost as the dispatch counts it. */
  readonly cost: number;
}

/** A measure that is dispatched step by step. */
export interface Operation<M> {
  /** It costs nothing until it is used, so it is part of every plan's dispatch and not of the search. */
  readonly standing: boolean;
  /** The most MW that it can inject (`up`) and withdraw (`down`), and the most Mvar either way. */
  reach(measure: M, study: GridStudy): { up: number; down: number; mvar: number };
  /** The least of its operating cost plus `prices` times its injection. */
  value(measure: M, setting: Setting, prices: NodalPrices): number;
  /** Adds the variables and constraints of all `measures` of this kind to the joint dispatch. */
  addTo(problem: DispatchProblem, measures: readonly M[]): void;
  /** For a measure with a state. Undefined when it cannot stay in its range. */
  alone?(measure: M, setting: Setting): StandAlone | undefined;
  /** An option's yearly cost for the search and its lower bound, with its share of the paper's reward. */
  appraise?(measure: M, setting: Setting): Appraisal | undefined;
  /** The most that this kind could save by being operated for lower losses alone, which the dispatch does not do. */
  lossSaving?(setting: Setting): number;
  /** The steps on either side of a violation that its state ties to it. */
  memory?(measure: M, study: GridStudy): number;
}

export interface Appraisal {
  readonly cost: number;
  readonly floor: number;
  /** The operating cost that `value` would give without prices. */
  readonly operating: number;
  readonly deviation: number;
  readonly absorbed: number;
}

/** A measure as a result lists it, less what all kinds share. */
export interface Description {
  /** One line for a planner, such as "Replace line 12 by 1.4 km of 610 A". */
  readonly summary: string;
  readonly bus: BusId;
}

/** One kind of measure: all that the planner knows of it. */
export interface MeasureKind<M, D extends Description = Description> {
  /** Its name in reports, as a plural noun in lower case. */
  readonly title: string;
  /** The field of a plan that lists this kind alone, beside `measures`. */
  readonly listedIn?: "upgrades" | "storage";
  candidates(study: GridStudy, diagnosis: Diagnosis): M[];
  isOffered(study: GridStudy): boolean;
  /** A study that does not offer this kind, with typical terms for it. Undefined if it could not relieve `violated`. */
  assume(study: GridStudy, violated: readonly Limit[]): { study: GridStudy; assumption: string } | undefined;
  /** Its price and its yearly costs, losses aside. */
  account(measure: M, study: GridStudy, schedule?: Schedule): { price: number; costs: Partial<Costs> };
  describe(measure: M, study: GridStudy, schedule?: Schedule): D;
  /** What it feeds into a short circuit, if it is not a branch. */
  faultSource?(measure: M, study: GridStudy): Load;
  readonly network?: NetworkChange<M>;
  readonly operation?: Operation<M>;
}
