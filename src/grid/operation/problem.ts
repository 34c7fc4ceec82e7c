import { LinearProgram } from "../../numerics/linear-program.js";
import type { Measure } from "../measures/kinds.js";
import type { Setting, StandAlone } from "../measures/measure.js";
import { type Limit, slopeAt } from "../model/limit.js";

/** One limit in one step: the dispatch must take off `excess`, and `margin` more if it can. */
export interface LimitRow {
  readonly limit: Limit;
  readonly step: number;
  readonly excess: number;
  readonly margin: number;
  /** For another tangent of a rating than the limit's own: the MW of room that 1 Mvar takes. */
  readonly slope?: number;
}

/** A variable of a measure, with the MW and Mvar that one unit of it injects. */
export interface Injection {
  readonly column: number;
  readonly measure: Measure;
  readonly mw: number;
  mvar: number;
}

/**
 * The parts of a margin, and the price of using each as a share of a shortfall's. The last part is dearer, so that a
 * dispatch that cannot keep the whole margin keeps some of it in every step.
 */
const MARGIN_TIERS = [
  { share: 0.9, price: 0.003 },
  { share: 0.1, price: 0.03 },
];

/** The joint dispatch of a plan's operated measures over the steps that bind, as a linear program. */
export class DispatchProblem {
  readonly lp = new LinearProgram();
  /** What the stand-alone schedules cost in these steps. The objective less this is the cost of holding the limits. */
  replacedCost = 0;
  /** By step. */
  readonly injections = new Map<number, Injection[]>();
  /** By step and bus: the variable for the MW that the plant there does not produce. */
  readonly lostOutput = new Map<number, Map<number, number>>();
  /** Pairs of variables of which only one may be positive. The program itself does not enforce that. */
  readonly exclusive: { measure: Measure; step: number; columns: readonly [number, number] }[] = [];

  constructor(
    readonly settingOf: (measure: Measure) => Setting,
    /** Ascending. Outside these steps a measure keeps its stand-alone schedule. */
    readonly steps: readonly number[],
    readonly rows: ReadonlyMap<number, readonly LimitRow[]>,
    readonly alone: ReadonlyMap<Measure, StandAlone>,
    /** True to give variables to every measure that affects a limit, and not only to the most effective. */
    readonly isComplete: boolean,
    /** By measure and step, for pairs that an earlier solution used both of: the one that may be positive. */
    readonly chosen: ReadonlyMap<Measure, ReadonlyMap<number, number>>,
    /** The number of steps that a step stands for. */
    readonly weightOf: (step: number) => number,
  ) {}

  /** Adds a variable that injects `mw` and `mvar` for each unit, and returns its column. */
  inject(
    measure: Measure,
    step: number,
    bounds: { lower?: number; upper: number; cost: number },
    mw: number,
    mvar = 0,
  ): number {
    const column = this.lp.addVariable(bounds.lower ?? 0, bounds.upper, bounds.cost * this.weightOf(step));
    const injection = { column, measure, mw, mvar };
    if (!this.injections.get(step)?.push(injection)) this.injections.set(step, [injection]);
    return column;
  }

  /** Has one unit of the variable in `column` inject `mvar` more. */
  addMvar(step: number, column: number, mvar: number): void {
    const injection = this.injections.get(step)?.find((it) => it.column === column);
    if (injection) injection.mvar += mvar;
  }

  /** Σ relief × injection + used margin + shortfall ≥ excess + margin. Returns the row and the shortfall's column. */
  addLimit(
    { limit, step, excess, margin, slope = slopeAt(limit, step) }: LimitRow,
    penalty: number,
  ): LimitRow & { row: number; shortfall: number } {
    const { lp } = this;
    for (const { column, measure, mw, mvar } of this.injections.get(step) ?? []) {
      let relief = 0;
      if (mw !== 0) relief += mw * (limit.mwRelief.get(measure.bus) ?? 0);
      if (mvar !== 0)
        relief +=
          mvar * (slope * (limit.mvarRelief.get(measure.bus) ?? 0) + (limit.voltageRelief?.get(measure.bus) ?? 0));
      if (Math.abs(relief) >= 1e-6) lp.addEntry(column, relief);
    }
    const shortfall = lp.addVariable(0, Infinity, penalty);
    lp.addEntry(shortfall, 1);
    if (margin > 0)
      for (const { share, price } of MARGIN_TIERS) lp.addEntry(lp.addVariable(0, share * margin, price * penalty), 1);
    return { limit, step, excess, margin, row: lp.endRow(excess + margin, Infinity), shortfall };
  }
}
