import { busIndex } from "../../network/bus-index.js";
import type { BusId, Network } from "../../network/model.js";
import { switched, type Tie, tiesOf } from "../../network/restoration.js";
import type { Year } from "../check/year.js";
import { type Effect, NONE, type SlotEffects, slopeAt } from "../model/limit.js";
import type { LimitView } from "../model/linearise.js";
import type { BaseCase } from "../operation/base-case.js";
import type { Candidate, MeasureKind, NetworkDraft } from "./measure.js";

export interface OpenPointMeasure extends Candidate {
  readonly kind: "openPoint";
  readonly close: Tie;
  /** The index of the line that is opened instead. */
  readonly open: number;
}

export interface OpenPointDescription {
  readonly summary: string;
  readonly close: string;
  /** The line, and the bus at whose end it is opened. */
  readonly open: string;
  readonly bus: BusId;
}

/** The ring that closing a link would form. */
interface Ring {
  readonly ends: readonly number[];
  /** By branch: its flow for each MW that the link feeds into its first end. */
  readonly ptdf: Float32Array;
  /** The ring's resistance and reactance in p.u. on 1 MVA. */
  readonly r: number;
  readonly x: number;
}

function linkOf({ branches, switches }: Network, tie: Tie): { from: BusId; to: BusId } {
  return tie.branches.length > 0 ? branches[tie.branches[0]] : switches[tie.switches[0]];
}

function perKv2(network: Network, k: number): number {
  return (network.buses[busIndex(network, network.branches[k].to)].kv || 1) ** -2;
}

function ringOf({ network, factors }: Year, tie: Tie): Ring {
  const link = linkOf(network, tie);
  const ends = [link.from, link.to].map((bus) => busIndex(network, bus));
  const ptdf = factors.between(ends[0], ends[1]);
  let [r, x] = [0, 0];
  for (let k = 0; k < ptdf.length; k++) {
    const weight = tie.branches.includes(k) ? 1 : ptdf[k] ** 2;
    if (weight < 1e-6) continue;
    r += weight * perKv2(network, k) * network.branches[k].rOhm;
    x += weight * perKv2(network, k) * network.branches[k].xOhm;
  }
  return { ends, ptdf, r, x };
}

/**
 * Opening line k sends its flow around the ring, through the link that is now open. That acts as a pair of injections at
 * the link's ends. The buses that change feeder also take the voltage difference that is then left across the link.
 */
function effects(
  view: LimitView,
  candidates: readonly OpenPointMeasure[],
  taken?: OpenPointMeasure,
): SlotEffects | undefined {
  const { state, reading, limit, sign, step } = view;
  const { year, restoration } = state;
  const link = taken ? { id: "", branches: [taken.open], switches: [] } : candidates[0].close;
  // A restored ring is fed from one end, wherever its open point was.
  if (restoration && linkOf(year.network, restoration.tie) === linkOf(year.network, link)) return undefined;
  const { ends, ptdf, r, x } = ringOf(year, link);
  const [perMw, perMvar] = [limit.mwRelief, limit.mvarRelief].map(
    (it) => (it.get(ends[1]) ?? 0) - (it.get(ends[0]) ?? 0),
  );
  if (perMw === 0 && perMvar === 0) return undefined;
  const at = reading.kind.endsWith("voltage") ? reading.at : undefined;
  const series = [year.vm[ends[0]], year.vm[ends[1]]];
  const effectOf = (k: number | undefined): Effect => {
    if (k === undefined || Math.abs(ptdf[k]) < 0.5) return { shift: 0 };
    const factors = series.map(() => 0);
    const moves = at !== undefined && Math.abs(year.factors.ptdf(at)[k]) > 0.5;
    const side = !moves ? 0 : sign * limit.perUnit * (Math.abs(year.factors.ptdf(ends[0])[k]) > 0.5 ? -1 : 1);
    [factors[0], factors[1]] = [side, -side];
    series.push(year.p[k], year.q[k]);
    const moved = -year.share[k] / ptdf[k];
    factors.push(moved * (perMw + side * r), moved * (perMvar * slopeAt(limit, step) + side * x));
    return { shift: 0, factors };
  };
  const all = [{ id: NONE, open: candidates[0].close.branches[0] }, ...candidates];
  const found = new Map(all.map(({ id, open }) => [id, effectOf(open)]));
  // Going back to an open busbar coupler has no flow to follow, so the bound must not rule it out.
  const isKnown = !taken || candidates[0].close.branches.length > 0;
  return { series, effects: found, error: { share: 0.2, mw: isKnown ? 0 : limit.size } };
}

/** Σ R (f + x PTDF)² − R f² over the ring, where x is the flow that the link takes over. */
function estimate({ close, open }: OpenPointMeasure, baseCase: BaseCase): { lossCost: number; deviation: number } {
  const { year, samples } = baseCase;
  const { ptdf, r } = ringOf(year, close);
  const members = [...ptdf.keys()].filter((k) => Math.abs(ptdf[k]) > 1e-3);
  let lossCost = 0;
  for (const flows of [year.p, year.q]) {
    for (const t of samples) {
      const flowOf = (k: number): number => year.share[k] * flows[k][t];
      const x = -flowOf(open) / ptdf[open];
      let mw = r * x * x;
      for (const k of members)
        mw += 2 * x * ptdf[k] * flowOf(k) * year.network.branches[k].rOhm * perKv2(year.network, k);
      lossCost += (mw * year.study.pricePerMwh[t] * 8760) / samples.length;
    }
  }
  return { lossCost, deviation: 0 };
}

/** Closes a tie of a radial ring that carries a violation, and opens another line of that ring. */
export const openPoint: MeasureKind<OpenPointMeasure, OpenPointDescription> = {
  title: "open points",
  candidates({ network, measures }, { check, violated }) {
    const { year } = check.intact;
    if (!measures.switching) return [];
    // A line belongs to the first ring that has it. The network then stays radial with any choice in each ring.
    const assigned = new Set<number>();
    return tiesOf(network).flatMap((close) => {
      if (close.branches.length + close.switches.length !== 1) return [];
      const { ends, ptdf } = ringOf(year, close);
      const isOnRing = ({ limit: { mwRelief } }: LimitView): boolean =>
        Math.abs((mwRelief.get(ends[0]) ?? 0) - (mwRelief.get(ends[1]) ?? 0)) > 0.05;
      if (!ends.every((i) => year.live.includes(i)) || !violated.some(isOnRing)) return [];
      const isRadial = (k: number): boolean => year.factors.transfer(k)[k] > 0.999;
      const lines = [...ptdf.keys()].filter((k) => Math.abs(ptdf[k]) > 0.999 && network.branches[k].kind === "line");
      return lines
        .filter((k) => isRadial(k) && assigned.size < assigned.add(k).size)
        .map((open) => ({
          ...({ kind: "openPoint", id: `open ${close.id} ${open}`, site: close.id, close, open } as const),
          bus: busIndex(network, network.branches[open].to),
        }));
    });
  },
  isOffered: ({ measures }) => measures.switching,
  assume: (study) =>
    tiesOf(study.network).length === 0
      ? undefined
      : {
          study: { ...study, measures: { ...study.measures, switching: true } },
          assumption: "any line of a ring can be opened, and restoration is not judged",
        },
  account: () => ({ price: 0, costs: {} }),
  describe({ close, open }, { network }) {
    const { id, to } = network.branches[open];
    return { summary: `Close ${close.id} and open ${id} at bus ${to}`, close: close.id, open: id, bus: to };
  },
  network: {
    apply({ close, open }, draft) {
      const closed = switched(draft as Network & NetworkDraft, { tie: close });
      const { from, to } = draft.branches[open];
      closed.branches.forEach((it, k) => {
        draft.branches[k] = it.from === from && it.to === to ? { ...it, openAt: "to" } : it;
      });
      Object.assign(draft.switches, closed.switches);
    },
    effects,
    estimate,
    // Its losses are sampled.
    lossError: 0.25,
  },
};
