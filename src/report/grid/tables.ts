import { groupBy } from "../../core/group-by.js";
import { localStamp } from "../../core/timeline.js";
import { KIND_NAMES, kindOf } from "../../grid/measures/kinds.js";
import type { PlannedGrid } from "../../grid/plan.js";
import { grownSeries, loadCasesOf } from "../../grid/study.js";
import { type CsvColumn, csvPieces, csvText } from "../csv.js";

const SUFFIXES = {
  loadMw: "load_mw",
  loadMvar: "load_mvar",
  generationMw: "generation_mw",
  generationMvar: "generation_mvar",
};

/** What another tool needs to check a plan. The buses have `numbers` in the MATPOWER case and `indices` in pandapower's. */
export function* planTables(
  { study, chosen, plan }: PlannedGrid,
  numbers: readonly number[],
  indices: readonly number[],
): Iterable<{ name: string; content: Iterable<string> }> {
  const timestamp = { name: "timestamp", values: Array.from(study.timeline.localMinutes, localStamp) };
  const table = (parts: readonly { name: string; values: Float64Array; scale: number }[]): Iterable<string> => {
    const columns = [...groupBy(parts, ({ name }) => name)].map(([name, same]): CsvColumn => {
      if (same.length === 1) return same[0];
      const total = new Float64Array(timestamp.values.length);
      for (const { values, scale } of same) for (let t = 0; t < total.length; t++) total[t] += scale * values[t];
      return { name, values: total };
    });
    return csvPieces([timestamp, ...columns]);
  };
  for (const kind of KIND_NAMES.filter((it) => kindOf({ kind: it }).operation)) {
    const columns = chosen.schedules.flatMap(({ measure, mw, mvar }) => {
      if (measure.kind !== kind) return [];
      const name = `${study.network.buses[measure.bus].id}_${kind}`;
      const active = mvar && !mw.some(Boolean) ? [] : [{ name: `${name}_mw`, values: mw, scale: 1 }];
      return [...active, ...(mvar ? [{ name: `${name}_mvar`, values: mvar, scale: 1 }] : [])];
    });
    yield { name: `${kind}-schedules.csv`, content: table(columns) };
  }
  for (const [n, taps] of chosen.verdict.taps.entries()) {
    const columns = [...taps].map(([name, values]) => ({ name, values }));
    yield {
      name: n === 0 ? "tap-schedules.csv" : "tap-schedules-high-generation.csv",
      content: csvPieces([timestamp, ...columns]),
    };
  }
  for (const [n, inCase] of loadCasesOf(study).entries()) {
    const named = grownSeries(inCase).map((it) => ({ ...it, name: `${it.bus}_${SUFFIXES[it.quantity]}` }));
    yield { name: n === 0 ? "injections.csv" : `injections-${inCase.loadCase}.csv`, content: table(named) };
  }
  const ids = study.network.buses.map(({ id }) => id);
  yield {
    name: "bus-numbers.csv",
    content: csvText([
      { name: "number", values: numbers },
      { name: "bus", values: ids },
    ]),
  };
  yield {
    name: "bus-indices.csv",
    content: csvText([
      { name: "index", values: indices },
      { name: "bus", values: ids },
    ]),
  };
  const restored = (["outage", "tie"] as const).map((name) => ({
    name,
    values: plan.restoredOutages.map((it) => it[name]),
  }));
  if (plan.restoredOutages.length > 0) yield { name: "restoration.csv", content: csvText(restored) };
  const rows = plan.problems.flatMap(({ at, kind, steps }) => steps.map((step) => [step, at, kind]));
  const columns = ["timestamp", "at", "kind"].map((name, c) => ({ name, values: rows.map((row) => row[c]) }));
  yield { name: "problems.csv", content: csvText(columns) };
}
