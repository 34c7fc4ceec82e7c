import { yearHoursPerStep } from "../study.js";
import type { AreaFlow } from "./area-flow.js";
import { type EarlierArea, inherited } from "./earlier-area.js";
import type { Year } from "./year.js";

/** Steps are gathered so many at a time, since writing one step into thousands of series misses the cache in each. */
const BLOCK = 96;

/** Writes an area's intact solutions into the series of its year. */
export class Recorder {
  /** The area's places of the branches that are the first of their equals, with their ratings and the number of equals. */
  private readonly recorded: Int32Array;
  private readonly ratings: Float64Array;
  private readonly counts: Float64Array;
  private readonly lossCosts: Float64Array;
  /** The MW and the Mvar of each of those branches, then the voltage of each bus. */
  private readonly series: readonly Float32Array[];
  /** By gathered step, a value for each series. */
  private readonly block: Float32Array;
  private readonly steps = new Int32Array(BLOCK);
  private gathered = 0;

  /** The year begins as an `earlier` one. If no step has changed, the two share their arrays. */
  constructor(
    private readonly year: Year,
    private readonly area: AreaFlow,
    earlier?: EarlierArea,
  ) {
    const { buses, branches, firstEqual, network } = area;
    const from = earlier?.state.year;
    const own = (values?: Float32Array): Float32Array => inherited(earlier, values) ?? new Float32Array(year.steps);
    for (const [n, k] of branches.entries())
      for (const key of ["p", "q"] as const)
        year[key][k] =
          firstEqual[n] < n ? year[key][branches[firstEqual[n]]] : own(from?.[key][earlier?.area.branches[n] ?? k]);
    for (const i of buses) year.vm[i] = own(from?.vm[i]);
    this.recorded = firstEqual.filter((first, n) => first === n);
    this.ratings = Float64Array.from(this.recorded, (n) => network.branches[n].ratingMva ?? 0);
    this.counts = Float64Array.from(this.recorded, (n) => Math.round(1 / year.share[branches[n]]));
    this.lossCosts = new Float64Array(branches.length);
    this.series = [
      ...[...this.recorded].flatMap((n) => [year.p[branches[n]], year.q[branches[n]]]),
      ...Array.from(buses, (i) => year.vm[i]),
    ];
    this.block = new Float32Array(BLOCK * this.series.length);
  }

  /** Keeps the solution that stands in the area's flow, with its `loadings`, as the intact state of `step`. */
  keep(step: number, loadings: Float64Array): void {
    const { area, recorded, ratings, counts, lossCosts, block } = this;
    const { study } = this.year;
    const cost = study.pricePerMwh[step] * yearHoursPerStep(study);
    const powers = area.flow.branchPowers();
    area.keepDrawn(step, powers);
    let at = this.gathered * this.series.length;
    for (let r = 0; r < recorded.length; r++) {
      const n = recorded[r];
      const mw = powers[4 * n];
      const mvar = powers[4 * n + 1];
      const mva = Math.sqrt(mw * mw + mvar * mvar);
      const current = counts[r] * (ratings[r] ? loadings[n] * ratings[r] : mva);
      block[at++] = mva > 0 ? (mw * current) / mva : 0;
      // A line that is open at this end carries its charging current.
      block[at++] = mva > 0 ? (mvar * current) / mva : current;
      lossCosts[n] += cost * (mw + powers[4 * n + 2]);
    }
    block.set(area.flow.vm(), at);
    this.steps[this.gathered++] = step;
    if (this.gathered === BLOCK) this.write();
  }

  private write(): void {
    const { series, block, steps, gathered } = this;
    for (let s = 0; s < series.length; s++) {
      const values = series[s];
      for (let n = 0; n < gathered; n++) values[steps[n]] = block[n * series.length + s];
    }
    this.gathered = 0;
  }

  /** Lets the step before stand in for one without a solution. */
  carryOver(step: number): void {
    this.write();
    for (const [s, values] of this.series.entries())
      values[step] = values[step - 1] ?? Number(s >= 2 * this.recorded.length);
  }

  /** Completes the year's series and the costs of its losses. */
  end(): void {
    this.write();
    const { branches, firstEqual } = this.area;
    for (const [n, k] of branches.entries()) this.year.lossCosts[k] = this.lossCosts[firstEqual[n]];
  }
}
