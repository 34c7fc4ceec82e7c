import type { Network } from "../../network/model.js";
import { argMax } from "../../numerics/vectors.js";
import { AreaFlow, type SubnetworkYear } from "./area-flow.js";
import { type Gradient, Sensitivities } from "./sensitivities.js";
import type { Year } from "./year.js";

const SOURCE = "\0Thévenin source";

function withSource({ network, boundary }: SubnetworkYear, year: Year, r: number, x: number): Network {
  const { id, kv } = year.network.buses[boundary];
  const [rOhm, xOhm] = [r, x].map((it) => it * (kv || 1) ** 2);
  return {
    ...network,
    // The file's angles belong to the real slack.
    buses: [...network.buses.map(({ vm, vaDeg, ...bus }) => bus), { id: SOURCE, kv }],
    branches: [...network.branches, { id: SOURCE, kind: "line", from: id, to: SOURCE, rOhm, xOhm, equivalent: true }],
    generators: [...network.generators, { id: SOURCE, bus: SOURCE, control: "slack", pMw: 0 }],
  };
}

/**
 * A subnetwork on the Thévenin equivalent of the rest of its area. In each step the source has the boundary bus's intact
 * voltage, and the intact power is injected at that bus, so only what an outage changes flows through the impedance. The
 * source's bus and branch come last in `network`, and are not among `buses` and `branches`.
 */
export class Equivalent extends AreaFlow {
  /** Its own place of the boundary bus. */
  readonly boundary: number;
  /** That bus's voltage in each step with all in service. */
  readonly intactVm: Float32Array;
  /** The impedance's magnitude, in p.u. of voltage for each MVA. */
  readonly impedance: number;

  /** `response` is the gradient of the boundary bus's voltage in the intact `area`. */
  constructor(
    year: Year,
    readonly area: AreaFlow,
    private readonly part: SubnetworkYear,
    readonly response: Gradient,
    step: number,
  ) {
    const [n, vm] = [area.indexOf(part.boundary), year.vm[part.boundary]];
    const network = withSource(part, year, response.mw[n] * vm[step], response.mvar[n] * vm[step]);
    const series = area.series.filter(({ bus }) => part.isInner(bus));
    super({ ...part, network }, series, area.options);
    this.boundary = this.indexOf(part.boundary);
    this.intactVm = vm;
    this.impedance = Math.hypot(response.mw[n], response.mvar[n]);
    this.takeTapsOf(area);
  }

  override solve(step: number, onPass?: () => void): boolean {
    const { flow, boundary, part } = this;
    flow.injections.generationMw[boundary] = part.drawn.mw[step];
    flow.injections.generationMvar[boundary] = part.drawn.mvar[step];
    flow.setVoltage(this.buses.length, this.intactVm[step]);
    return super.solve(step, onPass);
  }

  override networkAt(step: number): Network {
    const network = super.networkAt(step);
    const { mw, mvar } = this.part.drawn;
    const { id } = network.buses[this.boundary];
    return {
      ...network,
      generators: [
        ...network.generators.map((it) => (it.id === SOURCE ? { ...it, vm: this.intactVm[step] } : it)),
        { id: `${SOURCE} injection`, bus: id, control: "power", pMw: mw[step], qMvar: mvar[step] },
      ],
    };
  }

  /** By how many MVA the subnetwork's power differs, in the present solution, from that with all in service. */
  changedMva(): number {
    const powers = this.flow.branchPowers();
    const source = 4 * this.branches.length;
    return Math.sqrt(powers[source] ** 2 + powers[source + 1] ** 2);
  }

  /** A gradient by its own buses as one by the area's. The others act through the voltage of the boundary bus. */
  inArea(own: Gradient): Gradient {
    const { area, buses, boundary, response } = this;
    const perVm = own.mvar[boundary] / (response.mvar[area.indexOf(buses[boundary])] || Infinity);
    const [mw, mvar] = [response.mw, response.mvar].map((all) => all.map((it) => perVm * it));
    for (const [n, i] of buses.entries()) [mw[area.indexOf(i)], mvar[area.indexOf(i)]] = [own.mw[n], own.mvar[n]];
    return { mw, mvar };
  }
}

const known = new WeakMap<AreaFlow, readonly Equivalent[]>();

/** Those of an area whose year has been solved. Their impedances are taken in the step with the highest losses. */
export function equivalentsOf(year: Year, area: AreaFlow): readonly Equivalent[] {
  if (area.subnetworks.length === 0) return [];
  if (!known.has(area)) {
    const step = argMax(area.lossMw);
    const sensitivities = new Sensitivities(area, area.networkAt(step), step);
    const equivalents = area.subnetworks
      .filter(({ boundary }) => sensitivities.isSolved && year.vm[boundary][step] > 0)
      .map((part) => new Equivalent(year, area, part, sensitivities.voltage(area.indexOf(part.boundary)), step));
    known.set(area, equivalents);
  }
  return known.get(area) ?? [];
}
