import { type Complex, complex } from "./complex.js";

/** The determinant of a small complex matrix, held as real and imaginary parts, which it overwrites. Rows are pivoted. */
export function determinant(m: Float64Array, size: number): Complex {
  const width = 2 * size;
  let re = 1;
  let im = 0;
  for (let k = 0, top = 0; k < width; k += 2, top += width) {
    let largest = top;
    let square = m[top + k] * m[top + k] + m[top + k + 1] * m[top + k + 1];
    for (let row = top + width; row < size * width; row += width) {
      const other = m[row + k] * m[row + k] + m[row + k + 1] * m[row + k + 1];
      if (other <= square) continue;
      largest = row;
      square = other;
    }
    if (square === 0) return complex(0);
    for (let j = k; j < width && largest !== top; j++) {
      // One of the exchanged rows changes sign, which keeps the determinant.
      const value = m[top + j];
      m[top + j] = m[largest + j];
      m[largest + j] = -value;
    }
    const a = m[top + k];
    const b = m[top + k + 1];
    const product = re * a - im * b;
    im = re * b + im * a;
    re = product;
    for (let row = top + width; row < size * width; row += width) {
      const x = (m[row + k] * a + m[row + k + 1] * b) / square;
      const y = (m[row + k + 1] * a - m[row + k] * b) / square;
      for (let j = k + 2; j < width; j += 2) {
        m[row + j] -= x * m[top + j] - y * m[top + j + 1];
        m[row + j + 1] -= x * m[top + j + 1] + y * m[top + j];
      }
    }
  }
  return complex(re, im);
}
