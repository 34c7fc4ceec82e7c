import code from "#wasm/numerics/hessenberg";
import { type Complex, complex } from "./complex.js";
import { kernelMemory, reserve } from "./kernel-memory.js";

// Balancing, reduction to Hessenberg form and the double-shift QR iteration: Golub and Van Loan, Matrix Computations,
// sections 7.4 and 7.5. No eigenvectors are kept, so each QR sweep touches only the block that has yet to converge.

const MAX_SWEEPS_EACH = 60;

const memory = kernelMemory(32);
const kernels = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } }).exports as {
  reduce(order: number): void;
};

/** Scales rows and columns by powers of two until each row has about the norm of its column. */
function balance(a: Float64Array, n: number): void {
  for (let changed = true; changed; ) {
    changed = false;
    for (let i = 0; i < n; i++) {
      let column = 0;
      let row = 0;
      for (let j = 0; j < n; j++) {
        if (j === i) continue;
        column += Math.abs(a[j * n + i]);
        row += Math.abs(a[i * n + j]);
      }
      const factor = 2 ** Math.round(Math.log2(row / column) / 2);
      if (!(column * factor + row / factor < 0.95 * (column + row))) continue;
      changed = true;
      for (let j = 0; j < n; j++) {
        a[j * n + i] *= factor;
        a[i * n + j] /= factor;
      }
    }
  }
}

/** One implicit QR sweep over rows `low` to `high`, with two shifts of the given sum and product. */
function sweep(h: Float64Array, n: number, low: number, high: number, sum: number, product: number): void {
  const corner = low * n + low;
  let x = h[corner] * (h[corner] - sum) + h[corner + 1] * h[corner + n] + product;
  let y = h[corner + n] * (h[corner] + h[corner + n + 1] - sum);
  let z = h[corner + n] * h[corner + 2 * n + 1];
  for (let k = low; k < high; k++) {
    // The last reflection spans two rows. The third index then repeats the first, with a factor of zero.
    const third = k + 2 <= high ? 2 : 0;
    const left = k * n + k - 1;
    if (k > low) [x, y, z] = [h[left], h[left + n], third ? h[left + 2 * n] : 0];
    const size = (x < 0 ? -1 : 1) * Math.hypot(x, y, z);
    if (size === 0) continue;
    if (k > low) [h[left + third * n], h[left + n], h[left]] = [0, 0, -size];
    const v1 = y / (x + size);
    const v2 = z / (x + size);
    const tau = (x + size) / size;
    for (let at = k * n + k, end = k * n + high, down = third * n; at <= end; at++) {
      const t = tau * (h[at] + v1 * h[at + n] + v2 * h[at + down]);
      h[at] -= t;
      h[at + n] -= t * v1;
      h[at + down] -= t * v2;
    }
    for (let at = low * n + k, end = Math.min(k + 3, high) * n + k; at <= end; at += n) {
      const t = tau * (h[at] + v1 * h[at + 1] + v2 * h[at + third]);
      h[at] -= t;
      h[at + 1] -= t * v1;
      h[at + third] -= t * v2;
    }
  }
}

function eigenvaluesOfPair(a: number, b: number, c: number, d: number): Complex[] {
  const half = (a - d) / 2;
  const discriminant = half * half + b * c;
  const root = Math.sqrt(Math.abs(discriminant));
  if (discriminant < 0) return [complex(d + half, root), complex(d + half, -root)];
  const far = half + (half < 0 ? -root : root);
  return [complex(d + far), complex(far === 0 ? d : d - (b * c) / far)];
}

/** Every eigenvalue of a real `n` × `n` matrix, given row by row. In a complex pair, the one with Im > 0 is first. */
export function eigenvalues(matrix: ArrayLike<number>, n: number): Complex[] {
  reserve(memory, 8 * n * (n + 2));
  const h = new Float64Array(memory.buffer, 0, n * n);
  h.set(matrix);
  if (!h.every(Number.isFinite)) throw new RangeError("The matrix has an entry that is not finite.");
  balance(h, n);
  kernels.reduce(n);
  const maxNorm = h.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const found: Complex[] = [];
  for (let high = n - 1, sweeps = 0; high >= 0; ) {
    let low = high;
    for (; low > 0; low--) {
      const at = low * n + low;
      // A block that is slow to deflate is tested against the whole matrix's norm, not its own diagonal.
      const scale = sweeps > MAX_SWEEPS_EACH / 2 ? maxNorm : Math.abs(h[at]) + Math.abs(h[at - n - 1]) || maxNorm;
      if (Math.abs(h[at - 1]) <= Number.EPSILON * scale) break;
    }
    if (low > 0) h[low * n + low - 1] = 0;
    const last = high * n + high;
    const [a, b, c, d] = [h[last - n - 1], h[last - n], h[last - 1], h[last]];
    if (low >= high - 1) {
      found.push(...(low === high ? [complex(d)] : eigenvaluesOfPair(a, b, c, d)));
      [high, sweeps] = [low - 1, 0];
    } else if (++sweeps > MAX_SWEEPS_EACH * Math.max(n, 10)) {
      throw new RangeError("The QR iteration did not converge.");
    } else if (sweeps % 10 === 0) {
      // An exceptional shift breaks a cycle.
      const offset = Math.abs(c) + Math.abs(h[last - n - 2]);
      const centre = d + 0.75 * offset;
      sweep(h, n, low, high, 2 * centre, centre * centre + 0.4375 * offset * offset);
    } else sweep(h, n, low, high, a + d, a * d - b * c);
  }
  return found;
}
