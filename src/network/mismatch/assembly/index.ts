// The loops of `Equations` and `Newton`, where the mathematics is.
import { At, header, PQ, PV, plusJ, squares, swapped, timesConjugate } from "./layout";

export { loadings, powers } from "./branches";

function magnitude(v: v128): v128 {
  return f64x2.sqrt(squares(v, v));
}

/** All bits set in P (or the angle) and in Q (or the magnitude) where a node of this kind holds that power. */
function heldBy(kind: u8): v128 {
  return i32x4.lt_s(i32x4.splat(kind), i32x4(PV + 1, PV + 1, PQ + 1, PQ + 1));
}

/** Fills the powers and the mismatches. Returns the largest mismatch less rounding; infinity if one is NaN. */
export function evaluate(hasDependent: bool): f64 {
  const size = header(At.NodeCount);
  const voltage = header(At.Voltage);
  const admittance = header(At.Admittance);
  const rowStart = header(At.RowStart);
  const kind = header(At.Kind);
  const scheduled = header(At.Scheduled);
  const power = header(At.Power);
  const mismatch = header(At.Mismatch);
  let column = header(At.Column);
  let y = admittance;
  let worst = f64x2.splat(0);
  let total = worst;
  for (let i: usize = 0; i < size; i++) {
    const own = v128.load(voltage + 16 * i);
    const rounding = f64x2.mul(f64x2.abs(v128.load(y)), f64x2.splat(8 * f64.EPSILON));
    const end = admittance + 16 * load<usize>(rowStart + 4 * i, 4);
    let byG = f64x2.splat(0);
    let byB = byG;
    do {
      const v = v128.load(voltage + 16 * load<usize>(column));
      byG = f64x2.add(byG, f64x2.mul(v128.load_splat<f64>(y), v));
      byB = f64x2.add(byB, f64x2.mul(v128.load_splat<f64>(y, 8), v));
      column += 4;
      y += 16;
    } while (y < end);
    const s = inline.always(timesConjugate(own, inline.always(plusJ(byG, byB))));
    v128.store(power + 16 * i, s);
    let injected = v128.load(scheduled + 16 * i);
    if (hasDependent) {
      const vm = inline.always(magnitude(own));
      const parts = header(At.Dependent) + 32 * i;
      injected = f64x2.sub(injected, f64x2.mul(v128.load(parts), f64x2.sub(vm, f64x2.splat(1))));
      injected = f64x2.sub(injected, f64x2.mul(v128.load(parts, 16), f64x2.sub(f64x2.mul(vm, vm), f64x2.splat(1))));
    }
    const error = v128.and(f64x2.sub(injected, s), inline.always(heldBy(load<u8>(kind + i))));
    v128.store(mismatch + 16 * i, error);
    const left = f64x2.sub(f64x2.abs(error), rounding);
    worst = f64x2.pmax(worst, f64x2.add(left, swapped(left)));
    total = f64x2.add(total, left);
  }
  return i64x2.all_true(f64x2.eq(total, total)) ? f64x2.extract_lane(worst, 0) : Infinity;
}

function addTo(at: usize, value: v128): void {
  v128.store(at, f64x2.add(v128.load(at), value));
}

/** Writes the Jacobian's blocks, from the voltages and their powers. */
export function jacobian(hasDependent: bool): void {
  const size = header(At.NodeCount);
  const voltage = header(At.Voltage);
  const admittance = header(At.Admittance);
  const rowStart = header(At.RowStart);
  const column = header(At.Column);
  const slot = header(At.Slot);
  const m = header(At.Blocks);
  memory.fill(m, 0, header(At.End) - m);
  for (let i: usize = 0; i < size; i++) {
    const kind = i32(load<u8>(header(At.Kind) + i));
    const own = v128.load(voltage + 16 * i);
    const end = kind <= PV ? load<usize>(rowStart + 4 * i, 4) : 0;
    for (let p = load<usize>(rowStart + 4 * i); p < end; p++) {
      const v = v128.load(voltage + 16 * load<usize>(column + 4 * p));
      const byG = f64x2.mul(v128.load_splat<f64>(admittance + 16 * p), v);
      const byB = f64x2.mul(v128.load_splat<f64>(admittance + 16 * p, 8), v);
      const t = inline.always(timesConjugate(own, inline.always(plusJ(byG, byB))));
      const block = m + 8 * load<usize>(slot + 4 * p);
      inline.always(addTo(block, swapped(t)));
      if (kind === PQ) inline.always(addTo(block + 16, f64x2.mul(t, f64x2(-1, 1))));
    }
    const block = m + 32 * i;
    const s = v128.load(header(At.Power) + 16 * i);
    inline.always(addTo(block, f64x2.mul(swapped(s), f64x2(-1, 1))));
    inline.always(addTo(block + 16, s));
    if (hasDependent) {
      const vm = inline.always(magnitude(own));
      const parts = header(At.Dependent) + 32 * i;
      const slope = f64x2.mul(vm, f64x2.add(v128.load(parts), f64x2.mul(f64x2.add(vm, vm), v128.load(parts, 16))));
      inline.always(addTo(block, f64x2(0, f64x2.extract_lane(slope, 0))));
      inline.always(addTo(block + 16, f64x2(0, f64x2.extract_lane(slope, 1))));
    }
    if (kind === PQ) continue;
    v128.store(block, f64x2(kind === PV ? load<f64>(block) : 1, 0));
    v128.store(block + 16, f64x2(0, 1));
  }
}

/** One step changes no angle by more than this many radians, and no magnitude by more than this fraction. */
const MAX_ANGLE_STEP = 1.5;
const MAX_MAGNITUDE_STEP = 0.35;

/**
 * Takes the step (Δθ, Δln|V|) that stands in the place of the mismatch, with `isLimited` within those limits:
 * V ← V (1 + Δln|V|) (1 + jΔθ/2)/(1 − jΔθ/2), a rotation (the Cayley transform) that preserves |V| and needs no sine.
 */
export function advance(isLimited: bool): void {
  const size = header(At.NodeCount);
  const voltage = header(At.Voltage);
  const step = header(At.Mismatch);
  const kind = header(At.Kind);
  let largest = f64x2(MAX_ANGLE_STEP, MAX_MAGNITUDE_STEP);
  for (let i: usize = 0; i < size && isLimited; i++) {
    const free = v128.and(v128.load(step + 16 * i), inline.always(heldBy(load<u8>(kind + i))));
    largest = f64x2.pmax(largest, f64x2.abs(free));
  }
  const shares = f64x2.div(f64x2(MAX_ANGLE_STEP, MAX_MAGNITUDE_STEP), largest);
  const share = f64x2.pmin(shares, swapped(shares));
  const halfShare = f64x2.mul(share, f64x2.splat(0.5));
  const one = f64x2.splat(1);
  // Two nodes at a time. The arrays by node have room for an even number.
  for (let at: usize = 0; at < 16 * size; at += 32) {
    const first = v128.and(v128.load(step + at), inline.always(heldBy(load<u8>(kind + (at >> 4)))));
    const second = v128.and(v128.load(step + at, 16), inline.always(heldBy(load<u8>(kind + (at >> 4), 1))));
    const half = f64x2.mul(halfShare, v128.shuffle<f64>(first, second, 0, 2));
    const squared = f64x2.mul(half, half);
    const growth = f64x2.add(one, f64x2.mul(share, v128.shuffle<f64>(first, second, 1, 3)));
    const scale = f64x2.div(growth, f64x2.add(one, squared));
    const cos = f64x2.mul(f64x2.sub(one, squared), scale);
    const sin = f64x2.mul(f64x2.add(half, half), scale);
    const a = v128.load(voltage + at);
    const b = v128.load(voltage + at, 16);
    const re = v128.shuffle<f64>(a, b, 0, 2);
    const im = v128.shuffle<f64>(a, b, 1, 3);
    const newRe = f64x2.sub(f64x2.mul(re, cos), f64x2.mul(im, sin));
    const newIm = f64x2.add(f64x2.mul(re, sin), f64x2.mul(im, cos));
    v128.store(voltage + at, v128.shuffle<f64>(newRe, newIm, 0, 2));
    v128.store(voltage + at, v128.shuffle<f64>(newRe, newIm, 1, 3), 16);
  }
}
