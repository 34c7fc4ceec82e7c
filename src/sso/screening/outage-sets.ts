import type { SteadyState } from "../operating-point.js";
import { unitsOnline } from "../system.js";
import { CandidateSearch, type OutageSet, type SolvedSet } from "./candidates.js";
import { ExposureModel } from "./exposure.js";
import type { CasePlan } from "./outage.js";
import { type RadialCut, RadialSearch } from "./radial.js";
import type { ScreenedSite } from "./result.js";

/** With other machines left beside it, a device counts as radial if the capacitor carries this share of its current. */
const RADIAL_SHARE = 0.5;
/** An outage is remote from a device if the line carries less than this share of the device's current. */
const REMOTE_SHARE = 0.1;

/** The sets of outages of one screen: all of a depth, or those that the graph search picks. */
export class OutageSets {
  private readonly alreadyOut: readonly number[];
  /** The single outages as they enter larger sets, and those of them that leave the grid whole. */
  private readonly members: readonly OutageSet[];
  private readonly meshed: readonly OutageSet[];
  private readonly model: ExposureModel;
  private readonly devices: readonly number[];
  private readonly cuts: RadialCut[] = [];
  private readonly candidates: CandidateSearch;
  private near: ReadonlySet<number> | undefined;
  private beamDepth = 0;
  private last: readonly SolvedSet[] = [];

  constructor(
    private readonly steady: SteadyState,
    { base, compensations }: CasePlan,
    private readonly singles: readonly OutageSet[],
    private readonly signal?: AbortSignal,
  ) {
    const online = unitsOnline(base);
    this.alreadyOut = [...steady.topologyOf(base).out];
    this.members = singles.map((lines) => this.withoutIslanding(lines));
    this.meshed = this.members.filter((lines) => !this.splits(lines));
    this.model = new ExposureModel(steady, base.linesOut, compensations);
    this.devices = [...steady.devices.keys()].filter((d) => online[d] !== 0);
    const [splits, pause] = [this.splits.bind(this), this.pause.bind(this)];
    this.candidates = new CandidateSearch(this.model, this.devices, this.openable(), this.cuts, splits, pause);
  }

  /** A three-winding transformer's outage cuts off its star point, so as many of its windings open as leave that supplied. */
  private withoutIslanding(lines: OutageSet): OutageSet {
    if (lines.length === 1) return lines;
    const opened: number[] = [];
    for (const k of lines) if (!this.splits([...opened, k])) opened.push(k);
    return opened.length > 0 ? opened : lines;
  }

  /** The branches that the graph search may open. Each winding counts as one. */
  private openable(): Set<number> {
    const windings = this.singles.filter(({ length }) => length > 1).flat();
    return new Set([...this.meshed.flat(), ...windings.filter((k) => !this.splits([k]))]);
  }

  private splits(lines: OutageSet): boolean {
    return this.steady.circuit.splits({ out: new Set([...this.alreadyOut, ...lines]), compensation: new Map() });
  }

  private async pause(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    this.signal?.throwIfAborted();
  }

  /** Finds the cuts that leave each device radial to a capacitor, and gives each device's smallest. */
  async findRadial(depth: number): Promise<ScreenedSite[]> {
    const { circuit, devices, system } = this.steady;
    const inService = circuit.links.map(([k]) => k).filter((k) => !this.alreadyOut.includes(k));
    const search = new RadialSearch(this.steady, inService, this.openable());
    for (const device of this.devices) {
      await this.pause();
      const isRadial = ({ lines, capacitor }: RadialCut): boolean => {
        // A machine's own subtransient reactance takes most of the current that is injected at its bus.
        const least = devices[device].isMachine ? 0.2 * RADIAL_SHARE : RADIAL_SHARE;
        return !this.splits(lines) && this.model.after(lines)(device).shareOf(capacitor) >= least;
      };
      this.cuts.push(...search.cutsOf(device, this.model.capacitorLines, depth).filter(isRadial));
    }
    const idOf = (k: number): string => system.network.branches[k].id;
    return devices.map(({ name, bus }, d) => {
      const cut = this.cuts.find(({ device }) => device === d);
      return { name, bus, radial: cut ? { capacitor: idOf(cut.capacitor), linesOut: cut.lines.map(idOf) } : null };
    });
  }

  /** An upper bound on the sets of `depth` outages that leave the grid whole. */
  count(depth: number): number {
    let count = 1;
    for (let k = 0; k < depth; k++) count = (count * Math.max(0, this.meshed.length - k)) / (k + 1);
    return count;
  }

  /** Every set of `depth` outages; at depth 1 also the empty one. From depth 3, only those that leave the grid whole. */
  all(depth: number): OutageSet[] {
    if (depth === 1) return [[], ...this.singles];
    const pool = depth === 2 ? this.members : this.meshed;
    const from = (lines: OutageSet, first: number, left: number): OutageSet[] => {
      if (depth > 2 && this.splits(lines)) return [];
      if (left === 0) return [lines.toSorted((a, b) => a - b)];
      return pool.slice(first).flatMap((more, k) => from([...lines, ...more], first + k + 1, left - 1));
    };
    return from([], 0, depth);
  }

  /** About `count` sets of `depth` outages, chosen from the graph and from the results of the depth before. */
  async search(depth: number, count: number): Promise<OutageSet[]> {
    while (this.beamDepth < depth) await this.candidates.deepen(++this.beamDepth, count);
    const parents = this.last.filter(({ lines }) => lines.length === depth - 1);
    return this.candidates.choose(depth, count, parents, this.steady.system.network.branches.length);
  }

  /** Whether every line of a set is remote from every device. */
  isRemote(lines: OutageSet): boolean {
    if (!this.near) {
      const seen = this.devices.map(this.model.after([]));
      this.near = new Set(this.singles.flat().filter((k) => seen.some(({ shareOf }) => shareOf(k) >= REMOTE_SHARE)));
    }
    return lines.length > 0 && !lines.some((k) => this.near?.has(k));
  }

  record(solved: readonly SolvedSet[]): void {
    this.last = solved;
    this.candidates.record(solved);
  }

  containsGrowing(lines: OutageSet): boolean {
    return this.candidates.containsGrowing(lines);
  }
}
