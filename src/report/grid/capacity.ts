import { groupBy } from "../../core/group-by.js";
import { amount, counted, money, percent } from "../../core/text.js";
import type { BusCapacity, CapacityLimit, CapacityResult, RequestResult } from "../../grid/capacity/result.js";
import { busIndex } from "../../network/bus-index.js";
import type { BusId, Network } from "../../network/model.js";
import {
  type Figure,
  notices,
  type Part,
  type Report,
  type Row,
  type Section,
  tableOf,
  withoutEmptyColumns,
} from "../document.js";
import { BRIEF_ROWS, diagram, PAGE_ROWS } from "./flow-parts.js";
import { withReadableIds } from "./readable-ids.js";

const KINDS = ["load", "generation"] as const;
type Kind = (typeof KINDS)[number];

/** Rounded down, so that the figure shown fits. */
function mw(value: number | null): string {
  if (value === null) return "–";
  const decimals = value > 0 && value < 1 ? 3 : 2;
  return amount(Math.floor(value * 10 ** decimals) / 10 ** decimals, decimals);
}

function constraintText(limit: CapacityLimit): string {
  if (limit.kind === "convergence" && limit.alreadyViolated) return "no solution without the connection";
  if (!("id" in limit))
    return { none: "the grid behind the slack", unsupplied: "no supply", convergence: "voltage collapse" }[limit.kind];
  const what = {
    loading: "loading of",
    minVm: "undervoltage at bus",
    maxVm: "overvoltage at bus",
    reverse: "reverse flow at",
    angle: "angle across",
  };
  return `${what[limit.kind]} ${limit.id}${limit.alreadyViolated ? ", violated already" : ""}`;
}

function limitText(limit: CapacityLimit): string {
  const { outage, tie, at } = limit;
  return [constraintText(limit), outage && `${outage} out`, tie && `${tie} closed`, at?.replace("T", " ")]
    .filter(Boolean)
    .join(", ");
}

/** The buses that have a limit, lowest capacity first. */
function ranked(buses: readonly BusCapacity[], kind: Kind): BusCapacity[] {
  return buses
    .filter((it) => it[`${kind}Mw`] !== null && it.loadLimit.kind !== "unsupplied")
    .sort((a, b) => (a[`${kind}Mw`] ?? 0) - (b[`${kind}Mw`] ?? 0));
}

function answerOf({ buses, steps, n1, violatedSteps, requests }: CapacityResult): string {
  const [load, generation] = KINDS.map((kind) => {
    const values = ranked(buses, kind).map((it) => mw(it[`${kind}Mw`]));
    return values.length > 0 && `${[...new Set([values[0], values.at(-1)])].join(" to ")} MW of ${kind}`;
  });
  const when = `${steps > 1 ? `In all ${amount(steps)} steps` : "In this state"} and ${n1 ? "under N-1" : "with all in service"}`;
  const subject = buses.length === 1 ? `bus ${buses[0].id}` : "one bus at a time";
  const count = (verdict: RequestResult["verdict"]): number =>
    requests?.filter((it) => it.verdict === verdict).length ?? 0;
  return [
    requests &&
      `Of ${counted(requests.length, "request")}, ${counted(count("fits"), "fits", "fit")}, ${counted(count("needs-measures"), "needs", "need")} measures and ${counted(count("refused"), "is", "are")} refused.`,
    count("not-assessed") > 0 && `${counted(count("not-assessed"), "is", "are")} at a slack, and cannot be assessed.`,
    load || generation
      ? `${when}, ${subject} can take ${[load, generation].filter(Boolean).join(" or ")}${requests ? ", before the requests" : ""}.`
      : "No capacity was found: a slack's limits lie in the grid behind it, and a bus without supply takes nothing.",
    violatedSteps > 0 &&
      `The network violates a limit already${steps > 1 ? ` in ${counted(violatedSteps, "step")}` : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function figuresOf({ buses }: CapacityResult, kind: Kind): Figure[] {
  const all = ranked(buses, kind);
  const figure = (label: string, it: BusCapacity): Figure => ({
    label,
    value: `${mw(it[`${kind}Mw`])} MW`,
    note: `bus ${it.id}`,
  });
  return all.length > 1 ? [figure(`Most ${kind}`, all[all.length - 1]), figure(`Least ${kind}`, all[0])] : [];
}

function busTable(network: Network, { buses }: CapacityResult, most: number): Part[] {
  const columns = [
    { title: "Bus" },
    { title: "Name" },
    { title: "Load, MW", numeric: true },
    { title: "Generation, MW", numeric: true },
    { title: "Load is limited by" },
    { title: "Generation is limited by" },
  ];
  const rows = buses.map(
    (it): Row => ({
      cells: [
        String(it.id),
        network.buses[busIndex(network, it.id)].name ?? "",
        mw(it.loadMw),
        mw(it.generationMw),
        limitText(it.loadLimit),
        limitText(it.generationLimit),
      ],
      tone: it.loadMw === 0 || it.generationMw === 0 ? "warning" : undefined,
    }),
  );
  return [
    withoutEmptyColumns({ kind: "table", caption: "Firm capacity", columns, rows, shown: Math.min(most, rows.length) }),
  ];
}

/** Which limits bind, and at how many buses: where a reinforcement would free the most. */
function bottleneckTable({ buses }: CapacityResult): Part[] {
  const groups = KINDS.flatMap((kind) =>
    [...groupBy(ranked(buses, kind), (it) => constraintText(it[`${kind}Limit`]))].map(([text, members]) => ({
      kind,
      text,
      members,
    })),
  ).sort((a, b) => b.members.length - a.members.length);
  return tableOf(
    "What binds most often",
    ["Limit", "For", "Number of buses", "Least, MW", "Most, MW"],
    2,
    groups,
    BRIEF_ROWS,
    ({ kind, text, members }) => ({
      cells: [
        text,
        kind,
        amount(members.length),
        mw(members[0][`${kind}Mw`]),
        mw(members[members.length - 1][`${kind}Mw`]),
      ],
    }),
  );
}

function flexibleTable({ buses, profiles, n1 }: CapacityResult, kind: Kind, most: number): Part[] {
  const rows = buses.filter(({ flexible }) => flexible);
  const shares = rows[0]?.flexible?.map(({ share }) => `${percent(share, 0)} curtailed`) ?? [];
  const shape = profiles?.[kind] ? `the profile ${profiles[kind]}` : "constant power";
  const firm = ["Firm", profiles?.[kind] && "at constant power", n1 && "under N-1"].filter(Boolean).join(", ");
  return tableOf(
    `Flexible ${kind} in MW, for ${shape} and all in service`,
    ["Bus", firm, ...shares],
    1,
    rows,
    most,
    (it) => ({
      cells: [String(it.id), mw(it[`${kind}Mw`]), ...(it.flexible ?? []).map((size) => mw(size[`${kind}Mw`]))],
    }),
  );
}

function requestTable({ requests = [], currency = null }: CapacityResult): Part[] {
  const verdictOf = ({ verdict, measures = [], reason }: RequestResult): string => {
    if (verdict === "needs-measures") return `needs measures: ${measures.join("; ") || "those planned without it"}`;
    return verdict === "fits" ? "fits" : `${verdict.replace("-", " ")}: ${reason}`;
  };
  const titles = ["Request", "Bus", "Verdict", "Limited by", "Asked, MW", "Free, MW", "Extra cost a year"];
  return tableOf("Connection requests, in order", titles, 4, requests, requests.length, (it) => ({
    cells: [
      it.name,
      String(it.bus),
      verdictOf(it),
      limitText(it.limit),
      `${amount(it.mw, 2)} ${it.kind}`,
      mw(it.capacityMw),
      it.extraAnnualCost === undefined ? "–" : money({ currency }, it.extraAnnualCost),
    ],
    tone: ({ fits: "good", "needs-measures": "warning", "not-assessed": "warning", refused: "bad" } as const)[
      it.verdict
    ],
  }));
}

function mapOf(network: Network, { buses, requests = [] }: CapacityResult, kind: Kind): Part {
  const byId = new Map(buses.map((it) => [it.id, it]));
  const shade = {
    unit: "MW",
    of: (id: BusId) => byId.get(id)?.[`${kind}Mw`],
    note: (id: BusId) => limitText((byId.get(id) as BusCapacity)[`${kind}Limit`]),
  };
  const asked = requests.filter((it) => it.kind === kind).map(({ bus }) => bus);
  const caption = `The ${kind} that each bus can take. Buses share their limits, so these do not add up.`;
  return diagram(network, caption, { shade, markers: [{ name: "Request", colour: "limit", buses: asked }] });
}

/** The report on a network's hosting capacity. */
export function capacityReport(title: string, network: Network, result: CapacityResult): Report {
  const heading = { title, subject: "Hosting capacity" };
  if (result.buses.length === 0) {
    const answer = "The power flow has no solution without any new connection, so no capacity was found.";
    return { ...heading, answer, summary: notices(result.warnings), sections: () => [] };
  }
  const isBrief = result.buses.length <= BRIEF_ROWS;
  const flexible = (most: number): Part[] => KINDS.flatMap((kind) => flexibleTable(result, kind, most));
  const figures = KINDS.flatMap((kind) => figuresOf(result, kind));
  const summary: Part[] = [
    ...notices(result.warnings),
    ...(figures.length > 0 ? [{ kind: "figures", figures } as const] : []),
    ...requestTable(result),
    ...(isBrief ? [...busTable(network, result, BRIEF_ROWS), ...flexible(BRIEF_ROWS)] : bottleneckTable(result)),
  ];
  const sections = (): Section[] =>
    [
      { title: "Capacity for load", parts: [mapOf(network, result, "load")] },
      { title: "Capacity for generation", parts: [mapOf(network, result, "generation")] },
      { title: "Every bus", parts: isBrief ? [] : busTable(network, result, PAGE_ROWS) },
      { title: "Flexible connection", parts: isBrief ? [] : flexible(PAGE_ROWS) },
    ].filter(({ parts }) => parts.length > 0);
  return withReadableIds(network, { ...heading, answer: answerOf(result), summary, sections });
}
