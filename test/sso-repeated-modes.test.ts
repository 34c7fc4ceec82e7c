import { expect, test } from "vitest";
import { openModeSolver } from "../src/index.js";
import { GRID, twoLines } from "./support/sso.js";

const byBus = (prefix, buses, value) => Object.fromEntries(buses.map((bus) => [`${prefix}${bus}`, value]));

/** A study of identical feeders from a hub, bus 1, to `ends`. Lines T and T2 join the hub to the grid. */
function hubStudy(ends, [feeder, first, second], study, machines = []) {
  const lines = [
    { id: "T", from: 0, to: 1, ...first },
    { id: "T2", from: 0, to: 1, rPu: 0.01, ...second },
    ...ends.map((to) => ({ id: `F${to}`, from: 1, to, ...feeder })),
  ];
  const buses = [0, 1, ...ends].map((id) => ({ id, kv: 230 }));
  const generators = [{ ...GRID, bus: 0, vm: 1.02, pMw: 300, ratingMva: 4000 }, ...machines];
  return twoLines(study, { frequencyHz: 50, buses, lines, generators, loads: [{ bus: 1, pMw: 150, qMvar: 20 }] });
}

async function expectAllFound(study, linesOut, least) {
  const solver = await openModeSolver(study);
  const point = solver.solve({ ...solver.system.normal, linesOut });
  const due = (modes) => modes.filter(({ sigma, fDqHz }) => sigma > -0.5 && fDqHz > 0.5 && fDqHz < 48);
  const [found, all] = [solver.fastModes(point), solver.allModes(point)].map(due);
  expect(all.length).toBeGreaterThanOrEqual(least);
  expect(found.map(({ sigma, fDqHz }) => [sigma, fDqHz])).toEqual(
    all.map(({ sigma, fDqHz }) => [expect.closeTo(sigma, 3), expect.closeTo(fDqHz, 3)]),
  );
}

test.each([0.15981, 0.3, 0.6])("three identical shafts at a compensation of %f have double modes", async (share) => {
  const ends = [2, 3, 4];
  const plants = ends.flatMap((bus) =>
    [
      { kind: "grid-following", unitMva: 2, parameters: { Kpp: 37.645, Kip: 1200.7 } },
      { kind: "grid-forming", unitMva: 1, parameters: { Dp: 0.042883, Xv: 0.12548 } },
    ].map((plant) => ({ ...plant, bus, units: 16, pu: -0.10931 })),
  );
  const shaft = { H: [1.65289, 1.04293], K: [15.2982], D: [0.033058, 0.020859], generator: 1 };
  const study = hubStudy(
    ends,
    [{ xPu: 0.272195, rPu: 0.011221 }, { xPu: 0.04895, rPu: 0.001443 }, { xPu: 0.19345 }],
    { compensation: byBus("F", ends, share), farms: [], plants, machines: { models: byBus("G", ends, { shaft }) } },
    ends.map((bus) => ({ id: `G${bus}`, bus, vm: 1.02, pMw: 50, ratingMva: 100 })),
  );
  await expectAllFound(study, ["T2"], 3);
});

test("five identical farms, each behind its own capacitor, have a fourfold mode that barely grows", async () => {
  const ends = [2, 3, 4, 5, 6];
  const plant = { kind: "grid-following", units: 24, unitMva: 2, pu: 0.31974 };
  const study = hubStudy(
    ends,
    [{ xPu: 0.289701, rPu: 0.0081678 }, { xPu: 0.074888, rPu: 0.0021613 }, { xPu: 0.11807 }],
    {
      compensation: { T: 0.0865976, ...byBus("F", ends, 0.0343417) },
      farms: ends.map((bus) => ({ bus, turbines: 24, turbine: { Kpr: 0.187817, Kpp: 146.19 } })),
      plants: ends.map((bus) => ({ ...plant, bus, parameters: { Kpp: 146.19, Kip: 1314.7 } })),
      windMs: 11.1212,
    },
  );
  await expectAllFound(study, [], 4);
});
