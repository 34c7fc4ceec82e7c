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
