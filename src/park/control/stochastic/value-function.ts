import { argMax, clamp } from "../../../numerics/vectors.js";
import type { BatteryPool } from "./battery-pool.js";
import { NODE, NODES, position } from "./lattice.js";
import type { RestOfHour } from "./rest-of-hour.js";
import { holdableKw, holdingKw, type Stage, StageCost } from "./stage.js";

/** The number of levels of stored energy. */
export const LEVELS = 11;
/** A spike is ignored where the headroom is this many times its mean size. */
const NEGLIGIBLE_HEADROOM = 7;

/** One running peak in the state: its grid, and the cost of ending the horizon at each point. */
export interface PeakAxis {
  readonly gridKw: readonly number[];
  readonly costs: readonly number[];
}

/**
 * Stochastic dynamic programming over stored energy, the running peaks and the node of the forecast error:
 *
 *   V_k(E, P, n) = min over u and P' ≥ P of  cost_k(u, n) + C_k(E + Δ(u), P', n),  with import ≤ P'
 *   C_k(E, P, n) = Σ_n' Pr(n → n') V_k+1(E, P, n')
 *
 * A table holds, for each node, a row of energy levels for each combination of peaks.
 */
export class ValueFunction {
  private axes: readonly PeakAxis[] = [];
  private stages: readonly Stage[] = [];
  /** The stage for which `enter` has found the rows. */
  private entered = -1;
  private strides: number[] = [];
  private rows = 1;
  /** For each row and axis, the index on that axis. */
  private indices = new Uint8Array(0);
  /** For each row, in the stage at hand: the import that it allows, and the least that a neighbouring row allows. */
  private levelsKw = new Float64Array(0);
  private nextLevelsKw = new Float64Array(0);
  /** For each row: the row whose values it repeats in the stage at hand, or itself, and what it adds to them. */
  private sources = new Float64Array(0);
  private offsets = new Float64Array(0);
  private memory = new Float64Array(0);
  private readonly cost: StageCost;
  private readonly spacingKwh: number;
  private readonly holdable = new Float64Array(LEVELS);
  /** By energy level, the cost of a spike in the stage at hand if import has no headroom. */
  private readonly spikeCosts = new Float64Array(LEVELS);
  private readonly targets = new Float64Array(4);
  private readonly positions = new Float64Array(32);

  constructor(private readonly pool: BatteryPool) {
    this.cost = new StageCost(pool);
    this.spacingKwh = pool.capacityKwh / (LEVELS - 1);
  }

  /** Solves backwards through `stages`. Energy that is left at the end is worth `pricePerKwh`. */
  solve(stages: readonly Stage[], axes: readonly PeakAxis[], pricePerKwh: number): void {
    this.stages = stages;
    this.axes = axes;
    this.strides = axes.map((_, d) => axes.slice(0, d).reduce((rows, { gridKw }) => rows * gridKw.length, 1));
    this.rows = axes.reduce((rows, { gridKw }) => rows * gridKw.length, 1);
    this.indices = new Uint8Array(this.rows * axes.length).map((_, i) => {
      const d = i % axes.length;
      return Math.floor(Math.floor(i / axes.length) / this.strides[d]) % axes[d].gridKw.length;
    });
    if (this.levelsKw.length < this.rows)
      [this.levelsKw, this.nextLevelsKw, this.sources, this.offsets] = [0, 1, 2, 3].map(
        () => new Float64Array(this.rows),
      );
    const size = this.rows * LEVELS;
    const needed = this.tableAt(stages.length + 1, 0);
    if (this.memory.length < needed) this.memory = new Float64Array(needed);
    const { memory } = this;
    const last = this.tableAt(stages.length - 1, 0);
    for (let row = 0; row < this.rows; row++) {
      const cost = axes.reduce((total, { costs }, d) => total + costs[this.indexOf(row, d)], 0);
      for (let e = 0; e < LEVELS; e++) memory[last + row * LEVELS + e] = cost - pricePerKwh * e * this.spacingKwh;
    }
    this.repeat(last);
    const work = this.tableAt(stages.length, 0);
    for (let k = stages.length - 1; k > 0; k--) {
      if (stages[k].peaks !== stages[k + 1]?.peaks) this.findRows(k);
      this.priceSpike(stages[k]);
      const before = this.tableAt(k - 1, 0);
      if (stages[k].isQuiet) this.backUp(stages[k], NODE.mean, this.tableAt(k, 0), before);
      else {
        for (let node = 0; node < NODES; node++)
          this.backUp(stages[k], node, this.tableAt(k, node), work + node * size);
        this.expect(stages[k - 1].transitions, stages[k - 1].isQuiet ? 1 : NODES, work, before);
      }
      if (stages[k].isQuiet || stages[k - 1].isQuiet) this.repeat(before);
    }
    this.entered = -1;
  }

  /** Tabulates the expected cost from the end of the present step, which lies in stage `k`. */
  enter(k: number, { stage, weights, nodes }: RestOfHour): void {
    const { memory } = this;
    const size = this.rows * LEVELS;
    const present = this.tableAt(this.stages.length, 0);
    const [ending, outcome] = [present + size, present + 2 * size];
    memory.fill(0, present, outcome);
    if (!stage) {
      this.addEnd(k, nodes[0], 1, present);
      return;
    }
    if (this.entered !== k) this.findRows(k);
    this.entered = k;
    this.priceSpike(stage);
    const top = nodes.length - 1;
    if (stage.loadsKw[top] + stage.swingsKw[top] < this.levelsKw[0]) {
      // No outcome reaches a peak, so the likeliest stands for all.
      for (let i = 0; i <= top; i++) this.addEnd(k, nodes[i], weights[i], ending);
      this.backUp(stage, argMax(weights), ending, present);
      return;
    }
    for (let i = 0; i <= top; i++) {
      memory.fill(0, ending, outcome);
      this.addEnd(k, nodes[i], 1, ending);
      this.backUp(stage, i, ending, outcome);
      for (let j = 0; j < size; j++) memory[present + j] += weights[i] * memory[outcome + j];
    }
  }

  /** The expected cost from the end of the step that was last entered. */
  at(storedKwh: number, peaksKw: ArrayLike<number>): number {
    const { axes, positions } = this;
    for (let d = 0; d < axes.length; d++) positions[d] = position(axes[d].gridKw, peaksKw[d]);
    return this.lookUp(this.tableAt(this.stages.length, 0), storedKwh, 0);
  }

  /** Where the table of C_k begins. Those after the last stage's are working space. */
  private tableAt(k: number, node: number): number {
    return (k * NODES + node) * this.rows * LEVELS;
  }

  /** Adds `weight` × C_k at a fractional node to the table at `to`. */
  private addEnd(k: number, node: number, weight: number, to: number): void {
    const { memory } = this;
    const size = this.rows * LEVELS;
    const below = Math.min(NODES - 2, Math.floor(node));
    const from = this.tableAt(k, below);
    const upper = weight * (node - below);
    for (let i = 0; i < size; i++)
      memory[to + i] += (weight - upper) * memory[from + i] + upper * memory[from + size + i];
  }

  private indexOf(row: number, d: number): number {
    return this.indices[row * this.axes.length + d];
  }

  /** Multilinear interpolation at `positions` on the axes from `d` on. */
  private lookUp(table: number, storedKwh: number, d: number): number {
    if (d === this.axes.length) {
      const at = storedKwh / this.spacingKwh;
      const e = clamp(Math.floor(at), 0, LEVELS - 2);
      return this.memory[table + e] + (at - e) * (this.memory[table + e + 1] - this.memory[table + e]);
    }
    const index = Math.floor(this.positions[d]);
    const share = this.positions[d] - index;
    const stride = this.strides[d] * LEVELS;
    const value = this.lookUp(table + index * stride, storedKwh, d + 1);
    return share === 0 ? value : value + share * (this.lookUp(table + (index + 1) * stride, storedKwh, d + 1) - value);
  }

  /** Copies the first node's table to the others. */
  private repeat(table: number): void {
    const size = this.rows * LEVELS;
    for (let node = 1; node < NODES; node++) this.memory.copyWithin(table + node * size, table, table + size);
  }

  private expect(p: Float64Array, nodes: number, from: number, to: number): void {
    const { memory } = this;
    const size = this.rows * LEVELS;
    for (let node = 0, at = 0; node < nodes; node++, at += NODES) {
      const p0 = p[at];
      const p1 = p[at + 1];
      const p2 = p[at + 2];
      const p3 = p[at + 3];
      const p4 = p[at + 4];
      const p5 = p[at + 5];
      const p6 = p[at + 6];
      const p7 = p[at + 7];
      for (let i = from, out = to + node * size; i < from + size; i++, out++) {
        memory[out] =
          p0 * memory[i] +
          p1 * memory[i + size] +
          p2 * memory[i + 2 * size] +
          p3 * memory[i + 3 * size] +
          p4 * memory[i + 4 * size] +
          p5 * memory[i + 5 * size] +
          p6 * memory[i + 6 * size] +
          p7 * memory[i + 7 * size];
      }
    }
  }

  private findRows(k: number): void {
    this.findLevels(this.stages[k].peaks);
    this.findSources(this.stages.slice(k).reduce((counted, { peaks }) => counted | peaks, 0));
  }

  /** A spike raises the peak by what exceeds the headroom and the power that the batteries can give for an hour. */
  private priceSpike({ spikeCost, spikeKw, hours, reserveKwh }: Stage): void {
    for (let e = 0; e < LEVELS; e++) {
      const atHandKw = clamp(e * this.spacingKwh - reserveKwh, 0, this.pool.powerKw);
      this.spikeCosts[e] = spikeCost * hours * Math.exp(-atHandKw / spikeKw);
    }
  }

  private addSpikes(stage: Stage, node: number, out: number): void {
    const { memory, rows, levelsKw, sources, spikeCosts } = this;
    for (let row = 0; row < rows; row++) {
      const levelKw = levelsKw[row] === Infinity ? stage.levelKw : levelsKw[row];
      const headroom = (levelKw + stage.backupKw - stage.loadsKw[node]) / stage.spikeKw;
      if (sources[row] !== row || headroom > NEGLIGIBLE_HEADROOM) continue;
      const chance = headroom > 0 ? Math.exp(-headroom) : 1;
      for (let e = 0, i = out + row * LEVELS; e < LEVELS; e++, i++) memory[i] += chance * spikeCosts[e];
    }
  }

  private findLevels(peaks: number): void {
    const { axes, rows, levelsKw, nextLevelsKw } = this;
    levelsKw.fill(Infinity);
    nextLevelsKw.fill(Infinity);
    axes.forEach(({ gridKw }, d) => {
      for (let row = 0; row < rows && (peaks >> d) & 1; row++) {
        const index = this.indexOf(row, d);
        levelsKw[row] = Math.min(levelsKw[row], gridKw[index]);
        if (index + 1 < gridKw.length) nextLevelsKw[row] = Math.min(nextLevelsKw[row], gridKw[index + 1]);
      }
    });
  }

  /** A peak that no stage from here on counts only adds its final cost, so its first point stands for all. */
  private findSources(counted: number): void {
    const { axes, sources, offsets, strides } = this;
    for (let row = 0; row < this.rows; row++) {
      sources[row] = row;
      offsets[row] = 0;
      for (let d = 0; d < axes.length; d++) {
        if ((counted >> d) & 1) continue;
        sources[row] -= this.indexOf(row, d) * strides[d];
        offsets[row] += axes[d].costs[this.indexOf(row, d)] - axes[d].costs[0];
      }
    }
  }

  private backUp(stage: Stage, node: number, next: number, out: number): void {
    const { axes, memory, holdable, rows, strides, levelsKw, nextLevelsKw, sources, offsets } = this;
    for (let e = 0; e < LEVELS; e++)
      holdable[e] = holdableKw(this.pool, stage, node, e * this.spacingKwh) - stage.backupKw;
    const unboundKw = stage.loadsKw[node] + stage.swingsKw[node] + this.pool.powerKw;
    let builtKw = Number.NaN;
    for (let row = rows - 1; row >= 0; row--) {
      if (sources[row] !== row) continue;
      const levelKw = levelsKw[row] > unboundKw ? Infinity : levelsKw[row];
      const first = out + row * LEVELS;
      // The lowest energy levels may be too little to hold this row's peak.
      let e = 0;
      for (; e < LEVELS && holdable[e] > levelKw; e++)
        memory[first + e] = holdable[e] > nextLevelsKw[row] ? Infinity : this.forced(stage, node, next, row, e);
      if (e < LEVELS) {
        if (levelKw !== builtKw) this.cost.build(stage, node, levelKw);
        builtKw = levelKw;
        this.trade(next + row * LEVELS, first, e, stage.reserveKwh);
      }
      // Letting a peak rise is always an option. Higher rows are already done.
      for (let d = 0; d < axes.length && levelKw < Infinity; d++) {
        if (!((stage.peaks >> d) & 1) || this.indexOf(row, d) + 1 === axes[d].gridKw.length) continue;
        const higher = strides[d] * LEVELS;
        for (let i = first; i < first + LEVELS; i++) if (memory[i + higher] < memory[i]) memory[i] = memory[i + higher];
      }
    }
    this.addSpikes(stage, node, out);
    for (let row = 1; row < rows; row++) {
      const back = (row - (sources[row] | 0)) * LEVELS;
      const first = out + row * LEVELS;
      if (back > 0) for (let i = first; i < first + LEVELS; i++) memory[i] = memory[i - back] + offsets[row];
    }
  }

  /** The value where the batteries give all that they can and the peaks still rise. */
  private forced(stage: Stage, node: number, next: number, row: number, e: number): number {
    const { axes, pool, positions } = this;
    const levelKw = this.holdable[e];
    for (let d = 0; d < axes.length; d++) {
      const index = this.indexOf(row, d);
      positions[d] = (stage.peaks >> d) & 1 ? Math.max(index, position(axes[d].gridKw, levelKw)) : index;
    }
    const kw = Math.max(
      0,
      holdingKw(pool.powerKw, stage.loadsKw[node], stage.swingsKw[node], levelKw + stage.backupKw),
    );
    const storedKwh = Math.max(0, e * this.spacingKwh + pool.changeKwh(kw, stage.hours));
    return this.cost.at(stage, node, kw, kw + stage.backupKw) + this.lookUp(next, storedKwh, 0);
  }

  /** Each piece of the stage cost is used until stored energy reaches the level at which it is worth the piece's slope. */
  private trade(next: number, out: number, firstLevel: number, reserveKwh: number): void {
    const { memory, spacingKwh, targets } = this;
    const { count, slopes, lengthsKwh, firstKwh, firstCost } = this.cost;
    let target = LEVELS - 1;
    for (let piece = 0; piece < count; piece++) {
      const least = -slopes[piece] * spacingKwh;
      while (target > 0 && memory[next + target] - memory[next + target - 1] > least) target--;
      targets[piece] = Math.max(reserveKwh, target * spacingKwh);
    }
    const perKwh = 1 / spacingKwh;
    for (let e = firstLevel; e < LEVELS; e++) {
      let kwh = e * spacingKwh + firstKwh;
      let cost = firstCost;
      for (let piece = 0; piece < count; piece++) {
        let usedKwh = targets[piece] - kwh;
        if (usedKwh <= 0) break;
        if (usedKwh > lengthsKwh[piece]) usedKwh = lengthsKwh[piece];
        kwh += usedKwh;
        cost += usedKwh * slopes[piece];
      }
      const at = kwh > 0 ? kwh * perKwh : 0;
      const i = at < LEVELS - 2 ? at | 0 : LEVELS - 2;
      memory[out + e] = cost + memory[next + i] + (at - i) * (memory[next + i + 1] - memory[next + i]);
    }
  }
}
