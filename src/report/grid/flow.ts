import { amount } from "../../core/text.js";
import { busIndex } from "../../network/bus-index.js";
import type { Network } from "../../network/model.js";
import type { BusResult } from "../../network/results.js";
import type { StateResult } from "../../network/study.js";
import { type Violation, voltageLimits, voltageViolation } from "../../network/violations.js";
import { sum } from "../../numerics/vectors.js";
import type { Part, Report, Section } from "../document.js";
import { notices, tableOf } from "../document.js";
import { outageAnswer, outageFigures, outageTable, worstOutageDiagram } from "./flow-outages.js";
import { BRIEF_ROWS, diagram, PAGE_ROWS, pu, sentence, share, verdictOf, violationTable } from "./flow-parts.js";
import { withReadableIds } from "./readable-ids.js";

const SUBJECT = "Power flow";

/** Buses without supply first, then by how near each stands to a limit. */
function busTable(network: Network, buses: readonly BusResult[], most: number): Part[] {
  const rows = buses.map((result) => {
    const bus = network.buses[busIndex(network, result.id)];
    const [min, max] = voltageLimits(bus);
    return { ...result, bus, min, max, margin: Math.min(result.vm - min, max - result.vm) };
  });
  const isCut = rows.length > most;
  if (isCut) rows.sort((a, b) => a.margin - b.margin);
  const titles = ["Bus", "Name", "kV", "Voltage, p.u.", "Angle, °", "Limits"];
  return tableOf(
    isCut ? "Buses nearest their limits" : "Buses",
    titles,
    2,
    rows,
    most,
    ({ bus, vm, vaDeg, min, max }) => ({
      cells: [
        String(bus.id),
        bus.name ?? "",
        String(bus.kv ?? "–"),
        vm ? pu(vm) : "no supply",
        vm ? amount(vaDeg, 2) : "–",
        `${amount(min, 2)} to ${amount(max, 2)}`,
      ],
      tone: !vm || voltageViolation(bus, vm) ? "bad" : undefined,
    }),
  );
}

function idsOf(violations: readonly Violation[], ...kinds: Violation["kind"][]): Set<unknown> {
  return new Set(violations.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id));
}

function branchTable({ branches, violations }: StateResult, most: number): Part[] {
  const overloaded = idsOf(violations, "overload");
  const rows = branches.toSorted(
    (a, b) => (b.loading ?? 0) - (a.loading ?? 0) || Math.abs(b.pFromMw) - Math.abs(a.pFromMw),
  );
  const titles = ["Branch", "From", "To", "MW", "Mvar", "Loss, MW", "Loading", "Tap"];
  return tableOf("Branches, most loaded first", titles, 3, rows, most, (it) => ({
    cells: [
      it.id,
      String(it.from),
      String(it.to),
      amount(it.pFromMw, 2),
      amount(it.qFromMvar, 2),
      amount(it.lossMw, 3),
      it.inService ? share(it.loading) : "out",
      String(it.tapPosition ?? ""),
    ],
    tone: overloaded.has(it.id) ? "bad" : undefined,
  }));
}

function answerOf(network: Network, result: StateResult): string {
  const verdict = verdictOf(network, result);
  return result.outages?.length
    ? `${outageAnswer(network, result)} With no outage, ${verdict.replace(/\.$/, "")}.`
    : sentence(verdict);
}

function figuresOf(result: StateResult): Part {
  const buses = result.buses.filter(({ supplied }) => supplied).sort((a, b) => a.vm - b.vm);
  const [worst] = result.branches
    .filter(({ loading }) => loading !== null)
    .sort((a, b) => (b.loading ?? 0) - (a.loading ?? 0));
  const voltage = (bus: BusResult | undefined): { value: string; note?: string } => ({
    value: `${pu(bus?.vm ?? 0)} p.u.`,
    note: bus && `bus ${bus.id}`,
  });
  const loading = { value: share(worst?.loading ?? null), note: worst?.id ?? "no ratings" };
  if (result.outages?.length) {
    return {
      kind: "figures",
      figures: [...outageFigures(result.outages), { label: "Highest loading, no outage", ...loading }],
    };
  }
  return {
    kind: "figures",
    figures: [
      { label: "Generation", value: `${amount(sum(result.generators.map(({ pMw }) => pMw)), 2)} MW` },
      { label: "Losses", value: `${amount(result.lossMw ?? 0, 3)} MW` },
      { label: "Lowest voltage", ...voltage(buses[0]) },
      { label: "Highest voltage", ...voltage(buses.at(-1)) },
      { label: "Highest loading", ...loading },
    ],
  };
}

function sectionsOf(network: Network, result: StateResult): Section[] {
  const vm = new Map(result.buses.map((bus) => [bus.id, bus.vm]));
  const loading = new Map(result.branches.map((branch) => [branch.id, branch.loading]));
  const state = { vm: vm.get.bind(vm), loading: loading.get.bind(loading) };
  const beyond = idsOf(result.violations, "generatorMw", "generatorMvar");
  const generators = tableOf(
    "Generators",
    ["Generator", "Bus", "MW", "Mvar"],
    2,
    result.generators,
    PAGE_ROWS,
    (it) => ({
      cells: [it.id, String(it.bus), amount(it.pMw, 2), `${it.atLimit ? "at its limit, " : ""}${amount(it.qMvar, 2)}`],
      tone: beyond.has(it.id) ? "bad" : it.atLimit ? "warning" : undefined,
    }),
  );
  const shunts = tableOf("Shunts", ["Shunt", "Bus", "Mvar at 1 p.u."], 2, result.shunts, PAGE_ROWS, (it) => ({
    cells: [it.id, String(it.bus), amount(it.bMvar, 2)],
  }));
  const more = (parts: Part[]): Part[] => (result.outages ? parts : []);
  return [
    { title: "The worst outage", parts: worstOutageDiagram(network, result.outages ?? []) },
    {
      title: "The network",
      parts: [diagram(network, "Buses by voltage and branches by loading, with no outage.", state)],
    },
    { title: "Voltages", parts: more(busTable(network, result.buses, PAGE_ROWS)) },
    {
      title: "Flows, at each branch's from end",
      parts: more(branchTable(result, PAGE_ROWS)),
    },
    { title: "Sources", parts: [...generators, ...shunts] },
  ].filter(({ parts }) => parts.length > 0);
}

/** The report on one state of a network, and on its outages when they were solved. */
export function stateReport(network: Network, result: StateResult, warnings: readonly string[]): Report {
  const heading = { title: network.name, subject: SUBJECT };
  if (!result.converged) {
    const markers = [
      { name: "Largest mismatch", colour: "limit", buses: result.worstBuses.map(({ id }) => id) } as const,
    ];
    const sections = (): Section[] => [
      { title: "The network", parts: [diagram(network, "Where the iteration failed.", { markers })] },
    ];
    return withReadableIds(network, {
      ...heading,
      answer: "No solution was found.",
      summary: notices(warnings),
      sections,
    });
  }
  const violations = violationTable(result.violations, BRIEF_ROWS, result.outages && " with no outage");
  const tables = result.outages
    ? [...outageTable(result.outages, BRIEF_ROWS), ...violations]
    : [...violations, ...busTable(network, result.buses, BRIEF_ROWS), ...branchTable(result, BRIEF_ROWS)];
  const summary = [...notices(warnings), figuresOf(result), ...tables];
  const sections = (): Section[] => sectionsOf(network, result);
  return withReadableIds(network, { ...heading, answer: answerOf(network, result), summary, sections });
}
