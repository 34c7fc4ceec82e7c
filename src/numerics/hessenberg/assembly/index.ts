// The reduction of `eigenvalues.ts`, two numbers at a time. The matrix is at the start of memory, row by row, and two
// working vectors follow it.

import { addScaled } from "../../staircase/assembly/lanes";

/** Zeroes everything below the first subdiagonal by Householder reflections I − v·vᵀ. */
export function reduce(n: usize): void {
  const row: usize = 8 * n;
  const v = n * row;
  const w = v + row;
  for (let k: usize = 1; k + 1 < n; k++) {
    const column: usize = 8 * (k - 1);
    let squares: f64 = 0;
    for (let i = k; i < n; i++) {
      const value = load<f64>(i * row + column);
      store<f64>(v + 8 * i, value);
      squares += value * value;
    }
    if (squares === 0) continue;
    const size = load<f64>(v + 8 * k) < 0 ? -sqrt(squares) : sqrt(squares);
    store<f64>(v + 8 * k, load<f64>(v + 8 * k) + size);
    const unit = 1 / sqrt(size * load<f64>(v + 8 * k));
    // An odd count of columns takes in the one before, where both vectors are zero.
    const first: usize = 8 * (k - ((n - k) & 1));
    const bytes = row - first;
    store<f64>(v + column, 0);
    memory.fill(w, 0, row);
    for (let i = k; i < n; i++) {
      const weight = load<f64>(v + 8 * i) * unit;
      store<f64>(v + 8 * i, weight);
      if (weight !== 0) addScaled(w + first, i * row + first, weight, bytes);
      store<f64>(i * row + column, i === k ? -size : 0);
    }
    store<f64>(w + column, 0);
    for (let i: usize = 0; i < n; i++) {
      const weights = f64x2.splat(i < k ? 0 : load<f64>(v + 8 * i));
      let dots = f64x2.splat(0);
      for (let at = first, own = i * row; at < row; at += 16) {
        const values = f64x2.sub(v128.load(own + at), f64x2.mul(weights, v128.load(w + at)));
        v128.store(own + at, values);
        dots = f64x2.add(dots, f64x2.mul(values, v128.load(v + at)));
      }
      const dot = f64x2.extract_lane(dots, 0) + f64x2.extract_lane(dots, 1);
      if (dot !== 0) addScaled(i * row + first, v + first, -dot, bytes);
    }
  }
}
