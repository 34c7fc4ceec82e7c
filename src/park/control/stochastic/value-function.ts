import code from "#wasm/park/control/stochastic";
import { kernelMemory } from "../../../numerics/kernel-memory.js";
import { argMax } from "../../../numerics/vectors.js";
import type { BatteryPool } from "./battery-pool.js";
import { NODE, NODES } from "./lattice.js";
import type { RestOfHour } from "./rest-of-hour.js";
import type { Stage } from "./stage.js";

/** The number of levels of stored energy, which is fixed in the kernel. */
export const LEVELS = 11;
/** Room for the largest tables of 24 stages, and working space. */
const MEGABYTES = 5;

/** One running peak in the state: its grid, and the cost of ending the horizon at each point. */
export interface PeakAxis {
  readonly gridKw: readonly number[];
  readonly costs: readonly number[];
}

/** See `assembly`. Tables are given by their addresses. */
interface Kernel extends Readonly<Record<"ROW_BYTES" | "TABLE_BYTES" | "TRANSITIONS", { value: number }>> {
  firstFree(): number;
  setPool(powerKw: number, spacingKwh: number, charge: number, discharge: number, costPerKwh: number): void;
  clearAxes(): void;
  addAxis(points: number): void;
  setPoint(d: number, i: number, kw: number, cost: number): void;
  findRows(now: number, later: number): void;
  lowestLevelKw(): number;
  setPrices(hours: number, buyPrice: number, sellPrice: number, backupPremium: number): void;
  setLimits(exportLimitKw: number, chargeLimitKw: number, backupKw: number, reserveKwh: number): void;
  setSpikes(meanKw: number, costPerHour: number, levelKw: number): void;
  setEnd(table: number, pricePerKwh: number): void;
  backUp(out: number, next: number, loadKw: number, swingKw: number): void;
  expect(out: number, count: number, from: number): void;
  blend(out: number, adds: boolean, a: number, weightA: number, b: number, weightB: number): void;
  setPeak(d: number, kw: number): void;
  lookUp(table: number, storedKwh: number): number;
}

/**
 * Stochastic dynamic programming over stored energy, the running peaks and the node of the forecast error:
 *
 *   V_k(E, P, n) = min over u and P' ≥ P of  cost_k(u, n) + C_k(E + Δ(u), P', n),  with import ≤ P'
 *   C_k(E, P, n) = Σ_n' Pr(n → n') V_k+1(E, P, n')
 *
 * There is a table of C_k for each stage and node, or one for all nodes where they do not differ.
 */
export class ValueFunction {
  private readonly kernel: Kernel;
  private readonly transitions: Float64Array;
  private readonly rowBytes: number;
  /** The addresses of the working tables: one for each node of V_k, which `enter` uses too. */
  private readonly work: readonly number[];
  /** For each stage: the address of C_k, the bytes between its nodes, and the peaks that count it or a later stage. */
  private readonly tables: number[] = [];
  private readonly strides: number[] = [];
  private readonly laterPeaks: number[] = [];
  private stages: readonly Stage[] = [];
  /** The stage for which `enter` has found the rows. */
  private entered = -1;

  constructor({ powerKw, capacityKwh, chargeEfficiency, dischargeEfficiency, costPerKwh }: BatteryPool) {
    const memory = kernelMemory(MEGABYTES) as WebAssembly.Memory;
    const kernel = new WebAssembly.Instance(code, { env: { memory } }).exports as unknown as Kernel;
    kernel.setPool(powerKw, capacityKwh / (LEVELS - 1), chargeEfficiency, dischargeEfficiency, costPerKwh);
    this.kernel = kernel;
    this.transitions = new Float64Array(memory.buffer, kernel.TRANSITIONS.value, NODES * NODES);
    this.rowBytes = kernel.ROW_BYTES.value;
    this.work = Array.from({ length: NODES + 1 }, (_, node) => kernel.firstFree() + node * kernel.TABLE_BYTES.value);
  }

  /** Solves backwards through `stages`. Energy that is left at the end is worth `pricePerKwh`. */
  solve(stages: readonly Stage[], axes: readonly PeakAxis[], pricePerKwh: number): void {
    const { kernel, work, tables, strides, laterPeaks } = this;
    this.stages = stages;
    this.entered = -1;
    kernel.clearAxes();
    let tableBytes = this.rowBytes;
    for (const [d, { gridKw, costs }] of axes.entries()) {
      kernel.addAxis(gridKw.length);
      for (let i = 0; i < gridKw.length; i++) kernel.setPoint(d, i, gridKw[i], costs[i]);
      tableBytes *= gridKw.length;
    }
    const last = stages.length - 1;
    for (let k = 0, free = work[NODES]; k <= last; k++) {
      tables[k] = free;
      strides[k] = k === last || stages[k].isQuiet || stages[k + 1].isQuiet ? 0 : tableBytes;
      free += tableBytes + (NODES - 1) * strides[k];
    }
    for (let k = last, peaks = 0; k >= 0; k--) {
      peaks |= stages[k].peaks;
      laterPeaks[k] = peaks;
    }

    kernel.setEnd(tables[last], pricePerKwh);
    for (let k = last; k > 0; k--) {
      const { peaks, isQuiet, loadsKw, swingsKw } = stages[k];
      if (k === last || peaks !== stages[k + 1].peaks) kernel.findRows(peaks, laterPeaks[k]);
      this.select(stages[k]);
      if (isQuiet) {
        kernel.backUp(tables[k - 1], tables[k], loadsKw[NODE.mean], swingsKw[NODE.mean]);
        continue;
      }
      for (let node = 0; node < NODES; node++)
        kernel.backUp(work[node], tables[k] + node * strides[k], loadsKw[node], swingsKw[node]);
      this.transitions.set(stages[k - 1].transitions);
      kernel.expect(tables[k - 1], stages[k - 1].isQuiet ? 1 : NODES, work[0]);
    }
  }

  /** Tabulates the expected cost from the end of the present step, which lies in stage `k`. */
  enter(k: number, { stage, weights, nodes }: RestOfHour): void {
    const { kernel, work } = this;
    const present = work[0];
    const ending = work[1];
    const outcome = work[2];
    if (!stage) {
      this.blendEnd(present, false, k, nodes[0], 1);
      return;
    }
    if (this.entered !== k) kernel.findRows(this.stages[k].peaks, this.laterPeaks[k]);
    this.entered = k;
    this.select(stage);
    const { loadsKw, swingsKw } = stage;
    const top = nodes.length - 1;
    if (loadsKw[top] + swingsKw[top] < kernel.lowestLevelKw()) {
      // No outcome reaches a peak, so the likeliest stands for all.
      for (let i = 0; i <= top; i++) this.blendEnd(ending, i > 0, k, nodes[i], weights[i]);
      const likeliest = argMax(weights);
      kernel.backUp(present, ending, loadsKw[likeliest], swingsKw[likeliest]);
      return;
    }
    for (let i = 0; i <= top; i++) {
      this.blendEnd(ending, false, k, nodes[i], 1);
      kernel.backUp(outcome, ending, loadsKw[i], swingsKw[i]);
      kernel.blend(present, i > 0, outcome, weights[i], outcome, 0);
    }
  }

  /** Sets the peak on axis `d` for `at`. Each must be set after `enter`. */
  setPeak(d: number, kw: number): void {
    this.kernel.setPeak(d, kw);
  }

  /** The expected cost from the end of the step that was last entered. */
  at(storedKwh: number): number {
    return this.kernel.lookUp(this.work[0], storedKwh);
  }

  private select(stage: Stage): void {
    const { kernel } = this;
    kernel.setPrices(stage.hours, stage.buyPrice, stage.sellPrice, stage.backupPremium);
    kernel.setLimits(stage.exportLimitKw, stage.chargeLimitKw, stage.backupKw, stage.reserveKwh);
    kernel.setSpikes(stage.spikeKw, stage.spikeCost, stage.levelKw);
  }

  /** Sets the table `out` to `weight` × C_k at a fractional node, or adds that to it. */
  private blendEnd(out: number, adds: boolean, k: number, node: number, weight: number): void {
    const below = Math.min(NODES - 2, Math.floor(node));
    const from = this.tables[k] + below * this.strides[k];
    const upper = weight * (node - below);
    this.kernel.blend(out, adds, from, weight - upper, from + this.strides[k], upper);
  }
}
