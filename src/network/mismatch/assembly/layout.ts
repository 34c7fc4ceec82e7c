// Where `EquationsKernel` puts its arrays, and complex arithmetic. A complex number is one vector: real, then imaginary part.

export const PQ = 0;
export const PV = 1;

/** The memory begins with the numbers of nodes and of branches, then the byte offset of each array, in this order. */
export enum At {
  NodeCount,
  BranchCount,
  Voltage,
  Scheduled,
  Power,
  Mismatch,
  Dependent,
  Admittance,
  TwoPorts,
  Weights,
  Output,
  RowStart,
  Column,
  Slot,
  From,
  To,
  Kind,
  ByPower,
  Blocks,
  End,
}

export function header(field: At): usize {
  return load<usize>(4 * field);
}

export function swapped(a: v128): v128 {
  return v128.shuffle<f64>(a, a, 1, 0);
}

/** a + jb. */
export function plusJ(a: v128, b: v128): v128 {
  return f64x2.add(a, f64x2.mul(swapped(b), f64x2(-1, 1)));
}

/** a conj(b). */
export function timesConjugate(a: v128, b: v128): v128 {
  const crossed = f64x2.mul(f64x2.mul(swapped(a), f64x2(1, -1)), v128.shuffle<f64>(b, b, 1, 1));
  return f64x2.add(f64x2.mul(a, v128.shuffle<f64>(b, b, 0, 0)), crossed);
}

/** |a|² and |b|². */
export function squares(a: v128, b: v128): v128 {
  const first = f64x2.mul(a, a);
  const second = f64x2.mul(b, b);
  return f64x2.add(v128.shuffle<f64>(first, second, 0, 2), v128.shuffle<f64>(first, second, 1, 3));
}
