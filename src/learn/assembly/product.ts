// Matrices are row-major f32. Addresses and strides are in bytes; a stride covers a multiple of eight columns.
// Multiplication and addition stay separate, and sums run in a fixed order, so every machine gives the same bits.

/** For each set of non-zero lanes, the swizzle that moves them to the front. */
const PACK = memory.data(16 * 16, 16);
for (let mask: usize = 0; mask < 16; mask++) {
  let slot = PACK + 16 * mask;
  for (let lane: u32 = 0; lane < 4; lane++) {
    store<u32>(slot, 0x03020100 + 0x04040404 * lane);
    slot += 4 * ((mask >> lane) & 1);
  }
}

/**
 * Lists a row's non-zero entries from `list` on, each as its value and the offset of the row of B that it multiplies.
 */
function listRow(list: usize, row: usize, inner: usize, strideB: u32): usize {
  const step = i32x4.splat(4 * strideB);
  let offsets = i32x4(0, strideB, 2 * strideB, 3 * strideB);
  for (let k: usize = 0; k < inner; k += 4) {
    const values = v128.load(row + 4 * k);
    let mask = i32x4.bitmask(f32x4.ne(values, f32x4.splat(0)));
    if (inner - k < 4) mask &= (1 << i32(inner - k)) - 1;
    const pack = v128.load(PACK + 16 * mask);
    const kept = i8x16.swizzle(values, pack);
    const at = i8x16.swizzle(offsets, pack);
    v128.store(list, v128.shuffle<f32>(kept, at, 0, 4, 1, 5));
    v128.store(list, v128.shuffle<f32>(kept, at, 2, 6, 3, 7), 16);
    list += 8 * popcnt(mask);
    offsets = i32x4.add(offsets, step);
  }
  return list;
}

/** 32 columns of C, each row in eight registers. The 32 columns of B stay in the first-level cache meanwhile. */
function wideColumns(c: usize, strideC: usize, b: usize, bias: usize, ends: usize, rows: usize): void {
  let entry = ends + 4 * rows;
  for (let row: usize = 0; row < rows; row++, c += strideC) {
    let s0 = v128.load(bias, 0);
    let s1 = v128.load(bias, 16);
    let s2 = v128.load(bias, 32);
    let s3 = v128.load(bias, 48);
    let s4 = v128.load(bias, 64);
    let s5 = v128.load(bias, 80);
    let s6 = v128.load(bias, 96);
    let s7 = v128.load(bias, 112);
    const end = load<usize>(ends + 4 * row);
    while (entry < end) {
      const x = v128.load32_splat(entry);
      const w = b + load<usize>(entry, 4);
      s0 = f32x4.add(s0, f32x4.mul(x, v128.load(w, 0)));
      s1 = f32x4.add(s1, f32x4.mul(x, v128.load(w, 16)));
      s2 = f32x4.add(s2, f32x4.mul(x, v128.load(w, 32)));
      s3 = f32x4.add(s3, f32x4.mul(x, v128.load(w, 48)));
      entry += 8;
      // Breaking in mid-loop keeps V8 from issuing all eight loads first, for which it has too few registers.
      if (entry >= end) {
        s4 = f32x4.add(s4, f32x4.mul(x, v128.load(w, 64)));
        s5 = f32x4.add(s5, f32x4.mul(x, v128.load(w, 80)));
        s6 = f32x4.add(s6, f32x4.mul(x, v128.load(w, 96)));
        s7 = f32x4.add(s7, f32x4.mul(x, v128.load(w, 112)));
        break;
      }
      s4 = f32x4.add(s4, f32x4.mul(x, v128.load(w, 64)));
      s5 = f32x4.add(s5, f32x4.mul(x, v128.load(w, 80)));
      s6 = f32x4.add(s6, f32x4.mul(x, v128.load(w, 96)));
      s7 = f32x4.add(s7, f32x4.mul(x, v128.load(w, 112)));
    }
    v128.store(c, s0, 0);
    v128.store(c, s1, 16);
    v128.store(c, s2, 32);
    v128.store(c, s3, 48);
    v128.store(c, s4, 64);
    v128.store(c, s5, 80);
    v128.store(c, s6, 96);
    v128.store(c, s7, 112);
  }
}

/** Eight columns of C. */
function narrowColumns(c: usize, strideC: usize, b: usize, bias: usize, ends: usize, rows: usize): void {
  let entry = ends + 4 * rows;
  for (let row: usize = 0; row < rows; row++, c += strideC) {
    let s0 = v128.load(bias, 0);
    let s1 = v128.load(bias, 16);
    for (const end = load<usize>(ends + 4 * row); entry < end; entry += 8) {
      const x = v128.load32_splat(entry);
      const w = b + load<usize>(entry, 4);
      s0 = f32x4.add(s0, f32x4.mul(x, v128.load(w, 0)));
      s1 = f32x4.add(s1, f32x4.mul(x, v128.load(w, 16)));
    }
    v128.store(c, s0, 0);
    v128.store(c, s1, 16);
  }
}

/**
 * C = A B + bias, for A of `rows` × `inner`. B and C share a stride. After a ReLU about half of A is zero, so
 * A is first listed without its zeros, in `scratch`: 4 + 8 `inner` bytes a row, and 32 more.
 */
export function multiply(
  c: usize,
  a: usize,
  b: usize,
  bias: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  strideA: usize,
  stride: usize,
  scratch: usize,
): void {
  let list = scratch + 4 * rows;
  for (let row: usize = 0; row < rows; row++) {
    list = listRow(list, a + row * strideA, inner, u32(stride));
    store<usize>(scratch + 4 * row, list);
  }
  let at: usize = 0;
  for (; at + 128 <= 4 * columns; at += 128) wideColumns(c + at, stride, b + at, bias + at, scratch, rows);
  for (; at < 4 * columns; at += 32) narrowColumns(c + at, stride, b + at, bias + at, scratch, rows);
}

function laneSum(v: v128): f32 {
  const pairs = f32x4.add(v, v128.shuffle<f32>(v, v, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** Adds the products of eight values and the eight at `at`. */
function addProducts(sum: v128, low: v128, high: v128, at: usize): v128 {
  return f32x4.add(sum, f32x4.add(f32x4.mul(low, v128.load(at)), f32x4.mul(high, v128.load(at, 16))));
}

/**
 * C = scale A Bᵀ where X is not zero, and 0 elsewhere: a dot product for each such entry, four at a time. C and X are
 * `rows` × `columns` with one stride; A and B share the other, and are padded with zeros past `inner`.
 */
export function multiplyMasked(
  c: usize,
  a: usize,
  b: usize,
  x: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  strideC: usize,
  stride: usize,
  scale: f32,
  scratch: usize,
): void {
  memory.fill(c, 0, rows * strideC);
  for (let row: usize = 0; row < rows; row++, a += stride, c += strideC, x += strideC) {
    const end = listRow(scratch, x, columns, 1);
    for (let entry = scratch; entry < end; entry += 32) {
      // A last group of fewer than four repeats its last entry.
      const j0 = load<usize>(entry, 4);
      const j1 = load<usize>(min(entry + 8, end - 8), 4);
      const j2 = load<usize>(min(entry + 16, end - 8), 4);
      const j3 = load<usize>(min(entry + 24, end - 8), 4);
      const b0 = b + j0 * stride;
      const b1 = b + j1 * stride;
      const b2 = b + j2 * stride;
      const b3 = b + j3 * stride;
      let s0 = f32x4.splat(0);
      let s1 = f32x4.splat(0);
      let s2 = f32x4.splat(0);
      let s3 = f32x4.splat(0);
      // V8 makes faster code of this than of a `for` loop.
      let k: usize = 0;
      do {
        const from = a + k;
        const low = v128.load(from);
        const high = v128.load(from, 16);
        s0 = inline.always(addProducts(s0, low, high, b0 + k));
        s1 = inline.always(addProducts(s1, low, high, b1 + k));
        s2 = inline.always(addProducts(s2, low, high, b2 + k));
        s3 = inline.always(addProducts(s3, low, high, b3 + k));
        k += 32;
      } while (k < 4 * inner);
      store<f32>(c + 4 * j0, scale * laneSum(s0));
      store<f32>(c + 4 * j1, scale * laneSum(s1));
      store<f32>(c + 4 * j2, scale * laneSum(s2));
      store<f32>(c + 4 * j3, scale * laneSum(s3));
    }
  }
}

/** `to` = `from`ᵀ, in blocks of 4 × 4: both must have room for `rows` and `columns` rounded up to four. */
export function transpose(to: usize, from: usize, rows: usize, columns: usize, strideTo: usize, stride: usize): void {
  for (let row: usize = 0; row < rows; row += 4) {
    for (let column: usize = 0; column < columns; column += 4) {
      const source = from + row * stride + 4 * column;
      const r0 = v128.load(source);
      const r1 = v128.load(source + stride);
      const r2 = v128.load(source + 2 * stride);
      const r3 = v128.load(source + 3 * stride);
      const low01 = v128.shuffle<f32>(r0, r1, 0, 4, 1, 5);
      const low23 = v128.shuffle<f32>(r2, r3, 0, 4, 1, 5);
      const high01 = v128.shuffle<f32>(r0, r1, 2, 6, 3, 7);
      const high23 = v128.shuffle<f32>(r2, r3, 2, 6, 3, 7);
      const target = to + column * strideTo + 4 * row;
      v128.store(target, v128.shuffle<f64>(low01, low23, 0, 2));
      v128.store(target + strideTo, v128.shuffle<f64>(low01, low23, 1, 3));
      v128.store(target + 2 * strideTo, v128.shuffle<f64>(high01, high23, 0, 2));
      v128.store(target + 3 * strideTo, v128.shuffle<f64>(high01, high23, 1, 3));
    }
  }
}
