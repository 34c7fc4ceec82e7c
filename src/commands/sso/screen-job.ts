import { InputError } from "../../core/errors.js";
import { counted } from "../../core/text.js";
import { maximum, minimum, sum } from "../../numerics/vectors.js";
import type { Job } from "../../runtime/job.js";
import { PLANT_KINDS } from "../../sso/devices/kinds.js";
import { outageName } from "../../sso/lines.js";
import { describeMode } from "../../sso/modes/analysis.js";
import type { CasePlan } from "../../sso/screening/outage.js";
import { type Screening, unsolvedCases } from "../../sso/screening/result.js";
import { screenOutages } from "../../sso/screening/screen.js";
import { compensationKey, type Scenario, type System } from "../../sso/system.js";
import { openCase, type SsoCaseRequest, solveCase } from "./case.js";

export interface SsoScreenRequest extends SsoCaseRequest {
  readonly depth: number;
  readonly sets?: number;
  /** The plants' powers to sweep, each for every plant. */
  readonly powersPu?: readonly number[];
  /** Winds in m/s, each at every farm. By default 7 to 11, and the scenario's. */
  readonly windsMs?: readonly number[];
  /** Levels, each for every capacitor at once. By default the scenario's, or else the study's and its catalogue's. */
  readonly compensation?: readonly number[];
}

const WINDS_MS = [7, 8, 9, 10, 11];
/** A light wind, at which the rotor turns at its lowest speed, as a fraction of the rated wind. */
const LIGHT_WIND = 0.5;
/** The plants' powers that the sweep tries, in p.u. The first and last are among its starts. */
const POWERS_PU = [0.1, 0.4, 0.7, 1];

function compensationsOf(request: SsoScreenRequest, system: System, base: Scenario): Scenario["compensation"][] {
  const lines = Object.keys(base.compensation);
  if (request.compensation && lines.length === 0) {
    throw new InputError("There is no capacitor to set.", "Name its line under `compensation` in the study.");
  }
  const levels = request.compensation?.map((level) => Object.fromEntries(lines.map((line) => [line, level])));
  const listed = [...(request.scenario ? [] : (system.catalogue?.compensation ?? [])), base.compensation];
  return levels ?? [...new Map(listed.map((it) => [compensationKey(it), it])).values()];
}

/** The winds of the settings, and the dispatches of the sweep. */
function dispatchOf(
  request: SsoScreenRequest,
  { farms, plants = [] }: System,
  base: Scenario,
): Pick<CasePlan, "windsMs" | "powers" | "sweepFrom"> {
  if (request.windsMs && farms.length === 0)
    throw new InputError("The study has no wind farm.", "Leave the winds out.");
  if (request.powersPu && plants.length === 0) throw new InputError("The study has no plant.", "Leave the powers out.");
  const isUniform = new Set(base.windMs).size === 1;
  const windsMs =
    request.windsMs ??
    [...new Set([...(farms.length > 0 ? WINDS_MS : [0]), ...(isUniform ? base.windMs : [])])].sort((a, b) => a - b);
  const rated = maximum(farms.map(({ turbine }) => turbine.ratedWindMs));
  const range = request.windsMs ? [minimum(windsMs), maximum(windsMs)] : [LIGHT_WIND * rated, rated];
  const [light, strong] = range.map((wind) => base.windMs.map(() => wind));
  const own = !request.windsMs && !isUniform ? [{ windMs: base.windMs }] : [];
  if (plants.length === 0) return { windsMs, powers: [], sweepFrom: [{ windMs: light }, { windMs: strong }, ...own] };
  const powers = (request.powersPu ?? POWERS_PU).toSorted((a, b) => a - b).map((pu) => plants.map(() => pu));
  const sweepFrom = [{ windMs: light, pu: powers[0] }, { windMs: strong, pu: powers.at(-1) }, ...own];
  const charging = plants.map(({ kind }, p) => (PLANT_KINDS[kind].charges || Number(base.pu?.[p]) < 0 ? -1 : 1));
  if (!request.powersPu && charging.includes(-1)) sweepFrom.push({ windMs: strong, pu: charging });
  return { windsMs, powers, sweepFrom };
}

export const ssoScreenJob: Job<SsoScreenRequest, Screening> = async (request, context) => {
  const { depth, sets } = request;
  const opened = await openCase(request);
  const { system, scenario: base, warnings } = opened;
  solveCase(opened, base, request);
  const compensations = compensationsOf(request, system, base);
  const dispatch = dispatchOf(request, system, base);
  const screening = await screenOutages(system, { base, depth, sets, compensations, ...dispatch }, context);
  const isUniform = new Set(base.windMs).size === 1;
  const hasOwn =
    base.windMs.every((wind) => !request.windsMs || (isUniform && dispatch.windsMs.includes(wind))) &&
    compensations.some((it) => compensationKey(it) === compensationKey(base.compensation));
  const own = hasOwn ? [] : [`the ${request.scenario ? "scenario" : "study"}'s own wind and compensation`];
  const scope = [`${depth + 1} or more outages at once`, "faults and other large disturbances"];
  const result = { ...screening, notAssessed: [...screening.notAssessed, ...own, ...scope] };

  const failed = sum(result.outages.map(unsolvedCases));
  if (failed > 0) {
    warnings.push(
      `${counted(failed, "case has", "cases have")} no answer: no redispatch gives a power flow, a vendor's table cannot carry the verdict, or the network is too large to confirm the modes.`,
    );
  }
  for (const { linesOut, overloaded } of [...result.outages, ...result.separated]
    .filter((it) => it.overloaded)
    .slice(0, 5)) {
    warnings.push(
      `With ${outageName([...base.linesOut, ...linesOut])}, the growth may not be real: ${overloaded?.name} needs ${overloaded?.reactivePu} times its rating in reactive power to hold its \`vm\`. Repeat without \`vm\`, or with a set point that it can hold.`,
    );
  }
  for (const mode of result.otherUnstable.slice(0, 5)) {
    warnings.push(
      `With ${outageName([...base.linesOut, ...mode.linesOut])}, a mode outside the band grows: ${describeMode(mode)}.`,
    );
  }
  return {
    result,
    solved: failed < result.cases,
    warnings,
    report: async () => (await import("../../report/sso/screen.js")).screenReport(system, result, warnings),
    async *files() {
      yield { name: "screen.csv", content: (await import("../../report/sso/screen-csv.js")).screenCsv(result) };
    },
  };
};
