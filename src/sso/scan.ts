import { InputError } from "../core/errors.js";
import { busIndex } from "../network/bus-index.js";
import type { BusId } from "../network/model.js";
import { add, type Complex, complex, div, scale } from "../numerics/complex.js";
import { GROUND } from "./circuit.js";
import { NodalMatrix } from "./modes/nodal-matrix.js";
import { capacitorsOf, type ModeSolver } from "./modes/solver.js";
import type { OperatingPoint } from "./operating-point.js";
import { omegaOf, sitesOf } from "./system.js";

/** Resistance and reactance at each frequency, in p.u. on the network's base. */
export interface ImpedanceCurve {
  readonly rPu: readonly number[];
  readonly xPu: readonly number[];
}

/** The positive-sequence impedance at a bus, against the frequency of the phase currents. */
export interface Scan {
  readonly bus: BusId;
  readonly fAbcHz: readonly number[];
  /** The grid without any farm, plant or modelled machine. */
  readonly passive: ImpedanceCurve;
  /** The grid with every device but those at this bus. */
  readonly grid: ImpedanceCurve;
  /** The devices at this bus, and their sum with `grid`: the loop in which they would oscillate. Null without any. */
  readonly farm: ImpedanceCurve | null;
  readonly loop: ImpedanceCurve | null;
  /** Where the loop's reactance (or else the grid's) rises through zero. A negative resistance there is a warning. */
  readonly resonances: readonly { readonly fAbcHz: number; readonly fDqHz: number; readonly rPu: number }[];
}

/** Keeps the scan off the poles that lossless branches have on the imaginary axis, in 1/s. */
const OFF_AXIS = 1e-6;

const curve = (z: readonly Complex[]): ImpedanceCurve => ({ rPu: z.map(({ re }) => re), xPu: z.map(({ im }) => im) });

export function scanImpedance(solver: ModeSolver, point: OperatingPoint, bus: BusId, fAbcHz: readonly number[]): Scan {
  const { system, circuit, deviceNodes } = solver;
  const index = busIndex(system.network, bus);
  const node = circuit.nodeOf[index];
  if (node === GROUND) throw new InputError(`No generator supplies bus ${bus}.`, "Scan another bus.");
  const matrix = new NodalMatrix(circuit, deviceNodes, capacitorsOf(point), omegaOf(system));
  const loading = solver.loading(point);
  const points = fAbcHz.map((hz) => complex(OFF_AXIS, 2 * Math.PI * (hz - system.gridHz)));
  const injection = new Float64Array(4 * matrix.size).with(4 * node, 1);
  const seen = (sizes: Float64Array): Complex[] => {
    const sized = { ...loading, sizes };
    return points.map((s) => {
      matrix.eliminate(s, sized);
      const [re, im] = matrix.solve(injection).subarray(4 * node);
      return complex(re, im);
    });
  };

  const own = [...deviceNodes.keys()].filter((f) => deviceNodes[f] === node && loading.sizes[f] > 0);
  const admittance = (f: number, s: Complex): Complex => {
    loading.admittances[f].evaluate(s);
    return scale(complex(loading.admittances[f].sequences[0], loading.admittances[f].sequences[1]), loading.sizes[f]);
  };
  const grid = seen(loading.sizes.map((size, f) => (own.includes(f) ? 0 : size)));
  const farm = own.length > 0 && points.map((s) => div(complex(1), own.map((f) => admittance(f, s)).reduce(add)));
  const loop = farm ? farm.map((z, i) => add(z, grid[i])) : grid;
  const isCovered = (hz: number): boolean =>
    solver.devices.every(({ rangeHz: [low, high] }, f) => {
      const quality = sitesOf(system)[f]?.fitted?.quality;
      if (loading.sizes[f] === 0) return true;
      if (quality?.frame === "abc") return hz >= quality.fromHz && hz <= quality.toHz;
      return Math.abs(system.gridHz - hz) >= low && Math.abs(system.gridHz - hz) <= high;
    });
  const resonances = loop.slice(1).flatMap((after, i) => {
    const before = loop[i];
    if (!(before.im < 0 && after.im >= 0)) return [];
    const share = before.im / (before.im - after.im);
    const hz = fAbcHz[i] + share * (fAbcHz[i + 1] - fAbcHz[i]);
    const fDqHz = Math.abs(system.gridHz - hz);
    // Near the grid's own frequency the controls' integrators make the reactance jump.
    if (fDqHz < system.gridHz / 6 || !isCovered(hz)) return [];
    return [{ fAbcHz: hz, fDqHz, rPu: before.re + share * (after.re - before.re) }];
  });
  return {
    bus: system.network.buses[index].id,
    fAbcHz,
    passive: curve(seen(loading.sizes.map(() => 0))),
    grid: curve(grid),
    farm: farm ? curve(farm) : null,
    loop: farm ? curve(loop) : null,
    resonances,
  };
}
