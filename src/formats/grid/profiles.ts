import { resolve } from "node:path";
import { amount } from "../../core/text.js";
import { minuteOfDay, type Timeline } from "../../core/timeline.js";
import type { GrowingSeries } from "../../grid/study.js";
import { busIndex, findBus } from "../../network/bus-index.js";
import { injectionsOf } from "../../network/injections.js";
import { type BusId, isInService, type Network } from "../../network/model.js";
import { sum } from "../../numerics/vectors.js";
import { alignSeries } from "../series/align.js";
import type { SeriesOptions } from "../series/options.js";
import { type Quantity, SeriesReader, type SeriesReading } from "../series/read.js";
import { PER_UNIT } from "../series/units.js";
import type { Fail, GridStudyData } from "./schema.js";
import { lowSide } from "./stations.js";

type Path = Parameters<Fail>[0];

/** In all the different series of a study. */
const MAX_VALUES = 50_000_000;

interface Column {
  readonly values: Float64Array;
  readonly isShape: boolean;
  readonly overruledUnit?: string;
}

/** Reads a study's series, each once, onto the timeline of the first. */
export class Profiles {
  /** The series that was read first. */
  first: SeriesReading | undefined;
  readonly warnings = new Set<string>();
  private readonly reader = new SeriesReader();
  private readonly columns = new Map<string, Column>();

  constructor(
    private readonly data: GridStudyData,
    private readonly folder: string,
    private readonly fail: Fail,
  ) {}

  get timeline(): Timeline | undefined {
    return this.first?.series.timeline;
  }

  private async column(options: SeriesOptions, quantity: Quantity, keep: "weekdays" | "dates"): Promise<Column> {
    const key = JSON.stringify([options, quantity, keep]);
    const known = this.columns.get(key);
    if (known) return known;
    const reading = await this.reader.read(
      { ...options, file: resolve(this.folder, options.file) },
      quantity,
      this.timeline,
    );
    const values = this.timeline ? alignSeries(reading, this.timeline, keep).values : reading.series.values;
    this.first ??= reading;
    if ((this.columns.size + 1) * values.length > MAX_VALUES) {
      const problem = `The study's series have over ${amount(MAX_VALUES)} values.`;
      this.fail(["loads"], problem, "Let loads share shapes, or use hourly profiles of one year.");
    }
    for (const warning of reading.warnings) this.warnings.add(`${reading.column}: ${warning}`);
    this.columns.set(key, { values, isShape: reading.unit === PER_UNIT.name, overruledUnit: reading.overruledUnit });
    return this.columns.get(key) as Column;
  }

  /** A shape times `given`, or else times `own`; or a power in its own unit. */
  private async scaled(
    path: Path,
    profile: string | SeriesOptions,
    [given, own]: readonly [number | undefined, number],
    quantity: GrowingSeries["quantity"],
  ): Promise<{ values: Float64Array; scale: number }> {
    const table = (): SeriesOptions =>
      this.data.profiles ??
      this.fail(path, "There is no table to take this column from.", "Name its file in `profiles`.");
    const options = typeof profile === "string" ? { ...table(), column: profile } : profile;
    const kind = quantity === "loadMvar" && given === undefined && options.unit !== "pu" ? "reactive" : "power";
    const read = given === undefined ? options : { unit: "pu", ...options };
    const { values, isShape, overruledUnit } = await this.column(
      read,
      kind,
      quantity === "generationMw" ? "dates" : "weekdays",
    );
    if (given !== undefined && (!isShape || (overruledUnit && options.unit === undefined))) {
      const remedy = "Remove `mw` or `mvar`, or give its `unit` as pu if it is a shape.";
      this.fail(path, "This profile is a power already, so it takes no size.", remedy);
    }
    if (isShape && given === undefined && own === 0) {
      this.fail(
        path,
        "This profile is a shape, and the network has nothing here to scale it by.",
        "Add `mw` or `mvar`.",
      );
    }
    return { values, scale: isShape ? (given ?? own) : 1e-3 };
  }

  private bus(network: Network, path: Path, bus: BusId, isBehind = true): BusId {
    if (findBus(network, bus) === undefined)
      this.fail([...path, "bus"], `The network has no bus ${bus}.`, "Use one of its ids.");
    return network.buses[busIndex(network, isBehind ? lowSide(this.data, bus) : bus)].id;
  }

  async loads(network: Network): Promise<GrowingSeries[]> {
    const { loads, otherLoads, growth: rates } = this.data;
    const own = injectionsOf(network);
    const series: GrowingSeries[] = [];
    for (const [n, load] of loads.entries()) {
      const path = ["loads", n];
      const { reactiveProfile, powerFactor, mvar, growth = rates.load } = load;
      if (reactiveProfile ? powerFactor : mvar !== undefined) {
        this.fail(path, "The reactive power is unclear.", "Give `powerFactor`, or `reactiveProfile` with its `mvar`.");
      }
      const bus = this.bus(network, path, load.bus);
      const [ownMw, ownMvar] = [own.loadMw, own.loadMvar].map((all) => all[busIndex(network, bus)]);
      const active = await this.scaled(path, load.profile, [load.mw, ownMw], "loadMw");
      const ratio = powerFactor || !ownMw ? Math.tan(Math.acos(powerFactor ?? 0.95)) : ownMvar / ownMw;
      const reactive = reactiveProfile
        ? await this.scaled(path, reactiveProfile, [mvar, ownMvar], "loadMvar")
        : { ...active, scale: active.scale * ratio };
      series.push({ bus, growth, quantity: "loadMw", ...active }, { bus, growth, quantity: "loadMvar", ...reactive });
    }
    const shape = otherLoads && (await this.scaled(["otherLoads"], otherLoads, [1, 1], "loadMw")).values;
    const values = shape || this.flat();
    const listed = new Set(series.map(({ bus }) => bus));
    network.buses.forEach(({ id: bus }, i) => {
      if (listed.has(bus) || !(own.loadMw[i] || own.loadMvar[i])) return;
      for (const quantity of ["loadMw", "loadMvar"] as const) {
        series.push({ bus, growth: rates.load, quantity, values, scale: own[quantity][i] });
      }
      if (!shape)
        this.warnings.add("Some of the network's loads have no profile, and stay flat. `otherLoads` gives them one.");
    });
    return series;
  }

  private flat(): Float64Array {
    if (!this.timeline) return this.fail(["loads"], "No load has a profile.", "Add `loads` or `otherLoads`.");
    return new Float64Array(this.timeline.localMinutes.length).fill(1);
  }

  async renewables(network: Network): Promise<GrowingSeries[]> {
    const series: GrowingSeries[] = [];
    const own = (bus: BusId, isFixed: boolean): number =>
      sum(
        network.generators.map((it) =>
          isInService(it) && String(it.bus) === String(bus) && (it.control === "power") === isFixed ? it.pMw : 0,
        ),
      );
    const quantity = "generationMw";
    for (const [n, { bus: given, profile, mw, highSide, growth }] of this.data.renewables.entries()) {
      const bus = this.bus(network, ["renewables", n], given, !highSide);
      const scaled = await this.scaled(["renewables", n], profile, [mw, own(given, true)], quantity);
      // A series takes the place of all generation at its bus, so what must stay there is put back, once.
      for (const at of new Set([bus, this.bus(network, [], given, false)])) {
        const isPutBack = series.some((it) => it.bus === at);
        if (isPutBack || !(own(at, false) || (at !== bus && own(at, true)))) continue;
        series.push({ bus: at, quantity, growth: 0, values: this.flat(), scale: own(at, false) });
      }
      series.push({ bus, quantity, growth: growth ?? this.data.growth.renewables, ...scaled });
    }
    return series;
  }

  async prices({ localMinutes }: Timeline): Promise<Float64Array> {
    const price = this.data.pricePerMwh;
    if (typeof price === "number") return new Float64Array(localMinutes.length).fill(price);
    if (Array.isArray(price))
      return Float64Array.from(localMinutes, (minute) => price[Math.floor(minuteOfDay(minute) / 60)]);
    return (await this.column(price, "price", "weekdays")).values.map((perKwh) => 1000 * perKwh);
  }
}
