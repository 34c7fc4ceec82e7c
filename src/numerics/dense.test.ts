import fc from "fast-check";
import { EigenvalueDecomposition, Matrix, solve } from "ml-matrix";
import { expect, test } from "vitest";
import { respond } from "../../test/support/matrix-fraction.js";
import { abs, add, complex, conj, div, mul, sqrt, sub } from "./complex.js";
import { eigenvalues } from "./eigenvalues.js";
import { leastSquares } from "./least-squares.js";
import { MatrixFraction } from "./matrix-fraction.js";
import { seededRandom } from "./random.js";
import { vectorFit } from "./vector-fitting.js";
import { tabulate } from "./vectors.js";

const gap = (from, to) => Math.max(...from.map((a) => Math.min(...to.map((b) => abs(sub(a, b))))));
const seeds = fc.integer({ min: 1, max: 1e6 });

test("a complex root squares to its argument", () => {
  const part = fc.integer({ min: -50, max: 50 });
  fc.assert(fc.property(part, part, (re, im) => abs(sub(mul(sqrt({ re, im }), sqrt({ re, im })), { re, im })) < 1e-12));
});

test("eigenvalues match another library's, and survive a similarity that spans twelve decades", () => {
  fc.assert(
    fc.property(seeds, fc.integer({ min: 1, max: 24 }), (seed, n) => {
      const random = seededRandom(seed);
      const a = tabulate(n * n, random.normal);
      const other = new EigenvalueDecomposition(Matrix.from1DArray(n, n, a));
      const wanted = other.realEigenvalues.map((re, k) => complex(re, other.imaginaryEigenvalues[k]));
      const scales = tabulate(n, () => 10 ** (12 * random.uniform()));
      const found = eigenvalues(
        a.map((value, at) => (value * scales[at % n]) / scales[Math.floor(at / n)]),
        n,
      );
      expect(found).toHaveLength(n);
      expect(Math.max(gap(found, wanted), gap(wanted, found))).toBeLessThan(1e-9);
    }),
  );
});

test("eigenvalues of a cyclic shift, on which plain QR stalls, are the roots of one", () => {
  const found = eigenvalues(
    tabulate(36, (at) => Number(at % 6 === (Math.floor(at / 6) + 1) % 6)),
    6,
  );
  const wanted = [0, 1, 2, 3, 4, 5].map((k) => complex(Math.cos((k * Math.PI) / 3), Math.sin((k * Math.PI) / 3)));
  expect(gap(wanted, found)).toBeLessThan(1e-12);
});

test("least squares gives a line's textbook slope and variance, and passes over a repeated column", () => {
  const x = Float64Array.of(0, 1, 2, 3);
  const fit = leastSquares([x.map(() => 1), x, x.map((value) => 2 * value)], Float64Array.of(1, 3, 4, 8));
  expect([...fit.solution, fit.squares, fit.variance(1)]).toEqual(
    [0.7, 2.2, 0, 1.8, 0.2].map((v) => expect.closeTo(v, 12)),
  );
});

test("a matrix fraction gives C(sI − A)⁻¹B and its stability, also when the inputs reach only some states", () => {
  fc.assert(
    fc.property(seeds, fc.integer({ min: 1, max: 8 }), fc.constantFrom(0.15, 1), (seed, half, density) => {
      const [random, n] = [seededRandom(seed), 2 * half];
      const draw = () => (random.uniform() < density ? random.normal() : 0);
      const a = tabulate(n * n, (at) => draw() - (at % (n + 1) === 0 ? Math.sqrt(n) : 0));
      const [b, c] = [tabulate(2 * n, draw), tabulate(2 * n, random.normal)];
      const fraction = new MatrixFraction(n).set(a, b, c);
      const response = new Float64Array(8);
      respond(fraction, 0.5, 2, response);
      // The complex solve, as a real one of twice the size.
      const real = Matrix.eye(n)
        .mul(0.5)
        .sub(Matrix.from1DArray(n, n, a));
      const whole = Matrix.eye(2)
        .kroneckerProduct(real)
        .add(
          new Matrix([
            [0, -2],
            [2, 0],
          ]).kroneckerProduct(Matrix.eye(n)),
        );
      const x = solve(whole, Matrix.from1DArray(2 * n, 2, [...b, ...b.map(() => 0)]));
      const y = Matrix.eye(2)
        .kroneckerProduct(Matrix.from1DArray(2, n, c))
        .mmul(x)
        .to1DArray();
      expect([...response]).toEqual([0, 4, 1, 5, 2, 6, 3, 7].map((k) => expect.closeTo(y[k], 7)));
      if (density === 1) expect(fraction.isStable()).toBe(eigenvalues(a, n).every(({ re }) => re < 0));
    }),
  );
});

test("vector fitting recovers the poles of a rational function", () => {
  const [pair, residue] = [complex(-8, 140), complex(3, -20)];
  const omegas = Array.from({ length: 80 }, (_, i) => 5 + 6 * i);
  const terms = [
    [pair, residue],
    [conj(pair), conj(residue)],
    [complex(-30), complex(50)],
    [complex(-900), complex(-400)],
  ];
  const response = omegas.map((omega) => terms.map(([p, r]) => div(r, sub(complex(0, omega), p))).reduce(add));
  const fit = vectorFit(omegas, [response], 4);
  expect(Math.max(...fit.errors)).toBeLessThan(1e-9);
  expect(
    gap(
      terms.map(([pole]) => pole),
      [...fit.poles, ...fit.poles.map(conj)],
    ),
  ).toBeLessThan(1e-5);
});
