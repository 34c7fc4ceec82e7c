import { amount } from "../../core/text.js";
import { annualisedCost } from "../../equipment/finance.js";
import { busIndex } from "../../network/bus-index.js";
import type { BusId } from "../../network/model.js";
import { maximum } from "../../numerics/vectors.js";
import { banksFor, installedMva } from "../banks.js";
import { type Bank, placeholderPrice } from "../study.js";
import { type CorridorMeasure, corridorChange } from "./corridor.js";
import type { MeasureKind } from "./measure.js";

export interface TransformerMeasure extends CorridorMeasure, Bank {
  readonly kind: "transformer";
  readonly station: string;
}

export interface TransformerDescription {
  readonly summary: string;
  readonly station: string;
  readonly bus: BusId;
  readonly action: "replace" | "add";
  readonly type: string;
  /** The losses that the catalogue does not state, for which typical values stand in. */
  readonly placeholders: readonly string[];
  /** The number of units afterwards. */
  readonly units: number;
  readonly fromMva: number;
  readonly toMva: number;
}

/** The placeholder price of 1 MVA, in MWh of energy. */
const MWH_PER_MVA = 300;

/** Replaces all units of a station, or adds one. */
export const transformer: MeasureKind<TransformerMeasure, TransformerDescription> = {
  title: "transformers",
  listedIn: "upgrades",
  candidates: ({ stations }) =>
    stations.flatMap(({ name, bus, branches, banks }) =>
      banks.slice(1).map((bank, n) => ({
        ...({ kind: "transformer", id: `transformer ${name} ${n}`, site: `station ${name}` } as const),
        ...{ ...bank, station: name, bus, branches },
      })),
    ),
  isOffered: ({ stations }) => stations.some(({ banks }) => banks.length > 1),
  assume(study, violated) {
    const { network, stations } = study;
    const isOverloaded = (name: string): boolean => violated.some(({ place }) => place === `overload ${name}`);
    if (!stations.some(({ name }) => isOverloaded(name))) return;
    const perMva = placeholderPrice(study, MWH_PER_MVA);
    const larger = stations.map((station) => {
      const { units } = station.banks[0];
      if (!isOverloaded(station.name)) return station;
      const kv = maximum([units[0].from, units[0].to].map((bus) => network.buses[busIndex(network, bus)].kv ?? 0));
      const sizes = [1.25, 1.6, 2].map((factor) => factor * (units[0].ratingMva ?? 0));
      const catalogue = sizes.map((mva) => ({ kv, mva, ukPercent: 12, replaceCost: perMva * mva }));
      return { ...station, banks: banksFor(network, units, catalogue, 0) };
    });
    const assumption = `units of up to twice the rating, at a placeholder price of ${amount(perMva)} per MVA`;
    return { study: { ...study, stations: larger }, assumption };
  },
  account({ price }, { economics }) {
    const transformers = annualisedCost(price, { ...economics, years: economics.transformerYears });
    return { price, costs: { transformers, upkeep: price * economics.transformerUpkeepShare } };
  },
  describe({ station, bus, branches, units, action, type, placeholders }, { network }) {
    const what = action === "add" ? `Add one ${type} unit` : `Replace the units by ${units.length} × ${type}`;
    return {
      summary: `${what} at ${station}${placeholders.length > 0 ? " (placeholder losses)" : ""}`,
      ...{ station, bus: network.buses[bus].id, type, placeholders },
      action: action === "add" ? "add" : "replace",
      units: units.length,
      fromMva: installedMva(branches.map((k) => network.branches[k])),
      toMva: installedMva(units),
    };
  },
  network: corridorChange,
};
