// Each kernel processes `bytes` bytes of f32, a multiple of 16.

/** total += factor × values. */
export function addScaled(total: usize, values: usize, bytes: usize, factor: f32): void {
  const factors = f32x4.splat(factor);
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(total + i, f32x4.add(v128.load(total + i), f32x4.mul(factors, v128.load(values + i))));
}

export function addConstant(total: usize, bytes: usize, constant: f32): void {
  const constants = f32x4.splat(constant);
  for (let i: usize = 0; i < bytes; i += 16) v128.store(total + i, f32x4.add(v128.load(total + i), constants));
}

/** total += shift − √(capacity² − q²), with the sign of the radicand. A large flow near its rating needs f64 for that. */
export function subtractRoom(total: usize, q: usize, bytes: usize, shift: f64, capacity: f64): void {
  const shifts = f64x2.splat(shift);
  const squares = f64x2.splat(capacity * capacity);
  const signs = f64x2.splat(-0);
  for (let i: usize = 0; i < bytes; i += 8) {
    const mvar = f64x2.promote_low_f32x4(v128.load64_zero(q + i));
    const square = f64x2.sub(squares, f64x2.mul(mvar, mvar));
    const room = v128.or(f64x2.sqrt(v128.andnot(square, signs)), v128.and(square, signs));
    const sum = f64x2.add(f64x2.promote_low_f32x4(v128.load64_zero(total + i)), f64x2.sub(shifts, room));
    v128.store64_lane(total + i, f32x4.demote_f64x2_zero(sum), 0);
  }
}

/** p = √(p² + q²), or `direction` × p where that is negative. */
export function magnitudes(p: usize, q: usize, bytes: usize, direction: f32): void {
  const directions = f32x4.splat(direction);
  for (let i: usize = 0; i < bytes; i += 16) {
    const mw = v128.load(p + i);
    const mvar = v128.load(q + i);
    const signed = f32x4.mul(directions, mw);
    const length = f32x4.sqrt(f32x4.add(f32x4.mul(mw, mw), f32x4.mul(mvar, mvar)));
    v128.store(p + i, v128.bitselect(signed, length, f32x4.lt(signed, f32x4.splat(0))));
  }
}

/** The largest of `sign` × values. NaN is passed over. */
export function peak(values: usize, bytes: usize, sign: f32): f32 {
  const signs = f32x4.splat(sign);
  let most = f32x4.splat(-Infinity);
  for (let i: usize = 0; i < bytes; i += 16) most = f32x4.pmax(most, f32x4.mul(signs, v128.load(values + i)));
  most = f32x4.pmax(most, v128.shuffle<f32>(most, most, 2, 3, 0, 1));
  return max(f32x4.extract_lane(most, 0), f32x4.extract_lane(most, 1));
}
