import { InputError } from "../core/errors.js";
import { type Elimination, minimumDegree } from "../numerics/ordering.js";
import { SparseLu } from "../numerics/sparse-lu.js";
import { busIndex } from "./bus-index.js";
import { groups } from "./islands.js";
import { type Branch, type BusId, isInService, type Network, type Shunt } from "./model.js";
import { withTap } from "./taps.js";
import { twoPort } from "./two-port.js";

/** Block products in one factorisation. A grid needs some tens for each bus. */
const MAX_WORK = 1e8;

export { groups };

/** A branch at one tap position, with its admittances: see `twoPort`. */
interface TapState {
  readonly branch: Branch;
  readonly position: number;
  readonly admittances: readonly number[];
}

const OPEN: readonly number[] = Array(8).fill(0);

/**
 * A network as nodes and admittances in p.u. Buses joined by closed switches are one node, and nodes are numbered in
 * elimination order. Complex numbers take two places in an array.
 */
export class Circuit {
  readonly size: number;
  /** The node of each bus, and of each branch's ends. */
  readonly nodeOf: Int32Array;
  readonly from: Int32Array;
  readonly to: Int32Array;
  /** The elements as they stand now, after outages and regulation. */
  readonly branches: Branch[];
  readonly shunts: readonly Shunt[];
  /** By branch: the position of its tap, or 0. */
  readonly tapPositions: Float64Array;
  /** By index, the original of each branch that now has another in its place. */
  readonly replaced = new Map<number, Branch>();
  hasReplacedShunts = false;
  /** 1 for each branch that joins its two nodes now. */
  readonly joins: Uint8Array;
  /** Eight numbers a branch: see `twoPort`. */
  readonly twoPorts: Float64Array;
  /** The bus admittance matrix by rows. Each row begins with its diagonal; parallel branches keep an entry each. */
  readonly rowStart: Int32Array;
  readonly row: Int32Array;
  readonly column: Int32Array;
  readonly admittance: Float64Array;
  /** Counts the changes of `admittance`, and lists the nodes whose rows and branches the last one touched. */
  revision = 0;
  revisedNodes: readonly number[] = [];
  /** The pattern of the factors, and each entry's place in a `SparseLu` of that pattern. */
  readonly pattern: Elimination;
  readonly slot: Int32Array;
  /** The entries of each branch's Yft and Ytf; −1 for one that joined nothing at the start. */
  private readonly entries: Int32Array;
  /** By node, the indices of the branches that end there. */
  readonly branchesAt: readonly (readonly number[])[];
  private readonly shuntsAt: readonly (readonly number[])[];
  /** The nodes whose rows of the admittance matrix are out of date. */
  private stale: number[];
  private readonly isStale: Uint8Array;
  /** By branch and position: the states that `setTap` has reached from the last branch that was put in its place. */
  private readonly tapStates: Map<number, TapState>[] = [];

  constructor(readonly network: Network) {
    const ends = ({ from, to }: { from: BusId; to: BusId }): [number, number] => [
      busIndex(network, from),
      busIndex(network, to),
    ];
    const couplers = network.switches.filter((it) => it.closed && this.isLive(it.from) && this.isLive(it.to));
    const merged = groups(network.buses.length, couplers.map(ends));
    this.size = merged.count;
    this.branches = network.branches.map((branch) => this.connected(branch));
    this.shunts = [...network.shunts];
    this.tapPositions = Float64Array.from(this.branches, ({ tapChanger }) => tapChanger?.position ?? 0);
    this.joins = new Uint8Array(this.branches.map((branch) => Number(isInService(branch) && !branch.openAt)));
    const edges = this.branches.map(ends).map(([a, b]) => [merged.of[a], merged.of[b]] as const);
    const joining = edges.filter((_, k) => this.joins[k]);
    const pattern = minimumDegree(this.size, joining, MAX_WORK);
    if (!pattern) throw new InputError("The network is meshed far more densely than any grid.", "Check its branches.");
    this.pattern = pattern;
    this.nodeOf = merged.of.map((node) => pattern.placeOf[node]);
    this.from = new Int32Array(edges.map(([a]) => pattern.placeOf[a]));
    this.to = new Int32Array(edges.map(([, b]) => pattern.placeOf[b]));

    this.rowStart = new Int32Array(this.size + 1);
    for (const edge of joining) for (const node of edge) this.rowStart[pattern.placeOf[node] + 1]++;
    for (let i = 0; i < this.size; i++) this.rowStart[i + 1] += this.rowStart[i] + 1;
    this.column = new Int32Array(this.rowStart[this.size]);
    this.row = new Int32Array(this.column.length);
    this.slot = new Int32Array(this.column.length);
    const next = this.rowStart.slice();
    const lu = new SparseLu(pattern);
    const addEntry = (i: number, j: number): number => {
      this.row[next[i]] = i;
      this.column[next[i]] = j;
      this.slot[next[i]] = lu.slot(i, j);
      return next[i]++;
    };
    for (let i = 0; i < this.size; i++) addEntry(i, i);
    this.entries = new Int32Array(2 * edges.length).fill(-1);
    this.twoPorts = new Float64Array(8 * edges.length);
    this.branches.forEach((branch, k) => {
      if (isInService(branch)) this.twoPorts.set(twoPort(network, branch), 8 * k);
      if (!this.joins[k]) return;
      this.entries[2 * k] = addEntry(this.from[k], this.to[k]);
      this.entries[2 * k + 1] = addEntry(this.to[k], this.from[k]);
    });
    const [branchesAt, shuntsAt] = [0, 1].map(() => Array.from({ length: this.size }, (): number[] => []));
    for (let k = 0; k < edges.length; k++) {
      branchesAt[this.from[k]].push(k);
      if (this.to[k] !== this.from[k]) branchesAt[this.to[k]].push(k);
    }
    for (const [k, { bus }] of this.shunts.entries()) shuntsAt[this.node(bus)].push(k);
    this.branchesAt = branchesAt;
    this.shuntsAt = shuntsAt;
    this.stale = [...branchesAt.keys()];
    this.isStale = new Uint8Array(this.size).fill(1);
    this.admittance = new Float64Array(2 * this.column.length);
    this.assemble();
  }

  node(bus: BusId): number {
    return this.nodeOf[busIndex(this.network, bus)];
  }

  isLive(bus: BusId): boolean {
    return isInService(this.network.buses[busIndex(this.network, bus)]);
  }

  private connected(branch: Branch): Branch {
    return this.isLive(branch.from) && this.isLive(branch.to) ? branch : { ...branch, inService: false };
  }

  /** Puts another branch between the same buses in the place of branch `k`. Call `assemble` afterwards. */
  replaceBranch(k: number, replacement: Branch): void {
    const branch = this.connected(replacement);
    const joins = isInService(branch) && !branch.openAt;
    const { from, to } = this.branches[k];
    const hasSameEnds = branch.from === from && branch.to === to;
    if (!hasSameEnds && (this.node(branch.from) !== this.from[k] || this.node(branch.to) !== this.to[k])) {
      throw new RangeError(`Branch ${branch.id} must join the same buses as the one that it replaces.`);
    }
    if (joins && this.entries[2 * k] < 0) throw new RangeError(`Branch ${branch.id} was open at the start.`);
    this.joins[k] = Number(joins);
    this.install(k, this.stateOf(branch));
  }

  /** Moves the tap of branch `k`, which is in service. Call `assemble` afterwards. */
  setTap(k: number, position: number): void {
    const present = this.branches[k];
    const from = this.tapPositions[k];
    if (this.tapStates[k]?.get(from)?.branch !== present) this.tapStates[k] = new Map([[from, this.stateOf(present)]]);
    let next = this.tapStates[k].get(position);
    if (!next) {
      next = this.stateOf(withTap(present, position));
      this.tapStates[k].set(position, next);
    }
    this.install(k, next);
  }

  private stateOf(branch: Branch): TapState {
    const admittances = isInService(branch) ? twoPort(this.network, branch) : OPEN;
    return { branch, position: branch.tapChanger?.position ?? 0, admittances };
  }

  private install(k: number, { branch, position, admittances }: TapState): void {
    const original = this.replaced.get(k) ?? this.branches[k];
    if (branch === original) this.replaced.delete(k);
    else this.replaced.set(k, original);
    this.branches[k] = branch;
    this.tapPositions[k] = position;
    for (let n = 0; n < 8; n++) this.twoPorts[8 * k + n] = admittances[n];
    this.markStale(this.from[k]);
    this.markStale(this.to[k]);
  }

  private markStale(node: number): void {
    if (!this.isStale[node]) this.stale.push(node);
    this.isStale[node] = 1;
  }

  /** Puts another shunt at the same bus in the place of shunt `k`. Call `assemble` afterwards. */
  replaceShunt(k: number, shunt: Shunt): void {
    (this.shunts as Shunt[])[k] = shunt;
    this.hasReplacedShunts = true;
    this.markStale(this.node(shunt.bus));
  }

  private add(entry: number, at: number): void {
    this.admittance[2 * entry] += this.twoPorts[at];
    this.admittance[2 * entry + 1] += this.twoPorts[at + 1];
  }

  /** Sums branches and shunts anew into the rows of the admittance matrix that a replacement has touched. */
  assemble(): void {
    const { admittance: y, rowStart, entries, from, to, joins, shunts } = this;
    const { baseMva } = this.network;
    for (const node of this.stale) {
      const diagonal = rowStart[node];
      this.isStale[node] = 0;
      for (let at = 2 * diagonal; at < 2 * rowStart[node + 1]; at++) y[at] = 0;
      for (const k of this.branchesAt[node]) {
        if (from[k] === node) this.add(diagonal, 8 * k);
        if (to[k] === node) this.add(diagonal, 8 * k + 6);
        if (joins[k] && from[k] === node) this.add(entries[2 * k], 8 * k + 2);
        if (joins[k] && to[k] === node) this.add(entries[2 * k + 1], 8 * k + 4);
      }
      for (const k of this.shuntsAt[node]) {
        if (!isInService(shunts[k])) continue;
        y[2 * diagonal] += shunts[k].gMw / baseMva;
        y[2 * diagonal + 1] += shunts[k].bMvar / baseMva;
      }
    }
    this.revisedNodes = this.stale;
    this.stale = [];
    this.revision++;
  }
}
