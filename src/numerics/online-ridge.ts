import code from "#wasm/numerics/ridge";
import { kernelMemory } from "./kernel-memory.js";

export interface RidgeSettings {
  /** The share of its weight that a sample keeps at each later one. */
  readonly retention: number;
  /** It counts in samples: it pulls the coefficients towards their prior as much as that many samples would. */
  readonly penalty: number;
}

type Add = (
  own: number,
  size: number,
  features: number,
  prior: number,
  target: number,
  weight: number,
  retention: number,
  penalty: number,
) => void;

/**
 * Ridge regressions on streams, with exponential forgetting. Each sample updates the normal equations and takes one
 * Gauss-Seidel sweep from the last solution.
 */
export class OnlineRidges {
  /** Holds the coefficients of every regression, from `firstOf` on. They may be set before its first sample. */
  readonly coefficients: Float64Array;
  private readonly stride: number;
  private readonly kernel: Add;

  /** `count` regressions on `size` features each, which must share one unit. */
  constructor(
    count: number,
    private readonly size: number,
  ) {
    this.stride = (size + 2) * (size + (size & 1)) + 2;
    const memory = kernelMemory(Math.ceil((8 * this.firstOf(count)) / 2 ** 20));
    this.kernel = new WebAssembly.Instance(code, { env: { memory: memory as WebAssembly.Memory } }).exports.add as Add;
    this.coefficients = new Float64Array(memory.buffer);
  }

  /** The sample's features take the first place. */
  firstOf(regression: number): number {
    return (regression + 1) * this.stride;
  }

  /** Takes the features that start at `features[at]` for the next calls of `add`. */
  setFeatures(features: Float64Array, at: number): void {
    for (let i = 0; i < this.size; i++) this.coefficients[i] = features[at + i];
  }

  /** Adds a sample to a regression, whose prior is the coefficients of another. */
  add(regression: number, prior: number, target: number, weight: number, { retention, penalty }: RidgeSettings): void {
    this.kernel(
      8 * this.firstOf(regression),
      this.size,
      0,
      8 * this.firstOf(prior),
      target,
      weight,
      retention,
      penalty,
    );
  }
}
