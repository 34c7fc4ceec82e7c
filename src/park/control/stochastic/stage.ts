import { clamp } from "../../../numerics/vectors.js";
import type { BatteryPool } from "./battery-pool.js";

/** One hour of the plan. Within it, the load is spread evenly over its mean ± its swing. */
export interface Stage {
  readonly hours: number;
  /** By node: the load that is left to the batteries and the grid. */
  readonly loadsKw: readonly number[];
  readonly swingsKw: readonly number[];
  /** From this stage's nodes to the next one's. */
  readonly transitions: Float64Array;
  /** Whether the mean node stands for all, because the load's error changes nothing here and is forgotten after. */
  readonly isQuiet: boolean;
  readonly buyPrice: number;
  /** The value of a kWh of surplus. */
  readonly sellPrice: number;
  readonly exportLimitKw: number;
  /** The batteries do not charge above this import. */
  readonly chargeLimitKw: number;
  /** Bit `d` is set where peak `d` counts the import. */
  readonly peaks: number;
  /** What other resources can still give to hold a peak, and what a kWh of it costs above the buying price. */
  readonly backupKw: number;
  readonly backupPremium: number;
  /** The energy that the guard keeps for the transformer's limits at the stage's end. */
  readonly reserveKwh: number;
  /** The lowest of the peaks that count the stage, as they stand. */
  readonly levelKw: number;
  /** A spike that no node holds: its mean size, and its cost an hour when nothing is left to meet it. */
  readonly spikeKw: number;
  readonly spikeCost: number;
}

/** E[max(0, load − level)] for a load that is uniform on mean ± swing. */
function meanExcessKw(meanKw: number, swingKw: number, levelKw: number): number {
  const topKw = meanKw + swingKw - levelKw;
  return topKw <= 0 ? 0 : topKw >= 2 * swingKw ? meanKw - levelKw : (topKw * topKw) / (4 * swingKw);
}

/** The mean battery power that holds import at `levelKw`, charging whenever the load is below it. */
export function holdingKw(powerKw: number, meanKw: number, swingKw: number, levelKw: number): number {
  return meanExcessKw(meanKw, swingKw, levelKw - powerKw) - powerKw - meanExcessKw(meanKw, swingKw, levelKw + powerKw);
}

/** The lowest import that the batteries can hold through a stage at `node`, starting with `storedKwh`. */
export function holdableKw(pool: BatteryPool, stage: Stage, node: number, storedKwh: number): number {
  const swingKw = stage.swingsKw[node];
  const availableKw = pool.kwToChange(-Math.max(0, storedKwh - stage.reserveKwh), stage.hours);
  const cutKw = availableKw >= swingKw ? availableKw + swingKw : 2 * Math.sqrt(swingKw * availableKw);
  return stage.loadsKw[node] + swingKw - Math.min(pool.powerKw, cutKw);
}

const MAX_PIECES = 4;

/** A stage's cost as a convex, piecewise linear function of the change in stored energy, from full discharge up. */
export class StageCost {
  count = 0;
  /** The change and the cost at the start of the first piece. */
  firstKwh = 0;
  firstCost = 0;
  readonly lengthsKwh = new Float64Array(MAX_PIECES);
  readonly slopes = new Float64Array(MAX_PIECES);

  constructor(private readonly pool: BatteryPool) {}

  /** The cost of a mean battery power of `kw`, where the backup makes up what it lacks of `neededKw`. */
  at(stage: Stage, node: number, kw: number, neededKw: number): number {
    const gridKw = stage.loadsKw[node] - kw;
    const energy = gridKw * (gridKw > 0 ? stage.buyPrice : stage.sellPrice);
    return (
      stage.hours * (energy + this.pool.costPerKwh * Math.abs(kw) + stage.backupPremium * Math.max(0, neededKw - kw))
    );
  }

  /** Sets the pieces for import held at `levelKw`. */
  build(stage: Stage, node: number, levelKw: number): void {
    const { pool, lengthsKwh, slopes } = this;
    const { powerKw } = pool;
    const loadKw = stage.loadsKw[node];
    const swingKw = stage.swingsKw[node];
    const neededKw = levelKw === Infinity ? -powerKw : holdingKw(powerKw, loadKw, swingKw, levelKw);
    const backedKw =
      stage.backupKw > 0 && neededKw > -powerKw
        ? holdingKw(powerKw, loadKw, swingKw, levelKw + stage.backupKw)
        : neededKw;
    const lowKw = Math.max(backedKw, Math.min(0, loadKw - stage.chargeLimitKw));
    let kw = clamp(loadKw + stage.exportLimitKw, Math.max(0, lowKw), powerKw);
    let kwh = pool.changeKwh(kw, stage.hours);
    let cost = this.at(stage, node, kw, neededKw);
    this.firstKwh = kwh;
    this.firstCost = cost;
    this.count = 0;
    while (kw > lowKw + 1e-9) {
      // The cost has kinks at zero power, at zero import and where the backup starts.
      let nextKw = lowKw;
      if (kw > 0) nextKw = Math.max(nextKw, 0);
      if (loadKw < kw) nextKw = Math.max(nextKw, loadKw);
      if (neededKw < kw) nextKw = Math.max(nextKw, neededKw);
      const nextKwh = pool.changeKwh(nextKw, stage.hours);
      const nextCost = this.at(stage, node, nextKw, neededKw);
      if (nextKwh > kwh + 1e-9) {
        const slope = (nextCost - cost) / (nextKwh - kwh);
        slopes[this.count] = this.count > 0 ? Math.max(slope, slopes[this.count - 1]) : slope;
        lengthsKwh[this.count++] = nextKwh - kwh;
      }
      kw = nextKw;
      kwh = nextKwh;
      cost = nextCost;
    }
  }
}
