// The batteries and the stage at hand, as in `battery-pool.ts` and `stage.ts`, and the stage's cost.

export let powerKw: f64 = 0;
/** The energy between two levels of a table. */
export let spacingKwh: f64 = 0;
let chargeEfficiency: f64 = 1;
let dischargeEfficiency: f64 = 1;
let costPerKwh: f64 = 0;

export function setPool(power: f64, spacing: f64, charge: f64, discharge: f64, cost: f64): void {
  powerKw = power;
  spacingKwh = spacing;
  chargeEfficiency = charge;
  dischargeEfficiency = discharge;
  costPerKwh = cost;
}

export let hours: f64 = 0;
export let backupKw: f64 = 0;
export let reserveKwh: f64 = 0;
let buyPrice: f64 = 0;
let sellPrice: f64 = 0;
let backupPremium: f64 = 0;
let exportLimitKw: f64 = 0;
let chargeLimitKw: f64 = 0;

export function setPrices(duration: f64, buy: f64, sell: f64, premium: f64): void {
  hours = duration;
  buyPrice = buy;
  sellPrice = sell;
  backupPremium = premium;
}

export function setLimits(exportLimit: f64, chargeLimit: f64, backup: f64, reserve: f64): void {
  exportLimitKw = exportLimit;
  chargeLimitKw = chargeLimit;
  backupKw = backup;
  reserveKwh = reserve;
}

/** `min` and `max` without the tests for NaN and signed zeros, which cost more than the comparison. */
export function lesser(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmin(f64x2.splat(a), f64x2.splat(b)), 0);
}

export function greater(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmax(f64x2.splat(a), f64x2.splat(b)), 0);
}

/** The change of stored energy over the stage. */
export function changeKwh(kw: f64): f64 {
  return -hours * (kw > 0 ? kw / dischargeEfficiency : kw * chargeEfficiency);
}

/** E[max(0, load − level)] for a load that is uniform on mean ± swing. */
function meanExcessKw(meanKw: f64, swingKw: f64, levelKw: f64): f64 {
  const topKw = meanKw + swingKw - levelKw;
  return topKw <= 0 ? 0 : topKw >= 2 * swingKw ? meanKw - levelKw : (topKw * topKw) / (4 * swingKw);
}

/** The mean battery power that holds import at `levelKw`, charging whenever the load is below it. */
export function holdingKw(meanKw: f64, swingKw: f64, levelKw: f64): f64 {
  return meanExcessKw(meanKw, swingKw, levelKw - powerKw) - powerKw - meanExcessKw(meanKw, swingKw, levelKw + powerKw);
}

/** The mean power that the batteries can give through the stage from `storedKwh`, whatever their converters can do. */
export function availableKw(storedKwh: f64): f64 {
  return (greater(0, storedKwh - reserveKwh) / hours) * dischargeEfficiency;
}

/** The lowest import that the batteries and the backup can hold through the stage. */
export function holdableKw(loadKw: f64, swingKw: f64, available: f64): f64 {
  const cutKw = available >= swingKw ? available + swingKw : 2 * sqrt(swingKw * available);
  return loadKw + swingKw - lesser(powerKw, cutKw) - backupKw;
}

/** The cost of a mean battery power of `kw`, where the backup makes up what it lacks of `neededKw`. */
export function stageCost(loadKw: f64, kw: f64, neededKw: f64): f64 {
  const gridKw = loadKw - kw;
  const energy = gridKw * (gridKw > 0 ? buyPrice : sellPrice);
  return hours * (energy + costPerKwh * abs(kw) + backupPremium * greater(0, neededKw - kw));
}

// The stage's cost is a convex, piecewise linear function of the change in stored energy, from full discharge up. Its
// record holds the change and the cost at the start, the address at which the pieces end, and up to four pieces.
export const FIRST_KWH: usize = 0;
export const FIRST_COST: usize = 8;
export const END: usize = 16;
export const PIECES: usize = 24;
// A piece has a length, a slope, and room for the stored energy up to which it is used.
export const LENGTH: usize = 0;
export const SLOPE: usize = 8;
export const TARGET: usize = 16;
export const PIECE_BYTES: usize = 24;
export const COST_BYTES: usize = PIECES + 4 * PIECE_BYTES;

/** Writes the record of the cost with import held at `levelKw`. */
export function buildCost(record: usize, loadKw: f64, swingKw: f64, levelKw: f64): void {
  const neededKw = levelKw === Infinity ? -powerKw : holdingKw(loadKw, swingKw, levelKw);
  const backedKw = backupKw > 0 && neededKw > -powerKw ? holdingKw(loadKw, swingKw, levelKw + backupKw) : neededKw;
  const lowKw = greater(backedKw, lesser(0, loadKw - chargeLimitKw));
  let kw = greater(greater(0, lowKw), lesser(powerKw, loadKw + exportLimitKw));
  let kwh = changeKwh(kw);
  let cost = stageCost(loadKw, kw, neededKw);
  let slope: f64 = -Infinity;
  let piece = record + PIECES;
  store<f64>(record, kwh, FIRST_KWH);
  store<f64>(record, cost, FIRST_COST);
  while (kw > lowKw + 1e-9) {
    // The cost has kinks at zero power, at zero import and where the backup starts.
    let nextKw = lowKw;
    if (kw > 0) nextKw = greater(nextKw, 0);
    if (loadKw < kw) nextKw = greater(nextKw, loadKw);
    if (neededKw < kw) nextKw = greater(nextKw, neededKw);
    const nextKwh = changeKwh(nextKw);
    const nextCost = stageCost(loadKw, nextKw, neededKw);
    if (nextKwh > kwh + 1e-9) {
      slope = greater(slope, (nextCost - cost) / (nextKwh - kwh));
      store<f64>(piece, nextKwh - kwh, LENGTH);
      store<f64>(piece, slope, SLOPE);
      piece += PIECE_BYTES;
    }
    kw = nextKw;
    kwh = nextKwh;
    cost = nextCost;
  }
  store<usize>(record, piece, END);
}
