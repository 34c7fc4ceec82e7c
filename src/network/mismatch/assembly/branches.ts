// Branch flows from the node voltages. Currents and powers flow into a branch at both ends.
import { At, header, plusJ, squares, swapped, timesConjugate } from "./layout";

/** The current at one end, whose two admittances are at `y`. */
function current(y: usize, atFrom: v128, atTo: v128): v128 {
  const byG = f64x2.add(f64x2.mul(v128.load_splat<f64>(y), atFrom), f64x2.mul(v128.load_splat<f64>(y, 16), atTo));
  const byB = f64x2.add(f64x2.mul(v128.load_splat<f64>(y, 8), atFrom), f64x2.mul(v128.load_splat<f64>(y, 24), atTo));
  return plusJ(byG, byB);
}

/**
 * Writes each branch's loading, that of its more loaded end, or with `asPhasors` that loading at the angle of the power
 * at its from end. Returns the active power that all branches consume, Σ Re(V conj(I)) over their ends.
 */
export function loadings(asPhasors: bool): f64 {
  const count = header(At.BranchCount);
  const voltage = header(At.Voltage);
  const twoPorts = header(At.TwoPorts);
  const from = header(At.From);
  const to = header(At.To);
  const weights = header(At.Weights);
  const byPower = header(At.ByPower);
  const output = header(At.Output);
  let loss = f64x2.splat(0);
  for (let k: usize = 0; k < count; k++) {
    const atFrom = v128.load(voltage + 16 * load<usize>(from + 4 * k));
    const atTo = v128.load(voltage + 16 * load<usize>(to + 4 * k));
    const intoFrom = inline.always(current(twoPorts + 64 * k, atFrom, atTo));
    const intoTo = inline.always(current(twoPorts + 64 * k + 32, atFrom, atTo));
    loss = f64x2.add(loss, f64x2.add(f64x2.mul(atFrom, intoFrom), f64x2.mul(atTo, intoTo)));
    let ends = f64x2.mul(inline.always(squares(intoFrom, intoTo)), v128.load(weights + 16 * k));
    if (load<u8>(byPower + k)) ends = f64x2.mul(ends, inline.always(squares(atFrom, atTo)));
    const squared = f64x2.extract_lane(f64x2.pmax(ends, swapped(ends)), 0);
    if (!asPhasors) {
      store<f64>(output + 8 * k, Math.sqrt(squared));
      continue;
    }
    const power = inline.always(timesConjugate(atFrom, intoFrom));
    const size = f64x2.extract_lane(inline.always(squares(power, power)), 0);
    if (size > 1e-22) v128.store(output + 16 * k, f64x2.mul(power, f64x2.splat(Math.sqrt(squared / size))));
    else v128.store(output + 16 * k, f64x2(Math.sqrt(squared), 0));
  }
  return f64x2.extract_lane(loss, 0) + f64x2.extract_lane(loss, 1);
}

/** Writes V conj(I) in MVA at each branch's from end, then at its to end. */
export function powers(baseMva: f64): void {
  const count = header(At.BranchCount);
  const voltage = header(At.Voltage);
  const twoPorts = header(At.TwoPorts);
  const from = header(At.From);
  const to = header(At.To);
  const output = header(At.Output);
  const scale = f64x2.splat(baseMva);
  for (let k: usize = 0; k < count; k++) {
    const atFrom = v128.load(voltage + 16 * load<usize>(from + 4 * k));
    const atTo = v128.load(voltage + 16 * load<usize>(to + 4 * k));
    const intoFrom = inline.always(current(twoPorts + 64 * k, atFrom, atTo));
    const intoTo = inline.always(current(twoPorts + 64 * k + 32, atFrom, atTo));
    v128.store(output + 32 * k, f64x2.mul(inline.always(timesConjugate(atFrom, intoFrom)), scale));
    v128.store(output + 32 * k, f64x2.mul(inline.always(timesConjugate(atTo, intoTo)), scale), 16);
  }
}
