// A radial study as `peers/feeder_search.py` takes it: a tree in p.u. on 1 MVA, with the options of each edge.
import { groupBy } from "../../dist/core/group-by.js";
import { annuityFactor } from "../../dist/equipment/finance.js";
import { grownSeries } from "../../dist/grid/study.js";
import { withTap } from "../../dist/network/taps.js";

/** Parallel `units` as one: the impedance, the shunt admittance, and the current at which the first reaches its limit. */
function merged(units, kv, rating, vm) {
  const admittances = units.map(({ rOhm: r, xOhm: x }) => [r, -x].map((it) => (it * kv ** 2) / (r * r + x * x)));
  const [g, b] = [0, 1].map((k) => admittances.reduce((total, it) => total + it[k], 0));
  const limits = units.map((it, n) => ((it[rating] || 1e3) * Math.hypot(g, b)) / Math.hypot(...admittances[n]));
  return {
    z: [g, -b].map((it) => it / (g * g + b * b)),
    y: ["gSiemens", "bSiemens"].map((key) => kv ** 2 * units.reduce((total, it) => total + (it[key] ?? 0), 0)),
    limit: Math.min(...limits) * Math.min(1, units[0].ratio ?? 1),
    source: vm / (units[0].ratio ?? 1),
  };
}

/** What may become of a corridor: nothing, another tap position, or a cable in its place or beside it. */
function choicesOf({ measures, economics, stations }, units, kv, k) {
  const [{ id, tapChanger, lengthKm: km }] = units;
  const positions = tapChanger && measures.taps ? [-3, -2, -1, 1, 2, 3, 4].map((it) => it + tapChanger.position) : [];
  const taps = positions
    .filter((it) => it >= tapChanger.minPosition && it <= tapChanger.maxPosition)
    .map((position) => ({
      id: `tap ${stations.find(({ branches }) => branches.includes(k)).name} ${position}`,
      units: units.map((it) => withTap(it, position)),
    }));
  const cables = (km ? measures.lines : []).flatMap((type, n) => {
    const ratingMva = (Math.sqrt(3) * kv * type.maxA) / 1000;
    const cable = { rOhm: type.rOhmPerKm * km, xOhm: type.xOhmPerKm * km, ratingMva, emergencyMva: ratingMva };
    cable.bSiemens = 100 * Math.PI * type.cNfPerKm * 1e-9 * km;
    const cost = km * type.costPerKm * annuityFactor(economics.discountRate, type.years);
    const isBetter = ratingMva > 1.001 * units[0].ratingMva || cable.rOhm < 0.999 * units[0].rOhm;
    return [
      ...(isBetter ? [{ id: `line ${id} replace ${n}`, units: [cable], cost }] : []),
      { id: `line ${id} parallel ${n}`, units: [...units, cable], cost },
    ];
  });
  return [{ units }, ...taps, ...cables];
}

export function radialCase(study) {
  const { network, limits, measures } = study;
  const joined = new Map(network.switches.flatMap(({ from, to, closed }) => (closed ? [[to, from]] : [])));
  const nodeOf = (bus) => (joined.has(bus) ? nodeOf(joined.get(bus)) : bus);
  const closed = network.branches.filter((it) => it.inService !== false && !it.openAt);
  const corridors = new Set(groupBy(closed, ({ from, to }) => `${[from, to].map(nodeOf).sort()}`).values());
  const edges = [];
  const grow = (node, parent, vm) => {
    for (const units of corridors) {
      const ends = [units[0].from, units[0].to].map(nodeOf);
      if (!ends.includes(node) || !corridors.delete(units)) continue;
      const { id, kv, minVm = 0.9, maxVm = 1.1 } = network.buses.find((it) => it.id === ends[1 - ends.indexOf(node)]);
      const options = choicesOf(study, units, kv, network.branches.indexOf(units[0])).map(({ units: some, ...it }) => {
        const left = limits.outages && some.length > 1 ? some.map((_, n) => some.toSpliced(n, 1)) : [];
        const outages = new Map(left.map((rest) => [rest[0].rOhm, merged(rest, kv, "emergencyMva", vm)]));
        return { cost: 0, ...it, ...merged(some, kv, "ratingMva", vm), outages: [...outages.values()] };
      });
      const charged = network.branches.filter(
        (it) => it.openAt && nodeOf(it[it.openAt === "to" ? "from" : "to"]) === id,
      );
      const b = kv ** 2 * charged.reduce((total, it) => total + (it.bSiemens ?? 0), 0);
      grow(id, edges.push({ id, parent, minVm, maxVm, b, options, isLine: units[0].kind === "line" }) - 1, vm);
    }
  };
  for (const { bus, vm, control } of network.generators) if (control === "slack") grow(nodeOf(bus), -1, vm);
  const series = grownSeries(study);
  const keyOf = ({ values }) => `${values.subarray(0, 400)}`;
  const shapes = new Map(series.map((it) => [keyOf(it), [...it.values]]));
  const byNode = groupBy(series, ({ bus }) => nodeOf(bus));
  const matrix = (signs) =>
    edges.map(({ id }) =>
      [...shapes.keys()].map((key) =>
        (byNode.get(id) ?? []).reduce(
          (total, it) => total + (keyOf(it) === key ? (signs[it.quantity] ?? 0) * it.scale : 0),
          0,
        ),
      ),
    );
  return {
    ...{ edges, shapes: [...shapes.values()], pricePerMwh: study.pricePerMwh[0], ...measures.curtailment },
    mw: matrix({ generationMw: 1, loadMw: -1 }),
    mvar: matrix({ generationMvar: 1, loadMvar: -1 }),
    plants: matrix({ generationMw: 1 }),
  };
}
