import { SparseLu } from "../numerics/sparse-lu.js";
import type { Circuit } from "./circuit.js";
import type { Equations } from "./equations.js";
import { DEAD, PQ, PV, type Roles, SLACK } from "./roles.js";
import { perUnit, RADIANS_PER_DEGREE } from "./two-port.js";

/** Sets the voltages from `polar` (angle and magnitude of each node), except where a node has a set point. */
function setVoltages({ voltage, kind }: Equations, roles: Roles, polar: Float64Array): void {
  for (let i = 0; i < kind.length; i++) {
    const angle = kind[i] === SLACK ? roles.vaRad[i] : polar[2 * i];
    const vm = kind[i] === DEAD ? 0 : kind[i] === PQ ? polar[2 * i + 1] : roles.vm[i];
    voltage[2 * i] = vm * Math.cos(angle);
    voltage[2 * i + 1] = vm * Math.sin(angle);
  }
}

/** Starts from the voltages in the file, if it holds more than a flat profile. */
export function startFromFile(equations: Equations, roles: Roles): boolean {
  const { network, nodeOf, size } = equations.circuit;
  const { buses } = network;
  if (buses.some(({ vm }) => !vm) || buses.every(({ vaDeg }) => vaDeg === buses[0].vaDeg)) return false;
  const polar = new Float64Array(2 * size);
  buses.forEach(({ vm = 1, vaDeg = 0 }, i) => {
    polar[2 * nodeOf[i]] = vaDeg * RADIANS_PER_DEGREE;
    polar[2 * nodeOf[i] + 1] = vm;
  });
  setVoltages(equations, roles, polar);
  return true;
}

/** The angles at no load along a tree grown from the slacks. They tell a shift of 330° from one of −30°. */
function treeAngles({ from, to, joins, branches, branchesAt }: Circuit, roles: Roles): Float64Array {
  const angle = roles.vaRad.slice();
  const reached = new Set([...roles.kind.keys()].filter((node) => roles.kind[node] === SLACK));
  for (const node of reached) {
    for (const k of branchesAt[node]) {
      const other = from[k] + to[k] - node;
      if (!joins[k] || reached.has(other)) continue;
      angle[other] = angle[node] + (branches[k].shiftDeg ?? 0) * RADIANS_PER_DEGREE * (other === to[k] ? -1 : 1);
      reached.add(other);
    }
  }
  return angle;
}

/** The power that each node sends into a lossless network. An island's surplus stands for its losses. */
function losslessPower({ scheduled, kind }: Equations, { island }: Roles): Float64Array {
  const surplus = new Float64Array(kind.length);
  const load = new Float64Array(kind.length);
  kind.forEach((_, i) => {
    surplus[island[i]] += scheduled[2 * i];
    load[island[i]] += Math.max(0, -scheduled[2 * i]);
  });
  const lossShare = surplus.map((power, k) => (power > 0 && power < 0.1 * load[k] ? power / load[k] : 0));
  return surplus.map((_, i) => scheduled[2 * i] + Math.min(0, scheduled[2 * i]) * lossShare[island[i]]);
}

/**
 * Starts from two linear estimates, solved together: angles from the DC power flow, and ln|V| from the set points,
 * spread through the branches and their ratios. Unlike a flat start, it drives no large current through a short branch.
 */
export function startFromEstimate(equations: Equations, roles: Roles): boolean {
  const { circuit, kind } = equations;
  const { size, from, to, joins, branches, network } = circuit;
  const lu = new SparseLu(circuit.pattern);
  const m = lu.values;
  const x = new Float64Array(2 * size);
  const tree = treeAngles(circuit, roles);
  /** Adds weight × (xi − xj − offset) to equation `part` of node `i`. */
  const couple = (i: number, j: number, part: number, weight: number, offset: number): void => {
    if (kind[i] > (part === 0 ? PV : PQ)) return;
    m[4 * i + 3 * part] += weight;
    m[lu.slot(i, j) + 3 * part] -= weight;
    x[2 * i + part] += weight * offset;
  };
  branches.forEach((branch, k) => {
    if (!joins[k]) return;
    const { r, x: inductive, xc, ratio, toRatio, shiftRad } = perUnit(network, branch);
    const weight = 1 / Math.hypot(r, inductive - xc);
    const turns = Math.round((tree[from[k]] - tree[to[k]] - shiftRad) / (2 * Math.PI));
    [shiftRad + 2 * Math.PI * turns, Math.log(ratio / toRatio)].forEach((offset, part) => {
      const signed = part === 0 && xc - inductive > Math.abs(r) ? -weight : weight;
      couple(from[k], to[k], part, signed, offset);
      couple(to[k], from[k], part, signed, -offset);
    });
  });
  const power = losslessPower(equations, roles);
  for (let i = 0; i < size; i++) {
    x[2 * i] += kind[i] > PV ? roles.vaRad[i] : power[i];
    if (kind[i] > PV) m[4 * i] = 1;
    if (kind[i] === PQ) continue;
    m[4 * i + 3] = 1;
    x[2 * i + 1] = Math.log(roles.vm[i] || 1);
  }
  lu.factorise();
  lu.solve(x);
  for (let i = 0; i < size; i++) x[2 * i + 1] = Math.exp(x[2 * i + 1]);
  setVoltages(equations, roles, x);
  return true;
}

/** Starts from 1 p.u. and the angles at no load. */
export function startFlat(equations: Equations, roles: Roles): boolean {
  const tree = treeAngles(equations.circuit, roles);
  setVoltages(
    equations,
    roles,
    equations.voltage.map((_, i) => (i % 2 ? 1 : tree[i / 2])),
  );
  return true;
}

/** Applies the set points to the present voltages. False when a re-energised node has no voltage to start from. */
export function holdSetPoints(equations: Equations, roles: Roles): boolean {
  const { voltage, kind } = equations;
  for (let i = 0; i < kind.length; i++) {
    if (voltage[2 * i] === 0 && voltage[2 * i + 1] === 0 && kind[i] !== DEAD) return false;
    if (kind[i] === PQ) continue;
    const vm = equations.vm(i);
    const isSlack = kind[i] === SLACK;
    const held = kind[i] === DEAD ? 0 : roles.vm[i];
    voltage[2 * i] = held && held * (isSlack ? Math.cos(roles.vaRad[i]) : voltage[2 * i] / vm);
    voltage[2 * i + 1] = held && held * (isSlack ? Math.sin(roles.vaRad[i]) : voltage[2 * i + 1] / vm);
  }
  return true;
}
