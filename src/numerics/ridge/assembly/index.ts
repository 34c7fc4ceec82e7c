// The update of `online-ridge.ts`, two numbers at a time. Every vector is padded with zeros to `bytes`, a whole number of
// lanes. A regression holds its coefficients, its moments, the rows of its Gram matrix, and then its weight and trace.

/** Adds a sample to the regression at `own`. `prior` is the address of the coefficients that it is pulled towards. */
export function add(
  own: usize,
  size: usize,
  features: usize,
  prior: usize,
  target: f64,
  weight: f64,
  retention: f64,
  penalty: f64,
): void {
  const bytes: usize = 8 * (size + (size & 1));
  const moments = own + bytes;
  const totals = moments + bytes + size * bytes;
  let squares: f64 = 0;
  for (let i: usize = 0; i < 8 * size; i += 8) squares += load<f64>(features + i) * load<f64>(features + i);
  const samples = retention * load<f64>(totals) + 1;
  const trace = retention * load<f64>(totals, 8) + weight * squares;
  store<f64>(totals, samples);
  store<f64>(totals, trace, 8);
  const ridge = (penalty * trace) / (<f64>size * samples) + 1e-12;
  const retained = f64x2.splat(retention);
  for (let i: usize = 0, row = moments + bytes; i < 8 * size; i += 8, row += bytes) {
    const weighted = weight * load<f64>(features + i);
    const moment = retention * load<f64>(moments + i) + weighted * target;
    store<f64>(moments + i, moment);
    let residual = moment + ridge * (load<f64>(prior + i) - load<f64>(own + i));
    for (let j: usize = 0; j < bytes; j += 16) {
      const fresh = f64x2.mul(f64x2.splat(weighted), v128.load(features + j));
      const entries = f64x2.add(f64x2.mul(retained, v128.load(row + j)), fresh);
      v128.store(row + j, entries);
      // A coefficient that was just stored alone cannot be forwarded to a vector load.
      residual -= f64x2.extract_lane(entries, 0) * load<f64>(own + j);
      residual -= f64x2.extract_lane(entries, 1) * load<f64>(own + j, 8);
    }
    store<f64>(own + i, load<f64>(own + i) + residual / (load<f64>(row + i) + ridge));
  }
}
