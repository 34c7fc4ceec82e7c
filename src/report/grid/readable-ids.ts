import { groupBy } from "../../core/group-by.js";
import type { Network } from "../../network/model.js";
import type { Part, Report } from "../document.js";

/** A CGMES id, which says nothing to a reader. */
const UUID = /_?[\da-f]{8}-?(?:[\da-f]{4}-?){3}[\da-f]{12}/gi;

/** For each UUID of an element with a name: that name, and the start of the UUID where others of its kind share it. */
function namesOf({ buses, branches, generators, loads, shunts }: Network): Map<string, string> {
  const names = new Map<string, string>();
  for (const elements of [buses, branches, generators, loads, shunts]) {
    const named = elements.flatMap(({ id, name }) => {
      const [uuid] = String(id).match(UUID) ?? [];
      return uuid && name ? [{ uuid, name }] : [];
    });
    for (const [name, members] of groupBy(named, (it) => it.name)) {
      const uuids = new Set(members.map(({ uuid }) => uuid));
      for (const uuid of uuids)
        names.set(uuid, uuids.size > 1 ? `${name} (${uuid.replace("_", "").slice(0, 8)})` : name);
    }
  }
  return names;
}

/** The report with names in the place of UUIDs. A table that has a column of names keeps the ids in its first. */
export function withReadableIds(network: Network, report: Report): Report {
  const names = namesOf(network);
  if (names.size === 0) return report;
  const named = <T>(value: T): T => {
    if (typeof value === "string") return value.replace(UUID, (uuid) => names.get(uuid) ?? uuid) as T;
    if (Array.isArray(value)) return value.map(named) as T;
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, named(it)])) as T;
  };
  const namedPart = (part: Part): Part => {
    if (part.kind !== "table" || part.columns[1]?.title !== "Name") return named(part);
    return { ...part, rows: part.rows.map((row) => ({ ...row, cells: [row.cells[0], ...named(row.cells.slice(1))] })) };
  };
  return {
    ...report,
    answer: named(report.answer),
    summary: report.summary.map(namedPart),
    sections: () => report.sections().map(({ title, parts }) => ({ title, parts: parts.map(namedPart) })),
  };
}
