// The loop of `CurrentIteration`, where its equations are. Arguments other than counts are byte offsets.
import { solve } from "../../numerics/assembly/index";

/** a conj(b). */
function timesConjugate(a: v128, b: v128): v128 {
  const straight = f64x2.mul(a, v128.shuffle<f64>(b, b, 0, 0));
  const crossed = f64x2.mul(v128.shuffle<f64>(a, a, 1, 0), v128.shuffle<f64>(b, b, 1, 1));
  return f64x2.add(straight, f64x2.mul(crossed, f64x2(1, -1)));
}

/** |a|², in both lanes. */
function square(a: v128): v128 {
  const parts = f64x2.mul(a, a);
  return f64x2.add(parts, v128.shuffle<f64>(parts, parts, 1, 0));
}

/**
 * Iterates at most `most` times, and returns how often; 0 when it did not converge. The memory begins with five vectors
 * of a pair a node: V, S, d, W, and a byte a node that is 0 where the node is PQ.
 */
export function iterate(
  size: usize,
  count: usize,
  values: usize,
  starts: usize,
  columns: usize,
  tolerance: f64,
  most: i32,
): i32 {
  const stride = size * 16;
  const limit = f64x2.splat(tolerance * tolerance);
  for (let iteration = 0; iteration <= most; iteration++) {
    let within = i64x2.splat(-1);
    for (let node: usize = 0; node < size; node++) {
      if (load<u8>(4 * stride + node)) continue;
      const at = node * 16;
      const v = v128.load(at);
      const vv = square(v);
      const current = f64x2.div(timesConjugate(v, v128.load(at + stride)), vv);
      const w = f64x2.add(current, timesConjugate(v128.load(at + 2 * stride), v));
      within = v128.and(within, f64x2.lt(f64x2.mul(square(f64x2.sub(w, v128.load(at + 3 * stride))), vv), limit));
      v128.store(at + 3 * stride, w);
    }
    if (iteration > 0 && i64x2.all_true(within)) return iteration;
    for (let node: usize = 0; node < size; node++) {
      if (!load<u8>(4 * stride + node)) v128.store(16 * node, v128.load(16 * node + 3 * stride));
    }
    solve(size, count, values, starts, columns, 0);
  }
  return 0;
}
