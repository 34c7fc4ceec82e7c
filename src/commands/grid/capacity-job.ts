import type { Context } from "../../core/context.js";
import { InputError } from "../../core/errors.js";
import { counted } from "../../core/text.js";
import { decodeText, MEGABYTE, readInput } from "../../formats/files.js";
import type { GridStudyInput } from "../../formats/grid/schema.js";
import { hostingCapacity } from "../../grid/capacity/capacity.js";
import type { OperatingCase } from "../../grid/capacity/operating-states.js";
import type { CapacityOptions } from "../../grid/capacity/options.js";
import type { CapacityResult, HostingCapacity } from "../../grid/capacity/result.js";
import type { GridStudy } from "../../grid/study.js";
import { findBusOrName } from "../../network/bus-index.js";
import type { Job, OutputFile } from "../../runtime/job.js";
import type { Invocation } from "../command.js";
import { exampleStudy } from "../examples.js";
import { readSupplied } from "./network-file.js";
import { tables } from "./tables.js";

type Flags = Pick<
  CapacityOptions,
  "n1" | "screenOutages" | "restore" | "ties" | "regulate" | "qLimits" | "powerFactor" | "worsening"
>;

export interface CapacityRequest extends Flags, Invocation {
  /** A grid study for its year, or a network for one state. By default the bundled study. */
  readonly study?: string | GridStudyInput;
  /** A network file, which takes the place of `study`. */
  readonly file?: string;
  readonly buses?: readonly string[];
  /** Columns of the study's `profiles`. */
  readonly loadProfile?: string;
  readonly generationProfile?: string;
  /** A table of connection requests. */
  readonly requests?: string;
}

interface Loaded {
  readonly name: string;
  readonly cases: readonly OperatingCase[];
  readonly options: CapacityOptions;
  readonly warnings: readonly string[];
  readonly study?: GridStudy;
}

async function isStudyFile(file: string): Promise<boolean> {
  if (!/\.(ya?ml|json)$/i.test(file)) return false;
  return /^[^#\n]*?\b(kind["']?\s*:\s*["']?grid\b|price_?per_?mwh["']?\s*:)/im.test(
    decodeText(await readInput(file, 256 * MEGABYTE)),
  );
}

async function loadState(
  file: string,
  { loadProfile, generationProfile, qLimits }: CapacityRequest,
  context: Context,
): Promise<Loaded> {
  if (loadProfile ?? generationProfile)
    throw new InputError("A network has one state, so no profile applies.", "Give a grid study.", { file });
  const network = await readSupplied(file, context);
  return {
    name: network.name,
    cases: [{ network, series: [] }],
    options: { qLimits: qLimits || network.qLimits },
    warnings: network.notes ?? [],
  };
}

async function loadYear(source: string | GridStudyInput, request: CapacityRequest): Promise<Loaded> {
  const { study, warnings } = await (await import("../../formats/grid/study.js")).readGridStudy(source);
  const written = await (await import("../../formats/capacity/written-study.js")).readWrittenStudy(source);
  const { operatingCases, studyOptions } = await import("../../grid/capacity/study-cases.js");
  const shape = async (column: string | undefined, keep: "weekdays" | "dates"): Promise<Float64Array | undefined> =>
    column === undefined ? undefined : written.shape(column, study.timeline, keep);
  const own = studyOptions(study);
  const options = {
    ...own,
    qLimits: own.qLimits || request.qLimits,
    n1: written.asksForOutages,
    loadProfile: await shape(request.loadProfile, "weekdays"),
    generationProfile: await shape(request.generationProfile, "dates"),
  };
  return { name: study.name, cases: operatingCases(study), options, warnings, study };
}

function violationWarning({ buses }: HostingCapacity, { worsening, spell = String }: CapacityRequest): string[] {
  const bound = buses.filter((it) => [it.loadLimit, it.generationLimit].some((limit) => "alreadyViolated" in limit));
  if (bound.length === 0 || worsening) return [];
  return [
    `At ${counted(bound.length, "bus", "buses")} a limit binds that is violated already. A connection may not worsen it at all, unless ${spell("worsening")} says by how much.`,
  ];
}

/** The hosting capacity of every bus, for one state or over a study's year, and the verdict on connection requests. */
export const gridCapacityJob: Job<CapacityRequest, CapacityResult> = async (request, context) => {
  const source = request.file ?? request.study ?? exampleStudy("grid");
  const loaded =
    typeof source !== "string" || (await isStudyFile(source))
      ? await loadYear(source, request)
      : await loadState(source, request, context);
  const { cases, study } = loaded;
  const [{ network }] = cases;
  const { screenOutages, ties, regulate, powerFactor, worsening, spell } = request;
  const buses = request.buses?.map((id) => network.buses[findBusOrName(network, id) ?? -1]?.id ?? id);
  const restore = request.restore || ties !== undefined;
  const n1 = request.n1 || restore || loaded.options.n1;
  const options = {
    buses,
    screenOutages,
    ties,
    regulate,
    powerFactor,
    worsening,
    spell,
    ...loaded.options,
    n1,
    restore,
  };
  const queue =
    request.requests &&
    (await (await import("../../formats/capacity/requests.js")).readRequests(request.requests, network));
  const capacity = await hostingCapacity(cases, options, context);
  const requests =
    queue && capacity.buses.length > 0
      ? await (await import("../../grid/capacity/requests.js")).assessRequests(cases, queue, options, study, context)
      : undefined;
  const result: CapacityResult = {
    ...capacity,
    ...(study && { profiles: { load: request.loadProfile ?? null, generation: request.generationProfile ?? null } }),
    ...(requests && { requests, currency: study?.economics.currency ?? null }),
    warnings: [...loaded.warnings, ...violationWarning(capacity, request)],
  };
  return {
    result,
    solved: result.converged,
    warnings: result.warnings,
    report: async () => (await import("../../report/grid/capacity.js")).capacityReport(loaded.name, network, result),
    async *files(): AsyncIterable<OutputFile> {
      const { busRows, geoJsonText, requestRows } = await import("../../report/grid/capacity-files.js");
      yield* tables({ capacity: busRows(network, result), requests: requests && requestRows(requests) });
      yield { name: "capacity.geojson", content: geoJsonText(network, result) };
    },
  };
};
