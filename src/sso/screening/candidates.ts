import { GROWING_SIGMA } from "../modes/mode.js";
import type { Exposure, ExposureModel } from "./exposure.js";
import type { RadialCut } from "./radial.js";

/** The branches of a set of outages, in rising order. */
export type OutageSet = readonly number[];

/** A set that has been solved, and the σ of its least damped case. */
export interface SolvedSet {
  readonly lines: OutageSet;
  readonly sigma: number;
}

/** What each device's beam search maximises: the effective compensation, and the Thevenin reactance. */
const INDICES: readonly ((exposure: Exposure) => number)[] = [({ x, xc }) => xc / x, ({ x }) => x];
/** Sets whose indices agree this closely are taken to open the same corridors, at other places along them. */
const SAME = 0.002;
const LEAST_WIDTH = 4;
/** The most work, as sets times devices times branches, for ranking the extensions of the sets that were solved. */
const RANKING_WORK = 3e7;

const extended = (lines: OutageSet, line: number): OutageSet => [...lines, line].sort((a, b) => a - b);

type Scored = { readonly lines: OutageSet; readonly score: number };

const bestFirst = <T extends Scored>(sets: T[]): T[] => sets.sort((a, b) => b.score - a.score);

/** Chooses the sets of outages worth solving, one depth after another. */
export class CandidateSearch {
  /** For each device and index, the most exposed sets of the depth last reached. */
  private beams: OutageSet[][];
  /** The change of σ, and of the exposure, that each line's outage causes alone. */
  private readonly alone = new Map<number, { sigma: number; change: number }>();
  /** How far σ moves for each unit of change in the exposure, in 1/s. */
  private gain = 1;
  private intactSigma = 0;
  private readonly growing = new Set<string>();

  constructor(
    private readonly model: ExposureModel,
    private readonly devices: readonly number[],
    private readonly lines: ReadonlySet<number>,
    private readonly cuts: readonly RadialCut[],
    private readonly splits: (lines: OutageSet) => boolean,
    /** Lets the event loop run, and throws if the work is cancelled. */
    private readonly pause: () => Promise<void>,
  ) {
    this.beams = devices.flatMap(() => INDICES.map(() => [[]]));
  }

  /** For each line, the largest change that its outage after `out` makes in what any device sees. */
  private changes(out: OutageSet): Map<number, number> {
    const [seen, changes] = [this.model.after(out), new Map<number, number>()];
    for (const device of this.devices) {
      const before = seen(device);
      for (const { line, x, xc } of before.extensions) {
        const change = Math.max(0, xc / x - before.xc / before.x) + 0.1 * Math.log(x / before.x);
        if (this.lines.has(line)) changes.set(line, Math.max(change, changes.get(line) ?? 0));
      }
    }
    return changes;
  }

  /** Takes note of the results at one depth. Those of the single outages calibrate the forecast of σ. */
  record(solved: readonly SolvedSet[]): void {
    for (const { lines, sigma } of solved) if (sigma > GROWING_SIGMA) this.growing.add(lines.join());
    const intact = solved.find(({ lines }) => lines.length === 0);
    if (!intact) return;
    this.intactSigma = intact.sigma;
    const changes = this.changes([]);
    let [moved, changed] = [0, 0];
    for (const { lines, sigma } of solved.filter((it) => it.lines.length === 1)) {
      const one = { sigma: sigma - intact.sigma, change: changes.get(lines[0]) ?? 0 };
      this.alone.set(lines[0], one);
      moved += Math.max(0, one.sigma);
      changed += one.change;
    }
    this.gain = Math.max(1, moved / (changed || 1));
  }

  /** Whether a smaller set within `lines` is known to grow. */
  containsGrowing(lines: OutageSet): boolean {
    for (let mask = 0; mask < 2 ** lines.length - 1; mask++) {
      if (this.growing.has(lines.filter((_, k) => (mask >> k) & 1).join())) return true;
    }
    return false;
  }

  /** Moves every beam on to sets of `depth` lines. */
  async deepen(depth: number, count: number): Promise<void> {
    const width = Math.max(LEAST_WIDTH, Math.min(100, Math.ceil(count / this.beams.length)));
    for (const [b, beam] of this.beams.entries()) {
      await this.pause();
      const [device, index] = [this.devices[Math.floor(b / INDICES.length)], INDICES[b % INDICES.length]];
      const children = beam.flatMap((parent) => {
        const extensions = this.model
          .after(parent)(device)
          .extensions.filter(({ line }) => this.lines.has(line));
        return extensions.map((it) => ({ ...it, lines: extended(parent, it.line), score: index(it) }));
      });
      const kept: typeof children = [];
      for (const child of bestFirst(children)) {
        if (kept.length === width || !(child.score > 0)) break;
        const isSame = ({ x, xc }: Exposure): boolean => Math.hypot(x - child.x, xc - child.xc) < SAME * x;
        if (!kept.some(isSame) && !this.splits(child.lines)) kept.push(child);
      }
      const radial = this.cuts.filter((cut) => cut.device === device && cut.isMinimum && cut.lines.length === depth);
      this.beams[b] = [...radial, ...kept].map(({ lines }) => lines);
    }
  }

  /** Each of `parents` with one more line out, by a forecast of σ. Those without a growing subset come first. */
  private async forecast(parents: readonly SolvedSet[], branches: number, count: number): Promise<OutageSet[]> {
    const most = Math.ceil(RANKING_WORK / (branches * this.devices.length));
    const ranked = bestFirst(parents.map(({ lines, sigma }) => ({ lines, score: sigma })));
    const isNew = ({ lines, score }: Scored): boolean => score <= GROWING_SIGMA && !this.containsGrowing(lines);
    const chosen = [...ranked.filter(isNew), ...ranked.filter((it) => !isNew(it))].slice(0, most);
    const children = new Map<string, Scored>();
    for (const [k, parent] of chosen.entries()) {
      if (k % 50 === 0) await this.pause();
      const changes = this.changes(parent.lines);
      for (const [line, { sigma }] of this.alone) if (sigma > 0 && !changes.has(line)) changes.set(line, 0);
      for (const [line, change] of changes) {
        if (parent.lines.includes(line)) continue;
        const own = this.alone.get(line) ?? { sigma: 0, change: 0 };
        const score = parent.score + own.sigma + this.gain * Math.max(0, change - 0.7 * own.change);
        const lines = extended(parent.lines, line);
        if (!(score <= (children.get(lines.join())?.score ?? -Infinity))) children.set(lines.join(), { lines, score });
      }
    }
    const sets = bestFirst([...children.values()]).map(({ lines }) => lines);
    const [fresh, known]: OutageSet[][] = [[], []];
    for (const [k, lines] of sets.entries()) {
      if (k % 5000 === 0) await this.pause();
      if (fresh.length < 4 * Math.max(most, count)) (this.containsGrowing(lines) ? known : fresh).push(lines);
    }
    return [...fresh, ...known];
  }

  /**
   * The stable `parents` that are least damped, or whose σ has moved most, each with a line whose outage alone moves σ
   * most. A shaft's σ moves by hundredths of 1/s and peaks where a resonance meets it, which the forecast cannot see beside
   * a farm's. So these go by the product of the two ranks, whatever the size and the direction of the effect.
   */
  private byRanks(parents: readonly SolvedSet[], count: number): OutageSet[] {
    const stable = parents.filter(({ lines, sigma }) => sigma <= GROWING_SIGMA && !this.containsGrowing(lines));
    const effects = [...this.alone].filter(([line]) => this.lines.has(line) && !this.growing.has(String(line)));
    const movers = effects.sort(([, a], [, b]) => Math.abs(b.sigma) - Math.abs(a.sigma)).map(([line]) => line);
    const childrenOf = ({ lines }: Scored, i: number): Scored[] =>
      movers
        .slice(0, Math.floor(count / (i + 1)))
        .flatMap((line, j) =>
          lines.includes(line) ? [] : [{ lines: extended(lines, line), score: -(i + 1) * (j + 1) }],
        );
    const children = [(sigma: number) => sigma, (sigma: number) => Math.abs(sigma - this.intactSigma)].flatMap(
      (scoreOf) => bestFirst(stable.map(({ lines, sigma }) => ({ lines, score: scoreOf(sigma) }))).flatMap(childrenOf),
    );
    return bestFirst(children)
      .map(({ lines }) => lines)
      .filter((lines) => !this.containsGrowing(lines));
  }

  /**
   * `count` sets of `depth` lines, or all the minimum cuts if they are more. After the cuts, the beams share a third of
   * the places in turn. Extensions of `parents` fill the rest: by their ranks up to a half, and then by the forecast.
   */
  async choose(depth: number, count: number, parents: readonly SolvedSet[], branches: number): Promise<OutageSet[]> {
    const chosen = new Map<string, OutageSet>();
    const take = (sets: Iterable<OutageSet>, limit: number): void => {
      for (const lines of sets) {
        if (chosen.size >= limit) return;
        if (!chosen.has(lines.join()) && !this.splits(lines)) chosen.set(lines.join(), lines);
      }
    };
    const longest = Math.max(0, ...this.beams.map(({ length }) => length));
    const inTurn = Array.from({ length: longest }, (_, k) => this.beams.flatMap((beam) => beam.slice(k, k + 1))).flat();
    const radial = (isMinimum: boolean): OutageSet[] =>
      this.cuts.filter((cut) => cut.lines.length === depth && cut.isMinimum === isMinimum).map(({ lines }) => lines);
    take(radial(true), Infinity);
    take(radial(false), count / 3);
    take(inTurn, chosen.size + (count - chosen.size) / 3);
    take(this.byRanks(parents, count), (chosen.size + count) / 2);
    take(await this.forecast(parents, branches, count), count);
    take(inTurn, count);
    // Neighbours in this order share lines, so each power flow starts near its solution.
    return [...chosen.values()].sort((a, b) => a.map((line, k) => line - b[k]).find(Boolean) ?? 0);
  }
}
