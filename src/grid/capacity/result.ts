import type { BusId } from "../../network/model.js";
import type { Binding } from "./search.js";

/** What binds a capacity. `none` stands at a slack, whose limits lie in the grid behind it. */
export type CapacityLimit = (Binding | { readonly kind: "none" | "unsupplied" }) & {
  /** The outage after which it binds, and the tie that restores supply then. */
  readonly outage?: string;
  readonly tie?: string;
  /** Over a year: the start of the step in which it binds, in local time. */
  readonly at?: string;
};

/** The MW that fit with all in service if `share` of their energy may be curtailed. */
export interface FlexibleCapacity {
  readonly share: number;
  readonly loadMw: number;
  readonly generationMw: number;
}

/** What one more connection at a bus can have, if it is the only one. */
export interface BusCapacity {
  readonly id: BusId;
  /** Null at a slack. */
  readonly loadMw: number | null;
  readonly generationMw: number | null;
  readonly loadLimit: CapacityLimit;
  readonly generationLimit: CapacityLimit;
  /** Over a year, at a bus with a limit. */
  readonly flexible?: readonly FlexibleCapacity[];
}

export interface HostingCapacity {
  /** Whether the base case has a solution in every step. */
  readonly converged: boolean;
  readonly steps: number;
  readonly n1: boolean;
  readonly powerFactor: number;
  /** The steps that violate a limit with all in service and no new connection. */
  readonly violatedSteps: number;
  readonly buses: readonly BusCapacity[];
  readonly notAssessed: readonly string[];
}

/** What `grid capacity` prints. */
export interface CapacityResult extends HostingCapacity {
  /** The profiles that the flexible capacities are for; null for constant power. */
  readonly profiles?: Readonly<Record<"load" | "generation", string | null>>;
  readonly requests?: readonly RequestResult[];
  readonly currency?: string | null;
  readonly warnings: readonly string[];
}

/** A firm connection: it may take or give its full power at any time, or nothing. */
export interface ConnectionRequest {
  readonly name: string;
  readonly bus: BusId;
  readonly kind: "load" | "generation";
  readonly mw: number;
  readonly powerFactor?: number;
}

export interface RequestResult extends ConnectionRequest {
  /** A request that is `refused` takes no capacity from later ones. One at a slack is `not-assessed`. */
  readonly verdict: "fits" | "needs-measures" | "refused" | "not-assessed";
  /** What the bus can take with the requests admitted before it and nothing built, and what binds. */
  readonly capacityMw: number | null;
  readonly limit: CapacityLimit;
  /** With `needs-measures`: those of the cheapest plan that the plan before it did not have, and the rise in yearly cost. */
  readonly measures?: readonly string[];
  readonly extraAnnualCost?: number;
  /** Why it is refused or not assessed. */
  readonly reason?: string;
}
