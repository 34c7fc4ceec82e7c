import { runBatches } from "../../core/batches.js";
import type { Context, Task } from "../../core/context.js";
import type { BusId } from "../../network/model.js";
import { abs, add, complex, sub } from "../../numerics/complex.js";
import { maximum, sum } from "../../numerics/vectors.js";
import { type Mode, rootOf } from "../modes/mode.js";
import { NodalMatrix } from "../modes/nodal-matrix.js";
import { determinantRatio } from "../modes/participation.js";
import { capacitorsOf, type ModeSolver } from "../modes/solver.js";
import type { OperatingPoint } from "../operating-point.js";
import { omegaOf, type Scenario, type System } from "../system.js";
import { Judge } from "./judge.js";
import type { Change, Remedy, Trial } from "./remedy.js";
import { bestTrial, type Family } from "./trials.js";
import { recoversFromTrip } from "./trip.js";

/** The capacitors and devices that are tried: at most these many, and only with this share in a growing mode. */
const MOST_CAPACITORS = 10;
const MOST_ALONE = 3;
const LEAST_SHARE = 0.02;
/** The parameters that are control settings, and not hardware. */
const GAIN = /^(K[a-z]+|Tff|D[pq]|[RX]v)$/;
/** The kinds, from the least costly to carry out as a rule. */
const KINDS: readonly Change["kind"][] = ["bypass", "gain", "compensation", "shedding", "battery"];
const OUTCOMES: readonly Remedy["outcome"][] = ["damped", "stable", "unstable"];

interface Search {
  readonly system: System;
  readonly scenario: Scenario;
  readonly family: Family;
}

export const remedyTask: Task<Search, [Remedy, Trial][]> = {
  name: "sso.remedy",
  run({ system, scenario, family }: Search): [Remedy, Trial][] {
    const judge = new Judge(system, scenario);
    const trial = bestTrial(judge, family);
    const remedy = trial && judge.confirm(trial);
    return remedy ? [[remedy, trial]] : [];
  },
};

/** The items with a share in any mode, the largest first. `shares` has a row for each mode. */
function involved<T>(items: readonly T[], shares: readonly (readonly number[])[]): T[] {
  const largest = items.map((_, k) => maximum(shares.map((row) => row[k] / (sum(row) || 1))));
  return [...items.keys()]
    .filter((k) => largest[k] >= LEAST_SHARE)
    .sort((a, b) => largest[b] - largest[a])
    .map((k) => items[k]);
}

/** The capacitors whose reactance moves the growing modes most. */
function capacitorsInvolved(solver: ModeSolver, point: OperatingPoint, growing: readonly Mode[]): number[] {
  const [capacitors, loading, { values }] = [capacitorsOf(point), solver.loading(point), point];
  const matrix = new NodalMatrix(solver.circuit, solver.deviceNodes, capacitors, omegaOf(solver.system));
  const moves = growing.map((mode) => {
    const ratioUnder = determinantRatio(matrix, loading, add(rootOf(mode), complex(0.02)));
    return capacitors.map((k) => {
      const xc = values.xc.with(k, values.xc[k] * (1 + 1e-6));
      return abs(sub(ratioUnder({ ...loading, values: { ...values, xc } }), complex(1)));
    });
  });
  return involved(capacitors, moves).slice(0, MOST_CAPACITORS);
}

function familiesOf(solver: ModeSolver, point: OperatingPoint, growing: readonly Mode[], bus?: BusId): Family[] {
  const { devices } = solver;
  const capacitors = capacitorsInvolved(solver, point, growing);
  const first = capacitors.slice(0, MOST_ALONE);
  const shares = growing.map((mode) => solver.shares(point, mode).map(({ share }) => share));
  const drivers = involved([...devices.keys()], shares);
  const tunable = drivers.filter((d) => !devices[d].isMachine && devices[d].rangeHz[1] === Infinity);
  const groups = [...new Set(tunable.map((d) => devices[d].kind))].flatMap((kind) => {
    const alike = tunable.filter((d) => devices[d].kind === kind);
    return alike.length > 1 ? [alike.slice(0, 1), alike.toSorted((a, b) => a - b)] : [alike];
  });
  const gains = groups.flatMap((group) =>
    Object.entries(devices[group[0]].parameters)
      .filter(([key, value]) => GAIN.test(key) && value > 0)
      .map(([parameter]): Family => ({ kind: "gain", devices: group, parameter })),
  );
  const buses = bus === undefined ? [...new Set(drivers.map((d) => devices[d].bus))].slice(0, MOST_ALONE) : [bus];
  const reduced = [...first.map((k) => [k]), ...(capacitors.length > 1 ? [capacitors] : [])];
  return [
    ...first.map((k): Family => ({ kind: "bypass", capacitors: [...new Set([k, ...capacitors])] })),
    ...reduced.map((set): Family => ({ kind: "compensation", capacitors: set })),
    ...gains,
    ...buses.map((at): Family => ({ kind: "battery", bus: at })),
    { kind: "shedding" },
  ];
}

/** How large a change is, among those of its kind. */
function sizeOf(change: Change): number {
  switch (change.kind) {
    case "bypass":
      return change.lines.length;
    case "compensation":
      return change.lines.length * (1 - change.kept);
    case "gain":
      return change.devices.length * Math.abs(Math.log(change.factor));
    case "battery":
      return change.mva;
    case "shedding":
      return change.lostMw;
  }
}

function rankOf(remedy: Remedy): number[] {
  const { outcome, otherCases, kind, after } = remedy;
  if (outcome === "unstable") return [OUTCOMES.indexOf(outcome), after?.sigma ?? 0];
  const elsewhere = otherCases?.worsened ? 2 : otherCases?.unstable === 0 ? 0 : 1;
  return [OUTCOMES.indexOf(outcome), elsewhere, KINDS.indexOf(kind), sizeOf(remedy)];
}

/** Remedies for the `growing` modes of `point`, best first. A battery is tried at `bus`, or at the devices most involved. */
export async function rankRemedies(
  solver: ModeSolver,
  point: OperatingPoint,
  growing: readonly Mode[],
  context: Context,
  bus?: BusId,
): Promise<Remedy[]> {
  const [{ system }, { scenario }] = [solver, point];
  const searches = familiesOf(solver, point, growing, bus).map((family) => ({ system, scenario, family }));
  const trials = new Map(await runBatches(context, "Trying remedies", remedyTask, searches));
  const found = [...trials.keys()];
  const distinct = [...new Map(found.map((it) => [it.kind === "bypass" ? it.lines.join() : it, it])).values()];
  const ranked = distinct.sort(
    (a, b) =>
      rankOf(a)
        .map((value, k) => value - rankOf(b)[k])
        .find(Boolean) ?? 0,
  );
  const listed = ranked.filter((it) => it.outcome !== "unstable" || ranked.find(({ kind }) => kind === it.kind) === it);
  for (let k = 0; k < listed.length && listed[k].outcome !== "unstable"; k++) {
    const [trial, sigma] = [trials.get(listed[k]) as Trial, listed[k].after?.sigma ?? -Infinity];
    const recovers = await recoversFromTrip(trial, sigma, context, `Simulating the trip with remedy ${k + 1}`);
    listed[k] = { ...listed[k], recoversFromTrip: recovers };
    if (recovers !== false) break;
  }
  return listed;
}
