import { InputError } from "../../core/errors.js";
import { amount, listed } from "../../core/text.js";
import { abs } from "../../numerics/complex.js";
import type { Job } from "../../runtime/job.js";
import { notAssessed } from "../../sso/coverage.js";
import { lineIndex } from "../../sso/lines.js";
import type { Mode } from "../../sso/modes/mode.js";
import { capacitorsOf } from "../../sso/modes/solver.js";
import type { OperatingPoint, SteadyState } from "../../sso/operating-point.js";
import { type Simulation, type SimulationPlan, simulation as simulating } from "../../sso/simulate.js";
import { followSimulation } from "../../sso/simulation-progress.js";
import { type Scenario, type System, unitsOnline, withUnits } from "../../sso/system.js";
import { type NoPowerFlow, noPowerFlow, openCase, type SsoCaseRequest, solveCase } from "./case.js";

export interface SsoSimulateRequest extends SsoCaseRequest {
  readonly durationS: number;
  readonly tripS: number;
  readonly push: boolean;
  readonly shed?: readonly { readonly bus: number | string; readonly turbines: number }[];
  readonly delayS: number;
  readonly limitPu: number;
  readonly bypass?: number;
  readonly bypassDelayS: number;
  readonly lines?: readonly string[];
}

export interface SsoSimulateResult {
  readonly converged: true;
  readonly simulatedS: number;
  readonly samples: number;
  /** Set when the run ended because protection would have operated. */
  readonly protection: Simulation["protection"];
  readonly bypassed: Simulation["bypassed"];
  /** Set when the run ended because the integrator did not converge. */
  readonly failedAtS: number | null;
  readonly notAssessed: readonly string[];
  /** The modes of the band in each state that the run passes through; null where its power flow fails. */
  readonly predicted: Readonly<
    Record<"beforeTrip" | "afterTrip" | "afterShedding" | "afterBypass", readonly Mode[] | null>
  >;
  readonly channels: readonly { readonly name: string; readonly unit: string }[];
  /** How long the integration took. */
  readonly seconds: number;
}

function turbinesAfter(system: System, scenario: Scenario, shed: SsoSimulateRequest["shed"] = []): number[] {
  const farms = [...system.farms, ...(system.plants ?? [])];
  const left = unitsOnline(scenario);
  for (const { bus, turbines: count } of shed) {
    const named = [...farms.keys()].filter((f) => [farms[f].name, String(farms[f].bus)].includes(String(bus)));
    if (named.length !== 1) {
      const remedy = `Name one of ${listed(
        farms.map((farm) => `${farm.name} (bus ${farm.bus})`),
        "or",
      )}.`;
      throw new InputError(`${bus} does not name one farm or plant.`, remedy);
    }
    const [f] = named;
    if (!(count >= 0 && count <= left[f])) {
      throw new InputError(
        `${farms[f].name} has ${left[f]} ${f < system.farms.length ? "turbines" : "units"} online, so ${count} cannot be shed.`,
        "Shed fewer.",
      );
    }
    left[f] -= count;
  }
  return left;
}

/** The voltage at which each capacitor is bypassed. A line without a rating is taken as rated for its larger steady current. */
function bypassLevels(steady: SteadyState, points: readonly OperatingPoint[], multiple: number): Map<number, number> {
  const { branches, baseMva } = steady.system.network;
  return new Map(
    capacitorsOf(points[0]).map((k) => {
      const carried = Math.max(...points.map((point) => abs(steady.seriesCurrent(point, k))));
      return [k, multiple * points[0].values.xc[k] * ((branches[k].ratingMva ?? 0) / baseMva || carried)];
    }),
  );
}

export const ssoSimulateJob: Job<SsoSimulateRequest, SsoSimulateResult | NoPowerFlow> = async (request, context) => {
  const opened = await openCase(request);
  const { system, scenario, solver, warnings } = opened;
  const { durationS, tripS, delayS, limitPu, shed } = request;
  const turbines = turbinesAfter(system, scenario, shed);
  const shedding = shed?.length ? { atS: tripS + delayS, turbines } : undefined;
  if (durationS <= (shedding?.atS ?? tripS) + 0.001)
    throw new InputError(`A run of ${durationS} s is too short.`, "Let it last beyond the trip and any shedding.");
  const intact = request.push ? scenario : { ...scenario, linesOut: [] };
  const start = solveCase(opened, intact, request);
  if (!start) return noPowerFlow(opened, intact);
  const tripped = solveCase(opened, scenario, request);
  if (!tripped) return noPowerFlow(opened, scenario);
  const shedScenario = withUnits(scenario, turbines);
  const [beforeTrip, afterTrip, afterShedding] = [
    start,
    tripped,
    shedding && solveCase(opened, shedScenario, request),
  ].map((point) => (point ? solver.modes(point).modes : null));

  const named = (request.lines ?? []).map((name) => lineIndex(system.network, name));
  const lines = [...new Set([...named, ...capacitorsOf(tripped)])];
  // Without a capacitor in service, the tie line is the first that touches a device.
  const touchesDevice = solver.circuit.elements.findIndex(
    ({ from, to }, k) =>
      tripped.values.x[k] > 0 && to >= 0 && [from, to].some((node) => solver.deviceNodes.includes(node)),
  );
  if (lines.length === 0 && touchesDevice >= 0) lines.push(touchesDevice);
  const linesOut = request.push ? [] : scenario.linesOut;
  const bypass = request.bypass
    ? { levels: bypassLevels(solver, [start, tripped], request.bypass), delayS: request.bypassDelayS }
    : undefined;
  const plan: SimulationPlan = { durationS, eventS: tripS, linesOut, shedding, limitPu, bypass, lines };
  const began = performance.now();
  const simulation = await followSimulation(simulating(solver, start, plan), context, "Simulating");
  const seconds = (performance.now() - began) / 1000;

  const { recording, protection, bypassed, failedAtS } = simulation;
  const { times, channels } = recording;
  if (protection) {
    warnings.push(
      `The run ends at ${amount(protection.atS, 3)} s: protection would have operated, as the current of ` +
        `${protection.farm} swings by more than ${limitPu} p.u.`,
    );
  }
  if (failedAtS !== null)
    warnings.push(`The run ends at ${amount(failedAtS, 3)} s, where the integrator does not converge.`);
  const compensation = { ...scenario.compensation, ...Object.fromEntries(bypassed.map(({ line }) => [line, 0])) };
  const last = bypassed.length > 0 ? solveCase(opened, { ...shedScenario, compensation }, request) : undefined;
  const predicted = { beforeTrip, afterTrip, afterShedding, afterBypass: last ? solver.modes(last).modes : null };
  return {
    result: {
      converged: true,
      simulatedS: times[times.length - 1],
      samples: times.length,
      protection,
      bypassed,
      failedAtS,
      notAssessed: notAssessed(system, [scenario.compensation]),
      predicted,
      channels: channels.map(({ name, unit }) => ({ name, unit })),
      seconds,
    },
    solved: failedAtS === null,
    warnings,
    report: async () =>
      (await import("../../report/sso/simulation.js")).simulationReport({
        system,
        scenario,
        plan,
        simulation,
        predicted,
        warnings,
      }),
    async *files() {
      const [{ csvText }, { comtradeFiles }] = await Promise.all([
        import("../../report/csv.js"),
        import("../../formats/comtrade/write.js"),
      ]);
      const columns = channels.map(({ name, unit, values }) => ({ name: `${name} (${unit})`, values }));
      yield { name: "waveforms.csv", content: csvText([{ name: "time_s", values: times }, ...columns], 7) };
      const { cfg, dat } = comtradeFiles(recording, { station: system.name, triggerS: tripS });
      yield { name: "waveforms.cfg", content: cfg };
      yield { name: "waveforms.dat", content: dat };
    },
  };
};
