import type { BusId } from "../../network/model.js";
import type { Mode } from "../modes/mode.js";
import type { Scenario, System } from "../system.js";

/** What a remedy changes. */
export type Change =
  | { readonly kind: "bypass"; readonly lines: readonly string[] }
  /** `kept` is the fraction of each capacitor's reactance that stays. */
  | { readonly kind: "compensation"; readonly lines: readonly string[]; readonly kept: number }
  | {
      readonly kind: "gain";
      readonly parameter: string;
      readonly factor: number;
      readonly devices: readonly { readonly name: string; readonly from: number; readonly to: number }[];
    }
  | { readonly kind: "battery"; readonly bus: BusId; readonly mva: number }
  | {
      readonly kind: "shedding";
      readonly actions: readonly { readonly name: string; readonly bus: BusId; readonly units: number }[];
      readonly lostMw: number;
    };

/** A change, and the system and scenario that it gives. */
export interface Trial {
  readonly change: Change;
  readonly system: System;
  readonly scenario: Scenario;
}

export type Remedy = Change & {
  /** `damped`: nothing grows, and σ is at most −0.5 /s but for machines' own modes. `stable`: nothing grows. */
  readonly outcome: "damped" | "stable" | "unstable";
  /** The least damped of all modes afterwards. Null if the band has none above −20 /s. */
  readonly after: Mode | null;
  /** Whether full eigenvalues confirmed the root finder. */
  readonly checkedByEigenvalues: boolean;
  /**
   * The same change at other winds, powers and units online, and with the lines back in. `worsened` counts the cases
   * that are stable without it, and grow or have no answer with it. Null for shedding, which is for this case alone.
   */
  readonly otherCases: { readonly cases: number; readonly unstable: number; readonly worsened: number } | null;
  /**
   * Whether the system recovers from a simulated trip of the scenario's lines, with the change in place before it.
   * Remedies are simulated in their order until one does. Null for the rest, and where the simulation gives no verdict.
   */
  readonly recoversFromTrip: boolean | null;
};

export interface Remedies {
  /** The modes that grow without a remedy. With none, no remedy is sought. */
  readonly growing: readonly Mode[];
  /** Best first. A kind of remedy that stops no growth is there once, with its nearest attempt. */
  readonly remedies: readonly Remedy[];
}
